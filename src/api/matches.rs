//! Finding and replacing a pattern in any orientation or phase.

use std::fmt;

use super::limits::{Limits, lease_list};
use super::pattern::Pattern;
use crate::analysis::census::whole::check_rule;
use crate::analysis::editing::occurrences::{Occurrences, in_reading_order, occurrences, replaced};
use crate::analysis::editing::variants::moves;
use crate::error::Result;
use crate::geometry::{Rect, Transform};
use crate::number::Int;
use crate::rule::Rule;
use crate::tree::seams::folded;
use crate::tree::{Combine, Snapshot};

const MATCH_BYTES: usize = size_of::<Match>();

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

impl Matches {
    /// Those that are listed, one at a time.
    pub fn iter(&self) -> impl Iterator<Item = Match> {
        let parts = self.places.iter().zip(&self.orientations).zip(&self.phases);
        parts.map(|((place, &orientation), &phase)| Match { place: place.clone(), orientation, phase })
    }
}

/// One occurrence, as in [`Matches`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Match {
    /// Its bounding box.
    pub place: Rect,
    /// How the needle is turned.
    pub orientation: Transform,
    /// The generations that the needle has run before it is turned.
    pub phase: u64,
}

/// All that [`Pattern::find_all`] found, in memory that follows the tree and not their number.
pub struct MatchList {
    found: Vec<Occurrences>,
    rule: Rule,
    /// Those of the pattern that was searched.
    limits: Limits,
}

impl MatchList {
    /// How many occurrences there are.
    pub fn count(&self) -> Int {
        self.found.iter().fold(Int::ZERO, |count, found| count + found.corners.population())
    }

    /// A cell at the top left corner of each. Two occurrences may share one.
    pub fn corners(&self) -> Result<Pattern> {
        let limits = self.limits.for_job();
        let _held: Vec<_> = self.found.iter().map(|found| found.corners.lease(&limits.budget)).collect();
        let mut all = Snapshot::empty();
        for found in &self.found {
            all = all.combine(Combine::Union, &found.corners, &limits)?;
        }
        Ok(Pattern::new(folded(&all, &self.rule, &limits)?, &self.limits.without_stops()))
    }

    /// The occurrences, in reading order.
    pub fn iter(&self) -> impl Iterator<Item = Match> {
        let sizes: Vec<_> =
            self.found.iter().map(|found| found.variant.cells.bounds().unwrap_or(Rect::EMPTY)).collect();
        in_reading_order(&self.found).map(move |(corner, number)| Match {
            place: Rect::new(corner.x, corner.y, &sizes[number].width, &sizes[number].height),
            orientation: self.found[number].variant.transform,
            phase: self.found[number].variant.phase,
        })
    }
}

impl fmt::Debug for MatchList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MatchList").field("count", &self.count()).finish_non_exhaustive()
    }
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
        let list = self.find_all(needle, any_orientation, any_phase)?;
        let count = list.count();
        let limits = self.limits.for_job();
        let _listed = lease_list(&count, listed, MATCH_BYTES, &limits)?;
        let checked = list
            .iter()
            .take(listed)
            .map(|found| limits.check().map(|()| (found.place, found.orientation, found.phase)));
        let (places, orientations, phases) = checked.collect::<Result<_>>()?;
        Ok(Matches { count, places, orientations, phases, corners: list.corners()? })
    }

    /// Like [`find_any`](Self::find_any), for any number of occurrences, which can then be listed one at a time.
    pub fn find_all(&self, needle: &Self, any_orientation: bool, any_phase: bool) -> Result<MatchList> {
        let found = occurrences(&self.snapshot, &needle.snapshot, any_orientation, any_phase, &self.limits.settings())?;
        Ok(MatchList { found, rule: self.rule().clone(), limits: self.limits.clone() })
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
        let settings = self.limits.settings();
        let found = occurrences(&self.snapshot, &needle.snapshot, any_orientation, any_phase, &settings)?;
        Ok(self.derived(replaced(&self.snapshot, &found, &replacement.snapshot, &settings)?))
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
        let live = self.live_cells()?.under_limits_of(self);
        if check_rule(live.rule()).is_err() {
            return Ok(self.bounds());
        }
        let mut body = live.clone();
        for object in live.census_now()?.objects {
            let object = object.pattern;
            if moves(&object.snapshot, &self.limits.settings())? {
                body = body.replace(&object, &Self::default(), true, true)?.under_limits_of(self);
            }
        }
        Ok(body.bounds().or_else(|| live.bounds()).or_else(|| self.bounds()))
    }
}
