//! What one line of text looks like. Nothing here reads a pattern.

use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::{char, digit1, one_of};
use nom::sequence::preceded;
use nom::{IResult, Parser};

use super::header;
use super::symbols::Symbol;
use super::text::{after, decode, is_end, is_fence};

/// What parts the values in a row of a table, besides blanks.
pub(super) const SEPARATORS: [u8; 3] = [b';', b',', b'|'];
/// This many letters in a row, none of them a cell's symbol, are a word.
const SHORTEST_WORD: usize = 3;
/// A line is judged by this many bytes.
const JUDGED_BYTES: usize = 1024;

/// The two ways in which a board is spelt out cell by cell.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    /// A character for each cell.
    Picture,
    /// Numbers, or values with separators.
    Table,
}

/// The lines ahead, trimmed, up to the end of the text or of its code block.
pub(super) fn block_lines(ahead: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    let mut has_ended = false;
    ahead.split(|&byte| byte == b'\n').map_while(move |line| {
        if has_ended {
            return None;
        }
        let end = (0..line.len()).find(|&at| is_end(&line[at..]));
        has_ended = end.is_some();
        Some(line[..end.unwrap_or(line.len())].trim_ascii())
    })
}

pub(super) fn starts_rule_text(line: &[u8]) -> bool {
    after(line, "@RULE").is_some_and(|name| name.first().is_some_and(u8::is_ascii_whitespace))
}

/// Where the first of a forum's opening tags in `line` ends.
pub(super) fn opening_tag(line: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b'[', line).find_map(|start| {
        let rest = after(&line[start..], "[code").filter(|rest| matches!(rest.first(), Some(b']' | b'=' | b' ')))?;
        Some(line.len() - rest.len() + rest.iter().position(|&byte| byte == b']')? + 1)
    })
}

/// The text after `#Life`.
pub(super) fn life_version(line: &[u8]) -> Option<&[u8]> {
    after(line, "#Life").map(<[u8]>::trim_ascii_start)
}

/// Whether the line is the first of a format that says what it is.
pub(super) fn is_signature(line: &[u8]) -> bool {
    let is_life = life_version(line).is_some_and(|version| version.starts_with(b"1.0"));
    is_life || header::is_header(line) || ["[M2]", "#MCell", "!Name"].iter().any(|start| after(line, start).is_some())
}

pub(super) fn apgcode_prefix(text: &[u8]) -> IResult<&[u8], ()> {
    (one_of("xX"), one_of("spqSPQ"), digit1, char('_')).map(drop).parse(text)
}

/// Whether the line starts with an apgcode, even one that names a behaviour and has no cells.
pub(super) fn is_apgcode(line: &[u8]) -> bool {
    let mut behaviour = alt((preceded(tag::<_, _, ()>("yl"), digit1), tag("zz_"), tag("ov_")));
    apgcode_prefix(line).is_ok() || behaviour.parse(line).is_ok()
}

/// Whether a line could be the start of RLE without a header.
pub(super) fn is_bare_rle(line: &[u8], after_comments: bool) -> bool {
    let body = line.split_inclusive(|&byte| byte == b'!').next().unwrap_or(line);
    let plain = |byte: &u8| matches!(byte, b'0'..=b'9' | b'b' | b'o' | b'$' | b'!' | b' ' | b'\t');
    let lettered = |byte: &u8| matches!(byte, b'.' | b'A'..=b'X' | b'p'..=b'z');
    let has = |test: fn(&u8) -> bool| body.iter().any(test);
    let marked = has(|byte| matches!(byte, b'$' | b'!'));
    if body.iter().all(plain) {
        return marked || (has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic));
    }
    (has(|&byte| byte == b'$') || (after_comments && marked)) && body.iter().all(|byte| plain(byte) || lettered(byte))
}

/// Whether the line is a row as plaintext and Life 1.05 define it.
pub(super) fn is_classic_row(line: &[u8]) -> bool {
    !line.is_empty() && line.iter().all(|byte| b".O*".contains(byte))
}

