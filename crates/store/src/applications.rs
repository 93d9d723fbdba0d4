//! Applications, and their worker keys.

use fanfold_model::{AppId, AppRef, Millis, Serial};
use sea_orm::{ColumnTrait, EntityTrait, ExprTrait, QueryFilter, sea_query::Expr};

use crate::{
    NewEntry, Result, Store,
    audit::commit_audited,
    entities::application::{self, Column, Entity},
};

/// The part of an application that its engine does not own.
#[derive(Clone, Debug)]
pub struct StoredApp {
    pub id: AppId,
    pub path: AppRef,
    pub created_at: Millis,
}

impl From<application::Model> for StoredApp {
    fn from(row: application::Model) -> Self {
        Self {
            id: row.id as AppId,
            path: AppRef { namespace: row.namespace, name: row.name },
            created_at: row.created_at,
        }
    }
}

impl Store {
    /// No block, log block or run of the application that is on disk has a higher id, and none with a lower one will come.
    pub async fn last_serial(&self, app: AppId) -> Result<Serial> {
        Ok(Entity::find_by_id(i64::from(app)).one(&self.readers).await?.map_or(0, |row| row.last_serial))
    }

    pub async fn create_application(&self, app: &StoredApp, key_hash: String, entry: NewEntry) -> Result<()> {
        let row = application::Model {
            id: app.id.into(),
            namespace: app.path.namespace.clone(),
            name: app.path.name.clone(),
            key_hash,
            old_key_hash: None,
            old_key_until: None,
            created_at: app.created_at,
            max_runs: None,
            last_serial: 0,
            last_worker: 0,
            last_tick_at: 0,
            last_tick_job: 0,
            owner: None,
            epoch: 0,
        };
        let transaction = self.begin_audited().await?;
        Entity::insert(application::ActiveModel::from(row)).exec_without_returning(&transaction).await?;
        commit_audited(transaction, entry).await
    }

    /// The key that it replaces becomes the old key, and works until `old_until`.
    pub async fn set_worker_key(
        &self,
        app: AppId,
        key_hash: String,
        old_until: Option<Millis>,
        entry: NewEntry,
    ) -> Result<()> {
        let update = Entity::update_many()
            .col_expr(Column::OldKeyHash, Expr::col(Column::KeyHash))
            .col_expr(Column::OldKeyUntil, Expr::value(old_until))
            .col_expr(Column::KeyHash, Expr::value(key_hash));
        let transaction = self.begin_audited().await?;
        update.filter(Column::Id.eq(i64::from(app))).exec(&transaction).await?;
        commit_audited(transaction, entry).await
    }

    pub async fn revoke_old_key(&self, app: AppId, entry: NewEntry) -> Result<()> {
        let update = Entity::update_many().col_expr(Column::OldKeyUntil, Expr::value(None::<Millis>));
        let transaction = self.begin_audited().await?;
        update.filter(Column::Id.eq(i64::from(app))).exec(&transaction).await?;
        commit_audited(transaction, entry).await
    }

    /// It may have passed.
    pub async fn old_key_until(&self, app: AppId) -> Result<Option<Millis>> {
        Ok(Entity::find_by_id(i64::from(app)).one(&self.readers).await?.and_then(|row| row.old_key_until))
    }

    /// For an old key, also until when it works.
    pub async fn application_of_key(&self, key_hash: &str, now: Millis) -> Result<Option<(AppId, Option<Millis>)>> {
        let is_old = Column::OldKeyHash.eq(key_hash).and(Column::OldKeyUntil.gt(now));
        let found = Entity::find().filter(Column::KeyHash.eq(key_hash).or(is_old));
        let read = |row: application::Model| (row.id as AppId, row.old_key_until.filter(|_| row.key_hash != key_hash));
        Ok(found.one(&self.readers).await?.map(read))
    }
}
