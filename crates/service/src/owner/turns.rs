//! The owner's loop: take what is waiting, apply it, commit, and only then send.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use fanfold_engine::{Batch, Engine, Now};
use fanfold_model::{AppId, Millis, RunId, RunState};
use fanfold_protocol::ToServer;
use fanfold_store::StoreError;
use tokio_util::sync::CancellationToken;

use super::{Command, Incoming, Reply, life::Inbox, links::Links};
use crate::{Result, Shared, alerts::answer_inquiry, metrics::OwnerMetrics, workflows::run_errand};

/// Bound a turn, so that nothing waits long for the next.
const COMMANDS_PER_TURN: usize = 1024;
const BYTES_PER_TURN: usize = 8 << 20;
const TIME_PER_TURN: Duration = Duration::from_millis(10);
/// In a crowded second, workers' reports wait this long for all its runs to start.
const TICKS_GO_FIRST: Millis = 150;
const LAST_OUTCOMES_WITHIN: Duration = Duration::from_millis(1);
/// The wall clock may jump during a longer sleep.
const LONGEST_SLEEP: Millis = 1000;

pub(super) fn now(shared: &Shared, clock: Instant) -> Now {
    Now { wall: shared.clock.now(), steady: clock.elapsed().as_millis() as Millis }
}

pub(super) struct Serving<'a> {
    shared: &'a Arc<Shared>,
    app: AppId,
    epoch: Option<i64>,
    engine: Engine,
    clock: Instant,
    links: Links,
    metrics: Option<OwnerMetrics>,
    replies: &'a mut Vec<Reply>,
    connections_changed: bool,
    /// Whether the last turn left ticks for this one.
    was_crowded: bool,
}

impl<'a> Serving<'a> {
    pub fn new(
        shared: &'a Arc<Shared>,
        app: AppId,
        epoch: Option<i64>,
        engine: Engine,
        clock: Instant,
        replies: &'a mut Vec<Reply>,
    ) -> Self {
        Self {
            shared,
            app,
            epoch,
            engine,
            clock,
            links: Links::default(),
            metrics: shared.apps.get(app).map(|app| shared.metrics.of_owner(&app.stored.path)),
            replies,
            connections_changed: false,
            was_crowded: false,
        }
    }

    /// Returns without an error only when it is asked to `leave`.
    pub async fn serve(mut self, inbox: &mut Inbox, leave: &CancellationToken) -> Result<()> {
        let (mut command, mut incoming) = (Some(Command::TakeFile(Box::new(|_| ()))), None);
        loop {
            while let Ok(read) = inbox.reads.try_recv() {
                read(&self.engine);
            }
            self.turn(inbox, command.take(), incoming.take()).await?;
            let patience = self.engine.patience(now(self.shared, self.clock)).min(LONGEST_SLEEP).unsigned_abs();
            if patience == 0 {
                tokio::task::yield_now().await;
            }
            let mut timer = std::pin::pin!(tokio::time::sleep(Duration::from_millis(patience)));
            while patience > 0 && command.is_none() && incoming.is_none() {
                tokio::select! {
                    biased;
                    () = leave.cancelled() => break,
                    next @ Some(_) = inbox.commands.recv() => command = next,
                    next @ Some(_) = inbox.incoming.recv() => incoming = next,
                    () = &mut timer => break,
                    Some(read) = inbox.reads.recv() => read(&self.engine),
                }
            }
            if command.is_none() && leave.is_cancelled() {
                return Ok(());
            }
        }
    }

    async fn turn(
        &mut self,
        inbox: &mut Inbox,
        mut command: Option<Command>,
        mut incoming: Option<Incoming>,
    ) -> Result<()> {
        let began = Instant::now();
        self.engine.begin(now(self.shared, self.clock));
        for _ in 0..COMMANDS_PER_TURN {
            let Some(next) = command.take().or_else(|| inbox.commands.try_recv().ok()) else { break };
            self.obey(next).await?;
        }
        let mut bytes = 0;
        let is_crowded = self.engine.tick_backlog().is_some_and(|overdue| overdue < TICKS_GO_FIRST);
        let ticks_go_first = std::mem::replace(&mut self.was_crowded, is_crowded) || is_crowded;
        while let Some(next) = incoming.take().or_else(|| (!ticks_go_first).then(|| inbox.incoming.try_recv().ok())?) {
            bytes += next.room.as_ref().map_or(0, |room| room.num_permits());
            self.receive(next);
            if bytes >= BYTES_PER_TURN || began.elapsed() >= TIME_PER_TURN {
                break;
            }
        }

        self.gather_last_outcomes(inbox).await;

        let turn = self.engine.finish();
        if !turn.batch.is_empty() {
            let committing = Instant::now();
            self.shared.store.commit(self.app, self.epoch, &turn.batch).await?;
            if let Some(metrics) = &self.metrics {
                metrics.committed(&turn.tally, committing.elapsed(), self.shared.clock.now());
            }
        }
        self.shared.check_lease()?;

        for (worker, message) in turn.messages {
            self.links.send(worker, message);
        }
        self.replies.drain(..).for_each(|reply| reply(&self.engine));
        for errand in turn.errands {
            self.shared.tasks.spawn(run_errand(self.shared.clone(), errand));
        }
        for inquiry in turn.inquiries {
            self.shared.tasks.spawn(answer_inquiry(self.shared.clone(), self.app, inquiry));
        }
        self.announce(&turn.batch);
        Ok(())
    }

