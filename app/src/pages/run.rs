//! The page of one run, live. Its content is in panels.

use fanfold_model::TaskKind;
use leptos::{html, prelude::*};
use web_sys::{Element, Event};

use super::search;
use crate::{
    Fields, Panel,
    backend::runs::job_of_run,
    panel::panel,
    remote::load,
    scope::remount,
    ui::{
        field::choices,
        filter::Filter,
        icon::Icon,
        layout::{div, title},
        names,
    },
};

/// In pixels from the end of a tail.
const SCROLLED_BACK: i32 = 8;

pub fn page(path: Fields) -> AnyView {
    let filter = Filter::of_page();
    let name = load(path.clone(), job_of_run).show(|job| title(&job));
    let summary = panel(Panel::Run, path.clone()).live().view();
    let tab = move || Some(Fields::of("tab", filter.0.read().get("tab")));
    let content = move |tab: Fields| {
        let live = |content| panel(content, path.clone()).live().view();
        let content = match tab.get("tab") {
            "logs" => (filter.view(log_controls(filter)), tail(filter, path.clone())).into_any(),
            "speed" => live(Panel::RunSpeed),
            "data" => live(Panel::RunData),
            _ => (filter.view(subtask_controls(filter)), live(Panel::RunSubtasks)).into_any(),
        };
        div("tab-content", content)
    };
    div("run", (name, summary, remount(tab, content)))
}

fn subtask_controls(filter: Filter) -> Vec<AnyView> {
    let mut controls = search::subtask_controls(filter);
    controls.push(filter.chip("cause", |_| t!("One cause", "同一失败原因").to_owned()));
    controls
}

fn log_controls(filter: Filter) -> Vec<AnyView> {
    let mut controls = search::log_controls(filter);
    let oldest = vec![("oldest".to_owned(), t!("From the start", "从头查看").to_owned())];
    controls.extend([
        filter.keep("tab"),
        filter.chip("of", |id| format!("#{}", id.rsplit('-').next().unwrap_or_default())),
        filter.any_or(
            "task",
            t!("Task", "来源"),
            t!("All tasks", "全部来源"),
            choices(TaskKind::ALL, names::task_kind),
        ),
        filter.any_or("order", t!("Order", "排序"), t!("Latest lines", "最新日志"), oldest),
    ]);
    controls
}

/// The log follows its run until the viewer scrolls back or unfolds a line.
fn tail(filter: Filter, path: Fields) -> AnyView {
    let (paused, element) = (RwSignal::new(false), NodeRef::<html::Div>::new());
    let pause = move |wanted: bool| paused.maybe_update(|paused| std::mem::replace(paused, wanted) != wanted);
    // A tail is laid out from its end, where its scroll position is 0.
    let lines = move || element.try_get_untracked()??.query_selector(".tail").ok()?;
    let follow = move || {
        _ = lines().map(|lines| lines.set_scroll_top(0));
        pause(false);
    };
    let hold = move |event: Event| {
        let Some(lines) = lines() else { return };
        let is_unfolded = event_target::<Element>(&event).has_attribute("open");
        pause(is_unfolded || lines.scroll_top() < -SCROLLED_BACK);
    };
    Effect::watch(move || filter.0.track(), move |_, _, _| follow(), false);
    view! {
        <div class="tailing" node_ref=element on:scroll:capture=hold on:toggle:capture=hold>
            {panel(Panel::RunLog, path).live_unless(paused).view()}
            <button type="button" class="button follow" hidden=move || !paused.get() on:click=move |_| follow()>
                {Icon::DOWN.view()}
                {t!("Paused. Follow the log", "已暂停，继续跟踪")}
            </button>
        </div>
    }
    .into_any()
}
