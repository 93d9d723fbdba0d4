use fanfold_model::{Alert, AlertDelivery, AlertQuery, DeliveryState, Millis, Page, page_size, time_of};
use fanfold_store::{AlertFilter, StoredChannel};

use super::serial_of;
use crate::{
    Api, Result,
    alerts::alert_view,
    search::{COUNTED, capped_total},
};

impl Api {
    /// Newest first.
    pub async fn alerts(&self, query: &AlertQuery) -> Result<Page<Alert>> {
        let (store, limit) = (&self.shared.store, page_size(query.limit)?);
        let filter = AlertFilter {
            apps: self.app_ids(query.app.as_deref())?,
            job: query.subject().map(|(kind, name)| kind.key(name)).transpose()?,
            kind: query.kind,
            unsent: query.unsent == Some(true),
        };
        let mut found = store.alerts(&filter, serial_of(query.cursor.as_deref())?, limit + 1).await?;
        let has_more = found.len() > limit;
        found.truncate(limit);

        let deliveries = store.deliveries(&Vec::from_iter(found.iter().map(|alert| alert.record.id))).await?;
        let (channels, mut items) = (store.channels(&self.namespace).await?, Vec::new());
        for stored in found {
            let own = deliveries.iter().filter(|(alert, ..)| *alert == stored.record.id);
            let deliveries = own.map(|(_, channel, sent_at)| self.delivery(channel, *sent_at, &channels)).collect();
            let mut alert = Alert { deliveries, ..alert_view(&self.shared, stored).await? };
            self.hide_in_alert(&mut alert).await?;
            items.push(alert);
        }
        let next = items.last().filter(|_| has_more).map(|last| last.id.clone());
        Ok(Page { items, total: capped_total(store.count_alerts(&filter, COUNTED).await?), next, ..Page::default() })
    }

    /// A channel sends all that it has at once, so its trouble is that of each alert that it has not sent.
    fn delivery(&self, name: &str, sent_at: Option<Millis>, channels: &[StoredChannel]) -> AlertDelivery {
        let channel = channels.iter().find(|channel| channel.name == name && sent_at.is_none());
        let error = channel.and_then(|channel| channel.error.as_ref()).map(|cause| self.cause_for_admins(cause));
        let state = match (sent_at, &error) {
            (Some(_), _) => DeliveryState::Sent,
            (None, Some(_)) => DeliveryState::Failing,
            (None, None) => DeliveryState::Waiting,
        };
        AlertDelivery { channel: name.to_owned(), state, sent_at: sent_at.map(time_of), error }
    }
}
