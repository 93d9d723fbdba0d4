//! All that can be asked of an application's owner. Each is a method of [`App`] that runs here if this server is the
//! owner, and is otherwise sent to the one that is.
//!
//! An operation that is `Safe` may be sent again when its answer is lost. One that is `Never` fails instead.

use std::{collections::BTreeSet, ops::Range, sync::Arc};

use fanfold_engine::{Elsewhere, Engine, Inputs, JobVersion, NodeLink, NodeNews, NodeOrder, RunRecord};
use fanfold_model::{
    Application, Author, Backfill, BackfillDate, Calendar, Control, Enabled, Graph, JobConfig, JobStatus, Json, Kind,
    Millis, Overview, Problem, ProblemKind, RunId, Save, Span, TaskNumber, Trigger, Wait, Worker, WorkflowControl,
    time_of,
};
use serde::{Deserialize, Serialize};

use crate::{Result, apps::App, cluster::Resend, owner::Owner};

/// A job or a workflow as it is now.
#[derive(Serialize, Deserialize)]
pub struct Definition {
    pub app: String,
    pub version: Arc<JobVersion>,
    pub status: JobStatus,
}

impl Definition {
    fn of(engine: &Engine, app: &str, key: &str) -> Result<Self> {
        Ok(Self { app: app.to_owned(), version: engine.job(key)?.version.clone(), status: engine.job_status(key)? })
    }

    pub fn name(&self) -> String {
        Kind::of(&self.version.job).1.to_owned()
    }
}

#[derive(Serialize, Deserialize)]
pub struct Started {
    pub id: RunId,
    /// The run as it was stored, and what it waits for. This spares the owner's own server reading them back.
    #[serde(skip)]
    pub live: Option<Box<(RunRecord, Option<Wait>)>>,
}

impl Started {
    fn of(engine: &Engine, id: RunId) -> Self {
        Self { id, live: engine.record(id).map(|record| Box::new((record.clone(), engine.waiting_for(id)))) }
    }
}

/// A change that `author` has asked for, whose entries of the audit trail commit with it.
fn by<T>(author: Author, change: impl FnOnce(&mut Engine) -> T) -> impl FnOnce(&mut Engine) -> T {
    |engine| engine.on_behalf_of(author, change)
}

/// The engine does not know a run that could not be read back, and reading it here says why.
async fn check_readable(app: &App, run: RunId) -> Result<()> {
    if let Some(record) = app.store.run(run).await? {
        app.store.stored_run(record).await?;
    }
    Ok(())
}

