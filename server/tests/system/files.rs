//! Exporting and applying YAML, through the binary.

use fanfold_model::{Applied, AuditEntry, IssuedToken};

use crate::support::*;

/// Things of both applications that name each other, each before it is defined.
const SPANNING: &str = "
alert_rules:
  late: {app: shop, workflow: outer, not_succeeded_by: {time: '06:30', calendar: exchange}}
applications:
  shop:
    workflows:
      outer: {nodes: [{name: inner, workflow: inner, app: bank}]}
    jobs:
      settle: {mode: map_reduce, handler: orders, business_date: {calendar: exchange}}
---
applications:
  bank:
    workflows:
      inner: {nodes: [{name: settle, job: settle, app: shop}]}
calendars:
  exchange: {holidays: {2027-01-01: 元旦}}
";

fn shop_and_bank(shop: Shop) -> Shop {
    shop.add_app("bank");
    shop
}

fn changes_in_trail(shop: &Shop) -> Vec<String> {
    let entries = shop.all::<AuditEntry>("/audit", &[]).into_iter().filter(|entry| entry.action.as_str() != "export");
    entries.map(|entry| format!("{} {} {}", entry.action, entry.subject, entry.name)).collect()
}

#[test]
fn the_example_in_the_docs_applies_runs_and_applies_again_to_no_effect() {
    let docs = include_str!("../../../docs/files.md");
    let example = docs.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap();
    let shop = Shop::start();
    let _worker = shop.stock_worker(&["--demo", "--allow-scripts"]);

    let dry = shop.fanfold_reading(example, "apply - --dry-run").ok();
    assert_mentions(&dry, &["create job shop/settle\n+mode: map_reduce\n", "5 to create, 0 to change"]);
    assert_eq!(shop.fanfold("export").ok(), "{}\n");
    let applied = shop.fanfold_reading(example, "apply - --reason first").ok();
    assert_mentions(&applied, &["created calendar exchange", "created alert rule end-of-day-late", "5 created"]);
    let entries = shop.all::<AuditEntry>("/audit", &[("action", "create")]);
    assert_eq!(entries.iter().filter(|entry| entry.reason == "first" && entry.details["source"] == "YAML").count(), 5);

    let (trail, exported) = (changes_in_trail(&shop), shop.fanfold("export").ok());
    for file in
        [example, &exported, &shop.fanfold("export --json").ok(), &format!("\u{feff}{}", example.replace('\n', "\r\n"))]
    {
        assert_eq!(shop.fanfold_reading(file, "apply -").ok(), "0 created, 0 changed, 5 unchanged.\n");
    }
    assert_eq!(changes_in_trail(&shop), trail);
    assert_eq!(shop.get::<Value>("/apps/shop/jobs/settle")["version"], 1);
    assert_eq!(shop.fanfold("run end-of-day --wait").ok(), "{\"settle\":210}\n");
}

