//! Making runs.

use std::collections::{BTreeSet, VecDeque};

use chrono::{NaiveDate, TimeDelta};
use fanfold_model::{
    AuditAction, Backfill, BackfillDate, Deed, Json, LeftOut, Millis, Origin, Problem, Routing, RunId, RunState,
    TaskState, Text, Trigger, check_range, limits, text, unknown_day,
};
use rustc_hash::FxHashMap;

use crate::{
    BackfillRule, Engine, Inputs, JobDate, NodeLink, RunDetail, RunRecord, StoredRun, job::JobIndex, run::LiveRun,
};

#[derive(Default)]
pub(crate) struct NewRun {
    pub origin: Origin,
    pub scheduled_at: Millis,
    pub business_date: Option<NaiveDate>,
    pub params: Option<Json>,
    pub routing: Option<Routing>,
    pub idempotency_key: Option<String>,
    pub backfill: Option<BackfillRule>,
    pub part_of: Option<NodeLink>,
    pub inputs: Option<Inputs>,
}

impl NewRun {
    pub fn new(origin: Origin, scheduled_at: Millis) -> Self {
        Self { origin, scheduled_at, ..Self::default() }
    }
}

/// The idempotency keys of the last minute. Callers look a key up in the database first; this covers the time between
/// that look and their turn.
#[derive(Default)]
pub(crate) struct RecentKeys {
    runs: FxHashMap<(JobIndex, String), RunId>,
    by_age: VecDeque<(Millis, (JobIndex, String))>,
}

impl RecentKeys {
    fn insert(&mut self, key: (JobIndex, String), run: RunId, steady: Millis) {
        while let Some((_, old)) = self.by_age.pop_front_if(|(added, _)| steady - *added > 60_000) {
            self.runs.remove(&old);
        }
        self.runs.insert(key.clone(), run);
        self.by_age.push_back((steady, key));
    }
}

impl Engine {
    /// Starts a run by hand, unless `key` has just started one.
    pub fn trigger(&mut self, job: &str, trigger: Trigger, key: Option<String>) -> Result<RunId, Problem> {
        trigger.check()?;
        let now = self.out.now.wall;
        let due = now + trigger.delay.unwrap_or_default().millis();
        let index = self.job_index(job)?;
        if let (None, Some(Text { en, zh })) = (trigger.business_date, self.jobs[index].doubt_of_date(due)) {
            return Err(Problem::conflict(text!("{en}, or give the run its business date", "{zh}，或指定业务日期")));
        }
        let new = NewRun {
            business_date: trigger.business_date,
            params: trigger.params,
            routing: trigger.routing,
            idempotency_key: key,
            ..NewRun::new(Origin::Manual, due)
        };
        self.create_once(index, new, |engine, run| {
            let deed = Deed::to_job(AuditAction::Trigger, job).in_run(run.id());
            engine.audit(deed.with_some("business_date", trigger.business_date).with_some("delay", trigger.delay));
            if due > now { engine.delay(run, due) } else { engine.arrive(run) }
        })
    }

    /// Creates a run and lets `place` queue it, unless its idempotency key has just made one.
    pub(crate) fn create_once(
        &mut self,
        index: JobIndex,
        new: NewRun,
        place: impl FnOnce(&mut Self, &mut LiveRun),
    ) -> Result<RunId, Problem> {
        let key = new.idempotency_key.clone().map(|key| (index, key));
        if let Some(run) = key.as_ref().and_then(|key| self.recent_keys.runs.get(key)) {
            return Ok(*run);
        }
        let id = self.create_run(index, new)?;
        if let Some(key) = key {
            self.recent_keys.insert(key, id, self.out.now.steady);
        }
        self.with_run(id, place);
        Ok(id)
    }

    /// `stored` are the job's business dates in the database.
    pub fn backfill(&mut self, job: &str, request: Backfill, stored: &[JobDate]) -> Result<Vec<BackfillDate>, Problem> {
        let index = self.job_index(job)?;
        let mut dates = self.plan_backfill(index, &request, stored)?;
        if request.preview {
            return Ok(dates);
        }
        let rule = BackfillRule {
            id: self.out.serial(),
            parallel: request.parallel.unwrap_or(1),
            stops_at_failure: !request.continue_after_failure,
        };
        for date in dates.iter_mut().filter(|date| date.left_out.is_none()) {
            let new = NewRun {
                business_date: Some(date.date),
                params: request.params.clone(),
                backfill: Some(rule),
                ..NewRun::new(Origin::Backfill, self.out.now.wall)
            };
            let id = self.create_run(index, new)?;
            self.with_run(id, Self::join_queue);
            date.run = Some(id);
        }
        let count = dates.iter().filter(|date| date.run.is_some()).count();
        if count > 0 {
            let deed = Deed::to_job(AuditAction::Backfill, job).with("count", count);
            self.audit(deed.with("dates", format!("{} – {}", request.from, request.to)));
        }
        Ok(dates)
    }

