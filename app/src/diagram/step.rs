//! A node as the console holds it. Edges go by place, so that a name can be changed freely, and text stays as typed.

use fanfold_model::{Kind, MASK, StartRule};
use serde::{Deserialize, Serialize};

use crate::{
    Link,
    ui::{icon::Icon, names},
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub name: String,
    /// An approval has none.
    pub kind: Option<Kind>,
    pub app: String,
    /// The job, the workflow, or the question to approve.
    pub target: String,
    pub params: String,
    pub after: Vec<Edge>,
    pub start: StartRule,
    pub disabled: bool,
    pub may_fail: bool,
    pub position: Option<[i32; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    pub from: usize,
    /// Empty for an edge that is always taken.
    pub condition: String,
}

impl Step {
    pub fn icon(&self) -> Icon {
        match self.kind {
            Some(Kind::Job) => Icon::JOB,
            Some(Kind::Workflow) => Icon::WORKFLOW,
            None => Icon::USER,
        }
    }

    pub fn kind_in_words(&self) -> &'static str {
        self.kind.map_or(t!("Approval", "人工审批"), names::kind)
    }

    /// What it runs.
    pub fn caption(&self) -> String {
        if self.app == MASK {
            return t!("Of another application", "属于其他应用").to_owned();
        }
        self.kind.map_or_else(|| self.kind_in_words().to_owned(), |_| format!("{}/{}", self.app, self.target))
    }

    pub fn link(&self) -> Option<Link> {
        self.kind.filter(|_| self.app != MASK).map(|kind| Link::definition(kind, &self.app, &self.target))
    }

    pub fn edge_from(&self, from: usize) -> Option<&Edge> {
        self.after.iter().find(|edge| edge.from == from)
    }
}

pub fn upstream_of(steps: &[Step]) -> Vec<Vec<usize>> {
    steps.iter().map(|step| step.after.iter().map(|edge| edge.from).collect()).collect()
}

/// Whether each step is `first` or comes after it.
pub fn reached_from(steps: &[Step], first: usize) -> Vec<bool> {
    let (upstream, mut reached) = (upstream_of(steps), vec![false; steps.len()]);
    for place in fanfold_model::topological_order(&upstream).unwrap_or_default() {
        reached[place] = place == first || upstream[place].iter().any(|&from| reached[from]);
    }
    reached
}
