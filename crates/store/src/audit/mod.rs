//! The audit trail. An owner's entries come in its batch, and all others through here.

mod reading;

use std::collections::BTreeMap;

use fanfold_engine::AuditRecord;
use fanfold_model::{AppId, Author, Deed, Millis, Serial, next_serial};
use sea_orm::{
    ColumnTrait, ConnectionTrait, DatabaseTransaction, DbErr, EntityTrait, ExprTrait, QueryFilter, QueryOrder,
    QuerySelect, TransactionTrait,
    sea_query::{Expr, OnConflict},
};

pub use self::reading::AuditFilter;
use crate::{
    Result, Store,
    entities::audit_entry::{self, Column, Entity},
    rows::{json_text, without_nul},
    runs::first_id_at,
    sqlite,
};

/// Applications count from 1.
const NO_APP: AppId = 0;

/// An entry that no owner writes.
#[derive(Clone, Debug)]
pub struct NewEntry {
    /// Empty for what concerns the whole installation.
    pub namespace: String,
    pub time: Millis,
    pub author: Author,
    pub deed: Deed,
}

impl Store {
    pub async fn audit(&self, entry: NewEntry) -> Result<()> {
        Ok(insert_after(&self.writer, 0, entry).await.map(drop)?)
    }

    /// For a change that ends with [`commit_audited`]. Its caller must be a task that a client cannot cancel.
    pub(crate) async fn begin_audited(&self) -> Result<DatabaseTransaction> {
        Ok(if self.is_sqlite() { sqlite::begin(&self.writer).await? } else { self.writer.begin().await? })
    }

    /// Deletes some of the entries from before `time`. Returns whether there may be more.
    pub async fn delete_audit_step(&self, time: Millis) -> Result<bool> {
        const STEP: u64 = 1000;
        let old = Entity::find().filter(Column::Id.lt(first_id_at(time))).select_only().column(Column::Id);
        let ids: Vec<Serial> = old.order_by_asc(Column::Id).limit(STEP).into_tuple().all(&self.readers).await?;
        let Some(last) = ids.last() else { return Ok(false) };
        Entity::delete_many().filter(Column::Id.lte(*last)).exec(&self.writer).await?;
        Ok(true)
    }
}

/// Commits a change together with its entry.
pub(crate) async fn commit_audited(transaction: DatabaseTransaction, entry: NewEntry) -> Result<()> {
    commit_with_entries(transaction, vec![entry]).await
}

pub(crate) async fn commit_with_entries(transaction: DatabaseTransaction, entries: Vec<NewEntry>) -> Result<()> {
    let mut last = 0;
    for entry in entries {
        last = insert_after(&transaction, last, entry).await?;
    }
    Ok(transaction.commit().await?)
}

/// Leaves the entries of a namespace without applications to the installation's admins.
pub(crate) async fn hand_over_entries(transaction: &DatabaseTransaction, namespace: &str) -> Result<()> {
    let its_own = Column::AppId.eq(i64::from(NO_APP)).and(Column::Namespace.eq(namespace));
    Entity::update_many().col_expr(Column::Namespace, Expr::value("")).filter(its_own).exec(transaction).await?;
    Ok(())
}

/// Takes the first id of its millisecond above `last` that no server has taken, and returns it.
async fn insert_after(db: &impl ConnectionTrait, last: Serial, entry: NewEntry) -> std::result::Result<Serial, DbErr> {
    let NewEntry { namespace, time, author, deed } = entry;
    let mut row = audit_entry::Model { namespace, ..row(&AuditRecord { id: last, time, author, deed }) };
    loop {
        row.id = next_serial(NO_APP, row.id, time);
        let unless_taken = OnConflict::column(Column::Id).do_nothing().to_owned();
        let insert = Entity::insert(audit_entry::ActiveModel::from(row.clone())).on_conflict(unless_taken);
        if insert.exec_without_returning(db).await? == 1 {
            return Ok(row.id);
        }
    }
}

pub(crate) fn row(AuditRecord { id, time, author, deed }: &AuditRecord) -> audit_entry::Model {
    audit_entry::Model {
        id: *id,
        app_id: deed.app.unwrap_or(NO_APP).into(),
        namespace: String::new(),
        time: *time,
        actor: without_nul(&author.name),
        actor_kind: author.kind.to_string(),
        action: deed.action.to_string(),
        subject: deed.subject.to_string(),
        name: without_nul(&deed.name),
        run_id: deed.run.map(|run| run.0),
        details: json_text(&BTreeMap::from_iter(author.details.iter().chain(&deed.details))),
        reason: without_nul(&author.reason),
    }
}
