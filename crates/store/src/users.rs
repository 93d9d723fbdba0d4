//! Users and their roles.

use fanfold_model::{Grant, Millis};
use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, ExprTrait, Iterable, PaginatorTrait, QueryFilter, QueryOrder,
};

pub use crate::entities::user::Model as StoredUser;
use crate::{
    NewEntry, Result, Store,
    audit::{commit_audited, commit_with_entries},
    entities::{grant, session, token, user},
    error::OrDamaged,
    rows::without_nul,
    upsert::upsert,
};

impl StoredUser {
    /// One who has no way to sign in yet, and no role.
    pub fn new(name: String, created_at: Millis) -> Self {
        Self { name, password_hash: None, is_admin: false, disabled: false, issuer: None, subject: None, created_at }
    }
}

/// A key cannot hold null, so the whole namespace is stored as the application with no name.
pub(crate) fn read_grant(namespace: String, app: String, role: &str) -> Result<Grant> {
    let role = role.parse().ok().or_damaged("role", 0)?;
    Ok(Grant { namespace, app: Some(app).filter(|app| !app.is_empty()), role })
}

/// Whoever changes a user or grants a role holds the catalogue's lock alone, in a task that no client can cancel.
impl Store {
    pub async fn user(&self, name: &str) -> Result<Option<StoredUser>> {
        Ok(user::Entity::find_by_id(without_nul(name)).one(&self.readers).await?)
    }

    pub async fn user_with_identity(&self, issuer: &str, subject: &str) -> Result<Option<StoredUser>> {
        let identity = user::Column::Issuer.eq(without_nul(issuer)).and(user::Column::Subject.eq(without_nul(subject)));
        Ok(user::Entity::find().filter(identity).one(&self.readers).await?)
    }

    /// By name.
    pub async fn users(&self) -> Result<Vec<StoredUser>> {
        Ok(user::Entity::find().order_by_asc(user::Column::Name).all(&self.readers).await?)
    }

    pub async fn count_users(&self) -> Result<u64> {
        Ok(user::Entity::find().count(&self.readers).await?)
    }

    /// Whether the installation has an enabled admin besides this user.
    pub async fn has_admin_besides(&self, name: &str) -> Result<bool> {
        let admins = user::Column::IsAdmin.eq(true).and(user::Column::Disabled.eq(false));
        Ok(user::Entity::find().filter(admins.and(user::Column::Name.ne(name))).one(&self.readers).await?.is_some())
    }

    /// Creates or replaces a user. A disabled one loses every session and token.
    pub async fn save_user(&self, user: &StoredUser, entries: Vec<NewEntry>) -> Result<()> {
        let before = self.user(&user.name).await?;
        let transaction = self.begin_audited().await?;
        // A sign-in that was under way may have left a session of a deleted or disabled user behind.
        if user.disabled || before.is_none_or(|before| before.disabled) {
            end_credentials(&transaction, &user.name).await?;
        }
        upsert(&transaction, vec![user.clone()], &Vec::from_iter(user::Column::iter().skip(1))).await?;
        commit_with_entries(transaction, entries).await
    }

    /// With their roles, sessions and tokens.
    pub async fn delete_user(&self, name: &str, entry: NewEntry) -> Result<()> {
        let transaction = self.begin_audited().await?;
        end_credentials(&transaction, name).await?;
        grant::Entity::delete_many().filter(grant::Column::UserName.eq(name)).exec(&transaction).await?;
        user::Entity::delete_by_id(name).exec(&transaction).await?;
        commit_audited(transaction, entry).await
    }

    /// Each with its user's name, by user, namespace and application.
    pub async fn grants(&self, user: Option<&str>, namespace: Option<&str>) -> Result<Vec<(String, Grant)>> {
        let filter = sea_orm::Condition::all()
            .add_option(user.map(|user| grant::Column::UserName.eq(user)))
            .add_option(namespace.map(|namespace| grant::Column::Namespace.eq(namespace)));
        let in_order = [grant::Column::UserName, grant::Column::Namespace, grant::Column::App];
        let found = in_order.into_iter().fold(grant::Entity::find().filter(filter), QueryOrder::order_by_asc);
        let read = |row: grant::Model| Ok((row.user_name, read_grant(row.namespace, row.app, &row.role)?));
        found.all(&self.readers).await?.into_iter().map(read).collect()
    }

    /// Replaces the role that the user had in the same place.
    pub async fn grant(&self, user: &str, grant: &Grant, entry: NewEntry) -> Result<()> {
        let row = grant::Model {
            user_name: user.to_owned(),
            namespace: grant.namespace.clone(),
            app: grant.app.clone().unwrap_or_default(),
            role: grant.role.to_string(),
        };
        let transaction = self.begin_audited().await?;
        upsert(&transaction, vec![row], &[grant::Column::Role]).await?;
        commit_audited(transaction, entry).await
    }

    /// In the namespace of `entry`. Returns whether the user had a role there.
    pub async fn withdraw_grant(&self, user: &str, app: Option<&str>, entry: NewEntry) -> Result<bool> {
        let key = (without_nul(user), entry.namespace.clone(), app.unwrap_or_default().to_owned());
        let transaction = self.begin_audited().await?;
        let had_role = grant::Entity::delete_by_id(key).exec(&transaction).await?.rows_affected > 0;
        commit_with_entries(transaction, Vec::from_iter(had_role.then_some(entry))).await?;
        Ok(had_role)
    }
}

async fn end_credentials(db: &impl ConnectionTrait, user: &str) -> Result<()> {
    session::Entity::delete_many().filter(session::Column::UserName.eq(user)).exec(db).await?;
    token::Entity::delete_many().filter(token::Column::UserName.eq(user)).exec(db).await?;
    Ok(())
}
