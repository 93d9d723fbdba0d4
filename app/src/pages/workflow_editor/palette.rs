//! The list that nodes are added from.

use fanfold_model::Kind;
use leptos::{prelude::*, task::spawn_local};

use super::board::Board;
use crate::{
    Fields,
    backend::workflows::step_choices,
    diagram::Step,
    ui::{
        icon::Icon,
        layout::{div, span},
    },
    words::say,
};

/// `first` is what an empty search finds.
pub fn view(board: Board, first: Vec<Step>) -> AnyView {
    let (typed, found) = (RwSignal::new(String::new()), RwSignal::new(first));
    let ask = move |asked: &String, _: Option<&String>, _| {
        let asked = asked.clone();
        spawn_local(async move {
            match step_choices(Fields::of("q", &asked)).await {
                _ if typed.try_get_untracked() != Some(asked) => {}
                Ok(steps) => found.set(steps),
                Err(fault) => board.editor.message.set(say(&fault.0.text)),
            }
        });
    };
    Effect::watch(move || typed.get(), ask, false);
    // The server's answer may still be on its way.
    let matching = Memo::new(move |_| {
        let part = typed.read().trim().to_lowercase();
        Vec::from_iter(found.get().into_iter().filter(|step| step.name.to_lowercase().contains(&part)))
    });
    let add_first = move |event: web_sys::KeyboardEvent| {
        if event.key() == "Enter" && !event.is_composing() {
            event.prevent_default();
            if let Some(step) = matching.get_untracked().first() {
                board.go_to(board.editor.add(step));
                typed.set(String::new());
            }
        }
    };
    let group = move |kind: Kind, name: &'static str| {
        let entries = Vec::from_iter(matching.get().into_iter().filter(|step| step.kind == Some(kind)));
        (!entries.is_empty())
            .then(|| (div("group", name), Vec::from_iter(entries.into_iter().map(|it| entry(board, it)))))
    };
    let approval = Step { name: t!("approval", "审批").to_owned(), ..Step::default() };
    let words = t!("Find a job to add", "查找要添加的任务");
    let input = view! {
        <input type="search" aria-label=words placeholder=words prop:value=move || typed.get()
            on:input=move |event| typed.set(event_target_value(&event)) on:keydown=add_first />
    };
    let lists = move || {
        let none = matching.read().is_empty().then(|| div("group", t!("No job matches", "没有匹配的任务")));
        (group(Kind::Job, t!("Jobs", "任务")), group(Kind::Workflow, t!("Workflows", "工作流")), none).into_any()
    };
    div("palette", (div("search", (Icon::SEARCH.view(), input)), div("entries", lists), entry(board, approval)))
}

fn entry(board: Board, step: Step) -> AnyView {
    let name = if step.kind.is_some() { step.name.clone() } else { step.kind_in_words().to_owned() };
    let (content, carried) = ((step.icon().view(), span("", name), span("aside", step.app.clone())), step.clone());
    view! {
        <div draggable="true" on:dragstart=move |_| board.carried.set_value(Some(carried.clone()))>
            <button type="button" class="entry" on:click=move |_| board.go_to(board.editor.add(&step))>{content}</button>
        </div>
    }
    .into_any()
}
