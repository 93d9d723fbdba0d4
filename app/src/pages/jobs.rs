//! The list of jobs, or of workflows.

use fanfold_model::{Kind, Page, Role};
use leptos::prelude::*;

use crate::{
    Command, Fields, Link,
    backend::jobs::{JobRow, job_list},
    place::here,
    remote::load,
    ui::{
        filter::Filter,
        form::lone_button,
        icon::Icon,
        layout::{Heading, button, div, link, pager, span, table},
        names, notice, selection,
        status::Status,
        time,
    },
    viewer::{may, may_somewhere},
    words::say,
};

pub fn page(path: Fields) -> AnyView {
    let (kind, filter) = (path.kind(), Filter::of_page());
    let search = match kind {
        Kind::Job => filter.search("q", t!("Search jobs", "搜索任务"), t!("Part of a job’s name", "任务名称中的文字")),
        Kind::Workflow => filter.search(
            "q",
            t!("Search workflows", "搜索工作流"),
            t!("Part of a workflow’s name", "工作流名称中的文字"),
        ),
    };
    let controls = filter.view(vec![search, filter.scope(None)]);
    let history =
        move || (kind == Kind::Workflow).then(|| link("button", &Link::history(kind), t!("Run history", "运行记录")));
    let heading = Heading::new(names::kinds(kind)).actions(vec![history.into_any(), (move || new(kind)).into_any()]);
    let hold = |shown: &Page<JobRow>, update| if selection::count() > 0 { shown.clone() } else { update };
    let list = load(filter.of_kind(kind), job_list).settled_by(hold).live().show(move |page| rows(kind, page));
    (heading.view(), controls, div("panel list", list), selection::bar(selection::OF_JOBS)).into_any()
}

fn new(kind: Kind) -> AnyView {
    let to = Link::new_definition(kind).with("app", here().query.get("app"));
    may_somewhere(Role::Developer).then(|| button("button primary", &to, Icon::PLUS, names::new(kind))).into_any()
}

fn no_jobs() -> AnyView {
    let why = t!("The search looks at the names of jobs.", "搜索仅匹配任务名称。");
    let what_it_is = t!(
        "A job names a handler of your workers, with its parameters and its schedule.",
        "任务用于指定执行器中的处理器，以及它的参数和调度。"
    );
    notice::no_match(t!("No job matches", "没有匹配的任务"), why)
        .unwrap_or_else(|| notice::empty(t!("No jobs yet", "还没有任务"), what_it_is, new(Kind::Job)))
}

fn no_workflows() -> AnyView {
    let why = t!("The search looks at the names of workflows.", "搜索仅匹配工作流名称。");
    let what_it_is = t!(
        "A workflow runs jobs in order, and hands each the results of those before it.",
        "工作流按顺序执行多个任务，并把上游的结果传给下游。"
    );
    notice::no_match(t!("No workflow matches", "没有匹配的工作流"), why)
        .unwrap_or_else(|| notice::empty(t!("No workflows yet", "还没有工作流"), what_it_is, new(Kind::Workflow)))
}

fn rows(kind: Kind, page: Page<JobRow>) -> AnyView {
    if page.items.is_empty() {
        return if kind == Kind::Job { no_jobs() } else { no_workflows() };
    }
    let columns = [
        selection::column(),
        (t!("Enabled", "启用"), ""),
        (names::kind(kind), "name"),
        (if kind == Kind::Job { t!("Mode", "模式") } else { t!("Nodes", "节点") }, "wider muted"),
        (t!("Schedule", "调度"), "wide rest"),
        (t!("Next run", "下次运行"), "wide"),
        (t!("Last run", "上次运行"), "wide"),
        (t!("Actions", "操作"), "number"),
    ];
    let pager = pager(&page);
    (selection::tick_all(), table(&columns, page.items.iter().map(row)), pager).into_any()
}

fn row(job: &JobRow) -> Vec<AnyView> {
    let warning = |words| Status::new("retrying tag", Icon::WARNING, words).view();
    let no_worker = lacks_a_worker(job).then(|| warning(t!("No worker", "无可用执行器")));
    let running_out = job.running_out.is_some().then(|| warning(t!("Calendar runs out", "日历即将到期")));
    let last_run = job.status.last_run.as_ref().map(|run| {
        link(
            "plain",
            &if job.kind == Kind::Job { Link::run_in(run.id, job.mode) } else { Link::run_of(job.kind, run.id) },
            (Status::of_run(run.state).view(), span("aside", time::when(run.created_at))),
        )
    });
    vec![
        selection::tick(format!("{}/{}", job.app, job.name), &job.name, &job.app),
        enable_switch(job),
        (
            link("row-link", &Link::definition(job.kind, &job.app, &job.name), job.name.clone()),
            span("aside", job.app.clone()),
            no_worker,
        )
            .into_any(),
        if job.kind == Kind::Job { names::mode(job.mode).into_any() } else { names::nodes(job.nodes).into_any() },
        (running_out, schedule(job)).into_any(),
        job.status.next_run_at.map(time::when).into_any(),
        last_run.into_any(),
        run_now("button small", job),
    ]
}

pub fn lacks_a_worker(job: &JobRow) -> bool {
    job.kind == Kind::Job && job.status.workers == 0
}

pub fn schedule(job: &JobRow) -> AnyView {
    match &job.status.schedule_in_words {
        Some(words) => span(if job.enabled { "" } else { "muted" }, say(words)),
        None => span("muted", t!("Manual only", "仅手动运行")),
    }
}

pub fn path_of(job: &JobRow) -> String {
    format!("{}/{}", job.app, job.kind.key(&job.name).unwrap_or_default())
}

pub fn run_now(class: &'static str, job: &JobRow) -> AnyView {
    let dialog = here().dialog(Command::Trigger, path_of(job));
    may(Role::Operator, &job.app).then(|| button(class, &dialog, Icon::PLAY, t!("Run now", "立即运行"))).into_any()
}

pub fn enable_switch(job: &JobRow) -> AnyView {
    let name = &job.name;
    let label = tf!("Schedule of {name}", "{name} 的调度");
    let fixed = !may(Role::Operator, &job.app);
    let switch = view! { <button class="switch" role="switch" aria-checked=job.enabled.to_string() aria-label=label disabled=fixed></button> };
    lone_button(
        Command::EnableJob,
        &Fields::of("on", path_of(job)).with_flag("enabled", !job.enabled),
        switch.into_any(),
    )
}
