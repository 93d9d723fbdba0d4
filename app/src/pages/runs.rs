//! The history of runs, or of workflow runs.

use fanfold_model::{Kind, Page, RunState};
use leptos::prelude::*;

use crate::{
    Fields, Link, aiming,
    backend::runs::{History, RunRow, run_history},
    place::here,
    remote::load,
    ui::{
        filter::Filter,
        icon::Icon,
        layout::{Heading, choice, div, link, pager, span},
        names, notice, retention, run_table, selection,
        status::Status,
    },
    words::total,
};

pub fn page(path: Fields) -> AnyView {
    let (kind, filter) = (path.kind(), Filter::of_page());
    let controls = filter.view(vec![
        filter.keep("state"),
        filter.scope(Some(kind)),
        filter.period(),
        filter.chip("business_date", |date| tf!("Business date {date}", "业务日期 {date}")),
        filter.checkbox("hide_succeeded", t!("Hide successful runs", "隐藏成功的运行")),
    ]);
    let history = load(filter.of_kind(kind), run_history).settled_by(hold_rows).live_from(|query, shown| {
        query.with_some("shown_until", shown.page.items.iter().map(|run| run.created_at.timestamp_millis()).max())
    });
    let reload = history.reloader();
    let history = history.show(move |History { page, counts, newer }| {
        (rail(&counts), div("panel list", (newer_button(newer, reload), rows(kind, page)))).into_any()
    });
    let mut heading = Heading::new(t!("Runs", "运行"));
    if kind == Kind::Workflow {
        heading = heading.under(Link::definitions(kind), names::kinds(kind));
    }
    div("with-rail", (heading.view(), controls, history, selection::bar(selection::OF_RUNS)))
}

/// Nothing moves while rows are ticked. Under the pointer rows still change their state, but none comes or goes.
fn hold_rows(shown: &History, update: History) -> History {
    let is_shown = |run: &&RunRow| shown.page.items.iter().any(|it| it.id == run.id);
    let unseen = update.page.items.iter().filter(|run| !is_shown(run)).count();
    let moves = unseen > 0 || update.page.items.len() != shown.page.items.len();
    if selection::count() > 0 || moves && aiming::rests_on("main tbody") {
        return History { page: shown.page.clone(), newer: update.newer.map(|newer| newer + unseen as u64), ..update };
    }
    update
}

/// The counts by state, which are also the filter.
fn rail(counts: &[(RunState, Option<u64>)]) -> AnyView {
    let here = here();
    let entry = |state: &str, label: AnyView, count: Option<u64>| {
        let class = if count == Some(0) { "none" } else { "" };
        choice(
            class,
            &here.clone().filter("state", state),
            here.query.get("state") == state,
            (label, span("number", total(count))),
        )
    };
    let all = entry("", t!("All runs", "全部运行").into_any(), counts.iter().map(|(_, count)| *count).sum());
    let of_state = |&state: &RunState| {
        let count = counts.iter().find(|(known, _)| *known == state).map_or(Some(0), |(_, count)| *count);
        entry(state.as_str(), Status::of_run(state).view(), count)
    };
    let states: Vec<_> = RunState::ALL.iter().map(of_state).collect();
    view! { <nav class="rail" aria-label=t!("Runs by state", "按状态筛选运行")>{all} {states}</nav> }.into_any()
}

fn newer_button(newer: Option<u64>, reload: Callback<()>) -> AnyView {
    let count = total(newer);
    let words = tf!("{count} new", "{count} 条新运行");
    let show = move |_| {
        selection::clear();
        reload.run(());
    };
    let button = view! { <button class="button primary small" on:click=show>{Icon::UP.view()} {words}</button> };
    view! { <div class="newer" role="status">{(newer != Some(0)).then_some(button)}</div> }.into_any()
}

fn rows(kind: Kind, page: Page<RunRow>) -> AnyView {
    if !page.items.is_empty() {
        let pager = pager(&page);
        let end = page.next.is_none().then(retention::of_runs);
        return (selection::tick_all(), run_table::view(kind, page.items, false), pager, end).into_any();
    }
    let why = t!("Runs appear here as soon as one fits the filters.", "一旦有符合筛选条件的运行，就会显示在这里。");
    notice::no_match(t!("No run matches", "没有匹配的运行"), why).unwrap_or_else(|| {
        let (why, next) = match kind {
            Kind::Job => (
                t!("A job runs on its schedule, or when you run it by hand.", "任务会按调度自动运行，也可以手动运行。"),
                t!("Go to the jobs", "前往任务列表"),
            ),
            Kind::Workflow => (
                t!(
                    "A workflow runs on its schedule, or when you run it by hand.",
                    "工作流会按调度自动运行，也可以手动运行。"
                ),
                t!("Go to the workflows", "前往工作流列表"),
            ),
        };
        notice::empty(t!("No runs yet", "还没有运行记录"), why, link("button primary", &Link::definitions(kind), next))
    })
}
