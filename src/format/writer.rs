//! What the writers share: comments, and the limit on a file's size.

use std::io::{self, Write};

use crate::cells::occupied;
use crate::error::{Error, Result};
use crate::platform::stack::deeper;
use crate::store::{EMPTY, Id, Store};
use crate::tree::{Memo, Metadata, Subject, View};

/// The largest file in a format that spells out every cell.
const MAX_BYTES: u64 = 8 << 30;
/// Longer comments are wrapped, since Golly reads the rest of a very long line as cells.
const COMMENT_WIDTH: usize = 4000;

pub(super) fn check_size(bytes: f64, format: &str) -> Result<()> {
    if bytes <= MAX_BYTES as f64 {
        return Ok(());
    }
    Err(Error::too_large(format!("the pattern is too large for {format}: over 8 GiB; use macrocell (.mc)")))
}

/// Holds a writer to the size limit, for the patterns whose estimate fell short.
pub(super) struct Limited<W>(pub super::gzip::Counted<W>);

impl<W: Write> Write for Limited<W> {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        check_size(self.0.bytes as f64, "this format").map_err(io::Error::other)?;
        self.0.write(buffer)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A lower bound on the number of rows that have cells.
pub(super) fn row_estimate(view: View<'_>) -> f64 {
    fn rows(store: &Store, id: Id, level: u32, memo: &mut Memo<f32>) -> f32 {
        if id == EMPTY {
            return 0.0;
        }
        if id.is_leaf() {
            return (0..32).filter(|&y| occupied(store.leaf(id), y) != 0).count() as f32;
        }
        memo.get(id).unwrap_or_else(|| {
            let [nw, ne, sw, se] =
                store.children(id).map(|child| deeper(level, || rows(store, child, level - 1, memo)));
            memo.insert(id, nw.max(ne) + sw.max(se))
        })
    }
    rows(view.store, view.tree.root, view.tree.level, &mut Memo::new(view.store)).into()
}

/// Some text, cut into at least one piece that is short enough for a comment.
pub(super) fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let (piece, more) = rest?.split_at(rest?.floor_char_boundary(COMMENT_WIDTH));
        rest = Some(more).filter(|more| !more.is_empty());
        Some(piece)
    })
}

/// Writes the comments under the tags for a name, an author and anything else. The space after the
/// tag keeps a comment from being read back as a directive.
pub(super) fn comment_lines(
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

pub(super) fn hash_comments(metadata: &Metadata, output: &mut impl Write) -> Result<()> {
    comment_lines(metadata, ["#N", "#O", "#C"], output)
}

/// Whether the cells would be taken for their opposites without the generation, as the background flips.
pub(super) fn needs_generation(view: View<'_>) -> bool {
    view.metadata.rule.background_flips() && view.generation.bit(0)
}
