//! Subtasks and log lines of any run, as the page's filters narrow them.

use fanfold_model::Problem;
use fanfold_service::Api;
use leptos::prelude::*;

use super::{
    log_lines::{self, Source},
    subtask_table,
};
use crate::{Fields, ui::layout::div};

const LINES_AROUND: u32 = 25;

pub async fn subtasks(api: Api, query: Fields) -> Result<AnyView, Problem> {
    let page = api.subtasks(&query.subtask_query()?).await?;
    let when_none = t!(
        "Subtasks appear when a job in a mode other than single has run.",
        "运行单机模式以外的任务后，其子任务会显示在这里。"
    );
    Ok(div("panel list", subtask_table::results(page, true, when_none)))
}

pub async fn logs(api: Api, query: Fields) -> Result<AnyView, Problem> {
    let page = api.logs(&query.log_query()?).await?;
    let when_none = t!("What handlers log while they run appears here.", "处理器运行时输出的日志会显示在这里。");
    Ok(div("panel list", log_lines::results(&page, Source::JobAndTask, when_none)))
}

pub async fn log_context(api: Api, query: Fields) -> Result<AnyView, Problem> {
    let line = query.get("line");
    let lines = api.log_context(query.get("line_run").parse()?, line, LINES_AROUND).await?;
    Ok(log_lines::lines(&lines, Source::Task, Some(line)))
}
