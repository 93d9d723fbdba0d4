//! Registering an application, and limiting its runs.

use fanfold_model::Problem;
use fanfold_service::Api;
use leptos::prelude::*;

use super::keys::issued;
use crate::{
    Command, Done, Fields,
    ui::{dialog::buttons, field::Field, form::Form},
};

pub fn register() -> AnyView {
    let form = Form::new(Command::CreateApplication, Fields::default());
    match form.done() {
        Some(Done::Key(key)) => issued(key),
        _ => form.view(vec![name(form).autofocus().view(), buttons(form, t!("Register", "注册"))]),
    }
}

pub fn name(form: Form) -> Field {
    let hint = t!("One deployed service, such as billing.", "对应一个已部署的服务，例如 billing。");
    form.text("name", t!("Name", "名称")).hint(hint)
}

pub async fn limit(api: &Api, query: Fields) -> Result<AnyView, Problem> {
    let max_runs = api.application(query.get("on")).await?.max_runs;
    let form = Form::new(Command::LimitApplication, query.with_some("max_runs", max_runs));
    let hint = t!("Over all its jobs. Further runs queue.", "该应用所有任务合计，超出的运行将排队。");
    let limit = form.text("max_runs", t!("Runs at once", "同时运行数")).unlimited().hint(hint).autofocus();
    Ok(form.view(vec![limit.view(), buttons(form, t!("Save", "保存"))]))
}
