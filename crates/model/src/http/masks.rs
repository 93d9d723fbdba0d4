use crate::{Json, MASK};

/// The spellings in which a response may echo some secrets, longest first.
pub struct Masks(Vec<String>);

impl Masks {
    pub fn of<'a>(secrets: impl IntoIterator<Item = &'a str>) -> Self {
        let mut spellings = Vec::new();
        for secret in secrets.into_iter().filter(|secret| !secret.is_empty()) {
            let quoted = Json::string(secret).to_string();
            let escaped = &quoted[1..quoted.len() - 1];
            let encoded: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
            spellings.extend([secret.to_owned(), escaped.to_owned(), escaped.replace('/', "\\/")]);
            spellings.extend([encoded.replace('+', "%20"), encoded]);
        }
        spellings.sort_by_key(|spelling| std::cmp::Reverse(spelling.len()));
        spellings.dedup();
        Self(spellings)
    }

    /// A spelling under `shortest` bytes may be part of another word by chance, and is masked only as a whole word.
    pub fn hide(&self, text: &str, shortest: usize) -> String {
        let spellings = self.0.iter().filter(|spelling| !MASK.contains(spelling.as_str()));
        spellings.fold(text.to_owned(), |text, spelling| match spelling.len() >= shortest {
            true => text.replace(spelling, MASK),
            false => hide_word(&text, spelling),
        })
    }
}

fn hide_word(text: &str, word: &str) -> String {
    let (mut hidden, mut copied) = (String::new(), 0);
    for (start, _) in text.match_indices(word) {
        let end = start + word.len();
        if !goes_on(text[..start].bytes().rev()) && !goes_on(text[end..].bytes()) {
            hidden.extend([&text[copied..start], MASK]);
            copied = end;
        }
    }
    hidden + &text[copied..]
}

/// Whether the bytes beside a word, nearest first, make it part of a longer one, as in `id_12` or `12.50`.
fn goes_on(mut beside: impl Iterator<Item = u8>) -> bool {
    match beside.next() {
        Some(b'_' | b'-' | b'.') => beside.next().is_some_and(|byte| byte.is_ascii_alphanumeric()),
        byte => byte.is_some_and(|byte| byte.is_ascii_alphanumeric()),
    }
}
