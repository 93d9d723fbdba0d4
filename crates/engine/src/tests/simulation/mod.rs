//! The real engine among simulated workers, connections, clock and database, all driven by one seed.
//!
//! `FANFOLD_SEEDS=1234..1235 cargo test -p fanfold-engine simulation` repeats one seed.

mod checks;
mod worker;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use fanfold_model::{
    Control, JobConfig, Millis, Overlap, RunId, RunState, Save, Schedule, Selection, Span, SubtaskId, Throttle, Trigger,
};
use fanfold_protocol::{ToServer, column};
use fastrand::Rng;

use self::worker::{Arrival, SUBTASKS, Worker};
use super::{
    memory::Memory,
    rig::{JOB, LEASE, at, map_reduce},
};
use crate::{Delivery, Engine, Now, Outgoing};

const TICK: Millis = 60_000;
const OVERLAP_LIMIT: u32 = 2;
const STEPS_WITH_FAULTS: usize = 1500;

#[test]
fn nothing_is_lost_or_doubled_whatever_fails() {
    let seeds = std::env::var("FANFOLD_SEEDS").unwrap_or_else(|_| "0..300".to_owned());
    let (first, end) = seeds.split_once("..").unwrap();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| World::new(seed).play())) {
            println!("the simulation failed with FANFOLD_SEEDS={seed}..{}", seed + 1);
            resume_unwind(panic);
        }
    }
}

struct World {
    rng: Rng,
    now: Now,
    memory: Memory,
    engine: Engine,
    workers: Vec<Worker>,
    faults: bool,
    acknowledged: Vec<RunId>,
}

impl World {
    fn new(seed: u64) -> Self {
        let (mut rng, memory, now) =
            (Rng::with_seed(seed), Memory::default(), Now { wall: at("2025-03-20T12:00:00Z"), steady: 0 });
        let engine = Engine::load(memory.snapshot(), Span::from_millis(LEASE), now.wall, now, seed);
        let workers = (0..3).map(|_| Worker::new(&mut rng)).collect();
        Self { rng, now, memory, engine, workers, faults: false, acknowledged: Vec::new() }
    }

    fn play(mut self) {
        let config = JobConfig {
            schedule: Some(Schedule { every: Some(Span::from_millis(TICK)), ..Schedule::default() }),
            overlap: Overlap { limit: OVERLAP_LIMIT, ..Overlap::default() },
            retries: self.rng.u16(..3),
            run_retries: self.rng.u16(..2),
            run_retry_delay: Span::seconds(1),
            reduce_if_failed: self.rng.bool(),
            ..map_reduce()
        };
        self.turn(|engine, _| engine.save_job(JOB, config, None, Save::Create, &[]).unwrap());
        self.faults = true;
        (0..STEPS_WITH_FAULTS).for_each(|_| self.step());
        self.faults = false;

        self.turn(|engine, _| engine.enable_job(JOB, false).unwrap());
        self.run_out();
        for run in Vec::from_iter(self.memory.runs.keys().copied()) {
            self.control(run, Control::Retry(Selection::default()));
        }
        self.run_out();
        assert!(
            self.memory.runs.values().all(|run| run.state == RunState::Succeeded),
            "a repaired run did not succeed"
        );
        assert!(self.acknowledged.iter().all(|run| self.memory.runs.contains_key(run)), "an acknowledged run was lost");
    }

    fn step(&mut self) {
        let (which, now) = (self.rng.usize(..self.workers.len()), self.now.steady);
        let worker = &mut self.workers[which];
        match self.rng.u16(..1000) {
            0..300 => _ = worker.work(&mut self.rng, now, true),
            300..600 => _ = worker.receive(now),
            600..850 => _ = self.turn(|_, _| ()),
            850..920 => worker.keep_in_touch(now),
            roll @ 920..950 => self.pass(Millis::from(roll - 920) * 70),
            950..953 => self.pass(LEASE + 1),
            953..958 => worker.repeat_itself(),
            958..968 => self.disconnect(which),
            968..971 => {
                self.disconnect(which);
                self.workers[which] = Worker::new(&mut self.rng);
            }
            971..975 => {
                let run = self.turn(|engine, _| engine.trigger(JOB, Trigger::default(), None).unwrap());
                self.acknowledged.extend(run);
            }
            _ => self.meddle(),
        }
    }

    fn pass(&mut self, time: Millis) {
        self.now = Now { wall: self.now.wall + time, steady: self.now.steady + time };
    }

    fn disconnect(&mut self, which: usize) {
        let id = self.workers[which].connection.take().and_then(|connection| connection.id);
        // The server does not always notice.
        if let Some(id) = id.filter(|_| self.rng.bool()) {
            self.turn(|engine, _| engine.disconnected(id));
        }
    }

