//! Which servers there are and which applications they own. PostgreSQL does all the coordinating, by its own clock.

use std::time::Duration;

use fanfold_model::{AppId, Millis, Serial};
use sea_orm::{ConnectionTrait, DbBackend, EntityTrait, QueryOrder, QueryResult, Statement, Value};
use tokio::time::timeout;

use crate::{
    Result, Store, StoreError, StoredApp,
    entities::{application, server},
    postgres::connection_name,
};

const NOW: &str = "(extract(epoch FROM clock_timestamp()) * 1000)::bigint";

const RAISE_WITHIN: Duration = Duration::from_secs(5);
/// A commit whose last bytes never arrive keeps its application's row locked, and none of PostgreSQL's timeouts ends it.
const END_CUT_COMMITS: &str = "
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user AND application_name LIKE 'fanfold-%'
    AND state = 'active' AND wait_event = 'ClientRead' AND xact_start < now() - interval '5s'";

/// One stay of one server process in the cluster. A server that has been expelled joins again under another id.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub id: String,
    pub url: String,
    pub version: String,
    pub joined_at: Millis,
}

#[derive(Clone, Debug)]
pub struct Ownership {
    pub app: StoredApp,
    /// It may name a member that is gone.
    pub owner: Option<String>,
    pub last_serial: Serial,
}

impl Store {
    async fn ask_cluster(&self, sql: &str, values: impl IntoIterator<Item = Value>) -> Result<Vec<QueryResult>> {
        Ok(self.heartbeat.query_all_raw(Statement::from_sql_and_values(DbBackend::Postgres, sql, values)).await?)
    }

    pub async fn join(&self, id: &str, process: &str, url: &str, version: &str) -> Result<()> {
        let sql = format!(
            "INSERT INTO servers (id, connection_name, url, version, joined_at, seen_at) \
             VALUES ($1, $2, $3, $4, {NOW}, {NOW}) ON CONFLICT DO NOTHING"
        );
        self.ask_cluster(&sql, [id.into(), connection_name(process).into(), url.into(), version.into()]).await.map(drop)
    }

    /// Renews a member's lease and gives the database's time, or `None` if the member has been expelled.
    pub async fn beat(&self, id: &str) -> Result<Option<Millis>> {
        let rows = self
            .ask_cluster(&format!("UPDATE servers SET seen_at = {NOW} WHERE id = $1 RETURNING seen_at"), [id.into()])
            .await?;
        Ok(rows.first().map(|row| row.try_get_by_index(0)).transpose()?)
    }

    /// Expels the members that have been silent for `lease`.
    pub async fn expel_silent(&self, lease: Millis) -> Result<()> {
        self.expel(&format!("seen_at < {NOW} - $1"), lease.into()).await
    }

    /// Expels whoever was at `url`, for a server that has just started there.
    pub async fn expel_predecessor(&self, url: &str) -> Result<()> {
        self.expel("url = $1", url.into()).await
    }

    /// A member that is frozen inside a transaction still holds locks, so its transactions are ended too.
    async fn expel(&self, condition: &str, value: Value) -> Result<()> {
        let sql = format!(
            "WITH gone AS (DELETE FROM servers WHERE {condition} RETURNING connection_name) \
             SELECT pg_terminate_backend(activity.pid) FROM gone, LATERAL (\
                 SELECT pid FROM pg_stat_activity WHERE application_name = gone.connection_name \
                 AND xact_start IS NOT NULL AND pid <> pg_backend_pid() AND usename = current_user OFFSET 0) activity"
        );
        self.ask_cluster(&sql, [value]).await.map(drop)
    }

    pub async fn leave(&self, id: &str) -> Result<()> {
        self.ask_cluster("DELETE FROM servers WHERE id = $1", [id.into()]).await.map(drop)
    }

    /// Oldest first.
    pub async fn members(&self) -> Result<Vec<Member>> {
        let rows = server::Entity::find().order_by_asc(server::Column::JoinedAt).all(&self.heartbeat).await?;
        let member =
            |row: server::Model| Member { id: row.id, url: row.url, version: row.version, joined_at: row.joined_at };
        Ok(rows.into_iter().map(member).collect())
    }

    pub async fn ownerships(&self) -> Result<Vec<Ownership>> {
        let rows = application::Entity::find().order_by_asc(application::Column::Id).all(&self.heartbeat).await?;
        let ownership = |row: application::Model| Ownership {
            owner: row.owner.clone(),
            last_serial: row.last_serial,
            app: row.into(),
        };
        Ok(rows.into_iter().map(ownership).collect())
    }

    /// Hands an application from `from` to `to`. Returns whether `from` still had it, and nobody held its row.
    pub async fn hand_over(&self, app: AppId, from: Option<&str>, to: Option<&str>) -> Result<bool> {
        let sql = "UPDATE applications SET owner = $3, epoch = epoch + 1 WHERE id = \
                   (SELECT id FROM applications WHERE id = $1 AND owner IS NOT DISTINCT FROM $2 FOR UPDATE SKIP LOCKED) \
                   RETURNING id";
        let values = [i64::from(app).into(), from.map(str::to_owned).into(), to.map(str::to_owned).into()];
        Ok(!self.ask_cluster(sql, values).await?.is_empty())
    }

    /// Shuts out every commit that is still on its way, and gives the epoch for the next ones. `None` means that
    /// `member` does not own the application.
    pub async fn raise_epoch(&self, app: AppId, member: &str) -> Result<Option<i64>> {
        let sql = "UPDATE applications SET epoch = epoch + 1 WHERE id = $1 AND owner = $2 RETURNING epoch";
        let raise = Statement::from_sql_and_values(DbBackend::Postgres, sql, [i64::from(app).into(), member.into()]);
        let Ok(raised) = timeout(RAISE_WITHIN, self.writer.query_one_raw(raise)).await else {
            self.ask_cluster(END_CUT_COMMITS, []).await?;
            return Err(StoreError::Silent);
        };
        Ok(raised?.map(|row| row.try_get_by_index(0)).transpose()?)
    }
}
