//! The census of a pattern: now, or once it has settled.

use super::counted::Counted;
use super::counting::count_objects;
use super::period::PeriodSearch;
use super::settle::{Ending, Settling};
use super::study::Study;
use super::verdict::Kind;
use crate::engine::Settings;
use crate::error::{Error, ErrorKind, Result};
use crate::number::Int;
use crate::rule::{Rule, WALL};
use crate::tree::Snapshot;

/// Without a deadline, a pattern is given up when its populations over the generations add up to
/// this. A generation counts for at least [`LEAST_POPULATION`].
const PATIENCE: u64 = 1 << 35;
const LEAST_POPULATION: u64 = 4096;
/// A pattern too large to follow has settled if it repeats within this many generations.
const SETTLED_PERIOD: u64 = 64;

pub(crate) struct Inventory {
    pub generation: Int,
    pub objects: Vec<Counted>,
    pub unidentified_cells: Int,
}

/// Fails if patterns under this rule cannot be taken apart into objects.
pub(crate) fn check_rule(rule: &Rule) -> Result<()> {
    if rule.has_marks() {
        return Err(Error::invalid(format!("a census cannot follow the walls of {rule}, the cells in state {WALL}")));
    }
    if rule.table().is_none() {
        return Err(Error::invalid(format!("a census needs a Life-like or Generations rule, which {rule} is not")));
    }
    if rule.is_bounded() {
        return Err(Error::invalid(format!("a census needs an unbounded grid, such as that of {}", rule.unbounded())));
    }
    Ok(())
}

fn study_of(pattern: &Snapshot, settings: &Settings) -> Result<Study> {
    check_rule(pattern.rule())?;
    Ok(Study::new(pattern.rule(), settings))
}

/// When to give up on a pattern.
pub(super) struct Patience {
    /// Counted as [`PATIENCE`] is.
    pub most_watched: u64,
    pub most_cells: u64,
}

/// Watches until there is a proof, or no more patience.
pub(super) fn ending_of(settling: &mut Settling<'_>, patience: Patience) -> Result<Option<Ending>> {
    let mut cells_watched = 0;
    while cells_watched < patience.most_watched && settling.population() <= patience.most_cells {
        if let Some(ending) = settling.step()? {
            return Ok(Some(ending));
        }
        cells_watched += settling.population() + LEAST_POPULATION;
    }
    Ok(None)
}

/// The objects that the pattern has now, settled or not.
pub(crate) fn census_now(pattern: &Snapshot, settings: &Settings) -> Result<Inventory> {
    let study = study_of(pattern, settings)?;
    let _held = pattern.lease(&settings.limits.budget);
    let counts = count_objects(&study, pattern)?;
    let objects = study.report(counts.objects)?;
    Ok(Inventory {
        generation: pattern.generation().clone(),
        objects,
        unidentified_cells: pattern.population() - counts.cells,
    })
}

/// The objects that the pattern leaves when it has settled.
pub(crate) fn census(pattern: &Snapshot, settings: &Settings) -> Result<Inventory> {
    let study = study_of(pattern, settings)?;
    let mut settling = match Settling::new(&study, pattern) {
        Ok(settling) => settling,
        Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
        // Too large to list, but a pattern that repeats has settled already.
        Err(error) => {
            PeriodSearch::new(pattern, settings)?.step_by_step(SETTLED_PERIOD)?.ok_or(error)?;
            return census_now(pattern, settings);
        }
    };
    let most_watched = if settings.limits.deadline.is_some() { u64::MAX } else { PATIENCE };
    let patience = Patience { most_watched, most_cells: u64::MAX };
    let why = match ending_of(&mut settling, patience)? {
        Some(Ending::Settled { lifespan, objects, .. }) => {
            let objects = study.report(study.tally(&objects))?;
            let generation = pattern.generation() + lifespan;
            return Ok(Inventory { generation, objects, unidentified_cells: Int::ZERO });
        }
        Some(Ending::Grows(emission)) => match &emission.emitters[..] {
            [only] => format!("is a {} and never settles", Kind::of_emitter(only)),
            _ => "grows for ever".to_owned(),
        },
        None => format!("has not settled after {} generations", settling.age()),
    };
    Err(Error::invalid(format!("the pattern {why}; take the census at a given generation instead")))
}
