//! A save that someone else's has overtaken.

use fanfold_model::{Calendar, Problem, ProblemKind, Version, VersionQuery, text};
use fanfold_service::{Api, line_difference};

use super::Outcome;
use crate::{Done, Fields, Overtaken, backend::definitions};

const SAVES_NAMED: u32 = 10;

pub fn is_overtaken(problem: &Problem) -> bool {
    problem.kind == ProblemKind::Conflict && problem.field.as_deref() == Some("version")
}

/// What has happened to a job or a workflow since `form` was opened.
pub async fn definition(api: &Api, form: &Fields, (app, name): (&str, &str), problem: Problem) -> Outcome {
    let (kind, opened) = (form.kind(), form.number::<u32>("version")?);
    let version = match definitions::one(api, kind, app, name).await {
        Err(missing) if missing.kind == ProblemKind::NotFound => return Ok(deleted(problem)),
        found => found?.job.version,
    };
    let query = VersionQuery { limit: Some(SAVES_NAMED), cursor: Some(version.to_string()) };
    let saves = api.versions(kind, app, name, &query).await?.items.into_iter().filter(|it| Some(it.version) > opened);
    let describe = |Version { version, actor, reason, .. }| match reason.as_str() {
        "" => text!("{actor} saved version {version}", "{actor} 保存了版本 {version}"),
        _ => text!("{actor} saved version {version}: {reason}", "{actor} 保存了版本 {version}：{reason}"),
    };
    let difference = api.compare_versions(kind, app, name, version, opened).await?.difference;
    Ok(Done::Overtaken(Overtaken { version, saves: saves.rev().map(describe).collect(), difference }))
}

/// Only a calendar's latest version is stored, so the form carries the one that it opened with.
pub async fn calendar(api: &Api, form: &Fields, problem: Problem) -> Outcome {
    let now = match api.calendar(form.get("on")).await {
        Err(missing) if missing.kind == ProblemKind::NotFound => return Ok(deleted(problem)),
        found => found?,
    };
    let opened = serde_json::from_str(form.get("opened")).unwrap_or_default();
    let difference = line_difference(&as_lines(&opened), &as_lines(&now.calendar));
    Ok(Done::Overtaken(Overtaken { version: now.version, saves: vec![problem.text], difference }))
}

fn deleted(problem: Problem) -> Done {
    Done::Overtaken(Overtaken { version: 0, saves: vec![problem.text], difference: String::new() })
}

fn as_lines(Calendar { week, holidays, workdays, never_runs_out }: &Calendar) -> String {
    let days = [("holidays", holidays), ("workdays", workdays)]
        .into_iter()
        .flat_map(|(list, days)| days.iter().map(move |(date, name)| format!("{list}: {date} {name}\n")));
    format!("week: {week:?}\nnever_runs_out: {never_runs_out}\n{}", String::from_iter(days))
}
