use fanfold_model::{Alert, AlertDelivery, AlertKind, DeliveryState, FailedSubtask, Kind, Problem};
use fanfold_service::Api;
use leptos::prelude::*;

use super::{scope_controls, subject};
use crate::{
    Fields, Link,
    ui::{
        field::choices,
        filter::Filter,
        icon::Icon,
        layout::{div, link, pager, span, table},
        notice,
        status::Status,
        time,
    },
    words::{lang, say},
};

pub async fn list(api: &Api, query: &Fields) -> Result<AnyView, Problem> {
    let (page, filter) = (api.alerts(&query.alert_query()?).await?, Filter::of_page());
    let kinds = choices(AlertKind::ALL, |kind| status(kind).word);
    let mut controls = scope_controls(api, filter);
    controls.push(filter.any_or("alert", t!("Alert", "告警类型"), t!("All alerts", "全部类型"), kinds));
    controls.push(filter.checkbox("unsent", t!("Not sent yet", "尚未发出")));
    let columns = [
        (t!("Time", "时间"), "wide"),
        (t!("Alert", "告警类型"), ""),
        (t!("About", "对象与原因"), "rest prose"),
        (t!("Delivery", "发送情况"), "wide"),
    ];
    let content = match page.items.is_empty() {
        true => nothing(),
        false => (table(&columns, page.items.iter().map(row)), pager(&page)).into_any(),
    };
    Ok((filter.view(controls), div("panel list", content)).into_any())
}

fn nothing() -> AnyView {
    let filtered = notice::no_match(
        t!("No alert matches", "没有符合条件的告警"),
        t!("Alerts are kept for as long as failed runs.", "告警的保留期限与失败的运行相同。"),
    );
    filtered.unwrap_or_else(|| {
        let why = t!(
            "A rule raises an alert when a job fails, is late or has no worker, and a channel sends it to you.",
            "任务失败、延误或没有执行器时，规则会产生告警，并通过渠道发送给你。"
        );
        let rules = link("button", &Link::alert_rules(), t!("See the rules", "查看规则"));
        notice::empty(t!("No alerts", "没有告警"), why, rules)
    })
}

fn status(kind: AlertKind) -> Status {
    let (tone, icon) = match kind {
        AlertKind::Failed | AlertKind::FailedInARow => ("failed", Icon::FAILED),
        AlertKind::TimedOut => ("failed", Icon::TIMED_OUT),
        AlertKind::RunningTooLong | AlertKind::NotSucceeded => ("retrying", Icon::WAITING),
        AlertKind::Missed => ("retrying", Icon::MISSED),
        AlertKind::NoWorker => ("retrying", Icon::WARNING),
        AlertKind::Recovered => ("succeeded", Icon::SUCCEEDED),
    };
    Status::new(tone, icon, kind.title(lang()))
}

fn row(alert: &Alert) -> Vec<AnyView> {
    let (page, name) = subject(&alert.app, alert.subject());
    let kind = alert.subject().map_or(Kind::Job, |(kind, _)| kind);
    let to = alert.run.map_or(page, |run| Link::run_of(kind, run));
    let failures =
        (!alert.failures.is_empty()).then(|| div("chips", Vec::from_iter(alert.failures.iter().map(failure))));
    let deliveries = match &alert.deliveries[..] {
        [] => span("muted", t!("No channel", "未配置渠道")),
        deliveries => Vec::from_iter(deliveries.iter().map(delivery)).into_any(),
    };
    vec![
        time::when(alert.time),
        (status(alert.kind).view(), div("muted phone-only", time::when(alert.time))).into_any(),
        (link("row-link", &to, name), div("muted cause", say(&alert.cause)), failures).into_any(),
        deliveries,
    ]
}

fn failure(FailedSubtask { id, labels, .. }: &FailedSubtask) -> AnyView {
    let labels = Vec::from_iter(labels.iter().map(|(key, value)| format!("{key}={value}"))).join(" ");
    let name = if labels.is_empty() { format!("#{}", id.number) } else { labels };
    link("chip", &Link::run(id.run).drawer(*id), name)
}

fn delivery(delivery: &AlertDelivery) -> AnyView {
    let status = match delivery.state {
        DeliveryState::Waiting => Status::new("waiting", Icon::WAITING, t!("Waiting", "待发送")),
        DeliveryState::Failing => Status::new("failed", Icon::FAILED, t!("Not sent", "发送失败")),
        DeliveryState::Sent => Status::new("succeeded", Icon::SUCCEEDED, t!("Sent", "已发送")),
    };
    let content = (status.view(), link("", &Link::channels(), delivery.channel.clone()));
    view! { <div class="delivery" title=delivery.error.as_ref().map(say)>{content}</div> }.into_any()
}
