//! Starting runs, of jobs and of workflows alike.

use std::borrow::Cow;

use fanfold_model::{Backfill, BackfillDate, Json, Kind, Problem, Role, RunId, Trigger, check_range, limits, text};

use crate::{Api, Result, operations::Started, secrets};

impl Api {
    pub(super) async fn start(
        &self,
        kind: Kind,
        app: &str,
        name: &str,
        trigger: Trigger,
        idempotency_key: Option<String>,
    ) -> Result<Started> {
        let (app, job) = (self.app_for(Role::Operator, app)?, kind.key(name)?);
        let Some(key) = idempotency_key else {
            // Between servers an answer can be lost, and the trigger is then sent again.
            let own_key = self.shared.peers.as_ref().map(|_| secrets::random("server:", 12)).transpose()?;
            return app.trigger(job, trigger, own_key, self.author()).await;
        };
        check_range("the length of Idempotency-Key", key.len(), 1..=limits::IDEMPOTENCY_KEY_BYTES)?;
        // Callers' keys are kept apart from Fanfold's own.
        let (key, asked) = (format!("caller:{}", key.escape_debug()), trigger.clone());
        let started = app.trigger(job, trigger, Some(key), self.author()).await?;
        let (id, record) = match &started.live {
            Some(live) => (started.id, Cow::Borrowed(&live.0)),
            None => (started.id, Cow::Owned(self.record(kind, started.id).await?)),
        };
        let same = is_same_json(record.params.as_ref(), asked.params.as_ref())
            && asked.business_date.is_none_or(|date| date == record.business_date)
            && record.detail.routing.as_deref() == asked.routing.as_ref();
        if !same {
            let text = text!("has already started the run {id}, with other parameters", "已用于运行 {id}，且参数不同");
            return Err(Problem::conflict(text).at("Idempotency-Key"));
        }
        Ok(started)
    }

    pub(super) async fn start_again(&self, kind: Kind, id: RunId, idempotency_key: Option<String>) -> Result<Started> {
        let record = self.record(kind, id).await?;
        let app = self.app_of(id)?;
        self.require(Role::Operator, &app)?;
        record.expect_known_date()?;
        if let Some(link) = record.detail.part_of {
            if self.app_of(link.workflow_run).is_err() {
                return Err(Problem::conflict(text!(
                    "it needs its upstream results, so only its workflow can rerun it",
                    "该运行依赖上游结果，只能由其所属的工作流重跑"
                )));
            }
            let (run, node) = (link.workflow_run, link.node);
            return Err(Problem::conflict(text!(
                "it needs its upstream results, so rerun it from the node “{node}” of the workflow run {run}",
                "该运行依赖上游结果，请在工作流运行 {run} 中从节点“{node}”重跑"
            )));
        }
        let version = self.shared.store.version(record.version).await?;
        let trigger = Trigger {
            params: Some(record.params.unwrap_or_else(|| version.config.params.clone())),
            business_date: Some(record.business_date),
            delay: None,
            routing: record.detail.routing.map(|routing| *routing),
        };
        self.noting("rerun_of", id).start(kind, app.name(), Kind::of(&record.job).1, trigger, idempotency_key).await
    }

    pub async fn backfill(&self, kind: Kind, app: &str, name: &str, backfill: Backfill) -> Result<Vec<BackfillDate>> {
        self.app_for(Role::Operator, app)?.backfill(kind.key(name)?, backfill, self.author()).await
    }
}

/// A client that sends again may lay out the same value differently.
fn is_same_json(left: Option<&Json>, right: Option<&Json>) -> bool {
    let value = |json: &Json| serde_json::from_str::<serde_json::Value>(json.as_str()).ok();
    left == right || left.and_then(value).zip(right.and_then(value)).is_some_and(|(left, right)| left == right)
}
