//! Keeps the worker's key from the scripts that it runs.

use std::{
    env,
    ffi::{OsStr, OsString},
    io::{self, Write},
    os::unix::process::CommandExt,
    process::Command,
};

use anyhow::{Context, ensure};
use clap::CommandFactory;

use crate::cli::{Cli, WorkerOptions};

const FROM_INPUT: &str = "-";
/// Far more than a key has, and less than a pipe holds.
const KEY_BYTES: usize = 1024;

/// Gives the key. Where scripts are allowed, it is then in neither the command line nor the environment.
pub fn take(options: &WorkerOptions) -> anyhow::Result<String> {
    if options.allow_scripts {
        if options.key != FROM_INPUT || hidden_variables().next().is_some() {
            return Err(start_again(options)?).context("the worker cannot start again without its key in view");
        }
        // Other processes of the same user can then read neither its memory nor its open files.
        #[cfg(target_os = "linux")]
        rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable)?;
    }
    if options.key != FROM_INPUT {
        return Ok(options.key.clone());
    }
    let line = io::stdin().lines().next().context("`--key -` reads the key from standard input, which is empty")?;
    Ok(line?)
}

/// The key, and whatever is meant for a server, such as its admin token.
fn hidden_variables() -> impl Iterator<Item = OsString> {
    let cli = Cli::command();
    let options = cli.find_subcommand("worker").into_iter().chain([&cli]).flat_map(clap::Command::get_arguments);
    let needed = options.filter(|option| option.get_id() != "key").filter_map(clap::Arg::get_env);
    let needed = Vec::from_iter(needed.map(OsStr::to_owned));
    let names = env::vars_os().map(|(name, _)| name);
    names.filter(move |name| name.as_encoded_bytes().starts_with(b"FANFOLD_") && !needed.contains(name))
}

/// Any process can read the command line that another began with, so this one replaces itself. Returns only on failure.
fn start_again(options: &WorkerOptions) -> anyhow::Result<io::Error> {
    let mut command = Command::new(env::current_exe()?);
    let mut arguments = env::args_os();
    command.arg0(arguments.next().unwrap_or_default());
    while let Some(argument) = arguments.next() {
        match argument.as_encoded_bytes() {
            b"--key" => _ = arguments.next(),
            joined if joined.starts_with(b"--key=") => {}
            _ => _ = command.arg(argument),
        }
    }
    for name in hidden_variables() {
        command.env_remove(name);
    }
    if options.key != FROM_INPUT {
        ensure!(options.key.len() <= KEY_BYTES, "the worker key is broken");
        let (input, mut feed) = io::pipe()?;
        writeln!(feed, "{}", options.key.trim())?;
        command.stdin(input);
    }
    Ok(command.args(["--key", FROM_INPUT]).exec())
}
