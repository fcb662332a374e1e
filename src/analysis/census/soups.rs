//! The census of many small patterns in turn, as fast as can be.
//!
//! It counts what [`census`](super::whole) does, but does not look for the lifespan, and separates each distinct
//! cluster of ash only once. A soup that does not settle soon, and simply, is left to the general method.

use std::rc::Rc;

use super::escapees::Escapees;
use super::whole::{WatchLimit, proved_fate};
use crate::analysis::fate::growth::Emission;
use crate::analysis::fate::settle::{FIRST_WINDOW, FateWatcher, ProvedFate};
use crate::analysis::fate::verdict::Kind;
use crate::analysis::objects::clusters::clusters;
use crate::analysis::objects::context::AnalysisContext;
use crate::analysis::objects::lists::{built, span};
use crate::analysis::objects::object::{Object, Species};
use crate::analysis::objects::separate::separate;
use crate::cells::{LiveCell, Parity};
use crate::engine::{Sandbox, Settings};
use crate::error::Result;
use crate::geometry::Point;
use crate::rule::Rule;

/// The population is sampled at this interval, which the commonest periods divide.
const STRIDE: i64 = 12;
/// The ash is looked at when this many samples in a row equal those one stride earlier, or one longest period.
const LEVEL_SAMPLES: usize = 2;
const LONGEST_PERIOD: i64 = 10 * STRIDE;
/// Each look that fails puts off the next by this many more samples.
const SAMPLES_AFTER_LOOK: usize = 3;
/// Escaping ships are looked for once in this many samples.
const SAMPLES_PER_ESCAPE: usize = 2;
/// The general method takes over at this age or population. Under Life, hardly any soup gets so far.
const OLDEST: usize = 24_000 / STRIDE as usize;
const MOST_CELLS: u64 = 1 << 13;
/// A soup that passes this population is taken to explode. The rest are watched for about a second's work, which is
/// over 100,000 generations at the 4,000 cells or so of a long-lived soup under Life.
const WATCH_LIMIT: WatchLimit = WatchLimit { most_cells: 1 << 17, most_watched: 1 << 30 };
/// Soups are centred on this row and column, the middle of a tile.
const MIDDLE: i64 = 32;

/// What is known of a soup that has not settled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct UnsettledFate {
    pub kind: Kind,
    pub period: Option<u64>,
    pub grows_for_ever: bool,
}

pub(crate) struct SoupCounter {
    context: AnalysisContext,
}

impl SoupCounter {
    /// The rule [has a census](super::whole::check_rule).
    pub fn new(rule: &Rule, settings: &Settings) -> Self {
        Self { context: AnalysisContext::new(rule, settings) }
    }

    /// Tells `found` of each object that these cells leave, unless they do not settle.
    pub fn count(&self, cells: &[LiveCell], mut found: impl FnMut(&Species)) -> Result<Option<UnsettledFate>> {
        if let Some(ash) = self.quick_census(cells)? {
            for species in ash.iter().flat_map(|parts| parts.iter()) {
                found(species);
            }
            return Ok(None);
        }
        match self.general_census(cells)? {
            Some(ProvedFate::Settled { objects, .. }) => {
                for object in objects {
                    found(object.orbit.species(&self.context.shape));
                }
                Ok(None)
            }
            Some(ProvedFate::Grows(Emission { emitters, .. })) => Ok(Some(match &emitters[..] {
                [only] => UnsettledFate {
                    kind: Kind::of_emitter(only),
                    period: Some(only.lap.period as u64),
                    grows_for_ever: true,
                },
                _ => UnsettledFate { grows_for_ever: true, ..UnsettledFate::default() },
            })),
            None => Ok(Some(UnsettledFate::default())),
        }
    }

    fn general_census(&self, cells: &[LiveCell]) -> Result<Option<ProvedFate>> {
        let soup = built(cells, Point::default(), &self.context.rule, self.context.limits())?;
        proved_fate(&mut FateWatcher::new(&self.context, &soup)?, WATCH_LIMIT)
    }

