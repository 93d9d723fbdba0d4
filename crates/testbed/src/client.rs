use std::fmt::Display;

use fanfold_model::{Page, Run, RunId};
use reqwest::{
    Method,
    blocking::{RequestBuilder, Response},
    header::HeaderMap,
};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::PATIENCE;

/// Calls the REST API. A body is anything that prints as JSON, so that a test can send exact text.
#[derive(Clone)]
pub struct Client {
    pub url: String,
    pub http: reqwest::blocking::Client,
    token: String,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Reply {
    #[track_caller]
    pub fn to(request: RequestBuilder) -> Self {
        request.send().and_then(Self::read).expect("the whole reply arrives")
    }

    fn read(response: Response) -> reqwest::Result<Self> {
        Ok(Self { status: response.status().as_u16(), headers: response.headers().clone(), text: response.text()? })
    }

    #[track_caller]
    fn unless_away<T: DeserializeOwned>(request: RequestBuilder) -> Option<T> {
        let reply = request.send().and_then(Self::read).ok().filter(|reply| reply.status != 503)?;
        Some(reply.ok())
    }

    /// The body of a success.
    #[track_caller]
    pub fn ok<T: DeserializeOwned>(&self) -> T {
        assert_eq!(self.status, 200, "{}", self.text);
        serde_json::from_str(&self.text).unwrap_or_else(|error| panic!("{error} in {:.500}", self.text))
    }

    /// The `detail` of a problem document with this status.
    #[track_caller]
    pub fn refused(&self, status: u16) -> String {
        assert_eq!(self.status, status, "{:.500}", self.text);
        assert_eq!(self.headers["content-type"], "application/problem+json");
        let problem: Value = serde_json::from_str(&self.text).expect("a problem document is JSON");
        assert_eq!(problem["status"], status);
        problem["detail"].as_str().expect("a problem has a detail").to_owned()
    }
}

/// Loopback needs no TLS, and loading the system's roots would slow every start.
fn no_roots() -> rustls::ClientConfig {
    #[expect(deprecated, reason = "reqwest demands a TLS provider, though none is ever used")]
    let builder = rustls::ClientConfig::builder();
    builder.with_root_certificates(rustls::RootCertStore::empty()).with_no_client_auth()
}

/// For more calls at once than threads would bear.
pub fn async_http() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().tls_backend_preconfigured(no_roots()).build().expect("an HTTP client")
}

impl Client {
    pub fn new(url: &str, token: &str) -> Self {
        let http = reqwest::blocking::Client::builder()
            .no_proxy()
            .tls_backend_preconfigured(no_roots())
            .redirect(reqwest::redirect::Policy::none())
            .timeout(11 * PATIENCE);
        Self { url: url.to_owned(), http: http.build().expect("an HTTP client"), token: token.to_owned() }
    }

    pub fn request(&self, method: &str, path: &str) -> RequestBuilder {
        let method = Method::from_bytes(method.as_bytes()).expect("a method");
        self.http.request(method, format!("{}/api/v1{path}", self.url)).bearer_auth(&self.token)
    }

    #[track_caller]
    pub fn send(&self, method: &str, path: &str, body: impl Display) -> Reply {
        Reply::to(self.request(method, path).body(body.to_string()))
    }

    #[track_caller]
    pub fn get<T: DeserializeOwned>(&self, path: &str) -> T {
        self.send("GET", path, "").ok()
    }

    #[track_caller]
    pub fn post<T: DeserializeOwned>(&self, path: &str, body: impl Display) -> T {
        self.send("POST", path, body).ok()
    }

    #[track_caller]
    pub fn put<T: DeserializeOwned>(&self, path: &str, body: impl Display) -> T {
        self.send("PUT", path, body).ok()
    }

    #[track_caller]
    pub fn page<T: DeserializeOwned>(&self, path: &str, query: &[(&str, &str)]) -> Page<T> {
        Reply::to(self.request("GET", path).query(query)).ok()
    }

    /// Follows a list's cursors to its end.
    #[track_caller]
    pub fn all<T: DeserializeOwned>(&self, path: &str, query: &[(&str, &str)]) -> Vec<T> {
        let (mut items, mut cursor) = (Vec::new(), Some(String::new()));
        while let Some(next) = cursor {
            let page = self.page(path, &[query, &[("limit", "1000"), ("cursor", &next)]].concat());
            items.extend(page.items);
            cursor = page.next;
        }
        items
    }

    /// `None` if the server is away or says to try again.
    #[track_caller]
    pub fn try_get<T: DeserializeOwned>(&self, path: &str) -> Option<T> {
        Reply::unless_away(self.request("GET", path))
    }

    /// Triggers a job of `shop` with an idempotency key. `None` if the server is away or says to try again.
    #[track_caller]
    pub fn try_trigger(&self, job: &str, key: &str) -> Option<RunId> {
        let request = self.request("POST", &format!("/apps/shop/jobs/{job}/runs")).header("idempotency-key", key);
        Reply::unless_away::<Run>(request).map(|run| run.id)
    }

    pub fn is_healthy(&self) -> bool {
        self.http.get(format!("{}/healthz", self.url)).send().is_ok_and(|response| response.status() == 200)
    }

    #[track_caller]
    pub fn run(&self, id: RunId) -> Run {
        self.get(&format!("/runs/{id}"))
    }

    /// Waits for the run's end.
    #[track_caller]
    pub fn ended(&self, id: RunId) -> Run {
        let run: Run = self.get(&format!("/runs/{id}?wait={}s", PATIENCE.as_secs()));
        assert!(run.state.has_ended(), "the run has not ended: {run:?}");
        run
    }
}
