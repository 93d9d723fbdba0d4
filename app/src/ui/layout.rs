//! Headings, buttons, panels and tables.

use fanfold_model::Page;
use leptos::prelude::*;
use leptos_meta::Title;

use super::icon::Icon;
use crate::{Link, place::here, words::total};

/// The class of a link to other rows of a list, which are read from the top.
const TURNS_THE_PAGE: &str = "button page";

pub fn title(words: &str) -> AnyView {
    // The server writes a title as it is, without escaping.
    view! { <Title text=format!("{} · Fanfold", words.replace(['<', '&'], " ")) /> }.into_any()
}

/// The top of a page: where it lies, its name, and what can be done.
#[derive(Default)]
pub struct Heading {
    trail: Vec<(Link, String)>,
    name: String,
    beside: Vec<AnyView>,
    actions: Vec<AnyView>,
}

impl Heading {
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub fn under(mut self, parent: Link, name: &str) -> Self {
        self.trail.push((parent, name.to_owned()));
        self
    }

    pub fn beside(mut self, view: AnyView) -> Self {
        self.beside.push(view);
        self
    }

    pub fn actions(self, actions: Vec<AnyView>) -> Self {
        Self { actions, ..self }
    }

    pub fn view(self) -> AnyView {
        let trail = self.trail.into_iter().map(|(to, name)| link("crumb", &to, name)).collect_view();
        view! {
            {title(&self.name)}
            <div class="heading">
                <div class="heading-name">{trail} <h1>{self.name}</h1> {self.beside}</div>
                <div class="actions">{self.actions}</div>
            </div>
        }
        .into_any()
    }
}

pub fn link(class: &'static str, to: &Link, content: impl IntoAny) -> AnyView {
    anchor(class, to, content.into_any(), None)
}

/// One of several links, of which one may be the current.
pub fn choice(class: &'static str, to: &Link, current: bool, content: impl IntoAny) -> AnyView {
    anchor(class, to, content.into_any(), current.then_some("true"))
}

fn anchor(class: &'static str, to: &Link, content: AnyView, current: Option<&'static str>) -> AnyView {
    let keeps_scroll = to.page() == here().page() && class != TURNS_THE_PAGE;
    view! { <a class=class href=to.href() aria-current=current data-noscroll=keeps_scroll>{content}</a> }.into_any()
}

pub fn button(class: &'static str, to: &Link, icon: Icon, words: impl Into<String>) -> AnyView {
    link(class, to, (icon.view(), words.into()))
}

pub fn submit_button(class: &'static str, content: impl IntoAny) -> AnyView {
    view! { <button class=class>{content.into_any()}</button> }.into_any()
}

pub fn close_button(to: &Link) -> AnyView {
    link("button quiet", to, (Icon::CLOSE.view(), span("unseen", t!("Close", "关闭"))))
}

/// A button for a [file](Link::download).
#[cfg(feature = "ssr")]
pub fn download(file: &Link, words: &'static str) -> AnyView {
    view! { <a class="button" href=file.href() download="">{Icon::DOWNLOAD.view()} {words}</a> }.into_any()
}

pub fn span(class: &'static str, content: impl IntoAny) -> AnyView {
    view! { <span class=class>{content.into_any()}</span> }.into_any()
}

pub fn div(class: &'static str, content: impl IntoAny) -> AnyView {
    view! { <div class=class>{content.into_any()}</div> }.into_any()
}

pub fn paragraph(words: impl Into<String>) -> AnyView {
    view! { <p>{words.into()}</p> }.into_any()
}

pub fn chips(chips: Vec<AnyView>) -> AnyView {
    if chips.is_empty() { span("muted", t!("None", "无")) } else { span("chips", chips) }
}

/// Content under a small heading.
pub fn section(class: &'static str, name: &'static str, content: impl IntoAny) -> AnyView {
    view! { <section class=class><h2>{name}</h2> {content.into_any()}</section> }.into_any()
}

/// Pairs of a name and a value.
pub fn facts(class: &'static str, facts: Vec<(&'static str, AnyView)>) -> AnyView {
    let fact = |(name, value)| view! { <div><dt>{name}</dt><dd>{value}</dd></div> };
    view! { <dl class=class>{facts.into_iter().map(fact).collect_view()}</dl> }.into_any()
}

/// A button that opens a list of further actions.
pub fn menu(class: &'static str, label: AnyView, items: Vec<AnyView>) -> AnyView {
    view! {
        <details class="menu">
            <summary class=class>{label}</summary>
            <div class="menu-items">{items}</div>
        </details>
    }
    .into_any()
}

pub fn more(items: Vec<AnyView>) -> AnyView {
    menu("button", t!("More", "更多").into_any(), items)
}

/// Each column has a heading and a class, which its cells get too. `wide` columns give way on a phone.
pub fn table(columns: &[(&'static str, &'static str)], rows: impl IntoIterator<Item = Vec<AnyView>>) -> AnyView {
    let cell = |(content, &(_, class)): (AnyView, &(&str, &'static str))| view! { <td class=class>{content}</td> };
    let row =
        |cells: Vec<AnyView>| view! { <tr>{cells.into_iter().zip(columns).map(cell).collect_view()}</tr> }.into_any();
    let rows = Vec::from_iter(rows.into_iter().map(row));
    let heads = columns.iter().map(|&(name, class)| view! { <th scope="col" class=class>{name}</th> }).collect_view();
    view! { <div class="table"><table><thead><tr>{heads}</tr></thead><tbody>{rows}</tbody></table></div> }.into_any()
}

/// The foot of a list: how long it is, and the way to the rest.
pub fn pager<T>(page: &Page<T>) -> AnyView {
    let (here, shown, total) = (here(), page.items.len(), total(page.total));
    let first = here
        .query
        .has("cursor")
        .then(|| link(TURNS_THE_PAGE, &here.clone().without(&["cursor"]), t!("First page", "第一页")));
    let next =
        page.next.as_ref().map(|next| link(TURNS_THE_PAGE, &here.with("cursor", next), t!("Next page", "下一页")));
    div("pager", (span("muted", tf!("{shown} of {total}", "本页 {shown} 条，共 {total} 条")), first, next))
}

/// Text to paste elsewhere. A click selects it all, and a button copies it where the browser allows that.
pub fn copyable(name: &'static str, text: String) -> AnyView {
    view! {
        <figure class="copyable">
            <figcaption>{name}</figcaption>
            <pre class="code" tabindex="0">{text}</pre>
            <button type="button" class="button small">{t!("Copy", "复制")}</button>
        </figure>
    }
    .into_any()
}
