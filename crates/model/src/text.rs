use serde::{Deserialize, Serialize};

crate::words! {
    #[derive(Default)]
    Lang {
        #[default]
        En = "en",
        Zh = "zh-CN",
    }
}

/// A message for people, in every language of the console.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Text {
    pub en: String,
    pub zh: String,
}

impl Text {
    /// Words that are not ours to translate, such as a handler's error.
    pub fn verbatim(words: impl Into<String>) -> Self {
        let en = words.into();
        Self { zh: en.clone(), en }
    }

    pub fn get(&self, lang: Lang) -> &str {
        match lang {
            Lang::En => &self.en,
            Lang::Zh => &self.zh,
        }
    }

    /// See [`cut`].
    #[must_use]
    pub fn cut_to(mut self, limit: usize) -> Self {
        cut(&mut self.en, limit);
        cut(&mut self.zh, limit);
        self
    }
}

/// Builds a [`Text`] from an English and a Chinese format string.
#[macro_export]
macro_rules! text {
    ($en:literal, $zh:literal $(,)?) => {
        $crate::Text { en: format!($en), zh: format!($zh) }
    };
}

/// Shortens `text` to at most `limit` bytes, on a character boundary, and says how much went.
/// Returns whether it did.
pub fn cut(text: &mut String, limit: usize) -> bool {
    const ROOM_FOR_MARK: usize = 40;
    if text.len() <= limit {
        return false;
    }
    let kept = text.floor_char_boundary(limit.saturating_sub(ROOM_FOR_MARK));
    let mark = format!("… [cut {} bytes]", text.len() - kept);
    text.truncate(kept);
    text.push_str(&mark);
    true
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_cut_falls_between_characters_and_counts_what_went() {
        let mut text = "失败😀".repeat(100);
        assert!(super::cut(&mut text, 48));
        assert_eq!(text, "失败… [cut 994 bytes]");
        assert!(!super::cut(&mut text, 48));
    }
}
