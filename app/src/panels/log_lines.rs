//! Log lines, with highlights. Long lines and stack traces are folded.

use std::ops::Range;

use fanfold_model::{LogLine, Page};
use leptos::prelude::*;

use crate::{
    Link,
    place::here,
    ui::{
        icon::Icon,
        layout::{link, pager, span},
        names, notice, retention, time,
    },
    words::counted,
};

const UNFOLDED_BYTES: usize = 400;

/// What a list shows of where its lines come from.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Nothing,
    Task,
    JobAndTask,
}

/// A page of search results.
pub fn results(page: &Page<LogLine>, source: Source, when_none: &'static str) -> AnyView {
    let end = page.next.is_none().then(retention::of_logs);
    (notice::left_out(&page.damaged), found(page, source, when_none), end).into_any()
}

fn found(page: &Page<LogLine>, source: Source, when_none: &'static str) -> AnyView {
    if !page.items.is_empty() {
        return (lines(&page.items, source, None), pager(page)).into_any();
    }
    let why = t!(
        "Every word must be part of a line, in any case. Quotes keep a phrase together.",
        "每个词都须出现在同一行日志中，不区分大小写；用引号可搜索整个短语。"
    );
    notice::no_match(t!("No log line matches", "没有匹配的日志"), why)
        .unwrap_or_else(|| notice::empty(t!("No log lines yet", "暂无日志"), when_none, ()))
}

pub fn lines(lines: &[LogLine], source: Source, marked: Option<&str>) -> AnyView {
    let items: Vec<_> = lines.iter().map(|it| line(it, source, marked == Some(it.id.as_str()))).collect();
    view! { <ol class="log">{items}</ol> }.into_any()
}

fn line(line: &LogLine, source: Source, marked: bool) -> AnyView {
    let job = (source == Source::JobAndTask)
        .then(|| link("log-job", &Link::run(line.run).with("tab", "logs"), line.job.clone()));
    let name = names::task(line.task, line.subtask);
    let task = (source != Source::Nothing).then(|| match line.subtask {
        Some(subtask) => link("log-task", &here().drawer(subtask), name),
        None => span("log-task", name),
    });
    let attempt = line.attempt;
    let attempt = (source != Source::Nothing && attempt > 1)
        .then(|| span("tag", tf!("attempt {attempt}", "第 {attempt} 次尝试")));
    let around = (source != Source::Nothing).then(|| {
        let to = here().with("line_run", line.run).with("line", &line.id);
        link("log-around", &to, (Icon::AROUND.view(), span("unseen", t!("Surrounding lines", "查看上下文"))))
    });
    // The focus brings the marked line into sight.
    view! {
        <li data-key=line.id.clone() class=format!("level-{}", line.level) aria-current=marked.then_some("true")
            tabindex=marked.then_some("-1") autofocus=marked>
            {time::instant(line.time)}
            {span("log-level", line.level.as_str())}
            {job}
            {task}
            <div class="log-message">{message(line)}</div>
            {attempt}
            {around}
        </li>
    }
    .into_any()
}

fn message(line: &LogLine) -> AnyView {
    let (whole, shown) = (0..line.message.len(), excerpt(line));
    if shown == whole {
        return highlighted(line, whole);
    }
    let size = match line.message.lines().count() as u64 {
        ..2 => counted(line.message.chars().count() as u64, "# character", "# characters", "共 # 个字符"),
        lines => counted(lines, "# line", "# lines", "共 # 行"),
    };
    let start = span("log-excerpt", ((shown.start > 0).then_some("…"), highlighted(line, shown), "…"));
    view! { <details><summary>{start} {span("tag", size)}</summary>{highlighted(line, whole)}</details> }.into_any()
}

/// What shows while a message is folded: its first line, or else the place of the first hit.
fn excerpt(line: &LogLine) -> Range<usize> {
    let text = &line.message;
    if text.len() <= UNFOLDED_BYTES && text.lines().count() <= 2 {
        return 0..text.len();
    }
    let hit = text.floor_char_boundary(line.highlights.first().map_or(0, |hit| hit[0] as usize));
    let line_start = text[..hit].rfind('\n').map_or(0, |newline| newline + 1);
    let start = text.floor_char_boundary(hit.saturating_sub(UNFOLDED_BYTES / 4)).max(line_start);
    let line_end = text[start..].find('\n').map_or(text.len(), |newline| start + newline);
    start..text.floor_char_boundary(start + UNFOLDED_BYTES / 2).min(line_end)
}

fn highlighted(line: &LogLine, range: Range<usize>) -> AnyView {
    let piece = |from: usize, to: usize| line.message.get(from..to).unwrap_or_default().to_owned();
    let (mut parts, mut position) = (Vec::new(), range.start);
    for hit in &line.highlights {
        let [start, end] = hit.map(|edge| (edge as usize).clamp(position, range.end));
        if start >= end {
            continue;
        }
        // An empty text would be rendered as a space.
        parts.extend((start > position).then(|| piece(position, start).into_any()));
        parts.push(view! { <mark>{piece(start, end)}</mark> }.into_any());
        position = end;
    }
    parts.extend((position < range.end).then(|| piece(position, range.end).into_any()));
    parts.into_any()
}
