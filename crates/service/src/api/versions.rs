//! A job's or a workflow's versions. They outlive its deletion, so restoring one also undoes that.

use std::sync::Arc;

use fanfold_engine::JobVersion;
use fanfold_model::{
    Author, Comparison, Enabled, Kind, Millis, Page, Problem, Role, Save, Version, VersionQuery, WorkflowConfig,
    page_size, text, time_of,
};

use super::bad_cursor;
use crate::{Api, Result, blocking, line_difference, views::definition::masked_beside};

const RESTORED: &str = "restored_version";

impl Api {
    /// Newest first.
    pub async fn versions(&self, kind: Kind, app: &str, name: &str, query: &VersionQuery) -> Result<Page<Version>> {
        let (store, app, key, limit) =
            (&self.shared.store, self.app(app)?.id(), kind.key(name)?, page_size(query.limit)?);
        let total = store.version_heads(app, &key, u32::MAX, 1).await?.pop().ok_or_else(|| kind.missing(name))?.number;
        let newest = query.cursor.as_deref().map_or(Ok(total), str::parse).map_err(|_| bad_cursor())?;
        let heads = store.version_heads(app, &key, newest, limit).await?;
        let next = heads.last().filter(|last| last.number > 1).map(|last| (last.number - 1).to_string());
        let items = heads.into_iter().map(|head| view(head.number, head.created_at, head.author)).collect();
        Ok(Page { items, total: Some(total.into()), next, ..Page::default() })
    }

    /// `against` is by default the version before.
    pub async fn compare_versions(
        &self,
        kind: Kind,
        app: &str,
        name: &str,
        number: u32,
        against: Option<u32>,
    ) -> Result<Comparison> {
        let new = self.version(kind, app, name, number).await?;
        let against = against.unwrap_or(new.number - 1);
        let old = if against == 0 { None } else { Some(self.version(kind, app, name, against).await?) };
        let api = self.clone();
        blocking(move || {
            let definition = api.as_yaml(&new, new.config.masked()).to_string();
            let old_text =
                old.as_ref().map(|old| api.as_yaml(old, masked_beside(&old.config, &new.config)).to_string());
            let difference = line_difference(&old_text.unwrap_or_default(), &definition);
            Comparison { saved: view(new.number, new.created_at, new.author.clone()), definition, against, difference }
        })
        .await
    }

    /// Saves an earlier version again, as the newest. The job stays enabled or disabled, as it is now.
    pub async fn restore_version(&self, kind: Kind, app: &str, name: &str, number: u32, save: Save) -> Result<Version> {
        self.expect_role(Role::Developer, app)?;
        let old = self.version(kind, app, name, number).await?;
        let (api, config) = (self.noting(RESTORED, number), old.config.clone());
        let saved = match &old.graph {
            None => api.save_job(app, name, config, save, Enabled::AsStored).await?.version,
            Some(graph) => {
                let config = WorkflowConfig::join(config, graph.nodes().to_vec());
                api.save_workflow(app, name, config, save, Enabled::AsStored).await?.version
            }
        };
        let saved = self.version(kind, app, name, saved).await?;
        Ok(view(saved.number, saved.created_at, saved.author.clone()))
    }

    async fn version(&self, kind: Kind, app: &str, name: &str, number: u32) -> Result<Arc<JobVersion>> {
        let store = &self.shared.store;
        let head = store.version_heads(self.app(app)?.id(), &kind.key(name)?, number, 1).await?.pop();
        let missing = || Problem::not_found(text!("“{name}” has no version {number}", "“{name}”没有版本 {number}"));
        Ok(store.version(head.filter(|head| head.number == number).ok_or_else(missing)?.id).await?)
    }
}

fn view(version: u32, created_at: Millis, author: Author) -> Version {
    Version {
        version,
        saved_at: time_of(created_at),
        restored_version: author.details.get(RESTORED).and_then(|number| number.parse().ok()),
        actor: author.name,
        actor_kind: author.kind,
        reason: author.reason,
    }
}
