//! The console's pages over a large history, and what open pages cost a run.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::Duration,
};

use fanfold_model::{Run, RunId};
use fanfold_testbed::{App, PASSWORD, Reply, Server, async_http};
use futures::future::join_all;
use serde_json::json;
use tokio::time::Instant;

use crate::{
    Bench,
    report::{count, median_of, row, time, timed, wait_until_idle},
    runs::{add_orders, orders},
    singles,
};

/// The session's cookie.
fn sign_in(server: &Server) -> String {
    let form = server.http.post(format!("{}/sign-in", server.url)).body(format!("user=admin&password={PASSWORD}"));
    let reply = Reply::to(form);
    let cookie = reply.headers["set-cookie"].to_str().expect("a cookie is text");
    cookie.split(';').next().unwrap_or_default().to_owned()
}

fn addresses(run: RunId, subtasks: u64) -> Vec<(&'static str, String)> {
    let (rare, of_run) = (subtasks - subtasks / 20, |query: &str| format!("/runs/{run}?{query}"));
    vec![
        ("the overview", "/".into()),
        ("all runs", "/runs".into()),
        ("failed runs", "/runs?state=failed".into()),
        ("jobs", "/jobs".into()),
        ("a job with nearly all the runs", "/jobs/shop/single".into()),
        ("the audit trail", "/audit".into()),
        ("the search for everything", format!("/search?q=id_{rare}")),
        ("a label's history", format!("/subtasks?label_exact=order%3Did_{rare}")),
        ("all error lines", "/logs?level=ERROR".into()),
        ("the large run, with its failures grouped", of_run("")),
        ("its subtasks with a rare label", of_run(&format!("label=id_{rare}"))),
        ("its subtasks with a common label", of_run("label=cus")),
        ("one of its subtasks", of_run(&format!("subtask={run}-{rare}"))),
        ("its log", of_run("tab=logs")),
        ("a rare word in its log", of_run(&format!("tab=logs&q=id_{rare}"))),
        ("its timings", of_run("tab=speed")),
    ]
}

pub fn over_history(bench: &Bench) {
    let million = bench.scaled(1_000_000, 10_000);
    let app = App::on(bench.server(&["--keep-count", &(2 * million).to_string()]));
    let _workers = app.stock_pair(&[]);
    add_orders(&app);
    singles::add_single(&app);
    singles::over_rest(&app, million);
    for _ in 0..9 {
        orders(&app, million, true, 0);
    }
    let failing = Vec::from_iter((333..=million).step_by(333));
    let run = app.ended(app.trigger("orders", json!({"params": {"count": million, "fail": failing}})));
    assert_eq!(run.subtasks.failed as usize, failing.len());
    wait_until_idle(&app.process);

    let (cookie, pages) = (sign_in(&app), addresses(run.id, million));
    let load = |address: &str| {
        let (took, reply) =
            timed(|| Reply::to(app.http.get(format!("{}{address}", app.url)).header("cookie", &cookie)));
        assert_eq!(reply.status, 200, "{address}");
        took
    };
    let first = Vec::from_iter(pages.iter().map(|(_, address)| load(address)));
    let (is_done, client) = (AtomicBool::new(false), (**app).clone());
    thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                let trigger = json!({"params": {"count": million, "log": false}});
                client.ended(client.post::<Run>("/apps/shop/jobs/orders/runs", trigger).id);
            }
        });
        let scenario = format!("Pages, over {} runs and {} log lines", count(million), count(10 * million));
        for ((name, address), first) in pages.iter().zip(first) {
            let busy = time(median_of(3, || load(address)));
            row(&scenario, name, format!("{} at first, {busy} beside a large run", time(first)));
        }
        is_done.store(true, Ordering::Relaxed);
    });
}

/// What the page of a run does in a browser: at each change it asks for its two panels, and then rests.
async fn watch(http: &reqwest::Client, url: &str, cookie: &str, run: RunId) -> reqwest::Result<()> {
    let mut changes = http.get(format!("{url}/live?run={run}")).header("cookie", cookie).send().await?;
    while changes.chunk().await?.is_some() {
        let began = Instant::now();
        for panel in ["Run", "RunSubtasks"] {
            let query = json!({"query": [["run", run], ["_panel", panel], ["_address", format!("/runs/{run}")]]});
            let call = http.post(format!("{url}/fn/panel")).header("cookie", cookie).json(&query);
            call.send().await?.error_for_status()?.bytes().await?;
        }
        tokio::time::sleep(3 * began.elapsed()).await;
    }
    Ok(())
}

pub fn watched_run(bench: &Bench) {
    const PAGES: usize = 100;
    let (subtasks, (app, _workers)) = (bench.scaled(5_000_000, 10_000), bench.fleet(&[]));
    let (cookie, http, runtime) = (sign_in(&app), async_http(), tokio::runtime::Runtime::new().expect("a runtime"));
    add_orders(&app);
    orders(&app, subtasks / 100, false, 0);
    let run_with = |pages: usize| -> Duration {
        wait_until_idle(&app.process);
        // The pages open while it is delayed.
        let id = app.trigger("orders", json!({"delay": "2s", "params": {"count": subtasks, "log": false}}));
        let (http, url, cookie) = (http.clone(), app.url.clone(), cookie.clone());
        let watching = runtime.spawn(async move {
            for watched in join_all((0..pages).map(|_| watch(&http, &url, &cookie, id))).await {
                watched.expect("a page is served");
            }
        });
        let run = app.ended(id);
        assert_eq!(u64::from(run.subtasks.succeeded), subtasks);
        assert_eq!(watching.is_finished(), pages == 0);
        watching.abort();
        run.finished_at.and_then(|end| (end - run.scheduled_at).to_std().ok()).expect("it has ended")
    };
    let [alone, watched, watched_again, alone_again] = [0, PAGES, PAGES, 0].map(run_with);
    let (alone, watched) = ((alone + alone_again) / 2, (watched + watched_again) / 2);
    let slower = 100.0 * (watched.div_duration_f64(alone) - 1.0);
    let scenario = format!("{} subtasks, with {PAGES} pages open on the run", count(subtasks));
    row(&scenario, "mean of 2", format!("{} against {}, {slower:+.0}%", time(watched), time(alone)));
}
