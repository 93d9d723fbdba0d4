use serde::{Deserialize, Serialize};

use crate::{DateTime, Problem, Span, check_range};

/// How long ended runs are kept. A run that has not ended stays, and so does one that an unfinished workflow needs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Retention {
    /// Succeeded, skipped and missed runs.
    pub runs: Span,
    /// Failed, timed-out and stopped runs.
    pub failures: Span,
    /// Logs go after this, or with their run if that is sooner.
    pub logs: Span,
    /// A successful run also goes once its job has this many newer runs.
    pub count: u32,
    /// Entries of the audit trail. With null they are kept for good.
    pub audit: Option<Span>,
}

impl Default for Retention {
    fn default() -> Self {
        Self { runs: Span::days(400), failures: Span::days(800), logs: Span::days(90), count: 100_000, audit: None }
    }
}

impl Retention {
    pub fn check(&self) -> Result<(), Problem> {
        let periods = Span::seconds(1)..=Span::days(100 * 366);
        check_range("--keep-runs", self.runs, periods.clone())?;
        check_range("--keep-failures", self.failures, periods.clone())?;
        check_range("--keep-audit", self.audit, periods.clone())?;
        check_range("--keep-logs", self.logs, periods)?;
        check_range("--keep-count", self.count, 1..=u32::MAX)
    }
}

/// The servers that share one database.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Cluster {
    /// `SQLite` or `PostgreSQL`.
    pub database: String,
    /// Oldest first.
    pub servers: Vec<Server>,
    /// Applications that are between two owners.
    pub unowned: Vec<String>,
    /// That of the server that answered.
    pub retention: Retention,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Server {
    /// Where the other servers reach it.
    pub url: String,
    pub version: String,
    pub joined_at: DateTime,
    /// Whether it is the one that answered.
    pub is_this: bool,
    /// Whether the one that answered can reach it at `url`.
    pub reachable: bool,
    /// The applications that it owns.
    pub applications: Vec<String>,
}
