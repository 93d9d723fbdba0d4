//! What a request's headers say about the browser that sent it.

use std::sync::Arc;

use axum::http::{HeaderMap, HeaderName, header::SET_COOKIE, request::Parts};
use axum_extra::extract::CookieJar;
use fanfold_app::{Base, Posted, Theme, Viewer};
use fanfold_model::Lang;
use fanfold_service::Api;
use leptos::prelude::provide_context;

use crate::proxy::Proxy;

const DAY: u32 = 24 * 3600;

#[derive(Clone, Copy)]
pub struct Cookie {
    name: &'static str,
    seconds: u32,
}

pub const SESSION: Cookie = Cookie { name: "fanfold_session", seconds: 7 * DAY };
pub const MARK: Cookie = Cookie { name: "fanfold_known", seconds: 365 * DAY };
pub const SIGN_ON: Cookie = Cookie { name: "fanfold_sign_on", seconds: 600 };
pub const LANG: Cookie = Cookie { name: "fanfold_lang", seconds: 365 * DAY };
pub const THEME: Cookie = Cookie { name: "fanfold_theme", seconds: 365 * DAY };
const ZONE: Cookie = Cookie { name: Viewer::ZONE_COOKIE, seconds: 365 * DAY };

impl Cookie {
    pub fn read(self, request: &HeaderMap) -> Option<String> {
        CookieJar::from_headers(request).get(self.name).map(|cookie| cookie.value().to_owned())
    }

    /// An empty value removes it.
    pub fn set(self, request: &HeaderMap, value: &str) -> [(HeaderName, String); 1] {
        let seconds = if value.is_empty() { 0 } else { self.seconds };
        let secure = if is_https(request) { "; Secure" } else { "" };
        let path = Base::current().cookie_path().to_owned();
        [(SET_COOKIE, format!("{}={value}; Path={path}; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}", self.name))]
    }
}

/// Gives a page or a server function its caller, and what is known of the reader.
pub fn context(request: &Parts, posted: Option<Posted>) -> impl Fn() + Clone + Send + Sync + use<> {
    let (api, headers) = (request.extensions.get::<Api>().cloned(), &request.headers);
    let viewer = Viewer {
        user: api.as_ref().map(|api| api.user().to_owned()).unwrap_or_default(),
        namespace: api.as_ref().map(|api| api.namespace().to_owned()).unwrap_or_default(),
        rights: api.as_ref().map(|api| api.rights().clone()).unwrap_or_default(),
        theme: theme(headers),
        origin: console_url(request),
        now: chrono::Utc::now().timestamp_millis(),
        zone: ZONE.read(headers).unwrap_or_default(),
        retention: api.as_ref().map(Api::retention).unwrap_or_default(),
        posted,
    };
    let (lang, base) = (lang(headers), Base::current());
    move || {
        provide_context(base.clone());
        provide_context(lang);
        provide_context(viewer.clone());
        if let Some(api) = api.clone() {
            provide_context(api);
        }
    }
}

pub fn text<'a>(request: &'a HeaderMap, name: &str) -> &'a str {
    request.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

/// Each proxy adds to such a header, and the first is the nearest to the browser.
fn forwarded<'a>(request: &'a HeaderMap, name: &str) -> &'a str {
    text(request, name).split(',').next().unwrap_or_default().trim()
}

fn is_https(request: &HeaderMap) -> bool {
    forwarded(request, "x-forwarded-proto").eq_ignore_ascii_case("https")
        || forwarded(request, "forwarded").to_ascii_lowercase().contains("proto=https")
        || text(request, "origin").starts_with("https://")
}

fn host(request: &HeaderMap) -> &str {
    Some(forwarded(request, "x-forwarded-host")).filter(|host| !host.is_empty()).unwrap_or(text(request, "host"))
}

/// `--public-url`, or else where this browser reaches the console.
fn console_url(request: &Parts) -> String {
    match request.extensions.get::<Arc<Proxy>>().and_then(|proxy| proxy.public_url.as_ref()) {
        Some(url) => url.text(),
        None => format!("{}://{}", if is_https(&request.headers) { "https" } else { "http" }, host(&request.headers)),
    }
}

/// Every browser sends one of these two headers with a POST. Other clients carry nobody else's cookie.
pub fn is_from_another_origin(request: &HeaderMap) -> bool {
    match (text(request, "sec-fetch-site"), text(request, "origin")) {
        ("same-origin" | "none", _) | ("", "") => false,
        ("", origin) => !origin.split_once("://").is_some_and(|(_, from)| from.eq_ignore_ascii_case(host(request))),
        _ => true,
    }
}

/// The chosen language, or else the first of the browser's that the console has.
fn lang(request: &HeaderMap) -> Lang {
    let known = |tag: &str| match tag.trim().split(['-', ';']).next()?.to_ascii_lowercase().as_str() {
        "en" => Some(Lang::En),
        "zh" => Some(Lang::Zh),
        _ => None,
    };
    let chosen = LANG.read(request).and_then(|tag| known(&tag));
    chosen.or_else(|| text(request, "accept-language").split(',').find_map(known)).unwrap_or_default()
}

fn theme(request: &HeaderMap) -> Theme {
    THEME.read(request).and_then(|word| Theme::parse(&word)).unwrap_or_default()
}
