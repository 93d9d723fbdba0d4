use std::sync::Arc;

use fanfold_engine::RuleRecord;
use fanfold_model::{
    AlertRule, AuditAction, Calendar, Deed, Enabled, NamedAlertRule, Problem, Role, Subject, check_name, limits, text,
};
use fanfold_timetable::Deadlines;

use super::channels::no_such_channel;
use crate::{Api, Result, apps::App};

impl Api {
    /// By name.
    pub async fn alert_rules(&self) -> Result<Vec<NamedAlertRule>> {
        let records = self.shared.store.alert_rules(&self.namespace).await?;
        Ok(records.into_iter().filter(|record| self.app(&record.rule.app).is_ok()).map(view).collect())
    }

    pub async fn alert_rule(&self, name: &str) -> Result<NamedAlertRule> {
        let record = self.shared.store.alert_rule(&self.namespace, name).await?;
        record.filter(|record| self.app(&record.rule.app).is_ok()).map(view).ok_or_else(|| no_such_rule(name))
    }

    /// All that a save checks, but for whether its job, workflow and calendar exist, which a file may bring with it.
    pub(crate) async fn check_alert_rule(&self, name: &str, rule: &AlertRule) -> Result<()> {
        check_name(name)?;
        rule.check()?;
        let app = self.app(&rule.app).map_err(|problem| problem.at("app"))?;
        self.require(Role::Developer, &app)?;
        if let Some(deadline) = &rule.not_succeeded_by {
            Deadlines::new(deadline, Some(Arc::<Calendar>::default()))
                .map_err(|problem| problem.at("not_succeeded_by"))?;
        }
        let store = &self.shared.store;
        for channel in &rule.channels {
            let missing = || Problem::invalid(no_such_channel(channel).text).at("channels");
            store.channel(&self.namespace, channel).await?.ok_or_else(missing)?;
        }
        match store.alert_rule(&self.namespace, name).await? {
            Some(saved) if saved.rule.app != rule.app => {
                let text =
                    text!("a rule of another application has the name “{name}”", "名称“{name}”已被其他应用的规则使用");
                Err(Problem::conflict(text).at("name"))
            }
            Some(_) => Ok(()),
            None => check_room_for_rule(store.count_alert_rules(app.id()).await?),
        }
    }

    /// Creates or replaces it.
    pub async fn save_alert_rule(&self, name: &str, mut rule: AlertRule, enabled: Enabled) -> Result<NamedAlertRule> {
        let name = name.to_owned();
        self.change_catalogue(move |api| async move {
            let (store, namespace) = (&api.shared.store, api.namespace.clone());
            api.check_alert_rule(&name, &rule).await?;
            let app = api.app(&rule.app)?;
            let saved = store.alert_rule(&api.namespace, &name).await?.map(|saved| saved.rule);
            enabled.settle(&mut rule.enabled, saved.as_ref().map(|saved| saved.enabled));
            let record = RuleRecord { namespace, name: name.as_str().into(), rule, saved_at: api.shared.clock.now() };
            if saved.as_ref() != Some(&record.rule) {
                api.expect_what_it_names(&app, &record.rule).await?;
                let entry = api.entry(deed_of_saving(&name, saved.as_ref(), &record.rule).in_app(app.id()));
                store.save_alert_rule(app.id(), &record, entry).await?;
            }
            // If this fails, saving again tells it again.
            app.reload_alert_rules().await?;
            Ok(view(record))
        })
        .await
    }

    /// The alerts that it has raised stay.
    pub async fn delete_alert_rule(&self, name: &str) -> Result<()> {
        let name = name.to_owned();
        self.change_catalogue(move |api| async move {
            let store = &api.shared.store;
            let app = api.app(&api.alert_rule(&name).await?.rule.app)?;
            api.require(Role::Developer, &app)?;
            let deed = Deed::new(AuditAction::Delete, Subject::AlertRule, &name).in_app(app.id());
            store.delete_alert_rule(api.entry(deed)).await?;
            app.reload_alert_rules().await?;
            Ok(store.delete_alert_marks(app.id(), &name).await?)
        })
        .await
    }

    /// A rule with a misspelt name would silently watch nothing.
    async fn expect_what_it_names(&self, app: &App, rule: &AlertRule) -> Result<()> {
        if let Some((kind, name)) = rule.subject()
            && app.definitions(vec![kind.key(name)?]).await?.is_empty()
        {
            return Err(Problem::invalid(kind.missing(name).text).at(kind.as_str()));
        }
        let Some((deadline, calendar)) = rule.not_succeeded_by.as_ref().zip(rule.calendar()) else { return Ok(()) };
        let deadlines = Deadlines::new(deadline, self.stored_calendar(calendar).await?.map(|stored| stored.calendar));
        deadlines.map(drop).map_err(|problem| problem.at("not_succeeded_by"))
    }

    /// Refuses to delete something that the rules for which `uses` holds still need.
    pub(super) async fn expect_no_rule(&self, uses: impl Fn(&AlertRule) -> bool) -> Result<()> {
        let rules = self.shared.store.alert_rules(&self.namespace).await?;
        let users = Vec::from_iter(rules.iter().filter(|record| uses(&record.rule)));
        let seen = users.iter().filter(|record| self.app(&record.rule.app).is_ok());
        match Vec::from_iter(seen.take(20).map(|record| &*record.name)).join(", ") {
            _ if users.is_empty() => Ok(()),
            names if names.is_empty() => Err(Problem::conflict(text!(
                "it is used by another application's alert rule",
                "正被其他应用的告警规则使用"
            ))),
            names => {
                Err(Problem::conflict(text!("it is used by the alert rules {names}", "正被告警规则 {names} 使用")))
            }
        }
    }
}

pub(crate) fn check_room_for_rule(count: usize) -> Result<()> {
    let limit = limits::ALERT_RULES;
    let text = || text!("the application already has {limit} alert rules", "该应用的告警规则已达上限 {limit}");
    if count < limit { Ok(()) } else { Err(Problem::conflict(text()).at("name")) }
}

pub(crate) fn deed_of_saving(name: &str, saved: Option<&AlertRule>, rule: &AlertRule) -> Deed {
    let action = match saved {
        None => AuditAction::Create,
        Some(saved) if saved.enabled == rule.enabled => AuditAction::Change,
        Some(_) if rule.enabled => AuditAction::Enable,
        Some(_) => AuditAction::Disable,
    };
    let deed = Deed::new(action, Subject::AlertRule, name).with("channels", rule.channels.join(", "));
    deed.with_some("job", rule.job.as_ref()).with_some("workflow", rule.workflow.as_ref())
}

fn view(record: RuleRecord) -> NamedAlertRule {
    NamedAlertRule { name: record.name.to_string(), rule: record.rule }
}

fn no_such_rule(name: &str) -> Problem {
    Problem::not_found(text!("there is no alert rule “{name}”", "告警规则“{name}”不存在"))
}
