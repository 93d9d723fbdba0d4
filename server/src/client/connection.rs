//! Sends requests, to whichever server answers.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use fanfold_model::{Json, Page, limits};
use reqwest::{Certificate, Url, header};
use serde::de::DeserializeOwned;
use tokio::runtime::Runtime;

use super::{failure::Failure, options::Connection, request::Request, terminal};

const CONNECT_WITHIN: Duration = Duration::from_secs(10);
/// Longer than any wait that is asked of the server.
const ANSWER_WITHIN: Duration = Duration::from_secs(120);
const AGAIN_AFTER: Duration = Duration::from_millis(250);

pub struct Client {
    pub json: bool,
    pub namespace: String,
    runtime: Runtime,
    http: reqwest::Client,
    servers: Vec<Url>,
    /// The server that answered last.
    current: Cell<usize>,
    token: String,
    patience: Duration,
    is_patient: Cell<bool>,
}

impl Client {
    pub fn new(Connection { server, token, namespace, ca_file, patience, json }: Connection) -> Result<Self> {
        let addresses = server.split(',').map(str::trim).filter(|address| !address.is_empty());
        let servers = addresses.map(address).collect::<Result<Vec<_>>>()?;
        ensure!(!servers.is_empty(), "--server is empty. Give the console's address, such as http://127.0.0.1:7420");
        let token = token.map(|token| token.trim().to_owned()).filter(|token| !token.is_empty());
        let token =
            token.context("give an API token with --token or FANFOLD_TOKEN. Make one in the console's settings")?;
        ensure!(!token.contains(char::is_control), "the token holds a line break or a control character");

        fanfold_protocol::tls::install_provider();
        let http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
        let http = match ca_file {
            Some(file) => {
                let pem = std::fs::read(&file).with_context(|| format!("--ca-file: cannot read {}", file.display()))?;
                let roots = Certificate::from_pem_bundle(pem.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&pem))
                    .unwrap_or_default();
                ensure!(!roots.is_empty(), "--ca-file: {} holds no certificate in PEM form", file.display());
                http.tls_certs_only(roots)
            }
            // Reading the system's roots takes longer than most commands.
            None if servers.iter().all(|server| server.scheme() == "http") => http.tls_certs_only([]),
            None => http,
        };
        Ok(Self {
            json,
            namespace,
            runtime: tokio::runtime::Builder::new_current_thread().enable_all().build()?,
            http: http.connect_timeout(CONNECT_WITHIN).read_timeout(ANSWER_WITHIN).build()?,
            servers,
            current: Cell::new(0),
            token,
            patience: patience.duration(),
            is_patient: Cell::new(false),
        })
    }

    /// From now on reads outlast a server that is away. Until then a wrong address fails at once.
    pub fn be_patient(&self) {
        self.is_patient.set(true);
    }

    pub fn text(&self, request: &Request) -> Result<String> {
        let mut away_since = None;
        loop {
            let failure = match self.try_each_server(request) {
                Ok(text) => return Ok(text),
                Err(failure) => failure,
            };
            let is_passing = match failure {
                Failure::Away(_) => self.is_patient.get() || request.has_key(),
                Failure::Unreached(_) => self.is_patient.get() || away_since.is_some(),
                Failure::NotFound(_) | Failure::Refused(_) => false,
            };
            if !is_passing || !request.can_repeat() {
                return Err(failure.into());
            }
            let since = away_since.get_or_insert_with(|| {
                terminal::remark("The server is away. Trying again…");
                Instant::now()
            });
            if since.elapsed() >= self.patience {
                return Err(anyhow!(failure).context("gave up waiting for the server; a run that has begun goes on"));
            }
            std::thread::sleep(AGAIN_AFTER);
        }
    }

    pub fn call<T: DeserializeOwned>(&self, request: &Request) -> Result<T> {
        serde_json::from_str(&self.text(request)?).with_context(|| {
            format!("{} does not answer as this version of Fanfold expects. Check --server", self.server())
        })
    }

    /// Follows a list's cursors, up to `most` items.
    pub fn list<T: DeserializeOwned>(&self, request: &Request, most: u32) -> Result<Page<T>> {
        let mut all = Page::default();
        loop {
            let limit = (most - all.items.len() as u32).min(limits::PAGE_ITEMS);
            let page: Page<T> = self.call(&request.clone().with("limit", Some(limit)).with("cursor", all.next))?;
            all.items.extend(page.items);
            all.damaged.extend(page.damaged);
            (all.total, all.next) = (page.total, page.next);
            if all.next.is_none() || all.items.len() >= most as usize {
                return Ok(all);
            }
        }
    }

    pub fn all<T: DeserializeOwned>(&self, request: &Request) -> Result<Vec<T>> {
        Ok(self.list(request, u32::MAX)?.items)
    }

    fn server(&self) -> &Url {
        &self.servers[self.current.get()]
    }

    fn try_each_server(&self, request: &Request) -> Result<String, Failure> {
        let mut untried = self.servers.len();
        loop {
            let reply = self.runtime.block_on(self.send(request));
            untried -= 1;
            if matches!(reply, Err(Failure::Unreached(_) | Failure::Away(_))) {
                self.current.set((self.current.get() + 1) % self.servers.len());
            }
            if untried == 0 || !matches!(reply, Err(Failure::Unreached(_))) {
                return reply;
            }
        }
    }

    async fn send(&self, request: &Request) -> Result<String, Failure> {
        let broken = |error| Failure::of_connection(self.server(), error);
        let call = request.to(self.server(), &self.http).bearer_auth(&self.token);
        let response = call.query(&[("namespace", &self.namespace)]).send().await.map_err(broken)?;
        let (status, location) = (response.status(), response.headers().get(header::LOCATION).cloned());
        let text = response.text().await.map_err(broken)?;
        if status.is_success() {
            return Ok(text);
        }
        let location = location.as_ref().and_then(|location| location.to_str().ok());
        Err(Failure::of_answer(self.server(), status, location, &text))
    }
}

fn address(typed: &str) -> Result<Url> {
    match Url::parse(typed) {
        Ok(url) if !url.username().is_empty() || url.password().is_some() => {
            bail!("--server takes no user name or password. Give an API token with --token")
        }
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        _ => bail!("--server must start with http:// or https://, as in http://127.0.0.1:7420"),
    }
}

/// Reads what was kept as it came, for `--json`.
pub fn read<T: DeserializeOwned>(json: &Json) -> Result<T> {
    serde_json::from_str(json.as_str()).context("the server's answer is not what this version of Fanfold expects")
}
