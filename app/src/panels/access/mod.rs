//! Members, users, namespaces and API tokens.

pub mod members;
pub mod namespaces;
pub mod tokens;
pub mod users;

use fanfold_model::Role;
use leptos::prelude::*;

use crate::ui::{
    field::{Choice, choices},
    layout::{facts, span},
};

fn role_name(role: Role) -> &'static str {
    match role {
        Role::Viewer => t!("Viewer", "查看者"),
        Role::Operator => t!("Operator", "运维者"),
        Role::Developer => t!("Developer", "开发者"),
        Role::Admin => t!("Admin", "管理员"),
    }
}

fn role_chip(role: Role) -> AnyView {
    span("chip", role_name(role))
}

/// The roles up to `strongest`.
fn role_choices(strongest: Role) -> Vec<Choice> {
    choices(&Vec::from_iter(Role::ALL.iter().copied().filter(|role| *role <= strongest)), role_name)
}

/// What each role may do.
fn role_legend() -> AnyView {
    let about = |role| match role {
        Role::Viewer => t!("Reads jobs, runs, subtasks and logs.", "查看任务、运行、子任务和日志。"),
        Role::Operator => t!(
            "Also starts, stops, retries and approves runs, enables jobs and drains workers.",
            "还可启动、停止、重试和审批运行，启停任务，排空执行器。"
        ),
        Role::Developer => t!(
            "Also writes jobs, scripts, workflows and calendars, and gets worker keys.",
            "还可编写任务、脚本、工作流和日历，获取执行器密钥。"
        ),
        Role::Admin => t!("Also hands out roles.", "还可分配角色。"),
    };
    let roles = Role::ALL.iter().map(|&role| (role_name(role), about(role).into_any()));
    facts("facts roles", roles.collect())
}
