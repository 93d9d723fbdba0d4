//! The form of whichever dialog the query's `do` names. Sending it is what checks the viewer's rights.

mod bulk;
mod jobs;
mod runs;
mod subtask;
mod workflow_runs;

use fanfold_model::{Problem, text};
use fanfold_service::Api;
use leptos::prelude::*;

use super::{
    access::{members, namespaces, tokens, users},
    alerts, applications, calendars,
    run::failures,
    versions,
};
use crate::{Command, Fields, dialogs::names};

/// A form opens with its query, so no other of the page's filters may reach it.
const OWN_KEYS: &[&str] = &["on", "label", "label_exact", "cause"];

pub async fn content(api: Api, whole: Fields) -> Result<AnyView, Problem> {
    let command = Command::parse(whole.get("do")).ok_or_else(no_such_dialog)?;
    let (api, query) = (&api, whole.clone().keep(&|name| OWN_KEYS.contains(&name)));
    if let Some(name) = names::on_subtask(command, query.get("on")) {
        return Ok(subtask::control(command, query, name));
    }
    match command {
        Command::ChangePassword => Ok(users::change_password()),
        Command::GrantRole => members::grant(api, &query).await,
        Command::CreateNamespace => Ok(namespaces::create()),
        Command::DeleteNamespace => Ok(namespaces::delete(query)),
        Command::CreateUser => Ok(users::create(api)),
        Command::SetPassword => Ok(users::set_password(query)),
        Command::DisableUser => Ok(users::disable(query)),
        Command::DeleteUser => Ok(users::delete(query)),
        Command::CreateToken => Ok(tokens::create(api)),
        Command::RevokeToken => tokens::revoke(api, query).await,
        Command::CreateApplication => Ok(applications::dialogs::register()),
        Command::LimitApplication => applications::dialogs::limit(api, query).await,
        Command::ReplaceKey => applications::keys::replace(api, query).await,
        Command::Trigger => jobs::trigger(api, query).await,
        Command::DeleteJob => Ok(jobs::delete(query)),
        Command::RestoreVersion => versions::restore(api, query).await,
        Command::CreateCalendar => Ok(calendars::create()),
        Command::ImportCalendar => Ok(calendars::import(query)),
        Command::DeleteCalendar => Ok(calendars::delete(query)),
        Command::SaveAlertRule => alerts::rule_form(api, whole).await,
        Command::DeleteAlertRule => Ok(alerts::rules::delete(query)),
        Command::SaveChannel => alerts::channel_form(api, query).await,
        Command::DeleteChannel => Ok(alerts::channels::delete(query)),
        Command::Stop => Ok(runs::stop(query)),
        Command::Release => Ok(runs::release(query)),
        Command::MarkSucceeded => Ok(runs::mark_succeeded(query)),
        Command::Throttle => runs::throttle(api, query).await,
        Command::Retry => runs::retry(api, query).await,
        Command::Rerun => runs::rerun(api, query).await,
        Command::RetryGroup | Command::SkipGroup => failures::dialog(api, command, query).await,
        Command::StopWorkflow => Ok(workflow_runs::stop(query)),
        Command::RerunWorkflow => workflow_runs::rerun(query),
        Command::RerunFrom => workflow_runs::rerun_from(api, query).await,
        Command::MarkNode => workflow_runs::mark(api, query).await,
        Command::Approve => workflow_runs::approve(api, query).await,
        Command::Reject => workflow_runs::reject(api, query).await,
        _ if command.is_bulk() => bulk::dialog(api, command, query).await,
        _ => Err(no_such_dialog()),
    }
}

fn no_such_dialog() -> Problem {
    Problem::not_found(text!("there is no such dialog", "对话框不存在"))
}

/// An idempotency key for one opening of a form.
fn fresh_key() -> Result<String, Problem> {
    getrandom::u64().map(|random| format!("console-{random:016x}")).map_err(Problem::internal)
}
