//! What a script subtask costs beyond starting its interpreter.

use std::{
    process::{Command, Stdio},
    time::Duration,
};

use fanfold_model::RunState;
use fanfold_testbed::App;
use serde_json::json;

use crate::{
    Bench,
    report::{median_of, row, timed},
};

const SOURCE: &str = r#"case "$FANFOLD_TASK" in
    root) yes '{"payload": 1}' | head -n "$(cat "$FANFOLD_PARAMS")" > "$FANFOLD_MAP";;
    *) read -r payload; echo "$payload" > "$FANFOLD_RESULT";;
esac"#;

/// On one slot, so that nothing of the cost hides behind another subtask.
pub fn subtask(bench: &Bench) {
    let (app, count) = (App::on(bench.server(&[])), bench.scaled(2000, 20) as u32);
    let _worker = app.stock_worker(&["--allow-scripts", "--slots", "1"]);
    app.save_job(
        "script",
        json!({"mode": "map", "params": count, "script": {"interpreter": "bash", "source": SOURCE}}),
    );
    let through_fanfold = || {
        let (took, run) = timed(|| app.ended(app.trigger("script", "{}")));
        assert_eq!((run.state, run.subtasks.succeeded), (RunState::Succeeded, count));
        took / count
    };
    let start_bash = || Command::new("bash").arg("/dev/null").stdin(Stdio::null()).status().expect("bash starts");
    let alone = || timed(|| (0..count).for_each(|_| assert!(start_bash().success()))).0 / count;
    let (whole, alone) = (median_of(3, through_fanfold), median_of(3, alone));

    let scenario = format!("{count} bash subtasks on one slot");
    let show = |measure, each: Duration| row(&scenario, measure, format!("{:.2} ms", each.as_secs_f64() * 1000.0));
    show("one subtask, median of 3 runs", whole);
    show("starting bash alone", alone);
    show("the difference (goal: under 2 ms)", whole.saturating_sub(alone));
}
