//! One live run: its tasks, who holds them, and what they have mapped and logged.

mod assign;
mod attempts;
mod block;
mod holdings;
mod logs;
mod queue;
mod repair;
mod staging;
mod tasks;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use fanfold_model::{
    JobConfig, Json, Millis, REDUCE, ROOT, Routing, RunId, RunState, TaskNumber, TaskState, WorkKind, WorkerId,
};
use fanfold_protocol::Table;
use rustc_hash::FxHashMap;

pub(crate) use self::{
    assign::{Pace, RateLimit},
    attempts::Loss,
    holdings::{HoldingChange, Holdings, SLOT},
    queue::Lane,
    repair::Reopen,
};
use self::{block::LiveBlock, logs::LogBuffer, queue::Queue, staging::Chunk};
use crate::{
    BlockRecord, JobRecord, JobVersion, Now, Revision, RunDetail, RunRecord, StoredRun, dispatch::Rank, job::JobIndex,
    outbox::Outbox, overview::Counted, tally::Tallied,
};

pub(crate) struct LiveRun {
    pub record: RunRecord,
    pub job: JobIndex,
    pub version: Arc<JobVersion>,
    work_version: Option<Arc<JobVersion>>,
    /// In number order.
    blocks: Vec<LiveBlock>,
    changed_blocks: Vec<usize>,
    /// Neighbours are usually touched together.
    last_block: usize,
    pub queue: Queue,
    pub holdings: Holdings,
    /// By parent.
    staged: FxHashMap<TaskNumber, Vec<Chunk>>,
    logs: LogBuffer,
    /// For each worker, the connection on which it was told of the run.
    opened: BTreeMap<WorkerId, u32>,
    pub pace: Pace,
    pub rate: RateLimit,
    /// Among runs with equal shares of the slots, the lowest goes first.
    pub turn: i64,
    /// Its entries in the engine's indexes.
    pub timer: Option<Millis>,
    pub rank: Option<Rank>,
    pub changed: bool,
    pub tallied: Tallied,
    /// When it was last written, or loaded.
    pub changed_at: Millis,
    pub counted: Counted,
    /// What its workflow, if it is a node, has been told.
    pub told: Revision,
    /// Of a workflow run: the nodes whose errands have been given out, and whether those were to stop.
    pub ordered: BTreeSet<usize>,
    pub orders_stop: bool,
}

impl LiveRun {
    pub fn new(stored: StoredRun, job: JobIndex, now: Now) -> Self {
        let mut run = Self {
            tallied: Tallied::of(&stored.record),
            told: stored.record.revision(),
            counted: Counted::of(&stored.record),
            changed_at: now.wall,
            ordered: BTreeSet::new(),
            orders_stop: false,
            record: stored.record,
            job,
            version: stored.version,
            work_version: stored.work_version,
            blocks: stored.blocks.into_iter().map(LiveBlock::new).collect(),
            changed_blocks: Vec::new(),
            last_block: 0,
            queue: Queue::default(),
            holdings: Holdings::default(),
            staged: FxHashMap::default(),
            logs: LogBuffer::default(),
            opened: BTreeMap::new(),
            pace: Pace::default(),
            rate: RateLimit::new(now),
            turn: 0,
            timer: None,
            rank: None,
            changed: false,
        };
        for content in stored.staged {
            run.staged.entry(content.parent).or_default().push(Chunk::Written(content));
        }
        for (task, cell) in run.running() {
            run.holdings.take(cell.worker, task, 1, SLOT, Lane::of(&cell));
        }
        run.rebuild_queue();
        run
    }

    pub fn id(&self) -> RunId {
        self.record.id
    }

    pub fn config(&self) -> &JobConfig {
        &self.version.config
    }

    /// Where this round's handler, script or HTTP call comes from.
    pub fn work(&self) -> &JobConfig {
        &self.work_version.as_ref().unwrap_or(&self.version).config
    }

