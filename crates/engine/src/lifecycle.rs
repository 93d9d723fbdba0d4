//! How a run moves from state to state.

use fanfold_model::{Action, Mode, Note, RunId, RunState, TaskState, Text, text, time_of};

use crate::{
    Engine, StageRecord,
    run::{LiveRun, Reopen},
    worker::{LiveWorker, Presence},
};

const KEPT_NOTES: usize = 500;

impl Engine {
    /// Ends the run if it is over, and otherwise brings its state up to date.
    pub(crate) fn advance(&mut self, run: &mut LiveRun) {
        if run.has_ended() {
            return;
        }
        if run.config().mode == Mode::Broadcast {
            self.fail_orphans(run);
        }
        if let Some(graph) = run.version.graph.clone() {
            self.advance_nodes(run, &graph);
        }
        if run.has_mapped() && run.record.detail.counts.total > 0 {
            run.record.detail.map_finished_at.get_or_insert(self.out.now.wall);
        }
        if let Some((state, error)) = verdict(run)
            && !self.retry_by_policy(run, state, error.as_ref())
        {
            return self.end(run, state, error);
        }
        let detail = &run.record.detail;
        run.record.state = match (detail.stopping, detail.paused, detail.begun) {
            (Some(_), ..) => RunState::Stopping,
            (None, true, _) => RunState::Paused,
            (None, false, true) => RunState::Running,
            (None, false, false) => RunState::Queued,
        };
    }

    /// A broadcast's subtasks never move, so one whose worker is gone fails.
    fn fail_orphans(&mut self, run: &mut LiveRun) {
        let mut orphans = run.queue.pinned();
        let may_return = |worker: &LiveWorker| worker.presence != Presence::Absent;
        orphans.retain(|&task| !self.workers.get(&run.cell(task).worker).is_some_and(may_return));
        for &task in &orphans {
            let error = format!("its worker #{} is gone", run.cell(task).worker);
            run.fail_as_lost(task, &error, &mut self.out);
        }
        if !orphans.is_empty() {
            run.rebuild_queue();
        }
    }

    fn retry_by_policy(&mut self, run: &mut LiveRun, state: RunState, error: Option<&Text>) -> bool {
        let allowed = matches!(state, RunState::Failed | RunState::TimedOut)
            && run.record.detail.automatic_retries < run.config().run_retries;
        let Some(count) = allowed.then(|| run.reopen_all(Reopen::ByPolicy)).flatten() else { return false };
        run.record.detail.automatic_retries += 1;
        let reason = error.map(|error| error.en.chars().take(300).collect()).unwrap_or_default();
        self.note(run, Note { count, reason, ..self.new_note(Action::AutomaticRetry, "") });
        self.open_round(run);
        self.delay(run, self.out.now.wall + run.config().run_retry_delay.millis());
        true
    }

    /// Readies a run for its next round, which must then be queued or delayed.
    pub(crate) fn open_round(&mut self, run: &mut LiveRun) {
        self.leave_job(run);
        run.close_on_workers(&mut self.out);
        let state = std::mem::replace(&mut run.record.state, RunState::Queued);
        let detail = &mut run.record.detail;
        if state.has_ended() {
            detail.failed_before = matches!(state, RunState::Failed | RunState::TimedOut);
        }
        detail.reopenings += 1;
        (detail.begun, detail.stopping, detail.finished_at, detail.error) = (false, None, None, None);
    }

    /// Ends a run that never left the queue.
    pub(crate) fn pass_over(&mut self, run: &mut LiveRun, state: RunState, cause: Text) {
        run.record.detail.root.cell.state = TaskState::Skipped;
        self.end(run, state, Some(cause));
    }

    pub(crate) fn end(&mut self, run: &mut LiveRun, state: RunState, error: Option<Text>) {
        let now = self.out.now.wall;
        self.leave_job(run);
        run.close_on_workers(&mut self.out);
        run.record.state = state;
        let reduces = run.config().mode.reduces();
        let detail = &mut run.record.detail;
        (detail.error, detail.stopping, detail.paused) = (error, None, false);
        detail.finished_at.get_or_insert(now);
        if reduces && detail.reduce.cell.state == TaskState::Waiting {
            detail.reduce.cell.state = TaskState::Skipped;
        }
        self.rules.run_ended(&run.record, &mut self.out);

        let job = &mut self.jobs[run.job];
        job.note_date(run.record.business_date, state == RunState::Succeeded, &mut self.out);
        if job.has_fixed_delay() && job.is_idle() {
            job.record.ticks_since = job.record.ticks_since.max(job.record.anchor + 1);
            self.restart_ticks(run.job);
            self.write_job(run.job);
        }
        if matches!(state, RunState::Failed | RunState::TimedOut | RunState::Stopped) {
            self.halt_backfill(run);
        }
    }

