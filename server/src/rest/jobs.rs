use fanfold_model::{
    Backfill, BackfillDate, DateTime, JobConfig, JobQuery, JobStatus, Kind, Page, Preview, PreviewRequest, Run, Trigger,
};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Done, Reply, Routes,
    body::{Body, Empty, RawBody},
    call::{Call, IdempotencyKey, Names},
    done, paging,
    precondition::Precondition,
    query, reply,
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_jobs))
        .routes(routes!(list_jobs_of_application))
        .routes(routes!(get_job, save_job, delete_job))
        .routes(routes!(enable_job))
        .routes(routes!(disable_job))
        .routes(routes!(trigger_job))
        .routes(routes!(backfill_job))
        .routes(routes!(preview_schedule))
}

type JobPath = Names<(String, String)>;

/// A job's configuration, beside the fields that only the server sets.
#[derive(Serialize, ToSchema)]
struct Job {
    app: String,
    name: String,
    /// Counts the saves.
    version: u32,
    updated_at: DateTime,
    #[serde(flatten)]
    config: JobConfig,
    status: JobStatus,
}

pub const READ_ONLY: &[&str] = &["app", "name", "version", "updated_at", "status"];

impl From<fanfold_model::Job> for Job {
    fn from(job: fanfold_model::Job) -> Self {
        let fanfold_model::Job { app, name, version, updated_at, config, status } = job;
        Self { app, name, version, updated_at, config, status }
    }
}

/// List jobs
#[utoipa::path(get, path = "/jobs", tag = "jobs", params(JobQuery), responses((status = OK, body = Page<Job>)))]
async fn list_jobs(call: Call<JobQuery>) -> Reply<Page<Job>> {
    reply(call.api.jobs(&call.query).await.map(|jobs| jobs.map(Job::from)))
}

/// List an application's jobs
#[utoipa::path(get, path = "/apps/{app}/jobs", tag = "jobs", params(JobQuery),
    responses((status = OK, body = Page<Job>)))]
async fn list_jobs_of_application(mut call: Call<JobQuery>, Names(app): Names<String>) -> Reply<Page<Job>> {
    query::fill(&mut call.query.app, "app", app)?;
    list_jobs(call).await
}

/// Read a job
#[utoipa::path(get, path = "/apps/{app}/jobs/{job}", tag = "jobs", responses((status = OK, body = Job)))]
async fn get_job(call: Call, Names((app, job)): JobPath) -> Reply<Job> {
    reply(call.api.job(&app, &job).await.map(Job::from))
}

/// Create or replace a job
///
/// Fields that are left out take their defaults, but `enabled` stays as it is. A job that was read can be sent back,
/// also under another name. Under its own it is refused if someone has saved it since.
#[utoipa::path(put, path = "/apps/{app}/jobs/{job}", tag = "jobs", params(Precondition), request_body = JobConfig,
    responses((status = OK, body = Job)))]
async fn save_job(call: Call<Precondition>, Names((app, job)): JobPath, body: RawBody) -> Reply<Job> {
    let save = call.query.save(&body, Some(&app), &job)?;
    reply(call.api.save_job(&app, &job, body.object(READ_ONLY)?, save, body.enabled()?).await.map(Job::from))
}

/// Delete a job, and keep its runs
#[utoipa::path(delete, path = "/apps/{app}/jobs/{job}", tag = "jobs", responses((status = NO_CONTENT)))]
async fn delete_job(call: Call, Names((app, job)): JobPath) -> Done {
    done(call.api.delete_definition(Kind::Job, &app, &job).await)
}

/// Start a job's schedule
#[utoipa::path(post, path = "/apps/{app}/jobs/{job}/enable", tag = "jobs", responses((status = OK, body = Job)))]
async fn enable_job(call: Call, Names((app, job)): JobPath, _: Body<Empty>) -> Reply<Job> {
    reply(call.api.enable_job(&app, &job, true).await.map(Job::from))
}

/// Stop a job's schedule. It can still be run by hand
#[utoipa::path(post, path = "/apps/{app}/jobs/{job}/disable", tag = "jobs", responses((status = OK, body = Job)))]
async fn disable_job(call: Call, Names((app, job)): JobPath, _: Body<Empty>) -> Reply<Job> {
    reply(call.api.enable_job(&app, &job, false).await.map(Job::from))
}

/// Run a job
///
/// With `params` absent or null, the run takes the job's.
#[utoipa::path(post, path = "/apps/{app}/jobs/{job}/runs", tag = "jobs", params(IdempotencyKey),
    request_body = Trigger, responses((status = OK, body = Run)))]
async fn trigger_job(
    call: Call,
    Names((app, job)): JobPath,
    IdempotencyKey(key): IdempotencyKey,
    Body(trigger): Body<Trigger>,
) -> Reply<Run> {
    reply(call.api.trigger(&app, &job, trigger, key).await)
}

/// Run a job once for each business date of a range
#[utoipa::path(post, path = "/apps/{app}/jobs/{job}/backfill", tag = "jobs", request_body = Backfill,
    responses((status = OK, body = Page<BackfillDate>)))]
async fn backfill_job(
    call: Call,
    Names((app, job)): JobPath,
    Body(backfill): Body<Backfill>,
) -> Reply<Page<BackfillDate>> {
    reply(call.api.backfill(Kind::Job, &app, &job, backfill).await.map(paging::whole))
}

/// List a schedule's next times, and put it into words
#[utoipa::path(post, path = "/schedules/preview", tag = "jobs", request_body = PreviewRequest,
    responses((status = OK, body = Preview)))]
async fn preview_schedule(call: Call, Body(request): Body<PreviewRequest>) -> Reply<Preview> {
    reply(call.api.preview_schedule(&request).await)
}
