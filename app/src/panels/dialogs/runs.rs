//! The commands for a whole run. Each says how much it touches before it does.

use fanfold_model::{Problem, TaskState};
use fanfold_service::Api;
use leptos::prelude::*;

use super::fresh_key;
use crate::{
    Command, Fields,
    panels::run::lists::count_failed,
    ui::{
        dialog::{buttons, confirm},
        field::row,
        form::{Form, hidden},
        layout::{paragraph, span},
        names,
    },
};

pub fn stop(query: Fields) -> AnyView {
    let what = t!(
        "Waiting tasks are cancelled and running ones are asked to end. Reduce does not run. You can continue the run later.",
        "等待中的部分将被取消，执行中的会被要求结束，且不再执行汇总。之后仍可继续这次运行。"
    );
    confirm(Command::Stop, query, what, t!("Stop the run", "停止运行"))
}

pub fn release(query: Fields) -> AnyView {
    let what = t!(
        "The tasks of absent workers are given out again. If such a worker is still working, its tasks run twice.",
        "失联执行器上的任务将被重新派发。如果该执行器其实仍在工作，这些任务会被执行两次。"
    );
    confirm(Command::Release, query, what, t!("Release", "释放"))
}

pub async fn throttle(api: &Api, query: Fields) -> Result<AnyView, Problem> {
    let throttle = api.run(query.get("on").parse()?).await?.throttle;
    let values = query
        .with_some("per_run", throttle.per_run)
        .with_some("per_worker", throttle.per_worker)
        .with_some("per_second", throttle.per_second);
    let form = Form::new(Command::Throttle, values);
    Ok(form.view(vec![
        paragraph(t!("They take effect at once, and leave the job as it is.", "立即生效，且不会修改任务的配置。")),
        row(vec![
            form.text("per_run", t!("Subtasks at once", "子任务并发数")).unlimited().autofocus(),
            form.text("per_worker", t!("At once on one worker", "单执行器并发数")).unlimited(),
            form.text("per_second", t!("Subtasks a second", "每秒子任务数")).unlimited(),
        ]),
        form.optional_reason(),
        buttons(form, t!("Apply", "应用")),
    ]))
}

pub async fn retry(api: &Api, query: Fields) -> Result<AnyView, Problem> {
    let run = api.run(query.get("on").parse()?).await?;
    let filters: Vec<_> = ["label", "label_exact"]
        .into_iter()
        .filter(|name| query.has(name))
        .map(|name| span("chip", query.get(name).to_owned()))
        .chain(query.has("cause").then(|| span("chip", t!("One cause", "同一失败原因"))))
        .collect();
    let retried = if filters.is_empty() {
        u64::from(run.subtasks.failed + run.subtasks.cancelled)
    } else {
        count_failed(api, run.id, &query).await?
    };
    let subtasks = names::subtasks(retried);
    let what = if !filters.is_empty() {
        tf!(
            "This retries the failed subtasks that match the filter: {subtasks}.",
            "将重试符合筛选条件的失败子任务，共 {subtasks}。"
        )
    } else if run.root.state != TaskState::Succeeded {
        t!("The run starts again from its root.", "将从根任务重新开始。").to_owned()
    } else {
        tf!(
            "This retries all that failed or was cancelled: {subtasks}.",
            "将重试所有失败或已取消的部分，共 {subtasks}。"
        )
    };
    let after = match run.reduce {
        Some(_) => t!(
            "Then reduce runs again. No subtask that has succeeded is repeated.",
            "随后重新汇总；已成功的子任务不会重复执行。"
        ),
        None => t!("Nothing that has succeeded is repeated.", "已成功的部分不会重复执行。"),
    };
    let submit =
        if retried > 0 { tf!("Retry {subtasks}", "重试 {subtasks}") } else { t!("Retry", "重试").to_owned() };
    let form = Form::new(Command::Retry, query);
    let count = (!filters.is_empty() && retried > 0).then(|| hidden("count", retried)).into_any();
    let filters = (!filters.is_empty()).then(|| span("chips", filters)).into_any();
    Ok(form.view(vec![
        form.keep("label"),
        form.keep("label_exact"),
        form.keep("cause"),
        count,
        paragraph(what),
        filters,
        paragraph(after),
        form.optional_reason(),
        buttons(form, submit),
    ]))
}

pub async fn rerun(api: &Api, query: Fields) -> Result<AnyView, Problem> {
    let run = api.run(query.get("on").parse()?).await?;
    let (date, succeeded) = (run.business_date, names::subtasks(run.subtasks.succeeded));
    let what = tf!(
        "A new run starts from the beginning, with the same parameters and the business date {date}.",
        "将以相同的参数和业务日期 {date} 从头开始一次新的运行。"
    );
    let repeats = match run.subtasks.succeeded {
        0 if run.root.state == TaskState::Succeeded => {
            t!("Work that has already succeeded is done again.", "已经成功的部分也会再执行一遍。").to_owned()
        }
        0 => t!(
            "Nothing of this run has succeeded, so no finished work is repeated.",
            "本次运行没有已成功的部分，因此不会重复已完成的工作。"
        )
        .to_owned(),
        _ => tf!(
            "That repeats {succeeded} that already succeeded, with new idempotency keys.",
            "已成功的 {succeeded}也会用新的幂等键再执行一遍。"
        ),
    };
    rerunning(Command::Rerun, query, (paragraph(what), paragraph(repeats)).into_any())
}

pub fn rerunning(command: Command, query: Fields, what: AnyView) -> Result<AnyView, Problem> {
    let form = Form::new(command, query.with("key", fresh_key()?));
    Ok(form.view(vec![
        form.keep("key"),
        what,
        form.optional_reason(),
        buttons(form, t!("Start a new run", "启动新的运行")),
    ]))
}

pub fn mark_succeeded(query: Fields) -> AnyView {
    let what = t!(
        "Nothing runs. Whatever waits for this run to succeed goes on.",
        "不会执行任何内容；等待本次运行成功的后续运行将继续。"
    );
    marking(Form::new(Command::MarkSucceeded, query), what)
}

pub fn marking(form: Form, what: &'static str) -> AnyView {
    form.view(vec![
        paragraph(what),
        form.reason().view(),
        form.area("result", t!("Result (optional)", "结果（可选）")).view(),
        buttons(form, t!("Mark as succeeded", "标记为成功")),
    ])
}
