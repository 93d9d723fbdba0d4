use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use chrono::NaiveDate;
use fanfold_model::{Calendar, JobConfig, Millis, Problem, RunId, Text, WorkerId};
use fanfold_timetable::{BusinessDates, Timetable};
use rustc_hash::FxHashMap;

use crate::{JobDate, JobRecord, outbox::Outbox, run::Pace};

pub(crate) type JobIndex = usize;
pub type Calendars = FxHashMap<String, Arc<Calendar>>;

pub(crate) struct LiveJob {
    pub record: JobRecord,
    /// Absent only if a stored job no longer passes the checks. It then starts no run until it is saved again.
    pub plan: Option<Plan>,
    pub next_tick: Option<Millis>,
    /// Its live runs: those that wait for a time, those in the queue, and those that have left it.
    pub delayed: BTreeSet<RunId>,
    pub queued: BTreeSet<RunId>,
    pub admitted: BTreeSet<RunId>,
    /// Whether each business date has succeeded. Complete only for a job that waits for its previous date.
    pub dates: BTreeMap<NaiveDate, bool>,
    subtasks_by_worker: BTreeMap<WorkerId, i64>,
    /// Who got its last root or reduce.
    pub last_worker: WorkerId,
    /// Of a single job's tasks.
    pub pace: Pace,
}

/// A job's schedule and date rule, made ready to use.
pub(crate) struct Plan {
    pub timetable: Option<Timetable>,
    pub business_dates: BusinessDates,
    /// The calendar on whose working days the business dates of its ticks all fall, if there is one.
    working_days: Option<Arc<Calendar>>,
}

impl Plan {
    pub fn new(config: &JobConfig, calendars: &Calendars) -> Result<Self, Problem> {
        let calendar = |name: Option<&String>| calendars.get(name?).cloned();
        let timetable =
            config.schedule.as_ref().map(|schedule| Timetable::new(schedule, calendar(schedule.calendar.as_ref())));
        let timetable = timetable.transpose().map_err(|problem| problem.at("schedule"))?;
        let rule = &config.business_date;
        let business_dates = BusinessDates::new(rule, config.schedule.as_ref(), calendar(rule.calendar.as_ref()))
            .map_err(|problem| problem.at("business_date"))?;
        let of_schedule = config.schedule.as_ref().and_then(|schedule| schedule.calendar.as_ref());
        let working_days =
            if rule.offset == 0 { of_schedule.filter(|_| rule.timezone.is_none()) } else { rule.calendar.as_ref() };
        Ok(Self { timetable, business_dates, working_days: calendar(working_days) })
    }
}

impl LiveJob {
    pub fn new(record: JobRecord, plan: Option<Plan>) -> Self {
        Self {
            record,
            plan,
            next_tick: None,
            delayed: BTreeSet::new(),
            queued: BTreeSet::new(),
            admitted: BTreeSet::new(),
            dates: BTreeMap::new(),
            subtasks_by_worker: BTreeMap::new(),
            last_worker: 0,
            pace: Pace::default(),
        }
    }

    pub fn config(&self) -> &JobConfig {
        &self.record.version.config
    }

    /// Its timetable, if it is to tick.
    pub fn timetable(&self) -> Option<&Timetable> {
        self.plan.as_ref()?.timetable.as_ref().filter(|_| self.config().enabled && !self.record.deleted)
    }

    /// Why the business date of a run that is `due` would only be a guess.
    pub fn doubt_of_date(&self, due: Millis) -> Option<Text> {
        self.plan.as_ref()?.business_dates.doubt(due)
    }

    /// Why a tick must not execute: its day, or its business date, lies beyond a calendar.
    pub fn doubt_of_tick(&self, due: Millis) -> Option<Text> {
        self.timetable()?.doubt(due).or_else(|| self.doubt_of_date(due))
    }

    pub fn has_fixed_delay(&self) -> bool {
        self.timetable().is_some_and(|timetable| timetable.delay().is_some())
    }

    pub fn is_idle(&self) -> bool {
        self.admitted.is_empty() && self.queued.is_empty()
    }

    pub fn subtasks_on(&self, worker: WorkerId) -> u32 {
        self.subtasks_by_worker.get(&worker).map_or(0, |count| *count as u32)
    }

    pub fn count_subtasks(&mut self, worker: WorkerId, change: i64) {
        match i64::from(self.subtasks_on(worker)) + change {
            0 => self.subtasks_by_worker.remove(&worker),
            count => self.subtasks_by_worker.insert(worker, count),
        };
    }

    pub fn note_date(&mut self, date: NaiveDate, succeeded: bool, out: &mut Outbox) {
        if self.dates.get(&date).is_none_or(|&known| succeeded && !known) {
            self.dates.insert(date, succeeded);
            out.batch.dates.push(JobDate { job: self.record.id, date, succeeded });
        }
    }

    /// The earlier date that a run for `date` must wait for. One that has turned out to be a day off is not owed.
    pub fn unmet_date(&self, date: NaiveDate) -> Option<NaiveDate> {
        if !self.config().wait_for_previous_date {
            return None;
        }
        let calendar = self.plan.as_ref().and_then(|plan| plan.working_days.as_ref());
        let is_owed = |date: NaiveDate| calendar.is_none_or(|calendar| calendar.may_be_working_day(date));
        let (previous, succeeded) = self.dates.range(..date).rfind(|(date, _)| is_owed(**date))?;
        (!succeeded).then_some(*previous)
    }
}
