use fanfold_engine::RunRecord;
use fanfold_model::{
    Page, Problem, RunId, Subtask, SubtaskDetail, SubtaskId, SubtaskQuery, TaskState, limits, no_such_subtask,
    page_size, text,
};
use fanfold_store::{BlockFilter, Scope};

use super::{around_damage, millis};
use crate::{
    Api, Result,
    search::{
        COUNTED, Position, capped_total,
        subtasks::{Hits, SubtaskSearch, Tally, label_query},
    },
    views::Viewer,
};

/// With failures first a list has two parts, and a cursor in the first starts with this.
const AMONG_FAILURES: &str = "f-";

impl Api {
    pub async fn subtasks(&self, query: &SubtaskQuery) -> Result<Page<Subtask>> {
        let (scope, run) = self.scope(query.run, query.app.as_deref(), query.job.as_deref()).await?;
        around_damage(scope, |scope| async { Ok(self.subtasks_in(scope, run.as_ref(), query).await?.0) }).await
    }

    /// A page of one run's subtasks, and how many of all that match have failed. One scan counts both.
    pub async fn subtasks_and_failed(&self, run: RunId, query: &SubtaskQuery) -> Result<(Page<Subtask>, u64)> {
        let (scope, run) = self.scope(Some(run), query.app.as_deref(), query.job.as_deref()).await?;
        self.subtasks_in(scope, run.as_ref(), query).await
    }

    async fn subtasks_in(
        &self,
        scope: Scope,
        run: Option<&RunRecord>,
        query: &SubtaskQuery,
    ) -> Result<(Page<Subtask>, u64)> {
        let limit = page_size(query.limit)?;
        let search = self.subtask_search(scope, run, query).await?;
        let kept = run.filter(|_| search.labels.is_empty() && query.from.is_none() && query.to.is_none());
        let kept = kept.map(|run| kept_tally(run, &search));
        let counted = if run.is_some() { u64::MAX } else { COUNTED };
        let failures_first = query.failures_first == Some(true) && search.filter.state.is_none() && run.is_some();

        let (hits, tally) = match (query.cursor.as_deref(), failures_first, kept) {
            (cursor, _, Some(kept)) => (self.hits_after(&search, cursor, failures_first, limit + 1).await?, kept),
            // The first page and the count are one scan.
            (None, false, None) => search.find(&self.shared, None, limit + 1, counted).await?,
            (cursor, _, None) => {
                let hits = self.hits_after(&search, cursor, failures_first, limit + 1).await?;
                (hits, search.find(&self.shared, None, 0, counted).await?.1)
            }
        };
        let total = if run.is_some() { Some(tally.all) } else { capped_total(tally.all) };

        let (items, last) = self.view_hits(&hits, limit).await?;
        let has_more = hits.iter().map(|hits| hits.indices.len()).sum::<usize>() > items.len();
        let among_failures = failures_first && items.last().is_some_and(|last| last.state == TaskState::Failed);
        let next =
            last.filter(|_| has_more).map(|last| format!("{}{last}", if among_failures { AMONG_FAILURES } else { "" }));
        Ok((Page { items, total, next, ..Page::default() }, tally.failed))
    }

    pub(super) async fn subtask_search(
        &self,
        scope: Scope,
        run: Option<&RunRecord>,
        query: &SubtaskQuery,
    ) -> Result<SubtaskSearch> {
        let labels = label_query(query.label.as_deref(), query.label_exact.as_deref())?;
        let group = match (query.cause, run) {
            (Some(cause), Some(run)) => Some(self.group(run, cause).await?),
            (Some(_), None) => {
                return Err(Problem::invalid(text!("works only within one run", "只能在单次运行内使用")).at("cause"));
            }
            (None, _) => None,
        };
        let state = query.state.or(query.cause.map(|_| TaskState::Failed));
        let filter = BlockFilter { scope, state, from: millis(query.from), to: millis(query.to) };
        Ok(SubtaskSearch { filter, labels, except: None, group })
    }

    async fn hits_after(
        &self,
        search: &SubtaskSearch,
        cursor: Option<&str>,
        failures_first: bool,
        wanted: usize,
    ) -> Result<Vec<Hits>> {
        let (mut search, mut hits, mut tally) = (search.clone(), Vec::new(), Tally::default());
        let position = |cursor: &str| cursor.strip_prefix(AMONG_FAILURES).unwrap_or(cursor).parse::<Position>();
        let mut after = cursor.map(position).transpose()?;
        if failures_first {
            if cursor.is_none_or(|cursor| cursor.starts_with(AMONG_FAILURES)) {
                search.filter.state = Some(TaskState::Failed);
                (hits, tally) = search.find(&self.shared, after.take(), wanted, 0).await?;
            }
            (search.filter.state, search.except) = (None, Some(TaskState::Failed));
        }
        let missing = wanted.saturating_sub(tally.all as usize);
        if missing > 0 {
            hits.extend(search.find(&self.shared, after, missing, 0).await?.0);
        }
        Ok(hits)
    }

    /// Up to `limit` of the hits, and the position of the last.
    pub(super) async fn view_hits(&self, hits: &[Hits], limit: usize) -> Result<(Vec<Subtask>, Option<Position>)> {
        let (mut viewer, mut items, mut last, mut bytes) = (Viewer::new(&self.shared), Vec::new(), None, 0);
        for Hits { block, indices } in hits {
            let mut left = &indices[..indices.len().min(limit - items.len())];
            while !left.is_empty() {
                for (subtask, _) in viewer.subtasks(block, left).await? {
                    bytes += subtask.payload.as_str().len() + subtask.result.as_str().len();
                    last = Some(Position { block: block.id, index: left[0] });
                    left = &left[1..];
                    items.push(subtask);
                    if bytes > limits::PAGE_BYTES {
                        return Ok((items, last));
                    }
                }
            }
        }
        Ok((items, last))
    }

    pub async fn subtask(&self, id: SubtaskId) -> Result<SubtaskDetail> {
        self.app_of(id.run).map_err(|_| no_such_subtask(id))?;
        let run = self.shared.store.run(id.run).await?.ok_or_else(|| no_such_subtask(id))?;
        Viewer::new(&self.shared).subtask_detail(run, id).await
    }
}

/// Without a filter on labels or times, the run's own counts give it.
fn kept_tally(run: &RunRecord, search: &SubtaskSearch) -> Tally {
    let counts = &run.detail.counts;
    let failed = search.group.as_ref().map_or(counts.failed, |group| group.count());
    let (all, failed) = match search.filter.state {
        None => (counts.total, failed),
        Some(TaskState::Failed) => (failed, failed),
        Some(_) if search.group.is_some() => (0, 0),
        Some(state) => (counts.of(state), 0),
    };
    Tally { all: all.into(), failed: failed.into() }
}
