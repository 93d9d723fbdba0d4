use fanfold_model::{Counts, Kind, RunState};
use leptos::prelude::*;

use super::{
    layout::{div, link, span, table},
    names, selection,
    status::{Status, progress_bar},
    time,
};
use crate::{
    Link,
    backend::runs::RunRow,
    words::{grouped, say},
};

/// The runs of one job are told apart by their ids. In the list of all runs, they can be ticked.
pub fn view(kind: Kind, runs: Vec<RunRow>, of_one_job: bool) -> AnyView {
    let columns = [
        selection::column(),
        (t!("State", "状态"), ""),
        (if of_one_job { "ID" } else { names::kind(kind) }, "name"),
        (t!("Created", "创建时间"), ""),
        (t!("Origin", "触发方式"), "wider muted"),
        (t!("Business date", "业务日期"), "wide"),
        (if kind == Kind::Job { t!("Subtasks", "子任务") } else { t!("Nodes", "节点") }, "wide"),
        (t!("Duration", "耗时"), "wide number"),
        (if kind == Kind::Job { t!("Result or error", "结果或错误") } else { t!("Remark", "说明") }, "wide rest"),
    ];
    table(&columns[usize::from(of_one_job)..], runs.into_iter().map(|run| row(kind, run, of_one_job)))
}

fn row(kind: Kind, run: RunRow, of_one_job: bool) -> Vec<AnyView> {
    let to = if kind == Kind::Job { Link::run_in(run.id, run.mode) } else { Link::run_of(kind, run.id) };
    let tick = (!of_one_job).then(|| selection::tick(run.id.to_string(), &format!("{} {}", run.job, run.id), &run.app));
    let name = match of_one_job {
        true => link("row-link mono", &to, run.id.to_string()),
        false => (link("row-link", &to, run.job), span("aside", run.app)).into_any(),
    };
    let tone = match (run.state, kind) {
        (RunState::Failed | RunState::TimedOut, _) => "failed",
        (_, Kind::Job) => "mono muted",
        (_, Kind::Workflow) => "muted",
    };
    let cells = [
        Status::of_run(run.state).view(),
        name,
        time::when(run.created_at),
        names::origin(run.origin).into_any(),
        run.business_date.to_string().into_any(),
        progress(run.subtasks),
        time::elapsed(run.started_at, run.finished_at),
        span(tone, say(&run.outcome)),
    ];
    tick.into_iter().chain(cells).collect()
}

pub fn progress(counts: Counts) -> AnyView {
    if counts.total == 0 {
        return ().into_any();
    }
    let words = match counts.succeeded == counts.total {
        true => grouped(counts.total),
        false => format!("{} / {}", grouped(counts.succeeded), grouped(counts.total)),
    };
    div("meter", (progress_bar(counts), span("", words)))
}
