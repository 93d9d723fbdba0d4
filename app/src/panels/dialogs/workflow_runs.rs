//! The commands for a workflow run, which `on` names, and for one of its nodes, which it names as `run/node`.

use fanfold_model::{Problem, text};
use fanfold_service::Api;
use leptos::prelude::*;

use super::runs::{marking, rerunning};
use crate::{
    Command, Fields,
    backend::workflows::{Flow, flow},
    diagram::reached_from,
    forms::typed,
    ui::{
        dialog::{buttons, confirm},
        form::Form,
        layout::{div, paragraph, span},
    },
    words::counted,
};

const NAMES_SHOWN: usize = 30;

/// The workflow run, and the node's place in it.
async fn node_of(api: &Api, query: &Fields) -> Result<(Flow, usize), Problem> {
    let (run, node) = query.pair_in("on");
    let flow = flow(api, run).await?;
    let place = flow.steps.iter().position(|step| step.name == node);
    Ok((flow, place.ok_or_else(|| Problem::not_found(text!("there is no node “{node}”", "节点“{node}”不存在")))?))
}

pub fn stop(query: Fields) -> AnyView {
    let what = t!(
        "The runs of its nodes are stopped, and no further node starts. You can resume it later.",
        "正在执行的节点将被停止，后续节点不再启动。之后仍可恢复运行。"
    );
    confirm(Command::StopWorkflow, query, what, t!("Stop the run", "停止运行"))
}

pub fn rerun(query: Fields) -> Result<AnyView, Problem> {
    let what = t!(
        "A new run starts with the same parameters and business date, on the current graph. Nodes that have succeeded run again.",
        "将以相同的参数和业务日期，按最新的流程图启动一次新的运行；已成功的节点也会再次执行。"
    );
    rerunning(Command::RerunWorkflow, query, paragraph(what))
}

pub async fn rerun_from(api: &Api, query: Fields) -> Result<AnyView, Problem> {
    let (flow, place) = node_of(api, &query).await?;
    let reached = flow.steps.iter().zip(reached_from(&flow.steps, place));
    let onward = Vec::from_iter(reached.filter(|(_, is_reached)| *is_reached).map(|(step, _)| step.name.clone()));
    let what = t!(
        "These nodes start afresh, also where they have succeeded. The others keep their results.",
        "以下节点将从头执行，即使已经成功；其余节点保留原有结果。"
    );
    let submit = counted(onward.len() as u64, "Rerun # node", "Rerun # nodes", "重跑 # 个节点");
    let more = (onward.len() > NAMES_SHOWN).then_some("…");
    let names = Vec::from_iter(onward.into_iter().take(NAMES_SHOWN).map(|name| span("chip", name)));
    let form = Form::new(Command::RerunFrom, query);
    Ok(form.view(vec![paragraph(what), div("chips", (names, more)), form.optional_reason(), buttons(form, submit)]))
}

pub async fn mark(api: &Api, query: Fields) -> Result<AnyView, Problem> {
    let (flow, place) = node_of(api, &query).await?;
    let what = t!(
        "The node does not run. The nodes that wait for it go on with this result, and those that used another become stale.",
        "不会执行该节点。等待它的节点将使用此结果继续；已使用旧结果的节点会显示为已过时。"
    );
    Ok(marking(Form::new(Command::MarkNode, query.with("result", typed(&flow.run.nodes[place].result))), what))
}

pub async fn approve(api: &Api, query: Fields) -> Result<AnyView, Problem> {
    let (flow, place) = node_of(api, &query).await?;
    let form = Form::new(Command::Approve, query);
    let comment = form.text("comment", t!("Comment (optional)", "审批意见（可选）")).autofocus();
    Ok(form.view(vec![paragraph(&flow.steps[place].target), comment.view(), buttons(form, t!("Approve", "批准"))]))
}

pub async fn reject(api: &Api, query: Fields) -> Result<AnyView, Problem> {
    let (flow, place) = node_of(api, &query).await?;
    let form = Form::new(Command::Reject, query);
    let hint = t!("The node fails. Retrying it asks again.", "该节点将记为失败；重试会再次发起审批。");
    let reason = form.reason().hint(hint);
    Ok(form.view(vec![paragraph(&flow.steps[place].target), reason.view(), buttons(form, t!("Reject", "驳回"))]))
}
