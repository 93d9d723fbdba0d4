//! A worker keeps its tasks while it is alive, and lets go of them in time when it is cut off or leaves.

use crate::support::*;

const LEASE: &str = "2s";

#[test]
fn a_cut_off_worker_is_cancelled_first_and_its_late_work_is_refused() {
    let shop = Shop::with_lease("3s");
    let relay = Relay::to(&shop, |frame| frame);
    let cut_off = shop.worker_with(&[("FANFOLD_SERVER", &relay.url), ("FANFOLD_NAME", "far")]);
    let first_attempt = [Spawn(100, 110), OutlastCancel, Return("999".into())].map(|step| step.only([1]).on_attempt(1));
    let id = shop.launch(Script::sum(1).each(first_attempt.into_iter().chain([Gate(1).on_attempt(2)])), json!({}));
    shop.ledger.expect(1, TaskKind::Subtask, Event::Waiting);
    let _near = shop.worker("near", 8);
    relay.cut();
    shop.ledger.expect(2, TaskKind::Subtask, Event::Began);
    let entries = shop.ledger.entries();
    let place = |event, attempt| entries.iter().rposition(|entry| (entry.event, entry.attempt) == (event, attempt));
    assert!(place(Event::Cancelled, 1).unwrap() < place(Event::Began, 2).unwrap());

    relay.mend();
    shop.connected(&cut_off);
    // This run's outcome stands behind the late one in the worker's stream.
    shop.define("later", Script::default(), json!({"routing": {"workers": ["far"]}}));
    shop.succeeds_with(shop.trigger("later", ""), 0);
    shop.ledger.open(1);
    assert_eq!(shop.succeeds_with(id, 1).subtasks.total, 1);
    assert_eq!(shop.attempt_states(id, 1), [AttemptState::Lost, AttemptState::Succeeded]);
}

#[test]
fn a_subtask_that_burns_cpu_for_ten_leases_is_not_lost() {
    let shop = Shop::with_lease("1s");
    // With one thread, the handler leaves its runtime nothing.
    let _worker = shop.worker_with(&[("TOKIO_WORKER_THREADS", "1")]);
    let id = shop.launch(Script::sum(1).each([BurnMillis(10_000)]), json!({}));
    shop.succeeds_with(id, 1);
    assert_eq!(shop.attempt_states(id, 1), [AttemptState::Succeeded]);
}

#[test]
fn a_held_task_waits_for_its_worker_or_for_an_operator() {
    let shop = Shop::with_lease(LEASE);
    let relay = Relay::to(&shop, |frame| frame);
    let mut far = shop.worker_with(&[("FANFOLD_SERVER", &relay.url)]);
    let ids = [("returns", 1), ("released", 2)].map(|(job, gate)| {
        shop.define(job, Script::sum(1).each([Gate(gate).on_attempt(1)]), json!({"on_worker_lost": "hold"}));
        shop.trigger(job, "")
    });
    shop.ledger.expect(2, TaskKind::Subtask, Event::Waiting);
    let _near = shop.worker("near", 8);
    shop.send("POST", &format!("/runs/{}/release", ids[0]), "").refused(409);
    relay.cut();
    shop.held_up_by(ids[0], WaitReason::Held);
    shop.ledger.open(1);
    relay.mend();
    shop.succeeds_with(ids[0], 1);
    assert_eq!(shop.attempt_states(ids[0], 1), [AttemptState::Succeeded]);

    far.kill();
    shop.held_up_by(ids[1], WaitReason::Held);
    assert_eq!((shop.ledger.values(Event::Began).len(), shop.ledger.values(Event::Cancelled).len()), (2, 0));
    shop.control(ids[1], "release", "");
    shop.succeeds_with(ids[1], 1);
}

#[test]
fn sigterm_finishes_what_is_running_and_takes_nothing_new() {
    let shop = Shop::start();
    let mut leaving = shop.worker("leaving", 5);
    let id = shop.launch(Script::sum(10).each([Gate(1)]), json!({}));
    shop.ledger.expect(5, TaskKind::Subtask, Event::Waiting);
    leaving.terminate();
    until("the worker drains", || shop.connected(&leaving).draining);
    shop.ledger.open(1);
    assert!(leaving.wait().success());
    let counts = shop.run(id).subtasks;
    assert_eq!((counts.succeeded, counts.waiting, shop.ledger.values(Event::Began).len()), (5, 5, 5));
    assert_eq!(shop.workers(), []);
    let _next = shop.worker("next", 5);
    shop.succeeds_with(id, 55);
}

#[test]
fn a_task_that_outlasts_the_grace_is_handed_back_without_using_a_retry() {
    let shop = Shop::start();
    let mut leaving = shop.worker_with_grace(1, 100);
    let id = shop.launch(Script::sum(1).each([Gate(1)]), json!({"retries": 0}));
    shop.ledger.expect(1, TaskKind::Subtask, Event::Waiting);
    leaving.terminate();
    assert!(leaving.wait().success());
    shop.ledger.open(1);
    let _next = shop.worker("next", 1);
    shop.succeeds_with(id, 1);
    assert_eq!(shop.attempt_states(id, 1), [AttemptState::Succeeded]);
}

#[test]
fn a_held_task_that_outlasts_the_grace_fails_and_does_not_run_again() {
    let shop = Shop::start();
    let mut leaving = shop.worker_with_grace(1, 100);
    let id = shop.launch(Script::sum(1).each([Gate(1)]), json!({"on_worker_lost": "hold", "retries": 3}));
    shop.ledger.expect(1, TaskKind::Subtask, Event::Waiting);
    leaving.terminate();
    assert!(leaving.wait().success());
    shop.ledger.open(1);
    let _next = shop.worker("next", 1);
    assert_eq!(shop.ended(id).state, RunState::Failed);
    assert_eq!(shop.attempt_states(id, 1), [AttemptState::FailedForGood]);
    assert_eq!(shop.ledger.values(Event::Began), [1]);
}
