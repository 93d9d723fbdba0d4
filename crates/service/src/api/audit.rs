//! The audit trail. Every use case that changes or exports something records it, in one of three ways:
//!
//! - Through an application's owner: pass [`Api::author`] to the operation, which gives it to
//!   `Owner::apply_for`. The engine makes the entry, in the same commit.
//! - In a transaction of its own: pass [`Api::entry`] to the store, which ends it with `commit_audited`.
//! - Otherwise: `self.audit(Deed::new(AuditAction::Export, Subject::Logs, job).in_run(run)).await?`.

use std::sync::Arc;

use fanfold_engine::AuditRecord;
use fanfold_model::{
    ActorKind, AuditAction, AuditEntry, AuditQuery, Author, Deed, Millis, Page, Role, Subject, check_size, limits,
    page_size, time_of,
};
use fanfold_store::{AuditFilter, NewEntry};

use super::{millis, serial_of};
use crate::{
    Api, Download, Result,
    search::{COUNTED, capped_total},
    spreadsheet::{Cell, spreadsheet},
    to_the_end,
};

const COLUMNS: [&str; 10] =
    ["time", "actor", "actor_kind", "action", "subject", "app", "name", "run", "details", "reason"];

/// For what a user does to their own account before there is a caller. With no `namespace` it is the installation's.
pub(crate) fn own_entry(namespace: &str, time: Millis, deed: Deed) -> NewEntry {
    NewEntry { namespace: namespace.to_owned(), time, author: Author::new(ActorKind::User, &deed.name), deed }
}

impl Api {
    /// The same caller, who gives `reason` for what it does next. It may be empty.
    pub fn because(&self, reason: &str) -> Result<Self> {
        check_size("reason", reason.len(), limits::REMARK_BYTES)?;
        Ok(self.acting_as(Author { reason: reason.trim().to_owned(), ..self.author() }))
    }

    /// The same caller, whose next entries also have this detail.
    pub(crate) fn noting(&self, name: &str, value: impl ToString) -> Self {
        self.acting_as(self.author().with(name, value))
    }

    pub(crate) fn acting_as(&self, author: Author) -> Self {
        Self { author: Arc::new(author), ..self.clone() }
    }

    pub(crate) fn author(&self) -> Author {
        Author::clone(&self.author)
    }

    pub(crate) fn entry(&self, deed: Deed) -> NewEntry {
        NewEntry { namespace: self.namespace.to_string(), time: self.shared.clock.now(), author: self.author(), deed }
    }

    pub(crate) async fn audit(&self, deed: Deed) -> Result<()> {
        let (store, entry) = (self.shared.store.clone(), self.entry(deed));
        to_the_end(async move { Ok(store.audit(entry).await?) }).await
    }

    /// For what belongs to no namespace, which only the installation's admins read.
    pub(crate) fn installation_entry(&self, deed: Deed) -> NewEntry {
        NewEntry { namespace: String::new(), ..self.entry(deed) }
    }

    /// Newest first.
    pub async fn audit_trail(&self, query: &AuditQuery) -> Result<Page<AuditEntry>> {
        let count = self.shared.store.count_audit_entries(&self.audit_filter(query)?, COUNTED).await?;
        Ok(Page { total: capped_total(count), ..self.audit_page(query).await? })
    }

    /// All that `query` matches, whatever its limit and cursor.
    pub async fn export_audit_trail(&self, query: &AuditQuery) -> Result<Download> {
        let filter = self.audit_filter(query)?;
        let deed = Deed::new(AuditAction::Export, Subject::AuditTrail, "")
            .with_some("actor", query.actor.as_ref())
            .with_some("action", query.action)
            .with_some("subject", query.subject)
            .with_some("name", query.name.as_ref())
            .with_some("from", query.from.map(|time| time.to_rfc3339()))
            .with_some("to", query.to.map(|time| time.to_rfc3339()));
        self.audit(Deed { app: query.app.as_ref().and(filter.apps.first().copied()), ..deed }).await?;
        let (api, query) = (self.clone(), query.clone());
        let page = move |cursor| {
            let (api, query) = (api.clone(), AuditQuery { cursor, limit: Some(limits::PAGE_ITEMS), ..query.clone() });
            async move { api.refreshed().await?.audit_page(&query).await }
        };
        spreadsheet("audit", &COLUMNS, page, cells).await
    }

    async fn audit_page(&self, query: &AuditQuery) -> Result<Page<AuditEntry>> {
        let limit = page_size(query.limit)?;
        let filter = AuditFilter { before: serial_of(query.cursor.as_deref())?, ..self.audit_filter(query)? };
        let records = self.shared.store.audit_entries(&filter, limit + 1).await?;
        let has_more = records.len() > limit;
        let items = Vec::from_iter(records.into_iter().take(limit).map(|record| self.audit_entry(record)));
        let next = items.last().filter(|_| has_more).map(|last| last.id.clone());
        Ok(Page { items, total: None, next, ..Page::default() })
    }

    fn audit_filter(&self, query: &AuditQuery) -> Result<AuditFilter> {
        let trimmed = |text: &Option<String>| text.as_deref().map(|text| text.trim().to_owned());
        let may_read = |subject: &Subject| match subject {
            Subject::Calendar => self.may_somewhere(Role::Viewer),
            Subject::User => self.may_in_namespace(Role::Admin),
            _ => self.may_in_namespace(Role::Viewer),
        };
        let installation = self.rights().is_installation_admin().then(String::new);
        let namespaces = installation.into_iter().chain([self.namespace.to_string()]);
        Ok(AuditFilter {
            apps: self.app_ids(query.app.as_deref())?,
            namespaces: namespaces.filter(|_| query.app.is_none()).collect(),
            subjects_of_namespaces: Subject::ALL.iter().copied().filter(may_read).collect(),
            actor: trimmed(&query.actor),
            action: query.action,
            subject: query.subject,
            name: trimmed(&query.name),
            from: millis(query.from),
            to: millis(query.to),
            before: None,
        })
    }

    fn audit_entry(&self, AuditRecord { id, time, author, deed }: AuditRecord) -> AuditEntry {
        AuditEntry {
            id: format!("{id:016x}"),
            time: time_of(time),
            actor: author.name,
            actor_kind: author.kind,
            action: deed.action,
            subject: deed.subject,
            app: deed.app.and_then(|app| self.shared.apps.get(app)).map(|app| app.name().to_owned()),
            name: deed.name,
            run: deed.run,
            details: deed.details,
            reason: author.reason,
        }
    }
}

fn cells(entry: AuditEntry) -> Vec<Cell> {
    let details = Vec::from_iter(entry.details.iter().map(|(name, value)| format!("{name}={value}")));
    vec![
        Cell::time(entry.time),
        Cell::text(entry.actor),
        Cell::text(entry.actor_kind),
        Cell::text(entry.action),
        Cell::text(entry.subject),
        Cell::optional(entry.app),
        Cell::text(entry.name),
        Cell::optional(entry.run),
        Cell::text(details.join("; ")),
        Cell::text(entry.reason),
    ]
}
