use chrono::NaiveDate;
use fanfold_model::{Counts, DateTime, Mode, Origin, Page, RunId, RunState, Text};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use {
    super::{api, definitions},
    fanfold_model::{RunQuery, time_of},
};

use super::{Fault, JsonBody};
use crate::Fields;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunRow {
    pub id: RunId,
    pub app: String,
    pub job: String,
    pub version: u32,
    pub mode: Mode,
    pub origin: Origin,
    pub state: RunState,
    pub business_date: NaiveDate,
    pub created_at: DateTime,
    pub started_at: Option<DateTime>,
    pub finished_at: Option<DateTime>,
    /// Of a workflow run, its nodes.
    pub subtasks: Counts,
    /// The start of its error, or else of its result.
    pub outcome: Text,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct History {
    pub page: Page<RunRow>,
    pub counts: Vec<(RunState, Option<u64>)>,
    /// Runs that are held back, so that the rows do not jump. `None` means too many to count.
    pub newer: Option<u64>,
}

/// With `shown_until`, the time of the newest run on screen, later runs are only counted.
#[server(input = JsonBody, prefix = "/fn", endpoint = "runs")]
pub async fn run_history(query: Fields) -> Result<History, Fault> {
    let api = api()?;
    let (from, to) = query.period()?;
    let all = RunQuery {
        app: query.text("app"),
        job: query.text("job"),
        state: query.value("state")?,
        hide_succeeded: Some(query.has("hide_succeeded") && !query.has("state")),
        business_date: query.date("business_date")?,
        from,
        to,
        limit: Some(50),
        cursor: query.text("cursor"),
    };
    let (kind, of_any_state) =
        (query.kind(), RunQuery { state: None, hide_succeeded: None, cursor: None, ..all.clone() });
    let counts = api.count_runs(kind, &of_any_state).await?;
    let edge = query.number::<i64>("shown_until")?.filter(|_| all.cursor.is_none());
    let Some(edge) = edge.map(|millis| time_of(millis.saturating_add(1))) else {
        return Ok(History { page: definitions::runs(&api, kind, &all).await?, counts, newer: Some(0) });
    };
    let page = definitions::runs(&api, kind, &RunQuery { to: Some(edge), ..all.clone() }).await?;
    let newer = definitions::runs(&api, kind, &RunQuery { from: Some(edge), limit: Some(1), ..all }).await?.total;
    Ok(History { page, counts, newer })
}

/// For a page's title. Its panels say so if there is no such run.
#[server(input = JsonBody, prefix = "/fn", endpoint = "run")]
pub async fn job_of_run(query: Fields) -> Result<String, Fault> {
    let run = api()?.find_run(query.get("run").parse().unwrap_or_default()).await.ok().flatten();
    Ok(run.map_or_else(|| query.get("run").to_owned(), |run| run.of.name))
}
