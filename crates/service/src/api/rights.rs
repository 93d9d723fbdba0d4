//! The checks of rights. What a caller may not see answers as if it did not exist, and what they see but may not
//! change is forbidden.

use std::sync::Arc;

use fanfold_model::{AppId, DEFAULT_NAMESPACE, Problem, ProblemKind, Rights, Role, RunId, Text, no_such_run, text};

use crate::{
    Api, Result,
    apps::{App, no_such_application},
};

impl Api {
    pub fn rights(&self) -> &Rights {
        &self.caller.rights
    }

    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// Anyone may stand in `default`, where one without a role finds nothing.
    pub async fn in_namespace(self, namespace: &str) -> Result<Self> {
        let rights = self.rights();
        // A role in a namespace goes with it, so that only an admin's call may cost a read.
        let is_known = namespace == DEFAULT_NAMESPACE
            || rights.grants.iter().any(|grant| grant.namespace == namespace)
            || (rights.everywhere.is_some() && self.shared.has_namespace(namespace).await?);
        if is_known { Ok(Self { namespace: namespace.into(), ..self }) } else { Err(no_such_namespace(namespace)) }
    }

    /// Whether the caller has `role` in this namespace's application of that name.
    pub fn may(&self, role: Role, app: &str) -> bool {
        self.rights().role(&self.namespace, Some(app)) >= Some(role)
    }

    pub fn may_in_namespace(&self, role: Role) -> bool {
        self.rights().role(&self.namespace, None) >= Some(role)
    }

    /// Whether the caller has `role` in the namespace or in any of its applications.
    pub fn may_somewhere(&self, role: Role) -> bool {
        self.rights().role_somewhere_in(&self.namespace) >= Some(role)
    }

    pub(crate) fn require(&self, role: Role, app: &App) -> Result<()> {
        let name = app.name();
        if !self.sees(app) {
            return Err(no_such_application(name));
        }
        if self.may(role, name) {
            Ok(())
        } else {
            Err(needs(role, text!("the application “{name}”", "应用“{name}”")))
        }
    }

    /// For a form that would be refused once it is filled in.
    pub fn expect_role(&self, role: Role, app: &str) -> Result<()> {
        self.app_for(role, app).map(drop)
    }

    pub(crate) fn require_in_namespace(&self, role: Role) -> Result<()> {
        if self.may_in_namespace(role) { Ok(()) } else { Err(self.needs_in_namespace(role)) }
    }

    /// For what the applications of a namespace share.
    pub fn require_somewhere(&self, role: Role) -> Result<()> {
        if self.may_somewhere(role) { Ok(()) } else { Err(self.needs_in_namespace(role)) }
    }

    pub(crate) fn require_installation_admin(&self) -> Result<()> {
        if self.rights().is_installation_admin() {
            return Ok(());
        }
        Err(forbidden(text!("only an admin of the installation may do this", "只有系统管理员才能执行此操作")))
    }

    fn needs_in_namespace(&self, role: Role) -> Problem {
        let name = &self.namespace;
        needs(role, text!("the namespace “{name}”", "命名空间“{name}”"))
    }

    fn sees(&self, app: &App) -> bool {
        app.namespace() == self.namespace() && self.may(Role::Viewer, app.name())
    }

    /// The applications that the caller can see, oldest first.
    pub(crate) fn apps(&self) -> Vec<Arc<App>> {
        let mut apps = self.shared.apps.all();
        apps.retain(|app| self.sees(app));
        apps
    }

    /// Those in which the caller has `role`, in order.
    pub fn application_names(&self, role: Role) -> Vec<String> {
        let mut names = Vec::from_iter(self.apps().iter().map(|app| app.name().to_owned()));
        names.retain(|name| self.may(role, name));
        names.sort();
        names
    }

    /// For reading. A change begins with [`Self::app_for`] or [`Self::require`].
    pub(crate) fn app(&self, name: &str) -> Result<Arc<App>> {
        self.app_for(Role::Viewer, name)
    }

    /// The application, if the caller has `role` in it.
    pub(crate) fn app_for(&self, role: Role, name: &str) -> Result<Arc<App>> {
        let app = self.shared.apps.find(&self.namespace, name)?;
        self.require(role, &app).map(|()| app)
    }

    /// The application that a list's `app` filter names, or all of them.
    pub(crate) fn app_ids(&self, name: Option<&str>) -> Result<Vec<AppId>> {
        let apps = match name {
            Some(name) => vec![self.app(name)?],
            None => self.apps(),
        };
        Ok(apps.iter().map(|app| app.id()).collect())
    }

    pub(crate) fn app_of(&self, run: RunId) -> Result<Arc<App>> {
        self.shared.apps.get(run.app()).filter(|app| self.sees(app)).ok_or_else(|| no_such_run(run))
    }

    /// The namespace of a run that the caller can see there, which need not be this one.
    pub fn namespace_of(&self, run: RunId) -> Option<String> {
        let app = self.shared.apps.get(run.app())?;
        self.rights().role(app.namespace(), Some(app.name())).map(|_| app.namespace().to_owned())
    }
}

pub(crate) fn forbidden(text: Text) -> Problem {
    Problem::new(ProblemKind::Forbidden, text)
}

fn needs(role: Role, Text { en, zh }: Text) -> Problem {
    let title = role.title().zh;
    forbidden(text!("this needs the role {role} in {en}", "此操作需要{zh}的{title}角色"))
}

pub(super) fn no_such_namespace(name: &str) -> Problem {
    Problem::not_found(text!("there is no namespace “{name}”", "命名空间“{name}”不存在"))
}
