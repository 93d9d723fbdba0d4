//! From what a handler returned to what the server is told.

use std::fmt::Write;

use fanfold_model::{AttemptState, Level, Span, cut, limits};
use fanfold_protocol::{OutcomeRecord, Report};

use super::{Attempt, State, clock::Micros};
use crate::{
    CancelReason, Context, Error, Output, Result,
    error::{ForGood, TryLater},
};

const CUT_SHORT: &str =
    "the worker shut down before the task ended. Its job holds lost tasks, so check what it did before you retry it";

pub enum Ending {
    /// With the part of its map that has not been sent.
    Succeeded(Option<Box<Report>>),
    Unsuccessful(Box<Unsuccessful>),
    HandedBack,
}

pub struct Unsuccessful {
    state: AttemptState,
    text: String,
    was_cut: bool,
    error_line: Option<String>,
}

impl Ending {
    /// Work that got done counts, also after a stop: doing it again could pay someone twice.
    #[inline]
    pub fn of(cx: &Context, returned: Result<()>) -> Self {
        let rest_of_map = returned.and_then(|()| cx.0.notes.lock().map.finish(&cx.0));
        match (rest_of_map, cx.cancel_reason()) {
            (_, Some(CancelReason::TaskTimedOut)) => {
                let timeout = Span::from_millis(cx.0.batch.run.context.task_timeout_ms.unwrap_or_default() as i64);
                Self::unsuccessful(cx, AttemptState::TimedOut, format!("the task timed out after {timeout}"))
            }
            (Ok(report), _) => Self::Succeeded(report.map(Box::new)),
            (Err(error), None) => Self::failed(cx, &error),
            (Err(_), Some(CancelReason::ShuttingDown)) if cx.0.batch.run.context.hold => {
                Self::unsuccessful(cx, AttemptState::FailedForGood, CUT_SHORT.to_owned())
            }
            (Err(_), Some(CancelReason::ShuttingDown)) => Self::HandedBack,
            (Err(_), Some(reason @ CancelReason::LeaseEnded)) => {
                Self::unsuccessful(cx, AttemptState::Lost, reason.to_string())
            }
            (Err(_), Some(reason)) => Self::unsuccessful(cx, AttemptState::Cancelled, reason.to_string()),
        }
    }

    fn failed(cx: &Context, error: &Error) -> Self {
        if let Some(TryLater(wait)) = error.downcast_ref() {
            let wait = Span::YEAR.duration().min(*wait);
            return Self::unsuccessful(cx, AttemptState::Postponed, wait.as_millis().to_string());
        }
        let state = if error.is::<ForGood>() { AttemptState::FailedForGood } else { AttemptState::Failed };
        // An error's `Display` is the user's code too.
        let text = crate::current::guarded(cx, || format!("{error:#}")).unwrap_or_else(|panic| panic.to_string());
        Self::unsuccessful(cx, state, text)
    }

    fn unsuccessful(cx: &Context, state: AttemptState, mut text: String) -> Self {
        let was_cut = cut(&mut text, limits::ERROR_BYTES);
        let is_failure = matches!(state, AttemptState::Failed | AttemptState::FailedForGood | AttemptState::TimedOut);
        let error_line = is_failure.then(|| {
            cx.labels().fold(text.clone(), |mut line, (key, value)| {
                let _ = write!(line, " {key}={value}");
                line
            })
        });
        Self::Unsuccessful(Box::new(Unsuccessful { state, text, was_cut, error_line }))
    }
}

impl State {
    #[inline]
    pub(super) fn report(&mut self, attempt: &Attempt, ending: Ending, output: &Output, now: Micros) {
        attempt.end();
        self.note_dropped_lines(attempt, now);
        let tasks = attempt.range();
        let mut outcome = OutcomeRecord {
            task: tasks.first,
            attempt: tasks.attempt,
            state: AttemptState::Succeeded,
            started_at: self.lease.server_time(attempt.started),
            micros: now - attempt.started,
        };
        match ending {
            Ending::Succeeded(rest_of_map) => {
                if let Some(report) = rest_of_map {
                    self.stream.push(*report);
                }
                self.stream.add_outcome(tasks.run, &outcome, output.json());
            }
            Ending::Unsuccessful(ending) => {
                if ending.was_cut {
                    self.stream.count_cut(tasks.run);
                }
                if let Some(line) = &ending.error_line {
                    self.add_line(attempt, Level::Error, line, now);
                }
                outcome.state = ending.state;
                self.stream.add_outcome(tasks.run, &outcome, ending.text.as_bytes());
            }
            Ending::HandedBack => self.stream.hand_back(&[tasks]),
        }
    }
}
