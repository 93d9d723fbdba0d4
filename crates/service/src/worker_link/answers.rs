//! What workers ask. A worker's key reaches its own application and nothing else.

use std::{sync::Arc, time::Duration};

use fanfold_model::{JobConfig, Json, Problem, ProblemKind, RunId, RunState, Span, Text, no_such_run, text};
use fanfold_protocol::{Question, ToWorker};
use fanfold_store::RunFilter;
use serde::Serialize;
use tokio::sync::{Semaphore, mpsc};

use super::outcome_pages;
use crate::{Api, Result, apps::App};

const UNANSWERED: usize = 10_000;
/// A page may hold megabytes.
const PAGES_AT_ONCE: usize = 4;
const AGAIN_AFTER: Duration = Duration::from_millis(500);

pub struct Answerer {
    api: Api,
    app: Arc<App>,
    unanswered: Semaphore,
    pages: Semaphore,
}

impl Answerer {
    pub fn new(api: Api, app: Arc<App>) -> Self {
        Self { api, app, unanswered: Semaphore::new(UNANSWERED), pages: Semaphore::new(PAGES_AT_ONCE) }
    }

    /// Waits for the database if it must, since a refusal would fail the task that asks.
    pub async fn answer(&self, request: u64, question: Question, answers: &mpsc::Sender<ToWorker>) {
        let is_page = matches!(question, Question::Outcomes { .. });
        let _turn = if is_page { self.pages.acquire().await.ok() } else { None };
        let serves_a_task = is_page || matches!(question, Question::LastResult { .. });
        let answer = loop {
            match self.try_answer(request, question.clone()).await {
                Err(problem) if serves_a_task && problem.kind == ProblemKind::Unavailable => {
                    tokio::time::sleep(AGAIN_AFTER).await
                }
                Err(problem) => {
                    break ToWorker::Answer { request, value: Json::default(), error: Some(problem.to_string()) };
                }
                Ok(answer) => break answer,
            }
        };
        let _ = answers.send(answer).await;
    }

    async fn try_answer(&self, request: u64, question: Question) -> Result<ToWorker> {
        let too_many = |_| {
            Problem::new(
                ProblemKind::TooMany,
                text!("{UNANSWERED} questions are unanswered", "已有 {UNANSWERED} 个请求未完成"),
            )
        };
        let _place = self.unanswered.try_acquire().map_err(too_many)?;
        let value = match question {
            Question::Outcomes { run, first } => {
                let page = outcome_pages::outcomes(&self.app, self.own(run)?, first.max(1)).await?;
                self.api.shared.indexer.note_work(page.states.len() as u32);
                return Ok(ToWorker::Page { request, page });
            }
            Question::LastResult { run } => self.last_result(self.own(run)?).await?,
            Question::Declare { job, config } => json(&self.declare(job, &config).await?)?,
            Question::Trigger { job, trigger, idempotency_key } => {
                json(&self.api.trigger(self.app.name(), &job, trigger, Some(idempotency_key)).await?)?
            }
            Question::Run { run, wait_ms } => {
                json(&self.api.wait_for_run(self.own(run)?, Span::from_millis(wait_ms.into())).await?)?
            }
        };
        Ok(ToWorker::Answer { request, value, error: None })
    }

    fn own(&self, run: RunId) -> Result<RunId> {
        if run.app() == self.app.id() { Ok(run) } else { Err(no_such_run(run)) }
    }

    async fn last_result(&self, run: RunId) -> Result<Json> {
        let store = &self.api.shared.store;
        let job = store.job_of(run).await?.ok_or_else(|| no_such_run(run))?;
        let latest = store.runs(&RunFilter::of_job(run.app(), &job).in_state(RunState::Succeeded), 1).await?;
        let kept = store.kept_result(run.app(), &job, latest.first().map(|run| run.id)).await?;
        Ok(kept.or_else(|| latest.into_iter().find_map(|run| run.result)).unwrap_or_default())
    }

    async fn declare(&self, job: String, config: &Json) -> Result<bool> {
        let unreadable = |error: serde_json::Error| Problem::invalid(Text::verbatim(error.to_string()));
        let config: JobConfig = serde_json::from_str(config.as_str()).map_err(unreadable)?;
        let _calendars = self.api.hold_calendars_of(&config).await?;
        self.app.declare(job, Box::new(config), self.api.author()).await
    }
}

fn json(value: &impl Serialize) -> Result<Json> {
    Json::of(value).map_err(Problem::internal)
}
