//! An application's worker key: showing it once, and replacing it.

use fanfold_model::{IssuedKey, OldKey, Problem, Role};
use fanfold_service::Api;
use leptos::prelude::*;

use crate::{
    Command, Done, Fields, Link,
    ui::{
        dialog::{buttons, closed},
        field::listed,
        form::{Form, action_button},
        icon::Icon,
        layout::{copyable, div, link, span},
        notice, time,
    },
    viewer::{may, viewer},
};

/// Says that the key before the current one still works, while it does.
pub fn old_key(app: &str, OldKey { works_until, workers }: OldKey) -> Option<AnyView> {
    let until =
        span("", (t!("The old worker key stops working: ", "旧的执行器密钥失效时间："), time::when(works_until?)));
    let users = if workers.is_empty() {
        span("muted", t!("No worker uses it any more.", "已没有执行器使用它。"))
    } else {
        let chips = Vec::from_iter(workers.into_iter().map(|name| span("chip", name)));
        span("chips", (span("muted", t!("Still using it:", "仍在使用：")), chips))
    };
    let revoke = may(Role::Developer, app).then(|| {
        div("actions pushed", action_button(Command::RevokeOldKey, app, Icon::STOP, t!("Revoke it now", "立即吊销")))
    });
    Some(notice::warning((until, users, revoke)))
}

pub async fn replace(api: &Api, query: Fields) -> Result<AnyView, Problem> {
    let older = api.old_key(query.get("on")).await?.works_until.map(|_| {
        notice::warning(t!(
            "The key before the present one still works. It will stop at once.",
            "上一个旧密钥目前仍然有效，更换后它将立即失效。"
        ))
    });
    let overlaps = [
        ("0s", t!("Stops at once", "立即失效")),
        ("1h", t!("Works for 1 hour", "1 小时后失效")),
        ("1d", t!("Works for 1 day", "1 天后失效")),
        ("7d", t!("Works for 7 days", "7 天后失效")),
        ("30d", t!("Works for 30 days", "30 天后失效")),
    ];

    let hint = t!(
        "Until then, give your workers the new key. If the present key has leaked, stop it at once.",
        "请在失效前为执行器换用新密钥。如果现有密钥已泄露，请选择立即失效。"
    );
    let form = Form::new(Command::ReplaceKey, query.with("overlap", "1d"));
    if let Some(Done::Key(key)) = form.done() {
        return Ok(issued(key));
    }
    let overlap = form.select("overlap", t!("The present key", "现有密钥"), listed(&overlaps)).hint(hint);
    Ok(form.view(vec![older.into_any(), overlap.view(), buttons(form, t!("Replace key", "更换密钥"))]))
}

pub fn issued(IssuedKey { name, worker_key }: IssuedKey) -> AnyView {
    let once = t!("Copy the key now. It is shown only this once.", "请立即复制密钥，它只显示这一次。");
    let workers = link("button primary", &Link::application(&name), t!("See its workers", "查看执行器"));
    let footer = div("form-footer", div("actions", (link("button", &closed(), t!("Done", "完成")), workers)));
    let key = copyable(t!("Worker key", "执行器密钥"), worker_key.clone());
    div("form", (notice::warning(once), key, snippets(&worker_key), footer))
}

/// Two ways to connect a worker.
pub fn snippets(key: &str) -> AnyView {
    let server = viewer().read_value().origin.clone();
    let rust = format!(
        "// FANFOLD_SERVER={server}\n// FANFOLD_KEY={key}\nWorker::from_env()?.map_reduce(\"settle\", Settle).run().await?;"
    );
    div(
        "form",
        (
            copyable(
                t!("Try it with the example handlers", "用示例处理器试一试"),
                format!("fanfold worker --server {server} --key {key} --demo"),
            ),
            copyable(t!("In your Rust service", "在你的 Rust 服务中"), rust),
        ),
    )
}
