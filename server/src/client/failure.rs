//! What to tell the user when a request fails.

use std::fmt::{self, Display};

use anyhow::anyhow;
use reqwest::{StatusCode, Url};
use serde::Deserialize;

#[derive(Debug)]
pub enum Failure {
    /// No server has seen the request.
    Unreached(String),
    /// The same request may work later. This one may have been carried out.
    Away(String),
    NotFound(String),
    Refused(String),
}

impl Failure {
    pub fn of_connection(server: &Url, error: reqwest::Error) -> Self {
        let (is_connect, is_builder) = (error.is_connect(), error.is_builder());
        let cause = anyhow!(error).root_cause().to_string();
        if is_builder {
            Self::Refused(format!("the request cannot be sent: {cause}"))
        } else if !is_connect {
            Self::Away(format!("the connection to {server} broke: {cause}"))
        } else if cause.contains("certificate") {
            Self::Refused(format!("{server} is not trusted: {cause}. For a CA of your own, give --ca-file"))
        } else {
            Self::Unreached(format!("cannot connect to {server}: {cause}. Check --server or FANFOLD_SERVER"))
        }
    }

    pub fn of_answer(server: &Url, status: StatusCode, location: Option<&str>, body: &str) -> Self {
        #[derive(Deserialize)]
        struct Refusal {
            detail: String,
        }
        match (status.as_u16(), serde_json::from_str(body).ok().map(|Refusal { detail }| detail), location) {
            (401, Some(detail), _) => Self::Refused(format!("{detail}. Check --token or FANFOLD_TOKEN")),
            (404, Some(detail), _) => Self::NotFound(detail),
            (502..=504, detail, _) => Self::Away(detail.unwrap_or_else(|| format!("{server} answers {status}"))),
            (_, Some(detail), _) => Self::Refused(detail),
            (300..=399, _, Some(location)) => {
                Self::Refused(format!("{server} redirects to {location}. Give --server the console's own address"))
            }
            _ => Self::Refused(format!(
                "{server} answers {status}, and not as Fanfold does. Give --server the console's address, with its path"
            )),
        }
    }
}

impl Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (Self::Unreached(text) | Self::Away(text) | Self::NotFound(text) | Self::Refused(text)) = self;
        formatter.write_str(text)
    }
}

impl std::error::Error for Failure {}

pub fn is_not_found(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(Failure::NotFound(_)))
}
