//! One task for each application owns its engine. This is the way in.

mod life;
mod links;
mod turns;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use fanfold_engine::Engine;
use fanfold_model::{AppId, Load, Problem, RunId, WorkerId};
use fanfold_protocol::{FRAME_BYTES, Hello, ToServer};
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot};
use tokio_util::sync::CancellationToken;

pub use self::links::{Link, LinkId};
use crate::{Result, Shared, watchers::Watchers};

const WAITING_COMMANDS: usize = 4096;

type Read = Box<dyn FnOnce(&Engine) + Send>;
/// Called once the turn is on disk, and dropped if it is not.
type Reply = Box<dyn FnOnce(&Engine) + Send>;
type Change = Box<dyn FnOnce(&mut Engine) -> Reply + Send>;

enum Command {
    /// The run, if one is named, is read back into the engine first.
    Change(Option<RunId>, Change),
    /// The part is read in the turn that saves it, so it cannot be saved a second time over a later edit.
    TakeFile(Reply),
    Hello(Box<Hello>, Link, oneshot::Sender<WorkerId>),
    Ping(LinkId, u64, Load),
}

/// What a worker's connection brought, in order. `None` is its end.
struct Incoming {
    link: LinkId,
    messages: Option<Vec<ToServer>>,
    room: Option<OwnedSemaphorePermit>,
}

#[derive(Default)]
struct Status {
    cannot_load: AtomicBool,
    /// Why the last turn or load failed.
    trouble: Mutex<Option<Problem>>,
    /// Asks the owner to stop after its turn, and to stop at once.
    leave: CancellationToken,
    abort: CancellationToken,
    /// Whether it stopped between two turns, so that what it has not answered, it has not done.
    has_left: AtomicBool,
    ended: CancellationToken,
}

pub struct Owner {
    reads: mpsc::UnboundedSender<Read>,
    commands: mpsc::Sender<Command>,
    incoming: mpsc::UnboundedSender<Incoming>,
    /// In bytes. When it is used up, sockets are no longer read, and so workers slow down.
    incoming_room: Arc<Semaphore>,
    status: Arc<Status>,
    watchers: Arc<Watchers>,
}

impl Owner {
    /// In a cluster it serves for as long as the database says that `member` owns the application.
    pub fn spawn(shared: &Arc<Shared>, app: AppId, member: Option<String>) -> Self {
        let (reads, read_queue) = mpsc::unbounded_channel();
        let (commands, command_queue) = mpsc::channel(WAITING_COMMANDS);
        let (incoming, incoming_queue) = mpsc::unbounded_channel();
        let status = Arc::new(Status { leave: shared.stopping.child_token(), ..Status::default() });
        let inbox = life::Inbox { reads: read_queue, commands: command_queue, incoming: incoming_queue };
        shared.tasks.spawn(life::own(shared.clone(), app, member, inbox, status.clone()));
        Self {
            reads,
            commands,
            incoming,
            incoming_room: Arc::new(Semaphore::new(FRAME_BYTES)),
            status,
            watchers: shared.watchers.clone(),
        }
    }

    pub fn is_serving(&self) -> bool {
        !self.status.cannot_load.load(Ordering::Relaxed)
    }

    pub fn has_ended(&self) -> bool {
        self.status.ended.is_cancelled() || self.status.abort.is_cancelled()
    }

    pub fn has_left(&self) -> bool {
        self.status.has_left.load(Ordering::Acquire)
    }

    /// Returns once the owner has finished its turn and stopped.
    pub async fn leave(&self) {
        self.status.leave.cancel();
        self.status.ended.cancelled().await;
    }

    pub fn abort(&self) {
        self.status.abort.cancel();
    }

    fn trouble(&self) -> Problem {
        self.status.trouble.lock().clone().filter(|_| !self.has_ended()).unwrap_or_else(crate::stopping)
    }

    /// Returns when `run` has ended or `wait` is over.
    pub async fn await_end(&self, run: RunId, wait: Duration) -> Result<()> {
        let mut changes = self.watchers.watch(Some(run));
        let ended = async {
            // While the owner is in trouble the run cannot end, so the wait goes on.
            if self.read(move |engine| engine.has_run(run)).await != Ok(false) {
                while changes.changed().await.is_ok() && !*changes.borrow() {}
            }
        };
        self.status
            .ended
            .run_until_cancelled(tokio::time::timeout(wait, ended))
            .await
            .map(drop)
            .ok_or_else(crate::stopping)
    }

    /// Looks at the engine between turns, when all that it holds is on disk.
    pub async fn read<T: Send + 'static>(&self, look: impl FnOnce(&Engine) -> T + Send + 'static) -> Result<T> {
        let (answer, answered) = oneshot::channel();
        let _ = self.reads.send(Box::new(move |engine| drop(answer.send(look(engine)))));
        answered.await.map_err(|_| self.trouble())
    }

    /// Returns once the change is on disk. It goes through even if the caller hangs up.
    /// The `run`, if one is given, is in the engine even if it has ended.
    pub async fn apply<T: Send + 'static>(
        &self,
        run: Option<RunId>,
        change: impl FnOnce(&mut Engine) -> T + Send + 'static,
    ) -> Result<T> {
        self.apply_and_look(run, change, |_, value| value).await
    }

    /// [Applies](Self::apply) a change, and looks at the engine as the same turn leaves it.
    pub async fn apply_and_look<T: Send + 'static, Seen: Send + 'static>(
        &self,
        run: Option<RunId>,
        change: impl FnOnce(&mut Engine) -> T + Send + 'static,
        look: fn(&Engine, T) -> Seen,
    ) -> Result<Seen> {
        let (answer, answered) = oneshot::channel();
        let change: Change = Box::new(move |engine| {
            let value = change(engine);
            Box::new(move |engine| drop(answer.send(look(engine, value))))
        });
        let _ = self.commands.send(Command::Change(run, change)).await;
        answered.await.map_err(|_| self.trouble())
    }

    pub async fn take_file(&self) -> Result<()> {
        let (answer, answered) = oneshot::channel();
        let _ = self.commands.send(Command::TakeFile(Box::new(move |_| answer.send(()).unwrap_or_default()))).await;
        answered.await.map_err(|_| self.trouble())
    }

    pub async fn hello(&self, hello: Hello, link: Link) -> Result<LinkId> {
        let (number, (answer, answered)) = (link.number, oneshot::channel());
        let _ = self.commands.send(Command::Hello(Box::new(hello), link, answer)).await;
        Ok(LinkId { worker: answered.await.map_err(|_| self.trouble())?, number })
    }

    /// Heartbeats go with the commands, ahead of the reports that are waiting.
    pub async fn ping(&self, link: LinkId, sent: u64, load: Load) {
        let _ = self.commands.send(Command::Ping(link, sent, load)).await;
    }

    pub async fn pass_on(&self, link: LinkId, messages: Vec<ToServer>, bytes: usize) {
        let room = self.incoming_room.clone().acquire_many_owned(bytes.min(FRAME_BYTES) as u32).await.ok();
        let _ = self.incoming.send(Incoming { link, messages: Some(messages), room });
    }

    pub fn closed(&self, link: LinkId) {
        let _ = self.incoming.send(Incoming { link, messages: None, room: None });
    }
}
