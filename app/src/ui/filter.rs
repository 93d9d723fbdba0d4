//! The form above a list. It only changes the address, and the list follows that.

use fanfold_model::Kind;
use leptos::{html, prelude::*};
use wasm_bindgen::JsCast;
use web_sys::{FormData, HtmlFormElement, HtmlInputElement};

use super::{
    field::{Choice, datalist, listed, none_or, options},
    form::hidden,
    icon::Icon,
    layout::{div, link, span},
    names,
};
use crate::{
    Fields, Link,
    backend::jobs::scope_choices,
    browser,
    live::{Live, live},
    place::{Place, filters, here, place},
    remote::load,
};

fn apply(place: Place, mut page: Link, form: &HtmlFormElement) {
    let Ok(data) = FormData::new_with_form(form) else { return };
    page.query = browser::text_fields(&data);
    if page.query.get("since") != "range" {
        page = page.without(&["from", "to", "zone"]);
    } else if !page.query.has_any(&["from", "to"]) {
        // A shared link keeps the zone that its times were typed in.
        page = page.with("zone", browser::zone());
    }
    place.go(&page);
}

/// Applies the form to the current page. An unchanged search is run again.
pub fn search(place: Place, live: Live, form: &HtmlFormElement) {
    let before = place.page.get_untracked();
    apply(place, before.page(), form);
    if place.page.get_untracked() == before {
        live.acted.notify();
    }
}

/// Typing waits for Enter, but a choice applies at once.
pub fn is_typed(event: &web_sys::Event) -> bool {
    let input = event.target().and_then(|target| target.dyn_into::<HtmlInputElement>().ok());
    input.is_some_and(|input| input.type_() != "checkbox")
}

#[derive(Clone, Copy)]
pub struct Filter(pub Memo<Fields>);

impl Filter {
    pub fn of_page() -> Self {
        Self(filters())
    }

    fn value(self, name: &'static str) -> impl Fn() -> String + Copy {
        move || self.0.read().get(name).to_owned()
    }

    /// The query for a list of jobs or of workflows, or of their runs.
    pub fn of_kind(self, kind: Kind) -> Memo<Fields> {
        Memo::new(move |_| self.0.get().with("kind", kind))
    }

    pub fn view(self, controls: Vec<AnyView>) -> AnyView {
        let (place, live, element) = (place(), live(), NodeRef::<html::Form>::new());
        let search = move || _ = element.get_untracked().map(|form| search(place, live, &form));
        // Back, and a link that sets a filter, must also replace what was typed. A reset shows the address's values.
        Effect::watch(move || self.0.track(), move |_, _, _| element.get_untracked().map(|form| form.reset()), false);
        view! {
            <form
                class="filters"
                node_ref=element
                on:change=move |event| _ = (!is_typed(&event)).then(search)
                on:submit=move |event| {
                    event.prevent_default();
                    search();
                }
            >
                {controls}
                <button class="button">{t!("Search", "搜索")}</button>
            </form>
        }
        .into_any()
    }

    /// A filter that links set, which the form must not drop.
    pub fn keep(self, name: &'static str) -> AnyView {
        (move || hidden(name, self.value(name)())).into_any()
    }

    /// The same, shown with a way to remove it.
    pub fn chip(self, name: &'static str, words: fn(&str) -> String) -> AnyView {
        let chip = move || {
            let content = (
                words(&self.value(name)()),
                Icon::CLOSE.view(),
                span("unseen", t!("Remove this filter", "移除此筛选条件")),
            );
            link("chip chosen", &here().filter(name, ""), content)
        };
        (self.keep(name), move || self.0.read().has(name).then(chip)).into_any()
    }

    pub fn search(self, name: &'static str, label: &'static str, example: &'static str) -> AnyView {
        let input =
            view! { <input type="search" name=name aria-label=label placeholder=example value=self.value(name) /> };
        div("search", (Icon::SEARCH.view(), input))
    }

    fn select(self, name: &'static str, label: &'static str, choices: Vec<Choice>) -> AnyView {
        view! { <select name=name aria-label=label>{move || options(choices.clone(), &self.value(name)())}</select> }
            .into_any()
    }

    /// A choice among all the values of a word, or none.
    pub fn any_or(self, name: &'static str, label: &'static str, any: &str, choices: Vec<Choice>) -> AnyView {
        self.select(name, label, [none_or(any, &[]), choices].concat())
    }

    pub fn checkbox(self, name: &'static str, label: &'static str) -> AnyView {
        view! { <label class="tick"><input type="checkbox" name=name checked=move || self.0.read().has(name) /> {label}</label> }.into_any()
    }

    pub fn application(self, names: &[String]) -> AnyView {
        self.select("app", t!("Application", "应用"), none_or(t!("All applications", "全部应用"), names))
    }

    /// The application, and with a kind also the job or the workflow.
    pub fn scope(self, by: Option<Kind>) -> AnyView {
        let app = Memo::new(move |_| Fields::of("app", self.value("app")()).with_some("kind", by));
        load(app, scope_choices).show(move |(applications, jobs)| {
            let job = by.map(|kind| {
                let all = if kind == Kind::Job {
                    t!("All jobs", "全部任务")
                } else {
                    t!("All workflows", "全部工作流")
                };
                view! {
                    <input class="job" name="job" list="jobs" autocomplete="off" aria-label=names::kind(kind)
                        placeholder=all value=self.value("job") />
                    {datalist("jobs", jobs)}
                }
            });
            (self.application(&applications), job).into_any()
        })
    }

    pub fn period(self) -> AnyView {
        let periods = [
            ("", t!("Any time", "全部时间")),
            ("15m", t!("Last 15 minutes", "最近 15 分钟")),
            ("1h", t!("Last hour", "最近 1 小时")),
            ("24h", t!("Last 24 hours", "最近 24 小时")),
            ("7d", t!("Last 7 days", "最近 7 天")),
            ("range", t!("Between…", "自定义…")),
        ];

        let time = |name: &'static str, label: &'static str| view! { <input type="datetime-local" name=name aria-label=label value=self.value(name) /> };
        let zone = move || Some(self.value("zone")()).filter(|zone| !zone.is_empty()).unwrap_or("UTC".to_owned());
        let range = (
            time("from", t!("From", "开始时间")),
            time("to", t!("Until", "结束时间")),
            self.keep("zone"),
            span("muted", zone),
        );
        (self.select("since", t!("Time", "时间"), listed(&periods)), div("range", range)).into_any()
    }
}
