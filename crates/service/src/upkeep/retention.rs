//! Retention by age.

use std::{sync::Arc, time::Duration};

use fanfold_engine::RunRecord;
use fanfold_model::{AppId, DEFAULT_NAMESPACE, Millis, RunState, Span};
use fanfold_store::RunFilter;

use super::deleting::{RUNS_PER_STEP, delete_logs, delete_runs, in_steps};
use crate::{Result, Service, Shared};

pub async fn keep_retention(shared: Arc<Shared>) {
    let periods = shared.retention;
    let shortest =
        periods.runs.min(periods.failures).min(periods.logs).min(periods.audit.unwrap_or(periods.logs)).duration();
    let work = async {
        loop {
            tokio::time::sleep((shortest / 10).clamp(Duration::from_millis(500), Duration::from_secs(60))).await;
            if let Err(problem) = sweep(&shared).await {
                tracing::warn!(%problem, "old runs were not deleted this time");
            }
        }
    };
    shared.stopping.run_until_cancelled(work).await;
}

impl Service {
    /// Deletes the runs of an application in the default namespace that ended over `age` ago, whatever the retention.
    pub async fn delete_runs_older_than(&self, app: &str, age: Span) -> Result<()> {
        let filter = RunFilter { apps: vec![self.0.apps.find(DEFAULT_NAMESPACE, app)?.id()], ..RunFilter::default() };
        sweep_runs(&self.0, filter, self.0.clock.now() - age.millis()).await
    }
}

async fn sweep(shared: &Shared) -> Result<()> {
    let (store, now, periods) = (&shared.store, shared.clock.now(), shared.retention);
    let apps = Vec::from_iter(shared.apps.all().iter().filter(|app| app.owner().is_some()).map(|app| app.id()));
    for &state in RunState::ALL.iter().filter(|state| state.has_ended()) {
        let is_failure = matches!(state, RunState::Failed | RunState::TimedOut | RunState::Stopped);
        let before = now - if is_failure { periods.failures } else { periods.runs }.millis();
        sweep_runs(shared, RunFilter { apps: apps.clone(), ..RunFilter::default() }.in_state(state), before).await?;
    }
    store.delete_old_activity(&apps, now).await?;
    for app in apps {
        sweep_logs(shared, app, now - periods.logs.millis()).await?;
    }
    in_steps(|| store.delete_alerts_step(now - periods.failures.millis())).await?;
    if let Some(period) = periods.audit {
        in_steps(|| store.delete_audit_step(now - period.millis())).await?;
    }
    // A crash may have left a purge unfinished.
    in_steps(|| store.purge_step()).await?;
    in_steps(|| store.shrink_step()).await
}

async fn sweep_runs(shared: &Shared, filter: RunFilter, before: Millis) -> Result<()> {
    let mut filter = filter.older_than(before);
    loop {
        let runs = shared.store.runs(&filter, RUNS_PER_STEP).await?;
        let Some(last) = runs.last() else { return Ok(()) };
        filter.before = Some(last.id);
        delete_runs(shared, expired(shared, runs, before).await?).await?;
    }
}

async fn sweep_logs(shared: &Shared, app: AppId, before: Millis) -> Result<()> {
    let mut after = 0;
    loop {
        let blocks = shared.store.old_logs(app, before, after).await?;
        let Some(&(last, _)) = blocks.last() else { return Ok(()) };
        after = last;
        let runs = shared.store.runs_by_id(&Vec::from_iter(blocks.into_iter().map(|(_, run)| run))).await?;
        let runs = Vec::from_iter(expired(shared, runs, before).await?.iter().map(|run| run.id));
        if !runs.is_empty() {
            delete_logs(shared, runs).await?;
        }
    }
}

/// Those of `runs` that ended before `before`, as did every workflow run around them that is still there.
async fn expired(shared: &Shared, runs: Vec<RunRecord>, before: Millis) -> Result<Vec<RunRecord>> {
    let mut expired = Vec::new();
    for run in runs {
        if has_ended_before(&run, before) && !is_still_needed(shared, &run, before).await? {
            expired.push(run);
        }
    }
    Ok(expired)
}

async fn is_still_needed(shared: &Shared, run: &RunRecord, before: Millis) -> Result<bool> {
    let mut link = run.detail.part_of.clone();
    while let Some(inner) = link
        && let Some(outer) = shared.store.run(inner.workflow_run).await?
    {
        if !has_ended_before(&outer, before) {
            return Ok(true);
        }
        link = outer.detail.part_of;
    }
    Ok(false)
}

fn has_ended_before(run: &RunRecord, time: Millis) -> bool {
    run.state.has_ended() && run.detail.finished_at.is_some_and(|end| end < time)
}
