use fanfold_model::{Enabled, Job, JobConfig, JobQuery, Kind, Page, Run, RunId, Save, Trigger};

use super::definitions::shown_with;
use crate::{Api, Result, operations::Definition};

impl Api {
    /// By application and name.
    pub async fn jobs(&self, query: &JobQuery) -> Result<Page<Job>> {
        Ok(self.definitions(Kind::Job, query).await?.map(view))
    }

    pub async fn job(&self, app: &str, job: &str) -> Result<Job> {
        self.definition(Kind::Job, app, job).await.map(view)
    }

    pub async fn save_job(
        &self,
        app: &str,
        job: &str,
        mut config: JobConfig,
        save: Save,
        enabled: Enabled,
    ) -> Result<Job> {
        config.handler = config.handler.trim().to_owned();
        let _calendars = self.hold_calendars_of(&config).await?;
        self.save_definition(app, job, config, None, save, enabled).await.map(view)
    }

    pub async fn enable_job(&self, app: &str, job: &str, enabled: bool) -> Result<Job> {
        self.enable_definition(Kind::Job, app, job, enabled).await.map(view)
    }

    /// The same `idempotency_key` gives the same run again, for as long as that run is kept.
    pub async fn trigger(
        &self,
        app: &str,
        job: &str,
        trigger: Trigger,
        idempotency_key: Option<String>,
    ) -> Result<Run> {
        self.started_run(self.start(Kind::Job, app, job, trigger, idempotency_key).await?).await
    }

    /// A new run with the same parameters, business date and routing.
    pub async fn rerun(&self, id: RunId, idempotency_key: Option<String>) -> Result<Run> {
        self.started_run(self.start_again(Kind::Job, id, idempotency_key).await?).await
    }
}

fn view(job: Definition) -> Job {
    let config = job.version.config.masked();
    shown_with(job, config)
}
