//! A script's processes end with it, and know no secret. These tests read Linux's `/proc`.
#![cfg(target_os = "linux")]

use std::{fs, os::unix::fs::PermissionsExt, path::Path};

use fanfold_testbed::command;

use super::*;

/// Both grandchildren ignore SIGTERM. One is an orphan in a session of its own.
const STUBBORN: &str = r#"trap 'echo cleaning up; exit 0' TERM
    stubborn='trap "" TERM; echo "pid $$"; exec sleep 100'
    (bash -c "$stubborn" & wait) &
    (setsid bash -c "$stubborn" &)
    echo "folder $PWD"
"#;

fn logged(shop: &Shop, run: RunId, prefix: &str, count: usize) -> Vec<String> {
    eventually("the script has told", || {
        let found =
            Vec::from_iter(shop.messages(run).iter().filter_map(|line| Some(line.strip_prefix(prefix)?.into())));
        (found.len() == count).then_some(found)
    })
}

fn any_alive(pids: &[String]) -> bool {
    pids.iter().any(|pid| Path::new("/proc").join(pid).exists())
}

#[test]
fn a_stop_ends_the_whole_tree_before_the_run() {
    let (shop, _worker) = fleet();
    let run = start(&shop, &bash("single", &format!("{STUBBORN} wait")));
    let pids = logged(&shop, run, "pid ", 2);
    assert_eq!(shop.control(run, "stop", "").state, RunState::Stopping);
    let ended = shop.ended(run);
    assert!(!any_alive(&pids));
    assert_eq!((ended.state, ended.root.state.as_str()), (RunState::Stopped, "cancelled"));
    assert!(shop.messages(run).contains(&"cleaning up".to_owned()));
    assert_eq!(result(&finish(&shop, &bash("single", "echo 1 > $FANFOLD_RESULT"))), "1");
}

#[test]
fn a_timeout_ends_the_whole_tree_before_the_run() {
    let (shop, _worker) = fleet();
    let runs = [("run_timeout", RunState::TimedOut), ("task_timeout", RunState::Failed)].map(|(timeout, state)| {
        let mut config = bash("single", &format!("{STUBBORN} wait"));
        config[timeout] = json!("3s");
        shop.save_job(timeout, config);
        (shop.trigger(timeout, "{}"), state)
    });
    for (run, state) in runs {
        let pids = logged(&shop, run, "pid ", 2);
        assert_eq!(shop.ended(run).state, state);
        assert!(!any_alive(&pids));
    }
}

#[test]
fn the_workers_death_ends_the_whole_tree_and_removes_its_files() {
    let (shop, mut worker) = fleet();
    let run = start(&shop, &bash("single", &format!("{STUBBORN} wait")));
    let (pids, folder) = (logged(&shop, run, "pid ", 2), logged(&shop, run, "folder ", 1).remove(0));
    let private = Path::new(&folder).parent().unwrap();
    assert_eq!(fs::metadata(private).unwrap().permissions().mode() & 0o777, 0o700);
    worker.kill();
    until("the tree and its files are gone", || !any_alive(&pids) && !private.exists());
}

#[test]
fn what_a_script_leaves_behind_is_removed() {
    let (shop, _worker) = fleet();
    let run = finish(&shop, &bash("single", &format!("{STUBBORN} echo 1 > $FANFOLD_RESULT")));
    assert_eq!(result(&run), "1");
    assert!(!any_alive(&logged(&shop, run.id, "pid ", 2)));
    assert!(!Path::new(&logged(&shop, run.id, "folder ", 1)[0]).exists());
    assert!(shop.messages(run.id).last().unwrap().contains("left running"));
}

#[test]
fn no_key_is_in_view_of_a_script() {
    let shop = Shop::start();
    let joined = format!("--key={}", shop.key);
    for (options, variable) in [(&["--key", &shop.key][..], ""), (&[&joined], ""), (&[], &shop.key)] {
        let mut launch = command(&shop.binary);
        launch.args(["worker", "--server", &shop.url, "--allow-scripts"]).args(options);
        launch.env("FANFOLD_KEY", variable).env("FANFOLD_ADMIN_TOKEN", "a-stray-token").env("FANFOLD_SLOTS", "3");
        let mut worker = Process::spawn(launch.env("REGION", "east"));
        assert_eq!(shop.connected(&worker).info.slots, 3);

        let source = format!("cat /proc/{{$$,$PPID,{}}}/{{environ,cmdline}} | tr '\\0' '\\n'", worker.id());
        let seen = shop.messages(finish(&shop, &bash("single", &source)).id);
        assert!(
            ["REGION=east", "script-keeper", "--allow-scripts"].iter().all(|line| seen.contains(&line.to_string()))
        );
        assert!(!seen.iter().any(|line| line.contains(&shop.key) || line.contains("a-stray-token")));

        // A script can start a worker of its own, whose options none of its variables sets.
        let help =
            String::from_utf8(command(&shop.binary).args(["worker", "--help"]).output().unwrap().stdout).unwrap();
        let own = shop.messages(finish(&shop, &bash("single", "env | grep -o '^FANFOLD_[A-Z_]*'")).id);
        assert!(own.len() > 10 && help.contains("FANFOLD_SLOTS"));
        assert!(!own.iter().any(|name| help.contains(name)), "{own:?}");
        worker.terminate();
        assert!(worker.wait().success());
    }
}
