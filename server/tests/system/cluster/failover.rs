//! A server is killed, frozen, cut off or stopped, and its work goes on at the other.

use chrono::{TimeDelta, Utc};

use super::{Pair, new_database};
use crate::support::*;

#[test]
fn a_large_run_adds_up_while_each_server_in_turn_is_killed_and_frozen() {
    const COUNT: u64 = 20_000;
    let mut pair = Pair::start();
    let _workers = [(); 3].map(|()| pair.worker(8));
    // Each fault finds a fifth of the run under way, and the rest behind a gate.
    let gates = (1..=4).map(|gate| Gate(gate).only((1..=24).map(|n| u64::from(gate) * COUNT / 5 + n)));
    let id = pair.launch(Script::sum(COUNT).each(gates), json!({}));
    let mut struck = Vec::new();
    for (gate, freezes) in (1..).zip([false, false, true, true]) {
        pair.face_the_owner();
        struck.push(pair.other.address);
        let reached = (u64::from(gate) * COUNT / 5 - COUNT / 10) as u32;
        pair.run_once(id, "the run has come further", |run| run.subtasks.succeeded >= reached);
        if freezes {
            pair.other.process.freeze()
        } else {
            pair.other.process.kill()
        }
        pair.await_takeover();
        until("the workers have returned", || pair.workers().len() == 3);
        pair.ledger.open(gate);
        if freezes { pair.other.process.thaw() } else { pair.other.restart() }
    }
    assert!(struck[0] != struck[1] && struck[2] != struck[3]);
    pair.succeeds_with(id, COUNT * (COUNT + 1) / 2);
    assert!(pair.ledger.values(Event::Began).into_iter().eq(1..=COUNT), "no worker died, so nothing ran twice");
    assert_eq!(pair.ledger.of(TaskKind::Reduce, Event::Began).len(), 1);
}

/// 200 jobs fire every 5 s, spread over the seconds, while `fault` strikes the owner.
fn every_tick_has_one_run_despite(fault: impl FnOnce(&mut Pair)) {
    let mut pair = Pair::start();
    let _worker = pair.worker(32);
    let jobs = Vec::from_iter((0..200).map(|number| format!("job-{number}")));
    for (number, job) in jobs.iter().enumerate() {
        pair.define_ticking(job, &format!("{}/5 * * * * *", number % 5));
    }
    pair.ledger.expect(40, TaskKind::Root, Event::Finished);
    fault(&mut pair);
    let end = Utc::now() + TimeDelta::seconds(5);
    until("every job has fired again", || pair.page::<Run>("/runs", &[("limit", "1")]).items[0].scheduled_at > end);
    let runs: usize = jobs.iter().map(|job| pair.expect_every_tick(job, 5).len()).sum();
    assert_eq!(pair.ledger.of(TaskKind::Root, Event::Began).len(), runs);
}

#[test]
fn every_tick_has_one_run_when_the_owner_is_killed() {
    every_tick_has_one_run_despite(|pair| {
        pair.other.process.kill();
        pair.await_takeover();
    });
}

#[test]
fn every_tick_has_one_run_when_the_owner_freezes_inside_a_transaction() {
    every_tick_has_one_run_despite(|pair| {
        pair.other_wire.cut_inside_a_transaction();
        pair.other.process.freeze();
        until("its transaction is open", || pair.database.as_ref().unwrap().open_transactions() > 0);
        pair.await_takeover();
        // Its commit arrives late, and it wakes up believing that it is the owner.
        pair.other_wire.mend();
        pair.other.process.thaw();
        pair.face_the_owner();
    });
}

#[test]
fn a_server_that_is_cut_off_refuses_changes_and_its_worker_keeps_its_tasks() {
    let mut pair = Pair::start();
    let _worker = pair.worker(8);
    let id = pair.launch(Script::sum(100).each([Gate(1)]), json!({}));
    pair.ledger.expect(8, TaskKind::Subtask, Event::Waiting);
    pair.other_wire.cut();
    pair.ledger.open(1);
    pair.succeeds_with(id, 5050);
    assert!(!pair.other.is_healthy());
    pair.other.send("POST", "/apps/shop/jobs/job/runs", "").refused(503);

    pair.other_wire.mend();
    pair.face_the_owner();
    assert_eq!(pair.runs_of("job").len(), 1);
    assert_eq!(pair.ledger.values(Event::Began), Vec::from_iter(1..=100));
}

#[test]
fn a_rolling_upgrade_loses_no_tick_no_call_and_no_task() {
    let mut pair = Pair::start();
    let _worker = pair.worker(8);
    pair.define_ticking("tick", "* * * * * *");
    let held = pair.launch(Script::sum(3).each([Gate(1)]), json!({}));
    for _ in 0..4 {
        pair.face_the_owner();
        pair.other.process.terminate();
        while !pair.other.process.has_exited() {
            pair.round_trip();
        }
        assert!(pair.other.process.wait().success());
        // It has left, and need not be waited out.
        assert_eq!(pair.sql("SELECT url FROM servers"), pair.url);
        pair.await_tick("tick");
        pair.other.restart();
    }
    pair.ledger.open(1);
    pair.succeeds_with(held, 6);
    assert_eq!(pair.ledger.values(Event::Began), [1, 2, 3]);
    pair.expect_every_tick("tick", 1);
}

#[test]
fn a_tick_is_no_misfire_when_its_owner_is_back_before_the_other_takes_over() {
    let mut pair = Pair::start();
    let _worker = pair.worker(8);
    pair.define_ticking("tick", "* * * * * *");
    pair.await_tick("tick");
    pair.other.process.kill();
    let tick_has_passed = Utc::now() + TimeDelta::milliseconds(1100);
    until("a tick has passed", || Utc::now() > tick_has_passed);
    // The restarted server is the one to take over.
    pair.process.freeze();
    pair.other.restart();
    pair.process.thaw();
    pair.face_the_owner();
    pair.await_tick("tick");
    pair.expect_every_tick("tick", 1);
}

#[test]
fn a_server_whose_clock_is_off_keeps_the_databases_time() {
    let library = std::process::Command::new("faketime").args(["-m", "-f", "+0", "printenv", "LD_PRELOAD"]).output();
    let library = String::from_utf8(library.unwrap().stdout).unwrap();
    for offset in ["+1h", "-10m"] {
        let wrong_clock = [("LD_PRELOAD", library.trim()), ("FAKETIME", offset), ("DONT_FAKE_MONOTONIC", "1")];
        let mut pair = Pair::on(new_database(), |launch| launch.envs(wrong_clock));
        let own_time = Reply::to(pair.other.request("GET", "/apps")).headers["date"].to_str().unwrap().to_owned();
        assert!(
            (chrono::DateTime::parse_from_rfc2822(&own_time).unwrap().to_utc() - Utc::now()).num_minutes().abs() > 8
        );

        let (_worker, began) = (pair.worker(8), Utc::now());
        pair.define_ticking("tick", "* * * * * *");
        for _ in 0..2 {
            pair.await_tick("tick");
            pair.face_the_owner();
            pair.other.process.terminate();
            pair.other.process.wait();
            pair.await_tick("tick");
            pair.other.restart();
        }
        let times = began - TimeDelta::seconds(1)..Utc::now() + TimeDelta::seconds(60);
        assert!(pair.expect_every_tick("tick", 1).iter().all(|run| times.contains(&run.scheduled_at)));
    }
}
