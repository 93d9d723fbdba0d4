//! Who is calling.

use fanfold_model::{ActorKind, Author, Grant, Millis, Problem, ProblemKind, Rights, Role, Span, Token, text};

use crate::{Api, Result, Service, Shared, apps::App, secrets};

pub(crate) const ADMIN: &str = "admin";
/// A token's use is written down this often at most, so that reading costs no commit.
const NOTE_USE_EVERY: Millis = 60_000;

#[derive(Clone, Copy)]
pub enum Credential<'a> {
    Session(&'a str),
    Token(&'a str),
}

/// How a caller proved who they are.
#[derive(Clone)]
pub(crate) enum Proof {
    Session {
        hash: String,
    },
    Token {
        hash: String,
        token: Box<Token>,
    },
    /// `FANFOLD_ADMIN_TOKEN`, or code in the server's own process.
    Installation,
    WorkerKey,
}

pub(crate) struct Caller {
    pub user: String,
    pub proof: Proof,
    pub rights: Rights,
}

impl Caller {
    /// A worker may start and read the runs of its own application.
    pub fn worker_of(app: &App) -> Self {
        let (namespace, app) = (app.stored.path.namespace.clone(), Some(app.name().to_owned()));
        let rights = Rights { everywhere: None, grants: vec![Grant { namespace, app, role: Role::Operator }] };
        Self { user: "worker".to_owned(), proof: Proof::WorkerKey, rights }
    }

    pub fn author(&self) -> Author {
        match &self.proof {
            Proof::Session { .. } => Author::new(ActorKind::User, &self.user),
            Proof::Token { token, .. } => Author::new(ActorKind::Token, &self.user).with("token", &token.name),
            Proof::Installation => Author::new(ActorKind::Token, &self.user),
            Proof::WorkerKey => Author::new(ActorKind::Worker, &self.user),
        }
    }

    pub fn session(&self) -> Option<&str> {
        if let Proof::Session { hash } = &self.proof { Some(hash) } else { None }
    }

    pub fn token(&self) -> Option<&Token> {
        if let Proof::Token { token, .. } = &self.proof { Some(token) } else { None }
    }
}

impl Service {
    pub async fn sign_out(&self, session: &str) -> Result<()> {
        Ok(self.0.store.close_session(&secrets::digest(session)).await?)
    }

    /// The caller, in the namespace `default`.
    pub async fn authenticate(&self, credential: Credential<'_>) -> Result<Api> {
        self.0.check_lease()?;
        let caller = match credential {
            Credential::Session(token) => self.0.holder_of_session(secrets::digest(token)).await?,
            Credential::Token(token) if self.0.admin_token_hash == Some(secrets::digest(token)) => {
                return Ok(self.as_admin());
            }
            Credential::Token(token) => self.0.holder_of_token(secrets::digest(token)).await?,
        };
        Ok(Api::new(self.0.clone(), caller))
    }

    /// For code in the server's own process.
    pub fn as_admin(&self) -> Api {
        let rights = Rights { everywhere: Some(Role::Admin), grants: Vec::new() };
        Api::new(self.0.clone(), Caller { user: ADMIN.to_owned(), proof: Proof::Installation, rights })
    }
}

impl Shared {
    /// For a user who has proved who they are. Gives a session token.
    pub(crate) async fn open_session(&self, user: &str, life: Span) -> Result<String> {
        let (token, now) = (secrets::random("", 32)?, self.clock.now());
        self.store.open_session(secrets::digest(&token), user, now, now + life.millis()).await?;
        Ok(token)
    }

    async fn holder_of_session(&self, hash: String) -> Result<Caller> {
        let Some((user, rights)) = self.store.session_holder(&hash, self.clock.now()).await? else {
            let text = text!("the session has ended. Sign in again", "登录已失效，请重新登录");
            return Err(Problem::new(ProblemKind::Unauthenticated, text));
        };
        Ok(Caller { user, proof: Proof::Session { hash }, rights })
    }

    async fn holder_of_token(&self, hash: String) -> Result<Caller> {
        let now = self.clock.now();
        let Some((token, makers)) = self.store.token_holder(&hash, now).await? else {
            let text = text!(
                "the API token is not valid. It may have expired or been revoked",
                "API 令牌无效，可能已过期或被吊销"
            );
            return Err(Problem::new(ProblemKind::Unauthenticated, text));
        };
        if token.last_used_at.is_none_or(|last| now - last.timestamp_millis() >= NOTE_USE_EVERY) {
            let (store, id) = (self.store.clone(), token.id.clone());
            // A database that cannot be written to must not keep the token from reading.
            tokio::spawn(async move { store.note_token_use(&id, now).await });
        }
        let rights = makers.limited_to(token.role, token.namespace.as_deref(), token.app.as_deref());
        Ok(Caller { user: token.user.clone(), proof: Proof::Token { hash, token: Box::new(token) }, rights })
    }
}

impl Api {
    /// The same caller with the rights that they have now. Whatever waits or streams asks this before it answers.
    pub(crate) async fn refreshed(&self) -> Result<Self> {
        let caller = match &self.caller.proof {
            Proof::Session { hash } => self.shared.holder_of_session(hash.clone()).await?,
            Proof::Token { hash, .. } => self.shared.holder_of_token(hash.clone()).await?,
            Proof::Installation | Proof::WorkerKey => return Ok(self.clone()),
        };
        Ok(self.with_caller(caller))
    }
}
