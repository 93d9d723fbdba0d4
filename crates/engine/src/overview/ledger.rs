//! Keeping count as runs change, so that nobody has to read old runs.

use fanfold_model::{Millis, RunId, RunState, Totals};

use crate::{Batch, Engine, Failing, RunRecord, job::JobIndex, run::LiveRun};

/// What the stored activity holds of a run. It follows from the stored record, so a load counts nothing twice.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Counted {
    end: Option<(Millis, RunState)>,
    subtasks_succeeded: i64,
    subtasks_failed: i64,
}

impl Counted {
    pub fn of(record: &RunRecord) -> Self {
        let shares = || record.detail.shares.values();
        Self {
            end: record.state.has_ended().then(|| (record.detail.finished_at.unwrap_or_default(), record.state)),
            subtasks_succeeded: shares().map(|share| i64::from(share.succeeded)).sum(),
            subtasks_failed: shares().map(|share| i64::from(share.failed)).sum(),
        }
    }
}

impl Batch {
    fn totals(&mut self, time: Millis) -> &mut Totals {
        self.activity.entry(time - time.rem_euclid(Totals::FINE.0)).or_default()
    }

    fn count_end(&mut self, end: Option<(Millis, RunState)>, change: i64) {
        let Some((time, state)) = end else { return };
        let totals = self.totals(time);
        match state {
            RunState::Succeeded => totals.succeeded += change,
            RunState::Failed | RunState::TimedOut => totals.failed += change,
            _ => totals.other += change,
        }
    }
}

impl LiveRun {
    /// Adds to `batch` what has changed since the last time. Gives the state that it has just ended in, unless that is
    /// a failure once more, which is no news about its job.
    pub(crate) fn count(&mut self, batch: &mut Batch, now: Millis) -> Option<RunState> {
        let after = Counted::of(&self.record);
        let before = std::mem::replace(&mut self.counted, after);
        self.changed_at = now;
        let succeeded = after.subtasks_succeeded - before.subtasks_succeeded;
        let failed = after.subtasks_failed - before.subtasks_failed;
        if (succeeded, failed) != (0, 0) {
            batch.totals(now).add(Totals {
                subtasks_succeeded: succeeded,
                subtasks_failed: failed,
                ..Totals::default()
            });
        }
        if before.end == after.end {
            return None;
        }
        // A workflow's nodes are counted, as the runs that they are.
        if self.version.graph.is_none() {
            batch.count_end(before.end, -1);
            batch.count_end(after.end, 1);
        }
        let is_failure = |state: &RunState| matches!(state, RunState::Failed | RunState::TimedOut);
        after.end.map(|(_, state)| state).filter(|state| !(self.record.detail.failed_before && is_failure(state)))
    }
}

impl Engine {
    /// The end of a run that is older than the job's latest failure says nothing about the job.
    pub(crate) fn note_end(&mut self, job: JobIndex, run: RunId, state: RunState) {
        let before = self.jobs[job].record.failing;
        let after = match (state, before) {
            _ if self.jobs[job].record.deleted => return,
            (_, Some(failing)) if failing.run > run => return,
            (RunState::Failed | RunState::TimedOut | RunState::Missed, Some(failing)) => {
                Some(Failing { run, in_a_row: failing.in_a_row + u32::from(failing.run != run) })
            }
            (RunState::Failed | RunState::TimedOut | RunState::Missed, None) => Some(Failing { run, in_a_row: 1 }),
            (_, Some(failing)) if state == RunState::Succeeded || failing.run == run => None,
            _ => return,
        };
        self.set_failing(job, after);
    }

    pub(crate) fn forget_failure(&mut self, run: RunId) {
        if let Some(&job) = self.watch.failing.get(&run) {
            self.set_failing(job, None);
        }
    }

    pub(crate) fn set_failing(&mut self, job: JobIndex, failing: Option<Failing>) {
        if let Some(old) = std::mem::replace(&mut self.jobs[job].record.failing, failing) {
            self.watch.failing.remove(&old.run);
        }
        self.watch.failing.extend(failing.map(|failing| (failing.run, job)));
        self.write_job(job);
    }
}
