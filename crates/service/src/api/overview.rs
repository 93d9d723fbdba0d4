//! The overview. Owners answer from memory and the charts from stored totals, so neither grows with the stored runs.

use std::{sync::Arc, time::Duration};

use fanfold_model::{
    Activity, ActivityQuery, AppId, Concern, Millis, Overview, OverviewQuery, Period, Span, Totals, Trouble, text,
    time_of,
};
use fanfold_store::RunFilter;
use futures::future::join_all;

use crate::{Api, Result, apps::App};

/// One application between owners must not hide what is wrong with the others.
const PATIENCE: Duration = Duration::from_secs(3);
const CAUSE_BYTES: usize = 400;

impl Api {
    pub async fn overview(&self, query: &OverviewQuery) -> Result<Overview> {
        let (apps, mut whole) = (self.app_ids(query.app.as_deref())?, Overview::default());
        let owners = apps.iter().filter_map(|app| self.shared.apps.get(*app));
        for part in join_all(owners.map(|app| part_of(app, self.shared.clock.now()))).await {
            whole.attention.extend(part.attention);
            whole.next.extend(part.next);
            whole.unlisted += part.unlisted;
            whole.applications += part.applications;
            whole.workers += part.workers;
            whole.jobs += part.jobs;
            whole.running += part.running;
            whole.queued += part.queued;
        }
        // A failure has no time yet, and sorting keeps this order.
        whole.attention.sort_by_key(|concern| std::cmp::Reverse(concern.run));
        whole.tidy();
        self.explain_failures(&mut whole.attention).await?;
        whole.tidy();
        whole.has_runs = self.has_runs(&apps).await?;
        Ok(whole)
    }

    async fn explain_failures(&self, concerns: &mut [Concern]) -> Result<()> {
        let failures = concerns.iter().filter(|concern| concern.trouble == Trouble::Failed);
        for run in self.shared.store.runs_by_id(&Vec::from_iter(failures.filter_map(|concern| concern.run))).await? {
            let Some(concern) = concerns.iter_mut().find(|concern| concern.run == Some(run.id)) else { continue };
            concern.cause = run.detail.error.clone().unwrap_or_default().cut_to(CAUSE_BYTES);
            self.hide_in_cause(&run, &mut concern.cause).await?;
            (concern.state, concern.since) = (Some(run.state), run.detail.finished_at.map(time_of));
        }
        Ok(())
    }

    async fn has_runs(&self, apps: &[AppId]) -> Result<bool> {
        for &app in apps {
            let of_app = RunFilter { apps: vec![app], ..RunFilter::default() };
            if !self.shared.store.run_ids(&of_app, 0, 1).await?.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub async fn activity(&self, query: &ActivityQuery) -> Result<Activity> {
        let (apps, (step, count)) = (self.app_ids(query.app.as_deref())?, query.since.unwrap_or_default().periods());
        let first = (self.shared.clock.now() / step + 1 - count) * step;
        let period = |index| Period { start: time_of(first + index * step), totals: Totals::default() };
        let (mut periods, mut total) = (Vec::from_iter((0..count).map(period)), Totals::default());
        let stored_step = if step < Totals::COARSE.0 { Totals::FINE.0 } else { Totals::COARSE.0 };
        for (start, totals) in self.shared.store.activity(&apps, stored_step, first).await? {
            // The next period may have begun since the clock was read.
            periods[((start - first) / step).min(count - 1) as usize].totals.add(totals);
            total.add(totals);
        }
        Ok(Activity { step: Span::from_millis(step), periods, total })
    }
}

async fn part_of(app: Arc<App>, now: Millis) -> Overview {
    let cause = match tokio::time::timeout(PATIENCE, app.overview(now)).await {
        Ok(Ok(part)) => return part,
        Ok(Err(problem)) => problem.text,
        Err(_) => text!("The server that owns it has not answered.", "负责该应用的服务端没有响应。"),
    };
    let concern = Concern { app: app.name().to_owned(), ..Concern::new(Trouble::Unreachable, cause) };
    Overview { attention: vec![concern], applications: 1, ..Overview::default() }
}
