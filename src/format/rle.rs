//! Run-length encoding, with Golly's `#CXRLE` position and generation.

use std::io::Write;

use nom::bytes::complete::{is_a, tag_no_case};
use nom::character::complete::{char, digit1, one_of, space0};
use nom::combinator::{opt, recognize};
use nom::sequence::preceded;
use nom::{IResult, Parser};

use super::reader::{Cells, Reader, integer_pair};
use super::runs::{Body, Dialect};
use super::text::{LINE, after, decode};
use super::writer::{check_size, hash_comments, row_estimate};
use crate::cells::occupied;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::number::Int;
use crate::rule::Rule;
use crate::tree::{Runs, View};

/// What the `#` lines above the body say.
#[derive(Default)]
pub(super) struct Preamble {
    position: Option<Point>,
    /// From `#r`, with its place. It counts only if the header has no rule.
    rule: Option<(String, (u64, u64))>,
    /// From `#P`, which RLE ignores but which places the rows of a Life 1.05 file.
    pub old_position: Option<Point>,
}

impl Preamble {
    pub fn names_rule(&self) -> bool {
        self.rule.is_some()
    }

    pub fn read_line(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        let line = reader.text.line()?.to_vec();
        let corner = line.get(2..).and_then(integer_pair).filter(|pair| pair.1.trim_ascii().is_empty());
        if let Some(fields) = after(&line, "#CXRLE") {
            if line.len() == LINE {
                return Err(Error::too_large("the #CXRLE line is too long"));
            }
            self.read_fields(reader, fields)?;
        } else if let (Some(b'P' | b'R'), Some((corner, _))) = (line.get(1), corner) {
            self.old_position = if line[1] == b'P' { corner.ok() } else { None };
        } else if let [_, b'r', rule @ ..] = &line[..]
            && rule.first().is_some_and(|next| !next.is_ascii_lowercase())
        {
            self.rule = Some((decode(rule), reader.text.place()));
        } else {
            return reader.hash_comment();
        }
        reader.text.skip_line()
    }

    fn read_fields(&mut self, reader: &mut Reader<'_>, mut fields: &[u8]) -> Result<()> {
        let word_end = |text: &[u8]| text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len());
        while !fields.trim_ascii().is_empty() {
            fields = fields.trim_ascii_start();
            if after(fields, "Pos").is_some() {
                let pair = key("Pos")
                    .parse(fields)
                    .ok()
                    .and_then(|(value, ())| integer_pair(value))
                    .filter(|pair| word_end(pair.1) == 0);
                let (position, rest) = pair.ok_or_else(|| Error::syntax("Pos must be two integers, as in Pos=-3,4"))?;
                self.position = Some(position?);
                fields = rest;
                continue;
            }
            if let Ok((value, ())) = key("Gen").parse(fields) {
                reader.set_generation(&value[..word_end(value)])?;
                fields = value;
            }
            fields = &fields[word_end(fields)..];
        }
        Ok(())
    }
}

/// `name =`, after any separators.
fn key<'t>(name: &'static str) -> impl Parser<&'t [u8], Output = (), Error = nom::error::Error<&'t [u8]>> {
    (opt(is_a(" \t,;")), tag_no_case(name), space0, char('='), space0).map(drop)
}

pub(super) fn is_header(line: &[u8]) -> bool {
    key("x").parse(line).is_ok()
}

fn size(line: &[u8]) -> IResult<&[u8], (&[u8], &[u8])> {
    let number = || recognize((opt(one_of("+-")), digit1));
    (preceded(key("x"), number()), preceded(key("y"), number())).parse(line)
}

/// How much of the text after `rule =` is the rule, where the body may follow on the same line.
fn rule_length(text: &[u8], line_is_whole: bool) -> usize {
    let text = &text[..text.iter().position(|byte| b"[`".contains(byte)).unwrap_or(text.len())];
    if line_is_whole && !text.iter().any(|byte| b"$!".contains(byte)) {
        return text.len();
    }
    let mut word_ends =
        (1..text.len()).filter(|&at| text[at].is_ascii_whitespace() && !text[at - 1].is_ascii_whitespace()).take(8);
    let first = word_ends.clone().next().unwrap_or(text.len());
    let complete = |&end: &usize| {
        let joined = b"/:".contains(&text[end - 1])
            || text[end..].trim_ascii_start().first().is_some_and(|byte| b"/:".contains(byte));
        !joined && Rule::parse_marked(&decode(&text[..end])).is_ok()
    };
    word_ends.find(complete).unwrap_or(first)
}

/// Reads the header line, and returns its width and height.
fn read_header(reader: &mut Reader<'_>, preamble: &mut Preamble) -> Result<[Int; 2]> {
    let line = reader.text.line()?.to_vec();
    let (rest, (width, height)) =
        size(&line).map_err(|_| Error::syntax("expected a header such as `x = 3, y = 3, rule = B3/S23`"))?;
    let size = [decode(width).parse()?, decode(height).parse()?];
    match key("rule").parse(rest) {
        Ok((rule, ())) => {
            reader.text.consume(line.len() - rule.len());
            let length = rule_length(rule, line.len() < LINE);
            let name = decode(&rule[..length]);
            let name = name.trim().trim_end_matches([',', ';']).trim_matches('"');
            if !name.is_empty() {
                preamble.rule = Some((name.into(), reader.text.place()));
            }
            reader.text.consume(length);
        }
        Err(_) => reader
            .text
            .consume(line.len() - rest.len() + rest.iter().take_while(|byte| b" \t,;".contains(byte)).count()),
    }
    Ok(size)
}

