use bytes::Bytes;
use fanfold_model::{Level, Millis, RunId, Serial, TaskNumber};
use sea_orm::{ColumnTrait, ExprTrait, QueryFilter, QuerySelect, QueryTrait};

use crate::{
    Result, Scope, Store, Walk, blob,
    blocks::{first_block_at, walk},
    entities::log::{Column, Entity},
    error::OrDamaged,
};

/// Passes over the log blocks that cannot have a wanted line.
#[derive(Clone, Debug)]
pub struct LogFilter {
    pub scope: Scope,
    pub level: Option<Level>,
    pub subtask: Option<TaskNumber>,
    /// Only blocks with a line of the root or the reduce.
    pub stage_lines: bool,
    pub from: Option<Millis>,
    pub to: Option<Millis>,
}

impl LogFilter {
    pub fn all_of(scope: Scope) -> Self {
        Self { scope, level: None, subtask: None, stage_lines: false, from: None, to: None }
    }
}

pub struct StoredLogs {
    pub id: Serial,
    pub run: RunId,
    /// Each is the level, a space and the message.
    pub texts: Bytes,
    /// A search needs them only where a text matches.
    compressed_records: Vec<u8>,
}

impl StoredLogs {
    /// A `LogRecord` for each text.
    pub fn records(&self) -> Result<Bytes> {
        blob::decompress(&self.compressed_records).or_damaged("log block", self.run.0)
    }
}

impl Store {
    pub async fn logs(&self, filter: &LogFilter, next: &Walk) -> Result<Vec<StoredLogs>> {
        let spans = |task| Column::FirstSubtask.lte(i64::from(task)).and(Column::LastSubtask.gte(i64::from(task)));
        let found = walk::<Entity>(&filter.scope, next)
            .apply_if(filter.level, |select, level| select.filter(Column::TopLevel.gte(level as i64)))
            .apply_if(filter.subtask, |select, task| select.filter(spans(task)))
            .apply_if(filter.stage_lines.then_some(true), |select, yes| select.filter(Column::HasStageLines.eq(yes)))
            .apply_if(filter.from, |select, from| select.filter(Column::Id.gte(first_block_at(from))))
            .apply_if(filter.from, |select, from| select.filter(Column::Latest.gte(from)))
            .apply_if(filter.to, |select, to| select.filter(Column::Earliest.lt(to)));
        let found = found.select_only().columns([Column::Id, Column::RunId, Column::Data]);
        let read = |(id, run, data): (Serial, Serial, Vec<u8>)| {
            let [records, texts] = blob::split(&data).or_damaged("log block", run)?;
            let texts = blob::decompress(texts).or_damaged("log block", run)?;
            Ok(StoredLogs { id, run: RunId(run), texts, compressed_records: records.to_vec() })
        };
        found.into_tuple().all(&self.readers).await?.into_iter().map(read).collect()
    }

    /// The ids of the log blocks after `after`.
    pub async fn log_ids(&self, scope: &Scope, after: Serial) -> Result<Vec<Serial>> {
        self.ids_after::<Entity>(scope, after).await
    }
}
