//! What workers say: hello, heartbeats, and the reports of their streams.

use std::sync::Arc;

use fanfold_model::{
    AttemptState, AuditAction, Deed, Load, Mode, Problem, ROOT, RunId, Shard, Subject, TaskNumber, Worker, WorkerId,
    cut, is_subtask, limits, text,
};
use fanfold_protocol::{CancelReason, Hello, LogRecord, OutcomeRecord, Report, Table, TaskRange, ToWorker};
use rustc_hash::FxHashSet;

use crate::{
    Checkpoint, Engine, WorkerRecord,
    run::{LiveRun, Pace},
    worker::{LiveWorker, Presence},
};

/// Bounds a run's record, which holds them.
const SHOWN_PROGRESSES: usize = 100;

impl Engine {
    pub fn workers(&self) -> Vec<Worker> {
        self.workers.values().filter(|worker| worker.is_connected()).map(LiveWorker::view).collect()
    }

    /// Opens a connection. A session that the engine has given up on becomes a new worker, whose stream so far is void.
    pub fn hello(&mut self, hello: Hello) -> WorkerId {
        let now = self.out.now;
        let known = self.workers.values().find(|worker| worker.record.session == hello.session);
        let id = known.map_or(self.out.app.last_worker + 1, |worker| worker.record.id);
        let worker = self.workers.entry(id).or_insert_with(|| {
            self.out.app.last_worker = id;
            let record = WorkerRecord {
                id,
                session: hello.session,
                info: Arc::new(hello.worker),
                connected_at: now.wall,
                acked: hello.last_seq,
                draining: false,
                gone: false,
            };
            self.changed_workers.insert(id);
            LiveWorker::new(record, now.steady)
        });
        (worker.presence, worker.heard_at, worker.load) = (Presence::Greeting, now.steady, hello.load);
        worker.connection += 1;
        worker.record.draining |= hello.draining;
        worker.is_leaving |= hello.draining;
        let welcome =
            ToWorker::Welcome { acked: worker.record.acked, lease_ms: self.lease.unsigned_abs(), now: now.wall };
        self.out.send(id, welcome);
        self.next_lease_check = self.next_lease_check.min(now.steady + self.lease);
        id
    }

    /// Squares what the worker holds with what the engine thinks that it holds.
    pub fn ready(&mut self, id: WorkerId, held: &[TaskRange]) {
        let Some(worker) = self.workers.get_mut(&id) else { return };
        (worker.presence, self.may_dispatch) = (Presence::Ready, true);
        let each = |range: &TaskRange| {
            let TaskRange { run, attempt, .. } = *range;
            range.tasks().map(move |task| (run, task, attempt))
        };
        let mut unknown: FxHashSet<_> = held.iter().flat_map(each).collect();
        for run in worker.runs.clone() {
            self.with_run(run, |engine, run| engine.reconcile(run, id, &mut unknown));
        }
        let mut unknown = Vec::from_iter(unknown);
        unknown.sort_unstable();
        for tasks in unknown.chunk_by(|left, right| left.0 == right.0) {
            let ranges = tasks.iter().map(|&(run, task, attempt)| TaskRange::one(run, task, attempt)).collect();
            self.out
                .send(id, ToWorker::Cancel { run: tasks[0].0, tasks: Some(ranges), reason: CancelReason::Superseded });
        }
    }

    /// Takes the run's tasks out of `held`, and repeats the orders that a broken connection may have swallowed.
    fn reconcile(&mut self, run: &mut LiveRun, worker: WorkerId, held: &mut FxHashSet<(RunId, TaskNumber, u32)>) {
        let id = run.id();
        for (task, cell) in run.held_by(worker) {
            if !held.remove(&(id, task, cell.attempts + 1)) {
                run.hand_back(worker, task, &mut self.out);
            } else if cell.given_up {
                let tasks = Some(vec![TaskRange::one(id, task, cell.attempts + 1)]);
                self.out.send(worker, ToWorker::Cancel { run: id, tasks, reason: CancelReason::Stopped });
            }
        }
        let recall = run.record.detail.paused.then_some(ToWorker::Recall { run: id });
        if let Some(order) = run.cancel_message().or(recall) {
            self.out.send(worker, order);
        }
    }

