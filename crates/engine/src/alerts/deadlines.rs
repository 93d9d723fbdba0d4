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
    /// Each with the earliest business date that counts, if it has a schedule.
    pub jobs: Vec<(Arc<str>, Option<NaiveDate>)>,
    pub since: Millis,
    pub due: Millis,
    rule: Arc<str>,
    cause: Text,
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
            None => Vec::from_iter(self.jobs.iter().filter(|job| job.has_tick_between(since, due))),
        };
        let jobs = jobs.into_iter().map(|job| (job.record.version.job.clone(), job.date_owed(since, due))).collect();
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
    fn has_tick_between(&self, since: Millis, due: Millis) -> bool {
        let anchor = self.record.anchor;
        let next = self.timetable().and_then(|timetable| timetable.next_after(anchor.max(since - 1), anchor));
        next.is_some_and(|tick| tick < due)
    }

    /// A backfill or a repair of an earlier date than this does not meet the deadline.
    fn date_owed(&self, since: Millis, due: Millis) -> Option<NaiveDate> {
        let anchor = self.record.anchor;
        // A run that ends after `since` may have begun the evening before.
        let tick = self.timetable()?.latest_ticks(anchor.max(since - DAY), due - 1, anchor, 1).pop()?.min(since);
        let dates = &self.plan.as_ref()?.business_dates;
        dates.doubt(tick).is_none().then(|| dates.of(tick))
    }
}
