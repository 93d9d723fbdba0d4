use rustix::process::{Resource::Nofile, Rlimit, getrlimit, setrlimit};

use crate::{cli::ServerOptions, http::HttpServer, memory, signals};

pub async fn run(options: ServerOptions) -> anyhow::Result<()> {
    let stop_requested = signals::stop_requested()?;
    let server = start(options).await?;
    tokio::spawn(memory::keep_giving_back());
    stop_requested.await;
    server.stop().await;
    Ok(())
}

pub(super) async fn start(options: ServerOptions) -> anyhow::Result<HttpServer> {
    // Each worker takes a socket, and the usual allowance is 1,024.
    let most = getrlimit(Nofile).maximum;
    _ = setrlimit(Nofile, Rlimit { current: most.or(Some(10_240)), maximum: most });
    let server = HttpServer::start(options).await?;
    if let Some(password) = &server.generated_password {
        println!("Sign in as admin with this password, which is shown only once: {password}");
    }
    Ok(server)
}
