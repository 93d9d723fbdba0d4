//! What leaves an entry, and what does not.

use std::collections::BTreeSet;

use fanfold_model::{ActorKind, AuditAction, JobConfig, Mode, Subject};
use fanfold_worker::Worker;

use super::*;

#[test]
fn a_jobs_life_is_told_with_its_reasons() {
    let shop = Shop::start();
    shop.save_job("pay?reason=新任务", json!({"handler": "a"}));
    shop.save_job("pay", json!({"handler": "b", "retries": 2}));
    shop.post::<Value>("/apps/shop/jobs/pay/disable?reason=audit%00week", "");
    let id = shop.trigger("pay", json!({"business_date": "2025-03-20"}));
    shop.control(id, "pause", "");
    shop.control(id, "throttle", json!({"per_run": 3}));
    assert_eq!(shop.control(id, "stop?reason=wrong+day", "").notes[2].reason, "wrong day");
    shop.control(id, "mark-succeeded?reason=passed+over", json!({"reason": "paid by hand"}));
    shop.control(id, "rerun", "");
    shop.post::<Value>("/apps/shop/jobs/pay/backfill", json!({"from": "2025-01-01", "to": "2025-01-03"}));
    shop.send("DELETE", "/apps/shop/jobs/pay?reason=retired", "");
    assert_eq!(
        shop.story("pay"),
        [
            "create version=1 - 新任务",
            "change changed=handler, retries version=2",
            "disable version=3 - audit\u{1}week",
            "trigger business_date=2025-03-20",
            "pause",
            "throttle per_run=3",
            "stop - wrong day",
            "mark_succeeded - paid by hand",
            &format!("trigger business_date=2025-03-20 rerun_of={id}"),
            "backfill count=3 dates=2025-01-01 – 2025-01-03",
            "delete - retired",
        ]
    );
    let stop = &shop.trail(&[("action", "stop")])[0];
    assert_eq!((stop.actor_kind, stop.subject, stop.run), (ActorKind::Token, Subject::Job, Some(id)));
    assert_eq!((stop.actor.as_str(), stop.app.as_deref()), ("admin", Some("shop")));
}

#[test]
fn repairs_and_approvals_name_their_subtask_or_node() {
    let (shop, _worker) = Shop::staffed();
    let id = shop.orders(json!({"fail": [10]}));
    shop.ends(id, RunState::Failed);
    shop.control(id, "retry", json!({"label_exact": "order=id_10"}));
    shop.ends(id, RunState::Failed);
    shop.post::<Run>(&format!("/subtasks/{id}-10/skip"), json!({"reason": "refunded"}));
    let repairs = ["retry count=1 label_exact=order=id_10".to_owned(), format!("skip subtask={id}-10 - refunded")];
    assert_eq!(shop.story("orders")[2..], repairs);

    shop.save_job("a", json!({"handler": "chain-a"}));
    let nodes = json!([{"name": "ask", "approval": "Pay?"}, {"name": "pay", "job": "a", "after": ["ask"]}]);
    shop.draw("flow", nodes);
    let flow = shop.start_flow("flow", "");
    shop.post::<Value>(&format!("/workflow-runs/{flow}/nodes/ask/approve"), json!({"comment": "checked"}));
    assert_eq!(shop.flow_ended(flow).state, RunState::Succeeded);
    assert_eq!(shop.story("flow"), ["create version=1", "trigger", "approve node=ask - checked"]);
    assert_eq!(shop.story("a"), ["create version=1"]);
}

#[test]
fn what_is_refused_repeated_or_scheduled_leaves_no_entry() {
    let shop = Shop::start();
    let ticking = json!({"handler": "a", "schedule": {"every": "1s"}});
    for _ in 0..2 {
        shop.save_job("pay", &ticking);
        shop.put::<Value>("/calendars/days", "");
        shop.put::<Value>("/apps/shop/limits", json!({"max_runs": 5}));
    }
    let ids = std::thread::scope(|scope| {
        [(); 8].map(|()| scope.spawn(|| shop.try_trigger("pay", "once").unwrap())).map(|thread| thread.join().unwrap())
    });
    shop.control(ids[0], "stop", "");
    shop.control(ids[0], "stop", "");
    shop.send("POST", &format!("/runs/{}/pause", ids[0]), "").refused(409);
    shop.send("PUT", "/apps/shop/jobs/pay", json!({"priority": 99})).refused(400);
    shop.send("POST", &format!("/apps/shop/jobs/pay/runs?reason={}", "x".repeat(3000)), "").refused(413);
    let preview = json!({"from": "2025-01-01", "to": "2025-01-03", "preview": true});
    shop.post::<Value>("/apps/shop/jobs/pay/backfill", preview);
    until("it has ticked", || shop.runs_of("pay").len() > 1);
    assert_eq!(shop.story("pay"), ["create version=1", "trigger", "stop"]);
    assert_eq!(shop.story("days"), ["create version=1"]);
    assert_eq!(shop.story("shop"), ["create", "change max_runs=5"]);
}

