//! The database fails, or the way to it does.

use std::{sync::Arc, thread};

use fanfold_testbed::{Postgres, TOKEN};

use super::Pair;
use crate::support::*;

#[test]
fn while_the_database_is_away_changes_are_refused_and_afterwards_work_goes_on() {
    let mut postgres = Postgres::start();
    let pair = Pair::on(Arc::new(postgres.database()), |launch| launch);
    let _worker = pair.worker(8);
    let id = pair.launch(Script::sum(100).each([Gate(1)]), json!({}));
    pair.ledger.expect(8, TaskKind::Subtask, Event::Waiting);

    postgres.crash();
    pair.ledger.open(1);
    thread::scope(|scope| {
        for server in [&**pair.shop, &pair.other].map(|server| (**server).clone()) {
            let path = "/apps/shop/jobs/refused";
            scope.spawn(move || server.send("PUT", path, json!({"handler": "absent"})).refused(503));
        }
    });
    until("both say that they are not ready", || !pair.is_healthy() && !pair.other.is_healthy());
    let watch = |path| Reply::to(pair.http.get(format!("{}{path}", pair.url)).bearer_auth(TOKEN));
    assert_eq!(watch("/livez").status, 200);
    assert!(watch("/metrics").text.lines().any(|line| line.starts_with("fanfold_ready{") && line.ends_with(" 0")));
    pair.send("POST", "/apps/shop/jobs/job/runs", "").refused(503);

    postgres.restart();
    until("both are ready", || pair.is_healthy() && pair.other.is_healthy());
    eventually("the run ends", || pair.try_get::<Run>(&format!("/runs/{id}")).filter(|run| run.state.has_ended()));
    pair.succeeds_with(id, 5050);
    assert_eq!(pair.ledger.values(Event::Began), Vec::from_iter(1..=100));
    assert_eq!(pair.runs_of("job").len(), 1);
    pair.send("GET", "/apps/shop/jobs/refused", "").refused(404);
}

#[test]
fn a_server_finds_a_database_that_has_moved_without_closing_its_connections() {
    let mut pair = Pair::start();
    let _worker = pair.worker(8);
    pair.process.terminate();
    pair.process.wait();
    std::mem::swap(&mut **pair.shop, &mut pair.other);
    let id = pair.launch(Script::sum(100).each([Gate(1)]), json!({}));
    pair.ledger.expect(8, TaskKind::Subtask, Event::Waiting);
    pair.define_ticking("tick", "* * * * * *");
    pair.other_wire.cut_inside_a_transaction();
    pair.ledger.open(1);
    until("the server has lost its lease", || !pair.is_healthy());
    pair.other_wire.reroute();
    pair.ledger.expect(1, TaskKind::Reduce, Event::Finished);
    pair.succeeds_with(id, 5050);
    assert_eq!(pair.ledger.values(Event::Began), Vec::from_iter(1..=100));
}

#[test]
fn a_commit_that_succeeds_unseen_loses_and_doubles_nothing() {
    const COUNT: u64 = 2000;
    let pair = Pair::start();
    let _worker = pair.worker(8);
    pair.define_ticking("tick", "* * * * * *");
    let id = pair.launch(Script::sum(COUNT).each([Sleep(5), Gate(1).only([COUNT])]), json!({}));
    pair.define("once", Script::default(), json!({"mode": "single"}));
    for number in 0..6 {
        thread::scope(|scope| {
            let wire = &pair.other_wire;
            scope.spawn(move || wire.lose_a_commits_reply());
            eventually("the trigger is answered", || pair.try_trigger("once", &number.to_string()));
        });
    }
    assert_mentions(&pair.other.process.output(), &["reloading the application"]);
    pair.ledger.open(1);
    pair.succeeds_with(id, COUNT * (COUNT + 1) / 2);
    assert!(pair.ledger.values(Event::Began).into_iter().eq(1..=COUNT));
    assert_eq!(pair.wind_down("once").len(), 6);
    pair.await_tick("tick");
    pair.expect_every_tick("tick", 1);
    until("no connection is in a transaction", || pair.database.as_ref().unwrap().open_transactions() == 0);
}

#[test]
fn a_trigger_finds_its_key_without_reading_the_jobs_runs() {
    const CALLERS: u64 = 16;
    let mut shop = Shop::start();
    shop.save_job("job", json!({"handler": "absent"}));
    thread::scope(|scope| {
        for caller in 0..CALLERS {
            let client = (***shop).clone();
            scope.spawn(move || {
                for call in 0..20 {
                    let key = format!("{caller}-{call}");
                    let [first, again] =
                        [(); 2].map(|()| eventually("it is answered", || client.try_trigger("job", &key)));
                    assert_eq!(first, again);
                }
            });
        }
    });
    // A connection reports its counts at the latest when it closes.
    shop.process.kill();
    let scans = "SELECT idx_scan FROM pg_stat_user_indexes WHERE indexrelname = 'runs_by_app_id_job_idempotency_key'";
    let database = shop.database.as_ref().unwrap();
    until("each call has used the index", || database.sql(scans).parse::<u64>().unwrap() >= CALLERS * 40);
}