/// Whether a pattern that needs no guessing lies ahead: one with a signature, or one that starts a code block.
pub(super) fn is_pattern_announced(ahead: &[u8]) -> bool {
    let mut starts_block = false;
    for mut line in ahead.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii) {
        if let Some(end) = opening_tag(line).or(is_fence(line).then_some(3)) {
            let names_language = is_fence(line) && !header::is_header(&line[end..]);
            line = if names_language { b"" } else { block_lines(&line[end..]).next().unwrap_or_default() };
            starts_block = true;
        }
        let is_plain = line.starts_with(b"!") || is_classic_row(line) || is_bare_rle(line, true);
        if is_signature(line) || (starts_block && (is_plain || is_apgcode(line))) {
            return true;
        }
        starts_block &= line.is_empty() || line.starts_with(b"#");
    }
    false
}

/// One field of a table.
#[derive(Clone, Copy)]
pub(super) enum Value {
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
pub(super) fn loose_fields(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_gap = |byte: &u8| byte.is_ascii_whitespace() || SEPARATORS.contains(byte) || b"[]{}\"".contains(byte);
    line.split(is_gap).filter(|field| !field.is_empty())
}

pub(super) fn has_word(line: &[u8]) -> bool {
    let is_letter = |&character: &char| character.is_alphabetic() && Symbol::of(character).is_none();
    let characters: Vec<char> = decode(&line[..line.len().min(JUDGED_BYTES)]).chars().collect();
    characters.windows(SHORTEST_WORD).any(|window| window.iter().all(is_letter))
}

/// How the line is laid out, if most of it is cells. A row with a slip in it must not pass for a title,
/// so this is lenient and the readers are strict.
pub(super) fn row_layout(line: &[u8]) -> Option<Layout> {
    let text = String::from_utf8_lossy(&line[..line.len().min(JUDGED_BYTES)]);
    let share = |test: fn(char) -> bool| {
        let marks = text.chars().filter(|character| !character.is_whitespace());
        marks.clone().filter(|&character| test(character)).count() as f64 / marks.count().max(1) as f64
    };
    let fields: Vec<_> = loose_fields(text.as_bytes()).collect();
    let values = fields.iter().filter(|field| Value::of(field).is_some()).count();
    let is_split = fields.len() > 1 || text.contains([',', ';']);
    if 2 * values > fields.len() && (is_split || text.starts_with(|first: char| first.is_ascii_digit())) {
        return Some(Layout::Table);
    }
    if has_word(line) || text.contains('$') {
        return None;
    }
    let symbols = share(|character| Symbol::of(character).is_some());
    let has_counts = symbols > 0.0 && share(|character| character.is_ascii_digit() || ".O".contains(character)) == 1.0;
    if symbols > 0.5 || has_counts {
        return Some(Layout::Picture);
    }
    (share(|character| "01".contains(character)) > 0.5).then_some(Layout::Table)
}

/// Whether the line starts with `#`, and that is not a spreadsheet's error value in the first cell of a row.
pub(super) fn starts_like_comment(line: &[u8]) -> bool {
    let is_error = |value: &&str| {
        line.strip_prefix(value.as_bytes()).is_some_and(|rest| matches!(rest, [b',' | b';' | b'\t', ..]))
    };
    line.starts_with(b"#") && !["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"].iter().any(is_error)
}

/// Whether a line that starts with `#` has nothing else but dead cells and gaps, so that it may be a row.
pub(super) fn is_hash_row(line: &[u8]) -> bool {
    let is_dead = |character| Symbol::of(character).is_some_and(|symbol| !symbol.is_alive);
    let fits = |character: char| "#,; \t".contains(character) || is_dead(character);
    line.starts_with(b"#") && str::from_utf8(line).is_ok_and(|text| text.chars().all(fits))
}

/// Whether the line is beyond doubt a row with live and dead cells, or a whole pattern in RLE.
pub(super) fn is_clearly_cells(line: &[u8]) -> bool {
    let is_made_of = |dead: u8, alive: &[u8], gaps: &[u8]| {
        let fits = |byte: &u8| *byte == dead || alive.contains(byte) || gaps.contains(byte);
        line.len() > 2 && line.iter().all(fits) && line.contains(&dead) && alive.iter().any(|byte| line.contains(byte))
    };
    let is_rle = line.contains(&b'$') && line.contains(&b'!') && is_bare_rle(line, false);
    is_rle || is_made_of(b'.', b"Oo*Xx#", b"") || is_made_of(b'0', b"1", b",; \t[]")
}
