//! What operators do to a run.

use std::ops::Range;

use fanfold_model::{
    Action, Control, Json, Note, Problem, REDUCE, RunId, RunState, Selection, SubtaskId, TaskNumber, TaskState,
    no_such_run, no_such_subtask, text,
};
use fanfold_protocol::{CancelReason, TaskRange, ToWorker};

use crate::{
    Cell, Engine,
    run::{LiveRun, Loss, Reopen},
    worker::Presence,
};

impl Engine {
    /// An ended run must be [recalled](Self::recall) first. `selected` are the subtasks that a retry or a skip is narrowed to.
    pub fn control(
        &mut self,
        id: RunId,
        control: Control,
        selected: Option<&[Range<TaskNumber>]>,
        by: &str,
    ) -> Result<(), Problem> {
        let apply = |engine: &mut Self, run: &mut LiveRun| {
            control.check()?;
            if run.version.graph.is_some() {
                return Err(no_such_run(id));
            }
            let note = engine.apply(run, control, selected, by)?;
            note.into_iter().for_each(|note| engine.note_by_hand(run, note));
            Ok(())
        };
        self.with_run(id, apply).unwrap_or_else(|| Err(no_such_run(id)))
    }

    /// Gives the note of what was done, if one is still to be made.
    fn apply(
        &mut self,
        run: &mut LiveRun,
        control: Control,
        selected: Option<&[Range<TaskNumber>]>,
        by: &str,
    ) -> Result<Option<Note>, Problem> {
        let plain = self.new_note(Action::Stop, by);
        let note = |action| Note { action, ..plain.clone() };
        let about = |action, subtask, reason| Note { subtask: Some(subtask), count: 1, reason, ..note(action) };
        Ok(Some(match control {
            Control::Stop => return self.stop_by_hand(run, by).map(|()| None),
            Control::Pause | Control::Resume => {
                expect_live(run)?;
                let paused = control == Control::Pause;
                if std::mem::replace(&mut run.record.detail.paused, paused) == paused {
                    return Ok(None);
                }
                self.recall_prefetched(run);
                self.jobs_to_admit.insert(run.job);
                note(if paused { Action::Pause } else { Action::Resume })
            }
            Control::Throttle(throttle) => {
                expect_live(run)?;
                run.record.detail.throttle = throttle;
                self.recall_prefetched(run);
                note(Action::Throttle)
            }
            Control::Retry(selection) => {
                let count = self.retry(run, &selection, selected)?;
                Note { subtask: selection.subtask, count, ..note(Action::Retry) }
            }
            Control::Cancel(subtask) => {
                self.cancel(run, subtask)?;
                about(Action::Cancel, subtask, String::new())
            }
            Control::Skip { subtask, reason } => {
                self.skip(run, subtask)?;
                about(Action::Skip, subtask, reason)
            }
            Control::SkipGroup(skip) => {
                let count = self.skip_selected(run, selected.unwrap_or_default(), skip.count)?;
                Note { count, reason: skip.reason, ..note(Action::Skip) }
            }
            Control::RunAgain { subtask, reason } => {
                self.run_again(run, subtask)?;
                about(Action::RunAgain, subtask, reason)
            }
            Control::Release => Note { count: self.release_held(run)?, ..note(Action::Release) },
            Control::MarkSucceeded { reason, result } => {
                self.mark_succeeded(run, result)?;
                Note { reason, ..note(Action::MarkSucceeded) }
            }
        }))
    }

    pub(crate) fn stop_by_hand(&mut self, run: &mut LiveRun, by: &str) -> Result<(), Problem> {
        // It overrules a timeout that is still stopping the run, after which a policy might try again.
        if run.record.detail.stopping.unwrap_or(run.record.state) != RunState::Stopped {
            if run.has_ended() {
                return Err(wrong_state(run));
            }
            run.stop(RunState::Stopped, text!("stopped by {by}", "已被 {by} 停止"), &mut self.out);
            self.note_by_hand(run, self.new_note(Action::Stop, by));
        }
        Ok(())
    }

    fn recall_prefetched(&mut self, run: &LiveRun) {
        run.tell_holders(&ToWorker::Recall { run: run.id() }, &mut self.out);
    }

