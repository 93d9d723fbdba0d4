//! Old data goes, and what is still needed stays.

use std::{fs, path::Path};

use chrono::{TimeDelta, Utc};

use crate::support::*;

/// Restarts the server, which from then on keeps these for one second.
fn keep_briefly(shop: &mut Shop, what: &[&str]) {
    shop.launch.envs(what.iter().map(|what| (format!("FANFOLD_KEEP_{what}"), "1s")));
    shop.restart();
}

fn is_gone(shop: &Shop, id: RunId) -> bool {
    shop.send("GET", &format!("/runs/{id}"), "").status == 404
}

fn bytes_in(folder: &Path) -> u64 {
    fs::read_dir(folder).unwrap().flatten().flat_map(|file| file.metadata()).map(|file| file.len()).sum()
}

#[test]
fn runs_of_every_final_state_go_with_all_that_is_theirs_and_failures_last() {
    let (mut shop, _worker) = Shop::staffed();
    let succeeded = shop.succeeds_with(shop.orders(json!({})), 210).id;
    let failed = shop.ends(shop.orders(json!({"fail": [10]})), RunState::Failed).id;
    let stuck = || Script::sum(2).each([Step::log("stuck"), Checkpoint(1), Gate(1)]);
    let timed_out = shop.ends(shop.launch(stuck(), json!({"run_timeout": "300ms"})), RunState::TimedOut).id;
    let stopped = shop.launch(stuck(), json!({"overlap": {"policy": "skip"}}));
    let skipped = shop.ends(shop.trigger("job", ""), RunState::Skipped).id;
    shop.control(stopped, "stop", "");
    shop.ends(stopped, RunState::Stopped);
    shop.define_ticking("tick", "* * * * * *");
    shop.process.kill();
    let tick_has_passed = Utc::now() + TimeDelta::milliseconds(1100);
    until("a tick has passed", || Utc::now() > tick_has_passed);
    shop.restart();
    let missed = shop.wind_down("tick").into_iter().find(|run| run.state == RunState::Missed).unwrap().id;

    keep_briefly(&mut shop, &["RUNS"]);
    until("all but the failures are gone", || [succeeded, skipped, missed].iter().all(|id| is_gone(&shop, *id)));
    assert_eq!(shop.logs(failed, &[("q", "ERROR")]).len(), 1);
    keep_briefly(&mut shop, &["LOGS"]);
    until("the logs are gone", || shop.all::<LogLine>("/logs", &[]).is_empty());
    assert!([failed, timed_out, stopped].iter().all(|id| !is_gone(&shop, *id)));
    assert_eq!(shop.all::<Subtask>("/subtasks", &[("label", "CUS0010")]).len(), 1);

    keep_briefly(&mut shop, &["FAILURES"]);
    let tables = ["runs", "blocks", "contents", "outcomes", "logs", "checkpoints", "purges"];
    until("nothing is left", || tables.iter().all(|table| shop.rows_in(table) == 0));
    assert!(shop.all::<Subtask>("/subtasks", &[("label", "CUS")]).is_empty());
}

#[test]
fn an_unfinished_run_stays_and_so_does_what_an_unfinished_workflow_needs() {
    let (mut shop, _worker) = Shop::staffed();
    shop.define("first", Script::root([Step::log("needed"), Return("7".into())]), json!({"mode": "single"}));
    let nodes = json!([{"name": "first", "job": "first"}, {"name": "ask", "approval": "Go on?", "after": ["first"]}]);
    shop.draw("flow", nodes);
    let flow = shop.start_flow("flow", "");
    let node = eventually("the node has a run", || shop.flow(flow).nodes[0].run);
    shop.succeeds_with(node, 7);
    let live = shop.launch(Script::sum(2).each([Step::log("needed"), Gate(1).only([2])]), json!({}));
    until("all three have logged", || shop.all::<LogLine>("/logs", &[("q", "needed")]).len() == 3);

    keep_briefly(&mut shop, &["RUNS", "FAILURES", "LOGS"]);
    // Each of these is newer, and the second is deleted by a later sweep than the first.
    for _ in 0..2 {
        let newer = shop.orders(json!({}));
        until("a newer run is gone", || is_gone(&shop, newer));
    }
    assert_eq!(shop.all::<LogLine>("/logs", &[("q", "needed")]).len(), 3);
    assert_eq!((shop.run(node).result.as_str(), shop.run(live).subtasks.succeeded), ("7", 1));

    shop.post::<Value>(&format!("/workflow-runs/{flow}/nodes/ask/approve"), "");
    shop.ledger.open(1);
    until("all are gone once they have ended", || shop.rows_in("runs") == 0);
}

