//! Which workflow uses what.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use fanfold_model::{Graph, Kind, Node, Problem, Role, Text, node_field, text, topological_order};

use crate::{Api, Result, api::rights::forbidden};

/// A job or a workflow of some application.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    pub app: String,
    pub kind: Kind,
    pub name: String,
}

impl Target {
    /// What a node of a workflow of the application `home` runs.
    pub fn of(node: &Node, home: &str) -> Option<Self> {
        let (kind, name) = node.subject()?;
        Some(Self { app: node.app.as_deref().unwrap_or(home).to_owned(), kind, name: name.to_owned() })
    }
}

/// The workflows of a namespace, also those that the caller cannot see, which it never names.
/// It stays true while the catalogue's lock is held.
pub struct Catalogue {
    api: Api,
    workflows: BTreeMap<Target, Arc<Graph>>,
    /// Jobs that are about to be saved.
    coming_jobs: BTreeSet<Target>,
}

impl Catalogue {
    pub async fn read(api: &Api) -> Result<Self> {
        api.finish_files().await?;
        let mut workflows = BTreeMap::new();
        for app in api.shared.apps.all().iter().filter(|app| app.namespace() == api.namespace()) {
            for (key, graph) in app.graphs().await? {
                let (kind, name) = Kind::of(&key);
                workflows.insert(Target { app: app.name().to_owned(), kind, name: name.to_owned() }, graph);
            }
        }
        Ok(Self { api: api.clone(), workflows, coming_jobs: BTreeSet::new() })
    }

    /// Goes on as if this job or workflow had been saved.
    pub fn add(&mut self, target: Target, graph: Option<Arc<Graph>>) {
        match graph {
            Some(graph) => _ = self.workflows.insert(target, graph),
            None => _ = self.coming_jobs.insert(target),
        }
    }

    pub fn expect_unused(&self, target: &Target) -> Result<()> {
        let uses = |(user, graph): &(&Target, &Arc<Graph>)| {
            graph.nodes().iter().any(|node| Target::of(node, &user.app).as_ref() == Some(target))
        };
        let mut users = Vec::from_iter(self.workflows.iter().filter(uses).map(|(user, _)| user));
        if users.is_empty() {
            return Ok(());
        }
        users.retain(|user| self.api.may(Role::Viewer, &user.app));
        let name = &target.name;
        if users.is_empty() {
            let text =
                text!("“{name}” is used by a workflow of another application", "“{name}”正被其他应用的工作流使用");
            return Err(Problem::conflict(text));
        }
        let users = Vec::from_iter(users.iter().map(|user| format!("{}/{}", user.app, user.name))).join(", ");
        Err(Problem::conflict(text!("“{name}” is used by the workflow {users}", "“{name}”正被工作流 {users} 使用")))
    }

    /// Refuses to make `graph` that of `workflow` if a node names nothing or what the caller may not run, or if
    /// workflows would contain each other.
    pub async fn check(mut self, workflow: Target, graph: &Arc<Graph>) -> Result<()> {
        self.add(workflow.clone(), Some(graph.clone()));
        self.check_nodes(&workflow, graph).await?;
        self.find_cycle().map_or(Ok(()), |(_, problem)| Err(problem))
    }

    pub async fn check_nodes(&self, workflow: &Target, graph: &Graph) -> Result<()> {
        let mut first_uses = BTreeMap::new();
        for (place, node) in graph.nodes().iter().enumerate().rev() {
            first_uses.extend(Target::of(node, &workflow.app).map(|target| (target, place)));
        }
        let mut cleared = BTreeSet::from([workflow.clone()]);
        for (target, place) in first_uses {
            let name = &graph.nodes()[place].name;
            if let Some(Text { en, zh }) = self.why_missing(&target).await? {
                let text = text!("the node “{name}” cannot run: {en}", "节点“{name}”无法运行：{zh}");
                return Err(Problem::invalid(text).at(target.kind.as_str()).at(&node_field(place)));
            }
            if !self.may_run_all_of(target.clone(), &mut cleared) {
                let text = text!(
                    "the node “{name}” would run a job that you may not run. That needs the role operator in its application",
                    "节点“{name}”会运行你无权运行的任务，这需要该任务所属应用的运维者角色"
                );
                return Err(forbidden(text).at(target.kind.as_str()).at(&node_field(place)));
            }
        }
        Ok(())
    }

    /// Looks into workflows at any depth, but for those that are `cleared` already.
    fn may_run_all_of(&self, target: Target, cleared: &mut BTreeSet<Target>) -> bool {
        let mut waiting = vec![target];
        while let Some(target) = waiting.pop() {
            if !self.api.may(Role::Operator, &target.app) {
                return false;
            }
            if let Some(graph) = self.workflows.get(&target).filter(|_| cleared.insert(target.clone())) {
                waiting.extend(graph.nodes().iter().filter_map(|node| Target::of(node, &target.app)));
            }
        }
        true
    }

    pub async fn why_missing(&self, target: &Target) -> Result<Option<Text>> {
        let app = match self.api.app(&target.app) {
            Ok(app) => app,
            Err(missing) => return Ok(Some(missing.text)),
        };
        let exists = match target.kind {
            Kind::Workflow => self.workflows.contains_key(target),
            Kind::Job if self.coming_jobs.contains(target) => true,
            Kind::Job => !app.definitions(Vec::from_iter(Kind::Job.key(&target.name))).await?.is_empty(),
        };
        Ok((!exists).then(|| target.kind.missing(&target.name).text))
    }

    /// Workflows that would contain each other, and the refusal.
    pub fn find_cycle(&self) -> Option<(Vec<&Target>, Problem)> {
        let workflows = Vec::from_iter(&self.workflows);
        let inner = |outer: usize| {
            let (workflow, graph) = workflows[outer];
            let place_of =
                |node| workflows.binary_search_by_key(&&Target::of(node, &workflow.app)?, |(target, _)| target).ok();
            graph.nodes().iter().filter_map(move |node| Some((place_of(node)?, node))).collect::<Vec<_>>()
        };
        let contains =
            Vec::from_iter((0..workflows.len()).map(|outer| inner(outer).iter().map(|(place, _)| *place).collect()));
        let mut cycle = topological_order(&contains).err()?;
        cycle.reverse();
        let step = |pair: &[usize]| {
            let node =
                inner(pair[0]).into_iter().find(|(place, _)| *place == pair[1]).map_or("", |(_, node)| &node.name);
            format!("{} ({node}) → ", workflows[pair[0]].0.name)
        };
        let path = cycle.windows(2).map(step).collect::<String>() + &workflows[cycle[0]].0.name;
        let text = text!(
            "through these nodes, workflows would contain each other: {path}",
            "以下节点会使工作流互相嵌套：{path}"
        );
        Some((cycle.iter().map(|place| workflows[*place].0).collect(), Problem::invalid(text).at("nodes")))
    }
}
