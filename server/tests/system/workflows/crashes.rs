//! Seeded random graphs with failures, under a server that is killed at random points, against a simple model.

use fanfold_model::StartRule;

use super::*;

const GRAPHS: u64 = 12;

struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }
}

struct Plan {
    /// Earlier nodes, each with the value of its condition, if it has one.
    after: Vec<(usize, Option<bool>)>,
    start: StartRule,
    /// Until the repair.
    fails: bool,
    may_fail: bool,
    disabled: bool,
}

/// From about two of the nodes before `place`. A third of them have a condition.
fn random_edges(place: usize, dice: &mut Dice) -> Vec<(usize, Option<bool>)> {
    let mut edges = Vec::new();
    for from in 0..place {
        if dice.below(place) < 2 {
            edges.push((from, [true, false].get(dice.below(6)).copied()));
        }
    }
    edges
}

fn random_graph(dice: &mut Dice) -> Vec<Plan> {
    let plan = |place: usize, dice: &mut Dice| Plan {
        after: random_edges(place, dice),
        start: [StartRule::AllEnded, StartRule::AnyFailed].get(dice.below(8)).copied().unwrap_or_default(),
        fails: dice.below(5) == 0,
        may_fail: dice.below(4) == 0,
        disabled: dice.below(10) == 0,
    };
    (0..4 + dice.below(10)).map(|place| plan(place, dice)).collect()
}

fn nodes_of(graph: &[Plan]) -> Vec<Value> {
    let one = |(place, plan): (usize, &Plan)| {
        let steps = plan.fails.then(|| Step::fail("planned").until(1)).into_iter().chain([Sleep(10), gives(place)]);
        let after = Vec::from_iter(plan.after.iter().map(|(from, _)| format!("n{from}")));
        let conditions = plan
            .after
            .iter()
            .filter_map(|(from, holds)| Some((format!("n{from}"), json!(format!("params == {}", (*holds)?)))));
        let when = Value::Object(conditions.collect());
        let fields = json!({"after": after, "when": when, "start": plan.start, "may_fail": plan.may_fail, "disabled": plan.disabled});
        with(node(&format!("n{place}"), &[], steps), fields)
    };
    graph.iter().enumerate().map(one).collect()
}

/// Each node's state, and how often its handler has begun.
struct Model(Vec<(NodeState, usize)>);

impl Model {
    /// Settles, in order, every node that has yet to run or that holds the others up.
    fn settle(&mut self, graph: &[Plan], is_repaired: bool) {
        for (place, plan) in graph.iter().enumerate() {
            let state = match self.0[place].0 {
                NodeState::Waiting | NodeState::Blocked => self.decide(graph, plan),
                NodeState::Failed if !plan.may_fail => NodeState::Running,
                settled => settled,
            };
            let outcome = if plan.fails && !is_repaired { NodeState::Failed } else { NodeState::Succeeded };
            let begun = self.0[place].1;
            self.0[place] = if state == NodeState::Running { (outcome, begun + 1) } else { (state, begun) };
        }
    }

    fn holds_up(&self, graph: &[Plan], place: usize) -> bool {
        self.0[place].0 == NodeState::Blocked || (self.0[place].0 == NodeState::Failed && !graph[place].may_fail)
    }

    fn decide(&self, graph: &[Plan], plan: &Plan) -> NodeState {
        let is_taken = |&(from, holds): &(usize, Option<bool>)| match (plan.start, self.0[from].0) {
            (StartRule::AnyFailed, state) if !matches!(state, NodeState::Failed | NodeState::Blocked) => false,
            (_, state) => state != NodeState::Skipped && holds != Some(false),
        };
        if plan.start == StartRule::AllSucceeded && plan.after.iter().any(|&(from, _)| self.holds_up(graph, from)) {
            NodeState::Blocked
        } else if !plan.after.is_empty() && !plan.after.iter().any(is_taken) {
            NodeState::Skipped
        } else if plan.disabled {
            NodeState::Disabled
        } else {
            NodeState::Running
        }
    }

    /// Waits for the run's end, compares it, and tells whether it failed.
    fn check(&self, shop: &Shop, graph: &[Plan], id: RunId, seed: u64) -> bool {
        let fails = (0..graph.len()).any(|place| self.holds_up(graph, place));
        let run = shop.flow_ends(id, if fails { RunState::Failed } else { RunState::Succeeded });
        let begun = shop.ledger.of(TaskKind::Root, Event::Began);
        let seen = |node: &NodeRun| (node.state, begun.iter().filter(|entry| Some(entry.run) == node.run).count());
        assert_eq!(Vec::from_iter(run.nodes.iter().map(seen)), self.0, "seed {seed}");
        fails
    }
}

/// Each kill comes after a few more handlers have begun, or at once if there is nothing left to begin.
fn kill_at_random_points(shop: &mut Shop, dice: &mut Dice, kills: usize) {
    for _ in 0..kills {
        let enough = shop.ledger.of(TaskKind::Root, Event::Began).len() + 1 + dice.below(12);
        until("the kill is due", || {
            let is_idle = || shop.all::<WorkflowRun>("/workflow-runs", &[]).iter().all(|run| run.state.has_ended());
            shop.ledger.of(TaskKind::Root, Event::Began).len() >= enough || is_idle()
        });
        shop.restart();
    }
}

#[test]
fn random_graphs_end_as_the_model_says_through_kills_and_a_resume() {
    let (mut shop, _worker) = workshop();
    let mut flows = Vec::from_iter((0..GRAPHS).map(|seed| {
        let graph = random_graph(&mut Dice(seed));
        shop.draw(&format!("flow-{seed}"), nodes_of(&graph));
        (Model(vec![(NodeState::Waiting, 0); graph.len()]), graph)
    }));
    let ids = Vec::from_iter((0..GRAPHS).map(|seed| shop.start_flow(&format!("flow-{seed}"), json!({"params": true}))));
    let (mut dice, mut failed) = (Dice(GRAPHS), Vec::new());
    kill_at_random_points(&mut shop, &mut dice, 4);
    for (seed, (model, graph)) in flows.iter_mut().enumerate() {
        model.settle(graph, false);
        failed.extend(model.check(&shop, graph, ids[seed], seed as u64).then_some(seed));
    }
    assert!((3..ids.len()).contains(&failed.len()), "the seeds must give both outcomes: {failed:?}");

    shop.ledger.open(1);
    for &seed in &failed {
        shop.steer(ids[seed], "resume");
    }
    kill_at_random_points(&mut shop, &mut dice, 2);
    for seed in failed {
        let (model, graph) = &mut flows[seed];
        model.settle(graph, true);
        assert!(!model.check(&shop, graph, ids[seed], seed as u64));
    }
    let started = flows.iter().flat_map(|(model, _)| &model.0).filter(|(_, begun)| *begun > 0).count();
    assert_eq!(shop.runs_of("step").len(), started);
}

#[test]
fn a_long_chain_starts_each_node_once_through_kills() {
    let (mut shop, _worker) = workshop();
    let link = |place: usize| json!({"after": Vec::from_iter(place.checked_sub(1).map(|before| format!("n{before}")))});
    let id =
        shop.launch_flow(&Vec::from_iter((0..60).map(|place| with(node(&format!("n{place}"), &[], []), link(place)))));
    kill_at_random_points(&mut shop, &mut Dice(7), 8);
    shop.flow_ends(id, RunState::Succeeded);
    assert_eq!((shop.runs_of("step").len(), shop.ledger.of(TaskKind::Root, Event::Began).len()), (60, 60));
}
