//! Script jobs, on `fanfold worker --allow-scripts`.

mod contract;
mod output;
mod processes;
mod rounds;

use crate::support::*;

/// An application, and a worker that runs its scripts.
fn fleet() -> (Shop, Process) {
    let shop = Shop::start();
    let worker = shop.stock_worker(&["--allow-scripts"]);
    (shop, worker)
}

fn bash(mode: &str, source: &str) -> Value {
    json!({"mode": mode, "script": {"interpreter": "bash", "source": source}})
}

fn start(shop: &Shop, config: &Value) -> RunId {
    shop.save_job("script", config);
    shop.trigger("script", "{}")
}

fn finish(shop: &Shop, config: &Value) -> Run {
    shop.ended(start(shop, config))
}

#[track_caller]
fn result(run: &Run) -> &str {
    assert_eq!(run.error, None);
    run.result.as_str()
}
