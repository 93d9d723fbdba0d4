//! What probes and Prometheus ask.

use std::time::Instant;

use axum::{
    Router,
    extract::{MatchedPath, Request, State},
    http::{HeaderMap, header::CONTENT_TYPE},
    middleware::Next,
    response::{IntoResponse, Response},
    routing::get,
};
use fanfold_model::{Problem, ProblemKind, text};
use fanfold_service::Service;

use crate::rest::{Refusal, bearer};

const METHODS: [&str; 6] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"];

pub fn routes() -> Router<Service> {
    Router::new().route("/healthz", get(readiness)).route("/livez", get(liveness)).route("/metrics", get(metrics))
}

async fn readiness(State(service): State<Service>) -> Result<&'static str, Refusal> {
    if service.is_healthy() {
        return Ok("ok\n");
    }
    let text = text!("the server is not ready; its log says why", "服务器尚未就绪，原因见服务器日志");
    Err(Problem::new(ProblemKind::Unavailable, text).into())
}

/// It asks nothing of the database, since a restart of the server would not bring that back.
async fn liveness() -> &'static str {
    "ok\n"
}

async fn metrics(State(service): State<Service>, headers: HeaderMap) -> Result<impl IntoResponse, Refusal> {
    let text = service.metrics(bearer(&headers)?).await?;
    Ok(([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text))
}

/// Nothing that a client makes up becomes a label.
pub async fn count(State(service): State<Service>, request: Request, next: Next) -> Response {
    let (began, route) = (Instant::now(), request.extensions().get::<MatchedPath>().cloned());
    let method = METHODS.into_iter().find(|method| request.method() == method).unwrap_or("other");
    let response = next.run(request).await;
    let route = route.as_ref().map_or("page", MatchedPath::as_str);
    service.count_request(route, method, response.status().as_u16(), began.elapsed());
    response
}
