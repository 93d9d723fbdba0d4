//! The commands for a run and its subtasks.

use fanfold_model::{Control, RunId, Selection, SkipGroup, SubtaskId};
use fanfold_service::Api;

use super::{Outcome, go, incomplete_form, stay};
use crate::{Command, Fields, Link, forms};

pub async fn rerun(api: &Api, form: &Fields) -> Outcome {
    let run = api.rerun(form.get("on").parse()?, form.text("key")).await?;
    Ok(go(&Link::run_in(run.id, run.mode)))
}

pub async fn control_group(api: &Api, command: Command, form: &Fields) -> Outcome {
    let (run, cause) = form.group_in("on")?;
    let control = if command == Command::SkipGroup {
        let reason = form.text("reason").unwrap_or_default();
        Control::SkipGroup(SkipGroup { cause, reason, count: form.number("count")? })
    } else {
        Control::Retry(Selection { cause: Some(cause), count: form.number("count")?, ..Selection::default() })
    };
    api.control(run, control).await.map(stay)
}

pub async fn control(api: &Api, command: Command, form: &Fields) -> Outcome {
    let subtask = form.get("on").parse::<SubtaskId>();
    let run: RunId = subtask.as_ref().map_or_else(|_| form.get("on").parse(), |subtask| Ok(subtask.run))?;
    let reason = form.text("reason").unwrap_or_default();
    let control = match command {
        Command::Stop => Control::Stop,
        Command::Pause => Control::Pause,
        Command::Resume => Control::Resume,
        Command::Release => Control::Release,
        Command::Throttle => Control::Throttle(forms::job::read_throttle(form, "")?),
        Command::Retry => Control::Retry(Selection {
            label: form.text("label"),
            label_exact: form.exact_label(),
            cause: form.value("cause")?,
            subtask: subtask.ok(),
            count: form.number("count")?,
        }),
        Command::Cancel => Control::Cancel(subtask?),
        Command::Skip => Control::Skip { subtask: subtask?, reason },
        Command::RunAgain => Control::RunAgain { subtask: subtask?, reason },
        Command::MarkSucceeded => Control::MarkSucceeded { reason, result: form.json("result")? },
        _ => return Err(incomplete_form()),
    };
    api.control(run, control).await.map(stay)
}
