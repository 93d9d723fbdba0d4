//! The policies of a job. Each has a default that is safe for a nightly batch.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Problem, Span, check_range};

/// The wait before each retry of a task.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Backoff {
    pub initial: Span,
    /// Each wait is this many times the one before.
    pub factor: f64,
    pub max: Span,
}

impl Default for Backoff {
    fn default() -> Self {
        Self { initial: Span::seconds(1), factor: 2.0, max: Span::hours(1) }
    }
}

impl Backoff {
    /// The wait before retry number `retry`, counted from 1, before jitter.
    pub fn wait(&self, retry: u16) -> Span {
        let growth = self.factor.powi(i32::from(retry) - 1).min(f64::MAX);
        Span::from_millis((self.initial.millis() as f64 * growth) as i64).min(self.max)
    }

    pub(crate) fn check(&self) -> Result<(), Problem> {
        let month = Span::days(30);
        check_range("initial", self.initial, Span::ZERO..=month)?;
        check_range("factor", self.factor, 1.0..=100.0)?;
        check_range("max", self.max, self.initial..=month)
    }
}

crate::words! {
    /// What becomes of a new run while the job is at its limit.
    #[derive(Default)]
    OverlapPolicy {
        #[default]
        Queue = "queue",
        Skip = "skip",
        /// Stops the oldest run, and starts once that has ended.
        Replace = "replace",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Overlap {
    /// Runs of the job at once.
    pub limit: u32,
    pub policy: OverlapPolicy,
    /// A run that finds this many queued is recorded as skipped.
    pub queue_limit: u32,
}

impl Default for Overlap {
    fn default() -> Self {
        Self { limit: 1, policy: OverlapPolicy::Queue, queue_limit: 1000 }
    }
}

impl Overlap {
    pub(crate) fn check(&self) -> Result<(), Problem> {
        check_range("limit", self.limit, 1..=100_000)?;
        check_range("queue_limit", self.queue_limit, 0..=100_000)
    }
}

crate::words! {
    /// Which of the ticks that passed while the server was away still run. The rest show as missed.
    #[derive(Default)]
    MisfirePolicy {
        Skip = "skip",
        /// The latest.
        #[default]
        Once = "once",
        /// The latest `limit`, oldest first.
        All = "all",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Misfire {
    pub policy: MisfirePolicy,
    pub limit: u32,
}

impl Default for Misfire {
    fn default() -> Self {
        Self { policy: MisfirePolicy::Once, limit: 100 }
    }
}

crate::words! {
    /// Which eligible worker gets a root, a reduce or a single task. Subtasks follow free slots.
    #[derive(Default)]
    Strategy {
        #[default]
        LeastLoaded = "least_loaded",
        RoundRobin = "round_robin",
        /// The same worker for as long as it is there.
        Sticky = "sticky",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Routing {
    pub strategy: Strategy,
    /// Only workers that have all of these labels.
    pub labels: BTreeMap<String, String>,
    /// Only workers with one of these names.
    pub workers: Vec<String>,
    /// Percent. A worker above a threshold is passed over.
    pub max_cpu: Option<u8>,
    pub max_memory: Option<u8>,
    pub max_disk: Option<u8>,
}

impl Routing {
    pub fn check(&self) -> Result<(), Problem> {
        check_range("max_cpu", self.max_cpu, 1..=100)?;
        check_range("max_memory", self.max_memory, 1..=100)?;
        check_range("max_disk", self.max_disk, 1..=100)
    }
}

/// Limits on a run's subtasks, which protect what they work on. They can be changed while it runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Throttle {
    /// Subtasks of one run at once.
    pub per_run: Option<u32>,
    /// Subtasks at once on one worker, across all the job's runs.
    pub per_worker: Option<u32>,
    /// Subtasks of one run that start in a second.
    pub per_second: Option<f64>,
}

impl Throttle {
    pub fn check(&self) -> Result<(), Problem> {
        check_range("per_run", self.per_run, 1..=1_000_000)?;
        check_range("per_worker", self.per_worker, 1..=1_000_000)?;
        check_range("per_second", self.per_second, 0.001..=1_000_000.0)
    }
}

crate::words! {
    /// What becomes of a task whose worker's lease runs out.
    #[derive(Default)]
    OnWorkerLost {
        #[default]
        Reassign = "reassign",
        /// It is neither cancelled nor given away, and waits for its worker or an operator.
        Hold = "hold",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_thousand_retries_double_up_to_the_cap() {
        let backoff = Backoff { initial: Span::seconds(300), factor: 2.0, max: Span::hours(1) };
        let minutes: Vec<_> = (1..=2000).map(|retry| backoff.wait(retry).millis() / 60_000).collect();
        assert_eq!(minutes[..5], [5, 10, 20, 40, 60]);
        assert!(minutes[5..].iter().all(|&wait| wait == 60));
        assert_eq!(Backoff { initial: Span::ZERO, ..backoff }.wait(2000), Span::ZERO);
    }

    #[test]
    fn an_absurd_delay_is_refused() {
        let backoff = Backoff { initial: "9999d".parse().unwrap(), ..Backoff::default() };
        assert_eq!(backoff.check().unwrap_err().to_string(), "initial: must be between 0s and 30d, not 9999d");
    }
}
