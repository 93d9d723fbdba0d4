use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use crate::{Json, Kind, Problem, check_json, check_name, check_range, check_size, limits, text};

crate::words! {
    /// When a node starts. A node none of whose edges is taken is skipped.
    #[derive(Default)]
    StartRule {
        /// When its upstream nodes have all ended, and none has failed.
        #[default]
        AllSucceeded = "all_succeeded",
        AllEnded = "all_ended",
        AnyFailed = "any_failed",
    }
}

/// One step of a workflow. Give exactly one of `job`, `workflow` and `approval`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Node {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workflow: Option<String>,
    /// What a person is asked to approve.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval: Option<String>,
    /// The application of the job or workflow. The default is the workflow's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub app: Option<String>,
    /// Replaces the job's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub params: Option<Json>,
    /// The names of its upstream nodes.
    pub after: Vec<String>,
    /// For any of them, a condition in CEL on `result`, `upstream` and `params`. The edge is taken only if it holds.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub when: BTreeMap<String, String>,
    pub start: StartRule,
    /// It is passed through without running.
    pub disabled: bool,
    /// Its failure holds nothing up and does not fail the workflow.
    pub may_fail: bool,
    /// Where the editor shows it. Without one it is laid out automatically.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<[i32; 2]>,
}

impl Node {
    /// The job or workflow that it runs, unless it is an approval.
    pub fn subject(&self) -> Option<(Kind, &str)> {
        crate::alerts::subject(self.job.as_deref(), self.workflow.as_deref())
    }

    fn check(&self) -> Result<(), Problem> {
        check_name(&self.name)?;
        let name = &self.name;
        if [&self.job, &self.workflow, &self.approval].into_iter().flatten().count() != 1 {
            return Err(Problem::invalid(text!(
                "the node “{name}” needs exactly one of job, workflow and approval",
                "节点“{name}”必须且只能是任务、工作流或人工审批之一"
            )));
        }
        check_size("approval", self.approval.as_ref().map_or(0, String::len), limits::REMARK_BYTES)?;
        check_json("params", self.params.as_ref())?;
        for (upstream, condition) in &self.when {
            check_size("when", condition.len(), limits::CONDITION_BYTES)?;
            if !self.after.contains(upstream) {
                let text = text!(
                    "the node “{name}” has a condition for “{upstream}”, which it does not come after",
                    "节点“{name}”为“{upstream}”设置了条件，但后者不是它的上游"
                );
                return Err(Problem::invalid(text).at("when"));
            }
        }
        Ok(())
    }
}

/// Nodes that are known to form a graph without cycles.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    nodes: Vec<Node>,
    upstream: Vec<Vec<usize>>,
    order: Vec<usize>,
}

impl Graph {
    pub fn new(nodes: Vec<Node>) -> Result<Self, Problem> {
        check_range("the number of nodes", nodes.len(), 1..=limits::NODES)?;
        check_range(
            "the number of edges",
            nodes.iter().map(|node| node.after.len()).sum::<usize>(),
            0..=limits::EDGES,
        )?;
        let mut places = HashMap::new();
        for (place, node) in nodes.iter().enumerate() {
            node.check().map_err(|problem| problem.at(&node_field(place)))?;
            let name = node.name.as_str();
            if places.insert(name, place).is_some() {
                let text = text!("two nodes are called “{name}”", "有两个节点都叫“{name}”");
                return Err(Problem::invalid(text).at("name").at(&node_field(place)));
            }
        }
        let upstream_of = |(place, node): (usize, &Node)| {
            let find = |upstream: &String| {
                let name = &node.name;
                let text = || {
                    text!("“{name}” comes after “{upstream}”, which is no node", "节点“{name}”的上游“{upstream}”不存在")
                };
                places
                    .get(upstream.as_str())
                    .copied()
                    .ok_or_else(|| Problem::invalid(text()).at("after").at(&node_field(place)))
            };
            node.after.iter().map(find).collect::<Result<BTreeSet<_>, _>>().map(Vec::from_iter)
        };
        let upstream = nodes.iter().enumerate().map(upstream_of).collect::<Result<Vec<_>, _>>()?;
        let order = topological_order(&upstream).map_err(|cycle| {
            let cycle = Vec::from_iter(cycle.iter().map(|place| nodes[*place].name.as_str())).join(" → ");
            Problem::invalid(text!("these nodes form a cycle: {cycle}", "以下节点构成了环：{cycle}")).at("nodes")
        })?;
        Ok(Self { nodes, upstream, order })
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The places of a node's upstream nodes.
    pub fn upstream(&self, node: usize) -> &[usize] {
        &self.upstream[node]
    }

    /// Every node's place, each after those of its upstream nodes.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    pub fn place(&self, name: &str) -> Result<usize, Problem> {
        let found = self.nodes.iter().position(|node| node.name == name);
        found.ok_or_else(|| Problem::not_found(text!("there is no node “{name}”", "节点“{name}”不存在")))
    }

