//! Signing in with a password, and changing it.

use std::{net::IpAddr, time::Instant};

use fanfold_model::{
    AuditAction, Deed, Problem, ProblemKind, Span, Subject, check_new_password, check_size, limits, text,
};

use crate::{Api, Result, Service, Shared, api::audit::own_entry, secrets, slowdown::Guesser, to_the_end};

const SESSION_LIFE: Span = Span::hours(7 * 24);

/// What a browser keeps of a sign-in.
pub struct SignedIn {
    pub session: String,
    /// For its next sign-in, which other people's wrong passwords then do not slow down.
    pub mark: String,
}

impl Service {
    /// `mark` is that of the browser's last sign-in, if it has one.
    pub async fn sign_in(&self, user: &str, password: &str, from: IpAddr, mark: &str) -> Result<SignedIn> {
        let user = user.trim().to_lowercase();
        check_size("user", user.len(), 4 * limits::NAME_CHARS)?;
        let wrong = || {
            let text = text!("the user name or the password is wrong", "用户名或密码错误");
            Problem::new(ProblemKind::Unauthenticated, text)
        };
        let own_mark = self.0.password_hash_of(&user).await?.as_deref().map(secrets::browser_mark);
        let is_known = own_mark.is_some_and(|own| secrets::digest(&own) == secrets::digest(mark));
        let guessers = if is_known { vec![Guesser::KnownTo(user.clone())] } else { Guesser::stranger(&user, from) };
        let proven = self.0.hash_proven_by(&user, password, &guessers).await?.ok_or_else(wrong)?;
        let session = self.0.open_session(&user, SESSION_LIFE).await?;
        // A change of the password during the check has ended only the sessions that there were by then.
        if self.0.password_hash_of(&user).await?.as_ref() != Some(&proven) {
            self.sign_out(&session).await?;
            return Err(wrong());
        }
        let deed = Deed::new(AuditAction::SignIn, Subject::User, &user).with("address", from);
        self.0.store.audit(own_entry("", self.0.clock.now(), deed)).await?;
        Ok(SignedIn { session, mark: secrets::browser_mark(&proven) })
    }
}

impl Shared {
    async fn password_hash_of(&self, user: &str) -> Result<Option<String>> {
        Ok(self.store.user(user).await?.filter(|user| !user.disabled).and_then(|user| user.password_hash))
    }

    /// The hash of the user's password, if `password` is that.
    async fn hash_proven_by(&self, user: &str, password: &str, guessers: &[Guesser]) -> Result<Option<String>> {
        check_size("password", password.len(), limits::PASSWORD_BYTES)?;
        self.slowdown.admit(guessers, Instant::now())?;
        let _turn = self.password_checks.acquire().await;
        let hash = self.password_hash_of(user).await?;
        let right = secrets::verify_password(password.to_owned(), hash.clone()).await?;
        if right {
            self.slowdown.forgive(guessers);
        }
        Ok(hash.filter(|_| right))
    }

    pub(crate) async fn hash_new_password(&self, field: &str, password: &str) -> Result<String> {
        check_new_password(field, password)?;
        let _turn = self.password_checks.acquire().await;
        secrets::hash_password(password.to_owned()).await
    }
}

impl Api {
    /// Ends the user's other sessions.
    pub async fn change_password(&self, current: &str, new: &str) -> Result<()> {
        check_new_password("new", new)?;
        let wrong = || Problem::invalid(text!("this is not the current password", "当前密码不正确")).at("current");
        // Whoever has a token need not have known the password, and must not slow down the user's own browsers.
        let guesser = if self.caller.session().is_some() { Guesser::KnownTo } else { Guesser::OfUser };
        let guessers = [guesser(self.user().to_owned())];
        let proven = self.shared.hash_proven_by(self.user(), current, &guessers).await?.ok_or_else(wrong)?;
        let (api, hash) = (self.clone(), self.shared.hash_new_password("new", new).await?);
        to_the_end(async move {
            let store = &api.shared.store;
            let _catalogue = store.lock_catalogue(true).await?;
            let mut user = store.user(api.user()).await?.ok_or_else(wrong)?;
            if user.password_hash.replace(hash) != Some(proven) {
                return Err(wrong());
            }
            let entry = api.installation_entry(Deed::new(AuditAction::ChangePassword, Subject::User, api.user()));
            store.save_user(&user, vec![entry]).await?;
            Ok(store.close_sessions(api.user(), api.caller.session()).await?)
        })
        .await
    }
}
