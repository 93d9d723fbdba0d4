//! The alerts that a run's end raises.

use fanfold_model::{AlertKind, NodeState, Origin, RunId, RunState, Text, text};

use super::{Event, LiveRule, Rules};
use crate::{RunRecord, outbox::Outbox};

/// Of a run's error. The run's page has the rest.
const CAUSE_BYTES: usize = 600;

impl Rules {
    pub fn run_ended(&mut self, run: &RunRecord, out: &mut Outbox) {
        if self.all.is_empty() {
            return;
        }
        for &place in self.by_job.get(&run.job).into_iter().flatten().chain(&self.for_every_job) {
            let rule = &mut self.all[place];
            match run.state {
                RunState::Succeeded => rule.succeeded(run, out),
                RunState::Failed | RunState::TimedOut => rule.failed(run, out),
                RunState::Missed if rule.record.rule.missed => rule.raise(event(AlertKind::Missed, run), out),
                _ => {}
            }
        }
    }
}

impl LiveRule {
    fn succeeded(&mut self, run: &RunRecord, out: &mut Outbox) {
        let mark = self.mark(&run.job);
        if (mark.failures_in_a_row == 0 && !mark.in_trouble) || run.id.0 < mark.last_failure {
            return;
        }
        self.change_mark(&run.job, out, |mark| {
            (mark.failures_in_a_row, mark.told_of_row, mark.in_trouble, mark.last_failure) = (0, false, false, 0);
        });
        if mark.in_trouble && self.record.rule.recovered {
            let date = run.business_date;
            let cause = match run.detail.origin {
                Origin::Backfill => text!("the backfill of {date} has succeeded", "{date} 的补数已成功"),
                _ => text!("a run has succeeded", "运行已成功"),
            };
            self.raise(Event { cause, failed_run: None, ..event(AlertKind::Recovered, run) }, out);
        }
    }

    fn failed(&mut self, run: &RunRecord, out: &mut Outbox) {
        let rule = &self.record.rule;
        let (kind, is_wanted) = match run.state {
            RunState::TimedOut => (AlertKind::TimedOut, rule.timed_out),
            _ => (AlertKind::Failed, rule.failed),
        };
        if is_wanted {
            self.raise(event(kind, run), out);
        }
        if !run.detail.failed_before {
            self.count_in_row(run, out);
        }
        self.change_mark(&run.job, out, |mark| {
            if mark.in_trouble || mark.failures_in_a_row > 0 {
                mark.last_failure = mark.last_failure.max(run.id.0);
            }
        });
    }

    fn count_in_row(&mut self, run: &RunRecord, out: &mut Outbox) {
        let Some(limit) = self.record.rule.failed_in_a_row else { return };
        let mark = self.mark(&run.job);
        if mark.told_of_row {
            return;
        }
        let count = mark.failures_in_a_row + 1;
        self.change_mark(&run.job, out, |mark| (mark.failures_in_a_row, mark.told_of_row) = (count, count >= limit));
        if count >= limit {
            let last = event(AlertKind::FailedInARow, run);
            let Text { en, zh } = &last.cause;
            let cause =
                text!("{count} runs in a row have failed. The last: {en}", "已连续失败 {count} 次，最近一次：{zh}");
            self.raise(Event { cause, ..last }, out);
        }
    }
}

fn event(kind: AlertKind, run: &RunRecord) -> Event {
    let cause = run.detail.error.clone().unwrap_or_default().cut_to(CAUSE_BYTES);
    Event { run: Some(run.id), failed_run: run.failed_run(), ..Event::new(kind, &run.job, cause) }
}

impl RunRecord {
    /// Itself if it has failed subtasks, or else the run of a failed node. A node of another application is left out,
    /// since whoever reads the alert may have no right to its labels.
    pub fn failed_run(&self) -> Option<RunId> {
        let failed_nodes = self.detail.nodes.iter().filter(|node| node.state == NodeState::Failed);
        let of_node = failed_nodes.filter_map(|node| node.run).find(|node| node.app() == self.id.app());
        (self.detail.counts.failed > 0).then_some(self.id).or(of_node)
    }
}
