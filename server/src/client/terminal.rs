//! All that the client prints goes through here, so that users' text cannot steer a terminal.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
    sync::OnceLock,
};

use fanfold_model::{DateTime, Json, Span};
use icu_properties::{
    CodePointMapData,
    props::{EastAsianWidth, GeneralCategory},
};
use indicatif::ProgressBar;
use serde::Serialize;

/// Whatever is printed while it shows must first get it out of the way.
pub static BAR: OnceLock<ProgressBar> = OnceLock::new();

#[derive(Clone, Copy)]
pub enum Colour {
    Plain = 0,
    Bold = 1,
    Faint = 2,
    Red = 31,
    Green = 32,
    Yellow = 33,
    Blue = 34,
}

impl Colour {
    /// Of a run's, task's or node's state, or of a level.
    pub fn of(word: &str) -> Self {
        match word {
            "succeeded" => Self::Green,
            "failed" | "failed_for_good" | "timed_out" | "ERROR" => Self::Red,
            "running" => Self::Blue,
            "paused" | "stopping" | "missed" | "blocked" | "awaiting_approval" | "WARN" => Self::Yellow,
            _ => Self::Plain,
        }
    }

    pub fn paint(self, text: &str) -> String {
        static IS_WANTED: OnceLock<bool> = OnceLock::new();
        let is_wanted = || io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|set| set.is_empty());
        match self {
            Self::Plain => text.to_owned(),
            _ if !IS_WANTED.get_or_init(is_wanted) => text.to_owned(),
            _ => format!("\x1b[{}m{text}\x1b[0m", self as u8),
        }
    }
}

/// Control characters, and those that turn the direction of the text that follows.
fn steers(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escaped(text: &str, kept: &[char], escape: impl Fn(char) -> String) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if steers(character) && !kept.contains(&character) {
            safe.push_str(&escape(character));
        } else {
            safe.push(character);
        }
    }
    safe
}

/// `text` on one line.
pub fn line(text: &str) -> String {
    escaped(text, &[], |character| character.escape_default().to_string())
}

/// `text` with its lines after the first moved in by `indent`.
pub fn lines(text: &str, indent: usize) -> String {
    let text = escaped(&text.replace("\r\n", "\n"), &['\n', '\t'], |character| character.escape_default().to_string());
    text.replace('\n', &format!("\n{:indent$}", ""))
}

/// The columns that a terminal gives `character`.
pub fn width(character: char) -> usize {
    use GeneralCategory::{EnclosingMark, Format, NonspacingMark};
    if matches!(CodePointMapData::<GeneralCategory>::new().get(character), NonspacingMark | EnclosingMark | Format) {
        return 0;
    }
    let wide = [EastAsianWidth::Wide, EastAsianWidth::Fullwidth];
    1 + usize::from(wide.contains(&CodePointMapData::<EastAsianWidth>::new().get(character)))
}

fn around_bar<T>(write: impl FnOnce() -> T) -> T {
    match BAR.get() {
        Some(bar) => bar.suspend(write),
        None => write(),
    }
}

/// `text` has been made safe.
pub fn print(text: &str) -> anyhow::Result<()> {
    Ok(around_bar(|| io::stdout().lock().write_all(text.as_bytes()))?)
}

pub fn print_json(value: &impl Serialize) -> anyhow::Result<()> {
    print(&json(value))
}

/// One line. Outside a string JSON has no character to escape, and inside one the escape means the same.
pub fn json(value: &impl Serialize) -> String {
    let json = Json::of(value).unwrap_or_default().as_str().replace(['\n', '\r', '\t'], "");
    escaped(&json, &[], |character| format!("\\u{:04x}", u32::from(character))) + "\n"
}

/// For the person, on standard error, so that it stays out of a pipe.
pub fn remark(text: &str) {
    // With nobody to read it, the command still has its work to do.
    let _ = around_bar(|| writeln!(io::stderr(), "{}", lines(text, 2)));
}

/// In the zone of this machine.
pub fn time(time: DateTime) -> String {
    time.with_timezone(&chrono::Local).format("%Y-%m-%d %H:%M:%S").to_string()
}

pub fn took(from: Option<DateTime>, to: Option<DateTime>) -> String {
    let span = |from: DateTime| match (to.unwrap_or_else(chrono::Utc::now) - from).num_milliseconds().max(0) {
        millis @ 0..1000 => format!("{millis}ms"),
        millis @ 0..60_000 => format!("{:.1}s", millis as f64 / 1000.0),
        millis => Span::seconds(millis / 1000).to_string(),
    };
    from.map(span).unwrap_or_default()
}

pub fn or_blank(value: Option<impl Display>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

pub fn labels<'a>(labels: impl IntoIterator<Item = (&'a String, &'a String)>) -> String {
    Vec::from_iter(labels.into_iter().map(|(key, value)| format!("{key}={value}"))).join(" ")
}
