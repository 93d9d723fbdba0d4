//! The ticks of a schedule.

use std::{iter::successors, sync::Arc};

use fanfold_model::{
    Calendar, Millis, Preview, Problem, Schedule, Span, Text, check_range, text, time_of, unknown_day,
};

use crate::{
    cron::Cron,
    opening::Opening,
    words::{self, Sentence},
    zone::{DAY, LAST_DATE, LAST_YEAR, Zone, date_of, midnight_of},
};

const SHORTEST: Span = Span::from_millis(100);

#[derive(Clone, Debug)]
enum Rhythm {
    Cron(Arc<Cron>),
    Every(Span),
    Delay(Span),
    At(Millis),
}

impl Rhythm {
    fn new(schedule: &Schedule) -> Result<Self, Problem> {
        check_range("every", schedule.every, SHORTEST..=Span::YEAR)?;
        check_range("delay", schedule.delay, SHORTEST..=Span::YEAR)?;
        match (&schedule.cron, schedule.every, schedule.delay, schedule.at) {
            (Some(cron), None, None, None) => Ok(Self::Cron(Arc::new(Cron::parse(cron, schedule.dialect)?))),
            (None, Some(every), None, None) => Ok(Self::Every(every)),
            (None, None, Some(delay), None) => Ok(Self::Delay(delay)),
            (None, None, None, Some(at)) => Ok(Self::At(at.timestamp_millis())),
            _ => Err(Problem::invalid(text!(
                "give exactly one of cron, every, delay and at",
                "cron、every、delay 和 at 必须且只能填写一项"
            ))),
        }
    }
}

/// A checked schedule that can be asked for its ticks.
#[derive(Clone, Debug)]
pub struct Timetable {
    rhythm: Rhythm,
    zone: Zone,
    opening: Opening,
    calendar_name: Option<String>,
}

impl Timetable {
    /// `calendar` is the one that the schedule names. A schedule that has ended still builds.
    pub fn new(schedule: &Schedule, calendar: Option<Arc<Calendar>>) -> Result<Self, Problem> {
        Ok(Self {
            rhythm: Rhythm::new(schedule)?,
            zone: Zone::named(schedule.timezone.as_deref())?,
            opening: Opening::new(schedule, calendar)?,
            calendar_name: schedule.calendar.clone(),
        })
    }

    /// Refuses a schedule that will never fire after `now`, and blames the first field that makes it so.
    pub fn check_fires(&self, now: Millis) -> Result<(), Problem> {
        let silent = |opening| Self { opening, ..self.clone() }.next_after(now, now).is_none();
        if !silent(Opening { keeps_usual_week: true, ..self.opening.clone() }) {
            return Ok(());
        }
        let Opening { start_date, end_date, .. } = self.opening;
        let (field, reason) = if silent(Opening::default()) {
            self.why_rhythm_is_silent(now)
        } else if silent(Opening { start_date, ..Opening::default() }) {
            ("start_date", text!("it has no tick from the start date on", "开始日期之后没有触发时间"))
        } else if end_date.is_some_and(|end| end < date_of(self.zone.wall(now))) {
            ("end_date", text!("the end date has passed", "结束日期已过"))
        } else if silent(Opening { start_date, end_date, ..Opening::default() }) {
            ("end_date", text!("its first tick is after the end date", "首次触发时间晚于结束日期"))
        } else if silent(Opening { calendar: None, ..self.opening.clone() }) {
            ("windows", text!("no tick falls inside a window", "没有任何触发时间落在时间段内"))
        } else {
            ("calendar", text!("no tick falls on a working day", "没有任何触发时间落在工作日"))
        };
        let Text { en, zh } = reason;
        Err(Problem::invalid(text!("this schedule will never fire: {en}", "该调度永远不会触发：{zh}")).at(field))
    }

    fn why_rhythm_is_silent(&self, now: Millis) -> (&'static str, Text) {
        let too_late = text!("schedules end with the year {LAST_YEAR}", "调度最晚只到 {LAST_YEAR} 年");
        match &self.rhythm {
            Rhythm::Cron(cron) if cron.names_years() => {
                ("cron", text!("no such date lies ahead in the years that it names", "所指定的年份中已没有这样的日期"))
            }
            Rhythm::Cron(_) => ("cron", text!("its months have no such day", "所指定的月份中没有这一天")),
            Rhythm::At(at) if *at <= now => ("at", text!("the time has passed", "该时间已过")),
            Rhythm::At(_) => ("at", too_late),
            Rhythm::Every(_) => ("every", too_late),
            Rhythm::Delay(_) => ("delay", too_late),
        }
    }

