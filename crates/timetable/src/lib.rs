//! When a schedule fires, and on which business date. Nothing here reads a clock or does I/O.

mod business_dates;
mod cron;
mod deadline;
mod import;
mod opening;
mod timetable;
mod window;
mod words;
mod zone;

use std::sync::Arc;

pub use business_dates::BusinessDates;
pub use deadline::Deadlines;
use fanfold_model::{Calendar, Problem, no_such_calendar};
pub use import::import_csv;
pub use timetable::Timetable;

/// Reads the full-width letters, digits and marks of Chinese keyboards as their ASCII twins.
fn half_width(typed: &str) -> String {
    const WIDE_TO_ASCII: u32 = '！' as u32 - '!' as u32;
    let narrow = |wide: char| char::from_u32(u32::from(wide) - WIDE_TO_ASCII).unwrap_or(wide);
    typed.chars().map(|c| if ('！'..='～').contains(&c) { narrow(c) } else { c }).collect()
}

/// Refuses a calendar that is named but was not found, which would silently make every day a working day.
fn check_found(name: Option<&str>, calendar: Option<&Arc<Calendar>>) -> Result<(), Problem> {
    match (name, calendar) {
        (Some(name), None) => Err(Problem::invalid(no_such_calendar(name).text).at("calendar")),
        _ => Ok(()),
    }
}
