//! Giving tasks to a worker, once dispatch has chosen it.

use std::ops::Range;

use fanfold_model::{Millis, OnWorkerLost, TaskNumber, TaskState, is_subtask};
use fanfold_protocol::{Assignment, RunContext, TaskRange, ToWorker, column::Subtasks};

use super::{Lane, LiveRun, SLOT};
use crate::{Delivery, Inputs, Now, Outgoing, outbox::Outbox, worker::LiveWorker};

/// A worker is sent at most this much work ahead for each slot, and at most this many tasks and bytes in all.
const PREFETCH_MICROS: i64 = 20_000;
const PREFETCH_TASKS: i64 = 8192;
/// Of tasks so short that a worker gets through more than that in this time, it is sent up to four times as many,
/// or a database at some distance would leave it idle.
const SPRINT_MICROS: i64 = 100_000;
const PREFETCH_BYTES: i64 = 8 << 20;
/// About as long as a commit.
const MOMENT_MICROS: u64 = 500;

/// How long tasks have lately taken.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pace(Option<u64>);

impl Pace {
    /// It believes a slower measure at once, and a quicker one by halves.
    pub fn measure(&mut self, micros: u64) {
        self.0 = Some(self.0.map_or(micros, |before| micros.max(before.midpoint(micros))));
    }

    pub fn takes_a_moment(self, tasks: u32) -> bool {
        self.0.is_some_and(|micros| micros.max(1).saturating_mul(tasks.into()) <= MOMENT_MICROS)
    }

    /// The share of a slot that a task of `bytes` takes on a worker with `slots`.
    pub fn weight(self, slots: u32, bytes: u32) -> i64 {
        let Some(micros) = self.0.filter(|micros| *micros < PREFETCH_MICROS as u64) else { return SLOT };
        let capacity = i64::from(slots) * SLOT;
        let by_time = micros as i64 * SLOT / PREFETCH_MICROS;
        let most_tasks = (SPRINT_MICROS / (micros as i64).max(1)).clamp(PREFETCH_TASKS, 4 * PREFETCH_TASKS);
        let weight = by_time.max(capacity / most_tasks).max(capacity * i64::from(bytes) / PREFETCH_BYTES);
        if weight > SLOT / 2 { SLOT } else { weight }
    }
}

/// A token bucket that holds a twentieth of a second's subtasks.
pub(crate) struct RateLimit {
    tokens: f64,
    /// By the steady clock.
    counted_at: Millis,
}

impl RateLimit {
    pub fn new(now: Now) -> Self {
        Self { tokens: 1.0, counted_at: now.steady }
    }

    fn tokens(&self, rate: f64, now: Now) -> f64 {
        (self.tokens + (now.steady - self.counted_at) as f64 * rate / 1000.0).min(1.0 + rate / 20.0)
    }

    pub fn available(&self, rate: f64, now: Now) -> u32 {
        self.tokens(rate, now) as u32
    }

    pub fn spend(&mut self, count: u32, rate: f64, now: Now) {
        *self = Self { tokens: self.tokens(rate, now) - f64::from(count), counted_at: now.steady };
    }

    /// How long until the next token, if there is none now. At high rates several gather, to spare commits.
    pub fn wait(&self, rate: f64, now: Now) -> Option<Millis> {
        let missing = 1.0 - self.tokens(rate, now);
        (missing > 0.0).then(|| ((missing * 1000.0 / rate).ceil() as Millis).max(10))
    }
}

impl LiveRun {
    /// The mean size of the subtasks stored with `task`.
    pub fn bytes_near(&self, task: TaskNumber) -> u32 {
        let block = &self.blocks[self.blocks.partition_point(|block| block.record.first <= task) - 1].record;
        block.bytes / block.counts.total
    }

