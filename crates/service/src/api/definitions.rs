//! What jobs and workflows have in common: listing, saving, enabling and deleting.

use std::sync::Arc;

use fanfold_model::{
    AppId, Enabled, Graph, JobConfig, JobQuery, Json, Kind, Page, Role, Save, Saved, app_of, check_name, limits,
    page_size, time_of,
};
use fanfold_store::JobFilter;

use super::bad_cursor;
use crate::{
    Api, Result,
    operations::Definition,
    to_the_end,
    workflows::{Catalogue, Target},
};

impl Api {
    /// By application and name.
    pub(crate) async fn definitions(&self, kind: Kind, query: &JobQuery) -> Result<Page<Definition>> {
        let mut page = self.definitions_without_last_runs(kind, query).await?;
        for definition in std::mem::take(&mut page.items) {
            page.items.push(self.with_last_run(definition).await?);
        }
        Ok(page)
    }

    pub(crate) async fn definitions_without_last_runs(&self, kind: Kind, query: &JobQuery) -> Result<Page<Definition>> {
        let (store, limit) = (&self.shared.store, page_size(query.limit)?);
        let name_part = query.q.as_deref().map(|part| part.trim().to_owned());
        let filter = JobFilter { apps: self.app_ids(query.app.as_deref())?, kind, name_part, name: query.name.clone() };
        let cursor = query.cursor.as_deref().map(|cursor| {
            cursor.split_once('-').and_then(|(app, key)| Some((app.parse().ok()?, key))).ok_or_else(bad_cursor)
        });
        let mut keys = store.job_names(&filter, cursor.transpose()?, limit + 1).await?;
        let key_cursor = |app: AppId, key: &str| format!("{app}-{key}");
        let mut next = (keys.len() > limit).then(|| key_cursor(keys[limit - 1].0, &keys[limit - 1].1));
        keys.truncate(limit);

        let (mut items, mut bytes) = (Vec::new(), 0);
        // One definition may hold megabytes.
        for keys in keys.chunk_by(|left, right| left.0 == right.0).flat_map(|keys| keys.chunks(50)) {
            let Some(app) = self.shared.apps.get(keys[0].0) else { continue };
            for definition in app.definitions(keys.iter().map(|(_, key)| key.clone()).collect()).await? {
                bytes += Json::of(&definition.version).map_or(0, |json| json.as_str().len());
                items.push(definition);
            }
            if bytes > limits::PAGE_BYTES {
                next = keys.last().map(|(app, key)| key_cursor(*app, key));
                break;
            }
        }
        Ok(Page { items, total: Some(store.count_jobs(&filter).await?), next, ..Page::default() })
    }

    pub(crate) async fn definition(&self, kind: Kind, app: &str, name: &str) -> Result<Definition> {
        let found = self.app(app)?.definitions(vec![kind.key(name)?]).await?.pop();
        self.with_last_run(found.ok_or_else(|| kind.missing(name))?).await
    }

    /// The caller holds the catalogue's lock, if the definition names a calendar or has nodes.
    pub(super) async fn save_definition(
        &self,
        app: &str,
        name: &str,
        config: JobConfig,
        graph: Option<Arc<Graph>>,
        save: Save,
        enabled: Enabled,
    ) -> Result<Definition> {
        let app = self.app_for(Role::Developer, app)?;
        check_name(name)?;
        let kind = if graph.is_some() { Kind::Workflow } else { Kind::Job };
        let saved = app.save(kind.key(name)?, Box::new(config), graph, save, enabled, self.author()).await?;
        self.with_last_run(saved).await
    }

    pub(super) async fn enable_definition(
        &self,
        kind: Kind,
        app: &str,
        name: &str,
        enabled: bool,
    ) -> Result<Definition> {
        let changed = self.app_for(Role::Operator, app)?.enable(kind.key(name)?, enabled, self.author()).await?;
        self.with_last_run(changed).await
    }

    /// Keeps its runs. Refused while a workflow uses it.
    pub async fn delete_definition(&self, kind: Kind, app: &str, name: &str) -> Result<()> {
        let (api, app, key) = (self.clone(), self.app_for(Role::Developer, app)?, kind.key(name)?);
        let target = Target { app: app.name().to_owned(), kind, name: name.to_owned() };
        to_the_end(async move {
            let _catalogue = api.shared.store.lock_catalogue(false).await?;
            Catalogue::read(&api).await?.expect_unused(&target)?;
            let subject = Some((kind, target.name.as_str()));
            api.expect_no_rule(|rule| rule.app == target.app && rule.subject() == subject).await?;
            app.delete(key, api.author()).await
        })
        .await
    }

    async fn with_last_run(&self, mut definition: Definition) -> Result<Definition> {
        let version = &definition.version;
        definition.status.last_run = self.shared.store.last_run(app_of(version.id), &version.job).await?;
        Ok(definition)
    }
}

/// `config` is as much of the definition's as the caller may see.
pub(super) fn shown_with<Config>(definition: Definition, config: Config) -> Saved<Config> {
    let (name, Definition { app, version, status }) = (definition.name(), definition);
    Saved { app, name, version: version.number, updated_at: time_of(version.created_at), config, status }
}
