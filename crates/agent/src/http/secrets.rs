//! Keeps the secret headers that a response echoes out of results and errors.

use base64::{Engine, prelude::BASE64_STANDARD};
use fanfold_model::{HttpCall, Masks};
use fanfold_worker::Json;

/// Shorter text may stand in a result by chance.
const TOKEN_BYTES: usize = 7;

pub struct Secrets(Masks);

impl Secrets {
    pub fn of(call: &HttpCall) -> Self {
        let headers = call.headers.iter().filter(|header| header.is_secret());
        let secrets = Vec::from_iter(headers.flat_map(|header| secrets_in(header.value.trim())));
        Self(Masks::of(secrets.iter().map(String::as_str)))
    }

    /// Masks only inside strings, so that a result's numbers stay what they are.
    pub fn hide_in_result(&self, result: &Json) -> Json {
        let mut is_escaped = false;
        let at_quote = |character: char| {
            let was_escaped = is_escaped;
            is_escaped = character == '\\' && !was_escaped;
            character == '"' && !was_escaped
        };
        let pieces = result.as_str().split(at_quote).enumerate();
        let pieces =
            pieces.map(|(place, piece)| if place % 2 == 1 { self.hide_in_string(piece) } else { piece.to_owned() });
        Json::from_worker(String::from_iter(pieces).as_bytes())
    }

    /// Takes what stands between a JSON string's quotes, and gives it with them. Without a secret it keeps its spelling.
    fn hide_in_string(&self, escaped: &str) -> String {
        let quoted = format!("\"{escaped}\"");
        // Half of a surrogate pair is JSON, but not text.
        let text: String = serde_json::from_str(&quoted).unwrap_or_else(|_| escaped.to_owned());
        let hidden = self.0.hide(&text, TOKEN_BYTES);
        if hidden == text { quoted } else { Json::string(&hidden).to_string() }
    }

    /// No program reads an error, so there even a short secret is masked wherever it stands.
    pub fn hide_in_error(&self, body: &str) -> String {
        let json = Json::parse(body).map(|json| self.hide_in_result(&json));
        self.0.hide(json.as_ref().map_or(body, Json::as_str), 1)
    }
}

/// A header's value, and each part of it that a service may echo alone.
fn secrets_in(value: &str) -> Vec<String> {
    let is_scheme = |(word, _): &(&str, &str)| word.bytes().all(|byte| byte.is_ascii_alphabetic());
    let (scheme, credential) = value.split_once(' ').filter(is_scheme).unwrap_or(("", value));
    let parts = Vec::from_iter(credential.split([' ', ';', ',']).filter(|part| !part.is_empty()));
    // The `en` of `lang=en` is no secret without its name, and masking it would spoil a result.
    let is_telling = |token: &&str| token.len() >= TOKEN_BYTES;
    let tokens = parts.iter().map(|part| without_name(part)).filter(is_telling);
    let short_pairs = parts.iter().copied().filter(|part| part.contains('=') && !is_telling(&without_name(part)));

    let decoded = BASE64_STANDARD.decode(credential.trim()).ok().filter(|_| scheme.eq_ignore_ascii_case("basic"));
    let login = String::from_utf8_lossy(decoded.as_deref().unwrap_or_default());
    // A key is often sent as the user, with no password.
    let (user, password) = login.split_once(':').unwrap_or_default();
    let password = if password.is_empty() { user } else { password };
    tokens.chain(short_pairs).chain([value, credential.trim(), password]).map(str::to_owned).collect()
}

/// The value of a cookie's `name=value`. Base64's padding makes no name.
fn without_name(token: &str) -> &str {
    token.split_once('=').map(|(_, value)| value).filter(|value| !value.trim_matches('=').is_empty()).unwrap_or(token)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_credential_is_masked_without_its_scheme_or_name() {
        for (value, echo, masked) in [
            ("Bearer x", "Bearer x, x, Bearer%20x: next Bearer", "********, ********, ********: next Bearer"),
            ("Basic bWVpOnB3", "bWVpOnB3 is mei:pw, Basic", "******** is mei:********, Basic"),
            ("basic c2tfMTo=", "the key sk_1, c2tfMTo=", "the key ********, ********"),
            ("sid=a1b2c3d", "a1b2c3d for sid", "******** for sid"),
            ("lang=en", "lang=en, in en", "********, in en"),
            ("sid=a1; lang=en", "sid=a1, in en", "********, in en"),
        ] {
            let call = serde_json::json!({"headers": [{"name": "Authorization", "value": value}]});
            let secrets = Secrets::of(&serde_json::from_str(&call.to_string()).unwrap());
            assert_eq!(secrets.hide_in_result(&Json::string(echo)), Json::string(masked), "{value}");
        }
    }
}
