//! Deadlines. Only the database knows what has succeeded, so that a success costs nothing.

use std::sync::Arc;

use chrono::NaiveDate;
use fanfold_model::{AlertKind, Millis, Span, Text};
use fanfold_timetable::Deadlines;

use super::{Event, Inquiry, LiveRule};
use crate::{Engine, job::LiveJob};

const DAY: Millis = Span::hours(24).millis();
/// Bounds the alerts after a long time without a server.
const CHECKED_FOR: Millis = 31 * DAY;

/// Which of `jobs` have not succeeded from `since` to `due`?
#[derive(Clone, Debug)]
pub struct DeadlineInquiry {
    pub jobs: Vec<OwedSuccess>,
    pub since: Millis,
    pub due: Millis,
    rule: Arc<str>,
    cause: Text,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OwedSuccess {
    pub job: Arc<str>,
    /// The earliest business date that counts, if the job has a schedule.
    pub date: Option<NaiveDate>,
    /// A success just after the deadline may have pushed out the one before it, and then has to stand for it.
    pub is_pruned: bool,
}

impl Engine {
    /// Asks about the oldest deadline that has passed. The next has its turn once that is answered.
    pub(super) fn look_at_deadline(&mut self, rule: &mut LiveRule) {
        let Some(deadline) = &rule.record.rule.not_succeeded_by else { return };
        let calendar = deadline.calendar.as_ref().and_then(|name| self.calendars.get(name)).cloned();
        let Ok(deadlines) = Deadlines::new(deadline, calendar) else { return };
        let now = self.out.now.wall;
        let after = rule.record.saved_at.max(rule.mark("").deadline).max(now - CHECKED_FOR);
        let Some(due) = deadlines.next_after(after).filter(|due| *due <= now && *due != rule.inquired) else { return };
        let since = deadlines.start_of(due);
        let jobs = match &rule.job {
            Some(key) => Vec::from_iter(self.watched_job(key)),
            None => Vec::from_iter(self.jobs.iter().filter(|job| job.first_tick_between(since, due).is_some())),
        };
        let owed = |job: &LiveJob| OwedSuccess {
            job: job.record.version.job.clone(),
            date: job.date_owed(since, due),
            is_pruned: job.config().keep_successes.is_some(),
        };
        let jobs = jobs.into_iter().map(owed).collect();
        rule.inquired = due;
        let (rule, cause) = (rule.record.name.clone(), deadlines.miss_in_words(due));
        self.out.inquiries.push(Inquiry::Deadline(DeadlineInquiry { jobs, since, due, rule, cause }));
    }

    /// `late` are those of the inquiry's jobs that have not succeeded.
    pub fn answer_deadline(&mut self, inquiry: &DeadlineInquiry, late: &[Arc<str>]) {
        let Some(rule) = self.rules.named(&inquiry.rule).filter(|rule| rule.mark("").deadline < inquiry.due) else {
            return;
        };
        rule.change_mark(&Arc::default(), &mut self.out, |mark| mark.deadline = inquiry.due);
        for name in late {
            let job = self.jobs_by_name.get(name).map(|&index| &self.jobs[index]);
            let run = job.and_then(|job| job.admitted.first().or(job.queued.first()).or(job.delayed.first()).copied());
            let event = Event { run, ..Event::new(AlertKind::NotSucceeded, name, inquiry.cause.clone()) };
            rule.raise(event, &mut self.out);
        }
    }
}

impl LiveJob {
    fn first_tick_between(&self, since: Millis, due: Millis) -> Option<Millis> {
        let anchor = self.record.anchor;
        self.timetable()?.next_after(anchor.max(since - 1), anchor).filter(|tick| *tick < due)
    }

    /// A backfill or a repair of an earlier date than this does not meet the deadline.
    fn date_owed(&self, since: Millis, due: Millis) -> Option<NaiveDate> {
        let anchor = self.record.anchor;
        // A run that ends after `since` may have begun the evening before.
        let before = || self.timetable()?.latest_ticks(anchor.max(since - DAY), since, anchor, 1).pop();
        let tick = self.first_tick_between(since, due).or_else(before)?;
        let dates = &self.plan.as_ref()?.business_dates;
        dates.doubt(tick).is_none().then(|| dates.of(tick))
    }
}
