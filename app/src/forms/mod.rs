//! From [`Fields`](crate::Fields) as typed to the model's values, and back. Only the server reads them, which keeps the
//! parsers out of the wasm module.

pub mod alerts;
pub mod job;
mod queries;
mod reading;
pub mod steps;
mod work;

pub use reading::{required, typed};
