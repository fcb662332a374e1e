//! What one line is made of, whatever stands around it.

use super::symbols::Symbol;
use crate::format::container::text::decode;

/// What parts the values in a row of a table, besides blanks.
pub(super) const SEPARATORS: [u8; 3] = [b';', b',', b'|'];
/// A line is judged by this many bytes.
const JUDGED_BYTES: usize = 1024;
/// This many letters in a row are a word, unless cells could be spelt with them.
const SHORTEST_WORD: usize = 3;
const SPREADSHEET_ERRORS: [&str; 7] = ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"];

/// One field of a table.
#[derive(Clone, Copy)]
pub(crate) enum Value {
    Number(f64),
    Symbol(Symbol),
}

impl Value {
    #[inline]
    pub fn of(field: &[u8]) -> Option<Self> {
        if let [digit @ b'0'..=b'9'] = field {
            return Some(Self::Number((digit - b'0').into()));
        }
        if let Some(symbol) = Symbol::first(field).filter(|symbol| symbol.character.len_utf8() == field.len()) {
            return Some(Self::Symbol(symbol));
        }
        match str::from_utf8(field).ok()? {
            truth if truth.eq_ignore_ascii_case("true") => Some(Self::Number(1.0)),
            truth if truth.eq_ignore_ascii_case("false") => Some(Self::Number(0.0)),
            number => number.parse().or_else(|_| number.replace(',', ".").parse()).ok().map(Self::Number),
        }
    }
}

/// The fields of a line, whatever parts them.
pub(super) fn fields(line: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    let is_gap = |byte: &u8| byte.is_ascii_whitespace() || SEPARATORS.contains(byte) || b"[]{}\"".contains(byte);
    line.split(is_gap).filter(|field| !field.is_empty())
}

fn judged(line: &[u8]) -> &[u8] {
    &line[..line.len().min(JUDGED_BYTES)]
}

pub(super) fn symbols(line: &[u8]) -> impl Iterator<Item = Symbol> {
    (0..judged(line).len()).filter_map(|at| Symbol::first(&line[at..]))
}

/// Whether the line could be the start of RLE that has no header.
pub(super) fn is_bare_rle(line: &[u8]) -> bool {
    let body = line.split_inclusive(|&byte| byte == b'!').next().unwrap_or(line);
    let is_made_of = |letters: &[u8]| body.iter().all(|byte| byte.is_ascii_digit() || letters.contains(byte));
    let has_mark = body.contains(&b'$') || (body.len() > 1 && body.ends_with(b"!"));
    if is_made_of(b"bo$! \t") {
        return has_mark || (body.iter().any(u8::is_ascii_digit) && body.iter().any(u8::is_ascii_alphabetic));
    }
    has_mark && is_made_of(b"bo$!.ABCDEFGHIJKLMNOPQRSTUVWXpqrstuvwxyz") && (body.contains(&b'$') || !is_word(body))
}

fn is_date_or_time(field: &[u8]) -> bool {
    let parts: Vec<_> = field.split(|byte| b"-/:".contains(byte)).collect();
    parts.len() == 3 && parts.iter().all(|part| part.len() >= 2 && part.iter().all(u8::is_ascii_digit))
}

/// Whether a field has a word in it, is a date, or is a label such as `V1` or `a`.
fn is_word(field: &[u8]) -> bool {
    let letters: Vec<char> = decode(field).chars().collect();
    let is_foreign = |&letter: &char| letter.is_alphabetic() && Symbol::of(letter).is_none();
    let spells_word = |run: &[char]| run.iter().all(|letter| letter.is_alphabetic()) && run.iter().any(is_foreign);
    let is_label = letters.len() <= SHORTEST_WORD && letters.first().is_some_and(is_foreign) && !field.contains(&b'.');
    Value::of(field).is_none()
        && (is_label || is_date_or_time(field) || letters.windows(SHORTEST_WORD).any(spells_word))
}

/// Whether a field is a stretch of a picture with live and dead cells, or of RLE with several rows.
fn is_drawing(field: &[u8]) -> bool {
    let is_picture = decode(field).chars().all(|character| Symbol::of(character).is_some());
    let has = |is_alive: bool| symbols(field).any(|symbol| symbol.is_alive == is_alive);
    (is_picture && has(true) && has(false))
        || (is_bare_rle(field) && field[1..].contains(&b'$') && field.iter().any(u8::is_ascii_alphabetic))
}

