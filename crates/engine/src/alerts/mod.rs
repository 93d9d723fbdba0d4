//! Raising alerts. They are part of a turn's batch, so each commits with the event that it tells of.

mod clock;
mod deadlines;
mod endings;
mod workers;

use std::{collections::BTreeMap, sync::Arc};

use fanfold_model::{AlertKind, Millis, RunId, Text};
use rustc_hash::FxHashMap;

pub use self::{
    clock::Inquiry,
    deadlines::{DeadlineInquiry, OwedSuccess},
    workers::{Elsewhere, WorkerInquiry},
};
use crate::{AlertDetail, AlertRecord, Engine, Mark, MarkRecord, RuleRecord, outbox::Outbox};

/// An application's enabled rules.
#[derive(Default)]
pub(crate) struct Rules {
    all: Vec<LiveRule>,
    /// Places in `all`, by the key of the job or workflow that they watch.
    by_job: FxHashMap<Arc<str>, Vec<usize>>,
    for_every_job: Vec<usize>,
    /// By the steady clock. `None` if time alone can raise nothing.
    next_look: Option<Millis>,
}

struct LiveRule {
    record: RuleRecord,
    /// The key of the one job or workflow that it watches.
    job: Option<Arc<str>>,
    marks: FxHashMap<Arc<str>, Mark>,
    /// Since when each job has had no worker, by the steady clock.
    lacking_since: BTreeMap<Arc<str>, Millis>,
    /// The last deadline that an inquiry has gone out for.
    inquired: Millis,
    /// Whether a node of its workflow in another application lacks a worker, once that is known.
    lacks_elsewhere: Option<bool>,
    /// An inquiry about that is under way.
    asks_elsewhere: bool,
}

struct Event {
    kind: AlertKind,
    job: Arc<str>,
    run: Option<RunId>,
    failed_run: Option<RunId>,
    cause: Text,
}

impl Event {
    fn new(kind: AlertKind, job: &Arc<str>, cause: Text) -> Self {
        Self { kind, job: job.clone(), run: None, failed_run: None, cause }
    }
}

impl Engine {
    /// Replaces all rules. `marks` are the stored ones, which matter only for rules that the engine does not have.
    pub fn set_alert_rules(&mut self, records: Vec<RuleRecord>, marks: Vec<MarkRecord>) {
        let mut stored = FxHashMap::<_, FxHashMap<_, _>>::default();
        for MarkRecord { rule, job, mark } in marks {
            stored.entry(rule).or_default().insert(job, mark);
        }
        let known = std::mem::take(&mut self.rules).all.into_iter().map(|rule| (rule.record.name.clone(), rule));
        let mut known = FxHashMap::from_iter(known);
        for record in records.into_iter().filter(|record| record.rule.enabled) {
            let job = record.rule.subject().and_then(|(kind, name)| kind.key(name).ok()).map(Arc::<str>::from);
            let (marks, lacking_since) = match known.remove(&record.name) {
                Some(known) => (known.marks, known.lacking_since),
                None => (stored.remove(&record.name).unwrap_or_default(), BTreeMap::new()),
            };
            let places = match &job {
                Some(job) => self.rules.by_job.entry(job.clone()).or_default(),
                None => &mut self.rules.for_every_job,
            };
            places.push(self.rules.all.len());
            if record.rule.needs_a_clock() {
                self.rules.next_look = Some(self.out.now.steady);
            }
            self.rules.all.push(LiveRule {
                record,
                job,
                marks,
                lacking_since,
                inquired: 0,
                lacks_elsewhere: None,
                asks_elsewhere: false,
            });
        }
    }
}

impl Rules {
    fn named(&mut self, name: &str) -> Option<&mut LiveRule> {
        self.all.iter_mut().find(|rule| *rule.record.name == *name)
    }
}

impl LiveRule {
    fn mark(&self, job: &str) -> Mark {
        self.marks.get(job).copied().unwrap_or_default()
    }

    fn change_mark(&mut self, job: &Arc<str>, out: &mut Outbox, change: impl FnOnce(&mut Mark)) {
        let (old, mut mark) = (self.mark(job), self.mark(job));
        change(&mut mark);
        if mark != old {
            self.marks.insert(job.clone(), mark);
            out.batch.marks.push(MarkRecord { rule: self.record.name.clone(), job: job.clone(), mark });
        }
    }

    /// Rules that meet the same event in one turn share its alert, so a channel that they both name hears of it once.
    fn raise(&mut self, Event { kind, job, run, failed_run, cause }: Event, out: &mut Outbox) {
        if self.record.rule.recovered && !matches!(kind, AlertKind::Recovered | AlertKind::NoWorker) {
            self.change_mark(&job, out, |mark| mark.in_trouble = true);
        }
        let RuleRecord { namespace, name, rule, .. } = &self.record;
        let mut of_this_run =
            out.batch.alerts.iter_mut().rev().take_while(|alert| alert.job == job && alert.detail.run == run);
        let shared = of_this_run.find(|alert| alert.kind == kind && alert.detail.cause == cause);
        if let Some(AlertRecord { detail, .. }) = shared {
            detail.rules.push(name.clone());
            detail.channels.extend(rule.channels.iter().cloned());
            return;
        }
        let (rules, channels) = (vec![name.clone()], rule.channels.clone());
        let detail =
            AlertDetail { time: out.now.wall, run, failed_run, cause, rules, namespace: namespace.clone(), channels };
        let id = out.serial();
        out.batch.alerts.push(AlertRecord { id, kind, job, detail });
    }
}
