//! The one port that serves the console, the REST API and the workers.

use std::{
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use anyhow::Context;
use axum::{
    Router, middleware,
    routing::{get, post},
    serve::ListenerExt,
};
use fanfold_model::Retention;
use fanfold_service::{PEER_PATH, Service, Settings};
use tokio::{net::TcpListener, task::JoinHandle};
use tokio_util::sync::CancellationToken;

use crate::{
    cli::ServerOptions,
    console,
    listener::PlainOrTls,
    logging, monitoring, peer_route,
    proxy::{self, Proxy},
    rest, worker_socket,
};

/// How long a stopping server lets its last replies leave. A client that stalls is not waited for.
const LAST_REPLIES: Duration = Duration::from_secs(1);

pub struct HttpServer {
    pub service: Service,
    /// Where this machine reaches it.
    pub url: String,
    /// The admin's password, if this start made it.
    pub generated_password: Option<String>,
    closing: CancellationToken,
    serving: JoinHandle<std::io::Result<()>>,
}

impl HttpServer {
    pub async fn start(options: ServerOptions) -> anyhow::Result<Self> {
        let listen = options.listen.clone();
        // The port comes first: a start that failed on it later would have used up the one showing of the password.
        let listener = TcpListener::bind(&listen)
            .await
            .with_context(|| format!("cannot listen on {listen} (--listen takes a free HOST:PORT)"))?;
        let address = listener.local_addr()?;
        let proxy = Proxy { public_url: options.public_url.clone(), trusted: options.trusted_proxy.clone() };
        let (service, generated_password) = Service::start(settings(options, address)).await?;

        // axum tells the client's address only through its own listeners, such as this wrapper.
        let listener = PlainOrTls::new(listener, service.peer_tls().map(Into::into)).tap_io(|_| ());
        let closing = CancellationToken::new();
        let serve = axum::serve(listener, router(&service, proxy).into_make_service_with_connect_info::<SocketAddr>());
        let serving = tokio::spawn(serve.with_graceful_shutdown(closing.clone().cancelled_owned()).into_future());
        logging::announce(&format!("Fanfold {} is listening on http://{address}", env!("CARGO_PKG_VERSION")));
        Ok(Self { service, url: local_url(address), generated_password, closing, serving })
    }

    pub async fn stop(self) {
        tracing::info!("stopping");
        self.closing.cancel();
        self.service.shutdown().await;
        if tokio::time::timeout(LAST_REPLIES, self.serving).await.is_err() {
            tracing::debug!("closing the connections that are still open");
        }
    }
}

fn settings(options: ServerOptions, address: SocketAddr) -> Settings {
    let own_url = || match sysinfo::System::host_name().ok().filter(|_| address.ip().is_unspecified()) {
        Some(host) => format!("http://{host}:{}", address.port()),
        None => local_url(address),
    };
    Settings {
        data: options.folder.data,
        database_url: options.database_url,
        public_url: options.public_url.map(|url| url.text()),
        url: options.advertise.unwrap_or_else(own_url),
        worker_lease: options.worker_lease,
        retention: Retention {
            runs: options.keep_runs,
            failures: options.keep_failures,
            logs: options.keep_logs,
            count: options.keep_count,
            audit: options.keep_audit,
        },
        allow_alerts_to: options.allow_alerts_to,
        admin_password: options.admin_password,
        admin_token: options.admin_token,
        metrics_token: options.metrics_token,
        sign_on: options.sign_on.settings(),
    }
}

fn router(service: &Service, proxy: Proxy) -> Router {
    let routes = rest::router()
        .merge(monitoring::routes())
        .route(fanfold_protocol::PATH, get(worker_socket::connect))
        .route(&format!("{PEER_PATH}/{{app}}/{{operation}}"), post(peer_route::answer))
        .method_not_allowed_fallback(rest::wrong_method)
        .with_state(service.clone())
        .merge(console::router(service.clone()))
        .layer(middleware::from_fn_with_state(service.clone(), monitoring::count));
    Router::new().fallback_service(routes).layer(middleware::map_request_with_state(Arc::new(proxy), proxy::undo))
}

fn local_url(mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    format!("http://{address}")
}
