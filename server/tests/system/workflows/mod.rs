//! Workflows. Unless a node says otherwise, it runs the job `step` with a script of its own.

mod crashes;
mod graphs;
mod repairs;
mod saving;
mod schedules;

use fanfold_model::{NodeRun, NodeState, WorkflowRun};

use crate::support::*;

/// A node whose root takes these steps.
fn node(name: &str, after: &[&str], steps: impl IntoIterator<Item = Step>) -> Value {
    json!({"name": name, "job": "step", "after": after, "params": Script::root(steps)})
}

fn gives(result: impl ToString) -> Step {
    Return(result.to_string())
}

fn with(mut node: Value, fields: Value) -> Value {
    node.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    node
}

/// With a worker, the single job `step` and the MapReduce job `sum`.
fn workshop() -> (Shop, Process) {
    let (shop, worker) = Shop::staffed();
    shop.define("step", Script::default(), json!({"mode": "single", "overlap": {"limit": 100}}));
    shop.define("sum", Script::sum(3), json!({}));
    (shop, worker)
}

impl Shop {
    /// Saves the workflow `flow` and triggers it.
    #[track_caller]
    fn launch_flow(&self, nodes: &[Value]) -> RunId {
        self.draw("flow", nodes);
        self.start_flow("flow", json!({}))
    }

    /// Waits until the nodes' states read as `expected`.
    #[track_caller]
    fn flow_shows(&self, id: RunId, expected: &str) -> WorkflowRun {
        eventually(expected, || Some(self.flow(id)).filter(|run| states(run) == expected))
    }

    fn try_steer(&self, id: RunId, action: &str, body: Value) -> Reply {
        self.send("POST", &format!("/workflow-runs/{id}/{action}"), body)
    }

    #[track_caller]
    fn steer(&self, id: RunId, action: &str) -> WorkflowRun {
        self.try_steer(id, action, json!({})).ok()
    }

    /// The node of each root that a handler began, sorted.
    fn begun(&self) -> String {
        let node = |entry: &Entry| self.run(entry.run).part_of.unwrap().node;
        let mut nodes = Vec::from_iter(self.ledger.of(TaskKind::Root, Event::Began).iter().map(node));
        nodes.sort();
        nodes.join(" ")
    }
}

#[track_caller]
fn node_of<'a>(run: &'a WorkflowRun, name: &str) -> &'a NodeRun {
    run.nodes.iter().find(|node| node.name == name).unwrap()
}

#[track_caller]
fn run_of(run: &WorkflowRun, name: &str) -> RunId {
    node_of(run, name).run.unwrap()
}

fn value(json: &fanfold_model::Json) -> Value {
    serde_json::from_str(json.as_str()).unwrap()
}
