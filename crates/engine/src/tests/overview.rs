use fanfold_model::{
    AttemptState, Control, JobConfig, Mode, Overlap, OverlapPolicy, ROOT, RunId, Schedule, Selection, Totals,
};

use super::rig::{JOB, Rig, map_reduce};

/// Each concern as its trouble, its name and its count.
fn attention(rig: &Rig) -> String {
    let concerns = rig.engine.overview("shop", rig.now.wall).attention.into_iter();
    Vec::from_iter(concerns.map(|it| format!("{} {} {}", it.trouble, it.name.unwrap_or(it.app), it.count))).join(", ")
}

fn single() -> JobConfig {
    let overlap = Overlap { policy: OverlapPolicy::Queue, ..Overlap::default() };
    JobConfig { overlap, ..JobConfig::new(Mode::Single, "work") }
}

fn staffed(config: JobConfig) -> Rig {
    let mut rig = Rig::with_job(config);
    rig.connect(4);
    rig
}

fn end_root(rig: &mut Rig, state: AttemptState) {
    let root = rig.take_only(ROOT);
    rig.end(root, state, "1");
}

fn run_to(rig: &mut Rig, state: AttemptState) -> RunId {
    let run = rig.trigger(JOB);
    end_root(rig, state);
    run
}

#[test]
fn a_job_is_failing_until_its_latest_failure_is_made_good() {
    let mut rig = staffed(single());
    let [older, latest] = [(); 2].map(|()| run_to(&mut rig, AttemptState::Failed));
    rig.restart_after("1s");
    assert_eq!(attention(&rig), "failed job 2");

    rig.connect(4);
    rig.control(older, Control::Retry(Selection::default()));
    end_root(&mut rig, AttemptState::Succeeded);
    assert_eq!(attention(&rig), "failed job 2");

    rig.control(latest, Control::Retry(Selection::default()));
    assert_eq!(attention(&rig), "");
    end_root(&mut rig, AttemptState::Failed);
    assert_eq!(attention(&rig), "failed job 2");

    rig.control(latest, Control::MarkSucceeded { reason: "paid by hand".to_owned(), result: None });
    assert_eq!(attention(&rig), "");
    assert_eq!(rig.memory.totals, Totals { succeeded: 2, ..Totals::default() });
}

#[test]
fn an_old_run_that_fails_again_after_a_newer_success_is_no_news() {
    let mut rig = staffed(single());
    let old = run_to(&mut rig, AttemptState::Failed);
    run_to(&mut rig, AttemptState::Succeeded);
    rig.restart_after("1s");
    rig.connect(4);
    rig.control(old, Control::Retry(Selection::default()));
    end_root(&mut rig, AttemptState::Failed);
    assert_eq!(attention(&rig), "");
}

#[test]
fn a_failure_goes_with_a_success_with_its_run_and_with_its_job() {
    let mut rig = staffed(single());
    run_to(&mut rig, AttemptState::Failed);
    run_to(&mut rig, AttemptState::Succeeded);
    assert_eq!(attention(&rig), "");
    let failed = run_to(&mut rig, AttemptState::Failed);
    assert_eq!(attention(&rig), "failed job 1");
    rig.turn(|engine| engine.forget(vec![failed]));
    assert_eq!(attention(&rig), "");
    run_to(&mut rig, AttemptState::Failed);
    rig.turn(|engine| engine.delete_job(JOB)).unwrap();
    assert_eq!(attention(&rig), "");
}

#[test]
fn a_queue_is_late_after_a_minute_and_a_silent_run_stuck_after_thirty() {
    let mut rig = staffed(single());
    let [first, ..] = [(); 3].map(|()| rig.trigger(JOB));
    rig.wait("59s");
    assert_eq!(attention(&rig), "");
    rig.wait("2s");
    assert_eq!(attention(&rig), "late job 2");
    rig.wait("30m");
    assert_eq!(attention(&rig), "stuck job 1, late job 2");
    rig.control(first, Control::Pause);
    assert_eq!(attention(&rig), "late job 2, waiting job 1");
}

#[test]
fn a_lost_worker_is_shown_until_its_name_is_back_or_an_hour_is_over() {
    let mut rig = staffed(map_reduce());
    rig.fan_out(2);
    rig.alive.clear();
    rig.wait("31s");
    assert_eq!(attention(&rig), "stuck job 1, lost_worker worker#1 1");
    rig.connect(4);
    assert_eq!(attention(&rig), "");
    rig.wait("1s");
    rig.alive.clear();
    rig.wait("61m");
    assert_eq!(attention(&rig), "stuck job 1");
}

#[test]
fn jobs_that_lack_the_same_worker_are_one_concern() {
    let mut rig = Rig::with_job(single());
    for name in ["a", "b", "c"] {
        rig.save(name, JobConfig::new(Mode::Single, "absent"));
    }
    assert_eq!(attention(&rig), "unserved shop 4");
    rig.connect(1);
    assert_eq!(attention(&rig), "unserved a 3");
    rig.turn(|engine| engine.enable_job("a", false)).unwrap();
    assert_eq!(attention(&rig), "unserved b 2");
}

#[test]
fn the_lists_are_bounded_and_say_what_they_leave_out() {
    let mut rig = staffed(single());
    for minute in (1..=25).rev() {
        let schedule = Some(Schedule { cron: Some(format!("{minute} * * * *")), ..Schedule::default() });
        rig.save(&minute.to_string(), JobConfig { schedule, ..single() });
        rig.trigger(&minute.to_string());
        end_root(&mut rig, AttemptState::Failed);
    }
    let overview = rig.engine.overview("shop", rig.now.wall);
    assert_eq!((overview.attention.len(), overview.unlisted, overview.jobs), (20, 5, 26));
    assert_eq!(overview.attention[0].name.as_deref(), Some("1"));
    assert_eq!(String::from_iter(overview.next.into_iter().map(|next| next.name)), "12345678");
}
