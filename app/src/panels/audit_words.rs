//! The audit trail's words, in the viewer's language.

use fanfold_model::{Action, ActorKind, AuditAction, Role, Subject};
use leptos::prelude::*;

use crate::{
    ui::{layout::span, names},
    words::say,
};

pub fn action(action: AuditAction) -> &'static str {
    match action {
        AuditAction::Create => t!("Created", "创建"),
        AuditAction::Change => t!("Changed", "修改"),
        AuditAction::Delete => t!("Deleted", "删除"),
        AuditAction::Enable => t!("Enabled", "启用"),
        AuditAction::Disable => t!("Disabled", "停用"),
        AuditAction::Import => t!("Imported", "导入"),
        AuditAction::Export => t!("Exported", "导出"),
        AuditAction::Trigger => t!("Triggered", "触发"),
        AuditAction::Backfill => t!("Backfilled", "补数"),
        AuditAction::Stop => names::action(Action::Stop),
        AuditAction::Pause => names::action(Action::Pause),
        AuditAction::Resume => names::action(Action::Resume),
        AuditAction::Throttle => names::action(Action::Throttle),
        AuditAction::Retry => names::action(Action::Retry),
        AuditAction::Cancel => names::action(Action::Cancel),
        AuditAction::Skip => names::action(Action::Skip),
        AuditAction::RunAgain => names::action(Action::RunAgain),
        AuditAction::Release => names::action(Action::Release),
        AuditAction::MarkSucceeded => names::action(Action::MarkSucceeded),
        AuditAction::RerunFrom => names::action(Action::RerunFrom),
        AuditAction::Approve => names::action(Action::Approve),
        AuditAction::Reject => names::action(Action::Reject),
        AuditAction::Drain => t!("Drained", "排空"),
        AuditAction::ReplaceKey => t!("Replaced the key", "更换密钥"),
        AuditAction::ChangePassword => t!("Changed the password", "修改密码"),
        AuditAction::Grant => t!("Gave a role", "授予角色"),
        AuditAction::Revoke => t!("Revoked", "撤销"),
        AuditAction::SignIn => t!("Signed in", "登录"),
        AuditAction::Test => t!("Tested", "测试"),
    }
}

pub fn subject(subject: Subject) -> &'static str {
    match subject {
        Subject::Job => t!("Job", "任务"),
        Subject::Workflow => t!("Workflow", "工作流"),
        Subject::Calendar => t!("Calendar", "日历"),
        Subject::Application => t!("Application", "应用"),
        Subject::Worker => t!("Worker", "执行器"),
        Subject::Namespace => t!("Namespace", "命名空间"),
        Subject::User => t!("User", "用户"),
        Subject::Token => t!("API token", "API 令牌"),
        Subject::AlertRule => t!("Alert rule", "告警规则"),
        Subject::Channel => t!("Channel", "通知渠道"),
        Subject::Subtasks => t!("Subtasks", "子任务"),
        Subject::Logs => t!("Logs", "日志"),
        Subject::AuditTrail => t!("Audit trail", "审计日志"),
    }
}

/// Stands after an actor's name, unless that is a user.
pub fn actor_kind(kind: ActorKind) -> Option<AnyView> {
    match kind {
        ActorKind::User => None,
        ActorKind::Token => Some(span("aside", t!("token", "令牌"))),
        ActorKind::Worker => Some(span("aside", t!("worker", "执行器"))),
    }
}

/// Others are the names of fields in the API, and stay as they are.
pub fn detail(name: &str) -> &str {
    match name {
        "version" => t!("version", "版本"),
        "restored_version" => t!("restored version", "恢复自版本"),
        "changed" => t!("changed", "变更"),
        "subtask" => t!("subtask", "子任务"),
        "node" => t!("node", "节点"),
        "count" => t!("count", "数量"),
        "label" | "label_exact" => t!("label", "标签"),
        "business_date" | "dates" => t!("business date", "业务日期"),
        "delay" => t!("delay", "延迟"),
        "rerun_of" => t!("rerun of", "重跑自"),
        "source" => t!("from", "来源"),
        "address" => t!("address", "地址"),
        "token" => t!("token", "令牌"),
        "user" => t!("user", "用户"),
        "role" => t!("role", "角色"),
        "namespace" => t!("namespace", "命名空间"),
        "app" => t!("application", "应用"),
        "job" => t!("job", "任务"),
        "workflow" => t!("workflow", "工作流"),
        "admin" => t!("admin of the installation", "系统管理员"),
        "overlap" => t!("old key kept for", "旧密钥保留"),
        other => other,
    }
}

/// Other values are names and numbers, and stay as they are.
pub fn value(detail: &str, value: &str) -> String {
    match (detail, value) {
        ("role", _) => value.parse::<Role>().map_or_else(|_| value.to_owned(), |role| say(&role.title())),
        ("admin", "true") => t!("yes", "是").to_owned(),
        ("admin", "false") => t!("no", "否").to_owned(),
        _ => value.to_owned(),
    }
}
