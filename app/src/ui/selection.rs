//! Ticking rows of a list, to act on them all. The ticks belong to a form that opens the action's dialog.

use fanfold_model::Role;
use leptos::{ev, form::form_data_from_event, prelude::*};
use wasm_bindgen::JsCast;
use web_sys::{HtmlInputElement, SubmitEvent};

use super::form::hidden;
use crate::{
    Command, browser,
    live::live,
    place::{here, place},
    viewer::{may, may_somewhere},
    words::counted,
};

const FORM: &str = "selection";
pub const OF_JOBS: &[Command] = &[Command::BulkEnable, Command::BulkDisable, Command::BulkRun, Command::BulkDelete];
pub const OF_RUNS: &[Command] = &[Command::BulkStop, Command::BulkRetry];

pub fn column() -> (&'static str, &'static str) {
    (t!("Select", "选择"), "pick")
}

pub fn tick(item: String, name: &str, app: &str) -> AnyView {
    if !may(Role::Operator, app) {
        return ().into_any();
    }
    let label = tf!("Select {name}", "选择 {name}");
    view! { <input type="checkbox" name="on" form=FORM value=item aria-label=label /> }.into_any()
}

/// It stands before the table, and lies over the head of the ticks' column.
pub fn tick_all() -> AnyView {
    let change = |event| set_all(event_target_checked(&event));
    let label = t!("Select all on this page", "选择本页全部");
    view! { <div class="pick-all" hidden=!may_somewhere(Role::Operator)><input type="checkbox" aria-label=label on:input=change /></div> }.into_any()
}

pub fn verb(command: Command) -> &'static str {
    match command {
        Command::BulkEnable => t!("Enable", "启用"),
        Command::BulkDisable => t!("Disable", "停用"),
        Command::BulkRun => t!("Run", "运行"),
        Command::BulkDelete => t!("Delete", "删除"),
        Command::BulkStop => t!("Stop", "停止"),
        _ => t!("Retry", "重试"),
    }
}

fn set_all(ticked: bool) {
    for input in browser::find_all(".pick input, .pick-all input") {
        input.unchecked_into::<HtmlInputElement>().set_checked(ticked);
    }
}

/// Due before the rows change, since a tick belongs to a row's place.
pub fn clear() {
    set_all(false);
    _ = web_sys::Event::new("change").map(|event| window().dispatch_event(&event));
}

/// A list must hold still while this is not 0.
pub fn count() -> usize {
    browser::find_all(".pick input:checked").len()
}

/// The actions, shown while a row is ticked.
pub fn bar(commands: &'static [Command]) -> AnyView {
    let (place, live, ticked) = (place(), live(), RwSignal::new(0));
    Effect::watch(move || (place.page.track(), live.acted.track()), |_, _, _| clear(), false);
    Effect::new(move || {
        ticked.set(count());
        browser::keep_listening(vec![window_event_listener(ev::change, move |_| ticked.set(count()))]);
    });
    let open = move |event: SubmitEvent| {
        event.prevent_default();
        let Ok(data) = form_data_from_event(&event) else { return };
        let form = browser::text_fields(&data);
        place.go(&place.page.get_untracked().with("do", form.get("do")).with("on", form.all("on")));
    };
    let filters = || Vec::from_iter(here().query.pairs().map(|(name, value)| hidden(name, value)));
    let button = |&command: &Command| view! { <button class="button" name="do" value=command.to_string()>{verb(command)}</button> };
    let is_allowed = |command: &&Command| **command != Command::BulkDelete || may_somewhere(Role::Developer);
    let words =
        move || (ticked.get() > 0).then(|| counted(ticked.get() as u64, "# selected", "# selected", "已选 # 项"));
    view! {
        <form id=FORM class="selection" on:submit=open>
            <strong role="status">{words}</strong>
            <span class="muted">{t!("Refresh is paused", "已暂停刷新")}</span>
            {filters}
            {Vec::from_iter(commands.iter().filter(is_allowed).map(button))}
            <button class="button quiet" type="reset" on:click=|_| clear()>{t!("Clear", "取消选择")}</button>
        </form>
    }
    .into_any()
}
