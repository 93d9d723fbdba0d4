//! Turning schedules into runs. A tick commits with the run that it starts, so it runs once whatever crashes.

use fanfold_model::{Millis, MisfirePolicy, Origin, RunState, Text, text, time_of};

use crate::{Engine, job::JobIndex, triggers::NewRun};

/// Bounds a turn, so that the first runs of a crowded second start while the rest are still being made.
const TICKS_PER_TURN: usize = 1000;
/// A tick that is later than this was missed: the clock jumped, or the server stood still.
const MISFIRE_AFTER: Millis = 10_000;
/// Missed ticks before the latest this many share one entry in the history.
const LISTED_MISSES: usize = 20;

impl Engine {
    pub(crate) fn fire_ticks(&mut self) {
        let now = self.out.now.wall;
        for _ in 0..TICKS_PER_TURN {
            let Some(&(due, id, index)) = self.ticks.first().filter(|tick| tick.0 <= now) else { return };
            if self.jobs[index].has_fixed_delay() {
                self.set_tick(index, None);
                if self.jobs[index].is_idle() {
                    self.start_tick(index, now, true);
                }
            } else if due < self.serving_since || now - due > MISFIRE_AFTER {
                self.catch_up(index);
            } else {
                self.out.app.last_tick = (due, id);
                self.out.tally.ticks.push(due);
                self.arm(index, due);
                self.start_tick(index, due, false);
            }
        }
    }

    /// Deals with all of a job's ticks up to now, by its misfire policy.
    pub(crate) fn catch_up(&mut self, index: JobIndex) {
        let now = self.out.now.wall;
        let job = &self.jobs[index];
        let due = job.next_tick.filter(|due| *due <= now && !job.has_fixed_delay());
        let Some((first, timetable)) = due.zip(job.timetable()) else { return };
        let to_run = match job.config().misfire.policy {
            MisfirePolicy::Skip => 0,
            MisfirePolicy::Once => 1,
            MisfirePolicy::All => job.config().misfire.limit as usize,
        };
        let ticks = timetable.latest_ticks(first, now, job.record.anchor, to_run + LISTED_MISSES);
        if let Some(&listed) = ticks.first().filter(|listed| **listed > first) {
            let (from, to) = (time_of(first), time_of(listed));
            self.miss(
                index,
                first,
                text!("every tick from {from} until {to} was missed", "{from} 至 {to} 之间的调度全部错过"),
            );
        }
        let (missed, run) = ticks.split_at(ticks.len().saturating_sub(to_run));
        for &due in missed {
            self.miss(index, due, text!("the server was not running at that time", "到点时服务端未在运行"));
        }
        for &due in run {
            self.start_tick(index, due, true);
        }
        self.restart_ticks(index);
        self.write_job(index);
    }

    fn start_tick(&mut self, index: JobIndex, due: Millis, always_queues: bool) {
        let Ok(id) = self.create_run(index, NewRun::new(Origin::Schedule, due)) else { return };
        self.with_run(id, |engine, run| match engine.jobs[index].doubt_of_tick(due) {
            Some(Text { en, zh }) => {
                let cause = text!("{en}, and backfill what should have run", "{zh}，再为应运行的日期补数");
                engine.pass_over(run, RunState::Failed, cause);
            }
            None if always_queues => engine.join_queue(run),
            None => engine.arrive(run),
        });
    }

    fn miss(&mut self, index: JobIndex, due: Millis, cause: Text) {
        if let Ok(id) = self.create_run(index, NewRun::new(Origin::Schedule, due)) {
            self.with_run(id, |engine, run| engine.pass_over(run, RunState::Missed, cause));
        }
    }

    /// Starts the job's schedule afresh: no earlier tick is owed.
    pub(crate) fn restart_ticks(&mut self, index: JobIndex) {
        let record = &mut self.jobs[index].record;
        record.ticks_since = record.ticks_since.max(self.out.now.wall);
        self.resume_ticks(index);
    }

    /// Finds a job's next tick from what is stored.
    pub(crate) fn resume_ticks(&mut self, index: JobIndex) {
        let job = &self.jobs[index];
        let since = job.record.ticks_since;
        let after = match job.timetable().and_then(|timetable| timetable.delay()) {
            // The first run of a fixed delay has no run to wait after.
            Some(delay) if since <= job.record.anchor => since.min(self.out.now.wall) - delay.millis(),
            Some(_) => since.min(self.out.now.wall),
            None => {
                let (time, id) = self.out.app.last_tick;
                since.max(if job.record.id <= id { time } else { time - 1 })
            }
        };
        self.arm(index, after);
    }

    fn arm(&mut self, index: JobIndex, after: Millis) {
        let job = &self.jobs[index];
        let next = job.timetable().and_then(|timetable| timetable.next_after(after, job.record.anchor));
        self.set_tick(index, next);
    }

    fn set_tick(&mut self, index: JobIndex, next: Option<Millis>) {
        let job = &mut self.jobs[index];
        if let Some(old) = std::mem::replace(&mut job.next_tick, next) {
            self.ticks.remove(&(old, job.record.id, index));
        }
        self.ticks.extend(next.map(|due| (due, job.record.id, index)));
    }
}