    fn quick_census(&self, cells: &[LiveCell]) -> Result<Option<Vec<Rc<[Species]>>>> {
        let offset = [span(cells, |cell| cell.x), span(cells, |cell| cell.y)]
            .map(|span| MIDDLE - (span.start() + span.end() + 1) / 2)
            .into();
        let centred: Vec<_> = cells.iter().map(|cell| cell.moved(offset)).collect();
        let mut sandbox = self.context.sandbox(Parity::Even.with(&centred))?;
        let mut populations = Vec::with_capacity(OLDEST);
        let (mut next_look, mut looks) = (0, 0);
        let mut ahead = 0;
        let mut escapees = Escapees::new(&self.context, STRIDE);
        while populations.len() < OLDEST && populations.last().is_none_or(|&last| last < MOST_CELLS) {
            sandbox.advance(STRIDE - ahead)?;
            ahead = 0;
            let time = STRIDE * (populations.len() as i64 + 1);
            populations.push(sandbox.population() + escapees.population(time));
            escapees.put_back(&mut sandbox, time)?;
            if populations.len().is_multiple_of(SAMPLES_PER_ESCAPE) {
                escapees.take(&mut sandbox, time)?;
            }
            let repeats_after = |lag: usize| {
                let pairs = populations.iter().rev().zip(populations.iter().rev().skip(lag));
                pairs.take(LEVEL_SAMPLES).filter(|(now, before)| now == before).count() == LEVEL_SAMPLES
            };
            if populations.len() >= next_look && [1, (LONGEST_PERIOD / STRIDE) as usize].into_iter().any(repeats_after)
            {
                if let Some(ash) = self.settled_clusters(&mut sandbox, escapees.at(time))? {
                    return self.parts_of(&ash);
                }
                ahead = 1;
                looks += 1;
                next_look = populations.len() + looks * SAMPLES_AFTER_LOOK;
            }
        }
        Ok(None)
    }

    /// Periodic clusters that never meet, if that is all there is. It takes one step from an even generation.
    fn settled_clusters(&self, sandbox: &mut Sandbox<'_>, escapees: Vec<Object>) -> Result<Option<Vec<Object>>> {
        let near = self.context.shape.interaction();
        let cells = sandbox.cells()?;
        sandbox.step()?;
        let mut ash = Vec::new();
        let mut wider = escapees;
        for cluster in clusters(&cells, &sandbox.cells()?, near) {
            let Some(object) = self.context.object(Parity::Even.with(&cluster), LONGEST_PERIOD)? else {
                return Ok(None);
            };
            // Those that have no cells but the ones that were clustered are apart already.
            let list = if object.orbit.period() <= 2 && !object.moves() { &mut ash } else { &mut wider };
            list.push(object);
        }
        while let Some(object) = wider.pop() {
            let track = object.track();
            let is_near = |other: &mut Object| track.ever_near(&other.track(), near);
            let neighbours: Vec<_> = ash.extract_if(.., is_near).chain(wider.extract_if(.., is_near)).collect();
            if neighbours.is_empty() {
                ash.push(object);
                continue;
            }
            if !neighbours.iter().all(|other| track.keeps_pace_with(&other.track())) {
                return Ok(None);
            }
            let together: Vec<_> = neighbours.iter().chain([&object]).flat_map(|part| part.cells_at(0)).collect();
            let Some(joined) = self.context.object(Parity::Even.with(&together), LONGEST_PERIOD)? else {
                return Ok(None);
            };
            wider.push(joined);
        }
        Ok(Some(ash))
    }

    /// The objects that the clusters consist of, unless one does not come apart cleanly.
    fn parts_of(&self, clusters: &[Object]) -> Result<Option<Vec<Rc<[Species]>>>> {
        let mut all = Vec::new();
        for cluster in clusters {
            let orbit = &cluster.orbit;
            if orbit.parts.get().is_none() {
                let separation =
                    separate(&self.context, Parity::Even.with(cluster.phase_at(0)), orbit.period().max(FIRST_WINDOW))?;
                if !separation.complete {
                    return Ok(None);
                }
                let parts = separation.objects.iter().map(|part| part.orbit.species(&self.context.shape).clone());
                orbit.parts.get_or_init(|| parts.collect());
            }
            all.extend(orbit.parts.get().cloned());
        }
        Ok(Some(all))
    }
}
