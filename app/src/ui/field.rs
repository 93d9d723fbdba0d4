//! The labelled inputs of a [`Form`]. A problem stands beside the field that it names.

use leptos::prelude::*;

use super::{form::Form, layout::div};
use crate::words::say;

/// A value and the words for it.
pub type Choice = (String, String);

pub fn choices<T: ToString + Copy>(all: &[T], words: fn(T) -> &'static str) -> Vec<Choice> {
    all.iter().map(|&value| (value.to_string(), words(value).to_owned())).collect()
}

pub fn listed(choices: &[(&str, &str)]) -> Vec<Choice> {
    choices.iter().map(|&(value, words)| (value.to_owned(), words.to_owned())).collect()
}

pub fn named(names: &[String]) -> Vec<Choice> {
    names.iter().map(|name| (name.clone(), name.clone())).collect()
}

/// Names to choose from, after a choice of none.
pub fn none_or(none: &str, names: &[String]) -> Vec<Choice> {
    [listed(&[("", none)]), named(names)].concat()
}

pub fn options(choices: Vec<Choice>, chosen: &str) -> AnyView {
    // An address may have a word in any case, but two names may differ in nothing else.
    let exact = choices.iter().position(|(value, _)| value == chosen);
    let chosen = exact.or_else(|| choices.iter().position(|(value, _)| value.eq_ignore_ascii_case(chosen)));
    let option = |(place, (value, words)): (usize, Choice)| {
        view! { <option value=value selected={chosen == Some(place)}>{words}</option> }
    };
    choices.into_iter().enumerate().map(option).collect_view().into_any()
}

pub fn datalist(id: &'static str, values: Vec<String>) -> AnyView {
    let options = values.into_iter().map(|value| view! { <option value=value></option> }).collect_view();
    view! { <datalist id=id>{options}</datalist> }.into_any()
}

enum Control {
    Input(&'static str),
    Area,
    Select(Vec<Choice>),
    Radios(Vec<Choice>),
    Checkbox,
}

pub struct Field {
    form: Form,
    name: &'static str,
    label: &'static str,
    control: Control,
    class: &'static str,
    hint: Option<&'static str>,
    placeholder: Option<&'static str>,
    autocomplete: &'static str,
    list: Option<&'static str>,
    autofocus: bool,
    readonly: bool,
}

impl Form {
    fn field(self, name: &'static str, label: &'static str, control: Control) -> Field {
        self.names.write_value().push(name);
        let (hint, placeholder, list) = (None, None, None);
        let (class, autocomplete, autofocus, readonly) = ("", "off", false, false);
        Field { form: self, name, label, control, class, hint, placeholder, autocomplete, list, autofocus, readonly }
    }

    pub fn input(self, kind: &'static str, name: &'static str, label: &'static str) -> Field {
        self.field(name, label, Control::Input(kind))
    }

    pub fn text(self, name: &'static str, label: &'static str) -> Field {
        self.input("text", name, label)
    }

    pub fn password(self, name: &'static str, label: &'static str, autocomplete: &'static str) -> Field {
        self.input("password", name, label).autocomplete(autocomplete)
    }

    pub fn area(self, name: &'static str, label: &'static str) -> Field {
        self.field(name, label, Control::Area).class("full")
    }

    pub fn select(self, name: &'static str, label: &'static str, choices: Vec<Choice>) -> Field {
        self.field(name, label, Control::Select(choices))
    }

    pub fn radios(self, name: &'static str, label: &'static str, choices: Vec<Choice>) -> Field {
        self.field(name, label, Control::Radios(choices)).class("full")
    }

    pub fn checkbox(self, name: &'static str, label: &'static str) -> Field {
        self.field(name, label, Control::Checkbox).class("full check")
    }

