//! The model's words, as people read them.

use fanfold_model::{
    Action, DEFAULT_SUBTASK_NAME, Kind, MisfirePolicy, Mode, Origin, OverlapPolicy, StartRule, Strategy, SubtaskId,
    TaskKind,
};

use crate::words::counted;

pub fn mode(mode: Mode) -> &'static str {
    match mode {
        Mode::Single => t!("Single", "单机"),
        Mode::Broadcast => t!("Broadcast", "广播"),
        Mode::Sharded => t!("Sharded", "分片"),
        Mode::Map => "Map",
        Mode::MapReduce => "MapReduce",
    }
}

pub fn kind(kind: Kind) -> &'static str {
    match kind {
        Kind::Job => t!("Job", "任务"),
        Kind::Workflow => t!("Workflow", "工作流"),
    }
}

pub fn kinds(kind: Kind) -> &'static str {
    match kind {
        Kind::Job => t!("Jobs", "任务"),
        Kind::Workflow => t!("Workflows", "工作流"),
    }
}

pub fn new(kind: Kind) -> &'static str {
    match kind {
        Kind::Job => t!("New job", "新建任务"),
        Kind::Workflow => t!("New workflow", "新建工作流"),
    }
}

pub fn start_rule(rule: StartRule) -> &'static str {
    match rule {
        StartRule::AllSucceeded => t!("All upstream succeed", "上游全部成功"),
        StartRule::AllEnded => t!("All upstream end", "上游全部结束"),
        StartRule::AnyFailed => t!("Any upstream fails", "任一上游失败"),
    }
}

pub fn nodes(count: impl Into<u64>) -> String {
    counted(count, "# node", "# nodes", "# 个节点")
}

pub fn origin(origin: Origin) -> &'static str {
    match origin {
        Origin::Manual => t!("Manual", "手动"),
        Origin::Schedule => t!("Schedule", "调度"),
        Origin::Backfill => t!("Backfill", "补数"),
        Origin::Workflow => t!("Workflow", "工作流"),
    }
}

pub fn task_kind(kind: TaskKind) -> &'static str {
    match kind {
        TaskKind::Root => t!("Root", "根任务"),
        TaskKind::Subtask => t!("Subtasks", "子任务"),
        TaskKind::Reduce => t!("Reduce", "汇总"),
    }
}

/// `#10`, or else the root or the reduce.
pub fn task(kind: TaskKind, subtask: Option<SubtaskId>) -> String {
    subtask.map_or_else(|| task_kind(kind).to_owned(), |id| format!("#{}", id.number))
}

/// `#10 agency`, or only the number where the handler gave no name.
pub fn subtask(id: SubtaskId, name: &str) -> String {
    if name == DEFAULT_SUBTASK_NAME { format!("#{}", id.number) } else { format!("#{} {name}", id.number) }
}

pub fn overlap(policy: OverlapPolicy) -> &'static str {
    match policy {
        OverlapPolicy::Queue => t!("Queue the new run", "新运行排队等待"),
        OverlapPolicy::Skip => t!("Skip the new run", "跳过新运行"),
        OverlapPolicy::Replace => t!("Stop the oldest run", "停止最早的运行"),
    }
}

pub fn misfire(policy: MisfirePolicy) -> &'static str {
    match policy {
        MisfirePolicy::Skip => t!("Run none", "全部跳过"),
        MisfirePolicy::Once => t!("Run the latest", "只补最近一次"),
        MisfirePolicy::All => t!("Run all, oldest first", "按先后全部补跑"),
    }
}

pub fn strategy(strategy: Strategy) -> &'static str {
    match strategy {
        Strategy::LeastLoaded => t!("Least loaded", "负载最低"),
        Strategy::RoundRobin => t!("Round robin", "轮询"),
        Strategy::Sticky => t!("Sticky", "固定执行器"),
    }
}

pub fn action(action: Action) -> &'static str {
    match action {
        Action::Stop => t!("Stopped", "停止"),
        Action::Pause => t!("Paused", "暂停"),
        Action::Resume => t!("Resumed", "恢复"),
        Action::Throttle => t!("Changed the limits", "调整限流"),
        Action::Retry => t!("Retried", "重试"),
        Action::AutomaticRetry => t!("Retried automatically", "自动重试"),
        Action::Cancel => t!("Cancelled", "取消"),
        Action::Skip => t!("Skipped", "跳过"),
        Action::RunAgain => t!("Ran again", "再次执行"),
        Action::Release => t!("Released held tasks", "释放保留的任务"),
        Action::RerunFrom => t!("Reran from a node", "从节点重新运行"),
        Action::Approve => t!("Approved", "批准"),
        Action::Reject => t!("Rejected", "驳回"),
        Action::MarkSucceeded => t!("Marked as succeeded", "标记为成功"),
    }
}

pub fn subtasks(count: impl Into<u64>) -> String {
    counted(count, "# subtask", "# subtasks", "# 个子任务")
}
