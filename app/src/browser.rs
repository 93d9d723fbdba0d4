//! The few things that only a browser can do. They are called from effects and event handlers alone.

use std::time::Duration;

use futures::channel::oneshot;
use js_sys::{Array, Intl, Object, Reflect, Uint8Array};
use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Element, FormData, HtmlElement, KeyboardEvent};

use crate::{Base, Fields};

pub async fn sleep(time: Duration) {
    let (wake, woken) = oneshot::channel();
    set_timeout(move || _ = wake.send(()), time);
    _ = woken.await;
}

pub fn zone() -> String {
    let options = Intl::DateTimeFormat::new(&Array::new(), &Object::new()).resolved_options();
    Reflect::get(&options, &"timeZone".into()).ok().and_then(|zone| zone.as_string()).unwrap_or_default()
}

pub fn set_cookie(name: &str, value: &str) {
    let cookie = format!("{name}={value}; Path={}; Max-Age=31536000; SameSite=Lax", Base::current().cookie_path());
    _ = Reflect::set(&document(), &"cookie".into(), &cookie.into());
}

pub fn all_zones() -> Vec<String> {
    Intl::supported_values_of(Intl::SupportedValuesKey::TimeZone).iter().filter_map(|zone| zone.as_string()).collect()
}

/// How far the viewer's wall clock is ahead of UTC at an instant.
pub fn utc_offset(millis: i64) -> chrono::TimeDelta {
    chrono::TimeDelta::minutes(-js_sys::Date::new(&JsValue::from_f64(millis as f64)).get_timezone_offset() as i64)
}

pub fn text_fields(data: &FormData) -> Fields {
    let entries = Array::from(data).to_vec().into_iter().map(|entry| Array::from(&entry));
    Fields::from_pairs(entries.filter_map(|entry| entry.get(0).as_string().zip(entry.get(1).as_string())).collect())
}

pub fn chosen_file(data: &FormData) -> Option<web_sys::File> {
    data.get("file").dyn_into::<web_sys::File>().ok().filter(|file| !file.name().is_empty())
}

pub async fn bytes_of(file: &web_sys::File) -> Option<Vec<u8>> {
    Some(Uint8Array::new(&JsFuture::from(file.array_buffer()).await.ok()?).to_vec())
}

/// Sets an input, or chooses among radio buttons.
pub fn set_value(form: &web_sys::HtmlFormElement, name: &str, value: &str) {
    let control = Reflect::get(form, &"elements".into()).and_then(|all| Reflect::get(&all, &name.into()));
    _ = control.and_then(|control| Reflect::set(&control, &"value".into(), &value.into()));
}

pub fn find_all(selector: &str) -> Vec<Element> {
    let Ok(found) = document().query_selector_all(selector) else { return Vec::new() };
    (0..found.length()).filter_map(|index| found.get(index)).map(JsCast::unchecked_into).collect()
}

/// Focuses the first match inside `parent`, and opens the fold that it is in.
pub fn focus(parent: &Element, selector: &str) {
    let Ok(Some(found)) = parent.query_selector(selector) else { return };
    if let Ok(Some(fold)) = found.closest("details") {
        _ = fold.set_attribute("open", "");
    }
    _ = found.unchecked_into::<HtmlElement>().focus();
}

/// Browsers offer the clipboard only to https and localhost.
pub fn clipboard() -> Option<web_sys::Clipboard> {
    window().is_secure_context().then(|| window().navigator().clipboard())
}

/// Its top left corner in the window.
pub fn corner_of(element: &Element) -> [f64; 2] {
    let outline = element.get_bounding_client_rect();
    [outline.left(), outline.top()]
}

pub fn scroll_to(selector: &str) {
    if let Ok(Some(found)) = document().query_selector(selector) {
        found.scroll_into_view();
    }
}

/// That of an arrow key, as steps to the right and down.
pub fn direction(event: &KeyboardEvent) -> Option<[i32; 2]> {
    match event.key().as_str() {
        "ArrowLeft" => Some([-1, 0]),
        "ArrowRight" => Some([1, 0]),
        "ArrowUp" => Some([0, -1]),
        "ArrowDown" => Some([0, 1]),
        _ => None,
    }
}

/// They are removed with the view that calls this.
pub fn keep_listening(listeners: Vec<WindowListenerHandle>) {
    on_cleanup(move || listeners.into_iter().for_each(WindowListenerHandle::remove));
}
