//! The pure core of Fanfold: one application's jobs, live runs and workers. It has no I/O and no clock.
//!
//! Its owner works in turns: [`Engine::begin`], any commands and worker messages, then [`Engine::finish`], which gives
//! the records to write and the messages to send once they are on disk. After a failed write the engine is ahead of
//! the database and must be dropped and [loaded](Engine::load) again.

mod admission;
mod alerts;
mod audit;
mod control;
mod dispatch;
mod files;
mod job;
mod jobs;
mod leases;
mod lifecycle;
mod load;
mod outbox;
mod overview;
mod run;
mod sessions;
mod stored;
mod tally;
mod ticks;
mod triggers;
mod waiting;
mod worker;
mod workflow;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use fanfold_model::{Calendar, Millis, RunId, Serial, WorkerId};
use fanfold_protocol::Table;
use rustc_hash::FxHashMap;

use crate::{
    alerts::Rules,
    dispatch::Rank,
    job::{JobIndex, LiveJob},
    outbox::Outbox,
    overview::Watch,
    run::LiveRun,
    triggers::RecentKeys,
    worker::LiveWorker,
};
pub use crate::{
    alerts::{DeadlineInquiry, Elsewhere, Inquiry, OwedSuccess},
    files::{FilePart, NewDefinition},
    job::Calendars,
    jobs::{check_job, check_timing},
    load::{Snapshot, StoredRun},
    outbox::{Delivery, Outgoing, Turn},
    stored::*,
    tally::Tally,
    workflow::{Errand, NodeNews, NodeOrder},
};

#[derive(Clone, Copy, Debug, Default)]
pub struct Now {
    /// Schedules and stored times follow this clock, which may jump.
    pub wall: Millis,
    /// Leases and rates follow this one, which never does.
    pub steady: Millis,
}

pub struct Engine {
    out: Outbox,
    lease: Millis,
    /// A tick that was due before this is a misfire.
    serving_since: Millis,
    calendars: FxHashMap<String, Arc<Calendar>>,
    rules: Rules,

    jobs: Vec<LiveJob>,
    jobs_by_name: FxHashMap<Arc<str>, JobIndex>,
    /// The next tick of each job. The job's id breaks ties, so the order is the same after a restart.
    ticks: BTreeSet<(Millis, Serial, JobIndex)>,

    runs: FxHashMap<RunId, Box<LiveRun>>,
    changed_runs: Vec<RunId>,
    run_timers: BTreeSet<(Millis, RunId)>,
    recent_keys: RecentKeys,
    watch: Watch,

    /// Jobs whose queued runs may now be able to start.
    jobs_to_admit: BTreeSet<JobIndex>,
    /// Jobs whose queued runs wait for a place in the application.
    jobs_at_limit: BTreeSet<JobIndex>,
    admitted_runs: u32,
    /// Runs with a task that only lacks a worker.
    hungry_runs: BTreeSet<Rank>,
    /// Whether anything has changed that could let a task start. A turn of heartbeats costs nothing for each run.
    may_dispatch: bool,
    /// Whether a run that the last dispatch left waiting has a threshold on load.
    has_thresholds: bool,
    /// Counts the grants of slots, so that runs can take turns.
    grants: i64,

    workers: BTreeMap<WorkerId, LiveWorker>,
    changed_workers: BTreeSet<WorkerId>,
    /// By the steady clock.
    next_lease_check: Millis,
}

impl Engine {
    /// Opens a turn, and starts the runs that are due.
    pub fn begin(&mut self, now: Now) {
        self.out.now = now;
        self.fire_ticks();
    }

    /// Closes the turn. Timers come after the turn's messages, so that a waiting heartbeat still saves its worker.
    pub fn finish(&mut self) -> Turn {
        self.check_leases();
        self.wake_runs();
        self.admit();
        self.dispatch();
        self.look_at_the_clock();
        self.flush_runs();
        self.flush_workers();
        self.out.take()
    }

