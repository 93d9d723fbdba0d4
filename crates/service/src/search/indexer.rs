//! Follows the database into the index, in the background.

use std::{
    collections::BTreeSet,
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use bytes::Bytes;
use fanfold_engine::Batch;
use fanfold_model::{AppId, Problem, ProblemKind, RunId, Serial};
use fanfold_search::{Index, IndexError, Kind};
use fanfold_store::{BlockFilter, LogFilter, Scope, Walk};
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::{Result, Shared, blocking};

/// What is not indexed yet is scanned, so there is no hurry, and fewer commits make fewer segments.
const GATHER: Duration = Duration::from_secs(2);
const BLOCKS_PER_STEP: usize = 16;
const RUNS_PER_STEP: usize = 500;
const BLOCKS_PER_COMMIT: usize = 2048;
/// A large run is taken to be going on for this long after it last moved.
const BUSY_FOR: Duration = Duration::from_millis(500);
/// A block or log block of this many entries shows a large run.
const LARGE: u32 = 256;
/// The indexer stands still while a large run goes on, but one pass waits no longer than this in all.
const MOST_YIELDED: Duration = Duration::from_secs(30);
/// A deletion goes unheard if this server is down or out of reach. A review finds those, at start and this often.
const REVIEW_EVERY: Duration = Duration::from_secs(24 * 3600);

pub struct Indexer {
    pub index: Arc<Index>,
    backlog: Mutex<Backlog>,
    wake: Notify,
}

#[derive(Default)]
struct Backlog {
    apps: BTreeSet<AppId>,
    /// Runs that have lost their blocks or their log blocks.
    deleted: Vec<RunId>,
    last_busy: Option<Instant>,
}

impl Indexer {
    pub fn open(folder: &Path, database_id: &str) -> Result<Self> {
        let index = Arc::new(Index::open(folder, database_id).map_err(Problem::internal)?);
        Ok(Self { index, backlog: Mutex::default(), wake: Notify::new() })
    }

    pub fn wake_for(&self, app: AppId) {
        self.backlog.lock().apps.insert(app);
        self.wake.notify_one();
    }

    pub fn note(&self, app: AppId, batch: &Batch) {
        let sizes =
            batch.blocks.iter().map(|block| block.counts.total).chain(batch.logs.iter().map(|log| log.summary.lines));
        let largest = sizes.max();
        if largest.is_some() {
            self.wake_for(app);
        }
        self.note_work(largest.max(batch.contents.iter().map(|content| content.count).max()).unwrap_or(0));
    }

    /// A run has just moved this many subtasks or lines at once.
    pub fn note_work(&self, entries: u32) {
        if entries >= LARGE {
            self.backlog.lock().last_busy = Some(Instant::now());
        }
    }

    pub fn note_deleted(&self, runs: &[RunId]) {
        self.backlog.lock().deleted.extend(runs);
        self.wake.notify_one();
    }

    async fn yield_to_runs(&self, pass_began: Instant) {
        let is_busy = || self.backlog.lock().last_busy.is_some_and(|last| last.elapsed() < BUSY_FOR);
        while is_busy() && pass_began.elapsed() < MOST_YIELDED {
            tokio::time::sleep(BUSY_FOR / 5).await;
        }
    }

    async fn write(
        &self,
        change: impl FnOnce(&Index) -> std::result::Result<(), IndexError> + Send + 'static,
    ) -> Result<()> {
        let index = self.index.clone();
        blocking(move || change(&index)).await?.map_err(Problem::internal)
    }
}

pub async fn keep_index(shared: Arc<Shared>) {
    let indexer = &shared.indexer;
    let work = async {
        let mut next_review = Instant::now();
        loop {
            _ = tokio::time::timeout_at(next_review.into(), indexer.wake.notified()).await;
            tokio::time::sleep(GATHER).await;
            if let Err(problem) = catch_up(&shared, &mut next_review).await {
                tracing::warn!(%problem, "the index is behind, so searches scan more");
                tokio::time::sleep(GATHER).await;
                shared.apps.all().iter().for_each(|app| indexer.wake_for(app.id()));
            }
        }
    };
    shared.stopping.run_until_cancelled(work).await;
}

async fn catch_up(shared: &Shared, next_review: &mut Instant) -> Result<()> {
    let (apps, deleted) = {
        let mut backlog = shared.indexer.backlog.lock();
        (std::mem::take(&mut backlog.apps), std::mem::take(&mut backlog.deleted))
    };
    forget_deleted(shared, &deleted, &deleted).await?;
    for app in apps {
        index_application(shared, app).await?;
    }
    if Instant::now() >= *next_review {
        let index = shared.indexer.index.clone();
        let [with_labels, with_logs] =
            blocking(move || [Kind::Labels, Kind::Logs].map(|kind| index.runs(kind))).await?;
        forget_deleted(shared, &with_labels, &with_logs).await?;
        *next_review = Instant::now() + REVIEW_EVERY;
    }
    Ok(())
}

/// Forgets these runs' labels and logs where the database has none. A run that was retried may have new logs.
async fn forget_deleted(shared: &Shared, with_labels: &[RunId], with_logs: &[RunId]) -> Result<()> {
    let (store, indexer, began) = (&shared.store, &shared.indexer, Instant::now());
    let mut gone = Vec::new();
    for (kind, runs) in [(Kind::Labels, with_labels), (Kind::Logs, with_logs)] {
        for runs in runs.chunks(RUNS_PER_STEP) {
            indexer.yield_to_runs(began).await;
            let without = match kind {
                Kind::Labels => store.without_blocks(runs).await?,
                Kind::Logs => store.without_logs(runs).await?,
            };
            gone.extend(without.into_iter().map(|run| (kind, run)));
        }
    }
    if gone.is_empty() {
        return Ok(());
    }
    let forget = move |index: &Index| {
        gone.into_iter().try_for_each(|(kind, run)| index.forget(kind, run))?;
        index.commit(index.indexed_until())
    };
    indexer.write(forget).await
}

async fn index_application(shared: &Shared, app: AppId) -> Result<()> {
    let (store, indexer, scope) = (&shared.store, &shared.indexer, Scope::app(app));
    let indexed = indexer.index.indexed_until().get(&app).copied().unwrap_or(0);
    // The two tables are read one after the other, so only what was committed before both is sure to be complete.
    let committed = store.last_serial(app).await?;
    let mut ids = [store.block_ids(&scope, indexed).await?, store.log_ids(&scope, indexed).await?].concat();
    ids.retain(|id| *id <= committed);
    ids.sort_unstable();

    let began = Instant::now();
    for ids in ids.chunks(BLOCKS_PER_COMMIT) {
        for step in ids.chunks(BLOCKS_PER_STEP) {
            indexer.yield_to_runs(began).await;
            if add_blocks(shared, &scope, step).await?.is_some() {
                add_around_damage(shared, &scope, step).await?;
            }
        }
        let last = ids[ids.len() - 1];
        let commit = move |index: &Index| {
            let mut until = index.indexed_until();
            until.insert(app, last);
            index.commit(until)
        };
        indexer.yield_to_runs(began).await;
        indexer.write(commit).await?;
    }
    Ok(())
}

/// If one of them is damaged it adds none, and gives that one's run.
async fn add_blocks(shared: &Shared, scope: &Scope, ids: &[Serial]) -> Result<Option<RunId>> {
    let columns = match read_columns(shared, scope, ids).await {
        Err(Problem { kind: ProblemKind::Damaged(run), .. }) => return Ok(Some(run)),
        columns => columns?,
    };
    let add =
        move |index: &Index| columns.iter().try_for_each(|(kind, id, run, column)| index.add(*kind, *id, *run, column));
    shared.indexer.write(add).await.map(|()| None)
}

async fn add_around_damage(shared: &Shared, scope: &Scope, ids: &[Serial]) -> Result<()> {
    for &id in ids {
        let Some(run) = add_blocks(shared, scope, &[id]).await? else { continue };
        tracing::error!(%run, "a stored block of the run is damaged");
        let mark = move |index: &Index| {
            [Kind::Labels, Kind::Logs].into_iter().try_for_each(|kind| index.add_unreadable(kind, id, run))
        };
        shared.indexer.write(mark).await?;
    }
    Ok(())
}

async fn read_columns(shared: &Shared, scope: &Scope, ids: &[Serial]) -> Result<Vec<(Kind, Serial, RunId, Bytes)>> {
    let (store, only) = (&shared.store, Walk::Only { ids: ids.to_vec(), newest_first: false });
    let blocks = store.blocks(&BlockFilter::all_of(scope.clone()), &only).await?;
    let labels = blocks
        .iter()
        .zip(store.labels(&blocks).await?)
        .map(|(block, labels)| (Kind::Labels, block.id, block.run, labels));
    let logs = store.logs(&LogFilter::all_of(scope.clone()), &only).await?;
    Ok(labels.chain(logs.into_iter().map(|block| (Kind::Logs, block.id, block.run, block.texts))).collect())
}
