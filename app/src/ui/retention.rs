//! How long data is kept, in words.

use fanfold_model::{Retention, Span};
use leptos::prelude::*;

use super::layout::{div, link, span};
use crate::{Link, viewer::viewer, words::counted};

const DAY: u64 = 24 * 3_600_000;

pub fn period(span: Span) -> String {
    match span.millis().unsigned_abs() {
        millis if millis % DAY == 0 => counted(millis / DAY, "# day", "# days", "# 天"),
        _ => span.to_string(),
    }
}

/// Stands under the history.
pub fn of_runs() -> AnyView {
    let Retention { runs, failures, .. } = viewer().read_value().retention;
    let (runs, failures) = (period(runs), period(failures));
    footnote(tf!("Runs are kept for {runs}, failures for {failures}.", "运行记录保留 {runs}，失败的保留 {failures}。"))
}

/// Stands under a list of log lines.
pub fn of_logs() -> AnyView {
    let logs = period(viewer().read_value().retention.logs);
    footnote(tf!("Logs are kept for {logs}.", "日志保留 {logs}。"))
}

fn footnote(words: String) -> AnyView {
    div("footnote", (span("muted", words), link("", &Link::cluster(), t!("Retention", "保留期限"))))
}
