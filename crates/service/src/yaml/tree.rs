//! A value as a tree that keeps the order of keys and the spelling of numbers.

use std::{collections::HashSet, fmt};

use fanfold_model::{Json, Problem, limits};
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{IgnoredAny, MapAccess, Visitor},
};
use serde_json::value::RawValue;

/// YAML allows a key 1,024 characters, and an escape takes six for one.
const KEY_BYTES: usize = 160;
/// A file puts a job this deep at most.
const DEPTH_OF_FILE: usize = 8;

/// Its `Display` is its YAML.
#[derive(Clone, Debug)]
pub struct Yaml {
    /// Where it, or its key, stands in the file. 0 if it comes from none.
    pub line: usize,
    pub(super) value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    /// Without quotes, so that its place decides whether it is text.
    Plain(String),
    Text(String),
    /// JSON that YAML cannot spell, such as an object that has one key twice. It is written with the tag `!json`.
    Json(Json),
    List(Vec<Yaml>),
    Map(Vec<(String, Yaml)>),
}

impl PartialEq for Yaml {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl From<Value> for Yaml {
    fn from(value: Value) -> Self {
        Self { line: 0, value }
    }
}

impl FromIterator<(String, Yaml)> for Yaml {
    fn from_iter<Entries: IntoIterator<Item = (String, Yaml)>>(entries: Entries) -> Self {
        Value::Map(entries.into_iter().collect()).into()
    }
}

impl Yaml {
    pub fn of(value: &impl Serialize) -> Self {
        Self::of_json(Json::of(value).unwrap_or_default().as_str(), limits::FILE_DEPTH - DEPTH_OF_FILE)
    }

    /// `value` without the fields that are at their default.
    pub fn beyond_default<T: Serialize + Default>(value: &T) -> Self {
        let mut yaml = Self::of(value);
        yaml.leave_out_defaults::<T>(&[]);
        yaml
    }

    fn of_json(json: &str, room: usize) -> Self {
        let inner = |raw: &RawValue| Self::of_json(raw.get(), room - 1);
        let value = match json.as_bytes().first() {
            Some(b'{' | b'[') if room == 0 => None,
            Some(b'{') => serde_json::from_str::<Entries>(json)
                .ok()
                .filter(Entries::fit_yaml)
                .map(|entries| Value::Map(entries.0.into_iter().map(|(key, raw)| (key, inner(raw))).collect())),
            Some(b'[') => serde_json::from_str::<Vec<&RawValue>>(json)
                .ok()
                .map(|items| Value::List(items.into_iter().map(inner).collect())),
            Some(b'"') => serde_json::from_str(json).ok().map(Value::Text),
            _ => Some(Value::Plain(json.to_owned())),
        };
        value.unwrap_or_else(|| Value::Json(Json::parse(json).unwrap_or_default())).into()
    }

    /// Drops the default fields of the `T` at `path`, or of each `T` of the list there.
    pub fn leave_out_defaults<T: Serialize + Default>(&mut self, path: &[&str]) {
        self.subtract(path, &Self::of(&T::default()));
    }

    fn subtract(&mut self, path: &[&str], defaults: &Self) {
        match (&mut self.value, path) {
            (Value::List(items), _) => items.iter_mut().for_each(|item| item.subtract(path, defaults)),
            (Value::Map(entries), [next, rest @ ..]) => {
                entries.iter_mut().filter(|(key, _)| key == next).for_each(|(_, value)| value.subtract(rest, defaults));
            }
            (Value::Map(entries), []) => entries.retain_mut(|(key, value)| match defaults.get(key) {
                Some(default) if default == value => false,
                Some(default) => {
                    value.subtract(&[], default);
                    true
                }
                None => true,
            }),
            _ => {}
        }
    }

    pub fn has(&self, key: &str) -> bool {
        let Value::Json(json) = &self.value else { return self.get(key).is_some() };
        serde_json::from_str::<Entries>(json.as_str()).is_ok_and(|fields| fields.0.iter().any(|field| field.0 == key))
    }

    fn get(&self, key: &str) -> Option<&Self> {
        let Value::Map(entries) = &self.value else { return None };
        entries.iter().find(|(known, _)| known == key).map(|(_, value)| value)
    }

    pub(super) fn is_null(&self) -> bool {
        matches!(&self.value, Value::Plain(word) if matches!(word.as_str(), "" | "~" | "null" | "Null" | "NULL"))
    }

    /// Says on which line the field stands that `problem` blames, or else the nearest one around it.
    pub fn locate(&self, problem: &Problem) -> Problem {
        super::on_line(self.line_of(problem.field.as_deref().unwrap_or_default()), problem)
    }

    /// `path` is like `nodes[2].after`, and its keys may hold dots themselves.
    fn line_of(&self, path: &str) -> usize {
        let path = path.trim_start_matches('.');
        let step = match &self.value {
            Value::List(items) => path.strip_prefix('[').and_then(|path| {
                let (place, rest) = path.split_once(']')?;
                Some((items.get(place.parse::<usize>().ok()?)?, rest))
            }),
            Value::Map(entries) => entries
                .iter()
                .filter_map(|(key, value)| Some((value, path.strip_prefix(key.as_str())?)))
                .filter(|(_, rest)| rest.is_empty() || rest.starts_with(['.', '[']))
                .min_by_key(|(_, rest)| rest.len()),
            _ => None,
        };
        step.map_or(self.line, |(inner, rest)| inner.line_of(rest))
    }

    /// A word without quotes is a number only if JSON spells it so, and `no`, `010` and dates are text.
    pub(super) fn write_json(&self, json: &mut String) {
        match &self.value {
            _ if self.is_null() => json.push_str("null"),
            Value::Plain(word) => match word.as_str() {
                "true" | "True" | "TRUE" => json.push_str("true"),
                "false" | "False" | "FALSE" => json.push_str("false"),
                _ if is_number(word) => json.push_str(word),
                _ => json.push_str(Json::string(word).as_str()),
            },
            Value::Text(text) => json.push_str(Json::string(text).as_str()),
            Value::Json(exact) => json.push_str(exact.as_str()),
            Value::List(items) => {
                json.push('[');
                for (place, item) in items.iter().enumerate() {
                    json.push_str(if place > 0 { "," } else { "" });
                    item.write_json(json);
                }
                json.push(']');
            }
            Value::Map(entries) => {
                json.push('{');
                for (place, (key, value)) in entries.iter().enumerate() {
                    json.extend([if place > 0 { "," } else { "" }, Json::string(key).as_str(), ":"]);
                    value.write_json(json);
                }
                json.push('}');
            }
        }
    }
}

fn is_number(word: &str) -> bool {
    word.starts_with(|first: char| first == '-' || first.is_ascii_digit())
        && serde_json::from_str::<IgnoredAny>(word).is_ok()
}

/// The fields of a JSON object, in order.
struct Entries<'a>(Vec<(String, &'a RawValue)>);

impl Entries<'_> {
    fn fit_yaml(&self) -> bool {
        let mut seen = HashSet::new();
        self.0.iter().all(|(key, _)| key.len() <= KEY_BYTES && seen.insert(key))
    }
}

impl<'de> Deserialize<'de> for Entries<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
