//! What a script gets and gives.

use fanfold_app::templates::LANGUAGES;
use fanfold_model::Mode;

use super::*;

#[test]
fn a_worker_declines_scripts_until_it_allows_them_and_a_parameter_stays_text() {
    let (shop, folder) = (Shop::start(), tempfile::tempdir().unwrap());
    let (_plain, marker) = (shop.stock_worker(&["--demo"]), folder.path().join("marker"));
    let mut config = bash("single", "\u{feff}set -e\r\ncat \"$FANFOLD_PARAMS\" > \"$FANFOLD_RESULT\"\r\n");
    config["params"] = json!(format!("$(touch {0}) `touch {0}`", marker.display()));
    let run = shop.run(start(&shop, &config));
    assert_eq!(run.state, RunState::Queued);
    assert!(run.waiting_for.unwrap().text.en.contains("--allow-scripts"));

    let _allowing = shop.stock_worker(&["--allow-scripts"]);
    assert_eq!(result(&shop.ended(run.id)), config["params"].to_string());
    assert!(!marker.exists());
}

#[test]
fn every_template_runs() {
    let (shop, _worker) = fleet();
    for (language, &mode) in LANGUAGES.iter().flat_map(|language| Mode::ALL.iter().map(move |mode| (language, mode))) {
        for around in [false, true].into_iter().filter(|&around| !around || mode.has_shares()) {
            let (interpreter, source) = (language.interpreter, language.template(mode));
            let script = json!({"interpreter": interpreter, "source": source, "before": around, "reduce": around});
            let shards = (mode == Mode::Sharded).then_some("0=a,1=b,2=c");
            let run = finish(&shop, &json!({"mode": mode, "shards": shards, "script": script}));
            let (subtasks, expected) = match mode {
                Mode::Single => (0, r#"{"done": true}"#),
                Mode::Broadcast => (1, if around { "1" } else { "null" }),
                Mode::Sharded => (3, if around { "3" } else { "null" }),
                Mode::Map => (20, "null"),
                Mode::MapReduce => (20, "210"),
            };
            assert_eq!((run.subtasks.succeeded, result(&run)), (subtasks, expected), "{interpreter} {mode}");
            // One line from each share, and so no run of the script that was not asked for.
            assert_eq!(run.logs.lines, u64::from(subtasks.max(1)) + u64::from(around), "{interpreter} {mode}");
        }
    }
}

#[test]
fn subtasks_map_and_reduce_reads_every_outcome_exactly() {
    let (shop, _worker) = fleet();
    let source = r#"case "$FANFOLD_TASK" in
        root) printf '\xef\xbb\xbf{"payload": 1, "name": "branch"}\r\n\r\n{"payload": null, "name": "bad"}' > "$FANFOLD_MAP";;
        branch) echo '{"payload": [9007199254740993, 0.10], "labels": {"户名": "张三", "n": 0.10, "none": null}}' > "$FANFOLD_MAP";;
        subtask) sed 's/ /\n/' > "$FANFOLD_RESULT"; echo "$FANFOLD_TASK_LABELS";;
        bad) echo '{"payload": 0}' > "$FANFOLD_MAP"; echo 'no funds' >&2; exit 3;;
        reduce) echo "[$(paste -sd,)]" > "$FANFOLD_RESULT";;
    esac"#;
    let run = finish(&shop, &bash("map_reduce", source));
    let expected = [
        r#"{"name":"branch","labels":{},"state":"succeeded","result":null,"error":null}"#,
        r#"{"name":"bad","labels":{},"state":"failed","result":null,"error":"the script exited with status 3. Its last line: no funds"}"#,
        r#"{"name":"subtask","labels":{"n":"0.10","户名":"张三"},"state":"succeeded","result":[9007199254740993, 0.10],"error":null}"#,
    ];
    assert_eq!((run.state, run.result.to_string()), (RunState::Failed, format!("[{}]", expected.join(","))));
    assert!(shop.messages(run.id).contains(&r#"{"n":"0.10","户名":"张三"}"#.to_owned()));
}

#[test]
fn input_larger_than_a_pipe_is_streamed_and_need_not_be_read() {
    let (shop, _worker) = fleet();
    for (reduce, expected) in [("wc -l", "3"), ("echo 7", "7")] {
        let source = format!(
            r#"big=$(head -c 600000 /dev/zero | tr '\0' x)
            case "$FANFOLD_TASK" in
                root) for _ in 1 2 3; do echo "{{\"payload\": \"$big\"}}"; done > "$FANFOLD_MAP";;
                subtask) echo "\"$big\"" > "$FANFOLD_RESULT";;
                reduce) {reduce} > "$FANFOLD_RESULT";;
            esac"#
        );
        assert_eq!(result(&finish(&shop, &bash("map_reduce", &source))), expected);
    }
}

