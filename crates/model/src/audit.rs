//! The audit trail: who did what to what, when and why.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{AppId, DateTime, Kind, RunId, cut, limits};

crate::words! {
    #[derive(Default)]
    ActorKind {
        #[default]
        User = "user",
        Token = "token",
        Worker = "worker",
    }
}

crate::words! {
    AuditAction {
        Create = "create",
        Change = "change",
        Delete = "delete",
        Enable = "enable",
        Disable = "disable",
        Import = "import",
        Export = "export",
        Trigger = "trigger",
        Backfill = "backfill",
        Stop = "stop",
        Pause = "pause",
        Resume = "resume",
        Throttle = "throttle",
        Retry = "retry",
        Cancel = "cancel",
        Skip = "skip",
        RunAgain = "run_again",
        Release = "release",
        MarkSucceeded = "mark_succeeded",
        RerunFrom = "rerun_from",
        Approve = "approve",
        Reject = "reject",
        Drain = "drain",
        ReplaceKey = "replace_key",
        ChangePassword = "change_password",
        Grant = "grant",
        Revoke = "revoke",
        SignIn = "sign_in",
        Test = "test",
    }
}

crate::words! {
    /// What something was done to. What is done to a run, a subtask or a node is done to its job or workflow.
    Subject {
        Job = "job",
        Workflow = "workflow",
        Calendar = "calendar",
        Application = "application",
        Worker = "worker",
        Namespace = "namespace",
        User = "user",
        Token = "token",
        AlertRule = "alert_rule",
        Channel = "channel",
        Subtasks = "subtasks",
        Logs = "logs",
        AuditTrail = "audit_trail",
    }
}

impl From<Kind> for Subject {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Job => Self::Job,
            Kind::Workflow => Self::Workflow,
        }
    }
}

/// Short facts by name, such as `version`. Never a secret, and so never parameters, a script or a URL.
pub type Details = BTreeMap<String, String>;

fn add_detail(details: &mut Details, name: &str, value: Option<impl ToString>) {
    let mut value = value.map(|value| value.to_string()).unwrap_or_default();
    cut(&mut value, limits::REMARK_BYTES);
    if !value.is_empty() {
        details.insert(name.to_owned(), value);
    }
}

/// Who asks for a change, and why.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Author {
    pub kind: ActorKind,
    pub name: String,
    pub reason: String,
    /// They join those of every deed.
    pub details: Details,
}

impl Author {
    pub fn new(kind: ActorKind, name: &str) -> Self {
        Self { kind, name: name.to_owned(), ..Self::default() }
    }

    /// An empty value is left out.
    #[must_use]
    pub fn with(self, name: &str, value: impl ToString) -> Self {
        self.with_some(name, Some(value))
    }

    #[must_use]
    pub fn with_some(mut self, name: &str, value: Option<impl ToString>) -> Self {
        add_detail(&mut self.details, name, value);
        self
    }
}

/// What was done.
#[derive(Clone, Debug, PartialEq)]
pub struct Deed {
    pub action: AuditAction,
    pub subject: Subject,
    pub name: String,
    /// Whoever may see this application sees the entry.
    pub app: Option<AppId>,
    pub run: Option<RunId>,
    pub details: Details,
}

impl Deed {
    pub fn new(action: AuditAction, subject: Subject, name: &str) -> Self {
        Self { action, subject, name: name.to_owned(), app: None, run: None, details: Details::new() }
    }

    /// `key` is a job's name or a workflow's [key](Kind::key).
    pub fn to_job(action: AuditAction, key: &str) -> Self {
        let (kind, name) = Kind::of(key);
        Self::new(action, kind.into(), name)
    }

    #[must_use]
    pub fn in_app(self, app: AppId) -> Self {
        Self { app: Some(app), ..self }
    }

    #[must_use]
    pub fn in_run(self, run: RunId) -> Self {
        Self { run: Some(run), ..self.in_app(run.app()) }
    }

    /// An empty value is left out.
    #[must_use]
    pub fn with(self, name: &str, value: impl ToString) -> Self {
        self.with_some(name, Some(value))
    }

    #[must_use]
    pub fn with_some(mut self, name: &str, value: Option<impl ToString>) -> Self {
        add_detail(&mut self.details, name, value);
        self
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AuditEntry {
    pub id: String,
    pub time: DateTime,
    /// The name of the user, token or worker.
    pub actor: String,
    pub actor_kind: ActorKind,
    pub action: AuditAction,
    pub subject: Subject,
    pub app: Option<String>,
    /// The subject's name.
    pub name: String,
    pub run: Option<RunId>,
    /// Such as `version`, `changed`, `subtask`, `node` and `count`.
    #[cfg_attr(feature = "openapi", schema(value_type = BTreeMap<String, String>))]
    pub details: Details,
    pub reason: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct AuditQuery {
    /// The whole name of a user, token or worker.
    pub actor: Option<String>,
    pub action: Option<AuditAction>,
    pub subject: Option<Subject>,
    pub app: Option<String>,
    /// The subject's whole name.
    pub name: Option<String>,
    pub from: Option<DateTime>,
    /// Not included.
    pub to: Option<DateTime>,
    pub limit: Option<u32>,
    pub cursor: Option<String>,
}
