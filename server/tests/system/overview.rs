//! The overview, the activity, the search over everything, and bulk actions.

use fanfold_model::{Activity, BulkReport, Found, Kind, Lookback, Overview, Totals, Trouble};

use crate::support::*;

/// An overview does not wait long for an owner that is in a slow commit.
fn answered(shop: &Shop, path: &str) -> Overview {
    let is_whole = |overview: &Overview| overview.attention.iter().all(|it| it.trouble != Trouble::Unreachable);
    eventually("the owner answers", || Some(shop.get::<Overview>(path)).filter(is_whole))
}

fn troubles(shop: &Shop) -> Vec<(Trouble, String)> {
    let attention = answered(shop, "/overview").attention;
    attention.into_iter().map(|concern| (concern.trouble, concern.name.unwrap_or_default())).collect()
}

/// It must be the same however far back it goes.
fn total(shop: &Shop) -> Totals {
    let totals = Vec::from_iter(Lookback::ALL.iter().map(|since| {
        let activity: Activity = shop.get(&format!("/activity?since={since}"));
        assert_eq!(activity.periods.iter().map(|period| period.totals.runs()).sum::<i64>(), activity.total.runs());
        activity.total
    }));
    assert!(totals.iter().all(|total| *total == totals[0]), "{totals:?}");
    totals[0]
}

#[test]
fn a_failure_is_shown_across_a_restart_and_counted_once_when_it_is_retried() {
    let (mut shop, worker) = Shop::staffed();
    assert!(!shop.get::<Overview>("/overview").has_runs);
    let id = shop.launch(Script::sum(5).each([Step::fail("no stock").on_attempt(1).only([2])]), json!({}));
    shop.failure(id);
    shop.restart();
    shop.connected(&worker);

    let overview = answered(&shop, "/overview");
    let [failure] = &overview.attention[..] else { panic!("{overview:?}") };
    assert_eq!(
        (failure.run, failure.state, &*failure.cause.en),
        (Some(id), Some(RunState::Failed), "1 of 5 subtasks failed")
    );
    assert_eq!((overview.workers, overview.jobs, overview.has_runs), (1, 1, true));
    assert_eq!(total(&shop), Totals { failed: 1, subtasks_succeeded: 4, subtasks_failed: 1, ..Totals::default() });

    shop.control(id, "retry", "{}");
    shop.ends(id, RunState::Succeeded);
    assert_eq!(troubles(&shop), []);
    assert_eq!(total(&shop), Totals { succeeded: 1, subtasks_succeeded: 5, subtasks_failed: 1, ..Totals::default() });
}

#[test]
fn approvals_waiting_runs_and_next_ticks_are_shown_for_their_application_alone() {
    let shop = Shop::start();
    shop.save_job("sweep", json!({"mode": "single", "handler": "sweep", "schedule": {"every": "24h"}}));
    assert_eq!(troubles(&shop), [(Trouble::Unserved, "sweep".to_owned())]);
    shop.trigger("sweep", "");
    shop.draw("release", json!([{"name": "sign", "approval": "Release it?"}]));
    let release = shop.start_flow("release", "");

    let overview = answered(&shop, "/overview?app=shop");
    let approval = &overview.attention[0];
    assert_eq!((approval.kind, approval.run, &*approval.cause.en), (Kind::Workflow, Some(release), "Release it?"));
    assert_eq!((overview.attention.len(), overview.queued, &*overview.next[0].name), (2, 1, "sweep"));

    shop.add_app("other");
    assert_eq!(answered(&shop, "/overview?app=other"), Overview { applications: 1, ..Overview::default() });
    assert_mentions(&shop.send("GET", "/activity?since=1y", "").refused(400), &["since", "15m, 1h, 24h, 7d"]);
    shop.send("GET", "/overview?app=none", "").refused(404);
}

#[test]
fn one_search_finds_jobs_ids_labels_and_lines_with_failures_first() {
    let (shop, _worker) = Shop::staffed();
    let [failed, _] = [json!({"fail": [10]}), json!({})].map(|params| shop.ended(shop.orders(params)).id);
    let search = |q: &str| -> Found { Reply::to(shop.request("GET", "/search").query(&[("q", q)])).ok() };

    let found = search(" cus0010 ");
    assert_eq!(found.labels, ["户名=CUS0010"]);
    assert_eq!(Vec::from_iter(found.subtasks.iter().map(|it| it.state)), [TaskState::Failed, TaskState::Succeeded]);
    assert_eq!(search("divide by").logs[0].run, failed);
    assert_eq!(search("RDER").jobs[0].name, "orders");
    assert_eq!(
        search(&failed.to_string()).run.map(|run| (run.state, run.of.name)),
        Some((RunState::Failed, "orders".into()))
    );
    assert_eq!(search(&format!("{failed}-10")).subtasks[0].id, found.subtasks[0].id);
    for nothing in ["", "%", "\0", "ffff-1", "7fffffffffff0001"] {
        assert_eq!(search(nothing), Found::default(), "{nothing}");
    }
}

fn refusals(report: &BulkReport) -> Vec<String> {
    report.refused.iter().map(|refused| format!("{}: {}", refused.item, refused.cause.en)).collect()
}

#[test]
fn a_bulk_action_on_jobs_does_what_it_can_and_names_the_rest() {
    let shop = Shop::start();
    for job in ["a", "b"] {
        shop.save_job(job, json!({"mode": "single", "handler": "absent"}));
    }
    shop.draw("flow", json!([{"name": "b", "job": "b"}]));
    let act = |action: &str, names: &[&str]| -> BulkReport {
        let request = shop.request("POST", "/bulk/jobs").header("idempotency-key", "once");
        Reply::to(request.body(json!({"action": action, "names": names}).to_string())).ok()
    };

    let disabled = act("disable", &["shop/a", "shop/c", "b", "shop/a"]);
    assert_eq!(disabled.done, ["shop/a"]);
    assert_eq!(refusals(&disabled), ["shop/c: there is no job “c”", "b: write it as application/name"]);
    assert_eq!(
        ["a", "b"].map(|job| shop.get::<Value>(&format!("/apps/shop/jobs/{job}"))["enabled"] == true),
        [false, true]
    );

    for _ in 0..2 {
        assert_eq!(act("run", &["shop/a", "shop/b"]).done.len(), 2);
    }
    assert_eq!([shop.runs_of("a").len(), shop.runs_of("b").len()], [1, 1]);

    let deleted = act("delete", &["shop/b", "shop/a"]);
    assert_eq!(deleted.done, ["shop/a"]);
    assert_mentions(&refusals(&deleted)[0], &["shop/b", "flow"]);
    let too_many = json!({"action": "enable", "names": vec!["shop/b"; 1001]});
    assert_mentions(&shop.send("POST", "/bulk/jobs", too_many).refused(400), &["names", "1 to 1000"]);
}

#[test]
fn a_bulk_action_stops_and_retries_runs() {
    let (shop, _worker) = Shop::staffed();
    let (done, live) = (shop.ended(shop.orders(json!({}))).id, shop.launch(Script::root([Gate(1)]), json!({})));
    let act = |action: &str| -> BulkReport { shop.post("/bulk/runs", json!({"action": action, "ids": [done, live]})) };

    let stopped = act("stop");
    assert_eq!((&stopped.done[..], &stopped.refused[0].item), (&[live.to_string()][..], &done.to_string()));
    shop.ends(live, RunState::Stopped);
    assert_eq!(act("retry").done, [live.to_string()]);
    assert_eq!(shop.run(live).round, 2);
}
