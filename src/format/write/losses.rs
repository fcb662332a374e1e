//! What a format cannot hold, and the guard that keeps a file from being replaced by less than it held.

use std::fmt;
use std::path::Path;

use super::common::needs_generation;
use crate::error::{Error, Result};
use crate::format::kind::Format;
use crate::geometry::Point;
use crate::tree::{View, corner_of_board};

/// None of these changes how the cells go on.
#[derive(Clone, Copy)]
pub(crate) enum Loss {
    Generation,
    Position,
    Comments,
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Generation => "the generation",
            Self::Position => "the position",
            Self::Comments => "the comments",
        })
    }
}

/// Whether a picture of the cells is read back in the same place.
fn keeps_position(view: View<'_>) -> bool {
    let rule = &view.metadata.rule;
    let Some(area) = rule.whole_grid(view.store.bounds(view.tree)) else { return true };
    let size = [&area.width, &area.height].map(|side| u64::try_from(side).unwrap_or(u64::MAX));
    corner_of_board(size, rule) == Point { x: area.left, y: area.top }
}

pub(crate) fn of(view: View<'_>, format: Format) -> Vec<Loss> {
    let mut losses = Vec::new();
    if matches!(format, Format::Plaintext | Format::Life106) && *view.generation != 0 && !needs_generation(view) {
        losses.push(Loss::Generation);
    }
    if format == Format::Plaintext && !keeps_position(view) {
        losses.push(Loss::Position);
    }
    if format == Format::Life106 && !view.metadata.comments.is_empty() {
        losses.push(Loss::Comments);
    }
    losses
}

/// Fails if the pattern was read from this very file, and saving it there would lose something that the file holds.
pub(crate) fn check_overwrite(view: View<'_>, path: &Path, format: Format) -> Result<()> {
    let Some(source) = view.metadata.source.as_ref().filter(|source| source.is_at(path)) else { return Ok(()) };
    let is_in_file = |loss: &Loss| match loss {
        Loss::Generation => source.has_generation,
        Loss::Position => source.has_position,
        Loss::Comments => true,
    };
    let dropped_by_format = of(view, format).into_iter().find(is_in_file).map(|loss| loss.to_string());
    match source.unread.map(String::from).or(dropped_by_format) {
        Some(lost) => {
            let cause = format!("saving over the file that was read would lose {lost}; save under another name");
            Err(Error::invalid(cause).in_file(path))
        }
        None => Ok(()),
    }
}
