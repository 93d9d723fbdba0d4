//! The terms of the index: short runs of folded characters, each packed into a number.
//!
//! A text's grams depend only on its own characters, so a block that holds a word holds all of the word's grams.

use rustc_hash::FxHashSet;

use crate::{Query, fold::fold_char};

pub type Gram = u64;

/// No text has this one. It marks a block that could not be read.
pub const UNREADABLE: Gram = 0;

const CHAR_BITS: u32 = 21;
const ONE_CHAR: Gram = (1 << CHAR_BITS) - 1;
const TWO_CHARS: Gram = (1 << (2 * CHAR_BITS)) - 1;
const THREE_CHARS: Gram = (1 << (3 * CHAR_BITS)) - 1;
/// Marks five digits, at four bits each. There are only 1,000 trigrams of digits, and most blocks hold them all.
const DIGITS: Gram = 1 << 63;
const FIVE_DIGITS: Gram = (1 << 20) - 1;
/// More terms than this make a query slower and no narrower.
const MOST_QUERY_GRAMS: usize = 48;

/// The distinct grams of a column. None spans two labels or entries, since their separators are not UTF-8.
pub fn of_column(column: &[u8]) -> FxHashSet<Gram> {
    let mut grams = FxHashSet::default();
    for chunk in column.utf8_chunks() {
        each_gram(chunk.valid(), |gram| {
            grams.insert(gram);
        });
    }
    // Taking the short grams from the distinct trigrams costs far less than noting them at every character.
    let trigrams = grams.iter().filter(|gram| **gram < DIGITS);
    let endings = FxHashSet::from_iter(trigrams.flat_map(|gram| [gram & ONE_CHAR, gram & TWO_CHARS]));
    grams.extend(endings);
    grams
}

/// Grams that every block with a match holds.
pub fn of_query(query: &Query) -> Vec<Gram> {
    let mut grams = Vec::new();
    query.needles().for_each(|needle| each_gram(needle, |gram| grams.push(gram)));
    // Digits sort above trigrams, and those above shorter grams: the most telling are kept.
    grams.sort_unstable_by(|a, b| b.cmp(a));
    grams.dedup();
    grams.truncate(MOST_QUERY_GRAMS);
    grams
}

/// Finds, at each character, the up to three that end there, and the five digits that do.
#[inline]
fn each_gram(text: &str, mut found: impl FnMut(Gram)) {
    let (mut recent, mut digits, mut digit_count): (Gram, Gram, usize) = (0, 0, 0);
    for c in text.chars().map(fold_char) {
        // Plus one, so that NUL differs from no character.
        recent = (recent << CHAR_BITS | (Gram::from(c) + 1)) & THREE_CHARS;
        found(recent);

        (digits, digit_count) =
            c.to_digit(10).map_or((0, 0), |digit| (digits << 4 | Gram::from(digit), digit_count + 1));
        if digit_count >= 5 {
            found(DIGITS | digits & FIVE_DIGITS);
        }
    }
}
