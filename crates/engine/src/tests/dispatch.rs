use fanfold_model::{AttemptState, Control, JobConfig, Load, Mode, OnWorkerLost, ROOT, Routing, Throttle, WaitReason};
use fanfold_protocol::{Report, TaskRange};

use super::rig::{JOB, Rig, map_reduce, outcome_report};

fn quickly(rig: &mut Rig, (worker, task): (u32, TaskRange)) {
    rig.report(worker, outcome_report(task, AttemptState::Succeeded, 5, "1"));
}

#[test]
fn slow_subtasks_fill_the_slots_evenly_and_no_more() {
    let mut rig = Rig::with_job(map_reduce());
    let workers = [rig.connect(10), rig.connect(10)];
    rig.fan_out(200);
    let first = rig.take();
    assert_eq!(workers.map(|worker| first.iter().filter(|held| held.0 == worker).count()), [10, 10]);
    rig.succeed(first[0]);
    assert_eq!(rig.take_only(21).0, first[0].0);
}

#[test]
fn short_subtasks_are_sent_ahead_until_some_come_back() {
    let mut rig = Rig::with_job(map_reduce());
    let worker = rig.connect(1);
    rig.fan_out(100_000);
    let first = rig.take_only(1);
    quickly(&mut rig, first);
    let ahead = rig.take();
    assert!((1000..=8192).contains(&ahead.len()), "{} were sent ahead", ahead.len());

    rig.report(worker, Report::HandBack { tasks: ahead[1..].iter().map(|held| held.1).collect() });
    assert_eq!(rig.take(), []);
}

#[test]
fn a_small_job_gets_the_next_slot_that_a_huge_run_frees() {
    for short in [false, true] {
        let mut rig = Rig::with_job(map_reduce());
        rig.save("small", JobConfig::new(Mode::Single, "work"));
        rig.connect(1);
        rig.fan_out(100_000);
        let mut held = rig.take_only(1);
        if short {
            quickly(&mut rig, held);
            held = rig.take()[0];
        }
        let small = rig.trigger("small");
        quickly(&mut rig, held);
        assert_eq!(rig.take_only(ROOT).1.run, small);
    }
}

#[test]
fn runs_share_slots_by_priority() {
    let mut rig = Rig::with_job(JobConfig { priority: 2, ..map_reduce() });
    rig.save("urgent", JobConfig { priority: 8, ..map_reduce() });
    let runs = [rig.trigger(JOB), rig.trigger("urgent")];
    rig.connect(10);
    let roots = rig.take();
    roots.iter().for_each(|root| rig.map(*root, 1000));
    let mut held = std::collections::VecDeque::from(roots);
    for _ in 0..50 {
        rig.succeed(held.pop_front().unwrap());
        held.extend(rig.take());
    }
    assert_eq!(runs.map(|run| rig.run(run).detail.counts.running), [2, 8]);
}

#[test]
fn a_rate_holds_over_time_and_can_be_lifted() {
    let throttle = Throttle { per_second: Some(20.0), ..Throttle::default() };
    let mut rig = Rig::with_job(JobConfig { throttle, ..map_reduce() });
    rig.connect(1000);
    let run = rig.fan_out(1000);
    rig.wait("10s");
    assert_eq!(rig.take().len(), 201);
    rig.control(run, Control::Throttle(Throttle::default()));
    assert_eq!(rig.take().len(), 799);
}

#[test]
fn the_first_worker_to_report_does_not_get_all_the_short_subtasks() {
    let mut rig = Rig::with_job(map_reduce());
    rig.connect(1);
    rig.connect(1);
    rig.fan_out(2001);
    let first = rig.take()[0];
    quickly(&mut rig, first);
    assert_eq!(rig.take().len(), 1000);
}

#[test]
fn a_waiting_share_starts_on_a_drained_worker_and_fails_with_a_lost_one() {
    let mut rig = Rig::with_job(JobConfig::new(Mode::Broadcast, "work"));
    let held = JobConfig { on_worker_lost: OnWorkerLost::Hold, ..JobConfig::new(Mode::Single, "work") };
    let busy = ["drained", "lost"].map(|job| {
        rig.save(job, held.clone());
        rig.connect(1);
        rig.trigger(job);
        rig.take_only(ROOT)
    });
    rig.connect(1);
    let run = rig.fan_out(0);
    let share = rig.take_only(3);
    rig.succeed(share);

    rig.turn(|engine| engine.drain(&busy[0].0.to_string(), true)).unwrap();
    rig.succeed(busy[0]);
    let share = rig.take_only(1);
    rig.succeed(share);
    rig.alive.remove(&busy[1].0);
    rig.wait("30s");
    assert_eq!((rig.run(run).detail.counts.succeeded, rig.run(run).detail.counts.failed), (2, 1));
}

#[test]
fn a_worker_above_a_threshold_gets_the_run_once_its_load_falls() {
    let routing = Routing { max_memory: Some(80), ..Routing::default() };
    let mut rig = Rig::with_job(JobConfig { routing, ..JobConfig::new(Mode::Single, "work") });
    let worker = rig.connect(4);
    let with_memory =
        |rig: &mut Rig, memory| rig.turn(|engine| engine.ping(worker, 0, Load { memory, ..Load::default() }));
    with_memory(&mut rig, 81);
    let run = rig.trigger(JOB);
    with_memory(&mut rig, 95);
    assert_eq!(rig.take(), []);
    assert_eq!(rig.engine.waiting_for(run).unwrap().reason, WaitReason::NoEligibleWorker);
    with_memory(&mut rig, 80);
    assert_eq!(rig.take_only(ROOT).1.run, run);
}

#[test]
fn a_turn_waits_only_for_the_last_outcomes_of_quick_subtasks() {
    for (micros, slots, waits) in [(5, 10, true), (1_000_000, 10, false), (5, 1, false)] {
        let mut rig = Rig::with_job(map_reduce());
        rig.connect(slots);
        rig.fan_out(3);
        let (worker, task) = rig.take()[0];
        let awaits = rig.turn(|engine| {
            engine.report(worker, u64::MAX, outcome_report(task, AttemptState::Succeeded, micros, "1"));
            engine.awaits_only_last_outcomes()
        });
        assert_eq!(awaits, waits, "{micros} µs on {slots} slots");
    }
}

#[test]
fn a_small_runs_outcomes_are_at_hand_unless_some_came_before_a_restart() {
    for restarts in [false, true] {
        let mut rig = Rig::with_job(map_reduce());
        let worker = rig.connect(10);
        let run = rig.fan_out(2);
        let held = rig.take();
        rig.succeed(held[0]);
        if restarts {
            rig.restart_after("0s");
        }
        rig.report(worker, outcome_report(held[1].1, AttemptState::Succeeded, 5, "2"));
        assert_eq!(rig.run(run).detail.counts.succeeded, 2);
        let results = rig.engine.small_run(run).map(|(_, attempts)| attempts.texts.to_vec());
        assert_eq!(results, (!restarts).then(|| b"1\xFF2\xFF".to_vec()));
    }
}
