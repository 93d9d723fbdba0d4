//! Channels, and the queue of each: its deliveries that have not been sent.

use std::collections::BTreeMap;

use fanfold_model::{AppId, ChannelConfig, Millis, Serial, Text, app_of};
use sea_orm::{
    ColumnTrait, EntityTrait, ExprTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
    UpdateMany, sea_query::Expr,
};
use serde::{Deserialize, Serialize};

use crate::{
    NewEntry, Result, Store,
    audit::commit_audited,
    entities::{
        alert,
        channel::{self, Column},
        delivery,
    },
    error::OrDamaged,
    rows::{json_text, without_nul},
    upsert::upsert,
};

/// Keeps the writer free for the owners, however long a queue has grown.
const DELIVERIES_PER_STEP: u64 = 1000;

#[derive(Clone, Debug)]
pub struct StoredChannel {
    pub namespace: String,
    pub name: String,
    pub config: ChannelConfig,
    /// The end of its pause or back-off.
    pub next_try_at: Millis,
    /// Until then one server is sending, and no other may.
    pub claimed_until: Millis,
    pub sent_at: Option<Millis>,
    pub failed_tries: u32,
    /// Why the last message was not sent.
    pub error: Option<Text>,
    /// If it was sent, whom it did not reach.
    pub refused: Option<Text>,
}

/// What went wrong in the last try, as the column `error` holds it.
#[derive(Serialize, Deserialize)]
struct Trouble {
    #[serde(flatten)]
    cause: Text,
    #[serde(default)]
    was_sent: bool,
}

/// A channel's unsent alerts at one instant: for each job and kind, the latest alert and their number. Newest first.
pub struct Backlog(pub Vec<(Serial, u64)>);

fn unsent(namespace: &str, channel: &str) -> Select<delivery::Entity> {
    use delivery::Column::{Channel, Namespace, SentAt};
    delivery::Entity::find().filter(Namespace.eq(namespace)).filter(Channel.eq(channel)).filter(SentAt.is_null())
}

fn update(namespace: &str, name: &str) -> UpdateMany<channel::Entity> {
    channel::Entity::update_many().filter(Column::Namespace.eq(namespace)).filter(Column::Name.eq(name))
}

impl Store {
    async fn read_channels(&self, found: Select<channel::Entity>) -> Result<Vec<StoredChannel>> {
        let read = |row: channel::Model| {
            let trouble = row.error.as_deref().map(serde_json::from_str).transpose().ok().or_damaged("channel", 0)?;
            let (error, refused) = match trouble {
                Some(Trouble { cause, was_sent: true }) => (None, Some(cause)),
                other => (other.map(|trouble| trouble.cause), None),
            };
            Ok(StoredChannel {
                config: serde_json::from_str(&row.definition).ok().or_damaged("channel", 0)?,
                error,
                refused,
                namespace: row.namespace,
                name: row.name,
                next_try_at: row.next_try_at,
                claimed_until: row.claimed_until,
                sent_at: row.sent_at,
                failed_tries: row.failed_tries as u32,
            })
        };
        found.order_by_asc(Column::Name).all(&self.readers).await?.into_iter().map(read).collect()
    }

    /// By name.
    pub async fn channels(&self, namespace: &str) -> Result<Vec<StoredChannel>> {
        self.read_channels(channel::Entity::find().filter(Column::Namespace.eq(namespace))).await
    }

    pub async fn channel(&self, namespace: &str, name: &str) -> Result<Option<StoredChannel>> {
        Ok(self.read_channels(channel::Entity::find_by_id((namespace.to_owned(), without_nul(name)))).await?.pop())
    }

    /// Those of all namespaces that have something to send.
    pub async fn channels_with_backlog(&self) -> Result<Vec<StoredChannel>> {
        let same = |ours, theirs| Expr::col((delivery::Entity, ours)).equals((channel::Entity, theirs));
        let waiting = delivery::Entity::find()
            .filter(same(delivery::Column::Namespace, Column::Namespace))
            .filter(same(delivery::Column::Channel, Column::Name))
            .filter(delivery::Column::SentAt.is_null());
        self.read_channels(channel::Entity::find().filter(Expr::exists(waiting.into_query()))).await
    }

    /// Saves the one that `entry` names, ends its pause or back-off, and forgets its trouble.
    pub async fn save_channel(&self, config: &ChannelConfig, entry: NewEntry) -> Result<()> {
        let row = channel::Model {
            namespace: entry.namespace.clone(),
            name: entry.deed.name.clone(),
            next_try_at: 0,
            claimed_until: 0,
            sent_at: None,
            failed_tries: 0,
            error: None,
            definition: json_text(config),
        };
        let transaction = self.begin_audited().await?;
        upsert(&transaction, vec![row], &[Column::Definition, Column::NextTryAt, Column::FailedTries, Column::Error])
            .await?;
        commit_audited(transaction, entry).await
    }

