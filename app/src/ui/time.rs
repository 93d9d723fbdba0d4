//! Times are relative for an hour, then absolute in the viewer's zone.

use std::{sync::Arc, time::Duration};

use chrono::{Datelike, NaiveDateTime, SecondsFormat, TimeDelta, Timelike, Weekday};
use fanfold_model::{DateTime, Millis};
use leptos::prelude::*;

use crate::browser;

type Offset = Arc<dyn Fn(DateTime) -> TimeDelta + Send + Sync>;

/// The server's clock. The browser starts from the instant that the server rendered with, and in UTC as it did.
#[derive(Clone, Copy)]
pub struct Clock {
    now: RwSignal<Millis>,
    /// How far the viewer's wall clock is ahead of UTC at an instant, once that is known.
    offset: RwSignal<Option<Offset>>,
}

impl Clock {
    pub fn provide(rendered_at: Millis) {
        let clock = Self { now: RwSignal::new(rendered_at), offset: RwSignal::new(None) };
        provide_context(clock);
        Effect::new(move || {
            let behind = rendered_at - js_sys::Date::now() as Millis;
            // Less than this is the time that the page took to load, not a wrong clock.
            let skew = if behind.abs() < 30_000 { 0 } else { behind };
            clock.offset.set(Some(Arc::new(|time| browser::utc_offset(time.timestamp_millis()))));
            let tick = move || {
                clock.now.set(js_sys::Date::now() as Millis + skew);
                clock.refresh_panels();
            };
            set_interval(tick, Duration::from_secs(1));
        });
    }

    /// For a panel.
    #[cfg(feature = "ssr")]
    pub fn provide_stopped(viewer: &crate::Viewer) {
        let offset =
            viewer.zone.parse::<chrono_tz::Tz>().ok().map(|zone| -> Offset {
                Arc::new(move |time| time.with_timezone(&zone).naive_local() - time.naive_utc())
            });
        provide_context(Self { now: RwSignal::new(viewer.now), offset: RwSignal::new(offset) });
    }

    /// A panel's relative times and running durations would stay as the server wrote them.
    pub fn refresh_panels(self) {
        let refresh = |selector, attribute, words: &dyn Fn(DateTime) -> String| {
            for element in browser::find_all(selector) {
                let words = element.get_attribute(attribute).and_then(|time| time.parse().ok()).map(words);
                if words != element.text_content() {
                    element.set_text_content(words.as_deref());
                }
            }
        };
        untrack(|| {
            refresh(".served time[data-relative]", "datetime", &|time| self.relative(time));
            refresh(".served [data-since]", "data-since", &|start| between(start, self.now()));
        });
    }

    pub fn now(self) -> Millis {
        self.now.get()
    }

    pub fn this_year(self) -> i32 {
        fanfold_model::time_of(self.now.get_untracked()).year()
    }

    /// The time on the viewer's wall clock, and what to write after it.
    pub fn wall(self, time: DateTime) -> (NaiveDateTime, &'static str) {
        match self.offset.get() {
            Some(offset) => (time.naive_utc() + offset(time), ""),
            None => (time.naive_utc(), " UTC"),
        }
    }

    fn absolute(self, time: DateTime) -> String {
        let (wall, zone) = self.wall(time);
        format!("{}{zone}", date_and_time(wall))
    }

    fn relative(self, time: DateTime) -> String {
        let ahead = (time.timestamp_millis() - self.now.get()) / 1000;
        let (seconds, minutes) = (ahead.abs(), ahead.abs() / 60);
        match ahead {
            -4..=1 => t!("just now", "刚刚").to_owned(),
            2..60 => tf!("in {seconds} s", "{seconds} 秒后"),
            60..3600 => tf!("in {minutes} min", "{minutes} 分钟后"),
            -59..-4 => tf!("{seconds} s ago", "{seconds} 秒前"),
            -3599..-59 => tf!("{minutes} min ago", "{minutes} 分钟前"),
            _ => self.absolute(time),
        }
    }
}

pub fn clock() -> Clock {
    expect_context()
}

fn time_of_day(wall: NaiveDateTime) -> String {
    format!("{:02}:{:02}:{:02}", wall.hour(), wall.minute(), wall.second())
}

pub fn date_and_time(wall: NaiveDateTime) -> String {
    format!("{} {}", wall.date(), time_of_day(wall))
}

pub fn weekday(day: Weekday) -> &'static str {
    match day {
        Weekday::Mon => t!("Mon", "周一"),
        Weekday::Tue => t!("Tue", "周二"),
        Weekday::Wed => t!("Wed", "周三"),
        Weekday::Thu => t!("Thu", "周四"),
        Weekday::Fri => t!("Fri", "周五"),
        Weekday::Sat => t!("Sat", "周六"),
        Weekday::Sun => t!("Sun", "周日"),
    }
}

fn element(time: DateTime, is_relative: bool, text: fn(Clock, DateTime) -> String) -> AnyView {
    let clock = clock();
    let machine = time.to_rfc3339_opts(SecondsFormat::Millis, true);
    let (whole, shown) = (move || clock.absolute(time), move || text(clock, time));
    view! { <time datetime=machine data-relative=is_relative title=whole>{shown}</time> }.into_any()
}

pub fn when(time: DateTime) -> AnyView {
    element(time, true, Clock::relative)
}

/// `03-20 09:00:01.250`, for log lines.
pub fn instant(time: DateTime) -> AnyView {
    element(time, false, |clock, time| {
        let (wall, zone) = clock.wall(time);
        format!(
            "{:02}-{:02} {}.{:03}{zone}",
            wall.month(),
            wall.day(),
            time_of_day(wall),
            time.timestamp_subsec_millis()
        )
    })
}

pub fn duration(millis: f64) -> String {
    let seconds = (millis / 1000.0) as u64;
    match millis {
        ..0.1 => "<0.1 ms".to_owned(),
        ..10.0 => format!("{} ms", (millis * 10.0).round() / 10.0),
        ..1000.0 => format!("{} ms", millis.floor()),
        ..60_000.0 => format!("{} s", (millis / 100.0).floor() / 10.0),
        ..3_600_000.0 => format!("{} min {} s", seconds / 60, seconds % 60),
        _ => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}

/// The time from `start` to `end`. It keeps counting while there is no end.
pub fn elapsed(start: Option<DateTime>, end: Option<DateTime>) -> AnyView {
    let Some(start) = start else { return ().into_any() };
    let now = clock().now;
    let text = move || between(start, end.map_or_else(|| now.get(), |end| end.timestamp_millis()));
    let since = end.is_none().then(|| start.to_rfc3339_opts(SecondsFormat::Millis, true));
    view! { <span class="elapsed" data-since=since>{text}</span> }.into_any()
}

fn between(start: DateTime, end: Millis) -> String {
    match end - start.timestamp_millis() {
        ..1 => "<1 ms".to_owned(),
        millis => duration(millis as f64),
    }
}

/// How long an attempt took, or has been running.
pub fn took(started_at: Option<DateTime>, duration_ms: Option<f64>, running: bool) -> AnyView {
    if running { elapsed(started_at, None) } else { duration_ms.map(duration).into_any() }
}
