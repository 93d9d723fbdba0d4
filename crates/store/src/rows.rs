//! From the engine's records to rows, and back.

use std::sync::Arc;

use bytes::{Buf, BufMut};
use fanfold_engine::{
    BlockRecord, CellSpan, Content, JobRecord, JobVersion, LogBlock, OutcomePart, RunRecord, WorkerRecord,
};
use fanfold_model::{AppId, Counts, Graph, Json, Millis, RunId, Serial, TaskNumber, TaskState, app_of};
use fanfold_protocol::{Record, Table, column::Subtasks};
use serde::Serialize;

use crate::{
    Result, blob,
    entities::{block, checkpoint, content, job, job_version, log, outcome, run, worker},
    error::OrDamaged,
};

pub fn json_text(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("stored values have only text and number keys")
}

pub fn version_row(version: &JobVersion) -> job_version::Model {
    job_version::Model {
        id: version.id,
        job: version.job.to_string(),
        number: version.number.into(),
        created_at: version.created_at,
        author: json_text(&version.author),
        config: json_text(&version.config),
        nodes: version.graph.as_ref().map(|graph| json_text(&graph.nodes())),
    }
}

pub fn version(row: job_version::Model) -> Result<Arc<JobVersion>> {
    let config = serde_json::from_str(&row.config).ok().or_damaged("job version", row.id)?;
    let author = serde_json::from_str(&row.author).ok().or_damaged("job version", row.id)?;
    let read_graph = |nodes: String| Graph::new(serde_json::from_str(&nodes).ok()?).ok().map(Arc::new);
    let graph = row.nodes.map(|nodes| read_graph(nodes).or_damaged("graph", row.id)).transpose()?;
    let (job, number) = (row.job.into(), row.number as u32);
    Ok(Arc::new(JobVersion { id: row.id, job, number, created_at: row.created_at, author, config, graph }))
}

pub fn job_row(job: &JobRecord) -> job::Model {
    job::Model {
        id: job.id,
        app_id: app_of(job.id).into(),
        name: job.version.job.to_string(),
        version_id: job.version.id,
        is_workflow: job.version.graph.is_some(),
        deleted: job.deleted,
        ticks_since: job.ticks_since,
        anchor: job.anchor,
        failed_run: job.failing.map(|failing| failing.run.0),
        failures: job.failing.map_or(0, |failing| failing.in_a_row.into()),
    }
}

pub fn worker_row(app: AppId, worker: &WorkerRecord) -> worker::Model {
    worker::Model {
        app_id: app.into(),
        id: worker.id.into(),
        session: worker.session.clone(),
        connected_at: worker.connected_at,
        acked: worker.acked.cast_signed(),
        draining: worker.draining,
        gone: worker.gone,
        info: json_text(&worker.info),
    }
}

pub fn worker(row: worker::Model) -> Result<WorkerRecord> {
    Ok(WorkerRecord {
        id: row.id as u32,
        session: row.session,
        info: serde_json::from_str(&row.info).ok().or_damaged("worker", row.id)?,
        connected_at: row.connected_at,
        acked: row.acked.cast_unsigned(),
        draining: row.draining,
        gone: row.gone,
    })
}

/// A run's row is written again at each of its turns, so larger parameters and inputs are kept apart: beside its
/// checkpoints, under these numbers. The row then has an empty text.
const INLINE_BYTES: usize = 2048;
pub const PARAMS_APART: i64 = -1;
pub const INPUTS_APART: i64 = -2;

/// The parameters and inputs never change, and are left out unless the run `is_new`.
pub fn run_row(run: &RunRecord, is_new: bool, apart: &mut Vec<checkpoint::Model>) -> run::Model {
    let mut place = |task, value: String| {
        if value.len() <= INLINE_BYTES {
            return value;
        }
        apart.push(checkpoint::Model { run_id: run.id.0, task, value });
        String::new()
    };
    run::Model {
        id: run.id.0,
        app_id: run.id.app().into(),
        job: run.job.to_string(),
        version_id: run.version,
        state: run.state.as_str().to_owned(),
        is_workflow: !run.detail.nodes.is_empty(),
        business_date: run.business_date.to_string(),
        created_at: run.created_at,
        idempotency_key: run.idempotency_key.clone(),
        detail: json_text(&run.detail),
        params: run.params.as_ref().filter(|_| is_new).map(|json| place(PARAMS_APART, json.to_string())),
        inputs: run.inputs.as_ref().filter(|_| is_new).map(|inputs| place(INPUTS_APART, json_text(inputs))),
        result: run.result.as_ref().map(|json| json.as_str().to_owned()),
    }
}

pub fn run(row: run::Model) -> Result<RunRecord> {
    let id = row.id;
    let json = |text: Option<String>| text.as_deref().map(Json::parse).transpose().ok();
    let read = || {
        Some(RunRecord {
            id: RunId(id),
            job: row.job.into(),
            version: row.version_id,
            state: row.state.parse().ok()?,
            business_date: row.business_date.parse().ok()?,
            created_at: row.created_at,
            idempotency_key: row.idempotency_key,
            params: json(row.params)?,
            inputs: row.inputs.as_deref().map(serde_json::from_str).transpose().ok()?,
            result: json(row.result)?,
            detail: serde_json::from_str(&row.detail).ok()?,
        })
    };
    read().or_damaged("record", id)
}

