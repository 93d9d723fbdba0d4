//! The command line and the exports, over a thousand jobs and a run of a million. Each time includes the program's start.

use std::{fmt::Write, time::Duration};

use fanfold_testbed::{App, TOKEN, command};
use serde_json::json;

use crate::{
    Bench,
    report::{count, median_of, row, time, timed, wait_until_idle},
    runs::add_orders,
};

/// Gives its standard output.
fn fanfold(app: &App, arguments: &[&str], status: i32) -> (Duration, String) {
    let mut client = command(&app.binary);
    client.args(arguments).env("FANFOLD_SERVER", &app.url).env("FANFOLD_TOKEN", TOKEN);
    let (took, output) = timed(|| client.output().expect("the client starts"));
    assert_eq!(output.status.code(), Some(status), "{}", String::from_utf8_lossy(&output.stderr));
    (took, String::from_utf8_lossy(&output.stdout).into_owned())
}

fn file_of_jobs(jobs: u64) -> String {
    (0..jobs).fold("applications:\n  shop:\n    jobs:\n".to_owned(), |mut file, job| {
        let _ = writeln!(file, "      job-{job}: {{handler: chain-a, schedule: {{cron: {} 3 29 2 *}}}}", job % 60);
        file
    })
}

pub fn all(bench: &Bench) {
    let (jobs, subtasks, (app, _workers)) = (bench.scaled(1000, 5), bench.scaled(1_000_000, 10_000), bench.fleet(&[]));
    let scenario = format!("The command line, with {} jobs and a run of {}", count(jobs), count(subtasks));
    let measure = |name: &str, times, arguments: &[&str], status, expected: &str| {
        let once = || {
            let (took, output) = fanfold(&app, arguments, status);
            assert!(output.contains(expected), "{name}: {output:.200}");
            took
        };
        row(&scenario, name, time(median_of(times, once)));
    };
    add_orders(&app);
    let file = app.data().join("jobs.yaml");
    std::fs::write(&file, file_of_jobs(jobs)).expect("the file is written");
    measure("`apply` of those jobs", 1, &["apply", &file.to_string_lossy()], 0, "job-4");
    measure("`export`, median of 5", 5, &["export"], 0, "job-4");
    measure("`jobs`, median of 5", 5, &["jobs"], 0, "job-4");
    measure("`run --wait` of 20 subtasks, median of 21", 21, &["run", "orders", "--wait"], 0, "210");

    let failing = Vec::from_iter((100..=subtasks).step_by(100));
    let run = app.ended(app.trigger("orders", json!({"params": {"count": subtasks, "fail": failing}}))).id.to_string();
    wait_until_idle(&app.process);
    let rare = format!("id_{}", subtasks - 1);
    measure("`runs ID`, median of 5", 5, &["runs", &run], 0, "divide by zero");
    measure("`search` for a rare label, median of 5", 5, &["search", &rare], 0, &rare);
    measure("`logs`, all its lines", 1, &["logs", &run], 0, &rare);
    measure("`retry --wait` of the 1% that failed", 1, &["retry", &run, "--wait"], 3, "");
    for file in ["subtasks.csv", "logs.txt"] {
        let (took, reply) = timed(|| app.send("GET", &format!("/runs/{run}/{file}"), ""));
        assert!(reply.text.lines().count() as u64 > subtasks, "{file}");
        row(&scenario, &format!("`{file}` over REST"), time(took));
    }
}
