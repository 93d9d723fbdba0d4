use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::{
    Counts, DateTime, Json, Node, Note, Origin, Problem, RunId, RunState, Text, Wait, check_json, check_reason,
    check_size, limits, text,
};

crate::words! {
    #[derive(Default)]
    NodeState {
        #[default]
        Waiting = "waiting",
        /// Its run may still be queued.
        Running = "running",
        AwaitingApproval = "awaiting_approval",
        Succeeded = "succeeded",
        Failed = "failed",
        Stopped = "stopped",
        /// Its branch was not taken.
        Skipped = "skipped",
        Disabled = "disabled",
        /// An upstream node failed. It runs once that has been repaired.
        Blocked = "blocked",
    }
}

impl NodeState {
    pub fn is_final(self) -> bool {
        !matches!(self, Self::Waiting | Self::Running | Self::AwaitingApproval)
    }
}

// It repeats fields of `Run`. A part that both flatten could not hold a `Json`, and would be buffered when it is read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct WorkflowRun {
    pub id: RunId,
    pub app: String,
    pub workflow: String,
    pub workflow_version: u32,
    pub origin: Origin,
    pub state: RunState,
    pub round: u32,
    pub business_date: NaiveDate,
    pub params: Json,
    /// That of its last node, or if it ends in several, an object of theirs by name. Lists leave it out.
    pub result: Json,
    pub error: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error_zh: Option<String>,
    pub created_at: DateTime,
    pub scheduled_at: DateTime,
    pub started_at: Option<DateTime>,
    pub finished_at: Option<DateTime>,
    /// Lists leave it out.
    pub waiting_for: Option<Wait>,
    /// Where it is itself a node.
    pub part_of: Option<PartOf>,
    pub notes: Vec<Note>,
    /// In lists they have only their name and state.
    pub nodes: Vec<NodeRun>,
    /// The graph that it began with, in the order of `nodes`. Lists leave it out.
    pub graph: Vec<Node>,
}

/// The node that a run was started for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PartOf {
    pub workflow_run: RunId,
    pub workflow: String,
    pub node: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NodeRun {
    pub name: String,
    pub state: NodeState,
    /// A run, or for a node that is a workflow, a workflow run.
    pub run: Option<RunId>,
    pub result: Json,
    pub error: Option<Text>,
    /// A result that it used has changed since. It does not run again unasked.
    pub stale: bool,
    /// When its upstream nodes let it start.
    pub ready_at: Option<DateTime>,
    /// When a worker began it. Since `ready_at` it waited in its job's queue or for a slot.
    pub started_at: Option<DateTime>,
    pub finished_at: Option<DateTime>,
    pub subtasks: Counts,
    /// What holds up its run.
    pub waiting_for: Option<Wait>,
}

/// Everything that an operator can do to a workflow run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WorkflowControl {
    Stop,
    /// Retries the failed and stopped nodes, each as a new round of its run, and carries on.
    Resume,
    /// The same for one node.
    RetryNode {
        node: String,
    },
    /// New runs of this node and of all that come after it.
    RerunFrom {
        node: String,
    },
    MarkSucceeded {
        node: String,
        result: Option<Json>,
        reason: String,
    },
    Approve {
        node: String,
        comment: String,
    },
    Reject {
        node: String,
        reason: String,
    },
}

impl WorkflowControl {
    pub fn check(&self) -> Result<(), Problem> {
        match self {
            Self::MarkSucceeded { result, reason, .. } => {
                check_json("result", result.as_ref())?;
                check_reason(reason)
            }
            Self::Approve { comment, .. } => check_size("comment", comment.len(), limits::REMARK_BYTES),
            Self::Reject { reason, .. } => check_reason(reason),
            _ => Ok(()),
        }
    }
}

pub fn no_such_workflow_run(id: impl std::fmt::Display) -> Problem {
    Problem::not_found(text!("there is no workflow run {id}", "工作流运行 {id} 不存在"))
}
