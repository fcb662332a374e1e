//! What a pattern is.

use std::fmt;
use std::time::{Duration, Instant};

use super::ObjectCount;
use super::object::{Lab, listed};
use super::period::{Cycle, PeriodSearch};
use super::settle::{Fate, Watch};
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::{Point, Transform};
use crate::number::{Int, gcd};
use crate::pattern::Pattern;
use crate::universe::Universe;

/// How long to look when the options have no deadline.
const DEFAULT_BUDGET: Duration = Duration::from_secs(5);
/// Objects larger than this on a side, or with a longer period, get no apgcode.
const MAX_CODED_SIDE: u32 = 256;
const MAX_CODED_PERIOD: i64 = 1 << 16;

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
    /// The apgcode of a two-state periodic pattern of up to 256x256 cells and period 65,536.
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
    /// A spaceship's speed in the usual notation, such as `c/4 diagonal` or `(2,1)c/6 oblique`.
    pub fn speed(&self) -> Option<String> {
        let (by, period) =
            (self.displacement.as_ref().filter(|_| self.kind == Kind::Spaceship)?, self.period.as_ref()?);
        let (long, short) = (by.x.abs().max(by.y.abs()), by.x.abs().min(by.y.abs()));
        let common = short.gcd(&long).gcd(period);
        let (long, short, period) = (long / &common, short / &common, period / &common);
        let over = if period == 1 { String::new() } else { format!("/{period}") };
        let times = if long == 1 { String::new() } else { long.to_string() };
        Some(match short {
            _ if short == 0 => format!("{times}c{over} orthogonal"),
            _ if short == long => format!("{times}c{over} diagonal"),
            _ => format!("({long},{short})c{over} oblique"),
        })
    }
}

