//! The content of each [panel](crate::panel): an `async fn(Api, Fields) -> Result<AnyView, Problem>`.
//!
//! Only the server compiles these modules.

pub mod access;
pub mod across_runs;
pub mod alerts;
pub mod applications;
pub mod audit;
mod audit_words;
pub mod calendars;
mod chart;
pub mod cluster;
pub mod dialogs;
pub mod files;
mod log_lines;
pub mod overview;
pub mod run;
pub mod search;
pub mod subtask;
mod subtask_table;
pub mod trend;
pub mod versions;
