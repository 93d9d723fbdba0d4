//! What the server makes of the requests that a reverse proxy passes on. The browser tests put nginx before it.

use fanfold_testbed::{PASSWORD, Server, TOKEN};

use crate::support::*;

fn get(server: &Server, path: &str) -> Reply {
    Reply::to(server.http.get(format!("{}{path}", server.url)).bearer_auth(TOKEN))
}

fn sign_in(server: &Server, path: &str, password: &str, forwarded_for: &str) -> Reply {
    let request = server.http.post(format!("{}{path}", server.url)).header("x-forwarded-for", forwarded_for);
    Reply::to(request.body(format!("user=admin&password={password}")))
}

#[test]
fn the_console_is_only_under_the_prefix_and_programs_may_leave_it_out() {
    let server = Server::start(binary(), &["--public-url", "https://localhost/jobs/"]);
    for path in ["/healthz", "/livez", "/api/v1/apps"] {
        assert_eq!([get(&server, path).status, get(&server, &format!("/jobs{path}")).status], [200, 200], "{path}");
    }
    for path in ["/", "/runs", "/sign-in", "/jobsite"] {
        let reply = get(&server, path);
        assert_eq!(reply.status, 404, "{path}");
        assert_mentions(&reply.text, &["https://localhost/jobs/", "proxy_pass"]);
    }
    assert_eq!(get(&server, "/jobs").headers["location"], "/jobs/sign-in");
    assert_eq!(get(&server, "/jobs/jobs").headers["location"], "/jobs/sign-in?next=%2Fjobs%2Fjobs");
    assert_eq!(get(&server, "/jobs/in/billing/").headers["location"], "/jobs/in/billing/sign-in");
    assert_eq!(get(&server, "/jobs/in/billing/api/v1/apps").status, 303);

    for (next, then) in [("/jobs/jobs", "/jobs/jobs"), ("/jobs/../wiki", "/jobs/wiki"), ("", "/jobs/")] {
        let reply = sign_in(&server, &format!("/jobs/sign-in?next={next}"), PASSWORD, "");
        assert_eq!(reply.headers["location"], then);
        assert_mentions(reply.headers["set-cookie"].to_str().unwrap(), &["; Path=/jobs;"]);
    }
}

/// Many tries, since a slow machine may sit out the first waits.
fn is_slowed_down(server: &Server, forwarded_for: impl Fn(u32) -> String) -> bool {
    (1..20).any(|turn| sign_in(server, "/sign-in", "wrong", &forwarded_for(turn)).status == 429)
}

#[test]
fn the_slow_down_tells_a_trusted_proxys_clients_apart() {
    let server = Server::start(binary(), &["--trusted-proxy", "127.0.0.1"]);
    assert!(is_slowed_down(&server, |turn| format!("198.51.100.{turn}, 192.0.2.1")));
    assert_eq!(sign_in(&server, "/sign-in", PASSWORD, "192.0.2.2").status, 303);
}

#[test]
fn nobody_else_can_name_another_client() {
    let server = Server::start(binary(), &["--trusted-proxy", "10.0.0.0/8"]);
    assert!(is_slowed_down(&server, |turn| format!("192.0.2.{turn}")));
}

#[test]
fn a_guesser_at_the_same_address_slows_down_neither_another_user_nor_a_known_browser() {
    let shop = Shop::start();
    shop.person("mei", &[]);
    let first = sign_in(&shop, "/sign-in", PASSWORD, "");
    let mut cookies =
        first.headers.get_all("set-cookie").iter().flat_map(|cookie| cookie.to_str().unwrap().split(';').next());
    let mark = cookies.find(|cookie| cookie.starts_with("fanfold_known=")).unwrap();
    let status = |user: &str, password: &str, cookie: &str| {
        let request = shop.http.post(format!("{}/sign-in", shop.url)).header("cookie", cookie);
        Reply::to(request.body(format!("user={user}&password={password}"))).status
    };
    let slows_down = |user: &str, cookie: &str| (1..15).any(|_| status(user, "wrong", cookie) == 429);

    assert!(slows_down("admin", "fanfold_known=forged"));
    assert_eq!([status("mei", USERS_PASSWORD, ""), status("admin", PASSWORD, mark)], [303; 2]);
    assert!(slows_down("admin", mark));
}
