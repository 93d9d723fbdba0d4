//! Alert rules and channels as the fields of their forms, and back.

use fanfold_model::{AlertRule, Channel, ChannelConfig, ChannelKind, ChannelSecret, Deadline, Mail, Problem};

use super::required;
use crate::Fields;

/// A rule's form has a checkbox for each channel, whose name follows this.
pub const CHANNEL: &str = "channel:";

pub fn of_rule(rule: &AlertRule) -> Fields {
    let deadline = rule.not_succeeded_by.clone().unwrap_or_default();
    let fields = Fields::of("app", &rule.app)
        .with_some("job", rule.job.as_ref())
        .with_some("workflow", rule.workflow.as_ref())
        .with_flag("enabled", rule.enabled)
        .with_flag("failed", rule.failed)
        .with_flag("timed_out", rule.timed_out)
        .with_flag("missed", rule.missed)
        .with_flag("recovered", rule.recovered)
        .with_some("failed_in_a_row", rule.failed_in_a_row)
        .with_some("running_longer_than", rule.running_longer_than)
        .with_some("no_worker_for", rule.no_worker_for)
        .with("not_succeeded_by.time", deadline.time)
        .with_some("not_succeeded_by.since", deadline.since)
        .with_some("not_succeeded_by.timezone", deadline.timezone)
        .with_some("not_succeeded_by.calendar", deadline.calendar);
    rule.channels.iter().fold(fields, |fields, channel| fields.with_flag(&format!("{CHANNEL}{channel}"), true))
}

pub fn read_rule(form: &Fields) -> Result<AlertRule, Problem> {
    let deadline = form.text("not_succeeded_by.time").map(|time| Deadline {
        time,
        since: form.text("not_succeeded_by.since"),
        timezone: form.text("not_succeeded_by.timezone"),
        calendar: form.text("not_succeeded_by.calendar"),
    });
    Ok(AlertRule {
        app: required("app", form.text("app"))?,
        job: form.text("job"),
        workflow: form.text("workflow"),
        channels: form.pairs().filter_map(|(name, _)| name.strip_prefix(CHANNEL)).map(str::to_owned).collect(),
        enabled: form.has("enabled"),
        failed: form.has("failed"),
        timed_out: form.has("timed_out"),
        failed_in_a_row: form.number("failed_in_a_row")?,
        running_longer_than: form.value("running_longer_than")?,
        not_succeeded_by: deadline,
        missed: form.has("missed"),
        no_worker_for: form.value("no_worker_for")?,
        recovered: form.has("recovered"),
    })
}

pub fn of_channel(channel: &Channel) -> Fields {
    let mail = channel.mail.clone().unwrap_or_default();
    Fields::of("on", &channel.name)
        .with("name", &channel.name)
        .with("kind", channel.kind)
        .with("language", channel.language)
        .with("pause", channel.pause)
        .with("mail.host", mail.host)
        .with_some("mail.port", mail.port)
        .with("mail.security", mail.security)
        .with_some("mail.username", mail.username)
        .with("mail.from", mail.from)
        .with("mail.to", mail.to.join(", "))
}

/// The hidden fields of the other kinds are passed over.
pub fn read_channel(form: &Fields) -> Result<ChannelConfig, Problem> {
    let kind: ChannelKind = required("kind", form.value("kind")?)?;
    let (language, pause) = (form.value("language")?.unwrap_or_default(), form.value("pause")?);
    if kind != ChannelKind::Mail {
        let secret = form.text("secret").or(form.has("unsigned").then(String::new)).filter(|_| kind.takes_a_secret());
        let (url, secret) = (form.text("url").map(ChannelSecret), secret.map(ChannelSecret));
        return Ok(ChannelConfig { kind, language, pause, url, secret, mail: None });
    }
    let mail = Mail {
        host: required("mail.host", form.text("mail.host"))?,
        port: form.number("mail.port")?,
        security: form.value("mail.security")?.unwrap_or_default(),
        username: form.text("mail.username"),
        from: required("mail.from", form.text("mail.from"))?,
        to: form.list("mail.to"),
    };
    let secret = form.has("password").then(|| ChannelSecret(form.get("password").to_owned()));
    Ok(ChannelConfig { kind, language, pause, url: None, secret, mail: Some(mail) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_survives_its_form() {
        let rule = r#"{"app": "shop", "workflow": "清算", "channels": ["a", "值班"], "enabled": false, "failed": true,
            "timed_out": true, "failed_in_a_row": 3, "running_longer_than": "1h 30m", "missed": true, "no_worker_for": "2m",
            "not_succeeded_by": {"time": "06:30", "since": "22:00", "timezone": "Asia/Shanghai", "calendar": "exchange"},
            "recovered": true}"#;
        let rule: AlertRule = serde_json::from_str(rule).unwrap();
        assert_eq!(read_rule(&of_rule(&rule)), Ok(rule));
    }
}
