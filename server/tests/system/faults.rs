//! Processes are killed, workers are cut off and the disk fills, and the sums stay right.

use std::{thread, time::Duration};

use crate::support::*;

const LEASE: &str = "2s";

#[test]
fn a_killed_roots_staged_subtasks_are_discarded() {
    let shop = Shop::with_lease(LEASE);
    let mut worker = shop.worker("one", 8);
    let id = shop.launch(Script::root([Spawn(1, 1500), Gate(1).on_attempt(1), Spawn(1501, 2000)]), json!({}));
    shop.run_once(id, "subtasks are staged", |run| run.staged > 0);
    worker.kill();
    let _next = shop.worker("two", 8);
    assert_eq!(shop.succeeds_with(id, 2000 * 2001 / 2).subtasks.total, 2000);
}

#[test]
fn a_subtask_that_kills_its_worker_is_the_only_one_to_fail() {
    let shop = Shop::with_lease(LEASE);
    let mut worker = shop.worker("one", 8);
    let id = shop.launch(Script::sum(10_000).each([KillWorker.only([5000])]), json!({}));
    until("the run ends", || {
        if worker.has_exited() {
            worker = shop.spawn_worker(&[("FANFOLD_SLOTS", "8")]);
        }
        shop.run(id).state.has_ended()
    });
    let run = shop.ends(id, RunState::Failed);
    assert_eq!((run.subtasks.failed, run.result.to_string()), (1, (10_000 * 10_001 / 2 - 5000).to_string()));
    assert_eq!(shop.subtask(id, 5000).subtask.state, TaskState::Failed);
}

#[test]
fn a_kill_around_reduce_leaves_one_accepted_result() {
    let mut shop = Shop::start();
    for kill in 0..30 {
        // One that keeps losing its server pauses ever longer before it connects again.
        let _worker = shop.worker("one", 8);
        let id = shop.launch(Script::sum(3).reduce([Sleep(20)]), json!({}));
        shop.ledger.expect(3 * (kill + 1), TaskKind::Subtask, Event::Finished);
        // From 0 to 500 ms, and mostly while reduce is still on its way.
        thread::sleep(Duration::from_secs_f64(0.5 * (kill as f64 / 29.0).powi(5)));
        shop.restart();
        let attempts = shop.succeeds_with(id, 6).reduce.unwrap().attempts;
        assert_eq!(Vec::from_iter(attempts.iter().map(|attempt| attempt.state)), [AttemptState::Succeeded]);
    }
    assert_eq!(shop.ledger.of(TaskKind::Reduce, Event::Finished).len(), 30);
}

#[test]
fn a_broadcast_share_fails_with_its_worker_and_never_moves() {
    let shop = Shop::with_lease("3s");
    let mut workers = ["one", "two", "doomed"].map(|name| shop.worker(name, 4));
    let id = shop.launch(Script::default().each([Gate(1)]), json!({"mode": "broadcast"}));
    shop.ledger.expect(3, TaskKind::Subtask, Event::Waiting);
    workers[2].kill();
    shop.ledger.open(1);
    assert_eq!(shop.ends(id, RunState::Failed).subtasks.succeeded, 2);
    assert_mentions(shop.subtasks(id, &[("state", "failed")])[0].error.as_ref().unwrap(), &["lost", "doomed"]);
    assert_eq!(shop.ledger.values(Event::Began), [0, 1, 2]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_refuses_new_work_loses_nothing_and_heals() {
    let mut shop = Shop::on_sqlite();
    let _worker = shop.worker("one", 8);
    let live = shop.launch(Script::sum(100).each([Gate(1)]), json!({}));
    shop.ledger.expect(8, TaskKind::Subtask, Event::Waiting);
    shop.save_job("filler", json!({"handler": "absent"}));
    shop.process.limit_file_size(Some(1 << 20));
    let mut acknowledged = Vec::new();
    let refusal = eventually("the disk is full", || {
        let noise = Vec::from_iter((0..5000_u64).map(|n| n.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
        let reply = shop.send("POST", "/apps/shop/jobs/filler/runs", json!({"params": noise}));
        acknowledged.extend((reply.status == 200).then(|| reply.ok::<Run>().id));
        Some(reply).filter(|reply| reply.status != 200)
    });
    assert_mentions(&refusal.refused(507), &["disk is full"]);

    shop.process.limit_file_size(Some(1));
    shop.ledger.open(1);
    shop.ledger.expect(8, TaskKind::Subtask, Event::Finished);
    assert_mentions(&shop.send("POST", "/apps", json!({"name": "more"})).refused(507), &["disk is full"]);
    assert_mentions(&shop.send("POST", "/apps/shop/jobs/filler/runs", "").refused(507), &["disk is full"]);
    assert!(!shop.run(live).state.has_ended());

    shop.process.limit_file_size(None);
    shop.succeeds_with(live, 5050);
    assert_eq!(shop.ledger.values(Event::Began), Vec::from_iter(1..=100));
    shop.round_trip();
    shop.restart();
    assert!(!acknowledged.is_empty());
    assert_eq!(Vec::from_iter(shop.runs_of("filler").iter().map(|run| run.id)), acknowledged);
}
