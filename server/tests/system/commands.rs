//! Starting and stopping `fanfold server`, `demo` and `worker`.

use std::{io::Write, net::TcpStream, path::Path, process::Command};

use fanfold_testbed::{Client, TOKEN, command};
use tempfile::TempDir;

use crate::support::*;

const PASSWORD_FOLLOWS: &str = "shown only once: ";

fn fanfold(subcommand: &str, listen: &str, data: &Path) -> Command {
    let mut fanfold = command(binary());
    fanfold.arg(subcommand).env("FANFOLD_LISTEN", listen).env("FANFOLD_DATA", data);
    fanfold
}

fn on_any_port(subcommand: &str, data: &Path) -> (Process, Client) {
    let process = Process::spawn(fanfold(subcommand, "127.0.0.1:0", data).env("FANFOLD_ADMIN_TOKEN", TOKEN));
    let client = Client::new(&process.line_after("listening on "), TOKEN);
    (process, client)
}

#[test]
fn each_install_shows_its_own_password_once_even_after_a_busy_port() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let taken_address = taken.local_addr().unwrap().to_string();
    let passwords = [(); 2].map(|()| {
        let data = TempDir::new().unwrap();
        assert_mentions(
            &refusal_of(&mut fanfold("server", &taken_address, data.path())),
            &[&taken_address, "--listen"],
        );
        let (mut first, client) = on_any_port("server", data.path());
        let password = first.line_after(PASSWORD_FOLLOWS);
        let change = json!({"current": password, "new": "another password"});
        assert_eq!(client.send("POST", "/account/password", change).status, 204);
        first.kill();
        let (mut second, _) = on_any_port("server", data.path());
        second.terminate();
        assert!(second.wait().success() && !second.output().contains(PASSWORD_FOLLOWS));
        password
    });
    assert_ne!(passwords[0], passwords[1]);
}

#[test]
fn an_empty_secret_is_refused_and_an_absent_token_opens_nothing() {
    let data = TempDir::new().unwrap();
    let server = || fanfold("server", "127.0.0.1:0", data.path());
    for variable in ["FANFOLD_ADMIN_PASSWORD", "FANFOLD_ADMIN_TOKEN"] {
        assert_mentions(&refusal_of(server().env(variable, "")), &[variable, "empty"]);
    }
    let process = Process::spawn(&mut server());
    for token in ["", TOKEN] {
        Client::new(&process.line_after("listening on "), token).send("GET", "/apps", "").refused(401);
    }
}

#[test]
fn help_names_the_variables_and_hides_their_secrets() {
    for (subcommand, variable) in
        [("server", "FANFOLD_ADMIN_TOKEN"), ("demo", "FANFOLD_ADMIN_PASSWORD"), ("worker", "FANFOLD_KEY")]
    {
        let help = command(binary()).args([subcommand, "--help"]).env(variable, "hush-hush").output().unwrap();
        let help = String::from_utf8(help.stdout).unwrap();
        assert!(help.contains(variable) && !help.contains("hush-hush"), "{help}");
    }
}

#[test]
fn a_second_server_on_one_data_folder_is_refused() {
    let (shop, _worker) = Shop::staffed();
    assert_mentions(&refusal_of(&mut fanfold("server", "127.0.0.1:0", shop.data())), &["in use by another"]);
    shop.round_trip();
}

#[test]
fn sigterm_is_not_held_up_by_workers_long_polls_or_stalled_clients() {
    let (mut shop, _worker) = Shop::staffed();
    let id = shop.launch(Script::sum(20).each([Gate(1)]), json!({}));
    let long_poll =
        format!("GET /api/v1/runs/{id}?wait=10m HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {TOKEN}\r\n\r\n");
    let _open = [long_poll.as_str(), "GET /healthz HTTP/1.1\r\nHo", ""].map(|sent| {
        let mut connection = TcpStream::connect(shop.address).unwrap();
        connection.write_all(sent.as_bytes()).unwrap();
        connection
    });
    let _events = shop.request("GET", "/changes").send().unwrap();
    shop.ledger.expect(8, TaskKind::Subtask, Event::Waiting);
    shop.process.terminate();
    assert!(shop.process.wait().success());

    shop.ledger.open(1);
    shop.restart();
    shop.succeeds_with(id, 210);
    assert_eq!(shop.ledger.values(Event::Began), Vec::from_iter(1..=20));
}

#[test]
fn the_demo_runs_orders_on_two_workers_and_keeps_edits() {
    let data = TempDir::new().unwrap();
    let (mut first, client) = on_any_port("demo", data.path());
    assert_eq!(first.line_after("orders succeeded: "), "20 subtasks on 2 workers, result 210");
    assert_eq!(first.line_after("Open "), format!("{} and sign in as admin.", client.url));
    assert_mentions(&first.output(), &[PASSWORD_FOLLOWS]);
    let edited = json!({"mode": "map_reduce", "handler": "orders", "params": {"count": 100}});
    client.put::<Value>("/apps/demo/jobs/orders", edited);
    assert_eq!(client.send("DELETE", "/apps/demo/jobs/tree", "").status, 204);
    first.kill();

    let (mut second, client) = on_any_port("demo", data.path());
    assert_eq!(second.line_after("orders succeeded: "), "100 subtasks on 2 workers, result 5050");
    assert_eq!(client.all::<Value>("/apps/demo/jobs", &[]).len(), fanfold_demo::jobs().len());
    let mut names =
        Vec::from_iter(client.all("/apps/demo/workers", &[]).iter().map(|it: &Value| it["name"].to_string()));
    names.sort();
    assert_eq!(names, [r#""demo-1""#, r#""demo-2""#]);
    second.terminate();
    assert!(second.wait().success());
}

#[test]
fn the_demo_keeps_making_runs_that_succeed_fail_and_wait() {
    let data = TempDir::new().unwrap();
    let (demo, client) = on_any_port("demo", data.path());
    demo.line_after("Open ");
    for (job, state) in [("refresh-rates", "succeeded"), ("export-ledger", "failed"), ("archive-orders", "queued")] {
        until(job, || !client.page::<Run>("/runs", &[("job", job), ("state", state)]).items.is_empty());
    }
    until("orders are charged", || client.page::<Subtask>("/subtasks", &[("label", "bank=east")]).total != Some(0));
}

#[test]
fn the_stock_worker_takes_its_options_and_leaves_on_sigterm() {
    let shop = Shop::start();
    let options = ["--name", "east-1", "--slots", "3", "--label", "zone=east", "--label", "a=b=c", "--grace", "1s"];
    let mut worker = shop.stock_worker(&options);
    let info = shop.connected(&worker).info;
    assert_eq!(json!([info.name, info.slots, info.labels]), json!(["east-1", 3, {"zone": "east", "a": "b=c"}]));
    worker.terminate();
    assert!(worker.wait().success());
    assert_mentions(&refusal_of(command(binary()).args(["worker", "--server", &shop.url, "--key", "wrong"])), &["key"]);
}
