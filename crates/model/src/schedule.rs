use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::{DateTime, Span, Text};

crate::words! {
    Dialect {
        Unix = "unix",
        Quartz = "quartz",
        Spring = "spring",
    }
}

/// When a job runs. Give exactly one of `cron`, `every`, `delay` and `at`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Schedule {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cron: Option<String>,
    /// Needed only where six fields read differently in Quartz and Spring.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialect: Option<Dialect>,
    /// A fixed rate, counted from when the schedule was saved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub every: Option<Span>,
    /// A fixed delay after the previous run ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delay: Option<Span>,
    /// Once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<DateTime>,
    /// An IANA zone, for the cron expression, dates, windows and calendar. The default is UTC.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timezone: Option<String>,
    /// The first day with ticks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_date: Option<NaiveDate>,
    /// The last day with ticks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_date: Option<NaiveDate>,
    /// Times of day such as `09:00-11:30`, start included and end not. One may pass midnight.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub windows: Vec<String>,
    /// Ticks fall only on this calendar's working days.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calendar: Option<String>,
}

/// How a run's business date follows from the day that it is due.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct DateRule {
    /// -1 is T-1.
    pub offset: i32,
    /// The offset counts this calendar's working days instead of all days.
    pub calendar: Option<String>,
    /// The default is the schedule's zone, or UTC.
    pub timezone: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PreviewRequest {
    pub schedule: Schedule,
    /// The default is now.
    pub after: Option<DateTime>,
    /// The default is 5.
    pub count: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Preview {
    pub times: Vec<DateTime>,
    /// The same times on the wall clock of the schedule's zone.
    pub local_times: Vec<chrono::NaiveDateTime>,
    /// The schedule in words.
    pub description: Text,
    /// If the times stop short because the calendar runs out, what it lacks.
    pub runs_out: Option<Text>,
}
