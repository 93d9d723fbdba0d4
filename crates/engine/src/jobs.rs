//! Saving and deleting jobs, and the calendars that they read.

use std::sync::Arc;

use fanfold_model::{
    AuditAction, Calendar, Deed, Graph, JobConfig, JobStatus, Kind, Millis, Problem, Save, Subject, check_name, time_of,
};

use crate::{
    Engine, JobDate, JobRecord, JobVersion,
    job::{Calendars, JobIndex, LiveJob, Plan},
    worker::LiveWorker,
};

impl Engine {
    pub(crate) fn job_index(&self, name: &str) -> Result<JobIndex, Problem> {
        let found = self.jobs_by_name.get(name).copied().filter(|&index| !self.jobs[index].record.deleted);
        let (kind, name) = Kind::of(name);
        found.ok_or_else(|| kind.missing(name))
    }

    pub fn job(&self, name: &str) -> Result<&JobRecord, Problem> {
        Ok(&self.jobs[self.job_index(name)?].record)
    }

    /// `None` if there is no such job.
    pub fn is_enabled(&self, name: &str) -> Option<bool> {
        self.job(name).ok().map(|job| job.version.config.enabled)
    }

    pub fn jobs(&self) -> impl Iterator<Item = &Arc<JobVersion>> {
        self.jobs.iter().filter(|job| !job.record.deleted).map(|job| &job.record.version)
    }

    /// The connected workers that could run a job.
    pub(crate) fn workers_for(&self, config: &JobConfig) -> impl Iterator<Item = &LiveWorker> {
        let (handler, connected) =
            (config.needed_handler(), self.workers.values().filter(|worker| worker.is_connected()));
        connected.filter(move |worker| worker.has_handler(&handler) && worker.suits(&config.routing))
    }

    /// All of a job's status but its last run, which only the database knows.
    pub fn job_status(&self, name: &str) -> Result<JobStatus, Problem> {
        let job = &self.jobs[self.job_index(name)?];
        Ok(JobStatus {
            next_run_at: job.next_tick.map(time_of),
            schedule_in_words: job.plan.as_ref().and_then(|plan| Some(plan.timetable.as_ref()?.describe())),
            workers: self.workers_for(job.config()).count() as u32,
            last_run: None,
        })
    }

    /// With a `graph` it is a workflow, and `name` its key. `dates` are its stored business dates, needed if it waits
    /// for its previous date.
    pub fn save_job(
        &mut self,
        name: &str,
        mut config: JobConfig,
        graph: Option<Arc<Graph>>,
        save: Save,
        dates: &[JobDate],
    ) -> Result<(), Problem> {
        let current = self.job(name).ok().map(|record| record.version.clone());
        save.check(Kind::of(name).1, current.as_ref().map(|current| (current.number, current.author.name.as_str())))?;
        let saved = current.as_ref().map(|current| &current.config);
        check_job(name, &mut config, graph.is_some(), saved)?;
        if current.as_ref().is_some_and(|current| current.config == config && current.graph == graph) {
            return Ok(());
        }
        // If the clock has gone back, the time up to the last tick is spent.
        let plan = plan_for(&config, saved, &self.calendars, self.out.now.wall.max(self.out.app.last_tick.0))?;
        self.put_job(name, config, graph, Some(plan), dates);
        Ok(())
    }

    pub(crate) fn put_job(
        &mut self,
        name: &str,
        config: JobConfig,
        graph: Option<Arc<Graph>>,
        plan: Option<Plan>,
        dates: &[JobDate],
    ) {
        let current = self.job(name).ok().map(|record| record.version.clone());
        let same_schedule = current.as_ref().is_some_and(|current| current.config.schedule == config.schedule);
        let keeps_ticking =
            same_schedule && current.as_ref().is_some_and(|current| current.config.enabled == config.enabled);

        let index = self.put_version(name, config, graph, plan);
        self.audit_version(current.as_deref(), &self.jobs[index].record.version.clone());
        let job = &mut self.jobs[index];
        for date in dates {
            *job.dates.entry(date.date).or_default() |= date.succeeded;
        }
        if !keeps_ticking {
            job.record.anchor = self.out.now.wall;
            self.restart_ticks(index);
        }
        self.write_job(index);
        self.jobs_to_admit.insert(index);
    }

    /// Creates a job that a worker's code declares. An edit or a deletion by a person is never undone.
    pub fn declare_job(&mut self, name: &str, config: JobConfig) -> Result<bool, Problem> {
        config.check_declarable()?;
        if self.jobs_by_name.contains_key(name) {
            return Ok(false);
        }
        self.save_job(name, config, None, Save::Create, &[]).map(|()| true)
    }

