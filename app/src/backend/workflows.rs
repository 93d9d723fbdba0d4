use fanfold_model::WorkflowRun;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use {
    super::api,
    crate::forms::steps,
    fanfold_model::{JobQuery, Kind, Problem},
    fanfold_service::Api,
};

use super::{Fault, JsonBody};
use crate::{Fields, diagram::Step};

/// A workflow run, with its graph as steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flow {
    pub run: WorkflowRun,
    pub steps: Vec<Step>,
}

#[cfg(feature = "ssr")]
pub async fn flow(api: &Api, id: &str) -> Result<Flow, Problem> {
    let mut run = api.workflow_run(id.parse()?).await?;
    Ok(Flow { steps: steps::write(std::mem::take(&mut run.graph), &run.app), run })
}

#[server(input = JsonBody, prefix = "/fn", endpoint = "workflow_run")]
pub async fn one_workflow_run(query: Fields) -> Result<Flow, Fault> {
    Ok(flow(&api()?, query.get("run")).await?)
}

/// The jobs and workflows with `q` in their names, each as a new node.
#[server(input = JsonBody, prefix = "/fn", endpoint = "step_choices")]
pub async fn step_choices(query: Fields) -> Result<Vec<Step>, Fault> {
    Ok(choices(&api()?, query.text("q")).await?)
}

#[cfg(feature = "ssr")]
pub(super) async fn choices(api: &Api, q: Option<String>) -> Result<Vec<Step>, Problem> {
    let (query, mut steps) = (JobQuery { q, limit: Some(100), ..JobQuery::default() }, Vec::new());
    for &kind in Kind::ALL {
        steps.extend(super::definitions::list(api, kind, &query).await?.items.into_iter().map(|found| Step {
            name: found.job.name.clone(),
            kind: Some(kind),
            app: found.job.app,
            target: found.job.name,
            ..Step::default()
        }));
    }
    Ok(steps)
}
