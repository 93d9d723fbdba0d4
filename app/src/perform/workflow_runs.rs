//! The commands for a workflow run and its nodes.

use fanfold_model::{Kind, WorkflowControl};
use fanfold_service::Api;

use super::{Outcome, go, incomplete_form, stay};
use crate::{Command, Fields, Link};

pub async fn rerun(api: &Api, form: &Fields) -> Outcome {
    let run = api.rerun_workflow(form.get("on").parse()?, form.text("key")).await?;
    Ok(go(&Link::run_of(Kind::Workflow, run.id)))
}

pub async fn control(api: &Api, command: Command, form: &Fields) -> Outcome {
    let (run, node) = form.pair_in("on");
    let (run, node, reason) = (run.parse()?, node.to_owned(), form.text("reason").unwrap_or_default());
    let control = match command {
        Command::StopWorkflow => WorkflowControl::Stop,
        Command::ResumeWorkflow => WorkflowControl::Resume,
        Command::RetryNode => WorkflowControl::RetryNode { node },
        Command::RerunFrom => WorkflowControl::RerunFrom { node },
        Command::MarkNode => WorkflowControl::MarkSucceeded { node, result: form.json("result")?, reason },
        Command::Approve => WorkflowControl::Approve { node, comment: form.text("comment").unwrap_or_default() },
        Command::Reject => WorkflowControl::Reject { node, reason },
        _ => return Err(incomplete_form()),
    };
    api.control_workflow(run, control).await.map(stay)
}
