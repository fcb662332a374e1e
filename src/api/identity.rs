//! What a pattern is.

use super::census::ObjectCount;
use super::limits::Limits;
use super::pattern::Pattern;
use crate::analysis::editing::rewind::rewind;
use crate::analysis::editing::variants::variants;
use crate::analysis::fate::identify;
use crate::analysis::{Estimate, Fate, Figures, Kind, Verdict};
use crate::error::Result;
use crate::geometry::Point;
use crate::number::Int;

/// A verdict on a pattern, proved on exact cells.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Identity {
    /// The sort of thing that it is, which says which other fields are filled.
    pub kind: Kind,
    /// The least period of a periodic pattern, or of the one that a methuselah becomes. For a gun, a puffer or a rake, it is the least at which
    /// both the engine and its output repeat.
    pub period: Option<Int>,
    /// How far any of those but a gun moves in one period.
    pub displacement: Option<Point>,
    /// The apgcode of a periodic pattern of up to 256x256 cells and period 65,536, unless the rule is a table of
    /// three or more states.
    pub apgcode: Option<String>,
    /// The common name in Life. What has a period is known in any phase, and all is known in any orientation.
    pub name: Option<&'static str>,
    /// Those of a periodic pattern, unless its phases have over about 7 million cells between them, or it has over
    /// about 70,000 phases.
    pub figures: Option<Figures>,
    /// The spaceships that a gun, a puffer or a rake sends out in each period.
    pub emits: Vec<ObjectCount>,
    /// The still lifes and oscillators that a puffer leaves in each period.
    pub leaves: Vec<ObjectCount>,
    /// For a methuselah, the first generation from which only periodic objects and escaping
    /// spaceships remain, never to interact again.
    pub lifespan: Option<Int>,
    /// In place of that, the pattern's own generation, if it is past generation 0 and has settled already.
    pub settled_by: Option<Int>,
    /// A methuselah's population at that generation.
    pub final_population: Option<Int>,
    /// What a methuselah is from then on.
    pub fate: Option<Fate>,
    /// For an undecided pattern, how many generations ahead the search looked.
    pub searched: Option<Int>,
    /// For an undecided pattern, how its population was seen to grow. This alone is not proved.
    pub estimate: Option<Estimate>,
}

impl Identity {
    fn new(verdict: Verdict, limits: &Limits) -> Self {
        Self {
            kind: verdict.kind,
            period: verdict.period,
            displacement: verdict.displacement,
            apgcode: verdict.apgcode,
            name: verdict.name,
            figures: verdict.figures,
            emits: ObjectCount::all(verdict.emits, limits),
            leaves: ObjectCount::all(verdict.leaves, limits),
            lifespan: verdict.lifespan,
            settled_by: verdict.settled_by,
            final_population: verdict.final_population,
            fate: verdict.fate,
            searched: verdict.searched,
            estimate: verdict.estimate,
        }
    }

    /// The speed of a spaceship, a puffer or a rake in the usual notation, such as `c/4 diagonal` or
    /// `(2,1)c/6 oblique`.
    pub fn speed(&self) -> Option<String> {
        let moves =
            matches!(self.kind, Kind::Spaceship | Kind::Puffer | Kind::Rake) || self.fate == Some(Fate::Spaceship);
        let (true, Some(by), Some(period)) = (moves, &self.displacement, &self.period) else { return None };
        let common = by.x.gcd(period).gcd(&by.y);
        let long = by.x.abs().max(by.y.abs()) / &common;
        let short = by.x.abs().min(by.y.abs()) / &common;
        let period = period / &common;
        let over = if period == 1 { String::new() } else { format!("/{period}") };
        let times = if long == 1 { String::new() } else { long.to_string() };
        Some(if short == 0 {
            format!("{times}c{over} orthogonal")
        } else if short == long {
            format!("{times}c{over} diagonal")
        } else {
            format!("({long},{short})c{over} oblique")
        })
    }
}

impl Pattern {
    /// Finds out what the pattern's [live cells](Self::live_cells) are. It looks until its limits' deadline, or for
    /// five seconds if there is none, and then says [`Kind::Undecided`].
    ///
    /// ```
    /// use macrolife::{Kind, Pattern};
    ///
    /// let verdict = Pattern::open("patterns/r-pentomino.rle")?.identify()?;
    /// assert_eq!((verdict.kind, verdict.lifespan), (Kind::Methuselah, Some(1103.into())));
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn identify(&self) -> Result<Identity> {
        identify::identify(&self.live_cells()?.snapshot, self.limits.settings())
            .map(|verdict| Identity::new(verdict, &self.limits))
    }

    /// Checks that the pattern, or the gun, puffer or rake that it is, repeats after `period` generations,
    /// however many, and reduces that to the least period. `None` means that it does not.
    ///
    /// It fails, naming the limit, if time or memory runs out first. Without a deadline, the search
    /// for those three stops after a fixed amount of work, a few seconds' worth.
    pub fn check_period(&self, period: impl Into<Int>) -> Result<Option<Identity>> {
        let live = self.live_cells()?;
        Ok(identify::check_period(&live.snapshot, &period.into(), self.limits.settings())?
            .map(|verdict| Identity::new(verdict, &self.limits)))
    }

    /// The distinct shapes that the pattern takes, each with its top left corner at (0, 0): in all the
    /// orientations that its rule's neighbourhood has, in all phases of its period, or both. They are the needles for a
    /// [`find`](Self::find) in any orientation or phase. Phases need a period of at most 4,096.
    pub fn variants(&self, any_orientation: bool, any_phase: bool) -> Result<Vec<Self>> {
        let variants = variants(&self.live_cells()?.snapshot, any_orientation, any_phase, &self.limits.settings())?;
        Ok(variants.into_iter().map(|variant| self.derived(variant.cells)).collect())
    }

    /// The least of its [`variants`](Self::variants) in any orientation, and perhaps in any phase: the one with the fewest
    /// cells, and then the first in reading order. Patterns that are the same but for those things have equal ones.
    ///
    /// ```
    /// use macrolife::{Pattern, Transform};
    ///
    /// let glider = Pattern::open("glider")?;
    /// let other = glider.advanced(7)?.transform(Transform::Rotate90)?;
    /// assert_eq!(glider.canonical(true)?, other.canonical(true)?);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn canonical(&self, any_phase: bool) -> Result<Self> {
        let order = |first: &Self, second: &Self| {
            let in_reading_order = |(cell, state): (Point, u8)| (cell.y, cell.x, state);
            let by_cells = || first.cells().map(in_reading_order).cmp(second.cells().map(in_reading_order));
            first.population().cmp(&second.population()).then_with(by_cells)
        };
        Ok(self.variants(true, any_phase)?.into_iter().min_by(order).unwrap_or_default())
    }

    /// The pattern this many generations earlier, if it is periodic or consists of objects that are, such as a salvo of
    /// gliders. It fails if they would have collided in that time. The generation goes back too, but not below 0.
    /// The marks of a History or Super rule stay where they are.
    ///
    /// ```
    /// let glider = macrolife::Pattern::open("glider")?;
    /// assert_eq!(glider.rewind(400)?, glider.translate((100, 100))?);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn rewind(&self, generations: impl Into<Int>) -> Result<Self> {
        Ok(self.derived(rewind(&self.snapshot, &generations.into(), &self.limits.settings())?))
    }
}