#[test]
fn an_export_keeps_numbers_exact_and_secrets_at_home() {
    let shop = Shop::start();
    let params = r#"{ "id": 9007199254740993, "rate": 0.10, "code": "010", "answer": "no" }"#;
    let http = r#"{"url": "http://localhost/a", "headers": [{"name": "Authorization", "value": "Bearer hunter2"}]}"#;
    shop.save_job("call", format!(r#"{{"http": {http}, "params": {params}}}"#));
    let exported = shop.fanfold("export --job call").ok();
    assert_mentions(&exported, &["id: 9007199254740993\n", "rate: 0.10\n", "code: \"010\"\n", "value: \"********\"\n"]);
    assert!(!exported.contains("hunter2") && !exported.contains("retries"), "{exported}");
    assert_mentions(&shop.fanfold_reading(&exported, "apply -").ok(), &["1 unchanged"]);

    let edited = exported.replace("0.10", "0.20");
    assert_mentions(&shop.fanfold_reading(&edited, "apply - --dry-run").ok(), &["-  rate: 0.10\n+  rate: 0.20\n"]);
    shop.fanfold_reading(&edited, "apply -").ok();
    assert_mentions(&shop.send("GET", "/apps/shop/jobs/call", "").text, &[r#"{"id":9007199254740993,"rate":0.20,"#]);
    assert_mentions(
        &shop.fanfold_reading(&edited.replace("********", "Bearer hunter2"), "apply -").ok(),
        &["1 unchanged"],
    );
    let replaced = shop.fanfold_reading(&edited.replace("********", "Bearer other"), "apply - --dry-run").ok();
    assert!(replaced.contains("1 to change") && !replaced.contains("Bearer"), "{replaced}");
    let moved = shop.fanfold_reading(&edited.replace("localhost", "localhost:81"), "apply -").fails(1);
    assert_mentions(&moved, &["line 7: http.headers.value: the URL's origin has changed"]);
}

#[test]
fn things_name_each_other_across_applications_and_documents() {
    let shop = shop_and_bank(Shop::start());
    let _worker = shop.worker("one", 8);
    assert_mentions(&shop.fanfold_reading(SPANNING, "apply -").ok(), &["5 created"]);
    assert_eq!(shop.fanfold("run outer --wait").ok(), "210\n");
    let expected = "applications:\n  bank:\n    workflows:\n      inner:\n        nodes:\n          - name: settle\n";
    assert!(shop.fanfold("export --app bank").ok().starts_with(expected));
    let calendar = "calendars:\n  exchange:\n    holidays:\n      \"2027-01-01\": 元旦\n";
    assert_eq!(shop.fanfold("export --calendar exchange").ok(), calendar);
    assert_mentions(&shop.fanfold("export --alert-rule lat").fails(1), &["Did you mean “late”?"]);
}

#[test]
fn what_was_disabled_by_hand_stays_so_until_a_file_or_a_body_says_otherwise() {
    let shop = shop_and_bank(Shop::start());
    shop.fanfold_reading(SPANNING, "apply -").ok();
    let exported = shop.fanfold("export").ok();
    let paths = ["/apps/shop/jobs/settle", "/apps/shop/workflows/outer", "/alert-rules/late"];
    let put_all = |enabled: Option<bool>| {
        for path in paths {
            let mut body: Value = shop.get(path);
            body.as_object_mut().unwrap().remove("enabled");
            enabled.into_iter().for_each(|enabled| body["enabled"] = enabled.into());
            shop.put::<Value>(path, body);
        }
    };
    let enabled = || paths.map(|path| shop.get::<Value>(path)["enabled"] == true);
    put_all(Some(false));
    put_all(None);
    assert_mentions(&shop.fanfold_reading(&exported, "apply -").ok(), &["5 unchanged"]);
    let edited = SPANNING.replace("handler: orders", "handler: other").replace("06:30", "07:30");
    assert_mentions(&shop.fanfold_reading(&edited, "apply -").ok(), &["2 changed"]);
    assert_eq!(enabled(), [false; 3]);

    let disabled = shop.fanfold("export").ok();
    shop.fanfold_reading(&disabled.replace("enabled: false", "enabled: true"), "apply -").ok();
    assert_eq!(enabled(), [true; 3]);
    shop.fanfold_reading(&disabled, "apply -").ok();
    assert_eq!(enabled(), [false; 3]);
}

#[test]
fn one_fault_anywhere_gives_its_line_and_saves_nothing() {
    let shop = shop_and_bank(Shop::start());
    let trail = changes_in_trail(&shop);
    for (right, wrong, refusal) in [
        ("  bank:", "  bnk:", "line 12: there is no application “bnk”. Did you mean “bank”?"),
        ("job: settle", "job: other", "line 14: nodes[0].job: the node “settle” cannot run"),
        ("job: settle", "workflow: outer", "workflows would contain each other"),
        ("workflow: outer", "workflow: other", "line 3: workflow: there is no workflow “other”"),
        ("app: shop, w", "channels: [pager], app: shop, w", "line 3: channels: "),
        ("'06:30'", "'26:30'", "line 3: not_succeeded_by.time: "),
        ("  exchange:", "  other:", "line 9: business_date.calendar: there is no calendar “exchange”"),
        ("2027-01-01", "2027-02-30", "line 16: holidays.2027-02-30: "),
        ("mode: map_reduce", "priority: 11", "line 9: priority: must be between 1 and 10"),
        ("mode: map_reduce", "schedule: {at: 2020-01-01T00:00:00Z}", "line 9: schedule"),
        ("mode: map_reduce", "retrys: 1", "line 9: retrys: unknown field. Did you mean “retries”?"),
        ("    jobs:", "    job:", "line 8: “job” is not one of: jobs, workflows"),
        (
            "  bank:\n    workflows:\n      inner",
            "  shop:\n    workflows:\n      outer",
            "line 14: “outer” is given already, on line 7",
        ),
    ] {
        let file = SPANNING.replace(right, wrong);
        assert_mentions(&shop.fanfold_reading(&file, "apply -").fails(1), &["standard input: line ", refusal]);
    }
    assert_eq!(shop.fanfold("export").ok(), "{}\n");
    assert_eq!(changes_in_trail(&shop), trail);
}

#[test]
fn a_file_needs_the_rights_of_saving_each_thing() {
    let shop = shop_and_bank(Shop::start());
    shop.fanfold_reading(SPANNING, "apply -").ok();
    let token = json!({"name": "deploy", "role": "developer", "namespace": "default", "app": "shop"});
    let token = shop.post::<IssuedToken>("/tokens", token).token;
    let (own, apply) = (shop.fanfold(&format!("export --token {token}")).ok(), format!("apply - --token {token}"));
    assert!(own.contains("exchange") && !own.contains("bank"), "{own}");
    assert_mentions(&shop.fanfold_reading(&own, &apply).ok(), &["4 unchanged"]);
    for (file, refusal) in [
        (own.replace("元旦", "New Year"), "line 2: this needs the role developer in the namespace"),
        (own.replace("name: inner", "name: other"), "cannot run"),
        (SPANNING.to_owned(), "line 12: there is no application “bank”"),
    ] {
        assert_mentions(&shop.fanfold_reading(&file, &apply).fails(1), &[refusal]);
    }
}

#[test]
fn a_confirmed_file_is_refused_once_its_difference_is_another() {
    let shop = Shop::start();
    let file = "applications: {shop: {jobs: {settle: {handler: new}}}}";
    let seen: Applied = shop.post("/apply?dry_run=true", file);
    shop.save_job("settle", json!({"handler": "theirs"}));
    assert_mentions(&shop.send("POST", &format!("/apply?if_plan={}", seen.plan), file).refused(409), &["has changed"]);
    let seen: Applied = shop.post("/apply?dry_run=true", file);
    assert_eq!(shop.post::<Applied>(&format!("/apply?if_plan={}", seen.plan), file).changes, seen.changes);
}

#[test]
fn a_server_that_dies_in_the_middle_saves_none_of_a_file_or_all_of_it_once() {
    let mut shop = shop_and_bank(Shop::on_sqlite());
    let fail = |event| format!("CREATE TRIGGER fault BEFORE {event} BEGIN SELECT RAISE(ABORT, 'fault'); END");

    shop.sql(&fail("INSERT ON file_parts WHEN new.app_id = 2"));
    shop.fanfold_reading(SPANNING, "apply -").fails(1);
    shop.sql("DROP TRIGGER fault");
    shop.restart();
    assert_eq!(shop.fanfold("export").ok(), "{}\n");

    shop.sql(&fail("DELETE ON file_parts WHEN old.app_id = 2"));
    assert_mentions(&shop.fanfold_reading(SPANNING, "apply -").fails(1), &["has been accepted"]);
    shop.process.kill();
    assert!(shop.rows_in("file_parts") > 0);
    shop.sql("DROP TRIGGER fault");
    shop.restart();
    assert_eq!(shop.get::<Value>("/apps/bank/workflows/inner")["version"], 1);
    assert_eq!(shop.get::<Value>("/apps/shop/jobs/settle")["version"], 1);
    assert_eq!(shop.rows_in("file_parts"), 0);
    assert_mentions(&shop.fanfold_reading(SPANNING, "apply -").ok(), &["5 unchanged"]);
}
