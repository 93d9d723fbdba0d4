//! Edits a calendar on a grid of one year.

use chrono::{Datelike, NaiveDate, TimeDelta, Weekday};
use fanfold_model::{Calendar, NamedCalendar, Role};
use leptos::prelude::*;

use crate::{
    Command, Fields, Link,
    backend::calendars::one_calendar,
    browser,
    place::{filters, here},
    remote::load,
    ui::{
        form::{Form, hidden},
        icon::Icon,
        layout::{Heading, div, link, section, span, submit_button},
        notice,
        time::{self, clock},
    },
    viewer::may_in_namespace,
};

const WEEK: [Weekday; 7] =
    [Weekday::Mon, Weekday::Tue, Weekday::Wed, Weekday::Thu, Weekday::Fri, Weekday::Sat, Weekday::Sun];

pub fn page(path: Fields) -> AnyView {
    let (filters, this_year) = (filters(), clock().this_year());
    let year = Memo::new(move |_| filters.read().get("year").parse().unwrap_or(this_year).clamp(1970, 9999));
    // It follows the viewer's own import. Unsaved days survive others' saves, and untracked, a change of year.
    load(path, one_calendar).on_demand().show(move |named| untrack(|| editor(named, year)))
}

fn editor(
    NamedCalendar { name, version, calendar, covers_until, runs_out_soon, .. }: NamedCalendar,
    year: Memo<i32>,
) -> AnyView {
    let (draft, saved) = (RwSignal::new(calendar.clone()), calendar);
    let form = Form::new(Command::SaveCalendar, Fields::of("on", &name).with("version", version));
    let opened = hidden("opened", serde_json::to_string(&saved).unwrap_or_default());
    let may_write = may_in_namespace(Role::Developer);
    let dialog = |command, words| {
        let name = name.clone();
        (move || may_write.then(|| link("button", &here().dialog(command, &name), words))).into_any()
    };
    let heading = Heading::new(&name).under(Link::calendars(), t!("Calendars", "日历")).actions(vec![
        dialog(Command::ImportCalendar, t!("Import a CSV file", "导入 CSV 文件")),
        dialog(Command::DeleteCalendar, t!("Delete", "删除")),
    ]);
    let warning = covers_until.filter(|_| runs_out_soon).map(|until| notice::warning(notice::runs_out(&name, until)));
    let months = move || (1..=12).map(|month| month_grid(draft, year.get(), month)).collect::<Vec<_>>();
    let grid = view! { <div class="months" on:keydown=move_focus>{months}</div> };
    let unsaved = move || (*draft.read() != saved).then(|| span("muted", t!("Not saved yet", "尚未保存")));
    let form = form.view(vec![
        opened,
        (move || hidden("calendar", serde_json::to_string(&*draft.read()).unwrap_or_default())).into_any(),
        div(
            "split",
            (
                div(
                    "panel padded",
                    (div("year-bar", (move || year_switch(year.get()), usual_week(draft))), grid, for_good(draft)),
                ),
                section("panel padded", t!("Dates that differ", "特殊日期"), listed_dates(draft, year)),
            ),
        ),
        may_write
            .then(|| {
                form.saving_footer(vec![
                    unsaved.into_any(),
                    submit_button("button primary", t!("Save calendar", "保存日历")),
                ])
            })
            .into_any(),
    ]);
    (heading.view(), warning, view! { <fieldset class="bare" disabled=!may_write>{form}</fieldset> }).into_any()
}

fn year_switch(year: i32) -> AnyView {
    let step =
        |to: i32, icon: Icon, words| link("button", &here().with("year", to), (icon.view(), span("unseen", words)));
    let name = view! { <h2>{year.to_string()}</h2> };
    div(
        "year",
        (
            step(year - 1, Icon::LEFT, t!("Previous year", "上一年")),
            name,
            step(year + 1, Icon::RIGHT, t!("Next year", "下一年")),
        ),
    )
}

fn usual_week(draft: RwSignal<Calendar>) -> AnyView {
    let day = |day: Weekday| {
        let toggle = move |_| {
            draft.update(|calendar| {
                calendar.week = WEEK.into_iter().filter(|it| calendar.week.contains(it) != (*it == day)).collect()
            });
        };
        let pressed = move || draft.read().week.contains(&day).to_string();
        view! { <button type="button" aria-pressed=pressed on:click=toggle>{time::weekday(day)}</button> }
    };
    let words = t!("Usual working days", "每周工作日");
    let days = view! { <div class="segments" role="group" aria-label=words>{Vec::from(WEEK.map(day))}</div> };
    div("year", (span("muted", words), days))
}

