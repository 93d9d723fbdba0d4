//! A job's configuration as the fields of its form, and back. A field's name is its path in a [`Problem`].

use fanfold_model::{
    Backoff, DateRule, JobConfig, Misfire, Mode, Overlap, Problem, Routing, Schedule, Shards, Throttle, text,
};

use super::{
    reading::{WALL_CLOCK, required, typed},
    work,
};
use crate::Fields;

pub fn write(config: &JobConfig) -> Fields {
    let shards = config.shards.as_ref().map(|shards| match shards {
        Shards::Count(count) => count.to_string(),
        Shards::Typed(typed) => typed.clone(),
    });
    let labels: Vec<_> = config.routing.labels.iter().map(|(key, value)| format!("{key}={value}")).collect();
    work::write(write_schedule(config.schedule.as_ref()), config)
        .with("mode", config.mode)
        .with("handler", &config.handler)
        .with("description", &config.description)
        .with_flag("enabled", config.enabled)
        .with("params", typed(&config.params))
        .with_some("shards", shards)
        .with("misfire.policy", config.misfire.policy)
        .with("misfire.limit", config.misfire.limit)
        .with("overlap.limit", config.overlap.limit)
        .with("overlap.policy", config.overlap.policy)
        .with("overlap.queue_limit", config.overlap.queue_limit)
        .with("business_date.offset", config.business_date.offset)
        .with_some("business_date.calendar", config.business_date.calendar.as_ref())
        .with_some("business_date.timezone", config.business_date.timezone.as_ref())
        .with_flag("wait_for_previous_date", config.wait_for_previous_date)
        .with("retries", config.retries)
        .with("backoff.initial", config.backoff.initial)
        .with("backoff.factor", config.backoff.factor)
        .with("backoff.max", config.backoff.max)
        .with("run_retries", config.run_retries)
        .with("run_retry_delay", config.run_retry_delay)
        .with_some("task_timeout", config.task_timeout)
        .with_some("run_timeout", config.run_timeout)
        .with_flag("reduce_if_failed", config.reduce_if_failed)
        .with_some("throttle.per_run", config.throttle.per_run)
        .with_some("throttle.per_worker", config.throttle.per_worker)
        .with_some("throttle.per_second", config.throttle.per_second)
        .with("priority", config.priority)
        .with("routing.strategy", config.routing.strategy)
        .with("routing.labels", labels.join("\n"))
        .with("routing.workers", config.routing.workers.join(", "))
        .with_some("routing.max_cpu", config.routing.max_cpu)
        .with_some("routing.max_memory", config.routing.max_memory)
        .with_some("routing.max_disk", config.routing.max_disk)
        .with("on_worker_lost", config.on_worker_lost)
        .with_some("keep_successes", config.keep_successes)
}

fn write_schedule(schedule: Option<&Schedule>) -> Fields {
    let Some(schedule) = schedule else { return Fields::of("schedule", "manual") };
    let kind = match schedule {
        Schedule { every: Some(_), .. } => "every",
        Schedule { delay: Some(_), .. } => "delay",
        Schedule { at: Some(_), .. } => "at",
        _ => "cron",
    };
    let fields = Fields::of("schedule", kind).with_some("schedule.timezone", schedule.timezone.as_ref());
    let zone = fields.zone("schedule.timezone").unwrap_or(chrono_tz::UTC);
    fields
        .with_some("schedule.cron", schedule.cron.as_ref())
        .with_some("schedule.dialect", schedule.dialect)
        .with_some("schedule.every", schedule.every)
        .with_some("schedule.delay", schedule.delay)
        .with_some("schedule.at", schedule.at.map(|at| at.with_timezone(&zone).format(WALL_CLOCK)))
        .with_some("schedule.start_date", schedule.start_date)
        .with_some("schedule.end_date", schedule.end_date)
        .with("schedule.windows", schedule.windows.join(", "))
        .with_some("schedule.calendar", schedule.calendar.as_ref())
}

/// A field that was emptied takes its default.
pub fn read(form: &Fields) -> Result<JobConfig, Problem> {
    let default = JobConfig::default();
    let mode = form.value("mode")?.unwrap_or_default();
    let shards = |typed: String| typed.parse().map_or(Shards::Typed(typed), Shards::Count);
    let (handler, script, http) = work::read(form, mode)?;
    Ok(JobConfig {
        mode,
        handler,
        script,
        http,
        description: form.text("description").unwrap_or_default(),
        enabled: form.has("enabled"),
        params: form.json("params")?.unwrap_or_default(),
        shards: form.text("shards").filter(|_| mode == Mode::Sharded).map(shards),
        schedule: read_schedule(form)?,
        misfire: Misfire {
            policy: form.value("misfire.policy")?.unwrap_or_default(),
            limit: form.number("misfire.limit")?.unwrap_or(default.misfire.limit),
        },
        overlap: Overlap {
            limit: form.number("overlap.limit")?.unwrap_or(default.overlap.limit),
            policy: form.value("overlap.policy")?.unwrap_or_default(),
            queue_limit: form.number("overlap.queue_limit")?.unwrap_or(default.overlap.queue_limit),
        },
        business_date: DateRule {
            offset: form.number("business_date.offset")?.unwrap_or_default(),
            calendar: form.text("business_date.calendar"),
            timezone: form.text("business_date.timezone"),
        },
        wait_for_previous_date: form.has("wait_for_previous_date"),
        retries: form.number("retries")?.unwrap_or(default.retries),
        backoff: Backoff {
            initial: form.value("backoff.initial")?.unwrap_or(default.backoff.initial),
            factor: form.number("backoff.factor")?.unwrap_or(default.backoff.factor),
            max: form.value("backoff.max")?.unwrap_or(default.backoff.max),
        },
        run_retries: form.number("run_retries")?.unwrap_or(default.run_retries),
        run_retry_delay: form.value("run_retry_delay")?.unwrap_or(default.run_retry_delay),
        task_timeout: form.value("task_timeout")?,
        run_timeout: form.value("run_timeout")?,
        reduce_if_failed: form.has("reduce_if_failed"),
        throttle: read_throttle(form, "throttle.")?,
        priority: form.number("priority")?.unwrap_or(default.priority),
        routing: Routing {
            strategy: form.value("routing.strategy")?.unwrap_or_default(),
            labels: form.labels("routing.labels")?,
            workers: form.list("routing.workers"),
            max_cpu: form.number("routing.max_cpu")?,
            max_memory: form.number("routing.max_memory")?,
            max_disk: form.number("routing.max_disk")?,
        },
        on_worker_lost: form.value("on_worker_lost")?.unwrap_or_default(),
        keep_successes: form.number("keep_successes")?,
    })
}

