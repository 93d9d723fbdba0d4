//! Users come and go, and the installation always keeps an admin.

use fanfold_model::User;
use fanfold_testbed::{PASSWORD, command};

use super::events_until_the_end;
use crate::support::*;

/// Runs `fanfold reset-password` beside the running server, and gives the new password.
fn reset(shop: &Shop, user: &[&str]) -> Result<String, String> {
    let mut reset = command(binary());
    reset.arg("reset-password").args(user).arg("--data").arg(shop.data());
    reset.envs(shop.database.iter().map(|database| ("FANFOLD_DATABASE_URL", database.url())));
    outcome_of(&mut reset).map(|output| output.split_whitespace().last().unwrap().to_owned())
}

#[test]
fn disabling_or_deleting_a_user_ends_their_sessions_tokens_and_streams() {
    let shop = Shop::start();
    for (name, method, body) in [("ann", "PATCH", r#"{"disabled": true}"#), ("bob", "DELETE", "")] {
        let person = shop.person(name, &[("/members", "viewer")]);
        let token = person.token("role=viewer");
        let streams =
            [person.request("GET", "/live"), token.request("GET", "/changes")].map(|open| open.send().unwrap());
        assert!(streams.iter().all(|stream| stream.status() == 200));

        assert!(shop.send(method, &format!("/users/{name}"), body).status < 300);
        streams.into_iter().for_each(|stream| _ = events_until_the_end(stream));
        assert!(Person::sign_in(&shop, name, USERS_PASSWORD).is_none());

        // Neither comes back with the user.
        shop.send("PATCH", &format!("/users/{name}"), json!({"disabled": false}));
        shop.send("POST", "/users", json!({"name": name, "password": USERS_PASSWORD}));
        assert!(Person::sign_in(&shop, name, USERS_PASSWORD).is_some() && !person.is_signed_in());
        token.send("GET", "/account", "").refused(401);
    }
    assert_eq!(["ann", "bob"].map(|name| shop.get::<User>(&format!("/users/{name}")).grants.len()), [1, 0]);
}

#[test]
fn a_name_is_the_same_in_any_case_and_a_new_password_ends_the_sessions() {
    let shop = Shop::start();
    let person = shop.person("ann@example.com", &[]);
    assert_mentions(&shop.send("POST", "/users", json!({"name": " Ann@Example.com"})).refused(409), &["name: "]);
    assert_mentions(&shop.send("POST", "/users", json!({"name": "a/b"})).refused(400), &["name: "]);
    assert_mentions(&shop.send("POST", "/users", json!({"name": "bob", "password": ""})).refused(400), &["password: "]);
    shop.post::<User>("/users", json!({"name": "bob"}));
    assert!(Person::sign_in(&shop, "bob", "").is_none());

    shop.send("PATCH", "/users/ANN@example.com", json!({"password": "another password"})).ok::<User>();
    assert!(!person.is_signed_in());
    assert!(Person::sign_in(&shop, "Ann@Example.com", "another password").is_some());
}

#[test]
fn the_last_admin_stays_also_when_two_remove_each_other_at_once() {
    let shop = Shop::start();
    for (method, body) in [("DELETE", ""), ("PATCH", r#"{"admin": false}"#), ("PATCH", r#"{"disabled": true}"#)] {
        assert_mentions(&shop.send(method, "/users/admin", body).refused(409), &["last admin"]);
    }
    shop.post::<User>("/users", json!({"name": "ann", "admin": true}));
    let client: &fanfold_testbed::Client = &shop;
    let mut statuses = std::thread::scope(|scope| {
        let delete = |name| scope.spawn(move || client.send("DELETE", &format!("/users/{name}"), "").status);
        ["admin", "ann"].map(delete).map(|thread| thread.join().unwrap())
    });
    statuses.sort_unstable();
    assert_eq!(statuses, [204, 409]);
}

#[test]
fn an_admin_may_step_down_and_a_deleted_one_is_not_made_again_by_a_restart() {
    let mut shop = Shop::start();
    shop.post::<User>("/users", json!({"name": "ann", "admin": true}));
    let admin = Person::sign_in(&shop, "admin", PASSWORD).unwrap();
    assert_eq!(admin.submit("command=set_admin&on=admin").status, 200);
    assert_eq!(admin.submit("command=set_admin&on=admin&admin=on").status, 403);
    assert_eq!(shop.send("DELETE", "/users/admin", "").status, 204);
    shop.restart();
    assert!(Person::sign_in(&shop, "admin", PASSWORD).is_none());

    assert!(Person::sign_in(&shop, "admin", &reset(&shop, &[]).unwrap()).is_some());
    assert!(shop.get::<User>("/users/admin").admin);
}

#[test]
fn a_lost_password_is_reset_while_the_server_runs() {
    let shop = Shop::start();
    let before = Person::sign_in(&shop, "admin", PASSWORD).unwrap();
    let password = reset(&shop, &[]).unwrap();
    assert!(!before.is_signed_in() && Person::sign_in(&shop, "admin", PASSWORD).is_none());
    assert!(Person::sign_in(&shop, "admin", &password).unwrap().is_signed_in());

    assert_mentions(&reset(&shop, &["ann"]).unwrap_err(), &["no user", "ann"]);
    shop.post::<User>("/users", json!({"name": "ann"}));
    assert!(Person::sign_in(&shop, "ann", &reset(&shop, &["Ann"]).unwrap()).is_some());
    assert!(!shop.get::<User>("/users/ann").admin);
    shop.add_app("still-writable");
}

#[test]
fn two_installations_share_no_credential() {
    let shops = [(); 2].map(|()| Shop::start());
    let tokens = shops.each_ref().map(|shop| shop.person("ann", &[("/members", "admin")]).token("role=admin"));
    assert_ne!(shops[0].key, shops[1].key);
    for (token, other) in tokens.iter().zip(shops.iter().rev()) {
        let mut elsewhere = token.clone();
        elsewhere.url.clone_from(&other.url);
        assert_eq!([token, &elsewhere].map(|client| client.send("GET", "/account", "").status), [200, 401]);
    }
}
