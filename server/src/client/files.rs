//! `fanfold export` and `fanfold apply`.

use std::{
    fs::File,
    io::{Read, stdin},
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};
use fanfold_model::{Applied, Change, Json, Kind, limits};
use fanfold_service::yaml;

use super::{
    connection::{Client, read},
    failure::{Failure, is_not_found},
    names::did_you_mean,
    options::{Apply, Export},
    request::Request,
    terminal::{self, Colour, or_blank},
};

pub fn export(client: &Client, Export { within, only }: Export) -> Result<()> {
    let (app, request) = (within.app.as_deref(), Request::get(&["export"]));
    let definition =
        only.only_job.map(|job| (Kind::Job, job)).or(only.only_workflow.map(|name| (Kind::Workflow, name)));
    let text = match (definition, only.only_calendar, only.only_alert_rule) {
        (Some((kind, name)), ..) => {
            let named = client.named(&name, app, &[kind])?;
            client.text(&request.with("app", Some(named.app)).with(named.kind.as_str(), Some(named.name)))?
        }
        (_, Some(name), _) => export_one(client, &request.with("calendar", Some(&name)), "calendars", &name)?,
        (_, _, Some(name)) => export_one(client, &request.with("alert_rule", Some(&name)), "alert-rules", &name)?,
        _ => client.about_app(app, client.text(&request.with("app", app)))?,
    };
    if !client.json {
        return terminal::print(&terminal::lines(&text, 0));
    }
    let document = yaml::parse(text.as_bytes())?.pop().context("the export is empty")?;
    terminal::print_json(&document.read::<Json>()?)
}

fn export_one(client: &Client, request: &Request, route: &str, name: &str) -> Result<String> {
    match client.text(request) {
        Err(error) if is_not_found(&error) => {
            let hint = did_you_mean(name, client.names_at(route)?.iter().map(String::as_str));
            bail!("{error}{}", or_blank(hint.map(|hint| format!(". {hint}"))))
        }
        text => text,
    }
}

pub fn apply(client: &Client, Apply { file, dry_run, reason }: Apply) -> Result<()> {
    let request = Request::post(&["apply"], read_file(&file)?).with("dry_run", Some(dry_run)).because(reason);
    let json: Json = client.call(&request).map_err(|error| match error.downcast_ref() {
        Some(Failure::Refused(detail)) if detail.starts_with("line ") => error.context(name_of(&file)),
        Some(Failure::Away(_)) if !dry_run => {
            error.context("the file may have been applied, and applying it again is safe")
        }
        _ => error,
    })?;
    if client.json {
        return terminal::print_json(&json);
    }
    let applied: Applied = read(&json)?;
    let mut text = String::from_iter(applied.changes.iter().map(|change| describe(change, dry_run)));
    let ((new, changed), same) = (applied.counts(), applied.unchanged);
    text += &match dry_run {
        true => format!("Dry run: {new} to create, {changed} to change, {same} unchanged. Nothing was saved.\n"),
        false => format!("{new} created, {changed} changed, {same} unchanged.\n"),
    };
    terminal::print(&text)
}

fn describe(change: &Change, dry_run: bool) -> String {
    let thing = terminal::line(&format!("{} {}", change.subject.as_str().replace('_', " "), change.title()));
    if !dry_run {
        return format!("{} {thing}\n", if change.is_new { "created" } else { "changed" });
    }
    let mut text = Colour::Bold.paint(&format!("{} {thing}", if change.is_new { "create" } else { "change" })) + "\n";
    for line in terminal::lines(&change.difference, 0).lines() {
        let colour = match line.chars().next() {
            Some('+') => Colour::Green,
            Some('-') => Colour::Red,
            Some('@') if change.is_new => continue,
            Some('@') => Colour::Faint,
            _ => Colour::Plain,
        };
        text += &(colour.paint(line) + "\n");
    }
    text + "\n"
}

fn name_of(file: &Path) -> String {
    if file == "-" { "standard input".to_owned() } else { file.display().to_string() }
}

/// `-` is standard input.
pub fn read_file(file: &Path) -> Result<Vec<u8>> {
    let (name, limit, mut bytes) = (name_of(file), limits::REQUEST_BYTES, Vec::new());
    let mut read = |source: &mut dyn Read| source.take(limit as u64 + 1).read_to_end(&mut bytes);
    let done = if file == "-" { read(&mut stdin()) } else { File::open(file).and_then(|mut file| read(&mut file)) };
    done.with_context(|| format!("cannot read {name}"))?;
    ensure!(bytes.len() <= limit, "{name} is over the limit of {} MB", limit >> 20);
    Ok(bytes)
}
