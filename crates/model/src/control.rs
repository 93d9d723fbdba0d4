//! What operators ask of jobs and runs.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::{
    DateTime, Json, Problem, Routing, RunId, Span, SubtaskId, Throttle, check_json, check_range, check_size, limits,
    text,
};

/// Starts a run by hand.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Trigger {
    /// Replaces the job's.
    pub params: Option<Json>,
    pub business_date: Option<NaiveDate>,
    pub delay: Option<Span>,
    /// Replaces the job's.
    pub routing: Option<Routing>,
}

impl Trigger {
    pub fn check(&self) -> Result<(), Problem> {
        check_json("params", self.params.as_ref())?;
        check_range("delay", self.delay, Span::ZERO..=Span::YEAR)?;
        self.routing.iter().try_for_each(Routing::check).map_err(|problem| problem.at("routing"))
    }
}

/// Runs a job once for each business date of a range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Backfill {
    pub from: NaiveDate,
    /// Included.
    pub to: NaiveDate,
    pub params: Option<Json>,
    #[serde(default)]
    pub newest_first: bool,
    /// Dates at once, within the job's overlap limit. The default is 1.
    pub parallel: Option<u32>,
    #[serde(default)]
    pub include_holidays: bool,
    #[serde(default)]
    pub include_succeeded: bool,
    #[serde(default)]
    pub continue_after_failure: bool,
    /// Only says what would run.
    #[serde(default)]
    pub preview: bool,
}

crate::words! {
    /// Why a backfill leaves a date out.
    LeftOut {
        Holiday = "holiday",
        Succeeded = "succeeded",
        /// It has a run that has not ended.
        Live = "live",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct BackfillDate {
    pub date: NaiveDate,
    pub left_out: Option<LeftOut>,
    /// Null in a preview and for a date that is left out.
    pub run: Option<RunId>,
}

/// Which failed subtasks to retry. With nothing set: every failed and cancelled task of the run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Selection {
    pub label: Option<String>,
    pub label_exact: Option<String>,
    pub cause: Option<crate::CauseId>,
    pub subtask: Option<SubtaskId>,
    /// With a label or a cause, how many the caller has seen. If another number match now, nothing is retried.
    pub count: Option<u32>,
}

/// Everything that an operator can do to a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Control {
    Stop,
    Pause,
    Resume,
    Throttle(Throttle),
    /// Also continues a stopped or timed-out run.
    Retry(Selection),
    /// Ends a waiting or running subtask as cancelled.
    Cancel(SubtaskId),
    /// Lets the run succeed without a waiting, failed or cancelled subtask.
    Skip {
        subtask: SubtaskId,
        reason: String,
    },
    SkipGroup(crate::SkipGroup),
    /// Runs a succeeded leaf again, with a new idempotency key.
    RunAgain {
        subtask: SubtaskId,
        reason: String,
    },
    /// Gives up on absent workers, so that the tasks held for them are given out again.
    Release,
    MarkSucceeded {
        reason: String,
        result: Option<Json>,
    },
}

impl Control {
    pub fn check(&self) -> Result<(), Problem> {
        let reason = match self {
            Self::Throttle(throttle) => return throttle.check(),
            Self::Skip { reason, .. } | Self::RunAgain { reason, .. } => reason,
            Self::SkipGroup(skip) => &skip.reason,
            Self::MarkSucceeded { reason, result } => {
                check_json("result", result.as_ref())?;
                reason
            }
            _ => return Ok(()),
        };
        check_reason(reason)
    }
}

pub(crate) fn check_reason(reason: &str) -> Result<(), Problem> {
    if reason.trim().is_empty() {
        let text = text!("say why, for those who read the run later", "请填写原因，以便日后追溯");
        return Err(Problem::invalid(text).at("reason"));
    }
    check_size("reason", reason.len(), limits::REMARK_BYTES)
}

crate::words! {
    Action {
        Stop = "stop",
        Pause = "pause",
        Resume = "resume",
        Throttle = "throttle",
        Retry = "retry",
        /// A round that the job's `run_retries` opened.
        AutomaticRetry = "automatic_retry",
        Cancel = "cancel",
        Skip = "skip",
        RunAgain = "run_again",
        Release = "release",
        MarkSucceeded = "mark_succeeded",
        RerunFrom = "rerun_from",
        Approve = "approve",
        Reject = "reject",
    }
}

/// One thing that was done to a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Note {
    pub time: DateTime,
    /// The user. Empty where Fanfold acted by a policy.
    pub by: String,
    pub action: Action,
    pub subtask: Option<SubtaskId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    /// How many subtasks or nodes it touched.
    pub count: u32,
    pub reason: String,
}
