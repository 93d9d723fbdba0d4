//! One try at sending a message.

use std::error::Error;

use fanfold_model::{ChannelConfig, ChannelKind, Masks, Span, Text, cut, text};
use reqwest::{Client, header::CONTENT_TYPE, redirect::Policy};
use url::{Position, Url};

use super::{
    Message, Outlets, mail,
    posts::{Post, was_taken},
};
use crate::blocking;

pub const SEND_WITHIN: Span = Span::seconds(10);
/// No more of a reply is read.
const REPLY_BYTES: usize = 64 << 10;
const CAUSE_BYTES: usize = 500;
/// A shorter part of an address, such as `send`, is no token.
const TOKEN_BYTES: usize = 7;

impl Outlets {
    /// Says so if the message has reached only some of its recipients. No cause holds any of the channel's secrets.
    pub async fn send(&self, channel: &ChannelConfig, message: &Message) -> Result<Option<Text>, Text> {
        // The server may have been started again with less allowed.
        self.check_allowed(channel).map_err(|problem| problem.text)?;
        fanfold_protocol::tls::install_provider();
        let sending = async {
            match &channel.mail {
                Some(server) => mail::send(server, channel.secret(), message).await,
                None => post(channel, message).await.map(|()| Vec::new()),
            }
        };
        let (origin, masks) = (channel.origin(), masks_of(channel));
        let silent = || Err(text!("there was no answer within {SEND_WITHIN}", "{SEND_WITHIN} 内没有响应"));
        let shown = |cause: &String| {
            let mut cause = masks.hide(cause, 1);
            cut(&mut cause, CAUSE_BYTES);
            cause
        };
        match tokio::time::timeout(SEND_WITHIN.duration(), sending).await.unwrap_or_else(|_| silent()) {
            Ok(refusals) if refusals.is_empty() => Ok(None),
            Ok(refusals) => {
                let refusals = Vec::from_iter(refusals.iter().map(shown)).join("; ");
                Ok(Some(text!(
                    "{origin} took the message for some recipients, and refused {refusals}",
                    "{origin} 只接受了部分收件人，拒绝了 {refusals}"
                )))
            }
            Err(cause) => {
                let (en, zh) = (shown(&cause.en), shown(&cause.zh));
                Err(text!("{origin}: {en}", "{origin}：{zh}"))
            }
        }
    }
}

/// Whatever answers may quote the request.
fn masks_of(channel: &ChannelConfig) -> Masks {
    let url = channel.url().ok();
    let private = url.as_ref().map_or("", |url| &url[Position::BeforePath..]);
    let values = Vec::from_iter(url.iter().flat_map(Url::query_pairs).map(|(_, value)| value));
    let tokens = private.split(['/', '?', '&', '=']).chain(values.iter().map(AsRef::as_ref)).chain([private]);
    Masks::of(tokens.filter(|token| token.len() >= TOKEN_BYTES).chain(channel.secret()))
}

async fn post(channel: &ChannelConfig, message: &Message) -> Result<(), Text> {
    let url = channel.url().map_err(|problem| problem.text)?;
    let Post { url, headers, body } = Post::new(channel.kind, url, channel.secret(), message);
    let request = client_for(&url).await?.post(url).header(CONTENT_TYPE, "application/json; charset=utf-8").body(body);
    let request = headers.into_iter().fold(request, |request, (name, value)| request.header(name, value));
    let mut response = request.send().await.map_err(|error| with_causes(&error.without_url()))?;
    let (status, mut reply) = (response.status(), Vec::new());
    if status.is_redirection() {
        return Err(text!(
            "it answered {status}, and redirects are not followed. Give the final address",
            "返回了 {status}，告警不跟随重定向，请填写最终地址"
        ));
    }
    if status.is_success() && channel.kind == ChannelKind::Webhook {
        return Ok(());
    }
    while reply.len() < REPLY_BYTES
        && let Ok(Some(chunk)) = response.chunk().await
    {
        reply.extend_from_slice(&chunk);
    }
    match String::from_utf8_lossy(&reply).trim() {
        reply if status.is_success() && was_taken(channel.kind, reply) => Ok(()),
        "" => Err(text!("it answered {status}", "返回了 {status}")),
        reply if status.is_success() => Err(text!("it refused the message: {reply}", "对方拒绝了消息：{reply}")),
        reply => Err(text!("it answered {status}: {reply}", "返回了 {status}：{reply}")),
    }
}

/// Messages are too rare to keep a connection for. Building a client reads the root certificates from disk.
async fn client_for(url: &Url) -> Result<Client, Text> {
    let agent = concat!("fanfold/", env!("CARGO_PKG_VERSION"));
    let builder = Client::builder().no_proxy().redirect(Policy::none()).user_agent(agent);
    let builder = if url.scheme() == "http" { builder.tls_certs_only([]) } else { builder };
    blocking(|| builder.build()).await.map_err(|problem| problem.text)?.map_err(|error| with_causes(&error))
}

fn with_causes(error: &dyn Error) -> Text {
    let causes = std::iter::successors(error.source(), |cause| (*cause).source());
    Text::verbatim(causes.fold(error.to_string(), |text, cause| format!("{text}: {cause}")))
}
