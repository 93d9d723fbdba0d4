//! The alerts that the passing of time raises.

use std::collections::BTreeSet;

use fanfold_model::{AlertKind, Millis, text};

use super::{DeadlineInquiry, Event, LiveRule, Rules, WorkerInquiry};
use crate::{Engine, job::LiveJob};

const LOOK_EVERY: Millis = 1000;

/// What a rule must know, and the engine does not. Until the answer has come, every load asks again.
#[derive(Clone, Debug)]
pub enum Inquiry {
    Deadline(DeadlineInquiry),
    Workers(WorkerInquiry),
}

impl Rules {
    pub fn patience(&self, steady: Millis) -> Option<Millis> {
        self.next_look.map(|due| due - steady)
    }
}

impl Engine {
    pub(crate) fn look_at_the_clock(&mut self) {
        if self.rules.patience(self.out.now.steady).is_none_or(|left| left > 0) {
            return;
        }
        self.rules.next_look = Some(self.out.now.steady + LOOK_EVERY);
        let mut rules = std::mem::take(&mut self.rules.all);
        for rule in &mut rules {
            self.look_for_long_runs(rule);
            self.look_for_workers(rule);
            self.look_at_deadline(rule);
        }
        self.rules.all = rules;
    }

    pub(super) fn watched_job(&self, key: &str) -> Option<&LiveJob> {
        self.jobs_by_name.get(key).map(|&index| &self.jobs[index]).filter(|job| !job.record.deleted)
    }

    fn look_for_long_runs(&mut self, rule: &mut LiveRule) {
        let Some(limit) = rule.record.rule.running_longer_than else { return };
        let runs = match &rule.job {
            Some(key) => {
                let admitted = self.watched_job(key).into_iter().flat_map(|job| &job.admitted);
                Vec::from_iter(admitted.filter_map(|id| self.runs.get(id)))
            }
            None => Vec::from_iter(self.runs.values()),
        };
        let now = self.out.now.wall;
        let newly_long = runs.into_iter().map(|run| &run.record).filter(|run| {
            let became_long = run.detail.admitted_at.map(|start| start + limit.millis());
            became_long.is_some_and(|time| time <= now && time > rule.mark(&run.job).long_runs_until)
        });
        let newly_long = newly_long.map(|run| (run.id, run.job.clone(), run.detail.counts.failed > 0));
        for (run, job, has_failures) in BTreeSet::from_iter(newly_long) {
            let cause = text!("the run has been going for more than {limit}", "运行已持续超过 {limit}");
            let event = Event::new(AlertKind::RunningTooLong, &job, cause);
            rule.change_mark(&job, &mut self.out, |mark| mark.long_runs_until = now);
            rule.raise(Event { run: Some(run), failed_run: has_failures.then_some(run), ..event }, &mut self.out);
        }
    }
}
