//! Connecting to PostgreSQL, and its locks.

use std::{
    io,
    sync::Arc,
    time::{Duration, Instant},
};

use sea_orm::{
    ConnectionTrait, DatabaseConnection, DatabaseTransaction, DbErr, SqlxPostgresConnector, TransactionTrait,
};
use sqlx::{
    ConnectOptions, Connection, PgConnection, Row,
    postgres::{PgConnectOptions, PgPoolOptions},
};
use tokio::{sync::Mutex, time::timeout};

use crate::{Result, StoreError, error::from_sqlx, postgres_tls};

const OLDEST_VERSION: u32 = 15;
const ANSWER_WITHIN: Duration = Duration::from_secs(2);
/// Any number that nothing else in the database locks: “fanfold” in ASCII.
const CATALOGUE_LOCK: i64 = 0x0066_616E_666F_6C64;

/// Work of one kind must never wait for a connection that work of another kind holds.
pub struct Pools {
    pub readers: DatabaseConnection,
    pub writers: DatabaseConnection,
    pub locks: DatabaseConnection,
    pub heartbeat: DatabaseConnection,
}

/// Every connection carries the name of its `process`, so that another server can end them.
pub async fn connect(url: &str, process: &str) -> Result<Pools> {
    let options = postgres_tls::connect_options(url)?;
    let options =
        options.application_name(&connection_name(process)).extra_float_digits(None).disable_statement_logging();
    check_server(&options).await?;
    let silence = Silence::default();
    let pool = |size: u32, patience: u64, own_settings: &'static str| {
        let (before, after) = (silence.clone(), silence.clone());
        let pool = PgPoolOptions::new()
            .max_connections(size)
            .acquire_timeout(Duration::from_secs(patience))
            .test_before_acquire(false)
            .before_acquire(move |connection, usage| Box::pin(before.clone().check_idle(connection, usage.idle_for)))
            .after_release(move |connection, _| Box::pin(after.clone().check(connection)))
            .after_connect(move |connection, _| {
                let settings = sqlx::AssertSqlSafe(format!("{SESSION_SETTINGS};{own_settings}"));
                Box::pin(async { sqlx::raw_sql(settings).execute(connection).await.map(drop) })
            });
        SqlxPostgresConnector::from_sqlx_postgres_pool(pool.connect_lazy_with(options.clone()))
    };
    // A server that freezes after it has been expelled has nobody to end its transactions.
    let writers = pool(8, 10, "SET idle_in_transaction_session_timeout = '10s'");
    Ok(Pools { readers: pool(10, 10, ""), writers, locks: pool(3, 10, ""), heartbeat: pool(4, 2, "") })
}

/// When a connection last failed to answer.
#[derive(Clone, Default)]
struct Silence(Arc<Mutex<Option<Instant>>>);

impl Silence {
    /// sqlx would wait for ever on a connection whose network is cut, and so lose its place in the pool.
    async fn check(self, connection: &mut PgConnection) -> sqlx::Result<bool> {
        let answer = timeout(ANSWER_WITHIN, connection.ping()).await;
        if answer.is_err() {
            *self.0.lock().await = Some(Instant::now());
        }
        answer.map_err(io::Error::from)?.map(|()| true)
    }

    /// One that has been idle may have outlived its database. If another has meanwhile, it is not worth the wait.
    async fn check_idle(self, connection: &mut PgConnection, idle_for: Duration) -> sqlx::Result<bool> {
        if idle_for <= Duration::from_secs(1) {
            return Ok(true);
        }
        if self.0.lock().await.is_some_and(|silence| silence.elapsed() < idle_for) {
            return Err(io::Error::from(io::ErrorKind::TimedOut).into());
        }
        self.check(connection).await
    }
}

/// A commit is acknowledged only once it is on disk, whatever the database's default. The queries are small, and the
/// tables change faster than their statistics, so plans keep to the indexes.
const SESSION_SETTINGS: &str = "
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
    SET jit = off;
    SET enable_seqscan = off;
    SET default_transaction_isolation = 'read committed'";

pub fn connection_name(process: &str) -> String {
    format!("fanfold-{process}")
}

async fn check_server(options: &PgConnectOptions) -> Result<()> {
    let (mut first, mut second) =
        tokio::try_join!(options.connect(), options.connect()).map_err(postgres_tls::explain)?;
    let version = first.server_version_num().unwrap_or_default() / 10_000;
    if version < OLDEST_VERSION {
        return Err(StoreError::Unsuitable(format!(
            "PostgreSQL {OLDEST_VERSION} or later is needed, and this is {version}"
        )));
    }
    if ask(&mut first, "SHOW server_encoding").await? != "UTF8" {
        return Err(StoreError::Unsuitable("the database must be created with ENCODING 'UTF8'".to_owned()));
    }
    if share_backends(&mut first, &mut second).await? {
        return Err(StoreError::Unsuitable(
            "the database is reached through a pooler that shares connections between clients. \
             Set PgBouncer's pool_mode to session for this database, or connect directly"
                .to_owned(),
        ));
    }
    tokio::try_join!(first.close(), second.close()).map(drop).map_err(from_sqlx)
}

/// A pooler that lends connections by transaction gives two clients the same backend, or one client two. Its other
/// clients can hide that once, but hardly every time.
async fn share_backends(first: &mut PgConnection, second: &mut PgConnection) -> Result<bool> {
    let backend = "SELECT pg_backend_pid()::text";
    let own = ask(first, backend).await?;
    for _ in 0..5 {
        let other = ask(second, "BEGIN; SELECT pg_backend_pid()::text").await?;
        if other == own || ask(first, backend).await? != own {
            return Ok(true);
        }
        ask(second, "SELECT ''; COMMIT").await?;
    }
    Ok(false)
}

/// Unprepared, since such a pooler breaks prepared statements.
async fn ask(connection: &mut PgConnection, query: &'static str) -> Result<String> {
    let rows = sqlx::raw_sql(query).fetch_all(connection).await.map_err(from_sqlx)?;
    rows.first().ok_or(sqlx::Error::RowNotFound).and_then(|row| row.try_get(0)).map_err(from_sqlx)
}

/// The lock lasts as long as the transaction.
pub async fn lock_catalogue(
    locks: &DatabaseConnection,
    alone: bool,
) -> std::result::Result<DatabaseTransaction, DbErr> {
    let (transaction, mode) = (locks.begin().await?, if alone { "" } else { "_shared" });
    transaction.execute_unprepared(&format!("SELECT pg_advisory_xact_lock{mode}({CATALOGUE_LOCK})")).await?;
    Ok(transaction)
}

/// The code of `disk_full`.
pub const OUT_OF_ROOM: &str = "53100";
