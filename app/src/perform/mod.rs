//! From a submitted form to a call of the service.

mod access;
mod alerts;
mod bulk;
mod calendars;
mod files;
mod jobs;
mod overtaken;
mod runs;
mod workflow_runs;

use fanfold_model::{JobAction, Problem, RunAction, UserChange, text};
use fanfold_service::Api;

use crate::{Command, Done, Fields, Link, forms::required};

type Outcome = Result<Done, Problem>;

pub async fn perform(api: &Api, form: &Fields, file: Option<&[u8]>) -> Outcome {
    let api = &api.because(form.get("reason"))?;
    let (command, on) = (Command::of(form).ok_or_else(incomplete_form)?, form.get("on"));
    let name = &form.text("name").unwrap_or_default();
    let change_user = async |change| api.change_user(on, change).await.map(stay);
    match command {
        // They set cookies, so the server takes them from a page's own `POST`.
        Command::SignIn | Command::SignOut | Command::Prefer => Err(incomplete_form()),

        Command::ChangePassword => access::change_password(api, form).await,
        Command::CreateNamespace => api.create_namespace(name).await.map(stay),
        Command::DeleteNamespace => api.delete_namespace(on).await.map(stay),
        Command::CreateUser => access::create_user(api, name, form).await,
        Command::SetPassword => {
            change_user(UserChange { password: Some(form.get("password").to_owned()), ..UserChange::default() }).await
        }
        Command::SetAdmin => change_user(UserChange { admin: Some(form.has("admin")), ..UserChange::default() }).await,
        Command::EnableUser => change_user(UserChange { disabled: Some(false), ..UserChange::default() }).await,
        Command::DisableUser => change_user(UserChange { disabled: Some(true), ..UserChange::default() }).await,
        Command::DeleteUser => api.delete_user(on).await.map(stay),
        Command::GrantRole => access::grant_role(api, form).await,
        Command::WithdrawRole => access::withdraw_role(api, form).await,
        Command::CreateToken => access::create_token(api, name, form).await,
        Command::RevokeToken => api.revoke_token(on).await.map(stay),

        Command::CreateApplication => api.create_application(name).await.map(Done::Key),
        Command::ReplaceKey => {
            api.replace_worker_key(on, form.value("overlap")?.unwrap_or_default()).await.map(Done::Key)
        }
        Command::RevokeOldKey => api.revoke_old_key(on).await.map(stay),
        Command::LimitApplication => api.limit_application(on, form.number("max_runs")?).await.map(stay),
        Command::Drain => api.drain_worker(on, form.get("worker"), form.has("draining")).await.map(stay),

        Command::SaveJob => jobs::save(api, form).await,
        Command::EnableJob => jobs::enable(api, form).await,
        Command::DeleteJob => jobs::delete(api, form).await,
        Command::RestoreVersion => jobs::restore_version(api, form).await,
        Command::Trigger => jobs::trigger(api, form).await,
        Command::FirstRun => jobs::first_run(api, form).await,
        Command::Backfill => jobs::backfill(api, form).await,
        Command::ApplyFile => files::apply(api, form, file).await,

        Command::BulkEnable => bulk::on_jobs(api, JobAction::Enable, form).await,
        Command::BulkDisable => bulk::on_jobs(api, JobAction::Disable, form).await,
        Command::BulkRun => bulk::on_jobs(api, JobAction::Run, form).await,
        Command::BulkDelete => bulk::on_jobs(api, JobAction::Delete, form).await,
        Command::BulkStop => bulk::on_runs(api, RunAction::Stop, form).await,
        Command::BulkRetry => bulk::on_runs(api, RunAction::Retry, form).await,

        Command::CreateCalendar => calendars::create(api, name, file).await,
        Command::ImportCalendar => calendars::import(api, on, required("file", file)?).await,
        Command::SaveCalendar => calendars::save(api, form).await,
        Command::DeleteCalendar => api.delete_calendar(on).await.map(|()| go(&Link::calendars())),

        Command::SaveAlertRule => alerts::save_rule(api, name, form).await,
        Command::DeleteAlertRule => api.delete_alert_rule(on).await.map(stay),
        Command::SaveChannel => alerts::save_channel(api, name, form).await,
        Command::DeleteChannel => api.delete_channel(on).await.map(stay),
        Command::TestChannel => api.test_channel(on).await.map(|()| Done::Confirm),

        Command::Rerun => runs::rerun(api, form).await,
        Command::RetryGroup | Command::SkipGroup => runs::control_group(api, command, form).await,
        Command::Stop
        | Command::Pause
        | Command::Resume
        | Command::Throttle
        | Command::Retry
        | Command::Cancel
        | Command::Skip
        | Command::RunAgain
        | Command::Release
        | Command::MarkSucceeded => runs::control(api, command, form).await,

        Command::RerunWorkflow => workflow_runs::rerun(api, form).await,
        Command::StopWorkflow
        | Command::ResumeWorkflow
        | Command::RetryNode
        | Command::RerunFrom
        | Command::MarkNode
        | Command::Approve
        | Command::Reject => workflow_runs::control(api, command, form).await,
    }
}

fn stay<T>(_: T) -> Done {
    Done::Stay
}

fn go(link: &Link) -> Done {
    Done::Go(link.href())
}

fn incomplete_form() -> Problem {
    Problem::invalid(text!("the form is incomplete. Reload the page and try again", "表单不完整，请刷新页面后重试"))
}
