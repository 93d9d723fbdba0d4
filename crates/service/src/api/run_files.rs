//! A run's subtasks and its log as files, which are read while they are sent.

use std::{collections::BTreeSet, fmt::Write, ops::ControlFlow, sync::Arc};

use bytes::Bytes;
use chrono::SecondsFormat;
use fanfold_model::{
    AuditAction, Deed, Json, Kind, LogQuery, Order, Page, Problem, RunId, Serial, Subject, Subtask, SubtaskQuery,
    TaskKind, is_subtask, limits, text, time_of,
};
use fanfold_protocol::column;
use fanfold_store::Scope;
use futures::{StreamExt, stream};

use super::logs::{log_search, run_of};
use crate::{
    Api, Download, Result,
    search::{
        logs::FoundLine,
        subtasks::{Hits, SubtaskSearch},
    },
    spreadsheet::{Cell, spreadsheet},
};

const BEFORE_LABELS: [&str; 3] = ["number", "name", "state"];
const AFTER_LABELS: [&str; 7] = ["result", "error", "attempts", "worker", "started_at", "duration_ms", "payload"];
const OTHER_LABELS: &str = "other_labels";
const ROWS_PER_READ: usize = 2048;

/// The label keys that get a column each.
#[derive(Default)]
struct LabelColumns {
    keys: BTreeSet<String>,
    /// Whether one more column is needed, for keys beyond the limit or of subtasks that are yet to come.
    has_others: bool,
}

impl Api {
    /// All of the run's subtasks that `query` matches, in number order, whatever its limit and cursor.
    pub async fn export_subtasks(&self, id: RunId, query: &SubtaskQuery) -> Result<Download> {
        let run = self.record_within(id, query.app.as_deref(), query.job.as_deref()).await?;
        let search = Arc::new(self.subtask_search(Scope::Run(id), Some(&run), query).await?);
        let deed = Deed::new(AuditAction::Export, Subject::Subtasks, &run.job)
            .with_some("label", query.label.as_ref())
            .with_some("label_exact", query.label_exact.as_ref())
            .with_some("state", query.state)
            .with_some("cause", query.cause);
        self.audit(deed.in_run(id)).await?;

        let mut labels = self.label_columns(&search).await?;
        labels.has_others |= !run.state.has_ended();
        let (api, header) = (self.clone(), labels.header());
        let ended_after = run.state.has_ended().then_some(run.detail.reopenings);
        let page = move |cursor| {
            let (api, search) = (api.clone(), search.clone());
            async move {
                let rows = api.rows_after(&search, cursor).await?;
                // Asked afterwards, so that it covers these rows. Another round may bring keys that have no column.
                let run = api.refreshed().await?.record(Kind::Job, id).await?;
                if ended_after.is_some_and(|reopenings| reopenings != run.detail.reopenings) {
                    return Err(Problem::conflict(text!(
                        "the run was retried during the export. Export it again",
                        "导出期间该运行被重试，请重新导出"
                    )));
                }
                Ok(rows)
            }
        };
        let name = format!("{}-{}-subtasks", run.job, run.business_date);
        spreadsheet(&name, &header, page, move |subtask| labels.row(subtask)).await
    }

    async fn label_columns(&self, search: &SubtaskSearch) -> Result<LabelColumns> {
        let mut columns = LabelColumns::default();
        let add = |Hits { indices, .. }, labels: &[u8]| {
            let entries = Vec::from_iter(column::entries(labels));
            let matching = indices.iter().filter_map(|index| entries.get(*index as usize));
            matching.flat_map(|entry| column::labels(entry)).for_each(|(key, _)| columns.add(key));
            ControlFlow::Continue(())
        };
        search.visit_with_labels(&self.shared, None, true, add).await?;
        Ok(columns)
    }

    async fn rows_after(&self, search: &SubtaskSearch, cursor: Option<String>) -> Result<Page<Subtask>> {
        let after = cursor.as_deref().map(str::parse).transpose()?;
        let (hits, _) = search.find(&self.shared, after, ROWS_PER_READ, 0).await?;
        let (items, last) = self.view_hits(&hits, ROWS_PER_READ).await?;
        Ok(Page { items, next: last.map(|last| last.to_string()), ..Page::default() })
    }

