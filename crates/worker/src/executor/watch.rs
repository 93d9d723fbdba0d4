//! Everything that depends on time. One sweep over the slots stands in for a timer for each task.

use std::{convert::Infallible, mem, sync::Arc, time::Duration};

use fanfold_model::Level;
use fanfold_protocol::{Report, TaskRange};
use tokio::time::{sleep, timeout};

use super::{Executor, State, clock::Micros, micros};
use crate::CancelReason;

const TICK: Duration = Duration::from_millis(20);
const TICKS_BETWEEN_PROGRESS: u64 = 12;
/// A task that has not started by then is better off on another worker.
const PATIENCE: Micros = 200_000;
/// How long a leaving worker waits for the server to confirm its last reports.
const FAREWELL: Duration = Duration::from_secs(10);

impl Executor {
    pub async fn watch(self: &Arc<Self>) -> Infallible {
        let mut ticks = 0_u64;
        loop {
            if self.state.lock().is_idle() {
                self.assigned.notified().await;
            }
            sleep(TICK).await;
            ticks += 1;
            let (state, now) = (&mut *self.state.lock(), self.clock.now());
            self.watch_running(state, now);
            self.watch_queue(state, now);
            if ticks.is_multiple_of(TICKS_BETWEEN_PROGRESS) && state.connected {
                self.report_progress(state, now);
            }
            if state.stream.is_gathering() {
                self.outgoing.notify_one();
            }
        }
    }

    fn watch_running(&self, state: &State, now: Micros) {
        for attempt in state.slots.running() {
            let run = &attempt.batch.run.context;
            if run.task_timeout_ms.is_some_and(|limit| now.saturating_sub(attempt.started) / 1000 >= limit) {
                attempt.cancel(CancelReason::TaskTimedOut, now.saturating_add(self.cancel_grace));
            }
            if now >= state.lease.cancel_at && !run.hold {
                attempt.cancel(CancelReason::LeaseEnded, state.lease.ends_at.saturating_sub(2 * micros(TICK)));
            }
            if attempt.cancel_reason.get().is_some() {
                attempt.drop_if_overdue(now);
            }
        }
    }

    fn watch_queue(self: &Arc<Self>, state: &mut State, now: Micros) {
        // Handing back would not help: it could not reach the server any sooner than the task can start.
        if !state.connected || !state.stream.admits_tasks() {
            state.queue.iter_mut().for_each(|waiting| waiting.since = now);
        }
        let lease_ended = now >= state.lease.cancel_at;
        let stale = state.queue.remove_if(|waiting| lease_ended || now.saturating_sub(waiting.since) > PATIENCE);
        self.hand_back(state, &stale);
        // The loop that the queue relies on may be stuck in a handler that blocks.
        if !mem::take(&mut state.slots.moved) && !state.queue.is_empty() && state.may_start(now) {
            self.start_loop(state);
        }
    }

    fn report_progress(&self, state: &mut State, now: Micros) {
        for running in state.slots.running().cloned().collect::<Vec<_>>() {
            if state.stream.admits_line(Level::Warn) {
                state.note_dropped_lines(&running, now);
            }
            if let Some((fraction, message)) = running.notes.lock().progress.take_if(|_| state.stream.admits_tasks()) {
                let TaskRange { run, first: task, attempt, .. } = running.range();
                state.stream.push(Report::Progress { run, task, attempt, fraction, message });
                self.outgoing.notify_one();
            }
        }
    }

    /// Takes nothing new, lets running tasks go on for `grace`, hands back the rest and says goodbye.
    pub async fn drain(&self, grace: Duration) {
        self.announce_leaving();
        self.wait_for(grace, State::is_idle).await;
        self.cancel_all().await;
        let last_report = self.say_goodbye();
        let is_needless = |state: &State| !state.connected && !state.stream.owes_tasks();
        tokio::select! {
            () = self.acknowledged(last_report) => {}
            needless = self.wait_for(FAREWELL, is_needless) => if !needless {
                tracing::warn!("the server did not confirm the worker's last reports, so their tasks may run again");
            }
        }
    }

    /// Also hands back what has not started.
    fn announce_leaving(&self) {
        let state = &mut *self.state.lock();
        state.draining = true;
        state.stream.seal();
        state.stream.push(Report::Draining {});
        let unstarted = state.queue.remove_if(|_| true);
        self.hand_back(state, &unstarted);
        self.outgoing.notify_one();
    }

    /// Gives the number of the last report. A goodbye hands back all that the worker holds, so it is left out while a
    /// handler still blocks its thread, whose task then waits for the lease to end.
    fn say_goodbye(&self) -> u64 {
        let state = &mut *self.state.lock();
        state.stream.seal();
        if state.slots.running().next().is_none() {
            state.stream.push(Report::Goodbye {});
        }
        self.outgoing.notify_one();
        state.stream.last_seq()
    }

    /// Cancels every task, and waits for as long as they may clean up.
    pub async fn cancel_all(&self) {
        self.state.lock().shut_down(self.clock.now().saturating_add(self.cancel_grace));
        self.wait_for(Duration::from_micros(self.cancel_grace) + 5 * TICK, State::is_idle).await;
    }

    /// Drops every task at once, and lets go of the runs, which point back at the executor.
    pub fn halt(&self) {
        let mut state = self.state.lock();
        state.shut_down(0);
        state.slots.running().for_each(|attempt| attempt.drop_if_overdue(0));
        state.runs.clear();
        state.questions = Default::default();
    }

    async fn wait_for(&self, limit: Duration, condition: impl Fn(&State) -> bool) -> bool {
        let met = async {
            while !condition(&self.state.lock()) {
                sleep(TICK).await;
            }
        };
        timeout(limit, met).await.is_ok()
    }
}

impl State {
    fn is_idle(&self) -> bool {
        self.slots.are_idle() && self.queue.is_empty()
    }

    fn shut_down(&mut self, drop_at: Micros) {
        self.draining = true;
        self.queue = Default::default();
        self.slots.running().for_each(|attempt| attempt.cancel(CancelReason::ShuttingDown, drop_at));
    }
}
