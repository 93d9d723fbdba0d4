use fanfold_model::{DateRule, unknown_day};
use fanfold_timetable::BusinessDates;

use crate::*;

fn business_date(offset: i32, calendar: Option<Arc<Calendar>>, day: &str) -> NaiveDate {
    let dates = BusinessDates::new(&DateRule { offset, ..DateRule::default() }, None, calendar).unwrap();
    dates.of(utc(&format!("{day} 12:00")))
}

#[test]
fn the_day_is_that_of_the_rules_zone_or_else_the_schedules() {
    let schedule = Schedule { timezone: Some("Asia/Shanghai".into()), ..Schedule::default() };
    let day = |timezone: Option<&str>, schedule| {
        let rule = DateRule { timezone: timezone.map(Into::into), ..DateRule::default() };
        BusinessDates::new(&rule, schedule, None).unwrap().of(utc("2025-03-19 16:30"))
    };
    assert_eq!(day(None, Some(&schedule)), date("2025-03-20"));
    assert_eq!(day(Some("Europe/London"), Some(&schedule)), date("2025-03-19"));
    assert_eq!(day(None, None), date("2025-03-19"));
}

#[test]
fn an_offset_counts_days_or_working_days() {
    assert_eq!(business_date(-1, None, "2025-03-17"), date("2025-03-16"));
    for (offset, day, expected) in [
        (-1, "2025-03-17", "2025-03-14"),
        (-1, "2025-03-16", "2025-03-14"),
        (0, "2025-03-16", "2025-03-16"),
        (-2, "2025-02-05", "2025-01-26"),
        (1, "2025-09-30", "2025-10-09"),
    ] {
        assert_eq!(business_date(offset, Some(china()), day), date(expected));
    }
}

#[test]
fn a_date_that_counts_a_day_which_the_calendar_does_not_know_is_in_doubt() {
    let workdays = [(date("2025-03-10"), String::new())].into();
    let listed_days_only = Arc::new(Calendar { week: Vec::new(), workdays, ..Calendar::default() });
    let for_good = Arc::new(Calendar { never_runs_out: true, ..Calendar::clone(&china()) });
    for (calendar, offset, day, unknown) in [
        (china(), -1, "2026-01-01", None),
        (china(), -1, "2026-01-02", Some("2026-01-01")),
        (china(), -1, "2026-01-05", Some("2026-01-04")),
        (china(), 0, "2026-01-05", None),
        (china(), 1, "2025-12-30", None),
        (china(), 1, "2025-12-31", Some("2026-01-01")),
        (for_good, -1, "2026-01-05", None),
        (Arc::default(), -1, "2026-01-05", None),
        (listed_days_only.clone(), -1, "2025-03-17", None),
        (listed_days_only.clone(), -2, "2025-03-17", Some("2025-03-09")),
        (listed_days_only, 2, "2025-03-01", Some("2025-03-11")),
    ] {
        let rule = DateRule { offset, calendar: Some("bank".to_owned()), ..DateRule::default() };
        let doubt = BusinessDates::new(&rule, None, Some(calendar)).unwrap().doubt(utc(&format!("{day} 12:00")));
        assert_eq!(doubt, unknown.map(|day| unknown_day("bank", date(day))), "{offset} from {day}");
    }
}

#[test]
fn an_offset_beyond_a_year_is_refused() {
    let refusal = BusinessDates::new(&DateRule { offset: -367, ..DateRule::default() }, None, None).unwrap_err();
    assert_eq!(refusal.to_string(), "offset: must be between -366 and 366, not -367");
}
