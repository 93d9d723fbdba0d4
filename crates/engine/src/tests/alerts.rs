use fanfold_model::{
    AlertKind::{self, *},
    AlertRule, AttemptState, Control, Deadline, JobConfig, Misfire, MisfirePolicy, Mode, ROOT, RunId, Schedule,
    Selection, Span,
};

use super::rig::{JOB, Rig, at};
use crate::{DeadlineInquiry, Inquiry, OwedSuccess, RuleRecord};

fn single() -> JobConfig {
    JobConfig::new(Mode::Single, "work")
}

fn daily(cron: &str) -> JobConfig {
    let schedule = Some(Schedule { cron: Some(cron.to_owned()), ..Schedule::default() });
    JobConfig { schedule, misfire: Misfire { policy: MisfirePolicy::Skip, ..Misfire::default() }, ..single() }
}

impl Rig {
    fn watched(config: JobConfig, rule: AlertRule) -> Self {
        let mut rig = Self::with_job(config);
        let rule = AlertRule { recovered: true, ..rule };
        let rules = vec![RuleRecord { namespace: "".into(), name: "rule".into(), rule, saved_at: rig.now.wall }];
        rig.memory.rules.clone_from(&rules);
        rig.turn(|engine| engine.set_alert_rules(rules, Vec::new()));
        rig
    }

    /// Those since the last call.
    fn raised(&mut self) -> Vec<AlertKind> {
        self.memory.alerts.drain(..).map(|alert| alert.kind).collect()
    }

    fn end_a_run(&mut self, state: AttemptState) -> RunId {
        let run = self.trigger(JOB);
        let root = self.take_only(ROOT);
        self.end(root, state, "1");
        run
    }

    fn retry_to(&mut self, run: RunId, state: AttemptState) {
        self.control(run, Control::Retry(Selection::default()));
        let root = self.take_only(ROOT);
        self.end(root, state, "1");
    }

    /// Says of each inquiry since the last call that its job is late.
    fn answer_late(&mut self) -> Vec<DeadlineInquiry> {
        let inquiries = std::mem::take(&mut self.inquiries);
        let answer = |inquiry| {
            let Inquiry::Deadline(inquiry) = inquiry else { panic!("not about a deadline") };
            self.turn(|engine| engine.answer_deadline(&inquiry, &[JOB.into()]));
            inquiry
        };
        inquiries.into_iter().map(answer).collect()
    }
}

#[test]
fn a_row_of_failures_is_told_once_and_counted_across_a_restart() {
    let mut rig = Rig::watched(single(), AlertRule { failed_in_a_row: Some(3), ..AlertRule::default() });
    rig.connect(1);
    for state in [AttemptState::Failed, AttemptState::Succeeded, AttemptState::Failed, AttemptState::Failed] {
        rig.end_a_run(state);
    }
    rig.restart_after("1s");
    rig.connect(1);
    assert_eq!(rig.raised(), []);
    for state in [AttemptState::Failed, AttemptState::Failed, AttemptState::Succeeded, AttemptState::Succeeded] {
        rig.end_a_run(state);
    }
    assert_eq!(rig.raised(), [FailedInARow, Recovered]);
}

#[test]
fn a_run_counts_once_in_a_row_and_only_the_newest_failures_repair_is_a_recovery() {
    let mut rig = Rig::watched(single(), AlertRule { failed_in_a_row: Some(2), ..AlertRule::default() });
    rig.connect(1);
    let older = rig.end_a_run(AttemptState::Failed);
    rig.retry_to(older, AttemptState::Failed);
    assert_eq!(rig.raised(), []);
    let newest = rig.end_a_run(AttemptState::Failed);
    rig.retry_to(older, AttemptState::Succeeded);
    assert_eq!(rig.raised(), [FailedInARow]);
    rig.retry_to(newest, AttemptState::Succeeded);
    assert_eq!(rig.raised(), [Recovered]);
}

#[test]
fn successes_write_nothing_and_an_automatic_retry_is_no_failure_yet() {
    let config = JobConfig { run_retries: 1, run_retry_delay: Span::ZERO, ..single() };
    let mut rig = Rig::watched(config, AlertRule { failed: true, failed_in_a_row: Some(2), ..AlertRule::default() });
    rig.connect(1);
    rig.end_a_run(AttemptState::Succeeded);
    rig.end_a_run(AttemptState::Failed);
    rig.wait("1s");
    assert!(rig.memory.marks.is_empty() && rig.raised().is_empty());
    let root = rig.take_only(ROOT);
    rig.end(root, AttemptState::Failed, "no");
    assert_eq!(rig.raised(), [Failed]);
}

