//! A job's script or HTTP call as the fields of its form, and back.

use fanfold_model::{HttpCall, HttpHeader, HttpSuccess, JobConfig, MASK, Mode, Problem, Script, WorkKind, text};

use super::typed;
use crate::Fields;

const HEADERS: &str = "http.headers";
const SECRET_HEADERS: &str = "http.headers.value";
const PASSWORDS: &[&str] = &["password", "secret", "current", "new", "again"];

/// The kinds that the job is not get their defaults.
pub fn write(fields: Fields, config: &JobConfig) -> Fields {
    let script = config.script.clone().unwrap_or_else(|| Script { interpreter: "bash".into(), ..Script::default() });
    let HttpCall { method, url, headers, body, timeout, success } = config.http.clone().unwrap_or_default();
    let lines = |secret: bool| {
        let chosen = headers.iter().filter(|header| header.secret == secret);
        chosen.map(|header| format!("{}: {}", header.name, header.value)).collect::<Vec<_>>().join("\n")
    };
    fields
        .with("work", config.work_kind())
        .with("script.interpreter", script.interpreter)
        .with("script.source", script.source)
        .with_flag("script.before", script.before)
        .with_flag("script.reduce", script.reduce)
        .with("http.method", method)
        .with("http.url", url)
        .with(HEADERS, lines(false))
        .with(SECRET_HEADERS, lines(true))
        .with("http.body", body)
        .with("http.timeout", timeout)
        .with("http.success.status", success.status)
        .with_some("http.success.contains", success.contains)
        .with_some("http.success.field", success.field)
        .with("http.success.equals", typed(&success.equals))
}

/// The form keeps what was typed for every kind. Only the chosen one counts.
pub fn read(form: &Fields, mode: Mode) -> Result<(String, Option<Script>, Option<HttpCall>), Problem> {
    Ok(match form.value("work")?.unwrap_or_default() {
        WorkKind::Handler => (form.text("handler").unwrap_or_default(), None, None),
        WorkKind::Script => (String::new(), Some(read_script(form, mode)), None),
        WorkKind::Http => (String::new(), None, Some(read_http(form)?)),
    })
}

/// A browser posts every line end as CRLF.
fn untrimmed(form: &Fields, name: &str) -> String {
    form.get(name).replace("\r\n", "\n")
}

fn read_script(form: &Fields, mode: Mode) -> Script {
    Script {
        interpreter: form.text("script.interpreter").unwrap_or_default(),
        source: untrimmed(form, "script.source"),
        before: mode.has_shares() && form.has("script.before"),
        reduce: mode.has_shares() && form.has("script.reduce"),
    }
}

fn read_http(form: &Fields) -> Result<HttpCall, Problem> {
    let default = HttpCall::default();
    Ok(HttpCall {
        method: form.value("http.method")?.unwrap_or_default(),
        url: form.text("http.url").unwrap_or_default(),
        headers: [read_headers(form, HEADERS)?, read_headers(form, SECRET_HEADERS)?].concat(),
        body: untrimmed(form, "http.body"),
        timeout: form.value("http.timeout")?.unwrap_or(default.timeout),
        success: HttpSuccess {
            status: form.text("http.success.status").unwrap_or(default.success.status),
            contains: form.text("http.success.contains"),
            field: form.text("http.success.field"),
            equals: form.json("http.success.equals")?.unwrap_or_default(),
        },
    })
}

fn header(line: &str, field: &str) -> Option<HttpHeader> {
    let (name, value) = line.split_once([':', '：'])?;
    Some(HttpHeader { name: name.trim().to_owned(), value: value.trim().to_owned(), secret: field == SECRET_HEADERS })
}

fn read_headers(form: &Fields, field: &str) -> Result<Vec<HttpHeader>, Problem> {
    let lines = form.get(field).lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    let read = |(line, number): (&str, u32)| {
        let text = text!("line {number} is not a name, a colon and a value", "第 {number} 行不是“名称: 值”的格式");
        header(line, field).ok_or_else(|| Problem::invalid(text).at(field))
    };
    lines.map(read).collect()
}

impl Fields {
    /// For a form that is sent back in a page. Passwords go, but the names of secret headers stay, so saving asks for
    /// their values.
    #[must_use]
    pub fn without_typed_secrets(self) -> Self {
        [HEADERS, SECRET_HEADERS].into_iter().fold(self.without(PASSWORDS), |form, field| {
            let shown = |line: &str| match header(line, field) {
                Some(header) if header.is_secret() && header.value != MASK => format!("{}: ", header.name),
                None if field == SECRET_HEADERS && !line.trim().is_empty() => MASK.to_owned(),
                _ => line.to_owned(),
            };
            let lines = form.get(field).lines().map(shown).collect::<Vec<_>>().join("\n");
            form.with(field, lines)
        })
    }

    /// A copy has no saved values for the masks to stand for.
    pub(crate) fn without_masks(self) -> Self {
        let names = self.get(SECRET_HEADERS).replace(MASK, "");
        self.with(SECRET_HEADERS, names)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_form_that_is_sent_back_has_no_secret() {
        let form = Fields::of(HEADERS, "Accept: a\r\nauthorization：Bearer b")
            .with(SECRET_HEADERS, "X-New: c\r\nX-Old: ********\r\npasted-alone")
            .without_typed_secrets();
        assert_eq!(form.get(HEADERS), "Accept: a\nauthorization: ");
        assert_eq!(form.get(SECRET_HEADERS), "X-New: \nX-Old: ********\n********");
    }
}
