//! What the root, the reduce and subtasks have in common: attempts, progress and notes.

use fanfold_model::{Attempt, AttemptState, Json, Note, Progress};
use leptos::prelude::*;

use super::{
    json,
    layout::{div, link, span},
    names,
    status::{Status, gauge},
    time,
};
use crate::place::here;

pub fn attempt(attempt: &Attempt, below: AnyView) -> AnyView {
    let number = attempt.number;
    let version =
        Some(attempt.worker_version.clone()).filter(|version| !version.is_empty()).map(|version| span("tag", version));
    let took = time::took(attempt.started_at, attempt.duration_ms, attempt.state == AttemptState::Running);
    let status = Status::of_attempt(attempt.state);
    let error = attempt
        .error
        .clone()
        .map(|error| json::block(if status.tone == "failed" { "trace failed" } else { "trace" }, error));
    view! {
        <article class="attempt">
            <div class="attempt-head">
                <h3>{tf!("Attempt {number}", "第 {number} 次尝试")}</h3>
                {status.view()}
                {span("muted", attempt.worker.clone())}
                {version}
                {span("muted attempt-time", (attempt.started_at.map(time::when), span("", took)))}
            </div>
            {error}
            {below}
        </article>
    }
    .into_any()
}

pub fn progress(reports: &[Progress]) -> AnyView {
    let report = |report: &Progress| {
        let (name, percent) = (names::task(report.task, report.subtask), (report.fraction * 100.0).round() as u32);
        let who = report
            .subtask
            .map_or_else(|| span("who", name.clone()), |id| link("who", &here().drawer(id), name.clone()));
        view! { <li>{who} {gauge(percent, 100)} {span("number", format!("{percent}%"))} {span("muted", report.message.clone())}</li> }
    };
    view! { <ul class="shares">{reports.iter().map(report).collect_view()}</ul> }.into_any()
}

/// What operators did, newest first.
pub fn notes(notes: &[Note], count: fn(u32) -> String) -> AnyView {
    let note = |note: &Note| {
        let subject = match note.subtask {
            Some(id) => link("", &here().drawer(id), format!("#{}", id.number)),
            None => note.node.clone().or((note.count > 0).then(|| count(note.count))).map(|it| span("", it)).into_any(),
        };
        let reason = Some(note.reason.clone()).filter(|reason| !reason.is_empty()).map(|reason| div("reason", reason));
        view! { <li>{span("", names::action(note.action))} {subject} {span("muted", note.by.clone())} {span("muted", time::when(note.time))} {reason}</li> }
    };
    view! { <ul class="notes" tabindex="0">{notes.iter().rev().map(note).collect_view()}</ul> }.into_any()
}

/// As much of an error, or else of a result, as a table cell can show.
pub fn excerpt(error: Option<&str>, result: &Json) -> String {
    error.or((!result.is_null()).then(|| result.as_str())).unwrap_or_default().chars().take(240).collect()
}
