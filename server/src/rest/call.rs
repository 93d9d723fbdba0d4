//! What a route reads from the head of a request.

use std::str::FromStr;

use axum::{
    extract::{FromRequestParts, Path},
    http::{HeaderMap, header, request::Parts},
};
use fanfold_model::{Problem, ProblemKind, Text, text};
use fanfold_service::{Api, Credential, Service};
use serde::{Deserialize, de::DeserializeOwned};
use utoipa::IntoParams;

use super::{
    Refusal,
    query::{self, Parameters},
};

/// The authenticated caller in the namespace that it asked for, and the rest of its query.
/// It is the only way to an [`Api`], and stands first among a route's arguments.
pub struct Call<Query = NoQuery> {
    pub api: Api,
    pub query: Query,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub struct NoQuery {}

impl<Query: DeserializeOwned + IntoParams + Send> FromRequestParts<Service> for Call<Query> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self, Refusal> {
        let api = service.authenticate(Credential::Token(bearer(&parts.headers)?)).await?;
        let Parameters { namespace, reason, query } = query::read(parts.uri.query().unwrap_or_default())?;
        Ok(Self { api: api.in_namespace(&namespace).await?.because(&reason)?, query })
    }
}

pub fn bearer(headers: &HeaderMap) -> Result<&str, Problem> {
    let value = headers.get(header::AUTHORIZATION).and_then(|value| str::from_utf8(value.as_bytes()).ok());
    match value.and_then(|value| value.split_once(' ')) {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => Ok(token.trim()),
        _ => Err(Problem::new(
            ProblemKind::Unauthenticated,
            text!("send the header “Authorization: Bearer TOKEN”", "请发送请求头“Authorization: Bearer TOKEN”"),
        )),
    }
}

/// The names in a route's path: a `String`, or a tuple of them.
pub struct Names<T>(pub T);

impl<T: DeserializeOwned + Send> FromRequestParts<Service> for Names<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self, Refusal> {
        let path = Path::from_request_parts(parts, service).await;
        Ok(Self(path.map_err(|cause| Problem::invalid(Text::verbatim(cause.body_text())))?.0))
    }
}

/// The id in a route's path. One that cannot be read is not found, like any other that does not exist.
pub struct Id<T>(pub T);

impl<T: FromStr<Err = Problem>> FromRequestParts<Service> for Id<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self, Refusal> {
        Ok(Self(Names::<String>::from_request_parts(parts, service).await?.0.parse()?))
    }
}

#[derive(IntoParams)]
#[into_params(names("Idempotency-Key"), parameter_in = Header)]
pub struct IdempotencyKey(
    /// Sending the same key again gives the same run. With another body it is a conflict.
    pub Option<String>,
);

impl FromRequestParts<Service> for IdempotencyKey {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &Service) -> Result<Self, Refusal> {
        let key = parts.headers.get("idempotency-key").map(|key| str::from_utf8(key.as_bytes())).transpose();
        let key = key.map_err(|_| Problem::invalid(text!("is not UTF-8", "不是 UTF-8 文本")).at("Idempotency-Key"))?;
        Ok(Self(key.map(str::to_owned)))
    }
}