    /// Gives `worker` up to `most` subtasks from the front of `lane`, all of one block. Returns how many.
    pub fn assign_subtasks(
        &mut self,
        worker: &LiveWorker,
        lane: Lane,
        most: u32,
        weight: i64,
        out: &mut Outbox,
    ) -> u32 {
        let Some((_, front)) = self.queue.front() else { return 0 };
        let block_end = self.block_mut(front).record.tasks().end;
        let mut left = most;
        while left > 0
            && let Some((_, next)) =
                self.queue.front().filter(|&(at, next)| at == lane && (front..block_end).contains(&next))
            && let Some(tasks) = self.queue.pop(lane, left.min(block_end - next))
        {
            left -= tasks.len() as u32;
            self.assign_range(worker, tasks, lane, weight, out);
        }
        most - left
    }

    /// Sends one assignment for each stretch of `tasks` that a message can describe as one.
    pub fn assign_range(
        &mut self,
        worker: &LiveWorker,
        tasks: Range<TaskNumber>,
        lane: Lane,
        weight: i64,
        out: &mut Outbox,
    ) {
        let mut first = tasks.start;
        while first < tasks.end {
            let block = self.block_mut(first);
            let head = *block.cell_mut(first);
            let alike = (first + 1..tasks.end).take_while(|&task| {
                let cell = block.cell_mut(task);
                (cell.attempts, cell.generation) == (head.attempts, head.generation)
                    && !(cell.has_checkpoint || head.has_checkpoint)
            });
            let count = 1 + alike.count() as u32;
            self.assign(worker, first, count, lane, weight, out);
            first += count;
        }
    }

    /// Gives `worker` a stage, or `count` like subtasks of one block.
    pub fn assign(
        &mut self,
        worker: &LiveWorker,
        first: TaskNumber,
        count: u32,
        lane: Lane,
        weight: i64,
        out: &mut Outbox,
    ) {
        let id = worker.record.id;
        self.open_on(worker, out);
        let cell = self.cell(first);
        let tasks = TaskRange { run: self.id(), first, count, attempt: cell.attempts + 1 };
        for task in tasks.tasks() {
            self.update(task, |cell| (cell.state, cell.worker) = (TaskState::Running, id));
        }
        self.holdings.take(id, first, count, weight, lane);
        if let Some(stage) = self.stage_mut(first) {
            stage.assigned_at = Some(out.now.wall);
        }
        self.record.detail.begun = true;
        self.record.detail.started_at.get_or_insert(out.now.wall);

        let content = is_subtask(first).then(|| {
            let block = &self.block_mut(first).record;
            (block.content, (first - block.first) as usize)
        });
        let assignment = Assignment {
            tasks,
            generation: cell.generation,
            prefetched: weight < SLOT,
            checkpoint: None,
            subtasks: Subtasks::default(),
        };
        let delivery = Delivery { assignment, content, has_checkpoint: cell.has_checkpoint };
        out.messages.push((id, Outgoing::Assign(delivery)));
    }

    fn open_on(&mut self, worker: &LiveWorker, out: &mut Outbox) {
        if self.opened.insert(worker.record.id, worker.connection) == Some(worker.connection) {
            return;
        }
        let (record, config, work) = (&self.record, self.config(), self.work());
        let Inputs { upstream, workflow_params } = record.inputs.clone().unwrap_or_default();
        let context = RunContext {
            run: record.id,
            job: record.job.to_string(),
            handler: work.needed_handler().into_owned(),
            script: work.script.clone().map(Box::new),
            http: work.http.clone().map(Box::new),
            mode: config.mode,
            params: self.params().clone(),
            upstream,
            workflow_params,
            business_date: record.business_date,
            scheduled_at: record.detail.scheduled_at,
            key_seed: format!("{:016x}", record.detail.key_seed),
            task_timeout_ms: config.task_timeout.map(|timeout| timeout.millis().unsigned_abs()),
            hold: config.on_worker_lost == OnWorkerLost::Hold,
        };
        out.send(worker.record.id, ToWorker::Open(context));
    }

    pub fn close_on_workers(&mut self, out: &mut Outbox) {
        for worker in std::mem::take(&mut self.opened).into_keys() {
            out.send(worker, ToWorker::Close { run: self.id() });
        }
    }

    pub fn tell_holders(&self, message: &ToWorker, out: &mut Outbox) {
        for worker in self.holdings.workers() {
            out.send(worker, message.clone());
        }
    }
}
