//! What must hold in the database after every commit.

use std::collections::{BTreeMap, BTreeSet};

use fanfold_model::{AttemptState, Counts, Origin, RunId, RunState, TaskState, Totals};
use fanfold_protocol::column;

use super::{OVERLAP_LIMIT, TICK, worker::SUBTASKS};
use crate::{Engine, tests::memory::Memory};

pub fn check_run(memory: &Memory, id: RunId) {
    let stored = memory.stored_run(id);
    let (state, detail) = (stored.record.state, &stored.record.detail);
    let mut successes = BTreeMap::new();
    for (attempt, text) in memory.attempts(id).filter(|(attempt, _)| attempt.outcome.state == AttemptState::Succeeded) {
        assert!(successes.insert(attempt.outcome.task, text).is_none(), "a success was accepted twice");
    }

    let (mut counts, mut seen_payloads) = (Counts::default(), BTreeSet::new());
    for block in &stored.blocks {
        assert_eq!(block.first, counts.total + 1, "subtask numbers have a gap");
        let mut own = Counts::default();
        let payloads = column::entries(&memory.contents[&block.content].subtasks.payloads);
        for ((task, cell), payload) in block.tasks().zip(block.unpack()).zip(payloads) {
            own.add(cell.state, 1);
            counts.add(cell.state, 1);
            assert!(seen_payloads.insert(payload), "a subtask was mapped twice");
            let expected = (cell.state == TaskState::Succeeded).then_some(payload);
            assert_eq!(
                successes.get(&task).copied(),
                expected,
                "a success is final, and is that of the task's own payload"
            );
            assert!(cell.state != TaskState::Running || !memory.workers[&cell.worker].gone, "a task is held by nobody");
        }
        assert_eq!(own, block.counts, "a block's counts do not add up");
    }
    assert_eq!(counts, detail.counts, "the run's counts do not add up");
    assert_eq!(detail.staged, stored.staged.iter().map(|content| content.count).sum::<u32>());

    if state.has_ended() {
        assert_eq!((counts.unfinished(), detail.staged), (0, 0), "the run ended with work left");
    }
    if matches!(detail.reduce.cell.state, TaskState::Running | TaskState::Succeeded) {
        assert_eq!(counts.unfinished(), 0, "reduce did not wait for every subtask");
    }
    if state == RunState::Succeeded {
        assert_eq!(counts.succeeded + counts.skipped, counts.total);
        assert!(counts.skipped > 0 || counts.total == SUBTASKS, "part of a map was lost");
        assert_eq!(detail.reduce.cell.state, TaskState::Succeeded);
    }
}

pub fn check_small_run(engine: &Engine, memory: &Memory, id: RunId) {
    if let Some((block, attempts)) = engine.small_run(id) {
        assert_eq!(memory.stored_run(id).blocks, [block]);
        assert!(attempts.rows().eq(memory.attempts(id)), "a reduce would read other outcomes than are stored");
    }
}

fn check_activity(memory: &Memory) {
    let mut expected = Totals::default();
    for run in memory.runs.values() {
        match run.state {
            RunState::Succeeded => expected.succeeded += 1,
            RunState::Failed | RunState::TimedOut => expected.failed += 1,
            state => expected.other += i64::from(state.has_ended()),
        }
        for share in run.detail.shares.values() {
            expected.subtasks_succeeded += i64::from(share.succeeded);
            expected.subtasks_failed += i64::from(share.failed);
        }
    }
    assert_eq!(memory.totals, expected, "the activity is not that of the stored runs");
}

pub fn check_job(memory: &Memory) {
    check_activity(memory);
    let admitted = memory.runs.values().filter(|run| run.detail.admitted_at.is_some());
    assert!(admitted.count() <= OVERLAP_LIMIT as usize, "too many runs overlap");
    let ticks =
        memory.runs.values().filter(|run| run.detail.origin == Origin::Schedule).map(|run| run.detail.scheduled_at);
    assert!(Vec::from_iter(ticks).windows(2).all(|pair| pair[1] - pair[0] == TICK), "a tick has no run, or two");
}
