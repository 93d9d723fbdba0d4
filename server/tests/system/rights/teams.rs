//! Teams that share a server, or a namespace, learn nothing of each other.

use fanfold_model::{Alert, IssuedKey, JobConfig, MASK, Mode, Namespace, WorkflowRun};
use fanfold_testbed::Client;
use fanfold_worker::Worker;
use tokio::runtime::Runtime;

use super::events_until_the_end;
use crate::{alerts::Receivers, support::*};

/// With the application `bank`, whose workflows Ann writes. She has no role in `shop`, whose job is `shop-orders`.
fn with_bank() -> (Shop, Process, Client) {
    add_bank(Shop::start())
}

fn add_bank(shop: Shop) -> (Shop, Process, Client) {
    let worker = shop.worker("one", 8);
    shop.add_app("bank");
    shop.save_job("shop-orders", json!({"mode": "map_reduce", "handler": "orders"}));
    let ann = shop.person("ann", &[("/apps/bank/members", "developer")]).token("role=developer");
    (shop, worker, ann)
}

fn save(client: &Client, name: &str, node: &Value) -> Reply {
    client.send("PUT", &format!("/apps/bank/workflows/{name}"), json!({"nodes": [node]}))
}

fn calling(app: &str) -> Value {
    json!({"name": "step", "app": app, "job": "shop-orders"})
}

#[test]
fn a_workflow_runs_only_what_its_author_may_run() {
    let (shop, _worker, ann) = with_bank();
    let hidden = save(&ann, "flow", &calling("shop")).refused(400);
    assert_eq!(hidden.replace("shop", "void"), save(&ann, "flow", &calling("void")).refused(400));

    save(&shop, "inner", &calling("shop")).ok::<Value>();
    save(&shop, "middle", &json!({"name": "step", "workflow": "inner"})).ok::<Value>();
    let nesting = json!({"name": "step", "workflow": "middle"});
    assert!(!save(&ann, "outer", &nesting).refused(403).contains("shop"));
    ann.send("PUT", "/apps/bank/workflows/inner", ann.get::<Value>("/apps/bank/workflows/inner")).refused(400);

    for (role, status) in [("viewer", 403), ("operator", 200)] {
        shop.put::<Value>("/apps/shop/members/ann", json!({"role": role}));
        let saves = [("flow", &calling("shop")), ("inner", &calling("shop")), ("outer", &nesting)];
        assert_eq!(saves.map(|(name, node)| save(&ann, name, node).status), [status; 3]);
    }
}

#[test]
fn a_workflow_shows_nothing_of_an_application_that_the_reader_cannot_see() {
    let (shop, _worker, ann) = with_bank();
    save(&shop, "outer", &json!({"name": "ask", "approval": "?"})).ok::<Value>();
    for (params, secret) in [(json!({"count": 400}), "80200"), (json!({"count": "eighty"}), "eighty")] {
        save(&shop, "inner", &json!({"name": "step", "app": "shop", "job": "shop-orders", "params": params}))
            .ok::<Value>();
        save(&shop, "outer", &json!({"name": "nest", "workflow": "inner"})).ok::<Value>();
        let outer = shop.post::<WorkflowRun>("/apps/bank/workflows/outer/runs", "").id;
        let inner = shop.flow_ended(outer).nodes[0].run.unwrap();
        let run = shop.flow(inner).nodes[0].run.unwrap().to_string();
        for path in [format!("/workflow-runs/{outer}"), format!("/workflow-runs/{inner}")] {
            assert_mentions(&shop.send("GET", &path, "").text, &[secret]);
        }
        for path in
            [&format!("/workflow-runs/{outer}"), &format!("/workflow-runs/{inner}"), "/workflow-runs", "/workflows"]
        {
            let text = ann.get::<Value>(path).to_string();
            // An id may hold any digits.
            let text = [outer, inner].iter().fold(text, |text, id| text.replace(&id.to_string(), ""));
            assert!(
                ["shop", &format!(":{secret}"), "eighty", &run].iter().all(|hidden| !text.contains(hidden)),
                "{text}"
            );
        }
    }
    assert_eq!(ann.get::<Value>("/apps/bank/workflows/inner")["nodes"][0]["job"], MASK);
}

