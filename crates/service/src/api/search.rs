//! One search over runs, jobs, workflows, labels and log lines.

use fanfold_model::{
    Found, FoundJob, FoundRun, Kind, LogQuery, Problem, ProblemKind, RunId, SearchQuery, Subtask, SubtaskId,
    SubtaskQuery, TaskState, check_range,
};
use fanfold_search::Query;
use fanfold_store::JobFilter;

use crate::{Api, Result};

const NAMES_RANKED: usize = 1000;

impl Api {
    pub async fn search(&self, query: &SearchQuery) -> Result<Found> {
        check_range("limit", query.limit, 1..=50)?;
        let (q, limit) = (query.q.trim(), query.limit.unwrap_or(5));
        let words = Query::parse(q).map_err(|problem| problem.at("q"))?;
        if words.is_empty() {
            return Ok(Found::default());
        }
        let lines = LogQuery { q: Some(q.to_owned()), limit: Some(limit), ..LogQuery::default() };
        let (run, jobs, subtasks, logs) = tokio::try_join!(
            self.run_with_id(q),
            self.jobs_named_like(q, limit as usize),
            self.subtasks_like(q, limit),
            self.logs(&lines)
        )?;
        let mut labels = Vec::new();
        for label in subtasks.iter().flat_map(|subtask| &subtask.labels).map(|(key, value)| format!("{key}={value}")) {
            if labels.len() < limit as usize && !words.highlights(&label).is_empty() && !labels.contains(&label) {
                labels.push(label);
            }
        }
        Ok(Found { run, jobs, labels, subtasks, logs: logs.items })
    }

    async fn run_with_id(&self, typed: &str) -> Result<Option<FoundRun>> {
        let Ok(id) = typed.parse() else { return Ok(None) };
        self.find_run(id).await
    }

    /// A run or a workflow run, in brief.
    pub async fn find_run(&self, id: RunId) -> Result<Option<FoundRun>> {
        let Ok(app) = self.app_of(id) else { return Ok(None) };
        Ok(self.shared.store.run(id).await?.map(|run| FoundRun { id, state: run.state, of: job(app.name(), &run.job) }))
    }

    async fn jobs_named_like(&self, part: &str, limit: usize) -> Result<Vec<FoundJob>> {
        let mut found = Vec::new();
        for &kind in Kind::ALL {
            let filter = JobFilter { apps: self.app_ids(None)?, kind, name_part: Some(part.to_owned()), name: None };
            let mut keys = self.shared.store.job_names(&filter, None, NAMES_RANKED).await?;
            // The shortest name that holds the typed one is the closest to it.
            keys.sort_by_key(|(_, key)| key.len());
            for (app, key) in keys.into_iter().take(limit) {
                found.extend(self.shared.apps.get(app).map(|app| job(app.name(), &key)));
            }
        }
        Ok(found)
    }

    async fn subtasks_like(&self, typed: &str, limit: u32) -> Result<Vec<Subtask>> {
        if let Ok(id) = typed.parse::<SubtaskId>() {
            match self.subtask(id).await {
                // A label may look like an id.
                Err(Problem { kind: ProblemKind::NotFound, .. }) => {}
                found => return Ok(vec![found?.subtask]),
            }
        }
        let any = SubtaskQuery { label: Some(typed.to_owned()), limit: Some(limit), ..SubtaskQuery::default() };
        let failed = SubtaskQuery { state: Some(TaskState::Failed), ..any.clone() };
        let (failed, any) = tokio::try_join!(self.subtasks(&failed), self.subtasks(&any))?;
        let others = any.items.into_iter().filter(|subtask| subtask.state != TaskState::Failed);
        // Old failures must leave room for what happened last.
        let (mut found, others) = (failed.items, Vec::from_iter(others));
        found.truncate((limit as usize).saturating_sub(others.len()).max(limit.div_ceil(2) as usize));
        found.extend(others);
        found.truncate(limit as usize);
        Ok(found)
    }
}

fn job(app: &str, key: &str) -> FoundJob {
    let (kind, name) = Kind::of(key);
    FoundJob { app: app.to_owned(), kind, name: name.to_owned() }
}
