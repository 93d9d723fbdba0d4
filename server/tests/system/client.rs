//! `fanfold` as a client.

use std::process::Command;

use fanfold_testbed::Port;

use crate::support::*;

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn started(shop: &Shop, words: &str) -> RunId {
    shop.fanfold(words).ok().trim().parse().unwrap()
}

#[test]
fn a_wait_prints_the_result_and_exits_with_the_outcome() {
    let (shop, _worker) = Shop::staffed();
    shop.save_job("orders", json!({"mode": "map_reduce", "handler": "orders"}));
    assert_eq!(shop.fanfold("run orders --wait").ok(), "210\n");
    let failed = shop.fanfold(r#"run shop/orders --wait --params {"fail":[10]}"#);
    assert_eq!(failed.out, "200\n");
    assert_mentions(&failed.fails(3), &["of shop/orders failed", "户名=CUS0010", "divide by zero"]);
    assert_eq!(shop.fanfold("wait orders").status, Some(3));

    shop.save_job("echo", json!({"mode": "map_reduce", "handler": "echo"}));
    let exact = "[9007199254740993,0.10]";
    assert_eq!(shop.fanfold_reading(exact, "run echo -w -p @-").ok().trim(), exact);
    let run = parsed(&shop.fanfold("run orders --wait --json --date 20250320").ok());
    assert_eq!([&run["state"], &run["business_date"]], ["succeeded", "2025-03-20"]);
    assert_eq!(started(&shop, "run orders --idempotency-key k"), started(&shop, "run orders --idempotency-key k"));

    shop.define("slow", Script::root([Gate(1)]), json!({"run_timeout": "100ms"}));
    assert_mentions(&shop.fanfold("run slow --wait").fails(4), &["timed out"]);
    shop.define("held", Script::root([Gate(1)]), json!({"overlap": {"policy": "skip"}}));
    let held = started(&shop, "run held");
    shop.fanfold("run held --wait").fails(6);
    assert_mentions(&shop.fanfold(&format!("stop {held} --wait --reason enough")).ok(), &["is stopped"]);
    shop.fanfold(&format!("wait {held}")).fails(5);
    assert_eq!(shop.run(held).notes[0].reason, "enough");
}

#[test]
fn a_failure_is_found_read_and_retried() {
    let (shop, _worker) = Shop::staffed();
    let script = Script::sum(20).each([Step::log("looking"), Step::fail("no funds").only([7, 12]).until(1)]);
    let id = shop.launch(script, json!({}));
    shop.failure(id);
    assert_mentions(&shop.fanfold("jobs").ok(), &["shop/job  map_reduce  failed"]);
    assert_mentions(&shop.fanfold("jobs job").ok(), &[&id.to_string(), "\nhandler: scripted\n"]);
    assert_mentions(&shop.fanfold("runs --state failed --since 1h").ok(), &[&id.to_string(), "20/20, 2 failed"]);
    assert_eq!(shop.fanfold("runs job --state succeeded").ok(), "");
    assert_mentions(&shop.fanfold(&format!("runs {id}")).ok(), &[&format!("{id}-7   agency=7   no funds")]);
    assert_mentions(&shop.fanfold(&format!("runs {id}-7")).ok(), &["Payload", "one#"]);
    assert_mentions(&shop.fanfold("workers").ok(), &["shop", "one#", "/8"]);
    assert_mentions(&shop.fanfold("workers one").ok(), &["scripted (map_reduce)"]);
    assert_eq!(parsed(&shop.fanfold("workers --json").ok())["items"][0]["app"], "shop");
    assert_eq!(parsed(&shop.fanfold("apps --json").ok())["items"][0]["jobs"], 1);

    let found = parsed(&shop.fanfold("search agency=1 --state failed --job job --json").ok());
    assert_eq!((&found["total"], &found["items"][0]["id"]), (&json!(1), &json!(format!("{id}-12"))));
    let some = shop.fanfold("search --logs looking --limit 3");
    assert_eq!((some.out.lines().count(), some.err.trim()), (3, "3 of 20. --limit lists more."));
    assert_eq!(shop.fanfold(&format!("logs {id}-7 looking")).ok().lines().count(), 1);
    assert_eq!(shop.fanfold("logs job looking --tail 5 --json").ok().lines().map(parsed).count(), 5);

    shop.ledger.open(1);
    assert_mentions(&shop.fanfold(&format!("retry {id} --label-exact agency=7 --wait")).fails(3), &["agency=12"]);
    let retried = shop.fanfold(&format!("retry {id}-12 --follow")).ok();
    assert!(retried.matches("looking").count() == 1 && retried.ends_with("\n210\n"), "{retried}");
}

#[test]
fn a_workflow_is_run_followed_and_resumed() {
    let (shop, _worker) = Shop::staffed();
    shop.define("first", Script::root([Step::log("one")]), json!({}));
    shop.define("both", Script::root([Step::log("two"), Step::fail("not yet").until(1)]), json!({}));
    let nodes = json!([{"name": "b", "job": "both", "after": ["a"]}, {"name": "a", "job": "first"}]);
    shop.draw("both", nodes);
    assert_mentions(&shop.fanfold("run both").fails(1), &["shop/job:both or shop/workflow:both"]);
    let followed = shop.fanfold("run workflow:both --follow");
    assert!(followed.out.find("a/root one").unwrap() < followed.out.find("b/root two").unwrap(), "{}", followed.out);
    assert_mentions(&followed.fails(3), &["not yet"]);
    assert_mentions(&shop.fanfold("workflows").ok(), &["shop/both  2      failed"]);
    let listed = parsed(&shop.fanfold("runs --workflows --json").ok());
    let id = listed["items"][0]["id"].as_str().unwrap();
    assert_mentions(&shop.fanfold(&format!("runs {id}")).ok(), &["\na     succeeded", "\nb     failed"]);
    shop.ledger.open(1);
    shop.fanfold(&format!("retry {id} --wait")).ok();
}

#[test]
fn following_loses_and_repeats_no_line_through_a_restart() {
    let (mut shop, _worker) = Shop::staffed();
    let id = shop.launch(Script::root([LogLines(1, 2500, 0), Gate(1), LogLines(2501, 5000, 0)]), json!({}));
    let [mut follower, mut waiter] = [&*format!("logs {id} --follow"), "run job --wait --follow"]
        .map(|words| Process::spawn(&mut shop.client_command(words)));
    follower.line_after("line 2500;");
    waiter.line_after("Waiting: ");
    shop.process.kill();
    follower.line_after("The server is away");
    shop.ledger.open(1);
    shop.restart();
    for process in [&mut follower, &mut waiter] {
        assert!(process.wait().success(), "{}", process.output());
        let output = process.output();
        let numbers = output.lines().filter_map(|line| line.split_once(" line ")?.1.strip_suffix(';')?.parse().ok());
        assert_eq!(numbers.collect::<Vec<u32>>(), Vec::from_iter(1..=5000));
    }

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(Printed::by(shop.client_command(&format!("logs {id}")).stdout(writer)).fails(141), "");
}

#[test]
fn users_text_stays_text_and_columns_line_up() {
    let (shop, _worker) = Shop::staffed();
    let odd = "a\u{1b}[2J\u{9b}31m\u{202e}\rb";
    let script = Script::root([SpawnLabelled("k".to_owned(), odd.to_owned())]).each([Step::log(odd), Step::fail(odd)]);
    let id = shop.launch(script, json!({"description": odd}));
    shop.failure(id);
    for words in
        ["logs job", "search k=", "search --logs 2J", "jobs job", "export", "wait job", &format!("runs {id}-1")]
    {
        for words in [words.to_owned(), format!("{words} --json")] {
            let Printed { out, err, .. } = shop.fanfold(&words);
            let all = out + &err;
            assert!(all.contains("[2J") && !all.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']), "{words}: {all:?}");
        }
    }
    assert_eq!(parsed(&shop.fanfold("jobs job --json").ok())["description"], odd);
    assert_mentions(&shop.fanfold_reading(&shop.fanfold("export").ok(), "apply -").ok(), &["1 unchanged"]);

    shop.save_job("日终对账", json!({"handler": "a"}));
    assert_mentions(&shop.fanfold("jobs").ok(), &["\nshop/job       map_reduce", "\nshop/日终对账  single"]);
}

#[test]
fn a_name_is_looked_up_whole() {
    let shop = Shop::start();
    for name in ["settle", "Settle", "settle-2"] {
        shop.save_job(name, json!({"handler": "a"}));
    }
    shop.draw("settle", json!([{"name": "only", "job": "settle"}]));
    let listed = |route: &str, name: &str| {
        Vec::from_iter(shop.all::<Value>(route, &[("name", name)]).iter().map(|found| found["name"].clone()))
    };
    assert_eq!(listed("/jobs", "settle"), ["settle"]);
    assert_eq!(listed("/workflows", "settle"), ["settle"]);
    for no_name in ["sett", "sett%", "workflow:settle", "settle\0"] {
        assert!(listed("/jobs", no_name).is_empty(), "{no_name}");
    }
    assert_eq!(shop.get::<Run>(&format!("/runs/{}", started(&shop, "run Settle"))).job, "Settle");
    assert_mentions(&shop.fanfold("run settle").fails(1), &["shop/job:settle or shop/workflow:settle"]);
    assert_mentions(&shop.fanfold("run shop/").fails(1), &["there is no job or workflow “”"]);
}

#[test]
fn an_error_says_what_to_do() {
    let shop = Shop::with(&["--public-url", "http://localhost/jobs/"]);
    shop.save_job("settle", json!({"handler": "a"}));
    let closed = Port::reserve();
    let (nobody, url) = (format!("http://{}", closed.address), &shop.url);
    assert_mentions(&shop.fanfold(&format!("jobs --server {nobody},{url}/jobs")).ok(), &["shop/settle"]);
    for (words, expected) in [
        (format!("run settle --wait --server {nobody}"), "cannot connect to http://127.0.0.1:"),
        (format!("jobs --server {url}/wiki/"), "not as Fanfold does"),
        ("jobs --server localhost:7420".to_owned(), "must start with http://"),
        ("jobs --token wrong".to_owned(), "Check --token"),
        ("jobs --token=".to_owned(), "give an API token"),
        ("jobs --ca Cargo.toml".to_owned(), "holds no certificate"),
        ("jobs -n nowhere".to_owned(), "there is no namespace “nowhere”"),
        ("jobs --app shopp".to_owned(), "Did you mean “shop”?"),
        ("run setle".to_owned(), "no job or workflow “setle” in the namespace “default”. Did you mean “settle”?"),
        ("run settle -p {count:1}".to_owned(), "--params: is not valid JSON"),
        ("logs settle".to_owned(), "shop/settle has no run yet"),
        ("stop settle".to_owned(), "there is no run settle"),
        ("wait 00000000000a0001".to_owned(), "there is no run 00000000000a0001"),
        ("apply absent.yaml".to_owned(), "cannot read absent.yaml"),
    ] {
        assert_mentions(&shop.fanfold(&words).fails(1), &[expected]);
    }
}

#[test]
fn bash_completes_commands() {
    let complete = r#"source <("$0" completions bash); COMP_WORDS=(fanfold ap); COMP_CWORD=1; _fanfold fanfold ap fanfold; echo "${COMPREPLY[@]}""#;
    assert_eq!(Printed::by(Command::new("bash").args(["-c", complete]).arg(binary())).ok(), "apps apply\n");
}
