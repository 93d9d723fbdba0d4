//! A part of a page that the server renders and the browser only puts in place, so it adds nothing to the wasm module.

mod list;
mod patch;

use fanfold_model::{Problem, ProblemKind};
use leptos::{form::form_data_from_event, html, prelude::*, task::spawn_local};
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlFormElement, SubmitEvent};

pub use self::list::Panel;
use self::patch::{BUSY, HELD_LISTS, patch};
use crate::{
    Done, Fields, Link, Posted,
    backend::panels::{ADDRESS, PANEL, POSTED, rendered_panel},
    browser,
    gestures::around,
    live::{Live, live},
    place::{Place, own_page, place},
    remote::{Remote, load},
    ui::{
        filter,
        form::{self, LONE},
        time::clock,
        toast::Toast,
    },
};

pub struct Served {
    html: Remote<String>,
    /// The form that was last sent from it and has something to show.
    posted: RwSignal<Option<Posted>>,
}

/// The panel gets `query`, on top of the page's filters. It is rendered again when either changes.
pub fn panel(panel: Panel, query: impl Into<Signal<Fields>>) -> Served {
    let (query, page, posted) = (query.into(), own_page(), RwSignal::new(form::posted()));
    let whole = place().whole;
    Effect::watch(move || whole.track(), move |_, _, _| posted.maybe_update(|posted| posted.take().is_some()), false);
    let request = Memo::new(move |_| {
        let posted = posted.get().and_then(|posted| serde_json::to_string(&posted).ok());
        query.get().with(PANEL, panel.name()).with(ADDRESS, page.get().href()).with_some(POSTED, posted)
    });
    Served { html: load(request, rendered_panel), posted }
}

impl Served {
    /// Follows every change on the server.
    pub fn live(self) -> Self {
        Self { html: self.html.live(), ..self }
    }

    /// The same, except while it is `paused`.
    pub fn live_unless(self, paused: RwSignal<bool>) -> Self {
        Self { html: self.html.live_unless(paused), ..self }
    }

    /// Follows only what the viewer does.
    pub fn on_demand(self) -> Self {
        Self { html: self.html.on_demand(), ..self }
    }

    pub fn view(self) -> AnyView {
        let Self { html, posted } = self;
        let (element, place, live, toast) = (NodeRef::<html::Div>::new(), place(), live(), expect_context::<Toast>());
        let (latest, clock) = (ArcRwSignal::new(String::new()), clock());
        let show = move |element: &Element, html: &str| {
            patch(element, html);
            clock.refresh_panels();
        };
        let (wanted, held_back) = (latest.clone(), latest.clone());
        let catch_up = move |_| {
            if let Some(element) = element.get_untracked().filter(|_| !browser::find_all(HELD_LISTS).is_empty()) {
                show(&element, &held_back.read_untracked());
            }
        };
        Effect::new(move |was_shown: Option<bool>| {
            let Some(element) = element.get() else { return false };
            show(&element, &wanted.read());
            if was_shown != Some(true) && element.closest("dialog").is_ok_and(|dialog| dialog.is_some()) {
                browser::focus(&element, "[autofocus]");
            }
            true
        });
        let on_submit = move |event: SubmitEvent| {
            event.prevent_default();
            let form: HtmlFormElement = event_target(&event);
            match form.get_attribute("method") {
                Some(_) => submit(&event, form, posted, toast, place, live),
                None => filter::search(place, live, &form),
            }
        };
        let on_change = move |event: Event| {
            if let Some(form) = around(&event, "form.filters").filter(|_| !filter::is_typed(&event)) {
                filter::search(place, live, form.unchecked_ref());
            }
        };
        html.show(move |html| {
            if cfg!(feature = "ssr") {
                return view! { <div class="served" inner_html=html></div> }.into_any();
            }
            // Leptos would empty an `inner_html` at each update, so in the browser it knows of no content.
            latest.set(html);
            view! { <div class="served" node_ref=element on:submit=on_submit on:change=on_change on:mouseout=catch_up.clone()></div> }
                .into_any()
        })
    }
}

/// Whether what the form is about has been deleted.
fn is_gone(problem: &Problem) -> bool {
    problem.kind == ProblemKind::NotFound && problem.field.is_none()
}

fn submit(
    event: &SubmitEvent,
    element: HtmlFormElement,
    posted: RwSignal<Option<Posted>>,
    toast: Toast,
    place: Place,
    live: Live,
) {
    let is_busy = element.get_attribute(BUSY).is_some_and(|busy| busy == "true");
    let (Ok(data), false) = (form_data_from_event(event), is_busy) else { return };
    _ = element.set_attribute(BUSY, "true");
    let sent_from = place.whole.get_untracked();
    spawn_local(async move {
        let (form, outcome) = (browser::text_fields(&data), form::send(data, live).await);
        // A form that leaves stays busy, so a second click does nothing while the next page loads.
        _ = element.set_attribute(BUSY, &matches!(outcome, Ok(Done::Go(_))).to_string());
        if place.whole.get_untracked() != sent_from {
            return;
        }
        toast.show(None);
        match outcome {
            Ok(Done::Stay) => {
                element.reset();
                posted.try_maybe_update(|posted| (posted.take().is_some(), ()));
                place.go(&sent_from.without_dialog());
            }
            Ok(Done::Go(href)) => place.go(&Link::parse(&href)),
            // The server could not render these into the form either.
            Err(problem) if form.has(LONE) || form::is_cut_off(&problem) || is_gone(&problem) => {
                toast.show(Some(problem))
            }
            outcome => _ = posted.try_set(Some(Posted { form, outcome })),
        }
    });
}
