//! What is saved, and what is refused.

use super::*;

#[test]
fn a_bad_graph_is_refused_with_its_nodes_named() {
    let (shop, _worker) = workshop();
    let refusal = |nodes: &[Value]| shop.try_workflow("flow", json!({"nodes": nodes})).refused(400);
    let when = |condition: &str| [node("A", &[], []), with(node("B", &["A"], []), json!({"when": {"A": condition}}))];
    assert_mentions(&refusal(&[node("A", &["B"], []), node("B", &["A"], [])]), &["cycle", "A → B"]);
    assert_mentions(&refusal(&[json!({"name": "A", "job": "gone"})]), &["nodes[0].job", "“A”", "“gone”"]);
    assert_mentions(&refusal(&[json!({"name": "A", "job": "step", "app": "gone"})]), &["“A”", "gone"]);
    assert_mentions(&refusal(&[json!({"name": "A", "job": "step", "afer": []})]), &["afer"]);
    assert_mentions(&refusal(&when("result >")), &["nodes[1].when", "“A”", "“B”"]);
    assert_mentions(&refusal(&when("x > 0")), &["result.x"]);
    for deep in ["(", "[", "int(", "{1:", "1+", "true?true:"] {
        assert_mentions(&refusal(&when(&format!("{}1", deep.repeat(100)))), &["nodes[1].when", "more than 20"]);
    }
    assert_mentions(&refusal(&[]), &["nodes"]);
    assert_eq!(shop.page::<Value>("/workflows", &[]).total, Some(0));
}

#[test]
fn a_long_and_deep_condition_is_decided() {
    let (shop, _worker) = workshop();
    let condition = format!("{}{}1{} > 0", "true && ".repeat(100), "int(".repeat(16), ")".repeat(16));
    let id = shop.launch_flow(&[node("A", &[], []), with(node("B", &["A"], []), json!({"when": {"A": condition}}))]);
    assert_eq!(states(&shop.flow_ends(id, RunState::Succeeded)), "A:succeeded B:succeeded");
}

#[test]
fn workflows_cannot_contain_each_other_and_what_they_use_cannot_be_deleted() {
    let (shop, _worker) = workshop();
    shop.draw("inner", [node("A", &[], [])]);
    shop.draw("outer", [json!({"name": "down", "workflow": "inner"})]);
    let cycle = shop.try_workflow("inner", json!({"nodes": [{"name": "up", "workflow": "outer"}]}));
    assert_mentions(&cycle.refused(400), &["inner (up)", "outer (down)"]);

    let delete = |path: &str| shop.send("DELETE", &format!("/apps/shop/{path}"), "");
    assert_mentions(&delete("jobs/step").refused(409), &["shop/inner"]);
    assert_mentions(&delete("workflows/inner").refused(409), &["shop/outer"]);
    let id = shop.flow_ends(shop.start_flow("outer", json!({})), RunState::Succeeded).id;
    assert_eq!(["workflows/outer", "workflows/inner", "jobs/step"].map(|path| delete(path).status), [204; 3]);
    shop.flow_ends(id, RunState::Succeeded);
}

#[test]
fn a_workflow_that_was_read_can_be_sent_back_and_keeps_apart_from_a_job_of_its_name() {
    let (shop, _worker) = workshop();
    shop.draw("step", [node("A", &[], [])]);
    let read: Value = shop.get("/apps/shop/workflows/step");
    assert_eq!(shop.put::<Value>("/apps/shop/workflows/step?if_version=1", &read)["nodes"], read["nodes"]);
    shop.send("PUT", "/apps/shop/workflows/step?if_version=0", &read).refused(409);

    let start = || Reply::to(shop.request("POST", "/apps/shop/workflows/step/runs").header("Idempotency-Key", "k"));
    let id = start().ok::<WorkflowRun>().id;
    assert_eq!(start().ok::<WorkflowRun>().id, id);
    let node_run = run_of(&shop.flow_ends(id, RunState::Succeeded), "A");
    assert_eq!(Vec::from_iter(shop.all::<Run>("/runs", &[]).iter().map(|run| run.id)), [node_run]);
    assert_eq!(shop.get::<Value>("/workflow-runs/counts?workflow=step")["succeeded"], 1);
    shop.send("GET", &format!("/runs/{id}"), "").refused(404);
    shop.send("POST", &format!("/runs/{id}/retry"), "").refused(404);
    shop.send("GET", &format!("/workflow-runs/{node_run}"), "").refused(404);
    shop.try_steer(node_run, "resume", json!({})).refused(404);
}
