//! What a pattern is.

use std::fmt;

use super::census::ObjectCount;
use super::pattern::Pattern;
use crate::analysis::identify::{self, Verdict};
use crate::analysis::variants::variants;
use crate::error::Result;
use crate::geometry::Point;
use crate::number::Int;

/// The sort of thing that a pattern is. It displays as its name in snake case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// It has no cells.
    Empty,
    /// It never changes.
    StillLife,
    /// It repeats in place.
    Oscillator,
    /// It repeats elsewhere.
    Spaceship,
    /// It comes to repeat in place, and sends out spaceships for ever.
    Gun,
    /// It settles later, or dies.
    Methuselah,
    /// None of the above was proved within the limits.
    #[default]
    Undecided,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Empty => "empty",
            Self::StillLife => "still_life",
            Self::Oscillator => "oscillator",
            Self::Spaceship => "spaceship",
            Self::Gun => "gun",
            Self::Methuselah => "methuselah",
            Self::Undecided => "undecided",
        })
    }
}

/// A verdict on a pattern, proved on exact cells.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Identity {
    /// The sort of thing that it is, which says which other fields are filled.
    pub kind: Kind,
    /// The least period of a periodic pattern or a gun.
    pub period: Option<Int>,
    /// How far a periodic pattern moves in one period.
    pub displacement: Option<Point>,
    /// The apgcode of a periodic pattern of up to 256x256 cells and period 65,536, under a two-state rule of range 1.
    pub apgcode: Option<String>,
    /// The common name of a periodic pattern in Life.
    pub name: Option<&'static str>,
    /// What a gun sends out in each period.
    pub emits: Vec<ObjectCount>,
    /// For a methuselah, the first generation from which only periodic objects and escaping
    /// spaceships remain, never to interact again.
    pub lifespan: Option<Int>,
    /// A methuselah's population at that generation.
    pub final_population: Option<Int>,
    /// For an undecided pattern, how many generations ahead the search looked.
    pub searched: Option<Int>,
}

impl Identity {
    fn new(verdict: Verdict) -> Self {
        let blank = Self::default();
        match verdict {
            Verdict::Empty => Self { kind: Kind::Empty, ..blank },
            Verdict::Periodic { period, displacement, apgcode, name } => {
                let kind = if displacement != Point::default() {
                    Kind::Spaceship
                } else if period == 1 {
                    Kind::StillLife
                } else {
                    Kind::Oscillator
                };
                Self { kind, period: Some(period), displacement: Some(displacement), apgcode, name, ..blank }
            }
            Verdict::Gun { period, emits } => {
                let emits = emits.into_iter().map(ObjectCount::new).collect();
                Self { kind: Kind::Gun, period: Some(period), emits, ..blank }
            }
            Verdict::Methuselah { lifespan, population } => {
                Self { kind: Kind::Methuselah, lifespan: Some(lifespan), final_population: Some(population), ..blank }
            }
            Verdict::Undecided { searched, .. } => Self { searched: Some(searched), ..blank },
        }
    }

    /// A spaceship's speed in the usual notation, such as `c/4 diagonal` or `(2,1)c/6 oblique`.
    pub fn speed(&self) -> Option<String> {
        let (Kind::Spaceship, Some(by), Some(period)) = (self.kind, &self.displacement, &self.period) else {
            return None;
        };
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
    /// Finds out what the pattern is. It looks until the options' deadline, or for five seconds if
    /// there is none, and then says [`Kind::Undecided`].
    ///
    /// ```
    /// use macrolife::{Kind, Pattern};
    ///
    /// let verdict = Pattern::open("patterns/r-pentomino.rle")?.identify()?;
    /// assert_eq!((verdict.kind, verdict.lifespan), (Kind::Methuselah, Some(1103.into())));
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn identify(&self) -> Result<Identity> {
        identify::identify(&self.snapshot, self.options.settings()).map(Identity::new)
    }

    /// Checks that the pattern, or the gun that it is, repeats after `period` generations, however
    /// many, and reduces that to the least period. `None` means that it does not.
    ///
    /// It fails, naming the limit, if time or memory runs out first. Without a deadline, the search
    /// for a gun stops after a fixed amount of work, a few seconds' worth.
    pub fn check_period(&self, period: impl Into<Int>) -> Result<Option<Identity>> {
        Ok(identify::check_period(&self.snapshot, &period.into(), self.options.settings())?.map(Identity::new))
    }

    /// The distinct shapes that the pattern takes, each with its top left corner at (0, 0): in all
    /// eight orientations, in all phases of its period, or both. They are the needles for a
    /// [`find`](Self::find) in any orientation or phase. Phases need a period of at most 4,096.
    pub fn variants(&self, any_orientation: bool, any_phase: bool) -> Result<Vec<Self>> {
        let variants = variants(&self.snapshot, any_orientation, any_phase, &self.options.settings())?;
        Ok(variants.into_iter().map(|variant| Self::new(variant, &self.options)).collect())
    }
}
