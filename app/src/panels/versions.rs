//! A job's or a workflow's history: its versions with their differences, and its part of the audit trail.

use fanfold_model::{Comparison, Kind, Page, Problem, ProblemKind, Role, Subject, Version, VersionQuery};
use fanfold_service::Api;
use leptos::prelude::*;

use super::{audit, audit_words};
use crate::{
    Command, Fields, Link,
    backend::definitions,
    place::here,
    ui::{
        dialog::buttons,
        difference,
        field::options,
        filter::Filter,
        form::{Form, hidden},
        icon::Icon,
        layout::{Heading, button, choice, copyable, div, pager, paragraph, span},
        names, time,
    },
    viewer::may,
};

/// The version that a job is at, or 0 if it has been deleted.
async fn current_version(api: &Api, kind: Kind, app: &str, name: &str) -> Result<u32, Problem> {
    match definitions::one(api, kind, app, name).await {
        Err(problem) if problem.kind == ProblemKind::NotFound => Ok(0),
        found => Ok(found?.job.version),
    }
}

pub async fn history(api: Api, query: Fields) -> Result<AnyView, Problem> {
    let (kind, app, name) = (query.kind(), query.get("app"), query.get("job"));
    let is_trail = query.get("tab") == "audit";
    let cursor = query.text("cursor").filter(|_| !is_trail);
    let versions = api.versions(kind, app, name, &VersionQuery { limit: Some(20), cursor }).await?;
    let current = current_version(&api, kind, app, name).await?;

    let mut heading = Heading::new(t!("History", "历史")).under(Link::definitions(kind), names::kinds(kind));
    heading = match current {
        0 => heading.beside(span("muted", tf!("{name} has been deleted", "{name} 已被删除"))),
        _ => heading.under(Link::definition(kind, app, name), name),
    };
    let tab = |tab: &str, words| choice("tab", &here().page().with("tab", tab), is_trail == (tab == "audit"), words);
    let tabs = div("tabs", (tab("", t!("Versions", "版本")), tab("audit", audit_words::subject(Subject::AuditTrail))));
    if is_trail {
        let query =
            query.clone().without(&["kind", "job", "tab"]).with("subject", Subject::from(kind)).with("name", name);
        let list = audit::list(&api, &query, vec![Filter::of_page().keep("tab")], false).await;
        return Ok((heading.actions(vec![audit::export(&query)]).view(), tabs, list).into_any());
    }

    let newest = versions.total.unwrap_or_default() as u32;
    let chosen = query.number("version")?.unwrap_or(newest);
    let comparison = api.compare_versions(kind, app, name, chosen, query.number("against")?).await?;
    let on = format!("{app}/{}/{chosen}", kind.key(name)?);
    let restore = (chosen != current && may(Role::Developer, app)).then(|| {
        let words = tf!("Restore version {chosen}", "恢复版本 {chosen}");
        button("button primary", &here().dialog(Command::RestoreVersion, on), Icon::UNDO, words)
    });
    let panes = (list(&versions, chosen, current), compared(comparison, &versions));
    Ok((heading.actions(Vec::from_iter(restore)).view(), tabs, div("versions", panes)).into_any())
}

fn title(version: u32) -> String {
    tf!("Version {version}", "版本 {version}")
}

fn list(versions: &Page<Version>, chosen: u32, current: u32) -> AnyView {
    let entry = |it: &Version| {
        let mark = (it.version == current).then(|| span("aside", t!("current", "当前")));
        let restored =
            it.restored_version.map(|from| div("muted", tf!("Restored version {from}", "恢复自版本 {from}")));
        let content = (
            div(
                "version-name",
                (span("", (span("strong", title(it.version)), mark)), span("muted", time::when(it.saved_at))),
            ),
            div("", (it.actor.clone(), audit_words::actor_kind(it.actor_kind))),
            restored,
            (!it.reason.is_empty()).then(|| div("muted", it.reason.clone())),
        );
        choice(
            "version-entry",
            &here().without(&["against"]).with("version", it.version),
            it.version == chosen,
            content,
        )
    };
    div("panel", (Vec::from_iter(versions.items.iter().map(entry)), pager(versions)))
}

fn compared(Comparison { saved, definition, against, difference }: Comparison, versions: &Page<Version>) -> AnyView {
    // Those of the page, and always the newest, so that any version can be set against today's.
    let listed = versions.items.iter().map(|it| it.version);
    let known = std::collections::BTreeSet::from_iter(listed.chain([
        saved.version,
        against,
        versions.total.unwrap_or(1) as u32,
    ]));
    let select = |name: &'static str, label: &'static str, chosen: u32| {
        let words = |version| if version == 0 { t!("Nothing", "空").to_owned() } else { title(version) };
        let offered = known.iter().rev().filter(|version| **version > 0 || chosen == 0);
        let choices =
            options(offered.map(|version| (version.to_string(), words(*version))).collect(), &chosen.to_string());
        view! { <label class="tick">{label} <select name=name aria-label=label>{choices}</select></label> }.into_any()
    };
    let filter = Filter::of_page();
    let controls = vec![
        select("against", t!("From", "从"), against),
        select("version", t!("To", "到"), saved.version),
        filter.keep("cursor"),
    ];
    let difference = match difference.as_str() {
        "" => paragraph(t!("The two are the same.", "两个版本相同。")),
        lines => difference::view(lines),
    };
    let whole = view! {
        <details>
            <summary>{t!("The whole version", "完整内容")}</summary>
            {copyable("YAML", definition)}
        </details>
    };
    div("panel comparison", (filter.view(controls), difference, whole))
}

/// `on` is `application/job/version`.
pub async fn restore(api: &Api, query: Fields) -> Result<AnyView, Problem> {
    let (kind, app, name, number) = query.version_in("on")?;
    let current = current_version(api, kind, app, name).await?;
    let comparison = api.compare_versions(kind, app, name, number, Some(current)).await?;
    let what = t!(
        "It is saved as a new version, and no version is lost. The schedule stays enabled or disabled, as it is now.",
        "将保存为一个新版本，已有的版本都会保留；启用或停用状态保持不变。"
    );
    let what = if current > 0 {
        what
    } else {
        t!("It comes back as it was, with its schedule.", "将按原样恢复，包括其调度。")
    };
    // Not the form's own, so that after a refusal it is the version whose difference is now shown.
    let version = hidden("version", current);
    let form = Form::new(Command::RestoreVersion, Fields::of("on", query.get("on")));
    let difference = (!comparison.difference.is_empty()).then(|| difference::view(&comparison.difference));
    Ok(form.view(vec![
        version,
        paragraph(what),
        difference.into_any(),
        form.optional_reason(),
        buttons(form, t!("Restore", "恢复")),
    ]))
}