    fn retry(
        &mut self,
        run: &mut LiveRun,
        selection: &Selection,
        selected: Option<&[Range<TaskNumber>]>,
    ) -> Result<u32, Problem> {
        expect_repairable(run)?;
        run.record.expect_known_date()?;
        let count = match (selection.subtask, selected) {
            (Some(subtask), _) => {
                expect_subtask(run, subtask, &[TaskState::Failed, TaskState::Cancelled, TaskState::Skipped])?;
                run.amend(subtask.number, Cell::reopen);
                run.reopen_reduce();
                1
            }
            (None, Some(selected)) => retry_selected(run, selected, selection.count)?,
            (None, None) if run.record.state == RunState::Succeeded => return Err(nothing_to_retry()),
            // A run that was stopped in its last moment has nothing to repeat, and only needs to end.
            (None, None) => {
                run.reopen_all(Reopen::ByHand).or(run.has_ended().then_some(0)).ok_or_else(nothing_to_retry)?
            }
        };
        self.carry_on(run);
        Ok(count)
    }

    /// After a repair, an ended run goes into its next round.
    pub(crate) fn carry_on(&mut self, run: &mut LiveRun) {
        if run.has_ended() {
            self.open_round(run);
            self.join_queue(run);
        }
    }

    fn cancel(&mut self, run: &mut LiveRun, subtask: SubtaskId) -> Result<(), Problem> {
        let (task, cell) = (subtask.number, expect_subtask(run, subtask, &[TaskState::Waiting, TaskState::Running])?);
        run.update(task, |cell| cell.given_up = true);
        if cell.state == TaskState::Waiting {
            run.amend(task, |cell| cell.state = TaskState::Cancelled);
            run.rebuild_queue();
        } else if let Some(title) = self.absent_holder(&cell) {
            run.lose(cell.worker, &title, task, Loss::Blameless, &mut self.out);
        } else {
            let tasks = Some(vec![TaskRange::one(run.id(), task, cell.attempts + 1)]);
            self.out.send(cell.worker, ToWorker::Cancel { run: run.id(), tasks, reason: CancelReason::Stopped });
        }
        Ok(())
    }

    fn skip(&mut self, run: &mut LiveRun, subtask: SubtaskId) -> Result<(), Problem> {
        expect_repairable(run)?;
        expect_subtask(run, subtask, &[TaskState::Waiting, TaskState::Failed, TaskState::Cancelled])?;
        run.amend(subtask.number, |cell| cell.state = TaskState::Skipped);
        self.after_skipping(run);
        Ok(())
    }

    fn skip_selected(
        &mut self,
        run: &mut LiveRun,
        selected: &[Range<TaskNumber>],
        seen: Option<u32>,
    ) -> Result<u32, Problem> {
        expect_repairable(run)?;
        let failed = failed_among(run, selected, seen)?;
        let count = failed.len() as u32;
        failed.into_iter().for_each(|task| run.amend(task, |cell| cell.state = TaskState::Skipped));
        self.after_skipping(run);
        Ok(count)
    }

    fn after_skipping(&mut self, run: &mut LiveRun) {
        let stays_stopped = run.has_ended() && run.record.state != RunState::Failed;
        run.reopen_reduce();
        if stays_stopped {
            run.update(REDUCE, |cell| cell.state = TaskState::Cancelled);
        } else {
            self.carry_on(run);
        }
    }

    fn run_again(&mut self, run: &mut LiveRun, subtask: SubtaskId) -> Result<(), Problem> {
        expect_repairable(run)?;
        if expect_subtask(run, subtask, &[TaskState::Succeeded])?.has_children {
            return Err(Problem::conflict(text!(
                "the subtask has children, which running it again would double. Run those again instead",
                "该子任务有下级子任务，重新执行会使其重复，请改为重新执行下级子任务"
            )));
        }
        run.amend(subtask.number, |cell| {
            cell.reopen();
            (cell.generation, cell.has_checkpoint) = (cell.generation.wrapping_add(1), false);
        });
        run.reopen_reduce();
        self.carry_on(run);
        Ok(())
    }

    /// The title of the worker that `cell` is held for, if that worker's lease has run out.
    fn absent_holder(&self, cell: &Cell) -> Option<String> {
        self.workers.get(&cell.worker).filter(|worker| worker.presence == Presence::Absent).map(|worker| worker.title())
    }

