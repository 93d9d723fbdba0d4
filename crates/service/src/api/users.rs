//! Users, whom the installation's admins keep.

use std::collections::BTreeMap;

use fanfold_model::{AuditAction, Deed, Grant, NewUser, Problem, Subject, User, UserChange, text, time_of, user_name};
use fanfold_store::StoredUser;

use super::rights::forbidden;
use crate::{Api, Result};

impl Api {
    /// By name.
    pub async fn users(&self) -> Result<Vec<User>> {
        self.require_installation_admin()?;
        let mut grants = BTreeMap::<_, Vec<_>>::new();
        for (user, grant) in self.shared.store.grants(None, None).await? {
            grants.entry(user).or_default().push(grant);
        }
        let users = self.shared.store.users().await?.into_iter();
        Ok(users.map(|user| view(grants.remove(&user.name).unwrap_or_default(), user)).collect())
    }

    pub async fn user_named(&self, name: &str) -> Result<User> {
        self.require_installation_admin()?;
        let user = self.stored_user(name).await?;
        let grants = self.shared.store.grants(Some(&user.name), None).await?;
        Ok(view(grants.into_iter().map(|(_, grant)| grant).collect(), user))
    }

    pub async fn create_user(&self, new: NewUser) -> Result<User> {
        self.require_installation_admin()?;
        self.refuse_token_if(new.admin || new.password.is_some())?;
        let user = StoredUser::new(user_name(&new.name)?, self.shared.clock.now());
        let user = StoredUser { password_hash: self.hash_if_given(new.password).await?, is_admin: new.admin, ..user };
        self.change_catalogue(move |api| async move {
            let name = &user.name;
            if api.shared.store.user(name).await?.is_some() {
                let text = text!("there is already a user “{name}”", "用户“{name}”已存在");
                return Err(Problem::conflict(text).at("name"));
            }
            let deed = Deed::new(AuditAction::Create, Subject::User, name).with("admin", user.is_admin);
            api.shared.store.save_user(&user, vec![api.installation_entry(deed)]).await?;
            Ok(view(Vec::new(), user))
        })
        .await
    }

    pub async fn change_user(&self, name: &str, change: UserChange) -> Result<User> {
        self.require_installation_admin()?;
        self.refuse_token_if(change.admin == Some(true) || change.password.is_some())?;
        let (name, hash) = (name.to_owned(), self.hash_if_given(change.password).await?);
        self.change_catalogue(move |api| async move {
            let store = &api.shared.store;
            let before = api.stored_user(&name).await?;
            let user = StoredUser {
                is_admin: change.admin.unwrap_or(before.is_admin),
                disabled: change.disabled.unwrap_or(before.disabled),
                password_hash: hash.or_else(|| before.password_hash.clone()),
                ..before.clone()
            };
            if user.disabled || !user.is_admin {
                api.expect_another_admin(&before).await?;
            }
            let entries = Vec::from_iter(deeds(&before, &user).into_iter().map(|deed| api.installation_entry(deed)));
            store.save_user(&user, entries).await?;
            if user.password_hash != before.password_hash {
                store.close_sessions(&user.name, api.caller.session()).await?;
            }
            api.user_named(&name).await
        })
        .await
    }

    /// With their roles, sessions and tokens.
    pub async fn delete_user(&self, name: &str) -> Result<()> {
        self.require_installation_admin()?;
        let name = name.to_owned();
        self.change_catalogue(move |api| async move {
            let user = api.stored_user(&name).await?;
            api.expect_another_admin(&user).await?;
            let entry = api.installation_entry(Deed::new(AuditAction::Delete, Subject::User, &user.name));
            Ok(api.shared.store.delete_user(&user.name, entry).await?)
        })
        .await
    }

    pub(super) async fn stored_user(&self, typed: &str) -> Result<StoredUser> {
        let name = typed.trim().to_lowercase();
        let found = self.shared.store.user(&name).await?;
        found.ok_or_else(|| Problem::not_found(text!("there is no user “{name}”", "用户“{name}”不存在")))
    }

    /// Or a token that leaks could leave itself a way in that outlives it.
    fn refuse_token_if(&self, opens_a_way_in: bool) -> Result<()> {
        if !opens_a_way_in || self.caller.token().is_none() {
            return Ok(());
        }
        Err(forbidden(text!(
            "an API token cannot set a password or make an admin. Do that in the console",
            "API 令牌不能设置密码或指定系统管理员，请在控制台中操作"
        )))
    }

    async fn expect_another_admin(&self, leaving: &StoredUser) -> Result<()> {
        let name = &leaving.name;
        if !leaving.is_admin || self.shared.store.has_admin_besides(name).await? {
            return Ok(());
        }
        Err(Problem::conflict(text!(
            "“{name}” is the last admin of the installation. Make another one first",
            "“{name}”是最后一位系统管理员，请先指定另一位"
        )))
    }

    async fn hash_if_given(&self, password: Option<String>) -> Result<Option<String>> {
        let Some(password) = password else { return Ok(None) };
        self.shared.hash_new_password("password", &password).await.map(Some)
    }
}

fn deeds(before: &StoredUser, after: &StoredUser) -> Vec<Deed> {
    let deed = |action| Deed::new(action, Subject::User, &after.name);
    let changes = [
        (before.is_admin != after.is_admin, deed(AuditAction::Change).with("admin", after.is_admin)),
        (
            before.disabled != after.disabled,
            deed(if after.disabled { AuditAction::Disable } else { AuditAction::Enable }),
        ),
        (before.password_hash != after.password_hash, deed(AuditAction::ChangePassword)),
    ];
    changes.into_iter().filter_map(|(changed, deed)| changed.then_some(deed)).collect()
}

fn view(grants: Vec<Grant>, user: StoredUser) -> User {
    User {
        name: user.name,
        admin: user.is_admin,
        disabled: user.disabled,
        has_password: user.password_hash.is_some(),
        issuer: user.issuer,
        created_at: time_of(user.created_at),
        grants,
    }
}
