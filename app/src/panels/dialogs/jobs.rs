//! Running and deleting a job or a workflow.

use fanfold_model::{Kind, Problem};
use fanfold_service::Api;
use leptos::prelude::*;

use super::fresh_key;
use crate::{
    Command, Fields,
    backend::definitions,
    forms::typed,
    ui::{
        dialog::{buttons, confirm},
        form::Form,
    },
};

pub async fn trigger(api: &Api, query: Fields) -> Result<AnyView, Problem> {
    let (kind, app, name) = query.job_in("on");
    let job = definitions::one(api, kind, app, name).await?.job;
    let form = Form::new(Command::Trigger, query.with("params", typed(&job.config.params)).with("key", fresh_key()?));
    let hint = t!(
        "For this run only. JSON, or plain text for a string.",
        "仅对本次运行生效。JSON 格式；普通文本将作为字符串传入。"
    );
    let mut about = t!("Business date, delay", "业务日期、延迟");
    let mut options = vec![
        form.input("date", "business_date", t!("Business date", "业务日期")),
        form.text("delay", t!("Delay", "延迟执行")).placeholder(t!("Such as 10m", "例如 10m")),
    ];
    if kind == Kind::Job {
        about = t!("Business date, delay, workers", "业务日期、延迟、执行器");
        options.extend([form.worker_names().class("full"), form.worker_labels()]);
    }
    let options = form.fold(t!("Options", "更多选项"), about, options);
    let params = form.run_params(kind).hint(hint).autofocus();
    Ok(form.view(vec![
        form.keep("key"),
        params.view(),
        form.optional_reason(),
        options,
        buttons(form, t!("Run", "运行")),
    ]))
}

pub fn delete(query: Fields) -> AnyView {
    let (kind, ..) = query.job_in("on");
    let what = t!(
        "Its schedule ends and its configuration is deleted. Its runs stay in the history.",
        "其调度和配置将被删除，已有的运行记录会保留。"
    );
    let submit =
        if kind == Kind::Job { t!("Delete job", "删除任务") } else { t!("Delete workflow", "删除工作流") };
    confirm(Command::DeleteJob, query, what, submit)
}