    fn halt_backfill(&mut self, failed: &LiveRun) {
        let Some(rule) = failed.record.detail.backfill.filter(|rule| rule.stops_at_failure) else { return };
        let queued = self.jobs[failed.job].queued.iter().filter_map(|id| self.runs.get(id));
        let rest = queued.filter(|run| run.record.detail.backfill == Some(rule) && run.record.detail.reopenings == 0);
        let date = failed.record.business_date;
        for id in rest.map(|run| run.id()).collect::<Vec<_>>() {
            let cause = text!("the backfill stopped at {date}, which did not succeed", "{date} 未成功，补数已中止");
            self.with_run(id, |engine, run| engine.pass_over(run, RunState::Skipped, cause));
        }
    }

    pub(crate) fn wake_runs(&mut self) {
        let now = self.out.now.wall;
        let due = self.run_timers.range(..(now + 1, RunId(0))).map(|(_, id)| *id);
        for id in due.collect::<Vec<_>>() {
            self.with_run(id, Self::wake);
        }
    }

    fn wake(&mut self, run: &mut LiveRun) {
        let now = self.out.now.wall;
        run.release_due(now);
        if run.record.detail.not_before.take_if(|due| *due <= now).is_some() {
            self.jobs[run.job].delayed.remove(&run.id());
            if run.record.detail.reopenings == 0 { self.arrive(run) } else { self.join_queue(run) }
        }
        if run.deadline().is_some_and(|deadline| deadline <= now) {
            let timeout = run.config().run_timeout.unwrap_or_default();
            let cause = text!("the run did not end within {timeout}", "运行未能在 {timeout} 内结束");
            run.stop(RunState::TimedOut, cause, &mut self.out);
        }
    }

    pub(crate) fn new_note(&self, action: Action, by: &str) -> Note {
        let time = time_of(self.out.now.wall);
        Note { time, by: by.to_owned(), action, subtask: None, node: None, count: 0, reason: String::new() }
    }

    pub(crate) fn note(&self, run: &mut LiveRun, note: Note) {
        let notes = &mut run.record.detail.notes;
        if notes.len() == KEPT_NOTES {
            notes.remove(0);
        }
        notes.push(note);
    }
}

/// How the run ends and why, if it is over.
fn verdict(run: &LiveRun) -> Option<(RunState, Option<Text>)> {
    if let Some(graph) = &run.version.graph {
        return crate::workflow::verdict(run, graph);
    }
    let (detail, config) = (&run.record.detail, run.config());
    if let Some(state) = detail.stopping {
        return run.holdings.workers().next().is_none().then(|| (state, detail.error.clone()));
    }
    if !run.is_admitted() {
        return None;
    }
    if matches!(detail.root.cell.state, TaskState::Failed | TaskState::Cancelled) {
        return Some((RunState::Failed, Some(Text::verbatim(last_error(&detail.root)))));
    }
    if !run.has_mapped() {
        return None;
    }
    let (failed, cancelled, total) = (detail.counts.failed, detail.counts.cancelled, detail.counts.total);
    let shortfall = match (failed, cancelled) {
        (0, 0) => None,
        (_, 0) => Some(text!("{failed} of {total} subtasks failed", "{total} 个子任务中有 {failed} 个失败")),
        _ => Some(text!(
            "of {total} subtasks, {failed} failed and {cancelled} were cancelled",
            "{total} 个子任务中有 {failed} 个失败，{cancelled} 个被取消"
        )),
    };
    if config.mode.reduces() && (shortfall.is_none() || config.reduce_if_failed) {
        match detail.reduce.cell.state {
            TaskState::Waiting | TaskState::Running => return None,
            TaskState::Succeeded => {}
            _ => {
                let error = last_error(&detail.reduce);
                return Some((RunState::Failed, Some(text!("reduce failed: {error}", "汇总失败：{error}"))));
            }
        }
    }
    Some((if shortfall.is_some() { RunState::Failed } else { RunState::Succeeded }, shortfall))
}

fn last_error(stage: &StageRecord) -> &str {
    stage.attempts.last().and_then(|attempt| attempt.error.as_deref()).unwrap_or_default()
}
