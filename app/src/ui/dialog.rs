//! The parts of a dialog's content.

use leptos::prelude::*;

use super::{
    form::Form,
    layout::{div, link, paragraph, submit_button},
};
use crate::{Command, Fields, Link, place::place};

pub fn closed() -> Link {
    place().whole.get_untracked().without_dialog()
}

pub fn cancel() -> AnyView {
    link("button", &closed(), t!("Cancel", "取消"))
}

/// The foot of a dialog's form.
pub fn buttons(form: Form, submit: impl Into<String>) -> AnyView {
    form.footer(vec![cancel(), submit_button("button primary", submit.into())])
}

/// The foot of a dialog whose work is over, under a last word.
pub fn done(last_word: impl IntoAny) -> AnyView {
    div("form-footer", (last_word.into_any(), div("actions", link("button primary", &closed(), t!("Done", "完成")))))
}

/// A form that only says what will happen.
pub fn confirm(command: Command, query: Fields, what: impl Into<String>, submit: impl Into<String>) -> AnyView {
    let form = Form::new(command, query);
    form.view(vec![paragraph(what), form.optional_reason(), buttons(form, submit)])
}
