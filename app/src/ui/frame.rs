//! What stands around every page.

use fanfold_model::{DEFAULT_NAMESPACE, Kind, Lang, Role};
use leptos::prelude::*;

use super::{
    form::hidden,
    icon::{Icon, logo},
    layout::{choice, link, menu, span},
    notice, search_box,
};
use crate::{
    Command, Fields, Link, Panel, Theme,
    live::live,
    panel::panel,
    place::{here, place},
    viewer::{may_somewhere, viewer},
    words::lang,
};

pub fn top_bar() -> AnyView {
    view! {
        <header class="top-bar">
            <a class="skip" href="#main" rel="external">{t!("Skip to content", "跳到正文")}</a>
            <div class="whereabouts">
                <a class="brand" href=Link::overview().href()>{logo()} {span("wordy", "Fanfold")}</a>
                {namespace_switcher()}
            </div>
            <nav aria-label=t!("Sections", "主导航")>{|| choices("tab", tabs())}</nav>
            {search_box::view()}
            <div class="menus">{settings_menu()} {account()}</div>
        </header>
    }
    .into_any()
}

fn namespace_switcher() -> AnyView {
    let rights = viewer().read_value().rights.clone();
    let may_have_others =
        rights.everywhere.is_some() || rights.grants.iter().any(|grant| grant.namespace != DEFAULT_NAMESPACE);
    may_have_others.then(|| panel(Panel::NamespaceSwitcher, Fields::default()).on_demand().view()).into_any()
}

/// What the person on call needs.
fn tabs() -> Vec<(Link, &'static str)> {
    vec![
        (Link::overview(), t!("Overview", "总览")),
        (Link::runs(), t!("Runs", "运行")),
        (Link::jobs(), t!("Jobs", "任务")),
        (Link::definitions(Kind::Workflow), t!("Workflows", "工作流")),
        (Link::subtasks(), t!("Subtasks", "子任务")),
        (Link::logs(), t!("Logs", "日志")),
        (Link::alerts(), t!("Alerts", "告警")),
        (Link::applications(), t!("Applications", "应用")),
    ]
}

/// What is set up once, as far as the viewer may open it.
fn settings() -> Vec<(Link, &'static str)> {
    let (is_member, keeps_users) = (may_somewhere(Role::Viewer), viewer().read_value().rights.is_installation_admin());
    let pages = [
        (true, Link::calendars(), t!("Calendars", "日历")),
        (may_somewhere(Role::Admin), Link::members(), t!("Members", "成员")),
        (keeps_users, Link::users(), t!("Users", "用户")),
        (true, Link::namespaces(), t!("Namespaces", "命名空间")),
        (true, Link::tokens(), t!("API tokens", "API 令牌")),
        (true, Link::audit(), t!("Audit trail", "审计日志")),
        (is_member, Link::files(), t!("Import and export", "导入与导出")),
        (is_member, Link::cluster(), t!("Cluster", "集群")),
    ];
    pages.into_iter().filter_map(|(is_open, to, name)| is_open.then_some((to, name))).collect()
}

fn choices(class: &'static str, pages: Vec<(Link, &'static str)>) -> Vec<AnyView> {
    pages.into_iter().map(|(to, name)| choice(class, &to, to.section() == here().section(), name)).collect()
}

fn settings_menu() -> AnyView {
    let label = (Icon::SLIDERS.view(), span("wordy", t!("Settings", "设置"))).into_any();
    menu("button quiet", label, vec![(|| choices("", settings())).into_any()])
}

fn account() -> AnyView {
    let user = viewer().read_value().user.clone();
    let password = || link("", &here().dialog(Command::ChangePassword, ""), t!("Change password", "修改密码"));
    let sign_out = view! {
        <form method="post">{hidden(Command::FIELD, Command::SignOut)} <button>{t!("Sign out", "退出登录")}</button></form>
    };
    let label = (Icon::USER.view(), span("wordy user", user)).into_any();
    menu("button quiet", label, vec![preferences(), password.into_any(), sign_out.into_any()])
}

/// The server keeps both in cookies and renders with them, so this form always loads the page again.
pub fn preferences() -> AnyView {
    let option = |name: &'static str, value: &'static str, current: bool, words: &'static str| {
        view! { <button name=name value=value aria-pressed=current.to_string()>{words}</button> }
    };
    let languages = [(Lang::En, "English"), (Lang::Zh, "简体中文")];
    let languages = languages.map(|(it, words)| option("lang", it.as_str(), it == lang(), words));
    let themes = Theme::ALL.map(|theme| {
        let words = match theme {
            Theme::System => t!("System", "跟随系统"),
            Theme::Light => t!("Light", "浅色"),
            Theme::Dark => t!("Dark", "深色"),
        };
        option("theme", theme.as_str(), theme == viewer().read_value().theme, words)
    });
    view! {
        <form class="preferences" method="post">
            {hidden(Command::FIELD, Command::Prefer)}
            <div class="segments" role="group" aria-label=t!("Language", "语言")>{Vec::from(languages)}</div>
            <div class="segments" role="group" aria-label=t!("Theme", "主题")>{Vec::from(themes)}</div>
        </form>
    }
    .into_any()
}

pub fn broken_stream() -> AnyView {
    let broken = live().broken;
    let warning = || {
        let words = t!(
            "Live updates have stopped: the server is away, or you were signed out. Trying again…",
            "实时更新已中断：服务器不可达，或登录已失效。正在重连…"
        );
        let reload = view! { <a href=place().whole.get().href() rel="external">{t!("Reload", "刷新页面")}</a> };
        notice::warning((span("", words), reload))
    };
    view! { <div class="stream" role="status">{move || broken.get().then(warning)}</div> }.into_any()
}
