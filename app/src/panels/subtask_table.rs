//! A page of subtasks, of one run or across runs.

use std::collections::BTreeMap;

use fanfold_model::{Page, Subtask, TaskState};
use leptos::prelude::*;

use crate::{
    Link,
    place::here,
    ui::{
        layout::{link, pager, span, table},
        names, notice,
        status::Status,
        task::excerpt,
        time,
    },
};

/// A click on a label filters `list` by it.
pub fn labels(labels: &BTreeMap<String, String>, list: &Link) -> AnyView {
    let chip = |(key, value): (&String, &String)| {
        let to = list.clone().filter("label_exact", format!("{key}={value}"));
        link("chip", &to, (span("muted", format!("{key}=")), value.clone()))
    };
    span("chips", labels.iter().map(chip).collect::<Vec<_>>())
}

pub fn results(page: Page<Subtask>, across_runs: bool, when_none: &'static str) -> AnyView {
    (notice::left_out(&page.damaged), found(page, across_runs, when_none)).into_any()
}

fn found(page: Page<Subtask>, across_runs: bool, when_none: &'static str) -> AnyView {
    if page.items.is_empty() {
        let why = t!(
            "Every word must be part of a label, in any case. Quotes keep a phrase together.",
            "每个词都须出现在标签中，不区分大小写；用引号可搜索整个短语。"
        );
        return notice::no_match(t!("No subtask matches", "没有匹配的子任务"), why)
            .unwrap_or_else(|| notice::empty(t!("No subtasks", "暂无子任务"), when_none, ()));
    }
    let mut columns = vec![(t!("State", "状态"), ""), (t!("Subtask", "子任务"), "name")];
    if across_runs {
        columns.extend([(t!("Run", "运行"), "wide name"), (t!("Started", "开始时间"), "wide")]);
    }
    columns.extend([
        (t!("Labels", "标签"), "labels"),
        (t!("Result or error", "结果或错误"), "wide rest"),
        (t!("Worker", "执行器"), "wider muted"),
        (t!("Attempts", "尝试次数"), "wider number"),
        (t!("Duration", "耗时"), "wide number"),
    ]);
    let pager = pager(&page);
    (table(&columns, page.items.into_iter().map(|subtask| row(subtask, across_runs))), pager).into_any()
}

fn row(subtask: Subtask, across_runs: bool) -> Vec<AnyView> {
    let here = here();
    let name = names::subtask(subtask.id, &subtask.name);
    let mut cells = vec![
        Status::of_task_in(subtask.state, subtask.retry_at.is_some()).view(),
        link("row-link", &here.clone().drawer(subtask.id), name),
    ];
    if across_runs {
        cells.push((link("", &Link::run(subtask.id.run), subtask.job), span("aside", subtask.app)).into_any());
        cells.push(subtask.started_at.map(time::when).into_any());
    }
    cells.extend([
        labels(&subtask.labels, &here),
        span(
            if subtask.state == TaskState::Failed { "failed" } else { "mono muted" },
            excerpt(subtask.error.as_deref(), &subtask.result),
        ),
        subtask.worker.into_any(),
        subtask.attempts.to_string().into_any(),
        time::took(subtask.started_at, subtask.duration_ms, subtask.state == TaskState::Running),
    ]);
    cells
}
