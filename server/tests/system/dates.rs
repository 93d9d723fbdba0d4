//! Business dates, calendars and backfills.

use chrono::{Days, FixedOffset};
use fanfold_model::{BackfillDate, NamedCalendar, Page, Preview};

use crate::support::*;

fn backfill(shop: &Shop, request: Value) -> Vec<BackfillDate> {
    shop.post::<Page<BackfillDate>>("/apps/shop/jobs/job/backfill", request).items
}

fn dates_begun(shop: &Shop) -> Vec<String> {
    shop.ledger.of(TaskKind::Root, Event::Began).into_iter().map(|entry| entry.date).collect()
}

#[test]
fn every_task_sees_the_business_date_in_every_round() {
    let (shop, _worker) = Shop::staffed();
    let rule = json!({"business_date": {"offset": -1, "timezone": "Asia/Shanghai"}});
    let id = shop.launch(Script::sum(2).each([Step::fail("late").on_attempt(1)]), rule);
    let due = shop.ends(id, RunState::Failed).scheduled_at;
    shop.control(id, "retry", "");
    let yesterday = due.with_timezone(&FixedOffset::east_opt(8 * 3600).unwrap()).date_naive() - Days::new(1);
    assert_eq!(shop.succeeds_with(id, 3).business_date, yesterday);
    assert!(shop.ledger.entries().iter().all(|entry| entry.date == yesterday.to_string()));
}

#[test]
fn a_date_waits_until_the_previous_one_has_succeeded() {
    let (shop, _worker) = Shop::staffed();
    let script = Script::root([Step::fail("no file").on_date("2025-03-19").until(1)]);
    shop.define("job", script, json!({"mode": "single", "wait_for_previous_date": true}));
    let [earlier, later] = ["2025-03-19", "2025-03-20"].map(|date| shop.trigger("job", json!({"business_date": date})));
    shop.failure(earlier);
    let wait = shop.held_up_by(later, WaitReason::PreviousDate).waiting_for.unwrap();
    assert_mentions(&wait.text.en, &["2025-03-19"]);
    assert_eq!(wait.run, Some(earlier));
    shop.ledger.open(1);
    shop.control(earlier, "retry", "");
    shop.ends(later, RunState::Succeeded);
    assert_eq!(dates_begun(&shop), ["2025-03-19", "2025-03-19", "2025-03-20"]);
}

#[test]
fn a_backfill_goes_oldest_first_and_leaves_out_holidays_and_successes() {
    let (shop, _worker) = Shop::staffed();
    shop.put::<Value>("/calendars/bank", json!({"holidays": {"2025-03-19": "Audit"}}));
    shop.define("job", Script::sum(1), json!({"business_date": {"calendar": "bank"}, "overlap": {"limit": 5}}));
    shop.succeeds_with(shop.trigger("job", json!({"business_date": "2025-03-20"})), 1);

    let preview = backfill(&shop, json!({"from": "2025-03-17", "to": "2025-03-22", "preview": true}));
    let left_out = json!(Vec::from_iter(preview.iter().map(|date| date.left_out)));
    assert_eq!(left_out, json!([null, null, "holiday", "succeeded", null, "holiday"]));
    assert_eq!(shop.runs_of("job").len(), 1);
    for run in backfill(&shop, json!({"from": "2025-03-17", "to": "2025-03-22"})).iter().filter_map(|date| date.run) {
        shop.succeeds_with(run, 1);
    }
    assert_eq!(dates_begun(&shop), ["2025-03-20", "2025-03-17", "2025-03-18", "2025-03-21"]);
    assert_eq!(shop.ledger.most_at_once(|_| true), 1);
}

#[test]
fn a_backfill_stops_at_a_failure_unless_told_to_go_on() {
    let (shop, _worker) = Shop::staffed();
    shop.define("job", Script::root([Step::fail("no file").on_date("2025-03-19")]), json!({"mode": "single"}));
    let states = |goes_on: bool| {
        let dates =
            backfill(&shop, json!({"from": "2025-03-18", "to": "2025-03-20", "continue_after_failure": goes_on}));
        Vec::from_iter(dates.iter().filter_map(|date| date.run).map(|run| shop.ended(run).state.as_str()))
    };
    assert_eq!(states(false), ["succeeded", "failed", "skipped"]);
    assert_eq!(states(true), ["failed", "succeeded"]);
}

