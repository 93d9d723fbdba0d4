//! The Fanfold console: rendered on the server (`ssr`) and brought to life in the browser (`hydrate`).
//!
//! - What needs no logic in the browser is one of the `panels`, which the server renders.
//! - The other `pages` read through a server function of `backend`, held in a `Remote` that can follow live changes.
//! - Every change is a form with a [`Command`], which the server performs the same way with and without scripts.
//! - The address holds all view state: filters, the open drawer and the open dialog.
#![recursion_limit = "256"]
// The browser's build leaves out the panels, and with them the only users of some pieces.
#![cfg_attr(not(feature = "ssr"), allow(dead_code))]

#[macro_use]
mod words;

mod aiming;
mod app;
mod backend;
mod base;
mod browser;
mod command;
mod diagram;
mod dialogs;
#[cfg(feature = "ssr")]
pub mod document;
mod fields;
#[cfg(feature = "ssr")]
mod forms;
mod gestures;
mod leaving;
mod link;
mod live;
mod pages;
mod panel;
#[cfg(feature = "ssr")]
mod panels;
#[cfg(feature = "ssr")]
mod perform;
mod place;
mod remote;
mod scope;
#[cfg(feature = "ssr")]
mod sign_on;
pub mod templates;
#[cfg(test)]
mod translations;
mod ui;
mod viewer;

#[cfg(feature = "ssr")]
pub use backend::downloads::download;
pub use base::Base;
pub use command::{Command, Done, Overtaken, Posted};
pub use fields::Fields;
pub use link::Link;
pub use panel::Panel;
#[cfg(feature = "ssr")]
pub use perform::perform;
#[cfg(feature = "ssr")]
pub use sign_on::SignOnOffered;
pub use viewer::{Theme, Viewer};

#[cfg(feature = "hydrate")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    console_error_panic_hook::set_once();
    leptos::server_fn::client::set_server_url(Base::current().path().leak());
    leptos::mount::hydrate_body(app::app);
}