    /// `node` and all that come after it.
    pub fn onward_from(&self, node: usize) -> BTreeSet<usize> {
        let mut reached = BTreeSet::from([node]);
        for &place in &self.order {
            if self.upstream[place].iter().any(|upstream| reached.contains(upstream)) {
                reached.insert(place);
            }
        }
        reached
    }

    /// The nodes that nothing comes after.
    pub fn ends(&self) -> Vec<usize> {
        let followed: BTreeSet<_> = self.upstream.iter().flatten().collect();
        (0..self.nodes.len()).filter(|place| !followed.contains(place)).collect()
    }
}

pub fn node_field(place: usize) -> String {
    format!("nodes[{place}]")
}

/// Sorts places so that each follows its `upstream` ones, or gives a cycle, with its first place again at its end.
pub fn topological_order(upstream: &[Vec<usize>]) -> Result<Vec<usize>, Vec<usize>> {
    let mut downstream = vec![Vec::new(); upstream.len()];
    for (place, before) in upstream.iter().enumerate() {
        before.iter().for_each(|&before| downstream[before].push(place));
    }
    let mut unmet: Vec<_> = upstream.iter().map(Vec::len).collect();
    let mut order: Vec<_> = (0..upstream.len()).filter(|&place| unmet[place] == 0).collect();
    let mut done = 0;
    while let Some(&place) = order.get(done) {
        done += 1;
        for &next in &downstream[place] {
            unmet[next] -= 1;
            order.extend((unmet[next] == 0).then_some(next));
        }
    }
    let Some(stuck) = unmet.iter().position(|unmet| *unmet > 0) else { return Ok(order) };
    // Every place that is left over has an upstream one that is too, so walking up must come round.
    let mut path = vec![stuck];
    while let Some(&next) = upstream[path[path.len() - 1]].iter().find(|&&before| unmet[before] > 0) {
        let seen = path.iter().position(|&place| place == next);
        path.push(next);
        if let Some(seen) = seen {
            path.drain(..seen);
            break;
        }
    }
    path.reverse();
    Err(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn graph(edges: &[(&str, &[&str])]) -> Result<Graph, Problem> {
        let node = |(name, after): &(&str, &[&str])| Node {
            name: (*name).to_owned(),
            job: Some("job".to_owned()),
            after: after.iter().map(|name| (*name).to_owned()).collect(),
            ..Node::default()
        };
        Graph::new(edges.iter().map(node).collect())
    }

    #[test]
    fn sorts_nodes_given_in_any_order() {
        let graph = graph(&[("c", &["b", "a", "a"]), ("b", &["a"]), ("a", &[]), ("d", &[])]).unwrap();
        assert_eq!(graph.order(), [2, 3, 1, 0]);
        assert_eq!(graph.onward_from(1), BTreeSet::from([0, 1]));
        assert_eq!(graph.ends(), [0, 3]);
    }

    #[test]
    fn a_refusal_names_the_nodes() {
        let refusal = |edges| graph(edges).unwrap_err().to_string();
        let cycle: &[(&str, &[&str])] = &[("tail", &["c"]), ("a", &["c"]), ("b", &["a"]), ("c", &["b"])];
        assert_eq!(refusal(cycle), "nodes: these nodes form a cycle: c → a → b → c");
        assert_eq!(refusal(&[("a", &["a"])]), "nodes: these nodes form a cycle: a → a");
        assert_eq!(refusal(&[("a", &["z"])]), "nodes[0].after: “a” comes after “z”, which is no node");
        assert_eq!(refusal(&[("a", &[]), ("a", &[])]), "nodes[1].name: two nodes are called “a”");
    }
}