    /// The last outcomes of quick subtasks arrive within moments of each other, and none should wait for the commit of
    /// the one before. Nothing else is held up, since nothing can start before they are in.
    async fn gather_last_outcomes(&mut self, inbox: &mut Inbox) {
        let began = Instant::now();
        while self.replies.is_empty()
            && self.engine.awaits_only_last_outcomes()
            && let Some(left) = LAST_OUTCOMES_WITHIN.checked_sub(began.elapsed())
            && let Ok(Some(next)) = tokio::time::timeout(left, inbox.incoming.recv()).await
        {
            self.receive(next);
        }
    }

    async fn obey(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Change(run, change) => {
                if let Some(run) = run {
                    self.recall(run).await?;
                }
                self.replies.push(change(&mut self.engine));
            }
            Command::TakeFile(reply) => {
                self.take_file().await?;
                self.replies.push(reply);
            }
            Command::Hello(hello, link, answer) => {
                let worker = self.engine.hello(*hello);
                self.links.insert(worker, link);
                self.connections_changed = true;
                self.replies.push(Box::new(move |_| answer.send(worker).unwrap_or_default()));
            }
            Command::Ping(link, sent, load) if self.links.is_current(link) => self.engine.ping(link.worker, sent, load),
            Command::Ping(..) => {}
        }
        Ok(())
    }

    async fn take_file(&mut self) -> Result<()> {
        let (store, app) = (&self.shared.store, self.shared.apps.get(self.app));
        let Some((part, app)) = store.file_part(self.app).await?.zip(app) else { return Ok(()) };
        let calendars = store.calendars(&app.stored.path.namespace).await?;
        let (rules, marks) = store.rules_and_marks(self.app).await?;
        self.engine.take_file(part, calendars.into_iter().map(|stored| (stored.name, stored.calendar)).collect());
        self.engine.set_alert_rules(rules, marks);
        Ok(())
    }

    /// A run that the engine does not have has not changed in this turn, so the database is right about it.
    async fn recall(&mut self, id: RunId) -> Result<()> {
        if self.engine.has_run(id) || self.engine.is_forgetting(id) {
            return Ok(());
        }
        let Some(record) = self.shared.store.run(id).await? else { return Ok(()) };
        match self.shared.store.stored_run(record).await {
            Ok(run) => self.engine.recall(run),
            Err(error @ StoreError::Damaged { .. }) => tracing::error!(run = %id, %error, "the run cannot be reopened"),
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    fn receive(&mut self, Incoming { link, messages, .. }: Incoming) {
        if !self.links.is_current(link) {
            return;
        }
        let Some(messages) = messages else {
            self.links.remove(link.worker);
            self.connections_changed = true;
            return self.engine.disconnected(link.worker);
        };
        for message in messages {
            match message {
                ToServer::Ready { held } => self.engine.ready(link.worker, &held),
                ToServer::Report { seq, report } => self.engine.report(link.worker, seq, report),
                ToServer::Hello(_) | ToServer::Ping { .. } | ToServer::Ask { .. } => {}
            }
        }
    }

    /// Passes a committed batch on to those who follow the database.
    fn announce(&mut self, batch: &Batch) {
        if std::mem::take(&mut self.connections_changed) || !batch.is_empty() {
            self.shared.watchers.tell(&batch.runs);
        }
        self.shared.indexer.note(self.app, batch);
        if !batch.alerts.is_empty() {
            self.shared.outlets.wake.notify_one();
        }
        let succeeded = batch.runs.iter().filter(|run| run.state == RunState::Succeeded).map(|run| &run.job);
        for job in succeeded.chain(batch.jobs.iter().map(|job| &job.version.job)) {
            if let Ok(record) = self.engine.job(job) {
                self.shared.pruning.note(
                    (self.app, job.clone()),
                    record.version.config.keep_successes,
                    self.shared.retention.count,
                );
            }
        }
    }
}
