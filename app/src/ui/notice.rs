//! Warnings, problems and empty states. Each says why, and what to do next.

use chrono::NaiveDate;
use fanfold_model::{Problem, ProblemKind, RunId};
use leptos::prelude::*;

use super::{
    icon::Icon,
    layout::{div, link, span},
};
use crate::{Link, place::here, words::say};

pub fn notice(tone: &'static str, icon: Icon, content: impl IntoAny) -> AnyView {
    view! { <div class=format!("notice {tone}")>{icon.view()} <div class="notice-text">{content.into_any()}</div></div> }.into_any()
}

pub fn warning(content: impl IntoAny) -> AnyView {
    notice("retrying", Icon::WARNING, content)
}

pub fn runs_out(calendar: &str, until: NaiveDate) -> String {
    tf!(
        "The calendar {calendar} lists dates only until {until}. Scheduled runs that depend on a later day fail.",
        "日历 {calendar} 只维护到 {until}，依赖此后日期的调度运行会失败。"
    )
}

/// Names the damaged runs that a search has left out.
pub fn left_out(runs: &[RunId]) -> Option<AnyView> {
    let words = t!(
        "These runs are left out, since their stored data is damaged:",
        "以下运行的存储数据已损坏，未包含在结果中："
    );
    let links = Vec::from_iter(runs.iter().map(|run| link("chip", &Link::run(*run), run.to_string())));
    (!runs.is_empty()).then(|| div("failure", warning((span("", words), span("chips", links)))))
}

pub fn problem(problem: &Problem) -> AnyView {
    // In a new tab, so that what was typed in this one stays.
    let sign_in = (problem.kind == ProblemKind::Unauthenticated && cfg!(feature = "hydrate")).then(|| {
        view! { <a href=Link::sign_in().href() target="_blank">{t!("Sign in in a new tab", "在新标签页中登录")}</a> }
    });
    let field = problem.field.as_ref().map(|field| format!("{field}: ")).unwrap_or_default();
    let words = view! { <p class="sentence" role="alert">{format!("{field}{}", say(&problem.text))}</p> };
    notice("failed", Icon::FAILED, (words, sign_in))
}

pub fn failed_to_load(cause: &Problem) -> AnyView {
    if cause.kind == ProblemKind::NotFound {
        not_found_status();
    }
    div("failure", problem(cause))
}

pub fn not_found_status() {
    #[cfg(feature = "ssr")]
    if let Some(response) = use_context::<leptos_axum::ResponseOptions>() {
        response.set_status(axum::http::StatusCode::NOT_FOUND);
    }
}

pub fn empty(what: &'static str, why: &'static str, next: impl IntoAny) -> AnyView {
    view! { <div class="empty"><p class="empty-what">{what}</p><p>{why}</p>{next.into_any()}</div> }.into_any()
}

/// The empty state of a list, if it is its filters that hide everything.
pub fn no_match(what: &'static str, why: &'static str) -> Option<AnyView> {
    let here = here();
    let unfiltered = here.page().with("tab", here.query.get("tab"));
    let filtered = here.query.without(&["tab", "zone", "order"]).pairs().next().is_some();
    filtered.then(|| empty(what, why, link("button", &unfiltered, t!("Clear the filters", "清除筛选条件"))))
}
