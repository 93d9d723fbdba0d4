//! Saving alert rules and channels.

use fanfold_model::{Enabled, Problem, text};
use fanfold_service::Api;

use super::Outcome;
use crate::{
    Done, Fields,
    forms::alerts::{read_channel, read_rule},
};

fn taken(name: &str) -> Problem {
    Problem::conflict(text!("“{name}” already exists", "“{name}”已存在")).at("name")
}

pub async fn save_rule(api: &Api, name: &str, form: &Fields) -> Outcome {
    if !form.has("on") && api.alert_rule(name).await.is_ok() {
        return Err(taken(name));
    }
    api.save_alert_rule(name, read_rule(form)?, Enabled::AsGiven).await.map(|_| Done::Stay)
}

pub async fn save_channel(api: &Api, name: &str, form: &Fields) -> Outcome {
    if !form.has("on") && api.channel(name).await.is_ok() {
        return Err(taken(name));
    }
    let config = read_channel(form)?;
    let is_mail = config.mail.is_some();
    api.save_channel(name, config).await.map(|_| Done::Stay).map_err(|problem| match problem.field.as_deref() {
        Some("secret") if is_mail => Problem { field: Some("password".to_owned()), ..problem },
        _ => problem,
    })
}
