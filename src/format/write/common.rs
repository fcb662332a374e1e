//! What the writers share: comments, and the limits on a file's size and time.

use std::io::{self, Write};

use crate::error::{Error, Result};
use crate::format::container::gzip::Counted;
use crate::limits::JobLimits;
use crate::tree::{Metadata, Subject, View};

/// The largest file in a format that spells out every cell.
pub(crate) const MAX_BYTES: u64 = 8 << 30;
/// A file of this size takes a moment, so it is finished whatever the time.
const UNSTOPPED_BYTES: u64 = 1 << 20;
/// Longer comments are wrapped, since Golly reads the rest of a very long line as cells.
const COMMENT_WIDTH: usize = 4000;

pub(crate) fn check_size(bytes: f64, format: &str) -> Result<()> {
    if bytes <= MAX_BYTES as f64 {
        return Ok(());
    }
    Err(Error::too_large(format!("the pattern is too large for {format}: over 8 GiB; use macrocell (.mc)")))
}

/// Stops a writer when the limits say so, and at the largest size, for the patterns whose estimate fell short.
pub(crate) struct Limited<'a, W> {
    output: Counted<W>,
    limits: &'a JobLimits,
}

impl<'a, W> Limited<'a, W> {
    pub fn new(output: W, limits: &'a JobLimits) -> Self {
        Self { output: Counted { inner: output, bytes: 0 }, limits }
    }
}

impl<W: Write> Write for Limited<'_, W> {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        check_size(self.output.bytes as f64, "this format").map_err(io::Error::other)?;
        if self.output.bytes >= UNSTOPPED_BYTES {
            self.limits.check().map_err(io::Error::other)?;
        }
        self.output.write(buffer)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

/// Some text, cut into at least one piece that is short enough for a comment.
pub(crate) fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let (piece, more) = rest?.split_at(rest?.floor_char_boundary(COMMENT_WIDTH));
        rest = Some(more).filter(|more| !more.is_empty());
        Some(piece)
    })
}

/// Writes the comments under the tags for a name, an author and anything else. The space after the
/// tag keeps a comment from being read back as a directive.
pub(crate) fn comment_lines(
    metadata: &Metadata,
    [name, author, other]: [&str; 3],
    output: &mut impl Write,
) -> Result<()> {
    for comment in &metadata.comments {
        let tag = match comment.subject {
            Subject::Name => name,
            Subject::Author => author,
            Subject::Other => other,
        };
        for line in pieces(&comment.text) {
            writeln!(output, "{tag}{}{line}", if line.is_empty() { "" } else { " " })?;
        }
    }
    Ok(())
}

pub(crate) fn hash_comments(metadata: &Metadata, output: &mut impl Write) -> Result<()> {
    comment_lines(metadata, ["#N", "#O", "#C"], output)
}

/// Whether the cells would be taken for their opposites without the generation, as the background flips.
pub(crate) fn needs_generation(view: View<'_>) -> bool {
    view.metadata.rule.background_flips() && view.generation.bit(0)
}