    /// A later round starts on the job's current script or HTTP call, so that a fix can be retried. One for another
    /// mode would not fit the tasks that the run already has.
    pub fn take_up_work(&mut self, job: &JobRecord) {
        let shape = |config: &JobConfig| (config.work_kind(), config.mode);
        let fits = shape(self.config()) == shape(&job.version.config) && self.config().work_kind() != WorkKind::Handler;
        if fits && self.record.detail.reopenings > 0 {
            self.record.detail.work_version = Some(job.version.id);
            self.work_version = Some(job.version.clone());
        }
    }

    pub fn params(&self) -> &Json {
        self.record.params.as_ref().unwrap_or(&self.config().params)
    }

    /// A workflow run only waits for its nodes, so it takes none of its application's places.
    pub fn takes_a_place(&self) -> bool {
        self.version.graph.is_none()
    }

    pub fn routing(&self) -> &Routing {
        self.record.detail.routing.as_deref().unwrap_or(&self.config().routing)
    }

    pub fn has_ended(&self) -> bool {
        self.record.state.has_ended()
    }

    pub fn is_admitted(&self) -> bool {
        self.record.detail.admitted_at.is_some()
    }

    /// Whether the root has succeeded and every subtask is final.
    pub fn has_mapped(&self) -> bool {
        let detail = &self.record.detail;
        detail.root.cell.state == TaskState::Succeeded && detail.counts.unfinished() == 0
    }

    /// Whether workers hold all that is left of its subtasks, and will be through with them in a moment.
    pub fn is_nearly_mapped(&self) -> bool {
        let RunDetail { counts, staged, .. } = self.record.detail;
        counts.running > 0 && counts.waiting == 0 && staged == 0 && self.pace.takes_a_moment(counts.running)
    }

    pub fn only_block(&self) -> Option<(BlockRecord, Table)> {
        let [block] = &self.blocks[..] else { return None };
        Some((block.record.clone(), block.all_attempts()?))
    }

    /// The root or the reduce, if it could start now.
    pub fn due_stage(&self) -> Option<TaskNumber> {
        let detail = &self.record.detail;
        let (task, stage) = if self.has_mapped() { (REDUCE, &detail.reduce) } else { (ROOT, &detail.root) };
        (stage.cell.state == TaskState::Waiting && stage.retry_at.is_none()).then_some(task)
    }

    fn may_start_tasks(&self) -> bool {
        self.is_admitted() && matches!(self.record.state, RunState::Queued | RunState::Running)
    }

    pub fn is_hungry(&self) -> bool {
        self.may_start_tasks() && (self.due_stage().is_some() || self.queue.has_ready())
    }

    pub fn deadline(&self) -> Option<Millis> {
        let detail = &self.record.detail;
        let (admitted_at, timeout) = detail.admitted_at.zip(self.config().run_timeout)?;
        detail.stopping.is_none().then_some(admitted_at + timeout.millis())
    }

    /// When the first task in back-off is due.
    pub fn next_retry(&self) -> Option<Millis> {
        let detail = &self.record.detail;
        [detail.root.retry_at, detail.reduce.retry_at, self.queue.next_due()].into_iter().flatten().min()
    }

    pub fn next_timer(&self, now: Now) -> Option<Millis> {
        if self.has_ended() {
            return None;
        }
        let detail = &self.record.detail;
        let throttled = detail.throttle.per_second.filter(|_| self.may_start_tasks() && self.queue.has_ready());
        let refill = throttled.and_then(|rate| self.rate.wait(rate, now)).map(|wait| now.wall + wait);
        [detail.not_before, self.deadline(), self.next_retry(), refill].into_iter().flatten().min()
    }

    /// Hands over all but the run's own record.
    pub fn flush(&mut self, out: &mut Outbox) {
        self.changed = false;
        self.write_staged(out);
        for index in self.changed_blocks.drain(..) {
            self.blocks[index].flush(out);
        }
        self.logs.flush(self.record.id, out);
    }
}
