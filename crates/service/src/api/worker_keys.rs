//! A worker receives its application's scripts and secret headers, so only developers and admins get a key.

use fanfold_model::{AuditAction, Deed, IssuedKey, OldKey, Role, Span, Subject, check_range, limits, time_of};

use crate::{Api, Result, secrets, to_the_end};

impl Api {
    /// The old key works for `overlap` more, and its workers are then disconnected. One older still stops at once.
    pub async fn replace_worker_key(&self, app: &str, overlap: Span) -> Result<IssuedKey> {
        let (api, app) = (self.clone(), self.app_for(Role::Developer, app)?);
        check_range("overlap", overlap, Span::ZERO..=Span::days(limits::KEY_OVERLAP_DAYS))?;
        to_the_end(async move {
            let key = new_key(app.name().to_owned())?;
            let until = (overlap > Span::ZERO).then(|| api.shared.clock.now() + overlap.millis());
            let deed = Deed::new(AuditAction::ReplaceKey, Subject::Application, app.name()).in_app(app.id());
            let entry = api.entry(deed.with_some("overlap", until.map(|_| overlap)));
            let saved = api.shared.store.set_worker_key(app.id(), secrets::digest(&key.worker_key), until, entry).await;
            // A commit that reports a failure may still have happened, and the new key is shown only this once.
            if let Err(problem) = app.recheck_keys().await {
                tracing::warn!(app = app.name(), %problem, "workers with the old key may stay until they reconnect");
            }
            saved?;
            Ok(key)
        })
        .await
    }

    /// Ends the overlap now.
    pub async fn revoke_old_key(&self, app: &str) -> Result<()> {
        let (api, app) = (self.clone(), self.app_for(Role::Developer, app)?);
        to_the_end(async move {
            let deed = Deed::new(AuditAction::Revoke, Subject::Application, app.name()).in_app(app.id());
            api.shared.store.revoke_old_key(app.id(), api.entry(deed.with("key", "old"))).await?;
            api.shared.watchers.tell(&[]);
            app.recheck_keys().await
        })
        .await
    }

    pub async fn old_key(&self, app: &str) -> Result<OldKey> {
        let app = self.app(app)?;
        match self.shared.store.old_key_until(app.id()).await?.filter(|until| *until > self.shared.clock.now()) {
            Some(until) => Ok(OldKey { works_until: Some(time_of(until)), workers: app.workers_with_old_key().await? }),
            None => Ok(OldKey::default()),
        }
    }
}

pub(super) fn new_key(name: String) -> Result<IssuedKey> {
    Ok(IssuedKey { name, worker_key: secrets::random("ffw_", 24)? })
}
