use fanfold_model::{AlertKind, AlertRule, NamedAlertRule, Problem, Role};
use fanfold_service::Api;
use leptos::prelude::*;

use super::{scope_controls, subject};
use crate::{
    Command, Fields, Link,
    place::here,
    ui::{
        dialog::confirm,
        filter::Filter,
        icon::Icon,
        layout::{button, div, link, span, table},
        notice,
    },
    viewer::{may, may_somewhere},
    words::lang,
};

pub fn create() -> Option<AnyView> {
    let to = here().filter("tab", "rules").without(&["alert", "unsent"]).dialog(Command::SaveAlertRule, "");
    may_somewhere(Role::Developer).then(|| button("button primary", &to, Icon::PLUS, t!("New rule", "新建规则")))
}

pub async fn list(api: &Api, query: &Fields) -> Result<AnyView, Problem> {
    let (scope, mut rules) = (query.alert_query()?, api.alert_rules().await?);
    // A job is also watched by the rules for its whole application.
    rules.retain(|NamedAlertRule { rule, .. }| {
        scope.app.as_ref().is_none_or(|app| *app == rule.app)
            && scope.subject().zip(rule.subject()).is_none_or(|(wanted, watched)| wanted == watched)
    });
    let columns = [
        (t!("Rule", "规则"), "name"),
        (t!("Watches", "监控对象"), "name wide"),
        (t!("Alerts when", "告警条件"), "rest prose"),
        (t!("Channels", "渠道"), "wide"),
        (t!("Actions", "操作"), "number"),
    ];
    let content = if rules.is_empty() {
        let what = if scope.app.is_some() {
            t!("No rule watches this", "没有规则在监控此对象")
        } else {
            t!("No rules yet", "还没有规则")
        };
        let why = t!(
            "A rule watches a job, a workflow or a whole application, and says which channels hear of its trouble.",
            "规则可监控任务、工作流或整个应用，并指定出现问题时通知哪些渠道。"
        );
        notice::empty(what, why, create())
    } else {
        table(&columns, rules.iter().map(row))
    };
    let filter = Filter::of_page();
    Ok((filter.view(scope_controls(api, filter)), div("panel list", content)).into_any())
}

fn row(NamedAlertRule { name, rule }: &NamedAlertRule) -> Vec<AnyView> {
    let ((page, watched), dialog) = (subject(&rule.app, rule.subject()), |command| here().dialog(command, name));
    let everything = rule.subject().is_none().then(|| span("aside", t!("everything in it", "整个应用")));
    let channels = match &rule.channels[..] {
        [] => span("muted", t!("Only listed", "仅记录")),
        names => span("chips", Vec::from_iter(names.iter().map(|name| link("chip", &Link::channels(), name.clone())))),
    };
    let actions = (
        link("button small", &dialog(Command::SaveAlertRule), t!("Edit", "编辑")),
        link("button small", &dialog(Command::DeleteAlertRule), t!("Delete", "删除")),
    );
    vec![
        (span("strong", name.clone()), (!rule.enabled).then(|| span("aside", t!("Disabled", "已停用")))).into_any(),
        (link("", &page, watched), everything).into_any(),
        conditions(rule).join(" · ").into_any(),
        channels,
        div("row-actions", may(Role::Developer, &rule.app).then_some(actions)),
    ]
}

fn conditions(rule: &AlertRule) -> Vec<String> {
    let plain = |is_set: bool, kind: AlertKind| is_set.then(|| kind.title(lang()).to_owned());
    let deadline = rule.not_succeeded_by.as_ref().map(|deadline| {
        let (time, zone) = (&deadline.time, deadline.timezone.as_deref().unwrap_or("UTC"));
        match &deadline.calendar {
            Some(days) => tf!(
                "Not succeeded by {time} {zone} on working days of {days}",
                "{days} 的工作日 {time}（{zone}）前未成功"
            ),
            None => tf!("Not succeeded by {time} {zone}", "{time}（{zone}）前未成功"),
        }
    });
    let conditions = [
        plain(rule.failed, AlertKind::Failed),
        plain(rule.timed_out, AlertKind::TimedOut),
        rule.failed_in_a_row.map(|count| tf!("Failed {count} times in a row", "连续失败 {count} 次")),
        rule.running_longer_than.map(|limit| tf!("Running longer than {limit}", "运行超过 {limit}")),
        deadline,
        plain(rule.missed, AlertKind::Missed),
        rule.no_worker_for.map(|limit| tf!("No worker for {limit}", "无可用执行器达 {limit}")),
        plain(rule.recovered, AlertKind::Recovered),
    ];
    conditions.into_iter().flatten().collect()
}

pub fn delete(query: Fields) -> AnyView {
    let what = t!("The alerts that it has raised stay.", "它已产生的告警会保留。");
    confirm(Command::DeleteAlertRule, query, what, t!("Delete", "删除"))
}
