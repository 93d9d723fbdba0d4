//! A time of day by which a job must have succeeded.

use std::{iter::successors, sync::Arc};

use fanfold_model::{Calendar, Deadline, Millis, Problem, Text, text, unknown_day};

use crate::{
    check_found, half_width,
    window::time_of_day,
    words::clock_time,
    zone::{DAY, LAST_DATE, Wall, Zone, date_of, days_from, midnight_of},
};

#[derive(Clone, Debug)]
pub struct Deadlines {
    time: Millis,
    since: Millis,
    zone: Zone,
    calendar: Option<Arc<Calendar>>,
    calendar_name: String,
}

impl Deadlines {
    /// `calendar` is the one that `deadline` names.
    pub fn new(deadline: &Deadline, calendar: Option<Arc<Calendar>>) -> Result<Self, Problem> {
        check_found(deadline.calendar.as_deref(), calendar.as_ref())?;
        let read = |field: &str, typed: &str| {
            let text = text!(
                "“{typed}” is not a time of day. Give one on the 24-hour clock, such as 06:30",
                "“{typed}”不是有效的时刻，请按 24 小时制填写，例如 06:30"
            );
            time_of_day(&half_width(typed)).map(|time| time % DAY).ok_or_else(|| Problem::invalid(text).at(field))
        };
        Ok(Self {
            time: read("time", &deadline.time)?,
            since: deadline.since.as_deref().map_or(Ok(0), |since| read("since", since))?,
            zone: Zone::named(deadline.timezone.as_deref())?,
            calendar,
            calendar_name: deadline.calendar.clone().unwrap_or_default(),
        })
    }

    /// The first deadline strictly after `after`. Where the calendar has run out, every day has one.
    pub fn next_after(&self, after: Millis) -> Option<Millis> {
        self.first_at(self.time, self.calendar.as_deref(), after)
    }

    /// From when a success meets the deadline `due`.
    pub fn start_of(&self, due: Millis) -> Millis {
        let next = |after: &Millis| self.first_at(self.since, None, *after);
        successors(next(&(due - 2 * DAY)), next).take_while(|start| *start < due).last().unwrap_or(due - DAY)
    }

    pub fn miss_in_words(&self, due: Millis) -> Text {
        let (since, time, zone) = (clock_time(self.since), clock_time(self.time), self.zone.name());
        let day = date_of(self.zone.wall(due));
        let miss = text!(
            "no run succeeded from {since} to {time} on {day} ({zone})",
            "{since} 至 {day} {time}（{zone}）之间没有成功的运行"
        );
        if self.calendar.as_ref().is_none_or(|calendar| calendar.covers(day)) {
            return miss;
        }
        let Text { en, zh } = unknown_day(&self.calendar_name, day);
        Text { en: format!("{}, and {en}", miss.en), zh: format!("{}，且{zh}", miss.zh) }
    }

    fn first_at(&self, time: Millis, calendar: Option<&Calendar>, after: Millis) -> Option<Millis> {
        self.zone.first_reaching(after + 1, |from: Wall| {
            let mut days = days_from(from, LAST_DATE).filter(|(_, entered)| *entered <= time).map(|(date, _)| date);
            let day = days.find(|date| calendar.is_none_or(|calendar| calendar.may_be_working_day(*date)))?;
            Some(midnight_of(day) + time)
        })
    }
}
