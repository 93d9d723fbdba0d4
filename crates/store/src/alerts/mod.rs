//! Alerts, their rules and their channels.

mod channels;
mod history;
mod rules;

use std::collections::BTreeSet;

use fanfold_engine::{AlertRecord, Batch};
use fanfold_model::AppId;

pub(crate) use self::rules::write_alert_rule;
pub use self::{
    channels::{Backlog, StoredChannel},
    history::{AlertFilter, StoredAlert},
};
use crate::{
    commit::last_of_each,
    entities::{alert, alert_mark, delivery},
    rows::json_text,
    writes::Writes,
};

/// The part of a batch that is about alerts.
pub(crate) fn write(writes: &mut Writes, app: AppId, batch: &Batch) {
    let app_id = i64::from(app);
    let (mut alerts, mut deliveries) = (Vec::new(), Vec::new());
    for AlertRecord { id, kind, job, detail } in &batch.alerts {
        let (id, job, kind) = (*id, job.to_string(), kind.to_string());
        alerts.push(alert::Model { id, app_id, job, kind, detail: json_text(detail), failures: None });
        deliveries.extend(BTreeSet::from_iter(&detail.channels).into_iter().map(|channel| delivery::Model {
            alert_id: id,
            channel: channel.clone(),
            namespace: detail.namespace.to_string(),
            app_id,
            sent_at: None,
        }));
    }
    writes.upsert(alerts, &[]);
    writes.upsert(deliveries, &[]);
    let marks = batch.marks.iter().map(|record| alert_mark::Model {
        app_id,
        rule: record.rule.to_string(),
        job: record.job.to_string(),
        mark: json_text(&record.mark),
    });
    writes.upsert(last_of_each(marks, |mark| (mark.rule.clone(), mark.job.clone())), &[alert_mark::Column::Mark]);
}
