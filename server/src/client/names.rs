//! From what the user typed to the job, workflow or run that it means.

use std::fmt;

use anyhow::{Result, anyhow, bail};
use fanfold_model::{Kind, LastRun, RunId, SubtaskId, no_such_run};
use fanfold_service::nearest;
use serde::Deserialize;

use super::{connection::Client, failure::is_not_found, request::Request};

pub const EITHER: &[Kind] = &[Kind::Job, Kind::Workflow];

/// A job or a workflow.
#[derive(Deserialize)]
pub struct Named {
    #[serde(skip)]
    pub kind: Kind,
    pub app: String,
    pub name: String,
    status: Status,
}

#[derive(Deserialize)]
struct Status {
    last_run: Option<LastRun>,
}

impl Named {
    pub fn path(&self) -> [&str; 4] {
        ["apps", &self.app, route_of(self.kind), &self.name]
    }
}

impl fmt::Display for Named {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.app, self.name)
    }
}

pub fn route_of(kind: Kind) -> &'static str {
    if kind == Kind::Job { "jobs" } else { "workflows" }
}

pub fn route_of_runs(kind: Kind) -> &'static str {
    if kind == Kind::Job { "runs" } else { "workflow-runs" }
}

/// A run, a workflow run or a subtask.
#[derive(Clone, Copy)]
pub enum Id {
    Run(RunId),
    Subtask(SubtaskId),
}

impl Id {
    /// Only whole ids, since `add` and `2024` are hexadecimal numbers too.
    pub fn read(typed: &str) -> Option<Self> {
        let typed = typed.trim();
        let run = typed.split_once('-').map_or(typed, |(run, _)| run);
        if run.len() != RunId::default().to_string().len() {
            return None;
        }
        typed.parse().map(Self::Subtask).or_else(|_| typed.parse().map(Self::Run)).ok()
    }

    pub fn subtask(self) -> Option<SubtaskId> {
        if let Self::Subtask(subtask) = self { Some(subtask) } else { None }
    }

    pub fn run(self) -> RunId {
        match self {
            Self::Run(run) | Self::Subtask(SubtaskId { run, .. }) => run,
        }
    }
}

pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(typed, known).map(|meant| format!("Did you mean “{meant}”?"))
}

impl Client {
    pub fn names_at(&self, route: &str) -> Result<Vec<String>> {
        #[derive(Deserialize)]
        struct Item {
            name: String,
        }
        Ok(self.all(&Request::get(&[route]))?.into_iter().map(|Item { name }| name).collect())
    }

    /// Where `outcome` failed because there is no application `app`, says which there are.
    pub fn about_app<T>(&self, app: Option<&str>, outcome: Result<T>) -> Result<T> {
        let (Some(app), Err(error)) = (app, &outcome) else { return outcome };
        let known = if is_not_found(error) { self.names_at("apps")? } else { return outcome };
        if known.iter().any(|known| known == app) {
            return outcome;
        }
        let hint = did_you_mean(app, known.iter().map(String::as_str));
        bail!("{error}. {}", hint.as_deref().unwrap_or("“fanfold apps” lists them"))
    }

    /// `typed` is `NAME` or `APP/NAME`, where the name may have `job:` or `workflow:` in front.
    pub fn named(&self, typed: &str, app: Option<&str>, kinds: &[Kind]) -> Result<Named> {
        let (app, name) = typed.trim().split_once('/').map_or((app, typed.trim()), |(app, name)| (Some(app), name));
        let with_kind = name.split_once(':').and_then(|(kind, name)| Some((kind.parse::<Kind>().ok()?, name)));
        let (kinds, name) = with_kind.map_or((kinds.to_vec(), name), |(kind, name)| (vec![kind], name));
        let search = |name: Option<&str>| {
            let mut found = Vec::new();
            for &kind in &kinds {
                let listed = self.all(&Request::get(&[route_of(kind)]).with("app", app).with("name", name));
                found.extend(self.about_app(app, listed)?.into_iter().map(|named| Named { kind, ..named }));
            }
            anyhow::Ok(found)
        };
        let mut found = search(Some(name))?;
        // An empty name filters nothing.
        found.retain(|named| named.name == name);
        if found.len() > 1 {
            let has_both = found.iter().any(|named| named.kind != found[0].kind);
            let choice = |named: &Named| match has_both {
                true => format!("{}/{}:{name}", named.app, named.kind),
                false => named.to_string(),
            };
            bail!("“{name}” could be {}. Say which", Vec::from_iter(found.iter().map(choice)).join(" or "));
        }
        if let Some(named) = found.pop() {
            return Ok(named);
        }
        let hint = did_you_mean(name, search(None)?.iter().map(|named| named.name.as_str()));
        let hint = hint.unwrap_or_else(|| format!("“fanfold {}” lists them", route_of(kinds[0])));
        let what = Vec::from_iter(kinds.iter().map(|kind| kind.as_str())).join(" or ");
        let place = app.map_or_else(|| format!("the namespace “{}”", self.namespace), |app| format!("“{app}”"));
        bail!("there is no {what} “{name}” in {place}. {hint}")
    }

    /// An id, or a name for the latest run.
    pub fn id_or_latest(&self, typed: &str, app: Option<&str>) -> Result<Id> {
        if let Some(id) = Id::read(typed) {
            return Ok(id);
        }
        let named = self.named(typed, app, EITHER)?;
        named.status.last_run.as_ref().map(|run| Id::Run(run.id)).ok_or_else(|| anyhow!("{named} has no run yet"))
    }
}

/// For what changes a run, where a name could hit another run than the user has seen.
pub fn only_id(typed: &str) -> Result<Id> {
    Id::read(typed).ok_or_else(|| anyhow!("{}. “fanfold runs” lists their ids", no_such_run(typed)))
}
