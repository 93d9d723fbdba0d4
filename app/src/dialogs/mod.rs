//! What lies over a page. Each has an address, so it can be linked to, and opens without scripts.
//!
//! The browser gives it a frame and a name. Its content is a panel.

mod backfill;
pub mod names;

use leptos::{html, prelude::*};
use wasm_bindgen::JsCast;

use crate::{
    Command, Fields, Panel,
    link::{DIALOG, DRAWER, LOG_CONTEXT},
    panel::panel,
    place::place,
    scope::remount,
    ui::{layout::close_button, toast::Toast},
};

pub fn overlays() -> AnyView {
    let whole = place().whole;
    // A panel keeps to the page that it was built on, so it is built again on another.
    let opened_by = move |names: &'static [&'static str]| {
        move || {
            let address = whole.get();
            let page = address.page().href();
            address.query.has(names[0]).then(|| address.query.keep(&|name| names.contains(&name)).with("page", page))
        }
    };
    (
        remount(opened_by(DRAWER), drawer),
        remount(opened_by(LOG_CONTEXT), log_context),
        // Closing it leads back to the drawer that it lies over.
        remount(opened_by(&["do", "on", "subtask"]), |query| dialog(query).into_any()),
    )
        .into_any()
}

fn drawer(query: Fields) -> AnyView {
    modal("drawer", names::drawer(query.get("subtask")), DRAWER, panel(Panel::Subtask, query).live().view())
}

fn log_context(query: Fields) -> AnyView {
    let lines = panel(Panel::LogContext, query).on_demand().view();
    modal("dialog large", t!("Surrounding lines", "日志上下文").to_owned(), LOG_CONTEXT, lines)
}

fn dialog(query: Fields) -> Option<AnyView> {
    // Without scripts, each ticked row is an `on` of its own.
    let (command, on) = (Command::parse(query.get("do"))?, query.all("on"));
    let (name, query) = (names::dialog(command, &on)?, query.with("on", &on));
    let content = match command {
        Command::Backfill => backfill::form(query),
        _ => panel(Panel::Dialog, query).view(),
    };
    Some(modal("dialog", name, DIALOG, content))
}

/// Closing it takes `keys` out of the address.
fn modal(class: &'static str, name: String, keys: &'static [&'static str], content: AnyView) -> AnyView {
    let (place, element) = (place(), NodeRef::<html::Dialog>::new());
    let closed = move || place.whole.get().without(keys);
    // The server can only render it open. Being modal keeps the keyboard inside.
    Effect::new(move || {
        let Some(dialog) = element.get() else { return };
        let opener = document().active_element().and_then(|active| active.dyn_into::<web_sys::HtmlElement>().ok());
        let opener = StoredValue::new_local(opener);
        _ = dialog.remove_attribute("open");
        _ = dialog.show_modal();
        if !matches!(dialog.query_selector("[autofocus]"), Ok(Some(_))) {
            _ = dialog.focus();
        }
        on_cleanup(move || {
            let opener = opener.try_get_value().flatten();
            request_animation_frame(move || _ = opener.map(|opener| opener.focus()));
        });
    });
    let close = move || place.go(&untrack(closed));
    // A click beside a form must not lose what was typed, or a key that is shown once.
    let on_backdrop = move |event: web_sys::MouseEvent| class != "dialog" && event.target() == event.current_target();
    view! {
        <dialog
            class=class
            open
            tabindex="-1"
            aria-label=name.clone()
            node_ref=element
            on:cancel=move |event: web_sys::Event| {
                // A file input cancels too, when its picker is closed.
                if event.target() == event.current_target() {
                    event.prevent_default();
                    close();
                }
            }
            on:click=move |event| _ = on_backdrop(event).then(close)
        >
            <div class="dialog-head">
                <h2>{name.clone()}</h2>
                {move || close_button(&closed())}
            </div>
            <div class="dialog-body">{content}</div>
            // The page's own toast would lie under the dialog.
            {expect_context::<Toast>().view()}
        </dialog>
    }
    .into_any()
}
