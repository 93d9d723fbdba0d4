//! The servers, what each of them owns, and how long data is kept.

use fanfold_model::{Cluster, Problem, Retention, Server};
use fanfold_service::Api;
use leptos::prelude::*;

use crate::{
    Fields, Link,
    ui::{
        icon::Icon,
        layout::{Heading, chips, div, facts, link, paragraph, section, span, table},
        notice,
        retention::period,
        status::Status,
        time,
    },
    words::grouped,
};

pub async fn servers_and_retention(api: Api, _: Fields) -> Result<AnyView, Problem> {
    let cluster = api.cluster().await?;
    let kept = section("", t!("Retention", "保留期限"), retention(cluster.retention));
    let heading = Heading::new(t!("Cluster", "集群")).view();
    Ok((heading, warnings(&cluster), section("", t!("Servers", "服务端"), servers(cluster)), kept).into_any())
}

fn warnings(Cluster { servers, unowned, .. }: &Cluster) -> Vec<AnyView> {
    let unreachable = servers.iter().any(|server| !server.reachable).then(|| {
        notice::warning(paragraph(t!(
            "A server does not answer. If it has died, the others take over within 10 seconds. If it stays listed, check its --advertise address and the firewall.",
            "有服务端没有响应。如果它已宕机，其他服务端会在 10 秒内接管；如果它一直留在列表中，请检查其 --advertise 地址和防火墙。"
        )))
    });
    let moving = (!unowned.is_empty()).then(|| {
        let words = t!("These applications are moving to another server:", "以下应用正在迁移到其他服务端：");
        notice::warning((span("", words), applications(unowned)))
    });
    unreachable.into_iter().chain(moving).collect()
}

fn servers(Cluster { database, servers, .. }: Cluster) -> AnyView {
    let columns = [
        (t!("Server", "服务端"), ""),
        (t!("State", "状态"), ""),
        (t!("Version", "版本"), "wide"),
        (t!("Joined", "加入时间"), "wide"),
        (t!("Applications that it owns", "负责的应用"), "rest"),
    ];
    let about = match database.as_str() {
        "SQLite" => t!(
            "The data is in SQLite, which serves one server. For more, move it with fanfold move-to-postgres.",
            "数据保存在 SQLite 中，仅供一个服务端使用。如需多个服务端，请用 fanfold move-to-postgres 迁移。"
        ),
        _ => t!(
            "The servers share PostgreSQL. Any of them takes any worker, browser or API call.",
            "各服务端共用 PostgreSQL，执行器、浏览器和 API 调用可连接其中任意一个。"
        ),
    };
    div("panel", (table(&columns, servers.into_iter().map(row)), div("pager", span("muted", about))))
}

fn row(server: Server) -> Vec<AnyView> {
    let status = match server.reachable {
        true => Status::new("succeeded", Icon::SUCCEEDED, t!("Reachable", "可达")),
        false => Status::new("retrying", Icon::WARNING, t!("Not answering", "无响应")),
    };
    vec![
        (server.url, server.is_this.then(|| span("aside", t!("this one", "当前")))).into_any(),
        status.view(),
        server.version.into_any(),
        time::when(server.joined_at),
        applications(&server.applications),
    ]
}

fn applications(names: &[String]) -> AnyView {
    chips(Vec::from_iter(names.iter().map(|name| link("chip", &Link::application(name), name.clone()))))
}

fn retention(Retention { runs, failures, logs, count, audit }: Retention) -> AnyView {
    let set_by = |words: String, option: &'static str| (words, span("aside", option)).into_any();
    let count = grouped(count);
    let periods = vec![
        (t!("Succeeded, skipped and missed runs", "成功、跳过和错过的运行"), set_by(period(runs), "--keep-runs")),
        (
            t!("Failed, timed-out and stopped runs", "失败、超时和已停止的运行"),
            set_by(period(failures), "--keep-failures"),
        ),
        (t!("Logs", "日志"), set_by(period(logs), "--keep-logs")),
        (
            t!("Successful runs of one job", "单个任务的成功运行"),
            set_by(tf!("The latest {count}", "最近 {count} 次"), "--keep-count"),
        ),
        (
            t!("Audit trail", "审计日志"),
            set_by(audit.map_or(t!("For good", "永久").to_owned(), period), "--keep-audit"),
        ),
    ];
    let spared = t!(
        "Periods count from a run’s end. An unfinished run is never deleted, nor one that an unfinished workflow needs.",
        "期限从运行结束时算起。未结束的运行，以及未结束的工作流所需的运行，不会被删除。"
    );
    div("panel", (facts("facts periods padded", periods), div("pager", span("muted", spared))))
}
