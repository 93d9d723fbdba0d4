//! The headings of the dialogs.

use fanfold_model::{Kind, SubtaskId};

use crate::{Command, ui::selection};

/// `None` for a command that has no dialog.
pub fn dialog(command: Command, on: &str) -> Option<String> {
    let (_, node) = on.split_once('/').unwrap_or_default();
    let (_, job) = Kind::of(node);
    Some(match command {
        Command::SetPassword => tf!("Set the password of {on}", "设置 {on} 的密码"),
        Command::DisableUser => tf!("Disable {on}", "停用 {on}"),
        Command::DeleteUser
        | Command::DeleteNamespace
        | Command::DeleteCalendar
        | Command::DeleteAlertRule
        | Command::DeleteChannel => tf!("Delete {on}", "删除 {on}"),
        Command::ReplaceKey => tf!("Replace the key of {on}", "更换 {on} 的密钥"),
        Command::LimitApplication => tf!("Limit the runs of {on}", "限制 {on} 的运行数"),
        Command::ImportCalendar => tf!("Import dates into {on}", "向 {on} 导入日期"),
        Command::Trigger => tf!("Run {job} now", "立即运行 {job}"),
        Command::Backfill => tf!("Backfill {job}", "为 {job} 补数"),
        Command::DeleteJob => tf!("Delete {job}", "删除 {job}"),
        Command::RerunFrom => tf!("Rerun from {node}", "从 {node} 重跑"),
        Command::MarkNode => tf!("Mark {node} as succeeded", "将 {node} 标记为成功"),
        Command::Approve => tf!("Approve {node}", "批准 {node}"),
        Command::Reject => tf!("Reject {node}", "驳回 {node}"),
        _ => on_subtask(command, on).or_else(|| fixed(command, on).map(str::to_owned))?,
    })
}

pub fn drawer(subtask: &str) -> String {
    let number = subtask.parse::<SubtaskId>().map_or(0, |id| id.number);
    tf!("Subtask #{number}", "子任务 #{number}")
}

/// `None` unless `on` is a subtask.
pub fn on_subtask(command: Command, on: &str) -> Option<String> {
    let number = on.parse::<SubtaskId>().ok()?.number;
    let verb = match command {
        Command::Retry => t!("Retry", "重试"),
        Command::Cancel => t!("Cancel", "取消"),
        Command::Skip => t!("Skip", "跳过"),
        Command::RunAgain => t!("Repeat", "再次执行"),
        _ => return None,
    };
    Some(tf!("{verb} subtask #{number}", "{verb}子任务 #{number}"))
}

fn fixed(command: Command, on: &str) -> Option<&'static str> {
    Some(match command {
        Command::ChangePassword => t!("Change password", "修改密码"),
        Command::GrantRole => t!("Give a role", "分配角色"),
        Command::CreateNamespace => t!("New namespace", "新建命名空间"),
        Command::CreateUser => t!("New user", "新建用户"),
        Command::CreateToken => t!("New token", "新建令牌"),
        Command::RevokeToken => t!("Revoke token", "吊销令牌"),
        Command::CreateApplication => t!("Register an application", "注册应用"),
        Command::CreateCalendar => t!("New calendar", "新建日历"),
        Command::RestoreVersion => t!("Restore this version", "恢复此版本"),
        Command::SaveAlertRule if on.is_empty() => t!("New rule", "新建规则"),
        Command::SaveAlertRule => t!("Edit rule", "编辑规则"),
        Command::SaveChannel if on.is_empty() => t!("New channel", "新建渠道"),
        Command::SaveChannel => t!("Edit channel", "编辑渠道"),
        Command::Stop => t!("Stop this run", "停止本次运行"),
        Command::Throttle => t!("Limits of this run", "本次运行的限流"),
        Command::Retry => t!("Retry", "重试"),
        Command::RetryGroup => t!("Retry a group", "重试一组失败"),
        Command::SkipGroup => t!("Skip a group", "跳过一组失败"),
        Command::Release => t!("Release the held tasks", "释放保留的任务"),
        Command::MarkSucceeded => t!("Mark as succeeded", "标记为成功"),
        Command::Rerun | Command::RerunWorkflow => t!("Rerun", "重新运行"),
        Command::StopWorkflow => t!("Stop this workflow run", "停止本次工作流运行"),
        _ if command.is_bulk() => selection::verb(command),
        _ => return None,
    })
}