    pub fn ping(&mut self, id: WorkerId, sent: u64, load: Load) {
        let now = self.out.now;
        if let Some(worker) = self.workers.get_mut(&id).filter(|worker| worker.is_connected()) {
            // A lighter load may bring it under a job's threshold.
            self.may_dispatch |= self.has_thresholds && load != worker.load;
            (worker.heard_at, worker.load) = (now.steady, load);
            self.out.send(id, ToWorker::Pong { sent, now: now.wall });
        }
    }

    pub fn disconnected(&mut self, id: WorkerId) {
        if let Some(worker) = self.workers.get_mut(&id).filter(|worker| worker.is_connected()) {
            (worker.presence, self.may_dispatch) = (Presence::Disconnected, true);
        }
    }

    pub fn drain(&mut self, id: &str, draining: bool) -> Result<Worker, Problem> {
        let found = id.parse().ok().and_then(|id| self.workers.get_mut(&id)).filter(|worker| worker.is_connected());
        let worker = found.ok_or_else(|| {
            Problem::not_found(text!("no worker with the id {id} is connected", "没有 ID 为 {id} 的已连接执行器"))
        })?;
        if worker.is_leaving && !draining {
            return Err(Problem::conflict(text!("the worker is shutting down", "该执行器正在退出")));
        }
        let action = if draining { AuditAction::Drain } else { AuditAction::Resume };
        let deed = (worker.record.draining != draining).then(|| Deed::new(action, Subject::Worker, &worker.title()));
        (worker.record.draining, self.may_dispatch) = (draining, true);
        self.changed_workers.insert(worker.record.id);
        for &run in worker.runs.iter().filter(|_| draining) {
            self.out.send(worker.record.id, ToWorker::Recall { run });
        }
        let view = worker.view();
        deed.into_iter().for_each(|deed| self.audit(deed));
        Ok(view)
    }

    /// Applies one entry of a worker's stream, unless it has been applied before.
    pub fn report(&mut self, id: WorkerId, seq: u64, report: Report) {
        let Some(worker) = self.workers.get_mut(&id) else { return };
        worker.reported = true;
        self.changed_workers.insert(id);
        if seq <= worker.record.acked {
            return;
        }
        worker.record.acked = seq;
        match report {
            Report::Map { run, task, attempt, count, subtasks } => {
                self.with_held(id, run, task, attempt, |engine, run| {
                    if let Err(error) = run.stage(task, count, subtasks) {
                        run.refuse(id, task, &error, &mut engine.out);
                        let tasks = Some(vec![TaskRange::one(run.id(), task, attempt)]);
                        engine
                            .out
                            .send(id, ToWorker::Cancel { run: run.id(), tasks, reason: CancelReason::Superseded });
                    }
                })
            }
            Report::Outcomes { run, table } => drop(self.with_run(run, |engine, run| engine.outcomes(run, id, &table))),
            Report::Logs { run, cut, dropped, table } => drop(self.with_run(run, |engine, run| {
                run.record.detail.logs.cut += u64::from(cut);
                run.record.detail.logs.dropped += u64::from(dropped);
                for (line, message) in table.rows::<LogRecord>() {
                    run.log(line, message, &mut engine.out);
                }
            })),
            Report::HandBack { tasks } => self.take_back(id, &tasks),
            Report::Progress { run, task, attempt, fraction, mut message } => {
                self.with_held(id, run, task, attempt, |_, run| {
                    let shown = &mut run.record.detail.progress;
                    if fraction.is_finite() && (shown.len() < SHOWN_PROGRESSES || shown.contains_key(&task)) {
                        cut(&mut message, limits::REMARK_BYTES);
                        shown.insert(task, (fraction.clamp(0.0, 1.0), message));
                    }
                })
            }
            Report::Checkpoint { run, task, attempt, value } => {
                self.with_held(id, run, task, attempt, |engine, run| {
                    run.update(task, |cell| cell.has_checkpoint = true);
                    engine.out.batch.checkpoints.push(Checkpoint { run: run.id(), task, value });
                })
            }
            Report::Draining {} => (worker.record.draining, worker.is_leaving, self.may_dispatch) = (true, true, true),
            Report::Goodbye {} => self.dismiss(id),
        }
    }

