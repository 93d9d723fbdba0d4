//! The files behind [`Link::download`](crate::Link::download).

use fanfold_model::{Problem, text};
use fanfold_service::{Api, Download};

use crate::Fields;

pub async fn download(api: &Api, name: &str, query: &Fields) -> Result<Download, Problem> {
    match name {
        "audit" => api.export_audit_trail(&query.audit_query()?).await,
        "subtasks" => api.export_subtasks(query.get("run").parse()?, &query.subtask_query()?).await,
        "log" => api.export_log(query.get("run").parse()?, &query.log_query()?).await,
        "yaml" => api.export_file(&query.export_query()).await,
        _ => Err(Problem::not_found(text!("there is no download “{name}”", "下载项“{name}”不存在"))),
    }
}