#[test]
fn a_run_shows_no_upstream_result_of_an_application_that_the_reader_cannot_see() {
    let (shop, _worker, ann) = with_bank();
    let bob = shop.person("bob", &[("/apps/shop/members", "viewer")]).token("role=viewer");
    shop.put::<Value>("/apps/bank/jobs/second", json!({"handler": "absent"}));
    save(&shop, "inner", &json!({"name": "step", "job": "second"})).ok::<Value>();
    let first = json!({"name": "first", "app": "shop", "job": "shop-orders", "params": {"count": 400}});
    let nodes = json!([first, {"name": "nest", "workflow": "inner", "after": ["first"]},
        {"name": "last", "app": "shop", "job": "shop-orders", "params": {"count": 1}, "after": ["first"]}]);
    shop.put::<Value>("/apps/bank/workflows/flow", json!({"nodes": nodes}));
    shop.post::<Value>("/apps/bank/workflows/flow/runs", "");
    let given_upstream = |app| {
        let runs = shop.all::<Run>("/runs", &[("app", app)]);
        runs.into_iter().find(|run| run.upstream.as_str().contains("80200"))
    };
    // Ann does not see the node before hers, and Bob does not see the workflow.
    for (client, app) in [(&ann, "bank"), (&bob, "shop")] {
        let id = eventually("the node has its run", || given_upstream(app)).id;
        assert!(client.run(id).upstream.is_null());
        assert!(client.all::<Run>("/runs", &[]).iter().all(|run| !run.upstream.as_str().contains("80200")));
    }
    shop.put::<Value>("/apps/shop/members/ann", json!({"role": "viewer"}));
    assert_mentions(ann.run(given_upstream("bank").unwrap().id).upstream.as_str(), &["80200"]);
}

#[test]
fn a_workflows_alert_its_message_and_the_overview_quote_no_hidden_node() {
    let receivers = Receivers::start();
    let (shop, _worker, ann) = add_bank(receivers.shop());
    shop.save_channel("hook", &receivers.post_channel("webhook"));
    save(&shop, "flow", &json!({"name": "step", "app": "shop", "job": "shop-orders", "params": {"fail": [10]}}))
        .ok::<Value>();
    ann.put::<Value>("/alert-rules/all", json!({"app": "bank", "failed": true, "channels": ["hook"]}));
    ann.post::<Value>("/apps/bank/workflows/flow/runs", "");
    let whole = eventually("the alert is raised", || shop.all::<Alert>("/alerts", &[]).pop());
    let seen = ann.all::<Alert>("/alerts", &[]).remove(0);
    assert_mentions(&whole.cause.en, &["step", "subtask"]);
    assert_eq!((seen.cause.en.contains("subtask"), seen.failures.len()), (false, 0));
    let sent = receivers.nth("webhook", 0).body.to_string();
    assert!(sent.contains("another application") && !sent.contains("subtask"), "{sent}");
    let [whole, seen] = [shop.get::<Value>("/overview"), ann.get("/overview")].map(|overview| overview.to_string());
    assert_mentions(&whole, &["step", "subtask"]);
    assert!(seen.contains("another application") && !seen.contains("subtask"), "{seen}");
}

#[test]
fn a_job_names_no_hidden_workflow_that_uses_it() {
    let (shop, _worker, _) = with_bank();
    let bob = shop.person("bob", &[("/apps/shop/members", "developer")]).token("role=developer");
    save(&shop, "bank-flow", &calling("shop")).ok::<Value>();
    let flow = shop.post::<WorkflowRun>("/apps/bank/workflows/bank-flow/runs", "").id;
    let run = shop.flow_ended(flow).nodes[0].run.unwrap();
    let replies = |client: &Client| {
        let (one, rerun) = (format!("/runs/{run}"), format!("/runs/{run}/rerun"));
        [("GET", one.as_str()), ("GET", "/runs"), ("POST", &rerun), ("DELETE", "/apps/shop/jobs/shop-orders")]
            .map(|(method, path)| client.send(method, path, ""))
            .map(|reply| (reply.status, reply.text.contains("bank") || reply.text.contains(&flow.to_string())))
    };
    assert_eq!(replies(&shop), [(200, true), (200, true), (409, true), (409, true)]);
    assert_eq!(replies(&bob), [(200, false), (200, false), (409, false), (409, false)]);
}

