use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{DateTime, Lang, MASK, Problem, Span, Text, check_range, check_size, limits, origin_of, parse_url, text};

crate::words! {
    ChannelKind {
        Mail = "mail",
        Webhook = "webhook",
        Slack = "slack",
        DingTalk = "dingtalk",
        Feishu = "feishu",
        WeCom = "wecom",
    }
}

impl ChannelKind {
    /// Where its vendor takes messages. These need not be allowed on the server.
    pub fn vendor_origins(self) -> &'static [&'static str] {
        match self {
            Self::Mail | Self::Webhook => &[],
            Self::Slack => &["https://hooks.slack.com", "https://hooks.slack-gov.com"],
            Self::DingTalk => &["https://oapi.dingtalk.com"],
            Self::Feishu => &["https://open.feishu.cn", "https://open.larksuite.com"],
            Self::WeCom => &["https://qyapi.weixin.qq.com"],
        }
    }

    pub fn takes_a_secret(self) -> bool {
        !matches!(self, Self::Slack | Self::WeCom)
    }

    /// A program can take a message each second, and a person cannot.
    pub fn usual_pause(self) -> Span {
        Span::seconds(if self == Self::Webhook { 1 } else { 60 })
    }

    /// DingTalk and WeCom take 20 messages a minute.
    fn shortest_pause(self) -> Span {
        Span::seconds(if matches!(self, Self::DingTalk | Self::WeCom) { 4 } else { 1 })
    }
}

/// Text that a debug print leaves out.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ChannelSecret(pub String);

impl fmt::Debug for ChannelSecret {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(MASK)
    }
}

/// All that a user sets on a channel. No reply holds its `url` or `secret`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ChannelConfig {
    pub kind: ChannelKind,
    #[serde(default)]
    pub language: Lang,
    /// After a message, further alerts gather for this long and go out as one. The default is 1m, and 1s for a webhook.
    pub pause: Option<Span>,
    /// For every kind but mail. Leave it out to keep the saved one.
    pub url: Option<ChannelSecret>,
    /// The signing secret, or the mail password. Leave it out to keep the saved one. An empty text removes it.
    pub secret: Option<ChannelSecret>,
    pub mail: Option<Mail>,
}

