//! What operators do to a workflow run.

use fanfold_model::{
    Action, Graph, Json, NodeState, Note, Problem, RunId, RunState, WorkflowControl, no_such_workflow_run, text,
};

use super::{NodeNews, holds_up};
use crate::{
    Engine, NodeRecord, Revision,
    control::{expect_live, wrong_state},
    run::LiveRun,
};

impl Engine {
    /// An ended workflow run must be [recalled](Self::recall) first.
    pub fn control_workflow(&mut self, id: RunId, control: WorkflowControl, by: &str) -> Result<(), Problem> {
        let apply = |engine: &mut Self, run: &mut LiveRun| {
            control.check()?;
            let graph = run.version.graph.clone().ok_or_else(|| no_such_workflow_run(id))?;
            if control == WorkflowControl::Stop {
                return engine.stop_by_hand(run, by);
            }
            if run.record.state == RunState::Stopping {
                return Err(wrong_state(run));
            }
            run.record.expect_known_date()?;
            let note = engine.repair(run, &graph, control, by)?;
            engine.note_by_hand(run, note);
            Ok(())
        };
        self.with_run(id, apply).unwrap_or_else(|| Err(no_such_workflow_run(id)))
    }

    fn repair(
        &mut self,
        run: &mut LiveRun,
        graph: &Graph,
        control: WorkflowControl,
        by: &str,
    ) -> Result<Note, Problem> {
        let plain = self.new_note(Action::Resume, by);
        let about = |action, node, reason| Note { action, node: Some(node), count: 1, reason, ..plain.clone() };
        Ok(match control {
            WorkflowControl::Stop | WorkflowControl::Resume => Note { count: self.resume(run, graph)?, ..plain },
            WorkflowControl::RetryNode { node } => {
                let place =
                    expect_node(run, graph, &node, |state| matches!(state, NodeState::Failed | NodeState::Stopped))?;
                retry_node(run, place);
                self.restart(run);
                about(Action::Retry, node, String::new())
            }
            WorkflowControl::RerunFrom { node } => {
                self.rerun_from(run, graph, graph.place(&node)?)?;
                about(Action::RerunFrom, node, String::new())
            }
            WorkflowControl::MarkSucceeded { node, result, reason } => {
                let place = expect_node(run, graph, &node, NodeState::is_final)?;
                // From now on, news of its run no longer counts.
                let record = &mut run.record.detail.nodes[place];
                (record.launch, record.revision) = (record.launch + 1, Revision::default());
                record.used.clear();
                self.settle_node(run, place, success(result.unwrap_or_default()));
                self.carry_on_unless_stopped(run);
                about(Action::MarkSucceeded, node, reason)
            }
            WorkflowControl::Approve { node, comment } => {
                let place = expect_approval(run, graph, &node)?;
                let result = serde_json::json!({ "approved_by": by, "comment": comment });
                self.settle_node(run, place, success(Json::of(&result).map_err(Problem::internal)?));
                about(Action::Approve, node, comment)
            }
            WorkflowControl::Reject { node, reason } => {
                let place = expect_approval(run, graph, &node)?;
                self.settle_node(
                    run,
                    place,
                    NodeNews::failure(text!("rejected by {by}: {reason}", "已被 {by} 驳回：{reason}")),
                );
                about(Action::Reject, node, reason)
            }
        })
    }

    fn resume(&mut self, run: &mut LiveRun, graph: &Graph) -> Result<u32, Problem> {
        let nodes = graph.nodes().iter().zip(&run.record.detail.nodes).enumerate();
        let failed = nodes.filter(|(_, (node, record))| holds_up(node, record) && record.state != NodeState::Blocked);
        let failed: Vec<_> = failed.map(|(place, _)| place).collect();
        if failed.is_empty() && (!run.has_ended() || run.record.state == RunState::Succeeded) {
            return Err(Problem::conflict(text!("no node has failed or been stopped", "没有失败或已停止的节点")));
        }
        failed.iter().for_each(|&place| retry_node(run, place));
        self.restart(run);
        Ok(failed.len() as u32)
    }

    fn rerun_from(&mut self, run: &mut LiveRun, graph: &Graph, first: usize) -> Result<(), Problem> {
        let places = graph.onward_from(first);
        if let Some(&place) = places.iter().find(|&&place| run.record.detail.nodes[place].state == NodeState::Running) {
            let name = &graph.nodes()[place].name;
            return Err(Problem::conflict(text!("the node “{name}” is still running", "节点“{name}”仍在运行")));
        }
        for place in places {
            start_afresh(run, place);
            // An earlier result must not reach a later node if this one is skipped or blocked this time.
            self.out.batch.checkpoints.push(crate::Checkpoint {
                run: run.id(),
                task: place as u32,
                value: Json::default(),
            });
        }
        self.restart(run);
        Ok(())
    }

    /// Lets the workflow run go on, with the nodes that a stop kept from ever starting.
    fn restart(&mut self, run: &mut LiveRun) {
        for place in 0..run.record.detail.nodes.len() {
            let node = &run.record.detail.nodes[place];
            if node.state == NodeState::Stopped && node.run.is_none() {
                start_afresh(run, place);
            }
        }
        self.carry_on(run);
    }
}

fn success(result: Json) -> NodeNews {
    NodeNews { state: NodeState::Succeeded, result, ..NodeNews::default() }
}

/// A node that has a run gets its next round, which repeats none of that run's successes.
fn retry_node(run: &mut LiveRun, place: usize) {
    let node = &mut run.record.detail.nodes[place];
    if node.run.is_none() {
        return start_afresh(run, place);
    }
    (node.state, node.finished_at, node.error) = (NodeState::Running, None, None);
    run.ordered.remove(&place);
}

fn start_afresh(run: &mut LiveRun, place: usize) {
    let node = &mut run.record.detail.nodes[place];
    *node = NodeRecord { launch: node.launch + 1, digest: node.digest, ..NodeRecord::default() };
    run.ordered.remove(&place);
}

fn expect_node(
    run: &LiveRun,
    graph: &Graph,
    name: &str,
    allowed: impl Fn(NodeState) -> bool,
) -> Result<usize, Problem> {
    let place = graph.place(name)?;
    let state = run.record.detail.nodes[place].state;
    if allowed(state) {
        return Ok(place);
    }
    Err(Problem::conflict(text!(
        "that cannot be done to a node whose state is {state}",
        "节点处于 {state} 状态，无法执行此操作"
    )))
}

fn expect_approval(run: &LiveRun, graph: &Graph, name: &str) -> Result<usize, Problem> {
    expect_live(run)?;
    expect_node(run, graph, name, |state| state == NodeState::AwaitingApproval)
}
