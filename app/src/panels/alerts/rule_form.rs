use fanfold_model::{AlertKind, AlertRule, Channel, JobQuery, Problem, Role};
use fanfold_service::Api;
use leptos::prelude::*;

use super::channels::kind_name;
use crate::{
    Command, Fields, Link,
    forms::alerts::{CHANNEL, of_rule},
    ui::{
        dialog::buttons,
        field::{datalist, named, none_or, row},
        form::Form,
        layout::{div, link, span},
    },
    viewer::viewer,
    words::lang,
};

pub async fn rule_form(api: &Api, query: Fields) -> Result<AnyView, Problem> {
    let (on, channels) = (query.get("on"), api.channels().await?);
    let values = match on {
        "" => suggestion(&query, &channels)?,
        name => of_rule(&api.alert_rule(name).await?.rule).with("name", name).with("on", name),
    };
    let applications =
        if on.is_empty() { api.application_names(Role::Developer) } else { vec![values.get("app").to_owned()] };
    let calendars = Vec::from_iter(api.calendars().await?.into_iter().map(|calendar| calendar.name));
    let of_app = JobQuery { app: values.text("app"), ..JobQuery::default() };
    let jobs = Vec::from_iter(api.jobs(&of_app).await?.items.into_iter().map(|job| job.name));

    let form = Form::new(Command::SaveAlertRule, values);
    let name = form.text("name", t!("Name", "名称")).readonly(!on.is_empty()).class("full");
    let watched = row(vec![
        if on.is_empty() { name.autofocus() } else { name },
        form.select("app", t!("Application", "应用"), named(&applications)),
        form.text("job", t!("Only the job", "仅限任务")).placeholder(t!("All", "全部")).list("watched-jobs"),
        form.text("workflow", t!("Or the workflow", "或工作流")),
    ]);
    Ok(form.view(vec![
        watched,
        datalist("watched-jobs", jobs),
        conditions(form),
        deadline(form, &calendars),
        channel_ticks(form, &channels),
        form.checkbox("enabled", t!("Enabled", "启用")).view(),
        buttons(form, t!("Save rule", "保存规则")),
    ]))
}

/// A new rule, for what the list behind it is narrowed to.
fn suggestion(query: &Fields, channels: &[Channel]) -> Result<Fields, Problem> {
    let scope = query.alert_query()?;
    let name = scope.subject().map(|(_, name)| name.to_owned()).or(scope.app.clone());
    let rule = AlertRule {
        app: scope.app.unwrap_or_default(),
        job: scope.job,
        workflow: scope.workflow,
        channels: Vec::from_iter(channels.first().filter(|_| channels.len() == 1).map(|only| only.name.clone())),
        failed: true,
        timed_out: true,
        missed: true,
        recovered: true,
        ..AlertRule::default()
    };
    let zone = viewer().read_value().zone.clone();
    Ok(of_rule(&rule).with_some("name", name).with("not_succeeded_by.timezone", zone))
}

fn conditions(form: Form) -> AnyView {
    let tick = |name, kind: AlertKind| form.checkbox(name, kind.title(lang())).view();
    let ticks = vec![
        tick("failed", AlertKind::Failed),
        tick("timed_out", AlertKind::TimedOut),
        tick("missed", AlertKind::Missed),
        tick("recovered", AlertKind::Recovered),
    ];
    let limits = row(vec![
        form.text("failed_in_a_row", t!("Failures in a row", "连续失败次数"))
            .placeholder(t!("Off, or such as 3", "不告警，或填 3")),
        form.text("running_longer_than", t!("Running longer than", "运行时长超过"))
            .placeholder(t!("Off, or such as 30m", "不告警，或填 30m")),
        form.text("no_worker_for", t!("No worker for", "无可用执行器达"))
            .placeholder(t!("Off, or such as 2m", "不告警，或填 2m")),
    ]);
    (group(t!("Alert when", "告警条件"), div("ticks", ticks)), limits).into_any()
}

fn deadline(form: Form, calendars: &[String]) -> AnyView {
    let since = t!("For a job that ends the evening before, set this earlier.", "若任务在前一晚结束，请相应提前。");
    let more = vec![
        form.text("not_succeeded_by.since", t!("A success counts from", "从何时起的成功有效"))
            .placeholder("00:00")
            .hint(since),
        form.select(
            "not_succeeded_by.calendar",
            t!("Working days of", "仅在工作日"),
            none_or(t!("Every day", "每天"), calendars),
        ),
    ];
    let time = row(vec![
        form.text("not_succeeded_by.time", t!("Not succeeded by", "到此时刻仍未成功"))
            .placeholder(t!("Off, or such as 06:30", "不告警，或填 06:30")),
        form.text("not_succeeded_by.timezone", t!("Time zone", "时区")).placeholder("UTC"),
    ]);
    (time, div("when-deadline", row(more))).into_any()
}

fn channel_ticks(form: Form, channels: &[Channel]) -> AnyView {
    let tick = |channel: &Channel| {
        let name = format!("{CHANNEL}{}", channel.name);
        let checked = !untrack(|| form.get(&name)).is_empty();
        let words = (channel.name.clone(), " ", span("muted", kind_name(channel.kind)));
        view! { <label class="tick"><input type="checkbox" name=name checked=checked /> {words}</label> }
    };
    let content = if channels.is_empty() {
        let words = t!("There is no channel yet, so its alerts are only listed. ", "还没有渠道，告警只会被记录。");
        div("hint underlined", (words, link("", &Link::channels(), t!("See the channels", "查看渠道"))))
    } else {
        div("ticks", channels.iter().map(tick).collect_view())
    };
    group(t!("Send to", "发送到"), content)
}

fn group(name: &'static str, content: AnyView) -> AnyView {
    view! { <fieldset class="field"><legend>{name}</legend> {content}</fieldset> }.into_any()
}
