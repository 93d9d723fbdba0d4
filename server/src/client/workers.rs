//! `fanfold apps` and `fanfold workers`.

use anyhow::{Result, bail};
use fanfold_model::{Application, Json, Page, Worker};
use serde::{Deserialize, Serialize};

use super::{connection::Client, names::did_you_mean, options::Workers, request::Request, table, terminal};

pub fn applications(client: &Client) -> Result<()> {
    let row = |app: Application| [app.name, app.jobs.to_string(), app.workers.to_string(), app.live_runs.to_string()];
    let (page, if_empty) = (client.list(&Request::get(&["apps"]), u32::MAX)?, "There is no application yet.");
    table::list(client, &page, if_empty, ["APPLICATION", "JOBS", "WORKERS", "LIVE RUNS"], row)
}

#[derive(Serialize, Deserialize)]
struct Listed {
    app: String,
    #[serde(flatten)]
    worker: Worker,
}

impl Listed {
    fn title(&self) -> String {
        format!("{}#{}", self.worker.info.name, self.worker.id)
    }

    fn slots(&self) -> String {
        let Worker { busy, info, draining, .. } = &self.worker;
        format!("{busy}/{}{}", info.slots, if *draining { " draining" } else { "" })
    }

    fn row(self) -> [String; 7] {
        let (title, slots, Worker { info, load, .. }) = (self.title(), self.slots(), self.worker);
        let [cpu, memory] = [load.cpu, load.memory].map(|percent| format!("{percent}%"));
        [self.app, title, slots, cpu, memory, info.version, terminal::labels(&info.labels)]
    }

    fn facts(&self) -> String {
        let Worker { info, load, connected_at, .. } = &self.worker;
        let handlers =
            Vec::from_iter(info.handlers.iter().map(|handler| format!("{} ({})", handler.name, handler.kind)));
        table::facts(&[
            ("Worker", self.title()),
            ("Application", self.app.clone()),
            ("Process", format!("{} on {}", info.pid, info.host)),
            ("Connected", terminal::time(*connected_at)),
            ("Busy slots", self.slots()),
            ("Load", format!("CPU {}%, memory {}%, disk {}%", load.cpu, load.memory, load.disk)),
            ("Version", info.version.clone()),
            ("SDK", info.sdk.clone()),
            ("Labels", terminal::labels(&info.labels)),
            ("Handlers", handlers.join("\n")),
        ])
    }
}

pub fn print(client: &Client, Workers { name, within }: Workers) -> Result<()> {
    let mut workers = Vec::new();
    for app in within.app.map_or_else(|| client.names_at("apps"), |app| Ok(vec![app]))? {
        let listed = client.about_app(Some(&app), client.all(&Request::get(&["apps", &app, "workers"])))?;
        workers.extend(listed.into_iter().map(|worker| Listed { app: app.clone(), worker }));
    }
    if let Some(name) = &name {
        let hint = did_you_mean(name, workers.iter().map(|listed| listed.worker.info.name.as_str()));
        workers.retain(|listed| listed.worker.info.name == *name || listed.title() == *name);
        if workers.is_empty() {
            bail!("no worker “{name}” is connected. {}", hint.as_deref().unwrap_or("“fanfold workers” lists them"));
        }
        if !client.json {
            return terminal::print(&Vec::from_iter(workers.iter().map(Listed::facts)).join("\n"));
        }
    }
    let items = workers.iter().map(Json::of).collect::<Result<Vec<_>, _>>()?;
    let page = Page { total: Some(items.len() as u64), items, ..Page::default() };
    let headings = ["APPLICATION", "WORKER", "BUSY", "CPU", "MEMORY", "VERSION", "LABELS"];
    table::list(client, &page, "No worker is connected.", headings, Listed::row)
}
