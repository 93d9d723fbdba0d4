//! The audit trail, whole or of one job.

use fanfold_model::{AuditAction, AuditEntry, AuditQuery, Kind, Page, Problem, Role, Subject};
use fanfold_service::Api;
use leptos::prelude::*;

use super::audit_words as words;
use crate::{
    Fields, Link,
    place::here,
    ui::{
        field::choices,
        filter::Filter,
        layout::{Heading, div, download, link, pager, span, table},
        notice, time,
    },
    viewer::may_somewhere,
};

pub async fn whole_trail(api: Api, query: Fields) -> Result<AnyView, Problem> {
    let filter = Filter::of_page();
    let controls = vec![
        filter.search("name", t!("Name", "名称"), t!("The whole name of a job, a user…", "任务、用户等的完整名称")),
        filter.any_or(
            "subject",
            t!("Kind", "对象类型"),
            t!("Any kind", "全部类型"),
            choices(Subject::ALL, words::subject),
        ),
        filter.application(&api.application_names(Role::Viewer)),
    ];
    let heading = Heading::new(words::subject(Subject::AuditTrail)).actions(vec![export(&query)]).view();
    Ok((heading, list(&api, &query, controls, true).await).into_any())
}

pub fn export(query: &Fields) -> AnyView {
    download(&Link::download("audit", query.clone().without(&["cursor"])), t!("Export as CSV", "导出 CSV"))
}

/// A filter that cannot be read leaves the form in place, so that it can be put right.
pub async fn list(api: &Api, query: &Fields, mut controls: Vec<AnyView>, names_subjects: bool) -> AnyView {
    let entries = async { api.audit_trail(&AuditQuery { limit: Some(50), ..query.audit_query()? }).await }.await;
    let (filter, actor) = (Filter::of_page(), query.get("actor").to_owned());
    controls.extend([
        view! { <input class="job" name="actor" aria-label=t!("Who", "操作人") placeholder=t!("Anyone", "全部操作人") value=actor /> }
            .into_any(),
        filter.any_or("action", t!("Action", "操作"), t!("Any action", "全部操作"), choices(AuditAction::ALL, words::action)),
        filter.period(),
    ]);
    let content = entries
        .map_or_else(|problem| div("failure", notice::problem(&problem)), |page| entries_table(page, names_subjects));
    (filter.view(controls), div("panel list audit", content)).into_any()
}

fn entries_table(page: Page<AuditEntry>, names_subjects: bool) -> AnyView {
    if page.items.is_empty() {
        let whole = t!("Names must be given in full. Try fewer filters.", "名称需完整填写，可减少筛选条件后再试。");
        let what = t!("Changes, triggers and exports will be listed here.", "修改、触发和导出等操作会记录在这里。");
        return notice::no_match(t!("No entry matches", "没有符合条件的记录"), whole)
            .unwrap_or_else(|| notice::empty(t!("Nothing has been recorded", "还没有记录"), what, ()));
    }
    let mut columns =
        vec![(t!("When", "时间"), "entry-when"), (t!("Who", "操作人"), "entry-who"), (t!("Action", "操作"), "")];
    columns.extend(names_subjects.then_some((t!("What", "对象"), "entry-what")));
    columns.extend([(t!("Details", "详情"), "entry-details"), (t!("Reason", "原因"), "entry-reason")]);
    let row = |entry: &AuditEntry| {
        let actor = link("plain", &here().filter("actor", &entry.actor), entry.actor.clone());
        let actor = (actor, words::actor_kind(entry.actor_kind)).into_any();
        let mut cells = vec![time::when(entry.time), actor, words::action(entry.action).into_any()];
        cells.extend(names_subjects.then(|| subject(entry)));
        cells.extend([details(entry), span("", entry.reason.clone())]);
        cells
    };
    (table(&columns, page.items.iter().map(row)), pager(&page)).into_any()
}

fn kind_of(entry: &AuditEntry) -> Kind {
    if entry.subject == Subject::Workflow { Kind::Workflow } else { Kind::Job }
}

fn subject(entry: &AuditEntry) -> AnyView {
    let (app, name, is_gone) =
        (entry.app.as_deref().unwrap_or_default(), &entry.name, entry.action == AuditAction::Delete);
    let target = match entry.subject {
        Subject::Job | Subject::Workflow if is_gone => Some(Link::versions(kind_of(entry), app, name)),
        _ if is_gone || name.is_empty() => None,
        Subject::Job | Subject::Workflow => Some(Link::definition(kind_of(entry), app, name)),
        Subject::Calendar => Some(Link::calendar(name)),
        Subject::Application | Subject::Worker => Some(Link::application(app)),
        Subject::AlertRule => Some(Link::alert_rules()),
        Subject::Channel => Some(Link::channels()),
        Subject::Subtasks | Subject::Logs => Some(Link::job(app, name)),
        Subject::User if matches!(entry.action, AuditAction::Grant | AuditAction::Revoke) => {
            may_somewhere(Role::Admin).then(Link::members)
        }
        Subject::User => Some(Link::users()),
        Subject::Token => Some(Link::tokens()),
        Subject::Namespace => Some(Link::namespaces()),
        Subject::AuditTrail => None,
    };
    let named = target.map_or_else(|| span("", name.clone()), |target| link("", &target, name.clone()));
    let app = (!app.is_empty() && entry.subject != Subject::Application).then(|| span("aside", app.to_owned()));
    (span("muted entry-kind", words::subject(entry.subject)), named, app).into_any()
}

fn details(entry: &AuditEntry) -> AnyView {
    let (kind, app) = (kind_of(entry), entry.app.as_deref().unwrap_or_default());
    let fact = |name: &str, value: &str, target: Option<Link>| {
        let value = target.map_or_else(|| value.to_owned().into_any(), |target| link("", &target, value.to_owned()));
        span("", (span("muted", format!("{name} ")), value))
    };
    let run = entry.run.map(|run| fact(t!("run", "运行"), &run.to_string(), Some(Link::run_of(kind, run))));
    let is_definition = matches!(entry.subject, Subject::Job | Subject::Workflow);
    let others = entry.details.iter().map(|(name, value)| match (name.as_str(), entry.run) {
        ("subtask", Some(run)) => {
            let target = value.parse().ok().map(|subtask| Link::run(run).drawer(subtask));
            fact(words::detail(name), value.rsplit('-').next().unwrap_or_default(), target)
        }
        ("node", Some(run)) => fact(words::detail(name), value, Some(Link::run_of(kind, run).with("node", value))),
        ("rerun_of", _) => fact(words::detail(name), value, value.parse().ok().map(|run| Link::run_of(kind, run))),
        ("version" | "restored_version", _) if is_definition => {
            fact(words::detail(name), value, Some(Link::versions(kind, app, &entry.name).with("version", value)))
        }
        _ => fact(words::detail(name), &words::value(name, value), None),
    });
    span("facts-in-line", Vec::from_iter(run.into_iter().chain(others)))
}
