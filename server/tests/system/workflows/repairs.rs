//! What an operator does to a workflow run.

use super::*;

fn stale(run: &WorkflowRun) -> Vec<&str> {
    run.nodes.iter().filter(|node| node.stale).map(|node| node.name.as_str()).collect()
}

#[test]
fn resuming_runs_only_what_failed_on_the_graph_that_the_run_began_with() {
    let (shop, _worker) = workshop();
    let id = shop.launch_flow(&[
        node("A", &[], []),
        node("B", &["A"], [Step::fail("no file").until(1)]),
        node("C", &["A"], [Gate(2)]),
        node("D", &["B"], []),
        node("E", &["C"], []),
    ]);
    assert_eq!(shop.flow_shows(id, "A:succeeded B:failed C:running D:blocked E:waiting").state, RunState::Running);
    shop.ledger.open(2);
    assert_eq!(states(&shop.flow_ends(id, RunState::Failed)), "A:succeeded B:failed C:succeeded D:blocked E:succeeded");
    shop.draw("flow", [node("Z", &[], [])]);
    shop.ledger.open(1);
    shop.steer(id, "resume");
    let run = shop.flow_ends(id, RunState::Succeeded);
    assert_eq!((shop.begun().as_str(), run.workflow_version, run.round), ("A B B C D E", 1, 2));
    assert_mentions(&shop.try_steer(id, "resume", json!({})).refused(409), &["no node has failed"]);
    assert_eq!(states(&shop.flow_ends(shop.steer(id, "rerun").id, RunState::Succeeded)), "Z:succeeded");
}

#[test]
fn a_stop_reaches_the_running_nodes_and_a_resume_carries_on() {
    let (shop, _worker) = workshop();
    shop.draw("inner", [node("deep", &[], [Gate(1)])]);
    let id = shop.launch_flow(&[
        node("A", &[], []),
        node("B", &["A"], [Gate(1)]),
        json!({"name": "C", "workflow": "inner"}),
        node("D", &["B", "C"], []),
    ]);
    shop.ledger.expect(2, TaskKind::Root, Event::Waiting);
    shop.steer(id, "stop");
    assert_eq!(states(&shop.flow_ends(id, RunState::Stopped)), "A:succeeded B:stopped C:stopped D:stopped");
    assert_eq!(shop.ledger.of(TaskKind::Root, Event::Cancelled).len(), 2);
    shop.ledger.open(1);
    shop.steer(id, "resume");
    shop.flow_ends(id, RunState::Succeeded);
    assert_eq!(shop.begun(), "A B B D deep deep");
}

#[test]
fn retrying_failed_subtasks_lets_the_workflow_carry_on() {
    for from_the_nodes_run in [true, false] {
        let (shop, _worker) = workshop();
        let script = Script::sum(4).each([Step::fail("bad row").only([3]).until(1)]);
        let id = shop
            .launch_flow(&[json!({"name": "A", "job": "sum", "params": script}), node("B", &["A"], [ReturnInputs])]);
        let failed = shop.flow_ends(id, RunState::Failed);
        assert_eq!(node_of(&failed, "A").subtasks.failed, 1);
        shop.ledger.open(1);
        match from_the_nodes_run {
            true => drop(shop.control(run_of(&failed, "A"), "retry", "")),
            false => drop(shop.steer(id, "nodes/A/retry")),
        }
        assert_eq!(value(&shop.flow_ends(id, RunState::Succeeded).result)[0], json!({"A": 10}));
        shop.flow_shows(id, "A:succeeded B:succeeded");
        assert_eq!(shop.ledger.values(Event::Began), [1, 2, 3, 3, 4]);
    }
}

#[test]
fn marking_a_node_hands_its_result_on() {
    let (shop, _worker) = workshop();
    let id = shop.launch_flow(&[node("A", &[], [Step::fail("no")]), node("B", &["A"], [ReturnInputs])]);
    shop.flow_ends(id, RunState::Failed);
    let marking = json!({"reason": "done by hand", "result": {"rows": 3}});
    assert_mentions(&shop.try_steer(id, "nodes/Z/mark-succeeded", marking.clone()).refused(404), &["“Z”"]);
    shop.try_steer(id, "nodes/A/mark-succeeded", marking).ok::<Value>();
    let run = shop.flow_ends(id, RunState::Succeeded);
    assert_eq!(value(&run.result)[0], json!({"A": {"rows": 3}}));
    assert_eq!((run.notes[0].node.as_deref(), run.notes[0].reason.as_str()), (Some("A"), "done by hand"));
    assert_eq!(shop.begun(), "A B");
}

#[test]
fn a_changed_result_makes_later_nodes_stale_until_they_are_rerun() {
    let (shop, _worker) = workshop();
    let id = shop.launch_flow(&[node("A", &[], [gives(1)]), node("B", &["A"], [ReturnInputs]), node("C", &["B"], [])]);
    let mark = |result: u32| {
        shop.try_steer(id, "nodes/A/mark-succeeded", json!({"reason": "recount", "result": result})).ok::<Value>();
        shop.flow_ends(id, RunState::Succeeded)
    };
    let first = shop.flow_ends(id, RunState::Succeeded);
    assert!(stale(&mark(1)).is_empty());
    assert_eq!(stale(&mark(2)), ["B", "C"]);
    assert_eq!(shop.begun(), "A B C");

    shop.steer(id, "nodes/B/rerun");
    let run = shop.flow_ends(id, RunState::Succeeded);
    assert!(stale(&run).is_empty());
    assert_ne!(run_of(&run, "B"), run_of(&first, "B"));
    assert_eq!(value(&node_of(&run, "B").result)[0], json!({"A": 2}));
    assert_eq!(shop.begun(), "A B B C C");
}

#[test]
fn repairing_a_node_that_was_allowed_to_fail_reruns_nothing_after_it() {
    let (shop, _worker) = workshop();
    let script = Script::sum(2).each([Step::fail("bad row").only([2]).until(1)]);
    let id = shop
        .launch_flow(&[json!({"name": "A", "job": "sum", "params": script, "may_fail": true}), node("B", &["A"], [])]);
    let before = shop.flow_ends(id, RunState::Succeeded);
    shop.ledger.open(1);
    shop.control(run_of(&before, "A"), "retry", "");
    let after = shop.flow_shows(id, "A:succeeded B:succeeded");
    assert_eq!([&before, &after].map(|run| node_of(run, "A").result.as_str()), ["1", "3"]);
    assert_eq!((stale(&after), shop.begun().as_str()), (vec!["B"], "A B"));
}
