//! Any server takes any call.

use fanfold_model::{Cluster, IssuedKey, OldKey};
use fanfold_testbed::TOKEN;

use super::Pair;
use crate::support::*;

#[test]
fn a_server_that_is_not_the_owner_serves_workers_controls_and_searches() {
    let pair = Pair::start();
    let mut worker = pair.shop.worker("relayed", 8);
    let id = pair.orders(json!({"count": 3000, "fail": [10]}));
    assert_eq!(pair.ends(id, RunState::Failed).result.as_str(), "4501490");
    pair.control(id, "retry", json!({"label": "CUS0010"}));
    assert_eq!(pair.ends(id, RunState::Failed).round, 2);
    for server in [&**pair.shop, &pair.other] {
        assert_eq!(server.all::<Subtask>("/subtasks", &[("label", "cus2999")]).len(), 1);
        assert_eq!(server.all::<LogLine>("/logs", &[("q", "ERROR")]).len(), 2);
    }
    pair.post::<IssuedKey>("/apps/shop/key", "");
    assert!(!worker.wait().success());
}

#[test]
fn a_change_of_rights_or_keys_on_one_server_holds_on_the_other_at_once() {
    let pair = Pair::start();
    pair.post::<Value>("/namespaces", json!({"name": "east"}));
    let mut token = pair.person("ann", &[("/members?namespace=east", "viewer")]).token("role=viewer");
    token.url.clone_from(&pair.other.url);
    token.get::<Value>("/apps?namespace=east");
    pair.send("DELETE", "/members/ann?namespace=east", "");
    token.send("GET", "/apps?namespace=east", "").refused(404);

    let mut worker = pair.shop.worker("relayed", 8);
    pair.post::<IssuedKey>("/apps/shop/key", json!({"overlap": "1h"}));
    until("the owner lists the worker", || pair.get::<OldKey>("/apps/shop/old-key").workers == ["relayed"]);
    pair.round_trip();
    pair.send("DELETE", "/apps/shop/old-key", "");
    assert!(!worker.wait().success());
}

#[test]
fn applications_are_spread_and_a_workflow_spans_their_owners() {
    let pair = Pair::start();
    let bank_key = pair.add_app("bank");
    let owned = eventually("each server owns one", || {
        let servers = pair.get::<Cluster>("/cluster").servers;
        Some(Vec::from_iter(servers.into_iter().map(|server| server.applications.concat())))
            .filter(|owned| owned.iter().all(|apps| !apps.is_empty()))
    });
    assert_eq!(owned, ["shop", "bank"]);

    let _workers = [pair.worker(8), pair.spawn_worker(&[("FANFOLD_KEY", &bank_key)])];
    pair.save_job("a", json!({"handler": "chain-a"}));
    pair.put::<Value>("/apps/bank/jobs/b", json!({"mode": "map_reduce", "handler": "chain-b"}));
    let nodes = json!([{"name": "a", "job": "a"}, {"name": "b", "app": "bank", "job": "b", "after": ["a"]}]);
    pair.draw("chain", nodes);
    let started = pair.start_flow("chain", "");
    let ended = pair.flow_ended(started);
    assert_eq!((ended.state, ended.nodes[1].result.as_str()), (RunState::Succeeded, "520"));
}

#[test]
fn a_call_between_servers_needs_their_secret() {
    let pair = Pair::start();
    pair.save_job("kept", json!({"handler": "absent"}));
    let delete = || pair.http.post(format!("{}/cluster/1/delete", pair.other.url)).body(r#"["kept", {}]"#);
    Reply::to(delete()).refused(401);
    for wrong in ["", TOKEN, &pair.key] {
        Reply::to(delete().bearer_auth(wrong)).refused(401);
    }
    pair.get::<Value>("/apps/shop/jobs/kept");

    let secret = pair.sql("SELECT value FROM settings WHERE name = 'peer_secret'");
    Reply::to(delete().bearer_auth(&secret)).ok::<Value>();
    pair.send("GET", "/apps/shop/jobs/kept", "").refused(404);
    assert!(!(pair.other.process.output() + &pair.send("GET", "/cluster", "").text).contains(&secret));
}