    /// How long the engine can do without a turn.
    pub fn patience(&self, now: Now) -> Millis {
        let wall_timers = [self.ticks.first().map(|tick| tick.0), self.run_timers.first().map(|timer| timer.0)];
        let waits = wall_timers.into_iter().flatten().map(|due| due - now.wall).chain(self.rules.patience(now.steady));
        waits.fold(self.next_lease_check.saturating_sub(now.steady), Millis::min).max(0)
    }

    /// How overdue the oldest tick is that this turn has left for the next.
    pub fn tick_backlog(&self) -> Option<Millis> {
        self.ticks.first().map(|tick| self.out.now.wall - tick.0).filter(|overdue| *overdue >= 0)
    }

    /// Whether this turn has only heard of runs that are a few quick subtasks away from their reduce or their end.
    pub fn awaits_only_last_outcomes(&self) -> bool {
        let is_nearly_mapped = |id| self.runs.get(id).is_some_and(|run| run.is_nearly_mapped());
        !self.changed_runs.is_empty() && self.hungry_runs.is_empty() && self.changed_runs.iter().all(is_nearly_mapped)
    }

    /// The one block of a small run, with every ended attempt at its subtasks.
    pub fn small_run(&self, id: RunId) -> Option<(BlockRecord, Table)> {
        self.runs.get(&id)?.only_block()
    }

    pub fn has_run(&self, id: RunId) -> bool {
        self.runs.contains_key(&id)
    }

    pub fn record(&self, id: RunId) -> Option<&RunRecord> {
        self.runs.get(&id).map(|run| &run.record)
    }

    pub fn live_runs(&self) -> usize {
        self.runs.len()
    }

    pub fn live_records(&self) -> impl Iterator<Item = &RunRecord> {
        self.runs.values().map(|run| &run.record)
    }

    /// Applies `change` to a run and then all that follows from it. Every change to a run passes through here.
    fn with_run<T>(&mut self, id: RunId, change: impl FnOnce(&mut Self, &mut LiveRun) -> T) -> Option<T> {
        let mut run = self.runs.remove(&id)?;
        let value = change(self, &mut run);
        self.advance(&mut run);
        if !std::mem::replace(&mut run.changed, true) {
            self.changed_runs.push(id);
        }
        self.track(&mut run);
        self.runs.insert(id, run);
        Some(value)
    }

    /// Brings the engine's indexes into line with `run`.
    fn track(&mut self, run: &mut LiveRun) {
        let id = run.id();
        run.holdings.settle(|worker, change| {
            self.jobs[run.job].count_subtasks(worker, change.subtasks);
            if let Some(worker) = self.workers.get_mut(&worker) {
                worker.account(id, change);
            }
        });
        let timer = run.next_timer(self.out.now);
        if timer != run.timer {
            if let Some(old) = std::mem::replace(&mut run.timer, timer) {
                self.run_timers.remove(&(old, id));
            }
            self.run_timers.extend(timer.map(|due| (due, id)));
        }
        let rank = run.is_hungry().then(|| dispatch::rank(run));
        if let Some(old) = std::mem::replace(&mut run.rank, rank) {
            self.hungry_runs.remove(&old);
        }
        self.hungry_runs.extend(rank);
        self.may_dispatch = true;
    }

    fn flush_runs(&mut self) {
        for id in std::mem::take(&mut self.changed_runs) {
            let Some(run) = self.runs.get_mut(&id) else { continue };
            run.flush(&mut self.out);
            self.out.tally.note(&mut run.tallied, &run.record);
            let (job, ended) = (run.job, run.count(&mut self.out.batch, self.out.now.wall));
            let revision = run.record.revision();
            if std::mem::replace(&mut run.told, revision) != revision && run.record.detail.part_of.is_some() {
                self.out.errands.push(Errand::Tell(Box::new(run.record.clone())));
            }
            let record = if run.record.state.has_ended() {
                self.runs.remove(&id).map(|run| run.record)
            } else {
                Some(run.record.clone())
            };
            self.out.batch.runs.extend(record);
            if let Some(state) = ended {
                self.note_end(job, id, state);
            }
        }
    }
}

#[cfg(test)]
mod tests;
