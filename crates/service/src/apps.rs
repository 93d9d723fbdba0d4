//! The applications there are, and which of them this server owns.

use std::{
    collections::BTreeMap,
    sync::{Arc, Weak},
};

use fanfold_model::{AppId, Problem, text};
use fanfold_store::{Store, StoredApp};
use parking_lot::{Mutex, RwLock};
use tokio_util::sync::CancellationToken;

use crate::{Result, Shared, cluster::Peers, owner::Owner};

/// Its methods in `operations.rs` reach its owner, on whichever server that is.
pub struct App {
    pub stored: StoredApp,
    pub store: Store,
    pub peers: Option<Arc<Peers>>,
    owner: RwLock<Option<Arc<Owner>>>,
    /// Cancelled when the worker key is replaced, which ends the connections made with it.
    pub key_life: Mutex<CancellationToken>,
    /// The names of the workers that are connected to this server with the old key. Each connection holds its own.
    pub with_old_key: Mutex<Vec<Weak<str>>>,
}

impl App {
    pub fn id(&self) -> AppId {
        self.stored.id
    }

    pub fn name(&self) -> &str {
        &self.stored.path.name
    }

    pub fn namespace(&self) -> &str {
        &self.stored.path.namespace
    }

    /// Its owner, if that is on this server.
    pub fn owner(&self) -> Option<Arc<Owner>> {
        self.owner.read().clone().filter(|owner| !owner.has_ended())
    }

    /// `member` is this server's id in the cluster, if there is one.
    pub fn start_owner(&self, shared: &Arc<Shared>, member: Option<String>) {
        *self.owner.write() = Some(Arc::new(Owner::spawn(shared, self.id(), member)));
    }
}

#[derive(Default)]
pub struct Apps(RwLock<BTreeMap<AppId, Arc<App>>>);

impl Apps {
    /// Adds an application unless it is known.
    pub fn learn(&self, shared: &Shared, stored: &StoredApp) -> Arc<App> {
        let new = || App {
            stored: stored.clone(),
            store: shared.store.clone(),
            peers: shared.peers.clone(),
            owner: RwLock::default(),
            key_life: Mutex::default(),
            with_old_key: Mutex::default(),
        };
        self.0.write().entry(stored.id).or_insert_with(|| Arc::new(new())).clone()
    }

    pub fn get(&self, id: AppId) -> Option<Arc<App>> {
        self.0.read().get(&id).cloned()
    }

    pub fn find(&self, namespace: &str, name: &str) -> Result<Arc<App>> {
        let is_named = |app: &&Arc<App>| app.name() == name && app.namespace() == namespace;
        self.0.read().values().find(is_named).cloned().ok_or_else(|| no_such_application(name))
    }

    /// Oldest first.
    pub fn all(&self) -> Vec<Arc<App>> {
        self.0.read().values().cloned().collect()
    }

    pub fn owners(&self) -> Vec<Arc<Owner>> {
        self.0.read().values().filter_map(|app| app.owner()).collect()
    }
}

pub fn no_such_application(name: &str) -> Problem {
    Problem::not_found(text!("there is no application “{name}”", "应用“{name}”不存在"))
}
