//! A run's failures by cause, and the dialog that retries or skips those of one.

use fanfold_model::{CAUSE_MASK, Concentration, FailureGroup, Failures, Problem, Role, Run, SubtaskQuery, text};
use fanfold_service::Api;
use leptos::prelude::*;

use crate::{
    Command, Fields, Link,
    place::here,
    ui::{
        dialog::buttons,
        form::{Form, hidden},
        icon::Icon,
        layout::{choice, div, link, paragraph, span},
        names,
        notice::notice,
    },
    viewer::may,
    words::{counted, grouped},
};

const UNFOLDED_GROUPS: usize = 3;

/// `error` is the notice of a run that has ended.
pub fn groups(run: &Run, failures: &Failures, error: Option<AnyView>) -> AnyView {
    let head = error.unwrap_or_else(|| {
        let words =
            counted(run.subtasks.failed, "# subtask has failed", "# subtasks have failed", "已有 # 个子任务失败");
        notice("failed", Icon::FAILED, div("sentence", words))
    });
    let list = |groups: &[&FailureGroup]| {
        view! { <ul class="causes">{groups.iter().map(|it| group(run, it)).collect_view()}</ul> }
    };
    // A group's list and the other tabs need the room.
    let (query, mut sorted) = (here().query, Vec::from_iter(failures.groups.iter()));
    sorted.sort_by_key(|group| group.cause.to_string() != query.get("cause"));
    let unfolded = if query.has("tab") {
        0
    } else if query.has("cause") {
        1
    } else {
        UNFOLDED_GROUPS
    };
    let (first, rest) = sorted.split_at(sorted.len().min(unfolded));
    let rest = (!rest.is_empty()).then(|| {
        let more = match first.len() as u32 {
            0 => counted(failures.causes, "# cause", "# causes", "# 种原因"),
            shown => counted(failures.causes - shown, "# more cause", "# more causes", "其余 # 种原因"),
        };
        view! { <details><summary>{more}</summary>{list(rest)} {left_out(failures)}</details> }
    });
    let unread = (failures.unread > 0).then(|| {
        div("footnote muted", counted(failures.unread, "Grouping # more…", "Grouping # more…", "正在归类其余 # 个…"))
    });
    view! {
        <section class="panel failures" aria-label=t!("Failures by cause", "按原因归类的失败")>
            {head} {(!first.is_empty()).then(|| list(first))} {rest} {unread}
        </section>
    }
    .into_any()
}

fn left_out(failures: &Failures) -> Option<AnyView> {
    let shown = failures.groups.len() as u32;
    let words = tf!(
        "These are the {shown} largest. Export the failed subtasks to see every error.",
        "这里只列出数量最多的 {shown} 种，导出失败的子任务可查看全部错误。"
    );
    (failures.causes > shown).then(|| div("footnote muted", words))
}

fn group(run: &Run, group: &FailureGroup) -> AnyView {
    let (cause, sample, number) = (group.cause, &group.sample, group.sample.id.number);
    let members = Link::run(run.id).with("cause", cause);
    let share = |cluster: &Concentration| {
        // It reads 100% only if there is no other.
        span("muted", format!(" {}%", u64::from(cluster.count) * 100 / u64::from(group.count.max(1))))
    };
    let label =
        |it: &Concentration| link("chip", &members.clone().with("label_exact", &it.name), (it.name.clone(), share(it)));
    let worker = |it: &Concentration| span("chip", (it.name.clone(), (group.count > 1).then(|| share(it))));
    let fact = |name: &'static str, values: Vec<AnyView>| {
        (!values.is_empty()).then(|| span("cause-fact", (span("muted", name), values)))
    };
    let error = sample.error.as_deref().and_then(|error| error.trim().lines().next()).unwrap_or_default();
    let example = (
        link("", &here().drawer(sample.id), tf!("Sample #{number}", "样例 #{number}")),
        (error != group.message).then(|| span("cause-sample", error.chars().take(240).collect::<String>())),
    );
    let act = |command, words| link("button small", &here().dialog(command, format!("{}/{cause}", run.id)), words);
    let repairs = may(Role::Operator, &run.app).then(|| {
        (act(Command::RetryGroup, t!("Retry group", "重试此组")), act(Command::SkipGroup, t!("Skip group", "跳过此组")))
    });
    let is_listed = here().query.get("cause") == cause.to_string();
    view! {
        <li data-key=cause.to_string()>
            {span("cause-count", grouped(group.count))}
            {message(&group.message)}
            <div class="cause-facts">
                {fact(t!("Labels", "集中于"), group.labels.iter().map(label).collect())}
                {fact(t!("On", "执行器"), group.workers.iter().map(worker).collect())}
                {span("cause-fact cause-example", example)}
            </div>
            {div("actions", (choice("button small", &members, is_listed, t!("List group", "查看此组")), repairs))}
        </li>
    }
    .into_any()
}

fn message(masked: &str) -> AnyView {
    let piece = |(index, text): (usize, &str)| {
        ((index > 0).then(|| span("mask", CAUSE_MASK)), (!text.is_empty()).then(|| text.to_owned()))
    };
    if masked.is_empty() {
        return div("cause-message muted", t!("No message", "没有错误信息"));
    }
    div("cause-message", Vec::from_iter(masked.split(CAUSE_MASK).enumerate().map(piece)))
}

pub async fn dialog(api: &Api, command: Command, query: Fields) -> Result<AnyView, Problem> {
    let (id, cause) = query.group_in("on")?;
    let members = SubtaskQuery { run: Some(id), cause: Some(cause), limit: Some(1), ..SubtaskQuery::default() };
    let gone = || Problem::conflict(text!("no failed subtask has this cause any more", "已没有因该原因失败的子任务"));
    let count = api.subtasks(&members).await?.total.filter(|count| *count > 0).ok_or_else(gone)?;
    let group = api.failures(id).await?.groups.into_iter().find(|group| group.cause == cause);
    let (subtasks, form) = (names::subtasks(count), Form::new(command, query));
    let mut fields = Vec::from_iter(group.map(|group| message(&group.message)));
    fields.push(hidden("count", count));
    if command == Command::SkipGroup {
        fields.extend([
            paragraph(tf!(
                "This skips the {subtasks} with this cause. The run can then succeed without them.",
                "将跳过因该原因失败的 {subtasks}，本次运行可以不依赖它们而成功。"
            )),
            form.reason().view(),
            buttons(form, tf!("Skip {subtasks}", "跳过 {subtasks}")),
        ]);
    } else {
        fields.extend([
            paragraph(tf!(
                "This retries the {subtasks} with this cause, and no others. A reduce then runs again.",
                "将只重试因该原因失败的 {subtasks}，如有汇总则随后重新汇总。"
            )),
            buttons(form, tf!("Retry {subtasks}", "重试 {subtasks}")),
        ]);
    }
    Ok(form.view(fields))
}
