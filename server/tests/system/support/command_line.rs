//! Running `fanfold` as a client of the shop's server.

use std::{
    io::{Seek, Write},
    process::{Command, Output},
};

use fanfold_testbed::{Process, TOKEN, command};

use super::{Shop, binary};

pub struct Printed {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Printed {
    pub fn by(command: &mut Command) -> Self {
        let Output { status, stdout, stderr } = command.output().unwrap();
        Self { status: status.code(), out: String::from_utf8(stdout).unwrap(), err: String::from_utf8(stderr).unwrap() }
    }

    /// Standard output.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.err);
        self.out
    }

    /// Standard error.
    #[track_caller]
    pub fn fails(self, status: i32) -> String {
        assert_eq!(self.status, Some(status), "{}{}", self.out, self.err);
        self.err
    }
}

/// All that a command prints, as an error if it fails.
#[track_caller]
pub fn outcome_of(command: &mut Command) -> Result<String, String> {
    let mut process = Process::spawn(command);
    if process.wait().success() { Ok(process.output()) } else { Err(process.output()) }
}

/// All that a command prints, which must fail.
#[track_caller]
pub fn refusal_of(command: &mut Command) -> String {
    outcome_of(command).expect_err("the command must fail")
}

impl Shop {
    /// The `words` are split at spaces.
    pub fn client_command(&self, words: &str) -> Command {
        let mut client = command(binary());
        client.args(words.split(' ')).env("FANFOLD_SERVER", &self.url).env("FANFOLD_TOKEN", TOKEN).env("NO_PROXY", "*");
        client
    }

    pub fn fanfold(&self, words: &str) -> Printed {
        Printed::by(&mut self.client_command(words))
    }

    pub fn fanfold_reading(&self, input: &str, words: &str) -> Printed {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_bytes()).and_then(|()| file.rewind()).unwrap();
        Printed::by(self.client_command(words).stdin(file))
    }
}
