//! The words of Fanfold as types: ids, job configuration, states, validation and views.
//!
//! Nothing here does I/O, and all of it builds for the browser.

mod account;
mod alerts;
mod application;
mod audit;
mod bulk;
mod calendar;
mod control;
mod definition;
mod failures;
mod file;
mod found;
mod graph;
mod http;
mod ids;
mod installation;
mod job;
mod json;
pub mod limits;
mod log;
mod macros;
mod names;
mod overview;
mod page;
mod policy;
mod problem;
mod rights;
mod run;
mod schedule;
mod script;
mod shards;
mod sign_on;
mod span;
mod state;
mod subtask;
mod text;
mod timings;
mod version;
mod work;
mod workflow;
mod workflow_run;

pub use account::*;
pub use alerts::*;
pub use application::*;
pub use audit::*;
pub use bulk::*;
pub use calendar::*;
pub use control::*;
pub use definition::*;
pub use failures::*;
pub use file::*;
pub use found::*;
pub use graph::*;
pub use http::*;
pub use ids::*;
pub use installation::*;
pub use job::*;
pub use json::*;
pub use log::*;
use macros::{serde_as_text, words};
pub use names::*;
pub use overview::*;
pub use page::*;
pub use policy::*;
pub use problem::*;
pub use rights::*;
pub use run::*;
pub use schedule::*;
pub use script::*;
pub use shards::*;
pub use sign_on::*;
pub use span::*;
pub use state::*;
pub use subtask::*;
pub use text::*;
pub use timings::*;
pub use version::*;
pub use work::*;
pub use workflow::*;
pub use workflow_run::*;

/// An instant, as the API shows it.
pub type DateTime = chrono::DateTime<chrono::Utc>;

/// An instant as it is stored and sent: milliseconds since the Unix epoch.
pub type Millis = i64;

pub fn time_of(millis: Millis) -> DateTime {
    DateTime::from_timestamp_millis(millis).unwrap_or_default()
}