#[test]
fn a_mistake_fails_the_attempt_and_is_named() {
    let (shop, _worker) = fleet();
    let map = |line: &str| format!("{{ yes '{{\"payload\": 1}}' | head -2000; echo; {line}; }} > \"$FANFOLD_MAP\"");
    for (mode, source, cause) in [
        ("map", map("echo '{payload: 1}'"), "line 2002: key must be a string at column 2"),
        ("map", map("echo '[1, \"a\", {}]'"), "line 2002: it is not an object"),
        ("map", map("echo '{\"id\": 1}'"), "line 2002: unknown field `id`"),
        ("map", map("echo '{\"payload\": 1, \"name\": \"reduce\"}'"), "cannot be named `reduce`"),
        ("map", map("echo '{\"payload\": 1, \"labels\": {\"a\": []}}'"), "line 2002: the label `a`"),
        ("map", map("printf '\\xbb\\xa7'"), "line 2002: it is not UTF-8"),
        ("map", map("head -c 3000000 /dev/zero"), "line 2002: it is longer than"),
        ("single", map("true"), "Choose the mode `map`"),
        ("single", "echo done > \"$FANFOLD_RESULT\"".into(), "Text needs double quotes"),
        ("single", "yes 1 | head -c 3000000 > \"$FANFOLD_RESULT\"".into(), "over the limit"),
        ("single", "mkfifo \"$FANFOLD_RESULT\"".into(), "not a plain file"),
        ("single", "kill -9 $$".into(), "killed by signal 9"),
    ] {
        let run = finish(&shop, &bash(mode, &source));
        assert!(run.error.as_ref().is_some_and(|error| error.contains(cause)), "{cause}: {:?}", run.error);
        assert_eq!((run.subtasks.total, run.staged), (0, 0));
    }
    let run = finish(&shop, &json!({"script": {"interpreter": "no-such-shell -e", "source": "true"}}));
    assert!(run.error.unwrap().contains("`no-such-shell` cannot be started"));
}

#[test]
fn a_retry_finds_its_key_and_checkpoint_and_a_later_run_the_result() {
    let (shop, _worker) = fleet();
    let source = r#"echo "$FANFOLD_IDEMPOTENCY_KEY"
        case "$FANFOLD_ATTEMPT" in
            1) echo '::fanfold checkpoint {"page": 4}'; exit 1;;
            2) echo '::fanfold try-later 1ms'; exit 1;;
        esac
        echo "[$(cat "$FANFOLD_CHECKPOINT"), \"$FANFOLD_BUSINESS_DATE\", $(cat "$FANFOLD_LAST_RESULT")]" > "$FANFOLD_RESULT""#;
    let mut config = bash("single", source);
    (config["retries"], config["backoff"]) = (json!(1), json!({"initial": "1ms"}));
    shop.save_job("script", &config);
    let on = |date| shop.ended(shop.trigger("script", json!({"business_date": date})));
    let first = on("2025-03-20");
    assert_eq!(result(&first), r#"[{"page": 4}, "2025-03-20", null]"#);
    let logged = shop.messages(first.id);
    assert_eq!(logged.iter().filter(|line| **line == logged[0]).count(), 3, "{logged:?}");
    assert_eq!(result(&on("2025-03-21")), format!(r#"[{{"page": 4}}, "2025-03-21", {}]"#, first.result));

    config["script"]["source"] = json!("echo '::fanfold no-retry'; exit 1");
    assert_eq!(finish(&shop, &config).root.attempts.len(), 1);
    let run = start(&shop, &bash("single", "echo '::fanfold progress 50% half way'; sleep 100"));
    let progress = eventually("it shows progress", || shop.run(run).progress.pop());
    assert_eq!((progress.fraction, progress.message.as_str()), (0.5, "half way"));
}

#[test]
fn a_node_reads_its_upstream_and_the_workflows_parameters() {
    let (shop, _worker) = fleet();
    shop.save_job("first", bash("single", r#"echo "[$(cat "$FANFOLD_UPSTREAM"), 0.10]" > "$FANFOLD_RESULT""#));
    let source = r#"echo "[$(cat "$FANFOLD_UPSTREAM"), $(cat "$FANFOLD_WORKFLOW_PARAMS")]" > "$FANFOLD_RESULT""#;
    let mut second = bash("sharded", source);
    second["shards"] = json!(1);
    shop.save_job("second", second);
    let nodes = json!([{"name": "a", "job": "first"}, {"name": "b", "job": "second", "after": ["a"]}]);
    shop.draw("both", nodes);
    let started = shop.start_flow("both", json!({"params": "east"}));
    let ended = shop.flow_ended(started);
    assert_eq!(shop.subtasks(ended.nodes[1].run.unwrap(), &[])[0].result.as_str(), r#"[{"a":[{}, 0.10]}, "east"]"#);
}
