//! The foot of a form that others may be editing too.

use leptos::prelude::*;

use super::{
    difference,
    form::Form,
    layout::{div, paragraph},
    notice,
};
use crate::{Done, Overtaken, browser, words::say};

impl Form {
    /// If another save has come first, it shows that and offers to save over it. All that was typed stays.
    pub fn saving_footer(self, mut buttons: Vec<AnyView>) -> AnyView {
        let overtaken = move || match self.done() {
            Some(Done::Overtaken(overtaken)) => Some(overtaken),
            _ => None,
        };
        let over = |Overtaken { version, .. }| {
            let words = match version {
                0 => t!("Create it again", "重新创建").to_owned(),
                _ => tf!("Save over version {version}", "覆盖版本 {version} 并保存"),
            };
            view! { <button class="button" name="over" value=version.to_string()>{words}</button> }.into_any()
        };
        // Last, since Enter presses a form's first button.
        buttons.push((move || overtaken().map(over).into_any()).into_any());
        let reason = self.initial.read_value().has("version").then(|| div("panel padded", self.optional_reason()));
        let explanation = (move || overtaken().map(explanation).into_any()).into_any();
        vec![self.keep("version"), reason.into_any(), explanation, self.footer(buttons)].into_any()
    }
}

fn explanation(Overtaken { saves, difference, .. }: Overtaken) -> AnyView {
    if cfg!(feature = "hydrate") {
        request_animation_frame(|| browser::scroll_to(".overtaken"));
    }
    let what = t!(
        "Not saved: someone else got there first. What you typed is still here.",
        "尚未保存：其他人先做了修改。你填写的内容仍然保留。"
    );
    let mut parts = vec![view! { <p role="alert"><strong>{what}</strong></p> }.into_any()];
    parts.extend(saves.iter().map(|save| div("", say(save))));
    if !difference.is_empty() {
        parts.push(difference::view(&difference));
        parts.push(paragraph(t!(
            "Saving over it undoes these changes, unless you make them here too.",
            "覆盖保存会撤销以上修改；如需保留，请先在此处做同样的修改。"
        )));
    }
    div("overtaken", notice::warning(parts))
}
