//! Reading and repairing workflow runs. Each repair replies with the workflow run.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use fanfold_model::{DateTime, Kind, Page, RunId, RunQuery, RunState, WorkflowControl, WorkflowRun};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{
    Reply, Routes,
    body::{Body, Empty},
    call::{Call, Id, IdempotencyKey, Names},
    controls::{Marking, Reason},
    reply,
    runs::Waiting,
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_workflow_runs))
        .routes(routes!(count_workflow_runs))
        .routes(routes!(get_workflow_run))
        .routes(routes!(rerun_workflow))
        .routes(routes!(stop_workflow_run))
        .routes(routes!(resume_workflow_run))
        .routes(routes!(retry_node))
        .routes(routes!(rerun_from_node))
        .routes(routes!(mark_node_succeeded))
        .routes(routes!(approve_node))
        .routes(routes!(reject_node))
}

type NodePath = Names<(String, String)>;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Filter {
    app: Option<String>,
    workflow: Option<String>,
    state: Option<RunState>,
    hide_succeeded: Option<bool>,
    business_date: Option<NaiveDate>,
    /// Created at or after.
    from: Option<DateTime>,
    /// Created before.
    to: Option<DateTime>,
    limit: Option<u32>,
    cursor: Option<String>,
}

impl From<Filter> for RunQuery {
    fn from(Filter { app, workflow, state, hide_succeeded, business_date, from, to, limit, cursor }: Filter) -> Self {
        Self { app, job: workflow, state, hide_succeeded, business_date, from, to, limit, cursor }
    }
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
struct Approval {
    /// Kept in the workflow run's notes, and in the node's result.
    comment: String,
}

/// List workflow runs, newest first
#[utoipa::path(get, path = "/workflow-runs", tag = "workflows", params(Filter),
    responses((status = OK, body = Page<WorkflowRun>)))]
async fn list_workflow_runs(call: Call<Filter>) -> Reply<Page<WorkflowRun>> {
    reply(call.api.workflow_runs(&call.query.into()).await)
}

/// Count the workflow runs of each state, under the other filters
///
/// A count over 10,000 is null.
#[utoipa::path(get, path = "/workflow-runs/counts", tag = "workflows", params(Filter),
    responses((status = OK, body = BTreeMap<String, Option<u64>>)))]
async fn count_workflow_runs(call: Call<Filter>) -> Reply<BTreeMap<RunState, Option<u64>>> {
    reply(call.api.count_runs(Kind::Workflow, &call.query.into()).await.map(BTreeMap::from_iter))
}

/// Read a workflow run, or wait for its end
#[utoipa::path(get, path = "/workflow-runs/{id}", tag = "workflows", params(Waiting),
    responses((status = OK, body = WorkflowRun)))]
async fn get_workflow_run(call: Call<Waiting>, Id(run): Id<RunId>) -> Reply<WorkflowRun> {
    match call.query.wait {
        Some(wait) => reply(call.api.wait_for_workflow_run(run, wait).await),
        None => reply(call.api.workflow_run(run).await),
    }
}

/// Start a new workflow run with the same parameters and business date, on the current graph
#[utoipa::path(post, path = "/workflow-runs/{id}/rerun", tag = "workflows", params(IdempotencyKey),
    responses((status = OK, body = WorkflowRun)))]
async fn rerun_workflow(
    call: Call,
    Id(run): Id<RunId>,
    IdempotencyKey(key): IdempotencyKey,
    _: Body<Empty>,
) -> Reply<WorkflowRun> {
    reply(call.api.rerun_workflow(run, key).await)
}

/// Stop a workflow run and the runs of its nodes
#[utoipa::path(post, path = "/workflow-runs/{id}/stop", tag = "workflows",
    responses((status = OK, body = WorkflowRun)))]
async fn stop_workflow_run(call: Call, Id(run): Id<RunId>, _: Body<Empty>) -> Reply<WorkflowRun> {
    reply(call.api.control_workflow(run, WorkflowControl::Stop).await)
}

/// Retry the failed and stopped nodes, and carry on
#[utoipa::path(post, path = "/workflow-runs/{id}/resume", tag = "workflows",
    responses((status = OK, body = WorkflowRun)))]
async fn resume_workflow_run(call: Call, Id(run): Id<RunId>, _: Body<Empty>) -> Reply<WorkflowRun> {
    reply(call.api.control_workflow(run, WorkflowControl::Resume).await)
}

/// Retry what failed in one node, and carry on
#[utoipa::path(post, path = "/workflow-runs/{id}/nodes/{node}/retry", tag = "workflows",
    responses((status = OK, body = WorkflowRun)))]
async fn retry_node(call: Call, Names((run, node)): NodePath, _: Body<Empty>) -> Reply<WorkflowRun> {
    reply(call.api.control_workflow(run.parse()?, WorkflowControl::RetryNode { node }).await)
}

/// Start new runs of a node and of all that come after it
#[utoipa::path(post, path = "/workflow-runs/{id}/nodes/{node}/rerun", tag = "workflows",
    responses((status = OK, body = WorkflowRun)))]
async fn rerun_from_node(call: Call, Names((run, node)): NodePath, _: Body<Empty>) -> Reply<WorkflowRun> {
    reply(call.api.control_workflow(run.parse()?, WorkflowControl::RerunFrom { node }).await)
}

/// Mark a node as succeeded, with a result
#[utoipa::path(post, path = "/workflow-runs/{id}/nodes/{node}/mark-succeeded", tag = "workflows",
    request_body = Marking, responses((status = OK, body = WorkflowRun)))]
async fn mark_node_succeeded(
    call: Call,
    Names((run, node)): NodePath,
    Body(Marking { reason, result }): Body<Marking>,
) -> Reply<WorkflowRun> {
    reply(call.api.control_workflow(run.parse()?, WorkflowControl::MarkSucceeded { node, result, reason }).await)
}

/// Approve a node that awaits approval
#[utoipa::path(post, path = "/workflow-runs/{id}/nodes/{node}/approve", tag = "workflows", request_body = Approval,
    responses((status = OK, body = WorkflowRun)))]
async fn approve_node(
    call: Call,
    Names((run, node)): NodePath,
    Body(Approval { comment }): Body<Approval>,
) -> Reply<WorkflowRun> {
    reply(call.api.control_workflow(run.parse()?, WorkflowControl::Approve { node, comment }).await)
}

/// Fail a node that awaits approval
#[utoipa::path(post, path = "/workflow-runs/{id}/nodes/{node}/reject", tag = "workflows", request_body = Reason,
    responses((status = OK, body = WorkflowRun)))]
async fn reject_node(
    call: Call,
    Names((run, node)): NodePath,
    Body(Reason { reason }): Body<Reason>,
) -> Reply<WorkflowRun> {
    reply(call.api.control_workflow(run.parse()?, WorkflowControl::Reject { node, reason }).await)
}
