//! CSV files that a spreadsheet opens without changing or running anything in them.

use bytes::Bytes;
use chrono::SecondsFormat;
use fanfold_model::{DateTime, Page, Problem};
use futures::{StreamExt, stream};

use crate::{Download, Result};

/// Without it Excel reads the file in the system's code page.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// In UTF-16 units, with room for the guards. Excel spills a longer cell over the next rows, unguarded.
const LONGEST_CELL: usize = 32_700;
/// Excel shows a longer whole number as `1.23E+11`, and rounds any number to 15 digits.
const WHOLE_DIGITS: usize = 11;
const ALL_DIGITS: usize = 15;

#[derive(Default)]
pub struct Cell {
    first: String,
    /// What a cell has no room for. It goes on in the same column of the next rows.
    further: Vec<String>,
}

impl Cell {
    pub fn text(text: impl ToString) -> Self {
        let text = text.to_string();
        if text.len() <= LONGEST_CELL {
            return Self::plain(guarded(text));
        }
        let mut parts = parts(&text).map(|part| guarded(part.to_owned()));
        Self { first: parts.next().unwrap_or_default(), further: parts.collect() }
    }

    pub fn optional(text: Option<impl ToString>) -> Self {
        text.map_or_else(Self::default, Self::text)
    }

    /// For what may be summed, such as a result. It is text unless a spreadsheet holds it exactly.
    pub fn number(number: impl ToString) -> Self {
        let number = number.to_string();
        let is_exact = is_plain_number(number.strip_prefix('-').unwrap_or(&number));
        if is_exact { Self::plain(number) } else { Self::text(number) }
    }

    pub fn time(time: impl Into<Option<DateTime>>) -> Self {
        Self::plain(time.into().map(|time| time.to_rfc3339_opts(SecondsFormat::Millis, true)).unwrap_or_default())
    }

    fn plain(first: String) -> Self {
        Self { first, further: Vec::new() }
    }
}

/// The pieces of `text` that each fit a cell.
fn parts(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut units = 0;
        let overflow = text.char_indices().find(|(_, character)| {
            units += character.len_utf16();
            units > LONGEST_CELL
        });
        let part;
        (part, text) = text.split_at(overflow.map_or(text.len(), |(place, _)| place));
        (!part.is_empty()).then_some(part)
    })
}

/// A formula gets an apostrophe in front. What would be taken for a number or a date, and come out changed, gets a tab
/// behind it, which does not show. So does a text that has such a mark of its own, and a reader can always drop one.
fn guarded(mut text: String) -> String {
    let first = text.trim_start_matches(|first: char| first.is_whitespace() || first.is_control());
    if first.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) || text.starts_with(['\t', '\r', '\'']) {
        text.insert(0, '\'');
    }
    if text.ends_with('\t') || (looks_numeric(&text) && !is_plain_number(&text)) {
        text.push('\t');
    }
    text
}

fn looks_numeric(text: &str) -> bool {
    text.contains(|character: char| character.is_ascii_digit())
        && text.chars().all(|character| character.is_ascii_digit() || " .,:/-+%()eE".contains(character))
}

fn is_plain_number(text: &str) -> bool {
    let is_digits = |digits: &str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    let (whole, fraction) = text.split_once('.').map_or((text, None), |(whole, fraction)| (whole, Some(fraction)));
    is_digits(whole)
        && fraction.is_none_or(is_digits)
        && (whole == "0" || !whole.starts_with('0'))
        && whole.len() <= WHOLE_DIGITS
        && whole.len() + fraction.map_or(0, str::len) <= ALL_DIGITS
}

/// Every item of a list as the file `name.csv`, with one page in memory at a time. `page` takes a cursor.
/// An item's first cell must be short and never empty, which tells its row from those that go on with a long text.
/// The first page is read here, so that a refusal comes before the file does.
pub async fn spreadsheet<T, Reading>(
    name: &str,
    columns: &[impl AsRef<str>],
    page: impl Fn(Option<String>) -> Reading + Send + 'static,
    cells: impl Fn(T) -> Vec<Cell> + Send + 'static,
) -> Result<Download>
where
    T: Send + 'static,
    Reading: Future<Output = Result<Page<T>>> + Send + 'static,
{
    let header = lines(BYTE_ORDER_MARK, [columns.iter().map(|column| Cell::text(column.as_ref())).collect()]);
    let first = page(None).await?;
    let others = stream::try_unfold(first.next, move |cursor| {
        let reading = cursor.map(|cursor| page(Some(cursor)));
        async move {
            let Some(reading) = reading else { return Ok(None) };
            reading.await.map(|page| Some((page.items, page.next)))
        }
    });
    let rows =
        stream::iter([Ok(first.items)]).chain(others).map(move |items| lines(&[], items?.into_iter().map(&cells)));
    let body = stream::iter([header]).chain(rows).boxed();
    Ok(Download { file_name: format!("{name}.csv"), media_type: "text/csv; charset=utf-8", body })
}

