//! Lines above a board that are drawn like its rows, but cannot be among them: underlines, banners and its size.

use super::lines::{fields, is_comment, is_table_row, may_hold_cells, ruler, symbols};
use super::symbols::Symbol;
use crate::error::{Error, Result};
use crate::format::container::markup::block_lines;
use crate::format::container::text::decode;

/// A board's symbols and separators are taken from this many lines.
pub(super) const SAMPLED_LINES: usize = 64;
/// A size has two sides, and may come with a number of generations. They are on one line, or on a line each.
pub(super) const MOST_SIZES: usize = 3;

/// What stands above a line.
#[derive(Clone, Copy, Default)]
pub(super) struct Above {
    pub has_text: bool,
    pub is_comment: bool,
    /// The length of the line before, if that is text.
    pub adjacent: Option<usize>,
}

fn is_prose(line: &[u8]) -> bool {
    !may_hold_cells(line) && !is_comment(line) && !line.starts_with(b"!")
}

/// Whether the rows have another symbol, or numbers, for what this symbol would stand for.
fn is_foreign(symbol: Symbol, rows: &[&[u8]]) -> bool {
    let mut alike =
        rows.iter().flat_map(|row| symbols(row)).filter(|other| other.is_alive == symbol.is_alive).peekable();
    let has_other_spelling = alike.peek().is_some() || rows.iter().any(|row| row.iter().any(u8::is_ascii_digit));
    has_other_spelling && !alike.any(|other| other.family() == symbol.family())
}

/// Whether the first line of `ahead` decorates a title. It fails if the line could as well be a row.
pub(super) fn is_decoration(ahead: &[u8], above: Above) -> Result<bool> {
    let mut lines = block_lines(ahead).take(SAMPLED_LINES);
    let line = lines.next().unwrap_or_default();
    let is_filler = |line: &[u8]| fields(line).next().is_none() || ruler(line).is_some();
    let below: Vec<_> = lines.clone().filter(|line| !is_filler(line) && !line.starts_with(b"!")).collect();
    if !is_filler(line) {
        return Ok(false);
    }
    if below.first().is_some_and(|next| is_prose(next) || (is_comment(next) && line.starts_with(b"#"))) {
        return Ok(true);
    }
    let Some(symbol) = ruler(line).filter(|symbol| symbol.character != '.') else { return Ok(false) };
    let rows: Vec<_> = below.into_iter().filter(|line| may_hold_cells(line)).collect();
    let next_width = lines.next().unwrap_or_default().len();
    if is_foreign(symbol, &rows) || (!symbol.is_alive && above.has_text && next_width != line.len()) {
        return Ok(true);
    }
    // Where the rows are ragged, only a line that is as long as the title stands out.
    let are_padded = rows.len() > 1 && rows.iter().all(|row| row.len() == rows[0].len());
    let stands_out = are_padded || line == b"#" || above.adjacent.is_some_and(|title| line.len() >= title);
    let may_underline = above.adjacent.is_some() && (!above.is_comment || symbol.character == '#');
    let stands_alone = above.has_text && next_width == 0;
    if !rows.is_empty() && next_width != line.len() && stands_out && (may_underline || stands_alone) {
        return Err(Error::syntax(
            "this line could be a row of live cells, or part of the title or comments above it; make it as long as the \
             other rows, or delete it",
        ));
    }
    Ok(false)
}

fn table_width(row: &[u8]) -> Option<usize> {
    let count = fields(row).count();
    is_table_row(row).then_some(if count == 1 { row.len() } else { count })
}

/// The numbers of a first line such as `5`, `5 8` or `5 x 8`, if it has another shape than the rows below it. The
/// board is then checked against them.
pub(super) fn stated_size(ahead: &[u8]) -> Option<Vec<u64>> {
    let mut lines = block_lines(ahead).filter(|line| !line.is_empty());
    let first = lines.next()?;
    let numbers = fields(first).flat_map(|field| field.split(|byte| b"xX".contains(byte)));
    let size = |digits: &[u8]| if digits[0] == b'0' { None } else { decode(digits).parse().ok() };
    let sizes: Vec<u64> = numbers.filter(|digits| !digits.is_empty()).map(size).collect::<Option<_>>()?;
    let row = lines.take_while(|line| may_hold_cells(line)).take(MOST_SIZES).last()?;
    // In a spreadsheet whose dead cells are empty, a row of ones can have any number of values.
    let is_size = sizes.len() <= MOST_SIZES && sizes.iter().any(|&size| size > 1);
    (is_size && table_width(first) != table_width(row)).then_some(sizes)
}