/// Whether the line starts with `#`, and that is not a cell or a spreadsheet's error value at the start of a row.
pub(super) fn is_comment(line: &[u8]) -> bool {
    let is_error = |value: &&str| {
        line.strip_prefix(value.as_bytes()).is_some_and(|rest| matches!(rest, [b',' | b';' | b'\t', ..]))
    };
    let is_drawn = fields(line).all(|field| decode(field).chars().all(|character| Symbol::of(character).is_some()));
    let is_row =
        is_drawn && (symbols(line).all(|symbol| !symbol.is_alive || symbol.character == '#') || is_drawing(line));
    line.starts_with(b"#") && !is_row && !SPREADSHEET_ERRORS.iter().any(is_error)
}

/// Whether the line is anything but a comment or prose. A row with a slip in it must not pass for a title, so this is
/// lenient, and the parsers are strict.
pub(super) fn may_hold_cells(line: &[u8]) -> bool {
    if is_comment(line) {
        return false;
    }
    let fields = fields(judged(line));
    let words = fields.clone().filter(|field| is_word(field)).count();
    if is_bare_rle(line) || fields.clone().any(is_drawing) {
        return true;
    }
    if words == 0 {
        return fields.clone().any(|field| Value::of(field).is_some())
            || symbols(line).next().is_some()
            || line.iter().any(|byte| byte.is_ascii_digit() || SEPARATORS.contains(byte));
    }
    // A title may have figures in it, as "Soup 12, 5 x 5" does. A row has more cells than words.
    let starts_with_value = fields.clone().next().and_then(Value::of).is_some();
    let is_cell = |value: &Value| starts_with_value || matches!(value, Value::Number(0.0 | 1.0));
    fields.filter_map(Value::of).filter(is_cell).count() > words
}

/// The symbol of a line that underlines a title or borders a banner, if it is not a row: `*****`, `-----` or `#----`.
pub(super) fn ruler(line: &[u8]) -> Option<Symbol> {
    let (first, rest) = line.split_first()?;
    let repeats = |byte: u8| rest.iter().all(|&other| other == byte);
    let is_ruler =
        (b"#*-_+.".contains(first) && repeats(*first)) || (*first == b'#' && (repeats(b'-') || repeats(b'_')));
    if is_ruler { Symbol::first(line) } else { None }
}

/// Whether the line is nothing but dead and live cells as numbers or booleans, such as `0.0` and `True`.
fn has_live_values(line: &[u8]) -> bool {
    let mut values = fields(judged(line)).map(Value::of);
    values.clone().all(|value| matches!(value, Some(Value::Number(0.0 | 1.0))))
        && values.any(|value| matches!(value, Some(Value::Number(1.0))))
}

/// Whether the line is nothing but cells, some of them alive, and so is never taken for text.
/// A line that starts with `#` may still be a comment.
pub(super) fn has_live_cells(line: &[u8]) -> bool {
    let is_made_of = |allowed: fn(char) -> bool| {
        fields(judged(line)).all(|field| String::from_utf8_lossy(field).chars().all(allowed))
    };
    let is_picture =
        is_made_of(|character| Symbol::of(character).is_some()) && symbols(line).any(|symbol| symbol.is_alive);
    let is_table = (is_made_of(|digit| matches!(digit, '0' | '1')) && line.contains(&b'1')) || has_live_values(line);
    let is_rle = is_bare_rle(line) && line.iter().any(|byte| *byte == b'$' || byte.is_ascii_digit());
    (is_picture || is_table || is_rle) && ruler(line).is_none() && !line.starts_with(b"#")
}

/// Whether a line that may hold cells is a table's row, and not a picture's.
pub(super) fn is_table_row(line: &[u8]) -> bool {
    let line = judged(line);
    let values = fields(line).filter(|field| Value::of(field).is_some()).count();
    let is_number = matches!(fields(line).next().and_then(Value::of), Some(Value::Number(_)));
    let has_separator = line.iter().any(|byte| SEPARATORS.contains(byte));
    has_separator || values > 1 || is_number || symbols(line).next().is_none()
}

/// Whether the line heads a list of coordinates.
pub(super) fn is_coordinate_heading(line: &[u8]) -> bool {
    fields(&line.to_ascii_lowercase()).eq([b"x", b"y"])
}