crate::words! {
    #[derive(Default)]
    MailSecurity {
        /// Nothing is sent unless the server agrees to TLS.
        #[default]
        StartTls = "starttls",
        Tls = "tls",
        None = "none",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Mail {
    pub host: String,
    /// The default is 587 with `starttls`, 465 with `tls` and 25 with `none`.
    pub port: Option<u16>,
    pub security: MailSecurity,
    /// Its password is the channel's `secret`.
    pub username: Option<String>,
    pub from: String,
    pub to: Vec<String>,
}

impl Mail {
    pub fn port(&self) -> u16 {
        self.port.unwrap_or(match self.security {
            MailSecurity::StartTls => 587,
            MailSecurity::Tls => 465,
            MailSecurity::None => 25,
        })
    }

    fn check(&self) -> Result<(), Problem> {
        if url::Host::parse(&self.host).is_err() || self.host.len() > 253 {
            let text = text!(
                "give the server's name alone, such as smtp.example.com",
                "请只填写服务器名称，例如 smtp.example.com"
            );
            return Err(Problem::invalid(text).at("host"));
        }
        check_range("port", self.port, 1..=u16::MAX)?;
        if self.to.is_empty() {
            return Err(Problem::invalid(text!("give at least one recipient", "请至少填写一个收件人")).at("to"));
        }
        check_range("to", self.to.len(), 1..=limits::MAIL_RECIPIENTS)?;
        for (field, text) in [("username", self.username.as_ref()), ("from", Some(&self.from))] {
            check_size(field, text.map_or(0, String::len), limits::CHANNEL_FIELD_BYTES)?;
        }
        self.to.iter().try_for_each(|to| check_size("to", to.len(), limits::CHANNEL_FIELD_BYTES))?;
        if self.username.is_some() && self.security == MailSecurity::None {
            let text = text!(
                "a password is never sent unencrypted. Choose starttls or tls, or give no user name",
                "密码不能明文发送，请选择 starttls 或 tls，或不填写用户名"
            );
            return Err(Problem::invalid(text).at("security"));
        }
        Ok(())
    }
}

/// A mail server, in the one spelling by which a server allows it.
pub fn mail_origin(host: &str, port: u16) -> String {
    format!("smtp://{}:{port}", host.to_lowercase())
}

impl ChannelConfig {
    pub fn pause(&self) -> Span {
        self.pause.unwrap_or(self.kind.usual_pause())
    }

    pub fn url(&self) -> Result<url::Url, Problem> {
        let url = parse_url(self.url.as_ref().map_or("", |url| &url.0));
        let text = || {
            text!(
                "give the whole address, starting with https:// or http://, without a user name",
                "请填写以 https:// 或 http:// 开头的完整地址，且不能包含用户名"
            )
        };
        url.map_err(|_| Problem::invalid(text()).at("url"))
    }

    pub fn secret(&self) -> Option<&str> {
        self.secret.as_ref().map(|secret| secret.0.as_str()).filter(|secret| !secret.is_empty())
    }

    /// The part of its address that is no secret. Empty if there is no valid address.
    pub fn origin(&self) -> String {
        match &self.mail {
            Some(mail) => mail_origin(&mail.host, mail.port()),
            None => self.url().map(|url| origin_of(&url)).unwrap_or_default(),
        }
    }

    /// Takes what was left out from the `saved` channel, but no secret for another address than it was given for.
    pub fn keep_secrets_of(&mut self, saved: &Self) -> Result<(), Problem> {
        if self.kind != saved.kind {
            return Ok(());
        }
        self.url = self.url.take().or_else(|| saved.url.clone());
        let has_no_login = self.mail.as_ref().is_some_and(|mail| mail.username.is_none());
        if self.secret.is_some() || saved.secret().is_none() || has_no_login {
            return Ok(());
        }
        let destination = |config: &Self| {
            let login = config.mail.as_ref().map(|mail| (mail.security, mail.username.clone()));
            (config.url().ok(), config.origin(), login)
        };
        if destination(self) != destination(saved) {
            let text = text!(
                "the address has changed, so the saved secret is not used for it. Give the secret again",
                "地址已更改，不会沿用已保存的密钥，请重新填写"
            );
            return Err(Problem::invalid(text).at("secret"));
        }
        self.secret.clone_from(&saved.secret);
        Ok(())
    }

    pub fn check(&self) -> Result<(), Problem> {
        let kind = self.kind;
        let unwanted =
            |field| Err(Problem::invalid(text!("a {kind} channel has none", "{kind} 渠道没有此项")).at(field));
        check_range("pause", self.pause, kind.shortest_pause()..=Span::hours(24))?;
        check_size("url", self.url.as_ref().map_or(0, |url| url.0.len()), limits::URL_BYTES)?;
        check_size("secret", self.secret().map_or(0, str::len), limits::CHANNEL_FIELD_BYTES)?;
        match (kind, &self.mail) {
            (ChannelKind::Mail, _) if self.url.is_some() => return unwanted("url"),
            (ChannelKind::Mail, mail) => {
                mail.clone().unwrap_or_default().check().map_err(|problem| problem.at("mail"))?
            }
            (_, Some(_)) => return unwanted("mail"),
            (_, None) => drop(self.url()?),
        }
        let has_login = self.mail.as_ref().map(|mail| mail.username.is_some());
        let (field, text) = match (kind, self.secret().is_some(), has_login) {
            (_, true, _) if !kind.takes_a_secret() => return unwanted("secret"),
            (ChannelKind::Webhook, false, _) => {
                ("secret", text!("give a secret to sign the messages with", "请填写用于签名的密钥"))
            }
            (_, false, Some(true)) => ("secret", text!("give the user's password", "请填写该用户的密码")),
            (_, true, Some(false)) => ("mail.username", text!("a password needs a user name", "填写密码时需要用户名")),
            _ => return Ok(()),
        };
        Err(Problem::invalid(text).at(field))
    }
}

/// A channel without its secrets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Channel {
    pub name: String,
    pub kind: ChannelKind,
    pub language: Lang,
    pub pause: Span,
    /// The scheme, host and port that it sends to.
    pub origin: String,
    pub has_secret: bool,
    /// Only an admin sees it.
    pub mail: Option<Mail>,
    /// Alerts that it has yet to send.
    pub unsent: u64,
    pub sent_at: Option<DateTime>,
    /// Tries that have failed since then, and the cause of the last.
    pub failed_tries: u32,
    pub error: Option<Text>,
    /// If the last message reached only some of its recipients, the others.
    pub refused: Option<Text>,
    /// While alerts are unsent, when it sends next.
    pub next_try_at: Option<DateTime>,
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn config(value: &Value) -> ChannelConfig {
        serde_json::from_value(value.clone()).unwrap()
    }

    #[test]
    fn a_saved_secret_goes_only_where_it_was_given_for() {
        let mail = json!({"host": "a.example", "username": "u", "from": "f@a.example", "to": ["t@a.example"]});
        let saved = config(&json!({"kind": "mail", "mail": mail, "secret": "hunter2"}));
        let changes = [
            ("to", json!(["other@a.example"]), true),
            ("port", json!(587), true),
            ("host", json!("b.example"), false),
            ("port", json!(2525), false),
            ("security", json!("tls"), false),
            ("username", json!("v"), false),
        ];
        for (field, value, is_kept) in changes {
            let mut edited = json!({"kind": "mail", "mail": mail});
            edited["mail"][field] = value;
            let mut edited = config(&edited);
            assert_eq!(
                (edited.keep_secrets_of(&saved).is_ok(), edited.secret().is_some()),
                (is_kept, is_kept),
                "{field}"
            );
        }
        let mut other_kind = config(&json!({"kind": "webhook", "url": "https://b.example"}));
        other_kind.keep_secrets_of(&saved).unwrap();
        assert_eq!(other_kind.secret(), None);
        assert!(!format!("{saved:?}").contains("hunter2"));
    }
}
