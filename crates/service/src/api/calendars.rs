//! Calendars, and previews of the schedules that may read them.

use std::{collections::BTreeSet, sync::Arc};

use fanfold_model::{
    AuditAction, Calendar, Deed, JobConfig, Kind, NamedCalendar, Preview, PreviewRequest, Problem, Role, Save, Subject,
    check_name, check_range, no_such_calendar, text,
};
use fanfold_store::{CatalogueLock, StoredCalendar};
use fanfold_timetable::{Timetable, import_csv};

use super::millis;
use crate::{Api, Result};

const LISTED_USERS: usize = 20;

impl Api {
    pub async fn calendars(&self) -> Result<Vec<NamedCalendar>> {
        let calendars = self.stored_calendars().await?;
        futures::future::try_join_all(calendars.into_iter().map(|stored| self.calendar_view(stored))).await
    }

    pub async fn calendar(&self, name: &str) -> Result<NamedCalendar> {
        self.calendar_view(self.stored_calendar(name).await?.ok_or_else(|| no_such_calendar(name))?).await
    }

    pub async fn save_calendar(&self, name: &str, calendar: Calendar, save: Save) -> Result<NamedCalendar> {
        self.change_calendar(name, save, move |_| Ok(Some(calendar))).await?;
        self.calendar(name).await
    }

    /// Adds the file's dates to the calendar, which is created if it is absent.
    pub async fn import_calendar(&self, name: &str, csv: &[u8]) -> Result<NamedCalendar> {
        let csv = csv.to_vec();
        let import = move |stored: Option<Calendar>| {
            let mut calendar = stored.unwrap_or_default();
            import_csv(&csv, &mut calendar).map(|()| Some(calendar))
        };
        self.noting("source", "CSV").change_calendar(name, Save::Either, import).await?;
        self.calendar(name).await
    }

    pub async fn delete_calendar(&self, name: &str) -> Result<()> {
        let missing = no_such_calendar(name);
        self.change_calendar(name, Save::Either, |stored| stored.map(|_| None).ok_or(missing)).await
    }

    /// `change` gives the new calendar, or `None` to delete it.
    async fn change_calendar(
        &self,
        name: &str,
        save: Save,
        change: impl FnOnce(Option<Calendar>) -> Result<Option<Calendar>> + Send + 'static,
    ) -> Result<()> {
        self.require_in_namespace(Role::Developer)?;
        check_name(name)?;
        let name = name.to_owned();
        self.change_catalogue(move |api| async move {
            api.expect_namespace().await?;
            api.finish_files().await?;
            let stored = api.stored_calendar(&name).await?;
            save.check(&name, stored.as_ref().map(|stored| (stored.version, stored.saved_by.as_str())))?;
            let calendar = change(stored.as_ref().map(|stored| Calendar::clone(&stored.calendar)))?.map(Arc::new);
            match &calendar {
                Some(calendar) => calendar.check()?,
                None => api.expect_unused(&name).await?,
            }
            if let Some((version, deed)) = calendar_deed(&name, stored.as_ref(), calendar.as_deref()) {
                api.shared.store.set_calendar(calendar.as_deref().map(|new| (new, version)), api.entry(deed)).await?;
            }
            // All are told before any failure is reported. Saving again tells them again.
            let apps = api.apps();
            let told = apps.iter().map(|app| app.set_calendar(name.clone(), calendar.clone()));
            futures::future::join_all(told).await.into_iter().collect()
        })
        .await
    }

    /// Keeps the calendars that `config` names from being deleted while it is saved.
    pub(crate) async fn hold_calendars_of(&self, config: &JobConfig) -> Result<Option<CatalogueLock>> {
        if config.calendars().next().is_none() {
            return Ok(None);
        }
        Ok(Some(self.shared.store.lock_catalogue(false).await?))
    }

