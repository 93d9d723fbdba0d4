//! The calendars that the applications of a namespace share.

use std::sync::Arc;

use fanfold_model::Calendar;
use sea_orm::{ColumnTrait, DatabaseTransaction, EntityTrait, QueryFilter, QueryOrder};

use crate::{
    NewEntry, Result, Store, audit::commit_audited, entities::calendar, error::OrDamaged, rows::json_text,
    upsert::upsert,
};

pub struct StoredCalendar {
    pub name: String,
    pub version: u32,
    pub saved_by: String,
    pub calendar: Arc<Calendar>,
}

impl Store {
    /// By name.
    pub async fn calendars(&self, namespace: &str) -> Result<Vec<StoredCalendar>> {
        let found = calendar::Entity::find().filter(calendar::Column::Namespace.eq(namespace));
        let rows = found.order_by_asc(calendar::Column::Name).all(&self.readers).await?;
        let read = |row: calendar::Model| {
            let calendar = serde_json::from_str(&row.definition).ok().or_damaged("calendar", 0)?;
            Ok(StoredCalendar { name: row.name, version: row.version as u32, saved_by: row.saved_by, calendar })
        };
        rows.into_iter().map(read).collect()
    }

    /// Sets the calendar that `entry` names, with its version. `None` deletes it.
    pub async fn set_calendar(&self, calendar: Option<(&Calendar, u32)>, entry: NewEntry) -> Result<()> {
        let transaction = self.begin_audited().await?;
        if let Some((calendar, version)) = calendar {
            write_calendar(&transaction, calendar, version, &entry).await?;
        } else {
            let key = (entry.namespace.clone(), entry.deed.name.clone());
            calendar::Entity::delete_by_id(key).exec(&transaction).await?;
        }
        commit_audited(transaction, entry).await
    }
}

pub(crate) async fn write_calendar(
    db: &DatabaseTransaction,
    calendar: &Calendar,
    version: u32,
    entry: &NewEntry,
) -> Result<()> {
    use calendar::Column::{Definition, SavedBy, Version};
    let (namespace, name, saved_by) = (entry.namespace.clone(), entry.deed.name.clone(), entry.author.name.clone());
    let row = calendar::Model { namespace, name, version: version.into(), saved_by, definition: json_text(calendar) };
    Ok(upsert(db, vec![row], &[Version, SavedBy, Definition]).await?)
}
