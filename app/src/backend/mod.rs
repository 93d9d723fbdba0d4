//! The server functions: thin callers of the service, which shape its answers for the pages that run in the browser.

pub mod calendars;
#[cfg(feature = "ssr")]
pub mod definitions;
#[cfg(feature = "ssr")]
pub mod downloads;
pub mod jobs;
pub mod panels;
pub mod runs;
pub mod workflows;

use fanfold_model::{Problem, ProblemKind, text};
use leptos::{
    prelude::*,
    server_fn::{
        codec::{Json as JsonBody, JsonEncoding},
        error::{FromServerFnError, ServerFnErrorErr},
    },
};

use serde::{Deserialize, Serialize};

use crate::{Done, Fields};

/// A [`Problem`] as the error of a server function.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Fault(pub Problem);

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        Self(problem)
    }
}

impl FromServerFnError for Fault {
    type Encoder = JsonEncoding;

    fn from_server_fn_error(error: ServerFnErrorErr) -> Self {
        Self(match error {
            ServerFnErrorErr::Args(cause) => {
                Problem::invalid(text!("the request cannot be read: {cause}", "无法解析请求：{cause}"))
            }
            _ => Problem::new(
                ProblemKind::Unavailable,
                text!(
                    "the server did not answer. Check the connection and try again",
                    "服务器没有响应，请检查网络后重试"
                ),
            ),
        })
    }
}

/// Performs a form's command.
#[server(input = JsonBody, prefix = "/fn", endpoint = "submit")]
pub async fn submit(form: Fields, file: Option<Vec<u8>>) -> Result<Done, Fault> {
    Ok(crate::perform(&api()?, &form, file.as_deref()).await?)
}

/// The signed-in caller, whom the server puts into the context of each request.
#[cfg(feature = "ssr")]
fn api() -> Result<fanfold_service::Api, Problem> {
    use_context().ok_or_else(|| Problem::new(ProblemKind::Unauthenticated, text!("sign in first", "请先登录")))
}
