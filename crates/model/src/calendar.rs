use std::collections::BTreeMap;

use chrono::{Datelike, NaiveDate, Weekday};
use serde::{Deserialize, Serialize};

use crate::{Problem, Text, check_range, check_size, limits, text};

/// Which days are working days: a usual week, and the dates that differ from it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Calendar {
    /// The default is Monday to Friday.
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<String>, example = json!(["Mon", "Tue"])))]
    pub week: Vec<Weekday>,
    /// Days off, each with a name, which may be empty.
    pub holidays: BTreeMap<NaiveDate, String>,
    /// Working days outside the usual week.
    pub workdays: BTreeMap<NaiveDate, String>,
    /// After the last year that it lists, the usual week goes on for good. Otherwise what depends on a later day fails.
    pub never_runs_out: bool,
}

impl Default for Calendar {
    fn default() -> Self {
        let week = vec![Weekday::Mon, Weekday::Tue, Weekday::Wed, Weekday::Thu, Weekday::Fri];
        Self { week, holidays: BTreeMap::new(), workdays: BTreeMap::new(), never_runs_out: false }
    }
}

impl Calendar {
    pub fn is_working_day(&self, date: NaiveDate) -> bool {
        self.workdays.contains_key(&date) || (self.week.contains(&date.weekday()) && !self.holidays.contains_key(&date))
    }

    /// A day that the calendar does not cover must not pass unnoticed, so it is no day off.
    pub fn may_be_working_day(&self, date: NaiveDate) -> bool {
        self.is_working_day(date) || !self.covers(date)
    }

    pub fn covers(&self, date: NaiveDate) -> bool {
        self.covers_until().is_none_or(|end| date <= end)
    }

    /// The end of the last year that lists a date, unless it never runs out.
    pub fn covers_until(&self) -> Option<NaiveDate> {
        let last = self.holidays.keys().next_back().max(self.workdays.keys().next_back())?;
        NaiveDate::from_ymd_opt(last.year(), 12, 31).filter(|_| !self.never_runs_out)
    }

    /// Whether next year's dates are due: the listed ones end within 60 days, or have ended.
    pub fn runs_out_soon(&self, today: NaiveDate) -> bool {
        self.covers_until().is_some_and(|end| (end - today).num_days() <= 60)
    }

    pub fn check(&self) -> Result<(), Problem> {
        check_range("holidays", self.holidays.len() + self.workdays.len(), 0..=limits::CALENDAR_DAYS)?;
        for name in self.holidays.values().chain(self.workdays.values()) {
            check_size("holidays", name.len(), limits::SUBTASK_NAME_BYTES)?;
        }
        if let Some(date) = self.holidays.keys().find(|date| self.workdays.contains_key(date)) {
            let text = text!("{date} is both a holiday and a working day", "{date} 不能既是节假日又是工作日");
            return Err(Problem::invalid(text).at("holidays"));
        }
        if self.week.is_empty() && self.workdays.is_empty() {
            return Err(Problem::invalid(text!("there is no working day", "至少需要一个工作日")).at("week"));
        }
        Ok(())
    }
}

/// Why nothing may rest on `date`. The caller may go on with a comma.
pub fn unknown_day(calendar: &str, date: NaiveDate) -> Text {
    let year = date.year();
    text!(
        "the calendar “{calendar}” does not say whether {date} is a working day. Add the dates of {year} to it",
        "日历“{calendar}”未说明 {date} 是否为工作日。请为其添加 {year} 年的日期"
    )
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NamedCalendar {
    pub name: String,
    /// Counts the saves.
    pub version: u32,
    #[serde(flatten)]
    pub calendar: Calendar,
    pub covers_until: Option<NaiveDate>,
    pub runs_out_soon: bool,
    /// Up to 20 of the jobs that use it, as `application/job`.
    pub used_by: Vec<String>,
}

pub fn no_such_calendar(name: &str) -> Problem {
    Problem::not_found(text!("there is no calendar “{name}”", "日历“{name}”不存在"))
}
