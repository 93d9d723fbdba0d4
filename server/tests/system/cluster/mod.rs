//! What needs PostgreSQL. `scripts/test-postgres` builds this module in.

mod alerts;
mod chaos;
mod database;
mod failover;
mod files;
mod privacy;
mod sharing;
mod starting;

use std::{
    ops::{Deref, DerefMut},
    process::Command,
    sync::Arc,
    time::Duration,
};

use fanfold_model::Cluster;
use fanfold_testbed::{Database, Server, Wire};

use crate::support::*;

fn new_database() -> Arc<Database> {
    Arc::new(Database::shared().expect("scripts/test-postgres runs these tests"))
}

/// Two servers. Calls go to that of `shop`.
struct Pair {
    shop: Shop,
    other: Server,
    /// From `other` to the database.
    other_wire: Wire,
    shop_wire: Wire,
}

impl Pair {
    /// `other` is the owner.
    fn start() -> Self {
        Self::on(new_database(), |launch| launch)
    }

    fn on(database: Arc<Database>, configure_owner: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        let [other_wire, shop_wire] = [(); 2].map(|()| Wire::to(database.address, Duration::ZERO));
        let url = |wire: &Wire| [("FANFOLD_DATABASE_URL", database.url_through(wire.address))];
        let owner = Server::start_on(binary(), Some(database.clone()), |it| configure_owner(it.envs(url(&other_wire))));
        let mut shop = Shop::on(owner);
        let second = Server::start_on(binary(), Some(database.clone()), |it| it.envs(url(&shop_wire)));
        let other = std::mem::replace(&mut **shop, second);
        Self { shop, other, other_wire, shop_wire }
    }

    /// Waits until both are members, and makes `other` name the one that owns `shop`.
    fn face_the_owner(&mut self) {
        let owner = eventually("both servers are members, and one is the owner", || {
            let servers = self.shop.get::<Cluster>("/cluster").servers;
            let is_whole = servers.len() == 2 && servers.iter().all(|server| server.reachable);
            let owner = servers.into_iter().find(|server| server.applications.iter().any(|app| app == "shop"));
            owner.filter(|_| is_whole && self.other.is_healthy())
        });
        if owner.is_this {
            std::mem::swap(&mut **self.shop, &mut self.other);
            std::mem::swap(&mut self.shop_wire, &mut self.other_wire);
        }
    }

    fn await_takeover(&self) {
        until("the server that is left has taken over", || {
            let cluster: Cluster = self.shop.get("/cluster");
            cluster.servers.len() == 1 && cluster.unowned.is_empty()
        });
    }

    fn addresses(&self) -> String {
        format!("{},{}", self.other.url, self.shop.url)
    }

    /// It knows both servers, and tries `other` first.
    fn worker(&self, slots: u32) -> Process {
        self.worker_with(&[("FANFOLD_SERVER", &self.addresses()), ("FANFOLD_SLOTS", &slots.to_string())])
    }
}

impl Deref for Pair {
    type Target = Shop;

    fn deref(&self) -> &Shop {
        &self.shop
    }
}

impl DerefMut for Pair {
    fn deref_mut(&mut self) -> &mut Shop {
        &mut self.shop
    }
}
