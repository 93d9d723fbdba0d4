//! Tries every row of `table.txt` as every kind of caller.

use std::collections::BTreeSet;

use fanfold_app::{Command, Fields, Panel};
use fanfold_model::Role;

use super::world::{Caller, Standing, World};
use crate::support::*;

const TABLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/system/rights/table.txt");

struct Row<'a> {
    needs: &'a str,
    request: &'a str,
}

/// The first word, and the rest.
fn word(text: &str) -> (&str, &str) {
    text.split_once(' ').map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

impl Row<'_> {
    fn allows(&self, standing: Standing) -> bool {
        let (place, role) = self.needs.split_once(':').unwrap_or((self.needs, "viewer"));
        let needed: Role = role.parse().unwrap();
        match (place, standing) {
            ("anyone", _) | (_, Standing::Installation) => true,
            (_, Standing::NoCredentials) => false,
            ("user", _) | ("member" | "somewhere", Standing::Neighbour) => true,
            ("member" | "somewhere" | "app", Standing::InApp(role))
            | ("member" | "somewhere" | "app" | "namespace", Standing::InNamespace(role)) => role >= needed,
            ("member" | "somewhere" | "app" | "namespace" | "installation", _) => false,
            _ => panic!("no row can need {}", self.needs),
        }
    }
}

/// The status and the body. A stream's is left unread.
fn send(caller: &Caller, request: &str) -> (u16, String) {
    let (door, rest) = word(request);
    let (target, fields) = word(rest);
    let (console, form) = (&caller.console, || Fields::parse(fields).with(Command::FIELD, target));
    let request =
        match door {
            "function" => console
                .call(target, &Value::from_iter(["query", "form"].map(|name| (name, json!(Fields::parse(fields)))))),
            "panel" => console.call("panel", &json!({"query": Fields::parse(fields).with("_panel", target)})),
            "command" => console
                .call("submit", &json!({"form": form(), "file": target.contains("import").then_some(b"2030-01-01")})),
            "form" if target == "sign_in" => console.request("POST", "/sign-in").body(form().encode()),
            "form" => console.request("POST", "/runs").body(form().encode()),
            "page" => console.request("GET", target),
            method => caller.rest.request(method, target).body(fields.to_owned()),
        };
    let response = request.send().unwrap();
    let has = |name, part| response.headers().get(name).is_some_and(|value| value.to_str().unwrap().contains(part));
    match response.status().as_u16() {
        303 if has("location", "/sign-in") && !has("set-cookie", "=") => (401, String::new()),
        status if has("content-type", "text/event-stream") => (status, String::new()),
        status => (status, response.text().unwrap()),
    }
}

/// The first thing that is wrong with the answers to `row`.
fn fault_in(world: &World, row: &Row) -> Option<String> {
    let (allowed, refused): (Vec<_>, Vec<_>) = world.callers.iter().partition(|caller| row.allows(caller.standing));
    let prepare = || world.real(&world.with_spares(row.request));
    let changes = || world.shop.page::<Value>("/audit", &[("limit", "1")]).total.unwrap();
    // A refusal uses nothing up, so one request serves for all.
    let (request, before) = (prepare(), changes());
    let in_spite = || format!("{} {} makes a change in spite of a refusal", row.needs, row.request);
    refused
        .into_iter()
        .find_map(|caller| fault(world, row, caller, &request))
        .or_else(|| (changes() != before).then(in_spite))
        .or_else(|| allowed.into_iter().find_map(|caller| fault(world, row, caller, &prepare())))
}

/// What is wrong with the answer that `caller` gets.
fn fault(world: &World, row: &Row, caller: &Caller, request: &str) -> Option<String> {
    let (status, body) = send(caller, request);
    let is_outsider = matches!(caller.standing, Standing::NoCredentials | Standing::Stranger | Standing::Neighbour);
    let is_right = match caller.standing {
        _ if row.needs == "anyone" => status < 500 && status != 403,
        // It got past the check, though what it asks may not suit the state of things.
        standing if row.allows(standing) => status <= 400 || status == 409,
        Standing::NoCredentials => status == 401,
        _ if is_outsider && row.needs.starts_with("app:") => {
            status == 404 && send(caller, &world.ghostly(request)) == (404, world.ghostly(&body))
        }
        _ if row.needs == "member" || row.request.contains("{spare_token}") => status == 403 || status == 404,
        _ => status == 403,
    };
    let fault = match is_right {
        false => "the wrong answer",
        true if is_outsider && body.contains("shop") && !request.contains("shop") => "a leak",
        true => return None,
    };
    Some(format!("{} {} as {:?} gives {fault}: {status} {body:.300}", row.needs, row.request, caller.standing))
}

/// Each as a row would begin, with `x` for the names in a path.
fn all_ways_in(shop: &Shop) -> BTreeSet<String> {
    let mut ways = BTreeSet::from_iter(shop.operations().into_iter().map(|(method, path)| format!("{method} {path}")));
    let functions = leptos::server_fn::axum::server_fn_paths().map(|(path, _)| path.trim_start_matches("/fn/"));
    ways.extend(functions.filter(|name| !["panel", "submit"].contains(name)).map(|name| format!("function {name}")));
    ways.extend(Panel::ALL.iter().map(|panel| format!("panel {}", panel.name())));
    // The refusal of an unknown command lists the known ones, each in backticks.
    let refusal = serde_json::from_str::<Command>("\"\"").unwrap_err().to_string();
    ways.extend(refusal.split('`').filter_map(Command::parse).map(|command| format!("command {command}")));
    assert!(ways.contains("function runs") && ways.contains("command stop"), "{ways:?}");
    ways
}

/// The way in that a row takes. Of two routes that fit its path, that is the one with fewer names.
fn way_of<'a>(row: &Row, ways: &'a BTreeSet<String>) -> Option<&'a String> {
    let (door, rest) = word(row.request);
    let begin = format!("{} {}", door.replace("form", "command"), word(rest).0.split('?').next()?);
    let fits = |way: &&String| {
        way.split('/').count() == begin.split('/').count()
            && way.split('/').zip(begin.split('/')).all(|(way, row)| way == row || way == "x")
    };
    ways.iter().filter(fits).min_by_key(|way| way.split('/').filter(|part| *part == "x").count())
}

#[test]
fn every_way_in_admits_exactly_the_roles_of_its_row() {
    let (world, table) = (World::new(), std::fs::read_to_string(TABLE).unwrap());
    let lines = table.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let rows = Vec::from_iter(lines.map(word).map(|(needs, request)| Row { needs, request }));

    let ways = all_ways_in(&world.shop);
    let covered = BTreeSet::from_iter(rows.iter().filter_map(|row| way_of(row, &ways)));
    let missing = ways.iter().filter(|way| !covered.contains(way));
    let mut faults = Vec::from_iter(missing.map(|way| format!("{way} has no row in {TABLE}")));
    faults.extend(rows.iter().filter_map(|row| fault_in(&world, row)));
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
