//! The workflows of `shop`.

use fanfold_model::WorkflowRun;
use fanfold_testbed::PATIENCE;

use serde::Serialize;

use super::*;

impl Shop {
    pub fn try_workflow(&self, name: &str, config: Value) -> Reply {
        self.send("PUT", &format!("/apps/shop/workflows/{name}"), config)
    }

    #[track_caller]
    pub fn draw(&self, name: &str, nodes: impl Serialize) {
        self.try_workflow(name, json!({"nodes": nodes})).ok::<Value>();
    }

    #[track_caller]
    pub fn start_flow(&self, name: &str, trigger: impl Display) -> RunId {
        self.post::<WorkflowRun>(&format!("/apps/shop/workflows/{name}/runs"), trigger).id
    }

    #[track_caller]
    pub fn flow_ends(&self, id: RunId, state: RunState) -> WorkflowRun {
        let run = self.flow_ended(id);
        assert_eq!(run.state, state, "{:?} with {}", run.error, states(&run));
        run
    }

    #[track_caller]
    pub fn flow(&self, id: RunId) -> WorkflowRun {
        self.get(&format!("/workflow-runs/{id}"))
    }

    /// Waits for its end.
    #[track_caller]
    pub fn flow_ended(&self, id: RunId) -> WorkflowRun {
        self.get(&format!("/workflow-runs/{id}?wait={}s", PATIENCE.as_secs()))
    }
}

/// Each node's name and state.
pub fn states(run: &WorkflowRun) -> String {
    Vec::from_iter(run.nodes.iter().map(|node| format!("{}:{}", node.name, node.state))).join(" ")
}
