//! `fanfold runs`, and what runs and workflow runs have in common.

use std::time::Duration;

use anyhow::Result;
use chrono::NaiveDate;
use fanfold_model::{
    Attempt, Counts, DateTime, Json, Kind, Node, NodeRun, NodeState, Page, Progress, RunId, RunState, Subtask,
    SubtaskDetail, SubtaskId, TaskState, Wait,
};
use serde::Deserialize;

use super::{
    connection::{Client, read},
    failure::is_not_found,
    names::{EITHER, Id, route_of_runs},
    options::{Limit, Runs},
    request::Request,
    table,
    terminal::{self, or_blank},
};

const FAILURES_SHOWN: u32 = 5;

/// A run or a workflow run.
#[derive(Deserialize)]
pub struct AnyRun {
    /// As the server sent it.
    #[serde(skip)]
    pub json: Json,
    pub id: RunId,
    app: String,
    job: Option<String>,
    workflow: Option<String>,
    pub state: RunState,
    origin: String,
    round: u32,
    business_date: NaiveDate,
    params: Json,
    pub result: Json,
    pub error: Option<String>,
    created_at: DateTime,
    started_at: Option<DateTime>,
    finished_at: Option<DateTime>,
    pub waiting_for: Option<Wait>,
    #[serde(default)]
    pub subtasks: Counts,
    #[serde(default)]
    pub progress: Vec<Progress>,
    #[serde(default)]
    pub nodes: Vec<NodeRun>,
    #[serde(default)]
    pub graph: Vec<Node>,
}

impl AnyRun {
    pub fn kind(&self) -> Kind {
        if self.workflow.is_some() { Kind::Workflow } else { Kind::Job }
    }

    pub fn title(&self) -> String {
        format!("{}/{}", self.app, or_blank(self.job.as_ref().or(self.workflow.as_ref())))
    }

    pub fn took(&self) -> String {
        terminal::took(self.started_at, self.finished_at)
    }

    /// Of its subtasks or nodes: those that have ended, those that have failed, and all.
    pub fn tally(&self) -> [u32; 3] {
        let nodes = |counts: fn(NodeState) -> bool| self.nodes.iter().filter(|node| counts(node.state)).count() as u32;
        match self.kind() {
            Kind::Job => [self.subtasks.total - self.subtasks.unfinished(), self.subtasks.failed, self.subtasks.total],
            Kind::Workflow => [nodes(NodeState::is_final), nodes(|state| state == NodeState::Failed), nodes(|_| true)],
        }
    }

    pub fn tally_in_words(&self) -> String {
        match self.tally() {
            [.., 0] => String::new(),
            [ended, 0, all] => format!("{ended}/{all}"),
            [ended, failed, all] => format!("{ended}/{all}, {failed} failed"),
        }
    }
}

impl Client {
    pub fn call_for_run(&self, request: &Request) -> Result<AnyRun> {
        let json = self.call(request)?;
        Ok(AnyRun { json: Json::clone(&json), ..read(&json)? })
    }

    pub fn run_of(&self, kind: Kind, id: RunId, wait: Option<Duration>) -> Result<AnyRun> {
        let wait = wait.map(|wait| format!("{}ms", wait.as_millis()));
        self.call_for_run(&Request::get(&[route_of_runs(kind), &id.to_string()]).with("wait", wait))
    }

    pub fn any_run(&self, id: RunId) -> Result<AnyRun> {
        match self.run_of(Kind::Job, id, None) {
            Err(error) if is_not_found(&error) => self.run_of(Kind::Workflow, id, None).map_err(|_| error),
            found => found,
        }
    }

    /// The first failed subtasks of a run, or the failed nodes of a workflow run.
    pub fn failures(&self, run: &AnyRun) -> Result<Vec<[String; 3]>> {
        if run.subtasks.failed == 0 {
            let failed = run.nodes.iter().filter(|node| node.state == NodeState::Failed);
            return Ok(failed.map(|node| [or_blank(node.run), node.name.clone(), error_of(node)]).collect());
        }
        let request = Request::get(&["runs", &run.id.to_string(), "subtasks"]).with("state", Some(TaskState::Failed));
        let failed: Page<Subtask> = self.list(&request, FAILURES_SHOWN)?;
        let row = |task: Subtask| [task.id.to_string(), terminal::labels(&task.labels), or_blank(task.error)];
        Ok(failed.items.into_iter().map(row).collect())
    }
}

