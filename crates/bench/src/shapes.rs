//! Runs that look nothing like `orders`.

use std::time::Duration;

use fanfold_model::RunState;
use fanfold_testbed::App;
use serde_json::{Value, json};

use crate::{
    Bench,
    report::{count, median_of, peak_memory, row, time, timed},
    shaped::{self, Shape},
};

struct Trial {
    name: String,
    shape: Shape,
    policies: Value,
    runs_at_once: usize,
}

fn trials(bench: &Bench) -> Vec<Trial> {
    let flat = |width| Shape { width: bench.scaled(width, 3) as u32, payload_bytes: 10, ..Shape::default() };
    let trial = |name: &str, shape: Shape, policies: Value| Trial {
        name: name.replace('#', &count(shape.subtasks())),
        shape,
        policies,
        runs_at_once: 1,
    };
    let plain = |name, shape| trial(name, shape, json!({}));
    let levels = |width, levels| Shape { width, inner_levels: bench.scaled(levels, 1) as u32, ..flat(1) };
    let retries = json!({"retries": 1, "backoff": {"initial": "10ms"}});
    let together = trial("100 runs at once, of # subtasks each", flat(10_000), json!({"overlap": {"limit": 100}}));
    vec![
        plain("# subtasks", flat(3)),
        plain("# payloads of 10 bytes", flat(1_000_000)),
        plain("# payloads of 500 KB", Shape { payload_bytes: 500_000, ..flat(500) }),
        plain("a binary tree of # subtasks", levels(2, 17)),
        plain("a chain of # subtasks, each mapping the next", levels(1, 99)),
        plain("# subtasks, every 1,000th taking 200 ms", Shape { slow_every: 1000, slow_ms: 200, ..flat(100_000) }),
        trial("# subtasks, of which half fail and are retried", Shape { failing_every: 2, ..flat(1_000_000) }, retries),
        Trial { runs_at_once: 100, ..together },
        trial("# subtasks, one at a time", flat(2000), json!({"throttle": {"per_run": 1}})),
    ]
}

fn run(app: &App, trial: &Trial) -> Duration {
    let trigger = json!({"params": trial.shape});
    let (took, runs) = timed(|| {
        let ids = Vec::from_iter((0..trial.runs_at_once).map(|_| app.trigger("shaped", &trigger)));
        Vec::from_iter(ids.into_iter().map(|id| app.ended(id)))
    });
    for run in runs {
        assert_eq!(run.state, RunState::Succeeded, "{:?}", run.error);
        assert_eq!(run.result.as_str(), trial.shape.leaves().to_string());
        assert_eq!(u64::from(run.subtasks.succeeded), trial.shape.subtasks());
    }
    took
}

pub fn all(bench: &Bench) {
    for trial in trials(bench) {
        let app = App::on(bench.server(&[]));
        let _workers = shaped::workers(&app);
        let mut job = trial.policies.clone();
        (job["mode"], job["handler"]) = ("map_reduce".into(), "shaped".into());
        app.save_job("shaped", job);
        let times = if trial.shape.subtasks() <= 100 { 21 } else { 1 };
        let took = time(median_of(times, || run(&app, &trial)));
        row("Shapes", &trial.name, format!("{took}, server {}", peak_memory(&app.process)));
    }
}
