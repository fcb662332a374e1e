//! Takes a pattern that grows steadily apart into emitters and objects.
//!
//! All that is done here is guesswork, which [`superposition`](super::superposition) then proves or rejects.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::emitter::{Emitter, Lap};
use super::superposition::are_independent;
use crate::analysis::objects::context::AnalysisContext;
use crate::analysis::objects::object::{Object, cells_at};
use crate::analysis::objects::separate::{Separation, separate};
use crate::analysis::objects::track::Track;
use crate::cells::{LiveCell, Phase};
use crate::error::Result;
use crate::limits::Work;
use crate::number::lcm;

/// The population may grow steadily over a part of the period. The cells are watched for this many such parts.
const PARTS_OF_PERIOD: u64 = 4;
/// The most symmetric soup sends out eight copies of one puffer.
const MOST_EMITTERS: usize = 8;
/// Objects that will come within one of these distances of the changing cells, times the rule's radius, are taken into the core.
const MARGINS: [i64; 2] = [8, 96];
/// Looking for one cell in a sorted list.
const LOOKUP_WORK: Work = 40;

/// A pattern that is proved to consist of these emitters and some objects.
pub(crate) struct Emission {
    pub emitters: Vec<Emitter>,
    /// All that is outside their cores.
    objects: Vec<Object>,
    /// The pattern's age at the emitters' time 0.
    pub age: i64,
}

impl Emission {
    /// The bare emitters, and the objects other than the unbroken trail of each product. Those do not depend on when the
    /// proof was made.
    pub fn into_parts(mut self, context: &AnalysisContext) -> Result<(Vec<Emitter>, Vec<Object>)> {
        let cells = |object: &Object| object.cells_at(0).collect::<Vec<_>>();
        for emitter in &mut self.emitters {
            self.objects.extend(emitter.shed_bystanders(context)?);
        }
        let mut ash: BTreeMap<_, _> = self.objects.into_iter().map(|object| (cells(&object), object)).collect();
        for emitter in &self.emitters {
            for product in 0..emitter.products.len() {
                let older_copies = (1..).filter_map(|laps_ago| emitter.batch(-laps_ago).nth(product));
                for copy in older_copies {
                    if ash.remove(&cells(&copy)).is_none() {
                        break;
                    }
                }
            }
        }
        Ok((self.emitters, ash.into_values().collect()))
    }
}

/// The cells that make one lap together.
struct Body {
    cells: Vec<LiveCell>,
    lap: Lap,
    track: Track,
}

/// A pattern at time 0, as the bodies of emitters and the objects outside them.
struct Decomposition {
    bodies: Vec<Body>,
    objects: Vec<Object>,
}

/// The lap of this period that carries the first piece, and as many of the others as can be, into the `later` cells.
fn likeliest_lap(
    context: &AnalysisContext,
    pieces: &[Vec<LiveCell>],
    later: &[LiveCell],
    period: i64,
) -> Result<Option<Lap>> {
    let anchor = pieces[0][0];
    let carries = |lap: Lap, piece: &Vec<LiveCell>| lap.carries(piece.iter().copied(), later);
    let mut best: Option<(usize, Lap)> = None;
    context.limits().count(LOOKUP_WORK * later.len() as Work);
    let elsewhere = later.iter().map(|cell| (cell.x - anchor.x, cell.y - anchor.y));
    for displacement @ (dx, dy) in std::iter::once((0, 0)).chain(elsewhere) {
        let lap = Lap { period, displacement };
        if dx.abs().max(dy.abs()) > period * i64::from(context.shape.radius) || !carries(lap, &pieces[0]) {
            continue;
        }
        context.limits().count(LOOKUP_WORK * pieces.len() as Work);
        context.limits().check()?;
        let carried = pieces.iter().filter(|piece| carries(lap, piece)).count();
        if carried == pieces.len() {
            return Ok(Some(lap));
        }
        if best.is_none_or(|(most, _)| carried > most) {
            best = Some((carried, lap));
        }
    }
    Ok(best.map(|(_, lap)| lap))
}

