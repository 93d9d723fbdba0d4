use fanfold_engine::RunRecord;
use fanfold_model::{
    Kind, LogLine, LogQuery, Order, Page, Problem, RunId, SubtaskId, TaskKind, check_range, is_subtask,
    no_such_subtask, page_size, text, time_of,
};
use fanfold_search::Query;
use fanfold_store::{LogFilter, Scope};

use super::{around_damage, millis};
use crate::{
    Api, Result,
    search::{
        COUNTED, Position, capped_total,
        logs::{FoundLine, LogSearch},
    },
    views::Viewer,
};

impl Api {
    pub async fn logs(&self, query: &LogQuery) -> Result<Page<LogLine>> {
        let (scope, run) = self.scope(run_of(query)?, query.app.as_deref(), query.job.as_deref()).await?;
        let LogQuery { q, level, subtask, task, from, to, .. } = query;
        let is_whole = q.is_none() && level.is_none() && subtask.is_none() && task.is_none() && from.or(*to).is_none();
        // The logs of an ended run may have been deleted since it counted them, though not if a page has led here.
        let is_kept = |run: &RunRecord| !run.state.has_ended() || query.cursor.is_some();
        let kept_count = run.filter(|run| is_whole && is_kept(run) && run.detail.reopenings == 0);
        let kept_count = kept_count.map(|run| run.detail.logs.lines);
        around_damage(scope, |scope| self.logs_in(scope, query, kept_count)).await
    }

    async fn logs_in(&self, scope: Scope, query: &LogQuery, kept_count: Option<u64>) -> Result<Page<LogLine>> {
        let (limit, search) = (page_size(query.limit)?, log_search(scope, query)?);
        let after = query.cursor.as_deref().map(str::parse).transpose()?;
        let counts_too = after.is_none() && kept_count.is_none();
        let found = search.find(&self.shared, after, limit, if counts_too { COUNTED } else { 0 }).await?;
        let count = match kept_count {
            // More may have been written since the run was read.
            Some(count) if !found.lines.is_empty() => count.max(found.count),
            None if counts_too => found.count,
            _ => search.find(&self.shared, None, 0, COUNTED).await?.count,
        };
        let next = found.lines.last().filter(|_| found.has_more()).map(|last| last.position.to_string());
        Ok(Page {
            items: self.view_lines(found.lines, &search.words).await?,
            total: capped_total(count),
            next,
            ..Page::default()
        })
    }

    /// A line with up to `around` lines of its run on each side, oldest first.
    pub async fn log_context(&self, run: RunId, line_id: &str, around: u32) -> Result<Vec<LogLine>> {
        check_range("around", around, 0..=100)?;
        self.record(Kind::Job, run).await?;
        let missing = || Problem::not_found(text!("there is no log line {line_id}", "日志 {line_id} 不存在"));
        let line: Position = line_id.parse().map_err(|_| missing())?;
        let search = |newest_first| LogSearch {
            filter: LogFilter::all_of(Scope::Run(run)),
            words: Query::default(),
            task: None,
            newest_first,
        };
        let just_after = Position { index: line.index.saturating_add(1), ..line };
        let mut lines = search(true).find(&self.shared, Some(just_after), around as usize + 1, 0).await?.lines;
        if lines.first().is_none_or(|found| found.position != line) {
            return Err(missing());
        }
        lines.reverse();
        lines.extend(search(false).find(&self.shared, Some(line), around as usize, 0).await?.lines);
        self.view_lines(lines, &Query::default()).await
    }

    async fn view_lines(&self, lines: Vec<FoundLine>, words: &Query) -> Result<Vec<LogLine>> {
        let (mut viewer, mut views) = (Viewer::new(&self.shared), Vec::with_capacity(lines.len()));
        for FoundLine { position, run, record, message } in lines {
            views.push(LogLine {
                id: position.to_string(),
                time: time_of(record.time),
                level: record.level,
                highlights: words.highlights(&message),
                message,
                run,
                app: viewer.app_name(run),
                job: viewer.job_name(run).await?,
                task: TaskKind::of(record.task),
                subtask: is_subtask(record.task).then_some(SubtaskId { run, number: record.task }),
                attempt: record.attempt,
            });
        }
        Ok(views)
    }
}

/// The one run that `query` asks for, by its id or by a subtask's.
pub(super) fn run_of(query: &LogQuery) -> Result<Option<RunId>> {
    match (query.run, query.subtask) {
        (Some(run), Some(subtask)) if run != subtask.run => Err(no_such_subtask(subtask)),
        (run, subtask) => Ok(run.or(subtask.map(|subtask| subtask.run))),
    }
}

pub(super) fn log_search(scope: Scope, query: &LogQuery) -> Result<LogSearch> {
    let across_runs = !matches!(scope, Scope::Run(_));
    let filter = LogFilter {
        scope,
        level: query.level,
        subtask: query.subtask.map(|subtask| subtask.number),
        stage_lines: query.task.is_some_and(|kind| kind != TaskKind::Subtask),
        from: millis(query.from),
        to: millis(query.to),
    };
    Ok(LogSearch {
        filter,
        words: Query::parse(query.q.as_deref().unwrap_or_default()).map_err(|problem| problem.at("q"))?,
        task: query.task,
        newest_first: query.order.map_or(across_runs, |order| order == Order::Newest),
    })
}
