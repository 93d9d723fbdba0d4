//! The viewer's API tokens, or for an admin of the installation, everyone's.

use fanfold_model::{Problem, Role, Token};
use fanfold_service::Api;
use leptos::prelude::*;

use super::{role_chip, role_choices};
use crate::{
    Command, Done, Fields,
    place::here,
    ui::{
        dialog::{buttons, confirm, done},
        field::row,
        form::Form,
        icon::Icon,
        layout::{Heading, button, copyable, div, link, span, table},
        notice,
        status::Status,
        time,
    },
    viewer::viewer,
};

pub async fn page(api: Api, _: Fields) -> Result<AnyView, Problem> {
    let (tokens, may_add) = (api.tokens().await?, api.rights().role_somewhere().is_some());
    let add = || {
        may_add.then(|| {
            button("button primary", &here().dialog(Command::CreateToken, ""), Icon::PLUS, t!("New token", "新建令牌"))
        })
    };
    let columns = [
        (t!("Token", "令牌"), "name"),
        (t!("Role", "角色"), ""),
        (t!("Applies to", "范围"), "wide rest"),
        (t!("Last used", "上次使用"), "wide"),
        (t!("Expires", "到期时间"), "wide"),
        (t!("Actions", "操作"), "number"),
    ];
    let list = if tokens.is_empty() {
        let why = t!(
            "A token lets a program or the command line act for you, with no more than the role that you give it.",
            "令牌可让程序或命令行以你的身份操作，权限不超过你为它指定的角色。"
        );
        notice::empty(t!("No tokens yet", "还没有令牌"), why, add())
    } else {
        table(&columns, tokens.into_iter().map(|token| cells(token, api.user())))
    };
    Ok((Heading::new(t!("API tokens", "API 令牌")).actions(Vec::from_iter(add())).view(), div("panel list", list))
        .into_any())
}

fn cells(token: Token, me: &str) -> Vec<AnyView> {
    let scope = match (token.namespace, token.app) {
        (Some(namespace), Some(app)) => format!("{namespace} / {app}").into_any(),
        (Some(namespace), None) => namespace.into_any(),
        (None, _) => span("muted", t!("Every namespace", "所有命名空间")),
    };
    let expires = match token.expires_at.timestamp_millis() > time::clock().now() {
        true => time::when(token.expires_at),
        false => Status::new("waiting", Icon::TIMED_OUT, t!("Expired", "已过期")).view(),
    };
    vec![
        (token.name, (token.user != me).then(|| span("aside", token.user))).into_any(),
        role_chip(token.role),
        scope,
        token.last_used_at.map_or_else(|| span("muted", t!("Never", "从未使用")), time::when),
        expires,
        link("button small", &here().dialog(Command::RevokeToken, token.id), t!("Revoke", "吊销")),
    ]
}

/// The field `scope` is `namespace/application`, `namespace/` or nothing.
pub fn create(api: &Api) -> AnyView {
    let (namespace, mut scopes) = (api.namespace(), Vec::new());
    if api.may_somewhere(Role::Viewer) {
        scopes.push((format!("{namespace}/"), tf!("The namespace {namespace}", "命名空间 {namespace}")));
    }
    let of_app = |app| (format!("{namespace}/{app}"), tf!("The application {app}", "应用 {app}"));
    scopes.extend(api.application_names(Role::Viewer).into_iter().map(of_app));
    scopes.push((String::new(), t!("Every namespace", "所有命名空间").to_owned()));
    let lives = [7, 30, 90, 365].map(|days| (format!("{days}d"), tf!("{days} days", "{days} 天")));

    let values = Fields::of("scope", &scopes[0].0).with("role", Role::Viewer).with("expires_in", "90d");
    let form = Form::new(Command::CreateToken, values);
    if let Some(Done::Token(token)) = form.done() {
        return issued(token);
    }
    let roles = role_choices(api.rights().role_somewhere().unwrap_or(Role::Viewer));
    let never_more =
        t!("A token never has more rights than you have at the moment.", "令牌的权限不会超过你当前的权限。");
    form.view(vec![
        form.text("name", t!("Name", "名称"))
            .hint(t!("What it is for, such as deploy.", "令牌的用途，例如 deploy。"))
            .autofocus()
            .view(),
        form.radios("role", t!("Role", "角色"), roles).hint(never_more).view(),
        row(vec![
            form.select("scope", t!("Applies to", "范围"), scopes),
            form.select("expires_in", t!("Expires in", "有效期"), lives.into()),
        ]),
        buttons(form, t!("Create token", "创建令牌")),
    ])
}

fn issued(token: String) -> AnyView {
    let once = t!("Copy the token now. It is shown only this once.", "请立即复制令牌，它只显示这一次。");
    let origin = viewer().read_value().origin.clone();
    let call = format!("curl -H \"Authorization: Bearer {token}\" {origin}/api/v1/account");

    let copies = (copyable(t!("API token", "API 令牌"), token), copyable(t!("Try it", "试一试"), call));
    div("form", (notice::warning(once), copies, done(())))
}

pub async fn revoke(api: &Api, query: Fields) -> Result<AnyView, Problem> {
    let token = api.tokens().await?.into_iter().find(|token| token.id == query.get("on"));
    let name = token.map(|token| token.name).unwrap_or_default();
    let what = tf!("The token {name} stops working at once.", "令牌 {name} 将立即失效。");
    Ok(confirm(Command::RevokeToken, query, what, t!("Revoke token", "吊销令牌")))
}
