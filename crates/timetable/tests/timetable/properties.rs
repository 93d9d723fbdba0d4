use std::iter::successors;

use chrono::Timelike;
use chrono_tz::Tz;
use proptest::{prelude::*, sample::select, test_runner::RngSeed};

use crate::*;

const MINUTE: Millis = 60_000;
const DAY: Millis = 24 * 60 * MINUTE;

/// Changes of offset: of an hour, of half an hour, at midnight and of a whole day.
const CHANGES: &[(&str, &str)] = &[
    ("America/New_York", "2025-03-09 07:00"),
    ("America/New_York", "2025-11-02 06:00"),
    ("Africa/Cairo", "2025-04-24 22:00"),
    ("Africa/Cairo", "2025-10-30 21:00"),
    ("America/Havana", "2025-11-02 05:00"),
    ("Australia/Lord_Howe", "2025-04-05 15:00"),
    ("Australia/Lord_Howe", "2025-10-04 15:30"),
    ("Pacific/Apia", "2011-12-30 10:00"),
];
const WINDOWS: &[(u32, u32)] = &[(60, 90), (105, 165), (150, 210), (1380, 30), (1410, 1440), (540, 1020)];

/// A schedule, and an instant less than a day before its zone changes offset.
fn around_a_change(rhythm: impl Strategy<Value = Value>) -> impl Strategy<Value = (Value, Millis, Vec<(u32, u32)>)> {
    let parts = (rhythm, select(CHANGES), 0..1440_i64, prop::sample::subsequence(WINDOWS, 0..3), any::<bool>());
    parts.prop_map(|(mut schedule, (zone, change), minutes, windows, has_calendar)| {
        let typed = windows.iter().map(|(a, b)| format!("{}:{}-{}:{}", a / 60, a % 60, b / 60, b % 60));
        schedule["windows"] = typed.collect();
        schedule["timezone"] = json!(zone);
        schedule["calendar"] = json!(has_calendar.then_some("cn-bank"));
        schedule["end_date"] = json!(time_of(utc(change) + 9 * DAY).date_naive());
        (schedule, utc(change) - minutes * MINUTE, windows)
    })
}

fn any_rhythm() -> impl Strategy<Value = Value> {
    let fields = (
        select(&["0", "10,40"][..]),
        select(&["0", "30", "15,45", "*/20"][..]),
        select(&["*", "0", "1", "2", "1-3", "*/2", "23"][..]),
    );
    prop_oneof![
        3 => fields.prop_map(|(second, minute, hour)| json!({"cron": format!("{second} {minute} {hour} * * ?")})),
        1 => (5..200).prop_map(|minutes| json!({"every": format!("{minutes}m 7ms")})),
    ]
}

fn ticks_between(timetable: &Timetable, start: Millis, end: Millis) -> Vec<Millis> {
    successors(Some(start), |tick| timetable.next_after(*tick, start)).skip(1).take_while(|tick| *tick <= end).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn ticks_rise_and_are_the_same_from_any_instant((schedule, start, _) in around_a_change(any_rhythm()), part in 0.0..1.0) {
        let timetable = build(&schedule).unwrap();
        let mut previous = start;
        for tick in ticks_between(&timetable, start, start + 3 * DAY) {
            prop_assert!(tick > previous);
            for asked in [previous + ((tick - previous) as f64 * part) as Millis, (tick - 61 * MINUTE).max(previous), tick - 1] {
                prop_assert_eq!(timetable.next_after(asked, start), Some(tick));
            }
            previous = tick;
        }
    }

    #[test]
    fn the_latest_ticks_are_the_end_of_all_ticks((schedule, start, _) in around_a_change(any_rhythm()), length in 0..3 * DAY, most in 0..40_usize) {
        let timetable = build(&schedule).unwrap();
        let all = ticks_between(&timetable, start, start + length);
        let latest = &all[all.len().saturating_sub(most)..];
        prop_assert_eq!(timetable.latest_ticks(start + 1, start + length, start, most), latest);
        if let (Some(first), Some(last)) = (all.first(), all.last()) {
            prop_assert_eq!(timetable.latest_ticks(*first, *last, start, most), latest);
        }
    }

    #[test]
    fn jumping_finds_what_watching_the_clock_finds((schedule, start, windows) in around_a_change(Just(json!({"cron": "*/5 * * * *"})))) {
        let zone: Tz = schedule["timezone"].as_str().unwrap().parse().unwrap();
        let calendar = schedule["calendar"].is_string().then(china);
        let fires = |instant: &Millis| {
            let clock = time_of(*instant).with_timezone(&zone);
            let minute = clock.hour() * 60 + clock.minute();
            let inside = |(from, to): &(u32, u32)| (minute + 1440 - from) % 1440 < (to + 1440 - from) % 1440;
            minute.is_multiple_of(5)
                && (windows.is_empty() || windows.iter().any(inside))
                && calendar.as_ref().is_none_or(|calendar| calendar.may_be_working_day(clock.date_naive()))
        };
        let watched: Vec<Millis> = (1..=2 * 1440).map(|minutes| start + minutes * MINUTE).filter(fires).collect();
        prop_assert_eq!(ticks_between(&build(&schedule).unwrap(), start, start + 2 * DAY), watched);
    }

    #[test]
    fn any_expression_is_refused_by_its_field_or_put_into_words(
        field in 3..7_usize,
        pieces in prop::collection::vec(select(&["*", "?", "/", "-", ",", "#", "L", "W", "0", "2", "7", "31", "SUN", "FEB", "+", "日"][..]), 1..5),
    ) {
        let (typed, mut fields) = (pieces.concat(), vec!["0", "0", "9", "*", "*", "*", "*"]);
        fields[field] = &typed;
        match build(&json!({"cron": fields[..6.max(field + 1)].join(" ")})) {
            Ok(timetable) => prop_assert!(timetable.describe().en.starts_with("At 09:00 ")),
            Err(problem) => prop_assert_eq!(problem.field.as_deref(), Some("cron")),
        }
    }
}
