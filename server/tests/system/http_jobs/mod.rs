//! HTTP jobs, on `fanfold worker --allow-http`, against mocks on loopback.

mod mock;

use std::{collections::BTreeSet, fmt::Display};

use fanfold_model::{Run, RunState};
use fanfold_testbed::{App, Process, TOKEN, command, until};
use serde_json::{Value, json};

use self::mock::Mock;
use crate::support::Shop;

const SECRET: &str = "very-private";

fn fleet() -> (Shop, Mock, Process) {
    let (app, mock) = (Shop::start(), Mock::start());
    let worker = app.stock_worker(&["--allow-http", &format!("{}/", mock.origin)]);
    (app, mock, worker)
}

fn finish(app: &App, config: impl Display) -> Run {
    app.save_job("call", config);
    app.ended(app.trigger("call", "{}"))
}

fn with_secret(url: &str, value: &str) -> Value {
    let headers = json!([{"name": "X-Token", "value": value, "secret": true}, {"name": "X-Open", "value": "yes"}]);
    json!({"http": {"method": "POST", "url": url, "headers": headers}})
}

#[test]
fn the_request_is_as_configured_and_the_response_is_the_result() {
    let (app, mock, _worker) = fleet();
    let exact = r#"{"code": 0, "id": 9007199254740993, "rate": 0.10}"#;
    let url = format!("{}/echo?day={{{{business_date}}}}", mock.origin);
    let http = json!({"method": "put", "url": url, "success": {"field": "code", "equals": 0}});
    let run = finish(&app, format!(r#"{{"params": {exact}, "http": {http}}}"#));
    assert_eq!((run.state, run.result.as_str()), (RunState::Succeeded, exact));
    let seen = &mock.seen()[0];
    assert_eq!(seen.line, format!("PUT /echo?day={}", run.business_date));
    assert_eq!(seen.headers["content-type"], "application/json");
    assert_eq!(seen.headers["fanfold-run-id"], run.id.to_string());

    let http = json!({"method": "POST", "url": mock.origin, "body": "said {{params}}"});
    assert_eq!(finish(&app, json!({"params": 1, "http": http})).result.as_str(), r#""said 1""#);
}

#[test]
fn each_share_is_called_once_and_a_retry_has_the_same_key() {
    let (app, mock, _worker) = fleet();
    let keys =
        |from| BTreeSet::from_iter(mock.seen()[from..].iter().map(|seen| seen.headers["idempotency-key"].clone()));
    let http = json!({"url": format!("{}/?city={{{{shard_parameter}}}}", mock.origin)});
    assert_eq!(finish(&app, json!({"mode": "sharded", "shards": "0=a b&c,1=京", "http": http})).error, None);
    let mut lines = Vec::from_iter(mock.seen().into_iter().map(|seen| seen.line));
    lines.sort();
    assert_eq!(lines, ["GET /?city=%E4%BA%AC", "GET /?city=a%20b%26c"]);
    assert_eq!(keys(0).len(), 2);

    let http = json!({"url": format!("{}/refuse", mock.origin)});
    finish(&app, json!({"retries": 2, "backoff": {"initial": "1ms"}, "http": http}));
    assert_eq!((mock.seen().len(), keys(2).len()), (5, 1));
}

#[test]
fn a_failed_call_says_why_and_a_hanging_one_can_be_stopped() {
    let (app, mock, _worker) = fleet();
    let call = |path, timeout| json!({"http": {"url": format!("{}{path}", mock.origin), "timeout": timeout}});
    for (path, timeout, cause) in [
        ("/refuse", "1m", "401 Unauthorized"),
        ("/loop", "1m", "more than 5 times"),
        ("/huge", "1m", "over the limit"),
        ("/silent", "100ms", "timed out after 100ms"),
    ] {
        let error = finish(&app, call(path, timeout)).error.unwrap();
        assert!(error.contains(cause), "{error}");
    }
    app.save_job("call", call("/silent?long", "1h"));
    let run = app.trigger("call", "{}");
    until("it is called", || mock.seen().iter().any(|seen| seen.line.ends_with("long")));
    app.post::<Run>(&format!("/runs/{run}/stop"), "{}");
    assert_eq!(app.ended(run).state, RunState::Stopped);
}

#[test]
fn only_allowed_origins_are_called_and_none_gets_a_credential() {
    let (app, allowed, also_allowed, other) = (Shop::start(), Mock::start(), Mock::start(), Mock::start());
    let mut launch = command(&app.binary);
    launch.args(["worker", "--server", &app.url, "--key", &app.key]).env("http_proxy", &other.origin);
    launch.env_remove("no_proxy").env_remove("NO_PROXY");
    let worker =
        Process::spawn(launch.env("FANFOLD_ALLOW_HTTP", format!("{},{}", allowed.origin, also_allowed.origin)));
    app.connected(&worker);

    app.save_job("direct", json!({"http": {"url": other.origin}}));
    let waiting = app.run(app.trigger("direct", "{}")).waiting_for.unwrap();
    assert!(waiting.text.en.contains(&format!("--allow-http {}", other.origin)));

    let via = |target: &str| finish(&app, with_secret(&format!("{}/to?{target}/end", allowed.origin), SECRET));
    assert!(via(&other.origin).error.unwrap().contains(&format!("a redirect to {} was refused", other.origin)));
    assert_eq!((via("").error, via(&also_allowed.origin).error), (None, None));
    assert!(other.seen().is_empty());
    assert!(allowed.seen().iter().all(|seen| seen.headers["x-token"] == SECRET));
    let followed = &also_allowed.seen()[0];
    assert_eq!((followed.line.as_str(), followed.body.as_str()), ("POST /end", ""));
    assert!(followed.headers.contains_key("x-open") && !followed.headers.contains_key("x-token"));
    let all = format!("{:?}{followed:?}", allowed.seen());
    assert!(!all.contains(&app.key) && !all.contains(TOKEN) && !all.contains("authorization"));
}

#[test]
fn a_secret_is_never_shown_and_survives_only_a_save_to_the_same_origin() {
    let (app, mock, worker) = fleet();
    let mut shown = app.save_job("call", with_secret(&format!("{}/refuse", mock.origin), SECRET));
    assert_eq!(shown["http"]["headers"][0]["value"], "********");
    let run = app.ended(app.trigger("call", "{}")).id;
    shown["http"]["url"] = json!(format!("{}/headers", mock.origin));
    app.save_job("call", &shown);
    let mut replies = app.send("POST", "/apps/shop/jobs/call/disable", "{}").text;
    replies += &app.send("POST", &format!("/runs/{run}/retry"), "{}").text;
    assert!(app.ended(run).result.as_str().contains(r#""x-token": "********""#));
    assert_eq!(Vec::from_iter(mock.seen().iter().map(|seen| seen.headers["x-token"].clone())), [SECRET; 2]);

    for path in ["/jobs", "/apps/shop/jobs/call", "/runs", "/logs", &format!("/runs/{run}/work")] {
        replies += &app.get::<Value>(path).to_string();
    }
    assert!(!replies.contains(SECRET) && !worker.output().contains(SECRET) && !app.process.output().contains(SECRET));

    let refusal = |job, config: &Value| app.send("PUT", &format!("/apps/shop/jobs/{job}"), config).text;
    assert!(refusal("copy", &shown).contains("secrets are not copied"));
    shown = app.get("/apps/shop/jobs/call");
    shown["http"]["url"] = json!(Mock::start().origin);
    assert!(refusal("call", &shown).contains("origin has changed"));
}

#[test]
fn a_short_secret_is_masked_in_the_result_and_other_words_stay() {
    let (app, mock, _worker) = fleet();
    let result = finish(&app, with_secret(&format!("{}/headers", mock.origin), "ye")).result;
    let echo = result.as_str();
    assert!(echo.contains(r#""x-token": "********""#) && echo.contains(r#""x-open": "yes""#), "{echo}");
}
