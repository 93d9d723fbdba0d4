//! `fanfold jobs` and `fanfold workflows`.

use anyhow::Result;
use fanfold_model::{DateTime, JobStatus, Json, Kind};
use fanfold_service::yaml;
use serde::{Deserialize, de::IgnoredAny};

use super::{
    connection::{Client, read},
    names::route_of,
    options::Definitions,
    request::Request,
    table,
    terminal::{self, or_blank},
};
use crate::rest::{READ_ONLY, RawBody};

#[derive(Deserialize)]
struct Listed {
    app: String,
    name: String,
    version: u32,
    updated_at: DateTime,
    enabled: bool,
    mode: Option<String>,
    #[serde(default)]
    nodes: Vec<IgnoredAny>,
    status: JobStatus,
}

impl Listed {
    fn schedule(&self) -> String {
        let words = self.status.schedule_in_words.as_ref().map(|words| words.en.clone());
        or_blank(words.map(|words| if self.enabled { words } else { format!("(disabled) {words}") }))
    }

    fn next_run(&self) -> String {
        or_blank(self.status.next_run_at.map(terminal::time))
    }
}

pub fn print(client: &Client, kind: Kind, Definitions { name, within }: Definitions) -> Result<()> {
    let app = within.app.as_deref();
    if let Some(name) = name {
        let named = client.named(&name, app, &[kind])?;
        return show(client, named.kind, &client.call(&Request::get(&named.path()))?);
    }
    let page = client.about_app(app, client.list(&Request::get(&[route_of(kind)]).with("app", app), u32::MAX))?;
    let [what, shape] = if kind == Kind::Job { ["JOB", "MODE"] } else { ["WORKFLOW", "NODES"] };
    let row = |listed: Listed| {
        [
            format!("{}/{}", listed.app, listed.name),
            listed.mode.clone().unwrap_or_else(|| listed.nodes.len().to_string()),
            or_blank(listed.status.last_run.as_ref().map(|run| run.state)),
            listed.next_run(),
            listed.schedule(),
        ]
    };
    let if_empty = format!("There is no {kind} yet. Make one in the console, or with “fanfold apply”.");
    table::list(client, &page, &if_empty, [what, shape, "LAST RUN", "NEXT RUN", "SCHEDULE"], row)
}

fn show(client: &Client, kind: Kind, json: &Json) -> Result<()> {
    if client.json {
        return terminal::print_json(json);
    }
    let (listed, body) = (read::<Listed>(json)?, RawBody(json.as_str().into()));
    let (what, config) = match kind {
        Kind::Job => ("Job", yaml::of_job(&body.object(READ_ONLY)?)),
        Kind::Workflow => ("Workflow", yaml::of_workflow(&body.object(READ_ONLY)?)),
    };
    let last_run = listed.status.last_run.as_ref();
    let facts = table::facts(&[
        (what, format!("{}/{}", listed.app, listed.name)),
        ("Version", format!("{}, saved {}", listed.version, terminal::time(listed.updated_at))),
        ("Schedule", listed.schedule()),
        ("Next run", listed.next_run()),
        (
            "Last run",
            or_blank(last_run.map(|run| format!("{} {} {}", run.id, terminal::time(run.created_at), run.state))),
        ),
        ("Workers", or_blank((kind == Kind::Job).then_some(listed.status.workers))),
    ]);
    terminal::print(&format!("{facts}\n{}", terminal::lines(&config.to_string(), 0)))
}
