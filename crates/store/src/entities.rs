//! One module for each table.

macro_rules! entity {
    ($module:ident, $table:literal, key { $($key:ident: $key_type:ty),+ } $($field:ident: $type:ty,)*) => {
        pub mod $module {
            use sea_orm::entity::prelude::*;

            #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
            #[sea_orm(table_name = $table)]
            pub struct Model {
                $(#[sea_orm(primary_key, auto_increment = false)] pub $key: $key_type,)+
                $(pub $field: $type,)*
            }

            #[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
            pub enum Relation {}

            impl ActiveModelBehavior for ActiveModel {}
        }
    };
}

entity! { setting, "settings", key { name: String }
    value: String,
}

entity! { namespace, "namespaces", key { name: String }
    created_at: i64,
}

entity! { user, "users", key { name: String }
    password_hash: Option<String>,
    is_admin: bool,
    disabled: bool,
    issuer: Option<String>,
    subject: Option<String>,
    created_at: i64,
}

entity! { grant, "grants", key { user_name: String, namespace: String, app: String }
    role: String,
}

entity! { token, "tokens", key { token_hash: String }
    id: String,
    name: String,
    user_name: String,
    role: String,
    namespace: Option<String>,
    app: Option<String>,
    created_at: i64,
    expires_at: i64,
    last_used_at: Option<i64>,
}

entity! { session, "sessions", key { token_hash: String }
    user_name: String,
    expires_at: i64,
}

entity! { application, "applications", key { id: i64 }
    namespace: String,
    name: String,
    key_hash: String,
    old_key_hash: Option<String>,
    old_key_until: Option<i64>,
    created_at: i64,
    max_runs: Option<i64>,
    last_serial: i64,
    last_worker: i64,
    last_tick_at: i64,
    last_tick_job: i64,
    owner: Option<String>,
    epoch: i64,
}

entity! { calendar, "calendars", key { namespace: String, name: String }
    version: i64,
    saved_by: String,
    definition: String,
}

entity! { channel, "channels", key { namespace: String, name: String }
    next_try_at: i64,
    claimed_until: i64,
    sent_at: Option<i64>,
    failed_tries: i64,
    error: Option<String>,
    definition: String,
}

entity! { alert_rule, "alert_rules", key { namespace: String, name: String }
    app_id: i64,
    saved_at: i64,
    definition: String,
}

entity! { alert_mark, "alert_marks", key { app_id: i64, rule: String, job: String }
    mark: String,
}

entity! { alert, "alerts", key { id: i64 }
    app_id: i64,
    job: String,
    kind: String,
    detail: String,
    failures: Option<String>,
}

entity! { delivery, "deliveries", key { alert_id: i64, channel: String }
    namespace: String,
    app_id: i64,
    sent_at: Option<i64>,
}

entity! { job, "jobs", key { id: i64 }
    app_id: i64,
    name: String,
    version_id: i64,
    is_workflow: bool,
    deleted: bool,
    ticks_since: i64,
    anchor: i64,
    failed_run: Option<i64>,
    failures: i64,
}

entity! { job_version, "job_versions", key { id: i64 }
    job: String,
    number: i64,
    created_at: i64,
    author: String,
    config: String,
    nodes: Option<String>,
}

entity! { file_part, "file_parts", key { app_id: i64 }
    part: String,
}

entity! { audit_entry, "audit_entries", key { id: i64 }
    app_id: i64,
    namespace: String,
    time: i64,
    actor: String,
    actor_kind: String,
    action: String,
    subject: String,
    name: String,
    run_id: Option<i64>,
    details: String,
    reason: String,
}

entity! { job_date, "job_dates", key { job_id: i64, date: String }
    succeeded: bool,
}

entity! { worker, "workers", key { app_id: i64, id: i64 }
    session: String,
    connected_at: i64,
    acked: i64,
    draining: bool,
    gone: bool,
    info: String,
}

entity! { run, "runs", key { id: i64 }
    app_id: i64,
    job: String,
    version_id: i64,
    state: String,
    is_workflow: bool,
    business_date: String,
    created_at: i64,
    idempotency_key: Option<String>,
    detail: String,
    params: Option<String>,
    inputs: Option<String>,
    result: Option<String>,
}

entity! { totals, "activity", key { app_id: i64, step: i64, start: i64 }
    succeeded: i64,
    failed: i64,
    other: i64,
    subtasks_succeeded: i64,
    subtasks_failed: i64,
}

// Also a workflow's results by node, and under negative numbers a run's large parameters and inputs.
entity! { checkpoint, "checkpoints", key { run_id: i64, task: i64 }
    value: String,
}

entity! { content, "contents", key { id: i64 }
    run_id: i64,
    parent: i64,
    count: i64,
    bytes: i64,
    labels: Vec<u8>,
    names: Vec<u8>,
    payloads: Vec<u8>,
}

entity! { block, "blocks", key { id: i64 }
    app_id: i64,
    run_id: i64,
    content_id: i64,
    bytes: i64,
    created_at: i64,
    first_task: i64,
    waiting: i64,
    running: i64,
    succeeded: i64,
    failed: i64,
    skipped: i64,
    cancelled: i64,
    data: Vec<u8>,
}

entity! { outcome, "outcomes", key { id: i64 }
    run_id: i64,
    block_id: i64,
    first_task: i64,
    last_task: i64,
    bytes: i64,
    data: Vec<u8>,
}

entity! { log, "logs", key { id: i64 }
    app_id: i64,
    run_id: i64,
    lines: i64,
    top_level: i64,
    earliest: i64,
    latest: i64,
    first_subtask: i64,
    last_subtask: i64,
    has_stage_lines: bool,
    data: Vec<u8>,
}

entity! { purge, "purges", key { run_id: i64 } }

entity! { last_result, "last_results", key { app_id: i64, job: String }
    run_id: i64,
    result: String,
}

entity! { server, "servers", key { id: String }
    connection_name: String,
    url: String,
    version: String,
    joined_at: i64,
    seen_at: i64,
}

/// Calls a macro with every table that holds users' data.
macro_rules! for_each_table {
    ($apply:ident) => {
        $apply!(
            setting,
            namespace,
            user,
            grant,
            token,
            session,
            application,
            calendar,
            channel,
            alert_rule,
            alert_mark,
            alert,
            delivery,
            job,
            job_version,
            file_part,
            audit_entry,
            job_date,
            worker,
            run,
            totals,
            checkpoint,
            content,
            block,
            outcome,
            log,
            purge,
            last_result
        )
    };
}
pub(crate) use for_each_table;
