//! The commands for one subtask.

use leptos::prelude::*;

use crate::{
    Command, Fields,
    ui::{
        dialog::closed,
        form::Form,
        layout::{link, paragraph, submit_button},
    },
};

/// The dialog's `name` is also that of its button.
pub fn control(command: Command, query: Fields, name: String) -> AnyView {
    let what = match command {
        Command::Retry => t!(
            "It gets a new attempt with the same idempotency key. A reduce then runs again.",
            "将以相同的幂等键再尝试一次，如有汇总则随后重新汇总。"
        ),
        Command::Cancel => t!(
            "It ends as cancelled, and the run cannot succeed until you retry or skip it.",
            "它将记为已取消；在重试或跳过它之前，本次运行无法成功。"
        ),
        Command::Skip => t!("The run can then succeed without it.", "跳过后，本次运行可以不依赖它而成功。"),
        _ => t!(
            "It runs again with a new idempotency key, so its work is really done twice. A reduce then runs again.",
            "将使用新的幂等键再次执行，因此其业务操作会真正重做一遍；如有汇总则随后重新汇总。"
        ),
    };
    let form = Form::new(command, query);
    let needs_reason = matches!(command, Command::Skip | Command::RunAgain);
    let reason = if needs_reason { form.reason().view() } else { form.optional_reason() };
    let back = link("button", &closed(), t!("Back", "返回"));
    form.view(vec![paragraph(what), reason, form.footer(vec![back, submit_button("button primary", name)])])
}