fn blocks_in(index: &Path) -> u64 {
    let meta: Value = serde_json::from_slice(&fs::read(index.join("meta.json")).unwrap()).unwrap();
    let alive = |it: &Value| it["max_doc"].as_u64().unwrap() - it["deletes"]["num_deleted_docs"].as_u64().unwrap_or(0);
    meta["segments"].as_array().unwrap().iter().map(alive).sum()
}

#[test]
fn an_index_that_missed_a_deletion_catches_up_and_keeps_the_rest() {
    let (mut shop, _worker) = Shop::staffed();
    let (index, aside) = (shop.data().join("index"), shop.data().join("aside"));
    let succeeded = shop.succeeds_with(shop.orders(json!({})), 210).id;
    let failed = shop.ends(shop.orders(json!({"fail": [10]})), RunState::Failed).id;
    let is_in_step = |shop: &Shop| blocks_in(&index) == shop.rows_in("blocks") + shop.rows_in("logs");
    until("all is indexed", || is_in_step(&shop));
    shop.process.kill();
    fs::rename(&index, &aside).unwrap();

    keep_briefly(&mut shop, &["RUNS", "LOGS"]);
    until("one run and all logs are gone", || is_gone(&shop, succeeded) && shop.rows_in("logs") == 0);
    shop.process.kill();
    fs::remove_dir_all(&index).unwrap();
    fs::rename(&aside, &index).unwrap();
    assert!(!is_in_step(&shop));
    shop.restart();
    until("the index has caught up", || is_in_step(&shop));
    let found: Vec<Subtask> = shop.all("/subtasks", &[("label", "CUS0010")]);
    assert_eq!(Vec::from_iter(found.iter().map(|subtask| subtask.run)), [failed]);
}

#[test]
fn the_count_bounds_a_jobs_successes_and_its_last_result_outlives_every_run() {
    let (mut shop, _worker) = Shop::staffed();
    shop.launch.env("FANFOLD_KEEP_COUNT", "3");
    shop.restart();
    let failed = shop.launch(Script::root([Step::fail("kept")]), json!({"mode": "single"}));
    shop.failure(failed);
    shop.define("job", Script::root([ReturnLastResultPlusOne]), json!({"mode": "single"}));
    let ids = Vec::from_iter((1..=6).map(|cursor| shop.succeeds_with(shop.trigger("job", ""), cursor).id));
    until("three successes are left", || {
        shop.runs_of("job").iter().map(|run| &run.id).eq([&failed].into_iter().chain(&ids[3..]))
    });

    keep_briefly(&mut shop, &["RUNS"]);
    until("they are gone too", || shop.runs_of("job").len() == 1);
    shop.launch.env_remove("FANFOLD_KEEP_RUNS");
    shop.restart();
    shop.succeeds_with(shop.trigger("job", ""), 7);
}

#[test]
fn purging_a_million_subtasks_frees_disk_and_index_and_loses_no_tick() {
    let (mut shop, _worker) = Shop::staffed();
    let (data, index) = (shop.data().to_owned(), shop.data().join("index"));
    let large = shop.orders(json!({"count": 1_000_000, "log": false, "fail": [1]}));
    for progress in (1..=10).map(|tenth| tenth * 99_999) {
        shop.run_once(large, "the run has come further", |run| run.subtasks.succeeded >= progress);
    }
    shop.ends(large, RunState::Failed);
    until("the index has taken it in", || bytes_in(&index) > 200_000);
    let live = shop.launch(Script::sum(100).each([Gate(1).only([100])]), json!({}));
    shop.process.terminate();
    shop.process.wait();
    let database_bytes = || fs::metadata(data.join("fanfold.db")).map_or(0, |file| file.len());
    let before = database_bytes();

    keep_briefly(&mut shop, &["FAILURES"]);
    shop.define_ticking("tick", "* * * * * *");
    until("the rows are gone", || is_gone(&shop, large) && shop.rows_in("purges") == 0);
    assert!(shop.rows_in("contents") + shop.rows_in("outcomes") < 10);
    // PostgreSQL keeps its files, and fills them again.
    until("the space is free", || database_bytes() <= before / 4 && bytes_in(&index) < 50_000);
    shop.await_tick("tick");
    shop.expect_every_tick("tick", 1);
    shop.ledger.open(1);
    shop.succeeds_with(live, 5050);
}
