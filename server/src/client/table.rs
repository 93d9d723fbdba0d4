//! Lists as tables, and one thing as its facts.

use anyhow::Result;
use fanfold_model::{Json, Page};
use serde::de::DeserializeOwned;

use super::{
    connection::{Client, read},
    terminal::{self, Colour},
};

/// No name or id is cut, so that it can be copied. These are.
const LONG_TEXTS: [&str; 4] = ["LABELS", "SCHEDULE", "RESULT", "HANDLERS"];
const LONG_TEXT_WIDTH: usize = 60;
const STATES: [&str; 2] = ["STATE", "LAST RUN"];

/// Prints a page as JSON, or as a table with a `row` for each item.
pub fn list<T: DeserializeOwned, const N: usize>(
    client: &Client,
    page: &Page<Json>,
    if_empty: &str,
    headings: [&str; N],
    row: impl Fn(T) -> [String; N],
) -> Result<()> {
    if client.json {
        return terminal::print_json(page);
    }
    let rows = page.items.iter().map(|item| read(item).map(&row)).collect::<Result<Vec<_>>>()?;
    terminal::print(&table(headings, rows))?;
    remark_on(page, if_empty);
    Ok(())
}

/// Says what a page leaves out.
pub fn remark_on<T>(page: &Page<T>, if_empty: &str) {
    let shown = page.items.len();
    match (shown, &page.next, page.total) {
        (0, ..) => terminal::remark(if_empty),
        (_, None, _) => {}
        (_, _, Some(total)) => terminal::remark(&format!("{shown} of {total}. --limit lists more.")),
        (_, _, None) => terminal::remark(&format!("{shown} of many. --limit lists more.")),
    }
    for run in &page.damaged {
        terminal::remark(&format!("Run {run} is left out, because what is stored of it is damaged."));
    }
}

/// Nothing, if there are no rows.
pub fn table<const N: usize>(headings: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let cell = |column: usize, text: &str| match terminal::line(text) {
        text if text.is_empty() => "-".to_owned(),
        // It is last and so moves no other column, and a panic says its place before its cause.
        text if headings[column] == "ERROR" => shortened(text, 3 * LONG_TEXT_WIDTH),
        text if LONG_TEXTS.contains(&headings[column]) => shortened(text, LONG_TEXT_WIDTH),
        text => text,
    };
    let mut lines = vec![headings.map(str::to_owned)];
    lines.extend(rows.into_iter().map(|row| std::array::from_fn(|column| cell(column, &row[column]))));
    let widths: [usize; N] =
        std::array::from_fn(|column| lines.iter().map(|line| width(&line[column])).max().unwrap_or_default());
    let mut table = String::new();
    for (number, line) in lines.iter().enumerate().filter(|_| lines.len() > 1) {
        for (column, text) in line.iter().enumerate() {
            let colour = match number {
                0 => Colour::Bold,
                _ if STATES.contains(&headings[column]) => Colour::of(text),
                _ => Colour::Plain,
            };
            table += &colour.paint(text);
            table += &if column + 1 < N { " ".repeat(widths[column] - width(text) + 2) } else { "\n".to_owned() };
        }
    }
    table
}

/// Those that are empty or null are left out.
pub fn facts(facts: &[(&str, String)]) -> String {
    const NAME_WIDTH: usize = 15;
    let fact = |(name, value): &(&str, String)| {
        let colour = if *name == "State" { Colour::of(value) } else { Colour::Plain };
        let value = colour.paint(&terminal::lines(value.trim_end(), NAME_WIDTH));
        format!("{}{value}\n", Colour::Faint.paint(&format!("{name:NAME_WIDTH$}")))
    };
    facts.iter().filter(|(_, value)| !value.is_empty() && value != "null").map(fact).collect()
}

fn width(text: &str) -> usize {
    text.chars().map(terminal::width).sum()
}

pub fn shortened(text: String, columns: usize) -> String {
    if width(&text) <= columns {
        return text;
    }
    let mut used = 0;
    let fits = |character: &char| {
        used += terminal::width(*character);
        used < columns
    };
    text.chars().take_while(fits).chain(['…']).collect()
}
