//! Many servers on one PostgreSQL database. Each application is owned by one of them, and the others pass on to it
//! whatever needs its engine.

mod forward;
mod membership;
mod relay;
mod tls;

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use fanfold_model::{AppId, Problem, ProblemKind, text};
use fanfold_store::{Member, Store};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use self::tls::Tls;
pub use self::{
    forward::{Notice, PEER_PATH, Resend},
    membership::{Membership, keep_membership, look_around},
    relay::unwrap_key,
};
use crate::{Result, secrets};

/// A server that has not renewed its lease for this long is expelled.
const LEASE: Duration = Duration::from_secs(5);

/// This server's view of the others.
pub struct Peers {
    tls: Tls,
    /// Shared through the database. It proves that a caller is one of the servers.
    secret: String,
    roster: watch::Sender<Arc<Roster>>,
    /// When this server must assume that it has been expelled.
    lease_end: Mutex<Instant>,
    stopping: CancellationToken,
}

#[derive(Default, PartialEq)]
pub struct Roster {
    pub me: String,
    /// Oldest first.
    pub members: Vec<Member>,
    /// Only those that are members.
    pub owners: BTreeMap<AppId, String>,
}

impl Roster {
    fn other_owner(&self, app: AppId) -> Option<Member> {
        let owner = self.owners.get(&app).filter(|owner| **owner != self.me)?;
        self.members.iter().find(|member| member.id == *owner).cloned()
    }
}

impl Peers {
    /// For the server that advertises `url`.
    pub async fn load(store: &Store, url: &str, stopping: CancellationToken) -> Result<Self> {
        let (tls, secret) =
            (Tls::load(store, url).await?, store.settle("peer_secret", secrets::random("", 32)?).await?);
        Ok(Self { tls, secret, roster: watch::Sender::default(), lease_end: Mutex::new(Instant::now()), stopping })
    }

    pub fn roster(&self) -> Arc<Roster> {
        self.roster.borrow().clone()
    }

    /// Without its lease a server answers nothing, since another may own its applications by now.
    pub fn check_lease(&self) -> Result<()> {
        if Instant::now() < *self.lease_end.lock() {
            return Ok(());
        }
        let text = text!(
            "the database is not answering. Nothing is lost; try again shortly",
            "数据库暂无响应，数据不会丢失，请稍后重试"
        );
        Err(Problem::new(ProblemKind::Unavailable, text))
    }

    /// Returns once `member` is no longer the owner of `app`.
    async fn owner_changes(&self, app: AppId, member: &Member) {
        let _ = self.roster.subscribe().wait_for(|roster| roster.owners.get(&app) != Some(&member.id)).await;
    }
}
