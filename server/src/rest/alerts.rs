use fanfold_model::{Alert, AlertQuery, AlertRule, Channel, ChannelConfig, NamedAlertRule, Page};
use utoipa_axum::routes;

use super::{
    Done, Reply, Routes,
    body::{Body, Empty, RawBody},
    call::{Call, Names},
    done,
    paging::Paging,
    reply,
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_alerts))
        .routes(routes!(list_alert_rules))
        .routes(routes!(get_alert_rule, save_alert_rule, delete_alert_rule))
        .routes(routes!(list_channels))
        .routes(routes!(get_channel, save_channel, delete_channel))
        .routes(routes!(test_channel))
}

/// List alerts, newest first
#[utoipa::path(get, path = "/alerts", tag = "alerts", params(AlertQuery), responses((status = OK, body = Page<Alert>)))]
async fn list_alerts(call: Call<AlertQuery>) -> Reply<Page<Alert>> {
    reply(call.api.alerts(&call.query).await)
}

/// List alert rules
#[utoipa::path(get, path = "/alert-rules", tag = "alerts", params(Paging),
    responses((status = OK, body = Page<NamedAlertRule>)))]
async fn list_alert_rules(call: Call<Paging>) -> Reply<Page<NamedAlertRule>> {
    reply(call.query.page(call.api.alert_rules().await?, |rule| rule.name.clone()))
}

/// Read an alert rule
#[utoipa::path(get, path = "/alert-rules/{name}", tag = "alerts", responses((status = OK, body = NamedAlertRule)))]
async fn get_alert_rule(call: Call, Names(name): Names<String>) -> Reply<NamedAlertRule> {
    reply(call.api.alert_rule(&name).await)
}

/// Create or replace an alert rule
///
/// `name` is passed over, so a rule that was read can be sent back.
#[utoipa::path(put, path = "/alert-rules/{name}", tag = "alerts", request_body = AlertRule,
    responses((status = OK, body = NamedAlertRule)))]
async fn save_alert_rule(call: Call, Names(name): Names<String>, body: RawBody) -> Reply<NamedAlertRule> {
    reply(call.api.save_alert_rule(&name, body.object(&["name"])?, body.enabled()?).await)
}

/// Delete an alert rule
#[utoipa::path(delete, path = "/alert-rules/{name}", tag = "alerts", responses((status = NO_CONTENT)))]
async fn delete_alert_rule(call: Call, Names(name): Names<String>) -> Done {
    done(call.api.delete_alert_rule(&name).await)
}

/// List channels
#[utoipa::path(get, path = "/channels", tag = "alerts", params(Paging), responses((status = OK, body = Page<Channel>)))]
async fn list_channels(call: Call<Paging>) -> Reply<Page<Channel>> {
    reply(call.query.page(call.api.channels().await?, |channel| channel.name.clone()))
}

/// Read a channel, without its secrets
#[utoipa::path(get, path = "/channels/{name}", tag = "alerts", responses((status = OK, body = Channel)))]
async fn get_channel(call: Call, Names(name): Names<String>) -> Reply<Channel> {
    reply(call.api.channel(&name).await)
}

/// Create or replace a channel
#[utoipa::path(put, path = "/channels/{name}", tag = "alerts", request_body = ChannelConfig,
    responses((status = OK, body = Channel)))]
async fn save_channel(call: Call, Names(name): Names<String>, Body(config): Body<ChannelConfig>) -> Reply<Channel> {
    reply(call.api.save_channel(&name, config).await)
}

/// Delete a channel that no rule uses
#[utoipa::path(delete, path = "/channels/{name}", tag = "alerts", responses((status = NO_CONTENT)))]
async fn delete_channel(call: Call, Names(name): Names<String>) -> Done {
    done(call.api.delete_channel(&name).await)
}

/// Send a test message
///
/// If it is not taken for every recipient, the reply is a conflict that names the cause.
#[utoipa::path(post, path = "/channels/{name}/test", tag = "alerts",
    responses((status = NO_CONTENT)))]
async fn test_channel(call: Call, Names(name): Names<String>, _: Body<Empty>) -> Done {
    done(call.api.test_channel(&name).await)
}
