//! The scenarios about many jobs, and about doing nothing.

use std::{
    collections::BTreeSet,
    thread,
    time::{Duration, SystemTime},
};

use fanfold_model::{Application, DateTime, Run, RunState};
use fanfold_testbed::{App, Server, until};
use serde_json::{Value, json};

use crate::{
    Bench,
    report::{UNKNOWN, count, median_of, memory, peak_memory, percentile, row, time, timed},
};

/// Requests at once, so that the server commits them together.
const CALLERS: u64 = 32;

fn for_each_job(jobs: u64, call: impl Fn(&str) + Sync) {
    thread::scope(|scope| {
        for first in 0..CALLERS {
            let call = &call;
            scope.spawn(move || (first..jobs).step_by(CALLERS as usize).for_each(|job| call(&format!("job-{job}"))));
        }
    });
}

/// A single task that returns 10.
fn scheduled(cron: &str) -> Value {
    json!({"handler": "chain-a", "schedule": {"cron": cron}})
}

fn now() -> DateTime {
    SystemTime::now().into()
}

pub fn ticks(bench: &Bench) {
    let (jobs, seconds) = (bench.scaled(5000, 1), bench.scaled(60, 3));
    let scenario = format!("{} jobs that fire every second, for {seconds} s", count(jobs));
    let (app, _workers) = bench.fleet(&[]);
    for_each_job(jobs, |job| drop(app.save_job(job, scheduled("* * * * * *"))));
    // The measured ticks lie clear of the saving before them and the disabling after them.
    let first = now().timestamp() + 3;
    let measured = first..first + seconds as i64;
    thread::sleep(Duration::from_secs(seconds + 4));
    let memory = peak_memory(&app.process);
    for_each_job(jobs, |job| drop(app.post::<Value>(&format!("/apps/shop/jobs/{job}/disable"), "")));
    until("every run has ended", || app.get::<Application>("/apps/shop").live_runs == 0);

    let (mut served, mut delays) = (BTreeSet::new(), Vec::new());
    for run in app.all::<Run>("/runs", &[("app", "shop")]) {
        if run.state != RunState::Succeeded || !measured.contains(&run.scheduled_at.timestamp()) {
            continue;
        }
        assert_eq!(run.result.as_str(), "10");
        let started = run.root.attempts.first().and_then(|attempt| attempt.started_at).expect("it has started");
        delays.push((started - run.scheduled_at).to_std().unwrap_or_default());
        assert!(served.insert((run.job, run.scheduled_at)), "a tick ran twice");
    }
    let due = jobs * seconds;
    row(&scenario, "ticks lost", format!("{} of {}", count(due - served.len() as u64), count(due)));
    for percent in [50, 99] {
        row(&scenario, &format!("due time to handler start, p{percent}"), time(percentile(&mut delays, percent)));
    }
    row(&scenario, "server's peak memory", memory);
}

pub fn dormant(bench: &Bench) {
    let jobs = bench.scaled(100_000, 1);
    let mut app = App::on(bench.server(&[]));
    // Once a day, half a day from now.
    let cron = format!("0 {} * * *", (now().timestamp() / 3600 + 12) % 24);
    for_each_job(jobs, |job| drop(app.save_job(job, scheduled(&cron))));
    at_rest(bench, &format!("{} enabled jobs, none due", count(jobs)), &mut app);
    assert_eq!(u64::from(app.get::<Application>("/apps/shop").jobs), jobs);
}

pub fn idle(bench: &Bench) {
    let (took, mut server) = timed(|| bench.server(&[]));
    row("An empty server", "first start to ready", time(took));
    thread::sleep(Duration::from_secs(1));
    row("An empty server", "memory a second later", memory(&server.process));
    at_rest(bench, "An empty server", &mut server);
}

fn at_rest(bench: &Bench, scenario: &str, server: &mut Server) {
    let restart = || {
        server.process.kill();
        timed(|| server.restart()).0
    };
    row(scenario, "restart after kill -9 to ready, median of 3", time(median_of(3, restart)));
    let watched = Duration::from_secs(bench.scaled(20, 1));
    let before = server.process.cpu_time();
    thread::sleep(watched);
    let share = server.process.cpu_time().zip(before).map(|(after, before)| (after - before).div_duration_f64(watched));
    let share = share.map_or_else(|| UNKNOWN.to_owned(), |share| format!("{:.2}% of a core", share * 100.0));
    row(scenario, &format!("CPU over {} s", watched.as_secs()), share);
    row(scenario, "server's memory by then", memory(&server.process));
    row(scenario, "server's peak memory", peak_memory(&server.process));
}
