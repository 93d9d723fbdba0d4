//! A workflow's nodes as the console's steps, and back.

use std::collections::{BTreeSet, HashMap};

use fanfold_model::{Json, Kind, Node, Problem, node_field, text};

use crate::diagram::{Edge, Step};

/// `home` is the workflow's application.
pub fn write(nodes: Vec<Node>, home: &str) -> Vec<Step> {
    let places: HashMap<_, _> = nodes.iter().enumerate().map(|(place, node)| (node.name.clone(), place)).collect();
    let step = |node: Node| {
        let mut seen = BTreeSet::new();
        let edge = |name: &String| {
            Some(Edge { from: *places.get(name)?, condition: node.when.get(name).cloned().unwrap_or_default() })
        };
        Step {
            after: node.after.iter().filter(|name| seen.insert(*name)).filter_map(edge).collect(),
            kind: node.job.as_ref().map(|_| Kind::Job).or(node.workflow.as_ref().map(|_| Kind::Workflow)),
            target: node.job.or(node.workflow).or(node.approval).unwrap_or_default(),
            app: node.app.unwrap_or_else(|| home.to_owned()),
            params: node.params.as_ref().map(Json::to_string).unwrap_or_default(),
            name: node.name,
            start: node.start,
            disabled: node.disabled,
            may_fail: node.may_fail,
            position: node.position,
        }
    };
    nodes.into_iter().map(step).collect()
}

/// Reads the editor's field.
pub fn read(field: &str, home: &str) -> Result<Vec<Node>, Problem> {
    let steps = parse(field)?;
    if steps.is_empty() {
        return Err(Problem::invalid(text!("add at least one node", "请至少添加一个节点")).at("nodes"));
    }
    let name_of = |edge: &Edge| steps.get(edge.from).map(|step| step.name.trim().to_owned()).unwrap_or_default();
    let node = |(place, step): (usize, &Step)| {
        let target_if = |kind| (step.kind == kind).then(|| step.target.trim().to_owned());
        let params = (!step.params.trim().is_empty()).then(|| Json::from_typed(&step.params)).transpose();
        let conditions = step.after.iter().map(|edge| (name_of(edge), edge.condition.trim().to_owned()));
        Ok(Node {
            name: step.name.trim().to_owned(),
            job: target_if(Some(Kind::Job)),
            workflow: target_if(Some(Kind::Workflow)),
            approval: target_if(None),
            app: Some(step.app.trim().to_owned()).filter(|app| !app.is_empty() && app != home),
            params: params.map_err(|problem| problem.at("params").at(&node_field(place)))?,
            after: step.after.iter().map(name_of).collect(),
            when: conditions.filter(|(_, condition)| !condition.is_empty()).collect(),
            start: step.start,
            disabled: step.disabled,
            may_fail: step.may_fail,
            position: step.position,
        })
    };
    steps.iter().enumerate().map(node).collect()
}

fn parse(field: &str) -> Result<Vec<Step>, Problem> {
    serde_json::from_str(field).map_err(|cause| {
        Problem::invalid(text!("the graph cannot be read: {cause}", "无法读取流程图：{cause}")).at("nodes")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn opening_and_saving_a_graph_changes_nothing() {
        let nodes = r#"[
            {"name": "b", "workflow": "w", "after": ["c", "a"], "when": {"a": "result > 1"}, "start": "all_ended"},
            {"name": "a", "job": "j", "app": "other", "params": {"id": 9007199254740993}, "may_fail": true},
            {"name": "c", "approval": "Go on?", "disabled": true, "position": [-8, 16]},
            {"name": "d", "job": "j", "params": "20"}
        ]"#;
        let nodes: Vec<Node> = serde_json::from_str(nodes).unwrap();
        let field = serde_json::to_string(&write(nodes.clone(), "home")).unwrap();
        assert_eq!(read(&field, "home").unwrap(), nodes);
    }
}
