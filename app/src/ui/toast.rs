//! Shows a problem that has no place in a form, such as that of a lone button.

use fanfold_model::Problem;
use leptos::prelude::*;

use super::{
    form::{LONE, posted},
    layout::link,
    notice,
};
use crate::{
    place::{Place, place},
    viewer::viewer,
};

#[derive(Clone, Copy)]
pub struct Toast(RwSignal<Option<Problem>>);

impl Toast {
    pub fn provide(place: Place) -> Self {
        let problem = posted().filter(|posted| posted.form.has(LONE)).and_then(|posted| posted.outcome.err());
        let (toast, viewer) = (Self(RwSignal::new(problem)), viewer());
        provide_context(toast);
        let forget = move |_: &(), _: Option<&()>, _| {
            toast.0.set(None);
            viewer.write_value().posted = None;
        };
        Effect::watch(move || place.whole.track(), forget, false);
        toast
    }

    pub fn show(self, problem: Option<Problem>) {
        self.0.set(problem);
    }

    pub fn view(self) -> AnyView {
        let toast = move |problem: Problem| {
            let dismiss = link("button small", &place().whole.get(), t!("Dismiss", "知道了"));
            view! { <div class="toast" on:click=move |_| self.0.set(None)>{notice::problem(&problem)} {dismiss}</div> }
        };
        (move || self.0.get().map(toast)).into_any()
    }
}
