//! A page's filters as the queries of the service.

use chrono::Utc;
use fanfold_model::{AlertQuery, AuditQuery, DateTime, ExportQuery, LogQuery, Problem, Span, SubtaskQuery};

use crate::Fields;

impl Fields {
    /// The time filter of a list: the last hour or so, or a range.
    pub(crate) fn period(&self) -> Result<(Option<DateTime>, Option<DateTime>), Problem> {
        if self.get("since") == "range" {
            return Ok((self.time("from", "zone")?, self.time("to", "zone")?));
        }
        let since = self.value::<Span>("since")?;
        Ok((since.map(|span| Utc::now() - span.min(Span::YEAR).duration()), None))
    }

    /// It comes from a click on a label, whose spaces are part of it.
    pub(crate) fn exact_label(&self) -> Option<String> {
        self.has("label_exact").then(|| self.get("label_exact").to_owned())
    }

    pub(crate) fn subtask_query(&self) -> Result<SubtaskQuery, Problem> {
        let (run, (from, to)) = (self.value("run")?, self.period()?);
        Ok(SubtaskQuery {
            run,
            app: self.text("app"),
            job: self.text("job"),
            label: self.text("label"),
            label_exact: self.exact_label(),
            state: self.value("state")?,
            cause: self.value("cause")?,
            failures_first: run.map(|_| true),
            from,
            to,
            limit: Some(50),
            cursor: self.text("cursor"),
        })
    }

    pub(crate) fn log_query(&self) -> Result<LogQuery, Problem> {
        let (from, to) = self.period()?;
        Ok(LogQuery {
            run: self.value("run")?,
            app: self.text("app"),
            job: self.text("job"),
            q: self.text("q"),
            level: self.value("level")?,
            subtask: self.value("of")?,
            task: self.value("task")?,
            from,
            to,
            order: self.value("order")?,
            limit: Some(100),
            cursor: self.text("cursor"),
        })
    }

    pub(crate) fn audit_query(&self) -> Result<AuditQuery, Problem> {
        let (from, to) = self.period()?;
        Ok(AuditQuery {
            actor: self.text("actor"),
            action: self.value("action")?,
            subject: self.value("subject")?,
            app: self.text("app"),
            name: self.text("name"),
            from,
            to,
            limit: None,
            cursor: self.text("cursor"),
        })
    }

    pub(crate) fn alert_query(&self) -> Result<AlertQuery, Problem> {
        Ok(AlertQuery {
            app: self.text("app"),
            job: self.text("job"),
            workflow: self.text("workflow"),
            kind: self.value("alert")?,
            unsent: Some(self.has("unsent")),
            limit: Some(50),
            cursor: self.text("cursor"),
        })
    }

    pub(crate) fn export_query(&self) -> ExportQuery {
        ExportQuery {
            app: self.text("app"),
            job: self.text("job"),
            workflow: self.text("workflow"),
            ..Default::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_read_on_the_wall_clock_of_its_zone() {
        let period = Fields::parse("since=range&from=2025-03-20T00:30&zone=asia/shanghai").period().unwrap();
        assert_eq!(period, ("2025-03-19T16:30:00Z".parse().ok(), None));
        let skipped = Fields::parse("since=range&to=2025-03-09T02:30&zone=America/New_York").period();
        assert_eq!(skipped.unwrap_err().field.as_deref(), Some("to"));
    }
}
