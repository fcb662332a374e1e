//! Writes RLE, with Golly's `#CXRLE` position and generation.

use std::io::Write;

use super::common::{MAX_BYTES, check_size, hash_comments};
use super::{length, rule_text};
use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::number::Int;
use crate::tree::{Runs, View};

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
    rule_text::write_text(&metadata.rule, output)
}
