//! Creates, copies and edits a job or a workflow. The essentials show, and the rest folds away behind its defaults.

pub(super) mod policies;
pub(super) mod schedule;
mod work;

use fanfold_model::{Handler, Kind, Mode};
use leptos::prelude::*;

use crate::{
    Command, Fields, Link,
    backend::jobs::{JobDraft, draft_job},
    place::here,
    remote::load,
    ui::{
        field::{Field, choices, row},
        filter::Filter,
        form::Form,
        icon::Icon,
        layout::{Heading, button, div, link, section, span, submit_button},
        names, notice,
    },
};

pub fn page(path: Fields) -> AnyView {
    let (kind, filters) = (path.kind(), Filter::of_page());
    let (edit, class) = match kind {
        Kind::Job => (t!("Edit job", "编辑任务"), "narrow"),
        Kind::Workflow => (t!("Edit workflow", "编辑工作流"), "narrow whole"),
    };
    let (heading, mut back) =
        (Heading::new(if path.has("job") { edit } else { names::new(kind) }), Link::definitions(kind));
    let mut heading = heading.under(back.clone(), names::kinds(kind));
    if path.has("job") {
        back = Link::definition(kind, path.get("app"), path.get("job"));
        heading = heading.under(back.clone(), path.get("job"));
    }
    let query = if path.has("job") { path.into() } else { Signal::from(filters.of_kind(kind)) };
    // Untracked, so that a dialog over the form does not build it again and lose what was typed.
    div(class, (heading.view(), load(query, draft_job).show(move |draft| untrack(|| form(draft, &back)))))
}

fn form(draft: JobDraft, back: &Link) -> AnyView {
    if draft.applications.is_empty() {
        let register = Link::applications().dialog(Command::CreateApplication, "");
        return div(
            "panel",
            notice::empty(
                t!("Register an application first", "请先注册应用"),
                t!(
                    "A job belongs to an application, whose workers run it.",
                    "任务属于某个应用，由该应用的执行器执行。"
                ),
                button("button primary", &register, Icon::PLUS, t!("Register an application", "注册应用")),
            ),
        );
    }
    let form = Form::new(Command::SaveJob, draft.values.clone());
    if draft.values.kind() == Kind::Workflow {
        return form.view(super::workflow_editor::fields(form, draft, back));
    }
    let JobDraft { values, applications, calendars, outlook, .. } = draft;
    let is_new = !values.has("version");
    let save =
        submit_button("button primary", if is_new { t!("Create job", "创建任务") } else { t!("Save job", "保存任务") });
    form.view(vec![
        section("panel padded", t!("What runs", "执行内容"), essentials(form, applications, is_new)),
        section(
            "panel padded",
            t!("When it runs", "执行时间"),
            schedule::view(form, &calendars, outlook, is_new && !here().query.has("copy")),
        ),
        div("panel", policies::folds(form, &calendars, Kind::Job)),
        form.saving_footer(vec![link("button", back, t!("Cancel", "取消")), save]),
    ])
}

/// The application and the name.
pub(super) fn identity(form: Form, applications: &[(String, Vec<Handler>)], is_new: bool) -> Vec<Field> {
    let app = match is_new {
        true => form.select(
            "app",
            t!("Application", "应用"),
            applications.iter().map(|(name, _)| (name.clone(), name.clone())).collect(),
        ),
        false => form.text("app", t!("Application", "应用")).readonly(true),
    };
    vec![app, form.text("name", t!("Name", "名称")).readonly(!is_new)]
}

fn essentials(form: Form, applications: Vec<(String, Vec<Handler>)>, is_new: bool) -> AnyView {
    let identity = identity(form, &applications, is_new);
    let announced = Memo::new(move |_| {
        let chosen = applications.iter().find(|(name, _)| *name == form.get("app"));
        chosen.map(|(_, handlers)| handlers.clone()).unwrap_or_default()
    });
    let handler = Memo::new(move |_| form.get("handler"));
    let preset_mode = move |name: &String, before: Option<&String>, _| {
        let known = announced.get_untracked().into_iter().find(|handler| handler.name == name.trim());
        known.filter(|_| before != Some(name)).map(|handler| form.set("mode", handler.kind.as_str()))
    };
    Effect::watch(move || handler.get(), preset_mode, false);

    let shards = t!(
        "A count, or numbered parameters such as 0=Beijing,1=Shanghai.",
        "分片数量，或带序号的分片参数，例如 0=Beijing,1=Shanghai。"
    );
    let params = t!("JSON. Plain text is passed as a string.", "JSON 格式；普通文本将作为字符串传入。");
    (
        row(identity),
        work::choice(form),
        div(
            "work when-handler",
            (row(vec![form.text("handler", t!("Handler", "处理器"))]), move || {
                handler_choices(form, announced.get(), &handler.get())
            }),
        ),
        row(vec![form.radios("mode", t!("Mode", "模式"), choices(Mode::ALL, names::mode))]),
        div("hint under", move || about_mode(form.get("mode").parse().unwrap_or_default())),
        div("when-sharded", row(vec![form.text("shards", t!("Shards", "分片")).hint(shards).class("full")])),
        work::script(form),
        work::http(form),
        row(vec![
            form.area("params", t!("Parameters", "参数")).hint(params),
            form.area("description", t!("Description", "描述")).class("full short"),
        ]),
    )
        .into_any()
}

fn handler_choices(form: Form, announced: Vec<Handler>, typed: &str) -> AnyView {
    if announced.is_empty() {
        let words = t!(
            "No worker of this application is connected, so type the handler’s name. Runs wait until a worker has it.",
            "该应用暂无已连接的执行器，请直接填写处理器名称；运行会等待到有执行器提供该处理器。"
        );
        return div("hint under", words);
    }
    let chip = |Handler { name, .. }: Handler| {
        let (pressed, label) = ((name == typed).to_string(), name.clone());
        view! { <button type="button" class="chip" aria-pressed=pressed on:click=move |_| form.set("handler", &name)>{label}</button> }
    };
    let chips = announced.into_iter().map(chip).collect_view();
    div("chips under", (span("hint", t!("Handlers of the connected workers:", "已连接执行器提供的处理器：")), chips))
}

fn about_mode(mode: Mode) -> &'static str {
    match mode {
        Mode::Single => t!("One task on one worker.", "在一个执行器上执行一次。"),
        Mode::Broadcast => t!("Once on every connected worker.", "在每个已连接的执行器上各执行一次。"),
        Mode::Sharded => t!("A fixed set of shards, spread over the workers.", "按固定的分片分发到各执行器。"),
        Mode::Map => {
            t!("The handler maps subtasks, which spread over the workers.", "处理器拆分出子任务，分发到各执行器。")
        }
        Mode::MapReduce => t!(
            "The handler maps subtasks, and its reduce combines their results.",
            "处理器拆分出子任务，全部结束后汇总 (Reduce) 其结果。"
        ),
    }
}
