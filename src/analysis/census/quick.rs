//! Runs a soup in small tiles until it is proved to have settled, for the soups that do so soon and simply.
//!
//! It separates each distinct cluster of ash only once, and finds the lifespan only if it is asked to.

use super::escapees::Escapees;
use super::runaway::{GrowthClass, Samples};
use crate::analysis::fate::settle::{FIRST_WINDOW, last_departure, level_period};
use crate::analysis::objects::context::AnalysisContext;
use crate::analysis::objects::lists::corners;
use crate::analysis::objects::object::Object;
use crate::analysis::objects::separate::separate;
use crate::analysis::objects::track::Track;
use crate::cells::{LiveCell, Parity, Position};
use crate::engine::{Activity, STRIDE, SmallTiles};
use crate::error::Result;
use crate::kernel::{Kernel, SMALL_SIDE};

/// The ash is looked at when this many samples in a row equal those so many strides earlier.
const LEVEL_SAMPLES: usize = 2;
const LAGS: [usize; 3] = [1, 4, 10];
const LONGEST_PERIOD: i64 = 10 * STRIDE;
/// From so many samples on, any longer period is looked for each time that they have doubled.
const FIRST_LONG_LOOK: usize = 128;
/// Each look that fails puts off the next by this many more samples.
const SAMPLES_AFTER_LOOK: usize = 3;
/// The limits are checked once in this many generations.
const CHECK_INTERVAL: i64 = 16 * STRIDE;
/// The general method takes over at this age, or at this many cells in tiles that are awake. Under Life, hardly any
/// soup gets so far.
const OLDEST: i64 = 48_000;
const MOST_CELLS: u32 = 1 << 15;
/// The end of a soup's life is first sought this many generations before it was seen to have settled.
const FIRST_REPLAY: i64 = 4 * STRIDE;

/// Periodic clusters that never meet. Their time 0 is at this age of the soup.
pub(super) struct Ash {
    pub clusters: Vec<Object>,
    pub age: i64,
}

pub(super) enum QuickFate {
    /// Each cluster's [`parts`](crate::analysis::objects::object::Orbit::parts) are known.
    Settled(Ash),
    GivenUp(GrowthClass),
    /// It is left to the general method.
    Unknown,
}

pub(super) struct QuickCensus {
    tiles: SmallTiles,
    escapees: Escapees,
    age: i64,
    samples: Samples,
}

fn is_level(populations: &[u32]) -> bool {
    let repeats_after = |lag: usize| {
        let pairs = populations.iter().rev().zip(populations.iter().rev().skip(lag));
        pairs.take(LEVEL_SAMPLES).filter(|(now, before)| now == before).count() == LEVEL_SAMPLES
    };
    LAGS.into_iter().any(repeats_after)
}

impl QuickCensus {
    /// `None` under a rule that small tiles do not run, and if there is no room for them.
    pub fn new(context: &AnalysisContext) -> Option<Self> {
        let kernel = Some(Kernel::new(&context.rule)).filter(Kernel::takes_blocks)?;
        let tiles = SmallTiles::new(kernel, &context.limits().budget)?;
        Some(Self { tiles, escapees: Escapees::default(), age: 0, samples: Samples::default() })
    }

    /// Puts the soup in the middle of a tile. `None` means that it does not fit, here and below.
    fn start(&mut self, cells: &[LiveCell]) -> Option<()> {
        let [(left, top), (right, bottom)] = corners(cells);
        let [dx, dy] = [left + right, top + bottom].map(|sum| (SMALL_SIDE as i64 - 1 - sum).div_euclid(2));
        self.tiles.clear();
        self.escapees.clear();
        self.age = 0;
        self.tiles.add(cells, (dx, dy), [(left + dx, top + dy), (right + dx, bottom + dy)])
    }

    /// Goes on to the next sample.
    fn stride(&mut self, context: &AnalysisContext) -> Result<Option<Activity>> {
        self.age += STRIDE;
        let Some(activity) = self.tiles.advance() else { return Ok(None) };
        if self.escapees.put_back(&mut self.tiles, self.age).is_none() {
            return Ok(None);
        }
        if self.age % CHECK_INTERVAL == 0 {
            context.limits().check()?;
        }
        self.escapees.take(context, &mut self.tiles, self.age)?;
        Ok(Some(activity))
    }

