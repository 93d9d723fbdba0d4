//! Until the first run: three steps, each of which follows by itself from what the server sees.

use fanfold_model::{Application, BuiltIn, Handler, IssuedKey, Kind, Mode, Problem, Role, Worker, check_name};
use fanfold_service::Api;
use leptos::prelude::*;

use crate::{
    Command, Done, Fields, Link,
    panels::applications::{dialogs, keys::snippets},
    place::here,
    ui::{
        form::{Form, lone_button},
        icon::Icon,
        layout::{Heading, button, div, link, paragraph, span, submit_button},
        names, notice,
        status::Status,
    },
    viewer::{may, may_in_namespace},
    words::counted,
};

const OFFERED_HANDLERS: usize = 12;

pub async fn guide(api: &Api) -> Result<AnyView, Problem> {
    let mut applications = api.applications().await?;
    applications.sort_by_key(|application| (application.workers == 0, application.created_at));
    let application = applications.first();
    let workers = match application {
        Some(application) => api.workers(&application.name).await?,
        None => Vec::new(),
    };
    if !application.map_or_else(|| may_in_namespace(Role::Developer), |it| may(Role::Developer, &it.name)) {
        let why = t!(
            "Runs appear here once a developer has set up a job in an application that you can see.",
            "开发者在你有权查看的应用中创建任务后，运行情况会显示在这里。"
        );
        let empty = notice::empty(t!("No runs yet", "还没有运行记录"), why, ());
        return Ok((Heading::new(t!("Overview", "总览")).view(), div("panel", empty)).into_any());
    }
    let form = Form::new(Command::CreateApplication, Fields::default());
    let served = application.filter(|_| !workers.is_empty());
    let connected =
        counted(workers.len() as u64, "# worker is connected", "# workers are connected", "已连接 # 个执行器");
    let steps = [
        (
            t!("Register an application", "注册应用"),
            application.map(|it| it.name.clone()),
            application.is_none().then(|| register(form)),
        ),
        (
            t!("Connect a worker", "连接执行器"),
            served.map(|_| connected),
            application.filter(|_| served.is_none()).map(|it| connect(it, form)),
        ),
        (t!("Start the first run", "发起第一次运行"), None, served.map(|it| first_run(&it.name, &workers))),
    ];
    let about = t!(
        "Three steps lead to the first run. After that, this page shows what needs attention.",
        "三步即可完成第一次运行。之后，这里会显示需要关注的事项。"
    );
    let steps = view! { <ol class="panel first-steps">{Vec::from(steps.map(step))}</ol> };
    Ok(div(
        "narrow",
        (Heading::new(t!("Welcome to Fanfold", "欢迎使用 Fanfold")).view(), div("description", about), steps),
    ))
}

/// Its name, what came of it if it is done, and what to do if it is the present one.
fn step((name, outcome, content): (&'static str, Option<String>, Option<AnyView>)) -> AnyView {
    let current = content.is_some().then_some("step");
    let outcome = outcome.map(|words| span("status succeeded", (Icon::SUCCEEDED.view(), words)));
    view! {
        <li aria-current=current>
            <div class="card-head"><h2>{name}</h2> {span("", outcome)}</div>
            {content}
        </li>
    }
    .into_any()
}

fn register(form: Form) -> AnyView {
    form.view(vec![
        dialogs::name(form).view(),
        form.footer(vec![submit_button("button primary", t!("Register", "注册"))]),
    ])
}

fn connect(application: &Application, registered: Form) -> AnyView {
    let how = match registered.done() {
        Some(Done::Key(IssuedKey { worker_key, .. })) => {
            let once = t!(
                "These hold the worker key, which is shown only this once.",
                "以下内容包含执行器密钥，它只显示这一次。"
            );
            (notice::warning(once), snippets(&worker_key)).into_any()
        }
        _ => {
            let lost = t!("Put the application’s key in place of KEY.", "请把 KEY 换成该应用的密钥。");
            let replace = here().dialog(Command::ReplaceKey, &application.name);
            let replace = link("", &replace, t!("Get a new key", "获取新密钥"));
            (notice::notice("waiting", Icon::INFO, (span("", lost), replace)), snippets("KEY")).into_any()
        }
    };
    let waiting = Status::new("running", Icon::RUNNING, t!("Waiting for a worker…", "正在等待执行器连接…"));
    div("form", (how, waiting.view()))
}

fn first_run(app: &str, workers: &[Worker]) -> AnyView {
    let mut handlers = Vec::from_iter(workers.iter().flat_map(|worker| &worker.info.handlers));
    // The job takes its handler's name, and a sharded one would need more than a click.
    handlers
        .retain(|it| BuiltIn::named(&it.name).is_none() && it.kind != Mode::Sharded && check_name(&it.name).is_ok());
    handlers.sort_by_key(|handler| (handler.kind != Mode::MapReduce, &handler.name));
    handlers.dedup_by_key(|handler| &handler.name);
    let offer = |handler: &&Handler| {
        let content = (Icon::PLAY.view(), handler.name.clone(), span("aside", names::mode(handler.kind)));
        let values = Fields::of("on", format!("{app}/{}", handler.name)).with("mode", handler.kind);
        lone_button(Command::FirstRun, &values, submit_button("button", content))
    };
    let offers = (!handlers.is_empty()).then(|| {
        let what = t!(
            "Choose a handler. Fanfold makes a job of the same name, and runs it.",
            "选择一个处理器，Fanfold 会创建同名任务并立即运行。"
        );
        (paragraph(what), div("actions", Vec::from_iter(handlers.iter().take(OFFERED_HANDLERS).map(offer))))
    });
    let own = Link::new_definition(Kind::Job).with("app", app);
    let own =
        button("button", &own, Icon::PLUS, t!("Set up a job with parameters and a schedule", "创建带参数和调度的任务"));
    div("form", (offers, div("actions", own)))
}
