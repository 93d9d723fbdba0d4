use std::{
    collections::{BTreeMap, HashMap},
    time::Duration,
};

use fanfold_engine::{NodeRecord, RunRecord, stale_nodes};
use fanfold_model::{AppId, Json, Kind, Node, NodeRun, RunId, Wait, WorkflowRun, no_such_workflow_run, time_of};
use tokio::time::timeout;

use super::{
    Viewer,
    run::{errors, part_of},
};
use crate::{Result, workflows::workflow_result};

const WAITS_WITHIN: Duration = Duration::from_secs(1);

impl Viewer<'_> {
    /// What a list shows, which needs nothing but the record and its version.
    pub async fn workflow_run_in_brief(&self, record: &RunRecord) -> Result<WorkflowRun> {
        let (version, detail) = (self.shared.store.version(record.version).await?, &record.detail);
        let node = |(node, record): (&Node, &NodeRecord)| NodeRun {
            name: node.name.clone(),
            state: record.state,
            ..NodeRun::default()
        };
        let (error, error_zh) = errors(detail.error.clone());
        Ok(WorkflowRun {
            id: record.id,
            app: self.app_name(record.id),
            workflow: Kind::of(&record.job).1.to_owned(),
            workflow_version: version.number,
            origin: detail.origin,
            state: record.state,
            round: detail.reopenings + 1,
            business_date: record.business_date,
            params: record.params.as_ref().unwrap_or(&version.config.params).clone(),
            result: Json::default(),
            error,
            error_zh,
            created_at: time_of(record.created_at),
            scheduled_at: time_of(detail.scheduled_at),
            started_at: detail.started_at.map(time_of),
            finished_at: detail.finished_at.map(time_of),
            waiting_for: None,
            part_of: detail.part_of.clone().map(part_of),
            notes: detail.notes.clone(),
            nodes: version.graph.iter().flat_map(|graph| graph.nodes()).zip(&detail.nodes).map(node).collect(),
            graph: Vec::new(),
        })
    }

    pub async fn workflow_run(&self, record: &RunRecord) -> Result<WorkflowRun> {
        let (store, id, mut view) = (&self.shared.store, record.id, self.workflow_run_in_brief(record).await?);
        let graph = store.version(record.version).await?.graph.clone().ok_or_else(|| no_such_workflow_run(id))?;
        let nodes = &record.detail.nodes;
        let ended = Vec::from_iter((0..nodes.len()).filter(|place| nodes[*place].state.is_final()));
        let mut results = store.checkpoints(id, &ended).await?;
        let runs = store.runs_by_id(&Vec::from_iter(nodes.iter().filter_map(|node| node.run))).await?;
        let live = runs.iter().filter(|run| !run.state.has_ended()).map(|run| run.id);
        let mut waits = self.waits(live.chain((!view.state.has_ended()).then_some(id)).collect()).await;
        let runs: HashMap<_, _> = runs.into_iter().map(|run| (run.id, run.detail)).collect();

        if view.state.has_ended() {
            view.result = workflow_result(&graph, &results)?;
        }
        let stale = stale_nodes(&graph, nodes);
        for (place, (shown, node)) in view.nodes.iter_mut().zip(nodes).enumerate() {
            let run = node.run.and_then(|run| runs.get(&run));
            (shown.run, shown.error, shown.stale) = (node.run, node.error.clone(), stale[place]);
            shown.result = results.remove(&place).unwrap_or_default();
            shown.ready_at = node.ready_at.map(time_of);
            shown.started_at = run.and_then(|run| run.started_at).map(time_of);
            shown.finished_at = node.finished_at.map(time_of);
            shown.subtasks = run.map(|run| run.counts).unwrap_or_default();
            shown.waiting_for = node.run.and_then(|run| waits.remove(&run));
        }
        Ok(WorkflowRun { waiting_for: waits.remove(&id), graph: graph.nodes().to_vec(), ..view })
    }

    /// What holds up each of these live runs. Stored runs are worth showing even while an owner cannot say.
    pub async fn waits(&self, runs: Vec<RunId>) -> HashMap<RunId, Wait> {
        let mut by_app = BTreeMap::<AppId, Vec<_>>::new();
        runs.into_iter().for_each(|run| by_app.entry(run.app()).or_default().push(run));
        let mut waits = HashMap::new();
        for (app, runs) in by_app.into_iter().filter_map(|(app, runs)| Some((self.shared.apps.get(app)?, runs))) {
            let live = timeout(WAITS_WITHIN, app.waits(runs)).await.into_iter().flatten().flatten();
            waits.extend(live.filter_map(|(run, wait)| Some((run, wait?))));
        }
        waits
    }
}
