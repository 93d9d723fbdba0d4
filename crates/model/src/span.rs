use std::{fmt, str::FromStr, time::Duration};

use crate::{Millis, Problem, serde_as_text, text};

/// A length of time, written like `30s` or `1h 30m`, exact to the millisecond.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(value_type = String, example = "30s"))]
pub struct Span(Millis);

impl Span {
    pub const ZERO: Self = Self(0);
    pub const YEAR: Self = Self::days(366);

    pub const fn from_millis(millis: Millis) -> Self {
        Self(millis)
    }

    pub const fn seconds(seconds: i64) -> Self {
        Self(seconds * 1000)
    }

    pub const fn hours(hours: i64) -> Self {
        Self::seconds(hours * 3600)
    }

    pub const fn days(days: i64) -> Self {
        Self::hours(days * 24)
    }

    pub const fn millis(self) -> Millis {
        self.0
    }

    pub fn duration(self) -> Duration {
        Duration::from_millis(self.0.max(0).unsigned_abs())
    }
}

impl fmt::Display for Span {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        // Whole days are written out, since the library's months and years have odd lengths.
        const DAY: Millis = Span::days(1).millis();
        let rest = humantime::format_duration(Self(self.0 % DAY).duration());
        match (self.0 / DAY, self.0 % DAY) {
            (0, _) => write!(formatter, "{rest}"),
            (days, 0) => write!(formatter, "{days}d"),
            (days, _) => write!(formatter, "{days}d {rest}"),
        }
    }
}

impl FromStr for Span {
    type Err = Problem;

    fn from_str(typed: &str) -> Result<Self, Problem> {
        // Lower case, or `5M` would be five months.
        let parsed = humantime::parse_duration(&typed.trim().to_lowercase()).ok();
        parsed.and_then(|duration| Millis::try_from(duration.as_millis()).ok()).map(Self).ok_or_else(|| {
            Problem::invalid(text!(
                "“{typed}” is not a duration. Give a number and a unit, such as 500ms, 30s, 5m or 2h",
                "“{typed}”不是有效的时长，请填写数字加单位，例如 500ms、30s、5m 或 2h"
            ))
        })
    }
}

serde_as_text!(Span);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_people_type() {
        for (typed, shown) in [("5M", "5m"), (" 90 seconds", "1m 30s"), ("1.5h", "1h 30m"), ("40d 1h", "40d 1h")] {
            assert_eq!(typed.parse::<Span>().unwrap().to_string(), shown);
        }
        assert!("30".parse::<Span>().is_err());
    }
}
