use std::sync::Arc;

use fanfold_model::{AlertKind, AlertRule, Millis, RunId, Serial, Text};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug)]
pub struct RuleRecord {
    pub namespace: Arc<str>,
    pub name: Arc<str>,
    pub rule: AlertRule,
    /// No deadline before this is looked at.
    pub saved_at: Millis,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AlertRecord {
    pub id: Serial,
    pub kind: AlertKind,
    /// A job's name or a workflow's key, or empty for the whole application.
    pub job: Arc<str>,
    pub detail: AlertDetail,
}

/// The part of an alert that no query filters by, stored as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AlertDetail {
    pub time: Millis,
    pub run: Option<RunId>,
    /// The run whose subtasks may have failed. For a workflow it is a node's.
    pub failed_run: Option<RunId>,
    pub cause: Text,
    pub rules: Vec<Arc<str>>,
    /// Of the channels.
    pub namespace: Arc<str>,
    pub channels: Vec<String>,
}

/// What a rule remembers of one job, or of itself under the empty name. It commits with the alerts that change it,
/// which is why none is raised twice.
#[derive(Clone, Debug)]
pub struct MarkRecord {
    pub rule: Arc<str>,
    pub job: Arc<str>,
    pub mark: Mark,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mark {
    pub failures_in_a_row: u32,
    pub told_of_row: bool,
    /// Whether the next success is a recovery.
    pub in_trouble: bool,
    /// The newest run that has failed since a success. The success of an older one mends nothing.
    pub last_failure: Serial,
    pub lacks_worker: bool,
    /// Runs that had become too long by then have had their alert.
    pub long_runs_until: Millis,
    /// The last deadline that has been dealt with.
    pub deadline: Millis,
}