    /// The first tick strictly after `after`. A fixed rate counts from `anchor`. For a fixed delay, `after` is the end
    /// of the previous run.
    pub fn next_after(&self, after: Millis, anchor: Millis) -> Option<Millis> {
        self.first_tick(after.saturating_add(self.delay().map_or(1, Span::millis)), Millis::MAX, anchor)
    }

    /// Why `tick` must not run, if the calendar has run out by then. Such a tick falls on any day, so that it is noticed.
    pub fn doubt(&self, tick: Millis) -> Option<Text> {
        let (calendar, name) = self.opening.calendar.as_ref().zip(self.calendar_name.as_ref())?;
        let day = date_of(self.zone.wall(tick));
        (!calendar.covers(day)).then(|| unknown_day(name, day))
    }

    pub fn delay(&self) -> Option<Span> {
        match self.rhythm {
            Rhythm::Delay(delay) => Some(delay),
            _ => None,
        }
    }

    /// The latest `most` ticks in `first..=until`, oldest first.
    ///
    /// A fixed delay has at most one, since the tick after it waits for its run.
    pub fn latest_ticks(&self, first: Millis, until: Millis, anchor: Millis, most: usize) -> Vec<Millis> {
        if self.delay().is_some() {
            return self.first_tick(first, until, anchor).into_iter().take(most).collect();
        }
        // Halves the period, later half first, so the cost follows `most` and not the number of ticks.
        let mut ticks = Vec::new();
        let mut periods = vec![(first, until)];
        while ticks.len() < most
            && let Some((from, until)) = periods.pop()
        {
            let Some(tick) = self.first_tick(from, until, anchor) else { continue };
            match self.first_tick(tick + 1, until, anchor) {
                Some(second) => {
                    let split = tick.midpoint(until).max(second);
                    periods.extend([(tick, split - 1), (split, until)]);
                }
                None => ticks.push(tick),
            }
        }
        ticks.reverse();
        ticks
    }

    /// The whole schedule in words.
    pub fn describe(&self) -> Text {
        let sentence = match &self.rhythm {
            Rhythm::Cron(cron) => cron.sentence(),
            Rhythm::Every(every) => Sentence::of(words::every(*every)),
            Rhythm::Delay(delay) => Sentence::of(words::delay(*delay)),
            Rhythm::At(at) => Sentence { needs_zone: true, ..Sentence::of(words::once(self.zone.wall(*at))) },
        };
        sentence.within(&self.opening, self.calendar_name.as_deref(), self.zone)
    }

    /// The next ticks if the schedule were saved at `after`, and if its runs took no time.
    pub fn preview(&self, after: Millis, count: usize) -> Preview {
        let ticks = successors(Some(after), |tick| self.next_after(*tick, after)).skip(1).take(count);
        let mut preview = Preview { description: self.describe(), ..Preview::default() };
        for tick in ticks {
            preview.runs_out = self.doubt(tick);
            if preview.runs_out.is_some() {
                break;
            }
            preview.times.push(time_of(tick));
            preview.local_times.push(time_of(self.zone.wall(tick)).naive_utc());
        }
        preview
    }

    /// The rhythm and the opening take turns to jump ahead until they agree.
    fn first_tick(&self, from: Millis, until: Millis, anchor: Millis) -> Option<Millis> {
        let until = until.min(midnight_of(LAST_DATE) + 2 * DAY);
        let mut from = from.max(0);
        while from <= until {
            let beat = self.first_beat(from, anchor).filter(|beat| *beat <= until)?;
            from = self.zone.first_showing(beat, |wall| self.opening.first_from(wall))?;
            if from == beat {
                return Some(beat);
            }
        }
        None
    }

    /// The first tick at or after `from` if the schedule were always open.
    fn first_beat(&self, from: Millis, anchor: Millis) -> Option<Millis> {
        match &self.rhythm {
            Rhythm::Cron(cron) if cron.keeps_pace() => self.zone.first_showing(from, |wall| cron.first_from(wall)),
            Rhythm::Cron(cron) => self.zone.first_reaching(from, |wall| cron.first_from(wall)),
            Rhythm::Every(every) => {
                let from = from.max(anchor.checked_add(every.millis())?);
                from.checked_add(anchor.checked_sub(from)?.rem_euclid(every.millis()))
            }
            Rhythm::Delay(_) => Some(from),
            Rhythm::At(at) => (*at >= from).then_some(*at),
        }
    }
}
