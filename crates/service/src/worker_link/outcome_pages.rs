//! The pages of outcomes that a reduce reads.

use std::ops::Range;

use bytes::Bytes;
use fanfold_engine::{BlockRecord, Cell, EndedAttempt};
use fanfold_model::{RunId, TaskNumber, TaskState};
use fanfold_protocol::{OutcomePage, Table, column};
use fanfold_store::Store;

use crate::{Result, apps::App};

const BLOCKS_PER_PAGE: u64 = 48;
/// Of names and labels, and again of results.
const PAGE_BYTES: usize = 3 << 20;

pub async fn outcomes(app: &App, run: RunId, first: TaskNumber) -> Result<OutcomePage> {
    let small = match app.owner().filter(|_| first == 1) {
        Some(owner) => owner.read(move |engine| engine.small_run(run)).await?,
        None => None,
    };
    let Some((block, attempts)) = small else { return stored_outcomes(&app.store, run, first).await };
    let (content, tasks) = (app.store.content(run, block.content).await?, block.tasks());
    let (states, texts) = final_outcomes(&[block], &[attempts], tasks);
    let (names, labels) = (content.names.clone(), content.labels.clone());
    Ok(OutcomePage { next: None, names, labels, states: states.into(), texts: texts.into() })
}

async fn stored_outcomes(store: &Store, run: RunId, first: TaskNumber) -> Result<OutcomePage> {
    // One block more than a page holds tells whether there is a next page.
    let mut blocks = store.blocks_from(run, first, BLOCKS_PER_PAGE + 1).await?;
    let Some(known_end) = blocks.last().map(|block| block.tasks().end) else { return Ok(OutcomePage::default()) };
    let mut bytes = 0;
    let fitting = blocks.iter().take(BLOCKS_PER_PAGE as usize).take_while(|block| {
        let fits = bytes < PAGE_BYTES;
        bytes += block.bytes as usize;
        fits
    });
    blocks.truncate(fitting.count());
    let tasks = first..blocks.last().map_or(first, |block| block.tasks().end);
    let (names, labels, (tables, covered)) =
        tokio::try_join!(store.names(&blocks), store.labels(&blocks), store.attempts(&blocks, tasks))?;

    let (states, texts) = final_outcomes(&blocks, &tables, first..covered);
    let end = first + states.len() as u32;
    let entries = (first - blocks[0].first) as usize..(end - blocks[0].first) as usize;
    let join = |columns: Vec<Bytes>| column::slice(&columns.concat().into(), entries.clone());
    let next = (end < known_end).then_some(end);
    Ok(OutcomePage { next, names: join(names), labels: join(labels), states: states.into(), texts: texts.into() })
}

/// The states and texts of as many of `tasks` as fit a page.
fn final_outcomes(blocks: &[BlockRecord], tables: &[Table], tasks: Range<TaskNumber>) -> (Vec<u8>, Vec<u8>) {
    let cells: Vec<Cell> = blocks.iter().flat_map(BlockRecord::unpack).collect();
    let cells = &cells[(tasks.start - blocks[0].first) as usize..][..tasks.len()];
    let mut last_texts: Vec<&[u8]> = vec![&[]; cells.len()];
    for (EndedAttempt { outcome, .. }, text) in tables.iter().flat_map(Table::rows) {
        let index = outcome.task.wrapping_sub(tasks.start) as usize;
        let is_last = |cell: &Cell| {
            cell.attempts == outcome.attempt && matches!(cell.state, TaskState::Succeeded | TaskState::Failed)
        };
        if cells.get(index).is_some_and(is_last) {
            last_texts[index] = text;
        }
    }
    let (mut states, mut texts) = (Vec::with_capacity(cells.len()), Vec::new());
    for (cell, text) in cells.iter().zip(last_texts) {
        states.push(cell.state as u8);
        column::push(&mut texts, text);
        if texts.len() >= PAGE_BYTES {
            break;
        }
    }
    (states, texts)
}
