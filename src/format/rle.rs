//! Run-length encoding, with Golly's `#CXRLE` position and generation.

use std::io::Write;

use super::choice::RuleText;
use super::header::{Header, is_header};
use super::preamble::Preamble;
use super::reader::{Cells, Reader};
use super::runs::{Body, Dialect};
use super::text::LINE;
use super::writer::{MAX_BYTES, check_size, hash_comments};
use super::{embedded, length};
use crate::error::{Error, Result, printable};
use crate::geometry::{Point, Rect};
use crate::number::Int;
use crate::rule::Rule;
use crate::tree::{Runs, View};

/// Reads the header line, if there is one. Returns its width and height, and its rule.
fn read_header(reader: &mut Reader<'_>) -> Result<([Int; 2], Option<RuleText>)> {
    let line = reader.text.line()?;
    if !is_header(line) {
        return Ok(Default::default());
    }
    let Header { size, rule, generation, unknown_keys, has_ignored_keys, length } =
        Header::parse(line, line.len() < LINE)?;
    let (line, start) = reader.text.place();
    if let Some(generation) = generation {
        reader.set_generation(&generation)?;
    }
    for key in unknown_keys {
        reader.note(format!("the header's key `{}` is unknown, and was ignored", printable(&key)));
    }
    if has_ignored_keys {
        reader.leave_unread("the header's further keys");
    }
    reader.text.consume(length);
    Ok((size, rule.map(|(text, column)| RuleText { text, place: (line, start + column as u64) })))
}

/// Takes the header's rule, or else the one that is named above it.
fn choose_rule(reader: &mut Reader<'_>, in_header: Option<&RuleText>, above: Option<&RuleText>) {
    if let Some(rule) = in_header.or(above) {
        reader.set_rule_from(rule);
    }
    if let (Some(_), Some(RuleText { text, place: (line, _) })) = (in_header, above)
        && !reader.choice.is_fixed()
        && text.parse().is_ok_and(|other: Rule| other.unbounded().base() != reader.metadata.rule.unbounded().base())
    {
        reader.note(format!("line {line} names the rule {}, but the header's own was taken", printable(text)));
    }
}

/// Nothing but a line break shows that the last row of a body without its `!` is whole.
fn check_end(body: &Body, height: &Int, reader: &Reader<'_>) -> Result<()> {
    let sign = if *height > body.rows() {
        format!("ends after {} of its {height} rows", body.rows())
    } else if !reader.text.at_line_start() {
        "no line break after its last row".into()
    } else {
        return Ok(());
    };
    let (line, column) = reader.text.last_place();
    Err(Error::syntax(format!("the file may be cut: it has no closing `!`, and {sign}")).at(line, column))
}

pub(super) fn read(reader: &mut Reader<'_>, mut preamble: Preamble) -> Result<Cells> {
    let has_header = is_header(reader.text.line()?);
    let (size, rule) = read_header(reader)?;
    while reader.text.next_item()? == Some(b'#') {
        preamble.read_line(reader)?;
    }
    choose_rule(reader, rule.as_ref(), preamble.rule_above_rle());
    if preamble.has_corner {
        reader.leave_unread("the position on its #P or #R line");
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
    let ending = if has_header && !body.is_closed { check_end(&body, &size[1], reader) } else { Ok(()) };
    if has_header && size.iter().all(|side| *side == 0) {
        reader.clear_doubt();
    }
    let cells = body.finish(reader)?;
    ending.map(|()| cells)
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
    // Runs are at most 2^64 long, and there are fewer than 2^36 of them.
    if bounds.side_bits() > 100 || !bounds.left.is_writable() || !bounds.top.is_writable() {
        return Err(Error::too_large("the cells lie further out than RLE can count; use macrocell (.mc)"));
    }
    if view.store.population(view.tree) * length::MOST_RLE_BYTES <= MAX_BYTES {
        return Ok(());
    }
    check_size(length::of_rle(view.store, view.tree, bounds), "RLE")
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
    lines.output.write_all(&lines.line)?;
    embedded::write_text(&metadata.rule, output)
}
