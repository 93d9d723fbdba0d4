//! Accepting a file is one transaction. Only an application's owner writes its jobs, so those wait here for it.

use fanfold_engine::{FilePart, RuleRecord};
use fanfold_model::{AppId, Calendar};
use sea_orm::{EntityTrait, QuerySelect};

use crate::{
    NewEntry, Result, Store,
    alerts::write_alert_rule,
    audit::commit_with_entries,
    calendars::write_calendar,
    entities::file_part::{self, Column, Entity},
    error::OrDamaged,
    rows::json_text,
};

#[derive(Default)]
pub struct AcceptedFile {
    /// Each with its new version. The entry names it.
    pub calendars: Vec<(Calendar, u32, NewEntry)>,
    pub alert_rules: Vec<(AppId, RuleRecord, NewEntry)>,
    pub parts: Vec<(AppId, FilePart)>,
}

impl Store {
    /// Fails, and writes nothing, if one of the applications still has a part of an earlier file.
    pub async fn accept_file(&self, file: AcceptedFile, entry: NewEntry) -> Result<()> {
        let (transaction, mut entries) = (self.begin_audited().await?, Vec::new());
        for (calendar, version, entry) in file.calendars {
            write_calendar(&transaction, &calendar, version, &entry).await?;
            entries.push(entry);
        }
        for (app, record, entry) in file.alert_rules {
            write_alert_rule(&transaction, app, &record).await?;
            entries.push(entry);
        }
        for (app, part) in file.parts {
            let row = file_part::Model { app_id: app.into(), part: json_text(&part) };
            Entity::insert(file_part::ActiveModel::from(row)).exec_without_returning(&transaction).await?;
        }
        entries.push(entry);
        commit_with_entries(transaction, entries).await
    }

    pub async fn apps_with_file_parts(&self) -> Result<Vec<AppId>> {
        let apps: Vec<i64> = Entity::find().select_only().column(Column::AppId).into_tuple().all(&self.readers).await?;
        Ok(apps.into_iter().map(|app| app as AppId).collect())
    }

    pub async fn file_part(&self, app: AppId) -> Result<Option<FilePart>> {
        let Some(row) = Entity::find_by_id(i64::from(app)).one(&self.readers).await? else { return Ok(None) };
        let mut part: FilePart = serde_json::from_str(&row.part).ok().or_damaged("file", row.app_id)?;
        for definition in part.definitions.iter_mut().filter(|definition| definition.config.wait_for_previous_date) {
            definition.dates = self.job_dates(app, &definition.key).await?;
        }
        Ok(Some(part))
    }
}
