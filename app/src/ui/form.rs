//! A form posts to its own page. Where scripts run, it calls the server function instead and the page stays.

use fanfold_model::{Problem, ProblemKind, check_size, limits, text};
use leptos::{form::form_data_from_event, html, prelude::*, task::spawn_local};
use web_sys::{FormData, SubmitEvent};

use super::{icon::Icon, layout::submit_button, notice, toast::Toast};
use crate::{
    Command, Done, Fields, Link, Posted, backend, browser,
    live::{Live, live},
    place::{Place, place},
    viewer::viewer,
};

/// A file travels as a list of numbers, at up to four bytes for each of its own.
const FILE_BYTES: usize = limits::REQUEST_BYTES / 4 - 1024;
/// Marks the form of a lone button, whose problems have no other place than the toast.
pub const LONE: &str = "lone";

#[derive(Clone, Copy)]
pub struct Form {
    command: Command,
    /// What the fields held when the form was rendered.
    pub(super) initial: StoredValue<Fields>,
    /// What they hold now.
    pub values: RwSignal<Fields>,
    pub outcome: RwSignal<Option<Result<Done, Problem>>>,
    /// The fields that show their own problems.
    pub(super) names: StoredValue<Vec<&'static str>>,
    busy: RwSignal<bool>,
    element: NodeRef<html::Form>,
}

pub fn posted() -> Option<Posted> {
    viewer().read_value().posted.clone()
}

impl Form {
    pub fn new(command: Command, values: Fields) -> Self {
        let mine = posted().filter(|posted| Command::of(&posted.form) == Some(command));
        let (values, outcome) = mine.map_or((values, None), |posted| (posted.form, Some(posted.outcome)));
        Self {
            command,
            initial: StoredValue::new(values.clone()),
            values: RwSignal::new(values),
            outcome: RwSignal::new(outcome),
            names: StoredValue::default(),
            busy: RwSignal::new(false),
            element: NodeRef::new(),
        }
    }

    pub(super) fn id(self, name: &str) -> String {
        format!("{}-{}", self.command, name.replace('.', "-"))
    }

    pub fn get(self, name: &str) -> String {
        self.values.read().get(name).to_owned()
    }

    pub fn set(self, name: &str, value: &str) {
        if let Some(element) = self.element.try_get_untracked().flatten() {
            browser::set_value(&element, name, value);
            self.read_inputs();
        }
    }

    fn read_inputs(self) {
        if let Some(data) = self.element.get_untracked().and_then(|form| FormData::new_with_form(&form).ok()) {
            self.values.set(browser::text_fields(&data));
        }
    }

    /// What came of sending it, if that worked.
    pub fn done(self) -> Option<Done> {
        self.outcome.get()?.ok()
    }

    pub(super) fn problem(self) -> Option<Problem> {
        self.outcome.get()?.err()
    }

    /// The problem of a list that is no [`Field`](super::field::Field), which the caller then shows.
    pub fn problem_of(self, list: &'static str) -> Signal<Option<Problem>> {
        self.names.write_value().push(list);
        Signal::derive(move || self.problem().filter(|problem| blamed(problem) == list))
    }

    /// Carries one of the initial values along.
    pub fn keep(self, name: &'static str) -> AnyView {
        hidden(name, self.initial.read_value().get(name))
    }

    /// The buttons, under the problem that no field shows.
    pub fn footer(self, buttons: Vec<AnyView>) -> AnyView {
        let has_a_field = move |problem: &Problem| self.names.read_value().contains(&blamed(problem));
        let problem =
            move || self.problem().filter(|problem| !has_a_field(problem)).map(|problem| notice::problem(&problem));
        view! { <div class="form-footer">{problem} <div class="actions">{buttons}</div></div> }.into_any()
    }

    /// Always posts, as signing in must.
    #[cfg(feature = "ssr")]
    pub fn plain_view(self, content: Vec<AnyView>) -> AnyView {
        view! { <form class="form" method="post">{hidden(Command::FIELD, self.command)} {content}</form> }.into_any()
    }

