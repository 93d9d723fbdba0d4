//! The rules that all routes share: errors, lists and how requests are read.

use std::io::{BufRead, BufReader};

use fanfold_model::Page;

use crate::support::*;

#[test]
fn every_route_refuses_an_unknown_parameter_field_or_namespace() {
    let shop = Shop::start();
    for (method, path) in shop.operations() {
        assert_mentions(&shop.send(&method, &format!("{path}?colour=red"), "").refused(400), &["colour"]);
        assert_mentions(&shop.send(&method, &format!("{path}?namespace=other"), "").refused(404), &["other"]);
        if matches!(method.as_str(), "POST" | "PUT") && !path.ends_with("/import") {
            let path = path.replace("runs/x", "runs/1").replace("subtasks/x", "subtasks/1-1");
            let reply = shop.send(&method, &format!("{path}?namespace=default"), json!({"colour": "red"}));
            assert_mentions(&reply.refused(400), &["colour"]);
        }
    }
}

#[test]
fn a_bad_job_is_refused_with_its_field_and_nothing_is_saved() {
    let shop = Shop::start();
    for (body, parts) in [
        ("", ["handler: ", "name the handler"]),
        ("[]", ["the body", "JSON object"]),
        (r#"{"handler": "a",}"#, ["the body", "column 17"]),
        (r#"{"handler": "a", "mode": "mapreduce"}"#, ["mode: ", "map_reduce"]),
        (r#"{"handler": "a", "retries": -1}"#, ["retries: ", "-1"]),
        (r#"{"handler": "a", "task_timeout": "30"}"#, ["task_timeout: ", "30s"]),
        (r#"{"handler": "a", "backoff": {"initial": "9999d"}}"#, ["backoff.initial: ", "30d"]),
        (r#"{"handler": "a", "routing": {"workers": ["a", 1]}}"#, ["routing.workers[1]: ", "string"]),
        (r#"{"handler": "a", "schedule": {"crn": "* * * * *"}}"#, ["schedule.crn: ", "`cron`"]),
        (r#"{"handler": "a", "schedule": {"cron": "0 0 0 31 2 ?"}}"#, ["schedule.cron: ", ""]),
        (r#"{"handler": "a", "schedule": {"at": "2025-03-20 09:00"}}"#, ["schedule.at: ", "+08:00"]),
        (r#"{"handler": "a", "business_date": {"calendar": "none"}}"#, ["business_date.calendar: ", "none"]),
    ] {
        assert_mentions(&shop.send("PUT", "/apps/shop/jobs/job", body).refused(400), &parts);
    }
    assert_eq!(shop.get::<Value>("/jobs"), json!({"items": [], "total": 0, "next": null}));
}

#[test]
fn every_other_error_is_a_problem_document_too() {
    let shop = Shop::start();
    for (method, path, status, part) in [
        ("GET", "", 404, "openapi.json"),
        ("GET", "/run", 404, "/api/v1/run"),
        ("GET", "/runs/zzz", 404, "zzz"),
        ("GET", "/runs/ffff/logs", 404, "ffff"),
        ("GET", "/subtasks/1-0", 404, "1-0"),
        ("GET", "/apps/absent/workers", 404, "absent"),
        ("GET", "/apps/%FF", 400, "UTF-8"),
        ("POST", "/apps/shop/jobs/absent/runs", 404, "absent"),
        ("GET", "/runs/1/stop", 405, "GET"),
        ("GET", "/runs?limit=1001", 400, "limit: "),
        ("GET", "/apps?limit=0", 400, "limit: "),
        ("GET", "/runs?state=done", 400, "succeeded"),
        ("GET", "/runs?cursor=nonsense", 400, "cursor: "),
        ("GET", "/runs/1/subtasks?run=2", 400, "run: "),
        ("GET", "/runs/1?wait=61m", 400, "wait: "),
    ] {
        assert_mentions(&shop.send(method, path, "").refused(status), &[part]);
    }
    assert_mentions(&shop.send("POST", "/apps", json!({"name": "shop"})).refused(409), &["shop"]);
    let sized = |bytes: usize| {
        shop.send("PUT", "/apps/shop/jobs/job", format!(r#"{{"handler": "a", "params": "{}"}}"#, "x".repeat(bytes)))
    };
    assert_mentions(&sized(2 << 20).refused(413), &["params: ", "1048576"]);
    assert_mentions(&sized(20 << 20).refused(413), &["4194304"]);
}

#[test]
fn a_job_that_was_read_can_be_sent_back_or_copied() {
    let shop = Shop::start();
    let config = json!({"mode": "sharded", "handler": "a", "shards": "0=a,1=b", "schedule": {"every": "1h"}});
    let without_history = |mut job: Value| {
        job.as_object_mut()
            .unwrap()
            .retain(|field, _| !["name", "version", "updated_at", "status"].contains(&&**field));
        job
    };
    shop.save_job("对账", config);
    let read: Value = shop.get("/apps/shop/jobs/对账");
    assert_eq!(json!([read["app"], read["name"], read["version"], read["handler"]]), json!(["shop", "对账", 1, "a"]));
    for name in ["对账", "copy"] {
        assert_eq!(without_history(shop.save_job(name, &read)), without_history(read.clone()));
    }
    shop.send("PUT", "/apps/shop/jobs/copy?if_version=0", &read).refused(409);
    assert_eq!(shop.save_job("copy?if_version=1", json!({"handler": "b"}))["version"], 2);
    shop.send("PUT", "/apps/shop/jobs/copy?if_version=1", &read).refused(409);
}

#[test]
fn every_list_pages_to_its_end_without_gap_or_repeat() {
    let shop = Shop::start();
    let _workers = ["a", "b", "c"].map(|name| shop.worker(name, 1));
    let mut id = RunId::default();
    for name in ["a", "b", "c"] {
        shop.add_app(name);
        shop.put::<Value>(&format!("/calendars/{name}"), "");
        shop.define(name, Script::default(), json!({}));
        id = shop.succeeds_with(shop.orders(json!({"count": 3})), 6).id;
    }
    let (subtasks, logs) = (format!("/runs/{id}/subtasks"), format!("/runs/{id}/logs"));
    let lists = [("/apps", 4), ("/apps/shop/workers", 3), ("/calendars", 3), ("/jobs", 4), ("/apps/shop/jobs", 4)];
    for (list, total) in [lists, [("/runs", 3), ("/subtasks", 9), ("/logs", 9), (&subtasks, 3), (&logs, 3)]].concat() {
        let identity = |item: &Value| item.get("id").unwrap_or(&item["name"]).clone();
        let mut page: Page<Value> = shop.page(list, &[("limit", "2")]);
        assert_eq!((page.items.len(), page.total), (2, Some(total)), "{list}");
        let mut paged = Vec::from_iter(page.items.iter().map(identity));
        while let Some(cursor) = page.next {
            page = shop.page(list, &[("limit", "2"), ("cursor", &cursor)]);
            paged.extend(page.items.iter().map(identity));
        }
        assert_eq!(paged, Vec::from_iter(shop.all(list, &[]).iter().map(identity)), "{list}");
        assert_eq!(paged.len() as u64, total, "{list}");
    }
}

#[test]
fn history_is_filtered_by_time_and_outlives_its_job() {
    let (shop, _worker) = Shop::staffed();
    let [older, newer] = [(); 2].map(|()| shop.succeeds_with(shop.orders(json!({"sleep_ms": 2})), 210));
    assert_eq!(shop.send("DELETE", "/apps/shop/jobs/orders", "").status, 204);
    // The plus is left unescaped, as people send it.
    let between = newer.created_at.with_timezone(&chrono::FixedOffset::east_opt(8 * 3600).unwrap()).to_rfc3339();
    for (bound, run) in [("from", newer), ("to", older)] {
        let page: Page<Run> = shop.get(&format!("/runs?app=shop&job=orders&state=succeeded&{bound}={between}"));
        assert_eq!(Vec::from_iter(page.items.iter().map(|run| run.id)), [run.id]);
    }
}

#[test]
fn a_wait_ends_with_the_live_run_and_a_change_is_announced() {
    let shop = Shop::start();
    let id = shop.orders(json!({}));
    assert_eq!(shop.get::<Run>(&format!("/runs/{id}?wait=50ms")).state, RunState::Queued);
    let events = shop.request("GET", &format!("/changes?run={id}")).send().unwrap();
    shop.control(id, "stop", "");
    assert_eq!(BufReader::new(events).lines().next().unwrap().unwrap(), "data: changed");
}
