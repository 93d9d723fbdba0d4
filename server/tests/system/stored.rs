//! Backups, and stored data that is damaged or of a newer version.

use std::{fs, os::unix::fs::PermissionsExt, path::Path};

use fanfold_model::Page;
use fanfold_testbed::command;
use tempfile::TempDir;

use crate::support::*;

fn data_command(name: &str, data: &Path, file: &Path) -> Result<String, String> {
    outcome_of(command(binary()).args([name, "--data"]).args([data, file]))
}

#[test]
fn a_backup_under_load_is_restored_and_its_live_run_finishes() {
    const COUNT: u64 = 4000;
    let mut shop = Shop::on_sqlite();
    let (mut worker, backups) = (shop.worker("one", 8), TempDir::new().unwrap());
    let (file, data) = (backups.path().join("夜间 backup.db"), shop.data().to_owned());
    let ended = shop.ends(shop.orders(json!({"fail": [10]})), RunState::Failed);
    let live = shop.launch(Script::sum(COUNT).each([Sleep(2), Gate(1).only([COUNT])]), json!({}));
    let acknowledged =
        shop.run_once(live, "the run is under way", |run| run.subtasks.succeeded > 100).subtasks.succeeded;
    data_command("backup", &data, &file).unwrap();
    assert_mentions(&data_command("backup", &data, &file).unwrap_err(), &["never overwritten"]);
    assert_mentions(&data_command("restore", &data, &file).unwrap_err(), &["in use"]);
    let later = shop.orders(json!({}));

    worker.kill();
    shop.process.kill();
    assert_mentions(&data_command("restore", &data, &file).unwrap_err(), &["new folder"]);
    fs::remove_dir_all(&data).unwrap();
    let (half, whole) = (backups.path().join("half.db"), fs::read(&file).unwrap());
    fs::write(&half, &whole[..whole.len() / 2]).unwrap();
    assert_mentions(&data_command("restore", &data, &half).unwrap_err(), &["not a whole Fanfold database"]);
    data_command("restore", &data, &file).unwrap();

    shop.launch.env("FANFOLD_WORKER_LEASE", "3s");
    shop.restart();
    assert!(shop.run(live).subtasks.succeeded >= acknowledged);
    assert_eq!(shop.run(ended.id), ended);
    assert_eq!(shop.logs(ended.id, &[("q", "ERROR")]).len(), 1);
    shop.send("GET", &format!("/runs/{later}"), "").refused(404);
    let _next = shop.worker("two", 32);
    shop.ledger.open(1);
    shop.succeeds_with(live, COUNT * (COUNT + 1) / 2);
}

fn open_to_all(path: &Path) {
    fs::set_permissions(path, PermissionsExt::from_mode(0o777)).unwrap();
}

/// The names of what other users may open, in `folder` and with it.
fn not_private(folder: &Path) -> Vec<String> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).chain([folder.to_owned()]);
    let open = paths.filter(|path| path.metadata().unwrap().permissions().mode() & 0o077 != 0);
    open.map(|path| path.file_name().unwrap().display().to_string()).collect()
}

