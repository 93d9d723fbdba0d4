//! One action on many jobs or runs. Each goes through its own use case, with that one's checks and records.

use std::collections::BTreeSet;

use fanfold_model::{
    BulkJobs, BulkReport, BulkRuns, Control, JobAction, Kind, Problem, ProblemKind, Refused, RunAction, RunId,
    Selection, Trigger, WorkflowControl, limits, text,
};

use crate::{Api, Result, to_the_end};

impl Api {
    /// With an `idempotency_key`, sending it again starts no second run of any job.
    pub async fn act_on_jobs(&self, kind: Kind, bulk: BulkJobs, idempotency_key: Option<String>) -> Result<BulkReport> {
        let api = self.clone();
        each("names", bulk.names, move |path: String| {
            let (api, key) = (api.clone(), idempotency_key.clone());
            async move { api.act_on_job(kind, bulk.action, &path, key).await }
        })
        .await
    }

    pub async fn act_on_runs(&self, kind: Kind, bulk: BulkRuns) -> Result<BulkReport> {
        let api = self.clone();
        each("ids", bulk.ids, move |id| {
            let api = api.clone();
            async move { api.act_on_run(kind, bulk.action, id).await }
        })
        .await
    }

    async fn act_on_job(&self, kind: Kind, action: JobAction, path: &str, key: Option<String>) -> Result<()> {
        let misspelt = || Problem::invalid(text!("write it as application/name", "请写成“应用/名称”"));
        let (app, name) = path.split_once('/').ok_or_else(misspelt)?;
        match (action, kind) {
            (JobAction::Run, Kind::Job) => self.trigger(app, name, Trigger::default(), key).await.map(drop),
            (JobAction::Run, Kind::Workflow) => {
                self.trigger_workflow(app, name, Trigger::default(), key).await.map(drop)
            }
            (JobAction::Delete, _) => self.delete_definition(kind, app, name).await,
            _ => self.enable_definition(kind, app, name, action == JobAction::Enable).await.map(drop),
        }
    }

    async fn act_on_run(&self, kind: Kind, action: RunAction, id: RunId) -> Result<()> {
        let (of_job, of_workflow) = match action {
            RunAction::Stop => (Control::Stop, WorkflowControl::Stop),
            RunAction::Retry => (Control::Retry(Selection::default()), WorkflowControl::Resume),
        };
        match kind {
            Kind::Job => self.control(id, of_job).await.map(drop),
            Kind::Workflow => self.control_workflow(id, of_workflow).await.map(drop),
        }
    }
}

/// In order, each item once, and to the end even if the caller hangs up.
/// If the caller can reach none of them, it is refused as it would be for the first alone.
async fn each<Item, Acted>(
    field: &str,
    mut items: Vec<Item>,
    act: impl Fn(Item) -> Acted + Send + 'static,
) -> Result<BulkReport>
where
    Item: Clone + Ord + ToString + Send + 'static,
    Acted: Future<Output = Result<()>> + Send,
{
    let limit = limits::BULK_ITEMS;
    if !(1..=limit).contains(&items.len()) {
        return Err(Problem::invalid(text!("choose 1 to {limit}", "请选择 1 到 {limit} 项")).at(field));
    }
    let mut seen = BTreeSet::new();
    items.retain(|item| seen.insert(item.clone()));
    to_the_end(async move {
        let (mut report, mut out_of_reach) = (BulkReport::default(), Vec::new());
        let count = items.len();
        for item in items {
            let name = item.to_string();
            match act(item).await {
                Ok(()) => report.done.push(name),
                Err(problem) => {
                    report.refused.push(Refused { item: name, cause: problem.in_full() });
                    if matches!(problem.kind, ProblemKind::Forbidden | ProblemKind::NotFound) {
                        out_of_reach.push(problem);
                    }
                }
            }
        }
        if out_of_reach.len() == count { Err(out_of_reach.swap_remove(0)) } else { Ok(report) }
    })
    .await
}