pub fn read_throttle(form: &Fields, prefix: &str) -> Result<Throttle, Problem> {
    Ok(Throttle {
        per_run: form.number(&format!("{prefix}per_run"))?,
        per_worker: form.number(&format!("{prefix}per_worker"))?,
        per_second: form.number(&format!("{prefix}per_second"))?,
    })
}

/// The form keeps what was typed for every kind of schedule. Only the chosen kind counts.
pub fn read_schedule(form: &Fields) -> Result<Option<Schedule>, Problem> {
    let mut schedule = Schedule::default();
    match form.get("schedule") {
        "" | "manual" => return Ok(None),
        "cron" => {
            schedule.cron = Some(required("schedule.cron", form.text("schedule.cron"))?);
            schedule.dialect = form.value("schedule.dialect")?;
        }
        "every" => schedule.every = Some(required("schedule.every", form.value("schedule.every")?)?),
        "delay" => schedule.delay = Some(required("schedule.delay", form.value("schedule.delay")?)?),
        "at" => schedule.at = Some(required("schedule.at", form.time("schedule.at", "schedule.timezone")?)?),
        other => {
            let text = text!("“{other}” is not a kind of schedule", "“{other}”不是有效的调度方式");
            return Err(Problem::invalid(text).at("schedule"));
        }
    }
    Ok(Some(Schedule {
        timezone: form.text("schedule.timezone"),
        start_date: form.date("schedule.start_date")?,
        end_date: form.date("schedule.end_date")?,
        windows: form.list("schedule.windows"),
        calendar: form.text("schedule.calendar"),
        ..schedule
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn opening_and_saving_a_job_changes_nothing() {
        let jobs = [
            r#"{"handler": "a", "params": "20"}"#,
            r#"{"mode": "broadcast", "script": {"interpreter": "sh -e", "source": "  a\nb\n", "reduce": true}}"#,
            r#"{"http": {"method": "PUT", "url": "http://localhost/", "body": "{}\n", "timeout": "5s",
                "headers": [{"name": "A", "value": "b: c"}, {"name": "D", "value": "********", "secret": true}],
                "success": {"status": "200", "contains": "ok", "field": "code", "equals": "0"}}}"#,
            r#"{"handler": "a", "mode": "sharded", "shards": 4, "schedule": {"every": "90s"}}"#,
            r#"{"handler": "a", "schedule": {"at": "2030-03-20T16:30:05Z", "timezone": "Asia/Shanghai"}}"#,
            r#"{"handler": "a", "mode": "sharded", "shards": "0=a,1=b", "description": "d", "enabled": false,
                "params": {"id": 9007199254740993, "rate": 0.10},
                "schedule": {"cron": "0 0 9 ? * 2", "dialect": "quartz", "timezone": "Asia/Shanghai", "calendar": "c",
                    "start_date": "2025-01-01", "end_date": "2026-01-01", "windows": ["09:00-11:30", "13:00-15:00"]},
                "misfire": {"policy": "all", "limit": 7}, "overlap": {"limit": 2, "policy": "skip", "queue_limit": 3},
                "business_date": {"offset": -1, "calendar": "c", "timezone": "UTC"}, "wait_for_previous_date": true,
                "retries": 4, "backoff": {"initial": "5m", "factor": 1.5, "max": "2h"}, "run_retries": 1,
                "run_retry_delay": "10s", "task_timeout": "1m", "run_timeout": "2d", "reduce_if_failed": false,
                "throttle": {"per_run": 5, "per_worker": 6, "per_second": 0.5}, "priority": 9,
                "routing": {"strategy": "sticky", "labels": {"zone": "a,b", "gpu": "yes"}, "workers": ["w1", "w2"],
                    "max_cpu": 80, "max_memory": 81, "max_disk": 82},
                "on_worker_lost": "hold", "keep_successes": 10}"#,
        ];
        for job in jobs {
            let config: JobConfig = serde_json::from_str(job).unwrap();
            assert_eq!(read(&Fields::parse(&write(&config).encode())).unwrap(), config);
        }
    }
}
