//! What the console's scripts call: the server functions and the live stream.

use axum::{
    Extension,
    body::{Body, Bytes, to_bytes},
    extract::{Path, RawQuery, Request, rejection::BytesRejection},
    http::{header, request::Parts},
    response::{IntoResponse, Response},
};
use fanfold_app::Fields;
use fanfold_model::{Problem, ProblemKind, limits, text};
use fanfold_service::Api;
use futures::{StreamExt, stream};

use super::{guard::refuse, visit};
use crate::{attachment::Attachment, events::event_stream, rest::Refusal};

pub fn too_large(_: BytesRejection) -> Problem {
    let limit = limits::REQUEST_BYTES;
    let text = text!("the form is over the limit of {limit} bytes", "表单超过 {limit} 字节的上限");
    Problem::new(ProblemKind::TooLarge, text)
}

pub async fn server_function(mut request: Parts, body: Result<Bytes, BytesRejection>) -> Response {
    let body = match body {
        Ok(body) => body,
        Err(rejection) => return refuse(too_large(rejection)),
    };
    // Leptos would answer a caller that accepts HTML with a redirect to its referrer.
    request.headers.remove(header::ACCEPT);
    let context = visit::context(&request, None);
    let request = Request::from_parts(request, Body::from(body));
    let call = leptos_axum::handle_server_fns_with_context(context, request);
    let response = call.await.into_response();
    if !response.status().is_server_error() {
        return response;
    }
    // Leptos gives every error the status 500.
    let error = to_bytes(response.into_body(), usize::MAX).await.unwrap_or_default();
    refuse(serde_json::from_slice(&error).unwrap_or_else(Problem::internal))
}

pub async fn download(
    Extension(api): Extension<Api>,
    Path(name): Path<String>,
    RawQuery(query): RawQuery,
) -> Result<Attachment, Refusal> {
    Ok(Attachment(fanfold_app::download(&api, &name, &Fields::parse(&query.unwrap_or_default())).await?))
}

/// The first event comes at once, for whatever changed between rendering the page and opening the stream.
pub async fn live(Extension(api): Extension<Api>, RawQuery(query): RawQuery) -> Response {
    let run = Fields::parse(&query.unwrap_or_default()).get("run").parse().ok();
    event_stream(stream::once(async {}).chain(api.changes(run)))
}
