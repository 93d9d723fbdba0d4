//! Carrying out the engines' errands. Each is safe to repeat, so each is repeated until it has worked.

use std::{sync::Arc, time::Duration};

use fanfold_engine::{Errand, Inputs, NodeLink, NodeNews, NodeOrder, RunRecord};
use fanfold_model::{Json, NodeState, Problem, ProblemKind, RunId, check_size, limits, no_such_run, text};

use super::{Target, conditions, results_by_name, workflow_result};
use crate::{Result, Shared, apps::App, blocking};

const AGAIN_AFTER: Duration = Duration::from_millis(500);

pub async fn run_errand(shared: Arc<Shared>, errand: Errand) {
    let until_done = async {
        while let Err(problem) = try_errand(&shared, &errand).await {
            tracing::warn!(%problem, "a workflow's node waits for the database");
            tokio::time::sleep(AGAIN_AFTER).await;
        }
    };
    shared.stopping.run_until_cancelled(until_done).await;
}

/// Tells the workflow runs around a run that has just been repaired, so that whoever asks next finds them going on.
pub async fn tell_workflows(shared: &Shared, repaired: &RunRecord) -> Result<()> {
    let mut next = repaired.detail.part_of.is_some().then(|| repaired.clone());
    while let Some(run) = next
        && let Some(link) = &run.detail.part_of
    {
        let outer = link.workflow_run;
        // The engine has given out the same errand, which is repeated if this fails.
        let _ = try_errand(shared, &Errand::Tell(Box::new(run))).await;
        next = shared.store.run(outer).await?;
    }
    Ok(())
}

async fn try_errand(shared: &Shared, errand: &Errand) -> Result<()> {
    let (link, news) = match errand {
        Errand::Drive(order) => (Some(&order.link), drive(shared, order).await),
        Errand::Tell(run) => (run.detail.part_of.as_ref(), news_of(shared, run).await),
    };
    let news = match news {
        Err(problem) if matches!(problem.kind, ProblemKind::Unavailable | ProblemKind::DiskFull) => {
            return Err(problem);
        }
        Err(problem) => NodeNews::failure(problem.in_full()),
        Ok(news) => news,
    };
    let Some(link) = link.cloned() else { return Ok(()) };
    app_of(shared, link.workflow_run)?.hear(link, news).await
}

fn app_of(shared: &Shared, run: RunId) -> Result<Arc<App>> {
    shared.apps.get(run.app()).ok_or_else(|| no_such_run(run))
}

async fn news_of(shared: &Shared, run: &RunRecord) -> Result<NodeNews> {
    let mut news = NodeNews::of(run);
    if news.state.is_final()
        && let Some(graph) = &shared.store.version(run.version).await?.graph
    {
        news.result = workflow_result(graph, &shared.store.checkpoints(run.id, &graph.ends()).await?)?;
    }
    Ok(news)
}

async fn drive(shared: &Shared, order: &NodeOrder) -> Result<NodeNews> {
    let target = target_of(shared, order);
    let mut run = order.run;
    if let (None, Ok(Some((app, key)))) = (run, &target) {
        run = shared.store.run_with_key(app.id(), key, &order.link.idempotency_key()).await?;
    }
    let id = match run {
        Some(id) => app_of(shared, id)?.steer_node_run(id, Box::new(order.clone())).await.map(|()| id)?,
        None => {
            let (node, inputs) = (&order.graph.nodes()[order.link.place], gather(shared, order).await?);
            let without_run = |state| Ok(NodeNews { state, ..NodeNews::default() });
            let Some(inputs) = inputs else { return without_run(NodeState::Skipped) };
            if node.disabled {
                return without_run(NodeState::Disabled);
            }
            let Some((app, key)) = target? else { return without_run(NodeState::AwaitingApproval) };
            // A workflow inside a workflow passes the outer one's parameters on to its own nodes.
            let passed_on = || Some(order.params.clone()).filter(|params| node.workflow.is_some() && !params.is_null());
            app.start_node(key, Box::new(order.clone()), node.params.clone().or_else(passed_on), inputs).await?
        }
    };
    let news = news_of(shared, &shared.store.run(id).await?.ok_or_else(|| no_such_run(id))?).await?;
    Ok(NodeNews { answers_retry: order.retry_after.is_some(), ..news })
}

/// The application and key of what the node runs. An approval runs nothing.
fn target_of(shared: &Shared, order: &NodeOrder) -> Result<Option<(Arc<App>, String)>> {
    let home = app_of(shared, order.link.workflow_run)?;
    let Some(target) = Target::of(&order.graph.nodes()[order.link.place], home.name()) else { return Ok(None) };
    check_depth(&order.link)?;
    Ok(Some((shared.apps.find(home.namespace(), &target.app)?, target.kind.key(&target.name)?)))
}

fn check_depth(link: &NodeLink) -> Result<()> {
    let limit = limits::NESTING;
    if link.depth <= limit {
        return Ok(());
    }
    Err(Problem::invalid(text!(
        "workflows are nested deeper than the limit of {limit}",
        "工作流嵌套超过 {limit} 层上限"
    )))
}

/// What the node starts from, or `None` if no edge to it is taken.
async fn gather(shared: &Shared, order: &NodeOrder) -> Result<Option<Inputs>> {
    let (graph, place, params) = (order.graph.clone(), order.link.place, order.params.clone());
    let upstream_places = graph.upstream(place);
    if upstream_places.is_empty() {
        let upstream =
            order.inputs.as_ref().map_or_else(|| Json::parse("{}").unwrap_or_default(), |outer| outer.upstream.clone());
        return Ok(Some(Inputs { upstream, workflow_params: params }));
    }
    let results = shared.store.checkpoints(order.link.workflow_run, upstream_places).await?;
    let inputs = Inputs { upstream: results_by_name(&graph, upstream_places, &results)?, workflow_params: params };
    check_size("upstream", inputs.upstream.as_str().len(), limits::UPSTREAM_BYTES)?;
    if graph.nodes()[place].when.is_empty() {
        return Ok(Some(inputs));
    }
    let via = order.via.clone();
    let decide = move || {
        // Every condition is looked at, so that a broken one is never hidden by another edge.
        let mut taken = false;
        for from in via {
            let name = &graph.nodes()[from].name;
            let Some(condition) = graph.nodes()[place].when.get(name) else {
                taken = true;
                continue;
            };
            let result = results.get(&from).cloned().unwrap_or_default();
            taken |=
                conditions::holds(condition, &result, &inputs.upstream, &inputs.workflow_params).map_err(|cause| {
                    Problem::invalid(text!(
                        "the condition “{condition}” after “{name}” cannot be decided: {cause}",
                        "“{name}”之后的条件“{condition}”无法求值：{cause}"
                    ))
                })?;
        }
        Ok(taken.then_some(inputs))
    };
    blocking(|| conditions::on_a_deep_stack(decide)).await?
}
