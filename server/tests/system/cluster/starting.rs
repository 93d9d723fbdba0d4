//! Reaching PostgreSQL, and moving there.

use std::{fs, io::Write, sync::Arc, thread};

use fanfold_model::Cluster;
use fanfold_testbed::{Database, Port, Postgres, Server, command, unprivileged};
use tempfile::TempDir;

use super::new_database;
use crate::support::*;

fn spawn_at(url: &str) -> Server {
    Server::spawn(binary(), None, |launch| launch.args(["--database-url", url]))
}

/// The output of a server that must not start.
fn refusal_at(url: &str) -> String {
    let mut server = spawn_at(url);
    assert!(!server.process.wait().success());
    server.process.output()
}

fn works_at(url: &str) {
    let mut server = spawn_at(url);
    server.wait_until_ready();
    let shop = Shop::on(server);
    let _worker = shop.worker("one", 8);
    shop.round_trip();
}

#[test]
fn servers_that_start_together_migrate_once_and_show_one_password() {
    let database = new_database();
    let spawn =
        |()| Server::spawn(binary(), Some(database.clone()), |launch| launch.env_remove("FANFOLD_ADMIN_PASSWORD"));
    let mut servers = [(); 4].map(spawn);
    servers.iter_mut().for_each(Server::wait_until_ready);
    for server in &servers {
        until("each can reach all", || {
            server.get::<Cluster>("/cluster").servers.iter().filter(|it| it.reachable).count() == 4
        });
    }
    let shown = || servers.iter().filter(|server| server.process.output().contains("shown only once")).count();
    assert_eq!(eventually("the password is shown", || Some(shown()).filter(|shown| *shown > 0)), 1);
}

#[test]
fn tls_is_used_and_the_certificate_is_checked() {
    let own = TempDir::new().unwrap();
    let postgres = Postgres::start_with(|data| {
        make_certificate(data, "server");
        fs::copy(data.join("server.crt"), own.path().join("server.crt")).unwrap();
        fs::write(data.join("pg_hba.conf"), "hostssl all all 127.0.0.1/32 trust\n").unwrap();
        writeln!(fs::File::options().append(true).open(data.join("postgresql.conf")).unwrap(), "ssl = on").unwrap();
    });
    make_certificate(own.path(), "another");
    let database = postgres.database();
    let trusting =
        |name| format!("{}?sslmode=verify-full&sslrootcert={}/{name}.crt", database.url(), own.path().display());
    assert_mentions(&refusal_at(&format!("{}?sslmode=disable", database.url())), &["no encryption"]);
    assert_mentions(&refusal_at(&trusting("another")), &["certificate"]);
    works_at(&trusting("server"));

    assert_mentions(&refusal_at(&as_if_remote(&database)), &["UnknownIssuer", "sslrootcert=FILE"]);
    spawn_at(&format!("{}&sslrootcert={}/server.crt", as_if_remote(&database), own.path().display()))
        .wait_until_ready();
}

/// The host has another machine's name, and `hostaddr` leads to loopback without looking it up.
fn as_if_remote(database: &Database) -> String {
    format!("postgres://postgres@database.test:{}/{}?hostaddr=127.0.0.1", database.address.port(), database.name)
}

#[test]
fn another_machines_database_without_tls_is_refused_unless_a_mode_allows_it() {
    let database = new_database();
    let url = as_if_remote(&database);
    assert_mentions(&refusal_at(&url), &["does not support TLS", "sslmode=disable"]);
    spawn_at(&format!("{url}&sslmode=disable")).wait_until_ready();
    Server::start_on(binary(), None, |launch| launch.args(["--database-url", &url]).env("PGSSLMODE", "prefer"));
}

fn through_pgbouncer(database: &Database, pool_mode: &str, test: impl FnOnce(&str)) {
    let (folder, port) = (TempDir::new().unwrap(), Port::reserve());
    let settings = format!(
        "[databases]\n{} = host=127.0.0.1 port={} user=postgres\n[pgbouncer]\nlisten_addr = 127.0.0.1\n\
         listen_port = {}\nunix_socket_dir =\nauth_type = any\ndefault_pool_size = 30\npool_mode = {pool_mode}\n",
        database.name,
        database.address.port(),
        port.address.port()
    );
    fs::write(folder.path().join("pgbouncer.ini"), settings).unwrap();
    let pgbouncer = Process::spawn(unprivileged("pgbouncer", folder.path()).arg("pgbouncer.ini"));
    pgbouncer.line_after("process up");
    test(&database.url_through(port.address));
}

#[test]
fn pgbouncer_is_refused_in_transaction_mode_and_serves_in_session_mode() {
    let database = new_database();
    through_pgbouncer(&database, "transaction", |url| {
        for mut server in [spawn_at(url), spawn_at(url)] {
            assert!(!server.process.wait().success());
            assert_mentions(&server.process.output(), &["pool_mode to session"]);
        }
    });
    through_pgbouncer(&database, "session", works_at);
}

#[test]
fn all_data_moves_from_sqlite_and_a_live_run_goes_on() {
    let mut shop = Shop::on_sqlite();
    let _worker = shop.worker("one", 8);
    shop.put::<Value>("/calendars/exchange", json!({"holidays": {"2030-01-01": "元旦"}}));
    let ended = shop.orders(json!({"count": 3000, "fail": [10]}));
    shop.ended(ended);
    let live = shop.launch(Script::sum(100).each([Gate(1)]), json!({}));
    shop.ledger.expect(8, TaskKind::Subtask, Event::Waiting);
    let paths = [format!("/runs/{ended}"), "/calendars".into(), "/subtasks?label=cus29".into(), "/logs?q=ERROR".into()];
    let before = paths.clone().map(|path| shop.get::<Value>(&path));

    let (database, data): (Arc<Database>, _) = (new_database(), shop.data().to_owned());
    let move_data = || {
        outcome_of(command(binary()).args(["move-to-postgres", "--database-url", &database.url(), "--data"]).arg(&data))
    };
    assert_mentions(&move_data().unwrap_err(), &["in use"]);
    shop.process.kill();
    move_data().unwrap();
    assert_mentions(&move_data().unwrap_err(), &["Give an empty one"]);

    fs::remove_dir_all(&data).unwrap();
    shop.launch.env("FANFOLD_DATABASE_URL", database.url());
    shop.restart();
    assert_eq!(paths.map(|path| shop.get::<Value>(&path)), before);
    shop.ledger.open(1);
    shop.succeeds_with(live, 5050);
    assert_eq!(shop.ledger.values(Event::Began), Vec::from_iter(1..=100));
}

#[test]
fn a_start_outlasts_a_database_that_is_slow_to_answer() {
    let mut shop = Shop::start();
    shop.process.kill();
    let database = shop.database.clone().unwrap();
    thread::scope(|scope| {
        scope.spawn(|| database.sql("BEGIN; LOCK applications; SELECT pg_sleep(4); COMMIT"));
        shop.restart();
    });
    assert_eq!(shop.workers(), []);
}
