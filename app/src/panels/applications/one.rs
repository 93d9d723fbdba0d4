//! One application and its connected workers.

use fanfold_model::{Application, BuiltIn, Kind, Problem, Role, Worker};
use fanfold_service::Api;
use leptos::prelude::*;

use super::keys::{old_key, snippets};
use crate::{
    Command, Fields, Link,
    place::here,
    ui::{
        form::lone_button,
        icon::Icon,
        layout::{Heading, button, chips, div, facts, link, section, span},
        names, notice,
        status::{Status, gauge},
        time, work,
    },
    viewer::may,
    words::grouped,
};

pub async fn page(api: Api, query: Fields) -> Result<AnyView, Problem> {
    let app = query.get("app");
    let (application, workers, key) = (api.application(app).await?, api.workers(app).await?, api.old_key(app).await?);
    let workers = if workers.is_empty() {
        let why = t!(
            "Start one with the application’s key, and it appears here at once. If the key is lost, replace it.",
            "使用应用密钥启动执行器后，它会立即显示在这里。密钥遗失时请更换密钥。"
        );
        div("panel", notice::empty(t!("No worker is connected", "没有已连接的执行器"), why, snippets("KEY")))
    } else {
        div("cards", workers.into_iter().map(|worker| card(app, worker)).collect::<Vec<_>>())
    };
    Ok((heading(&application), old_key(app, key), summary(&application), section("", t!("Workers", "执行器"), workers))
        .into_any())
}

fn heading(Application { name, .. }: &Application) -> AnyView {
    let heading = Heading::new(name).under(Link::applications(), t!("Applications", "应用"));
    if !may(Role::Developer, name) {
        return heading.view();
    }
    heading
        .actions(vec![
            button(
                "button primary",
                &Link::new_definition(Kind::Job).with("app", name),
                Icon::PLUS,
                t!("New job", "新建任务"),
            ),
            button(
                "button",
                &here().dialog(Command::LimitApplication, name),
                Icon::SLIDERS,
                t!("Limit runs", "限制运行数"),
            ),
            button("button", &here().dialog(Command::ReplaceKey, name), Icon::RETRY, t!("Replace key", "更换密钥")),
        ])
        .view()
}

fn summary(application: &Application) -> AnyView {
    let name = &application.name;
    facts(
        "facts figures panel padded",
        vec![
            (t!("Workers", "执行器"), grouped(application.workers).into_any()),
            (t!("Jobs", "任务"), link("", &Link::jobs().with("app", name), grouped(application.jobs))),
            (
                t!("Live runs", "进行中的运行"),
                link("", &Link::runs().with("app", name), grouped(application.live_runs)),
            ),
            (t!("Limit of runs at once", "同时运行上限"), super::limit(application)),
        ],
    )
}

fn card(app: &str, Worker { id, info, load, busy, draining, connected_at }: Worker) -> AnyView {
    let (status, action) = match draining {
        true => (Status::new("retrying", Icon::PAUSED, t!("Draining", "排空中")), t!("Take tasks again", "恢复接收")),
        false => (Status::new("succeeded", Icon::SUCCEEDED, t!("Connected", "已连接")), t!("Drain", "排空")),
    };
    let about = t!(
        "A draining worker finishes what it has and gets nothing new",
        "排空中的执行器会完成手头的工作，但不再接收新的"
    );
    let values = Fields::of("on", app).with("worker", &id).with_flag("draining", !draining);
    let drain = lone_button(
        Command::Drain,
        &values,
        view! { <button class="button small" title=about>{action}</button> }.into_any(),
    );
    let percent = |used: u8| div("meter", (gauge(used.into(), 100), span("", format!("{used}%"))));
    let meters = facts(
        "facts meters",
        vec![
            (
                t!("Slots", "槽位"),
                div("meter", (gauge(busy, info.slots), span("", format!("{busy} / {}", info.slots)))),
            ),
            ("CPU", percent(load.cpu)),
            (t!("Memory", "内存"), percent(load.memory)),
            (t!("Disk", "磁盘"), percent(load.disk)),
        ],
    );
    let handlers = info.handlers.into_iter().map(|handler| {
        let kind = BuiltIn::named(&handler.name).is_none().then(|| span("aside", names::mode(handler.kind)));
        span("chip", (work::handler(&handler.name), kind))
    });
    let labels = info.labels.iter().map(|(key, value)| span("chip", format!("{key}={value}")));

    let details = facts(
        "facts rows",
        vec![
            (t!("Handlers", "处理器"), chips(handlers.collect())),
            (t!("Labels", "标签"), chips(labels.collect())),
            (t!("Version", "版本"), (info.version, span("aside", info.sdk)).into_any()),
            (t!("Host", "主机"), (info.host, span("aside", format!("pid {}", info.pid))).into_any()),
            (t!("Connected", "连接时间"), time::when(connected_at)),
        ],
    );
    view! {
        <article class="panel padded" data-key=id.clone()>
            <div class="card-head"><h3>{info.name} {span("aside", format!("#{id}"))}</h3> {status.view()} {may(Role::Operator, app).then_some(drain)}</div>
            {meters}
            {details}
        </article>
    }
    .into_any()
}
