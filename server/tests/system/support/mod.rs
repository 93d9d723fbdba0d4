//! A server with the application `shop`, and workers whose handlers do what a test scripts.

mod command_line;
mod flows;
mod ledger;
mod person;
mod relay;
mod script;
mod sql;
mod ticks;
mod worker;

use std::{
    fmt::Display,
    ops::{Deref, DerefMut},
    path::Path,
};

use fanfold_model::IssuedKey;
pub use fanfold_model::{
    AttemptState, LogLine, Run, RunId, RunState, Subtask, SubtaskDetail, TaskKind, TaskState, WaitReason,
};
use fanfold_testbed::{App, Server};
pub use fanfold_testbed::{Process, Reply, eventually, until};
pub use serde_json::{Value, json};
use tempfile::TempDir;

pub use self::{
    command_line::{Printed, outcome_of, refusal_of},
    flows::states,
    ledger::{Entry, Event, Ledger},
    person::{Person, USERS_PASSWORD},
    relay::{Relay, open_socket},
    script::{
        Script,
        Step::{self, *},
    },
};

pub fn binary() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_fanfold"))
}

/// Writes `NAME.crt` and `NAME.key`, for 127.0.0.1 and `database.test`.
pub fn make_certificate(folder: &Path, name: &str) {
    let mut openssl = std::process::Command::new("openssl");
    openssl.args("req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test".split(' '));
    openssl.args([
        "-addext",
        "subjectAltName=IP:127.0.0.1,DNS:database.test",
        "-addext",
        "basicConstraints=critical,CA:FALSE",
    ]);
    openssl.args(["-keyout", &format!("{name}.key"), "-out", &format!("{name}.crt")]).current_dir(folder);
    outcome_of(&mut openssl).unwrap();
}

pub struct Shop {
    app: App,
    pub ledger: Ledger,
    _folder: TempDir,
}

impl Shop {
    pub fn start() -> Self {
        Self::with(&[])
    }

    /// Its server has these options.
    pub fn with(options: &[&str]) -> Self {
        Self::on(Server::start(binary(), options))
    }

    pub fn with_lease(lease: &str) -> Self {
        Self::with(&["--worker-lease", lease])
    }

    /// For what only SQLite has.
    pub fn on_sqlite() -> Self {
        Self::on(Server::start_on(binary(), None, |launch| launch))
    }

    pub fn on(server: Server) -> Self {
        let folder = TempDir::new().unwrap();
        Self { app: App::on(server), ledger: Ledger::at(folder.path()), _folder: folder }
    }

    /// With one worker of 8 slots.
    pub fn staffed() -> (Self, Process) {
        let shop = Self::start();
        let worker = shop.worker("one", 8);
        (shop, worker)
    }

    /// Registers another application, and gives its worker key.
    #[track_caller]
    pub fn add_app(&self, name: &str) -> String {
        self.post::<IssuedKey>("/apps", json!({"name": name})).worker_key
    }

    /// Saves a job of the scripted handler. It is `map_reduce` unless `policies` say otherwise.
    #[track_caller]
    pub fn define(&self, job: &str, script: Script, policies: Value) {
        let mut config = json!({"mode": "map_reduce", "handler": "scripted", "params": script});
        config.as_object_mut().unwrap().extend(policies.as_object().unwrap().clone());
        self.save_job(job, config);
    }

    /// Saves the job `job` and triggers it.
    #[track_caller]
    pub fn launch(&self, script: Script, policies: Value) -> RunId {
        self.define("job", script, policies);
        self.trigger("job", "")
    }

    /// Triggers the example `orders`.
    #[track_caller]
    pub fn orders(&self, params: Value) -> RunId {
        self.save_job("orders", json!({"mode": "map_reduce", "handler": "orders"}));
        self.trigger("orders", json!({"params": params}))
    }

