//! `fanfold` as a client of the REST API.

mod connection;
mod control;
mod definitions;
mod failure;
mod files;
mod logs;
mod names;
mod options;
mod request;
mod runs;
mod search;
mod table;
mod terminal;
mod waiting;
mod workers;

use std::{io::ErrorKind, process::ExitCode};

use anyhow::Result;
use clap::CommandFactory;
use fanfold_model::Kind;

pub use self::options::ClientCommand;
use self::{connection::Client, options::Connected};

/// What a shell reports of a program that SIGPIPE has ended.
const CLOSED_PIPE: u8 = 141;

pub fn run(command: ClientCommand) -> ExitCode {
    carry_out(command).unwrap_or_else(|error| {
        if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
            return ExitCode::from(CLOSED_PIPE);
        }
        terminal::remark(&format!("error: {error:#}"));
        ExitCode::FAILURE
    })
}

fn carry_out(command: ClientCommand) -> Result<ExitCode> {
    match command {
        ClientCommand::Run(command) => return connect(command, control::start),
        ClientCommand::Wait(command) => return connect(command, control::wait),
        ClientCommand::Retry(command) => return connect(command, control::retry),
        ClientCommand::Stop(command) => connect(command, control::stop)?,
        ClientCommand::Apps(connection) => workers::applications(&Client::new(connection)?)?,
        ClientCommand::Jobs(command) => connect(command, |client, jobs| definitions::print(client, Kind::Job, jobs))?,
        ClientCommand::Workflows(command) => {
            connect(command, |client, workflows| definitions::print(client, Kind::Workflow, workflows))?;
        }
        ClientCommand::Runs(command) => connect(command, runs::print)?,
        ClientCommand::Workers(command) => connect(command, workers::print)?,
        ClientCommand::Logs(command) => connect(command, logs::print)?,
        ClientCommand::Search(command) => connect(command, search::print)?,
        ClientCommand::Export(command) => connect(command, files::export)?,
        ClientCommand::Apply(command) => connect(command, files::apply)?,
        ClientCommand::Completions { shell } => {
            // The library panics if it cannot write.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut crate::cli::Cli::command(), "fanfold", &mut script);
            terminal::print(&String::from_utf8_lossy(&script))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn connect<Options: clap::Args, T>(
    command: Connected<Options>,
    work: impl FnOnce(&Client, Options) -> Result<T>,
) -> Result<T> {
    work(&Client::new(command.connection)?, command.options)
}