#[test]
fn a_stream_or_wait_on_a_hidden_run_is_that_on_an_absent_one() {
    let (shop, _worker, ann) = with_bank();
    shop.save_job("idle", json!({"handler": "absent"}));
    let live = shop.trigger("idle", "");
    let follow = |run: RunId| ann.request("GET", &format!("/changes?run={run}")).send().unwrap();
    let seen = |run| {
        let stream = follow(run);
        (stream.status(), events_until_the_end(stream))
    };
    assert_eq!(seen(live), seen(RunId(live.0 + 1)));

    shop.put::<Value>("/apps/shop/members/ann", json!({"role": "viewer"}));
    let stream = follow(live);
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| ann.send("GET", &format!("/runs/{live}?wait=60s"), ""));
        ann.run(live);
        shop.send("DELETE", "/apps/shop/members/ann", "");
        events_until_the_end(stream);
        shop.control(live, "stop", "");
        waiting.join().unwrap().refused(404);
    });
}

#[test]
fn a_worker_reaches_only_its_own_application() {
    let (shop, runtime) = (Shop::start(), Runtime::new().unwrap());
    shop.save_job("only-here", json!({"handler": "absent"}));
    let foreign = shop.trigger("only-here", "");
    shop.post::<Value>("/namespaces", json!({"name": "east"}));
    let east: IssuedKey = shop.post("/apps?namespace=east", json!({"name": "shop"}));
    let worker = Worker::new(&shop.url, &east.worker_key)
        .single_fn("double", |_, number: u64| async move { Ok(2 * number) })
        .declare("double", JobConfig::new(Mode::Single, "double"));
    let client = worker.client();
    runtime.spawn(worker.run_until(std::future::pending::<()>()));

    let own = runtime.block_on(async { client.wait(client.trigger("double", 21).await?.id).await }).unwrap();
    assert_eq!(shop.get::<Run>(&format!("/runs/{}?namespace=east", own.id)).result.as_str(), "42");
    shop.send("GET", &format!("/runs/{}", own.id), "").refused(404);
    assert_eq!(shop.all::<Value>("/jobs", &[("namespace", "east")]).len(), 1);
    assert_mentions(&format!("{:#}", runtime.block_on(client.trigger("only-here", ())).unwrap_err()), &["no job"]);
    let refusal =
        |run: RunId| format!("{:#}", runtime.block_on(client.wait(run)).unwrap_err()).replace(&run.to_string(), "");
    assert_eq!(refusal(foreign), refusal(RunId(own.id.0 - (1 << 40))));
}

#[test]
fn a_namespace_is_its_admins_to_share_and_leaves_nothing_behind() {
    let shop = Shop::start();
    let create = || shop.send("POST", "/namespaces", json!({"name": "east"}));
    assert_eq!([create().status, create().status], [200, 409]);
    let ann = shop.person("ann", &[("/members?namespace=east", "admin")]).token("role=admin");
    let bob = shop.person("bob", &[("/apps/shop/members", "viewer")]).token("role=viewer");
    let names =
        |client: &Client| Vec::from_iter(client.all::<Namespace>("/namespaces", &[]).into_iter().map(|it| it.name));
    let calendars = |namespace| bob.send("GET", &format!("/calendars?namespace={namespace}"), "");
    assert_eq!(calendars("east").refused(404).replace("east", "west"), calendars("west").refused(404));

    ann.put::<Value>("/calendars/days?namespace=east", "");
    ann.put::<Value>("/members/bob?namespace=east", json!({"role": "viewer"}));
    ann.send("PUT", "/members/bob", json!({"role": "admin"})).refused(403);
    assert_eq!((names(&ann), names(&bob)), (vec!["east".to_owned()], vec!["default".to_owned(), "east".to_owned()]));
    assert_eq!(["east", "default"].map(|namespace| calendars(namespace).ok::<Value>()["total"].clone()), [1, 0]);

    shop.send("DELETE", "/namespaces/default", "").refused(409);
    assert_eq!(shop.send("DELETE", "/namespaces/east", "").status, 204);
    create().ok::<Value>();
    assert!(names(&ann).is_empty() && shop.all::<Value>("/calendars", &[("namespace", "east")]).is_empty());
    shop.put::<Value>("/members/ann?namespace=east", json!({"role": "admin"}));
    let about_days = |client: &Client| client.all::<Value>("/audit", &[("namespace", "east"), ("name", "days")]).len();
    assert_eq!([about_days(&ann), about_days(&shop)], [0, 1]);
    shop.post::<Value>("/apps?namespace=east", json!({"name": "shop"}));
    assert_mentions(&shop.send("DELETE", "/namespaces/east", "").refused(409), &["holds applications"]);
}
