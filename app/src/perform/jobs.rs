//! The commands for a job or a workflow.

use fanfold_model::{
    Backfill, Enabled, JobConfig, Kind, Problem, ProblemKind, Routing, Save, Trigger, WorkflowConfig, check_name,
};
use fanfold_service::Api;

use super::{
    Outcome, go,
    overtaken::{self, is_overtaken},
    stay,
};
use crate::{
    Done, Fields, Link,
    forms::{self, required, steps},
};

pub async fn save(api: &Api, form: &Fields) -> Outcome {
    let (app, name) = (required("app", form.text("app"))?, form.text("name").unwrap_or_default());
    check_name(&name)?;
    let config = forms::job::read(form)?;
    let save = form.save()?;
    let saved = match form.kind() {
        Kind::Job => api.save_job(&app, &name, config, save, Enabled::AsGiven).await.map(drop),
        Kind::Workflow => {
            let config = WorkflowConfig::join(config, steps::read(form.get("nodes"), &app)?);
            api.save_workflow(&app, &name, config, save, Enabled::AsGiven).await.map(drop)
        }
    };
    match saved {
        Ok(()) => Ok(go(&Link::definition(form.kind(), &app, &name))),
        Err(problem) if is_overtaken(&problem) => overtaken::definition(api, form, (&app, &name), problem).await,
        // A new one's name is taken.
        Err(problem @ Problem { kind: ProblemKind::Conflict, field: None, .. }) if !form.has("version") => {
            Err(problem.at("name"))
        }
        Err(problem) => Err(problem),
    }
}

pub async fn restore_version(api: &Api, form: &Fields) -> Outcome {
    let (kind, app, name, number) = form.version_in("on")?;
    api.restore_version(kind, app, name, number, form.save()?).await.map(|_| go(&Link::versions(kind, app, name)))
}

pub async fn trigger(api: &Api, form: &Fields) -> Outcome {
    let (kind, app, job) = form.job_in("on");
    let (labels, workers) = (form.labels("routing.labels")?, form.list("routing.workers"));
    let routing = if labels.is_empty() && workers.is_empty() {
        None
    } else {
        Some(Routing { labels, workers, ..api.job(app, job).await?.config.routing })
    };
    let trigger = Trigger {
        params: form.json("params")?,
        business_date: form.date("business_date")?,
        delay: form.value("delay")?,
        routing,
    };
    if kind == Kind::Workflow {
        return Ok(go(&Link::run_of(kind, api.trigger_workflow(app, job, trigger, form.text("key")).await?.id)));
    }
    let run = api.trigger(app, job, trigger, form.text("key")).await?;
    Ok(go(&Link::run_in(run.id, run.mode)))
}

/// Runs the job that is named after a handler, which it creates if there is none.
pub async fn first_run(api: &Api, form: &Fields) -> Outcome {
    let (_, app, handler) = form.job_in("on");
    let config = JobConfig::new(required("mode", form.value("mode")?)?, handler);
    match api.save_job(app, handler, config, Save::Create, Enabled::AsGiven).await {
        Err(problem) if problem.kind != ProblemKind::Conflict => Err(problem),
        _ => trigger(api, form).await,
    }
}

pub async fn backfill(api: &Api, form: &Fields) -> Outcome {
    let (kind, app, job) = form.job_in("on");
    let preview = !form.has("start");
    let backfill = Backfill {
        from: required("from", form.date("from")?)?,
        to: required("to", form.date("to")?)?,
        params: form.json("params")?,
        newest_first: form.has("newest_first"),
        parallel: form.number("parallel")?,
        include_holidays: form.has("include_holidays"),
        include_succeeded: form.has("include_succeeded"),
        continue_after_failure: form.has("continue_after_failure"),
        preview,
    };
    let dates = api.backfill(kind, app, job, backfill).await?;
    Ok(if preview { Done::Dates(dates) } else { go(&Link::history(kind).with("app", app).with("job", job)) })
}

pub async fn enable(api: &Api, form: &Fields) -> Outcome {
    match form.job_in("on") {
        (Kind::Job, app, name) => api.enable_job(app, name, form.has("enabled")).await.map(stay),
        (Kind::Workflow, app, name) => api.enable_workflow(app, name, form.has("enabled")).await.map(stay),
    }
}

pub async fn delete(api: &Api, form: &Fields) -> Outcome {
    let (kind, app, name) = form.job_in("on");
    api.delete_definition(kind, app, name).await?;
    Ok(go(&Link::definitions(kind)))
}
