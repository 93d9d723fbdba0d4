use serde::{Deserialize, Serialize};

use crate::{Problem, limits, text};

pub const DEFAULT_NAMESPACE: &str = "default";

/// Names an application.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AppRef {
    pub namespace: String,
    pub name: String,
}

/// The rule for the names of applications, jobs and calendars, which stand in URLs.
pub fn check_name(name: &str) -> Result<(), Problem> {
    let limit = limits::NAME_CHARS;
    if is_name(name, "-_.") {
        return Ok(());
    }
    let text = text!(
        "use 1 to {limit} letters, digits, “-”, “_” or “.”, and start with a letter or a digit",
        "请使用 1 到 {limit} 个汉字、字母、数字、“-”、“_”或“.”，且不能以符号开头"
    );
    Err(Problem::invalid(text).at("name"))
}

/// Letters and digits of any script, and after the first also these `marks`.
pub(crate) fn is_name(name: &str, marks: &str) -> bool {
    name.starts_with(char::is_alphanumeric)
        && name.chars().count() <= limits::NAME_CHARS
        && name.chars().all(|character| character.is_alphanumeric() || marks.contains(character))
}
