use fanfold_model::{
    AppId, AppRef, Application, AuditAction, Deed, IssuedKey, Problem, Role, Subject, Worker, check_name, check_range,
    text,
};
use fanfold_store::StoredApp;

use super::worker_keys::new_key;
use crate::{Api, Result, cluster::Notice, secrets};

impl Api {
    /// By name.
    pub async fn applications(&self) -> Result<Vec<Application>> {
        let mut apps = self.apps();
        apps.sort_by(|left, right| left.name().cmp(right.name()));
        futures::future::try_join_all(apps.iter().map(|app| app.view())).await
    }

    pub async fn application(&self, app: &str) -> Result<Application> {
        self.app(app)?.view().await
    }

    pub async fn create_application(&self, name: &str) -> Result<IssuedKey> {
        self.require_in_namespace(Role::Developer)?;
        check_name(name)?;
        let path = AppRef { namespace: self.namespace.to_string(), name: name.to_owned() };
        self.change_catalogue(move |api| async move {
            let (shared, name) = (&api.shared, path.name.clone());
            shared.learn_applications().await?;
            api.expect_namespace().await?;
            if shared.apps.find(&path.namespace, &name).is_ok() {
                let text = text!("there is already an application “{name}”", "应用“{name}”已存在");
                return Err(Problem::conflict(text).at("name"));
            }
            let full = || Problem::conflict(text!("there are already 65,535 applications", "应用数量已达上限 65535"));
            let id: AppId = shared.apps.all().last().map_or(0, |app| app.id()).checked_add(1).ok_or_else(full)?;
            let (stored, key) = (StoredApp { id, path, created_at: shared.clock.now() }, new_key(name)?);
            let entry = api.entry(Deed::new(AuditAction::Create, Subject::Application, &key.name).in_app(id));
            shared.store.create_application(&stored, secrets::digest(&key.worker_key), entry).await?;
            shared.learn_applications().await?;
            // So that the caller's next request finds it, whichever server gets that.
            shared.notify(&Notice::NewApplication).await;
            Ok(key)
        })
        .await
    }

    pub async fn limit_application(&self, app: &str, max_runs: Option<u32>) -> Result<Application> {
        let app = self.app_for(Role::Developer, app)?;
        check_range("max_runs", max_runs, 1..=1_000_000)?;
        app.set_max_runs(max_runs, self.author()).await?;
        app.view().await
    }

    pub async fn workers(&self, app: &str) -> Result<Vec<Worker>> {
        self.app(app)?.workers().await
    }

    pub async fn drain_worker(&self, app: &str, worker_id: &str, draining: bool) -> Result<Worker> {
        self.app_for(Role::Operator, app)?.drain(worker_id.to_owned(), draining, self.author()).await
    }
}
