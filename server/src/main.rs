//! The `fanfold` binary: the command line, and the HTTP side of the server.

mod attachment;
mod cli;
mod client;
mod commands;
mod console;
mod events;
mod http;
mod listener;
mod logging;
mod memory;
mod monitoring;
mod peer_route;
mod proxy;
mod rest;
mod sign_on_options;
mod signals;
mod worker_socket;

use std::process::ExitCode;

use clap::Parser;

use crate::cli::{Cli, Command};

fn main() -> ExitCode {
    if let Some(served) = fanfold_agent::serve_if_keeper() {
        return served;
    }
    let cli = Cli::parse();
    if let Command::Client(command) = cli.command {
        return client::run(*command);
    }
    match run(cli) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            logging::last_words(&error);
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> anyhow::Result<()> {
    logging::start(cli.log_level, cli.log_format, !matches!(cli.command, Command::Server(_)));
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(async {
        match cli.command {
            Command::Server(options) => commands::server::run(options).await,
            Command::Demo(options) => commands::demo::run(options).await,
            Command::Worker(options) => commands::worker::run(options).await,
            Command::Backup(options) => commands::data::backup(options).await,
            Command::Restore(options) => commands::data::restore(options).await,
            Command::MoveToPostgres(options) => commands::data::move_to_postgres(options).await,
            Command::ResetPassword(options) => commands::data::reset_password(options).await,
            Command::Client(_) => unreachable!("a client starts without a log and these threads"),
        }
    });
    // A handler that ignores its cancellation must not keep the process alive.
    runtime.shutdown_background();
    outcome
}
