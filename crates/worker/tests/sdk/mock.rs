//! A server that says only what a test tells it to, and a worker whose tasks do what their payloads say.

use std::{collections::VecDeque, time::Duration};

use fanfold_model::{AttemptState, Millis};
use fanfold_protocol::{column::Subtasks, *};
use fanfold_worker::{BoxFuture, Context, Handler, Json, Level, Mode, Output, Result, RunId, Subtask, Worker};
use futures::{SinkExt, StreamExt};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::{mpsc, oneshot},
    task::JoinHandle,
    time::timeout,
};
use tokio_tungstenite::{WebSocketStream, accept_async, tungstenite};

pub const RUN: RunId = RunId(1);
/// Years away from the worker's own clock.
pub const SERVER_TIME: Millis = 1_000_000_000_000;
/// A handler blocks for as long as the test holds it.
pub static BLOCKING: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
const PATIENCE: Duration = Duration::from_secs(60);

/// Hands each task's context to the test as it starts.
struct Puppet(mpsc::UnboundedSender<Context>);

impl Handler for Puppet {
    fn kind(&self) -> Mode {
        Mode::Map
    }

    fn call<'a>(&'a self, cx: &'a Context, output: &'a mut Output) -> BoxFuture<'a, Result<()>> {
        Box::pin(async {
            self.0.send(cx.clone())?;
            match cx.payload()? {
                "hang" => std::future::pending().await,
                "obey" => Err(cx.cancelled().await.into()),
                "finish when cancelled" => output.set(&cx.cancelled().await.to_string()),
                "ask" => output.set(&cx.last_result::<Json>().await?),
                "map" => cx.map([Subtask::new(1)]).await,
                "block" => output.set(&std::thread::sleep(Duration::from_secs(3))),
                "block until released" => output.set(&tokio::task::block_in_place(|| drop(BLOCKING.blocking_lock()))),
                "flood" => output.set(&(0..200).for_each(|_| cx.log(Level::Info, &"x".repeat(60_000)))),
                _ => Ok(()),
            }
        })
    }
}

pub struct Rig {
    pub listener: TcpListener,
    pub lease_ms: u64,
    pub worker: JoinHandle<Result<()>>,
    started: mpsc::UnboundedReceiver<Context>,
    stop: Option<oneshot::Sender<()>>,
}

impl Rig {
    pub async fn start(configure: impl FnOnce(Worker) -> Worker) -> Self {
        Self::start_after("", configure).await
    }

    /// The worker has `other_servers` before this one in its list.
    pub async fn start_after(other_servers: &str, configure: impl FnOnce(Worker) -> Worker) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let ((starts, started), (stop, stopped)) = (mpsc::unbounded_channel(), oneshot::channel());
        let worker = Worker::new(format!("{other_servers},http://{}", listener.local_addr().unwrap()), "key");
        let worker = configure(worker.handler("puppet", Puppet(starts)).cancel_grace(Duration::from_millis(300)));
        Self { listener, lease_ms: 600_000, worker: tokio::spawn(worker.run_until(stopped)), started, stop: Some(stop) }
    }

    pub async fn connected(configure: impl FnOnce(Worker) -> Worker) -> (Self, Peer) {
        let rig = Self::start(configure).await;
        let peer = rig.accept(0).await;
        (rig, peer)
    }

    pub async fn hello(&self) -> Peer {
        let (stream, _) = timeout(PATIENCE, self.listener.accept()).await.unwrap().unwrap();
        let socket = accept_async(stream).await.unwrap();
        let mut peer = Peer { socket, inbox: VecDeque::new(), hello: Hello::default(), seq: 0, frames: 0 };
        let ToServer::Hello(hello) = peer.next().await else { panic!("the first message is not a hello") };
        Peer { hello, ..peer }
    }

    pub async fn accept(&self, acked: u64) -> Peer {
        let mut peer = self.hello().await;
        peer.seq = acked;
        peer.send(ToWorker::Welcome { acked, lease_ms: self.lease_ms, now: SERVER_TIME }).await;
        peer.open(RUN, false).await;
        peer
    }

    pub async fn started(&mut self) -> Context {
        timeout(PATIENCE, self.started.recv()).await.unwrap().unwrap()
    }

    pub fn drain(&mut self) {
        self.stop.take().unwrap().send(()).unwrap();
    }
}