    async fn expect_unused(&self, name: &str) -> Result<()> {
        let users = self.users_of(name).await?.join(", ");
        if users.is_empty() {
            return self.expect_no_rule(|rule| rule.calendar() == Some(name)).await;
        }
        Err(Problem::conflict(text!("the calendar is used by {users}", "该日历正被 {users} 使用")))
    }

    /// Whoever has a role anywhere in the namespace reads its calendars.
    pub(crate) async fn stored_calendars(&self) -> Result<Vec<StoredCalendar>> {
        if !self.may_somewhere(Role::Viewer) {
            return Ok(Vec::new());
        }
        Ok(self.shared.store.calendars(&self.namespace).await?)
    }

    pub(super) async fn stored_calendar(&self, name: &str) -> Result<Option<StoredCalendar>> {
        let calendars = self.stored_calendars().await?;
        Ok(calendars.into_iter().find(|stored| stored.name == name))
    }

    async fn users_of(&self, calendar: &str) -> Result<Vec<String>> {
        let mut users = Vec::new();
        for app in self.apps() {
            let keys = app.users_of_calendar(calendar.to_owned(), LISTED_USERS).await?;
            users.extend(keys.iter().map(|key| format!("{}/{}", app.name(), Kind::of(key).1)));
        }
        users.truncate(LISTED_USERS);
        Ok(users)
    }

    async fn calendar_view(
        &self,
        StoredCalendar { name, version, calendar, .. }: StoredCalendar,
    ) -> Result<NamedCalendar> {
        Ok(NamedCalendar {
            covers_until: calendar.covers_until(),
            runs_out_soon: calendar.runs_out_soon(chrono::Utc::now().date_naive()),
            used_by: self.users_of(&name).await?,
            calendar: Arc::unwrap_or_clone(calendar),
            name,
            version,
        })
    }

    pub async fn preview_schedule(&self, request: &PreviewRequest) -> Result<Preview> {
        check_range("count", request.count, 1..=1000)?;
        let calendar = match &request.schedule.calendar {
            Some(name) => {
                let missing = || Problem::invalid(no_such_calendar(name).text).at("schedule.calendar");
                Some(self.stored_calendar(name).await?.ok_or_else(missing)?.calendar)
            }
            None => None,
        };
        let after = millis(request.after).unwrap_or_else(|| self.shared.clock.now());
        let timetable = Timetable::new(&request.schedule, calendar)
            .and_then(|timetable| timetable.check_fires(after).map(|()| timetable));
        Ok(timetable.map_err(|problem| problem.at("schedule"))?.preview(after, request.count.unwrap_or(5) as usize))
    }
}

/// Its next version and what the audit trail will say, unless nothing changes.
pub(crate) fn calendar_deed(
    name: &str,
    stored: Option<&StoredCalendar>,
    new: Option<&Calendar>,
) -> Option<(u32, Deed)> {
    let deed = |action| Deed::new(action, Subject::Calendar, name);
    let version = stored.map_or(1, |stored| stored.version + 1);
    let deed = match (stored.map(|stored| &*stored.calendar), new) {
        (old, new) if old == new => return None,
        (_, None) => deed(AuditAction::Delete),
        (None, Some(_)) => deed(AuditAction::Create).with("version", version),
        (Some(old), Some(new)) => {
            deed(AuditAction::Change).with("version", version).with("changed", changed_days(old, new))
        }
    };
    Some((version, deed))
}

/// The dates that differ, after `week` if that does.
fn changed_days(old: &Calendar, new: &Calendar) -> String {
    let listed = [&old.holidays, &old.workdays, &new.holidays, &new.workdays].into_iter().flat_map(|days| days.keys());
    let differs = |date: &&_| {
        (old.holidays.get(*date), old.workdays.get(*date)) != (new.holidays.get(*date), new.workdays.get(*date))
    };
    let dates = BTreeSet::from_iter(listed.filter(differs)).into_iter().map(ToString::to_string);
    Vec::from_iter((old.week != new.week).then(|| "week".to_owned()).into_iter().chain(dates)).join(", ")
}
