//! What needs attention, what has been going on, and what comes next.

use serde::{Deserialize, Serialize};

use crate::{DateTime, Kind, Millis, RunId, RunState, Span, Text};

crate::words! {
    /// The most urgent first.
    Trouble {
        /// The server that owns the application did not answer.
        Unreachable = "unreachable",
        /// The last run of a job or workflow to end failed, timed out or was missed.
        Failed = "failed",
        /// A run has begun, and is not getting on.
        Stuck = "stuck",
        LostWorker = "lost_worker",
        /// No connected worker could run an enabled job.
        Unserved = "unserved",
        Approval = "approval",
        /// A run is over a minute past its time, and has not begun.
        Late = "late",
        /// A run will not go on until somebody acts.
        Waiting = "waiting",
    }
}

/// One thing that needs attention.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Concern {
    pub trouble: Trouble,
    pub app: String,
    /// Whether `name` and `run` are those of a job or of a workflow.
    pub kind: Kind,
    /// The job, workflow or lost worker. Null where it is about the whole application.
    pub name: Option<String>,
    pub run: Option<RunId>,
    pub state: Option<RunState>,
    /// The node that awaits approval.
    pub node: Option<String>,
    /// How many it stands for: failures in a row, queued runs of the job, or jobs that lack the same worker.
    pub count: u32,
    pub since: Option<DateTime>,
    pub cause: Text,
}

impl Concern {
    pub fn new(trouble: Trouble, cause: Text) -> Self {
        let (app, kind) = (String::new(), Kind::Job);
        Self { trouble, app, kind, name: None, run: None, state: None, node: None, count: 1, since: None, cause }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NextRun {
    pub app: String,
    pub kind: Kind,
    pub name: String,
    pub at: DateTime,
    pub schedule_in_words: Text,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Overview {
    /// The most urgent first, and then the newest. It has up to 20 of each trouble.
    pub attention: Vec<Concern>,
    /// How many more there are.
    pub unlisted: u32,
    pub applications: u32,
    /// Connected workers.
    pub workers: u32,
    /// Jobs and workflows.
    pub jobs: u32,
    /// Runs of jobs that have begun and not ended.
    pub running: u32,
    pub queued: u32,
    /// Whether any run is stored.
    pub has_runs: bool,
    /// The next 8 ticks, one for a job.
    pub next: Vec<NextRun>,
}

impl Overview {
    pub const OF_EACH_TROUBLE: usize = 20;
    pub const NEXT_RUNS: usize = 8;

    /// Sorts the lists, and cuts them to their length.
    pub fn tidy(&mut self) {
        self.attention.sort_by_key(|concern| (concern.trouble, std::cmp::Reverse(concern.since)));
        let groups = self.attention.chunk_by(|left, right| left.trouble == right.trouble);
        let listed = Vec::from_iter(groups.flat_map(|group| group.iter().take(Self::OF_EACH_TROUBLE)).cloned());
        self.unlisted += (self.attention.len() - listed.len()) as u32;
        self.attention = listed;
        self.next.sort_by_key(|next| next.at);
        self.next.truncate(Self::NEXT_RUNS);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct OverviewQuery {
    pub app: Option<String>,
}

/// What ended in a period. A run that is retried leaves its period, and counts again when it ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Totals {
    pub succeeded: i64,
    /// Runs that failed or timed out.
    pub failed: i64,
    /// Runs that were stopped, skipped or missed.
    pub other: i64,
    /// Attempts at subtasks, also of runs that have not ended.
    pub subtasks_succeeded: i64,
    pub subtasks_failed: i64,
}

impl Totals {
    /// They are stored by periods of these two lengths, each for as long as the second value.
    pub const FINE: (Millis, Span) = (15_000, Span::hours(2));
    pub const COARSE: (Millis, Span) = (900_000, Span::days(8));

    pub fn add(&mut self, other: Self) {
        self.succeeded += other.succeeded;
        self.failed += other.failed;
        self.other += other.other;
        self.subtasks_succeeded += other.subtasks_succeeded;
        self.subtasks_failed += other.subtasks_failed;
    }

    pub fn runs(&self) -> i64 {
        self.succeeded + self.failed + self.other
    }
}

crate::words! {
    /// How far back activity goes.
    #[derive(Default)]
    Lookback {
        QuarterHour = "15m",
        Hour = "1h",
        #[default]
        Day = "24h",
        Week = "7d",
    }
}

impl Lookback {
    /// The length of its periods, and their number.
    pub fn periods(self) -> (Millis, i64) {
        match self {
            Self::QuarterHour => (15_000, 60),
            Self::Hour => (60_000, 60),
            Self::Day => (1_800_000, 48),
            Self::Week => (10_800_000, 56),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct ActivityQuery {
    pub app: Option<String>,
    /// The default is 24h.
    #[cfg_attr(feature = "openapi", param(inline))]
    pub since: Option<Lookback>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Activity {
    /// The length of a period.
    pub step: Span,
    /// Oldest first. The last is still going.
    pub periods: Vec<Period>,
    pub total: Totals,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Period {
    pub start: DateTime,
    #[serde(flatten)]
    pub totals: Totals,
}
