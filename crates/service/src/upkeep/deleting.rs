use std::time::Duration;

use fanfold_engine::RunRecord;
use fanfold_model::{RunId, RunState};
use fanfold_store::RunFilter;

use crate::{Result, Shared, cluster::Notice};

pub const RUNS_PER_STEP: usize = 100;
/// Between steps the database is left to the owners.
const BREATH: Duration = Duration::from_millis(5);

/// Deletes ended runs with all that is theirs, the runs of a workflow's nodes included.
pub async fn delete_runs(shared: &Shared, mut runs: Vec<RunRecord>) -> Result<()> {
    while let Some(last) = runs.last() {
        let app = last.id.app();
        let step = runs.iter().rev().take(RUNS_PER_STEP).take_while(|run| run.id.app() == app).count();
        let step = runs.split_off(runs.len() - step);
        let Some(app) = shared.apps.get(app) else { continue };
        keep_last_results(shared, &step).await?;
        let deleted = app.forget(step.iter().map(|run| run.id).collect()).await?;

        let nodes = step.iter().filter(|run| deleted.contains(&run.id)).flat_map(|run| &run.detail.nodes);
        runs.extend(shared.store.runs_by_id(&Vec::from_iter(nodes.filter_map(|node| node.run))).await?);
        in_steps(|| shared.store.purge_step()).await?;
        forget_in_indexes(shared, deleted).await;
    }
    Ok(())
}

/// A job that runs once a year must still find its cursor.
async fn keep_last_results(shared: &Shared, runs: &[RunRecord]) -> Result<()> {
    let mut successes = Vec::from_iter(runs.iter().filter(|run| run.state == RunState::Succeeded));
    successes.sort_by_key(|run| (&run.job, std::cmp::Reverse(run.id)));
    successes.dedup_by_key(|run| &run.job);
    for run in successes {
        let succeeded = RunFilter::of_job(run.id.app(), &run.job).in_state(RunState::Succeeded);
        let is_latest = shared.store.run_ids(&succeeded, 0, 1).await? == [run.id];
        if is_latest && shared.store.kept_result(run.id.app(), &run.job, Some(run.id)).await?.is_none() {
            shared.store.keep_last_result(&run.job, run.id, &run.result.clone().unwrap_or_default()).await?;
        }
    }
    Ok(())
}

pub async fn delete_logs(shared: &Shared, runs: Vec<RunId>) -> Result<()> {
    in_steps(|| shared.store.delete_logs_step(&runs)).await?;
    forget_in_indexes(shared, runs).await;
    Ok(())
}

async fn forget_in_indexes(shared: &Shared, runs: Vec<RunId>) {
    shared.indexer.note_deleted(&runs);
    shared.notify(&Notice::Deleted(runs)).await;
}

/// Repeats `step` while it says that there may be more.
pub async fn in_steps<Step: Future<Output = fanfold_store::Result<bool>>>(step: impl Fn() -> Step) -> Result<()> {
    while step().await? {
        tokio::time::sleep(BREATH).await;
    }
    Ok(())
}
