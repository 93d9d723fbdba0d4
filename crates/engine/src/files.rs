//! An application's part of a file that has been accepted. It is saved whole and once, and can no longer be refused.

use std::sync::Arc;

use fanfold_model::{Author, Calendar, Enabled, Graph, JobConfig};
use serde::{Deserialize, Serialize};

use crate::{Engine, JobDate, job::Plan};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FilePart {
    pub author: Author,
    /// The calendars that the file has changed. Like its alert rules, they are stored already.
    pub calendars: Vec<String>,
    pub definitions: Vec<NewDefinition>,
}

/// A job or a workflow that has been checked, with its secrets filled in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NewDefinition {
    pub key: String,
    pub config: JobConfig,
    pub graph: Option<Arc<Graph>>,
    /// Someone may have disabled it since the file was checked.
    #[serde(default)]
    pub enabled: Enabled,
    /// Its stored business dates, if it waits for its previous date. They are read when it is taken.
    #[serde(skip)]
    pub dates: Vec<JobDate>,
}

impl Engine {
    /// The turn's commit also deletes the stored part. `calendars` are all those of the namespace.
    pub fn take_file(&mut self, part: FilePart, calendars: Vec<(String, Arc<Calendar>)>) {
        if std::mem::replace(&mut self.out.batch.took_file, true) {
            return;
        }
        for (name, calendar) in calendars.into_iter().filter(|(name, _)| part.calendars.contains(name)) {
            self.set_calendar(&name, Some(calendar));
        }
        self.on_behalf_of(part.author, |engine| {
            for NewDefinition { key, mut config, graph, enabled, dates } in part.definitions {
                enabled.settle(&mut config.enabled, engine.is_enabled(&key));
                let plan = Plan::new(&config, &engine.calendars).ok();
                engine.put_job(&key, config, graph, plan, &dates);
            }
        });
    }
}
