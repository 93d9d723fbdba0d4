//! What an operator does to a run or to one of its subtasks. Each route replies with the run.

use fanfold_model::{Control, Json, Run, RunId, Selection, SkipGroup, SubtaskId, Throttle};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Reply, Routes,
    body::{Body, Empty},
    call::{Call, Id},
    reply,
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(stop_run))
        .routes(routes!(pause_run))
        .routes(routes!(resume_run))
        .routes(routes!(throttle_run))
        .routes(routes!(retry_run))
        .routes(routes!(skip_group))
        .routes(routes!(release_run))
        .routes(routes!(mark_run_succeeded))
        .routes(routes!(retry_subtask))
        .routes(routes!(cancel_subtask))
        .routes(routes!(skip_subtask))
        .routes(routes!(run_subtask_again))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Reason {
    /// Kept in the run's notes.
    pub reason: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Marking {
    /// Kept in the run's notes.
    pub reason: String,
    pub result: Option<Json>,
}

/// Stop a run
#[utoipa::path(post, path = "/runs/{id}/stop", tag = "runs", responses((status = OK, body = Run)))]
async fn stop_run(call: Call, Id(run): Id<RunId>, _: Body<Empty>) -> Reply<Run> {
    reply(call.api.control(run, Control::Stop).await)
}

/// Pause a run. Running tasks finish, and no others start
#[utoipa::path(post, path = "/runs/{id}/pause", tag = "runs", responses((status = OK, body = Run)))]
async fn pause_run(call: Call, Id(run): Id<RunId>, _: Body<Empty>) -> Reply<Run> {
    reply(call.api.control(run, Control::Pause).await)
}

/// Resume a paused run
#[utoipa::path(post, path = "/runs/{id}/resume", tag = "runs", responses((status = OK, body = Run)))]
async fn resume_run(call: Call, Id(run): Id<RunId>, _: Body<Empty>) -> Reply<Run> {
    reply(call.api.control(run, Control::Resume).await)
}

/// Replace the limits of a live run
#[utoipa::path(post, path = "/runs/{id}/throttle", tag = "runs", request_body = Throttle,
    responses((status = OK, body = Run)))]
async fn throttle_run(call: Call, Id(run): Id<RunId>, Body(throttle): Body<Throttle>) -> Reply<Run> {
    reply(call.api.control(run, Control::Throttle(throttle)).await)
}

/// Retry failed subtasks, or continue a stopped or timed-out run
#[utoipa::path(post, path = "/runs/{id}/retry", tag = "runs", request_body = Selection,
    responses((status = OK, body = Run)))]
async fn retry_run(call: Call, Id(run): Id<RunId>, Body(selection): Body<Selection>) -> Reply<Run> {
    reply(call.api.control(run, Control::Retry(selection)).await)
}

/// Let the run succeed without the failed subtasks of one cause
#[utoipa::path(post, path = "/runs/{id}/skip", tag = "runs", request_body = SkipGroup,
    responses((status = OK, body = Run)))]
async fn skip_group(call: Call, Id(run): Id<RunId>, Body(skip): Body<SkipGroup>) -> Reply<Run> {
    reply(call.api.control(run, Control::SkipGroup(skip)).await)
}

/// Give out again the tasks that are held for absent workers
#[utoipa::path(post, path = "/runs/{id}/release", tag = "runs", responses((status = OK, body = Run)))]
async fn release_run(call: Call, Id(run): Id<RunId>, _: Body<Empty>) -> Reply<Run> {
    reply(call.api.control(run, Control::Release).await)
}

/// Mark a run as succeeded
#[utoipa::path(post, path = "/runs/{id}/mark-succeeded", tag = "runs", request_body = Marking,
    responses((status = OK, body = Run)))]
async fn mark_run_succeeded(
    call: Call,
    Id(run): Id<RunId>,
    Body(Marking { reason, result }): Body<Marking>,
) -> Reply<Run> {
    reply(call.api.control(run, Control::MarkSucceeded { reason, result }).await)
}

/// Retry one failed or cancelled subtask
#[utoipa::path(post, path = "/subtasks/{id}/retry", tag = "subtasks", responses((status = OK, body = Run)))]
async fn retry_subtask(call: Call, Id(subtask): Id<SubtaskId>, _: Body<Empty>) -> Reply<Run> {
    let selection = Selection { subtask: Some(subtask), ..Selection::default() };
    reply(call.api.control(subtask.run, Control::Retry(selection)).await)
}

/// Cancel a waiting or running subtask
#[utoipa::path(post, path = "/subtasks/{id}/cancel", tag = "subtasks", responses((status = OK, body = Run)))]
async fn cancel_subtask(call: Call, Id(subtask): Id<SubtaskId>, _: Body<Empty>) -> Reply<Run> {
    reply(call.api.control(subtask.run, Control::Cancel(subtask)).await)
}

/// Let the run succeed without a waiting, failed or cancelled subtask
#[utoipa::path(post, path = "/subtasks/{id}/skip", tag = "subtasks", request_body = Reason,
    responses((status = OK, body = Run)))]
async fn skip_subtask(call: Call, Id(subtask): Id<SubtaskId>, Body(Reason { reason }): Body<Reason>) -> Reply<Run> {
    reply(call.api.control(subtask.run, Control::Skip { subtask, reason }).await)
}

/// Run a succeeded leaf again, with a new idempotency key
#[utoipa::path(post, path = "/subtasks/{id}/run-again", tag = "subtasks", request_body = Reason,
    responses((status = OK, body = Run)))]
async fn run_subtask_again(
    call: Call,
    Id(subtask): Id<SubtaskId>,
    Body(Reason { reason }): Body<Reason>,
) -> Reply<Run> {
    reply(call.api.control(subtask.run, Control::RunAgain { subtask, reason }).await)
}
