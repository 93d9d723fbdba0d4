//! What an operator's tools read: metrics and JSON logs.

use fanfold_testbed::{Server, TOKEN};

use crate::support::*;

const SCRAPER: &str = "the-token-of-the-scraper";

fn scrape(shop: &Shop, token: &str) -> Reply {
    Reply::to(shop.http.get(format!("{}/metrics", shop.url)).bearer_auth(token))
}

#[track_caller]
fn value(shop: &Shop, series: &str) -> f64 {
    let series = format!("fanfold_{} ", series.replace("SHOP", r#"namespace="default",application="shop""#));
    // A scrape leaves out the gauges of an owner that is busy for long.
    eventually(&series, || scrape(shop, SCRAPER).text.lines().find_map(|line| line.strip_prefix(&series)?.parse().ok()))
}

fn watched_shop() -> Shop {
    Shop::with(&["--metrics-token", SCRAPER])
}

#[test]
fn runs_and_subtasks_are_counted_once_for_each_round() {
    let shop = watched_shop();
    let run = shop.orders(json!({"fail": [3, 10]}));
    assert_eq!(value(&shop, r#"runs{SHOP,state="queued"}"#), 1.0);
    assert_eq!(value(&shop, "workers{SHOP}"), 0.0);

    let _worker = shop.worker("one", 8);
    let ends = || {
        // An end can be read before it is counted. A gauge comes only when the owner has finished that turn.
        value(&shop, "workers{SHOP}");
        let runs = ["succeeded", "failed"].map(|it| format!(r#"runs_ended_total{{SHOP,kind="job",state="{it}"}}"#));
        let subtasks = ["succeeded", "failed"].map(|it| format!(r#"subtasks_ended_total{{SHOP,state="{it}"}}"#));
        [runs, subtasks].map(|pair| pair.map(|series| value(&shop, &series)))
    };
    shop.ended(run);
    assert_eq!(ends(), [[0.0, 1.0], [18.0, 2.0]]);
    shop.post::<Run>(&format!("/runs/{run}/retry"), "{}");
    shop.ended(run);
    assert_eq!(ends(), [[0.0, 2.0], [18.0, 4.0]]);
    shop.ended(shop.orders(json!({"count": 3000})));
    assert_eq!(ends(), [[1.0, 2.0], [3018.0, 4.0]]);

    let levels = [r#"runs{SHOP,state="queued"}"#, "workers{SHOP}", "slots{SHOP}", "busy_slots{SHOP}"];
    assert_eq!(levels.map(|series| value(&shop, series)), [0.0, 1.0, 8.0, 0.0]);
    assert!(value(&shop, "commit_seconds_count") > 0.0);
    assert_eq!(value(&shop, "tick_lateness_seconds_count"), 0.0);
    shop.save_job("often", json!({"mode": "single", "handler": "chain-a", "schedule": {"cron": "* * * * * *"}}));
    until("a tick is measured", || value(&shop, "tick_lateness_seconds_count") > 0.0);
}

#[test]
fn requests_are_counted_by_pattern_so_that_no_caller_makes_up_a_label() {
    let shop = watched_shop();
    for name in ["invented-1", "invented-2"] {
        shop.send("GET", &format!("/apps/{name}"), "").refused(404);
        shop.send("PATCH", &format!("/users/{name}"), "").refused(404);
        shop.send(name, "/apps", "").refused(405);
        Reply::to(shop.http.get(format!("{}/{name}", shop.url)));
    }
    for labels in [
        r#"route="/api/v1/apps/{app}",method="GET",status="404""#,
        r#"route="/api/v1/users/{user}",method="PATCH",status="404""#,
        r#"route="/api/v1/apps",method="other",status="405""#,
        r#"route="page",method="GET",status="303""#,
    ] {
        assert_eq!(value(&shop, &format!("http_requests_total{{{labels}}}")), 2.0);
    }
    assert!(!scrape(&shop, SCRAPER).text.contains("invented"));
}

#[test]
fn the_metrics_token_reads_the_metrics_and_nothing_else() {
    let shop = watched_shop();
    assert_eq!(["", "wrong", &shop.key, SCRAPER, TOKEN].map(|it| scrape(&shop, it).status), [401, 401, 401, 200, 200]);
    Reply::to(shop.http.get(format!("{}/api/v1/apps", shop.url)).bearer_auth(SCRAPER)).refused(401);
}

#[test]
fn with_json_logs_every_line_is_an_object() {
    let entries = |mut process: Process| {
        process.wait();
        let lines = process.output();
        Vec::from_iter(
            lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap_or_else(|_| panic!("{line}"))),
        )
    };
    let mut server = Server::start(binary(), &["--log-format", "json"]);
    let refused = entries(Process::spawn(&mut server.launch));
    assert_eq!(refused[0]["level"], "ERROR");
    assert_mentions(refused[0]["message"].as_str().unwrap(), &["cannot listen"]);

    server.process.terminate();
    let served = entries(server.process);
    assert!(served.iter().all(|entry| entry["timestamp"].is_string()));
    assert!(served.iter().any(|entry| entry["message"].as_str().unwrap().contains("listening on")));
}
