//! When a run will end, and why it is slow.

use chrono::{TimeDelta, Timelike};
use fanfold_model::{Bucket, Page, Problem, Run, Subtask, SubtaskBrief, SubtaskQuery, TaskState, Timings, WorkerPace};
use fanfold_service::Api;
use leptos::prelude::*;

use super::stages::{rate, time_left};
use crate::{
    Fields, Link,
    panels::{
        chart::{Chart, Colour, Series, Slot, Unit},
        subtask_table,
    },
    place::here,
    ui::{
        layout::{div, facts, link, section, span, table},
        names, notice,
        time::{clock, date_and_time, duration},
    },
    words::{counted, grouped},
};

const RUNNING_SHOWN: u32 = 10;
const WORKERS_DRAWN: usize = 6;
const LEAST_BUCKETS_NAMED: usize = 3;

pub async fn tab(api: Api, query: Fields) -> Result<AnyView, Problem> {
    let id = query.get("run").parse()?;
    let running = SubtaskQuery {
        run: Some(id),
        state: Some(TaskState::Running),
        limit: Some(RUNNING_SHOWN),
        ..SubtaskQuery::default()
    };
    let (run, timings, running) = (api.run(id).await?, api.timings(id).await?, api.subtasks(&running).await?);
    let running = (!running.items.is_empty()).then(|| still_running(&run, &running));
    if timings.attempts == 0 {
        let why =
            t!("Durations and throughput appear here as subtasks end.", "子任务结束后，这里会显示耗时分布和吞吐量。");
        let empty = notice::empty(t!("No subtask has ended yet", "还没有子任务结束"), why, ());
        return Ok((running, div("panel", empty)).into_any());
    }
    let charts = (
        section("panel padded", t!("Durations of subtasks", "子任务耗时分布"), histogram(&timings.histogram)),
        section("panel padded", t!("Throughput of each worker", "各执行器吞吐量"), throughput(&timings)),
    );
    let slowest = section("panel list", t!("Slowest", "最慢的子任务"), slowest(&run, &timings.slowest));
    let workers = section("panel list", t!("Workers", "执行器"), workers(&timings));
    Ok((figures(&run, &timings), div("halves", charts), running, div("halves tops", (slowest, workers))).into_any())
}

fn figures(run: &Run, timings: &Timings) -> AnyView {
    let mut figures = Vec::new();
    if let Some(forecast) = run.forecast {
        let left = if forecast.is_overdue() {
            t!("Not known", "无法估计").to_owned()
        } else {
            time_left(forecast.left_ms)
        };
        figures.push((t!("Time left", "预计剩余"), left));
        figures.push((t!("Rate", "当前速率"), rate(forecast.per_second)));
    } else if let Some((start, end)) = run.map_started_at.zip(run.map_finished_at).filter(|_| run.round == 1) {
        let ended = run.subtasks.succeeded + run.subtasks.failed;
        let millis = (end - start).num_milliseconds().max(1) as f64;
        figures.push((t!("Mean rate", "平均速率"), rate(f64::from(ended) * 1000.0 / millis)));
    }
    let longest = timings.slowest.first().and_then(|slowest| slowest.duration_ms);
    let under = |share| timings.under_ms(share).map(|under| duration(longest.map_or(under, |it| it.min(under))));
    figures.extend(under(0.5).map(|under| (t!("Half end within", "半数耗时不超过"), under)));
    figures.extend(under(0.99).map(|under| (t!("99% end within", "99% 耗时不超过"), under)));
    figures.extend(longest.map(|longest| (t!("Longest", "最长耗时"), duration(longest))));
    let (counted, all) = (grouped(timings.attempts), grouped(timings.attempts + timings.unread));
    let attempts = if timings.unread > 0 { tf!("{counted} of {all}", "{counted} / {all}") } else { counted };
    figures.push((t!("Attempts counted", "已统计的尝试"), attempts));
    facts("panel padded facts paces", figures.into_iter().map(|(name, value)| (name, value.into_any())).collect())
}

fn histogram(buckets: &[Bucket]) -> AnyView {
    let slot = |bucket: &Bucket| {
        let range = match (bucket.from_ms, duration(bucket.to_ms)) {
            (0.0, to) => format!("<{to}"),
            (from, to) => format!("{} – {to}", duration(from)),
        };
        let tick = if buckets.len() > LEAST_BUCKETS_NAMED { duration(bucket.from_ms) } else { range.clone() };
        Slot::new(range, tick)
    };
    let counts = buckets.iter().map(|bucket| bucket.count as f64);
    Chart {
        name: t!("Attempts by duration", "各耗时区间的尝试数").to_owned(),
        unit: Unit::Count,
        slots: buckets.iter().map(slot).collect(),
        series: vec![Series::new(t!("Attempts", "尝试"), Colour::Running, counts)],
    }
    .bars()
}

