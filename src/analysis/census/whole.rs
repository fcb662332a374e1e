//! The census of a pattern: now, or once it has settled.

use super::counting::count_objects;
use crate::analysis::fate::settle::{FateWatcher, ProvedFate};
use crate::analysis::fate::verdict::Kind;
use crate::analysis::objects::context::AnalysisContext;
use crate::analysis::objects::counted::CountedObject;
use crate::analysis::period::search::PeriodSearch;
use crate::engine::Settings;
use crate::error::{Error, ErrorKind, Result};
use crate::number::Int;
use crate::rule::{Rule, WALL};
use crate::tree::Snapshot;

/// Without a deadline, a pattern is given up when its populations over the generations add up to
/// this. A generation counts for at least [`LEAST_POPULATION`].
const WATCH_LIMIT: u64 = 1 << 35;
const LEAST_POPULATION: u64 = 4096;
/// A pattern too large to follow has settled if it repeats within this many generations.
const SETTLED_PERIOD: u64 = 64;

pub(crate) struct ObjectCensus {
    pub generation: Int,
    pub objects: Vec<CountedObject>,
    pub unidentified_cells: Int,
}

/// Fails if patterns under this rule cannot be taken apart into objects.
pub(crate) fn check_rule(rule: &Rule) -> Result<()> {
    if rule.has_marks() {
        return Err(Error::invalid(format!("a census cannot follow the walls of {rule}, the cells in state {WALL}")));
    }
    if rule.shape().is_checkered {
        return Err(Error::invalid(format!("a census needs square or hexagonal cells, and {rule} has triangles")));
    }
    if rule.is_bounded() {
        return Err(Error::invalid(format!("a census needs an unbounded grid, such as that of {}", rule.unbounded())));
    }
    Ok(())
}

fn context_for(pattern: &Snapshot, settings: &Settings) -> Result<AnalysisContext> {
    check_rule(pattern.rule())?;
    Ok(AnalysisContext::new(pattern.rule(), settings))
}

/// When to give up on a pattern.
pub(crate) struct WatchLimit {
    /// It is counted as [`WATCH_LIMIT`] is.
    pub most_watched: u64,
    pub most_cells: u64,
    /// At proving that it grows for ever.
    pub most_attempts: usize,
}

/// Watches until there is a proof, or the limit is reached.
pub(crate) fn proved_fate(watcher: &mut FateWatcher<'_>, limit: WatchLimit) -> Result<Option<ProvedFate>> {
    let mut cells_watched = 0;
    while cells_watched < limit.most_watched
        && watcher.population() <= limit.most_cells
        && watcher.growth_attempts <= limit.most_attempts
    {
        if let Some(proved) = watcher.step()? {
            return Ok(Some(proved));
        }
        cells_watched += watcher.population() + LEAST_POPULATION;
    }
    Ok(None)
}

/// The objects that the pattern has now, settled or not.
pub(crate) fn census_now(pattern: &Snapshot, settings: &Settings) -> Result<ObjectCensus> {
    let context = context_for(pattern, settings)?;
    let _held = pattern.lease(&settings.limits.budget);
    let counts = count_objects(&context, pattern)?;
    let objects = context.report(counts.objects)?;
    Ok(ObjectCensus {
        generation: pattern.generation().clone(),
        objects,
        unidentified_cells: pattern.population() - counts.cells,
    })
}

/// The objects that the pattern leaves when it has settled.
pub(crate) fn census(pattern: &Snapshot, settings: &Settings) -> Result<ObjectCensus> {
    let context = context_for(pattern, settings)?;
    let mut watcher = match FateWatcher::new(&context, pattern) {
        Ok(watcher) => watcher,
        Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
        // Too large to list, but a pattern that repeats has settled already.
        Err(error) => {
            PeriodSearch::new(pattern, settings)?.step_by_step(SETTLED_PERIOD)?.ok_or(error)?;
            return census_now(pattern, settings);
        }
    };
    let most_watched = if settings.limits.deadline.is_some() { u64::MAX } else { WATCH_LIMIT };
    let limit = WatchLimit { most_watched, most_cells: u64::MAX, most_attempts: usize::MAX };
    let why = match proved_fate(&mut watcher, limit)? {
        Some(ProvedFate::Settled { lifespan, objects, .. }) => {
            let objects = context.report(context.tally(&objects))?;
            let generation = pattern.generation() + lifespan;
            return Ok(ObjectCensus { generation, objects, unidentified_cells: Int::ZERO });
        }
        Some(ProvedFate::Grows(emission)) => match &emission.emitters[..] {
            [only] => format!("is a {} and never settles", Kind::of_emitter(only)),
            _ => "grows for ever".to_owned(),
        },
        None => format!("has not settled after {} generations", watcher.age()),
    };
    Err(Error::invalid(format!("the pattern {why}; take the census at a given generation instead")))
}
