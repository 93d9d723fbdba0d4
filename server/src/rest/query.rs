//! Reads a query string as people and their tools send it.

use fanfold_model::{DEFAULT_NAMESPACE, Problem, text};
use fanfold_service::unreadable;
use serde::de::DeserializeOwned;
use utoipa::{IntoParams, openapi::path::ParameterIn};

/// The parameters that every route takes, and those of one route.
pub struct Parameters<Query> {
    pub namespace: String,
    /// For the audit trail.
    pub reason: String,
    pub query: Query,
}

pub fn read<Query: DeserializeOwned + IntoParams>(raw: &str) -> Result<Parameters<Query>, Problem> {
    let (mut namespace, mut reason) = (None, None);
    let mut others = form_urlencoded::Serializer::new(String::new());
    for (name, value) in form_urlencoded::parse(raw.as_bytes()) {
        match &*name {
            "namespace" if namespace.is_some() => {
                return Err(Problem::invalid(text!("is given twice", "重复出现")).at("namespace"));
            }
            "namespace" => namespace = Some(value.into_owned()).filter(|namespace| !namespace.is_empty()),
            "reason" => _ = reason.get_or_insert(value.into_owned()),
            // A script's first `cursor=`, or a filter that was left blank.
            _ if value.is_empty() && takes::<Query>(&name) => {}
            "from" | "to" => _ = others.append_pair(&name, &with_plus_restored(&value)),
            _ => _ = others.append_pair(&name, &value),
        }
    }
    let others = others.finish();
    let parameters = serde_urlencoded::Deserializer::new(form_urlencoded::parse(others.as_bytes()));
    let query = serde_path_to_error::deserialize(parameters).map_err(|error| unreadable(&error))?;
    let namespace = namespace.unwrap_or_else(|| DEFAULT_NAMESPACE.to_owned());
    Ok(Parameters { namespace, reason: reason.unwrap_or_default(), query })
}

fn takes<Query: IntoParams>(name: &str) -> bool {
    Query::into_params(|| Some(ParameterIn::Query)).iter().any(|parameter| parameter.name == name)
}

/// The plus of `09:30:00+08:00` arrives as a space unless it was escaped.
fn with_plus_restored(time: &str) -> String {
    match time.trim().rsplit_once(' ') {
        Some((clock, offset)) if clock.contains(':') && offset.starts_with(|first: char| first.is_ascii_digit()) => {
            format!("{clock}+{offset}")
        }
        _ => time.trim().to_owned(),
    }
}

/// Fills a filter from the path, where the query must not give it too.
pub fn fill<T>(filter: &mut Option<T>, name: &str, from_path: T) -> Result<(), Problem> {
    match filter.replace(from_path) {
        Some(_) => Err(Problem::invalid(text!("is already given by the path", "已在路径中给出")).at(name)),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use fanfold_model::RunQuery;

    use super::*;

    fn runs(raw: &str) -> Result<RunQuery, Problem> {
        read(raw).map(|parameters| parameters.query)
    }

    #[test]
    fn one_instant_is_read_in_every_spelling() {
        let spellings = [
            "2025-03-20T01:30:00Z",
            "2025-03-20t01:30:00.000z",
            "2025-03-20T09:30:00%2B08:00",
            "2025-03-20T09:30:00+08:00",
            "2025-03-20T09:30:00+0800",
            "2025-03-20%2009:30:00%20+08:00",
            "2025-03-20+09:30:00+08:00",
            "2025-03-19T20:30:00-05:00",
        ];
        for spelling in spellings {
            let from = runs(&format!("from={spelling}")).unwrap().from.unwrap();
            assert_eq!(from.to_rfc3339(), "2025-03-20T01:30:00+00:00", "{spelling}");
        }
    }

    #[test]
    fn a_time_without_its_zone_is_refused_with_an_example() {
        for spelling in ["2025-03-20", "2025-03-20+09:30:00", "yesterday"] {
            let detail = runs(&format!("to={spelling}")).unwrap_err().to_string();
            assert!(detail.starts_with("to: ") && detail.contains("2025-03-20T09:30:00+08:00"), "{detail}");
        }
    }

    #[test]
    fn a_blank_parameter_is_absent_but_an_unknown_one_is_refused() {
        assert_eq!(runs("cursor=&state=&namespace="), Ok(RunQuery::default()));
        assert_eq!(runs("stat=").unwrap_err().field.as_deref(), Some("stat"));
    }
}