fn throughput(timings: &Timings) -> AnyView {
    let (from, period) = (timings.from.unwrap_or_default(), timings.period_ms as i64);
    let slot = |index: usize| {
        let (wall, zone) = clock().wall(from + TimeDelta::milliseconds(period * index as i64));
        let (hour, minute, second) = (wall.hour(), wall.minute(), wall.second());
        let tick = match period {
            ..200 if index == 0 => "0".to_owned(),
            ..200 => format!("+{}", duration((period * index as i64) as f64)),
            200..30_000 => format!("{hour:02}:{minute:02}:{second:02}"),
            _ => format!("{hour:02}:{minute:02}"),
        };
        Slot::new(format!("{}{zone}", date_and_time(wall)), tick)
    };
    // By name, so that a worker keeps its colour when another overtakes it.
    let mut drawn = Vec::from_iter(timings.workers.iter().take(WORKERS_DRAWN));
    drawn.sort_by_key(|pace| &pace.worker);
    let series = |(index, pace): (usize, &&WorkerPace)| {
        let rates = pace.ended.iter().map(|ended| f64::from(*ended) * 1000.0 / period as f64);
        Series::new(&pace.worker, Colour::Nth(index), rates)
    };
    Chart {
        name: t!("Attempts ended a second, by worker", "各执行器每秒结束的尝试数").to_owned(),
        unit: Unit::PerSecond,
        slots: (0..drawn.first().map_or(0, |pace| pace.ended.len())).map(slot).collect(),
        series: drawn.iter().enumerate().map(series).collect(),
    }
    .lines()
}

fn still_running(run: &Run, running: &Page<Subtask>) -> AnyView {
    let columns = [
        (t!("Subtask", "子任务"), "name"),
        (t!("Labels", "标签"), "labels"),
        (t!("Progress", "执行进度"), "wide rest muted"),
        (t!("Worker", "执行器"), "muted"),
        (t!("Attempt", "第几次尝试"), "wide number"),
    ];
    let row = |subtask: &Subtask| {
        let report = run.progress.iter().find(|report| report.subtask == Some(subtask.id));
        vec![
            link("row-link", &here().drawer(subtask.id), names::subtask(subtask.id, &subtask.name)),
            subtask_table::labels(&subtask.labels, &Link::run(run.id)),
            report.map(|report| format!("{:.0}% {}", report.fraction * 100.0, report.message)).into_any(),
            subtask.worker.clone().into_any(),
            subtask.attempts.to_string().into_any(),
        ]
    };
    let all = running.next.as_ref().and(running.total).map(|total| {
        let to = Link::run(run.id).with("state", TaskState::Running);
        div("pager", link("", &to, counted(total, "See all #", "See all #", "查看全部 # 个")))
    });
    section("panel list", t!("Still running", "仍在运行"), (table(&columns, running.items.iter().map(row)), all))
}

fn slowest(run: &Run, slowest: &[SubtaskBrief]) -> AnyView {
    let columns = [
        (t!("Subtask", "子任务"), "name"),
        (t!("Labels", "标签"), "labels rest"),
        (t!("Worker", "执行器"), "wider muted"),
        (t!("Duration", "耗时"), "number"),
    ];
    let row = |subtask: &SubtaskBrief| {
        vec![
            link("row-link", &here().drawer(subtask.id), names::subtask(subtask.id, &subtask.name)),
            subtask_table::labels(&subtask.labels, &Link::run(run.id)),
            subtask.worker.clone().into_any(),
            subtask.duration_ms.map(duration).into_any(),
        ]
    };
    table(&columns, slowest.iter().map(row))
}

fn workers(timings: &Timings) -> AnyView {
    let columns = [
        (t!("Worker", "执行器"), "rest"),
        (t!("Attempts", "尝试次数"), "number"),
        (t!("Mean duration", "平均耗时"), "number"),
    ];
    let row = |pace: &WorkerPace| {
        vec![span("", pace.worker.clone()), grouped(pace.attempts).into_any(), duration(pace.mean_ms).into_any()]
    };
    table(&columns, timings.workers.iter().map(row))
}
