//! Every address of the console is built here.

use fanfold_model::{Kind, Mode, RunId, SubtaskId};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::{Base, Command, Fields, base::below};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// The query keys of what can lie over a page.
pub const DIALOG: &[&str] = &["do", "on"];
pub const DRAWER: &[&str] = &["subtask"];
pub const LOG_CONTEXT: &[&str] = &["line", "line_run"];
pub const OVERLAYS: &[&str] = &["do", "on", "subtask", "line", "line_run"];

pub(crate) fn escape(segment: &str) -> String {
    utf8_percent_encode(segment, ESCAPED).to_string()
}

pub(crate) fn unescape(segment: &str) -> String {
    percent_decode_str(segment).decode_utf8_lossy().into_owned()
}

/// An address under the current [`Base`]. Whatever it is made from, it cannot lead to another site.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link {
    segments: Vec<String>,
    pub query: Fields,
}

impl Link {
    pub fn to(segments: &[&str]) -> Self {
        Self { segments: segments.iter().map(|segment| (*segment).to_owned()).collect(), query: Fields::default() }
    }

    /// Reads what [`href`](Self::href) writes.
    pub fn parse(address: &str) -> Self {
        let (path, query) = address.split_once('?').unwrap_or((address, ""));
        let path = below(&Base::current().path(), path).unwrap_or(path);
        let segments = path.split('/').map(unescape).filter(|segment| !matches!(segment.as_str(), "" | "." | ".."));
        Self { segments: segments.collect(), query: Fields::parse(query) }
    }

    pub fn href(&self) -> String {
        self.under(&Base::current())
    }

    /// The same page in another namespace. That takes a page load, so give the anchor `rel="external"`.
    pub fn href_in(&self, namespace: &str) -> String {
        self.under(&Base::current().in_namespace(namespace))
    }

    fn under(&self, base: &Base) -> String {
        let segments: Vec<_> = self.segments.iter().map(|segment| escape(segment)).collect();
        let query = self.query.encode();
        format!("{}/{}{}{query}", base.path(), segments.join("/"), if query.is_empty() { "" } else { "?" })
    }

    /// The tab of the top bar that it lies under.
    pub fn section(&self) -> &str {
        if self.segment(0) == "workflow-runs" { "workflows" } else { self.segment(0) }
    }

    pub fn segment(&self, index: usize) -> &str {
        self.segments.get(index).map_or("", String::as_str)
    }

    #[must_use]
    pub fn page(&self) -> Self {
        Self { segments: self.segments.clone(), query: Fields::default() }
    }

