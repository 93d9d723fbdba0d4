//! What a file holds, with all the checks that need nothing but the file.

use std::{collections::BTreeMap, sync::Arc};

use fanfold_model::{
    AlertRule, Calendar, Enabled, Graph, JobConfig, Kind, Problem, ProblemKind, Text, WorkflowConfig, check_name,
    limits, text,
};

use super::{ALERT_RULES, APPLICATIONS, CALENDARS, JOBS, WORKFLOWS};
use crate::{
    Result, nearest,
    workflows::check_conditions,
    yaml::{self, Yaml, on_line},
};

/// A top-level key that only holds anchors.
const SPARE_PREFIX: &str = "x-";

pub struct Item<T> {
    pub value: T,
    source: Yaml,
}

impl<T> Item<T> {
    pub fn enabled(&self) -> Enabled {
        Enabled::given(self.source.has("enabled"))
    }

    /// Gives `problem` its line, if the file is at fault.
    pub fn blame(&self, problem: Problem) -> Problem {
        match problem.kind {
            ProblemKind::Unavailable | ProblemKind::Internal | ProblemKind::DiskFull => problem,
            _ => self.source.locate(&problem),
        }
    }
}

pub type Definition = (JobConfig, Option<Arc<Graph>>);

pub struct Application {
    pub line: usize,
    pub definitions: BTreeMap<(Kind, String), Item<Definition>>,
}

#[derive(Default)]
pub struct Contents {
    pub calendars: BTreeMap<String, Item<Calendar>>,
    pub applications: BTreeMap<String, Application>,
    pub alert_rules: BTreeMap<String, Item<AlertRule>>,
}

impl Contents {
    pub fn read(file: &[u8]) -> Result<Self> {
        let (documents, mut contents) = (yaml::parse(file)?, Self::default());
        if documents.is_empty() {
            return Err(Problem::invalid(text!("the file is empty", "文件是空的")));
        }
        for document in &documents {
            for (key, section) in entries(document)?.iter().filter(|(key, _)| !key.starts_with(SPARE_PREFIX)) {
                contents.read_section(key, section)?;
            }
        }
        let (count, limit) = (contents.len(), limits::FILE_THINGS);
        if count > limit {
            let text = text!(
                "the file holds {count} things, and the limit is {limit}",
                "文件包含 {count} 项，超过上限 {limit}"
            );
            return Err(Problem::new(ProblemKind::TooLarge, text));
        }
        Ok(contents)
    }

    pub fn len(&self) -> usize {
        let definitions = self.applications.values().map(|app| app.definitions.len());
        self.calendars.len() + self.alert_rules.len() + definitions.sum::<usize>()
    }

    fn read_section(&mut self, key: &str, section: &Yaml) -> Result<()> {
        match key {
            CALENDARS => add_each(&mut self.calendars, section, str::to_owned, calendar),
            ALERT_RULES => add_each(&mut self.alert_rules, section, str::to_owned, Yaml::read),
            APPLICATIONS => entries(section)?.iter().try_for_each(|(name, app)| self.read_application(name, app)),
            _ => Err(unknown_key(key, section, &[APPLICATIONS, CALENDARS, ALERT_RULES])),
        }
    }

    fn read_application(&mut self, name: &str, source: &Yaml) -> Result<()> {
        let new = || Application { line: source.line, definitions: BTreeMap::new() };
        let definitions = &mut self.applications.entry(name.to_owned()).or_insert_with(new).definitions;
        entries(source)?.iter().try_for_each(|(key, section)| match key.as_str() {
            JOBS => add_each(definitions, section, |name| (Kind::Job, name.to_owned()), job),
            WORKFLOWS => add_each(definitions, section, |name| (Kind::Workflow, name.to_owned()), workflow),
            _ => Err(unknown_key(key, section, &[JOBS, WORKFLOWS])),
        })
    }
}

fn entries(yaml: &Yaml) -> Result<&[(String, Yaml)]> {
    yaml.entries().map_err(|problem| yaml.locate(&problem))
}

fn add_each<Key: Ord, T>(
    items: &mut BTreeMap<Key, Item<T>>,
    section: &Yaml,
    key: impl Fn(&str) -> Key,
    read: impl Fn(&Yaml) -> Result<T>,
) -> Result<()> {
    for (name, source) in entries(section)? {
        check_name(name).map_err(|problem| on_line(source.line, &problem))?;
        let value = read(source).map_err(|problem| source.locate(&problem))?;
        if let Some(earlier) = items.insert(key(name), Item { value, source: source.clone() }) {
            return Err(yaml::given_twice(name, earlier.source.line, source.line));
        }
    }
    Ok(())
}

fn calendar(source: &Yaml) -> Result<Calendar> {
    let calendar: Calendar = source.read()?;
    calendar.check().map(|()| calendar)
}

fn job(source: &Yaml) -> Result<Definition> {
    let config: JobConfig = source.read()?;
    Ok((JobConfig { handler: config.handler.trim().to_owned(), ..config }, None))
}

fn workflow(source: &Yaml) -> Result<Definition> {
    let (config, nodes) = source.read::<WorkflowConfig>()?.split();
    let graph = Graph::new(nodes)?;
    check_conditions(&graph).map(|()| (config, Some(Arc::new(graph))))
}

fn unknown_key(key: &str, source: &Yaml, known: &[&str]) -> Problem {
    let Text { en, zh } = did_you_mean(key, known.iter().copied());
    let known = known.join(", ");
    let text = text!("“{key}” is not one of: {known}{en}", "“{key}”不在可选值中：{known}{zh}");
    on_line(source.line, &Problem::invalid(text))
}

/// A sentence to follow another, or nothing.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Text {
    nearest(typed, known).map(|meant| text!(". Did you mean “{meant}”?", "。是不是“{meant}”？")).unwrap_or_default()
}
