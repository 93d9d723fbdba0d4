//! Subtasks and log lines, searched across runs.

use fanfold_model::{Kind, Level, TaskState};
use leptos::prelude::*;

use crate::{
    Fields, Panel,
    panel::panel,
    ui::{field::choices, filter::Filter, layout::Heading, status::Status},
};

pub fn subtasks(_: Fields) -> AnyView {
    page(t!("Subtasks", "子任务"), subtask_controls, &[Panel::LabelHistory, Panel::Subtasks])
}

pub fn logs(_: Fields) -> AnyView {
    page(t!("Logs", "日志"), log_controls, &[Panel::Logs])
}

fn page(name: &str, controls: fn(Filter) -> Vec<AnyView>, results: &[Panel]) -> AnyView {
    let filter = Filter::of_page();
    let mut controls = controls(filter);
    controls.extend([filter.scope(Some(Kind::Job)), filter.period()]);
    let results = Vec::from_iter(results.iter().map(|&part| panel(part, Fields::default()).on_demand().view()));
    (Heading::new(name).view(), filter.view(controls), results).into_any()
}

pub fn subtask_controls(filter: Filter) -> Vec<AnyView> {
    let example = t!("Any part of a label, such as a customer’s name", "标签中的任意文字，例如客户姓名");
    let states = choices(TaskState::ALL, |state| Status::of_task(state).word);
    vec![
        filter.search("label", t!("Search labels", "搜索标签"), example),
        filter.chip("label_exact", str::to_owned),
        filter.any_or("state", t!("State", "状态"), t!("All states", "全部状态"), states),
    ]
}

pub fn log_controls(filter: Filter) -> Vec<AnyView> {
    let level = |level| match level {
        Level::Debug => t!("DEBUG and above", "DEBUG 及以上"),
        Level::Info => t!("INFO and above", "INFO 及以上"),
        Level::Warn => t!("WARN and above", "WARN 及以上"),
        Level::Trace | Level::Error => level.as_str(),
    };
    vec![
        filter.search(
            "q",
            t!("Search log lines", "搜索日志"),
            t!("Any part of a line, such as ERROR", "日志中的任意文字，例如 ERROR"),
        ),
        filter.any_or("level", t!("Level", "级别"), t!("All levels", "全部级别"), choices(&Level::ALL[1..], level)),
    ]
}
