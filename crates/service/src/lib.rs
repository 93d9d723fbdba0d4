//! The running system. It drives the engines, commits what they decide and checks access. Every use case is a
//! method of [`Api`], which REST and the console both call.

mod access;
mod alerts;
mod api;
mod apps;
mod clock;
mod cluster;
mod difference;
mod digests;
mod download;
mod files;
mod maintenance;
mod metrics;
mod misreading;
mod operations;
mod owner;
mod passwords;
mod private;
mod search;
mod secrets;
mod settings;
mod sign_on;
mod slowdown;
mod spreadsheet;
mod startup;
mod upkeep;
mod views;
mod watchers;
mod worker_link;
mod workflows;
pub mod yaml;

use std::{fs::File, sync::Arc, time::Instant};

use fanfold_model::{Millis, Problem, ProblemKind, Retention, Span, text};
use fanfold_store::Store;
use tokio::sync::{Mutex, Semaphore};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

pub use crate::{
    access::Credential,
    alerts::AlertOrigin,
    api::Api,
    cluster::PEER_PATH,
    difference::line_difference,
    download::Download,
    maintenance::{backup, move_to_postgres, reset_password, restore},
    misreading::{nearest, unreadable},
    settings::Settings,
    sign_on::{CALLBACK_PATH, GroupRole, SignOnSettings},
    worker_link::WorkerGate,
};
use crate::{
    alerts::Outlets,
    apps::Apps,
    clock::Clock,
    cluster::{Membership, Peers},
    metrics::Metrics,
    search::Indexer,
    slowdown::Slowdown,
    upkeep::Pruning,
    watchers::Watchers,
};

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub type Result<T> = std::result::Result<T, Problem>;

#[derive(Clone)]
pub struct Service(Arc<Shared>);

struct Shared {
    store: Store,
    apps: Apps,
    watchers: Arc<Watchers>,
    digests: digests::Digests,
    indexer: Indexer,
    pruning: Pruning,
    outlets: Outlets,
    worker_lease: Span,
    retention: Retention,
    clock: Clock,
    started: Instant,
    metrics: Metrics,
    metrics_token_hash: Option<String>,

    url: String,
    public_url: String,
    /// Both are there only on PostgreSQL.
    peers: Option<Arc<Peers>>,
    membership: Option<Mutex<Membership>>,

    admin_token_hash: Option<String>,
    sign_on: Option<sign_on::SignOn>,
    slowdown: Slowdown,
    /// Each password check takes 19 MB, so only a few run at once.
    password_checks: Semaphore,

    stopping: CancellationToken,
    tasks: TaskTracker,
    /// Its lock keeps a second server out of the data folder.
    _folder_lock: File,
}

impl Service {
    /// Whether the database answers and every owner on this server is serving.
    pub fn is_healthy(&self) -> bool {
        !self.0.stopping.is_cancelled()
            && self.0.check_lease().is_ok()
            && self.0.apps.owners().iter().all(|owner| owner.is_serving())
    }

    /// Where people reach the console, with its prefix and no slash at the end.
    pub fn public_url(&self) -> &str {
        &self.0.public_url
    }

    /// Ends connections, waits and upkeep. Live runs need nothing: they are on disk.
    pub async fn shutdown(&self) {
        self.0.stopping.cancel();
        self.0.tasks.close();
        self.0.tasks.wait().await;
        // A database that has stopped answering must not keep the server from stopping.
        if let Ok(Err(error)) = tokio::time::timeout(std::time::Duration::from_secs(5), self.0.store.close()).await {
            tracing::warn!(%error, "the database was not closed cleanly");
        }
    }
}

impl Shared {
    fn check_lease(&self) -> Result<()> {
        self.peers.as_ref().map_or(Ok(()), |peers| peers.check_lease())
    }

    fn started_at(&self) -> Millis {
        self.clock.now() - self.started.elapsed().as_millis() as Millis
    }
}

fn stopping() -> Problem {
    Problem::new(ProblemKind::Unavailable, text!("the server is stopping", "服务端正在停止"))
}

/// Runs a change of several steps to its end, even if the caller hangs up.
async fn to_the_end<T: Send + 'static>(work: impl Future<Output = Result<T>> + Send + 'static) -> Result<T> {
    tokio::spawn(work).await.map_err(Problem::internal)?
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Problem::internal)
}

#[cfg(test)]
mod tests;
