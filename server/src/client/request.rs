use std::fmt::Display;

use reqwest::{Method, RequestBuilder, Url};

use super::options::Reason;

/// A call of the REST API, which may be sent to any server.
#[derive(Clone)]
pub struct Request {
    method: Method,
    path: Vec<String>,
    query: Vec<(&'static str, String)>,
    body: Vec<u8>,
    idempotency_key: Option<String>,
}

impl Request {
    pub fn get(path: &[&str]) -> Self {
        let path = path.iter().map(|segment| (*segment).to_owned()).collect();
        Self { method: Method::GET, path, query: Vec::new(), body: Vec::new(), idempotency_key: None }
    }

    pub fn post(path: &[&str], body: impl Into<Vec<u8>>) -> Self {
        Self { method: Method::POST, body: body.into(), ..Self::get(path) }
    }

    pub fn with(mut self, name: &'static str, value: Option<impl Display>) -> Self {
        self.query.extend(value.map(|value| (name, value.to_string())));
        self
    }

    pub fn because(self, Reason { reason }: Reason) -> Self {
        self.with("reason", reason)
    }

    pub fn once_for(self, idempotency_key: String) -> Self {
        Self { idempotency_key: Some(idempotency_key), ..self }
    }

    pub fn has_key(&self) -> bool {
        self.idempotency_key.is_some()
    }

    /// Whether sending it twice does no more than sending it once.
    pub fn can_repeat(&self) -> bool {
        self.method == Method::GET || self.has_key()
    }

    pub fn to(&self, server: &Url, http: &reqwest::Client) -> RequestBuilder {
        let mut url = server.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(["api", "v1"]).extend(&self.path);
        }
        let call = http.request(self.method.clone(), url).query(&self.query).body(self.body.clone());
        match &self.idempotency_key {
            Some(key) => call.header("idempotency-key", key.as_bytes()),
            None => call,
        }
    }
}
