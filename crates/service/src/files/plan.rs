//! Checking a file against what is stored, as it will be once the file is applied, and finding what differs.

use std::{collections::BTreeMap, sync::Arc};

use fanfold_engine::{Calendars, FilePart, JobVersion, NewDefinition, RuleRecord, check_job, check_timing};
use fanfold_model::{
    AlertRule, AppId, Applied, Calendar, Change, Kind, Millis, Problem, ProblemKind, Role, Subject, Text, text,
};
use fanfold_store::AcceptedFile;
use fanfold_timetable::Deadlines;

use super::contents::{Application, Contents, Definition, Item, did_you_mean};
use crate::{
    Api, Result,
    api::{
        alert_rules::{check_room_for_rule, deed_of_saving},
        calendars::calendar_deed,
    },
    apps::App,
    blocking, line_difference, secrets,
    views::definition::masked_beside,
    workflows::{Catalogue, Target},
    yaml::{self, Yaml, on_line},
};

/// One definition may hold megabytes.
const DEFINITIONS_PER_READ: usize = 50;

pub struct Plan<'a> {
    api: &'a Api,
    catalogue: Catalogue,
    calendars: Calendars,
    /// The workflows that change.
    workflows: BTreeMap<Target, Item<Definition>>,
    parts: BTreeMap<AppId, FilePart>,
    file: AcceptedFile,
    changes: Vec<Change>,
    things: usize,
}

impl<'a> Plan<'a> {
    /// The caller holds the catalogue's lock.
    pub async fn make(api: &'a Api, contents: Contents) -> Result<Self> {
        let (catalogue, things) = (Catalogue::read(api).await?, contents.len());
        let (calendars, workflows, parts, file, changes) = Default::default();
        let mut plan = Self { api, catalogue, calendars, workflows, parts, file, changes, things };
        plan.add_calendars(contents.calendars).await?;
        for (name, application) in contents.applications {
            plan.add_application(&name, application).await?;
        }
        plan.check_workflows().await?;
        plan.add_alert_rules(contents.alert_rules).await?;
        Ok(plan)
    }

    pub fn finish(self, dry_run: bool) -> (AcceptedFile, Applied) {
        let Self { parts, file, changes, things, .. } = self;
        let mut plan = secrets::digest(&serde_json::to_string(&changes).unwrap_or_default());
        plan.truncate(16);
        let applied = Applied { dry_run, unchanged: (things - changes.len()) as u32, changes, plan };
        (AcceptedFile { parts: parts.into_iter().collect(), ..file }, applied)
    }

    /// An application that has a part reads its alert rules again.
    fn part_of(&mut self, app: AppId) -> &mut FilePart {
        self.parts.entry(app).or_insert_with(|| FilePart { author: self.api.author(), ..FilePart::default() })
    }

    async fn add_calendars(&mut self, calendars: BTreeMap<String, Item<Calendar>>) -> Result<()> {
        let (api, all) = (self.api, self.api.shared.store.calendars(self.api.namespace()).await?);
        self.calendars.extend(all.iter().map(|stored| (stored.name.clone(), stored.calendar.clone())));
        for (name, item) in calendars {
            let stored = all.iter().find(|stored| stored.name == name);
            // An export holds the calendars also for one who may only read them.
            let Some((version, deed)) = calendar_deed(&name, stored, Some(&item.value)) else { continue };
            api.require_in_namespace(Role::Developer).map_err(|problem| item.blame(problem))?;
            let before = stored.map(|stored| Yaml::beyond_default(&*stored.calendar));
            self.changes.push(change(Subject::Calendar, &name, before, &Yaml::beyond_default(&item.value)));
            api.apps().iter().for_each(|app| self.part_of(app.id()).calendars.push(name.clone()));
            self.calendars.insert(name, Arc::new(item.value.clone()));
            self.file.calendars.push((item.value, version, api.entry(deed)));
        }
        Ok(())
    }

    async fn add_application(&mut self, name: &str, Application { line, definitions }: Application) -> Result<()> {
        let app =
            self.api.app_for(Role::Developer, name).map_err(|problem| on_line(line, &self.hint(name, problem)))?;
        let mut definitions = definitions.into_iter().peekable();
        while definitions.peek().is_some() {
            let some = Vec::from_iter(definitions.by_ref().take(DEFINITIONS_PER_READ));
            let keys = some.iter().map(|((kind, name), _)| kind.key(name)).collect::<Result<Vec<_>>>()?;
            let stored = app.definitions(keys.clone()).await?;
            let (api, calendars, now) = (self.api.clone(), self.calendars.clone(), self.api.shared.clock.now());
            let compare_one = move |((named, mut item), key): (((Kind, String), Item<Definition>), String)| {
                let current = stored.iter().map(|stored| &*stored.version).find(|version| *version.job == key);
                item.enabled().settle(&mut item.value.0.enabled, current.map(|current| current.config.enabled));
                let compared = compare(&api, &key, &mut item.value, current, &calendars, now);
                Ok((named, key, compared.map_err(|problem| item.blame(problem))?, item))
            };
            let compared = blocking(|| some.into_iter().zip(keys).map(compare_one).collect::<Result<Vec<_>>>());
            for ((kind, name), key, change, item) in compared.await?? {
                let Some(change) = change else { continue };
                self.changes.push(Change { app: Some(app.name().to_owned()), ..change });
                self.add_definition(&app, Target { app: app.name().to_owned(), kind, name }, key, item);
            }
        }
        Ok(())
    }

