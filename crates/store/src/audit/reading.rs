//! Finding entries. No planner knows whether a name has ten entries or a million, so the index is chosen here.

use fanfold_engine::AuditRecord;
use fanfold_model::{AppId, AuditAction, Author, Deed, Millis, RunId, Serial, Span, Subject};
use sea_orm::{
    ColumnTrait, Condition, EntityTrait, ExprTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
    sea_query::Expr,
};

use super::NO_APP;
use crate::{
    Result, Store,
    entities::audit_entry::{self, Column, Entity},
    error::OrDamaged,
    rows::without_nul,
    runs::first_id_at,
    upsert::ROWS_PER_STATEMENT,
};

/// Up to so many applications are each looked up in their index. More are found sooner by walking the whole trail.
const APPS_ONE_BY_ONE: usize = 32;
/// Indexes are compared by how far back this many of their entries reach. That reads no row.
const SAMPLE: u64 = 10_000;

#[derive(Clone, Debug, Default)]
pub struct AuditFilter {
    pub apps: Vec<AppId>,
    /// Entries that belong to no application: those of these namespaces, on these subjects.
    pub namespaces: Vec<String>,
    pub subjects_of_namespaces: Vec<Subject>,
    pub actor: Option<String>,
    pub action: Option<AuditAction>,
    pub subject: Option<Subject>,
    pub name: Option<String>,
    pub from: Option<Millis>,
    pub to: Option<Millis>,
    /// Only entries older than this one.
    pub before: Option<Serial>,
}

/// What a query walks, newest first.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    /// The index of this column.
    By(&'static str),
    EachApp,
    WholeTrail,
}

impl AuditFilter {
    /// The columns that must have a value, the likeliest to be rare first.
    fn texts(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let texts = [
            ("action", self.action.map(AuditAction::as_str)),
            ("name", self.name.as_deref()),
            ("subject", self.subject.map(Subject::as_str)),
            ("actor", self.actor.as_deref()),
        ];
        texts.into_iter().filter_map(|(column, value)| Some((column, value?)))
    }

    /// Those that pass every wanted entry.
    fn ways(&self) -> Vec<Way> {
        let indexed = self.texts().filter(|(column, value)| left_out_of_index(column) != Some(value));
        let each_app = (self.apps.len() <= APPS_ONE_BY_ONE).then_some(Way::EachApp);
        indexed.map(|(column, _)| Way::By(column)).chain(each_app).collect()
    }

    /// The ids along `way`, with only the conditions that its index answers. No two queries find the same one.
    fn walks(&self, way: Way) -> Vec<Select<Entity>> {
        // An id is never earlier than its entry, and later only by as much as the clock has gone back.
        let latest = self.to.map(|to| first_id_at(to + Span::days(1).millis()));
        let mut ids = Entity::find()
            .select_only()
            .column(Column::Id)
            .apply_if(self.from, |select, from| select.filter(Column::Id.gte(first_id_at(from))))
            .apply_if(latest.into_iter().chain(self.before).min(), |select, end| select.filter(Column::Id.lt(end)));
        if way == Way::EachApp {
            let apps = self.apps.iter().copied().chain((!self.namespaces.is_empty()).then_some(NO_APP));
            return apps.map(|app| ids.clone().filter(Column::AppId.eq(i64::from(app)))).collect();
        }
        if let Some((column, value)) = self.texts().find(|(column, _)| way == Way::By(column)) {
            // A partial index is used only by a query that repeats its condition.
            let partial = left_out_of_index(column).map(|usual| Expr::cust(format!("{column} <> '{usual}'")));
            ids = ids.filter(Expr::col(column).eq(without_nul(value))).apply_if(partial, QueryFilter::filter);
        }
        vec![ids]
    }

    /// The other conditions. Appending nothing and adding 0 keep the planner off their indexes.
    fn rest(&self, way: Way) -> Condition {
        let (text, app) = (|column: &str| Expr::cust(format!("{column} || ''")), || Expr::col(Column::AppId).add(0));
        let outside_apps = Condition::all()
            .add(app().eq(i64::from(NO_APP)))
            .add(Column::Namespace.is_in(self.namespaces.clone()))
            .add(text("subject").is_in(self.subjects_of_namespaces.iter().map(|subject| subject.as_str())));
        let visible = Condition::any().add(app().is_in(self.apps.iter().map(|app| i64::from(*app)))).add(outside_apps);
        let others = self.texts().filter(|(column, _)| way != Way::By(column));
        others
            .fold(Condition::all().add(visible), |all, (column, value)| all.add(text(column).eq(without_nul(value))))
            .add_option(self.from.map(|from| Column::Time.gte(from)))
            .add_option(self.to.map(|to| Column::Time.lt(to)))
    }
}

/// The value that nearly all entries have in this column.
fn left_out_of_index(column: &str) -> Option<&'static str> {
    match column {
        "action" => Some(AuditAction::Trigger.as_str()),
        "subject" => Some(Subject::Job.as_str()),
        _ => None,
    }
}

