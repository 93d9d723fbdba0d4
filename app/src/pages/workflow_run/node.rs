//! One node of a workflow run: its box in the graph, and the panel that repairs it.

use fanfold_model::{NodeState, Role, RunState};
use leptos::prelude::*;

use super::Shown;
use crate::{
    Command,
    diagram::{self, Picture},
    place::here,
    ui::{
        form::action_button,
        icon::Icon,
        json,
        layout::{button, close_button, div, facts, link, section, span},
        notice::{notice, warning},
        run_table,
        status::Status,
        time,
    },
    viewer::may,
    words::say,
};

pub fn status(Shown { node, .. }: Shown) -> Status {
    match node.state {
        NodeState::Running if node.started_at.is_none() => Status::of_run(RunState::Queued),
        state => Status::of_node(state),
    }
}

/// What qualifies its state.
pub fn tag(Shown { node, step, .. }: Shown) -> AnyView {
    if node.stale {
        return span("tag retrying", t!("Stale", "已过时"));
    }
    (step.may_fail && node.state == NodeState::Failed).then(|| span("tag muted", t!("Allowed", "允许失败"))).into_any()
}

pub fn card(picture: &Picture, place: usize, shown: Shown, is_chosen: bool) -> AnyView {
    let (Shown { node, step, .. }, status) = (shown, status(shown));
    let state = (span("state", status.word), tag(shown), time::elapsed(node.started_at, node.finished_at));
    let last_line = match node.subtasks.total {
        0 if node.result.is_null() => span("node-line", step.caption()),
        0 => span("node-line mono", json::one_line(&node.result)),
        _ => run_table::progress(node.subtasks),
    };
    let face = (diagram::title(status.icon, step), span("node-line spread", state), last_line);
    let name = &node.name;
    let details = (Icon::MORE.view(), span("unseen", tf!("Details of {name}", "{name} 的详情")));
    let content = (
        link("face", &shown.own_run().unwrap_or_else(|| shown.details()), face),
        link("corner", &shown.details(), details),
    );
    let look = match node.state {
        _ if is_chosen => "chosen",
        NodeState::Skipped | NodeState::Disabled | NodeState::Blocked => "off",
        _ => "",
    };
    let class = format!("toned {} {look}", status.tone);
    diagram::node(picture, place, &class, content.into_any())
}

pub fn panel(shown: Shown) -> AnyView {
    let Shown { node, step, .. } = shown;
    let close = close_button(&here().with("node", ""));
    let head = view! { <div class="side-head">{step.icon().view()} <h2>{node.name.clone()}</h2> {close}</div> };
    let what = step.link().map_or_else(
        || step.kind.map_or_else(|| step.target.clone(), |_| step.caption()).into_any(),
        |to| link("", &to, step.caption()),
    );
    let mut about =
        vec![(t!("State", "状态"), (status(shown).view(), tag(shown)).into_any()), (step.kind_in_words(), what)];
    about.extend(shown.own_run().zip(node.run).map(|(to, id)| (t!("Run", "运行"), link("mono", &to, id.to_string()))));
    let error =
        node.error.as_ref().map(|error| notice(status(shown).tone, status(shown).icon, div("sentence", say(error))));
    let wait = node.waiting_for.as_ref().map(|wait| warning(div("sentence", say(&wait.text))));
    let result = (!node.result.is_null()).then(|| section("", t!("Result", "结果"), json::view(&node.result)));
    div("inspector", (head, facts("facts", about), error, wait, div("actions", repairs(shown)), result))
}

pub fn answers(shown: Shown) -> Vec<AnyView> {
    if !may(Role::Operator, &shown.run.app) {
        return Vec::new();
    }
    vec![
        link("button small primary", &shown.dialog(Command::Approve), t!("Approve", "批准")),
        link("button small", &shown.dialog(Command::Reject), t!("Reject", "驳回")),
    ]
}

fn repairs(shown: Shown) -> Vec<AnyView> {
    if !may(Role::Operator, &shown.run.app) {
        return Vec::new();
    }

    let retry = || div("leading", action_button(Command::RetryNode, shown.path(), Icon::RETRY, t!("Retry", "重试")));
    let rerun = button("button", &shown.dialog(Command::RerunFrom), Icon::PLAY, t!("Rerun from here", "从此节点重跑"));
    let mark = link("button", &shown.dialog(Command::MarkNode), t!("Mark as succeeded", "标记为成功"));
    match shown.node.state {
        NodeState::Waiting | NodeState::Running => Vec::new(),
        NodeState::AwaitingApproval => answers(shown),
        NodeState::Failed | NodeState::Stopped => vec![retry(), rerun, mark],
        NodeState::Succeeded | NodeState::Skipped | NodeState::Disabled => vec![rerun, mark],
        NodeState::Blocked => vec![mark],
    }
}
