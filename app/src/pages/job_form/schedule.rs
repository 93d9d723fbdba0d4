//! The schedule's fields, with its words and next times. The style sheet shows only the fields of the chosen kind.

use chrono::Datelike;
use fanfold_model::Dialect;
use leptos::{prelude::*, task::spawn_local};

use crate::{
    Fields,
    backend::jobs::{Outlook, schedule_outlook},
    browser,
    ui::{
        field::{choices, datalist, listed, none_or, row},
        form::Form,
        icon::Icon,
        layout::{div, paragraph, span},
        notice, time,
    },
    words::say,
};

pub fn view(form: Form, calendars: &[String], outlook: Outlook, in_viewers_zone: bool) -> AnyView {
    let kinds = [
        ("manual", t!("Manual only", "仅手动")),
        ("cron", "Cron"),
        ("every", t!("Fixed rate", "固定频率")),
        ("delay", t!("Fixed delay", "固定延迟")),
        ("at", t!("Once", "单次")),
    ];

    let dialects = choices(Dialect::ALL, |dialect| match dialect {
        Dialect::Unix => "Unix",
        Dialect::Quartz => "Quartz",
        Dialect::Spring => "Spring",
    });
    let zones = RwSignal::new(Vec::new());
    Effect::new(move || {
        zones.set(browser::all_zones());
        if in_viewers_zone && !form.values.read_untracked().has("schedule.timezone") {
            request_animation_frame(move || form.set("schedule.timezone", &browser::zone()));
        }
    });
    let fields = row(vec![
        form.radios("schedule", t!("Schedule", "调度方式"), listed(&kinds)),
        form.text("schedule.cron", t!("Cron expression", "Cron 表达式"))
            .placeholder("0 30 2 * * *")
            .class("code-input when-cron"),
        form.select(
            "schedule.dialect",
            t!("Dialect", "Cron 方言"),
            [none_or(t!("Detect", "自动识别"), &[]), dialects].concat(),
        )
        .class("when-cron"),
        form.text("schedule.every", t!("Every", "间隔")).placeholder("5m").class("when-every"),
        form.text("schedule.delay", t!("Delay after a run ends", "上次运行结束后等待"))
            .placeholder("500ms")
            .class("when-delay"),
        form.input("datetime-local", "schedule.at", t!("At", "执行时间")).class("when-at"),
        form.text("schedule.timezone", t!("Time zone", "时区"))
            .placeholder("UTC")
            .list("zones")
            .class("when-scheduled"),
    ]);
    let limits = row(vec![
        form.select(
            "schedule.calendar",
            t!("Working days of", "仅在工作日"),
            none_or(t!("Every day", "每天"), calendars),
        ),
        form.text("schedule.windows", t!("Daily windows", "每日时间窗口")).placeholder("09:00-11:30, 13:00-15:00"),
        form.input("date", "schedule.start_date", t!("First day", "开始日期")),
        form.input("date", "schedule.end_date", t!("Last day", "结束日期")),
    ]);
    let enabled = form
        .checkbox("enabled", t!("Enabled", "启用"))
        .hint(t!("Disabling stops the schedule, not manual runs.", "停用只会停止调度，仍可手动运行。"));
    (fields, div("when-scheduled four", limits), follow(form, outlook), row(vec![enabled]), move || {
        datalist("zones", zones.get())
    })
        .into_any()
}

/// Asks the server what the schedule means, as it is typed.
fn follow(form: Form, first: Outlook) -> AnyView {
    let outlook = RwSignal::new(first);
    let typed = Memo::new(move |_| form.values.get().keep(&|name| name.starts_with("schedule")));
    let ask = move |asked: &Fields, _: Option<&Fields>, _| {
        let asked = asked.clone();
        spawn_local(async move {
            let reply = schedule_outlook(asked.clone()).await.unwrap_or_else(|fault| Some(Err(fault.0)));
            if typed.try_get_untracked() == Some(asked) {
                outlook.set(reply);
            }
        });
    };
    Effect::watch(move || typed.get(), ask, false);
    let is_untouched = move || typed.with(|typed| !typed.has(&format!("schedule.{}", typed.get("schedule"))));
    let shown = move || match outlook.get()? {
        Err(_) if is_untouched() => None,
        Err(problem) => Some(notice::warning(div("sentence", say(&problem.text)))),
        Ok(preview) => {
            let next = |wall: &chrono::NaiveDateTime| view! { <li>{span("muted", time::weekday(wall.weekday()))} {time::date_and_time(*wall)}</li> };
            let times = preview.local_times.iter().map(next).collect_view();
            let none = preview.times.is_empty().then(|| t!("No time lies ahead.", "之后不再有触发时间。").to_owned());
            let none = preview.runs_out.as_ref().map(say).or(none).map(|words| div("muted sentence", words));
            let times = view! { <ol aria-label=t!("Next times, in the schedule’s zone", "接下来的触发时间（调度所在时区）")>{times}</ol> };
            Some(notice::notice("accent", Icon::WAITING, (paragraph(say(&preview.description)), times, none)))
        }
    };
    view! { <div class="outlook" role="status">{shown}</div> }.into_any()
}