pub fn content_row(content: &Content) -> content::Model {
    let [names, labels, payloads] = content.subtasks.columns().map(|column| blob::pack(&[column]));
    content::Model {
        id: content.id,
        run_id: content.run.0,
        parent: content.parent.into(),
        count: content.count.into(),
        bytes: content.subtasks.bytes() as i64,
        labels,
        names,
        payloads,
    }
}

pub fn content(row: &content::Model) -> Result<Arc<Subtasks>> {
    let column = |blob| content_column(blob, row.run_id);
    Ok(Arc::new(Subtasks::from([column(&row.names)?, column(&row.labels)?, column(&row.payloads)?])))
}

pub fn content_column(blob: &[u8], run: Serial) -> Result<bytes::Bytes> {
    blob::unpack(blob).map(|[column]| column).or_damaged("subtask block", run)
}

struct Retry(TaskNumber, Millis);

impl Record for Retry {
    const WIDTH: usize = 12;

    fn write(&self, records: &mut Vec<u8>) {
        records.put_u32_le(self.0);
        records.put_i64_le(self.1);
    }

    fn read(mut bytes: &[u8]) -> Option<Self> {
        Some(Self(bytes.get_u32_le(), bytes.get_i64_le()))
    }
}

fn write_records<R: Record>(records: &[R]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(records.len() * R::WIDTH);
    records.iter().for_each(|record| record.write(&mut bytes));
    bytes
}

fn read_records<R: Record>(bytes: &[u8]) -> Option<Vec<R>> {
    bytes.chunks_exact(R::WIDTH).map(R::read).collect()
}

pub fn block_row(block: &BlockRecord) -> block::Model {
    let retries: Vec<_> = block.retry_at.iter().map(|(task, due)| Retry(*task, *due)).collect();
    block::Model {
        id: block.id,
        app_id: block.run.app().into(),
        run_id: block.run.0,
        content_id: block.content,
        bytes: block.bytes.into(),
        created_at: block.created_at,
        first_task: block.first.into(),
        waiting: block.counts.waiting.into(),
        running: block.counts.running.into(),
        succeeded: block.counts.succeeded.into(),
        failed: block.counts.failed.into(),
        skipped: block.counts.skipped.into(),
        cancelled: block.counts.cancelled.into(),
        data: blob::pack(&[&write_records(&block.cells), &write_records(&block.families), &write_records(&retries)]),
    }
}

pub fn block(row: block::Model) -> Result<BlockRecord> {
    let by_state = [row.waiting, row.running, row.succeeded, row.failed, row.skipped, row.cancelled];
    let read = || {
        let [cells, families, retries] = blob::unpack(&row.data)?;
        let (cells, mut counts) = (read_records::<CellSpan>(&cells)?, Counts::default());
        cells.iter().for_each(|span| counts.add(span.cell.state, span.count.into()));
        // The checksum does not cover the row's other columns.
        TaskState::ALL.iter().map(|state| i64::from(counts.of(*state))).eq(by_state).then_some(())?;
        (row.first_task as u32).checked_add(counts.total)?;
        Some(BlockRecord {
            id: row.id,
            run: RunId(row.run_id),
            content: row.content_id,
            bytes: row.bytes as u32,
            created_at: row.created_at,
            first: row.first_task as u32,
            counts,
            cells,
            families: read_records(&families)?,
            retry_at: read_records(&retries)?.into_iter().map(|Retry(task, due)| (task, due)).collect(),
        })
    };
    let is_sound = |block: &BlockRecord| block.retry_at.keys().all(|task| block.tasks().contains(task));
    read().filter(is_sound).or_damaged("subtask block", row.run_id)
}

pub fn outcome_row(part: &OutcomePart) -> outcome::Model {
    outcome::Model {
        id: part.id,
        run_id: part.run.0,
        block_id: part.block,
        first_task: part.first_task.into(),
        last_task: part.last_task.into(),
        bytes: part.table.bytes() as i64,
        data: blob::pack(&[&part.table.records, &part.table.texts]),
    }
}

pub fn log_row(block: &LogBlock) -> log::Model {
    let summary = block.summary;
    log::Model {
        id: block.id,
        app_id: block.run.app().into(),
        run_id: block.run.0,
        lines: summary.lines.into(),
        top_level: summary.top_level as i64,
        earliest: summary.earliest,
        latest: summary.latest,
        first_subtask: summary.first_subtask.into(),
        last_subtask: summary.last_subtask.into(),
        has_stage_lines: summary.has_stage_lines,
        data: blob::pack(&[&block.table.records, &block.table.texts]),
    }
}

pub fn table(blob: &[u8], what: &'static str, run: Serial) -> Result<Table> {
    blob::unpack(blob).map(|[records, texts]| Table { records, texts }).or_damaged(what, run)
}

/// PostgreSQL refuses NUL in text. No stored name has one, or the character that takes its place here.
pub fn without_nul(text: &str) -> String {
    text.replace('\0', "\u{1}")
}
