//! Which nodes run, when, and with what.

use super::*;

#[test]
fn the_example_chain_gives_10_then_520() {
    let (shop, _worker) = Shop::staffed();
    for (job, mode) in [("chain-a", "single"), ("chain-b", "map_reduce"), ("chain-c", "single")] {
        shop.save_job(job, json!({"mode": mode, "handler": job}));
    }
    let id = shop.launch_flow(&[
        json!({"name": "A", "job": "chain-a"}),
        json!({"name": "B", "job": "chain-b", "after": ["A"]}),
        json!({"name": "C", "job": "chain-c", "after": ["B"]}),
    ]);
    let run = shop.flow_ends(id, RunState::Succeeded);
    assert_eq!(Vec::from_iter(run.nodes.iter().map(|node| node.result.as_str())), ["10", "520", "520"]);
    assert_eq!((node_of(&run, "B").subtasks.succeeded, run.result.as_str()), (11, "520"));
    assert_eq!(shop.logs(run_of(&run, "C"), &[("q", "520")]).len(), 1);
    assert_eq!(shop.run(run_of(&run, "C")).part_of.unwrap().workflow_run, id);
    assert_mentions(&shop.send("POST", &format!("/runs/{}/rerun", run_of(&run, "C")), "").refused(409), &["“C”"]);
}

#[test]
fn a_join_runs_once_with_both_results_in_every_task() {
    let (shop, _worker) = workshop();
    shop.define("shards", Script::default().each([Gate(1)]), json!({"mode": "sharded", "shards": 5}));
    shop.define("map", Script::default(), json!({"mode": "map"}));
    let sees = Script::sum(1).each([ReturnInputs]);
    let exact = "9007199254740993";
    shop.draw(
        "flow",
        [
            json!({"name": "A", "job": "shards"}),
            node("B", &[], [Gate(1), gives(exact)]),
            json!({"name": "C", "job": "map", "after": ["A", "B"], "params": sees}),
        ],
    );
    let id = shop.start_flow("flow", json!({"params": {"day": "eod"}}));
    shop.ledger.expect(5, TaskKind::Subtask, Event::Waiting);
    shop.ledger.expect(1, TaskKind::Root, Event::Waiting);
    shop.ledger.open(1);
    let run = shop.flow_ends(id, RunState::Succeeded);
    let upstream = json!({"A": value(&node_of(&run, "A").result), "B": 9_007_199_254_740_993_u64});
    assert_eq!(shop.runs_of("map").len(), 1);
    assert_eq!(value(&shop.run(run_of(&run, "C")).upstream), upstream);
    assert_eq!(value(&shop.subtasks(run_of(&run, "C"), &[])[0].result), json!([upstream, {"day": "eod"}]));
}

#[test]
fn a_branch_not_taken_is_skipped_and_the_join_after_it_runs() {
    let (shop, _worker) = workshop();
    let branch_on = |result: Value| {
        shop.launch_flow(&[
            node("A", &[], [gives(result)]),
            with(node("B", &["A"], []), json!({"when": {"A": "result.x > 0"}})),
            with(node("C", &["A", "B"], []), json!({"when": {"A": "result.x <= 0"}})),
            node("D", &["C"], []),
        ])
    };
    shop.flow_ends(branch_on(json!({"x": 1})), RunState::Succeeded);
    assert_eq!(shop.begun(), "A B C D");
    let run = shop.flow_ends(branch_on(json!({"x": 0})), RunState::Succeeded);
    assert_eq!(states(&run), "A:succeeded B:skipped C:succeeded D:succeeded");
    assert_eq!(shop.begun(), "A A B C C D D");
    let run = shop.flow_ends(branch_on(json!({})), RunState::Failed);
    assert_mentions(&run.error.unwrap(), &["“B”", "result.x > 0"]);
}

#[test]
fn start_rules_disabled_nodes_and_allowed_failures_decide_what_runs() {
    let (shop, _worker) = workshop();
    let id = shop.launch_flow(&[
        with(node("optional", &[], [Step::fail("no")]), json!({"may_fail": true})),
        with(node("off", &["optional"], []), json!({"disabled": true})),
        node("broken", &["off"], [Step::fail("no file")]),
        node("next", &["broken"], []),
        with(node("tidy", &["broken"], []), json!({"start": "all_ended"})),
        with(node("alarm", &["broken", "slow"], []), json!({"start": "any_failed"})),
        with(node("calm", &["off"], []), json!({"start": "any_failed"})),
        node("slow", &[], [Gate(1)]),
    ]);
    let settled = "optional:failed off:disabled broken:failed next:blocked tidy:succeeded alarm:succeeded calm:skipped";
    assert_eq!(shop.flow_shows(id, &format!("{settled} slow:running")).state, RunState::Running);
    shop.ledger.open(1);
    assert_mentions(&shop.flow_ends(id, RunState::Failed).error.unwrap(), &["“broken”", "no file"]);
    assert_eq!(shop.begun(), "alarm broken optional slow tidy");
}