pub struct Peer {
    socket: WebSocketStream<TcpStream>,
    inbox: VecDeque<ToServer>,
    pub hello: Hello,
    /// Of the latest report.
    pub seq: u64,
    pub frames: u32,
}

pub fn tasks(first: u32, count: u32) -> TaskRange {
    TaskRange { run: RUN, first, count, attempt: 1 }
}

pub fn assignment(tasks: TaskRange, order: &str, prefetched: bool) -> ToWorker {
    let column = |entry: &str| [entry.as_bytes(), &[column::END]].concat().repeat(tasks.count as usize).into();
    let subtasks = Subtasks::from(["", "", &format!("{order:?}")].map(column));
    ToWorker::Assign(Assignment { tasks, generation: 0, prefetched, checkpoint: None, subtasks })
}

impl Peer {
    pub async fn send(&mut self, message: ToWorker) {
        self.send_together([message]).await;
    }

    pub async fn send_together(&mut self, messages: impl IntoIterator<Item = ToWorker>) {
        let mut frame = Vec::new();
        messages.into_iter().for_each(|message| encode(message, &mut frame));
        self.socket.send(tungstenite::Message::binary(frame)).await.unwrap();
    }

    pub async fn open(&mut self, run: RunId, hold: bool) {
        let context = serde_json::json!({
            "run": run, "job": "job", "handler": "puppet", "mode": "map", "params": null, "upstream": null,
            "workflow_params": null, "business_date": "2025-03-20", "scheduled_at": 0, "key_seed": "seed", "hold": hold,
        });
        self.send(ToWorker::Open(serde_json::from_str(&context.to_string()).unwrap())).await;
    }

    pub async fn assign(&mut self, task: u32, order: &str) {
        self.send(assignment(tasks(task, 1), order, false)).await;
    }

    /// The next message but a heartbeat, which it answers. It checks that reports are numbered without gaps.
    pub async fn next(&mut self) -> ToServer {
        timeout(PATIENCE, async {
            loop {
                match self.inbox.pop_front() {
                    Some(ToServer::Ping { sent, .. }) => {
                        self.send(ToWorker::Pong { sent, now: SERVER_TIME }).await;
                    }
                    Some(message) => return self.count(message),
                    None => {
                        self.inbox = decode(self.socket.next().await.unwrap().unwrap().into_data()).unwrap().into();
                        self.frames += 1;
                    }
                }
            }
        })
        .await
        .unwrap()
    }

    pub async fn until_closed(mut self) -> Vec<ToServer> {
        while let Some(Ok(tungstenite::Message::Binary(frame))) = timeout(PATIENCE, self.socket.next()).await.unwrap() {
            self.inbox.extend(decode(frame).unwrap());
        }
        self.inbox.into()
    }

    fn count(&mut self, message: ToServer) -> ToServer {
        if let ToServer::Report { seq, .. } = message {
            self.seq += 1;
            assert_eq!(seq, self.seq);
        }
        message
    }

    pub async fn report(&mut self) -> Report {
        loop {
            if let ToServer::Report { report, .. } = self.next().await {
                return report;
            }
        }
    }

    /// The next `count` outcomes, in task order, passing over other reports.
    pub async fn outcomes(&mut self, count: usize) -> Vec<(u32, AttemptState)> {
        let mut outcomes = Vec::new();
        while outcomes.len() < count {
            outcomes.extend(outcomes_in(&self.report().await));
        }
        outcomes.sort();
        outcomes
    }
}

pub fn outcomes_in(report: &Report) -> Vec<(u32, AttemptState)> {
    let Report::Outcomes { table, .. } = report else { return Vec::new() };
    table.rows::<OutcomeRecord>().map(|(outcome, _)| (outcome.task, outcome.state)).collect()
}
