//! Brings HTML up to date in place, so that focus, scrolling, open folds and typed text stay as they are.

use leptos::prelude::document;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlFormElement, Node};

use crate::{aiming, browser};

/// An element in which one of these differs is another element. So a row that takes another's place gets neither
/// its tick nor the click that was aimed at it.
const IDENTITY: [&str; 6] = ["data-key", "id", "class", "href", "name", "type"];
/// Marks a form while it is being sent.
pub const BUSY: &str = "aria-busy";
/// The viewer and the scripts set these.
const THE_BROWSERS_OWN: [&str; 2] = ["open", BUSY];

/// Marks a list that is behind, until a patch finds the pointer elsewhere.
const HELD: &str = "data-held";
pub const HELD_LISTS: &str = "[data-held]";

pub fn patch(shown: &Element, html: &str) {
    let Ok(wanted) = document().create_element("div") else { return };
    wanted.set_inner_html(html);
    let problem = || shown.query_selector("[aria-invalid=true]").ok().flatten();
    let problem_before = problem();
    patch_children(shown, &wanted);
    if problem() != problem_before {
        browser::focus(shown, "[aria-invalid=true]");
    }
}

fn patch_children(shown: &Node, wanted: &Node) {
    let mut next = shown.first_child();
    while let Some(child) = wanted.first_child() {
        let Some(same) = find_same(next.clone(), &child) else {
            _ = shown.insert_before(&child, next.as_ref());
            continue;
        };
        remove_until(shown, next, Some(&same));
        patch_node(&same, &child);
        _ = wanted.remove_child(&child);
        next = same.next_sibling();
    }
    remove_until(shown, next, None);
}

fn find_same(first: Option<Node>, wanted: &Node) -> Option<Node> {
    let Some(wanted) = wanted.dyn_ref::<Element>() else {
        return first.filter(|node| node.node_type() == wanted.node_type());
    };
    let is_same = |node: &Element| {
        let agree = |name: &str| node.get_attribute(name) == wanted.get_attribute(name);
        let is_ticked = matches!(wanted.get_attribute("type").as_deref(), Some("checkbox" | "radio"));
        node.tag_name() == wanted.tag_name() && IDENTITY.into_iter().all(agree) && (!is_ticked || agree("value"))
    };
    std::iter::successors(first, Node::next_sibling).find(|node| node.dyn_ref().is_some_and(is_same))
}

fn remove_until(parent: &Node, mut next: Option<Node>, end: Option<&Node>) {
    while let Some(node) = next.filter(|node| Some(node) != end) {
        next = node.next_sibling();
        _ = parent.remove_child(&node);
    }
}

/// While the pointer is on a list of the class `steady`, no row comes, goes or moves in any of them.
fn is_held(shown: &Element, wanted: &Element) -> bool {
    let ids = |list: &Element| {
        Vec::from_iter(
            std::iter::successors(list.first_element_child(), Element::next_element_sibling).map(|row| row.id()),
        )
    };
    shown.matches(".steady") == Ok(true) && aiming::rests_on(".steady") && ids(shown) != ids(wanted)
}

fn patch_node(shown: &Node, wanted: &Node) {
    if shown.is_equal_node(Some(wanted)) {
        return;
    }
    let (Some(element), Some(wanted)) = (shown.dyn_ref::<Element>(), wanted.dyn_ref::<Element>()) else {
        return shown.set_node_value(wanted.node_value().as_deref());
    };
    if is_held(element, wanted) {
        _ = element.set_attribute(HELD, "");
        return;
    }
    let names = element.get_attribute_names().concat(&wanted.get_attribute_names());
    for name in names.iter().filter_map(|name| name.as_string()) {
        match wanted.get_attribute(&name) {
            value if THE_BROWSERS_OWN.contains(&name.as_str()) || value == element.get_attribute(&name) => {}
            Some(value) => _ = element.set_attribute(&name, &value),
            None => _ = element.remove_attribute(&name),
        }
    }
    patch_children(element, wanted);
    // A filter's markup changes only with the address, which then replaces what was typed.
    if let Some(form) = element.dyn_ref::<HtmlFormElement>().filter(|form| form.class_name() == "filters") {
        form.reset();
    }
}