    /// All of the run's lines that `query` matches, oldest first, up to the last one that there is now.
    pub async fn export_log(&self, id: RunId, query: &LogQuery) -> Result<Download> {
        let query = LogQuery { run: Some(id), order: Some(Order::Oldest), ..query.clone() };
        let run = self.record_within(run_of(&query)?.unwrap_or(id), query.app.as_deref(), query.job.as_deref()).await?;
        let search = Arc::new(log_search(Scope::Run(id), &query)?);
        let deed = Deed::new(AuditAction::Export, Subject::Logs, &run.job)
            .with_some("q", query.q.as_ref())
            .with_some("level", query.level)
            .with_some("subtask", query.subtask)
            .with_some("task", query.task);
        self.audit(deed.in_run(id)).await?;

        // A live run may write faster than a slow client reads.
        let blocks = self.shared.store.log_ids(&Scope::Run(id), 0).await?;
        let (api, count, last_block) = (self.clone(), blocks.len(), blocks.last().copied().unwrap_or_default());
        let body = stream::try_unfold(None, move |after| {
            let (api, search) = (api.clone(), search.clone());
            async move {
                let mut lines = search.find(&api.shared, after, ROWS_PER_READ, 0).await?.lines;
                lines.retain(|line| line.position.block <= last_block);
                api.refreshed().await?.app_of(id)?;
                if lines.is_empty() {
                    api.expect_log_blocks(id, count, last_block).await?;
                }
                Ok(lines.last().map(|last| (as_text(&lines), Some(last.position))))
            }
        });
        let file_name = format!("{}-{}-{id}.log", run.job, run.business_date);
        Ok(Download { file_name, media_type: "text/plain; charset=utf-8", body: body.boxed() })
    }

    /// A log that retention has deleted meanwhile would seem to have ended early.
    async fn expect_log_blocks(&self, id: RunId, count: usize, last: Serial) -> Result<()> {
        if self.shared.store.log_ids(&Scope::Run(id), 0).await?.partition_point(|block| *block <= last) >= count {
            return Ok(());
        }
        Err(Problem::not_found(text!("the log was deleted during the download", "下载期间日志已被删除")))
    }
}

impl LabelColumns {
    fn add(&mut self, key: &str) {
        if self.keys.contains(key) {
            return;
        }
        if self.keys.len() < limits::LABEL_COLUMNS {
            self.keys.insert(key.to_owned());
        } else {
            self.has_others = true;
        }
    }

    /// A key that is the name of another column is told apart from it. No key has an equals sign.
    fn header(&self) -> Vec<String> {
        let is_taken = |key: &str| BEFORE_LABELS.contains(&key) || AFTER_LABELS.contains(&key) || key == OTHER_LABELS;
        let keys = self.keys.iter().map(|key| if is_taken(key) { format!("label={key}") } else { key.clone() });
        let after = self.has_others.then_some(OTHER_LABELS).into_iter().chain(AFTER_LABELS);
        BEFORE_LABELS.map(str::to_owned).into_iter().chain(keys).chain(after.map(str::to_owned)).collect()
    }

    fn row(&self, mut subtask: Subtask) -> Vec<Cell> {
        let mut cells = vec![Cell::number(subtask.id.number), Cell::text(subtask.name), Cell::text(subtask.state)];
        cells.extend(self.keys.iter().map(|key| Cell::optional(subtask.labels.remove(key))));
        let others = subtask.labels.iter().map(|(key, value)| format!("{key}={value}"));
        cells.extend(self.has_others.then(|| Cell::text(Vec::from_iter(others).join("; "))));
        cells.extend([
            json_cell(&subtask.result),
            Cell::optional(subtask.error),
            Cell::number(subtask.attempts),
            Cell::optional(subtask.worker),
            Cell::time(subtask.started_at),
            subtask.duration_ms.map_or_else(Cell::default, Cell::number),
            json_cell(&subtask.payload),
        ]);
        cells
    }
}

/// A string stands without its quotes, and null is empty.
fn json_cell(json: &Json) -> Cell {
    match json.as_str() {
        _ if json.is_null() => Cell::default(),
        text if text.starts_with('"') => Cell::text(serde_json::from_str(text).unwrap_or_else(|_| text.to_owned())),
        other => Cell::number(other),
    }
}

/// The further lines of a message are indented, so none can pass for a line of its own.
fn as_text(lines: &[FoundLine]) -> Bytes {
    let mut text = String::new();
    for FoundLine { record, message, .. } in lines {
        let time = time_of(record.time).to_rfc3339_opts(SecondsFormat::Millis, true);
        let task =
            if is_subtask(record.task) { format!("#{}", record.task) } else { TaskKind::of(record.task).to_string() };
        let (level, attempt, message) = (record.level.as_str(), record.attempt, message.replace('\n', "\n\t"));
        _ = writeln!(text, "{time} {level:5} {task}/{attempt} {message}");
    }
    text.into()
}