#[test]
fn an_early_failure_whose_edge_is_not_taken_does_not_silence_a_later_one() {
    let (shop, _worker) = workshop();
    let id = shop.launch_flow(&[
        node("early", &[], [Step::fail("no")]),
        node("late", &[], [Gate(1), Step::fail("no")]),
        with(node("alarm", &["early", "late"], []), json!({"start": "any_failed", "when": {"early": "false"}})),
    ]);
    shop.flow_shows(id, "early:failed late:running alarm:waiting");
    shop.ledger.open(1);
    assert_eq!(node_of(&shop.flow_ends(id, RunState::Failed), "alarm").state, NodeState::Succeeded);
}

#[test]
fn a_node_runs_in_another_application() {
    let (shop, _worker) = workshop();
    let key = shop.add_app("bank");
    shop.put::<Value>("/apps/bank/jobs/pass", json!({"handler": "chain-c"}));
    let id = shop.launch_flow(&[
        node("A", &[], [gives(7)]),
        json!({"name": "B", "app": "bank", "job": "pass", "after": ["A"]}),
        node("C", &["B"], [ReturnInputs]),
    ]);
    let has_its_run = |run: &WorkflowRun| node_of(run, "B").waiting_for.is_some();
    let waiting = run_of(&eventually("B has its run", || Some(shop.flow(id)).filter(has_its_run)), "B");
    assert_eq!(shop.held_up_by(waiting, WaitReason::NoWorker).app, "bank");
    let _banker = shop.spawn_worker(&[("FANFOLD_KEY", &key)]);
    assert_eq!(value(&shop.flow_ends(id, RunState::Succeeded).result), json!([{"B": 7}, null]));
}

#[test]
fn a_nested_workflow_takes_the_inputs_of_its_node_and_is_repaired_with_it() {
    let (shop, _worker) = workshop();
    shop.draw("inner", [node("first", &[], []), node("last", &[], [Step::fail("no").until(1), ReturnInputs])]);
    shop.draw("flow", [node("A", &[], [gives(1)]), json!({"name": "B", "workflow": "inner", "after": ["A"]})]);
    let id = shop.start_flow("flow", json!({"params": "eod"}));
    let inner = run_of(&shop.flow_ends(id, RunState::Failed), "B");
    assert_eq!(shop.flow_ends(inner, RunState::Failed).part_of.unwrap().workflow_run, id);
    shop.ledger.open(1);
    shop.steer(id, "resume");
    assert_eq!(
        value(&shop.flow_ends(id, RunState::Succeeded).result),
        json!({"first": null, "last": [{"A": 1}, "eod"]})
    );
    assert_eq!(shop.begun(), "A first last last");
}

#[test]
fn an_approval_waits_for_a_person_also_through_a_restart() {
    let (mut shop, _worker) = workshop();
    let id = shop.launch_flow(&[json!({"name": "批准", "approval": "Pay?"}), node("pay", &["批准"], [ReturnInputs])]);
    let asking = "批准:awaiting_approval pay:waiting";
    shop.flow_shows(id, asking);
    assert_mentions(&shop.try_steer(id, "nodes/pay/approve", json!({})).refused(409), &["waiting"]);
    assert_mentions(&shop.try_steer(id, "nodes/批准/reject", json!({"reason": " "})).refused(400), &["reason"]);
    shop.try_steer(id, "nodes/批准/reject", json!({"reason": "too much"})).ok::<Value>();
    assert_mentions(&shop.flow_ends(id, RunState::Failed).error.unwrap(), &["admin", "too much"]);
    shop.steer(id, "resume");
    shop.restart();
    shop.flow_shows(id, asking);
    shop.try_steer(id, "nodes/批准/approve", json!({"comment": "fine"})).ok::<Value>();
    let run = shop.flow_ends(id, RunState::Succeeded);
    assert_eq!(value(&run.result)[0], json!({"批准": {"approved_by": "admin", "comment": "fine"}}));
}
