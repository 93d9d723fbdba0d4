use std::collections::BTreeMap;

use axum::response::Response;
use fanfold_model::{Kind, Page, Run, RunId, RunQuery, RunState, Span, Work, no_such_run};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{
    Refusal, Reply, Routes,
    body::{Body, Empty},
    call::{Call, Id, IdempotencyKey},
    reply,
};
use crate::events::event_stream;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_runs))
        .routes(routes!(count_runs))
        .routes(routes!(get_run))
        .routes(routes!(get_work))
        .routes(routes!(rerun))
        .routes(routes!(follow_changes))
}

/// List runs, newest first
#[utoipa::path(get, path = "/runs", tag = "runs", params(RunQuery), responses((status = OK, body = Page<Run>)))]
async fn list_runs(call: Call<RunQuery>) -> Reply<Page<Run>> {
    reply(call.api.runs(&call.query).await)
}

/// Read the handler, script or HTTP call of a run's latest round
#[utoipa::path(get, path = "/runs/{id}/work", tag = "runs", responses((status = OK, body = Work)))]
async fn get_work(call: Call, Id(id): Id<RunId>) -> Reply<Work> {
    reply(call.api.work(id).await)
}

/// Count the runs of each state, under the other filters
///
/// A count over 10,000 is null.
#[utoipa::path(get, path = "/runs/counts", tag = "runs", params(RunQuery),
    responses((status = OK, body = BTreeMap<String, Option<u64>>)))]
async fn count_runs(call: Call<RunQuery>) -> Reply<BTreeMap<RunState, Option<u64>>> {
    reply(call.api.count_runs(Kind::Job, &call.query).await.map(BTreeMap::from_iter))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Waiting {
    /// Holds the reply until the run has ended, or for this long: at most `1h`.
    pub wait: Option<Span>,
}

/// Read a run, or wait for its end
#[utoipa::path(get, path = "/runs/{id}", tag = "runs", params(Waiting), responses((status = OK, body = Run)))]
async fn get_run(call: Call<Waiting>, Id(run): Id<RunId>) -> Reply<Run> {
    match call.query.wait {
        Some(wait) => reply(call.api.wait_for_run(run, wait).await),
        None => reply(call.api.run(run).await),
    }
}

/// Start a new run with the same parameters, business date and routing
#[utoipa::path(post, path = "/runs/{id}/rerun", tag = "runs", params(IdempotencyKey),
    responses((status = OK, body = Run)))]
async fn rerun(call: Call, Id(run): Id<RunId>, IdempotencyKey(key): IdempotencyKey, _: Body<Empty>) -> Reply<Run> {
    reply(call.api.rerun(run, key).await)
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Followed {
    /// Only this run's or workflow run's changes. Without it, those of any run, job or worker.
    run: Option<RunId>,
}

/// Hear when something has changed
///
/// Server-sent events with the data `changed`, at most four a second.
#[utoipa::path(get, path = "/changes", tag = "runs", params(Followed),
    responses((status = OK, body = String, content_type = "text/event-stream")))]
async fn follow_changes(call: Call<Followed>) -> Result<Response, Refusal> {
    if let Some(run) = call.query.run {
        call.api.find_run(run).await?.ok_or_else(|| no_such_run(run))?;
    }
    Ok(event_stream(call.api.changes(call.query.run)))
}