#[test]
fn an_imported_calendar_steers_a_schedule_and_cannot_be_deleted_while_used() {
    let shop = Shop::start();
    let imported: NamedCalendar =
        shop.post("/calendars/cn/import", "\u{feff}日期,名称\r\n2025/10/1,国庆节\r\n2025/10/2,国庆节\r\n");
    assert_eq!(imported.calendar.holidays.len(), 2);
    let read = shop.send("GET", "/calendars/cn", "").text;
    assert_eq!(shop.put::<NamedCalendar>("/calendars/cn", read), imported);

    let schedule = json!({"cron": "0 9 * * *", "timezone": "Asia/Shanghai", "calendar": "cn"});
    let request = json!({"schedule": schedule, "after": "2025-09-30T12:00:00+08:00", "count": 2});
    let preview: Preview = shop.post("/schedules/preview", request);
    assert_eq!(json!(preview.times), json!(["2025-10-03T01:00:00Z", "2025-10-06T01:00:00Z"]));
    shop.define("job", Script::default(), json!({"schedule": schedule}));
    assert_mentions(&shop.send("DELETE", "/calendars/cn", "").refused(409), &["shop/job"]);
    for path in ["/apps/shop/jobs/job", "/calendars/cn"] {
        assert_eq!(shop.send("DELETE", path, "").status, 204);
        shop.send("GET", path, "").refused(404);
    }
}

#[test]
fn nothing_rests_on_a_calendar_that_has_run_out_until_it_goes_on_for_good() {
    let (shop, _worker) = Shop::staffed();
    let mut calendar = json!({"holidays": {"2020-12-25": "Christmas"}});
    shop.put::<Value>("/calendars/bank", &calendar);
    let request = json!({"schedule": {"cron": "0 9 * * *", "calendar": "bank"}, "after": "2020-12-30T12:00:00Z"});
    let preview: Preview = shop.post("/schedules/preview", &request);
    assert_eq!(json!(preview.times), json!(["2020-12-31T09:00:00Z"]));
    assert_mentions(&preview.runs_out.unwrap().en, &["“bank”", "dates of 2021"]);

    shop.save_rule("all", json!({"failed": true}));
    let policies = json!({"schedule": {"delay": "1h"}, "business_date": {"offset": -1, "calendar": "bank"}});
    shop.define("job", Script::sum(1), policies);
    let tick = eventually("the tick raises an alert", || shop.alerts(&[]).pop()).run.unwrap();
    assert_mentions(&shop.failure(tick), &["“bank”", "backfill"]);
    let refusal = |path: &str, body: Value, status| shop.send("POST", path, body).refused(status);
    assert_mentions(&refusal("/apps/shop/jobs/job/runs", json!({}), 409), &["“bank”", "its business date"]);
    let range = json!({"from": "2020-12-31", "to": "2021-01-04"});
    assert_mentions(&refusal("/apps/shop/jobs/job/backfill", range.clone(), 400), &["“bank”", "include holidays"]);
    assert!(dates_begun(&shop).is_empty());
    shop.succeeds_with(shop.trigger("job", json!({"business_date": "2021-02-01"})), 1);

    calendar["never_runs_out"] = true.into();
    assert_eq!(shop.put::<NamedCalendar>("/calendars/bank", calendar).covers_until, None);
    for action in ["retry", "rerun"] {
        assert_mentions(&refusal(&format!("/runs/{tick}/{action}"), json!({}), 409), &["only a guess"]);
    }
    assert_eq!(shop.post::<Preview>("/schedules/preview", request).times.len(), 5);
    assert_eq!(backfill(&shop, range).iter().filter_map(|date| date.run).count(), 3);
    shop.succeeds_with(shop.trigger("job", ""), 1);
}