    fn meddle(&mut self) {
        let Some(&run) = self.rng.choice(self.memory.runs.keys()) else { return };
        let subtask = SubtaskId { run, number: self.rng.u32(1..=SUBTASKS) };
        let control = match self.rng.u8(..10) {
            0 => Control::Stop,
            1 => Control::Pause,
            2 | 3 => Control::Resume,
            4 => Control::Cancel(subtask),
            5 => Control::Skip { subtask, reason: "paid by hand".to_owned() },
            6 => Control::Throttle(Throttle { per_run: Some(4), per_worker: Some(2), per_second: Some(50.0) }),
            7 => Control::Retry(Selection { subtask: Some(subtask), ..Selection::default() }),
            _ => Control::Retry(Selection::default()),
        };
        self.control(run, control);
    }

    fn control(&mut self, run: RunId, control: Control) {
        self.turn(|engine, memory| {
            if !engine.has_run(run) {
                engine.recall(memory.stored_run(run));
            }
            engine.control(run, control, None, "admin").is_ok()
        });
    }

    /// Every run ends once faults stop.
    fn run_out(&mut self) {
        for run in Vec::from_iter(self.memory.runs.keys().copied()) {
            self.control(run, Control::Resume);
        }
        for _ in 0..5000 {
            if self.engine.live_runs() == 0 {
                return;
            }
            self.pass(200);
            for worker in &mut self.workers {
                worker.keep_in_touch(self.now.steady);
                while worker
                    .receive(self.now.steady)
                    .or_else(|| worker.work(&mut self.rng, self.now.steady, false))
                    .is_some()
                {}
            }
            self.turn(|_, _| ());
        }
        panic!("a run does not end");
    }

    /// One turn of the owner, with some of what workers have sent. Gives the command's value if it was acknowledged.
    fn turn<T>(&mut self, command: impl FnOnce(&mut Engine, &Memory) -> T) -> Option<T> {
        self.engine.begin(self.now);
        let value = command(&mut self.engine, &self.memory);
        self.take_messages();
        let turn = self.engine.finish();
        let fate = if self.faults { self.rng.u8(..100) } else { u8::MAX };
        let (is_written, is_acknowledged) = (fate != 0, fate > 1);
        if is_written {
            let changed = Vec::from_iter(turn.batch.runs.iter().map(|run| run.id));
            self.memory.write(turn.batch);
            for run in changed {
                checks::check_run(&self.memory, run);
                checks::check_small_run(&self.engine, &self.memory, run);
            }
            checks::check_job(&self.memory);
        }
        if !is_acknowledged {
            self.engine = Engine::load(
                self.memory.snapshot(),
                Span::from_millis(LEASE),
                self.now.wall,
                self.now,
                self.rng.u64(..),
            );
            self.workers.iter_mut().for_each(|worker| worker.connection = None);
            return None;
        }
        turn.messages.into_iter().for_each(|(worker, message)| self.send(worker, message));
        Some(value)
    }

    fn take_messages(&mut self) {
        for connection in self.workers.iter_mut().filter_map(|worker| worker.connection.as_mut()) {
            let count = connection.to_server.len();
            for message in connection.to_server.drain(..if self.faults { self.rng.usize(..=count) } else { count }) {
                match (message, connection.id) {
                    (ToServer::Hello(hello), _) => connection.id = Some(self.engine.hello(hello)),
                    (ToServer::Ready { held }, Some(id)) => self.engine.ready(id, &held),
                    (ToServer::Ping { sent, load }, Some(id)) => self.engine.ping(id, sent, load),
                    (ToServer::Report { seq, report }, Some(id)) => self.engine.report(id, seq, report),
                    (message, _) => panic!("a worker sent {message:?}"),
                }
            }
        }
    }

    fn send(&mut self, id: u32, message: Outgoing) {
        let is_it =
            |worker: &&mut Worker| worker.connection.as_ref().is_some_and(|connection| connection.id == Some(id));
        let Some(worker) = self.workers.iter_mut().find(is_it) else { return };
        let arrival = match message {
            Outgoing::Disconnect => return worker.connection = None,
            Outgoing::Message(message) => Arrival::Message(message),
            Outgoing::Assign(Delivery { assignment, content: None, .. }) => {
                Arrival::Tasks(assignment.tasks, vec!["null".to_owned()])
            }
            Outgoing::Assign(Delivery { assignment, content: Some((content, offset)), .. }) => {
                let payloads = column::entries(&self.memory.contents[&content].subtasks.payloads).skip(offset);
                Arrival::Tasks(
                    assignment.tasks,
                    payloads.map(|payload| String::from_utf8_lossy(payload).into_owned()).collect(),
                )
            }
        };
        worker.connection.as_mut().unwrap().to_worker.push_back(arrival);
    }
}
