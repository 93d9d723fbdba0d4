//! The one dialog that runs in the browser, since typing takes its preview away.

use chrono::Datelike;
use fanfold_model::{BackfillDate, Kind, LeftOut};
use leptos::prelude::*;

use crate::{
    Command, Done, Fields,
    ui::{
        dialog::cancel,
        field::row,
        form::Form,
        layout::{paragraph, span, submit_button},
        time,
    },
    words::counted,
};

pub fn form(query: Fields) -> AnyView {
    let (kind, _) = Kind::of(query.get("on").rsplit('/').next().unwrap_or_default());
    let form = Form::new(Command::Backfill, query);
    let dates = move || match form.done() {
        Some(Done::Dates(dates)) => Some(dates),
        _ => None,
    };
    let start = move || {
        let runs = dates()?.iter().filter(|date| date.left_out.is_none()).count() as u64;
        let words = counted(runs, "Start # run", "Start # runs", "启动 # 次运行");
        (runs > 0).then(|| view! { <button class="button primary" name="start" value="on">{words}</button> })
    };
    let options = form.fold(
        t!("Options", "更多选项"),
        t!("Order, holidays, failures, parameters", "顺序、节假日、失败处理、参数"),
        vec![
            form.checkbox("newest_first", t!("Newest date first", "从最近的日期开始")),
            form.checkbox("include_holidays", t!("Include holidays", "包含节假日")),
            form.checkbox("include_succeeded", t!("Include dates that have succeeded", "包含已成功的日期")),
            form.checkbox("continue_after_failure", t!("Go on after a failure", "失败后继续")),
            form.text("parallel", t!("Dates at once", "同时补数的日期数")).placeholder("1").class("full"),
            form.run_params(kind),
        ],
    );
    form.view(vec![
        paragraph(t!(
            "One run for each business date, oldest first and one at a time. It stops at a failure.",
            "每个业务日期运行一次，默认从最早的日期开始逐个执行，遇到失败即停止。"
        )),
        row(vec![
            form.input("date", "from", t!("First date", "起始日期")).autofocus(),
            form.input("date", "to", t!("Last date", "截止日期")),
        ]),
        form.optional_reason(),
        options,
        view! { <div role="status">{move || dates().map(preview)}</div> }.into_any(),
        form.footer(vec![cancel(), submit_button("button", t!("Preview", "预览")), start.into_any()]),
    ])
}

fn preview(dates: Vec<BackfillDate>) -> AnyView {
    let entry = |BackfillDate { date, left_out, .. }| {
        let fate = match left_out {
            None => span("succeeded", t!("Will run", "将运行")),
            Some(LeftOut::Holiday) => span("muted", t!("Left out: not a working day", "跳过：非工作日")),
            Some(LeftOut::Succeeded) => span("muted", t!("Left out: has succeeded", "跳过：已成功")),
            Some(LeftOut::Live) => span("muted", t!("Left out: has a live run", "跳过：已有进行中的运行")),
        };
        view! { <li>{span("", date.to_string())} {span("muted", time::weekday(date.weekday()))} {fate}</li> }
    };
    view! { <ul class="backfill" tabindex="0">{dates.into_iter().map(entry).collect_view()}</ul> }.into_any()
}
