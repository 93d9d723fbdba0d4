//! The parts that pages are made of.

pub mod dialog;
pub mod difference;
pub mod editor;
pub mod field;
pub mod filter;
pub mod form;
pub mod frame;
pub mod icon;
pub mod json;
pub mod layout;
pub mod names;
pub mod notice;
pub mod retention;
pub mod run;
pub mod run_table;
mod saving;
pub mod search_box;
pub mod selection;
mod shared_fields;
pub mod status;
pub mod task;
pub mod time;
pub mod toast;
pub mod work;