    #[must_use]
    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.query = self.query.with(name, value);
        self
    }

    #[must_use]
    pub fn without(mut self, names: &[&str]) -> Self {
        self.query = self.query.without(names);
        self
    }

    /// A changed filter starts again at the first page.
    #[must_use]
    pub fn filter(self, name: &str, value: impl ToString) -> Self {
        self.without(&["cursor"]).with(name, value)
    }

    /// Opens the dialog of `command` for an application, job, calendar, run or subtask.
    #[must_use]
    pub fn dialog(self, command: Command, on: impl ToString) -> Self {
        self.with("do", command).with("on", on)
    }

    #[must_use]
    pub fn without_dialog(self) -> Self {
        self.without(DIALOG)
    }

    #[must_use]
    pub fn drawer(self, subtask: SubtaskId) -> Self {
        self.without(OVERLAYS).with("subtask", subtask)
    }

    pub fn sign_in() -> Self {
        Self::to(&["sign-in"])
    }

    pub fn overview() -> Self {
        Self::to(&[])
    }

    pub fn runs() -> Self {
        Self::to(&["runs"])
    }

    pub fn run(id: RunId) -> Self {
        Self::to(&["runs", &id.to_string()])
    }

    /// A run, on the tab that has something to show in its mode.
    pub fn run_in(id: RunId, mode: Mode) -> Self {
        Self::run(id).with("tab", if mode == Mode::Single { "logs" } else { "" })
    }

    /// The runs of jobs, or of workflows.
    pub fn history(kind: Kind) -> Self {
        if kind == Kind::Job { Self::runs() } else { Self::to(&["workflow-runs"]) }
    }

    pub fn run_of(kind: Kind, id: RunId) -> Self {
        Self::history(kind).below(&[&id.to_string()])
    }

    /// The run or workflow run whose page this is.
    pub fn run_id(&self) -> Option<RunId> {
        let id = self.segment(1).parse().ok()?;
        Kind::ALL.iter().any(|kind| Self::run_of(*kind, id) == self.page()).then_some(id)
    }

    /// The list of jobs, or of workflows.
    pub fn definitions(kind: Kind) -> Self {
        Self::to(&[if kind == Kind::Job { "jobs" } else { "workflows" }])
    }

    pub fn new_definition(kind: Kind) -> Self {
        Self::definitions(kind).below(&["new"])
    }

    pub fn definition(kind: Kind, app: &str, name: &str) -> Self {
        Self::definitions(kind).below(&[app, name])
    }

    pub fn edit(kind: Kind, app: &str, name: &str) -> Self {
        Self::definitions(kind).below(&[app, name, "edit"])
    }

    /// With `version` in its query it shows that one.
    pub fn versions(kind: Kind, app: &str, name: &str) -> Self {
        Self::definitions(kind).below(&[app, name, "versions"])
    }

    pub fn audit() -> Self {
        Self::to(&["audit"])
    }

    pub fn jobs() -> Self {
        Self::definitions(Kind::Job)
    }

    pub fn job(app: &str, job: &str) -> Self {
        Self::definition(Kind::Job, app, job)
    }

    fn below(mut self, segments: &[&str]) -> Self {
        self.segments.extend(Self::to(segments).segments);
        self
    }

    pub fn search() -> Self {
        Self::to(&["search"])
    }

    pub fn subtasks() -> Self {
        Self::to(&["subtasks"])
    }

    pub fn logs() -> Self {
        Self::to(&["logs"])
    }

    pub fn alerts() -> Self {
        Self::to(&["alerts"])
    }

    pub fn alert_rules() -> Self {
        Self::alerts().with("tab", "rules")
    }

    pub fn channels() -> Self {
        Self::alerts().with("tab", "channels")
    }

    pub fn members() -> Self {
        Self::to(&["members"])
    }

    pub fn users() -> Self {
        Self::to(&["users"])
    }

    pub fn namespaces() -> Self {
        Self::to(&["namespaces"])
    }

    pub fn tokens() -> Self {
        Self::to(&["tokens"])
    }

    pub fn applications() -> Self {
        Self::to(&["applications"])
    }

    pub fn application(name: &str) -> Self {
        Self::to(&["applications", name])
    }

    /// A file that `backend::download` gives. Its link needs the attribute `download`, or the router takes it for a page.
    pub fn download(name: &str, query: Fields) -> Self {
        Self { query, ..Self::to(&["downloads", name]) }
    }

    pub fn files() -> Self {
        Self::to(&["files"])
    }

    pub fn cluster() -> Self {
        Self::to(&["cluster"])
    }

    pub fn calendars() -> Self {
        Self::to(&["calendars"])
    }

    pub fn calendar(name: &str) -> Self {
        Self::to(&["calendars", name])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parsed_address_is_always_local() {
        for (typed, local) in [
            ("//other.example/x", "/other.example/x"),
            ("/\\other.example", "/%5Cother.example"),
            ("https://other.example", "/https%3A/other.example"),
            ("/\t/other.example", "/%09/other.example"),
            ("/.//other.example", "/other.example"),
            ("", "/"),
        ] {
            assert_eq!(Link::parse(typed).href(), local);
        }
    }

    #[test]
    fn names_and_queries_survive_an_address() {
        let link = Link::job("清算", "a.b-c").with("label", "rate=100%41 & 户名");
        assert_eq!(Link::parse(&link.href()), link);
    }
}
