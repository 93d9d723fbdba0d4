//! The commands for the ticked jobs or runs.

use fanfold_model::{BulkJobs, BulkReport, BulkRuns, JobAction, RunAction};
use fanfold_service::Api;

use super::Outcome;
use crate::{Done, Fields};

pub async fn on_jobs(api: &Api, action: JobAction, form: &Fields) -> Outcome {
    api.act_on_jobs(form.kind(), BulkJobs { action, names: form.list("on") }, form.text("key")).await.map(done)
}

pub async fn on_runs(api: &Api, action: RunAction, form: &Fields) -> Outcome {
    let ids = form.list("on").iter().map(|id| id.parse()).collect::<Result<_, _>>()?;
    api.act_on_runs(form.kind(), BulkRuns { action, ids }).await.map(done)
}

fn done(report: BulkReport) -> Done {
    if report.refused.is_empty() { Done::Stay } else { Done::Report(report) }
}
