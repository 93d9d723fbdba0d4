//! The list of calendars, and their dialogs.

use fanfold_model::{Kind, NamedCalendar, Problem, Role};
use fanfold_service::Api;
use leptos::prelude::*;

use crate::{
    Command, Fields, Link,
    ui::{
        dialog::{buttons, confirm},
        form::Form,
        icon::Icon,
        layout::{Heading, button, div, link, span, table},
        notice,
        status::Status,
        time,
    },
    viewer::may_in_namespace,
};

pub async fn list(api: Api, _: Fields) -> Result<AnyView, Problem> {
    let mut rows = Vec::new();
    for calendar in api.calendars().await? {
        let users = users(&api, &calendar).await;
        rows.push(row(calendar, users));
    }
    let heading = Heading::new(t!("Calendars", "日历")).actions(vec![create_button()]);
    Ok((heading.view(), div("panel list", content(rows))).into_any())
}

/// A calendar names jobs and workflows alike, so one that is no job with this calendar is a workflow.
async fn users(api: &Api, calendar: &NamedCalendar) -> Vec<AnyView> {
    let mut chips = Vec::new();
    for path in &calendar.used_by {
        let (app, name) = path.split_once('/').unwrap_or_default();
        let is_job = api.job(app, name).await.is_ok_and(|job| job.config.calendars().any(|used| used == calendar.name));
        chips.push(link(
            "chip",
            &Link::definition(if is_job { Kind::Job } else { Kind::Workflow }, app, name),
            path.clone(),
        ));
    }
    chips
}

fn create_button() -> AnyView {
    let dialog = Link::calendars().dialog(Command::CreateCalendar, "");
    let create = || button("button primary", &dialog, Icon::PLUS, t!("New calendar", "新建日历"));
    may_in_namespace(Role::Developer).then(create).into_any()
}

fn content(rows: Vec<Vec<AnyView>>) -> AnyView {
    if rows.is_empty() {
        let why = t!(
            "A calendar lists holidays and extra working days. Schedules and business dates can follow one.",
            "日历用于记录节假日和调休工作日，可供调度和业务日期使用。"
        );
        return notice::empty(t!("No calendars yet", "还没有日历"), why, create_button());
    }
    let columns = [
        (t!("Calendar", "日历"), "name"),
        (t!("Dates listed until", "已维护至"), ""),
        (t!("Usual week", "每周工作日"), "wide"),
        (t!("Holidays", "节假日"), "wide number"),
        (t!("Extra working days", "调休工作日"), "wide number"),
        (t!("Used by", "被引用"), "wide rest"),
    ];
    table(&columns, rows)
}

fn row(named: NamedCalendar, users: Vec<AnyView>) -> Vec<AnyView> {
    let warning =
        named.runs_out_soon.then(|| Status::new("retrying tag", Icon::WARNING, t!("Runs out", "即将到期")).view());
    let until = named
        .covers_until
        .map_or_else(|| span("muted", t!("Never runs out", "永不到期")), |date| date.to_string().into_any());
    let week: Vec<_> = named.calendar.week.iter().map(|day| time::weekday(*day)).collect();

    vec![
        link("row-link", &Link::calendar(&named.name), named.name.clone()),
        (until, warning).into_any(),
        week.join(" ").into_any(),
        named.calendar.holidays.len().to_string().into_any(),
        named.calendar.workdays.len().to_string().into_any(),
        span("chips", users),
    ]
}

fn file(form: Form, label: &'static str) -> AnyView {
    let hint = t!(
        "As a spreadsheet saves it: a column of dates, and optionally their names and whether each is a holiday or a working day.",
        "表格软件导出的即可：一列日期，可另含名称，以及“休”或“班”。"
    );
    form.input("file", "file", label).hint(hint).view()
}

pub fn create() -> AnyView {
    let form = Form::new(Command::CreateCalendar, Fields::default());
    form.view(vec![
        form.text("name", t!("Name", "名称")).autofocus().view(),
        file(form, t!("CSV file (optional)", "CSV 文件（可选）")),
        buttons(form, t!("Create calendar", "创建日历")),
    ])
}

pub fn import(query: Fields) -> AnyView {
    let form = Form::new(Command::ImportCalendar, query);
    form.view(vec![file(form, t!("CSV file", "CSV 文件")), buttons(form, t!("Add its dates", "导入日期"))])
}

pub fn delete(query: Fields) -> AnyView {
    let what = t!(
        "Its dates are deleted for good. A calendar that a job uses cannot be deleted.",
        "其中的日期将被永久删除；仍被任务引用的日历无法删除。"
    );
    confirm(Command::DeleteCalendar, query, what, t!("Delete calendar", "删除日历"))
}
