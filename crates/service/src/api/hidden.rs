//! A workflow may span applications. One who sees only some of them sees its shape and its nodes' states, and nothing
//! of the other applications.

use fanfold_engine::RunRecord;
use fanfold_model::{
    Alert, AlertKind, DateTime, Json, MASK, Node, NodeRun, PartOf, Role, Run, Text, WorkflowRun, text,
};

use crate::{Api, Result};

fn hidden_cause() -> Text {
    text!("the cause may lie in another application", "原因可能涉及其他应用")
}

impl Api {
    /// For the nodes of a workflow whose own application the caller sees.
    pub(crate) fn hide_in_nodes(&self, nodes: &mut [Node]) {
        for node in nodes.iter_mut().filter(|node| self.is_hidden(node)) {
            for name in [&mut node.app, &mut node.job, &mut node.workflow].into_iter().flatten() {
                MASK.clone_into(name);
            }
            node.params = None;
        }
    }

    pub(super) async fn hide_in_run(&self, run: &mut Run) -> Result<()> {
        if !run.upstream.is_null() && !self.sees_upstream_of(run).await? {
            run.upstream = Json::default();
        }
        self.hide_workflow_around(&mut run.part_of);
        Ok(())
    }

    async fn sees_upstream_of(&self, run: &Run) -> Result<bool> {
        if self.may_in_namespace(Role::Viewer) {
            return Ok(true);
        }
        let store = &self.shared.store;
        let mut around = store.run(run.id).await?.and_then(|record| record.detail.part_of);
        while let Some(link) = around {
            let outer = store.run(link.workflow_run).await?.filter(|outer| self.app_of(outer.id).is_ok());
            let Some(outer) = outer else { return Ok(false) };
            let version = store.version(outer.version).await?;
            let upstream = Vec::from_iter(version.graph.iter().flat_map(|graph| graph.upstream(link.place)).copied());
            if !upstream.is_empty() {
                let hidden = self.nodes_with_hidden_outcomes(&outer).await?;
                return Ok(upstream.iter().all(|place| !hidden.contains(place)));
            }
            // A first node is given the upstream results of its workflow run.
            around = outer.detail.part_of;
        }
        Ok(true)
    }

    fn hide_workflow_around(&self, part_of: &mut Option<PartOf>) {
        part_of.take_if(|part_of| self.app_of(part_of.workflow_run).is_err());
    }

    /// The alert of a failed workflow run quotes a node's error.
    pub(crate) async fn hide_in_alert(&self, alert: &mut Alert) -> Result<()> {
        let quotes_a_node =
            alert.workflow.is_some() && matches!(alert.kind, AlertKind::Failed | AlertKind::FailedInARow);
        let Some(run) = alert.run.filter(|_| quotes_a_node && !self.may_in_namespace(Role::Viewer)) else {
            return Ok(());
        };
        match self.shared.store.run(run).await? {
            Some(record) if !self.may_have_other_nodes(&record, alert.time).await? => {
                self.hide_in_cause(&record, &mut alert.cause).await?;
            }
            _ => alert.cause = hidden_cause(),
        }
        Ok(())
    }

    /// After a repair, the workflows inside a run may no longer be those that it had at the time `then`.
    async fn may_have_other_nodes(&self, run: &RunRecord, then: DateTime) -> Result<bool> {
        if run.detail.finished_at.is_some_and(|end| end <= then.timestamp_millis()) {
            return Ok(false);
        }
        let version = self.shared.store.version(run.version).await?;
        Ok(version.graph.iter().flat_map(|graph| graph.nodes()).any(|node| node.workflow.is_some()))
    }

    pub(super) async fn hide_in_cause(&self, run: &RunRecord, cause: &mut Text) -> Result<()> {
        if !self.nodes_with_hidden_outcomes(run).await?.is_empty() {
            *cause = hidden_cause();
        }
        Ok(())
    }

    /// `run` is the view of `record`.
    pub(super) async fn hide_in_workflow_run(&self, record: &RunRecord, mut run: WorkflowRun) -> Result<WorkflowRun> {
        let secret = self.nodes_with_hidden_outcomes(record).await?;
        let errors = Vec::from_iter(secret.iter().filter_map(|place| record.detail.nodes[*place].error.clone()));
        for place in secret {
            let NodeRun { name, state, run: inner, stale, ready_at, finished_at, .. } =
                std::mem::take(&mut run.nodes[place]);
            let inner = inner.filter(|inner| self.app_of(*inner).is_ok());
            run.nodes[place] = NodeRun { name, state, run: inner, stale, ready_at, finished_at, ..NodeRun::default() };
            if run.graph.iter().all(|other| !other.after.contains(&run.nodes[place].name)) {
                run.result = Json::default();
            }
        }
        // The run's error ends with that of a node.
        for error in errors {
            for (shown, words) in [(&mut run.error, error.en), (&mut run.error_zh, error.zh)] {
                if let Some(start) = shown.as_ref().and_then(|shown| shown.strip_suffix(&words)) {
                    *shown = Some(format!("{start}{MASK}"));
                }
            }
        }
        self.hide_in_nodes(&mut run.graph);
        self.hide_workflow_around(&mut run.part_of);
        Ok(run)
    }

    fn is_hidden(&self, node: &Node) -> bool {
        node.app.as_ref().is_some_and(|app| !self.may(Role::Viewer, app))
    }

    /// The places of the nodes whose result or error may come from a hidden application, at any depth.
    async fn nodes_with_hidden_outcomes(&self, record: &RunRecord) -> Result<Vec<usize>> {
        let (store, mut places) = (&self.shared.store, Vec::new());
        if self.may_in_namespace(Role::Viewer) {
            return Ok(places);
        }
        let version = store.version(record.version).await?;
        let nodes = version.graph.iter().flat_map(|graph| graph.nodes());
        for (place, (node, stored)) in nodes.zip(&record.detail.nodes).enumerate() {
            let is_hidden = match stored.run.filter(|_| node.workflow.is_some()) {
                _ if self.is_hidden(node) => true,
                Some(inner) => match store.run(inner).await? {
                    Some(inner) => !Box::pin(self.nodes_with_hidden_outcomes(&inner)).await?.is_empty(),
                    None => true,
                },
                None => false,
            };
            places.extend(is_hidden.then_some(place));
        }
        Ok(places)
    }
}
