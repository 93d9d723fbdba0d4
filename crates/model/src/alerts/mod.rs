//! Alerts: the rules that raise them and the channels that carry them.

mod channel;
mod rule;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::{channel::*, rule::*};
use crate::{DateTime, Kind, Lang, RunId, SubtaskId, Text};

crate::words! {
    AlertKind {
        Failed = "failed",
        TimedOut = "timed_out",
        FailedInARow = "failed_in_a_row",
        RunningTooLong = "running_too_long",
        NotSucceeded = "not_succeeded",
        Missed = "missed",
        NoWorker = "no_worker",
        Recovered = "recovered",
    }
}

impl AlertKind {
    pub fn title(self, lang: Lang) -> &'static str {
        let (en, zh) = match self {
            Self::Failed => ("Failed", "失败"),
            Self::TimedOut => ("Timed out", "超时"),
            Self::FailedInARow => ("Keeps failing", "连续失败"),
            Self::RunningTooLong => ("Running too long", "运行过久"),
            Self::NotSucceeded => ("Not succeeded in time", "未按时成功"),
            Self::Missed => ("Missed", "错过调度"),
            Self::NoWorker => ("No worker", "无可用执行器"),
            Self::Recovered => ("Recovered", "已恢复"),
        };
        if lang == Lang::En { en } else { zh }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Alert {
    pub id: String,
    pub time: DateTime,
    pub kind: AlertKind,
    pub app: String,
    /// With `workflow` null too, the alert is about the whole application.
    pub job: Option<String>,
    pub workflow: Option<String>,
    /// For a workflow, its workflow run.
    pub run: Option<RunId>,
    pub cause: Text,
    /// The first few subtasks that failed.
    pub failures: Vec<FailedSubtask>,
    /// The page of the console that shows the run, or else the job, workflow or application.
    pub url: String,
    pub rules: Vec<String>,
    /// One for each channel. A webhook's message leaves them out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deliveries: Vec<AlertDelivery>,
}

impl Alert {
    pub fn subject(&self) -> Option<(Kind, &str)> {
        subject(self.job.as_deref(), self.workflow.as_deref())
    }
}

pub(crate) fn subject<'a>(job: Option<&'a str>, workflow: Option<&'a str>) -> Option<(Kind, &'a str)> {
    job.map(|job| (Kind::Job, job)).or(workflow.map(|workflow| (Kind::Workflow, workflow)))
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FailedSubtask {
    pub id: SubtaskId,
    pub labels: BTreeMap<String, String>,
    /// The start of its error.
    pub error: String,
}

crate::words! {
    DeliveryState {
        Waiting = "waiting",
        /// The last try failed, and another will follow.
        Failing = "failing",
        Sent = "sent",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AlertDelivery {
    pub channel: String,
    pub state: DeliveryState,
    pub sent_at: Option<DateTime>,
    /// While it is failing, why.
    pub error: Option<Text>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct AlertQuery {
    pub app: Option<String>,
    pub job: Option<String>,
    pub workflow: Option<String>,
    pub kind: Option<AlertKind>,
    /// Only alerts that some channel has not sent yet.
    pub unsent: Option<bool>,
    pub limit: Option<u32>,
    pub cursor: Option<String>,
}

impl AlertQuery {
    pub fn subject(&self) -> Option<(Kind, &str)> {
        subject(self.job.as_deref(), self.workflow.as_deref())
    }
}
