//! When a channel sends. A server claims it in the database, sends all that has gathered as one message, and stores
//! when it may send again. Each channel has a task of its own, so one that is stuck holds up nothing else.

use std::{sync::Arc, time::Duration};

use fanfold_model::{Millis, Span};
use fanfold_store::{Backlog, StoredChannel};

use super::{Message, alert_view, message::Group, sending::SEND_WITHIN};
use crate::{Api, Result, Shared};

/// After a crash in the middle of a try, the next comes this much later.
const CLAIM: Millis = SEND_WITHIN.millis() + 10_000;
const FIRST_BACKOFF: Millis = 1000;
const LONGEST_BACKOFF: Millis = 300_000;
/// Nobody tells this server of what another left unsent when it died.
const LOOK_EVERY: Millis = 5000;
/// A storm wakes the courier at every commit.
const BREATH: Duration = Duration::from_millis(50);
/// The rest of a backlog is only counted.
const LISTED_GROUPS: usize = 100;

pub async fn keep_delivering(shared: Arc<Shared>) {
    let work = async {
        loop {
            let patience = start_what_is_due(&shared).await.unwrap_or_else(|problem| {
                tracing::warn!(%problem, "alerts wait for the database");
                LOOK_EVERY
            });
            tokio::time::sleep(BREATH).await;
            let _ = tokio::time::timeout(Span::from_millis(patience).duration(), shared.outlets.wake.notified()).await;
        }
    };
    shared.stopping.run_until_cancelled(work).await;
}

/// Returns how long it is until the next channel is due.
async fn start_what_is_due(shared: &Arc<Shared>) -> Result<Millis> {
    let mut patience = LOOK_EVERY;
    for mut channel in shared.store.channels_with_backlog().await? {
        let now = shared.clock.now();
        if let Some(wait) = wait_of(&channel, now) {
            patience = patience.min(wait);
        } else if shared.store.claim_channel(&channel, now + CLAIM).await? {
            channel.claimed_until = now + CLAIM;
            shared.tasks.spawn(deliver(shared.clone(), channel));
        }
    }
    Ok(patience)
}

/// A wait that is longer than any that is ever set comes from a clock that has gone back, and does not count.
fn wait_of(channel: &StoredChannel, now: Millis) -> Option<Millis> {
    let longest = LONGEST_BACKOFF.max(channel.config.pause().millis()) + CLAIM;
    let waits = [(channel.claimed_until - now, 2 * CLAIM), (channel.next_try_at - now, longest)];
    waits.into_iter().filter(|&(wait, longest)| wait > 0 && wait <= longest).map(|(wait, _)| wait).max()
}

async fn deliver(shared: Arc<Shared>, mut channel: StoredChannel) {
    let attempt = async {
        try_to_send(&shared, &mut channel).await?;
        Result::Ok(shared.store.release_channel(&channel).await?)
    };
    if let Err(problem) = attempt.await {
        tracing::warn!(channel = channel.name, %problem, "a try at sending alerts was not recorded, and will be repeated");
    }
    shared.outlets.wake.notify_one();
}

/// Notes in `channel` how it went.
async fn try_to_send(shared: &Arc<Shared>, channel: &mut StoredChannel) -> Result<()> {
    let backlog = shared.store.backlog(&channel.namespace, &channel.name).await?;
    let message = summary(shared, channel, &backlog).await?;
    if message.groups.is_empty() {
        channel.next_try_at = shared.clock.now() + FIRST_BACKOFF;
        return Ok(());
    }
    // A large summary takes a while, in which the claim may have run out.
    let until = shared.clock.now() + CLAIM;
    if !shared.store.claim_channel(channel, until).await? {
        return Ok(());
    }
    channel.claimed_until = until;
    let sending = shared.outlets.send(&channel.config, &message);
    // A message that is nearly out is not cut off, or it would be sent again after the restart.
    let grace = async {
        shared.stopping.cancelled().await;
        tokio::time::sleep(Duration::from_secs(2)).await;
    };
    let outcome = tokio::select! {
        outcome = sending => outcome,
        () = grace => return Ok(()),
    };
    let now = shared.clock.now();
    match outcome {
        Ok(refused) => {
            shared.store.mark_sent(&channel.namespace, &channel.name, &backlog, now).await?;
            (channel.sent_at, channel.failed_tries, channel.error) = (Some(now), 0, None);
            channel.refused = refused;
            channel.next_try_at = now + channel.config.pause().millis();
        }
        Err(cause) => {
            tracing::warn!(channel = channel.name, cause = cause.en, "alerts were not sent, and will be tried again");
            // Whoever has mended the channel meanwhile should not wait out the back-off of the broken one.
            let saved = shared.store.channel(&channel.namespace, &channel.name).await?;
            if saved.is_some_and(|saved| saved.config != channel.config) {
                (channel.next_try_at, channel.failed_tries) = (now, 0);
            } else {
                channel.next_try_at = now + (FIRST_BACKOFF << channel.failed_tries.min(20)).min(LONGEST_BACKOFF);
                channel.failed_tries = channel.failed_tries.saturating_add(1);
            }
            (channel.error, channel.refused) = (Some(cause), None);
        }
    }
    shared.watchers.tell(&[]);
    Ok(())
}

async fn summary(shared: &Arc<Shared>, channel: &StoredChannel, Backlog(groups): &Backlog) -> Result<Message> {
    let listed = &groups[..groups.len().min(LISTED_GROUPS)];
    let mut message = Message::new(&shared.outlets, channel, shared.clock.now());
    message.total = groups.iter().map(|(_, count)| count).sum();
    for stored in shared.store.alerts_by_id(listed.iter().map(|(id, _)| *id)).await? {
        let (id, were_kept) = (stored.record.id, stored.failures.is_some());
        let mut alert = alert_view(shared, stored).await?;
        // Any developer of the application may point a rule at the channel, so it learns no more than the application.
        let app = shared.apps.find(&channel.namespace, &alert.app)?;
        Api::for_workers_of(shared.clone(), &app).hide_in_alert(&mut alert).await?;
        // The history then names what the message did, also after the run has been repaired.
        if !were_kept && !alert.failures.is_empty() {
            shared.store.keep_failures(id, &alert.failures).await?;
        }
        let count = listed.iter().find(|(latest, _)| *latest == id).map_or(1, |(_, count)| *count);
        message.groups.push(Group { count, alert });
    }
    message.drop_overtaken_recoveries();
    Ok(message)
}