#[test]
fn a_long_run_is_told_once_whatever_restarts_and_then_times_out() {
    let config = JobConfig { run_timeout: Some(Span::hours(1)), ..single() };
    let rule = AlertRule { running_longer_than: Some(Span::seconds(600)), timed_out: true, ..AlertRule::default() };
    let mut rig = Rig::watched(config, rule);
    rig.trigger(JOB);
    rig.wait("9m 59s");
    assert_eq!(rig.raised(), []);
    rig.restart_after("1m");
    assert_eq!(rig.raised(), [RunningTooLong]);
    rig.restart_after("1m");
    rig.wait("1h");
    assert_eq!(rig.raised(), [TimedOut]);
}

#[test]
fn missed_ticks_are_told() {
    let mut rig = Rig::watched(daily("0 13 * * *"), AlertRule { missed: true, ..AlertRule::default() });
    rig.restart_after("2d");
    assert_eq!(rig.raised(), [Missed, Missed]);
}

#[test]
fn a_lack_of_workers_is_told_once_for_the_application_and_then_for_the_job_that_waits() {
    let mut rig = Rig::watched(single(), AlertRule { no_worker_for: Some(Span::seconds(60)), ..AlertRule::default() });
    rig.save("other", JobConfig::new(Mode::Single, "unknown"));
    rig.trigger("other");
    rig.wait("59s");
    assert_eq!(rig.raised(), []);
    rig.wait("2s");
    rig.restart_after("1s");
    rig.wait("5m");
    rig.connect(1);
    rig.wait("5m");
    let raised = Vec::from_iter(rig.memory.alerts.iter().map(|alert| (alert.kind, &*alert.job)));
    assert_eq!(raised, [(NoWorker, ""), (Recovered, ""), (NoWorker, "other")]);
}

#[test]
fn a_deadline_asks_about_the_jobs_that_were_due_until_it_is_answered() {
    let deadline = Deadline {
        time: "6:30".to_owned(),
        since: Some("22:00".to_owned()),
        timezone: Some("Asia/Shanghai".to_owned()),
        calendar: None,
    };
    let mut rig =
        Rig::watched(daily("0 15 * * *"), AlertRule { not_succeeded_by: Some(deadline), ..AlertRule::default() });
    rig.save("later", daily("0 23 * * *"));
    rig.save("manual", single());
    rig.restart_after("10h 29m 59s");
    assert!(rig.inquiries.is_empty());
    rig.wait("5s");
    rig.restart_after("1s");
    let inquiries = rig.answer_late();
    assert_eq!(inquiries.len(), 2);
    for inquiry in inquiries {
        assert_eq!(inquiry.jobs, [OwedSuccess { job: JOB.into(), date: "2025-03-20".parse().ok(), is_pruned: false }]);
        assert_eq!(inquiry.since, at("2025-03-20T14:00:00Z"));
    }
    rig.restart_after("1h");
    assert_eq!((rig.raised(), rig.inquiries.len()), (vec![NotSucceeded], 0));
}

#[test]
fn a_repair_of_yesterday_does_not_meet_a_deadline_that_counts_from_the_evening_before() {
    let deadline = serde_json::from_str(r#"{"time": "06:30", "since": "22:00"}"#).unwrap();
    let config = JobConfig { keep_successes: Some(1), ..daily("0 2 * * *") };
    let mut rig = Rig::watched(config, AlertRule { not_succeeded_by: Some(deadline), ..AlertRule::default() });
    rig.wait("19h");
    let owed = OwedSuccess { job: JOB.into(), date: "2025-03-21".parse().ok(), is_pruned: true };
    assert_eq!(rig.answer_late()[0].jobs, [owed]);
}

#[test]
fn every_deadline_of_the_last_31_days_without_a_server_is_checked_in_order() {
    for (absence, count, first) in [("3d", 3, "2025-03-21"), ("400d", 31, "2026-03-25")] {
        let not_succeeded_by = Some(Deadline { time: "6:30".to_owned(), ..Deadline::default() });
        let mut rig = Rig::watched(daily("0 2 * * *"), AlertRule { not_succeeded_by, ..AlertRule::default() });
        rig.restart_after(absence);
        while !rig.answer_late().is_empty() {
            rig.wait("1s");
        }
        let causes = Vec::from_iter(rig.memory.alerts.iter().map(|alert| &alert.detail.cause.en));
        assert_eq!(causes[0], &format!("no run succeeded from 00:00 to 06:30 on {first} (UTC)"));
        assert!(causes.len() == count && causes.is_sorted_by(|earlier, later| earlier < later), "{causes:?}");
    }
}
