use std::collections::BTreeSet;

use chrono::{SubsecRound, TimeDelta, Utc};
use fanfold_model::{Alert, AlertKind, DateTime};

use super::Receivers;
use crate::support::*;

#[test]
fn rules_that_meet_one_failure_share_its_alert_and_a_repair_is_a_recovery() {
    let receivers = Receivers::start();
    let shop = receivers.shop();
    let _worker = shop.worker("one", 8);
    shop.save_channel("hook", &receivers.post_channel("webhook"));
    shop.define("job", Script::sum(20).each([Step::fail("no funds").only(5..=9).on_attempt(1)]), json!({}));
    shop.save_rule("all", json!({"failed": true, "channels": ["hook"]}));
    shop.save_rule("one", json!({"job": "job", "failed": true, "recovered": true, "channels": ["hook"]}));
    shop.save_rule("off", json!({"failed": true, "enabled": false}));

    let run = shop.trigger("job", "");
    assert_eq!(receivers.nth("webhook", 0).body["total"], 1);
    shop.control(run, "retry", "");
    assert_mentions(&receivers.nth("webhook", 1).text, &["Recovered: shop/job"]);
    let [failed, recovered] = &shop.alerts(&[("app", "shop"), ("job", "job")])[..] else { panic!("not two alerts") };
    assert_eq!((&failed.rules, recovered.kind), (&vec!["one".to_owned(), "all".to_owned()], AlertKind::Recovered));
    let labels = Vec::from_iter(failed.failures.iter().map(|failure| failure.labels["agency"].as_str()));
    assert_eq!(labels, ["5", "6", "7"]);
}

#[test]
fn a_workflows_alert_names_the_failing_subtask_of_its_node_at_any_depth() {
    let (shop, _worker) = Shop::staffed();
    shop.define("job", Script::sum(3).each([Step::fail("no funds").only([2])]), json!({}));
    shop.draw("inner", json!([{"name": "step", "job": "job"}]));
    shop.draw("daily", json!([{"name": "settle", "workflow": "inner"}]));
    shop.save_rule("daily", json!({"workflow": "daily", "failed": true}));
    let run = shop.start_flow("daily", "");
    let alert = shop.await_alert("failed");
    assert_eq!((alert.workflow.as_deref(), alert.url), (Some("daily"), format!("{}/workflow-runs/{run}", shop.url)));
    assert_mentions(&alert.cause.en, &["settle"]);
    assert_eq!((alert.failures[0].labels["agency"].as_str(), shop.alerts(&[]).len()), ("2", 1));
}

/// Gives each job a deadline in a few seconds, for a success within the last hour.
fn set_deadline(shop: &Shop, jobs: &[&str]) -> DateTime {
    let clock = |time: DateTime| time.format("%H:%M:%S").to_string();
    let is_set_in_time = |due: &DateTime| {
        let deadline = json!({"time": clock(*due), "since": clock(*due - TimeDelta::hours(1))});
        for job in jobs {
            shop.save_rule(job, json!({"job": job, "not_succeeded_by": deadline}));
        }
        Utc::now() < *due
    };
    // On a busy machine a deadline may pass before it is saved.
    (1..20).map(|tries| Utc::now().trunc_subsecs(0) + TimeDelta::seconds(3 * tries)).find(is_set_in_time).unwrap()
}

#[test]
fn a_deadline_alerts_once_for_the_job_that_has_not_succeeded() {
    let (mut shop, _worker) = Shop::staffed();
    shop.define("done", Script::default(), json!({}));
    shop.define("late", Script::default(), json!({}));
    shop.ends(shop.trigger("done", ""), RunState::Succeeded);
    let due = set_deadline(&shop, &["done", "late"]);
    let alert = eventually("the deadline passes", || shop.alerts(&[]).pop().filter(|alert| alert.time >= due));
    assert_eq!((alert.kind, alert.url), (AlertKind::NotSucceeded, format!("{}/jobs/shop/late", shop.url)));
    let raised = shop.alerts(&[]);
    shop.restart();
    shop.round_trip();
    assert_eq!(shop.alerts(&[]), raised);
    assert!(raised.iter().all(|alert| alert.job.as_deref() == Some("late")));
}

#[test]
fn the_success_of_an_earlier_business_date_does_not_meet_a_deadline() {
    let (shop, _worker) = Shop::staffed();
    let script = Script::root([Step::fail("no file").until(1)]);
    shop.define("job", script, json!({"mode": "single", "schedule": {"every": "1s"}, "overlap": {"limit": 100}}));
    let earlier = json!({"business_date": "2025-03-20", "params": Script::default()});
    shop.ends(shop.trigger("job", earlier), RunState::Succeeded);
    until("a tick has fallen", || shop.runs_of("job").len() > 1);
    set_deadline(&shop, &["job"]);
    assert_eq!(shop.await_alert("not_succeeded").job.as_deref(), Some("job"));
}

