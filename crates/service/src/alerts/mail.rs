//! Mail is plain text alone, so users' text in it is never markup.

use fanfold_model::{Mail, MailSecurity, Problem, Text, text};
use lettre::{
    Address,
    message::{
        Mailbox, MessageBuilder,
        header::{ContentType, HeaderName, HeaderValue},
    },
    transport::smtp::{
        authentication::{Credentials, DEFAULT_MECHANISMS},
        client::{AsyncSmtpConnection, TlsParameters},
        commands,
        extension::{ClientId, MailParameter},
    },
};

use super::{Message, sending::SEND_WITHIN};
use crate::blocking;

const MAIL_BYTES: usize = 64 << 10;

pub fn check_addresses(mail: &Mail) -> Result<(), Problem> {
    addressed(mail).map(drop)
}

fn addressed(mail: &Mail) -> Result<MessageBuilder, Problem> {
    let mailbox = |field: &str, typed: &str| {
        let text = text!(
            "“{typed}” is not a mail address, such as ops@example.com",
            "“{typed}”不是有效的邮箱地址，例如 ops@example.com"
        );
        typed.trim().parse::<Mailbox>().map_err(|_| Problem::invalid(text).at(field))
    };
    let from = lettre::Message::builder().from(mailbox("mail.from", &mail.from)?);
    mail.to.iter().try_fold(from, |builder, to| Ok(builder.to(mailbox("mail.to", to)?)))
}

/// Each recipient that the mail server has refused, with its reply.
pub type Refusals = Vec<String>;

/// One mailbox that has been closed does not keep the letter from the others. lettre's transport would not say which.
pub async fn send(mail: &Mail, password: Option<&str>, message: &Message) -> Result<Refusals, Text> {
    // This keeps out-of-office replies from answering.
    let automatic = HeaderValue::new(HeaderName::new_from_ascii_str("Auto-Submitted"), "auto-generated".to_owned());
    let letter = addressed(mail).map_err(|problem| problem.text)?.message_id(None).subject(message.title());
    let letter = letter.raw_header(automatic).header(ContentType::TEXT_PLAIN);
    let letter = letter.body(message.text(MAIL_BYTES, str::to_owned)).map_err(verbatim)?;

    let (envelope, mut server) = (letter.envelope(), connect(mail, password).await?);
    let is_ascii = |address: &Address| address.user().is_ascii() && address.domain().is_ascii();
    let needs_utf8 = !envelope.to().iter().chain(envelope.from()).all(is_ascii);
    let parameters = Vec::from_iter(needs_utf8.then_some(MailParameter::SmtpUtfEight));
    server.command(commands::Mail::new(envelope.from().cloned(), parameters)).await.map_err(verbatim)?;
    let mut refusals = Refusals::new();
    for to in envelope.to() {
        match server.command(commands::Rcpt::new(to.clone(), Vec::new())).await {
            Err(reply) if reply.status().is_some() => refusals.push(format!("{to}: {reply}")),
            taken => drop(taken.map_err(verbatim)?),
        }
    }
    if refusals.len() == envelope.to().len() {
        return Err(verbatim(refusals.join("; ")));
    }
    server.command(commands::Data).await.map_err(verbatim)?;
    server.message(&letter.formatted()).await.map_err(verbatim)?;
    // The letter has been taken, however long the goodbye takes.
    tokio::spawn(tokio::time::timeout(SEND_WITHIN.duration(), async move { server.abort().await }));
    Ok(refusals)
}

async fn connect(mail: &Mail, password: Option<&str>) -> Result<AsyncSmtpConnection, Text> {
    let (address, name) = ((mail.host.as_str(), mail.port()), ClientId::default());
    let wrapper = if mail.security == MailSecurity::Tls { Some(tls_for(&mail.host).await?) } else { None };
    let mut server =
        AsyncSmtpConnection::connect_tokio1(address, None, &name, wrapper, None).await.map_err(verbatim)?;
    if mail.security == MailSecurity::StartTls {
        server.starttls(tls_for(&mail.host).await?, &name).await.map_err(verbatim)?;
    }
    if let Some((username, password)) = mail.username.clone().zip(password) {
        server.auth(DEFAULT_MECHANISMS, &Credentials::new(username, password.to_owned())).await.map_err(verbatim)?;
    }
    Ok(server)
}

/// This reads the root certificates from disk.
async fn tls_for(host: &str) -> Result<TlsParameters, Text> {
    let host = host.to_owned();
    blocking(|| TlsParameters::new(host)).await.map_err(|problem| problem.text)?.map_err(verbatim)
}

fn verbatim(error: impl std::fmt::Display) -> Text {
    Text::verbatim(error.to_string())
}
