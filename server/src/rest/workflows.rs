use fanfold_model::{
    Backfill, BackfillDate, DateTime, JobQuery, JobStatus, Kind, Page, Trigger, WorkflowConfig, WorkflowRun,
};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Done, Reply, Routes,
    body::{Body, Empty, RawBody},
    call::{Call, IdempotencyKey, Names},
    done,
    jobs::READ_ONLY,
    paging,
    precondition::Precondition,
    query, reply,
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_workflows))
        .routes(routes!(list_workflows_of_application))
        .routes(routes!(get_workflow, save_workflow, delete_workflow))
        .routes(routes!(enable_workflow))
        .routes(routes!(disable_workflow))
        .routes(routes!(trigger_workflow))
        .routes(routes!(backfill_workflow))
}

type WorkflowPath = Names<(String, String)>;

/// A workflow's configuration, beside the fields that only the server sets.
#[derive(Serialize, ToSchema)]
struct Workflow {
    app: String,
    name: String,
    /// Counts the saves.
    version: u32,
    updated_at: DateTime,
    #[serde(flatten)]
    config: WorkflowConfig,
    /// Its `workers` is always 0.
    status: JobStatus,
}

impl From<fanfold_model::Workflow> for Workflow {
    fn from(workflow: fanfold_model::Workflow) -> Self {
        let fanfold_model::Workflow { app, name, version, updated_at, config, status } = workflow;
        Self { app, name, version, updated_at, config, status }
    }
}

/// List workflows
#[utoipa::path(get, path = "/workflows", tag = "workflows", params(JobQuery),
    responses((status = OK, body = Page<Workflow>)))]
async fn list_workflows(call: Call<JobQuery>) -> Reply<Page<Workflow>> {
    reply(call.api.workflows(&call.query).await.map(|workflows| workflows.map(Workflow::from)))
}

/// List an application's workflows
#[utoipa::path(get, path = "/apps/{app}/workflows", tag = "workflows", params(JobQuery),
    responses((status = OK, body = Page<Workflow>)))]
async fn list_workflows_of_application(mut call: Call<JobQuery>, Names(app): Names<String>) -> Reply<Page<Workflow>> {
    query::fill(&mut call.query.app, "app", app)?;
    list_workflows(call).await
}

/// Read a workflow
#[utoipa::path(get, path = "/apps/{app}/workflows/{name}", tag = "workflows",
    responses((status = OK, body = Workflow)))]
async fn get_workflow(call: Call, Names((app, name)): WorkflowPath) -> Reply<Workflow> {
    reply(call.api.workflow(&app, &name).await.map(Workflow::from))
}

/// Create or replace a workflow
///
/// A cycle, an unknown job or a bad condition is refused. A workflow that was read can be sent back, as a job can.
#[utoipa::path(put, path = "/apps/{app}/workflows/{name}", tag = "workflows", params(Precondition),
    request_body = WorkflowConfig, responses((status = OK, body = Workflow)))]
async fn save_workflow(call: Call<Precondition>, Names((app, name)): WorkflowPath, body: RawBody) -> Reply<Workflow> {
    let save = call.query.save(&body, Some(&app), &name)?;
    reply(call.api.save_workflow(&app, &name, body.object(READ_ONLY)?, save, body.enabled()?).await.map(Workflow::from))
}

/// Delete a workflow, and keep its runs
#[utoipa::path(delete, path = "/apps/{app}/workflows/{name}", tag = "workflows", responses((status = NO_CONTENT)))]
async fn delete_workflow(call: Call, Names((app, name)): WorkflowPath) -> Done {
    done(call.api.delete_definition(Kind::Workflow, &app, &name).await)
}

/// Start a workflow's schedule
#[utoipa::path(post, path = "/apps/{app}/workflows/{name}/enable", tag = "workflows",
    responses((status = OK, body = Workflow)))]
async fn enable_workflow(call: Call, Names((app, name)): WorkflowPath, _: Body<Empty>) -> Reply<Workflow> {
    reply(call.api.enable_workflow(&app, &name, true).await.map(Workflow::from))
}

/// Stop a workflow's schedule. It can still be run by hand
#[utoipa::path(post, path = "/apps/{app}/workflows/{name}/disable", tag = "workflows",
    responses((status = OK, body = Workflow)))]
async fn disable_workflow(call: Call, Names((app, name)): WorkflowPath, _: Body<Empty>) -> Reply<Workflow> {
    reply(call.api.enable_workflow(&app, &name, false).await.map(Workflow::from))
}

/// Run a workflow
///
/// With `params` absent or null, the run takes the workflow's. `routing` is refused: each node follows its job's.
#[utoipa::path(post, path = "/apps/{app}/workflows/{name}/runs", tag = "workflows", params(IdempotencyKey),
    request_body = Trigger, responses((status = OK, body = WorkflowRun)))]
async fn trigger_workflow(
    call: Call,
    Names((app, name)): WorkflowPath,
    IdempotencyKey(key): IdempotencyKey,
    Body(trigger): Body<Trigger>,
) -> Reply<WorkflowRun> {
    reply(call.api.trigger_workflow(&app, &name, trigger, key).await)
}

/// Run a workflow once for each business date of a range
#[utoipa::path(post, path = "/apps/{app}/workflows/{name}/backfill", tag = "workflows", request_body = Backfill,
    responses((status = OK, body = Page<BackfillDate>)))]
async fn backfill_workflow(
    call: Call,
    Names((app, name)): WorkflowPath,
    Body(backfill): Body<Backfill>,
) -> Reply<Page<BackfillDate>> {
    reply(call.api.backfill(Kind::Workflow, &app, &name, backfill).await.map(paging::whole))
}