    /// Fails tasks that were assigned to a worker but whose stored parts cannot be read.
    pub fn undeliverable(&mut self, worker: WorkerId, tasks: TaskRange, error: &str) {
        for task in tasks.tasks() {
            self.with_held(worker, tasks.run, task, tasks.attempt, |engine, run| {
                run.refuse(worker, task, error, &mut engine.out);
            });
        }
    }

    fn with_held(
        &mut self,
        worker: WorkerId,
        run: RunId,
        task: TaskNumber,
        attempt: u32,
        change: impl FnOnce(&mut Self, &mut LiveRun),
    ) {
        self.with_run(run, |engine, run| run.is_held(task, worker, attempt).then(|| change(engine, run)));
    }

    fn outcomes(&mut self, run: &mut LiveRun, worker: WorkerId, table: &Table) {
        let (mut subtasks, mut micros) = (0, 0_u64);
        for (outcome, text) in table.rows::<OutcomeRecord>() {
            if !run.is_held(outcome.task, worker, outcome.attempt) {
                continue;
            }
            if outcome.task == ROOT {
                self.end_root(run, worker, outcome, text);
                continue;
            }
            if is_subtask(outcome.task) {
                (subtasks, micros) = (subtasks + 1, micros.saturating_add(outcome.micros));
            }
            run.end_attempt(worker, outcome, text, &mut self.out);
        }
        if let Some(mean) = micros.checked_div(subtasks) {
            run.pace.measure(mean);
        }
    }

    /// In `broadcast` and `sharded` the server maps on the root's behalf.
    fn end_root(&mut self, run: &mut LiveRun, worker: WorkerId, outcome: OutcomeRecord, text: &[u8]) {
        self.jobs[run.job].pace.measure(outcome.micros);
        let mut audience = Vec::new();
        match run.config().mode {
            _ if outcome.state != AttemptState::Succeeded => {}
            Mode::Sharded => run.stage_shards("shard", &labelled_shards(run)),
            Mode::Broadcast => {
                let present = |other: &&LiveWorker| other.is_connected() || other.presence == Presence::Expected;
                audience.extend(self.eligible_workers(run).filter(present).map(|other| other.record.id));
                // If even the root's own worker is leaving, its share must fail and not vanish.
                audience.extend(audience.is_empty().then_some(worker));
                let total = audience.len() as u32;
                let share = |(index, id): (u32, &WorkerId)| {
                    (Shard { index, total, parameter: None }, vec![format!("worker={}", self.workers[id].title())])
                };
                run.stage_shards("broadcast", &Vec::from_iter((0..).zip(&audience).map(share)));
            }
            _ => {}
        }
        run.end_attempt(worker, outcome, text, &mut self.out);
        if !audience.is_empty() && run.cell(ROOT).has_children {
            run.pin(&audience);
        }
    }

    fn take_back(&mut self, id: WorkerId, ranges: &[TaskRange]) {
        for range in ranges {
            self.with_run(range.run, |engine, run| {
                for task in range.tasks() {
                    if run.is_held(task, id, range.attempt) {
                        run.hand_back(id, task, &mut engine.out);
                    }
                }
                (run.pace, engine.jobs[run.job].pace) = (Pace::default(), Pace::default());
            });
        }
        // The worker did not get to them, so what keeps its slots is not short after all.
        for run in self.workers.get(&id).map(|worker| worker.runs.clone()).unwrap_or_default() {
            let Some(mut run) = self.runs.remove(&run) else { continue };
            run.holdings.weigh_in_full(id);
            self.track(&mut run);
            self.runs.insert(run.id(), run);
        }
    }

    pub(crate) fn flush_workers(&mut self) {
        for id in std::mem::take(&mut self.changed_workers) {
            let Some(worker) = self.workers.get_mut(&id) else { continue };
            self.out.batch.workers.push(worker.record.clone());
            if std::mem::take(&mut worker.reported) {
                self.out.send(id, ToWorker::Ack { seq: worker.record.acked });
            }
        }
    }
}

fn labelled_shards(run: &LiveRun) -> Vec<(Shard, Vec<String>)> {
    let shards = run.config().shards.iter().flat_map(|shards| shards.list().unwrap_or_default());
    let labelled = shards.map(|shard| {
        let parameter = shard.parameter.iter().map(|parameter| format!("parameter={parameter}"));
        let labels = std::iter::once(format!("shard={}", shard.index)).chain(parameter).collect();
        (shard, labels)
    });
    labelled.collect()
}
