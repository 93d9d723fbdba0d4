use fanfold_model::{
    AuditAction, Channel, ChannelConfig, Deed, Problem, Role, Subject, Text, check_name, limits, text, time_of,
};
use fanfold_store::StoredChannel;

use crate::{
    Api, Result,
    alerts::{Message, check_addresses},
};

impl Api {
    /// By name. Whoever has a role anywhere in the namespace sees them, since rules name them.
    pub async fn channels(&self) -> Result<Vec<Channel>> {
        if !self.may_somewhere(Role::Viewer) {
            return Ok(Vec::new());
        }
        let channels = self.shared.store.channels(&self.namespace).await?;
        futures::future::try_join_all(channels.into_iter().map(|channel| self.channel_view(channel))).await
    }

    pub async fn channel(&self, name: &str) -> Result<Channel> {
        self.channel_view(self.stored_channel(name).await?).await
    }

    /// Creates or replaces it. What it has not sent is tried again at once.
    pub async fn save_channel(&self, name: &str, mut config: ChannelConfig) -> Result<Channel> {
        self.require_in_namespace(Role::Admin)?;
        check_name(name)?;
        let name = name.to_owned();
        self.change_catalogue(move |api| async move {
            let (store, limit) = (&api.shared.store, limits::CHANNELS);
            api.expect_namespace().await?;
            let channels = store.channels(&api.namespace).await?;
            let saved = channels.iter().find(|saved| saved.name == name);
            match saved {
                Some(saved) => config.keep_secrets_of(&saved.config)?,
                None if channels.len() >= limit => {
                    return Err(Problem::conflict(text!(
                        "there are already {limit} channels",
                        "渠道数量已达上限 {limit}"
                    )));
                }
                None => {}
            }
            config.check()?;
            config.mail.iter().try_for_each(check_addresses)?;
            api.shared.outlets.check_allowed(&config)?;
            let action = if saved.is_some() { AuditAction::Change } else { AuditAction::Create };
            let deed =
                Deed::new(action, Subject::Channel, &name).with("kind", config.kind).with("origin", config.origin());
            store.save_channel(&config, api.entry(deed)).await?;
            api.shared.outlets.wake.notify_one();
            api.channel(&name).await
        })
        .await
    }

    pub async fn delete_channel(&self, name: &str) -> Result<()> {
        self.require_in_namespace(Role::Admin)?;
        let name = name.to_owned();
        self.change_catalogue(move |api| async move {
            api.stored_channel(&name).await?;
            api.expect_no_rule(|rule| rule.channels.contains(&name)).await?;
            let deed = Deed::new(AuditAction::Delete, Subject::Channel, &name);
            Ok(api.shared.store.delete_channel(api.entry(deed)).await?)
        })
        .await
    }

    /// Sends a test message now. If that works, what the channel has failed to send follows.
    pub async fn test_channel(&self, name: &str) -> Result<()> {
        self.require_in_namespace(Role::Admin)?;
        let (channel, outlets) = (self.stored_channel(name).await?, &self.shared.outlets);
        self.audit(Deed::new(AuditAction::Test, Subject::Channel, name)).await?;
        let message = Message::new(outlets, &channel, self.shared.clock.now());
        let refused = outlets.send(&channel.config, &message).await.map_err(Problem::conflict)?;
        self.shared.store.hurry_channel(&self.namespace, name).await?;
        outlets.wake.notify_one();
        refused.map(Problem::conflict).map_or(Ok(()), Err)
    }

    async fn stored_channel(&self, name: &str) -> Result<StoredChannel> {
        let channel = self.shared.store.channel(&self.namespace, name).await?;
        channel.filter(|_| self.may_somewhere(Role::Viewer)).ok_or_else(|| no_such_channel(name))
    }

    /// A cause may quote whatever the receiver has answered.
    pub(super) fn cause_for_admins(&self, cause: &Text) -> Text {
        if self.may_in_namespace(Role::Admin) {
            return cause.clone();
        }
        text!("sending has failed. The namespace's admins can see why", "发送失败，命名空间的管理员可查看原因")
    }

    async fn channel_view(&self, channel: StoredChannel) -> Result<Channel> {
        let [error, refused] =
            [channel.error, channel.refused].map(|cause| cause.map(|cause| self.cause_for_admins(&cause)));
        let (unsent, config) = (self.shared.store.count_unsent(&self.namespace, &channel.name).await?, channel.config);
        Ok(Channel {
            name: channel.name,
            kind: config.kind,
            language: config.language,
            pause: config.pause(),
            origin: config.origin(),
            has_secret: config.secret().is_some(),
            mail: config.mail.filter(|_| self.may_in_namespace(Role::Admin)),
            unsent,
            sent_at: channel.sent_at.map(time_of),
            failed_tries: channel.failed_tries,
            error,
            refused,
            next_try_at: (unsent > 0).then(|| time_of(channel.next_try_at.max(self.shared.clock.now()))),
        })
    }
}

pub(super) fn no_such_channel(name: &str) -> Problem {
    Problem::not_found(text!("there is no channel “{name}”", "渠道“{name}”不存在"))
}
