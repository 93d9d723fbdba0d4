//! Namespaces, users and API tokens.

use serde::{Deserialize, Serialize};

use crate::{DateTime, Grant, Problem, Role, Span, check_range, check_size, limits, names::is_name, text};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Namespace {
    pub name: String,
    /// Those that the caller can see.
    pub applications: u32,
    /// The caller's strongest role in any part of it.
    pub role: Role,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct User {
    pub name: String,
    /// An admin of the whole installation.
    pub admin: bool,
    pub disabled: bool,
    pub has_password: bool,
    /// The provider through which the user signs on, if any.
    pub issuer: Option<String>,
    pub created_at: DateTime,
    pub grants: Vec<Grant>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NewUser {
    pub name: String,
    /// Without one the user cannot sign in with a password.
    pub password: Option<String>,
    #[serde(default)]
    pub admin: bool,
}

/// What is left out stays as it is.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct UserChange {
    pub admin: Option<bool>,
    /// True ends the user's sessions and revokes their tokens.
    pub disabled: Option<bool>,
    /// Ends the user's sessions.
    pub password: Option<String>,
}

/// A user's role in a namespace, or in one of its applications.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Member {
    pub user: String,
    /// Null for the whole namespace.
    pub app: Option<String>,
    pub role: Role,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NewToken {
    /// What it is for.
    pub name: String,
    pub role: Role,
    /// Without one it reaches every namespace that its maker does.
    pub namespace: Option<String>,
    /// One application of `namespace`.
    pub app: Option<String>,
    /// The default is 90 days.
    pub expires_in: Option<Span>,
}

impl NewToken {
    pub fn life(&self) -> Result<Span, Problem> {
        check_range("expires_in", self.expires_in, Span::seconds(1)..=Span::days(limits::TOKEN_DAYS))?;
        Ok(self.expires_in.unwrap_or(Span::days(90)))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Token {
    pub id: String,
    pub name: String,
    /// Its maker. It never has more rights than they have at the moment.
    pub user: String,
    pub role: Role,
    pub namespace: Option<String>,
    pub app: Option<String>,
    pub created_at: DateTime,
    pub expires_at: DateTime,
    /// To the minute.
    pub last_used_at: Option<DateTime>,
}

/// The only time that an API token is shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct IssuedToken {
    pub token: String,
    #[serde(flatten)]
    pub about: Token,
}

/// The worker key before an application's current one, while it still works.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct OldKey {
    /// Null if only the current key works.
    pub works_until: Option<DateTime>,
    /// The names of the workers that are connected with it.
    pub workers: Vec<String>,
}

/// A user's name as it is stored, however it was typed. It may be a mail address.
pub fn user_name(typed: &str) -> Result<String, Problem> {
    let (name, limit) = (typed.trim().to_lowercase(), limits::NAME_CHARS);
    if is_name(&name, "-_.@+") {
        return Ok(name);
    }
    let text = text!(
        "use 1 to {limit} letters, digits, “-”, “_”, “.”, “@” or “+”, and start with a letter or a digit",
        "请使用 1 到 {limit} 个汉字、字母、数字、“-”、“_”、“.”、“@”或“+”，且不能以符号开头"
    );
    Err(Problem::invalid(text).at("name"))
}

pub fn check_new_password(field: &str, password: &str) -> Result<(), Problem> {
    let shortest = limits::SHORTEST_PASSWORD;
    if password.trim().chars().count() < shortest {
        let text = text!("use at least {shortest} characters", "密码至少需要 {shortest} 个字符");
        return Err(Problem::invalid(text).at(field));
    }
    check_size(field, password.len(), limits::PASSWORD_BYTES)
}
