//! The dialog of an action on the selected jobs or runs: what it will touch, and then what it was refused for.

use fanfold_model::{BulkReport, Kind, Problem, RunId};
use fanfold_service::Api;
use leptos::prelude::*;

use super::fresh_key;
use crate::{
    Command, Done, Fields,
    place::here,
    ui::{
        dialog::{self, buttons},
        form::{Form, hidden},
        layout::{div, paragraph, span},
        notice, selection,
    },
    words::{counted, say},
};

pub async fn dialog(api: &Api, command: Command, query: Fields) -> Result<AnyView, Problem> {
    let kind = if here().section() == "workflows" { Kind::Workflow } else { Kind::Job };
    let form = Form::new(command, Fields::of("on", query.get("on")));
    if let Some(Done::Report(report)) = form.done() {
        return Ok(partly_done(api, report).await);
    }
    let (items, mut names) = (query.list("on"), Vec::new());
    for item in &items {
        names.push(view! { <li>{name(api, item).await}</li> });
    }
    let (verb, what) = (selection::verb(command), things(command, kind, items.len() as u64));

    Ok(form.view(vec![
        hidden("kind", kind),
        hidden("key", fresh_key()?),
        paragraph(effect(command)),
        view! { <ul class="chosen-items code" tabindex="0">{names}</ul> }.into_any(),
        buttons(form, format!("{verb} {what}")),
    ]))
}

async fn name(api: &Api, item: &str) -> AnyView {
    let run = match item.parse::<RunId>() {
        Ok(id) => api.find_run(id).await.ok().flatten(),
        Err(_) => None,
    };
    match run {
        Some(run) => (run.of.name, span("aside", item.to_owned())).into_any(),
        None => item.to_owned().into_any(),
    }
}

fn things(command: Command, kind: Kind, count: u64) -> String {
    match (command, kind) {
        (Command::BulkStop | Command::BulkRetry, _) => counted(count, "# run", "# runs", "# 个运行"),
        (_, Kind::Job) => counted(count, "# job", "# jobs", "# 个任务"),
        (_, Kind::Workflow) => counted(count, "# workflow", "# workflows", "# 个工作流"),
    }
}

fn effect(command: Command) -> &'static str {
    match command {
        Command::BulkEnable => t!("Their schedules start again, from now.", "它们的调度将从现在起恢复。"),
        Command::BulkDisable => {
            t!("Their schedules stop. Live runs go on.", "它们的调度将停止，进行中的运行不受影响。")
        }
        Command::BulkRun => t!("Each starts one run, with its own parameters.", "每一项都将按各自的参数运行一次。"),
        Command::BulkDelete => {
            t!("Their schedules stop, and their runs are kept.", "它们的调度将停止，运行记录会保留。")
        }
        Command::BulkStop => t!(
            "Waiting tasks are cancelled, and running ones are told to stop.",
            "等待中的任务将被取消，运行中的任务会收到停止通知。"
        ),
        _ => t!(
            "Each repeats what failed or was cancelled, and never a success.",
            "只重做失败或被取消的部分，已成功的不会重复执行。"
        ),
    }
}

async fn partly_done(api: &Api, BulkReport { done, refused }: BulkReport) -> AnyView {
    let (done, count, mut lines) = (done.len(), refused.len(), Vec::new());
    for refusal in &refused {
        let cause = view! { <p class="sentence muted">{say(&refusal.cause)}</p> };
        lines.push(view! { <li>{name(api, &refusal.item).await} {cause}</li> });
    }
    let summary = tf!("{done} done, and {count} refused:", "{done} 项已完成，{count} 项未能执行：");

    let lines = view! { <ul class="chosen-items" tabindex="0">{lines}</ul> };
    div("form", (notice::warning(view! { <p role="alert">{summary}</p> }), lines, dialog::done(())))
}
