use serde::{Deserialize, Serialize};

use crate::{DateRule, JobConfig, Json, Misfire, Node, Overlap, Schedule, Span};

/// All that a user sets on a workflow. But for `nodes`, each field means what it does on a job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct WorkflowConfig {
    pub nodes: Vec<Node>,
    pub description: String,
    pub enabled: bool,
    /// Every node sees them.
    pub params: Json,
    pub schedule: Option<Schedule>,
    pub misfire: Misfire,
    pub overlap: Overlap,
    pub business_date: DateRule,
    pub wait_for_previous_date: bool,
    pub run_timeout: Option<Span>,
    /// Older successful workflow runs are deleted, with the runs of their nodes.
    pub keep_successes: Option<u32>,
}

impl Default for WorkflowConfig {
    fn default() -> Self {
        Self::join(JobConfig::default(), Vec::new())
    }
}

impl WorkflowConfig {
    /// A workflow is scheduled and queued by the code for jobs, so it is kept as a job's configuration and a graph.
    pub fn split(self) -> (JobConfig, Vec<Node>) {
        let config = JobConfig {
            description: self.description,
            enabled: self.enabled,
            params: self.params,
            schedule: self.schedule,
            misfire: self.misfire,
            overlap: self.overlap,
            business_date: self.business_date,
            wait_for_previous_date: self.wait_for_previous_date,
            run_timeout: self.run_timeout,
            keep_successes: self.keep_successes,
            ..JobConfig::default()
        };
        (config, self.nodes)
    }

    pub fn join(config: JobConfig, nodes: Vec<Node>) -> Self {
        Self {
            nodes,
            description: config.description,
            enabled: config.enabled,
            params: config.params,
            schedule: config.schedule,
            misfire: config.misfire,
            overlap: config.overlap,
            business_date: config.business_date,
            wait_for_previous_date: config.wait_for_previous_date,
            run_timeout: config.run_timeout,
            keep_successes: config.keep_successes,
        }
    }
}
