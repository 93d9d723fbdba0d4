//! Everyone who can sign in.

use fanfold_model::{Grant, Problem, Role, User};
use fanfold_service::Api;
use leptos::prelude::*;

use super::{role_choices, role_name};
use crate::{
    Command, Fields,
    place::here,
    ui::{
        dialog::{buttons, confirm, done},
        filter::Filter,
        form::{Form, lone_button},
        icon::Icon,
        layout::{Heading, button, chips, div, link, more, span, submit_button, table},
        notice,
        status::Status,
        time,
    },
};

const SHOWN: usize = 200;

pub async fn page(api: Api, query: Fields) -> Result<AnyView, Problem> {
    let (mut users, part) = (api.users().await?, query.get("q").trim().to_lowercase());
    users.retain(|user| user.name.contains(&part));
    let add = button("button primary", &here().dialog(Command::CreateUser, ""), Icon::PLUS, t!("New user", "新建用户"));
    let filter = Filter::of_page();
    let search = filter.search("q", t!("Search users", "搜索用户"), t!("Part of a user’s name", "用户名中的文字"));
    let columns = [
        (t!("User", "用户"), "name"),
        (t!("State", "状态"), ""),
        (t!("Roles", "角色"), "wide rest"),
        (t!("Signs in with", "登录方式"), "wider muted"),
        (t!("Created", "创建时间"), "wider"),
        (t!("Actions", "操作"), "number"),
    ];
    let total = users.len();
    let rest = (total > SHOWN).then(|| {
        div(
            "pager",
            span(
                "muted",
                tf!("{SHOWN} of {total}. Search for the others.", "仅显示 {total} 人中的 {SHOWN} 人，请搜索其余用户。"),
            ),
        )
    });
    let why = t!("The search looks at the names of users.", "搜索仅匹配用户名。");
    let no_match = users.is_empty().then(|| notice::no_match(t!("No user matches", "没有匹配的用户"), why)).flatten();
    let list = no_match.unwrap_or_else(|| table(&columns, users.into_iter().take(SHOWN).map(row)));
    let heading = Heading::new(t!("Users", "用户")).actions(vec![add]);
    Ok((heading.view(), filter.view(vec![search]), div("panel list with-menus", (list, rest))).into_any())
}

fn row(user: User) -> Vec<AnyView> {
    let status = match user.disabled {
        true => Status::new("waiting", Icon::SKIPPED, t!("Disabled", "已停用")),
        false => Status::new("succeeded", Icon::SUCCEEDED, t!("Enabled", "已启用")),
    };
    let ways = [
        user.has_password.then_some(t!("Password", "密码")),
        user.issuer.as_ref().map(|_| t!("Single sign-on", "单点登录")),
    ];
    let ways = Vec::from_iter(ways.into_iter().flatten()).join(t!(", ", "、"));
    vec![
        user.name.clone().into_any(),
        status.view(),
        roles(&user),
        if ways.is_empty() { t!("Nothing yet", "暂无").into_any() } else { ways.into_any() },
        time::when(user.created_at),
        div("row-actions", more(actions(&user))),
    ]
}

fn roles(user: &User) -> AnyView {
    let chip = |Grant { namespace, app, role }: &Grant| {
        let place = app.as_ref().map_or_else(|| namespace.clone(), |app| format!("{namespace} / {app}"));
        span("chip", (place, span("aside", role_name(*role))))
    };
    let admin = user.admin.then(|| span("chip", t!("Admin of the installation", "系统管理员")));
    chips(admin.into_iter().chain(user.grants.iter().map(chip)).collect())
}

fn actions(User { name, admin, disabled, .. }: &User) -> Vec<AnyView> {
    let dialog = |command, words| link("", &here().dialog(command, name), words);
    let at_once = |command, flag: bool, words: &'static str| {
        lone_button(command, &Fields::of("on", name).with_flag("admin", flag), submit_button("", words))
    };
    vec![
        link(
            "",
            &here().dialog(Command::GrantRole, format!("{name}/")),
            t!("Give a role here", "分配此命名空间的角色"),
        ),
        dialog(Command::SetPassword, t!("Set password", "设置密码")),
        match admin {
            true => at_once(Command::SetAdmin, false, t!("Make an ordinary user", "取消系统管理员")),
            false => at_once(Command::SetAdmin, true, t!("Make admin of the installation", "设为系统管理员")),
        },
        match disabled {
            true => at_once(Command::EnableUser, false, t!("Enable", "启用")),
            false => dialog(Command::DisableUser, t!("Disable", "停用")),
        },
        dialog(Command::DeleteUser, t!("Delete", "删除")),
    ]
}

pub fn create(api: &Api) -> AnyView {
    let (form, namespace) = (Form::new(Command::CreateUser, Fields::default()), api.namespace());
    let password_hint =
        t!("At least 8 characters. They can change it after signing in.", "至少 8 个字符，对方登录后可自行修改。");
    let in_here = |(role, name): (String, String)| (role, tf!("{name} in {namespace}", "{namespace} 的{name}"));
    let none = (String::new(), t!("None yet", "暂不分配").to_owned());
    let roles = [none].into_iter().chain(role_choices(Role::Admin).into_iter().map(in_here));
    let admin_hint =
        t!("May do everything in every namespace, and keeps the users.", "拥有所有命名空间的全部权限，并管理用户。");
    form.view(vec![
        form.text("name", t!("Name", "用户名")).autofocus().view(),
        form.password("password", t!("Password", "密码"), "new-password").hint(password_hint).view(),
        form.select("role", t!("Role", "角色"), roles.collect()).view(),
        form.checkbox("admin", t!("Admin of the installation", "系统管理员")).hint(admin_hint).view(),
        buttons(form, t!("Create user", "创建用户")),
    ])
}

pub fn set_password(query: Fields) -> AnyView {
    let form = Form::new(Command::SetPassword, query);
    let hint = t!("They are signed out everywhere.", "该用户的所有登录都将被注销。");
    form.view(vec![
        form.password("password", t!("New password", "新密码"), "new-password").hint(hint).autofocus().view(),
        buttons(form, t!("Set password", "设置密码")),
    ])
}

pub fn disable(query: Fields) -> AnyView {
    let what = t!(
        "They are signed out everywhere, and their API tokens are revoked. Their roles are kept for when you enable them again.",
        "该用户的所有登录将被注销，API 令牌将被吊销。角色会保留，重新启用后恢复。"
    );
    confirm(Command::DisableUser, query, what, t!("Disable user", "停用用户"))
}

pub fn delete(query: Fields) -> AnyView {
    let what = t!(
        "Their roles, sessions and API tokens go too. Their jobs stay, and so does the audit trail.",
        "该用户的角色、登录和 API 令牌将一并删除，其任务和审计记录会保留。"
    );
    confirm(Command::DeleteUser, query, what, t!("Delete user", "删除用户"))
}

/// The viewer's own.
pub fn change_password() -> AnyView {
    let form = Form::new(Command::ChangePassword, Fields::default());
    if form.done().is_some() {
        return done(notice::notice("succeeded", Icon::SUCCEEDED, t!("The password is changed.", "密码已修改。")));
    }
    let others = t!("Your other sessions will be signed out.", "你在其他地方的登录将被注销。");
    form.view(vec![
        form.password("current", t!("Current password", "当前密码"), "current-password").autofocus().view(),
        form.password("new", t!("New password", "新密码"), "new-password").view(),
        form.password("again", t!("New password again", "确认新密码"), "new-password").hint(others).view(),
        buttons(form, t!("Change password", "修改密码")),
    ])
}
