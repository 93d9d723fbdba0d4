//! Namespaces, and the roles that users have in them.

use std::collections::BTreeSet;

use fanfold_model::{
    AppId, AuditAction, DEFAULT_NAMESPACE, Deed, Grant, Member, Namespace, Problem, Role, Subject, check_name, text,
};

use super::rights::no_such_namespace;
use crate::{Api, Result, Shared, to_the_end};

impl Shared {
    pub(crate) async fn has_namespace(&self, name: &str) -> Result<bool> {
        let has_application = || self.apps.all().iter().any(|app| app.namespace() == name);
        Ok(name == DEFAULT_NAMESPACE || has_application() || self.store.has_namespace(name).await?)
    }
}

impl Api {
    /// Those in which the caller has a role: `default`, then the others by name.
    pub async fn namespaces(&self) -> Result<Vec<Namespace>> {
        let mut names = BTreeSet::from_iter(self.rights().grants.iter().map(|grant| grant.namespace.clone()));
        if self.rights().everywhere.is_some() {
            names.extend(self.shared.store.namespaces().await?.into_iter().chain([DEFAULT_NAMESPACE.to_owned()]));
        }
        let default = names.take(DEFAULT_NAMESPACE);
        Ok(default.into_iter().chain(names).filter_map(|name| self.namespace_view(name)).collect())
    }

    fn namespace_view(&self, name: String) -> Option<Namespace> {
        let inside = Self { namespace: name.as_str().into(), ..self.clone() };
        Some(Namespace {
            applications: inside.apps().len() as u32,
            role: self.rights().role_somewhere_in(&name)?,
            name,
        })
    }

    pub async fn create_namespace(&self, name: &str) -> Result<Namespace> {
        self.require_installation_admin()?;
        check_name(name)?;
        let name = name.to_owned();
        self.change_catalogue(move |api| async move {
            if api.shared.has_namespace(&name).await? {
                let text = text!("there is already a namespace “{name}”", "命名空间“{name}”已存在");
                return Err(Problem::conflict(text).at("name"));
            }
            let entry = api.installation_entry(Deed::new(AuditAction::Create, Subject::Namespace, &name));
            api.shared.store.create_namespace(&name, entry).await?;
            Ok(Namespace { name, applications: 0, role: Role::Admin })
        })
        .await
    }

    /// One that holds no application. Its roles, tokens, calendars and channels go with it.
    pub async fn delete_namespace(&self, name: &str) -> Result<()> {
        self.require_installation_admin()?;
        let name = name.to_owned();
        self.change_catalogue(move |api| async move {
            api.shared.learn_applications().await?;
            if name == DEFAULT_NAMESPACE {
                return Err(Problem::conflict(text!(
                    "the namespace “default” always exists",
                    "不能删除命名空间“default”"
                )));
            }
            if !api.clone().in_namespace(&name).await?.apps().is_empty() {
                return Err(Problem::conflict(text!(
                    "the namespace “{name}” holds applications",
                    "命名空间“{name}”中还有应用"
                )));
            }
            let entry = api.installation_entry(Deed::new(AuditAction::Delete, Subject::Namespace, &name));
            Ok(api.shared.store.delete_namespace(&name, entry).await?)
        })
        .await
    }

    /// Under the catalogue's lock, says whether the namespace has been deleted since the call began.
    pub(crate) async fn expect_namespace(&self) -> Result<()> {
        if self.shared.has_namespace(&self.namespace).await? { Ok(()) } else { Err(no_such_namespace(&self.namespace)) }
    }

    /// The roles in this namespace that the caller may hand out, by user.
    pub async fn members(&self) -> Result<Vec<Member>> {
        self.require_somewhere(Role::Admin)?;
        let grants = self.shared.store.grants(None, Some(&self.namespace)).await?.into_iter();
        let own = grants.filter(|(_, grant)| self.require_admin_of(grant.app.as_deref()).is_ok());
        Ok(own.map(|(user, Grant { app, role, .. })| Member { user, app, role }).collect())
    }

    /// Gives a user a role in an application, or with `None` in the whole namespace, in place of the one they had there.
    pub async fn grant_role(&self, user: &str, app: Option<&str>, role: Role) -> Result<Member> {
        let app_id = self.require_admin_of(app)?;
        let user = user.to_owned();
        let grant = Grant { namespace: self.namespace.to_string(), app: app.map(str::to_owned), role };
        self.change_catalogue(move |api| async move {
            api.expect_namespace().await?;
            let user = api.stored_user(&user).await.map_err(|problem| problem.at("user"))?.name;
            let deed = Deed { app: app_id, ..Deed::new(AuditAction::Grant, Subject::User, &user).with("role", role) };
            api.shared.store.grant(&user, &grant, api.entry(deed)).await?;
            Ok(Member { user, app: grant.app, role })
        })
        .await
    }

    pub async fn withdraw_role(&self, user: &str, app: Option<&str>) -> Result<()> {
        let app_id = self.require_admin_of(app)?;
        let (api, user, app) = (self.clone(), user.trim().to_lowercase(), app.map(str::to_owned));
        to_the_end(async move {
            let entry = api.entry(Deed { app: app_id, ..Deed::new(AuditAction::Revoke, Subject::User, &user) });
            if !api.shared.store.withdraw_grant(&user, app.as_deref(), entry).await? {
                return Err(Problem::not_found(text!("“{user}” has no role here", "“{user}”在此处没有角色")));
            }
            api.shared.watchers.tell(&[]);
            Ok(())
        })
        .await
    }

    /// Gives the application's id, if there is one.
    fn require_admin_of(&self, app: Option<&str>) -> Result<Option<AppId>> {
        match app {
            Some(app) => self.app_for(Role::Admin, app).map(|app| Some(app.id())),
            None => self.require_in_namespace(Role::Admin).map(|()| None),
        }
    }
}
