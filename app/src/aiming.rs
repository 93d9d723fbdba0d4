//! A click must land on what it was aimed at, so live updates give way to the pointer in two ways.
//!
//! While it moves toward something, the whole page waits, but only briefly. While it rests on a list that is there to be
//! clicked, that list keeps its rows for as long as it takes, and all else goes on.

use std::{cell::Cell, time::Duration};

use js_sys::Date;
use leptos::{ev, prelude::*};
use web_sys::Event;

use crate::{browser, gestures::around};

/// People click within this many milliseconds after the pointer has stopped.
const AIM: f64 = 1000.0;
/// A pointer that never stops does not freeze the page.
const LONGEST_WAIT: f64 = 5000.0;

thread_local! {
    static AIMS_UNTIL: Cell<f64> = const { Cell::new(0.0) };
}

pub fn listen() {
    let point = |event: &Event| {
        AIMS_UNTIL.set(around(event, "a, button, summary, tbody").map_or(0.0, |_| Date::now() + AIM));
    };
    window_event_listener(ev::pointermove, move |event| point(&event));
    window_event_listener(ev::pointerdown, move |event| point(&event));
    window_event_listener(ev::click, |_| AIMS_UNTIL.set(0.0));
}

/// Every live update waits for this.
pub async fn until_done() {
    let deadline = Date::now() + LONGEST_WAIT;
    while Date::now() < AIMS_UNTIL.get().min(deadline) {
        browser::sleep(Duration::from_millis(50)).await;
    }
}

pub fn rests_on(list: &str) -> bool {
    !browser::find_all(&format!("{list}:hover")).is_empty()
}
