//! The page of one workflow run, live: its graph, and what it waited for.

mod header;
mod node;
mod timeline;

use fanfold_model::{Kind, NodeRun, NodeState, WorkflowRun};
use leptos::prelude::*;

use crate::{
    Command, Fields, Link,
    backend::workflows::{Flow, one_workflow_run},
    diagram::{self, Camera, Picture, Step, Wire},
    place::{filters, here},
    remote::load,
    ui::{
        json,
        layout::{div, section},
        names, task,
    },
};

pub fn page(path: Fields) -> AnyView {
    let (camera, filters) = (Camera::new(), filters());
    let content = load(path, one_workflow_run).live().show(move |Flow { run, steps }| {
        let chosen = run.nodes.iter().position(|node| node.name == filters.read().get("node"));
        let nodes = Vec::from_iter(run.nodes.iter().zip(&steps).map(|(node, step)| Shown { run: &run, node, step }));
        let notes = (!run.notes.is_empty())
            .then(|| section("panel padded", t!("Notes", "操作记录"), task::notes(&run.notes, names::nodes)));
        let data = (
            section("panel padded", t!("Parameters", "参数"), json::view(&run.params)),
            section("panel padded", t!("Result", "结果"), json::view(&run.result)),
        );
        (
            header::heading(&run),
            header::notices(&run, &nodes),
            graph(camera, &steps, &nodes, chosen),
            section("panel list", t!("Timeline", "时间线"), timeline::view(&run, &nodes)),
            div("halves", data),
            notes,
        )
            .into_any()
    });
    div("run", content)
}

/// A node of a workflow run, with its part of the graph.
#[derive(Clone, Copy)]
struct Shown<'a> {
    run: &'a WorkflowRun,
    node: &'a NodeRun,
    step: &'a Step,
}

impl Shown<'_> {
    fn details(self) -> Link {
        here().with("node", &self.node.name)
    }

    fn own_run(self) -> Option<Link> {
        let link = Link::run_of(self.step.kind?, self.node.run?);
        let has_only_logs = self.node.subtasks.total == 0 && self.step.kind == Some(Kind::Job);
        Some(link.with("tab", if has_only_logs && self.node.state.is_final() { "logs" } else { "" }))
    }

    /// As a command names it.
    fn path(self) -> String {
        format!("{}/{}", self.run.id, self.node.name)
    }

    fn dialog(self, command: Command) -> Link {
        here().dialog(command, self.path())
    }
}

fn graph(camera: Camera, steps: &[Step], nodes: &[Shown], chosen: Option<usize>) -> AnyView {
    let picture = Picture::of(steps);
    let tone = |wire: &Wire| match (nodes[wire.from].node.state, nodes[wire.to].node.state) {
        _ if chosen == Some(wire.from) || chosen == Some(wire.to) => "near",
        (NodeState::Skipped, _) | (_, NodeState::Skipped | NodeState::Blocked) => "untaken",
        _ => "",
    };
    let card = |(place, shown): (usize, &Shown)| node::card(&picture, place, *shown, chosen == Some(place));
    let content = (diagram::wires(&picture, &tone), Vec::from_iter(nodes.iter().enumerate().map(card))).into_any();
    let (class, corner) = (diagram::board_class(&picture), chosen.map(|place| picture.nodes[place]));
    let canvas = diagram::canvas(camera, picture.into(), content);
    Effect::new(move || _ = camera.frame.get().map(|_| camera.attend_to(corner)));
    div(class, (canvas, chosen.map(|place| node::panel(nodes[place]))))
}
