//! Finding and replacing a pattern in any orientation or phase.

use super::pattern::Pattern;
use crate::analysis::census::check_rule;
use crate::analysis::occurrences::{Occurrences, occurrences, replaced};
use crate::analysis::variants::moves;
use crate::error::Result;
use crate::geometry::{Rect, Transform};
use crate::number::Int;
use crate::tree::seams::folded;
use crate::tree::{Combine, Snapshot};

/// The occurrences that [`Pattern::find_any`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Matches {
    /// How many there are.
    pub count: Int,
    /// The bounding boxes of the first few, in reading order. One that crosses a seam reaches past the grid's edge.
    pub places: Vec<Rect>,
    /// For each of those, how the needle is turned. Where several ways give the same cells, it is the one with the
    /// earliest phase, and then the first of the rule's [`transforms`](crate::Rule::transforms).
    pub orientations: Vec<Transform>,
    /// For each of those, the generations that the needle has run before it is turned.
    pub phases: Vec<u64>,
    /// A cell at the top left corner of each. Two occurrences may share one.
    pub corners: Pattern,
}

impl Pattern {
    /// Every place at which `needle` occurs, as a pattern with one live cell for each: the top left
    /// corner of the occurrence's bounding box.
    ///
    /// An occurrence has all of the needle's cells, in their states, and no other cell that touches
    /// them, so a block is not found inside a larger blob. Cells touch across the joined edges of a grid too.
    /// Under History or Super only live cells and walls count, unless the needle is nothing but marks.
    ///
    /// ```
    /// use macrolife::Pattern;
    ///
    /// let gun = Pattern::open("patterns/gosper-glider-gun.rle")?;
    /// let blocks = gun.find(&"2o$2o!".parse()?)?;
    /// assert_eq!(blocks, Pattern::from_cells([(0, 4), (34, 2)])?);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn find(&self, needle: &Self) -> Result<Self> {
        Ok(self.find_any(needle, false, false, 0)?.corners)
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
        let settings = self.options.settings();
        let limits = &settings.limits;
        let mut all_corners = Snapshot::empty();
        let mut count = Int::ZERO;
        let mut first = Vec::new();
        for Occurrences { variant, corners } in
            occurrences(&self.snapshot, &needle.snapshot, any_orientation, any_phase, &settings)?
        {
            let size = variant.cells.bounds().unwrap_or(Rect::EMPTY);
            count += corners.population();
            let cells = corners.runs().cells();
            let places = cells.take(listed).map(|(at, _)| Rect::new(at.x, at.y, &size.width, &size.height));
            first.extend(places.map(|place| (place, variant.transform, variant.phase)));
            first.sort_by(|(a, ..), (b, ..)| (&a.top, &a.left).cmp(&(&b.top, &b.left)));
            first.truncate(listed);
            all_corners = all_corners.combine(Combine::Union, &corners, limits)?;
        }
        let (places, orientations, phases) = first.into_iter().collect();
        let corners = Self::new(folded(&all_corners, self.rule(), limits)?, &self.options);
        Ok(Matches { count, places, orientations, phases, corners })
    }

    /// Takes out each occurrence that [`find_any`](Self::find_any) finds, and puts in the replacement. That is run,
    /// turned and moved in the same way as the needle was to give the occurrence. Where it meets other cells, both
    /// stay. It carries on across the joined edges of a grid.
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
        let settings = self.options.settings();
        let found = occurrences(&self.snapshot, &needle.snapshot, any_orientation, any_phase, &settings)?;
        Ok(Self::new(replaced(&self.snapshot, &found, &replacement.snapshot, &settings)?, &self.options))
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
        let live = self.live_cells()?;
        if check_rule(live.rule()).is_err() {
            return Ok(self.bounds());
        }
        let mut body = live.clone();
        for object in live.census_now()?.objects {
            let object = object.pattern.with_options(self.options.clone());
            if moves(&object.snapshot, &self.options.settings())? {
                body = body.replace(&object, &Self::default(), true, true)?;
            }
        }
        Ok(body.bounds().or_else(|| live.bounds()).or_else(|| self.bounds()))
    }
}
