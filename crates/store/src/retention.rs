//! Deleting old data, a small step at a time. A run itself is deleted by its owner, which leaves the bulk to this.

use std::collections::HashSet;

use fanfold_model::{AppId, Json, Millis, RunId, Serial};
use sea_orm::{ColumnTrait, EntityTrait, ExprTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, sea_query::Expr};

use crate::{
    Result, Store,
    entities::{block, content, last_result, log, outcome, purge},
    error::OrDamaged,
    runs::first_id_at,
    sqlite,
    upsert::upsert,
};

const ROWS_PER_STEP: u64 = 128;

impl Store {
    /// Deletes some of what deleted runs have left. Returns whether there may be more.
    pub async fn purge_step(&self) -> Result<bool> {
        let marks =
            purge::Entity::find().order_by_asc(purge::Column::RunId).limit(ROWS_PER_STEP).all(&self.readers).await?;
        let runs = Vec::from_iter(marks.iter().map(|mark| mark.run_id));
        if runs.is_empty() {
            return Ok(false);
        }
        let more =
            self.delete_some::<content::Entity>(&runs).await? || self.delete_some::<outcome::Entity>(&runs).await?;
        if !more && !self.delete_some::<log::Entity>(&runs).await? {
            purge::Entity::delete_many().filter(purge::Column::RunId.is_in(runs)).exec(&self.writer).await?;
        }
        Ok(true)
    }

    /// Deletes some log blocks of `runs`. Returns whether there may be more.
    pub async fn delete_logs_step(&self, runs: &[RunId]) -> Result<bool> {
        self.delete_some::<log::Entity>(&Vec::from_iter(runs.iter().map(|run| run.0))).await
    }

    async fn delete_some<E: EntityTrait>(&self, runs: &[Serial]) -> Result<bool> {
        let some =
            E::find().select_only().expr(Expr::col("id")).filter(Expr::col("run_id").is_in(runs.iter().copied()));
        let ids: Vec<Serial> = some.limit(ROWS_PER_STEP).into_tuple().all(&self.readers).await?;
        let may_be_more = ids.len() as u64 == ROWS_PER_STEP;
        if !ids.is_empty() {
            E::delete_many().filter(Expr::col("id").is_in(ids)).exec(&self.writer).await?;
        }
        Ok(may_be_more)
    }

    /// Those of `runs` that have no block.
    pub async fn without_blocks(&self, runs: &[RunId]) -> Result<Vec<RunId>> {
        self.without_rows::<block::Entity>(runs).await
    }

    /// Those of `runs` that have no log block.
    pub async fn without_logs(&self, runs: &[RunId]) -> Result<Vec<RunId>> {
        self.without_rows::<log::Entity>(runs).await
    }

    async fn without_rows<E: EntityTrait>(&self, runs: &[RunId]) -> Result<Vec<RunId>> {
        let of_runs = E::find().filter(Expr::col("run_id").is_in(runs.iter().map(|run| run.0)));
        let with_rows = of_runs.select_only().expr(Expr::col("run_id")).distinct().into_tuple::<Serial>();
        let with_rows: HashSet<Serial> = with_rows.all(&self.readers).await?.into_iter().collect();
        Ok(runs.iter().copied().filter(|run| !with_rows.contains(&run.0)).collect())
    }

    /// Gives some free space back to the file system. Returns whether there is more. PostgreSQL reuses its own.
    pub async fn shrink_step(&self) -> Result<bool> {
        Ok(self.is_sqlite() && sqlite::shrink(&self.writer).await?)
    }

    /// Some of an application's log blocks that were written before `before` and follow `after`, each with its run.
    pub async fn old_logs(&self, app: AppId, before: Millis, after: Serial) -> Result<Vec<(Serial, RunId)>> {
        use log::Column::{AppId as App, Id, RunId as Run};
        let old =
            log::Entity::find().filter(App.eq(i64::from(app))).filter(Id.gt(after)).filter(Id.lt(first_id_at(before)));
        let old =
            old.order_by_asc(Id).limit(ROWS_PER_STEP).select_only().columns([Id, Run]).into_tuple::<(Serial, Serial)>();
        Ok(old.all(&self.readers).await?.into_iter().map(|(id, run)| (id, RunId(run))).collect())
    }

    /// Keeps the result of a job's latest success, which may be its cursor, for when that run has been deleted.
    pub async fn keep_last_result(&self, job: &str, run: RunId, result: &Json) -> Result<()> {
        let row = last_result::Model {
            app_id: run.app().into(),
            job: job.to_owned(),
            run_id: run.0,
            result: result.to_string(),
        };
        Ok(upsert(&self.writer, vec![row], &[last_result::Column::RunId, last_result::Column::Result]).await?)
    }

    /// What [`Self::keep_last_result`] kept, if its run is newer than `newer_than`.
    pub async fn kept_result(&self, app: AppId, job: &str, newer_than: Option<RunId>) -> Result<Option<Json>> {
        let kept = last_result::Entity::find_by_id((i64::from(app), job.to_owned()))
            .apply_if(newer_than, |select, run| select.filter(last_result::Column::RunId.gt(run.0)));
        kept.one(&self.readers)
            .await?
            .map(|row| Json::parse(&row.result).ok().or_damaged("result", row.run_id))
            .transpose()
    }
}
