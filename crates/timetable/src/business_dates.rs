//! The business date of a run.

use std::{iter::successors, sync::Arc};

use chrono::{NaiveDate, TimeDelta};
use fanfold_model::{Calendar, DateRule, Millis, Problem, Schedule, Text, check_range, unknown_day};

use crate::{
    check_found,
    zone::{Zone, date_of},
};

const LONGEST_OFFSET: i32 = 366;

/// A checked [`DateRule`].
#[derive(Clone, Debug)]
pub struct BusinessDates {
    offset: i32,
    zone: Zone,
    calendar: Option<Arc<Calendar>>,
    calendar_name: String,
}

impl BusinessDates {
    /// `calendar` is the one that the rule names.
    pub fn new(rule: &DateRule, schedule: Option<&Schedule>, calendar: Option<Arc<Calendar>>) -> Result<Self, Problem> {
        check_range("offset", rule.offset, -LONGEST_OFFSET..=LONGEST_OFFSET)?;
        check_found(rule.calendar.as_deref(), calendar.as_ref())?;
        let own_zone = rule.timezone.as_deref().filter(|name| !name.trim().is_empty());
        let zone = Zone::named(own_zone.or_else(|| schedule?.timezone.as_deref()))?;
        Ok(Self { offset: rule.offset, zone, calendar, calendar_name: rule.calendar.clone().unwrap_or_default() })
    }

    /// With an offset of 0 this is the day of `due`, working day or not.
    pub fn of(&self, due: Millis) -> NaiveDate {
        let day = date_of(self.zone.wall(due));
        self.counted_from(day).last().unwrap_or(day)
    }

    /// Why the date [of](Self::of) `due` is only a guess, if it is.
    pub fn doubt(&self, due: Millis) -> Option<Text> {
        let calendar = self.calendar.as_ref()?;
        let unknown = self.counted_from(date_of(self.zone.wall(due))).find(|date| !self.knows(calendar, *date))?;
        Some(unknown_day(&self.calendar_name, unknown))
    }

    fn counted_from(&self, day: NaiveDate) -> impl Iterator<Item = NaiveDate> {
        let step = TimeDelta::days(self.offset.signum().into());
        let counts = |date: &NaiveDate| {
            self.calendar.as_ref().is_none_or(|calendar| calendar.is_working_day(*date) || !self.knows(calendar, *date))
        };
        let days = successors(Some(day), move |date| date.checked_add_signed(step)).skip(1);
        days.filter(counts).take(self.offset.unsigned_abs() as usize)
    }

    fn knows(&self, calendar: &Calendar, date: NaiveDate) -> bool {
        // A calendar with no usual week has no working day to count beyond those that it lists.
        let mut ahead =
            if self.offset < 0 { calendar.workdays.range(..=date) } else { calendar.workdays.range(date..) };
        calendar.covers(date) && (!calendar.week.is_empty() || ahead.next().is_some())
    }
}
