//! Single sign-on by OpenID Connect: the code flow, with PKCE.
//!
//! All that an attempt must remember stays in its browser, so any server of a cluster can finish it. The provider is
//! discovered anew at each step: one that is down stops only sign-on, and its new keys count at once.

mod provider;
mod roles;
mod users;

use std::{fmt::Display, time::Duration};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use fanfold_model::{SignOnFailure, cut, limits};
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;

use self::provider::Provider;
pub use self::roles::GroupRole;
use crate::{Result, Service, maintenance::refusal, secrets, to_the_end};

/// Below the public URL, where the provider sends the browser back to.
pub const CALLBACK_PATH: &str = "/sign-on/callback";
/// Anyone can make the server call the provider, so only a few do at once.
const AT_ONCE: usize = 16;
const PATIENCE: Duration = Duration::from_secs(15);
/// A longer address would not fit the cookie.
const NEXT_BYTES: usize = 2000;

type Outcome<T> = std::result::Result<T, SignOnFailure>;

#[derive(Clone)]
pub struct SignOnSettings {
    pub issuer: String,
    pub client_id: String,
    /// A public client has none.
    pub client_secret: Option<String>,
    /// Besides `openid`.
    pub scopes: Vec<String>,
    pub groups_claim: String,
    pub roles: Vec<GroupRole>,
}

pub(crate) struct SignOn {
    settings: SignOnSettings,
    http: reqwest::Client,
    turns: Semaphore,
}

/// What ties the provider's answer to the browser that asked for it.
#[derive(Serialize, Deserialize)]
struct Attempt {
    state: String,
    nonce: String,
    verifier: String,
    next: String,
}

impl Attempt {
    fn read(cookie: &str) -> Option<Self> {
        serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(cookie).ok()?).ok()
    }
}

/// The query that the provider sends the browser back with.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Callback {
    state: String,
    code: String,
    error: String,
    error_description: String,
}

impl SignOn {
    pub fn new(settings: SignOnSettings) -> Result<Self> {
        if [Some(&settings.client_id), settings.client_secret.as_ref()]
            .into_iter()
            .flatten()
            .any(|it| it.trim().is_empty())
        {
            return Err(refusal("--oidc-client-id and --oidc-client-secret cannot be empty".to_owned()));
        }
        Ok(Self { http: provider::http_client(&settings.issuer)?, settings, turns: Semaphore::new(AT_ONCE) })
    }

    async fn in_turn<T>(&self, work: impl Future<Output = Outcome<T>>) -> Outcome<T> {
        let in_turn = async {
            let _turn = self.turns.acquire().await;
            work.await
        };
        let timed_out = |_| Err(failure(SignOnFailure::Unavailable, "the provider did not answer in time"));
        tokio::time::timeout(PATIENCE, in_turn).await.unwrap_or_else(timed_out)
    }
}

/// The `cause` is only for the log.
fn failure(failure: SignOnFailure, cause: impl Display) -> SignOnFailure {
    let mut cause = cause.to_string();
    cut(&mut cause, limits::REMARK_BYTES);
    tracing::warn!(%failure, cause, "single sign-on failed");
    failure
}

fn unavailable(error: impl Into<anyhow::Error>) -> SignOnFailure {
    failure(SignOnFailure::Unavailable, format_args!("{:#}", error.into()))
}

fn unproven(error: impl Into<anyhow::Error>) -> SignOnFailure {
    failure(SignOnFailure::Unproven, format_args!("{:#}", error.into()))
}

impl Service {
    pub fn offers_sign_on(&self) -> bool {
        self.0.sign_on.is_some()
    }

    fn sign_on(&self) -> Outcome<(&SignOn, String)> {
        let sign_on = self.0.sign_on.as_ref().ok_or(SignOnFailure::Unavailable)?;
        Ok((sign_on, format!("{}{CALLBACK_PATH}", self.public_url())))
    }

    /// Gives the provider's address for the browser to go to, and a cookie for it to come back with.
    pub async fn begin_sign_on(&self, next: &str) -> Outcome<(String, String)> {
        let ((sign_on, callback), random) = (self.sign_on()?, || secrets::random("", 32).map_err(unavailable));
        let next = if next.len() <= NEXT_BYTES { next.to_owned() } else { String::new() };
        let attempt = Attempt { state: random()?, nonce: random()?, verifier: random()?, next };
        let provider = sign_on.in_turn(Provider::discover(sign_on, callback)).await?;
        let cookie = BASE64_URL_SAFE_NO_PAD.encode(serde_json::to_vec(&attempt).map_err(unavailable)?);
        Ok((provider.address_for(&attempt), cookie))
    }

    /// The `next` that the attempt in `cookie` began with.
    pub fn next_after_sign_on(cookie: &str) -> String {
        Attempt::read(cookie).map(|attempt| attempt.next).unwrap_or_default()
    }

    /// Gives a session token.
    pub async fn finish_sign_on(&self, cookie: &str, answer: Callback) -> Outcome<String> {
        let (sign_on, callback) = self.sign_on()?;
        let is_ours = |attempt: &Attempt| secrets::digest(&attempt.state) == secrets::digest(&answer.state);
        let attempt = Attempt::read(cookie).filter(is_ours).ok_or(SignOnFailure::Foreign)?;
        if answer.code.is_empty() {
            return Err(failure(SignOnFailure::Refused, format_args!("{} {}", answer.error, answer.error_description)));
        }
        let identify = async { Provider::discover(sign_on, callback).await?.identify(&attempt, answer.code).await };
        let identity = sign_on.in_turn(identify).await?;
        let (shared, roles) = (self.0.clone(), roles::roles_by_place(&sign_on.settings.roles, &identity.groups));
        let session = to_the_end(async move { users::admit(shared, identity, roles).await });
        session.await.map_err(unavailable)?.ok_or(SignOnFailure::Disabled)
    }
}