/// Turns running out of time or memory into having no answer.
fn within_limits<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if matches!(error.kind(), ErrorKind::Deadline | ErrorKind::Memory | ErrorKind::TooLarge) => Ok(None),
        outcome => outcome.map(Some),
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
        if self.is_empty() {
            return Ok(Identity { kind: Kind::Empty, ..Identity::default() });
        }
        let deadline = self.options().deadline.unwrap_or_else(|| Instant::now() + DEFAULT_BUDGET);
        let pattern = self.clone().with_options(self.options().clone().deadline(deadline));
        let lab = Lab::new(self.rule(), pattern.options());
        let mut search = PeriodSearch::new(&pattern)?;
        let mut watch = if self.rule().grid.is_none() { within_limits(Watch::new(&lab, &pattern))? } else { None };
        let verdict = within_limits(self.investigate(&lab, &mut search, &mut watch))?;
        let searched = search.searched.max(watch.map_or(0, |watch| watch.age()).into());
        Ok(verdict.unwrap_or(Identity { searched: Some(searched), ..Identity::default() }))
    }

    /// Takes turns at watching and at leaping, each round longer than the last.
    fn investigate(&self, lab: &Lab, search: &mut PeriodSearch<'_>, watch: &mut Option<Watch<'_>>) -> Result<Identity> {
        let mut started = Instant::now();
        let mut cycle = search.step_by_step(512)?;
        let mut stride = 128;
        while cycle.is_none() {
            let turn_ends = Instant::now() + 3 * started.elapsed();
            while let Some(watching) = watch.as_mut().filter(|_| Instant::now() < turn_ends) {
                match within_limits(watching.step())? {
                    Some(Some(fate)) => return self.fate_identity(lab, search, fate),
                    Some(None) => {}
                    None => lab.options.check().map(|()| *watch = None)?,
                }
            }
            started = Instant::now();
            if stride > 8 * lab.cell_limit().max(16) {
                return Err(Error::memory(lab.options.memory_cap()));
            }
            cycle = search.leap(stride, stride / 8)?;
            stride *= 2;
        }
        let cycle = cycle.expect("the loop ends on a cycle");
        if cycle.start == 0 {
            return self.periodic_identity(cycle);
        }
        let population = search.state_after(&cycle.start)?.population();
        Ok(self.methuselah(cycle.start, population))
    }

    fn methuselah(&self, lifespan: Int, population: Int) -> Identity {
        let lifespan = Some(lifespan + self.generation());
        Identity { kind: Kind::Methuselah, lifespan, final_population: Some(population), ..Identity::default() }
    }

    fn fate_identity(&self, lab: &Lab, search: &mut PeriodSearch<'_>, fate: Fate) -> Result<Identity> {
        match fate {
            Fate::Gun(gun) => {
                let emits = lab.report(lab.tally(&gun.ships))?;
                Ok(Identity { kind: Kind::Gun, period: Some(gun.period.into()), emits, ..Identity::default() })
            }
            Fate::Settled { lifespan: 0, objects, .. }
                if objects.iter().all(|object| object.orbit.velocity() == objects[0].orbit.velocity()) =>
            {
                let periods = objects.iter().map(|object| object.orbit.period() as u64);
                let common = periods
                    .fold(Int::from(1), |common, period| &common * (period / gcd(period, common.modulo(period))));
                self.periodic_identity(
                    search
                        .reduce(&common)?
                        .ok_or_else(|| Error::too_large("the objects' common period was not confirmed"))?,
                )
            }
            Fate::Settled { lifespan, population, .. } => Ok(self.methuselah(lifespan.into(), population.into())),
        }
    }

    fn periodic_identity(&self, Cycle { period, displacement, .. }: Cycle) -> Result<Identity> {
        let kind = match period.small() {
            _ if displacement != Point::default() => Kind::Spaceship,
            Some(1) => Kind::StillLife,
            _ => Kind::Oscillator,
        };
        let lab = Lab::new(self.rule(), self.options());
        let small = self.bounds().filter(|bounds| bounds.width <= MAX_CODED_SIDE && bounds.height <= MAX_CODED_SIDE);
        let mut apgcode = None;
        if let (Some(bounds), Some(period @ ..=MAX_CODED_PERIOD), None) = (small, period.small(), self.rule().grid) {
            let cells = listed(self.cells(), &(bounds.left, bounds.top).into())?;
            let object = within_limits(lab.object(&cells, self.generation().bit(0), period))?.flatten();
            apgcode = object.and_then(|object| lab.species(&object.orbit).0);
        }
        let name = lab.name(apgcode.as_deref());
        Ok(Identity {
            kind,
            period: Some(period),
            displacement: Some(displacement),
            apgcode,
            name,
            ..Identity::default()
        })
    }

    /// Checks that the pattern repeats after `period` generations, however many, and reduces that
    /// to the least period. `None` means that it does not.
    pub fn check_period(&self, period: impl Into<Int>) -> Result<Option<Identity>> {
        let period = period.into();
        if period <= 0 {
            return Err(Error::invalid("a period must be positive"));
        }
        if self.is_empty() {
            return self.identify().map(Some);
        }
        match PeriodSearch::new(self)?.reduce(&period)? {
            Some(cycle) => self.periodic_identity(cycle).map(Some),
            None => Ok(Some(self.identify()?).filter(|verdict| {
                verdict.kind == Kind::Gun && verdict.period.as_ref().is_some_and(|least| &period % least == 0)
            })),
        }
    }

    /// The distinct shapes that the pattern takes, each with its top left corner at (0, 0): in all
    /// eight orientations, in all phases of its period, or both. They are the needles for a
    /// [`find`](Self::find) in any orientation or phase. Phases need a period of at most 4,096.
    pub fn variants(&self, any_orientation: bool, any_phase: bool) -> Result<Vec<Self>> {
        let mut phases = vec![self.clone()];
        if any_phase {
            let cycle = PeriodSearch::new(self)?.step_by_step(4096)?;
            let period = cycle
                .ok_or_else(|| Error::invalid("the pattern has no phases: it does not repeat within 4096 generations"))?
                .period;
            let mut life = Universe::new(self.clone())?;
            while period > phases.len() {
                life.advance(1)?;
                phases.push(life.to_pattern()?);
            }
        }
        let mut variants = Vec::new();
        for phase in phases {
            let phase = phase.with_rule(self.rule().unbounded())?;
            for &transform in &Transform::ALL[..if any_orientation { 8 } else { 1 }] {
                let turned = phase.transform(transform)?;
                let variant = turned
                    .bounds()
                    .map_or(Ok(turned.clone()), |bounds| turned.translate((-bounds.left, -bounds.top)))?;
                if !variants.contains(&variant) {
                    variants.push(variant);
                }
            }
        }
        Ok(variants)
    }
}
