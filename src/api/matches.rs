//! Finding and replacing a pattern in any orientation or phase.

use super::pattern::Pattern;
use super::universe::Universe;
use crate::analysis::census::check_rule;
use crate::analysis::variants::{Variant, moves, variants};
use crate::error::Result;
use crate::geometry::{Rect, Transform};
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
    /// For each of those, how the needle is turned. Where several ways give the same cells, it is the one with the
    /// earliest phase, and then the first in [`Transform::ALL`].
    pub orientations: Vec<Transform>,
    /// For each of those, the generations that the needle has run before it is turned.
    pub phases: Vec<u64>,
    /// A cell at the top left corner of each. Two occurrences may share one.
    pub corners: Pattern,
}

impl Pattern {
    /// No cells, with this pattern's rule and options.
    fn blank(&self) -> Result<Self> {
        let metadata = Metadata::of_rule(self.rule().clone());
        Ok(Self::new(Snapshot::derive([], metadata, &self.options.limits(), |_, []| Ok(Tree::EMPTY))?, &self.options))
    }

    /// Another pattern under this one's options, and under its rule on the whole plane.
    fn adopted(&self, other: &Self) -> Result<Self> {
        other.clone().with_options(self.options.clone()).with_rule(self.rule().unbounded())
    }

    /// Each variant of the needle that occurs, with the corners at which it does.
    fn occurrences(&self, needle: &Self, any_orientation: bool, any_phase: bool) -> Result<Vec<(Variant, Self)>> {
        let mut occurrences = Vec::new();
        for variant in variants(&self.adopted(needle)?.snapshot, any_orientation, any_phase, &self.options.settings())?
        {
            let corners = self.find(&Self::new(variant.cells.clone(), &self.options))?;
            if !corners.is_empty() {
                occurrences.push((variant, corners));
            }
        }
        Ok(occurrences)
    }

    /// Like [`find`](Self::find), for each of the [`variants`](Self::variants) that the needle has under this
    /// pattern's rule. All are counted, and at most `listed` are listed.
    ///
    /// ```
    /// use macrolife::{Pattern, Rect, Transform};
    ///
    /// let blinkers: Pattern = "3o3bo$6bo$6bo!".parse()?;
    /// let matches = blinkers.find_any(&"3o!".parse()?, true, false, 10)?;
    /// assert_eq!(matches.places, [Rect::new(0, 0, 3, 1), Rect::new(6, 0, 1, 3)]);
    /// assert_eq!(matches.orientations, [Transform::Identity, Transform::Rotate90]);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn find_any(&self, needle: &Self, any_orientation: bool, any_phase: bool, listed: usize) -> Result<Matches> {
        let mut corners = self.blank()?;
        let mut count = Int::ZERO;
        let mut first = Vec::new();
        for (Variant { cells, phase, transform, .. }, found) in self.occurrences(needle, any_orientation, any_phase)? {
            let size = cells.bounds().unwrap_or(Rect::EMPTY);
            count += found.population();
            let places = found.cells().take(listed).map(|(at, _)| Rect::new(at.x, at.y, &size.width, &size.height));
            first.extend(places.map(|place| (place, transform, phase)));
            first.sort_by(|(a, ..), (b, ..)| (&a.top, &a.left).cmp(&(&b.top, &b.left)));
            first.truncate(listed);
            corners = if corners.is_empty() { found } else { corners.union(&found)? };
        }
        let (places, orientations, phases) = first.into_iter().collect();
        Ok(Matches { count, places, orientations, phases, corners })
    }

    /// Takes out each occurrence that [`find_any`](Self::find_any) finds, and puts in the replacement. That lies to
    /// each occurrence as it lies to the needle: it runs for as many generations, and is turned and moved alike.
    /// Where it meets other cells, both stay.
    ///
    /// ```
    /// use macrolife::Pattern;
    ///
    /// let blinkers: Pattern = "3o3bo$6bo$6bo!".parse()?;
    /// let dashes = blinkers.replace(&"3o!".parse()?, &"obo!".parse()?, true, false)?;
    /// assert_eq!(dashes, "obo3bo2$6bo!".parse()?);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn replace(&self, needle: &Self, replacement: &Self, any_orientation: bool, any_phase: bool) -> Result<Self> {
        let nothing = self.adopted(&Self::default())?;
        let replacement = self.adopted(replacement)?;
        let mut kept = self.clone();
        let mut added = nothing.clone();
        for (variant, corners) in self.occurrences(needle, any_orientation, any_phase)? {
            let at_corners = |cells: &Self| corners.metafy(cells, &nothing, Some((1, 1).into()));
            kept = kept.difference(&at_corners(&Self::new(variant.cells, &self.options))?)?;
            let mut life = Universe::new(replacement.clone())?;
            life.advance(variant.phase)?;
            let new = life.into_pattern()?.transform(variant.transform)?.translate(variant.offset)?;
            added = added.union(&at_corners(&new)?)?;
        }
        kept.union(&added)
    }

    /// The box around all but the spaceships that a [census](Self::census_now) finds, or around those if there is
    /// nothing else. Where there can be no census, it is the box around all the cells.
    ///
    /// ```
    /// use macrolife::{Pattern, Rect};
    ///
    /// let block_and_glider: Pattern = "2o$2o50$51bo$52bo$50b3o!".parse()?;
    /// assert_eq!(block_and_glider.main_body()?, Some(Rect::new(0, 0, 2, 2)));
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn main_body(&self) -> Result<Option<Rect>> {
        if check_rule(self.rule()).is_err() {
            return Ok(self.bounds());
        }
        let mut body = self.clone();
        for object in self.census_now()?.objects {
            let object = object.pattern.with_options(self.options.clone());
            if moves(&object.snapshot, &self.options.settings())? {
                body = body.replace(&object, &Self::default(), true, true)?;
            }
        }
        Ok(body.bounds().or_else(|| self.bounds()))
    }
}
