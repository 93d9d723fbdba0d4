//! Typed text to values. Each refusal names its field.

use std::{collections::BTreeMap, str::FromStr};

use chrono::{NaiveDate, NaiveDateTime, TimeZone};
use chrono_tz::Tz;
use fanfold_model::{CauseId, DateTime, Json, Kind, Problem, RunId, Save, text};

use crate::Fields;

type Read<T> = Result<Option<T>, Problem>;

/// How `<input type="datetime-local">` writes a time.
pub const WALL_CLOCK: &str = "%Y-%m-%dT%H:%M:%S";
const LIST_SEPARATORS: [char; 6] = ['\n', ',', '，', ';', '；', '、'];

impl Fields {
    pub(crate) fn text(&self, name: &str) -> Option<String> {
        Some(self.get(name).trim().replace("\r\n", "\n")).filter(|text| !text.is_empty())
    }

    fn read<T>(&self, name: &str, parse: impl Fn(&str) -> Result<T, Problem>) -> Read<T> {
        self.text(name).map(|typed| parse(&typed).map_err(|problem| problem.at(name))).transpose()
    }

    /// A duration, an id or one of a set of words.
    pub(crate) fn value<T: FromStr<Err = Problem>>(&self, name: &str) -> Read<T> {
        self.read(name, str::parse)
    }

    pub(crate) fn number<T: FromStr>(&self, name: &str) -> Read<T> {
        self.read(name, |typed| {
            let text = text!("“{typed}” is not a number that fits here", "“{typed}”不是此处可用的数字");
            typed.parse().map_err(|_| Problem::invalid(text))
        })
    }

    pub(crate) fn json(&self, name: &str) -> Read<Json> {
        self.read(name, Json::from_typed)
    }

    pub(crate) fn date(&self, name: &str) -> Read<NaiveDate> {
        self.read(name, |typed| {
            let text = text!("“{typed}” is not a date such as 2025-03-20", "“{typed}”不是有效的日期，例如 2025-03-20");
            typed.parse().map_err(|_| Problem::invalid(text))
        })
    }

    pub(crate) fn zone(&self, name: &str) -> Result<Tz, Problem> {
        let zone = self.read(name, |typed| {
            let known = chrono_tz::TZ_VARIANTS.into_iter().find(|zone| zone.name().eq_ignore_ascii_case(typed));
            let text =
                text!("“{typed}” is not a zone such as Asia/Shanghai", "“{typed}”不是有效的时区，例如 Asia/Shanghai");
            known.ok_or(Problem::invalid(text))
        });
        Ok(zone?.unwrap_or(Tz::UTC))
    }

    /// A time on the wall clock of the zone in the field `zone`.
    pub(crate) fn time(&self, name: &str, zone: &str) -> Read<DateTime> {
        let zone = if self.has(name) { self.zone(zone)? } else { Tz::UTC };
        self.read(name, |typed| {
            let formats = [WALL_CLOCK, "%Y-%m-%dT%H:%M"];
            let wall = formats.iter().find_map(|format| NaiveDateTime::parse_from_str(typed, format).ok());
            let time = wall.and_then(|wall| zone.from_local_datetime(&wall).earliest());
            let text = text!("there is no time “{typed}” in {zone}", "时区 {zone} 中不存在时间“{typed}”");
            time.map(|time| time.to_utc()).ok_or(Problem::invalid(text))
        })
    }

    pub(crate) fn list(&self, name: &str) -> Vec<String> {
        self.get(name)
            .split(LIST_SEPARATORS)
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .map(str::to_owned)
            .collect()
    }

    /// `key=value`, one to a line. A line may hold several, if each has its `=`.
    pub(crate) fn labels(&self, name: &str) -> Result<BTreeMap<String, String>, Problem> {
        let pair = |typed: &str| {
            let (key, value) = typed.split_once(['=', '＝'])?;
            Some((key.trim().to_owned(), value.trim().to_owned()))
        };
        let mut labels = BTreeMap::new();
        for line in self.get(name).lines().filter(|line| !line.trim().is_empty()) {
            let several = line.split(LIST_SEPARATORS).filter(|item| !item.trim().is_empty()).map(pair).collect();
            let pairs: Option<Vec<_>> = Option::or(several, pair(line).map(|one| vec![one]));
            let text = text!("“{line}” is not a label such as zone=east", "“{line}”不是有效的标签，例如 zone=east");
            labels.extend(pairs.ok_or_else(|| Problem::invalid(text).at(name))?);
        }
        Ok(labels)
    }

    /// Splits `application/job` and `application/workflow:name`.
    pub(crate) fn job_in(&self, name: &str) -> (Kind, &str, &str) {
        let (app, key) = self.get(name).split_once('/').unwrap_or_default();
        let (kind, name) = Kind::of(key);
        (kind, app, name)
    }

    /// Splits `application/job/version`.
    pub(crate) fn version_in(&self, name: &str) -> Result<(Kind, &str, &str, u32), Problem> {
        let (kind, app, rest) = self.job_in(name);
        let (job, version) = rest.rsplit_once('/').unwrap_or_default();
        Ok((kind, app, job, required(name, version.parse().ok())?))
    }

    /// Splits `workflow run/node`, `user/application` and the like. The second may be absent.
    pub(crate) fn pair_in(&self, name: &str) -> (&str, &str) {
        self.get(name).split_once('/').unwrap_or((self.get(name), ""))
    }

    /// Splits `run/cause`.
    pub(crate) fn group_in(&self, name: &str) -> Result<(RunId, CauseId), Problem> {
        let (run, cause) = self.pair_in(name);
        Ok((run.parse()?, cause.parse()?))
    }

    /// `version` is the one that the form opened with, and `over` a later one that its user has been shown.
    pub(crate) fn save(&self) -> Result<Save, Problem> {
        Ok(Save::at(self.number("over")?.or(self.number("version")?).unwrap_or(0)))
    }
}

pub fn required<T>(name: &str, value: Option<T>) -> Result<T, Problem> {
    let text = text!("fill this in", "此项必填");
    value.ok_or_else(|| Problem::invalid(text).at(name))
}

/// JSON as a field shows it.
pub fn typed(json: &Json) -> &str {
    if json.is_null() { "" } else { json.as_str() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_read_as_people_type_them() {
        let read = |typed| Fields::of("labels", typed).labels("labels").map(|labels| format!("{labels:?}"));
        assert_eq!(
            read("zone = east，gpu＝yes,\r\n\r\ncities=a,b").unwrap(),
            r#"{"cities": "a,b", "gpu": "yes", "zone": "east"}"#
        );
        assert_eq!(read("east").unwrap_err().field.as_deref(), Some("labels"));
    }
}
