use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{Problem, check_size, limits, text};

/// A JSON value kept as its text, so that `9007199254740993` and `0.10` arrive unchanged.
///
/// It cannot be read through `#[serde(flatten)]` or an untagged or internally tagged enum, which buffer values.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(value_type = Value))]
pub struct Json(Arc<RawValue>);

impl Json {
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        serde_json::from_str(text)
    }

    pub fn of(value: &(impl Serialize + ?Sized)) -> serde_json::Result<Self> {
        serde_json::value::to_raw_value(value).map(|raw| Self(raw.into()))
    }

    pub fn string(text: &str) -> Self {
        Self::of(text).unwrap_or_default()
    }

    /// Reads what a worker sent. A broken worker's bytes become a string, so that they can still be seen.
    pub fn from_worker(bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(bytes);
        if text.is_empty() { Self::default() } else { Self::parse(&text).unwrap_or_else(|_| Self::string(&text)) }
    }

    /// Reads what a person typed. Plain text is a string, but text that opens like an object or a list must be JSON.
    pub fn from_typed(typed: &str) -> Result<Self, Problem> {
        let typed = typed.trim();
        match Self::parse(typed) {
            Ok(json) => Ok(json),
            Err(_) if typed.is_empty() => Ok(Self::default()),
            Err(error) if typed.starts_with(['{', '[', '｛']) => Err(Problem::invalid(text!(
                "is not valid JSON: {error}. To pass it as text, put it in double quotes",
                "不是有效的 JSON：{error}。如需作为文本传入，请用英文双引号括起来"
            ))),
            Err(_) => Ok(Self::string(typed)),
        }
    }

    pub fn as_str(&self) -> &str {
        self.0.get()
    }

    pub fn is_null(&self) -> bool {
        self.as_str() == "null"
    }
}

/// Refuses a `field` whose value is over the limit for JSON.
pub(crate) fn check_json(field: &str, value: Option<&Json>) -> Result<(), Problem> {
    check_size(field, value.map_or(0, |value| value.as_str().len()), limits::JSON_BYTES)
}

impl Default for Json {
    fn default() -> Self {
        Self(RawValue::NULL.to_owned().into())
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl fmt::Display for Json {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_text_is_a_string_and_broken_json_is_refused() {
        let read = |typed| Json::from_typed(typed).map(|json| json.to_string());
        assert_eq!(read(" {\"rate\": 0.10} ").unwrap(), "{\"rate\": 0.10}");
        assert_eq!(read("day=2025-03-20").unwrap(), "\"day=2025-03-20\"");
        assert_eq!(read("").unwrap(), "null");
        assert!(read("{count: 20}").unwrap_err().text.en.contains("line 1 column 2"));
    }
}
