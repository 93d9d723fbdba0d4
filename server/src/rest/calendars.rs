use fanfold_model::{Calendar, NamedCalendar, Page};
use utoipa_axum::routes;

use super::{
    Done, Reply, Routes,
    body::RawBody,
    call::{Call, Names},
    done,
    paging::Paging,
    precondition::Precondition,
    reply,
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_calendars))
        .routes(routes!(get_calendar, save_calendar, delete_calendar))
        .routes(routes!(import_calendar))
}

const READ_ONLY: &[&str] = &["name", "version", "covers_until", "runs_out_soon", "used_by"];

/// List calendars
#[utoipa::path(get, path = "/calendars", tag = "calendars", params(Paging),
    responses((status = OK, body = Page<NamedCalendar>)))]
async fn list_calendars(call: Call<Paging>) -> Reply<Page<NamedCalendar>> {
    reply(call.query.page(call.api.calendars().await?, |calendar| calendar.name.clone()))
}

/// Read a calendar
#[utoipa::path(get, path = "/calendars/{name}", tag = "calendars", responses((status = OK, body = NamedCalendar)))]
async fn get_calendar(call: Call, Names(name): Names<String>) -> Reply<NamedCalendar> {
    reply(call.api.calendar(&name).await)
}

/// Create or replace a calendar
///
/// A calendar that was read can be sent back. Under its own name it is refused if someone has saved it since.
#[utoipa::path(put, path = "/calendars/{name}", tag = "calendars", params(Precondition), request_body = Calendar,
    responses((status = OK, body = NamedCalendar)))]
async fn save_calendar(call: Call<Precondition>, Names(name): Names<String>, body: RawBody) -> Reply<NamedCalendar> {
    reply(call.api.save_calendar(&name, body.object(READ_ONLY)?, call.query.save(&body, None, &name)?).await)
}

/// Delete a calendar that no job uses
#[utoipa::path(delete, path = "/calendars/{name}", tag = "calendars", responses((status = NO_CONTENT)))]
async fn delete_calendar(call: Call, Names(name): Names<String>) -> Done {
    done(call.api.delete_calendar(&name).await)
}

/// Add the dates of a CSV file to a calendar, which is created if absent
#[utoipa::path(post, path = "/calendars/{name}/import", tag = "calendars",
    request_body(content = String, content_type = "text/csv"), responses((status = OK, body = NamedCalendar)))]
async fn import_calendar(call: Call, Names(name): Names<String>, RawBody(csv): RawBody) -> Reply<NamedCalendar> {
    reply(call.api.import_calendar(&name, &csv).await)
}
