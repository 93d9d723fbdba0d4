//! The REST API. Each route only maps a request onto one use case of the service.

mod account;
mod alerts;
mod applications;
mod audit;
mod body;
mod bulk;
mod calendars;
mod call;
mod cluster;
mod controls;
mod files;
mod jobs;
mod logs;
mod namespaces;
mod openapi;
mod overview;
mod paging;
mod precondition;
mod query;
mod refusal;
mod runs;
mod subtasks;
mod tokens;
mod users;
mod versions;
mod workflow_runs;
mod workflows;

use axum::{
    Router,
    http::{HeaderValue, header},
    response::NoContent,
    routing::any,
};
use fanfold_model::Problem;
use fanfold_service::Service;
use tower_http::set_header::SetResponseHeaderLayer;
use utoipa_axum::router::OpenApiRouter;

pub use self::{
    body::RawBody,
    call::bearer,
    jobs::READ_ONLY,
    refusal::{Refusal, wrong_method},
};

const PREFIX: &str = "/api/v1";

type Routes = OpenApiRouter<Service>;
type Reply<T> = Result<axum::Json<T>, Refusal>;
type Done = Result<NoContent, Refusal>;

fn reply<T>(outcome: Result<T, Problem>) -> Reply<T> {
    Ok(axum::Json(outcome?))
}

fn done(outcome: Result<(), Problem>) -> Done {
    Ok(outcome.map(|()| NoContent)?)
}

fn routes() -> Routes {
    let topics = [
        account::routes(),
        namespaces::routes(),
        users::routes(),
        tokens::routes(),
        overview::routes(),
        applications::routes(),
        jobs::routes(),
        calendars::routes(),
        files::routes(),
        runs::routes(),
        controls::routes(),
        bulk::routes(),
        subtasks::routes(),
        logs::routes(),
        workflows::routes(),
        versions::routes(),
        workflow_runs::routes(),
        audit::routes(),
        alerts::routes(),
        cluster::routes(),
        openapi::routes(),
    ];
    Routes::new().nest(PREFIX, topics.into_iter().fold(Routes::new(), Routes::merge))
}

pub fn router() -> Router<Service> {
    let always = |name, value| SetResponseHeaderLayer::overriding(name, HeaderValue::from_static(value));
    Router::from(routes())
        .route(PREFIX, any(refusal::no_route))
        .route(&format!("{PREFIX}/"), any(refusal::no_route))
        .route(&format!("{PREFIX}/{{*unknown}}"), any(refusal::no_route))
        .layer(always(header::CACHE_CONTROL, "no-store"))
        .layer(always(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
}
