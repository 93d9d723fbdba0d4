//! `fanfold logs`. A run's lines are stored in order and each is a cursor, so none is lost or printed twice.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use fanfold_model::{DateTime, Json, Kind, Level, LogLine, Page, RunId, SubtaskId, limits};

use super::{
    connection::{Client, read},
    options::Logs,
    request::Request,
    runs::AnyRun,
    search::query_of,
    terminal::{self, Colour},
};

pub fn print(client: &Client, Logs { which, words, within, follow, level, tail }: Logs) -> Result<()> {
    let id = client.id_or_latest(&which, within.app.as_deref())?;
    let run = client.any_run(id.run())?;
    let mut reader = Reader { words: query_of(&words), level, subtask: id.subtask(), ..Reader::new(client) };
    if let Some(lines) = tail {
        reader.skip_to_last(lines, &run)?;
    }
    if follow { client.watch(run, true, |run| reader.catch_up(run)).map(drop) } else { reader.catch_up(&run) }
}

/// Prints the lines of a run, or of the runs of a workflow run's nodes.
pub struct Reader<'a> {
    client: &'a Client,
    words: String,
    level: Option<Level>,
    subtask: Option<SubtaskId>,
    /// The last line that was printed or passed over.
    cursors: HashMap<RunId, String>,
    /// The nodes' runs that have been read to their end, and when that was. A retry gives them another.
    finished: HashSet<(RunId, DateTime)>,
}

impl<'a> Reader<'a> {
    pub fn new(client: &'a Client) -> Self {
        Self {
            client,
            words: String::new(),
            level: None,
            subtask: None,
            cursors: HashMap::new(),
            finished: HashSet::new(),
        }
    }

    /// Passes over all but the last `lines` of each run.
    pub fn skip_to_last(&mut self, lines: u32, run: &AnyRun) -> Result<()> {
        for (run, _) in self.sources(run, "", &mut HashSet::new())? {
            let newest = self.request(run).with("order", Some("newest"));
            let last: Page<LogLine> = self.client.list(&newest, lines.saturating_add(1))?;
            self.cursors.extend(last.items.into_iter().nth(lines as usize).map(|line| (run, line.id)));
        }
        Ok(())
    }

    pub fn catch_up(&mut self, run: &AnyRun) -> Result<()> {
        let mut finished = std::mem::take(&mut self.finished);
        for (run, node) in self.sources(run, "", &mut finished)? {
            while self.print_page(run, &node)? {}
        }
        self.finished = finished;
        Ok(())
    }

    /// The runs that may have more lines, each with the path of its node, in the order that they began.
    fn sources(&self, run: &AnyRun, path: &str, read: &mut HashSet<(RunId, DateTime)>) -> Result<Vec<(RunId, String)>> {
        if run.kind() == Kind::Job {
            return Ok(vec![(run.id, String::new())]);
        }
        let (mut nodes, mut sources) = (Vec::from_iter(run.nodes.iter().zip(&run.graph)), Vec::new());
        nodes.sort_by_key(|(node, _)| node.ready_at);
        for (node, step) in nodes {
            let ended = node.finished_at.filter(|_| node.state.is_final());
            let Some(id) = node.run.filter(|id| ended.is_none_or(|ended| read.insert((*id, ended)))) else { continue };
            let path = format!("{path}{}/", node.name);
            match step.workflow {
                Some(_) => sources.extend(self.sources(&self.client.run_of(Kind::Workflow, id, None)?, &path, read)?),
                None => sources.push((id, path)),
            }
        }
        Ok(sources)
    }

    fn request(&self, run: RunId) -> Request {
        let request = Request::get(&["runs", &run.to_string(), "logs"]);
        request.with("q", Some(&self.words)).with("level", self.level).with("subtask", self.subtask)
    }

    /// Returns whether there are more.
    fn print_page(&mut self, run: RunId, node: &str) -> Result<bool> {
        let request = self.request(run).with("limit", Some(limits::PAGE_ITEMS)).with("cursor", self.cursors.get(&run));
        let (page, mut text) = (self.client.call::<Page<Json>>(&request)?, String::new());
        for json in &page.items {
            let line: LogLine = read(json)?;
            let task = line.subtask.map_or_else(|| line.task.to_string(), |subtask| format!("#{}", subtask.number));
            text += &if self.client.json { terminal::json(json) } else { format(&line, &format!("{node}{task}")) };
            self.cursors.insert(run, line.id);
        }
        terminal::print(&text)?;
        Ok(page.next.is_some())
    }
}

/// Further lines of a message are moved in, so that none passes for a line of its own.
pub fn format(line: &LogLine, source: &str) -> String {
    let time = line.time.with_timezone(&chrono::Local).format("%Y-%m-%d %H:%M:%S%.3f").to_string();
    format!(
        "{} {} {} {}\n",
        Colour::Faint.paint(&time),
        Colour::of(line.level.as_str()).paint(&format!("{:5}", line.level.as_str())),
        Colour::Faint.paint(&format!("{:6}", terminal::line(source))),
        terminal::lines(line.message.trim_end(), 4)
    )
}
