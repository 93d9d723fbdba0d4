use fanfold_model::{Application, IssuedKey, OldKey, Page, Span, Worker};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Done, Reply, Routes,
    body::Body,
    call::{Call, Names},
    done,
    paging::Paging,
    reply,
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_applications, create_application))
        .routes(routes!(get_application))
        .routes(routes!(limit_application))
        .routes(routes!(replace_worker_key))
        .routes(routes!(get_old_key, revoke_old_key))
        .routes(routes!(list_workers))
        .routes(routes!(drain_worker))
}

/// List applications
#[utoipa::path(get, path = "/apps", tag = "applications", params(Paging),
    responses((status = OK, body = Page<Application>)))]
async fn list_applications(call: Call<Paging>) -> Reply<Page<Application>> {
    reply(call.query.page(call.api.applications().await?, |application| application.name.clone()))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewApplication {
    name: String,
}

/// Register an application, and show its worker key once
#[utoipa::path(post, path = "/apps", tag = "applications", request_body = NewApplication,
    responses((status = OK, body = IssuedKey)))]
async fn create_application(call: Call, Body(new): Body<NewApplication>) -> Reply<IssuedKey> {
    reply(call.api.create_application(&new.name).await)
}

/// Read an application
#[utoipa::path(get, path = "/apps/{app}", tag = "applications", responses((status = OK, body = Application)))]
async fn get_application(call: Call, Names(app): Names<String>) -> Reply<Application> {
    reply(call.api.application(&app).await)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ApplicationLimits {
    /// Runs at once, over all its jobs. Null lifts the limit.
    max_runs: Option<u32>,
}

/// Limit an application's runs at once
#[utoipa::path(put, path = "/apps/{app}/limits", tag = "applications", request_body = ApplicationLimits,
    responses((status = OK, body = Application)))]
async fn limit_application(
    call: Call,
    Names(app): Names<String>,
    Body(limits): Body<ApplicationLimits>,
) -> Reply<Application> {
    reply(call.api.limit_application(&app, limits.max_runs).await)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Rotation {
    /// How long the old key goes on working. Without it the old key stops at once.
    overlap: Option<Span>,
}

/// Replace the worker key, and show the new one once
#[utoipa::path(post, path = "/apps/{app}/key", tag = "applications", request_body = Rotation,
    responses((status = OK, body = IssuedKey)))]
async fn replace_worker_key(call: Call, Names(app): Names<String>, Body(rotation): Body<Rotation>) -> Reply<IssuedKey> {
    reply(call.api.replace_worker_key(&app, rotation.overlap.unwrap_or_default()).await)
}

/// Say until when the replaced worker key works, and which workers still use it
#[utoipa::path(get, path = "/apps/{app}/old-key", tag = "applications", responses((status = OK, body = OldKey)))]
async fn get_old_key(call: Call, Names(app): Names<String>) -> Reply<OldKey> {
    reply(call.api.old_key(&app).await)
}

/// Stop the replaced worker key at once
#[utoipa::path(delete, path = "/apps/{app}/old-key", tag = "applications", responses((status = NO_CONTENT)))]
async fn revoke_old_key(call: Call, Names(app): Names<String>) -> Done {
    done(call.api.revoke_old_key(&app).await)
}

/// List the connected workers
#[utoipa::path(get, path = "/apps/{app}/workers", tag = "applications", params(Paging),
    responses((status = OK, body = Page<Worker>)))]
async fn list_workers(call: Call<Paging>, Names(app): Names<String>) -> Reply<Page<Worker>> {
    reply(call.query.page(call.api.workers(&app).await?, |worker| format!("{:0>10}", worker.id)))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Drain {
    /// False gives the worker tasks again. The default is true.
    draining: Option<bool>,
}

/// Let a worker finish what it has, and give it nothing new
#[utoipa::path(post, path = "/apps/{app}/workers/{worker}/drain", tag = "applications", request_body = Drain,
    responses((status = OK, body = Worker)))]
async fn drain_worker(
    call: Call,
    Names((app, worker)): Names<(String, String)>,
    Body(drain): Body<Drain>,
) -> Reply<Worker> {
    reply(call.api.drain_worker(&app, &worker, drain.draining.unwrap_or(true)).await)
}
