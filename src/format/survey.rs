//! Tells the first row of a board from the title, banner or size line above it, by the lines that follow.

use super::signs::{
    Layout, SEPARATORS, Value, block_lines, has_word, is_hash_row, loose_fields, row_layout, starts_like_comment,
};
use super::symbols::Symbol;
use super::text::decode;
use crate::error::{Error, Result};

/// A board is judged by this many lines.
pub(super) const SURVEYED_LINES: usize = 64;
/// What people underline titles and draw banners with.
const RULERS: &[u8] = b"#*-_+";
/// A board's size takes a line for each side, or one line, and at times one for a number of generations.
const MOST_SIZE_LINES: usize = 3;

pub(super) enum Finding {
    Board(Layout),
    /// Numbers that state the size of the board below.
    Size(Vec<u64>),
    Text,
}

/// The lines from the one in question on, while they look like rows.
struct Survey<'t> {
    rows: Vec<&'t [u8]>,
    /// The line after them, unless the text, its code block or the survey ends there.
    next: Option<&'t [u8]>,
}

fn symbols<'t>(rows: &'t [&[u8]]) -> impl Iterator<Item = Symbol> + 't {
    rows.iter().flat_map(|row| (0..row.len()).filter_map(|at| Symbol::first(&row[at..])))
}

/// The positive numbers of a line such as `5`, `5 8` or `5 x 8`.
fn sizes(line: &[u8]) -> Option<Vec<u64>> {
    let numbers = loose_fields(line).flat_map(|field| field.split(|byte| b"xX".contains(byte)));
    let size = |digits: &[u8]| if digits[0] == b'0' { None } else { decode(digits).parse().ok() };
    let sizes: Vec<u64> = numbers.filter(|digits| !digits.is_empty()).map(size).collect::<Option<_>>()?;
    (1..=MOST_SIZE_LINES).contains(&sizes.len()).then_some(sizes)
}

/// The cells in a row, if it is a table's.
fn table_width(row: &[u8]) -> Option<usize> {
    let fields = loose_fields(row).count();
    (row_layout(row) == Some(Layout::Table)).then_some(if fields == 1 { row.len() } else { fields })
}

impl<'t> Survey<'t> {
    fn new(ahead: &'t [u8]) -> Self {
        let is_filler =
            |line: &[u8]| line.starts_with(b"!") || line.iter().all(|byte| SEPARATORS.contains(byte) || *byte == b' ');
        let mut rows = Vec::new();
        for line in block_lines(ahead).take(SURVEYED_LINES).filter(|line| !is_filler(line)) {
            let is_comment = starts_like_comment(line) && !is_hash_row(line);
            let is_row = !is_comment && (row_layout(line).is_some() || sizes(line).is_some());
            if !is_row {
                return Self { rows, next: Some(line) };
            }
            rows.push(line);
        }
        Self { rows, next: None }
    }

    /// The size that the first line states. It has another shape than the rows below it.
    fn stated_size(&self) -> Option<Vec<u64>> {
        let first = self.rows[0];
        let stated = sizes(first)?;
        let below = self.rows[self.rows.len().min(MOST_SIZE_LINES + 1) - 1];
        // In a spreadsheet whose dead cells are empty, a row of ones can have any number of values.
        let is_sparse_row = stated.iter().all(|&size| size == 1);
        let stands_apart = table_width(first) != table_width(below) || (self.rows.len() == 1 && self.next.is_some());
        (stands_apart && !is_sparse_row).then_some(stated)
    }

    /// Whether the first line is a title with figures in it, such as "Soup 12, 5 x 5", and no row with a slip.
    fn is_title_with_figures(&self) -> bool {
        let first = self.rows[0];
        let has_words = loose_fields(first).any(|field| has_word(field) && Value::of(field).is_none());
        has_words && self.rows.get(1).is_none_or(|second| table_width(first) != table_width(second))
    }

    /// The symbol of a first line that repeats just one, as an underline or a banner does.
    fn ruler(&self) -> Option<Symbol> {
        let first = self.rows[0];
        let is_ruler = RULERS.contains(&first[0]) && first.iter().all(|&byte| byte == first[0]);
        if is_ruler { Symbol::first(first) } else { None }
    }

    /// Whether the first line is drawn with a symbol that the rest has no use for, or stands over words.
    fn is_decoration(&self, ruler: Symbol) -> bool {
        let rest = &self.rows[1..];
        if rest.is_empty() {
            return self.next.is_some_and(has_word) || !ruler.is_alive;
        }
        let is_unused = !symbols(rest).any(|symbol| symbol == ruler);
        let has_rival = !ruler.is_alive || symbols(rest).any(|symbol| symbol.is_alive);
        (is_unused && has_rival) || row_layout(rest[0]) == Some(Layout::Table)
    }

    /// Whether a first line of live cells alone stands out from the rows, which are padded to one width.
    fn stands_out(&self) -> bool {
        let [first, second, rest @ ..] = &self.rows[..] else { return false };
        let are_padded = !rest.is_empty() && rest.iter().all(|row| row.len() == second.len());
        first.len() != second.len() && (are_padded || *first == b"#")
    }
}

/// What the first line of `ahead` is. `is_under_text` says that a title or a comment came before it.
pub(super) fn examine(ahead: &[u8], is_under_text: bool) -> Result<Finding> {
    let survey = Survey::new(ahead);
    let Some(&first) = survey.rows.first() else { return Ok(Finding::Text) };
    if let Some(sizes) = survey.stated_size() {
        return Ok(Finding::Size(sizes));
    }
    let Some(layout) = row_layout(first) else { return Ok(Finding::Text) };
    let is_comment = starts_like_comment(first)
        && (survey.next.is_some() || symbols(&survey.rows).any(|symbol| symbol.is_alive && symbol.character != '#'));
    // Dots between two lines of prose.
    let is_ellipsis = layout == Layout::Picture
        && is_under_text
        && survey.rows.len() == 1
        && !symbols(&survey.rows).any(|symbol| symbol.is_alive);
    let ruler = survey.ruler();
    if is_comment
        || is_ellipsis
        || survey.is_title_with_figures()
        || ruler.is_some_and(|ruler| survey.is_decoration(ruler))
    {
        return Ok(Finding::Text);
    }
    if is_under_text && ruler.is_some_and(|ruler| ruler.is_alive) && survey.stands_out() {
        return Err(Error::syntax(
            "this line could be a row of live cells, or part of the title or comments above it; make it as long as \
             the other rows, or delete it",
        ));
    }
    Ok(Finding::Board(layout))
}

/// Whether the first line of `ahead` is the top of a banner, with words right under it.
pub(super) fn is_banner(ahead: &[u8]) -> bool {
    let survey = Survey::new(ahead);
    survey.rows.len() == 1 && survey.ruler().is_some_and(|ruler| survey.is_decoration(ruler))
}