fn lines(start: &[u8], rows: impl IntoIterator<Item = Vec<Cell>>) -> Result<Bytes> {
    let mut format = csv::WriterBuilder::new();
    let mut writer =
        format.terminator(csv::Terminator::CRLF).quote_style(csv::QuoteStyle::NonNumeric).from_writer(start.to_vec());
    for row in rows {
        writer.write_record(row.iter().map(|cell| &cell.first)).map_err(Problem::internal)?;
        for place in 0..row.iter().map(|cell| cell.further.len()).max().unwrap_or_default() {
            let parts = row.iter().map(|cell| cell.further.get(place).map_or("", String::as_str));
            writer.write_record(parts).map_err(Problem::internal)?;
        }
    }
    writer.into_inner().map(Bytes::from).map_err(Problem::internal)
}

#[cfg(test)]
mod tests {
    use futures::TryStreamExt;

    use super::*;

    #[test]
    fn a_formula_stays_text() {
        for formula in ["=1+1", "+1", "-1+2", "@SUM(A1)", " =1+1", "\t=1+1", "\r\n=1+1", "＝1+1", "\0=1"] {
            assert_eq!(Cell::text(formula).first, format!("'{formula}"));
            assert_eq!(Cell::number(formula).first, format!("'{formula}"));
        }
    }

    #[test]
    fn digits_that_a_spreadsheet_would_change_are_kept_as_text() {
        for text in ["0012", "6222020200112233445", "123456789012", "0.1234567890123456", "12e5", "1-2", "3/4", "1,5"] {
            assert_eq!(Cell::text(text).first, format!("{text}\t"));
            assert_eq!(Cell::number(text).first, format!("{text}\t"));
        }
        for text in ["0", "210", "12.5", "13800138000", "AC000000000012", "户名=张三丰", ""] {
            assert_eq!(Cell::text(text).first, text);
        }
        assert_eq!(Cell::number(-12.5).first, "-12.5");
    }

    /// As `docs/runs.md` tells a program to.
    fn read_back(file: &[u8]) -> Vec<Vec<String>> {
        let mut items = Vec::<Vec<String>>::new();
        for row in csv::ReaderBuilder::new().has_headers(false).from_reader(file).records().map(|row| row.unwrap()) {
            if !row[0].is_empty() {
                items.push(vec![String::new(); row.len()]);
            }
            for (whole, cell) in items.last_mut().unwrap().iter_mut().zip(&row) {
                assert!(cell.encode_utf16().count() <= 32_767 && !cell.trim_start().starts_with(['=', '+', '-', '@']));
                let cell = cell.strip_prefix('\'').unwrap_or(cell);
                whole.push_str(cell.strip_suffix('\t').unwrap_or(cell));
            }
        }
        items
    }

    #[test]
    fn any_text_is_put_together_again_from_cells_that_excel_holds_and_does_not_run() {
        let pieces = ["=1+1", "'", "\t", "\r\n", "\"", ",", "0", "12", "-", " ", "a", "账", "😀"];
        let mut random = 5_u64;
        let mut below = |limit: usize| {
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (random >> 33) as usize % limit
        };
        let mut text = || {
            let pattern = String::from_iter((0..=below(3)).map(|_| pieces[below(pieces.len())]));
            let length = [below(6), LONGEST_CELL - 2 + below(5), below(3 * LONGEST_CELL)][below(3)];
            String::from_iter(pattern.chars().cycle().take(length))
        };
        let items = Vec::from_iter((1..=60).map(|number| vec![number.to_string(), text(), text()]));
        let file = lines(&[], items.iter().map(|item| item.iter().map(Cell::text).collect())).unwrap();
        assert!(read_back(&file) == items);
    }

    #[tokio::test]
    async fn every_page_is_written_and_a_failure_breaks_the_file_off() {
        let file = async |last: Result<Page<&'static str>>| {
            let page = move |cursor: Option<String>| {
                let first = Page { items: vec!["张三, \"丰\"\n"], next: Some("more".to_owned()), ..Page::default() };
                std::future::ready(if cursor.is_none() { Ok(first) } else { last.clone() })
            };
            let download =
                spreadsheet("a", &["户名", "n"], page, |name| vec![Cell::text(name), Cell::number(1)]).await?;
            download.body.try_collect::<Vec<_>>().await.map(|parts| String::from_utf8(parts.concat()).unwrap())
        };
        let whole = file(Ok(Page { items: vec!["=1+1"], ..Page::default() })).await.unwrap();
        assert_eq!(whole, "\u{feff}\"户名\",\"n\"\r\n\"张三, \"\"丰\"\"\n\",1\r\n\"'=1+1\",1\r\n");
        assert_eq!(file(Err(crate::stopping())).await, Err(crate::stopping()));
    }
}
