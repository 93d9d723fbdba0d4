//! A token has a role, a scope and an end, and never more than its maker.

use fanfold_model::{IssuedToken, Token};
use fanfold_testbed::Client;

use super::events_until_the_end;
use crate::support::*;

/// The status of reading, running and writing a job of `app`.
fn reach(client: &Client, app: &str) -> [u16; 3] {
    let job = format!("/apps/{app}/jobs/job");
    [("GET", job.clone(), ""), ("POST", format!("{job}/runs"), ""), ("PUT", job, r#"{"handler": "a"}"#)]
        .map(|(method, path, body)| client.send(method, &path, body).status)
}

fn shop_and_bank() -> Shop {
    let shop = Shop::start();
    shop.add_app("bank");
    for app in ["shop", "bank"] {
        shop.put::<Value>(&format!("/apps/{app}/jobs/job"), json!({"handler": "a"}));
    }
    shop
}

#[test]
fn a_token_keeps_to_its_role_and_scope_and_follows_its_maker_down() {
    let shop = shop_and_bank();
    let ann = shop.person("ann", &[("/members", "developer")]);
    let (whole, narrow) = (ann.token("role=developer"), ann.token("role=operator&scope=default/shop"));
    assert_eq!(
        [reach(&whole, "bank"), reach(&narrow, "shop"), reach(&narrow, "bank")],
        [[200; 3], [200, 200, 403], [404; 3]]
    );
    assert_eq!(ann.submit("command=create_token&name=strong&role=admin").status, 403);

    shop.put::<Value>("/members/ann", json!({"role": "viewer"}));
    assert_eq!([reach(&whole, "shop"), reach(&narrow, "shop")], [[200, 403, 403]; 2]);
    shop.put::<Value>("/members/ann", json!({"role": "admin"}));
    assert_eq!(reach(&narrow, "shop"), [200, 200, 403]);
    whole.send("GET", "/members", "").refused(403);
}

#[test]
fn a_token_makes_no_other_and_knows_only_itself() {
    let shop = shop_and_bank();
    let issue = |role, namespace: Value| {
        shop.post::<IssuedToken>("/tokens", json!({"name": "ci", "role": role, "namespace": namespace}))
    };
    let (all, weak, narrow) =
        (issue("admin", Value::Null), issue("viewer", Value::Null), issue("admin", json!("default")));
    let clients = [&all, &weak, &narrow].map(|issued| Client::new(&shop.url, &issued.token));
    assert_eq!(clients.each_ref().map(|client| client.send("GET", "/users", "").status), [200, 403, 403]);
    assert_eq!(clients.each_ref().map(|client| client.all::<Token>("/tokens", &[]).len()), [3, 1, 1]);
    for client in &clients {
        client.send("POST", "/tokens", json!({"name": "child", "role": "viewer"})).refused(403);
    }
    clients[1].send("DELETE", &format!("/tokens/{}", all.about.id), "").refused(404);
}

#[test]
fn an_admins_token_leaves_no_way_in_behind() {
    let shop = Shop::start();
    let issued: IssuedToken = shop.post("/tokens", json!({"name": "ci", "role": "admin"}));
    let client = Client::new(&shop.url, &issued.token);
    client.post::<Value>("/users", json!({"name": "ann"}));
    for mut change in [json!({"admin": true}), json!({"password": USERS_PASSWORD})] {
        client.send("PATCH", "/users/ann", &change).refused(403);
        change["name"] = "bob".into();
        client.send("POST", "/users", &change).refused(403);
    }
    client.send("PATCH", "/users/ann", json!({"disabled": true})).ok::<Value>();
}

#[test]
fn a_token_is_shown_once_notes_its_use_and_stops_when_revoked_or_expired() {
    let shop = Shop::start();
    let issue = |life| shop.send("POST", "/tokens", json!({"name": "ci", "role": "viewer", "expires_in": life}));
    assert_mentions(&issue("3651d").refused(400), &["expires_in: "]);
    let issued: IssuedToken = issue("1d").ok();
    let (client, listed) = (Client::new(&shop.url, &issued.token), || shop.all::<Token>("/tokens", &[]));
    assert_eq!(listed(), std::slice::from_ref(&issued.about));
    let stream = client.request("GET", "/changes").send().unwrap();
    assert_eq!(stream.headers()["x-accel-buffering"], "no");
    until("its use is noted", || listed()[0].last_used_at.is_some());
    let kept = [shop.send("GET", "/tokens", "").text, shop.send("GET", "/audit", "").text, shop.process.output()];
    assert!(kept.iter().chain([&shop.sql("SELECT token_hash FROM tokens")]).all(|text| !text.contains(&issued.token)));

    assert_eq!(shop.send("DELETE", &format!("/tokens/{}", issued.about.id), "").status, 204);
    client.send("GET", "/account", "").refused(401);
    events_until_the_end(stream);

    let brief = Client::new(&shop.url, &issue("1s").ok::<IssuedToken>().token);
    until("it has expired", || brief.send("GET", "/account", "").status == 401);
}
