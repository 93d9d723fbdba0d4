//! Where a run stands: root, map and reduce, the progress of its subtasks, and who did the work.

use fanfold_model::{AttemptState, Counts, Mode, Run, RunState, Stage, TaskKind, TaskState, WorkerShare};
use leptos::prelude::*;

use crate::{
    Link,
    place::here,
    ui::{
        icon::Icon,
        json,
        layout::{choice, div, link, section, span},
        names,
        status::{BAR_ORDER, Status, bar, progress_bar},
        task, time,
    },
    words::{counted, grouped},
};

const WORKERS_SHOWN: usize = 8;

pub fn strip(run: &Run) -> AnyView {
    let logs = |task: TaskKind| Link::run(run.id).with("tab", "logs").with("task", task);
    let root = if run.mode == Mode::Single { t!("Task", "执行") } else { names::task_kind(TaskKind::Root) };
    let mut stages = vec![task_stage(run, root, &run.root, &logs(TaskKind::Root))];
    stages.extend((run.mode != Mode::Single).then(|| map_stage(run)));
    stages.extend(
        run.reduce
            .as_ref()
            .map(|reduce| task_stage(run, names::task_kind(TaskKind::Reduce), reduce, &logs(TaskKind::Reduce))),
    );
    stages.extend((run.mode != Mode::Map || !run.result.is_null()).then(|| result(run)));
    view! { <ol class="stages">{stages}</ol> }.into_any()
}

fn stage(name: &'static str, to: &Link, status: Status, took: AnyView, detail: String) -> AnyView {
    let head = div("stage-head", (link("stage-name", to, name), span("muted", took)));
    view! { <li class="stage">{head} {status.view()} {div("stage-detail", detail)}</li> }.into_any()
}

fn not_run() -> Status {
    Status::new("waiting", Icon::SKIPPED, t!("Did not run", "未执行"))
}

fn task_stage(run: &Run, name: &'static str, task: &Stage, to: &Link) -> AnyView {
    let Some(last) = task.attempts.last() else {
        let status = if run.state.has_ended() && task.state != TaskState::Succeeded {
            not_run()
        } else {
            Status::of_task(task.state)
        };
        return stage(name, to, status, ().into_any(), String::new());
    };
    let (number, worker) = (last.number, &last.worker);
    let detail = if number > 1 {
        tf!("attempt {number} on {worker}", "第 {number} 次尝试 · {worker}")
    } else {
        tf!("on {worker}", "{worker}")
    };
    let took = time::took(last.started_at, last.duration_ms, last.state == AttemptState::Running);
    stage(name, to, Status::of_task_in(task.state, task.retry_at.is_some()), took, detail)
}

fn map_stage(run: &Run) -> AnyView {
    let counts = run.subtasks;
    let status = match run.state {
        _ if run.root.state != TaskState::Succeeded && run.state.has_ended() => not_run(),
        _ if run.root.state != TaskState::Succeeded => Status::of_task(TaskState::Waiting),
        RunState::Paused | RunState::Queued | RunState::Stopping if counts.unfinished() > 0 => {
            Status::of_run(run.state)
        }
        _ if counts.unfinished() > 0 => Status::of_task(TaskState::Running),
        _ if counts.failed > 0 => Status::of_task(TaskState::Failed),
        _ if counts.cancelled > 0 => Status::of_task(TaskState::Cancelled),
        _ => Status::of_task(TaskState::Succeeded),
    };
    let (subtasks, staged) = (names::subtasks(counts.total), grouped(run.staged));
    let detail =
        if run.staged > 0 { tf!("{subtasks}, {staged} staged", "{subtasks}，{staged} 个暂存") } else { subtasks };
    let took = time::elapsed(run.map_started_at, run.map_finished_at.or(run.finished_at));
    stage("Map", &Link::run(run.id), status, took, detail)
}

fn result(run: &Run) -> AnyView {
    let text = json::one_line(&run.result);
    let value = match text.chars().count() {
        _ if run.result.is_null() => {
            div("stage-detail", if run.state.has_ended() { t!("None", "无") } else { t!("Not yet", "暂无") })
        }
        ..=20 => div("result short", text),
        _ => div("result", text),
    };
    let head = div("stage-head", link("stage-name", &Link::run(run.id).with("tab", "data"), t!("Result", "结果")));
    view! { <li class="stage">{head} {value}</li> }.into_any()
}

