//! What is said of a pattern once its behaviour is known.

use super::emitter::Emitter;
use super::known_names;
use crate::analysis::objects::context::AnalysisContext;
use crate::analysis::objects::counted::CountedObject;
use crate::analysis::objects::lists::all_listed;
use crate::analysis::period::figures::{Figures, figures};
use crate::analysis::period::search::Cycle;
use crate::analysis::period::trend::Estimate;
use crate::cells::Parity;
use crate::engine::Settings;
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::Point;
use crate::names::names;
use crate::number::Int;
use crate::tree::Snapshot;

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
    /// No other kind was proved within the limits.
    #[default]
    Undecided,
    /// It comes to repeat elsewhere, and for ever leaves something that stays.
    Puffer,
    /// It comes to repeat elsewhere, and for ever sends out spaceships and nothing else.
    Rake,
}

impl Kind {
    pub(crate) fn of_emitter(emitter: &Emitter) -> Self {
        if !emitter.lap.moves() {
            Self::Gun
        } else if emitter.products.iter().all(|product| product.moves()) {
            Self::Rake
        } else {
            Self::Puffer
        }
    }
}

names!(Kind, "the kind", {
    Empty => "empty",
    StillLife => "still_life",
    Oscillator => "oscillator",
    Spaceship => "spaceship",
    Gun => "gun",
    Puffer => "puffer",
    Rake => "rake",
    Methuselah => "methuselah",
    Undecided => "undecided",
});

/// What a pattern that settles is in the end. It displays as its name in snake case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fate {
    /// No cell is left.
    DiesOut,
    /// Nothing changes any more.
    StillLife,
    /// It repeats in place.
    Oscillator,
    /// All of it moves at one velocity.
    Spaceship,
    /// Spaceships leave the rest, or each other.
    Scatters,
}

names!(Fate, "the fate", {
    DiesOut => "dies_out",
    StillLife => "still_life",
    Oscillator => "oscillator",
    Spaceship => "spaceship",
    Scatters => "scatters",
});

/// How a pattern behaves.
pub(crate) enum Finding {
    Empty,
    /// The cycle starts at once.
    Periodic(Cycle),
    /// Its time 0 is at this age of the pattern, and its positions count from the pattern's corner.
    Emitter {
        emitter: Emitter,
        age: i64,
    },
    Methuselah {
        lifespan: Int,
        population: Int,
        fate: Fate,
        /// That of the whole pattern, if it has one and that was found.
        cycle: Option<Cycle>,
    },
    /// Without a `cause`, it is proved to be several emitters that move apart, which is of no one kind.
    Undecided {
        searched: Int,
        cause: Option<Error>,
        estimate: Option<Estimate>,
    },
}

/// The fields of an `Identity`.
#[derive(Default)]
pub(crate) struct Verdict {
    pub kind: Kind,
    pub period: Option<Int>,
    pub displacement: Option<Point>,
    pub apgcode: Option<String>,
    pub name: Option<&'static str>,
    pub figures: Option<Figures>,
    pub emits: Vec<CountedObject>,
    pub leaves: Vec<CountedObject>,
    pub lifespan: Option<Int>,
    pub settled_by: Option<Int>,
    pub final_population: Option<Int>,
    pub fate: Option<Fate>,
    pub searched: Option<Int>,
    pub estimate: Option<Estimate>,
}

/// A detail that there is no room for is left out.
fn if_room<T>(detail: Result<Option<T>>) -> Result<Option<T>> {
    match detail {
        Err(error) if matches!(error.kind(), ErrorKind::Memory | ErrorKind::TooLarge) => Ok(None),
        detail => detail,
    }
}

fn apgcode(pattern: &Snapshot, period: &Int, context: &AnalysisContext) -> Result<Option<String>> {
    let is_small =
        pattern.bounds().is_some_and(|bounds| bounds.width <= MAX_CODED_SIDE && bounds.height <= MAX_CODED_SIDE);
    if !is_small || *period > MAX_CODED_PERIOD || !context.has_objects() {
        return Ok(None);
    }
    let cells = all_listed(pattern)?;
    let object = context.object(Parity::of(pattern.generation()).with(&cells), period.clamped(0, MAX_CODED_PERIOD))?;
    Ok(object.and_then(|object| object.orbit.species(&context.shape).apgcode().map(String::from)))
}

impl Verdict {
    /// Adds the names and the figures. That work is bounded, so no deadline cuts it short.
    pub(crate) fn new(finding: Finding, pattern: &Snapshot, settings: &Settings) -> Result<Self> {
        let context =
            AnalysisContext::new(pattern.rule(), &Settings { limits: settings.limits.untimed(), ..settings.clone() });
        let mut verdict = match finding {
            Finding::Empty => return Ok(Self { kind: Kind::Empty, ..Self::default() }),
            Finding::Periodic(cycle) => return Self::of_cycle(cycle, pattern, &context),
            Finding::Emitter { emitter, .. } => Self::of_emitter(pattern, &emitter, &context)?,
            Finding::Methuselah { lifespan, population, fate, cycle } => {
                // Cells that have a past may have settled at any time in it.
                let is_unknown = lifespan == *pattern.generation() && lifespan > 0;
                let (period, displacement) = cycle.map(|cycle| (cycle.period, cycle.displacement)).unzip();
                Self {
                    kind: Kind::Methuselah,
                    period,
                    displacement,
                    settled_by: is_unknown.then(|| lifespan.clone()),
                    lifespan: (!is_unknown).then_some(lifespan),
                    final_population: Some(population),
                    fate: Some(fate),
                    ..Self::default()
                }
            }
            Finding::Undecided { searched, estimate, .. } => {
                Self { searched: Some(searched), estimate, ..Self::default() }
            }
        };
        if verdict.name.is_none() {
            verdict.name = if_room(known_names::of_cells(pattern, &context))?;
        }
        Ok(verdict)
    }

    fn of_cycle(
        Cycle { period, displacement, .. }: Cycle,
        pattern: &Snapshot,
        context: &AnalysisContext,
    ) -> Result<Self> {
        let moves = displacement != Point::default();
        let kind = if moves {
            Kind::Spaceship
        } else if period == 1 {
            Kind::StillLife
        } else {
            Kind::Oscillator
        };
        let apgcode = if_room(apgcode(pattern, &period, context))?;
        Ok(Self {
            kind,
            name: context.name(apgcode.as_deref()),
            apgcode,
            figures: if_room(figures(pattern, &period, moves, &context.settings).map(Some))?,
            period: Some(period),
            displacement: Some(displacement),
            ..Self::default()
        })
    }

    fn of_emitter(pattern: &Snapshot, emitter: &Emitter, context: &AnalysisContext) -> Result<Self> {
        let (ships, debris): (Vec<_>, Vec<_>) = emitter.products.iter().cloned().partition(|product| product.moves());
        Ok(Self {
            kind: Kind::of_emitter(emitter),
            period: Some(emitter.lap.period.into()),
            displacement: emitter.lap.moves().then(|| emitter.lap.displacement.into()),
            name: if_room(known_names::of_emitter(pattern, emitter, context))?,
            emits: context.report(context.tally(&ships))?,
            leaves: context.report(context.tally(&debris))?,
            ..Self::default()
        })
    }
}
