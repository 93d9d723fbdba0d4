use std::sync::Arc;

use fanfold_model::ProblemKind;
use fanfold_store::{Store, StoredUser};
use tokio::sync::{Mutex, Semaphore};
use tokio_util::sync::CancellationToken;

use crate::{
    Result, Service, Settings, Shared,
    access::ADMIN,
    alerts::{Outlets, keep_delivering},
    cluster::{Membership, Peers, keep_membership, look_around},
    maintenance::{create_database_file, index_folder, lock_folder},
    search, secrets,
    sign_on::SignOn,
    upkeep,
};

const TRIES_AT_START: usize = 10;

impl Service {
    /// Also gives the admin's password, if this start generated it.
    pub async fn start(settings: Settings) -> Result<(Self, Option<String>)> {
        settings.check()?;
        let sign_on = settings.sign_on.map(SignOn::new).transpose()?;
        let (folder_lock, process, stopping) =
            (lock_folder(&settings.data)?, secrets::random("", 8)?, CancellationToken::new());
        let url = settings.url.trim_end_matches('/').to_owned();
        let (store, peers) = match &settings.database_url {
            None => (Store::open_sqlite(&create_database_file(&settings.data)?).await?, None),
            Some(database_url) => {
                let store = Store::open_postgres(database_url, &process).await?;
                // A server that is started again after a crash need not wait for its own old lease.
                patiently(async || Ok(store.expel_predecessor(&url).await?)).await?;
                let peers = Peers::load(&store, &url, stopping.clone()).await?;
                (store, Some(Arc::new(peers)))
            }
        };
        let database_id = store.settle("database_id", secrets::random("", 16)?).await?;
        let shared = Arc::new(Shared {
            indexer: search::Indexer::open(&index_folder(&settings.data), &database_id)?,
            store,
            apps: Default::default(),
            outlets: Outlets::new(settings.allow_alerts_to, settings.public_url.as_ref().unwrap_or(&url)),
            membership: peers.clone().map(|peers| Mutex::new(Membership::new(peers, process, url.clone()))),
            peers,
            public_url: settings.public_url.unwrap_or_else(|| url.clone()),
            url,
            clock: Default::default(),
            started: std::time::Instant::now(),
            metrics: Default::default(),
            metrics_token_hash: settings.metrics_token.as_deref().map(|token| secrets::digest(token.trim())),
            watchers: Default::default(),
            digests: Default::default(),
            pruning: Default::default(),
            retention: settings.retention,
            worker_lease: settings.worker_lease,
            admin_token_hash: settings.admin_token.as_deref().map(|token| secrets::digest(token.trim())),
            sign_on,
            slowdown: Default::default(),
            password_checks: Semaphore::new(2),
            stopping,
            tasks: Default::default(),
            _folder_lock: folder_lock,
        });
        patiently(async || shared.learn_applications().await).await?;
        shared.tasks.spawn(keep_membership(shared.clone()));
        for owner in shared.apps.owners() {
            // An owner that cannot load says so in the log and in the health check, and the others still serve.
            let _ = owner.read(|_| ()).await;
        }
        // As above, an owner that is in trouble says so itself.
        let _ = shared.finish_files(|app| app.owner().is_some()).await;
        shared.tasks.spawn(crate::files::keep_finishing_files(shared.clone()));
        shared.tasks.spawn(search::keep_index(shared.clone()));
        shared.tasks.spawn(keep_delivering(shared.clone()));
        shared.tasks.spawn(upkeep::keep_pruning(shared.clone()));
        shared.tasks.spawn(upkeep::keep_retention(shared.clone()));
        let generated_password = create_admin(&shared, settings.admin_password).await?;
        Ok((Self(shared), generated_password))
    }
}

impl Shared {
    /// Reads which applications there are, and starts the owners that are to be on this server.
    pub(crate) async fn learn_applications(self: &Arc<Self>) -> Result<()> {
        if let Some(membership) = &self.membership {
            return look_around(self, membership).await;
        }
        let mut ownerships = self.store.ownerships().await?;
        ownerships.retain(|ownership| self.apps.get(ownership.app.id).is_none());
        // All are known before any owner starts, since its workflows may name the others.
        for app in Vec::from_iter(ownerships.iter().map(|ownership| self.apps.learn(self, &ownership.app))) {
            app.start_owner(self, None);
            self.indexer.wake_for(app.id());
        }
        Ok(())
    }
}

/// The cluster's queries give up soon, since a lease hangs on them. A start has no lease to lose yet.
async fn patiently(step: impl AsyncFn() -> Result<()>) -> Result<()> {
    for _ in 1..TRIES_AT_START {
        match step().await {
            Err(problem) if problem.kind == ProblemKind::Unavailable => tracing::warn!(%problem, "trying again"),
            done => return done,
        }
    }
    step().await
}

async fn create_admin(shared: &Shared, given: Option<String>) -> Result<Option<String>> {
    let _alone = shared.store.lock_catalogue(true).await?;
    if shared.store.count_users().await? > 0 {
        return Ok(None);
    }
    let password = given.clone().map_or_else(|| secrets::random("", 10), Ok)?;
    let password_hash = Some(secrets::hash_password(password.clone()).await?);
    let admin = StoredUser { password_hash, is_admin: true, ..StoredUser::new(ADMIN.to_owned(), shared.clock.now()) };
    shared.store.save_user(&admin, Vec::new()).await?;
    Ok(given.is_none().then_some(password))
}
