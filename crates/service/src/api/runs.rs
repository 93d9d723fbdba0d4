//! Reading runs. The private parts serve workflow runs too.

use fanfold_engine::RunRecord;
use fanfold_model::{Json, Kind, Page, Run, RunId, RunQuery, RunState, Span, Work, check_range, limits, page_size};
use fanfold_store::RunFilter;

use super::{bad_cursor, millis};
use crate::{
    Api, Result,
    operations::Started,
    search::{COUNTED, capped_total},
    views::Viewer,
};

/// A run may hold megabytes, so a page is read in steps.
const RUNS_PER_READ: usize = 101;

impl Api {
    /// Newest first.
    pub async fn runs(&self, query: &RunQuery) -> Result<Page<Run>> {
        let (records, mut viewer, mut items) =
            (self.records(Kind::Job, query).await?, Viewer::new(&self.shared), Vec::new());
        for record in records.items {
            let mut run = viewer.run(record).await?;
            self.hide_in_run(&mut run).await?;
            items.push(run);
        }
        Ok(Page { items, total: records.total, next: records.next, ..Page::default() })
    }

    pub async fn run(&self, id: RunId) -> Result<Run> {
        self.view_run(self.record(Kind::Job, id).await?).await
    }

    pub(super) async fn view_run(&self, record: RunRecord) -> Result<Run> {
        let (mut viewer, id) = (Viewer::new(&self.shared), record.id);
        let forecast = self.shared.digests.forecasts.of(&record, self.shared.clock.now());
        let mut run = Run { forecast, ..viewer.run(record).await? };
        self.hide_in_run(&mut run).await?;
        if !run.state.has_ended() {
            run.waiting_for = viewer.waits(vec![id]).await.remove(&id);
        }
        if let Some(wait) = run.waiting_for.as_mut().filter(|wait| wait.business_date.is_some()) {
            let of_date = RunFilter { business_date: wait.business_date, ..RunFilter::of_job(id.app(), &run.job) };
            wait.run = self.shared.store.runs(&of_date, 1).await?.pop().map(|latest| latest.id);
        }
        Ok(run)
    }

    pub(super) async fn started_run(&self, started: Started) -> Result<Run> {
        let Some((record, waiting_for)) = started.live.map(|live| *live) else { return self.run(started.id).await };
        Ok(Run { waiting_for, ..Viewer::new(&self.shared).run(record).await? })
    }

    /// The handler, script or HTTP call of the run's latest round.
    pub async fn work(&self, id: RunId) -> Result<Work> {
        let record = self.record(Kind::Job, id).await?;
        let version = self.shared.store.version(record.detail.work_version.unwrap_or(record.version)).await?;
        Ok(version.config.work(version.number))
    }

    /// Returns when the run has ended or `wait` is over.
    pub async fn wait_for_run(&self, id: RunId, wait: Span) -> Result<Run> {
        self.wait_for_end(Kind::Job, id, wait).await?.run(id).await
    }

    /// Gives the caller with the rights that they have by then.
    pub(super) async fn wait_for_end(&self, kind: Kind, id: RunId, wait: Span) -> Result<Self> {
        check_range("wait", wait, Span::ZERO..=Span::hours(1))?;
        if self.record(kind, id).await?.state.has_ended() || wait == Span::ZERO {
            return Ok(self.clone());
        }
        // If no owner can say, the stored run is the answer. One that takes over must not start the wait afresh.
        let _ = tokio::time::timeout(wait.duration(), self.app_of(id)?.await_end(id, wait)).await;
        self.refreshed().await
    }

    pub(super) async fn records(&self, kind: Kind, query: &RunQuery) -> Result<Page<RunRecord>> {
        let (store, limit, mut filter) = (&self.shared.store, page_size(query.limit)?, self.run_filter(kind, query)?);
        if query.state == Some(RunState::Succeeded) && query.hide_succeeded == Some(true) {
            return Ok(Page::default());
        }
        let mut page = Page { total: capped_total(store.count_runs(&filter, COUNTED).await?), ..Page::default() };
        filter.before = query.cursor.as_deref().map(str::parse).transpose().map_err(|_| bad_cursor())?;
        let mut bytes = 0;
        loop {
            let step = RUNS_PER_READ.min(limit + 1 - page.items.len());
            let records = store.runs(&filter, step).await?;
            let is_last_step = records.len() < step;
            for record in records {
                if page.items.len() == limit || bytes > limits::PAGE_BYTES {
                    return Ok(Page { next: filter.before.map(|last| last.to_string()), ..page });
                }
                let (version, upstream) =
                    (store.version(record.version).await?, record.inputs.iter().map(|inputs| &inputs.upstream));
                let params = record.params.as_ref().unwrap_or(&version.config.params);
                bytes += upstream.chain([params]).chain(&record.result).map(Json::as_str).map(str::len).sum::<usize>();
                filter.before = Some(record.id);
                page.items.push(record);
            }
            if is_last_step {
                return Ok(page);
            }
        }
    }

    /// The runs of each state under the query's other filters. `None` means over 10,000.
    pub async fn count_runs(&self, kind: Kind, query: &RunQuery) -> Result<Vec<(RunState, Option<u64>)>> {
        let (filter, mut counts) = (self.run_filter(kind, query)?, Vec::new());
        for &state in RunState::ALL {
            counts.push((
                state,
                capped_total(self.shared.store.count_runs(&filter.clone().in_state(state), COUNTED).await?),
            ));
        }
        Ok(counts)
    }

    fn run_filter(&self, kind: Kind, query: &RunQuery) -> Result<RunFilter> {
        let states = match (query.state, query.hide_succeeded) {
            (Some(state), _) => vec![state],
            (None, Some(true)) => RunState::ALL.iter().copied().filter(|state| *state != RunState::Succeeded).collect(),
            (None, _) => Vec::new(),
        };
        Ok(RunFilter {
            apps: self.app_ids(query.app.as_deref())?,
            job: query.job.as_deref().map(|name| kind.key(name)).transpose()?,
            kind: query.job.is_none().then_some(kind),
            states,
            business_date: query.business_date,
            from: millis(query.from),
            to: millis(query.to),
            ..RunFilter::default()
        })
    }
}
