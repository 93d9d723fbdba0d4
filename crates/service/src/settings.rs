use std::path::PathBuf;

use fanfold_model::{Retention, Span, check_range};

use crate::{AlertOrigin, Result, SignOnSettings, maintenance::refusal};

pub struct Settings {
    /// Holds the index, and without a `database_url` the SQLite database.
    pub data: PathBuf,
    /// Of a PostgreSQL database, which any number of servers may share.
    pub database_url: Option<String>,
    /// Where the other servers reach this one.
    pub url: String,
    /// Where people reach the console, with its prefix and no slash at the end. The default is `url`.
    pub public_url: Option<String>,
    pub worker_lease: Span,
    pub retention: Retention,
    /// Where channels may send, beside their vendors.
    pub allow_alerts_to: Vec<AlertOrigin>,
    /// Used only at the first start.
    pub admin_password: Option<String>,
    pub admin_token: Option<String>,
    pub metrics_token: Option<String>,
    pub sign_on: Option<SignOnSettings>,
}

impl Settings {
    pub fn new(data: PathBuf) -> Self {
        Self {
            data,
            database_url: None,
            url: String::new(),
            public_url: None,
            worker_lease: Span::seconds(30),
            retention: Retention::default(),
            allow_alerts_to: Vec::new(),
            admin_password: None,
            admin_token: None,
            metrics_token: None,
            sign_on: None,
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        for (name, secret) in [
            ("FANFOLD_ADMIN_PASSWORD", &self.admin_password),
            ("FANFOLD_ADMIN_TOKEN", &self.admin_token),
            ("FANFOLD_METRICS_TOKEN", &self.metrics_token),
        ] {
            if secret.as_ref().is_some_and(|secret| secret.trim().is_empty()) {
                return Err(refusal(format!("{name} is empty. Give it a value, or leave it unset")));
            }
        }
        if let Some(url) = &self.database_url {
            if !["postgres://", "postgresql://"].iter().any(|scheme| url.starts_with(scheme)) {
                return Err(refusal("--database-url must start with postgres://. Leave it out for SQLite".to_owned()));
            }
            if !reqwest::Url::parse(&self.url).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
                return Err(refusal(format!(
                    "--advertise must be an address such as http://10.0.0.5:7420, not “{}”",
                    self.url
                )));
            }
        }
        self.retention.check()?;
        check_range("--worker-lease", self.worker_lease, Span::from_millis(200)..=Span::hours(1))
    }
}
