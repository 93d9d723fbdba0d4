//! From a response to a result or an error.

use std::collections::BTreeMap;

use anyhow::Context as _;
use fanfold_model::{HttpSuccess, cut};
use fanfold_worker::{Json, Result, bail, ensure, limits};
use reqwest::{Response, StatusCode};
use serde_json::Value;

use super::secrets::Secrets;
use crate::without_bom;

/// Of a body that an error quotes.
const QUOTED_BYTES: usize = 2000;

pub async fn body(mut response: Response) -> Result<String> {
    let (mut body, status, limit) = (Vec::new(), response.status(), limits::JSON_BYTES);
    let broken = || format!("the response ({status}) broke off");
    while let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url).with_context(broken)? {
        ensure!(body.len() + chunk.len() <= limit, "the response ({status}) is over the limit of {limit} bytes");
        body.extend_from_slice(&chunk);
    }
    Ok(String::from_utf8_lossy(without_bom(&body)).into_owned())
}

/// Gives the result: the body as JSON if it is, and otherwise as text.
pub fn judge(rule: &HttpSuccess, status: StatusCode, body: &str, secrets: &Secrets) -> Result<Json> {
    let Some(fault) = fault(rule, status, body) else {
        return Ok(secrets.hide_in_result(&Json::from_worker(body.as_bytes())));
    };
    let mut shown = secrets.hide_in_error(body);
    cut(&mut shown, QUOTED_BYTES);
    match shown.trim() {
        "" => bail!("{fault}"),
        shown => bail!("{fault}. The response: {shown}"),
    }
}

fn fault(rule: &HttpSuccess, status: StatusCode, body: &str) -> Option<String> {
    if !rule.admits_status(status.as_u16()) {
        return Some(format!("the status is {status}, not {}", rule.status));
    }
    if let Some(wanted) = rule.contains.as_deref().filter(|wanted| !body.contains(wanted)) {
        return Some(format!("the response does not contain “{wanted}”"));
    }
    let (path, wanted) = (rule.field.as_deref()?.trim(), &rule.equals);
    match field(body, path) {
        Some(found) if is_same(&found, wanted) => None,
        Some(_) => Some(format!("the field `{path}` is not {wanted}")),
        None => Some(format!("the response is not JSON with a field `{path}`")),
    }
}

fn field(body: &str, path: &str) -> Option<Json> {
    path.trim_start_matches("$.").split('.').try_fold(Json::parse(body).ok()?, |value, step| {
        let of_object = || serde_json::from_str::<BTreeMap<String, Json>>(value.as_str()).ok()?.remove(step);
        let of_list = || serde_json::from_str::<Vec<Json>>(value.as_str()).ok()?.into_iter().nth(step.parse().ok()?);
        of_object().or_else(of_list)
    })
}

/// A code reads the same with and without quotes, as in a form there is no telling which was meant.
fn is_same(found: &Json, wanted: &Json) -> bool {
    let plain = |json: &Json| match serde_json::from_str(json.as_str()) {
        Ok(Value::String(text)) => text,
        Ok(nested @ (Value::Array(_) | Value::Object(_))) => nested.to_string(),
        _ => json.to_string(),
    };
    plain(found) == plain(wanted)
}

#[cfg(test)]
mod tests {
    use fanfold_model::HttpCall;

    use super::*;

    fn judged(success: &str, status: u16, body: &str) -> Result<String, String> {
        let headers = r#"[{"name": "Authorization", "value": "Bearer ab/cd+efgh"},
            {"name": "Cookie", "value": "session=12345678"}, {"name": "X-Pin", "value": "1234", "secret": true}]"#;
        let call: HttpCall =
            serde_json::from_str(&format!(r#"{{"success": {success}, "headers": {headers}}}"#)).unwrap();
        let result = judge(&call.success, StatusCode::from_u16(status).unwrap(), body, &Secrets::of(&call));
        result.map(|json| json.to_string()).map_err(|error| error.to_string())
    }

    #[test]
    fn the_rule_decides_and_the_result_is_exact() {
        let (code, body) = (r#"{"field": "data.0.code", "equals": 0}"#, r#"{"data": [{"code": "0"}], "sum": 0.10}"#);
        assert_eq!(judged(code, 200, body).unwrap(), body);
        assert_eq!(judged("{}", 204, "").unwrap(), "null");
        assert_eq!(judged(r#"{"status": "404", "contains": "好"}"#, 404, "好").unwrap(), "\"好\"");
        assert_eq!(judged("{}", 404, "").unwrap_err(), "the status is 404 Not Found, not 2xx");
        assert!(judged(code, 200, r#"{"data": [{"code": 7}]}"#).unwrap_err().contains("`data.0.code` is not 0"));
        assert!(judged(code, 200, "<html>").unwrap_err().contains("not JSON"));
        assert!(judged(r#"{"contains": "OK"}"#, 200, "no").unwrap_err().contains("does not contain"));
    }

    #[test]
    fn masking_changes_no_number_and_no_ordinary_word() {
        let body = r#"{"session_count": 912345678, "note": "say \"12345\" for 1234.50, id_1234 or \u6237", "total": 12345678}"#;
        assert_eq!(judged("{}", 200, body).unwrap(), body);
        assert_eq!(judged("{}", 200, r#"["12345678"]"#).unwrap(), r#"["********"]"#);
    }

    #[test]
    fn an_echoed_secret_is_masked() {
        let echo = r#"["Bearer ab/cd+efgh", "ab\/cd+efgh", "?t=ab%2Fcd%2Befgh", "Bearer"]"#;
        assert_eq!(judged("{}", 200, echo).unwrap(), r#"["********", "********", "?t=********", "Bearer"]"#);
        assert!(!judged("{}", 401, echo).unwrap_err().contains("efgh"));
    }

    #[test]
    fn a_short_secret_is_masked_where_it_is_a_whole_word() {
        let echo = r#"["1234", "pin=1234&a", "a\n1234.", "密码1234错误", "\u0031234", "12341234 1234"]"#;
        let masked =
            r#"["********", "pin=********&a", "a\n********.", "密码********错误", "********", "12341234 ********"]"#;
        assert_eq!(judged("{}", 200, echo).unwrap(), masked);
        assert!(
            judged("{}", 401, r#"["no-1234", "\u0031234"]"#).unwrap_err().ends_with(r#"["no-********", "********"]"#)
        );
    }
}
