//! The form that imports YAML.

use fanfold_model::{ApplyQuery, Problem, ProblemKind, text};
use fanfold_service::Api;

use super::Outcome;
use crate::{Done, Fields};

/// A dry run, unless the button under a difference was pressed.
pub async fn apply(api: &Api, form: &Fields, file: Option<&[u8]>) -> Outcome {
    if file.is_none() && form.get("yaml").trim().is_empty() {
        return Err(Problem::invalid(text!("paste YAML, or choose a file", "请粘贴 YAML 或选择文件")).at("yaml"));
    }
    let is_confirmed = form.has("apply");
    let query = ApplyQuery { dry_run: Some(!is_confirmed), if_plan: is_confirmed.then(|| form.get("plan").to_owned()) };
    let applied =
        api.apply_file(file.unwrap_or(form.get("yaml").as_bytes()).to_vec(), query).await.map_err(|problem| {
            if file.is_some() && problem.kind != ProblemKind::Unavailable { problem.at("file") } else { problem }
        })?;
    serde_json::to_string(&applied).map(Done::Applied).map_err(Problem::internal)
}
