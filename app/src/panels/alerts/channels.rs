use fanfold_model::{Channel, ChannelKind, NamedAlertRule, Problem, Role};
use fanfold_service::Api;
use leptos::prelude::*;

use crate::{
    Command, Fields, Link,
    ui::{
        dialog::confirm,
        form::{action_button, posted},
        icon::Icon,
        layout::{button, div, link, span, table},
        notice,
        status::Status,
        time,
    },
    viewer::may_in_namespace,
    words::{counted, grouped, say},
};

pub fn kind_name(kind: ChannelKind) -> &'static str {
    match kind {
        ChannelKind::Mail => t!("Mail", "邮件"),
        ChannelKind::Webhook => "Webhook",
        ChannelKind::Slack => "Slack",
        ChannelKind::DingTalk => t!("DingTalk", "钉钉"),
        ChannelKind::Feishu => t!("Feishu", "飞书"),
        ChannelKind::WeCom => t!("WeCom", "企业微信"),
    }
}

pub fn create() -> Option<AnyView> {
    let to = Link::channels().dialog(Command::SaveChannel, "");
    may_in_namespace(Role::Admin).then(|| button("button primary", &to, Icon::PLUS, t!("New channel", "新建渠道")))
}

pub async fn list(api: &Api, channels: &[Channel]) -> Result<AnyView, Problem> {
    if channels.is_empty() {
        let why = t!(
            "A channel sends alerts by mail, to a webhook, or to Slack, DingTalk, Feishu or WeCom. An admin sets it up.",
            "渠道可将告警发送到邮件、Webhook、Slack、钉钉、飞书或企业微信，由管理员配置。"
        );
        return Ok(div("panel list", notice::empty(t!("No channels yet", "还没有渠道"), why, create())));
    }
    let columns = [
        (t!("Channel", "渠道"), "name"),
        (t!("Kind", "类型"), "wide"),
        (t!("Sends to", "发送地址"), "name wider"),
        (t!("State", "状态"), "rest prose"),
        (t!("Rules", "规则数"), "wide number"),
        (t!("Actions", "操作"), "number"),
    ];
    let rules = api.alert_rules().await?;
    Ok((tested(), div("panel list", table(&columns, channels.iter().map(|channel| row(channel, &rules))))).into_any())
}

fn tested() -> Option<AnyView> {
    let test =
        posted().filter(|posted| Command::of(&posted.form) == Some(Command::TestChannel) && posted.outcome.is_ok())?;
    let name = test.form.get("on");
    let words = tf!("A test message was sent through {name}.", "已通过 {name} 发送测试消息。");
    Some(notice::notice("succeeded", Icon::SUCCEEDED, view! { <p role="status">{words}</p> }))
}

fn row(channel: &Channel, rules: &[NamedAlertRule]) -> Vec<AnyView> {
    let (name, dialog) = (&channel.name, |command| Link::channels().dialog(command, &channel.name));
    let actions = (
        action_button(Command::TestChannel, name, Icon::PLAY, t!("Test", "测试")),
        link("button small", &dialog(Command::SaveChannel), t!("Edit", "编辑")),
        link("button small", &dialog(Command::DeleteChannel), t!("Delete", "删除")),
    );
    vec![
        span("strong", name.clone()),
        kind_name(channel.kind).into_any(),
        span("mono", channel.mail.as_ref().map_or_else(|| channel.origin.clone(), |mail| mail.to.join(", "))),
        (state(channel), channel.refused.as_ref().map(|cause| div("muted cause", say(cause)))).into_any(),
        grouped(rules.iter().filter(|named| named.rule.channels.contains(name)).count() as u64).into_any(),
        div("row-actions", may_in_namespace(Role::Admin).then_some(actions)),
    ]
}

fn state(channel: &Channel) -> AnyView {
    let Some(next) = channel.next_try_at else {
        let status = match channel.refused {
            Some(_) => Status::new("retrying", Icon::WARNING, t!("Sent to some", "部分送达")),
            None => Status::new("succeeded", Icon::SUCCEEDED, t!("Sent", "已发送")),
        };
        let sent = |at| div("delivery", (status.view(), time::when(at)));
        return channel.sent_at.map_or_else(|| span("muted", t!("No alert so far", "尚无告警")), sent);
    };
    let status = match channel.error {
        Some(_) => Status::new("failed", Icon::FAILED, t!("Not sent", "发送失败")),
        None => Status::new("waiting", Icon::WAITING, t!("Waiting", "待发送")),
    };
    let unsent = counted(channel.unsent, "# alert", "# alerts", "# 条告警");
    let unsent = link("", &Link::alerts().with("unsent", "on"), unsent);
    let next = span("muted", (t!("Next try: ", "下次发送："), time::when(next)));
    let cause = channel.error.as_ref().map(|cause| div("muted cause", say(cause)));
    (div("delivery", (status.view(), unsent, next)), cause).into_any()
}

pub fn delete(query: Fields) -> AnyView {
    let what = t!("Alerts that it has not sent are never sent.", "尚未发出的告警将不再发送。");
    confirm(Command::DeleteChannel, query, what, t!("Delete", "删除"))
}