macro_rules! operations {
    ($($(#[$doc:meta])* $resend:ident fn $name:ident($app:pat, $owner:pat $(, $arg:ident: $type:ty)*) -> $output:ty $body:block)*) => {
        $(async fn $name($app: &App, $owner: Arc<Owner>, ($($arg,)*): ($($type,)*)) -> Result<$output> $body)*

        impl App {
            $($(#[$doc])* pub async fn $name(&self, $($arg: $type),*) -> Result<$output> {
                self.at_owner(stringify!($name), Resend::$resend, ($($arg,)*), |owner, args| self::$name(self, owner, args)).await
            })*

            /// Carries out an operation that another server has sent, and gives its result as JSON.
            pub async fn carry_out(&self, owner: Arc<Owner>, operation: &str, args: &[u8]) -> Result<Json> {
                match operation {
                    $(stringify!($name) => {
                        let args = serde_json::from_slice(args).map_err(Problem::internal)?;
                        Json::of(&$name(self, owner, args).await?).map_err(Problem::internal)
                    })*
                    _ => Err(Problem::internal(format_args!("this server is too old for the operation {operation}"))),
                }
            }
        }
    };
}

operations! {
    Safe fn view(app, owner) -> Application {
        let (name, created_at) = (app.name().to_owned(), time_of(app.stored.created_at));
        let view = move |engine: &Engine| Application {
            name,
            created_at,
            max_runs: engine.max_runs(),
            jobs: engine.jobs().filter(|job| job.graph.is_none()).count() as u32,
            workers: engine.workers().len() as u32,
            live_runs: engine.live_runs() as u32,
        };
        owner.read(view).await
    }

    Safe fn overview(app, owner, now: Millis) -> Overview {
        let app = app.name().to_owned();
        owner.read(move |engine| engine.overview(&app, now)).await
    }

    Safe fn set_max_runs(app, owner, max_runs: Option<u32>, author: Author) -> () {
        let name = app.name().to_owned();
        owner.apply(None, by(author, move |engine| engine.set_max_runs(&name, max_runs))).await
    }

    Safe fn workers(_, owner) -> Vec<Worker> {
        owner.read(Engine::workers).await
    }

    Safe fn survey_workers(app, owner, keys: BTreeSet<String>) -> (bool, Elsewhere) {
        let app = app.name().to_owned();
        owner.read(move |engine| engine.survey_workers(&app, keys)).await
    }

    Safe fn drain(_, owner, worker: String, draining: bool, author: Author) -> Worker {
        owner.apply(None, by(author, move |engine| engine.drain(&worker, draining))).await?
    }

    /// Closes every worker's connection, so that each must show its key again.
    Safe fn recheck_keys(app, _) -> () {
        std::mem::take(&mut *app.key_life.lock()).cancel();
        Ok(())
    }

    Safe fn workers_with_old_key(app, _) -> Vec<String> {
        Ok(app.with_old_key.lock().iter().filter_map(|name| Some(name.upgrade()?.to_string())).collect())
    }

    /// Those that do not exist are left out.
    Safe fn definitions(app, owner, keys: Vec<String>) -> Vec<Definition> {
        let app = app.name().to_owned();
        owner.read(move |engine| keys.iter().flat_map(|key| Definition::of(engine, &app, key)).collect()).await
    }

    /// Of every workflow, by key.
    Safe fn graphs(_, owner) -> Vec<(Arc<str>, Arc<Graph>)> {
        owner.read(|engine| engine.jobs().filter_map(|job| Some((job.job.clone(), job.graph.clone()?))).collect()).await
    }

    /// The keys of up to `most` jobs and workflows.
    Safe fn users_of_calendar(_, owner, calendar: String, most: usize) -> Vec<Arc<str>> {
        let uses = move |job: &&Arc<JobVersion>| job.config.calendars().any(|used| used == calendar);
        owner.read(move |engine| engine.jobs().filter(uses).take(most).map(|job| job.job.clone()).collect()).await
    }

    Safe fn set_calendar(_, owner, name: String, calendar: Option<Arc<Calendar>>) -> () {
        owner.apply(None, move |engine| engine.set_calendar(&name, calendar)).await
    }

    Safe fn save(app, owner, key: String, config: Box<JobConfig>, graph: Option<Arc<Graph>>, save: Save, enabled: Enabled, author: Author) -> Definition {
        let dates = if config.wait_for_previous_date { app.store.job_dates(app.id(), &key).await? } else { Vec::new() };
        let app = app.name().to_owned();
        let save = move |engine: &mut Engine| {
            let mut config = *config;
            enabled.settle(&mut config.enabled, engine.is_enabled(&key));
            engine.save_job(&key, config, graph, save, &dates)?;
            Definition::of(engine, &app, &key)
        };
        owner.apply(None, by(author, save)).await?
    }

    /// Saves the application's part of an accepted file, if there is one.
    Safe fn take_file(_, owner) -> () {
        owner.take_file().await
    }

    Safe fn declare(_, owner, job: String, config: Box<JobConfig>, author: Author) -> bool {
        owner.apply(None, by(author, move |engine| engine.declare_job(&job, *config))).await?
    }

    /// The caller holds the catalogue's lock, so that nothing older can follow what is read here.
    Safe fn reload_alert_rules(app, owner) -> () {
        let (rules, marks) = app.store.rules_and_marks(app.id()).await?;
        owner.apply(None, move |engine| engine.set_alert_rules(rules, marks)).await
    }

    Safe fn enable(app, owner, key: String, enabled: bool, author: Author) -> Definition {
        let app = app.name().to_owned();
        let enable = move |engine: &mut Engine| engine.enable_job(&key, enabled).and_then(|()| Definition::of(engine, &app, &key));
        owner.apply(None, by(author, enable)).await?
    }

    Never fn delete(_, owner, key: String, author: Author) -> () {
        owner.apply(None, by(author, move |engine| engine.delete_job(&key))).await?
    }

    /// In a cluster there must be an `idempotency_key`, which is what makes it safe.
    Safe fn trigger(app, owner, key: String, trigger: Trigger, idempotency_key: Option<String>, author: Author) -> Started {
        if let Some(idempotency_key) = &idempotency_key
            && let Some(run) = app.store.run_with_key(app.id(), &key, idempotency_key).await?
        {
            return Ok(Started { id: run, live: None });
        }
        let trigger = by(author, move |engine| engine.trigger(&key, trigger, idempotency_key));
        owner.apply_and_look(None, trigger, |engine, id| id.map(|id| Started::of(engine, id))).await?
    }

    Never fn backfill(app, owner, key: String, backfill: Backfill, author: Author) -> Vec<BackfillDate> {
        let dates = app.store.job_dates(app.id(), &key).await?;
        owner.apply(None, by(author, move |engine| engine.backfill(&key, backfill, &dates))).await?
    }

    Never fn control(app, owner, run: RunId, control: Control, selected: Option<Vec<Range<TaskNumber>>>, author: Author) -> () {
        let name = author.name.clone();
        let done = owner.apply(Some(run), by(author, move |engine| engine.control(run, control, selected.as_deref(), &name))).await?;
        if done.as_ref().is_err_and(|problem| problem.kind == ProblemKind::NotFound) {
            check_readable(app, run).await?;
        }
        done
    }

    Never fn control_workflow(_, owner, run: RunId, control: WorkflowControl, author: Author) -> () {
        let name = author.name.clone();
        owner.apply(Some(run), by(author, move |engine| engine.control_workflow(run, control, &name))).await?
    }

    /// For each of `runs` that has not ended, what holds it up.
    Safe fn waits(_, owner, runs: Vec<RunId>) -> Vec<(RunId, Option<Wait>)> {
        owner.read(move |engine| runs.into_iter().filter(|run| engine.has_run(*run)).map(|run| (run, engine.waiting_for(run))).collect()).await
    }

    /// Returns when `run` has ended or `wait` is over.
    Safe fn await_end(_, owner, run: RunId, wait: Span) -> () {
        owner.await_end(run, wait.duration()).await
    }

    /// Deletes ended runs, and returns those that had not been reopened.
    Safe fn forget(_, owner, runs: Vec<RunId>) -> Vec<RunId> {
        owner.apply(None, move |engine| engine.forget(runs)).await
    }

    Safe fn start_node(app, owner, key: String, order: Box<NodeOrder>, params: Option<Json>, inputs: Inputs) -> RunId {
        if let Some(run) = app.store.run_with_key(app.id(), &key, &order.link.idempotency_key()).await? {
            return steer_node_run(app, owner, (run, order)).await.map(|()| run);
        }
        let start = (key.clone(), move |engine: &mut Engine| engine.start_node(&key, &order, params, inputs));
        let if_known = move |engine: &mut Engine| if engine.job(&start.0).is_ok() { Ok(start.1(engine)) } else { Err(start) };
        match owner.apply(None, if_known).await? {
            Ok(started) => started,
            Err((_, start)) => {
                // Its job may have come in the same file as the workflow, whose owner was quicker.
                owner.take_file().await?;
                owner.apply(None, start).await?
            }
        }
    }

    Safe fn steer_node_run(app, owner, run: RunId, order: Box<NodeOrder>) -> () {
        if !order.stop && order.retry_after.is_none() {
            return Ok(());
        }
        let steer = move |engine: &mut Engine| engine.has_run(run).then(|| engine.steer_node_run(run, &order));
        match owner.apply(Some(run), steer).await? {
            Some(()) => Ok(()),
            None => check_readable(app, run).await,
        }
    }

    Safe fn hear(_, owner, link: NodeLink, news: NodeNews) -> () {
        owner.apply(Some(link.workflow_run), move |engine| engine.hear(&link, news)).await
    }

    Safe fn repeat_errands(_, owner) -> () {
        owner.apply(None, Engine::repeat_errands).await
    }
}