    pub fn fate(&mut self, context: &AnalysisContext, cells: &[LiveCell]) -> Result<QuickFate> {
        context.limits().check()?;
        self.samples.clear();
        let (mut next_look, mut looks, mut was_asleep) = (0, 0, false);
        if self.start(cells).is_none() {
            return Ok(QuickFate::Unknown);
        }
        while self.age < OLDEST
            && let Some(activity) = self.stride(context)?
        {
            if let Some(class) = self.samples.add(activity, self.tiles.reach()) {
                return Ok(QuickFate::GivenUp(class));
            }
            if activity.population > MOST_CELLS {
                break;
            }
            let has_fallen_asleep = !std::mem::replace(&mut was_asleep, self.tiles.is_asleep()) && was_asleep;
            let samples = self.samples.populations.len();
            let is_long_look = samples >= FIRST_LONG_LOOK && samples.is_power_of_two();
            let long_lag = is_long_look.then(|| level_period(&self.samples.populations)).flatten();
            if has_fallen_asleep || long_lag.is_some() || (samples >= next_look && is_level(&self.samples.populations))
            {
                let longest = LONGEST_PERIOD.max(STRIDE * long_lag.unwrap_or(0) as i64);
                if let Some(clusters) = self.settled_clusters(context, longest)? {
                    let ash = Ash { clusters, age: self.age };
                    return Ok(if find_parts(context, &ash)? { QuickFate::Settled(ash) } else { QuickFate::Unknown });
                }
                // What has been level for so long is most likely an object whose parts lie further apart than a cluster's.
                if long_lag.is_some() {
                    break;
                }
                looks += 1;
                next_look = samples + looks * SAMPLES_AFTER_LOOK;
            }
        }
        Ok(QuickFate::Unknown)
    }

    /// Periodic clusters that never meet, if that is all there is.
    fn settled_clusters(&mut self, context: &AnalysisContext, longest: i64) -> Result<Option<Vec<Object>>> {
        let mut in_place = Vec::new();
        let mut wider: Vec<_> = self.escapees.at(self.age).collect();
        let are_periodic = self.tiles.all_clusters(|cluster| {
            let Some(object) = context.object(Parity::Even.with(cluster), longest)? else { return Ok(false) };
            // Those that have no cells but the ones that were clustered are apart already.
            let list = if object.orbit.period() <= 2 && !object.moves() { &mut in_place } else { &mut wider };
            list.push(object);
            Ok(true)
        })?;
        if are_periodic { kept_apart(context, in_place, self.tiles.bounds(), wider, longest) } else { Ok(None) }
    }

    /// The first generation from which the soup has been its ash.
    pub fn lifespan(&mut self, context: &AnalysisContext, cells: &[LiveCell], ash: &Ash) -> Result<i64> {
        let mut back = FIRST_REPLAY;
        loop {
            self.start(cells);
            while self.age < ash.age - back {
                self.stride(context)?;
            }
            let mut then = self.tiles.cells();
            then.extend(self.escapees.at(self.age).flat_map(|ship| ship.cells_at(0).collect::<Vec<_>>()));
            let replay = context.sandbox(Parity::Even.with(&then))?;
            match last_departure(replay, &ash.clusters, self.age - ash.age..=0)? {
                Some(time) => return Ok(ash.age + time + 1),
                None if self.age == 0 => return Ok(0),
                None => back *= 4,
            }
        }
    }
}

/// Adds the `wider` objects to those that stay `in_place` within some `bounds`, and joins any that come near each other. It
/// fails if those have different velocities, or are not periodic together.
fn kept_apart(
    context: &AnalysisContext,
    mut in_place: Vec<Object>,
    bounds: [Position; 2],
    mut wider: Vec<Object>,
    longest: i64,
) -> Result<Option<Vec<Object>>> {
    let near = context.shape.interaction();
    let bounds = Track::moving(&bounds.map(|(x, y)| LiveCell { x, y, state: 1 }), (0, 0), 1);
    let mut apart = Vec::new();
    while let Some(object) = wider.pop() {
        let track = object.track();
        let is_near = |other: &mut Object| track.ever_near(&other.track(), near);
        let mut neighbours: Vec<_> = apart.extract_if(.., is_near).chain(wider.extract_if(.., is_near)).collect();
        if track.ever_near(&bounds, near) {
            neighbours.extend(in_place.extract_if(.., is_near));
        }
        if neighbours.is_empty() {
            apart.push(object);
            continue;
        }
        if !neighbours.iter().all(|other| track.keeps_pace_with(&other.track())) {
            return Ok(None);
        }
        let together: Vec<_> = neighbours.iter().chain([&object]).flat_map(|part| part.cells_at(0)).collect();
        let Some(joined) = context.object(Parity::Even.with(&together), longest)? else { return Ok(None) };
        wider.push(joined);
    }
    in_place.extend(apart);
    Ok(Some(in_place))
}

/// Finds the objects that each cluster consists of. It is false if one does not come apart cleanly.
fn find_parts(context: &AnalysisContext, ash: &Ash) -> Result<bool> {
    for cluster in ash.clusters.iter().filter(|cluster| cluster.orbit.parts.get().is_none()) {
        if let Some(parts) = context.known_parts(&cluster.orbit, cluster.phase_at(0)) {
            cluster.orbit.parts.get_or_init(|| parts);
            continue;
        }
        // One generation shows all that still cells ever do.
        let window =
            if cluster.orbit.period() == 1 && !cluster.moves() { 1 } else { cluster.orbit.period().max(FIRST_WINDOW) };
        let separation = separate(context, Parity::Even.with(cluster.phase_at(0)), window)?;
        if !separation.complete {
            return Ok(false);
        }
        let parts = separation.objects.iter().map(|part| part.orbit.species(&context.shape).clone());
        cluster.orbit.parts.get_or_init(|| parts.collect());
    }
    Ok(true)
}
