//! Which script a round runs.

use fanfold_model::Work;

use super::*;

/// Subtasks give `version` times their payload, after `first`.
fn summing(version: u32, first: &str) -> Value {
    let source = format!(
        r#"case "$FANFOLD_TASK" in
            root) printf '{{"payload": %d}}\n' 1 100 > "$FANFOLD_MAP";;
            subtask) read -r n; {first}; echo $((n * {version})) > "$FANFOLD_RESULT";;
            reduce) echo "[{version}, $(grep -o '"result":[0-9][0-9]*' | cut -d: -f2 | paste -sd,)]" > "$FANFOLD_RESULT";;
        esac"#
    );
    bash("map_reduce", &source)
}

#[test]
fn a_retry_takes_the_fixed_script_and_keeps_it_through_an_edit_and_a_restart() {
    let ((mut shop, _worker), folder) = (fleet(), tempfile::tempdir().unwrap());
    let failed = finish(&shop, &summing(1, "[ $n = 1 ] || exit 1"));
    assert_eq!((failed.state, failed.result.as_str()), (RunState::Failed, "[1, 1]"));

    let (run, gate) = (failed.id, folder.path().join("open"));
    shop.save_job("script", summing(2, &format!("until [ -e {} ]; do sleep 0.02; done", gate.display())));
    shop.control(run, "retry", "");
    until("the second round runs", || shop.run(run).subtasks.running == 1);
    shop.save_job("script", summing(3, "true"));
    shop.restart();
    std::fs::write(gate, "").unwrap();
    assert_eq!(result(&shop.ended(run)), "[2, 1,200]");
    assert_eq!(shop.get::<Work>(&format!("/runs/{run}/work")).job_version, 2);
}

#[test]
fn a_script_for_another_mode_is_not_taken() {
    let (shop, _worker) = fleet();
    let run = finish(&shop, &bash("single", "[ $FANFOLD_ATTEMPT = 2 ] && echo 1 > $FANFOLD_RESULT")).id;
    shop.save_job("script", json!({"mode": "map", "script": {"interpreter": "sh", "source": "exit 1"}}));
    shop.control(run, "retry", "");
    assert_eq!(result(&shop.ended(run)), "1");
}