    fn put_version(
        &mut self,
        name: &str,
        config: JobConfig,
        graph: Option<Arc<Graph>>,
        plan: Option<Plan>,
    ) -> JobIndex {
        let (id, now) = (self.out.serial(), self.out.now.wall);
        let known = self.jobs_by_name.get(name).copied();
        let number = known.map_or(1, |index| self.jobs[index].record.version.number + 1);
        let author = self.out.author.clone().unwrap_or_default();
        let version = Arc::new(JobVersion { id, job: name.into(), number, created_at: now, author, config, graph });
        self.out.batch.versions.push(version.clone());
        self.watch.demand.take();
        let Some(index) = known else {
            return self.add_job(
                JobRecord { id, version, deleted: false, ticks_since: now, anchor: now, failing: None },
                plan,
            );
        };
        self.catch_up(index);
        let job = &mut self.jobs[index];
        (job.record.version, job.record.deleted, job.plan) = (version, false, plan);
        index
    }

    pub(crate) fn add_job(&mut self, record: JobRecord, plan: Option<Plan>) -> JobIndex {
        self.jobs_by_name.insert(record.version.job.clone(), self.jobs.len());
        self.watch.failing.extend(record.failing.map(|failing| (failing.run, self.jobs.len())));
        self.jobs.push(LiveJob::new(record, plan));
        self.jobs.len() - 1
    }

    pub(crate) fn write_job(&mut self, index: JobIndex) {
        self.out.batch.jobs.push(self.jobs[index].record.clone());
    }

    pub fn enable_job(&mut self, name: &str, enabled: bool) -> Result<(), Problem> {
        let current = self.job(name)?.version.clone();
        self.save_job(name, JobConfig { enabled, ..current.config.clone() }, current.graph.clone(), Save::Either, &[])
    }

    /// Its live runs go on.
    pub fn delete_job(&mut self, name: &str) -> Result<(), Problem> {
        let index = self.job_index(name)?;
        self.jobs[index].record.deleted = true;
        self.audit(Deed::to_job(AuditAction::Delete, name));
        self.watch.demand.take();
        self.restart_ticks(index);
        self.set_failing(index, None);
        Ok(())
    }

    pub fn set_calendar(&mut self, name: &str, calendar: Option<Arc<Calendar>>) {
        let Some(calendar) = calendar else {
            self.calendars.remove(name);
            return;
        };
        self.calendars.insert(name.to_owned(), calendar);
        for index in 0..self.jobs.len() {
            if self.jobs[index].config().calendars().any(|used| used == name) {
                self.catch_up(index);
                self.jobs[index].plan = Plan::new(self.jobs[index].config(), &self.calendars).ok();
                self.restart_ticks(index);
                self.write_job(index);
                self.jobs_to_admit.insert(index);
            }
        }
    }

    pub fn max_runs(&self) -> Option<u32> {
        self.out.app.max_runs
    }

    /// `name` is the application's, for the audit trail.
    pub fn set_max_runs(&mut self, name: &str, max_runs: Option<u32>) {
        if std::mem::replace(&mut self.out.app.max_runs, max_runs) != max_runs {
            let limit = max_runs.map_or_else(|| "∞".to_owned(), |limit| limit.to_string());
            self.audit(Deed::new(AuditAction::Change, Subject::Application, name).with("max_runs", limit));
        }
    }
}

/// Fills in the secrets that `config` keeps of the `saved` one, and checks all that needs no calendar or clock.
pub fn check_job(
    key: &str,
    config: &mut JobConfig,
    is_workflow: bool,
    saved: Option<&JobConfig>,
) -> Result<(), Problem> {
    config.keep_secrets(saved)?;
    match is_workflow {
        true => check_name(Kind::of(key).1).and_then(|()| config.check_policies()),
        false => check_name(key).and_then(|()| config.check()),
    }
}

/// The rest of what a save checks: the schedule and the date rule.
pub fn check_timing(
    config: &JobConfig,
    saved: Option<&JobConfig>,
    calendars: &Calendars,
    now: Millis,
) -> Result<(), Problem> {
    plan_for(config, saved, calendars, now).map(drop)
}

fn plan_for(
    config: &JobConfig,
    saved: Option<&JobConfig>,
    calendars: &Calendars,
    now: Millis,
) -> Result<Plan, Problem> {
    let plan = Plan::new(config, calendars)?;
    if let Some(timetable) =
        plan.timetable.as_ref().filter(|_| saved.is_none_or(|saved| saved.schedule != config.schedule))
    {
        timetable.check_fires(now).map_err(|problem| problem.at("schedule"))?;
    }
    Ok(plan)
}