    /// Deletes the one that `entry` names. What it has not sent is never sent.
    pub async fn delete_channel(&self, entry: NewEntry) -> Result<()> {
        let (namespace, name) = (&entry.namespace, &entry.deed.name);
        while let Some(some) = self.some_deliveries(unsent(namespace, name), name).await? {
            delivery::Entity::delete_many().filter(some).exec(&self.writer).await?;
        }
        let transaction = self.begin_audited().await?;
        channel::Entity::delete_by_id((namespace.clone(), name.clone())).exec(&transaction).await?;
        commit_audited(transaction, entry).await
    }

    /// Works for only one of the servers that have read the channel as `seen`.
    pub async fn claim_channel(&self, seen: &StoredChannel, until: Millis) -> Result<bool> {
        let unchanged = Column::ClaimedUntil.eq(seen.claimed_until).and(Column::NextTryAt.eq(seen.next_try_at));
        let claim = update(&seen.namespace, &seen.name).filter(unchanged).col_expr(Column::ClaimedUntil, until.into());
        Ok(claim.exec(&self.writer).await?.rows_affected == 1)
    }

    /// Stores how a try went, if its claim still holds.
    pub async fn release_channel(&self, channel: &StoredChannel) -> Result<()> {
        let cause = channel.error.clone().or_else(|| channel.refused.clone());
        let trouble = cause.map(|cause| Trouble { cause, was_sent: channel.error.is_none() });
        let release = update(&channel.namespace, &channel.name)
            .filter(Column::ClaimedUntil.eq(channel.claimed_until))
            .col_expr(Column::ClaimedUntil, 0_i64.into())
            .col_expr(Column::NextTryAt, channel.next_try_at.into())
            .col_expr(Column::SentAt, channel.sent_at.into())
            .col_expr(Column::FailedTries, i64::from(channel.failed_tries).into())
            .col_expr(Column::Error, trouble.as_ref().map(json_text).into());
        release.exec(&self.writer).await?;
        Ok(())
    }

    /// Ends a back-off, since the channel has been seen to work.
    pub async fn hurry_channel(&self, namespace: &str, name: &str) -> Result<()> {
        let failing = update(namespace, name).filter(Column::FailedTries.gt(0));
        failing.col_expr(Column::NextTryAt, 0_i64.into()).exec(&self.writer).await?;
        Ok(())
    }

    pub async fn count_unsent(&self, namespace: &str, channel: &str) -> Result<u64> {
        Ok(unsent(namespace, channel).count(&self.readers).await?)
    }

    pub async fn backlog(&self, namespace: &str, channel: &str) -> Result<Backlog> {
        use alert::Column::{AppId as App, Id, Job, Kind};
        let ids = unsent(namespace, channel).select_only().column(delivery::Column::AlertId).into_query();
        let groups = alert::Entity::find().filter(Id.in_subquery(ids)).group_by(App).group_by(Job).group_by(Kind);
        let groups = groups.select_only().expr(Id.max()).expr(Id.count()).order_by_desc(Id.max());
        let groups: Vec<(Serial, i64)> = groups.into_tuple().all(&self.readers).await?;
        Ok(Backlog(groups.into_iter().map(|(latest, count)| (latest, count.unsigned_abs())).collect()))
    }

    /// An application's alerts commit in the order of their ids, so its latest in `backlog` bounds exactly those that
    /// were counted.
    pub async fn mark_sent(&self, namespace: &str, channel: &str, backlog: &Backlog, now: Millis) -> Result<()> {
        use delivery::Column::{AlertId, AppId as App, SentAt};
        let latest: BTreeMap<AppId, Serial> = backlog.0.iter().rev().map(|&(id, _)| (app_of(id), id)).collect();
        for (app, latest) in latest {
            let counted = unsent(namespace, channel).filter(App.eq(i64::from(app))).filter(AlertId.lte(latest));
            while let Some(some) = self.some_deliveries(counted.clone(), channel).await? {
                delivery::Entity::update_many().col_expr(SentAt, now.into()).filter(some).exec(&self.writer).await?;
            }
        }
        Ok(())
    }

    /// A condition for one step's worth of `found`, unless there are none.
    async fn some_deliveries(&self, found: Select<delivery::Entity>, channel: &str) -> Result<Option<Expr>> {
        use delivery::Column::{AlertId, Channel};
        let ids: Vec<Serial> =
            found.select_only().column(AlertId).limit(DELIVERIES_PER_STEP).into_tuple().all(&self.readers).await?;
        Ok((!ids.is_empty()).then(|| AlertId.is_in(ids).and(Channel.eq(channel))))
    }
}