fn progress(run: &Run) -> Option<AnyView> {
    let counts = Some(run.subtasks).filter(|counts| counts.total > 0)?;
    let done = counts.total - counts.unfinished();
    let percent = u64::from(done) * 100 / u64::from(counts.total);
    let (done, total) = (grouped(done), grouped(counts.total));
    let forecast = run.forecast.map(|forecast| {
        if forecast.is_overdue() {
            let quiet = time_left(forecast.quiet_ms);
            return span("forecast retrying", tf!("No subtask has ended for {quiet}", "已有 {quiet}没有子任务结束"));
        }
        let (rate, left) = (rate(forecast.per_second), time_left(forecast.left_ms));
        span("forecast", tf!("{rate} · {left} left", "{rate} · 预计还需 {left}"))
    });
    let figure = span(
        "progress-figure",
        (
            span("percent", format!("{percent}%")),
            span("muted", tf!("{done} of {total} ended", "已结束 {done} / {total}")),
        ),
    );
    Some(div("progress", (figure, forecast, progress_bar(counts), legend(run, counts))))
}

/// Subtasks in a second, or in a longer time where that would be few.
pub fn rate(per_second: f64) -> String {
    let rounded = |count: f64| {
        if count < 10.0 { ((count * 10.0).round() / 10.0).to_string() } else { grouped(count.round() as u64) }
    };
    let (second, minute, hour) = (rounded(per_second), rounded(per_second * 60.0), rounded(per_second * 3600.0));
    match per_second * 60.0 {
        60.0.. => tf!("{second} a second", "每秒 {second} 个"),
        1.0.. => tf!("{minute} a minute", "每分钟 {minute} 个"),
        _ => tf!("{hour} an hour", "每小时 {hour} 个"),
    }
}

/// An estimate, so no finer than it can be.
pub fn time_left(millis: f64) -> String {
    let seconds = (millis / 1000.0).ceil() as u64;
    let minutes = seconds.div_ceil(60);
    let (hours, rest, days) = (minutes / 60, minutes % 60, (minutes + 720) / 1440);
    match seconds {
        ..90 => tf!("{seconds} s", "{seconds} 秒"),
        90..5400 => tf!("{minutes} min", "{minutes} 分钟"),
        5400..172_800 => tf!("{hours} h {rest} min", "{hours} 小时 {rest} 分钟"),
        _ => tf!("{days} days", "{days} 天"),
    }
}

/// Each count also filters the list of subtasks.
fn legend(run: &Run, counts: Counts) -> AnyView {
    let chosen = here().query.get("state").to_owned();
    let entry = |state: TaskState| {
        let is_chosen = chosen == state.as_str();
        let to = Link::run(run.id).with("state", if is_chosen { "" } else { state.as_str() });
        let class = if counts.of(state) == 0 { "none" } else { "" };
        choice(class, &to, is_chosen, (Status::of_task(state).view(), span("number", grouped(counts.of(state)))))
    };
    let is_rare =
        |state: &TaskState| matches!(state, TaskState::Skipped | TaskState::Cancelled) && counts.of(*state) == 0;
    div("legend", BAR_ORDER.into_iter().filter(|state| !is_rare(state)).map(entry).collect::<Vec<_>>())
}

pub fn details(run: &Run) -> AnyView {
    let parts = [
        progress(run),
        (!run.workers.is_empty())
            .then(|| section("", t!("Share of each worker", "各执行器处理量"), shares(&run.workers))),
        (!run.progress.is_empty()).then(|| section("", t!("Task progress", "执行进度"), task::progress(&run.progress))),
        (!run.notes.is_empty()).then(|| section("", t!("Notes", "操作记录"), task::notes(&run.notes, names::subtasks))),
    ];
    div("details", parts.into_iter().flatten().collect::<Vec<_>>())
}

fn shares(workers: &[WorkerShare]) -> AnyView {
    let attempts = |share: &WorkerShare| share.succeeded + share.failed;
    let most = workers.iter().map(attempts).max().unwrap_or_default();
    let share = |share: &WorkerShare| {
        let parts = [
            (TaskState::Succeeded, share.succeeded),
            (TaskState::Failed, share.failed),
            (TaskState::Waiting, most - attempts(share)),
        ];
        let failed =
            (share.failed > 0).then(|| span("failed", counted(share.failed, "# failed", "# failed", "# 失败")));
        view! { <li>{span("who", share.worker.clone())} {bar(&parts)} {span("number", grouped(attempts(share)))} {span("", failed)}</li> }
    };
    let list = |workers: &[WorkerShare]| {
        view! { <ul class="shares">{workers.iter().map(share).collect_view()}</ul> }.into_any()
    };
    let (first, rest) = workers.split_at(workers.len().min(WORKERS_SHOWN));
    let rest = (!rest.is_empty()).then(|| view! { <details><summary>{counted(rest.len() as u64, "# more", "# more", "其余 # 个")}</summary>{list(rest)}</details> });
    (list(first), rest).into_any()
}