impl Store {
    /// Newest first.
    pub async fn audit_entries(&self, filter: &AuditFilter, limit: usize) -> Result<Vec<AuditRecord>> {
        let mut ids: Vec<Serial> = Vec::new();
        for select in self.audit_queries(filter).await? {
            let newest = select.order_by_desc(Column::Id).limit(limit as u64);
            ids.extend(newest.into_tuple::<Serial>().all(&self.readers).await?);
        }
        ids.sort_unstable_by(|left, right| right.cmp(left));
        ids.truncate(limit);
        let mut rows = Vec::new();
        for ids in ids.chunks(ROWS_PER_STATEMENT) {
            let found = Entity::find().filter(Column::Id.is_in(ids.iter().copied()));
            rows.extend(found.order_by_desc(Column::Id).all(&self.readers).await?);
        }
        rows.into_iter().map(record).collect()
    }

    /// Counts no further than `most`.
    pub async fn count_audit_entries(&self, filter: &AuditFilter, most: u64) -> Result<u64> {
        let mut count = 0;
        for select in self.audit_queries(filter).await? {
            count += self.count_rows(select.limit(most - count).into_query()).await?;
        }
        Ok(count)
    }

    /// Queries for the ids of the entries that `filter` matches.
    async fn audit_queries(&self, filter: &AuditFilter) -> Result<Vec<Select<Entity>>> {
        let way = self.sparsest_way(filter).await?;
        Ok(filter.walks(way).into_iter().map(|walk| walk.filter(filter.rest(way))).collect())
    }

    async fn sparsest_way(&self, filter: &AuditFilter) -> Result<Way> {
        let (ways, mut reaches) = (filter.ways(), Vec::new());
        if let [only] = ways[..] {
            return Ok(only);
        }
        for way in ways {
            let Some(reach) = self.reach_of_sample(filter, way).await? else { return Ok(way) };
            reaches.push((way, reach));
        }
        Ok(reaches.into_iter().min_by_key(|(_, reach)| *reach).map_or(Way::WholeTrail, |(way, _)| way))
    }

    /// The id at which the sample of the densest walk ends. `None` if every walk is shorter than a sample.
    async fn reach_of_sample(&self, filter: &AuditFilter, way: Way) -> Result<Option<Serial>> {
        let mut reach = None;
        for walk in filter.walks(way) {
            let end = walk.order_by_desc(Column::Id).offset(SAMPLE).limit(1).into_tuple::<Serial>();
            reach = Ord::max(reach, end.one(&self.readers).await?);
        }
        Ok(reach)
    }
}

fn record(row: audit_entry::Model) -> Result<AuditRecord> {
    let id = row.id;
    let read = || {
        let author = Author { reason: row.reason, ..Author::new(row.actor_kind.parse().ok()?, &row.actor) };
        let deed = Deed {
            app: Some(row.app_id as AppId).filter(|app| *app != NO_APP),
            run: row.run_id.map(RunId),
            details: serde_json::from_str(&row.details).ok()?,
            ..Deed::new(row.action.parse().ok()?, row.subject.parse().ok()?, &row.name)
        };
        Some(AuditRecord { id, time: row.time, author, deed })
    };
    read().or_damaged("audit entry", id)
}

#[cfg(test)]
mod tests {
    use sea_orm::ConnectionTrait;

    use super::*;

    #[tokio::test]
    async fn of_two_filters_the_rarer_is_walked() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open_sqlite(&folder.path().join("fanfold.db")).await.unwrap();
        let entries = "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 40000)
            INSERT INTO audit_entries SELECT n, iif(n = 1, 2, 1), '', n, iif(n = 2, 'mei', iif(n % 3 = 0, 'bob', 'ci')),
                'user', 'trigger', iif(n = 3, 'workflow', 'job'), 'poll', NULL, '{}', '' FROM numbers";
        store.writer.execute_unprepared(entries).await.unwrap();

        let busy = || AuditFilter { apps: vec![1, 2], name: Some("poll".to_owned()), ..AuditFilter::default() };
        for (filter, way, count) in [
            (AuditFilter { actor: Some("mei".to_owned()), ..busy() }, Way::By("actor"), 1),
            (AuditFilter { actor: Some("bob".to_owned()), ..busy() }, Way::By("actor"), 13_333),
            (AuditFilter { subject: Some(Subject::Workflow), ..busy() }, Way::By("subject"), 1),
            (AuditFilter { apps: vec![2], ..busy() }, Way::EachApp, 1),
            (AuditFilter { apps: (2..50).collect(), name: None, ..busy() }, Way::WholeTrail, 1),
        ] {
            assert_eq!(store.sparsest_way(&filter).await.unwrap(), way, "{filter:?}");
            assert_eq!(store.count_audit_entries(&filter, 20_000).await.unwrap(), count, "{filter:?}");
        }
    }
}
