use fanfold_engine::AlertRecord;
use fanfold_model::{AlertKind, AppId, FailedSubtask, Millis, Serial};
use sea_orm::{
    ColumnTrait, EntityTrait, ExprTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select, sea_query::Expr,
};

use crate::{
    Result, Store,
    entities::{
        alert::{self, Column},
        delivery,
    },
    error::OrDamaged,
    rows::{json_text, without_nul},
    runs::first_id_at,
    upsert::ROWS_PER_STATEMENT,
};

#[derive(Clone, Debug)]
pub struct StoredAlert {
    pub record: AlertRecord,
    /// Kept once a message has named them.
    pub failures: Option<Vec<FailedSubtask>>,
}

#[derive(Clone, Debug, Default)]
pub struct AlertFilter {
    pub apps: Vec<AppId>,
    /// A job's name or a workflow's key.
    pub job: Option<String>,
    pub kind: Option<AlertKind>,
    pub unsent: bool,
}

impl AlertFilter {
    fn select(&self) -> Select<alert::Entity> {
        let unsent = delivery::Entity::find().filter(delivery::Column::SentAt.is_null());
        let unsent = self.unsent.then(|| unsent.select_only().column(delivery::Column::AlertId).into_query());
        // Across applications the order of ids is the quickest way in. Adding 0 keeps the planner off their indexes.
        let app = Expr::col(Column::AppId);
        let app = if self.apps.len() == 1 || self.job.is_some() { app } else { app.add(0) };
        alert::Entity::find()
            .filter(app.is_in(self.apps.iter().map(|app| i64::from(*app))))
            .apply_if(self.job.as_deref(), |select, job| select.filter(Column::Job.eq(without_nul(job))))
            .apply_if(self.kind, |select, kind| select.filter(Column::Kind.eq(kind.as_str())))
            .apply_if(unsent, |select, unsent| select.filter(Column::Id.in_subquery(unsent)))
    }
}

fn read(row: alert::Model) -> Option<StoredAlert> {
    let (kind, detail) = (row.kind.parse().ok()?, serde_json::from_str(&row.detail).ok()?);
    let failures = row.failures.as_deref().map(serde_json::from_str).transpose().ok()?;
    Some(StoredAlert { record: AlertRecord { id: row.id, kind, job: row.job.into(), detail }, failures })
}

impl Store {
    async fn read_alerts(&self, found: Select<alert::Entity>) -> Result<Vec<StoredAlert>> {
        let rows = found.order_by_desc(Column::Id).all(&self.readers).await?;
        rows.into_iter().map(|row| (row.id, read(row))).map(|(id, alert)| alert.or_damaged("alert", id)).collect()
    }

    /// Newest first.
    pub async fn alerts(&self, filter: &AlertFilter, before: Option<Serial>, limit: usize) -> Result<Vec<StoredAlert>> {
        let found = filter.select().apply_if(before, |select, before| select.filter(Column::Id.lt(before)));
        self.read_alerts(found.limit(limit as u64)).await
    }

    /// Newest first.
    pub async fn alerts_by_id(&self, ids: impl IntoIterator<Item = Serial>) -> Result<Vec<StoredAlert>> {
        self.read_alerts(alert::Entity::find().filter(Column::Id.is_in(ids))).await
    }

    /// Counts no further than `most`.
    pub async fn count_alerts(&self, filter: &AlertFilter, most: u64) -> Result<u64> {
        self.count_rows(filter.select().select_only().column(Column::Id).limit(most).into_query()).await
    }

    /// The alert, the channel, and when it was sent.
    pub async fn deliveries(&self, alerts: &[Serial]) -> Result<Vec<(Serial, String, Option<Millis>)>> {
        use delivery::Column::{AlertId, Channel, SentAt};
        let found = delivery::Entity::find().filter(AlertId.is_in(alerts.iter().copied())).order_by_asc(Channel);
        Ok(found.select_only().columns([AlertId, Channel, SentAt]).into_tuple().all(&self.readers).await?)
    }

    pub async fn keep_failures(&self, alert: Serial, failures: &[FailedSubtask]) -> Result<()> {
        let update = alert::Entity::update_many().col_expr(Column::Failures, json_text(&failures).into());
        update.filter(Column::Id.eq(alert)).exec(&self.writer).await?;
        Ok(())
    }

    /// Deletes some alerts that are older than `before`, sent or not. Returns whether there may be more.
    pub async fn delete_alerts_step(&self, before: Millis) -> Result<bool> {
        let old = alert::Entity::find().filter(Column::Id.lt(first_id_at(before))).select_only().column(Column::Id);
        let ids: Vec<Serial> = old.limit(ROWS_PER_STATEMENT as u64).into_tuple().all(&self.readers).await?;
        if ids.is_empty() {
            return Ok(false);
        }
        delivery::Entity::delete_many().filter(delivery::Column::AlertId.is_in(ids.clone())).exec(&self.writer).await?;
        alert::Entity::delete_many().filter(Column::Id.is_in(ids)).exec(&self.writer).await?;
        Ok(true)
    }
}
