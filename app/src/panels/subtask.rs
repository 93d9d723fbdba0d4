//! The drawer of one subtask.

use fanfold_model::{
    Attempt, Json, LogLine, LogQuery, Order, Page, Problem, Role, Subtask, SubtaskDetail, SubtaskId, TaskKind,
    TaskState,
};
use fanfold_service::Api;
use leptos::prelude::*;

use super::{
    log_lines::{self, Source},
    subtask_table,
};
use crate::{
    Command, Fields, Link,
    place::{here, place},
    ui::{
        icon::Icon,
        json,
        layout::{button, div, link, section, span},
        names, notice,
        status::Status,
        task, time,
    },
    viewer::may,
};

const LINES_SHOWN: u32 = 200;

pub async fn drawer(api: Api, query: Fields) -> Result<AnyView, Problem> {
    let id: SubtaskId = query.get("subtask").parse()?;
    let detail = api.subtask(id).await?;
    let latest = LogQuery {
        run: Some(id.run),
        subtask: Some(id),
        order: Some(Order::Newest),
        limit: Some(LINES_SHOWN),
        ..LogQuery::default()
    };
    let mut log = api.logs(&latest).await?;
    log.items.reverse();
    Ok(content(&detail, &log))
}

fn content(detail: &SubtaskDetail, log: &Page<LogLine>) -> AnyView {
    let subtask = &detail.subtask;
    let list = if here().page() == Link::subtasks() { Link::subtasks() } else { Link::run(subtask.run) };
    let state = span("pill", Status::of_task_in(subtask.state, subtask.retry_at.is_some()).view());
    let retry_at = subtask.retry_at.map(|at| span("muted", (t!("Next attempt: ", "下次尝试："), time::when(at))));
    let value = |name, json: &Json| (!json.is_null()).then(|| section("", name, json::view(json)));
    div(
        "subtask",
        (
            ancestry(detail),
            div("card-head", (state, retry_at, div("actions", actions(subtask)))),
            (!subtask.labels.is_empty())
                .then(|| section("", t!("Labels", "标签"), subtask_table::labels(&subtask.labels, &list))),
            detail.progress.clone().map(|report| section("", t!("Progress", "执行进度"), task::progress(&[report]))),
            div(
                "halves",
                (
                    section("", t!("Payload", "输入数据"), json::view(&subtask.payload)),
                    value(t!("Result", "结果"), &subtask.result),
                    value(t!("Checkpoint", "检查点"), &detail.checkpoint),
                ),
            ),
            section("", t!("Attempts", "尝试记录"), attempts(detail, log)),
            (!detail.notes.is_empty())
                .then(|| section("", t!("Notes", "操作记录"), task::notes(&detail.notes, names::subtasks))),
        ),
    )
}

fn ancestry(SubtaskDetail { subtask, ancestors, .. }: &SubtaskDetail) -> AnyView {
    let parents: Vec<_> =
        ancestors.iter().map(|it| link("crumb", &here().drawer(it.id), names::subtask(it.id, &it.name))).collect();
    view! {
        <nav class="ancestry" aria-label=t!("Ancestry", "所属层级")>
            {link("crumb", &Link::run(subtask.run), format!("{} / {}", subtask.app, subtask.job))}
            {span("crumb", names::task_kind(TaskKind::Root))}
            {parents}
            {span("", names::subtask(subtask.id, &subtask.name))}
        </nav>
    }
    .into_any()
}

fn actions(subtask: &Subtask) -> Vec<AnyView> {
    if !may(Role::Operator, &subtask.app) {
        return Vec::new();
    }
    let action = |command, icon, words| button("button", &place().whole.get().dialog(command, subtask.id), icon, words);
    let cancel = action(Command::Cancel, Icon::STOP, t!("Cancel", "取消执行"));
    let skip = action(Command::Skip, Icon::RIGHT, t!("Skip", "跳过"));
    match subtask.state {
        TaskState::Waiting => vec![cancel, skip],
        TaskState::Running => vec![cancel],
        TaskState::Failed | TaskState::Cancelled => {
            vec![action(Command::Retry, Icon::RETRY, t!("Retry", "重试")), skip]
        }
        TaskState::Succeeded => vec![action(Command::RunAgain, Icon::RETRY, t!("Run again", "再次执行"))],
        TaskState::Skipped => Vec::new(),
    }
}

/// The latest first, each with its own log lines.
fn attempts(SubtaskDetail { subtask, attempts, .. }: &SubtaskDetail, log: &Page<LogLine>) -> AnyView {
    if attempts.is_empty() && log.items.is_empty() {
        let why =
            t!("Each attempt appears here with its worker and its log.", "每次尝试及其执行器和日志都会显示在这里。");
        return notice::empty(t!("No worker has begun it", "还没有执行器开始执行"), why, ());
    }
    let lines = |wanted: &dyn Fn(u32) -> bool| {
        let lines: Vec<_> = log.items.iter().filter(|line| wanted(line.attempt)).cloned().collect();
        (!lines.is_empty()).then(|| log_lines::lines(&lines, Source::Nothing, None))
    };
    let attempt = |attempt: &Attempt| {
        let replaced = !attempt.result.is_null() && attempt.result != subtask.result;
        task::attempt(
            attempt,
            (replaced.then(|| json::view(&attempt.result)), lines(&|number| number == attempt.number)).into_any(),
        )
    };
    let of_other_attempts = lines(&|number| attempts.iter().all(|attempt| attempt.number != number));
    let whole_log = log.next.is_some().then(|| {
        let to = Link::run(subtask.run).with("tab", "logs").with("of", subtask.id);
        notice::notice(
            "waiting",
            Icon::INFO,
            (
                span("", t!("These are its latest lines.", "这里只显示最近的日志。")),
                link("", &to, t!("Read its whole log", "查看完整日志")),
            ),
        )
    });
    (whole_log, attempts.iter().rev().map(attempt).collect::<Vec<_>>(), of_other_attempts).into_any()
}
