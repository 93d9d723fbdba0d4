use fanfold_model::{Serial, TaskNumber, TaskState};
use fanfold_protocol::{BATCH_BYTES, BATCH_ITEMS, Record, Table, TableBuilder, column::Subtasks};

use crate::{BlockRecord, Cell, CellSpan, Content, EndedAttempt, Family, OutcomePart, outbox::Outbox};

/// An outcome part under this size is kept, and written again with the next outcomes.
const SMALL_PART_BYTES: usize = 6 << 10;

pub(super) struct LiveBlock {
    pub record: BlockRecord,
    /// A cell for each subtask while they are being worked on. `record.cells` is out of date until [`Self::pack`].
    unpacked: Vec<Cell>,
    /// In the turn that makes it, further small maps can join.
    unwritten: Option<[Vec<u8>; 3]>,
    part: Option<OpenPart>,
    pub changed: bool,
}

struct OpenPart {
    id: Serial,
    first_task: TaskNumber,
    last_task: TaskNumber,
    table: TableBuilder,
    grown: bool,
}

impl LiveBlock {
    pub fn new(record: BlockRecord) -> Self {
        Self { record, unpacked: Vec::new(), unwritten: None, part: None, changed: false }
    }

    pub fn unwritten(record: BlockRecord) -> Self {
        Self { unwritten: Some(Default::default()), ..Self::new(record) }
    }

    pub fn has_room(&self, count: u32, bytes: usize) -> bool {
        self.unwritten.is_some()
            && self.record.counts.total + count <= BATCH_ITEMS
            && self.record.bytes as usize + bytes <= BATCH_BYTES
    }

    /// Adds waiting subtasks at the end.
    pub fn append(&mut self, family: Family, count: u32, subtasks: Option<&Subtasks>) {
        self.pack();
        self.unpacked = Vec::new();
        self.record.families.push(family);
        self.record.counts.add(TaskState::Waiting, count);
        match self.record.cells.last_mut() {
            Some(last) if last.cell == Cell::default() => last.count += count as u16,
            _ => self.record.cells.push(CellSpan { count: count as u16, cell: Cell::default() }),
        }
        if let Some((columns, subtasks)) = self.unwritten.as_mut().zip(subtasks) {
            self.record.bytes += subtasks.bytes() as u32;
            columns.iter_mut().zip(subtasks.columns()).for_each(|(column, more)| column.extend_from_slice(more));
        }
    }

    #[inline]
    pub fn cell_mut(&mut self, task: TaskNumber) -> &mut Cell {
        if self.unpacked.is_empty() {
            self.unpacked = self.record.unpack();
        }
        &mut self.unpacked[(task - self.record.first) as usize]
    }

    pub fn cell(&self, task: TaskNumber) -> Cell {
        let packed = || self.record.spans().find(|(tasks, _)| tasks.contains(&task)).map(|(_, cell)| cell);
        self.unpacked.get((task - self.record.first) as usize).copied().or_else(packed).unwrap_or_default()
    }

    /// Brings `record.cells` up to date.
    pub fn pack(&mut self) {
        if !self.unpacked.is_empty() {
            let span = |cells: &[Cell]| CellSpan { count: cells.len() as u16, cell: cells[0] };
            self.record.cells = self.unpacked.chunk_by(PartialEq::eq).map(span).collect();
        }
    }

    /// The packed cells, to change many at once.
    pub fn spans_mut(&mut self) -> &mut [CellSpan] {
        self.pack();
        self.unpacked = Vec::new();
        &mut self.record.cells
    }

    #[inline]
    pub fn record_attempt(&mut self, attempt: EndedAttempt, text: &[u8], out: &mut Outbox) {
        let task = attempt.outcome.task;
        let part = self.part.get_or_insert_with(|| OpenPart {
            id: out.serial(),
            first_task: task,
            last_task: task,
            table: TableBuilder::default(),
            grown: false,
        });
        part.first_task = part.first_task.min(task);
        part.last_task = part.last_task.max(task);
        part.table.push(&attempt, text);
        part.grown = true;
        if part.table.bytes() >= BATCH_BYTES {
            self.write_part(out);
        }
    }

    fn write_part(&mut self, out: &mut Outbox) {
        let Some(mut part) = self.part.take() else { return };
        // The first block may be the run's only one, and its reduce then reads no row.
        let is_wanted = self.record.counts.unfinished() > 0 || self.record.first == 1;
        let stays_open = part.table.bytes() < SMALL_PART_BYTES && is_wanted;
        if std::mem::take(&mut part.grown) {
            let table = if stays_open { part.table.clone() } else { std::mem::take(&mut part.table) };
            out.batch.outcomes.push(OutcomePart {
                id: part.id,
                run: self.record.run,
                block: self.record.id,
                first_task: part.first_task,
                last_task: part.last_task,
                table: table.finish(),
            });
        }
        self.part = stays_open.then_some(part);
    }

    /// Between turns, a table of every ended attempt at its subtasks, if the open part holds them all.
    pub fn all_attempts(&self) -> Option<Table> {
        let table = &self.part.as_ref()?.table;
        let attempts: usize = self.record.spans().map(|(tasks, cell)| tasks.len() * cell.attempts as usize).sum();
        (table.records.len() == attempts * EndedAttempt::WIDTH).then(|| table.clone().finish())
    }

    pub fn flush(&mut self, out: &mut Outbox) {
        self.changed = false;
        self.pack();
        if self.record.counts.running == 0 {
            self.unpacked = Vec::new();
        }
        if let Some(columns) = self.unwritten.take() {
            out.batch.contents.push(Content {
                id: self.record.content,
                run: self.record.run,
                parent: self.record.family_of(self.record.first).parent,
                count: self.record.counts.total,
                subtasks: columns.map(Into::into).into(),
            });
        }
        self.write_part(out);
        out.batch.blocks.push(self.record.clone());
    }
}
