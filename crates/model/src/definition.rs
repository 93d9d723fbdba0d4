//! What jobs and workflows have in common.

use serde::{Deserialize, Serialize};

use crate::{DateTime, JobConfig, Problem, RunId, RunState, WorkflowConfig, text};

crate::words! {
    /// Jobs and workflows have names of their own, and share schedules, triggers, backfills and queues.
    #[derive(Default)]
    Kind {
        #[default]
        Job = "job",
        Workflow = "workflow",
    }
}

/// No name can hold a colon.
const WORKFLOW_PREFIX: &str = "workflow:";

impl Kind {
    /// What the engine and the database call the job or workflow `name`.
    pub fn key(self, name: &str) -> Result<String, Problem> {
        match self {
            _ if name.contains(':') => Err(self.missing(name)),
            Self::Job => Ok(name.to_owned()),
            Self::Workflow => Ok(format!("{WORKFLOW_PREFIX}{name}")),
        }
    }

    /// The kind and the name that `key` stands for.
    pub fn of(key: &str) -> (Self, &str) {
        key.strip_prefix(WORKFLOW_PREFIX).map_or((Self::Job, key), |name| (Self::Workflow, name))
    }

    pub fn missing(self, name: &str) -> Problem {
        Problem::not_found(match self {
            Self::Job => text!("there is no job “{name}”", "任务“{name}”不存在"),
            Self::Workflow => text!("there is no workflow “{name}”", "工作流“{name}”不存在"),
        })
    }
}

/// A job or a workflow, as it is now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Saved<Config> {
    pub app: String,
    pub name: String,
    /// Counts the saves.
    pub version: u32,
    pub updated_at: DateTime,
    pub config: Config,
    pub status: JobStatus,
}

pub type Job = Saved<JobConfig>;
pub type Workflow = Saved<WorkflowConfig>;

/// What follows from a job's configuration and history.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct JobStatus {
    pub next_run_at: Option<DateTime>,
    pub schedule_in_words: Option<crate::Text>,
    /// Connected workers that could run it.
    pub workers: u32,
    pub last_run: Option<LastRun>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LastRun {
    pub id: RunId,
    pub state: RunState,
    pub created_at: DateTime,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct JobQuery {
    pub app: Option<String>,
    /// Part of the job's name.
    pub q: Option<String>,
    /// The whole name.
    pub name: Option<String>,
    pub limit: Option<u32>,
    pub cursor: Option<String>,
}

/// Where a save takes `enabled` from. A body or a file that leaves it out must not undo an operator's decision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Enabled {
    #[default]
    AsGiven,
    AsStored,
}

impl Enabled {
    pub fn given(is_given: bool) -> Self {
        if is_given { Self::AsGiven } else { Self::AsStored }
    }

    /// `stored` is absent for something new.
    pub fn settle(self, enabled: &mut bool, stored: Option<bool>) {
        *enabled = stored.filter(|_| self == Self::AsStored).unwrap_or(*enabled);
    }
}

/// Whether a save may create a job, workflow or calendar, replace it, or either.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Save {
    Create,
    /// Refused if it is no longer at this version.
    Replace(u32),
    Either,
}

impl Save {
    /// Only over this version. 0 stands for none.
    pub fn at(version: u32) -> Self {
        if version == 0 { Self::Create } else { Self::Replace(version) }
    }

    /// `current` is the version that is there now, and who saved it.
    pub fn check(self, name: &str, current: Option<(u32, &str)>) -> Result<(), Problem> {
        let (text, field) = match (self, current) {
            (Self::Create, Some(_)) => (text!("“{name}” already exists", "“{name}”已存在"), "name"),
            (Self::Replace(_), None) => {
                (text!("“{name}” was deleted after you read it", "“{name}”在你打开之后已被删除"), "version")
            }
            (Self::Replace(read), Some((now, by))) if read != now => {
                let text = text!(
                    "{by} saved version {now} of “{name}” after you read version {read}",
                    "在你打开“{name}”的版本 {read} 之后，{by} 已保存了版本 {now}"
                );
                (text, "version")
            }
            _ => return Ok(()),
        };
        Err(Problem::conflict(text).at(field))
    }
}
