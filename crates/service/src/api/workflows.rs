use std::sync::Arc;

use fanfold_engine::RunRecord;
use fanfold_model::{
    Enabled, Graph, JobQuery, Kind, Page, Problem, Role, RunId, RunQuery, Save, Span, Trigger, Workflow,
    WorkflowConfig, WorkflowControl, WorkflowRun, no_such_workflow_run, text,
};

use super::definitions::shown_with;
use crate::{
    Api, Result, blocking,
    operations::Definition,
    views::Viewer,
    workflows::{Catalogue, Target, check_conditions, tell_workflows},
};

impl Api {
    /// By application and name.
    pub async fn workflows(&self, query: &JobQuery) -> Result<Page<Workflow>> {
        Ok(self.definitions(Kind::Workflow, query).await?.map(|workflow| self.workflow_view(workflow)))
    }

    pub async fn workflow(&self, app: &str, name: &str) -> Result<Workflow> {
        self.definition(Kind::Workflow, app, name).await.map(|workflow| self.workflow_view(workflow))
    }

    pub async fn save_workflow(
        &self,
        app: &str,
        name: &str,
        config: WorkflowConfig,
        save: Save,
        enabled: Enabled,
    ) -> Result<Workflow> {
        let app = self.app_for(Role::Developer, app)?;
        let workflow = Target { app: app.name().to_owned(), kind: Kind::Workflow, name: name.to_owned() };
        let (config, nodes) = config.split();
        let graph =
            Arc::new(blocking(|| Graph::new(nodes).and_then(|graph| check_conditions(&graph).map(|()| graph))).await??);
        self.change_catalogue(move |api| async move {
            Catalogue::read(&api).await?.check(workflow.clone(), &graph).await?;
            let saved = api.save_definition(&workflow.app, &workflow.name, config, Some(graph), save, enabled).await?;
            Ok(api.workflow_view(saved))
        })
        .await
    }

    pub async fn enable_workflow(&self, app: &str, name: &str, enabled: bool) -> Result<Workflow> {
        self.enable_definition(Kind::Workflow, app, name, enabled).await.map(|workflow| self.workflow_view(workflow))
    }

    pub async fn trigger_workflow(
        &self,
        app: &str,
        name: &str,
        trigger: Trigger,
        idempotency_key: Option<String>,
    ) -> Result<WorkflowRun> {
        if trigger.routing.is_some() {
            let text = text!("each node follows its own job's", "各节点使用其任务自身的路由");
            return Err(Problem::invalid(text).at("routing"));
        }
        self.workflow_run(self.start(Kind::Workflow, app, name, trigger, idempotency_key).await?.id).await
    }

    /// A new workflow run with the same parameters and business date, on the current graph.
    pub async fn rerun_workflow(&self, id: RunId, idempotency_key: Option<String>) -> Result<WorkflowRun> {
        self.workflow_run(self.start_again(Kind::Workflow, id, idempotency_key).await?.id).await
    }

    /// Newest first. The query's `job` names a workflow.
    pub async fn workflow_runs(&self, query: &RunQuery) -> Result<Page<WorkflowRun>> {
        let (records, mut items) = (self.records(Kind::Workflow, query).await?, Vec::new());
        for record in records.items {
            let brief = Viewer::new(&self.shared).workflow_run_in_brief(&record).await?;
            items.push(self.hide_in_workflow_run(&record, brief).await?);
        }
        Ok(Page { items, total: records.total, next: records.next, ..Page::default() })
    }

    pub async fn workflow_run(&self, id: RunId) -> Result<WorkflowRun> {
        self.view_workflow_run(&self.record(Kind::Workflow, id).await?).await
    }

    async fn view_workflow_run(&self, record: &RunRecord) -> Result<WorkflowRun> {
        self.hide_in_workflow_run(record, Viewer::new(&self.shared).workflow_run(record).await?).await
    }

    /// Returns when the workflow run has ended or `wait` is over.
    pub async fn wait_for_workflow_run(&self, id: RunId, wait: Span) -> Result<WorkflowRun> {
        self.wait_for_end(Kind::Workflow, id, wait).await?.workflow_run(id).await
    }

    pub async fn control_workflow(&self, id: RunId, control: WorkflowControl) -> Result<WorkflowRun> {
        let app = self.app_of(id).map_err(|_| no_such_workflow_run(id))?;
        self.require(Role::Operator, &app)?;
        app.control_workflow(id, control, self.author()).await?;
        let record = self.record(Kind::Workflow, id).await?;
        tell_workflows(&self.shared, &record).await?;
        self.view_workflow_run(&record).await
    }

    fn workflow_view(&self, workflow: Definition) -> Workflow {
        let version = &workflow.version;
        let mut nodes = version.graph.as_ref().map(|graph| graph.nodes().to_vec()).unwrap_or_default();
        self.hide_in_nodes(&mut nodes);
        let config = WorkflowConfig::join(version.config.clone(), nodes);
        shown_with(workflow, config)
    }
}
