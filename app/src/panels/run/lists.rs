//! A run's subtasks and its log, as the page's filters narrow them.

use fanfold_model::{LogLine, LogQuery, Order, Page, Problem, Role, RunId, SubtaskQuery, TaskState};
use fanfold_service::Api;
use leptos::prelude::*;

use crate::{
    Command, Fields, Link,
    panels::{
        log_lines::{self, Source},
        subtask_table,
    },
    place::here,
    ui::{
        icon::Icon,
        layout::{button, div, download, link, span},
        retention,
    },
    viewer::may,
    words::{counted, total},
};

pub async fn subtasks(api: Api, query: Fields) -> Result<AnyView, Problem> {
    let (run, wanted) = (query.get("run").parse()?, query.subtask_query()?);
    let (page, mut failed) = api.subtasks_and_failed(run, &wanted).await?;
    // A retry takes no notice of a state or a time that the list is narrowed to.
    if wanted.state.is_some_and(|state| state != TaskState::Failed) || wanted.from.or(wanted.to).is_some() {
        failed = count_failed(&api, run, &query).await?;
    }
    let may_retry = page.items.first().is_some_and(|subtask| may(Role::Operator, &subtask.app));
    let retry = (failed > 0 && may_retry).then(|| {
        let words = counted(failed, "Retry # failed subtask", "Retry # failed subtasks", "重试 # 个失败的子任务");
        button("button", &here().dialog(Command::Retry, run), Icon::RETRY, words)
    });
    let export = (!page.items.is_empty()).then(|| download(&file("subtasks", &query), t!("Export CSV", "导出 CSV")));
    let when_none = t!(
        "Subtasks appear when the task that maps them succeeds. A single job has none.",
        "父任务成功后，它拆分出的子任务才会出现；单机模式的任务没有子任务。"
    );
    let list = div("panel list", subtask_table::results(page, false, when_none));
    Ok((div("list-actions", (export, retry)), list).into_any())
}

/// Those with the labels and the cause of `query`. It reads only blocks that have a failure.
pub async fn count_failed(api: &Api, run: RunId, query: &Fields) -> Result<u64, Problem> {
    let SubtaskQuery { label, label_exact, cause, .. } = query.subtask_query()?;
    let failed = SubtaskQuery {
        label,
        label_exact,
        cause,
        state: Some(TaskState::Failed),
        limit: Some(1),
        ..SubtaskQuery::default()
    };
    Ok(api.subtasks_and_failed(run, &failed).await?.1)
}

fn file(name: &str, query: &Fields) -> Link {
    Link::download(name, query.clone().without(&["tab", "cursor", "order"]))
}

pub async fn log(api: Api, query: Fields) -> Result<AnyView, Problem> {
    let wanted = query.log_query()?;
    let order = wanted.order.unwrap_or(Order::Newest);
    let page = api.logs(&LogQuery { order: Some(order), ..wanted }).await?;
    let save = (!page.items.is_empty()).then(|| download(&file("log", &query), t!("Download", "下载日志")));
    let lines = if order == Order::Newest && !page.items.is_empty() {
        tail(page, query.has("cursor"))
    } else {
        let when_none = t!("Lines appear here as the handler writes them.", "处理器输出日志后会实时显示在这里。");
        log_lines::results(&page, Source::Task, when_none)
    };
    Ok((div("list-actions", save), div("panel list", lines)).into_any())
}

/// The latest lines, with the newest at the bottom.
fn tail(mut page: Page<LogLine>, is_earlier: bool) -> AnyView {
    page.items.reverse();
    let (shown, total) = (page.items.len(), total(page.total));
    let count = match is_earlier {
        true => tf!("{shown} of {total}", "本页 {shown} 条，共 {total} 条"),
        false => tf!("The latest {shown} of {total}", "最新 {shown} 条，共 {total} 条"),
    };
    let kept = page.next.is_none().then(retention::of_logs);
    let earlier = page.next.map(|next| link("button", &here().with("cursor", next), t!("Earlier lines", "更早的日志")));
    let latest = is_earlier.then(|| link("button", &here().without(&["cursor"]), t!("Latest lines", "最新日志")));
    view! {
        <div class="tail" role="region" tabindex="0" aria-label=t!("Log", "日志")>
            {log_lines::lines(&page.items, Source::Task, None)}
        </div>
        {div("pager", (span("muted", count), earlier, latest))}
        {kept}
    }
    .into_any()
}
