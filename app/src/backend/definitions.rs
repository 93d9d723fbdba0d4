//! Jobs and workflows, and their runs, in one shape: for the lists, pages and forms that they share.

use fanfold_model::{
    Counts, Job, JobQuery, Json, Kind, Mode, Node, NodeRun, NodeState, Page, Problem, Run, RunQuery, TaskState, Text,
    Workflow, WorkflowRun, text,
};
use fanfold_service::Api;

use super::runs::RunRow;
use crate::ui::task::excerpt;

pub struct Definition {
    pub kind: Kind,
    /// A workflow's has only the settings that it shares with jobs.
    pub job: Job,
    pub nodes: Vec<Node>,
}

impl From<Job> for Definition {
    fn from(job: Job) -> Self {
        Self { kind: Kind::Job, job, nodes: Vec::new() }
    }
}

impl From<Workflow> for Definition {
    fn from(Workflow { app, name, version, updated_at, config, status }: Workflow) -> Self {
        let (config, nodes) = config.split();
        Self { kind: Kind::Workflow, job: Job { app, name, version, updated_at, config, status }, nodes }
    }
}

pub async fn list(api: &Api, kind: Kind, query: &JobQuery) -> Result<Page<Definition>, Problem> {
    Ok(match kind {
        Kind::Job => api.jobs(query).await?.map(Definition::from),
        Kind::Workflow => api.workflows(query).await?.map(Definition::from),
    })
}

pub async fn one(api: &Api, kind: Kind, app: &str, name: &str) -> Result<Definition, Problem> {
    match kind {
        Kind::Job => api.job(app, name).await.map(Definition::from),
        Kind::Workflow => api.workflow(app, name).await.map(Definition::from),
    }
}

pub async fn runs(api: &Api, kind: Kind, query: &RunQuery) -> Result<Page<RunRow>, Problem> {
    Ok(match kind {
        Kind::Job => api.runs(query).await?.map(RunRow::from),
        Kind::Workflow => api.workflow_runs(query).await?.map(RunRow::from),
    })
}

impl From<Run> for RunRow {
    fn from(run: Run) -> Self {
        Self {
            outcome: outcome(run.error.as_deref(), run.error_zh.as_deref(), &run.result),
            id: run.id,
            app: run.app,
            job: run.job,
            version: run.job_version,
            mode: run.mode,
            subtasks: run.subtasks,
            origin: run.origin,
            state: run.state,
            business_date: run.business_date,
            created_at: run.created_at,
            started_at: run.started_at,
            finished_at: run.finished_at,
        }
    }
}

impl From<WorkflowRun> for RunRow {
    fn from(run: WorkflowRun) -> Self {
        let outcome = match run.nodes.iter().find(|node| node.state == NodeState::AwaitingApproval) {
            Some(NodeRun { name, .. }) => text!("{name} awaits approval", "{name} 等待审批"),
            None => outcome(run.error.as_deref(), run.error_zh.as_deref(), &run.result),
        };
        Self {
            outcome,
            id: run.id,
            app: run.app,
            job: run.workflow,
            version: run.workflow_version,
            mode: Mode::default(),
            subtasks: counts_of(&run.nodes),
            origin: run.origin,
            state: run.state,
            business_date: run.business_date,
            created_at: run.created_at,
            started_at: run.started_at,
            finished_at: run.finished_at,
        }
    }
}

fn counts_of(nodes: &[NodeRun]) -> Counts {
    let mut counts = Counts::default();
    for node in nodes {
        match node.state {
            NodeState::Waiting | NodeState::Blocked => counts.add(TaskState::Waiting, 1),
            NodeState::Running | NodeState::AwaitingApproval => counts.add(TaskState::Running, 1),
            NodeState::Succeeded => counts.add(TaskState::Succeeded, 1),
            NodeState::Failed => counts.add(TaskState::Failed, 1),
            NodeState::Stopped => counts.add(TaskState::Cancelled, 1),
            NodeState::Skipped | NodeState::Disabled => {}
        }
    }
    counts
}

fn outcome(error: Option<&str>, error_zh: Option<&str>, result: &Json) -> Text {
    Text { en: excerpt(error, result), zh: excerpt(error_zh.or(error), result) }
}
