//! The alerts that a lack of workers raises.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use fanfold_model::{AlertKind, Kind, Span, Text, text};

use super::{Event, Inquiry, LiveRule};
use crate::Engine;

/// The keys of jobs and workflows, by the name of their application.
pub type Elsewhere = BTreeMap<String, BTreeSet<String>>;

/// Does any of a workflow's `nodes` in other applications lack a worker?
#[derive(Clone, Debug)]
pub struct WorkerInquiry {
    pub nodes: Elsewhere,
    rule: Arc<str>,
}

impl Engine {
    /// Whether a job that `keys` would run here lacks a worker, and what they run elsewhere. `app` is this application.
    pub fn survey_workers(&self, app: &str, keys: BTreeSet<String>) -> (bool, Elsewhere) {
        let (jobs, elsewhere) = self.jobs_within(app, keys);
        (jobs.iter().any(|job| !self.is_served(job)), elsewhere)
    }

    pub fn answer_workers(&mut self, inquiry: &WorkerInquiry, lacks_worker: bool) {
        if let Some(rule) = self.rules.named(&inquiry.rule) {
            (rule.lacks_elsewhere, rule.asks_elsewhere) = (Some(lacks_worker), false);
        }
    }

    pub(super) fn look_for_workers(&mut self, rule: &mut LiveRule) {
        let Some(patience) = rule.record.rule.no_worker_for else { return };
        let (now, mut watched) = (self.out.now.steady, self.in_need_of_workers(rule));
        rule.lacking_since.retain(|job, _| watched.contains(job));
        watched.extend(rule.marks.iter().filter(|(_, mark)| mark.lacks_worker).map(|(job, _)| job.clone()));
        for job in watched {
            let is_own_workflow = Kind::of(&job).0 == Kind::Workflow && rule.job.as_ref() == Some(&job);
            let lacks_worker = if is_own_workflow { rule.lacks_elsewhere } else { Some(!self.is_served(&job)) };
            let Some(lacks_worker) = lacks_worker else { continue };
            if !lacks_worker {
                rule.lacking_since.remove(&job);
            }
            if lacks_worker == rule.mark(&job).lacks_worker {
                continue;
            }
            if lacks_worker && now - *rule.lacking_since.entry(job.clone()).or_insert(now) < patience.millis() {
                continue;
            }
            rule.change_mark(&job, &mut self.out, |mark| mark.lacks_worker = lacks_worker);
            if lacks_worker {
                rule.raise(Event::new(AlertKind::NoWorker, &job, lack_in_words(&job, patience)), &mut self.out);
            } else if rule.record.rule.recovered && (job.is_empty() || self.watched_job(&job).is_some()) {
                let cause = text!("a worker is connected again", "执行器已恢复连接");
                rule.raise(Event::new(AlertKind::Recovered, &job, cause), &mut self.out);
            }
        }
    }

    /// The jobs that `rule` wants a worker for. The empty name stands for any worker at all, and a workflow for its
    /// nodes in other applications, about which this asks.
    fn in_need_of_workers(&mut self, rule: &mut LiveRule) -> BTreeSet<Arc<str>> {
        let Some(key) = &rule.job else {
            // With no worker at all, one alert says more than one for each job.
            let waiting = self.is_served("").then_some(&self.hungry_runs).into_iter().flatten();
            let jobs = waiting.filter_map(|(.., id)| self.runs.get(id)).map(|run| run.record.job.clone());
            return jobs.chain([Arc::default()]).collect();
        };
        let (mut jobs, nodes) = self.jobs_within(&rule.record.rule.app, [key.to_string()]);
        if nodes.is_empty() {
            rule.lacks_elsewhere = Some(false);
        } else if !std::mem::replace(&mut rule.asks_elsewhere, true) {
            self.out.inquiries.push(Inquiry::Workers(WorkerInquiry { nodes, rule: rule.record.name.clone() }));
        }
        jobs.insert(key.clone());
        jobs
    }

    /// The jobs that `keys` run in this application, through workflows at any depth, and what they run in others.
    fn jobs_within(&self, app: &str, keys: impl IntoIterator<Item = String>) -> (BTreeSet<Arc<str>>, Elsewhere) {
        let (mut waiting, mut here, mut elsewhere) = (Vec::from_iter(keys), BTreeSet::new(), Elsewhere::new());
        while let Some(key) = waiting.pop() {
            let Some(job) = self.watched_job(&key).filter(|job| here.insert(job.record.version.job.clone())) else {
                continue;
            };
            for node in job.record.version.graph.iter().flat_map(|graph| graph.nodes()).filter(|node| !node.disabled) {
                let key = node.subject().and_then(|(kind, name)| kind.key(name).ok());
                match node.app.as_ref().filter(|other| *other != app) {
                    Some(other) => elsewhere.entry(other.clone()).or_default().extend(key),
                    None => waiting.extend(key),
                }
            }
        }
        here.retain(|key| Kind::of(key).0 == Kind::Job);
        (here, elsewhere)
    }

    /// A job that is not there wants no worker.
    fn is_served(&self, key: &str) -> bool {
        if key.is_empty() {
            return self.workers.values().any(|worker| worker.is_connected());
        }
        let job = self.watched_job(key).filter(|_| Kind::of(key).0 == Kind::Job);
        job.is_none_or(|job| self.workers_for(job.config()).next().is_some())
    }
}

fn lack_in_words(key: &str, patience: Span) -> Text {
    match Kind::of(key) {
        (_, "") => text!("no worker has been connected for {patience}", "已有 {patience} 没有执行器连接"),
        (Kind::Job, _) => {
            text!("for {patience} no connected worker could run it", "已有 {patience} 没有能执行该任务的执行器")
        }
        (Kind::Workflow, _) => text!(
            "for {patience} no connected worker could run one of its nodes in another application",
            "其位于其他应用的某个节点已有 {patience} 没有可用的执行器"
        ),
    }
}
