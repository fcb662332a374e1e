//! The census of many small patterns in turn, as fast as can be.
//!
//! It counts what [`census`](super::whole) does. A soup goes to that general method only if the [quick](super::quick)
//! one cannot tell its fate.

use super::quick::{Ash, QuickCensus, QuickFate};
use super::runaway::GrowthClass;
use super::whole::{WatchLimit, proved_fate};
use crate::analysis::fate::emitter::Emitter;
use crate::analysis::fate::linear_code::linear_code;
use crate::analysis::fate::settle::{FateWatcher, ProvedFate};
use crate::analysis::fate::verdict::Kind;
use crate::analysis::objects::context::AnalysisContext;
use crate::analysis::objects::lists::built;
use crate::analysis::objects::object::{Object, Species};
use crate::cells::LiveCell;
use crate::engine::Settings;
use crate::error::Result;
use crate::geometry::Point;
use crate::rule::Rule;

/// A soup that passes this population is given up.
pub(crate) const MOST_SOUP_CELLS: u64 = 1 << 17;
/// The rest are watched for about a second's work, which is
/// over 100,000 generations at the 4,000 cells or so of a long-lived soup under Life. Steady growth
/// is watched until the soup is about ten times as old as when that was first seen.
const WATCH_LIMIT: WatchLimit = WatchLimit { most_cells: MOST_SOUP_CELLS, most_watched: 1 << 30, most_attempts: 6 };

/// What is known of a soup that has not settled.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct UnsettledFate {
    pub kind: Kind,
    pub period: Option<u64>,
    pub grows_for_ever: bool,
    /// One for each gun, puffer or rake.
    pub apgcodes: Vec<String>,
    pub estimate: Option<GrowthClass>,
    pub is_ash_counted: bool,
}

/// How a soup settles, as `identify` gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ending {
    pub lifespan: u64,
    pub final_population: u64,
}

pub(crate) enum SoupFate {
    /// With its ending, unless that was not wanted.
    Settled(Option<Ending>),
    Unsettled(UnsettledFate),
}

pub(crate) struct SoupCounter {
    context: AnalysisContext,
    quick: Option<QuickCensus>,
}

fn given_up(estimate: Option<GrowthClass>) -> SoupFate {
    SoupFate::Unsettled(UnsettledFate { estimate, ..UnsettledFate::default() })
}

impl SoupCounter {
    /// The rule [has a census](super::whole::check_rule).
    pub fn new(rule: &Rule, settings: &Settings) -> Self {
        let context = AnalysisContext::new(rule, settings);
        Self { quick: QuickCensus::new(&context), context }
    }

    /// Tells `found` of each object that these cells leave, apart from the output of what grows. On failure it has
    /// told nothing. `is_wanted` is asked about an ending whose figures are at least the true ones, and whose
    /// population is 0 only if that is true.
    pub fn count(
        &mut self,
        cells: &[LiveCell],
        is_wanted: impl FnOnce(Ending) -> bool,
        mut found: impl FnMut(&Species),
    ) -> Result<SoupFate> {
        let context = &self.context;
        let Some(quick) = &mut self.quick else { return self.count_in_general(cells, found) };
        let ash = match quick.fate(context, cells)? {
            QuickFate::Settled(ash) => ash,
            QuickFate::GivenUp(class) => return Ok(given_up(Some(class))),
            QuickFate::Unknown => return self.count_in_general(cells, found),
        };
        let Ash { clusters, age } = &ash;
        let most_cells = clusters.iter().map(|cluster| cluster.orbit.most_cells as u64).sum();
        let mut ending = None;
        if is_wanted(Ending { lifespan: *age as u64, final_population: most_cells }) {
            let lifespan = quick.lifespan(context, cells, &ash)?;
            let final_population = clusters.iter().map(|cluster| cluster.phase_at(lifespan - age).len() as u64).sum();
            ending = Some(Ending { lifespan: lifespan as u64, final_population });
        }
        for species in clusters.iter().filter_map(|cluster| cluster.orbit.parts.get()).flatten() {
            found(species);
        }
        Ok(SoupFate::Settled(ending))
    }

    fn count_in_general(&self, cells: &[LiveCell], mut found: impl FnMut(&Species)) -> Result<SoupFate> {
        let soup = built(cells, Point::default(), &self.context.rule, self.context.limits())?;
        let mut watcher = FateWatcher::new(&self.context, &soup)?;
        let (fate, ash): (_, Vec<Object>) = match proved_fate(&mut watcher, WATCH_LIMIT)? {
            Some(ProvedFate::Settled { lifespan, population, objects }) => {
                (SoupFate::Settled(Some(Ending { lifespan: lifespan as u64, final_population: population })), objects)
            }
            Some(ProvedFate::Grows(emission)) => {
                let (emitters, ash) = emission.into_parts(&self.context)?;
                (SoupFate::Unsettled(self.growth(&emitters)?), ash)
            }
            None => (given_up(GrowthClass::of(watcher.populations())), Vec::new()),
        };
        for object in ash {
            found(object.orbit.species(&self.context.shape));
        }
        Ok(fate)
    }

    fn growth(&self, emitters: &[Emitter]) -> Result<UnsettledFate> {
        let codes = emitters.iter().filter_map(|emitter| linear_code(&self.context, emitter).transpose());
        let mut apgcodes = codes.collect::<Result<Vec<_>>>()?;
        apgcodes.sort_unstable();
        let (kind, period) = match emitters {
            [only] => (Kind::of_emitter(only), Some(only.lap.period as u64)),
            _ => (Kind::Undecided, None),
        };
        Ok(UnsettledFate { kind, period, grows_for_ever: true, apgcodes, estimate: None, is_ash_counted: true })
    }
}
