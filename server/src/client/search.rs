//! `fanfold search`.

use anyhow::Result;
use fanfold_model::{Kind, LogLine, Subtask};

use super::{
    connection::{Client, read},
    logs,
    options::Search,
    request::Request,
    table,
    terminal::{self, or_blank},
};

/// The shell has taken the quotes off a phrase.
pub fn query_of(words: &[String]) -> String {
    let is_phrase = |word: &str| word.contains(char::is_whitespace) && !word.contains('"');
    Vec::from_iter(words.iter().map(|word| if is_phrase(word) { format!("\"{word}\"") } else { word.clone() }))
        .join(" ")
}

pub fn print(client: &Client, search: Search) -> Result<()> {
    let named = search.in_job.map(|job| client.named(&job, search.within.app.as_deref(), &[Kind::Job])).transpose()?;
    let app = named.as_ref().map(|named| named.app.as_str()).or(search.within.app.as_deref());
    let (words, in_logs) = (Some(query_of(&search.words)), search.logs || search.level.is_some());
    let request = match in_logs {
        true => Request::get(&["logs"]).with("q", words).with("level", search.level),
        false => Request::get(&["subtasks"]).with("label", words).with("state", search.state),
    };
    let request = request.with("app", app).with("job", named.as_ref().map(|named| &named.name));
    let page = client.about_app(app, search.limit.list(client, request.with("run", search.in_run)))?;
    if client.json || !in_logs {
        let row = |task: Subtask| {
            let (job, labels) = (format!("{}/{}", task.app, task.job), terminal::labels(&task.labels));
            [task.id.to_string(), job, task.state.to_string(), labels, or_blank(task.error)]
        };
        let if_empty = "No subtask matches. --logs searches log lines.";
        return table::list(client, &page, if_empty, ["SUBTASK", "JOB", "STATE", "LABELS", "ERROR"], row);
    }
    for line in &page.items {
        let line: LogLine = read(line)?;
        let id = line.subtask.map_or_else(|| line.run.to_string(), |subtask| subtask.to_string());
        terminal::print(&logs::format(&line, &format!("{}/{} {id}", line.app, line.job)))?;
    }
    table::remark_on(&page, "No log line matches.");
    Ok(())
}
