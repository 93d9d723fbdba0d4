use std::{ops::ControlFlow, sync::Arc};

use bytes::Bytes;
use fanfold_engine::BlockRecord;
use fanfold_model::TaskState;
use fanfold_search::{Kind, Query};
use fanfold_store::{BlockFilter, Scope, Store, Walk};

use super::{
    Position,
    scan::{Scan, Step},
};
use crate::{Result, Shared, digests::Group};

#[derive(Clone)]
pub struct SubtaskSearch {
    pub filter: BlockFilter,
    pub labels: Query,
    pub except: Option<TaskState>,
    pub group: Option<Group>,
}

/// The subtasks of one block that match, by their places in it.
pub struct Hits {
    pub block: Arc<BlockRecord>,
    pub indices: Vec<u32>,
}

/// How many subtasks match.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub all: u64,
    pub failed: u64,
}

impl Hits {
    fn failed(&self) -> u64 {
        if self.block.counts.failed == 0 {
            return 0;
        }
        let cells = self.block.unpack();
        let has_failed = |index: &&u32| cells.get(**index as usize).is_some_and(|cell| cell.state == TaskState::Failed);
        self.indices.iter().filter(has_failed).count() as u64
    }
}

pub fn label_query(words: Option<&str>, exact: Option<&str>) -> Result<Query> {
    let query = Query::parse(words.unwrap_or_default()).map_err(|problem| problem.at("label"))?;
    match exact.filter(|label| !label.is_empty()) {
        Some(label) => query.with_exact_label(label).map_err(|problem| problem.at("label_exact")),
        None => Ok(query),
    }
}

impl SubtaskSearch {
    /// Shows `visit` the matches that follow `after`, a block at a time, until it has seen enough.
    pub async fn visit(
        &self,
        shared: &Shared,
        after: Option<Position>,
        mut visit: impl FnMut(Hits) -> ControlFlow<()>,
    ) -> Result<()> {
        self.visit_with_labels(shared, after, false, |hits, _| visit(hits)).await
    }

    /// The same, with each block's labels column if that `is_wanted`.
    pub async fn visit_with_labels(
        &self,
        shared: &Shared,
        after: Option<Position>,
        is_wanted: bool,
        mut visit: impl FnMut(Hits, &[u8]) -> ControlFlow<()>,
    ) -> Result<()> {
        let (scope, start) = (&self.filter.scope, after.map(|after| after.block));
        let newest_first = !matches!(scope, Scope::Run(_));
        let mut scan = match &self.group {
            Some(group) => Scan::of(group.blocks(), start, newest_first),
            None => Scan::new(shared, Kind::Labels, scope, &self.labels, start, newest_first).await?,
        };
        let search = Arc::new(self.clone());
        let read = |walk| search.clone().read(shared.store.clone(), walk, after, is_wanted);
        while let Some(blocks) = scan.next(read).await? {
            for (_, (hits, labels)) in blocks {
                if !hits.indices.is_empty() && visit(hits, &labels).is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    async fn read(
        self: Arc<Self>,
        store: Store,
        walk: Walk,
        after: Option<Position>,
        with_labels: bool,
    ) -> Result<Step<(Hits, Bytes)>> {
        let blocks = store.blocks(&self.filter, &walk).await?;
        let labels = if self.labels.is_empty() && !with_labels { Vec::new() } else { store.labels(&blocks).await? };
        let mut labels = labels.into_iter();
        let search = |block: BlockRecord| {
            let labels = labels.next();
            let indices = self.matches(&block, labels.as_deref(), after);
            (block.id, (Hits { block: Arc::new(block), indices }, labels.unwrap_or_default()))
        };
        Ok(blocks.into_iter().map(search).collect())
    }

    fn matches(&self, block: &BlockRecord, labels: Option<&[u8]>, after: Option<Position>) -> Vec<u32> {
        let mut indices = match labels {
            Some(column) => self.labels.matches(column),
            None => (0..block.counts.total).collect(),
        };
        if let Some(places) = self.group.as_ref().map(|group| group.places_in(block.id)) {
            let mut places = places.iter().map(|place| u32::from(*place)).peekable();
            indices.retain(|index| {
                while places.next_if(|place| place < index).is_some() {}
                places.peek() == Some(index)
            });
        }
        if let Some(after) = after.filter(|after| after.block == block.id) {
            indices.retain(|index| *index > after.index);
        }
        if !indices.is_empty() && (self.filter.state.is_some() || self.except.is_some()) {
            let cells = block.unpack();
            indices.retain(|index| cells.get(*index as usize).is_some_and(|cell| self.wants(cell.state)));
        }
        indices
    }

    fn wants(&self, state: TaskState) -> bool {
        self.filter.state.is_none_or(|wanted| state == wanted) && self.except != Some(state)
    }

    /// The first `wanted` matches after `after`, and how many there are from there, counted up to `counted`.
    pub async fn find(
        &self,
        shared: &Shared,
        after: Option<Position>,
        wanted: usize,
        counted: u64,
    ) -> Result<(Vec<Hits>, Tally)> {
        let (mut found, mut tally) = (Vec::new(), Tally::default());
        let visit = |mut hits: Hits| {
            let missing = (wanted as u64).saturating_sub(tally.all) as usize;
            tally.all += hits.indices.len() as u64;
            tally.failed += hits.failed();
            if missing > 0 {
                hits.indices.truncate(missing);
                found.push(hits);
            }
            if tally.all >= counted.max(wanted as u64) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        self.visit(shared, after, visit).await?;
        Ok((found, tally))
    }
}