#[test]
fn data_and_backups_are_private_whatever_the_umask_and_the_modes_before() {
    let top = TempDir::new().unwrap();
    let [data, shared, restored] = ["data", "shared", "restored"].map(|name| top.path().join(name));
    let fanfold = |name: &str, folder: &Path, last: &str| {
        let mut shell = command(Path::new("sh"));
        shell.args(["-c", r#"umask 0; exec "$@""#, "sh"]).arg(binary()).args([name, "--data"]).arg(folder).arg(last);
        Process::spawn(shell.current_dir(top.path()))
    };
    let serve = |folder: &Path| {
        let server = fanfold("server", folder, "--listen=127.0.0.1:0");
        server.line_after("listening on");
        server
    };
    let mut first = serve(&data);
    assert!(data.join("fanfold.db-wal").exists() && data.join("index").exists());
    assert_eq!(not_private(&data), [""; 0]);
    first.kill();
    fs::read_dir(&data).unwrap().for_each(|entry| open_to_all(&entry.unwrap().path()));
    open_to_all(&data);
    let _second = serve(&data);
    assert_eq!(not_private(&data), [""; 0]);

    for folder in [&shared, &restored] {
        fs::create_dir(folder).unwrap();
        open_to_all(folder);
    }
    assert!(fanfold("backup", &data, "shared/nightly.db").wait().success());
    assert!(fanfold("restore", &restored, "shared/nightly.db").wait().success());
    assert_eq!(not_private(&restored), [""; 0]);
    let _third = serve(&shared);
    assert_eq!(not_private(&shared), ["shared"], "a folder that holds other files keeps its mode");
}

#[test]
fn data_of_a_newer_version_is_refused_and_left_as_it_is() {
    let mut shop = Shop::start();
    shop.process.kill();
    shop.sql("INSERT INTO seaql_migrations VALUES ('m9999_future', 0)");
    let state = |shop: &Shop| {
        let rows = shop.sql("SELECT version FROM seaql_migrations UNION SELECT id FROM servers UNION SELECT CAST(epoch AS text) FROM applications ORDER BY 1");
        (rows, fs::read(shop.data().join("fanfold.db")).ok())
    };
    let before = state(&shop);
    assert_mentions(&refusal_of(&mut shop.launch), &["newer Fanfold", "m9999_future"]);
    assert!(state(&shop) == before);
}

fn damage(shop: &Shop, table: &str, column: &str, run: RunId) {
    shop.sql(&format!(
        "UPDATE {table} SET {column} = substr({column}, 1, length({column}) - 1) WHERE run_id = {}",
        run.0
    ));
}

#[test]
fn a_live_run_with_a_damaged_block_fails_and_the_others_go_on() {
    let (mut shop, _worker) = Shop::staffed();
    let [damaged, sound] = ["damaged", "sound"].map(|job| {
        shop.define(job, Script::sum(3).each([Gate(1)]), json!({}));
        shop.trigger(job, "")
    });
    shop.ledger.expect(6, TaskKind::Subtask, Event::Waiting);
    shop.process.kill();
    damage(&shop, "blocks", "data", damaged);
    shop.restart();
    assert_mentions(&shop.failure(damaged), &[&damaged.to_string(), "damaged"]);
    shop.ledger.expect(3, TaskKind::Subtask, Event::Cancelled);
    assert_mentions(&shop.send("POST", &format!("/runs/{damaged}/retry"), "").refused(500), &["damaged"]);
    shop.ledger.open(1);
    shop.succeeds_with(sound, 6);
    shop.succeeds_with(shop.trigger("damaged", ""), 6);
}

#[test]
fn a_search_names_the_damaged_runs_and_finds_the_rest() {
    let (mut shop, _worker) = Shop::staffed();
    let parts = [("blocks", "data"), ("contents", "labels"), ("outcomes", "data"), ("logs", "data")];
    let [block, labels, outcomes, logs, sound] = [(); 5].map(|()| shop.succeeds_with(shop.orders(json!({})), 210).id);
    shop.process.kill();
    for ((table, column), run) in parts.into_iter().zip([block, labels, outcomes, logs]) {
        damage(&shop, table, column, run);
    }
    fs::remove_dir_all(shop.data().join("index")).unwrap();
    shop.restart();

    let search = || {
        let mut subtasks: Page<Subtask> = shop.page("/subtasks", &[("label", "CUS0010")]);
        subtasks.damaged.sort();
        assert_eq!(subtasks.damaged, [block, labels, outcomes]);
        assert_eq!(Vec::from_iter(subtasks.items.iter().map(|subtask| subtask.run)), [sound, logs]);
        let lines: Page<LogLine> = shop.page("/logs", &[("q", "id_10")]);
        assert_eq!((lines.total, lines.damaged), (Some(4), vec![logs]));
    };
    search();
    let progress = shop.data().join("index/meta.json");
    until("the index has gone past the damage", || fs::read_to_string(&progress).unwrap().contains("segment_id"));
    search();
    assert_mentions(&shop.send("GET", &format!("/runs/{logs}/logs"), "").refused(500), &[&logs.to_string(), "damaged"]);
}

#[test]
fn the_health_check_fails_while_an_owner_cannot_load() {
    let (shop, _worker) = Shop::staffed();
    shop.define_ticking("tick", "* * * * * *");
    shop.sql("ALTER TABLE runs RENAME TO mislaid");
    until("the health check fails", || !shop.is_healthy());
    assert_mentions(&shop.process.output(), &["reloading the application"]);
    shop.sql("ALTER TABLE mislaid RENAME TO runs");
    until("the health check passes", || shop.is_healthy());
    shop.await_tick("tick");
    shop.expect_every_tick("tick", 1);
}