    pub fn view(self, content: Vec<AnyView>) -> AnyView {
        let (place, live) = (place(), live());
        Effect::new(move || {
            let Some(element) = self.element.get() else { return };
            // Something may have been typed before the scripts ran.
            self.read_inputs();
            browser::focus(&element, "[autofocus]");
        });
        let on_input = move |_| {
            self.read_inputs();
            // A preview no longer holds.
            self.outcome
                .maybe_update(|outcome| outcome.take_if(|outcome| outcome.as_ref().is_ok_and(has_acted)).is_some());
        };
        view! {
            <form
                class="form"
                method="post"
                novalidate
                node_ref=self.element
                aria-busy=move || self.busy.get().to_string()
                on:input=on_input
                on:submit=move |event| self.submit(&event, place, live)
            >
                {hidden(Command::FIELD, self.command)}
                {self.keep("on")}
                {content}
            </form>
        }
        .into_any()
    }

    fn submit(self, event: &SubmitEvent, place: Place, live: Live) {
        event.prevent_default();
        let (Ok(data), false) = (form_data_from_event(event), self.busy.get_untracked()) else { return };
        self.busy.set(true);
        let sent_from = place.whole.get_untracked();
        spawn_local(async move {
            let outcome = send(data, live).await;
            // The viewer has left. A live view may also have replaced the form, and then its outcome still counts.
            if place.whole.get_untracked() != sent_from && self.busy.is_disposed() {
                return;
            }
            // A form that leaves stays busy, so a second click does nothing while the next page loads.
            match outcome {
                Ok(Done::Stay) => return place.go(&place.whole.get_untracked().without_dialog()),
                Ok(Done::Go(href)) => return place.go(&Link::parse(&href)),
                shown => self.outcome.try_set(Some(shown)),
            };
            self.busy.try_set(false);
            let Some(element) = self.element.try_get_untracked().flatten() else { return };
            request_animation_frame(move || browser::focus(&element, "[aria-invalid=true]"));
        });
    }
}

/// The field of a problem, or for an item such as `nodes[3].when`, its list.
fn blamed(problem: &Problem) -> &str {
    problem.field.as_deref().and_then(|field| field.split('[').next()).unwrap_or_default()
}

pub async fn send(data: FormData, live: Live) -> Result<Done, Problem> {
    let mut bytes = None;
    if let Some(file) = browser::chosen_file(&data) {
        check_size("file", file.size() as usize, FILE_BYTES)?;
        let unreadable = text!("the file cannot be read. Choose it again", "无法读取文件，请重新选择");
        bytes = Some(browser::bytes_of(&file).await.ok_or(Problem::invalid(unreadable).at("file"))?);
    }
    let done = backend::submit(browser::text_fields(&data), bytes).await.map_err(|fault| fault.0)?;
    if has_acted(&done) {
        live.acted.notify();
    }
    Ok(done)
}

fn has_acted(done: &Done) -> bool {
    !matches!(done, Done::Overtaken(_))
}

/// Whether the server is away, or the viewer signed out.
pub fn is_cut_off(problem: &Problem) -> bool {
    matches!(problem.kind, ProblemKind::Unauthenticated | ProblemKind::Unavailable)
}

pub fn hidden(name: &str, value: impl ToString) -> AnyView {
    view! { <input type="hidden" name=name.to_owned() value=value.to_string() /> }.into_any()
}

/// A form that is only a button. It holds no state, so it can stand in a live view.
pub fn lone_button(command: Command, values: &Fields, button: AnyView) -> AnyView {
    let (toast, live) = (expect_context::<Toast>(), live());
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        if let Ok(data) = form_data_from_event(&event) {
            spawn_local(async move { toast.show(send(data, live).await.err()) });
        }
    };
    let values = values.clone().with(Command::FIELD, command).with_flag(LONE, true);
    let values: Vec<_> = values.pairs().map(|(name, value)| hidden(name, value)).collect();
    view! { <form class="lone" method="post" on:submit=submit>{values} {button}</form> }.into_any()
}

pub fn action_button(command: Command, on: impl ToString, icon: Icon, words: &'static str) -> AnyView {
    lone_button(command, &Fields::of("on", on), submit_button("button", (icon.view(), words)))
}
