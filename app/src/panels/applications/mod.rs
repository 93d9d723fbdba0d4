//! The list of applications.

pub mod dialogs;
pub mod keys;
pub mod one;

use fanfold_model::{Application, Problem, Role};
use fanfold_service::Api;
use leptos::prelude::*;

use crate::{
    Command, Fields, Link,
    ui::{
        icon::Icon,
        layout::{Heading, button, div, link, span, table},
        notice,
        status::Status,
        time,
    },
    viewer::may_in_namespace,
    words::grouped,
};

pub async fn list(api: Api, _: Fields) -> Result<AnyView, Problem> {
    let applications = api.applications().await?;
    let heading = Heading::new(t!("Applications", "应用")).actions(vec![register()]);
    Ok((heading.view(), div("panel list", rows(applications))).into_any())
}

fn register() -> AnyView {
    let dialog = Link::applications().dialog(Command::CreateApplication, "");
    let register = || button("button primary", &dialog, Icon::PLUS, t!("Register an application", "注册应用"));
    may_in_namespace(Role::Developer).then(register).into_any()
}

fn rows(applications: Vec<Application>) -> AnyView {
    if applications.is_empty() {
        let why = t!(
            "An application is one of your services. Register it to get the key that its workers connect with.",
            "应用对应你的一个服务。注册后即可获得供执行器连接的密钥。"
        );
        return notice::empty(t!("No applications yet", "还没有应用"), why, register());
    }
    let columns = [
        (t!("Application", "应用"), "name"),
        (t!("Workers", "执行器"), "number"),
        (t!("Jobs", "任务"), "number"),
        (t!("Live runs", "进行中的运行"), "wide number"),
        (t!("Limit of runs at once", "同时运行上限"), "wide number"),
        (t!("Registered", "注册时间"), "wide number rest"),
    ];
    table(&columns, applications.into_iter().map(row))
}

fn row(application: Application) -> Vec<AnyView> {
    let workers = match application.workers {
        0 => Status::new("retrying", Icon::WARNING, t!("None connected", "未连接")).view(),
        workers => grouped(workers).into_any(),
    };
    vec![
        link("row-link", &Link::application(&application.name), application.name.clone()),
        workers,
        grouped(application.jobs).into_any(),
        grouped(application.live_runs).into_any(),
        limit(&application),
        time::when(application.created_at),
    ]
}

fn limit(application: &Application) -> AnyView {
    application.max_runs.map_or_else(|| span("muted", t!("No limit", "不限")), |limit| grouped(limit).into_any())
}
