use chrono::NaiveDate;
use fanfold_model::{Handler, JobStatus, Json, Kind, Mode, Page, Preview, Problem, Work};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use {
    super::{
        api,
        definitions::{self, Definition},
        workflows::choices,
    },
    crate::forms::{self, steps},
    fanfold_model::{BuiltIn, JobConfig, JobQuery, NamedCalendar, PreviewRequest, Role, RunQuery},
    fanfold_service::Api,
};

use super::{Fault, JsonBody, runs::RunRow};
use crate::{Fields, diagram::Step};

/// A job or a workflow.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobRow {
    pub kind: Kind,
    pub app: String,
    pub name: String,
    pub description: String,
    pub handler: String,
    pub mode: Mode,
    pub nodes: u32,
    pub enabled: bool,
    pub status: JobStatus,
    /// A calendar of the job that runs out soon, and when.
    pub running_out: Option<(String, NaiveDate)>,
}

#[cfg(feature = "ssr")]
impl JobRow {
    fn new(Definition { kind, job, nodes }: Definition, calendars: &[NamedCalendar]) -> Self {
        let running_out = calendars
            .iter()
            .filter(|calendar| calendar.runs_out_soon && job.config.calendars().any(|name| name == calendar.name))
            .find_map(|calendar| Some((calendar.name.clone(), calendar.covers_until?)));
        let handler = job.config.needed_handler().into_owned();
        let JobConfig { description, mode, enabled, .. } = job.config;
        let (app, name, status, nodes) = (job.app, job.name, job.status, nodes.len() as u32);
        Self { kind, app, name, description, handler, mode, nodes, enabled, status, running_out }
    }
}

#[server(input = JsonBody, prefix = "/fn", endpoint = "jobs")]
pub async fn job_list(query: Fields) -> Result<Page<JobRow>, Fault> {
    let api = api()?;
    let kind = query.kind();
    let (app, q, cursor) = (query.text("app"), query.text("q"), query.text("cursor"));
    let query = JobQuery { app, q, name: None, limit: Some(50), cursor };
    let calendars = api.calendars().await?;
    Ok(definitions::list(&api, kind, &query).await?.map(|job| JobRow::new(job, &calendars)))
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobDetail {
    pub job: JobRow,
    pub params: Json,
    pub work: Work,
    /// As the job form has them.
    pub settings: Fields,
    pub steps: Vec<Step>,
    pub runs: Vec<RunRow>,
}

#[server(input = JsonBody, prefix = "/fn", endpoint = "job")]
pub async fn job_with_runs(query: Fields) -> Result<JobDetail, Fault> {
    let api = api()?;
    let found = definitions::one(&api, query.kind(), query.get("app"), query.get("job")).await?;
    let job = &found.job;
    let runs = RunQuery { app: query.text("app"), job: query.text("job"), limit: Some(15), ..RunQuery::default() };
    Ok(JobDetail {
        params: job.config.params.clone(),
        work: job.config.work(job.version),
        settings: forms::job::write(&job.config)
            .without(&["params", "script.source", "http.body"])
            .with("version", job.version),
        steps: steps::write(found.nodes.clone(), &job.app),
        runs: definitions::runs(&api, found.kind, &runs).await?.items,
        job: JobRow::new(found, &api.calendars().await?),
    })
}

/// A schedule in words with its next times, or why it cannot be read. `None` without a schedule.
pub type Outlook = Option<Result<Preview, Problem>>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobDraft {
    pub values: Fields,
    /// Each application, with the handlers that its workers announce.
    pub applications: Vec<(String, Vec<Handler>)>,
    pub calendars: Vec<String>,
    pub outlook: Outlook,
    /// A workflow's graph, and what can be added to it.
    pub steps: Vec<Step>,
    pub choices: Vec<Step>,
}

/// The form for the job `app` and `job`, for a copy of the job `copy`, or for a new job. Likewise for workflows.
#[server(input = JsonBody, prefix = "/fn", endpoint = "job_draft")]
pub async fn draft_job(query: Fields) -> Result<JobDraft, Fault> {
    let api = api()?;
    // A form that could not be saved is not worth filling in.
    if query.has("job") {
        api.expect_role(Role::Developer, query.get("app"))?;
    } else {
        api.require_somewhere(Role::Developer)?;
    }
    let applications = announced_handlers(&api).await?;
    let (kind, mut steps) = (query.kind(), Vec::new());
    let values = if query.has("job") {
        let Definition { job, nodes, .. } = definitions::one(&api, kind, query.get("app"), query.get("job")).await?;
        steps = steps::write(nodes, &job.app);
        forms::job::write(&job.config).with("app", job.app).with("name", job.name).with("version", job.version)
    } else if query.has("copy") {
        let (_, app, job) = query.job_in("copy");
        let original = definitions::one(&api, kind, app, job).await?;
        steps = steps::write(original.nodes, app);
        forms::job::write(&original.job.config).without_masks().with("app", app).with("name", format!("{job}-copy"))
    } else {
        let app = query.text("app").or_else(|| applications.first().map(|(name, _)| name.clone()));
        forms::job::write(&JobConfig::default()).with_some("app", app)
    };
    let calendars = api.calendars().await?.into_iter().map(|calendar| calendar.name).collect();
    let choices = if kind == Kind::Workflow { choices(&api, None).await? } else { Vec::new() };
    let values = values.with("kind", kind);
    Ok(JobDraft { outlook: outlook(&api, &values).await, values, applications, calendars, steps, choices })
}

#[cfg(feature = "ssr")]
async fn announced_handlers(api: &Api) -> Result<Vec<(String, Vec<Handler>)>, Problem> {
    let mut applications = Vec::new();
    for name in api.application_names(Role::Developer) {
        let mut handlers =
            Vec::from_iter(api.workers(&name).await?.into_iter().flat_map(|worker| worker.info.handlers));
        handlers.retain(|handler| BuiltIn::named(&handler.name).is_none());
        handlers.sort_by(|a, b| a.name.cmp(&b.name));
        handlers.dedup_by(|a, b| a.name == b.name);
        applications.push((name, handlers));
    }
    Ok(applications)
}

#[server(input = JsonBody, prefix = "/fn", endpoint = "outlook")]
pub async fn schedule_outlook(form: Fields) -> Result<Outlook, Fault> {
    Ok(outlook(&api()?, &form).await)
}

#[cfg(feature = "ssr")]
async fn outlook(api: &Api, form: &Fields) -> Outlook {
    Some(match forms::job::read_schedule(form).transpose()? {
        Ok(schedule) => api.preview_schedule(&PreviewRequest { schedule, after: None, count: None }).await,
        Err(problem) => Err(problem),
    })
}

/// What the filters of a list offer: every application, and jobs to complete a name with.
#[server(input = JsonBody, prefix = "/fn", endpoint = "scopes")]
pub async fn scope_choices(query: Fields) -> Result<(Vec<String>, Vec<String>), Fault> {
    let api = api()?;
    let applications = api.application_names(Role::Viewer);
    let app = query.text("app").filter(|app| applications.contains(app));
    let some = JobQuery { app, limit: Some(200), ..JobQuery::default() };
    let mut jobs = definitions::list(&api, query.kind(), &some).await?.map(|found| found.job.name).items;
    jobs.sort();
    jobs.dedup();
    Ok((applications, jobs))
}
