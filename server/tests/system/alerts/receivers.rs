use std::{collections::BTreeMap, fs, process::Command, sync::LazyLock};

use fanfold_testbed::{Database, Server};
use serde::Deserialize;
use tempfile::TempDir;

use crate::support::*;

/// As in `receivers.py`.
pub const SECRET: &str = "SEC-a/secret+of=the-tests";
pub const URL_TOKEN: &str = "token-in-the-address";

static PYTHON: LazyLock<&str> = LazyLock::new(|| {
    let has_aiosmtpd = |python: &&str| {
        Command::new(python).args(["-c", "import aiosmtpd"]).output().is_ok_and(|output| output.status.success())
    };
    ["/usr/bin/python3", "python3"].into_iter().find(has_aiosmtpd).expect("scripts/test installs aiosmtpd")
});

#[derive(Debug, Deserialize)]
pub struct Received {
    pub kind: String,
    pub text: String,
    /// Of a post, or the facts of a letter.
    pub body: Value,
    pub head: String,
}

/// `receivers.py`, on loopback.
pub struct Receivers {
    process: Process,
    ports: BTreeMap<String, u16>,
    folder: TempDir,
}

impl Receivers {
    pub fn start() -> Self {
        let folder = TempDir::new().unwrap();
        make_certificate(folder.path(), "mail");
        let process =
            Process::spawn(Command::new(*PYTHON).args(["-c", include_str!("receivers.py")]).current_dir(&folder));
        Self { ports: serde_json::from_str(&process.line_after("ports ")).unwrap(), process, folder }
    }

    pub fn origin(&self) -> String {
        format!("http://127.0.0.1:{}", self.ports["http"])
    }

    /// Lets a server send here, and trust the mail certificate.
    pub fn allow<'a>(&self, launch: &'a mut Command) -> &'a mut Command {
        let mail = ["none", "starttls", "tls"].map(|security| format!("smtp://127.0.0.1:{}", self.ports[security]));
        launch.env("FANFOLD_ALLOW_ALERTS_TO", format!("{},{}", self.origin(), mail.join(",")));
        launch.env("SSL_CERT_FILE", self.folder.path().join("mail.crt"))
    }

    pub fn shop(&self) -> Shop {
        Shop::on(Server::start_on(binary(), Database::shared().map(Into::into), |launch| self.allow(launch)))
    }

    /// A channel of any kind but mail.
    pub fn post_channel(&self, kind: &str) -> Value {
        let secret = (!["slack", "wecom"].contains(&kind)).then_some(SECRET);
        json!({"kind": kind, "url": format!("{}/{kind}/{URL_TOKEN}?key={URL_TOKEN}", self.origin()), "secret": secret})
    }

    pub fn mail_channel(&self, security: &str) -> Value {
        let (username, secret) = (security != "none").then_some(("fanfold", SECRET)).unzip();
        let mail = json!({"host": "127.0.0.1", "port": self.ports[security], "security": security, "username": username,
            "from": "Fanfold <fanfold@example.com>", "to": ["ops@example.com", "值班 <duty@example.com>"]});
        json!({"kind": "mail", "mail": mail, "secret": secret})
    }

    pub fn set_stuck(&self, is_stuck: bool) {
        let flag = self.folder.path().join("stuck");
        if is_stuck { fs::write(flag, "") } else { fs::remove_file(flag) }.unwrap();
    }

    /// Oldest first.
    pub fn received(&self, kind: &str) -> Vec<Received> {
        let output = self.process.output();
        let all =
            output.lines().filter_map(|line| line.strip_prefix("got ")).map(|json| serde_json::from_str(json).unwrap());
        all.filter(|received: &Received| received.kind == kind).collect()
    }

    /// Waits for the message at `place`, counting from 0.
    #[track_caller]
    pub fn nth(&self, kind: &str, place: usize) -> Received {
        eventually(&format!("{kind} has message {place}"), || self.received(kind).into_iter().nth(place))
    }

    /// The alerts that the webhook has been told of.
    pub fn webhook_total(&self) -> u64 {
        self.received("webhook").iter().map(|received| received.body["total"].as_u64().unwrap()).sum()
    }
}
