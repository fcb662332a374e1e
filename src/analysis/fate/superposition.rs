//! Proves that emitters and objects go on for ever as each would alone.
//!
//! A cell's next state depends only on its neighbourhood. So the claim holds if every neighbourhood that is to come
//! has the same parts, in the same phases, as one in a stretch of time over which the exact cells bear it out.
//!
//! Some objects have *parted* from the rest when nothing will come near them again, but for periodic neighbours that
//! keep pace with them. One common period later, their neighbourhoods have shown all that they ever will.
//!
//! - A lone emitter is followed until its first batch has parted. Any neighbourhood with a later batch as its oldest
//!   is one of those that were seen, some laps on.
//! - Emitters must never come near each other, nor must their products.
//! - The whole is followed until the objects that were there at the start have parted.

use super::emitter::Emitter;
use crate::analysis::objects::context::AnalysisContext;
use crate::analysis::objects::object::Object;
use crate::analysis::objects::separate::{PAIR_WORK, common_period};
use crate::analysis::objects::track::Stream;
use crate::error::Result;
use crate::limits::Work;

/// The most laps that an emitter's products may take to part from it.
const MOST_LAPS: i64 = 512;

struct Superposition<'a> {
    context: &'a AnalysisContext,
    emitters: &'a [Emitter],
    /// A multiple of each emitter's period.
    period: i64,
}

impl Superposition<'_> {
    /// If the objects have parted from the rest by this time, the common period of their neighbourhoods.
    fn period_after_parting(&self, objects: &[Object], time: i64) -> Result<Option<u64>> {
        let near = self.context.shape.interaction();
        let mut objects: Vec<_> = objects.iter().map(|object| object.after(time)).collect();
        let tracks: Vec<_> = objects.iter().map(Object::track).collect();
        let paths: Vec<_> = tracks.iter().map(|track| Stream::new(track, track)).collect();
        for emitter in self.emitters {
            for stream in emitter.future(time) {
                self.charge_for_pairs(paths.len())?;
                if paths.iter().any(|path| path.may_meet(&stream, near)) {
                    return Ok(None);
                }
            }
        }
        let places: Vec<_> = objects.iter().map(|object| object.cells_at(0).next()).collect();
        for emitter in self.emitters {
            for product in (0..time / emitter.lap.period).flat_map(|lap| emitter.batch(lap)) {
                self.charge_for_pairs(tracks.len())?;
                let product = product.after(time);
                let track = product.track();
                let is_neighbour = tracks.iter().any(|other| other.ever_near(&track, near));
                if is_neighbour && !places.contains(&product.cells_at(0).next()) {
                    objects.push(product);
                }
            }
        }
        common_period(self.context, &objects)
    }

    fn charge_for_pairs(&self, pairs: usize) -> Result<()> {
        self.context.limits().count(PAIR_WORK * pairs as Work);
        self.context.limits().check()
    }

    /// How long the cells must be followed for the objects to part from the rest, if they do by time `latest`.
    fn time_to_follow(&self, objects: &[Object], latest: i64) -> Result<Option<i64>> {
        let mut laps = 1;
        while laps * self.period <= latest {
            if let Some(common) = self.period_after_parting(objects, laps * self.period)? {
                return Ok(Some(laps * self.period + common as i64));
            }
            laps += (laps / 2).max(1);
        }
        Ok(None)
    }

    /// Whether, at each generation up to `end`, the exact cells are those of the cores, their products and the
    /// objects, each run alone.
    fn is_borne_out(&self, objects: &[Object], end: i64) -> Result<bool> {
        let mut objects = objects.to_vec();
        let cores = self.emitters.iter().flat_map(|emitter| emitter.core.iter().copied());
        let start: Vec<_> = cores.chain(objects.iter().flat_map(|object| object.cells_at(0))).collect();
        let mut whole = self.context.sandbox(self.emitters[0].parity.with(&start))?;
        let alone = self.emitters.iter().map(|emitter| self.context.sandbox(emitter.first_phase()));
        let mut cores = alone.collect::<Result<Vec<_>>>()?;
        for time in 1..=end {
            whole.step()?;
            for (core, emitter) in cores.iter_mut().zip(self.emitters) {
                if time % emitter.lap.period == 0 {
                    let laps = time / emitter.lap.period;
                    *core = self.context.sandbox(emitter.parity.with(&emitter.core_after(laps)))?;
                    objects.extend(emitter.batch(laps - 1));
                } else {
                    core.step()?;
                }
            }
            if !whole.consists_of(&cores, objects.iter().flat_map(|object| object.cells_at(time))) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Whether the emitters and the objects are proved never to disturb each other from time 0 on. `period` is a
/// multiple of each emitter's. Objects that need over `patience` generations more than the products to part are
/// not waited for.
pub(crate) fn are_independent(
    context: &AnalysisContext,
    emitters: &[Emitter],
    objects: &[Object],
    period: i64,
    patience: i64,
) -> Result<bool> {
    let near = context.shape.interaction();
    let mut streams: Vec<Stream> = Vec::new();
    let mut stages = Vec::new();
    let mut longest = period;
    for emitter in emitters {
        if emitter.future(0).any(|stream| streams.iter().any(|other| other.may_meet(&stream, near))) {
            return Ok(false);
        }
        streams.extend(emitter.future(0));
        let period = emitter.lap.period;
        let alone = Superposition { context, emitters: std::slice::from_ref(emitter), period };
        let Some(end) = alone.time_to_follow(&emitter.products, MOST_LAPS * period)? else { return Ok(false) };
        longest = longest.max(end);
        stages.push((alone, &[][..], end));
    }
    let whole = Superposition { context, emitters, period };
    let Some(end) = whole.time_to_follow(objects, longest + patience)? else { return Ok(false) };
    stages.push((whole, objects, end));
    for (superposition, objects, end) in stages {
        if !superposition.is_borne_out(objects, end)? {
            return Ok(false);
        }
    }
    Ok(true)
}