    fn hint(&self, app: &str, problem: Problem) -> Problem {
        if problem.kind != ProblemKind::NotFound {
            return problem;
        }
        let hint = Some(did_you_mean(app, self.api.apps().iter().map(|app| app.name())));
        let create = || text!(". Create it first: that gives its worker key", "。请先创建该应用，以获得执行器密钥");
        let (Text { en, zh }, hint) = (problem.text, hint.filter(|hint| !hint.en.is_empty()).unwrap_or_else(create));
        Problem::invalid(Text { en: en + &hint.en, zh: zh + &hint.zh })
    }

    fn add_definition(&mut self, app: &App, target: Target, key: String, item: Item<Definition>) {
        let ((config, graph), enabled) = (item.value.clone(), item.enabled());
        self.catalogue.add(target.clone(), graph.clone());
        self.workflows.extend(graph.is_some().then_some((target, item)));
        self.part_of(app.id()).definitions.push(NewDefinition { key, config, graph, enabled, dates: Vec::new() });
    }

    async fn check_workflows(&self) -> Result<()> {
        for (target, item) in &self.workflows {
            let Some(graph) = &item.value.1 else { continue };
            self.catalogue.check_nodes(target, graph).await.map_err(|problem| item.blame(problem))?;
        }
        let Some((cycle, problem)) = self.catalogue.find_cycle() else { return Ok(()) };
        let in_file = cycle.into_iter().find_map(|target| self.workflows.get(target));
        Err(in_file.map_or_else(|| problem.clone(), |item| item.blame(problem.clone())))
    }

    async fn add_alert_rules(&mut self, rules: BTreeMap<String, Item<AlertRule>>) -> Result<()> {
        let stored = self.api.shared.store.alert_rules(self.api.namespace()).await?;
        let mut counts = BTreeMap::<String, usize>::new();
        stored.iter().for_each(|record| *counts.entry(record.rule.app.clone()).or_default() += 1);
        let stored = BTreeMap::from_iter(stored.iter().map(|record| (&*record.name, &record.rule)));
        for (name, mut item) in rules {
            let (before, count) = (stored.get(&*name).copied(), counts.entry(item.value.app.clone()).or_default());
            if before.is_none() {
                check_room_for_rule(*count).map_err(|problem| item.blame(problem))?;
                *count += 1;
            }
            item.enabled().settle(&mut item.value.enabled, before.map(|before| before.enabled));
            self.add_alert_rule(&name, before, &item.value).await.map_err(|problem| item.blame(problem))?;
        }
        Ok(())
    }

    async fn add_alert_rule(&mut self, name: &str, before: Option<&AlertRule>, rule: &AlertRule) -> Result<()> {
        let api = self.api;
        api.check_alert_rule(name, rule).await?;
        if before == Some(rule) {
            return Ok(());
        }
        let app = api.app(&rule.app)?;
        if let Some((kind, name)) = rule.subject()
            && let Some(text) =
                self.catalogue.why_missing(&Target { app: rule.app.clone(), kind, name: name.to_owned() }).await?
        {
            return Err(Problem::invalid(text).at(kind.as_str()));
        }
        if let Some(deadline) = &rule.not_succeeded_by {
            let calendar = rule.calendar().and_then(|name| self.calendars.get(name).cloned());
            Deadlines::new(deadline, calendar).map_err(|problem| problem.at("not_succeeded_by"))?;
        }
        self.changes.push(change(
            Subject::AlertRule,
            name,
            before.map(Yaml::beyond_default),
            &Yaml::beyond_default(rule),
        ));
        let entry = api.entry(deed_of_saving(name, before, rule).in_app(app.id()));
        let (namespace, rule) = (api.namespace.clone(), rule.clone());
        let record = RuleRecord { namespace, name: name.into(), rule, saved_at: api.shared.clock.now() };
        self.file.alert_rules.push((app.id(), record, entry));
        self.part_of(app.id());
        Ok(())
    }
}

/// Fills in the secrets, and checks all that saving would. `None` if nothing would change.
///
/// They are compared as YAML, where the spaces in parameters and the line ends of a script make no difference.
fn compare(
    api: &Api,
    key: &str,
    (config, graph): &mut Definition,
    current: Option<&JobVersion>,
    calendars: &Calendars,
    now: Millis,
) -> Result<Option<Change>> {
    let saved = current.map(|current| &current.config);
    check_job(key, config, graph.is_some(), saved)?;
    let nodes = graph.as_ref().map(|graph| graph.nodes().to_vec());
    let after = yaml::of_definition(config.clone(), nodes.clone());
    if current.is_some_and(|current| api.as_yaml(current, current.config.clone()) == after) {
        return Ok(None);
    }
    check_timing(config, saved, calendars, now)?;
    let before = current.map(|current| api.as_yaml(current, masked_beside(&current.config, config)));
    let (kind, name) = Kind::of(key);
    Ok(Some(change(kind.into(), name, before, &yaml::of_definition(config.masked(), nodes))))
}

fn change(subject: Subject, name: &str, before: Option<Yaml>, after: &Yaml) -> Change {
    let is_new = before.is_none();
    let difference = line_difference(&before.map(|before| before.to_string()).unwrap_or_default(), &after.to_string());
    Change { subject, app: None, name: name.to_owned(), is_new, difference }
}
