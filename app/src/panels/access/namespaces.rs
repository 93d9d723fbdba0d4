//! The namespaces in which the viewer has a role, as a page and as the top bar's switcher.

use fanfold_model::{DEFAULT_NAMESPACE, Namespace, Problem, Role};
use fanfold_service::Api;
use leptos::prelude::*;

use super::role_chip;
use crate::{
    Command, Fields, Link,
    place::here,
    ui::{
        dialog::{buttons, confirm},
        form::Form,
        icon::Icon,
        layout::{Heading, button, div, link, menu, span, table},
        notice,
    },
    words::grouped,
};

pub async fn page(api: Api, _: Fields) -> Result<AnyView, Problem> {
    let (namespaces, is_admin) = (api.namespaces().await?, api.rights().is_installation_admin());
    let add = is_admin.then(|| {
        button(
            "button primary",
            &here().dialog(Command::CreateNamespace, ""),
            Icon::PLUS,
            t!("New namespace", "新建命名空间"),
        )
    });
    let heading = Heading::new(t!("Namespaces", "命名空间")).actions(Vec::from_iter(add)).view();
    if namespaces.is_empty() {
        let (user, why) = (
            api.user(),
            t!(
                "Ask the admin of your team’s namespace for one. It appears here at once.",
                "请联系你所在团队命名空间的管理员为你分配角色，分配后会立即显示在这里。"
            ),
        );
        let name = span("muted", tf!("Your user name is {user}.", "你的用户名是 {user}。"));
        return Ok((heading, div("panel", notice::empty(t!("You have no role yet", "你还没有任何角色"), why, name)))
            .into_any());
    }
    let columns = [
        (t!("Namespace", "命名空间"), "name"),
        (t!("Your role", "你的角色"), "wide rest"),
        (t!("Applications", "应用"), "wide number"),
        (t!("Actions", "操作"), "number"),
    ];
    let row = |Namespace { name, applications, role }: Namespace| {
        let is_spare = is_admin && applications == 0 && ![DEFAULT_NAMESPACE, api.namespace()].contains(&name.as_str());
        let delete = is_spare
            .then(|| link("button small", &here().dialog(Command::DeleteNamespace, &name), t!("Delete", "删除")));
        let members = (role == Role::Admin)
            .then(|| enter("button small", Link::members(), &name, false, t!("Members", "成员").into_any()));
        let this = (name == api.namespace()).then(|| span("aside", t!("you are here", "当前")));
        vec![
            (enter("", Link::overview(), &name, false, name.clone().into_any()), this).into_any(),
            role_chip(role),
            grouped(applications).into_any(),
            div("row-actions", (delete, members)),
        ]
    };
    Ok((heading, div("panel list", table(&columns, namespaces.into_iter().map(row)))).into_any())
}

/// Nothing, for one who has nowhere else to go.
pub async fn switcher(api: Api, _: Fields) -> Result<AnyView, Problem> {
    let (namespaces, current) = (api.namespaces().await?, api.namespace());
    if namespaces.iter().all(|namespace| namespace.name == DEFAULT_NAMESPACE) {
        return Ok(().into_any());
    }
    let item = |Namespace { name, .. }: Namespace| {
        enter("", Link::overview(), &name, name == current, name.clone().into_any())
    };
    let all = link("all", &Link::namespaces(), t!("All namespaces", "全部命名空间"));
    let label = (span("unseen", t!("Namespace: ", "命名空间：")), span("namespace", current.to_owned()));
    Ok(div("switcher", menu("button", label.into_any(), namespaces.into_iter().map(item).chain([all]).collect())))
}

/// The page loads afresh, since the namespace is part of all that it has read.
fn enter(class: &'static str, to: Link, namespace: &str, is_current: bool, content: AnyView) -> AnyView {
    let (href, current) = (to.href_in(namespace), is_current.then_some("true"));
    view! { <a class=class href=href rel="external" aria-current=current>{content}</a> }.into_any()
}

pub fn create() -> AnyView {
    let form = Form::new(Command::CreateNamespace, Fields::default());
    let hint = t!(
        "A team or an environment, such as payments or staging. It has its own applications, calendars and members.",
        "对应一个团队或环境，例如 payments 或 staging，拥有独立的应用、日历和成员。"
    );
    form.view(vec![
        form.text("name", t!("Name", "名称")).hint(hint).autofocus().view(),
        buttons(form, t!("Create namespace", "创建命名空间")),
    ])
}

pub fn delete(query: Fields) -> AnyView {
    let what =
        t!("All that belongs to it goes too, such as its roles and calendars.", "其中的角色、日历等内容将一并删除。");
    confirm(Command::DeleteNamespace, query, what, t!("Delete namespace", "删除命名空间"))
}