    /// Fields that stay folded away, unless one of them has a problem.
    pub fn fold(self, name: &'static str, about: &'static str, fields: Vec<Field>) -> AnyView {
        let blamed = untrack(|| self.problem()).and_then(|problem| problem.field);
        let open = fields.iter().any(|field| Some(field.name) == blamed.as_deref());
        view! {
            <details class="fold" open=open>
                <summary><span class="fold-name">{name}</span> <span class="muted">{about}</span></summary>
                {row(fields)}
            </details>
        }
        .into_any()
    }
}

/// Fields side by side, as far as they fit.
pub fn row(fields: Vec<Field>) -> AnyView {
    div("fields", fields.into_iter().map(Field::view).collect::<Vec<_>>())
}

impl Field {
    pub fn class(self, class: &'static str) -> Self {
        Self { class, ..self }
    }

    pub fn hint(self, hint: &'static str) -> Self {
        Self { hint: Some(hint), ..self }
    }

    pub fn placeholder(self, placeholder: &'static str) -> Self {
        Self { placeholder: Some(placeholder), ..self }
    }

    pub fn unlimited(self) -> Self {
        self.placeholder(t!("No limit", "不限"))
    }

    pub fn autocomplete(self, autocomplete: &'static str) -> Self {
        Self { autocomplete, ..self }
    }

    /// The id of a `<datalist>` that completes it.
    pub fn list(self, list: &'static str) -> Self {
        Self { list: Some(list), ..self }
    }

    pub fn autofocus(self) -> Self {
        Self { autofocus: true, ..self }
    }

    pub fn readonly(self, readonly: bool) -> Self {
        Self { readonly, ..self }
    }

    pub fn view(self) -> AnyView {
        let Self { form, name, label, class, hint, .. } = self;
        let problem = Signal::derive(move || form.problem().filter(|problem| problem.field.as_deref() == Some(name)));
        let error = move || {
            problem.get().map(|problem| view! { <p class="error sentence" role="alert">{say(&problem.text)}</p> })
        };
        let notes = view! { <div id=form.id(name) + "-notes">{error} {hint.map(|hint| view! { <p class="hint">{hint}</p> })}</div> };
        let class = format!("field {class}");
        let is_group = matches!(self.control, Control::Radios(_));
        let control = self.control(Signal::derive(move || problem.read().is_some().then_some("true")));
        if is_group {
            return view! { <fieldset class=class><legend>{label}</legend> {control} {notes}</fieldset> }.into_any();
        }
        view! { <div class=class><label for=form.id(name)>{label}</label> {control} {notes}</div> }.into_any()
    }

    fn control(self, invalid: Signal<Option<&'static str>>) -> AnyView {
        let Self { form, name, placeholder, autofocus, .. } = self;
        let value = form.initial.read_value().get(name).to_owned();
        let (id, notes, invalid) = (form.id(name), form.id(name) + "-notes", move || invalid.get());
        match self.control {
            Control::Input(kind) => view! {
                <input
                    type=kind
                    id=id
                    name=name
                    value=(kind != "password" && kind != "file").then_some(value)
                    placeholder=placeholder
                    autocomplete=self.autocomplete
                    list=self.list
                    step=(kind == "datetime-local").then_some("1")
                    autofocus=autofocus
                    readonly=self.readonly
                    spellcheck="false"
                    aria-describedby=notes
                    aria-invalid=invalid
                />
            }
            .into_any(),
            // The server writes a text area's children as they are, without escaping.
            Control::Area => view! {
                <textarea
                    id=id
                    name=name
                    placeholder=placeholder
                    autofocus=autofocus
                    spellcheck="false"
                    aria-describedby=notes
                    aria-invalid=invalid
                    inner_html=value.replace('&', "&amp;").replace('<', "&lt;")
                ></textarea>
            }
            .into_any(),
            Control::Select(choices) => {
                view! { <select id=id name=name aria-describedby=notes aria-invalid=invalid>{options(choices, &value)}</select> }.into_any()
            }
            Control::Checkbox => {
                view! { <input type="checkbox" id=id name=name checked=!value.is_empty() aria-describedby=notes /> }.into_any()
            }
            Control::Radios(choices) => {
                let radio = |(choice, words): Choice| {
                    let checked = choice == value;
                    view! { <label><input type="radio" name=name value=choice checked=checked /> {words}</label> }
                };
                div("segments", choices.into_iter().map(radio).collect_view())
            }
        }
    }
}
