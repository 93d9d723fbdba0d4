//! API tokens. A token acts for its maker, with no more than its own role and scope allow.

use fanfold_model::{
    AuditAction, Deed, IssuedToken, NewToken, Problem, Subject, Token, check_name, limits, text, time_of,
};

use super::rights::forbidden;
use crate::{Api, Result, secrets, to_the_end};

impl Api {
    /// Those that the caller may revoke, newest first.
    pub async fn tokens(&self) -> Result<Vec<Token>> {
        let only_of = (!self.rights().is_installation_admin()).then(|| self.user());
        let mut tokens = self.shared.store.tokens(only_of).await?;
        tokens.retain(|token| self.may_revoke(token));
        Ok(tokens)
    }

    pub async fn create_token(&self, new: NewToken) -> Result<IssuedToken> {
        // Or a token that leaks could outlive its expiry and its revocation.
        if self.caller.token().is_some() {
            return Err(forbidden(text!(
                "an API token cannot make another. Make it in the console",
                "API 令牌不能创建其他令牌，请在控制台中创建"
            )));
        }
        check_name(&new.name)?;
        self.require_all_of(&new).await?;
        let (now, life) = (self.shared.clock.now(), new.life()?);
        let about = Token {
            id: secrets::random("", 8)?,
            name: new.name,
            user: self.user().to_owned(),
            role: new.role,
            namespace: new.namespace,
            app: new.app,
            created_at: time_of(now),
            expires_at: time_of(now + life.millis()),
            last_used_at: None,
        };
        let (token, limit) = (secrets::random("fft_", 24)?, limits::TOKENS_PER_USER);
        self.change_catalogue(move |api| async move {
            // `FANFOLD_ADMIN_TOKEN` outlives the user `admin`, whose tokens it makes.
            api.stored_user(api.user()).await?;
            if api.shared.store.tokens(Some(api.user())).await?.len() >= limit {
                return Err(Problem::conflict(text!(
                    "a user may have {limit} tokens. Revoke one first",
                    "每个用户最多可有 {limit} 个令牌，请先吊销一个"
                )));
            }
            let entry = api.installation_entry(deed(AuditAction::Create, &about));
            api.shared.store.create_token(secrets::digest(&token), &about, entry).await?;
            Ok(IssuedToken { token, about })
        })
        .await
    }

    pub async fn revoke_token(&self, id: &str) -> Result<()> {
        let token = self.shared.store.token(id).await?.filter(|token| self.may_revoke(token));
        let token = token.ok_or_else(|| Problem::not_found(text!("there is no token {id}", "令牌 {id} 不存在")))?;
        let api = self.clone();
        to_the_end(async move {
            api.shared.store.delete_token(&token.id, api.installation_entry(deed(AuditAction::Revoke, &token))).await?;
            api.shared.watchers.tell(&[]);
            Ok(())
        })
        .await
    }

    /// A token knows nothing of its maker's other tokens.
    fn may_revoke(&self, token: &Token) -> bool {
        self.rights().is_installation_admin()
            || self.caller.token().map_or(token.user == self.user(), |own| own.id == token.id)
    }

    /// Refuses a token that would promise more than the caller has.
    async fn require_all_of(&self, new: &NewToken) -> Result<()> {
        let role = new.role;
        let Some(namespace) = &new.namespace else {
            if new.app.is_some() {
                return Err(Problem::invalid(text!("is needed with app", "指定应用时必须填写")).at("namespace"));
            }
            let title = role.title().zh;
            let refusal = forbidden(text!("you have the role {role} nowhere", "你在任何地方都没有{title}角色"));
            return if self.rights().role_somewhere() >= Some(role) { Ok(()) } else { Err(refusal.at("role")) };
        };
        let inside = self.clone().in_namespace(namespace).await.map_err(|problem| problem.at("namespace"))?;
        match &new.app {
            Some(app) => inside.require(role, &*inside.app(app).map_err(|problem| problem.at("app"))?),
            None => inside.require_somewhere(role),
        }
        .map_err(|problem| problem.at("role"))
    }
}

fn deed(action: AuditAction, token: &Token) -> Deed {
    Deed::new(action, Subject::Token, &token.name)
        .with("user", &token.user)
        .with("role", token.role)
        .with_some("namespace", token.namespace.as_ref())
        .with_some("app", token.app.as_ref())
}
