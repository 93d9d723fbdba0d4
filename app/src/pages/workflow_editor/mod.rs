//! Draws a workflow. The graph travels as one field of a form whose other fields are those of a job.

mod board;
mod edits;
mod inspector;
mod palette;

use fanfold_model::{Kind, Problem};
use leptos::prelude::*;

use self::{board::Board, edits::Editor};
use super::job_form::{identity, policies, schedule};
use crate::{
    Link,
    backend::jobs::JobDraft,
    browser,
    diagram::Step,
    leaving,
    place::here,
    ui::{
        field::row,
        form::{Form, hidden},
        layout::{div, link, section, submit_button},
        notice,
    },
};

pub fn fields(form: Form, draft: JobDraft, back: &Link) -> Vec<AnyView> {
    let JobDraft { values, applications, calendars, outlook, steps, choices } = draft;
    let (is_new, saved, editor) = (!values.has("version"), StoredValue::new(steps.clone()), Editor::new(steps));
    let is_typed_in = StoredValue::new(false);
    leaving::ask_first(Signal::derive(move || is_typed_in.get_value() || *editor.steps.read() != *saved.read_value()));
    let note_typing = move |event: web_sys::Event| {
        if event_target::<web_sys::Element>(&event).has_attribute("name") {
            is_typed_in.set_value(true);
        }
    };

    let params = t!("JSON. Every node and every condition sees them.", "JSON 格式；所有节点和条件都能读取。");
    let about = row(vec![
        form.area("params", t!("Parameters", "参数")).hint(params),
        form.area("description", t!("Description", "描述")).class("full short"),
    ]);
    let when = schedule::view(form, &calendars, outlook, is_new && !here().query.has("copy"));
    let content = (
        row(identity(form, &applications, is_new)),
        graph(form, editor, choices),
        section("panel padded", t!("When it runs", "执行时间"), when),
        section("panel padded", t!("Parameters and description", "参数与描述"), about),
        div("panel", policies::folds(form, &calendars, Kind::Workflow)),
    );
    let save = if is_new { t!("Create workflow", "创建工作流") } else { t!("Save workflow", "保存工作流") };
    vec![
        form.keep("kind"),
        view! { <div class="workflow-form" on:input=note_typing>{content}</div> }.into_any(),
        form.saving_footer(vec![link("button", back, t!("Cancel", "取消")), submit_button("button primary", save)]),
    ]
}

fn graph(form: Form, editor: Editor, choices: Vec<Step>) -> AnyView {
    let problem = form.problem_of("nodes");
    let board = Board::new(editor, Signal::derive(move || blamed_node(&problem.get()?)));
    let show_blamed = move |_: &(), _: Option<&()>, _| {
        if problem.read_untracked().is_some() {
            browser::scroll_to(".workflow-form");
        }
        board.blamed.get_untracked().map(|node| board.go_to(node))
    };
    Effect::watch(move || form.outcome.track(), show_blamed, false);
    // A refusal names a node by its place, which a change may give to another.
    let forget = move |_: &(), _: Option<&()>, _| problem.get_untracked().map(|_| form.outcome.set(None));
    Effect::watch(move || editor.steps.track(), forget, false);

    let refusal = move || problem.get().map(|problem| notice::problem(&Problem { field: None, ..problem }));
    let needs_scripts = t!("Drawing needs the console’s scripts.", "绘制流程图需要加载控制台脚本。");
    let parts = (
        move || hidden("nodes", serde_json::to_string(&*editor.steps.read()).unwrap_or_default()),
        palette::view(board, choices),
        board.view(),
        inspector::view(board, refusal),
    );
    (div("without-scripts", notice::warning(needs_scripts)), div("panel editor", parts)).into_any()
}

/// The place in a field such as `nodes[3].when`.
fn blamed_node(problem: &Problem) -> Option<usize> {
    problem.field.as_ref()?.split(['[', ']']).nth(1)?.parse().ok()
}