impl Limit {
    pub fn list(&self, client: &Client, request: Request) -> Result<Page<Json>> {
        let earliest = self.since.map(|since| chrono::Utc::now().timestamp_millis().saturating_sub(since.millis()));
        let from = earliest.map(|millis| fanfold_model::time_of(millis.max(0)).to_rfc3339());
        client.list(&request.with("from", from), self.limit)
    }
}

pub fn print(client: &Client, Runs { which, within, state, workflows, limit }: Runs) -> Result<()> {
    match which.as_deref().and_then(Id::read) {
        Some(Id::Run(id)) => return show(client, &client.any_run(id)?),
        Some(Id::Subtask(id)) => return show_subtask(client, id),
        None => {}
    }
    let kinds = if workflows { &[Kind::Workflow] } else { EITHER };
    let named = which.map(|name| client.named(&name, within.app.as_deref(), kinds)).transpose()?;
    let kind = named.as_ref().map_or(kinds[0], |named| named.kind);
    let app = named.as_ref().map(|named| named.app.as_str()).or(within.app.as_deref());
    let request = Request::get(&[route_of_runs(kind)]).with("app", app).with("state", state);
    let request = request.with(kind.as_str(), named.as_ref().map(|named| &named.name));
    let page = client.about_app(app, limit.list(client, request))?;
    let row = |run: AnyRun| {
        let (date, created) = (run.business_date.to_string(), terminal::time(run.created_at));
        [run.id.to_string(), run.title(), run.state.to_string(), date, created, run.took(), run.tally_in_words()]
    };
    let [what, parts] = if kind == Kind::Job { ["JOB", "SUBTASKS"] } else { ["WORKFLOW", "NODES"] };
    table::list(client, &page, "No run matches.", ["ID", what, "STATE", "BUSINESS DATE", "CREATED", "TOOK", parts], row)
}

fn show(client: &Client, run: &AnyRun) -> Result<()> {
    if client.json {
        return terminal::print_json(&run.json);
    }
    let [what, parts] = if run.kind() == Kind::Job { ["Job", "Subtasks"] } else { ["Workflow", "Nodes"] };
    let facts = table::facts(&[
        ("Run", run.id.to_string()),
        (what, run.title()),
        ("State", run.state.to_string()),
        ("Waiting", or_blank(run.waiting_for.as_ref().map(|wait| &wait.text.en))),
        ("Round", or_blank(Some(run.round).filter(|round| *round > 1))),
        ("Business date", run.business_date.to_string()),
        ("Created", format!("{} ({})", terminal::time(run.created_at), run.origin)),
        ("Took", run.took()),
        (parts, run.tally_in_words()),
        ("Parameters", run.params.to_string()),
        ("Result", run.result.to_string()),
        ("Error", or_blank(run.error.as_ref())),
    ]);
    let node = |node: &NodeRun| {
        let took = terminal::took(node.started_at, node.finished_at);
        [node.name.clone(), node.state.to_string(), or_blank(node.run), took, error_of(node)]
    };
    let parts = match run.kind() {
        Kind::Job => table::table(["FAILED SUBTASK", "LABELS", "ERROR"], client.failures(run)?),
        Kind::Workflow => table::table(["NODE", "STATE", "RUN", "TOOK", "ERROR"], run.nodes.iter().map(node)),
    };
    print_both(&facts, &parts)
}

fn show_subtask(client: &Client, id: SubtaskId) -> Result<()> {
    let json: Json = client.call(&Request::get(&["subtasks", &id.to_string()]))?;
    if client.json {
        return terminal::print_json(&json);
    }
    let SubtaskDetail { subtask, attempts, .. } = read(&json)?;
    let facts = table::facts(&[
        ("Subtask", format!("{id} ({})", subtask.name)),
        ("Job", format!("{}/{}", subtask.app, subtask.job)),
        ("State", subtask.state.to_string()),
        ("Labels", terminal::labels(&subtask.labels)),
        ("Payload", subtask.payload.to_string()),
        ("Result", subtask.result.to_string()),
        ("Error", or_blank(subtask.error)),
    ]);
    let row = |attempt: Attempt| {
        let started = or_blank(attempt.started_at.map(terminal::time));
        [attempt.number.to_string(), attempt.state.to_string(), attempt.worker, started, or_blank(attempt.error)]
    };
    print_both(&facts, &table::table(["ATTEMPT", "STATE", "WORKER", "STARTED", "ERROR"], attempts.into_iter().map(row)))
}

fn print_both(facts: &str, table: &str) -> Result<()> {
    terminal::print(&[facts, if table.is_empty() { "" } else { "\n" }, table].concat())
}

fn error_of(node: &NodeRun) -> String {
    or_blank(node.error.as_ref().map(|error| &error.en))
}
