//! Runs a task as an HTTP call.

mod request;
mod response;
mod secrets;

use std::{collections::BTreeSet, str::FromStr, sync::Arc};

use anyhow::Context as _;
use fanfold_model::{HttpCall, origin_of, parse_origin};
use fanfold_worker::{
    BoxFuture, Context, Error, Handler, Json, Level, Mode, Output, Result, anyhow, bail, for_good, limits,
};
use reqwest::{Client, Response, redirect::Policy};
use tokio::time::timeout;
use url::Url;

use self::{request::Request, secrets::Secrets};
use crate::is_around_shares;

/// A scheme, a host and a port that a worker may call.
#[derive(Clone, Debug)]
pub struct Origin(String);

impl FromStr for Origin {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        Ok(Self(parse_origin(typed)?))
    }
}

#[derive(Clone)]
pub struct Calls {
    client: Client,
    allowed: Arc<BTreeSet<String>>,
}

impl Calls {
    pub fn new(origins: &[Origin]) -> Result<Self> {
        fanfold_protocol::tls::install_provider();
        let allowed = BTreeSet::from_iter(origins.iter().map(|origin| origin.0.clone()));
        let agent = concat!("fanfold/", env!("CARGO_PKG_VERSION"));
        let mut client = Client::builder().no_proxy().redirect(Policy::none()).user_agent(agent);
        if !allowed.iter().any(|origin| origin.starts_with("https:")) {
            // So that a machine without root certificates can still call plain HTTP.
            client = client.tls_certs_only([]);
        }
        Ok(Self { client: client.build().context("HTTP calls cannot be set up")?, allowed: Arc::new(allowed) })
    }

    pub fn origins(&self) -> impl Iterator<Item = &str> {
        self.allowed.iter().map(String::as_str)
    }

    async fn exchange(&self, cx: &Context, call: &HttpCall) -> Result<Json> {
        let response = self.follow(cx, Request::new(cx, call).map_err(for_good)?).await?;
        let status = response.status();
        response::judge(&call.success, status, &response::body(response).await?, &Secrets::of(call))
    }

    /// Sends `request` and its redirects, each only to an allowed origin.
    async fn follow(&self, cx: &Context, mut request: Request) -> Result<Response> {
        self.check(&request.url, "the call")?;
        for _ in 0..=limits::HTTP_REDIRECTS {
            // The rest of a redirect's address is the other side's choice, and may hold a secret.
            let target = format!("{} {}", request.method, origin_of(&request.url));
            let sent = request.send(&self.client).await.map_err(reqwest::Error::without_url);
            let response = sent.with_context(|| format!("{target} failed"))?;
            cx.log(Level::Info, &format!("{target} answered {}", response.status()));
            if !request.redirect(&response)? {
                return Ok(response);
            }
            self.check(&request.url, "a redirect")?;
        }
        bail!("the call was redirected more than {} times", limits::HTTP_REDIRECTS)
    }

    fn check(&self, url: &Url, what: &str) -> Result<()> {
        let origin = origin_of(url);
        if self.allowed.contains(&origin) {
            return Ok(());
        }
        Err(for_good(anyhow!("{what} to {origin} was refused: the worker has no “--allow-http {origin}”")))
    }
}

impl Handler for Calls {
    fn kind(&self) -> Mode {
        Mode::Single
    }

    fn call<'a>(&'a self, cx: &'a Context, output: &'a mut Output) -> BoxFuture<'a, Result<()>> {
        Box::pin(async {
            let call = cx.http_call().context("the run has no HTTP call")?;
            if is_around_shares(cx) {
                return Ok(());
            }
            let answered = cx.until_cancelled(timeout(call.timeout.duration(), self.exchange(cx, call))).await?;
            output.set(&answered.map_err(|_| anyhow!("the call timed out after {}", call.timeout))??)
        })
    }
}
