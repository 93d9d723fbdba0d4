use std::sync::Arc;

use fanfold_model::{Calendar, DateTime, Deadline, Millis};
use fanfold_timetable::Deadlines;

fn at(time: &str) -> Millis {
    time.parse::<DateTime>().unwrap().timestamp_millis()
}

fn deadlines(time: &str, calendar: Option<Calendar>) -> Deadlines {
    let deadline =
        Deadline { time: time.to_owned(), timezone: Some("America/New_York".to_owned()), ..Deadline::default() };
    Deadlines::new(&deadline, calendar.map(Arc::new)).unwrap()
}

#[test]
fn a_deadline_that_the_clock_skips_falls_at_the_jump() {
    let deadlines = deadlines("02:30", None);
    let due = deadlines.next_after(at("2025-03-08T12:00:00Z")).unwrap();
    assert_eq!((due, deadlines.start_of(due)), (at("2025-03-09T07:00:00Z"), at("2025-03-09T05:00:00Z")));
}

#[test]
fn days_off_have_no_deadline_and_midnight_closes_a_whole_day() {
    let (friday, saturday) = (at("2025-03-21T12:00:00Z"), at("2025-03-22T12:00:00Z"));
    assert_eq!(deadlines("06:30", Some(Calendar::default())).next_after(friday), Some(at("2025-03-24T10:30:00Z")));
    let midnight = deadlines("24:00", None);
    let due = midnight.next_after(saturday).unwrap();
    assert_eq!((due, midnight.start_of(due)), (at("2025-03-23T04:00:00Z"), at("2025-03-22T04:00:00Z")));
}

#[test]
fn where_the_calendar_has_run_out_every_day_has_a_deadline_that_says_so() {
    let deadlines = deadlines("06:30", Some(Calendar::clone(&crate::china())));
    let saturday = deadlines.next_after(at("2026-01-02T12:00:00Z")).unwrap();
    assert_eq!(saturday, at("2026-01-03T11:30:00Z"));
    assert!(deadlines.miss_in_words(saturday).en.ends_with("Add the dates of 2026 to it"));
}