impl Decomposition {
    /// Groups what changes by how far it has moved `period` generations `later`.
    fn of(context: &AnalysisContext, separation: &Separation, later: &[LiveCell], period: i64) -> Result<Option<Self>> {
        let lasts = |object: &Object| object.cells_at(period).all(|cell| later.binary_search(&cell).is_ok());
        let (mut objects, doomed): (Vec<_>, Vec<_>) = separation.objects.iter().cloned().partition(lasts);
        let mut changing = separation.others.clone();
        changing.extend(doomed.iter().map(|object| object.cells_at(0).collect()));
        changing.sort_by_key(|piece| Reverse(piece.len()));

        let mut bodies = Vec::new();
        while !changing.is_empty() && bodies.len() < MOST_EMITTERS {
            let Some(lap) = likeliest_lap(context, &changing, later, period)? else { return Ok(None) };
            let carried = changing.extract_if(.., |piece| lap.carries(piece.iter().copied(), later));
            let mut cells: Vec<_> = carried.flatten().collect();
            let pace = Track::moving(&cells, lap.displacement, period);
            for escort in objects.extract_if(.., |object| object.track().keeps_pace_with(&pace)) {
                cells.extend(escort.cells_at(0));
            }
            if !lap.carries(cells.iter().copied(), later) {
                return Ok(None);
            }
            bodies.push(Body { track: Track::moving(&cells, lap.displacement, period), cells, lap });
        }
        Ok((changing.is_empty() && !bodies.is_empty()).then_some(Self { bodies, objects }))
    }
}

/// One attempt at a proof.
pub(crate) struct GrowthProof<'a> {
    pub context: &'a AnalysisContext,
    pub start: Phase<'a>,
    /// The age of those cells.
    pub age: i64,
    /// A period over which the population grows steadily.
    pub hint: i64,
    /// The longest period of an object. It is even.
    pub window: i64,
}

impl GrowthProof<'_> {
    pub fn prove(&self) -> Result<Option<Emission>> {
        let Self { context, start, hint, window, .. } = *self;
        let separation = separate(context, start, window)?;
        let cells = [cells_at(&separation.objects, 0), separation.others.concat()].concat();
        let mut sandbox = context.sandbox(start.parity.with(&cells))?;
        for period in 1..=(PARTS_OF_PERIOD * lcm(hint as u64, 2)) as i64 {
            sandbox.step()?;
            if period % hint != 0 || !context.are_in_step(sandbox.parity, start.parity) {
                continue;
            }
            let later = sandbox.cells()?;
            let Some(decomposition) = Decomposition::of(context, &separation, &later, period)? else { continue };
            for margin in MARGINS {
                let margin = margin * i64::from(context.shape.radius);
                if let Some(emission) = self.proved_emission(&decomposition, &later, period, margin)? {
                    return Ok(Some(emission));
                }
            }
            // A chance match with several bodies may hide the true period. One with a single body does not.
            if decomposition.bodies.len() == 1 {
                break;
            }
        }
        Ok(None)
    }

    fn proved_emission(
        &self,
        decomposition: &Decomposition,
        later: &[LiveCell],
        period: i64,
        margin: i64,
    ) -> Result<Option<Emission>> {
        let mut objects = decomposition.objects.clone();
        let mut emitters = Vec::new();
        for Body { cells, lap, track } in &decomposition.bodies {
            let is_young_product =
                |object: &mut Object| object.track().ever_near(track, margin) && lap.carries(object.cells_at(0), later);
            let mut core = cells.clone();
            for product in objects.extract_if(.., is_young_product) {
                core.extend(product.cells_at(0));
            }
            core.sort_unstable();
            let Some(emitter) = Emitter::of_core(self.context, self.start.parity.with(&core), *lap, self.window)?
            else {
                return Ok(None);
            };
            emitters.push(emitter);
        }
        let is_proved = are_independent(self.context, &emitters, &objects, period, self.age)?;
        Ok(is_proved.then_some(Emission { emitters, objects, age: self.age + self.window }))
    }
}
