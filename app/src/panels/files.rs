//! Exporting YAML, and importing it once its difference has been seen.

use fanfold_model::{Applied, Change, Kind, Problem, Role, Subject};
use fanfold_service::Api;
use leptos::prelude::*;

use super::audit_words;
use crate::{
    Command, Done, Fields, Link,
    ui::{
        difference,
        filter::Filter,
        form::{self, Form},
        icon::Icon,
        layout::{Heading, div, download, link, paragraph, section, span, submit_button},
        notice::{self, notice},
    },
};

const EXAMPLE: &str =
    "applications:\n  billing:\n    jobs:\n      settle:\n        handler: settle\n        schedule: {cron: 0 2 * * *}";
/// With more changes than this, each begins folded.
const OPEN_CHANGES: usize = 10;

pub async fn import_and_export(api: Api, query: Fields) -> Result<AnyView, Problem> {
    let import = match api.may_somewhere(Role::Developer) {
        true => import(),
        false => div("panel padded muted", t!("Importing needs the role developer.", "导入需要开发者角色。")),
    };
    let apps = api.application_names(Role::Viewer);
    let heading = Heading::new(t!("Import and export", "导入与导出")).view();
    Ok((heading, section("", t!("Export", "导出"), export(&query, &apps)), section("", t!("Import", "导入"), import))
        .into_any())
}

fn export(query: &Fields, apps: &[String]) -> AnyView {
    let about = t!(
        "Jobs, workflows and alert rules as one YAML file, and for all applications also the calendars. Secret values are masked, and importing the file keeps them.",
        "将任务、工作流和告警规则导出为一个 YAML 文件，选择全部应用时还包含日历。保密值以掩码代替，导入该文件时保留原值。"
    );
    let filter = Filter::of_page();
    let scope = filter.view(vec![filter.application(apps)]);
    let file =
        download(&Link::download("yaml", Fields::of("app", query.get("app"))), t!("Export as YAML", "导出 YAML"));
    div("panel padded export", (div("muted", about), div("export-controls", (scope, file))))
}

fn import() -> AnyView {
    let form = Form::new(Command::ApplyFile, Fields::default());
    let hint = t!("If one is chosen, it takes the place of the text.", "选择文件后，将以文件为准，忽略上方的文本。");
    let source = (
        form.area("yaml", t!("Paste YAML", "粘贴 YAML")).class("full source").placeholder(EXAMPLE).view(),
        form.input("file", "file", t!("Or choose a file", "或选择文件")).hint(hint).view(),
    );
    let outcome = form.outcome.get_untracked();
    let applied = match &outcome {
        Some(Ok(Done::Applied(json))) => serde_json::from_str::<Applied>(json).ok(),
        _ => None,
    };
    let awaits_confirmation = applied.as_ref().is_some_and(|applied| applied.dry_run && !applied.changes.is_empty());
    let look = submit_button(
        if awaits_confirmation { "button" } else { "button primary" },
        t!("Show the difference", "查看差异"),
    );
    let result = match outcome {
        Some(Err(problem)) => refusal(&problem, &form.values.get_untracked()),
        _ => applied.map(|applied| report(form, applied)).into_any(),
    };
    form.view(vec![div("panel padded import", (source, div("actions", look))), result])
}

/// A text area has no line numbers, so the line that is blamed is shown.
fn refusal(problem: &Problem, form: &Fields) -> AnyView {
    let blamed = problem.text.en.strip_prefix("line ").and_then(|text| text.split(':').next()?.parse::<usize>().ok());
    let excerpt = blamed.filter(|_| problem.field.as_deref() != Some("file")).map(|blamed| {
        let near = (1usize..).zip(form.get("yaml").lines()).filter(|(number, _)| number.abs_diff(blamed) <= 2);
        let line = |(number, text): (usize, &str)| {
            div(if number == blamed { "removed" } else { "same" }, (span("sign", number), span("", text.to_owned())))
        };
        div("difference numbered", Vec::from_iter(near.map(line)))
    });
    // The file's field shows its own.
    let notice = problem.field.is_none().then(|| notice::problem(problem));
    div("import-result", (notice, excerpt))
}

fn report(form: Form, applied: Applied) -> AnyView {
    let ((new, changed), Applied { dry_run, changes, unchanged, plan }) = (applied.counts(), applied);
    let (tone, icon, summary) = match (changes.len(), dry_run) {
        (0, _) => (
            "succeeded",
            Icon::SUCCEEDED,
            t!("Everything is already as the file has it.", "现有配置与文件完全一致，无需变更。").to_owned(),
        ),
        (_, true) => {
            let words = tf!(
                "Nothing is saved yet: {new} to create, {changed} to change, {unchanged} unchanged.",
                "尚未保存：将新建 {new} 项，修改 {changed} 项，{unchanged} 项不变。"
            );
            ("running", Icon::INFO, words)
        }
        (_, false) => {
            let words = tf!(
                "Imported: {new} created, {changed} changed, {unchanged} unchanged.",
                "已导入：新建 {new} 项，修改 {changed} 项，{unchanged} 项不变。"
            );
            ("succeeded", Icon::SUCCEEDED, words)
        }
    };
    let summary = notice(tone, icon, view! { <div role="status">{paragraph(summary)}</div> });
    if changes.is_empty() {
        return div("import-result", summary);
    }
    let is_open = changes.len() <= OPEN_CHANGES;
    let listed = changes.iter().map(|change| if dry_run { proposed(change, is_open) } else { saved(change) });
    let confirmation = dry_run.then(|| {
        let button = view! { <button class="button primary" name="apply" value="yes">{t!("Apply these changes", "确认导入")}</button> };
        div("panel padded import", (form::hidden("plan", plan), form.optional_reason(), div("actions", button)))
    });
    div("import-result", (summary, div("panel", Vec::from_iter(listed)), confirmation))
}

fn kind_of(change: &Change) -> AnyView {
    let verb =
        if change.is_new { span("verb new", t!("New", "新建")) } else { span("verb", t!("Changed", "修改")) };
    (verb, span("muted", audit_words::subject(change.subject))).into_any()
}

fn proposed(change: &Change, is_open: bool) -> AnyView {
    view! {
        <details class="fold change" open=is_open>
            <summary>{kind_of(change)} {span("strong", change.title())}</summary>
            {difference::view(&change.difference)}
        </details>
    }
    .into_any()
}

fn saved(change: &Change) -> AnyView {
    let page = match (change.subject, change.app.as_deref()) {
        (Subject::Job, Some(app)) => Link::definition(Kind::Job, app, &change.name),
        (Subject::Workflow, Some(app)) => Link::definition(Kind::Workflow, app, &change.name),
        (Subject::Calendar, _) => Link::calendar(&change.name),
        _ => Link::alert_rules(),
    };
    div("change saved", (kind_of(change), link("strong", &page, change.title())))
}
