//! Clients hang up and reports come late, and nothing is lost or doubled.

use std::{collections::BTreeSet, io::Write, net::TcpStream, thread, time::Duration};

use fanfold_testbed::TOKEN;

use crate::support::*;

#[test]
fn writes_that_clients_abort_happen_once_or_not_at_all() {
    const EACH: u64 = 250;
    let shop = Shop::start();
    shop.save_job("job", json!({"handler": "absent"}));
    let abort = |number: u64, request: &str, body: &str| {
        let head = format!("host: shop\r\nauthorization: Bearer {TOKEN}\r\nidempotency-key: {number}");
        let request = format!("{request} HTTP/1.1\r\n{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len());
        let mut client = TcpStream::connect(shop.address).unwrap();
        client.write_all(request.as_bytes()).unwrap();
        thread::sleep(Duration::from_micros(number * 7919 % 6000));
    };
    for number in 0..EACH {
        abort(number, "POST /api/v1/apps/shop/jobs/job/runs", "");
        abort(number, &format!("PUT /api/v1/apps/shop/jobs/job-{number}"), r#"{"handler": "absent"}"#);
    }
    let runs = BTreeSet::from_iter((0..EACH).map(|number| shop.try_trigger("job", &number.to_string()).unwrap()));
    assert_eq!((runs.len() as u64, shop.rows_in("runs")), (EACH, EACH));
    // This needs the lock that each of the saves has held.
    shop.add_app("later");
    assert_eq!(shop.rows_in("jobs"), shop.rows_in("job_versions"));
    if let Some(database) = &shop.database {
        until("no connection is in a transaction", || database.open_transactions() == 0);
    }
}

#[test]
fn no_subtask_leaves_succeeded_when_reports_are_held_up_around_the_lease() {
    const COUNT: u64 = 400;
    let shop = Shop::with_lease("1s");
    let relays = [(); 2].map(|()| Relay::to(&shop, |frame| frame));
    let _workers = relays.each_ref().map(|it| shop.worker_with(&[("FANFOLD_SERVER", &it.url), ("FANFOLD_SLOTS", "2")]));
    let id = shop.launch(Script::sum(COUNT).each([Sleep(20)]), json!({}));
    let mut accepted = Vec::new();
    let mut compare = || {
        let now = shop.subtasks(id, &[("state", "succeeded")]);
        assert!(accepted.iter().all(|subtask| now.contains(subtask)));
        accepted = now;
    };
    for (relay, millis) in relays.iter().cycle().zip([700, 900, 1000, 1100, 1300]) {
        relay.cut();
        thread::sleep(Duration::from_millis(millis));
        compare();
        relay.mend();
    }
    // A subtask that has lost three workers fails.
    while shop.ended(id).state == RunState::Failed {
        shop.control(id, "retry", "");
    }
    compare();
    shop.succeeds_with(id, COUNT * (COUNT + 1) / 2);
    for subtask in accepted.iter().filter(|subtask| subtask.attempts > 1) {
        let attempts = shop.attempt_states(id, subtask.id.number);
        assert_eq!(attempts.iter().position(|state| *state == AttemptState::Succeeded), Some(attempts.len() - 1));
    }
}
