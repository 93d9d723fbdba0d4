//! Walking the blocks that may have a match, in order.

use std::{collections::VecDeque, fmt, ops::Bound, str::FromStr};

use fanfold_model::{Problem, Serial, app_of, limits};
use fanfold_search::{Kind, Query};
use fanfold_store::{Scope, Walk};
use tokio_util::task::AbortOnDropHandle;

use crate::{Result, Shared, blocking};

/// A scan reads few blocks at first, since most end there, and then ever more at once.
const FIRST_STEP: usize = 2;
const LARGEST_STEP: usize = 32;
const STEPS_AT_ONCE: usize = 4;

/// One subtask or log line: its block, and its place there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub block: Serial,
    pub index: u32,
}

impl fmt::Display for Position {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:x}-{}", self.block, self.index)
    }
}

impl FromStr for Position {
    type Err = Problem;

    fn from_str(cursor: &str) -> Result<Self> {
        let read = |(block, index): (&str, &str)| {
            Some(Self { block: Serial::from_str_radix(block, 16).ok()?, index: index.parse().ok()? })
        };
        cursor.split_once('-').and_then(read).ok_or_else(crate::api::bad_cursor)
    }
}

/// Counting goes one past the limit, to learn that there are more.
pub const COUNTED: u64 = limits::EXACT_TOTAL + 1;

pub fn capped_total(count: u64) -> Option<u64> {
    (count <= limits::EXACT_TOTAL).then_some(count)
}

/// `B` is what is read of a block.
pub struct Scan<B> {
    newest_first: bool,
    step: usize,
    plan: Plan,
    reading: VecDeque<AbortOnDropHandle<Result<Step<B>>>>,
}

/// Blocks in order, each with its id.
pub type Step<B> = Vec<(Serial, B)>;

enum Plan {
    Everything(Bound<Serial>),
    /// Where everything goes on depends on the step that is being read, which ends it unless it has this many blocks.
    AfterStep(usize),
    /// The next is last.
    Candidates(Vec<Serial>),
}

impl<B: Send + 'static> Scan<B> {
    /// Starts at the block `start`, or at the scope's first.
    pub async fn new(
        shared: &Shared,
        kind: Kind,
        scope: &Scope,
        query: &Query,
        start: Option<Serial>,
        newest_first: bool,
    ) -> Result<Self> {
        if let Some(ids) = candidates(shared, kind, scope, query).await? {
            return Ok(Self::of(ids, start, newest_first));
        }
        let plan = Plan::Everything(start.map_or(Bound::Unbounded, Bound::Included));
        Ok(Self { newest_first, step: FIRST_STEP, plan, reading: VecDeque::new() })
    }

    /// Only the blocks `ids`, which ascend.
    pub fn of(mut ids: Vec<Serial>, start: Option<Serial>, newest_first: bool) -> Self {
        ids.retain(|id| start.is_none_or(|start| if newest_first { *id <= start } else { *id >= start }));
        if !newest_first {
            ids.reverse();
        }
        Self { newest_first, step: FIRST_STEP, plan: Plan::Candidates(ids), reading: VecDeque::new() }
    }

    /// The next blocks. A long scan has `read` fetch later ones meanwhile, on other cores.
    pub async fn next<Read>(&mut self, read: impl Fn(Walk) -> Read) -> Result<Option<Step<B>>>
    where
        Read: Future<Output = Result<Step<B>>> + Send + 'static,
    {
        let at_once = if self.step == LARGEST_STEP { STEPS_AT_ONCE } else { 1 };
        while self.reading.len() < at_once
            && let Some(walk) = self.next_walk()
        {
            self.reading.push_back(AbortOnDropHandle::new(tokio::spawn(read(walk))));
        }
        let Some(step) = self.reading.pop_front() else { return Ok(None) };
        let blocks = step.await.map_err(Problem::internal)??;
        if let (Plan::AfterStep(full), Some((last, _))) = (&self.plan, blocks.last())
            && blocks.len() == *full
        {
            self.plan = Plan::Everything(Bound::Excluded(*last));
        }
        Ok(Some(blocks))
    }

    fn next_walk(&mut self) -> Option<Walk> {
        let (newest_first, step) = (self.newest_first, self.step);
        let walk = match &mut self.plan {
            &mut Plan::Everything(start) => {
                self.plan = Plan::AfterStep(step);
                Walk::From { start, newest_first, limit: step as u64 }
            }
            Plan::Candidates(ids) if !ids.is_empty() => {
                Walk::Only { ids: ids.split_off(ids.len().saturating_sub(step)), newest_first }
            }
            _ => return None,
        };
        self.step = (step * 2).min(LARGEST_STEP);
        Some(walk)
    }
}

/// The blocks that the index nominates and those that it has not seen, ascending. `None` means every block.
async fn candidates(shared: &Shared, kind: Kind, scope: &Scope, query: &Query) -> Result<Option<Vec<Serial>>> {
    if query.is_empty() {
        return Ok(None);
    }
    let (run, apps) = match scope {
        Scope::Run(run) => (Some(*run), vec![run.app()]),
        Scope::Apps { apps, .. } => (None, apps.clone()),
    };
    let (index, query) = (shared.indexer.index.clone(), query.clone());
    let Some(nominees) = blocking(move || index.nominate(kind, run, &query)).await? else { return Ok(None) };
    let mut ids = nominees.blocks;
    ids.retain(|id| apps.contains(&app_of(*id)));
    for app in apps {
        let scope = run.map_or(Scope::app(app), Scope::Run);
        let indexed = nominees.indexed_until.get(&app).copied().unwrap_or(0);
        ids.extend(match kind {
            Kind::Labels => shared.store.block_ids(&scope, indexed).await?,
            Kind::Logs => shared.store.log_ids(&scope, indexed).await?,
        });
    }
    ids.sort_unstable();
    ids.dedup();
    Ok(Some(ids))
}
