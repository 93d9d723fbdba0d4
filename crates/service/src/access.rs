//! Who is calling.

use std::{net::IpAddr, time::Instant};

use fanfold_model::{
    ActorKind, AuditAction, Author, Deed, Grant, Millis, Problem, ProblemKind, Rights, Role, Span, Subject, Token,
    check_new_password, check_size, limits, text,
};

use crate::{Api, Result, Service, Shared, api::audit::own_entry, apps::App, secrets, slowdown::Guesser, to_the_end};

pub(crate) const ADMIN: &str = "admin";
const SESSION_LIFE: Span = Span::hours(7 * 24);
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

/// What a browser keeps of a sign-in.
pub struct SignedIn {
    pub session: String,
    /// For its next sign-in, which other people's wrong passwords then do not slow down.
    pub mark: String,
}

impl Service {
    /// `mark` is that of the browser's last sign-in, if it has one.
    pub async fn sign_in(&self, user: &str, password: &str, from: IpAddr, mark: &str) -> Result<SignedIn> {
        let user = user.trim().to_lowercase();
        check_size("user", user.len(), 4 * limits::NAME_CHARS)?;
        let wrong = || {
            let text = text!("the user name or the password is wrong", "用户名或密码错误");
            Problem::new(ProblemKind::Unauthenticated, text)
        };
        let own_mark = self.0.password_hash_of(&user).await?.as_deref().map(secrets::browser_mark);
        let is_known = own_mark.is_some_and(|own| secrets::digest(&own) == secrets::digest(mark));
        let guessers = if is_known { vec![Guesser::KnownTo(user.clone())] } else { Guesser::stranger(&user, from) };
        let proven = self.0.hash_proven_by(&user, password, &guessers).await?.ok_or_else(wrong)?;
        let session = self.0.open_session(&user, SESSION_LIFE).await?;
        // A change of the password during the check has ended only the sessions that there were by then.
        if self.0.password_hash_of(&user).await?.as_ref() != Some(&proven) {
            self.sign_out(&session).await?;
            return Err(wrong());
        }
        let deed = Deed::new(AuditAction::SignIn, Subject::User, &user).with("address", from);
        self.0.store.audit(own_entry("", self.0.clock.now(), deed)).await?;
        Ok(SignedIn { session, mark: secrets::browser_mark(&proven) })
    }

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

    async fn password_hash_of(&self, user: &str) -> Result<Option<String>> {
        Ok(self.store.user(user).await?.filter(|user| !user.disabled).and_then(|user| user.password_hash))
    }

    /// The hash of the user's password, if `password` is that.
    async fn hash_proven_by(&self, user: &str, password: &str, guessers: &[Guesser]) -> Result<Option<String>> {
        check_size("password", password.len(), limits::PASSWORD_BYTES)?;
        self.slowdown.admit(guessers, Instant::now())?;
        let _turn = self.password_checks.acquire().await;
        let hash = self.password_hash_of(user).await?;
        let right = secrets::verify_password(password.to_owned(), hash.clone()).await?;
        if right {
            self.slowdown.forgive(guessers);
        }
        Ok(hash.filter(|_| right))
    }

    pub(crate) async fn hash_new_password(&self, field: &str, password: &str) -> Result<String> {
        check_new_password(field, password)?;
        let _turn = self.password_checks.acquire().await;
        secrets::hash_password(password.to_owned()).await
    }
}

impl Api {
    /// Ends the user's other sessions.
    pub async fn change_password(&self, current: &str, new: &str) -> Result<()> {
        check_new_password("new", new)?;
        let wrong = || Problem::invalid(text!("this is not the current password", "当前密码不正确")).at("current");
        // Whoever has a token need not have known the password, and must not slow down the user's own browsers.
        let guesser = if self.caller.session().is_some() { Guesser::KnownTo } else { Guesser::OfUser };
        let guessers = [guesser(self.user().to_owned())];
        let proven = self.shared.hash_proven_by(self.user(), current, &guessers).await?.ok_or_else(wrong)?;
        let (api, hash) = (self.clone(), self.shared.hash_new_password("new", new).await?);
        to_the_end(async move {
            let store = &api.shared.store;
            let _catalogue = store.lock_catalogue(true).await?;
            let mut user = store.user(api.user()).await?.ok_or_else(wrong)?;
            if user.password_hash.replace(hash) != Some(proven) {
                return Err(wrong());
            }
            let entry = api.installation_entry(Deed::new(AuditAction::ChangePassword, Subject::User, api.user()));
            store.save_user(&user, vec![entry]).await?;
            Ok(store.close_sessions(api.user(), api.caller.session()).await?)
        })
        .await
    }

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
