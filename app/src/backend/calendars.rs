use fanfold_model::NamedCalendar;
use leptos::prelude::*;

use super::{Fault, JsonBody};
use crate::Fields;

#[server(input = JsonBody, prefix = "/fn", endpoint = "calendar")]
pub async fn one_calendar(query: Fields) -> Result<NamedCalendar, Fault> {
    Ok(super::api()?.calendar(query.get("calendar")).await?)
}
