//! The use cases.

pub(crate) mod alert_rules;
mod alerts;
mod applications;
pub(crate) mod audit;
mod bulk;
pub(crate) mod calendars;
mod changes;
mod channels;
mod cluster;
mod control;
mod definitions;
mod digests;
mod hidden;
mod jobs;
mod logs;
mod namespaces;
mod overview;
pub(crate) mod rights;
mod run_files;
mod runs;
mod search;
mod starting;
mod subtasks;
mod tokens;
mod users;
mod versions;
mod worker_keys;
mod workflows;

use std::sync::Arc;

use fanfold_engine::RunRecord;
use fanfold_model::{
    Author, DEFAULT_NAMESPACE, DateTime, Kind, Millis, Page, Problem, ProblemKind, RunId, Serial, no_such_run,
    no_such_workflow_run, text,
};
use fanfold_store::Scope;

use crate::{Result, Shared, access::Caller, apps::App, to_the_end};

/// Every use case, as one caller in one namespace. Cheap to clone.
#[derive(Clone)]
pub struct Api {
    pub(crate) shared: Arc<Shared>,
    pub(crate) caller: Arc<Caller>,
    pub(crate) namespace: Arc<str>,
    /// The caller, as the audit trail will name it.
    author: Arc<Author>,
}

impl Api {
    pub(crate) fn new(shared: Arc<Shared>, caller: Caller) -> Self {
        Self { shared, author: caller.author().into(), caller: caller.into(), namespace: DEFAULT_NAMESPACE.into() }
    }

    pub(crate) fn for_workers_of(shared: Arc<Shared>, app: &App) -> Self {
        Self { namespace: app.namespace().into(), ..Self::new(shared, Caller::worker_of(app)) }
    }

    /// The same caller and namespace, with other rights.
    pub(crate) fn with_caller(&self, caller: Caller) -> Self {
        Self { caller: caller.into(), ..self.clone() }
    }

    pub fn user(&self) -> &str {
        &self.caller.user
    }

    /// Makes a change while no server makes another to the catalogue, and to its end even if the caller hangs up.
    /// Open pages then hear of it.
    pub(crate) async fn change_catalogue<T: Send + 'static, Change: Future<Output = Result<T>> + Send>(
        &self,
        change: impl FnOnce(Self) -> Change + Send + 'static,
    ) -> Result<T> {
        let api = self.clone();
        to_the_end(async move {
            let _catalogue = api.shared.store.lock_catalogue(true).await?;
            let changed = change(api.clone()).await?;
            api.shared.watchers.tell(&[]);
            Ok(changed)
        })
        .await
    }

    async fn record(&self, kind: Kind, run: RunId) -> Result<RunRecord> {
        let missing = || if kind == Kind::Job { no_such_run(run) } else { no_such_workflow_run(run) };
        self.app_of(run).map_err(|_| missing())?;
        self.shared.store.run(run).await?.filter(|record| Kind::of(&record.job).0 == kind).ok_or_else(missing)
    }

    /// What a search covers, and the run if that is one run.
    async fn scope(
        &self,
        run: Option<RunId>,
        app: Option<&str>,
        job: Option<&str>,
    ) -> Result<(Scope, Option<RunRecord>)> {
        match run {
            Some(run) => Ok((Scope::Run(run), Some(self.record_within(run, app, job).await?))),
            None => {
                Ok((Scope::Apps { apps: self.app_ids(app)?, job: job.map(str::to_owned), except: Vec::new() }, None))
            }
        }
    }

    /// A run that is not of `app` or `job` is not found.
    async fn record_within(&self, run: RunId, app: Option<&str>, job: Option<&str>) -> Result<RunRecord> {
        let (apps, record) = (self.app_ids(app)?, self.record(Kind::Job, run).await?);
        let is_within = apps.contains(&run.app()) && job.is_none_or(|job| *record.job == *job);
        if is_within { Ok(record) } else { Err(no_such_run(run)) }
    }
}

/// Searches `scope`. Across runs it leaves out those that prove to be damaged, and names them.
async fn around_damage<T, Search>(mut scope: Scope, search: impl Fn(Scope) -> Search) -> Result<Page<T>>
where
    Search: Future<Output = Result<Page<T>>>,
{
    loop {
        let found = search(scope.clone()).await;
        let Scope::Apps { except, .. } = &mut scope else { return found };
        match found {
            Err(Problem { kind: ProblemKind::Damaged(run), .. }) if !except.contains(&run) => except.push(run),
            found => return found.map(|page| Page { damaged: std::mem::take(except), ..page }),
        }
    }
}

fn millis(time: Option<DateTime>) -> Option<Millis> {
    time.map(|time| time.timestamp_millis())
}

/// For the lists whose cursor is the id of their last item.
fn serial_of(cursor: Option<&str>) -> Result<Option<Serial>> {
    cursor.map(|cursor| Serial::from_str_radix(cursor, 16).map_err(|_| bad_cursor())).transpose()
}

pub(crate) fn bad_cursor() -> Problem {
    Problem::invalid(text!("is not the “next” of an earlier page", "不是上一页返回的 next 值")).at("cursor")
}
