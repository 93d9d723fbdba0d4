//! The workers live in the server's process, so that nothing outlives it however it ends.

use std::{path::Path, time::Duration};

use anyhow::Context;
use fanfold_demo::storefront;
use fanfold_model::{Enabled, JobConfig, Problem, ProblemKind, Run, Save, Span, Trigger};
use fanfold_service::Api;
use fanfold_worker::Worker;
use futures::{StreamExt, future::try_join_all};
use tokio_util::sync::CancellationToken;

use super::demo_workflows::workflows;
use crate::{cli::DemoOptions, http::HttpServer, signals};

const APP: &str = "demo";
const FIRST_JOB: &str = "orders";
const WORKERS: [&str; 2] = ["demo-1", "demo-2"];
/// Half of the first run's 20 subtasks, so that each worker gets a share.
const SLOTS: u32 = 10;
const STOREFRONT: &str = "storefront";
const STOREFRONT_WORKERS: [&str; 2] = ["store-1", "store-2"];
/// The demo may be left running for months.
const STOREFRONT_HISTORY: Span = Span::hours(6);
const GRACE: Duration = Duration::from_secs(2);
const PATIENCE: Span = Span::seconds(30);

pub async fn run(DemoOptions { server: options, examples_only }: DemoOptions) -> anyhow::Result<()> {
    let stop_requested = signals::stop_requested()?;
    let data = options.folder.data.clone();
    let server = super::server::start(options).await?;
    let api = server.service.as_admin();
    let key = set_up(&api, APP, fanfold_demo::jobs()).await?;
    for (name, config) in workflows() {
        created_or_present(name, api.save_workflow(APP, name, config, Save::Create, Enabled::AsGiven).await)?;
    }
    let mut workers = Vec::from(WORKERS.map(|name| fanfold_demo::register(worker(&server, &key, name))));
    if !examples_only {
        let key = set_up(&api, STOREFRONT, storefront::jobs()).await?;
        workers.extend(STOREFRONT_WORKERS.map(|name| storefront::register(worker(&server, &key, name))));
    }

    let stopping = CancellationToken::new();
    let workers = tokio::spawn(run_workers(workers, stopping.clone()));
    let outcome = tokio::select! {
        Err(error) = introduce(&server, &data) => Err(error),
        () = keep_storefront_small(&server), if !examples_only => Ok(()),
        () = stop_requested => Ok(()),
    };
    stopping.cancel();
    workers.await?;
    server.stop().await;
    outcome
}

/// Creates what is absent and leaves the user's edits alone. Gives a new worker key, since only its hash is kept.
async fn set_up(api: &Api, app: &str, jobs: Vec<(&str, JobConfig)>) -> anyhow::Result<String> {
    let issued = match api.create_application(app).await {
        Err(problem) if problem.kind == ProblemKind::Conflict => api.replace_worker_key(app, Span::ZERO).await,
        created => created,
    }?;
    for (name, config) in jobs {
        created_or_present(name, api.save_job(app, name, config, Save::Create, Enabled::AsGiven).await)?;
    }
    Ok(issued.worker_key)
}

fn created_or_present<T>(name: &str, saved: Result<T, Problem>) -> anyhow::Result<()> {
    match saved {
        Err(problem) if problem.kind != ProblemKind::Conflict => {
            Err(problem).with_context(|| format!("cannot create the example {name}"))
        }
        _ => Ok(()),
    }
}

fn worker(server: &HttpServer, key: &str, name: &str) -> Worker {
    Worker::new(&server.url, key).name(name).slots(SLOTS).grace(GRACE).version(env!("CARGO_PKG_VERSION"))
}

async fn run_workers(workers: Vec<Worker>, stopping: CancellationToken) {
    let workers =
        Vec::from_iter(workers.into_iter().map(|worker| worker.run_until(stopping.clone().cancelled_owned())));
    if let Err(error) = try_join_all(workers).await {
        tracing::warn!("the demo's workers have stopped, and the next start brings them back: {error}");
    }
}

async fn keep_storefront_small(server: &HttpServer) {
    loop {
        if let Err(problem) = server.service.delete_runs_older_than(STOREFRONT, STOREFRONT_HISTORY).await {
            tracing::warn!(%problem, "the demo's old runs were not deleted this time");
        }
        tokio::time::sleep(Duration::from_secs(60)).await;
    }
}

async fn introduce(server: &HttpServer, data: &Path) -> anyhow::Result<()> {
    let api = server.service.as_admin();
    let connected = tokio::time::timeout(PATIENCE.duration(), workers_connected(&api)).await;
    connected.context("the demo's workers did not connect")??;
    let run = api.trigger(APP, FIRST_JOB, Trigger::default(), None).await?;
    println!("{}", summary(&api.wait_for_run(run.id, PATIENCE).await?));
    println!("Open {} and sign in as admin.", server.service.public_url());
    if server.generated_password.is_none() {
        println!("The password is that of the first start. To start afresh, delete {}.", data.display());
    }
    println!("Press Ctrl-C to stop.");
    Ok(())
}

async fn workers_connected(api: &Api) -> anyhow::Result<()> {
    let mut changes = std::pin::pin!(api.changes(None));
    while api.workers(APP).await?.len() < WORKERS.len() {
        changes.next().await.context("the server has stopped")?;
    }
    Ok(())
}

fn summary(run: &Run) -> String {
    let Run { job, state, result, subtasks, workers, .. } = run;
    format!("{job} {state}: {} subtasks on {} workers, result {result}", subtasks.total, workers.len())
}
