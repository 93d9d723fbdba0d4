//! Telling an engine what its rules need to know: which jobs had succeeded by a deadline, and whether other
//! applications have workers.

use std::{sync::Arc, time::Duration};

use fanfold_engine::{DeadlineInquiry, Elsewhere, Inquiry, OwedSuccess, RunRecord};
use fanfold_model::{AppId, Millis, RunState, limits};
use fanfold_store::RunFilter;

use crate::{Result, Shared};

const SUCCESSES_PER_READ: usize = 20;
const AGAIN_AFTER: Duration = Duration::from_secs(1);

pub async fn answer_inquiry(shared: Arc<Shared>, app: AppId, inquiry: Inquiry) {
    let until_done = async {
        while let Err(problem) = try_to_answer(&shared, app, inquiry.clone()).await {
            tracing::warn!(%problem, "an alert rule's check will be tried again");
            tokio::time::sleep(AGAIN_AFTER).await;
        }
    };
    shared.stopping.run_until_cancelled(until_done).await;
}

async fn try_to_answer(shared: &Shared, app: AppId, inquiry: Inquiry) -> Result<()> {
    // If the application has moved, its new owner asks again.
    let Some((owner, app)) = shared.apps.get(app).and_then(|app| Some((app.owner()?, app))) else { return Ok(()) };
    match inquiry {
        Inquiry::Deadline(inquiry) => {
            let mut late = Vec::new();
            for owed in &inquiry.jobs {
                if !has_succeeded(shared, app.id(), owed, &inquiry).await? {
                    late.push(owed.job.clone());
                }
            }
            owner.apply(None, move |engine| engine.answer_deadline(&inquiry, &late)).await
        }
        Inquiry::Workers(inquiry) => {
            let lacks_worker = lacks_worker(shared, &app.stored.path.namespace, inquiry.nodes.clone()).await?;
            owner.apply(None, move |engine| engine.answer_workers(&inquiry, lacks_worker)).await
        }
    }
}

async fn has_succeeded(
    shared: &Shared,
    app: AppId,
    owed: &OwedSuccess,
    &DeadlineInquiry { since, due, .. }: &DeadlineInquiry,
) -> Result<bool> {
    let until = if owed.is_pruned { Millis::MAX } else { due };
    let counts = |run: &RunRecord| {
        run.detail.finished_at.is_some_and(|end| (since..=until).contains(&end)) && Some(run.business_date) >= owed.date
    };
    let mut successes =
        RunFilter { to: Some(until), ..RunFilter::of_job(app, &owed.job).in_state(RunState::Succeeded) };
    loop {
        let runs = shared.store.runs(&successes, SUCCESSES_PER_READ).await?;
        if runs.iter().any(counts) {
            return Ok(true);
        }
        // Runs may end in another order than they began, so one whole read lies before `since`.
        if runs.first().is_none_or(|newest| newest.created_at < since) {
            return Ok(false);
        }
        successes.before = runs.last().map(|oldest| oldest.id);
    }
}

async fn lacks_worker(shared: &Shared, namespace: &str, mut nodes: Elsewhere) -> Result<bool> {
    for _ in 0..limits::NESTING {
        for (app, keys) in std::mem::take(&mut nodes) {
            let (lacks_worker, further) = shared.apps.find(namespace, &app)?.survey_workers(keys).await?;
            if lacks_worker {
                return Ok(true);
            }
            further.into_iter().for_each(|(app, keys)| nodes.entry(app).or_default().extend(keys));
        }
    }
    Ok(false)
}
