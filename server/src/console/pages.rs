//! Renders pages, and performs the forms that are posted to them.

use std::net::{IpAddr, SocketAddr};

use axum::{
    body::{Body, Bytes, to_bytes},
    extract::{ConnectInfo, Request, State, rejection::BytesRejection},
    http::{HeaderMap, HeaderName, request::Parts},
    response::{AppendHeaders, IntoResponse, Redirect, Response},
};
use fanfold_app::{Command, Done, Fields, Link, Posted, Theme, document, perform};
use fanfold_model::{Lang, Problem};
use fanfold_service::{Api, Service};

use super::{
    assets,
    calls::too_large,
    guard::{address, as_sent, refuse},
    status_of, visit,
};

pub async fn show(request: Parts) -> Response {
    render(request, None).await
}

/// The guard lets a request through without an `Api` only for the sign-in page.
async fn render(mut request: Parts, posted: Option<Posted>) -> Response {
    let page = if request.extensions.get::<Api>().is_some() { document::console } else { document::sign_in };
    let status = posted.as_ref().and_then(|posted| posted.outcome.as_ref().err()).map(status_of);
    let context = visit::context(&request, posted);
    // The router reads the same address here as in the browser.
    request.uri = as_sent(&request.uri).parse().unwrap_or(request.uri);
    // The page is sent whole, so that it needs no script to put its parts in place.
    let handler = leptos_axum::render_app_async_with_context(context, move || page(assets::names()));
    // A client that leaves must not cancel this: Leptos would go on rendering with signals that it has disposed.
    let rendering = tokio::spawn(async move {
        let (mut head, html) = handler(Request::from_parts(request, Body::empty())).await.into_parts();
        head.status = status.unwrap_or(head.status);
        to_bytes(html, usize::MAX).await.map(|html| Response::from_parts(head, html.into()))
    });
    let rendered = rendering.await.map_err(Problem::internal);
    rendered.and_then(|page| page.map_err(Problem::internal)).unwrap_or_else(refuse)
}

pub async fn post(
    State(service): State<Service>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Parts,
    body: Result<Bytes, BytesRejection>,
) -> Response {
    let form = match body {
        Ok(body) => Fields::parse(&String::from_utf8_lossy(&body)),
        Err(rejection) => return refuse(too_large(rejection)),
    };
    let (here, headers) = (address(&request.uri), &request.headers);
    let outcome = match (Command::of(&form), request.extensions.get::<Api>()) {
        (Some(Command::Prefer), _) => return prefer(&request, &form, &here),
        (_, None) => match sign_in(&service, headers, &form, peer.ip()).await {
            Ok(cookies) => return (cookies, go(&Link::parse(here.query.get("next")))).into_response(),
            Err(problem) => Err(problem),
        },
        (Some(Command::SignOut), Some(_)) => return sign_out(&service, &request).await.unwrap_or_else(refuse),
        (_, Some(api)) => perform(api, &form, None).await,
    };
    match outcome {
        Ok(Done::Stay) => go(&here.without_dialog()),
        Ok(Done::Go(href)) => go(&Link::parse(&href)),
        outcome => render(request, Some(Posted { form: form.without_typed_secrets(), outcome })).await,
    }
}

fn go(link: &Link) -> Response {
    Redirect::to(&link.href()).into_response()
}

type Cookies = AppendHeaders<Vec<(HeaderName, String)>>;

async fn sign_in(service: &Service, headers: &HeaderMap, form: &Fields, from: IpAddr) -> Result<Cookies, Problem> {
    let mark = visit::MARK.read(headers).unwrap_or_default();
    let signed_in = service.sign_in(form.get("user"), form.get("password"), from, &mark).await?;
    Ok(AppendHeaders(
        [visit::SESSION.set(headers, &signed_in.session), visit::MARK.set(headers, &signed_in.mark)].concat(),
    ))
}

async fn sign_out(service: &Service, request: &Parts) -> Result<Response, Problem> {
    service.sign_out(&visit::SESSION.read(&request.headers).unwrap_or_default()).await?;
    Ok((visit::SESSION.set(&request.headers, ""), go(&Link::sign_in())).into_response())
}

fn prefer(request: &Parts, form: &Fields, here: &Link) -> Response {
    let lang = form.get("lang").parse::<Lang>().ok().map(|lang| visit::LANG.set(&request.headers, lang.as_str()));
    let theme = Theme::parse(form.get("theme")).map(|theme| visit::THEME.set(&request.headers, theme.as_str()));
    (lang.or(theme), go(here)).into_response()
}
