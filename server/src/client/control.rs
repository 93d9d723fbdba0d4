//! `fanfold run`, `wait`, `stop` and `retry`.

use std::{
    hash::{BuildHasher, RandomState},
    path::Path,
    process::ExitCode,
};

use anyhow::{Result, bail, ensure};
use fanfold_model::{Json, Kind, Selection, Trigger};

use super::{
    connection::Client,
    files::read_file,
    logs::Reader,
    names::{EITHER, Id, only_id, route_of_runs},
    options::{Retry, Start, Stop, Waiting, Which},
    request::Request,
    runs::AnyRun,
    terminal,
};

pub fn start(client: &Client, start: Start) -> Result<ExitCode> {
    let params = start.run_params.as_deref().map(parameters).transpose()?;
    let named = client.named(&start.name, start.within.app.as_deref(), EITHER)?;
    let trigger = serde_json::to_vec(&Trigger { params, business_date: start.date, ..Trigger::default() })?;
    // With a key, a request whose answer is lost can be sent again.
    let random = || RandomState::new().hash_one(std::process::id());
    let key = start.run_key.unwrap_or_else(|| format!("{:016x}{:016x}", random(), random()));
    let request = Request::post(&[&named.path()[..], &["runs"]].concat(), trigger).once_for(key);
    let run = client.call_for_run(&request.because(start.reason))?;
    conclude(client, run, "Started", &start.waiting, Reader::new(client))
}

fn parameters(typed: &str) -> Result<Json> {
    let typed = match typed.strip_prefix('@') {
        Some(file) => String::from_utf8(read_file(Path::new(file))?)?,
        None => typed.to_owned(),
    };
    Ok(Json::from_typed(typed.trim_start_matches('\u{feff}')).map_err(|problem| problem.at("--params"))?)
}

pub fn wait(client: &Client, Which { which, within }: Which) -> Result<ExitCode> {
    let run = client.any_run(client.id_or_latest(&which, within.app.as_deref())?.run())?;
    client.report_outcome(&client.wait_for(run, None)?)
}

pub fn stop(client: &Client, Stop { id, wait, reason }: Stop) -> Result<()> {
    let id = match only_id(&id)? {
        Id::Run(id) => id,
        Id::Subtask(id) => bail!("{id} is a subtask. Its run is {}", id.run),
    };
    let route = route_of_runs(client.any_run(id)?.kind());
    let run = client.call_for_run(&Request::post(&[route, &id.to_string(), "stop"], "").because(reason))?;
    let run = if wait { client.wait_for(run, None)? } else { run };
    let line = terminal::line(&format!("Run {id} of {} is {}", run.title(), run.state)) + "\n";
    terminal::print(&if client.json { terminal::json(&run.json) } else { line })
}

pub fn retry(client: &Client, Retry { id, label, label_exact, waiting, reason }: Retry) -> Result<ExitCode> {
    let id = only_id(&id)?;
    let run = client.any_run(id.run())?;
    let selection = Selection { label, label_exact, subtask: id.subtask(), ..Selection::default() };
    let request = match run.kind() {
        Kind::Job => Request::post(&["runs", &run.id.to_string(), "retry"], serde_json::to_vec(&selection)?),
        Kind::Workflow => {
            ensure!(selection == Selection::default(), "a workflow run has no subtasks. Retry the run of a node");
            Request::post(&["workflow-runs", &run.id.to_string(), "resume"], "")
        }
    };
    let mut log = Reader::new(client);
    if waiting.follow {
        log.skip_to_last(0, &run)?;
    }
    conclude(client, client.call_for_run(&request.because(reason))?, "Retrying", &waiting, log)
}

fn conclude(client: &Client, run: AnyRun, verb: &str, waiting: &Waiting, log: Reader) -> Result<ExitCode> {
    if !client.json {
        terminal::remark(&format!("{verb} run {} of {}", run.id, run.title()));
    }
    if waiting.wait || waiting.follow {
        return client.report_outcome(&client.wait_for(run, waiting.follow.then_some(log))?);
    }
    terminal::print(&if client.json { terminal::json(&run.json) } else { format!("{}\n", run.id) })?;
    Ok(ExitCode::SUCCESS)
}
