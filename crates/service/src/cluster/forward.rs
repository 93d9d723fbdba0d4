//! Calls between servers.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use fanfold_model::{AppId, Json, Problem, ProblemKind, RunId, text};
use fanfold_store::Member;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{LEASE, Peers};
use crate::{Result, Service, Shared, apps::App, owner::Owner, secrets};

/// Servers post to `{PEER_PATH}/{application}/{operation}`, with the cluster's secret as a bearer token.
pub const PEER_PATH: &str = "/cluster";
/// Applications count from 1, so this one stands for the server itself.
const SERVER: AppId = 0;
const NOTICE: &str = "notice";
/// Long enough for a dead owner's lease to end and another server to load the application.
const PATIENCE: Duration = LEASE.saturating_mul(3);
const AGAIN_AFTER: Duration = Duration::from_millis(40);

#[derive(Clone, Copy, PartialEq)]
pub enum Resend {
    Safe,
    Never,
}

/// What became of one try.
#[derive(Serialize, Deserialize)]
enum Fate<T> {
    Answered(Result<T>),
    /// It reached no owner.
    Untouched,
    Unknown,
}

/// News for every server. One that misses it catches up by itself.
#[derive(Serialize, Deserialize)]
pub enum Notice {
    /// Only asks for an answer.
    Hello,
    NewApplication,
    /// These runs are gone, or their logs are.
    Deleted(Vec<RunId>),
}

async fn at_local<T>(owner: &Owner, operation: impl Future<Output = Result<T>>) -> Fate<T> {
    match operation.await {
        Err(problem) if problem.kind == ProblemKind::Unavailable && owner.has_left() => Fate::Untouched,
        Err(problem) if problem.kind == ProblemKind::Unavailable && owner.has_ended() => Fate::Unknown,
        answer => Fate::Answered(answer),
    }
}

impl App {
    /// Runs `operation` where the owner is, following it from server to server if it moves.
    pub async fn at_owner<Args, T, Here>(
        &self,
        operation: &str,
        resend: Resend,
        args: Args,
        here: impl Fn(Arc<Owner>, Args) -> Here,
    ) -> Result<T>
    where
        Args: Clone + Serialize,
        T: DeserializeOwned,
        Here: Future<Output = Result<T>>,
    {
        let Some(peers) = &self.peers else { return here(self.owner().ok_or_else(crate::stopping)?, args).await };
        let mut failing_since = None;
        loop {
            peers.check_lease()?;
            let began = Instant::now();
            let fate = match (self.owner(), peers.roster().other_owner(self.id())) {
                (Some(owner), _) => at_local(&owner, here(owner.clone(), args.clone())).await,
                (None, Some(member)) => {
                    let body = serde_json::to_vec(&args).map_err(Problem::internal)?;
                    tokio::select! {
                        fate = peers.post(&member, self.id(), operation, body) => fate,
                        // The answer of an owner that has left in good order is on its way.
                        () = async { peers.owner_changes(self.id(), &member).await; tokio::time::sleep(AGAIN_AFTER * 5).await } => Fate::Unknown,
                    }
                }
                (None, None) => Fate::Untouched,
            };
            // A long wait may see several owners go, and each has its own time to be replaced.
            if began.elapsed() > PATIENCE / 2 {
                failing_since = None;
            }
            let name = self.name();
            let text = match fate {
                Fate::Answered(answer) => return answer,
                Fate::Unknown if resend == Resend::Never => text!(
                    "the server that owns “{name}” went away, and may have made the change first. Look before you try again",
                    "负责应用“{name}”的服务端已离线，操作可能已经生效，请先确认再重试"
                ),
                _ if failing_since.get_or_insert_with(Instant::now).elapsed() > PATIENCE => text!(
                    "the server that owns “{name}” cannot be reached. The cluster page shows which it is",
                    "无法连接负责应用“{name}”的服务端，可在集群页面查看详情"
                ),
                _ => {
                    peers
                        .stopping
                        .run_until_cancelled(tokio::time::sleep(AGAIN_AFTER))
                        .await
                        .ok_or_else(crate::stopping)?;
                    continue;
                }
            };
            return Err(Problem::new(ProblemKind::Unavailable, text));
        }
    }
}

impl Peers {
    async fn post<T: DeserializeOwned>(&self, member: &Member, app: AppId, operation: &str, body: Vec<u8>) -> Fate<T> {
        let Some((route, address)) = self.tls.route_to(member) else { return Fate::Untouched };
        let request =
            route.client.post(format!("https://{address}{PEER_PATH}/{app}/{operation}")).bearer_auth(&self.secret);
        let reply = async { request.body(body).send().await?.error_for_status()?.json().await };
        match self.stopping.run_until_cancelled(reply).await {
            Some(Ok(fate)) => fate,
            Some(Err(error)) if error.is_connect() => {
                tracing::debug!(?error, "cannot connect to another server");
                Fate::Untouched
            }
            _ => Fate::Unknown,
        }
    }

    /// Tells every other server, and gives the ids of those that answered within a second.
    pub async fn notify(&self, notice: &Notice) -> Vec<String> {
        let (roster, body) = (self.roster(), serde_json::to_vec(notice).unwrap_or_default());
        let body = &body;
        let tell = |member| async move {
            let answer =
                tokio::time::timeout(Duration::from_secs(1), self.post(member, SERVER, NOTICE, body.clone())).await;
            matches!(answer, Ok(Fate::Answered(Ok(())))).then(|| member.id.clone())
        };
        let others = roster.members.iter().filter(|member| member.id != roster.me);
        futures::future::join_all(others.map(tell)).await.into_iter().flatten().collect()
    }
}

impl Service {
    /// How to accept the other servers' connections, if this is a server of a cluster.
    pub fn peer_tls(&self) -> Option<Arc<rustls::ServerConfig>> {
        self.0.peers.as_ref().map(|peers| peers.tls.accepting.clone())
    }

    /// Refuses a caller that is not a server of this cluster.
    pub fn admit_peer(&self, secret: &str) -> Result<()> {
        let is_peer =
            self.0.peers.as_ref().is_some_and(|peers| secrets::digest(&peers.secret) == secrets::digest(secret));
        let refusal = || {
            Problem::new(
                ProblemKind::Unauthenticated,
                text!("only the cluster's servers may call this", "仅限集群内的服务端调用"),
            )
        };
        is_peer.then_some(()).ok_or_else(refusal)
    }

    /// Answers a post of a server that has been [admitted](Self::admit_peer), with JSON.
    pub async fn answer_peer(&self, app: AppId, operation: &str, body: &[u8]) -> Result<Json> {
        let owned = self.0.apps.get(app).and_then(|app| Some((app.owner()?, app)));
        let fate = match (app, owned) {
            (SERVER, _) => Fate::Answered(self.0.take_notice(body).await.map(|()| Json::default())),
            (_, Some((owner, app))) if self.0.check_lease().is_ok() => {
                at_local(&owner, app.carry_out(owner.clone(), operation, body)).await
            }
            _ => Fate::Untouched,
        };
        Json::of(&fate).map_err(Problem::internal)
    }
}

impl Shared {
    async fn take_notice(self: &Arc<Self>, body: &[u8]) -> Result<()> {
        match serde_json::from_slice(body).map_err(Problem::internal)? {
            Notice::Hello => {}
            Notice::NewApplication => self.learn_applications().await?,
            Notice::Deleted(runs) => self.indexer.note_deleted(&runs),
        }
        Ok(())
    }

    pub(crate) async fn notify(&self, notice: &Notice) {
        if let Some(peers) = &self.peers {
            peers.notify(notice).await;
        }
    }
}
