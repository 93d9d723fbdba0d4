use std::{collections::BTreeMap, sync::Arc};

use chrono::NaiveDate;
use fanfold_model::{
    AttemptState, Counts, Json, LogCounts, Millis, Note, Origin, Problem, Routing, RunId, RunState, Serial, TaskNumber,
    Text, Throttle, WorkerId, text,
};
use serde::{Deserialize, Serialize};

use super::{Cell, Inputs, NodeLink, NodeRecord};

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, PartialEq)]
pub struct RunRecord {
    pub id: RunId,
    pub job: Arc<str>,
    pub version: Serial,
    pub state: RunState,
    pub business_date: NaiveDate,
    pub created_at: Millis,
    pub idempotency_key: Option<String>,
    /// Only where they replace the job's.
    pub params: Option<Json>,
    /// Only where it is a node.
    pub inputs: Option<Inputs>,
    pub result: Option<Json>,
    pub detail: RunDetail,
}

impl RunRecord {
    /// Refuses to retry or rerun it for a business date that may be wrong.
    pub fn expect_known_date(&self) -> Result<(), Problem> {
        if !self.detail.date_is_guess {
            return Ok(());
        }
        Err(Problem::conflict(text!(
            "its business date is only a guess, since the calendar had run out. Backfill the right date, or start a run with it",
            "当时日历已到期，其业务日期只是推测。请按正确的日期补数，或指定业务日期运行"
        )))
    }
}

/// The part of a run that no query filters by, stored as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunDetail {
    pub origin: Origin,
    /// The random part of its tasks' idempotency keys.
    pub key_seed: u64,
    pub scheduled_at: Millis,
    /// Rounds after the first.
    #[serde(skip_serializing_if = "is_default")]
    pub reopenings: u32,
    /// Those of them that the job's `run_retries` opened.
    #[serde(skip_serializing_if = "is_default")]
    pub automatic_retries: u16,
    /// Whether this round repairs a failure that has been counted already.
    #[serde(skip_serializing_if = "is_default")]
    pub failed_before: bool,
    /// Its business date counts days that the calendar did not know, so it must never execute.
    #[serde(skip_serializing_if = "is_default")]
    pub date_is_guess: bool,
    /// The later version of the job whose script or HTTP call this round runs, if not the run's own.
    #[serde(skip_serializing_if = "is_default")]
    pub work_version: Option<Serial>,
    /// It joins the job's queue then.
    #[serde(skip_serializing_if = "is_default")]
    pub not_before: Option<Millis>,
    /// When this round left the queue.
    #[serde(skip_serializing_if = "is_default")]
    pub admitted_at: Option<Millis>,
    /// Whether a worker has been given a task in this round.
    #[serde(skip_serializing_if = "is_default")]
    pub begun: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub paused: bool,
    /// The state that it ends in once no worker holds a task of it.
    #[serde(skip_serializing_if = "is_default")]
    pub stopping: Option<RunState>,
    #[serde(skip_serializing_if = "is_default")]
    pub started_at: Option<Millis>,
    #[serde(skip_serializing_if = "is_default")]
    pub map_started_at: Option<Millis>,
    #[serde(skip_serializing_if = "is_default")]
    pub map_finished_at: Option<Millis>,
    #[serde(skip_serializing_if = "is_default")]
    pub finished_at: Option<Millis>,
    #[serde(skip_serializing_if = "is_default")]
    pub error: Option<Text>,
    pub root: StageRecord,
    #[serde(skip_serializing_if = "is_default")]
    pub reduce: StageRecord,
    #[serde(skip_serializing_if = "is_default")]
    pub counts: Counts,
    #[serde(skip_serializing_if = "is_default")]
    pub staged: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub shares: BTreeMap<WorkerId, Share>,
    #[serde(skip_serializing_if = "is_default")]
    pub logs: LogCounts,
    #[serde(skip_serializing_if = "is_default")]
    pub throttle: Throttle,
    /// Only where it replaces the job's.
    #[serde(skip_serializing_if = "is_default")]
    pub routing: Option<Box<Routing>>,
    #[serde(skip_serializing_if = "is_default")]
    pub backfill: Option<BackfillRule>,
    /// A fraction and a message, for running tasks that report them.
    #[serde(skip_serializing_if = "is_default")]
    pub progress: BTreeMap<TaskNumber, (f32, String)>,
    #[serde(skip_serializing_if = "is_default")]
    pub notes: Vec<Note>,
    #[serde(skip_serializing_if = "is_default")]
    pub part_of: Option<NodeLink>,
    /// Only a workflow run has them, in the order of its graph.
    #[serde(skip_serializing_if = "is_default")]
    pub nodes: Vec<NodeRecord>,
}

/// The root or the reduce.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StageRecord {
    pub cell: Cell,
    #[serde(skip_serializing_if = "is_default")]
    pub assigned_at: Option<Millis>,
    #[serde(skip_serializing_if = "is_default")]
    pub retry_at: Option<Millis>,
    /// The latest ones, oldest first.
    #[serde(skip_serializing_if = "is_default")]
    pub attempts: Vec<StageAttempt>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StageAttempt {
    pub number: u32,
    pub state: AttemptState,
    pub worker: WorkerId,
    pub started_at: Millis,
    pub micros: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub error: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Share {
    pub succeeded: u32,
    pub failed: u32,
}

/// What the runs of one backfill have in common.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BackfillRule {
    pub id: Serial,
    pub parallel: u32,
    pub stops_at_failure: bool,
}