#[test]
fn a_workflow_lacks_a_worker_at_any_depth_and_in_any_application() {
    let (shop, _worker) = Shop::staffed();
    shop.post::<Value>("/apps", json!({"name": "bank"}));
    for job in ["near", "far"] {
        shop.save_job(job, json!({"handler": "absent"}));
    }
    let flow = |path: &str, nodes: Value| shop.put::<Value>(&format!("/apps/{path}"), json!({"nodes": nodes}));
    flow("shop/workflows/inner", json!([{"name": "a", "job": "near"}]));
    flow("bank/workflows/relay", json!([{"name": "a", "app": "shop", "job": "far"}]));
    let nodes = json!([{"name": "a", "workflow": "inner"}, {"name": "b", "app": "bank", "workflow": "relay"}]);
    flow("shop/workflows/daily", nodes);
    shop.save_rule("daily", json!({"workflow": "daily", "no_worker_for": "1s", "recovered": true}));
    let subjects = |kind| {
        let alerts = shop.alerts(&[("kind", kind)]).into_iter();
        BTreeSet::from_iter(alerts.filter_map(|alert| alert.job.or(alert.workflow)))
    };
    until("both are told", || subjects("no_worker") == ["daily", "near"].map(String::from).into());
    shop.define("far", Script::default(), json!({}));
    assert_eq!(shop.await_alert("recovered").workflow.as_deref(), Some("daily"));
}

#[test]
fn a_link_has_the_public_address_and_the_namespace_whose_channels_go_with_it() {
    let receivers = Receivers::start();
    let mut shop = receivers.shop();
    shop.launch.args(["--public-url", "https://example.com/jobs/"]);
    shop.restart();
    for namespace in ["east", "west"] {
        shop.post::<Value>("/namespaces", json!({"name": namespace}));
        shop.put::<Value>(&format!("/channels/hook?namespace={namespace}"), receivers.post_channel("webhook"));
    }
    shop.post::<Value>("/apps?namespace=east", json!({"name": "清算"}));
    shop.put::<Value>(
        "/alert-rules/x?namespace=east",
        json!({"app": "清算", "no_worker_for": "1s", "channels": ["hook"]}),
    );
    let message = receivers.nth("webhook", 0).body;
    let url = "https://example.com/jobs/in/east/applications/%E6%B8%85%E7%AE%97";
    assert_eq!(
        [&message["namespace"], &message["alerts"][0]["kind"], &message["alerts"][0]["url"]],
        ["east", "no_worker", url]
    );
    assert_eq!(["east", "west"].map(|name| shop.all::<Alert>("/alerts", &[("namespace", name)]).len()), [1, 0]);

    assert_eq!(shop.send("DELETE", "/namespaces/west", "").status, 204);
    shop.post::<Value>("/namespaces", json!({"name": "west"}));
    shop.send("GET", "/channels/hook?namespace=west", "").refused(404);
}

#[test]
fn a_rule_names_only_what_exists_and_keeps_it_from_being_deleted() {
    let receivers = Receivers::start();
    let shop = receivers.shop();
    for (mut rule, words) in [
        (json!({"recovered": true}), "at least one condition"),
        (json!({"failed": true, "job": "typo"}), "job: there is no job"),
        (json!({"failed": true, "channels": ["typo"]}), "channels: there is no channel"),
        (json!({"failed_in_a_row": 1}), "failed_in_a_row"),
        (json!({"not_succeeded_by": {"time": "6 pm"}}), "not_succeeded_by.time"),
        (json!({"not_succeeded_by": {"time": "6:30", "timezone": "Mars"}}), "not_succeeded_by.timezone"),
        (json!({"not_succeeded_by": {"time": "6:30", "calendar": "typo"}}), "not_succeeded_by.calendar"),
        (json!({"faild": true}), "faild"),
    ] {
        rule["app"] = "shop".into();
        assert_mentions(&shop.send("PUT", "/alert-rules/x", rule).refused(400), &[words]);
    }
    shop.put::<Value>("/calendars/exchange", "");
    shop.save_job("job", json!({"handler": "absent"}));
    shop.save_channel("hook", &receivers.post_channel("webhook"));
    shop.save_rule(
        "x",
        json!({"job": "job", "channels": ["hook"], "not_succeeded_by": {"time": "０６：３０", "calendar": "exchange"}}),
    );
    let read: Value = shop.get("/alert-rules/x");
    assert_eq!(shop.put::<Value>("/alert-rules/x", &read), read);
    for path in ["/channels/hook", "/calendars/exchange", "/apps/shop/jobs/job"] {
        assert_mentions(&shop.send("DELETE", path, "").refused(409), &["alert rules x"]);
    }
    for path in ["/alert-rules/x", "/channels/hook", "/calendars/exchange", "/apps/shop/jobs/job"] {
        assert_eq!(shop.send("DELETE", path, "").status, 204);
    }
}
