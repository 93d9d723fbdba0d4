//! Each caller reads the part of the trail that it may see.

use fanfold_testbed::Client;

use super::*;

fn holder(shop: &Shop, name: &str, role: &str, app: Option<&str>) -> Client {
    let issued: Value = shop.post("/tokens", json!({"name": name, "role": role, "namespace": "default", "app": app}));
    Client::new(&shop.url, issued["token"].as_str().unwrap())
}

fn names(client: &Client, query: &[(&str, &str)]) -> String {
    Vec::from_iter(client.all::<AuditEntry>("/audit", query).into_iter().rev().map(|entry| entry.name)).join(" ")
}

#[test]
fn the_trail_shows_only_what_the_caller_may_see() {
    let shop = Shop::start();
    shop.post::<Value>("/namespaces", json!({"name": "west"}));
    shop.put::<Value>("/calendars/western?namespace=west", "");
    shop.add_app("bank");
    shop.put::<Value>("/apps/bank/jobs/vault", json!({"handler": "a"}));
    shop.put::<Value>("/calendars/days", "");
    shop.post::<Value>("/users", json!({"name": "mei"}));
    shop.put::<Value>("/members/mei", json!({"role": "viewer"}));
    let of_shop = holder(&shop, "one", "developer", Some("shop"));
    let (viewer, admin) = (holder(&shop, "two", "viewer", None), holder(&shop, "three", "admin", None));
    of_shop.put::<Value>("/apps/shop/jobs/pay", json!({"handler": "a"}));

    assert_eq!(names(&of_shop, &[]), "shop days pay");
    assert_eq!(names(&viewer, &[]), "shop bank vault days pay");
    assert_eq!(names(&admin, &[]), "shop bank vault days mei pay");
    assert_eq!(names(&shop, &[]), "shop west bank vault days mei mei one two three pay");
    assert_eq!(names(&shop, &[("namespace", "west"), ("subject", "calendar")]), "western");
    assert_eq!(names(&of_shop, &[("actor", "admin")]), "shop days pay");
    assert_eq!(names(&of_shop, &[("name", "vault")]), "");
    assert_eq!(shop.story("pay"), ["create token=one version=1"]);
    assert!(!of_shop.send("GET", "/audit.csv", "").text.contains("vault"));
    for path in ["/audit?app=bank", "/audit.csv?app=bank", "/apps/bank/jobs/vault/versions"] {
        of_shop.send("GET", path, "").refused(404);
    }
    viewer.send("POST", "/apps/shop/jobs/pay/versions/1/restore", "").refused(403);

    let nodes = json!([{"name": "a", "app": "bank", "job": "vault", "params": "hush"}]);
    shop.draw("flow", nodes);
    let version = of_shop.get::<Value>("/apps/shop/workflows/flow/versions/1").to_string();
    assert!(["bank", "vault", "hush"].iter().all(|hidden| !version.contains(hidden)), "{version}");
    assert!(of_shop.send("POST", "/apps/shop/workflows/flow/versions/1/restore", "").status >= 400);
}
