//! One module for each page that is more than a panel. Each gets the values in its path.

pub mod calendar;

pub mod job;
pub mod job_form;
pub mod jobs;
pub mod run;
pub mod runs;
pub mod search;
mod workflow_editor;
pub mod workflow_run;

use leptos::prelude::*;

use crate::{
    Link,
    ui::{
        layout::{Heading, div, link},
        notice,
    },
};

pub fn not_found() -> AnyView {
    notice::not_found_status();
    let empty = notice::empty(
        t!("There is no page at this address", "此地址没有对应的页面"),
        t!("The link may be mistyped or cut short.", "链接可能有误或不完整。"),
        link("button", &Link::overview(), t!("Go to the overview", "返回总览")),
    );
    (Heading::new(t!("Not found", "页面不存在")).view(), div("panel", empty)).into_any()
}