pub(super) fn read(reader: &mut Reader<'_>, mut preamble: Preamble) -> Result<Cells> {
    let size = if is_header(reader.text.line()?) { read_header(reader, &mut preamble)? } else { Default::default() };
    while reader.text.next_item()? == Some(b'#') {
        preamble.read_line(reader)?;
    }
    if let Some((rule, (line, column))) = &preamble.rule {
        reader.set_rule(rule).map_err(|error| error.at(*line, *column))?;
    }
    if reader.text.next_item()?.is_none() && size.iter().all(|side| *side > 0) {
        return Err(Error::syntax("no cells follow the header"));
    }
    let origin = preamble.position.unwrap_or_else(|| {
        let Some(grid) = reader.metadata.rule.grid else { return Point::default() };
        let fits = |side: &Int, size: i64| *side > 0 && (size == 0 || *side <= size);
        if fits(&size[0], grid.x.size) && fits(&size[1], grid.y.size) {
            (-(&size[0] / 2), -(&size[1] / 2)).into()
        } else {
            (grid.x.start(), grid.y.start()).into()
        }
    });
    let mut body = Body::new(reader.builder(origin), Dialect::Rle);
    body.read(reader)?;
    body.finish(reader)
}

/// Writes runs in lines of at most 70 characters.
struct Lines<'a, W> {
    output: &'a mut W,
    line: Vec<u8>,
    two_states: bool,
}

impl<W: Write> Lines<'_, W> {
    fn put(&mut self, count: &Int, symbol: &[u8]) -> Result<()> {
        let count = u64::try_from(count)
            .map_err(|_| Error::too_large("a run is longer than RLE can count; use macrocell (.mc)"))?;
        let start = self.line.len();
        match count {
            0 => return Ok(()),
            1 => {}
            2..10 => self.line.push(b'0' + count as u8),
            _ => write!(self.line, "{count}")?,
        }
        self.line.extend(symbol);
        if self.line.len() > 70 {
            self.line.insert(start, b'\n');
            self.output.write_all(&self.line[..=start])?;
            self.line.drain(..=start);
        }
        Ok(())
    }

    fn cells(&mut self, count: &Int, state: u8) -> Result<()> {
        match state {
            0 | 1 if self.two_states => self.put(count, &[b"bo"[usize::from(state)]]),
            0 => self.put(count, b"."),
            1..=24 => self.put(count, &[b'@' + state]),
            _ => self.put(count, &[b'o' + (state - 1) / 24, b'A' + (state - 1) % 24]),
        }
    }
}

/// Fails, before anything is written, where the tree shows that the file would be too large.
pub(super) fn check(view: View<'_>, bounds: &Rect) -> Result<()> {
    let changes = |leaf| {
        let row_changes = |row: u32| ((row ^ row >> 1) << 1).count_ones();
        (0..32).map(|y| row_changes(occupied(view.store.leaf(leaf), y))).sum()
    };
    check_size(view.store.sum(view.tree, changes).to_f64().max(2.0 * row_estimate(view)), "RLE")?;
    // Runs are at most 2^64 long, and there are fewer than 2^36 of them.
    if bounds.side_bits() > 100 || !bounds.left.is_writable() || !bounds.top.is_writable() {
        return Err(Error::too_large("the cells lie further out than RLE can count; use macrocell (.mc)"));
    }
    Ok(())
}

pub(super) fn write(view: View<'_>, bounds: &Rect, output: &mut impl Write) -> Result<()> {
    let metadata = view.metadata;
    if bounds.left != 0 || bounds.top != 0 || *view.generation != 0 || metadata.rule.grid.is_some() {
        write!(output, "#CXRLE Pos={},{}", bounds.left, bounds.top)?;
        if *view.generation != 0 {
            write!(output, " Gen={}", view.generation)?;
        }
        writeln!(output)?;
    }
    hash_comments(metadata, output)?;
    writeln!(output, "x = {}, y = {}, rule = {}", bounds.width, bounds.height, metadata.rule)?;

    let mut lines = Lines { output, line: Vec::new(), two_states: metadata.rule.states() == 2 };
    // The run in hand ends at (x, y), and grows while the next one touches it.
    let (mut x, mut y, mut length, mut state) = (bounds.left.clone(), bounds.top.clone(), Int::ZERO, 0);
    for run in Runs::new(view.store, view.tree, bounds) {
        if run.y != y || run.x != x || run.state != state {
            lines.cells(&std::mem::take(&mut length), state)?;
            if run.y != y {
                lines.put(&(&run.y - &y), b"$")?;
                x = bounds.left.clone();
                y = run.y;
            }
            lines.cells(&(&run.x - &x), 0)?;
        }
        x = run.x + &run.length;
        state = run.state;
        length += run.length;
    }
    lines.cells(&length, state)?;
    lines.put(&1.into(), b"!")?;
    lines.line.push(b'\n');
    Ok(lines.output.write_all(&lines.line)?)
}