#[test]
fn after_a_crash_each_run_has_its_entry_and_each_entry_its_run() {
    let mut shop = Shop::start();
    shop.save_job("pay", json!({"handler": "absent"}));
    let client = fanfold_testbed::Client::clone(&shop);
    std::thread::scope(|scope| {
        for thread in 0..4 {
            let client = &client;
            scope.spawn(move || {
                (0..2000).all(|number| client.try_trigger("pay", &format!("{thread}-{number}")).is_some())
            });
        }
        until("some have started", || client.page::<Run>("/runs", &[("limit", "1")]).total >= Some(50));
        shop.process.kill();
    });
    shop.restart();
    let audited = Vec::from_iter(shop.trail(&[("action", "trigger")]).iter().filter_map(|entry| entry.run));
    assert_eq!(audited, Vec::from_iter(shop.runs_of("pay").iter().map(|run| run.id)));
}

#[test]
fn a_worker_is_named_for_what_it_declares_and_triggers() {
    let (shop, runtime) = (Shop::start(), tokio::runtime::Runtime::new().unwrap());
    let worker = Worker::new(&shop.url, &shop.key).name("east").single_fn("idle", |_, (): ()| async { Ok(()) });
    let worker = worker.declare("idle", JobConfig::new(Mode::Single, "idle"));
    let client = worker.client();
    runtime.spawn(worker.run_until(std::future::pending::<()>()));
    runtime.block_on(client.trigger("idle", ())).unwrap();
    let entries = shop.trail(&[("name", "idle")]);
    assert_eq!(Vec::from_iter(entries.iter().map(|entry| entry.action)), [AuditAction::Create, AuditAction::Trigger]);
    assert!(entries.iter().all(|entry| entry.actor_kind == ActorKind::Worker && entry.actor.starts_with("east")));

    shop.post::<Value>(&format!("/apps/shop/workers/{}/drain", shop.workers()[0].id), json!({"draining": true}));
    assert_eq!(shop.story(&entries[0].actor), ["drain"]);
}

#[test]
fn no_secret_enters_the_trail() {
    let shop = Shop::start();
    shop.save_job("call", calling("a?token=hush-url", "hush-one"));
    shop.save_job("call", calling("a?token=hush-url", "hush-two"));
    shop.trigger("call", json!({"params": {"password": "hush-params"}}));
    shop.post::<Value>("/users", json!({"name": "mei", "password": "hush-password"}));
    let key = shop.post::<Value>("/apps/shop/key", "")["worker_key"].as_str().unwrap().to_owned();
    let stored = shop.sql("SELECT actor || name || details || reason FROM audit_entries");
    assert!(stored.contains("http") && !stored.contains("hush") && !stored.contains(&key), "{stored}");
}

#[test]
fn entries_made_in_one_instant_are_all_kept() {
    let shop = Shop::start();
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| (0..10).for_each(|_| assert_eq!(shop.send("GET", "/audit.csv?name=none", "").status, 200)));
        }
    });
    assert_eq!(BTreeSet::from_iter(shop.trail(&[("action", "export")]).into_iter().map(|entry| entry.id)).len(), 80);
}

#[test]
fn the_trail_outlives_its_runs_unless_it_has_a_period_of_its_own() {
    let [keeping, forgetting] = ["--keep-failures", "--keep-audit"].map(|period| {
        let mut shop = Shop::start();
        shop.save_job("pay", json!({"handler": "absent"}));
        shop.control(shop.trigger("pay", ""), "stop", "");
        // Any sooner, the run might be gone before the reply to its stop has read it.
        shop.launch.args([period, "1s"]);
        shop.restart();
        shop
    });
    until("the run is gone", || keeping.runs_of("pay").is_empty());
    assert_eq!(keeping.story("pay"), ["create version=1", "trigger", "stop"]);
    until("the entries are gone", || forgetting.trail(&[]).is_empty());
    assert_eq!(forgetting.get::<Value>("/apps/shop/jobs/pay/versions")["items"][0]["actor"], "admin");
}