    /// Runs `echo`, which must give `params` back at every step.
    #[track_caller]
    pub fn echo(&self, params: &str) -> RunId {
        self.save_job("echo", json!({"mode": "map_reduce", "handler": "echo"}));
        let id = self.trigger("echo", format!(r#"{{"params": {params}}}"#));
        let (run, subtask) = (self.succeeds_with(id, params), self.subtask(id, 1).subtask);
        assert_eq!([run.params.as_str(), subtask.payload.as_str(), subtask.result.as_str()], [params; 3]);
        id
    }

    /// Waits for the run's end, which must be in `state`.
    #[track_caller]
    pub fn ends(&self, id: RunId, state: RunState) -> Run {
        let run = self.ended(id);
        assert_eq!(run.state, state, "{:?}", run.error);
        run
    }

    #[track_caller]
    pub fn succeeds_with(&self, id: RunId, result: impl Display) -> Run {
        let run = self.ends(id, RunState::Succeeded);
        assert_eq!(run.result.as_str(), result.to_string());
        run
    }

    /// Gives the error of a run that must fail.
    #[track_caller]
    pub fn failure(&self, id: RunId) -> String {
        self.ends(id, RunState::Failed).error.unwrap()
    }

    #[track_caller]
    pub fn run_once(&self, id: RunId, what: &str, holds: impl Fn(&Run) -> bool) -> Run {
        eventually(what, || Some(self.run(id)).filter(&holds))
    }

    #[track_caller]
    pub fn held_up_by(&self, id: RunId, reason: WaitReason) -> Run {
        self.run_once(id, reason.as_str(), |run| run.waiting_for.as_ref().is_some_and(|wait| wait.reason == reason))
    }

    #[track_caller]
    pub fn control(&self, id: RunId, action: &str, body: impl Display) -> Run {
        self.post(&format!("/runs/{id}/{action}"), body)
    }

    /// Oldest first.
    pub fn runs_of(&self, job: &str) -> Vec<Run> {
        self.all("/runs", &[("app", "shop"), ("job", job)]).into_iter().rev().collect()
    }

    /// Disables the job, waits for its runs to end and gives them, oldest first.
    pub fn wind_down(&self, job: &str) -> Vec<Run> {
        self.post::<Value>(&format!("/apps/shop/jobs/{job}/disable"), "");
        eventually("all runs end", || {
            Some(self.runs_of(job)).filter(|runs| runs.iter().all(|run| run.state.has_ended()))
        })
    }

    pub fn subtasks(&self, id: RunId, query: &[(&str, &str)]) -> Vec<Subtask> {
        self.all(&format!("/runs/{id}/subtasks"), query)
    }

    pub fn subtask(&self, id: RunId, number: u32) -> SubtaskDetail {
        self.get(&format!("/subtasks/{id}-{number}"))
    }

    pub fn attempt_states(&self, id: RunId, number: u32) -> Vec<AttemptState> {
        self.subtask(id, number).attempts.iter().map(|attempt| attempt.state).collect()
    }

    pub fn logs(&self, id: RunId, query: &[(&str, &str)]) -> Vec<LogLine> {
        self.all(&format!("/runs/{id}/logs"), query)
    }

    /// Of all the run's log lines.
    pub fn messages(&self, id: RunId) -> Vec<String> {
        messages(self.logs(id, &[]))
    }

    /// The method and a path of every operation in the OpenAPI document, with `x` for each name and id.
    pub fn operations(&self) -> Vec<(String, String)> {
        let document: Value = self.get("/openapi.json");
        let mut operations = Vec::new();
        for (template, methods) in document["paths"].as_object().unwrap() {
            let parts = template.strip_prefix("/api/v1").unwrap().split('/');
            let path = Vec::from_iter(parts.map(|part| if part.starts_with('{') { "x" } else { part })).join("/");
            operations.extend(methods.as_object().unwrap().keys().map(|method| (method.to_uppercase(), path.clone())));
        }
        assert!(operations.len() > 40);
        operations
    }

    /// Runs another job through the workers. Whatever they were sent before it has then been dealt with.
    #[track_caller]
    pub fn round_trip(&self) {
        self.succeeds_with(self.orders(json!({})), 210);
    }
}

impl Deref for Shop {
    type Target = App;

    fn deref(&self) -> &App {
        &self.app
    }
}

impl DerefMut for Shop {
    fn deref_mut(&mut self) -> &mut App {
        &mut self.app
    }
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} are not all in: {text:.1000}");
}

pub fn messages(lines: Vec<LogLine>) -> Vec<String> {
    lines.into_iter().map(|line| line.message).collect()
}
