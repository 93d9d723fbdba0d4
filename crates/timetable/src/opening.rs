//! The times at which a schedule may fire: its dates, windows and calendar.

use std::sync::Arc;

use chrono::NaiveDate;
use fanfold_model::{Calendar, Problem, Schedule, check_range, limits, text};

use crate::{
    check_found,
    window::Window,
    zone::{LAST_DATE, Wall, days_from, midnight_of},
};

/// The default is always open.
#[derive(Clone, Debug, Default)]
pub struct Opening {
    pub start_date: Option<NaiveDate>,
    pub end_date: Option<NaiveDate>,
    pub windows: Vec<Window>,
    pub calendar: Option<Arc<Calendar>>,
    /// Where the calendar has run out, whether only its usual week is open. Otherwise every day is.
    pub keeps_usual_week: bool,
}

impl Opening {
    pub fn new(schedule: &Schedule, calendar: Option<Arc<Calendar>>) -> Result<Self, Problem> {
        let Schedule { start_date, end_date, .. } = *schedule;
        if let Some((start, end)) = start_date.zip(end_date).filter(|(start, end)| end < start) {
            let text = text!("{end} is before the start date, {start}", "{end} 早于开始日期 {start}");
            return Err(Problem::invalid(text).at("end_date"));
        }
        check_found(schedule.calendar.as_deref(), calendar.as_ref())?;
        check_range("windows", schedule.windows.len(), 0..=limits::WINDOWS)?;
        let windows = schedule.windows.iter().filter(|typed| !typed.trim().is_empty()).map(|typed| typed.parse());
        let windows = windows.collect::<Result<_, Problem>>().map_err(|problem| problem.at("windows"))?;
        Ok(Self { start_date, end_date, windows, calendar, keeps_usual_week: false })
    }

    pub fn is_always(&self) -> bool {
        self.start_date.is_none() && self.end_date.is_none() && self.windows.is_empty() && self.calendar.is_none()
    }

    /// The first open reading at or after `from`.
    pub fn first_from(&self, from: Wall) -> Option<Wall> {
        let from = self.start_date.map_or(from, |start| from.max(midnight_of(start)));
        let is_open = if self.keeps_usual_week { Calendar::is_working_day } else { Calendar::may_be_working_day };
        days_from(from, self.end_date.map_or(LAST_DATE, |end| end.min(LAST_DATE)))
            .filter(|(date, _)| self.calendar.as_ref().is_none_or(|calendar| is_open(calendar, *date)))
            .find_map(|(date, time)| {
                let in_window = self.windows.iter().filter_map(|window| window.first_from(time)).min();
                Some(midnight_of(date) + if self.windows.is_empty() { time } else { in_window? })
            })
    }
}
