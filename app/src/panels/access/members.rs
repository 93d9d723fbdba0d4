//! Who has which role in this namespace.

use fanfold_model::{Member, Problem, Role};
use fanfold_service::Api;
use leptos::prelude::*;

use super::{role_chip, role_choices, role_legend};
use crate::{
    Command, Fields, Link,
    place::here,
    ui::{
        dialog::buttons,
        field::{datalist, named},
        form::{Form, lone_button},
        icon::Icon,
        layout::{Heading, button, div, link, section, span, submit_button, table},
        notice,
    },
};

pub async fn page(api: Api, _: Fields) -> Result<AnyView, Problem> {
    let members = api.members().await?;
    let add =
        || button("button primary", &here().dialog(Command::GrantRole, ""), Icon::PLUS, t!("Add a member", "添加成员"));
    let heading =
        Heading::new(t!("Members", "成员")).beside(span("chip", api.namespace().to_owned())).actions(vec![add()]);
    let columns = [
        (t!("User", "用户"), "name"),
        (t!("Role", "角色"), ""),
        (t!("Applies to", "范围"), "wide rest"),
        (t!("Actions", "操作"), "number"),
    ];
    let list = if members.is_empty() {
        let why = t!(
            "Only the installation’s admins can see this namespace. Give others a role in it, or in one of its applications.",
            "目前只有系统管理员能看到此命名空间。可以为其他用户分配整个命名空间或其中某个应用的角色。"
        );
        notice::empty(t!("No members yet", "还没有成员"), why, add())
    } else {
        table(&columns, members.into_iter().map(row))
    };
    Ok((heading.view(), div("panel list", list), section("panel padded", t!("Roles", "角色说明"), role_legend()))
        .into_any())
}

fn row(Member { user, app, role }: Member) -> Vec<AnyView> {
    let place = format!("{user}/{}", app.as_deref().unwrap_or_default());
    let change = link("button small", &here().dialog(Command::GrantRole, &place), t!("Change", "修改"));
    let remove = submit_button("button small", t!("Remove", "移除"));
    vec![
        (user, app.clone().map(|app| span("tag muted phone-only", app))).into_any(),
        role_chip(role),
        app.map_or_else(|| span("muted", whole()), |app| link("", &Link::application(&app), app)),
        div("row-actions", (change, lone_button(Command::WithdrawRole, &Fields::of("on", place), remove))),
    ]
}

fn whole() -> &'static str {
    t!("The whole namespace", "整个命名空间")
}

/// `on` is `user/application`, `user/` or nothing.
pub async fn grant(api: &Api, query: &Fields) -> Result<AnyView, Problem> {
    let (user, app) = query.get("on").split_once('/').unwrap_or_default();
    let is_named = |member: &Member| member.user == user && member.app.as_deref().unwrap_or_default() == app;
    let held = api.members().await?.into_iter().find(is_named).map(|member| member.role);

    let mut places = Vec::from_iter(api.may_in_namespace(Role::Admin).then(|| (String::new(), whole().to_owned())));
    places.extend(named(&api.application_names(Role::Admin)));
    places.retain(|(place, _)| held.is_none() || place == app);
    // Only the installation's admins know who else there is.
    let users = api.users().await.unwrap_or_default().into_iter().map(|user| user.name);

    let values = Fields::of("user", user).with("app", app).with("role", held.unwrap_or(Role::Viewer));
    let form = Form::new(Command::GrantRole, values);
    let hint = t!("The name that they sign in with.", "对方登录时使用的用户名。");
    Ok(form.view(vec![
        form.text("user", t!("User", "用户")).hint(hint).list("users").readonly(held.is_some()).autofocus().view(),
        datalist("users", users.collect()),
        form.select("app", t!("Applies to", "范围"), places).view(),
        form.radios("role", t!("Role", "角色"), role_choices(Role::Admin)).view(),
        role_legend(),
        buttons(form, t!("Save", "保存")),
    ]))
}
