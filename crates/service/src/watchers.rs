//! Tells those who wait that something has been committed. Telling never blocks an owner.

use std::collections::HashMap;

use fanfold_engine::RunRecord;
use fanfold_model::{AppId, RunId};
use parking_lot::Mutex;
use tokio::sync::watch;

#[derive(Default)]
pub struct Watchers {
    anything: watch::Sender<bool>,
    runs: Mutex<HashMap<RunId, watch::Sender<bool>>>,
}

impl Watchers {
    /// Watches one run, or everything. For a run, the value is whether its last change ended it.
    pub fn watch(&self, run: Option<RunId>) -> watch::Receiver<bool> {
        let Some(run) = run else { return self.anything.subscribe() };
        let mut runs = self.runs.lock();
        // Sweeping only before the map would grow keeps this cheap.
        if runs.len() == runs.capacity() {
            runs.retain(|_, sender| !sender.is_closed());
        }
        runs.entry(run).or_default().subscribe()
    }

    /// How many watch `run`, or everything.
    pub fn audience(&self, run: Option<RunId>) -> usize {
        let Some(run) = run else { return self.anything.receiver_count() };
        self.runs.lock().get(&run).map_or(0, watch::Sender::receiver_count)
    }

    /// There is more to see of `run`, though it has not changed.
    pub fn nudge(&self, run: RunId) {
        if let Some(sender) = self.runs.lock().get(&run) {
            sender.send_modify(|_| ());
        }
    }

    /// After a failed commit, which may have ended any of them.
    pub fn tell_all(&self, app: AppId, is_live: impl Fn(RunId) -> bool) {
        for (run, sender) in self.runs.lock().iter().filter(|(run, _)| run.app() == app) {
            sender.send_replace(!is_live(*run));
        }
    }

    /// Those who watch everything are told even if no run has `changed`.
    pub fn tell(&self, changed: &[RunRecord]) {
        self.anything.send_replace(false);
        let runs = self.runs.lock();
        for run in changed {
            if let Some(sender) = runs.get(&run.id) {
                sender.send_replace(run.state.has_ended());
            }
        }
    }
}
