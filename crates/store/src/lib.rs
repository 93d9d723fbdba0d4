//! Fanfold's database: its entities, the encoding of blocks, and every query.

mod activity;
mod alerts;
mod applications;
mod audit;
mod blob;
mod blocks;
mod calendars;
mod cluster;
mod commit;
mod credentials;
mod digests;
mod entities;
mod error;
mod files;
#[cfg(test)]
mod fuzz;
mod gather;
mod jobs;
mod logs;
mod namespaces;
mod outcomes;
mod postgres;
mod postgres_commits;
mod postgres_tls;
mod retention;
mod rows;
mod runs;
mod settings;
mod snapshot;
mod sqlite;
mod sqlite_commits;
mod transfer;
mod upsert;
mod users;
mod versions;
mod workers;
mod writes;

use std::{path::Path, sync::Arc};

use fanfold_migrations::{Migrator, MigratorTrait};
use fanfold_model::{Rights, RunId, Token};
use sea_orm::DatabaseConnection;
use tokio::sync::RwLock;

pub use crate::{
    alerts::{AlertFilter, Backlog, StoredAlert, StoredChannel},
    applications::StoredApp,
    audit::{AuditFilter, NewEntry},
    blocks::{BlockFilter, Scope, Walk},
    calendars::StoredCalendar,
    cluster::{Member, Ownership},
    digests::PartSize,
    error::StoreError,
    files::AcceptedFile,
    jobs::JobFilter,
    logs::{LogFilter, StoredLogs},
    runs::RunFilter,
    sqlite::{check_sqlite, copy_sqlite},
    users::StoredUser,
    versions::VersionHead,
};
use crate::{
    blocks::ContentCache, gather::Gather, jobs::VersionCache, runs::JobKey, sqlite_commits::SqliteCommits,
    workers::WorkerCache,
};

pub type Result<T> = std::result::Result<T, StoreError>;

/// Cheap to clone.
#[derive(Clone)]
pub struct Store {
    readers: DatabaseConnection,
    /// On SQLite it is one connection.
    writer: DatabaseConnection,
    heartbeat: DatabaseConnection,
    backend: Backend,
    contents: Arc<ContentCache>,
    versions: Arc<VersionCache>,
    worker_infos: Arc<WorkerCache>,
    idempotency_keys: Arc<Gather<JobKey, RunId>>,
    token_holders: Arc<Gather<String, (Token, Rights)>>,
}

#[derive(Clone)]
enum Backend {
    Sqlite { commits: SqliteCommits, catalogue: Arc<RwLock<()>> },
    Postgres { locks: DatabaseConnection },
}

/// Dropping it lets go.
pub struct CatalogueLock {
    _held: Box<dyn Send + Sync>,
}

impl Store {
    /// Opens the SQLite database at `file`, creating and migrating it as needed.
    pub async fn open_sqlite(file: &Path) -> Result<Self> {
        let (writer, readers) = (sqlite::writer(file).await?, sqlite::readers(file));
        let commits = SqliteCommits::spawn(writer.clone());
        Self::migrated(readers.clone(), writer, readers, Backend::Sqlite { commits, catalogue: Arc::default() }).await
    }

    /// Opens and migrates a PostgreSQL database. `process` is random, and names this server's connections.
    pub async fn open_postgres(url: &str, process: &str) -> Result<Self> {
        let pools = postgres::connect(url, process).await?;
        Self::migrated(pools.readers, pools.writers, pools.heartbeat, Backend::Postgres { locks: pools.locks }).await
    }

    async fn migrated(
        readers: DatabaseConnection,
        writer: DatabaseConnection,
        heartbeat: DatabaseConnection,
        backend: Backend,
    ) -> Result<Self> {
        let (contents, versions) = (Arc::new(blocks::content_cache()), Arc::new(jobs::version_cache()));
        let store = Self {
            readers,
            writer,
            heartbeat,
            backend,
            contents,
            versions,
            worker_infos: Arc::new(WorkerCache::new(4096)),
            idempotency_keys: Arc::default(),
            token_holders: Arc::default(),
        };
        // Servers that start together take turns.
        let _alone = store.lock_catalogue(true).await?;
        let known = Vec::from_iter(Migrator::migrations().iter().map(|migration| migration.name().to_owned()));
        let applied = Migrator::get_migration_models(&store.writer).await?;
        if let Some(unknown) = applied.into_iter().find(|applied| !known.contains(&applied.version)) {
            return Err(StoreError::Unsuitable(format!(
                "the data was written by a newer Fanfold (its migration {} is not known to this one), and is left as it is",
                unknown.version
            )));
        }
        Migrator::up(&store.writer, None).await?;
        Ok(store)
    }

    pub fn is_sqlite(&self) -> bool {
        matches!(self.backend, Backend::Sqlite { .. })
    }

    /// One lock for all servers. It is held `alone` to change users, roles, namespaces, applications, calendars and
    /// workflows, and shared to save or delete a job, so that nothing comes to name what is no longer there.
    pub async fn lock_catalogue(&self, alone: bool) -> Result<CatalogueLock> {
        let _held: Box<dyn Send + Sync> = match &self.backend {
            Backend::Sqlite { catalogue, .. } if alone => Box::new(catalogue.clone().write_owned().await),
            Backend::Sqlite { catalogue, .. } => Box::new(catalogue.clone().read_owned().await),
            Backend::Postgres { locks } => {
                // A caller that hung up in the middle of `BEGIN` would leave the connection inside a transaction.
                let locks = locks.clone();
                let lock = tokio::spawn(async move { postgres::lock_catalogue(&locks, alone).await });
                Box::new(lock.await.map_err(|_| StoreError::Closed)??)
            }
        };
        Ok(CatalogueLock { _held })
    }

    /// On SQLite, closing the last connection folds the write-ahead log into the database file.
    pub async fn close(&self) -> Result<()> {
        self.readers.close_by_ref().await?;
        Ok(self.writer.close_by_ref().await?)
    }
}
