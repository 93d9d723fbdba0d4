use std::ops::{ControlFlow, Range};

use fanfold_model::{
    Author, Control, Kind, Problem, Role, Run, RunId, Selection, SubtaskQuery, TaskNumber, TaskState, text,
};
use fanfold_store::Scope;

use crate::{
    Api, Result,
    search::subtasks::{Hits, label_query},
    workflows::tell_workflows,
};

impl Api {
    pub async fn control(&self, id: RunId, control: Control) -> Result<Run> {
        let app = self.app_of(id)?;
        self.require(Role::Operator, &app)?;
        let selected = match &control {
            Control::Retry(selection) => self.failed_among(id, selection).await?,
            Control::SkipGroup(skip) => {
                self.failed_among(id, &Selection { cause: Some(skip.cause), ..Selection::default() }).await?
            }
            _ => None,
        };
        let author = described(self.author(), &control);
        app.control(id, control, selected, author).await?;
        let record = self.record(Kind::Job, id).await?;
        tell_workflows(&self.shared, &record).await?;
        self.view_run(record).await
    }

    /// `None` if the selection has neither labels nor a cause.
    async fn failed_among(&self, id: RunId, selection: &Selection) -> Result<Option<Vec<Range<TaskNumber>>>> {
        let Selection { label, label_exact, cause, subtask, count } = selection.clone();
        if cause.is_none() && label_query(label.as_deref(), label_exact.as_deref())?.is_empty() {
            let text = text!("needs a label or a cause", "需要同时指定标签或失败原因");
            return if count.is_some() { Err(Problem::invalid(text).at("count")) } else { Ok(None) };
        }
        if subtask.is_some() {
            let text = text!("give a subtask, or labels and a cause, not both", "子任务不能与标签、失败原因同时指定");
            return Err(Problem::invalid(text).at("subtask"));
        }
        let query =
            SubtaskQuery { label, label_exact, cause, state: Some(TaskState::Failed), ..SubtaskQuery::default() };
        let search = self.subtask_search(Scope::Run(id), Some(&self.record(Kind::Job, id).await?), &query).await?;
        let mut selected = Vec::new();
        let select = |Hits { block, indices }| {
            let neighbours = indices.chunk_by(|left, right| left + 1 == *right);
            selected.extend(
                neighbours.map(|indices| block.first + indices[0]..block.first + indices[0] + indices.len() as u32),
            );
            ControlFlow::Continue(())
        };
        search.visit(&self.shared, None, select).await?;
        Ok(Some(selected))
    }
}

/// Adds what the engine's note does not hold.
fn described(author: Author, control: &Control) -> Author {
    match control {
        Control::Retry(selection) => author
            .with_some("label", selection.label.as_ref())
            .with_some("label_exact", selection.label_exact.as_ref())
            .with_some("cause", selection.cause),
        Control::SkipGroup(skip) => author.with("cause", skip.cause),
        Control::Throttle(throttle) => author
            .with_some("per_run", throttle.per_run)
            .with_some("per_worker", throttle.per_worker)
            .with_some("per_second", throttle.per_second),
        _ => author,
    }
}
