//! Finding a pattern in any orientation or phase.

use super::pattern::Pattern;
use crate::error::Result;
use crate::geometry::Rect;
use crate::number::Int;
use crate::tree::{Metadata, Snapshot, Tree};

/// The occurrences that [`Pattern::find_any`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Matches {
    /// How many there are.
    pub count: Int,
    /// The bounding boxes of the first few, in reading order.
    pub places: Vec<Rect>,
    /// A cell at the top left corner of each. Two occurrences may share one.
    pub corners: Pattern,
}

impl Pattern {
    /// Like [`find`](Self::find), for each of the [`variants`](Self::variants) that the needle has under this
    /// pattern's rule. All are counted, and at most `listed` are listed.
    ///
    /// ```
    /// use macrolife::{Pattern, Rect};
    ///
    /// let blinkers: Pattern = "3o3bo$6bo$6bo!".parse()?;
    /// let matches = blinkers.find_any(&"3o!".parse()?, true, false, 10)?;
    /// assert_eq!(matches.places, [Rect::new(0, 0, 3, 1), Rect::new(6, 0, 1, 3)]);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn find_any(&self, needle: &Self, any_orientation: bool, any_phase: bool, listed: usize) -> Result<Matches> {
        let needle = needle.clone().with_options(self.options.clone()).with_rule(self.rule().unbounded())?;
        let no_cells =
            Snapshot::derive([], Metadata::of_rule(self.rule().clone()), &self.options.limits(), |_, []| {
                Ok(Tree::EMPTY)
            })?;
        let mut corners = Self::new(no_cells, &self.options);
        let (mut count, mut places) = (Int::ZERO, Vec::new());
        for variant in needle.variants(any_orientation, any_phase)? {
            let found = self.find(&variant)?;
            if found.is_empty() {
                continue;
            }
            let size = variant.bounds().unwrap_or(Rect::EMPTY);
            count += found.population();
            places.extend(found.cells().take(listed).map(|(at, _)| Rect::new(at.x, at.y, &size.width, &size.height)));
            places.sort_by(|a, b| (&a.top, &a.left).cmp(&(&b.top, &b.left)));
            places.truncate(listed);
            corners = if corners.is_empty() { found } else { corners.union(&found)? };
        }
        Ok(Matches { count, places, corners })
    }
}
