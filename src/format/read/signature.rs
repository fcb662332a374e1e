//! The lines by which formats say what they are.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{is_a, is_not, tag};
use nom::character::complete::{char, digit1, multispace0};
use nom::sequence::preceded;

use super::header::is_header;
use crate::format::apgcode;
use crate::format::container::magic::is_bitmap;
use crate::format::container::markup::{after, block_lines, first_line};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Signature {
    Rle,
    Macrocell,
    /// Life 1.05 and its earlier versions.
    Life105,
    Life106,
    MCell,
    /// Its `!Name` line.
    Plaintext,
}

impl Signature {
    /// For a line that is trimmed.
    pub fn of(line: &[u8]) -> Option<Self> {
        match life_version(line) {
            Some(version) if version.starts_with(b"1.06") => Some(Self::Life106),
            Some(version) if version.starts_with(b"1.0") => Some(Self::Life105),
            _ if after(line, "[M2]").is_some() => Some(Self::Macrocell),
            _ if after(line, "#MCell").is_some() => Some(Self::MCell),
            _ if after(line, "!Name").is_some() => Some(Self::Plaintext),
            _ => is_header(line).then_some(Self::Rle),
        }
    }
}

pub(super) fn is_signature(line: &[u8]) -> bool {
    Signature::of(line).is_some()
}

/// The text after `#Life`.
fn life_version(line: &[u8]) -> Option<&[u8]> {
    after(line.strip_prefix(b"#")?.trim_ascii_start(), "Life").map(<[u8]>::trim_ascii_start)
}

/// Whether the line starts with an apgcode, even one that names a behaviour and has no cells.
pub(super) fn is_apgcode(line: &[u8]) -> bool {
    let mut behaviour = alt((preceded(tag::<_, _, ()>("yl"), digit1), tag("zz_"), tag("ov_")));
    apgcode::prefix(line).is_ok() || behaviour.parse(line).is_ok()
}

pub(super) fn starts_rule_text(line: &[u8]) -> bool {
    after(line, "@RULE").is_some_and(|name| name.first().is_some_and(u8::is_ascii_whitespace))
}

/// How far along the line ahead an object or a list of rows starts. As in source code, `board =` or `np.array(` may
/// come first.
pub(super) fn start_of_json(ahead: &[u8]) -> Option<usize> {
    let start = ahead.iter().position(|byte| b"[{\n".contains(byte))?;
    if !matches!(ahead[..start].trim_ascii().last(), None | Some(b'=' | b'(')) {
        return None;
    }
    let cell = is_not::<_, _, ()>(" \t\n,]");
    // A comma tells it from the way NumPy prints an array.
    let rows = (char('['), multispace0, is_a("["), multispace0, cell, multispace0, char(',')).map(drop);
    let column = (char('['), multispace0, char('['), multispace0, digit1, multispace0, char(']')).map(drop);
    let object = (char('{'), multispace0, char('"')).map(drop);
    alt((rows, column, object)).parse(&ahead[start..]).is_ok().then_some(start)
}

/// Whether an apgcode, JSON or a PBM image starts here. Prose can start in those ways too.
pub(super) fn starts_general_format(ahead: &[u8]) -> bool {
    is_apgcode(first_line(ahead)) || start_of_json(ahead).is_some() || is_bitmap(ahead, "P1") || is_bitmap(ahead, "P4")
}

/// Whether the first line below any comments is a signature.
pub(super) fn starts_file(start: &[u8]) -> bool {
    let mut lines = block_lines(start).filter(|line| !line.is_empty());
    lines.find(|line| is_signature(line) || !line.starts_with(b"#")).is_some_and(is_signature)
}