fn for_good(draft: RwSignal<Calendar>) -> AnyView {
    let words = t!(
        "Never runs out: after the last year with dates, the usual week goes on for good",
        "永不到期：最后一个有特殊日期的年份之后，一直按每周工作日判断"
    );
    let toggle = move |event| draft.write().never_runs_out = event_target_checked(&event);
    let is_set = draft.read_untracked().never_runs_out;
    view! { <label class="for-good"><input type="checkbox" checked=is_set on:change=toggle /> {words}</label> }
        .into_any()
}

fn month_grid(draft: RwSignal<Calendar>, year: i32, month: u32) -> AnyView {
    let months = [
        t!("January", "1 月"),
        t!("February", "2 月"),
        t!("March", "3 月"),
        t!("April", "4 月"),
        t!("May", "5 月"),
        t!("June", "6 月"),
        t!("July", "7 月"),
        t!("August", "8 月"),
        t!("September", "9 月"),
        t!("October", "10 月"),
        t!("November", "11 月"),
        t!("December", "12 月"),
    ];
    let initials: Vec<_> =
        t!("MTWTFSS", "一二三四五六日").chars().map(|initial| span("muted", initial.to_string())).collect();
    let days: Vec<_> = (1..=31)
        .filter_map(|day| NaiveDate::from_ymd_opt(year, month, day))
        .map(|date| day_button(draft, date))
        .collect();
    view! { <div><h3>{months[month as usize - 1]}</h3><div class="days">{initials} {days}</div></div> }.into_any()
}

fn day_button(draft: RwSignal<Calendar>, date: NaiveDate) -> AnyView {
    let class = move || match &*draft.read() {
        calendar if calendar.holidays.contains_key(&date) => "holiday",
        calendar if calendar.workdays.contains_key(&date) => "workday",
        calendar if calendar.is_working_day(date) => "",
        _ => "day-off",
    };
    let is_first = date.day() == 1;
    view! {
        <button
            type="button"
            class=class
            style=is_first.then(|| format!("grid-column:{}", date.weekday().number_from_monday()))
            tabindex=if is_first { "0" } else { "-1" }
            data-date=date.to_string()
            aria-label=tf!("{date} is a working day", "{date} 是工作日")
            aria-pressed=move || draft.read().is_working_day(date).to_string()
            on:click=move |_| toggle(&mut draft.write(), date)
        >
            {date.day().to_string()}
        </button>
    }
    .into_any()
}

fn toggle(calendar: &mut Calendar, date: NaiveDate) {
    if calendar.holidays.remove(&date).or(calendar.workdays.remove(&date)).is_some() {
        return;
    }
    let dates = if calendar.week.contains(&date.weekday()) { &mut calendar.holidays } else { &mut calendar.workdays };
    dates.insert(date, String::new());
}

/// Tab goes from month to month, and the arrow keys from day to day.
fn move_focus(event: web_sys::KeyboardEvent) {
    let Some([right, down]) = browser::direction(&event) else { return };
    let from = event_target::<web_sys::Element>(&event)
        .get_attribute("data-date")
        .and_then(|date| date.parse::<NaiveDate>().ok());
    if let (Some(from), Some(body)) = (from, document().body()) {
        event.prevent_default();
        browser::focus(&body, &format!("[data-date='{}']", from + TimeDelta::days((right + 7 * down).into())));
    }
}

fn listed_dates(draft: RwSignal<Calendar>, year: Memo<i32>) -> AnyView {
    let dates = move || {
        let calendar = draft.read();
        let all = calendar
            .holidays
            .keys()
            .map(|date| (*date, true))
            .chain(calendar.workdays.keys().map(|date| (*date, false)));
        let mut dates: Vec<_> = all.filter(|(date, _)| date.year() == year.get()).collect();
        dates.sort();
        dates
    };
    let entry = move |(date, is_holiday): (NaiveDate, bool)| {
        let name = draft.with_untracked(|it| it.holidays.get(&date).or(it.workdays.get(&date)).cloned());
        let rename = move |event| {
            let mut calendar = draft.write();
            let dates = if is_holiday { &mut calendar.holidays } else { &mut calendar.workdays };
            dates.insert(date, event_target_value(&event));
        };
        let kind = if is_holiday {
            span("tag holiday", t!("Holiday", "休"))
        } else {
            span("tag workday", t!("Working", "班"))
        };
        let label = tf!("Name of {date}", "{date} 的名称");
        view! { <li>{span("", date.to_string())} {kind} <input value=name aria-label=label placeholder=t!("Name", "名称") on:input=rename /></li> }
    };
    let hint =
        t!("Click a day to make it a holiday or an extra working day.", "点击日期，可将其设为节假日或调休工作日。");
    view! { <p class="hint">{hint}</p> <ul class="dates"><For each=dates key=|entry| *entry children=entry /></ul> }
        .into_any()
}
