//! Reconnecting, the lease, refusal and the drain.

use std::time::Duration;

use fanfold_model::AttemptState::{Lost, Succeeded};
use fanfold_protocol::{OutcomeRecord, Report, TaskRange, ToServer, ToWorker};
use fanfold_worker::{CancelReason, Json, RunId};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::mock::{BLOCKING, Rig, SERVER_TIME, assignment, outcomes_in, tasks};

#[tokio::test]
async fn a_new_connection_gets_the_unacknowledged_reports_then_the_held_tasks_then_the_questions() {
    let (mut rig, mut first) = Rig::connected(|worker| worker).await;
    for task in [1, 2] {
        first.assign(task, "succeed").await;
        first.outcomes(1).await;
        rig.started().await;
    }
    first.assign(3, "ask").await;
    let question = first.next().await;
    let session = first.hello.session.clone();
    drop(first);

    let mut second = rig.accept(1).await;
    assert_eq!((&second.hello.session, second.hello.last_seq), (&session, 2));
    assert!(matches!(second.next().await, ToServer::Report { report, .. } if outcomes_in(&report) == [(2, Succeeded)]));
    assert_eq!(second.next().await, ToServer::Ready { held: vec![tasks(3, 1)] });
    assert_eq!(second.next().await, question);
    second.send(ToWorker::Answer { request: 1, value: Json::parse("0.10").unwrap(), error: None }).await;
    let Report::Outcomes { table, .. } = second.report().await else { panic!("no outcome") };
    let (outcome, result) = table.rows::<OutcomeRecord>().next().unwrap();
    assert_eq!(result, b"0.10");
    assert!((outcome.started_at - SERVER_TIME).abs() < 600_000, "dated by the server's clock");
}

#[tokio::test]
async fn a_worker_that_is_cut_off_ends_its_tasks_unless_they_hold() {
    let mut rig = Rig::start(|worker| worker).await;
    rig.lease_ms = 1500;
    let mut silent = rig.accept(0).await;
    let holding = TaskRange { run: RunId(2), ..tasks(1, 1) };
    silent.open(holding.run, true).await;
    silent.send(assignment(holding, "obey", false)).await;
    let held = rig.started().await;
    silent.assign(1, "hang").await;
    assert_eq!(rig.started().await.cancelled().await, CancelReason::LeaseEnded);

    let mut next = rig.accept(0).await;
    assert_eq!(next.outcomes(1).await, [(1, Lost)]);
    assert_eq!(held.cancel_reason(), None);
    next.assign(2, "succeed").await;
    assert_eq!(next.outcomes(1).await, [(2, Succeeded)]);
}

#[tokio::test]
async fn a_handler_that_blocks_its_runtime_does_not_stop_the_heartbeat() {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
    let mut rig = runtime.spawn(Rig::start(|worker| worker)).await.unwrap();
    // The listener must not depend on the runtime that is about to block.
    rig.listener = tokio::net::TcpListener::from_std(rig.listener.into_std().unwrap()).unwrap();
    rig.lease_ms = 2000;
    let mut peer = rig.accept(0).await;
    peer.assign(1, "block").await;
    assert_eq!(peer.outcomes(1).await, [(1, Succeeded)]);
    assert_eq!(rig.started().await.cancel_reason(), None);
    runtime.shutdown_background();
}

#[tokio::test]
async fn a_refusal_is_fatal_and_other_errors_are_not() {
    let rig = Rig::start(|worker| worker).await;
    for status in ["502 Bad Gateway", "401 Unauthorized"] {
        let mut stream = BufReader::new(rig.listener.accept().await.unwrap().0);
        let mut request = String::new();
        while !request.ends_with("\r\n\r\n") {
            stream.read_line(&mut request).await.unwrap();
        }
        assert!(request.starts_with("GET /api/v1/worker ") && request.contains(": Bearer key\r\n"), "{request}");
        stream.write_all(format!("HTTP/1.1 {status}\r\ncontent-length: 0\r\n\r\n").as_bytes()).await.unwrap();
    }
    assert!(rig.worker.await.unwrap().unwrap_err().to_string().contains("its key is not known"));

    let rig = Rig::start(|worker| worker).await;
    rig.hello().await.send(ToWorker::Refused { reason: "version 1, not 2".to_owned() }).await;
    assert_eq!(rig.worker.await.unwrap().unwrap_err().to_string(), "the server refused the worker: version 1, not 2");
}

#[tokio::test]
async fn a_draining_worker_finishes_what_it_has_and_takes_nothing_new() {
    let (mut rig, mut peer) = Rig::connected(|worker| worker.grace(Duration::MAX)).await;
    peer.assign(1, "ask").await;
    while !matches!(peer.next().await, ToServer::Ask { .. }) {}
    rig.drain();
    assert_eq!(peer.report().await, Report::Draining {});
    peer.assign(2, "succeed").await;
    assert_eq!(peer.report().await, Report::HandBack { tasks: vec![tasks(2, 1)] });
    peer.send(ToWorker::Answer { request: 1, value: Json::default(), error: None }).await;
    assert_eq!(outcomes_in(&peer.report().await), [(1, Succeeded)]);
    assert_eq!(peer.report().await, Report::Goodbye {});
    peer.send(ToWorker::Ack { seq: peer.seq }).await;
    rig.worker.await.unwrap().unwrap();
}

#[tokio::test]
async fn a_task_that_outlasts_the_drain_is_handed_back() {
    let (mut rig, mut peer) = Rig::connected(|worker| worker.grace(Duration::ZERO)).await;
    peer.assign(1, "obey").await;
    let task = rig.started().await;
    rig.drain();
    assert_eq!(peer.report().await, Report::Draining {});
    assert_eq!(peer.report().await, Report::HandBack { tasks: vec![tasks(1, 1)] });
    assert_eq!(peer.report().await, Report::Goodbye {});
    assert_eq!(task.cancel_reason(), Some(CancelReason::ShuttingDown));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_task_that_blocks_beyond_the_drain_is_not_given_away() {
    let (mut rig, mut peer) = Rig::connected(|worker| worker.grace(Duration::ZERO)).await;
    let _held = BLOCKING.lock().await;
    peer.assign(1, "block until released").await;
    let task = rig.started().await;
    rig.drain();
    assert_eq!(peer.report().await, Report::Draining {});
    peer.send(ToWorker::Ack { seq: peer.seq }).await;
    let rest = peer.until_closed().await;
    assert!(!rest.iter().any(|message| matches!(message, ToServer::Report { .. })), "{rest:?}");
    assert_eq!(task.cancel_reason(), Some(CancelReason::ShuttingDown));
}

#[tokio::test]
async fn a_worker_that_never_connected_can_stop() {
    let mut rig = Rig::start(|worker| worker).await;
    rig.drain();
    rig.worker.await.unwrap().unwrap();
}

#[tokio::test]
async fn a_worker_passes_over_a_dead_and_a_frozen_server() {
    let dead = tokio::net::TcpSocket::new_v4().unwrap();
    dead.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let frozen = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let others = format!("http://{}, http://{}", dead.local_addr().unwrap(), frozen.local_addr().unwrap());
    let rig = Rig::start_after(&others, |worker| worker).await;
    let session = rig.accept(0).await.hello.session;
    assert_eq!(rig.accept(0).await.hello.session, session);
}