    fn plan_backfill(
        &self,
        index: JobIndex,
        request: &Backfill,
        stored: &[JobDate],
    ) -> Result<Vec<BackfillDate>, Problem> {
        let (days, limit) = ((request.to - request.from).num_days() + 1, limits::BACKFILL_DATES);
        if !(1..=limit as i64).contains(&days) {
            let text = text!(
                "must be on or after the first date, and within {limit} days of it",
                "不能早于开始日期，且范围不能超过 {limit} 天"
            );
            return Err(Problem::invalid(text).at("to"));
        }
        check_range("parallel", request.parallel, 1..=limit as u32)?;
        Trigger { params: request.params.clone(), ..Trigger::default() }.check()?;

        let job = &self.jobs[index];
        let rule = &job.config().business_date;
        // In another zone than the schedule's, nobody can say on which day a date's run is due.
        let schedule_zone = job.config().schedule.as_ref().and_then(|schedule| schedule.timezone.as_deref());
        let is_same_zone = |zone: &str| zone.eq_ignore_ascii_case(schedule_zone.unwrap_or("UTC"));
        let is_known = rule.calendar.is_some() || rule.timezone.as_deref().is_none_or(is_same_zone);
        let name = job.config().calendars().last().filter(|_| is_known && !request.include_holidays);
        let calendar = name.and_then(|name| self.calendars.get(name));
        // A calendar that only the schedule has is about the day on which a date's run is due.
        let offset = TimeDelta::days(if rule.calendar.is_some() { 0 } else { rule.offset.into() });
        let judged = |date: NaiveDate| date.checked_sub_signed(offset).unwrap_or(date);
        if let Some(name) = name.filter(|_| calendar.is_some_and(|calendar| !calendar.covers(judged(request.to)))) {
            let Text { en, zh } = unknown_day(name, judged(request.to));
            return Err(Problem::invalid(text!("{en}, or include holidays", "{zh}，或选择包含节假日")).at("to"));
        }
        let live_runs = job.delayed.iter().chain(&job.queued).chain(&job.admitted).filter_map(|id| self.runs.get(id));
        let live: BTreeSet<_> = live_runs.map(|run| run.record.business_date).collect();
        let known = stored.iter().map(|date| (&date.date, &date.succeeded)).chain(&job.dates);
        let succeeded: BTreeSet<_> = known.filter(|(_, succeeded)| **succeeded).map(|(date, _)| *date).collect();
        let left_out = |date: NaiveDate| {
            if calendar.is_some_and(|calendar| !calendar.is_working_day(judged(date))) {
                Some(LeftOut::Holiday)
            } else if live.contains(&date) {
                Some(LeftOut::Live)
            } else {
                (!request.include_succeeded && succeeded.contains(&date)).then_some(LeftOut::Succeeded)
            }
        };
        let dates = request.from.iter_days().take(days as usize);
        let mut dates: Vec<_> = dates.map(|date| BackfillDate { date, left_out: left_out(date), run: None }).collect();
        if request.newest_first {
            dates.reverse();
        }
        Ok(dates)
    }

    /// The run is in no queue yet.
    pub(crate) fn create_run(&mut self, index: JobIndex, new: NewRun) -> Result<RunId, Problem> {
        let job = &mut self.jobs[index];
        let plan = job.plan.as_ref().ok_or_else(|| {
            Problem::conflict(text!(
                "the job's schedule is no longer valid: save the job again",
                "任务的调度配置已失效，请重新保存任务"
            ))
        })?;
        let business_date = new.business_date.unwrap_or_else(|| plan.business_dates.of(new.scheduled_at));
        let date_is_guess = new.business_date.is_none() && job.doubt_of_date(new.scheduled_at).is_some();
        job.note_date(business_date, false, &mut self.out);
        let version = job.record.version.clone();
        let mut record = RunRecord {
            id: RunId(self.out.serial()),
            job: version.job.clone(),
            version: version.id,
            state: RunState::Queued,
            business_date,
            created_at: self.out.now.wall,
            idempotency_key: new.idempotency_key,
            params: new.params,
            inputs: new.inputs,
            result: None,
            detail: RunDetail {
                origin: new.origin,
                key_seed: self.out.random(),
                scheduled_at: new.scheduled_at,
                date_is_guess,
                throttle: version.config.throttle,
                routing: new.routing.map(Box::new),
                backfill: new.backfill,
                part_of: new.part_of,
                ..RunDetail::default()
            },
        };
        if let Some(graph) = &version.graph {
            record.detail.nodes.resize_with(graph.nodes().len(), Default::default);
            record.detail.root.cell.state = TaskState::Skipped;
        }
        let id = record.id;
        self.out.batch.new_runs.push(id);
        self.insert_run(
            index,
            StoredRun { record, version, work_version: None, blocks: Vec::new(), staged: Vec::new() },
        );
        Ok(id)
    }
}
