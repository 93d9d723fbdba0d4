use std::sync::Arc;

use bytes::Bytes;
use fanfold_model::{RunId, TaskKind, limits};
use fanfold_protocol::{LogRecord, Record, column};
use fanfold_search::{Kind, Query};
use fanfold_store::{LogFilter, Store, StoredLogs, Walk};

use super::{
    Position,
    scan::{Scan, Step},
};
use crate::{Result, Shared};

/// A block, and its matching lines by their places.
type Searched = (StoredLogs, Vec<(u32, LogRecord)>);

#[derive(Clone)]
pub struct LogSearch {
    pub filter: LogFilter,
    pub words: Query,
    pub task: Option<TaskKind>,
    pub newest_first: bool,
}

pub struct FoundLine {
    pub position: Position,
    pub run: RunId,
    pub record: LogRecord,
    pub message: String,
}

#[derive(Default)]
pub struct FoundLines {
    pub lines: Vec<FoundLine>,
    /// From where the search began, as far as it counted.
    pub count: u64,
}

impl FoundLines {
    pub fn has_more(&self) -> bool {
        self.count > self.lines.len() as u64
    }
}

impl LogSearch {
    /// The first `wanted` matches after `after`, or fewer if they are long. Counts up to `counted`.
    pub async fn find(
        &self,
        shared: &Shared,
        after: Option<Position>,
        wanted: usize,
        counted: u64,
    ) -> Result<FoundLines> {
        let start = after.map(|after| after.block);
        let mut scan = Scan::new(shared, Kind::Logs, &self.filter.scope, &self.words, start, self.newest_first).await?;
        let (mut found, mut bytes) = (FoundLines::default(), 0);
        let search = Arc::new(self.clone());
        while let Some(blocks) = scan.next(|walk| search.clone().read(shared.store.clone(), walk, after)).await? {
            for (_, (block, matches)) in blocks {
                found.count += matches.len() as u64;
                let mut texts = Vec::new();
                for (index, record) in matches {
                    if found.lines.len() == wanted || bytes > limits::PAGE_BYTES {
                        break;
                    }
                    if texts.is_empty() {
                        texts.extend(column::entries(&block.texts));
                    }
                    let text = texts.get(index as usize).and_then(|text| text.get(record.level.as_str().len() + 1..));
                    let message = String::from_utf8_lossy(text.unwrap_or_default()).into_owned();
                    bytes += message.len();
                    found.lines.push(FoundLine {
                        position: Position { block: block.id, index },
                        run: block.run,
                        record,
                        message,
                    });
                }
                if found.count >= counted && found.has_more() {
                    return Ok(found);
                }
            }
        }
        Ok(found)
    }

    async fn read(self: Arc<Self>, store: Store, walk: Walk, after: Option<Position>) -> Result<Step<Searched>> {
        let search = |block: StoredLogs| self.matches(&block, after).map(|matches| (block.id, (block, matches)));
        store.logs(&self.filter, &walk).await?.into_iter().map(search).collect()
    }

    fn matches(&self, block: &StoredLogs, after: Option<Position>) -> Result<Vec<(u32, LogRecord)>> {
        let mut indices = self.words.matches(&block.texts);
        let records = if indices.is_empty() { Bytes::new() } else { block.records()? };
        if let Some(after) = after.filter(|after| after.block == block.id) {
            indices.retain(|index| if self.newest_first { *index < after.index } else { *index > after.index });
        }
        if self.newest_first {
            indices.reverse();
        }
        let record =
            |index: u32| Some((index, LogRecord::read(records.chunks_exact(LogRecord::WIDTH).nth(index as usize)?)?));
        Ok(indices.into_iter().filter_map(record).filter(|(_, record)| self.wants(record)).collect())
    }

    fn wants(&self, line: &LogRecord) -> bool {
        let filter = &self.filter;
        filter.level.is_none_or(|level| line.level >= level)
            && filter.subtask.is_none_or(|task| line.task == task)
            && self.task.is_none_or(|kind| TaskKind::of(line.task) == kind)
            && filter.from.is_none_or(|from| line.time >= from)
            && filter.to.is_none_or(|to| line.time < to)
    }
}
