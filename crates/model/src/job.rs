use serde::{Deserialize, Serialize};

use crate::{
    Backoff, DateRule, HttpCall, Json, Misfire, OnWorkerLost, Overlap, Problem, Routing, Schedule, Script, Shards,
    Span, Throttle, check_json, check_range, check_size, limits, text,
};

crate::words! {
    #[derive(Default)]
    Mode {
        #[default]
        Single = "single",
        Broadcast = "broadcast",
        Sharded = "sharded",
        Map = "map",
        MapReduce = "map_reduce",
    }
}

impl Mode {
    pub fn reduces(self) -> bool {
        matches!(self, Self::MapReduce | Self::Broadcast | Self::Sharded)
    }

    pub fn has_shares(self) -> bool {
        matches!(self, Self::Broadcast | Self::Sharded)
    }

    /// Whether handlers make the subtasks. In `broadcast` and `sharded` the server does.
    pub fn handler_maps(self) -> bool {
        matches!(self, Self::Map | Self::MapReduce)
    }
}

/// All that a user sets on a job. Each save is an immutable version, and a run keeps the one that it began with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct JobConfig {
    pub mode: Mode,
    /// Give exactly one of `handler`, `script` and `http`.
    pub handler: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub script: Option<Script>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub http: Option<HttpCall>,
    pub description: String,
    /// Disabling stops the schedule, not manual runs.
    pub enabled: bool,
    pub params: Json,
    pub shards: Option<Shards>,
    pub schedule: Option<Schedule>,
    pub misfire: Misfire,
    pub overlap: Overlap,
    pub business_date: DateRule,
    /// A run waits until the latest earlier business date of the job has succeeded.
    pub wait_for_previous_date: bool,
    /// Further attempts of a failed task.
    pub retries: u16,
    pub backoff: Backoff,
    /// Further rounds of a failed or timed-out run.
    pub run_retries: u16,
    pub run_retry_delay: Span,
    /// Counts from the handler's start.
    pub task_timeout: Option<Span>,
    /// Counts from when a round leaves the queue.
    pub run_timeout: Option<Span>,
    /// Reduce still runs after subtasks have failed. The run fails all the same.
    pub reduce_if_failed: bool,
    pub throttle: Throttle,
    /// From 1 to 10. Runs share slots in proportion to it.
    pub priority: u8,
    pub routing: Routing,
    pub on_worker_lost: OnWorkerLost,
    /// Older successful runs are deleted.
    pub keep_successes: Option<u32>,
}

impl Default for JobConfig {
    fn default() -> Self {
        Self {
            mode: Mode::Single,
            handler: String::new(),
            script: None,
            http: None,
            description: String::new(),
            enabled: true,
            params: Json::default(),
            shards: None,
            schedule: None,
            misfire: Misfire::default(),
            overlap: Overlap::default(),
            business_date: DateRule::default(),
            wait_for_previous_date: false,
            retries: 0,
            backoff: Backoff::default(),
            run_retries: 0,
            run_retry_delay: Span::seconds(60),
            task_timeout: None,
            run_timeout: None,
            reduce_if_failed: true,
            throttle: Throttle::default(),
            priority: 5,
            routing: Routing::default(),
            on_worker_lost: OnWorkerLost::default(),
            keep_successes: None,
        }
    }
}

impl JobConfig {
    pub fn new(mode: Mode, handler: &str) -> Self {
        Self { mode, handler: handler.to_owned(), ..Self::default() }
    }

    /// Checks all but the schedule and the date rule, which need calendars and zones.
    pub fn check(&self) -> Result<(), Problem> {
        self.check_work()?;
        self.check_policies()
    }

    /// The part of [`Self::check`] that holds for a workflow too.
    pub fn check_policies(&self) -> Result<(), Problem> {
        check_size("description", self.description.len(), limits::REMARK_BYTES)?;
        check_json("params", Some(&self.params))?;
        self.check_shards()?;
        check_range("misfire.limit", self.misfire.limit, 1..=1000)?;
        self.overlap.check().map_err(|problem| problem.at("overlap"))?;
        check_range("retries", self.retries, 0..=limits::RETRIES)?;
        self.backoff.check().map_err(|problem| problem.at("backoff"))?;
        check_range("run_retries", self.run_retries, 0..=100)?;
        check_range("run_retry_delay", self.run_retry_delay, Span::ZERO..=Span::days(30))?;
        check_range("task_timeout", self.task_timeout, Span::from_millis(1)..=Span::YEAR)?;
        check_range("run_timeout", self.run_timeout, Span::from_millis(1)..=Span::YEAR)?;
        self.throttle.check().map_err(|problem| problem.at("throttle"))?;
        check_range("priority", self.priority, 1..=10)?;
        self.routing.check().map_err(|problem| problem.at("routing"))?;
        check_range("keep_successes", self.keep_successes, 1..=1_000_000)
    }

    fn check_shards(&self) -> Result<(), Problem> {
        let text = match (self.mode, &self.shards) {
            (Mode::Sharded, Some(shards)) => return shards.list().map(drop),
            (Mode::Sharded, None) => {
                text!("a sharded job needs a count or shard parameters", "分片任务需要分片数量或分片参数")
            }
            (_, Some(_)) => text!("only a job in the mode sharded has shards", "只有分片模式的任务才能设置分片"),
            (_, None) => return Ok(()),
        };
        Err(Problem::invalid(text).at("shards"))
    }

    /// The calendars that the job reads.
    pub fn calendars(&self) -> impl Iterator<Item = &str> {
        let of_schedule = self.schedule.as_ref().and_then(|schedule| schedule.calendar.as_deref());
        of_schedule.into_iter().chain(self.business_date.calendar.as_deref())
    }
}
