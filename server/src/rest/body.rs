//! Reads request bodies, whatever their `Content-Type` says.

use std::collections::BTreeMap;

use axum::extract::{FromRequest, Request};
use fanfold_model::{Enabled, Problem, ProblemKind, limits, text};
use fanfold_service::{Service, unreadable};
use futures::TryStreamExt;
use serde::{
    Deserialize,
    de::{DeserializeOwned, value::MapDeserializer},
};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::Refusal;

/// A body over the limit is still read this far, and dropped. Closing sooner would show most clients a broken pipe
/// in place of the refusal.
const DRAINED_BYTES: usize = 16 * limits::REQUEST_BYTES;

pub struct RawBody(pub Vec<u8>);

impl FromRequest<Service> for RawBody {
    type Rejection = Refusal;

    async fn from_request(request: Request, _: &Service) -> Result<Self, Refusal> {
        let broken = |cause| Problem::invalid(text!("the body broke off: {cause}", "请求体不完整：{cause}"));
        let limit = limits::REQUEST_BYTES;
        let (mut chunks, mut body, mut size) = (request.into_body().into_data_stream(), Vec::new(), 0);
        while size <= DRAINED_BYTES
            && let Some(chunk) = chunks.try_next().await.map_err(broken)?
        {
            size += chunk.len();
            if size <= limit {
                body.extend_from_slice(&chunk);
            }
        }
        if size > limit {
            let text = text!("the body is over the limit of {limit} bytes", "请求体超过 {limit} 字节的上限");
            return Err(Problem::new(ProblemKind::TooLarge, text).into());
        }
        Ok(Self(body))
    }
}

impl RawBody {
    /// Reads a JSON object, without the fields that only a reply fills. No body is an empty object.
    pub fn object<T: DeserializeOwned>(&self, read_only: &[&str]) -> Result<T, Problem> {
        let json = if self.0.trim_ascii().is_empty() { b"{}" } else { self.0.as_slice() };
        // Each value stays text, which keeps numbers exact.
        let fields: BTreeMap<String, &RawValue> = serde_json::from_slice(json).map_err(|cause| {
            Problem::invalid(text!("the body is not a JSON object: {cause}", "请求体不是 JSON 对象：{cause}"))
        })?;
        let writable = fields.into_iter().filter(|(name, _)| !read_only.contains(&name.as_str()));
        serde_path_to_error::deserialize(MapDeserializer::<_, serde_json::Error>::new(writable))
            .map_err(|error| unreadable(&error))
    }

    pub fn enabled(&self) -> Result<Enabled, Problem> {
        #[derive(Deserialize)]
        struct Switch {
            enabled: Option<bool>,
        }
        Ok(Enabled::given(self.object::<Switch>(&[])?.enabled.is_some()))
    }
}

pub struct Body<T>(pub T);

impl<T: DeserializeOwned> FromRequest<Service> for Body<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, service: &Service) -> Result<Self, Refusal> {
        Ok(Self(RawBody::from_request(request, service).await?.object(&[])?))
    }
}

/// `{}`, or no body at all.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Empty {}
