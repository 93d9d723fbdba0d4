//! Connecting to SQLite, and keeping its file.

use std::{path::Path, time::Duration};

use sea_orm::{
    DatabaseConnection, DatabaseTransaction, DbErr, SqliteTransactionMode, SqlxSqliteConnector, TransactionOptions,
    TransactionTrait,
};
use sqlx::{
    ConnectOptions, Connection,
    sqlite::{SqliteAutoVacuum, SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous},
};

use crate::{StoreError, error::from_sqlx};

const READERS: u32 = 6;

fn options(file: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new().filename(file).busy_timeout(Duration::from_secs(30)).disable_statement_logging()
}

fn pool() -> SqlitePoolOptions {
    SqlitePoolOptions::new().test_before_acquire(false).max_lifetime(None).acquire_timeout(Duration::from_secs(120))
}

pub async fn writer(file: &Path) -> crate::Result<DatabaseConnection> {
    // Setting this writes to the file, which may be a newer version's.
    let is_new = !file.metadata().is_ok_and(|file| file.len() > 0);
    let options = if is_new { options(file).auto_vacuum(SqliteAutoVacuum::Incremental) } else { options(file) };
    let options = options
        .create_if_missing(true)
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full)
        // On macOS a plain fsync stops at the drive's cache.
        .pragma("fullfsync", "ON")
        .pragma("cache_size", "-16384")
        // In pages. The writer usually folds the log long before it comes to this.
        .pragma("wal_autocheckpoint", "12000")
        .pragma("journal_size_limit", "67108864")
        .statement_cache_capacity(128);
    let pool = pool().max_connections(1).idle_timeout(None).connect_with(options).await.map_err(from_sqlx)?;
    Ok(SqlxSqliteConnector::from_sqlx_sqlite_pool(pool))
}

pub fn readers(file: &Path) -> DatabaseConnection {
    let options = options(file).pragma("query_only", "ON");
    SqlxSqliteConnector::from_sqlx_sqlite_pool(pool().max_connections(READERS).connect_lazy_with(options))
}

pub async fn begin(writer: &DatabaseConnection) -> Result<DatabaseTransaction, DbErr> {
    let sqlite_transaction_mode = Some(SqliteTransactionMode::Immediate);
    writer.begin_with_options(TransactionOptions { sqlite_transaction_mode, ..TransactionOptions::default() }).await
}

/// Folds the write-ahead log into the database file. If that fails, as on a full disk, the log still has everything.
pub async fn checkpoint(writer: &DatabaseConnection) {
    if let Err(error) =
        sqlx::raw_sql("PRAGMA wal_checkpoint(PASSIVE)").execute(writer.get_sqlite_connection_pool()).await
    {
        tracing::debug!(%error, "the write-ahead log was not folded");
    }
}

/// `SQLITE_FULL`, and a write or growth that the system refused, which is how a quota shows.
pub const OUT_OF_ROOM: [&str; 3] = ["13", "778", "4874"];

/// Truncates the file by some of its free pages. Returns whether enough are left for another step.
pub async fn shrink(writer: &DatabaseConnection) -> crate::Result<bool> {
    const PAGES_PER_STEP: i64 = 512;
    let pool = writer.get_sqlite_connection_pool();
    if sqlx::query_scalar::<_, i64>("PRAGMA freelist_count").fetch_one(pool).await.map_err(from_sqlx)? < PAGES_PER_STEP
    {
        return Ok(false);
    }
    let step = sqlx::AssertSqlSafe(format!("PRAGMA incremental_vacuum({PAGES_PER_STEP})"));
    sqlx::raw_sql(step).execute(pool).await.map_err(from_sqlx)?;
    // The file gets shorter only when the log is folded into it.
    checkpoint(writer).await;
    Ok(true)
}

/// Writes the database at `file` as it is at one instant into the new file `copy`, while a server may be using it.
pub async fn copy_sqlite(file: &Path, copy: &Path) -> crate::Result<()> {
    let mut connection = options(file).read_only(true).connect().await.map_err(from_sqlx)?;
    sqlx::query("VACUUM INTO ?").bind(copy.to_string_lossy()).execute(&mut connection).await.map_err(from_sqlx)?;
    connection.close().await.map_err(from_sqlx)
}

/// Refuses a file that is not a whole Fanfold database.
pub async fn check_sqlite(file: &Path) -> crate::Result<()> {
    let check = async {
        let mut connection = options(file).read_only(true).connect().await?;
        sqlx::query("SELECT value FROM settings WHERE name = 'database_id'").fetch_one(&mut connection).await?;
        sqlx::query_scalar::<_, String>("PRAGMA quick_check(1)").fetch_one(&mut connection).await
    };
    match check.await.unwrap_or_else(|error| error.to_string()) {
        verdict if verdict == "ok" => Ok(()),
        fault => Err(StoreError::Unsuitable(format!("{} is not a whole Fanfold database: {fault}", file.display()))),
    }
}
