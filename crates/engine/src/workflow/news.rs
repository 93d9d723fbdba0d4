//! Both ends of an errand: the run of a node, and the workflow that hears of it.

use fanfold_model::{Control, Json, NodeState, Origin, Problem, RunId, RunState, Selection, Text, WorkflowControl};

use super::NodeOrder;
use crate::{Checkpoint, Engine, Inputs, NodeLink, Revision, RunRecord, run::LiveRun, triggers::NewRun};

/// A workflow run's record holds the errors of all its nodes. Their runs have them whole.
const NODE_ERROR_BYTES: usize = 500;

/// What became of a node.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct NodeNews {
    pub state: NodeState,
    pub run: Option<(RunId, Revision)>,
    pub result: Json,
    pub error: Option<Text>,
    /// Whether it comes of the workflow's own order to retry, and not of someone's repair of the run.
    pub answers_retry: bool,
}

impl NodeNews {
    pub fn of(run: &RunRecord) -> Self {
        let state = match run.state {
            RunState::Succeeded => NodeState::Succeeded,
            RunState::Stopped => NodeState::Stopped,
            state if state.has_ended() => NodeState::Failed,
            _ => NodeState::Running,
        };
        let result = run.result.clone().filter(|_| state.is_final()).unwrap_or_default();
        Self {
            state,
            run: Some((run.id, run.revision())),
            result,
            error: run.detail.error.clone().filter(|_| state.is_final()),
            answers_retry: false,
        }
    }

    pub fn failure(error: Text) -> Self {
        Self { state: NodeState::Failed, error: Some(error), ..Self::default() }
    }
}

impl Engine {
    /// Starts the run of a node with the job or workflow `key`, unless the same order has just done so.
    /// It queues whatever the overlap policy, since a workflow cannot do without it.
    pub fn start_node(
        &mut self,
        key: &str,
        order: &NodeOrder,
        params: Option<Json>,
        inputs: Inputs,
    ) -> Result<RunId, Problem> {
        let new = NewRun {
            business_date: Some(order.business_date),
            params,
            idempotency_key: Some(order.link.idempotency_key()),
            part_of: Some(order.link.clone()),
            inputs: Some(inputs),
            ..NewRun::new(Origin::Workflow, self.out.now.wall)
        };
        let id = self.create_once(self.job_index(key)?, new, Self::join_queue)?;
        self.steer_node_run(id, order);
        Ok(id)
    }

    /// Stops or retries the run of a node, as far as `order` asks for that and it has not happened.
    pub fn steer_node_run(&mut self, id: RunId, order: &NodeOrder) {
        let Some(run) = self.runs.get(&id) else { return };
        let (revision, by) = (run.record.revision(), format!("workflow {}", order.link.workflow));
        let retry = revision.ended && !revision.succeeded && order.retry_after == Some(revision.round);
        // A refusal means that the run is past the point, and the news of it will say so.
        let _ = match (order.stop, retry, run.version.graph.is_some()) {
            (true, _, true) => self.control_workflow(id, WorkflowControl::Stop, &by),
            (true, _, false) => self.control(id, Control::Stop, None, &by),
            (_, true, true) => self.control_workflow(id, WorkflowControl::Resume, &by),
            (_, true, false) => self.control(id, Control::Retry(Selection::default()), None, &by),
            _ => Ok(()),
        };
    }

    /// The workflow run must be [recalled](Self::recall) first if it has ended, since a repair reopens it.
    pub fn hear(&mut self, link: &NodeLink, news: NodeNews) {
        self.with_run(link.workflow_run, |engine, run| {
            let Some(node) = run.record.detail.nodes.get_mut(link.place).filter(|node| node.launch == link.launch)
            else {
                return;
            };
            let is_new = news.run.map_or(node.state == NodeState::Running, |(_, revision)| revision > node.revision);
            let answers_retry = news.answers_retry;
            if is_new {
                (node.run, node.revision) =
                    news.run.map_or_else(Default::default, |(run, revision)| (Some(run), revision));
                engine.settle_node(run, link.place, news);
                engine.carry_on_unless_stopped(run);
            }
            // The order to stop may have come before the run was reopened.
            let is_stopped = matches!(run.record.state, RunState::Stopped | RunState::TimedOut);
            let must_stop = (is_new && run.record.detail.stopping.is_some()) || (answers_retry && is_stopped);
            let is_running = run.record.detail.nodes[link.place].state == NodeState::Running;
            if let Some(graph) = run.version.graph.clone().filter(|_| must_stop && is_running) {
                engine.order(run, &graph, link.place, true);
            }
        });
    }

    pub(super) fn settle_node(&mut self, run: &mut LiveRun, place: usize, news: NodeNews) {
        let node = &mut run.record.detail.nodes[place];
        node.error = news.error.map(|error| error.cut_to(NODE_ERROR_BYTES));
        if !news.state.is_final() {
            (node.state, node.finished_at) = (news.state, None);
            return node.via.clear();
        }
        node.finish(news.state, &news.result, self.out.now.wall);
        self.out.batch.checkpoints.push(Checkpoint { run: run.record.id, task: place as u32, value: news.result });
    }

    /// A workflow run that was stopped stays so until it is resumed.
    pub(super) fn carry_on_unless_stopped(&mut self, run: &mut LiveRun) {
        if matches!(run.record.state, RunState::Failed | RunState::Succeeded) {
            self.carry_on(run);
        }
    }
}
