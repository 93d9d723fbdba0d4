//! The scenarios that run `orders`, timed from the trigger's request to the result's reply.

use std::time::Duration;

use fanfold_model::{Page, Run, RunId, RunState, limits};
use fanfold_testbed::{App, Process, command};
use serde_json::{Value, json};

use crate::{
    Bench,
    report::{self, median_of, memory, peak_memory, row, time, timed},
};

/// Long enough for the index to take in the big run.
const REST_SECONDS: u64 = 15;

pub fn add_orders(app: &App) {
    app.save_job("orders", json!({"mode": "map_reduce", "handler": "orders"}));
}

pub fn orders(app: &App, count: u64, log: bool, sleep_ms: u64) -> (Duration, RunId) {
    let trigger = json!({"params": {"count": count, "log": log, "sleep_ms": sleep_ms}});
    let (took, run) = timed(|| app.get::<Run>(&format!("/runs/{}?wait=10m", app.trigger("orders", trigger))));
    assert_eq!(run.state, RunState::Succeeded, "{:?}", run.error);
    assert_eq!(run.result.as_str(), (count * (count + 1) / 2).to_string());
    assert_eq!((u64::from(run.subtasks.succeeded), run.logs.lines), (count, if log { count } else { 0 }));
    (took, run.id)
}

pub fn million(bench: &Bench, log: bool) {
    let count = bench.scaled(1_000_000, 1000);
    let scenario = format!("{} subtasks, logs {}", report::count(count), if log { "on" } else { "off" });
    let (app, workers) = bench.fleet(&[]);
    add_orders(&app);
    orders(&app, count / 100, log, 0);
    let (took, run) = orders(&app, count, log, 0);
    row(&scenario, "trigger to result", time(took));
    let setting = if log { "SQLite, with a log line each" } else { "SQLite" };
    row(&scenario, "subtasks a second", bench.compared_rate(setting, count, took));
    row(&scenario, "server's peak memory", peak_memory(&app.process));
    row(&scenario, "workers' peak memory", workers.each_ref().map(peak_memory).join(" and "));

    // No other order's number begins with that of one in the last tenth.
    let rare = format!("id_{}", count - count / 20);
    let (kind, list, filter, common, common_total) = match log {
        true => ("log", "logs", "q", "settling", Some(count).filter(|&lines| lines <= limits::EXACT_TOTAL)),
        false => ("label", "subtasks", "label", "cus", Some(count)),
    };
    let search = |word: &str, total| {
        let (took, page): (_, Page<Value>) = timed(|| app.page(&format!("/runs/{run}/{list}"), &[(filter, word)]));
        assert!(
            !page.items.is_empty() && (page.total == total || page.total == Some(count)),
            "{word}: {:?}",
            page.total
        );
        assert_eq!(page.items.len() == 1, word == rare);
        took
    };
    row(&scenario, &format!("{kind} search, rare word, straight after the run"), time(search(&rare, Some(1))));
    let rest = bench.scaled(REST_SECONDS, 1);
    std::thread::sleep(Duration::from_secs(rest));
    for (word_is, word, total) in [("rare", rare.as_str(), Some(1)), ("common", common, common_total)] {
        let median = median_of(9, || search(word, total));
        row(&scenario, &format!("{kind} search, {word_is} word, {rest} s later, median of 9"), time(median));
    }
    row(&scenario, "server's peak memory, with indexing and searches", peak_memory(&app.process));
    row(&scenario, "server's memory by then", memory(&app.process));
}

pub fn java(bench: &Bench) {
    assert!(bench.jar.is_file(), "{} is missing: run `mvn -f sdk/java package -DskipTests`", bench.jar.display());
    let count = bench.scaled(1_000_000, 1000);
    let scenario = format!("{} subtasks, logs off, Java workers", report::count(count));
    let app = App::on(bench.server(&[]));
    add_orders(&app);
    let workers = [(); 2].map(|()| {
        let mut java = command("java".as_ref());
        java.args(["-Xmx256m", "-jar"]).arg(&bench.jar).env("FANFOLD_URL", &app.url).env("FANFOLD_KEY", &app.key);
        let worker = Process::spawn(&mut java);
        app.connected(&worker);
        worker
    });
    let run = |count| orders(&app, count, false, 0).0;
    run(count / 100);
    // The JVMs compile their hot code during the first large run, on the same cores.
    let (first, later) = (run(count), median_of(3, || run(count)));
    for (setting, took) in [("Java workers, first run", first), ("Java workers, median of the next 3", later)] {
        row(&scenario, &format!("{setting}: trigger to result"), time(took));
        row(&scenario, &format!("{setting}: subtasks a second"), bench.compared_rate(setting, count, took));
    }
    row(&scenario, "workers' peak memory", workers.each_ref().map(peak_memory).join(" and "));
    row("20 subtasks, Java workers", "trigger to result, median of 200", time(median_of(200, || run(20))));
}

pub fn small(bench: &Bench) {
    let (app, _workers) = bench.fleet(&[]);
    add_orders(&app);
    let run = || orders(&app, 20, false, 0).0;
    median_of(10, run);
    let times = bench.scaled(200, 10);
    let median = median_of(times, run);
    bench.comparable.borrow_mut().run_of_20 = Some(median);
    row("20 subtasks", &format!("trigger to result, median of {times}"), time(median));
}

pub fn slow(bench: &Bench) {
    let (app, _workers) = bench.fleet(&["--slots", "10"]);
    add_orders(&app);
    let times = bench.scaled(5, 1);
    let median = median_of(times, || orders(&app, 200, false, 100).0);
    let measure = format!("trigger to result (ideal: 1 s), median of {times}");
    row("200 subtasks of 100 ms, 2 workers of 10 slots", &measure, time(median));
}
