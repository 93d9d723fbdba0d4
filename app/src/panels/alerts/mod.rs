//! The alerts that were raised, their rules and their channels.

mod channel_form;
pub mod channels;
mod history;
mod rule_form;
pub mod rules;

use fanfold_model::{Channel, Kind, Problem, Role};
use fanfold_service::Api;
use leptos::prelude::*;

pub use self::{channel_form::channel_form, rule_form::rule_form};
use crate::{
    Fields, Link,
    ui::{
        filter::Filter,
        layout::{Heading, choice, div, link, span},
        notice,
    },
    words::{counted, say},
};

pub async fn page(api: Api, query: Fields) -> Result<AnyView, Problem> {
    let (channels, tab) = (api.channels().await?, query.get("tab"));
    let (action, content) = match tab {
        "rules" => (rules::create(), rules::list(&api, &query).await?),
        "channels" => (channels::create(), channels::list(&api, &channels).await?),
        _ => (rules::create(), history::list(&api, &query).await?),
    };
    let failing = (tab != "channels").then(|| Vec::from_iter(channels.iter().filter_map(warning)));
    let tabs = [("", t!("History", "告警记录")), ("rules", t!("Rules", "规则")), ("channels", t!("Channels", "渠道"))];
    let scope =
        ["app", "job", "workflow"].into_iter().fold(Link::alerts(), |link, name| link.with(name, query.get(name)));
    let tabs = tabs.map(|(name, words)| {
        let to = if name == "channels" { Link::channels() } else { scope.clone().with("tab", name) };
        choice("tab", &to, name == tab, words)
    });
    let tabs = view! { <nav class="tabs" aria-label=t!("Parts of the alerts", "告警分区")>{Vec::from(tabs)}</nav> };
    let heading = Heading::new(t!("Alerts", "告警")).actions(Vec::from_iter(action)).view();
    Ok((heading, failing, tabs, div("tab-content alerts", content)).into_any())
}

fn warning(channel: &Channel) -> Option<AnyView> {
    let name = &channel.name;
    let words = if let Some(cause) = channel.refused.as_ref().map(say) {
        tf!(
            "The last message of the channel {name} did not reach everyone: {cause}",
            "渠道 {name} 的上一条消息未送达所有收件人：{cause}"
        )
    } else {
        let cause = say(channel.error.as_ref().filter(|_| channel.unsent > 0)?);
        let unsent = counted(channel.unsent, "# alert", "# alerts", "# 条告警");
        tf!("The channel {name} has not sent {unsent}. {cause}", "渠道 {name} 有 {unsent}未发出。{cause}")
    };
    Some(notice::warning((span("cause", words), link("", &Link::channels(), t!("See the channels", "查看渠道")))))
}

/// The job or workflow, after its application, and the way to its page.
fn subject(app: &str, subject: Option<(Kind, &str)>) -> (Link, String) {
    match subject {
        Some((kind, name)) => (Link::definition(kind, app, name), format!("{app}/{name}")),
        None => (Link::application(app), app.to_owned()),
    }
}

/// The controls that narrow a list to an application, and show the job or workflow that a link has chosen.
fn scope_controls(api: &Api, filter: Filter) -> Vec<AnyView> {
    vec![
        filter.keep("tab"),
        filter.application(&api.application_names(Role::Viewer)),
        filter.chip("job", |job| tf!("Job {job}", "任务 {job}")),
        filter.chip("workflow", |workflow| tf!("Workflow {workflow}", "工作流 {workflow}")),
    ]
}
