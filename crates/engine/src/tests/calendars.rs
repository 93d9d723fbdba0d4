use std::sync::Arc;

use fanfold_model::{
    AttemptState, Backfill, Calendar, Control, DateRule, JobConfig, Mode, ROOT, RunState, Schedule, Selection,
};

use super::rig::{JOB, Rig};

fn set_holidays(rig: &mut Rig, dates: &[&str]) {
    let holidays = dates.iter().map(|date| (date.parse().unwrap(), String::new())).collect();
    rig.turn(|engine| engine.set_calendar("bank", Some(Arc::new(Calendar { holidays, ..Calendar::default() }))));
}

/// On the last day that the calendar covers, a Wednesday, before the tick.
fn settlement(offset: i32) -> Rig {
    let (mut rig, calendar) = (Rig::at("2025-12-31T00:00:00Z"), Some("bank".to_owned()));
    set_holidays(&mut rig, &["2025-12-25"]);
    let schedule = Schedule { cron: Some("0 2 * * *".to_owned()), calendar: calendar.clone(), ..Schedule::default() };
    let config = JobConfig {
        schedule: Some(schedule),
        business_date: DateRule { offset, calendar, timezone: None },
        wait_for_previous_date: true,
        run_retries: 1,
        ..JobConfig::new(Mode::Single, "work")
    };
    rig.save(JOB, config);
    rig.connect(1);
    rig.wait("3h");
    let root = rig.take_only(ROOT);
    rig.end(root, AttemptState::Succeeded, "1");
    rig
}

#[test]
fn beyond_the_calendar_every_days_tick_fails_at_once_and_a_guessed_date_never_executes() {
    let mut rig = settlement(-1);
    rig.wait("3d");
    let [_, thursday, friday, saturday] = &Vec::from_iter(rig.memory.runs.values().cloned())[..] else {
        panic!("not a run for each day")
    };
    assert!([thursday, friday, saturday].iter().all(|run| run.state == RunState::Failed) && rig.take().is_empty());
    assert_eq!(
        saturday.detail.error.as_ref().unwrap().en,
        "the calendar “bank” does not say whether 2026-01-03 is a working day. Add the dates of 2026 to it, and backfill what should have run"
    );
    assert_eq!(rig.engine.overview("shop", rig.now.wall).attention[0].count, 3);

    let (stored, retry) = (rig.memory.stored_run(friday.id), Control::Retry(Selection::default()));
    let refusal = rig.turn(|engine| {
        engine.recall(stored);
        engine.control(friday.id, retry.clone(), None, "admin")
    });
    assert!(refusal.unwrap_err().text.en.contains("only a guess"));
    // Thursday's T-1 is a day that the calendar knows.
    rig.control(thursday.id, retry);
    assert_eq!(rig.take_only(ROOT).1.run, thursday.id);
}

#[test]
fn a_date_that_turns_out_to_be_a_holiday_is_not_waited_for_and_a_working_day_is() {
    for (holidays, state) in
        [(["2026-01-01", "2026-05-01"], RunState::Running), (["2026-04-01", "2026-05-01"], RunState::Queued)]
    {
        let mut rig = settlement(0);
        rig.wait("1d");
        set_holidays(&mut rig, &holidays);
        rig.wait("1d");
        assert_eq!(rig.memory.runs.values().last().unwrap().state, state);
    }
}

#[test]
fn a_backfill_has_the_dates_that_the_schedule_would_have_given() {
    for (counts_working_days, zone, expected) in [
        (true, None, &[15, 16, 17, 18, 19][..]),
        (false, None, &[15, 16, 17, 18, 21]),
        (false, Some("utc"), &[15, 16, 17, 18, 21]),
        (false, Some("Asia/Shanghai"), &[15, 16, 17, 18, 19, 20, 21]),
    ] {
        let mut rig = settlement(-1);
        let mut config = rig.engine.job(JOB).unwrap().version.config.clone();
        config.business_date.calendar.take_if(|_| !counts_working_days);
        config.business_date.timezone = zone.map(str::to_owned);
        rig.save(JOB, config);
        let monday_to_sunday: Backfill =
            serde_json::from_str(r#"{"from": "2025-12-15", "to": "2025-12-21", "preview": true}"#).unwrap();
        let dates = rig.turn(|engine| engine.backfill(JOB, monday_to_sunday, &[])).unwrap();
        let days = dates.iter().filter(|date| date.left_out.is_none()).map(|date| chrono::Datelike::day(&date.date));
        assert_eq!(Vec::from_iter(days), expected);
    }
}