    fn release_held(&mut self, run: &mut LiveRun) -> Result<u32, Problem> {
        let mut released = 0;
        for (task, cell) in run.running() {
            if let Some(title) = self.absent_holder(&cell) {
                run.lose(cell.worker, &title, task, Loss::Blameless, &mut self.out);
                released += 1;
            }
        }
        if released == 0 {
            return Err(Problem::conflict(text!(
                "no task is being held for a lost worker",
                "没有因执行器失联而挂起的任务"
            )));
        }
        Ok(released)
    }

    fn mark_succeeded(&mut self, run: &mut LiveRun, result: Option<Json>) -> Result<(), Problem> {
        if !run.has_ended() || run.record.state == RunState::Succeeded {
            return Err(wrong_state(run));
        }
        run.record.result = result.or(run.record.result.take());
        self.end(run, RunState::Succeeded, None);
        Ok(())
    }

    /// Deletes those of `runs` that have not been reopened, and returns them.
    pub fn forget(&mut self, mut runs: Vec<RunId>) -> Vec<RunId> {
        runs.retain(|id| !self.has_run(*id));
        self.out.batch.forgotten_runs.extend(&runs);
        runs.iter().for_each(|run| self.forget_failure(*run));
        runs
    }

    /// Whether this turn deletes the run, which the database still has.
    pub fn is_forgetting(&self, id: RunId) -> bool {
        self.out.batch.forgotten_runs.contains(&id)
    }
}

fn retry_selected(run: &mut LiveRun, selected: &[Range<TaskNumber>], seen: Option<u32>) -> Result<u32, Problem> {
    let failed = failed_among(run, selected, seen)?;
    failed.iter().for_each(|task| run.amend(*task, Cell::reopen));
    run.reopen_reduce();
    Ok(failed.len() as u32)
}

/// Those of `selected` that are still failed, of which there must be one, and as many as the caller has `seen`.
fn failed_among(
    run: &mut LiveRun,
    selected: &[Range<TaskNumber>],
    seen: Option<u32>,
) -> Result<Vec<TaskNumber>, Problem> {
    let is_failed = |task: &TaskNumber| run.has_task(*task) && run.cell(*task).state == TaskState::Failed;
    let failed = Vec::from_iter(selected.iter().cloned().flatten().filter(is_failed));
    if failed.is_empty() {
        return Err(Problem::conflict(text!(
            "no failed subtask has that label or cause",
            "没有符合该标签或失败原因的失败子任务"
        )));
    }
    let count = failed.len() as u32;
    if let Some(seen) = seen.filter(|seen| *seen != count) {
        return Err(Problem::conflict(text!(
            "the group now has {count} failed subtasks, not {seen}, so nothing was done. Pause a run that keeps failing",
            "该分组现有 {count} 个失败子任务，而不是 {seen} 个，因此未做任何操作。如果运行仍在不断失败，请先暂停"
        )));
    }
    Ok(failed)
}

fn nothing_to_retry() -> Problem {
    Problem::conflict(text!("the run has no failed or cancelled task to retry", "该运行没有可重试的失败或已取消任务"))
}

pub(crate) fn wrong_state(run: &LiveRun) -> Problem {
    let state = run.record.state;
    Problem::conflict(text!(
        "that cannot be done to a run whose state is {state}",
        "运行处于 {state} 状态，无法执行此操作"
    ))
}

pub(crate) fn expect_live(run: &LiveRun) -> Result<(), Problem> {
    if run.has_ended() || run.record.state == RunState::Stopping { Err(wrong_state(run)) } else { Ok(()) }
}

fn expect_repairable(run: &LiveRun) -> Result<(), Problem> {
    if run.record.state == RunState::Stopping {
        return Err(wrong_state(run));
    }
    if run.record.detail.reduce.cell.state == TaskState::Running {
        return Err(Problem::conflict(text!(
            "reduce is reading the outcomes now. Try again when it has ended, or stop the run",
            "汇总正在读取子任务结果，请等其结束后再试，或先停止运行"
        )));
    }
    Ok(())
}

fn expect_subtask(run: &mut LiveRun, subtask: SubtaskId, allowed: &[TaskState]) -> Result<Cell, Problem> {
    if subtask.run != run.id() || !run.has_task(subtask.number) {
        return Err(no_such_subtask(subtask));
    }
    let cell = run.cell(subtask.number);
    let state = cell.state;
    if allowed.contains(&state) {
        return Ok(cell);
    }
    Err(Problem::conflict(text!(
        "that cannot be done to a subtask whose state is {state}",
        "子任务处于 {state} 状态，无法执行此操作"
    )))
}
