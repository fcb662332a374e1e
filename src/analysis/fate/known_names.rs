//! Recognises the named patterns that have no apgcode: guns, puffers, rakes, methuselahs and the like.

use super::emitter::Emitter;
use super::growth::Emission;
use super::settle::{FateWatcher, ProvedFate};
use crate::analysis::objects::context::AnalysisContext;
use crate::analysis::objects::lists::{all_listed, turned};
use crate::cells::LiveCell;
use crate::error::Result;
use crate::format::lexicon::{self, Entry};
use crate::format::{Input, RuleOptions};
use crate::tree::Snapshot;

fn open(entry: &Entry, context: &AnalysisContext) -> Result<Snapshot> {
    Input { rules: RuleOptions::default(), limits: context.limits().clone() }.read_entry(entry)
}

/// The same for all orientations and places of some cells.
fn least_form(cells: &[LiveCell], context: &AnalysisContext) -> Vec<LiveCell> {
    context.shape.symmetries.iter().map(|&matrix| turned(cells, matrix)).min().unwrap_or_default()
}

/// The same for all phases, orientations and ages of an emitter: the least form of its core without any product.
fn signature(emitter: &Emitter, context: &AnalysisContext) -> Result<Vec<LiveCell>> {
    let mut sandbox = context.sandbox(emitter.first_phase())?;
    let mut least: Option<Vec<LiveCell>> = None;
    for time in 0..emitter.lap.period {
        let mut cells = sandbox.cells()?;
        for product in 0..emitter.products.len() {
            // The core holds the younger copies of each product, back to where they are made.
            for lap in 0.. {
                let copy: Vec<_> =
                    emitter.batch(lap).nth(product).iter().flat_map(|copy| copy.cells_at(time)).collect();
                if !copy.iter().all(|cell| cells.binary_search(cell).is_ok()) {
                    break;
                }
                cells.retain(|cell| copy.binary_search(cell).is_err());
            }
        }
        if least.as_ref().is_none_or(|least| cells.len() <= least.len()) {
            let forms = least.into_iter().chain([least_form(&cells, context)]);
            least = forms.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        }
        sandbox.step()?;
    }
    Ok(least.unwrap_or_default())
}

fn emission_of(entry: &Entry, context: &AnalysisContext) -> Result<Option<Emission>> {
    let pattern = open(entry, context)?;
    // The table lists a period only where this has been seen to end.
    Ok(match FateWatcher::new(context, &pattern)?.until_proved()? {
        ProvedFate::Grows(emission) => Some(emission),
        ProvedFate::Settled { .. } => None,
    })
}

/// Whether the pattern has just the entry's cells, in any orientation.
fn has_cells_of(entry: &Entry, pattern: &Snapshot, context: &AnalysisContext) -> Result<bool> {
    let known = all_listed(&open(entry, context)?)?;
    Ok(least_form(&known, context) == least_form(&all_listed(pattern)?, context))
}

/// The name of a gun, a puffer or a rake in any phase and orientation, whatever it has left behind.
pub(crate) fn of_emitter(
    pattern: &Snapshot,
    emitter: &Emitter,
    context: &AnalysisContext,
) -> Result<Option<&'static str>> {
    let output = Some((emitter.lap.period, emitter.products.len()));
    if !context.shape.is_life {
        return Ok(None);
    }
    let mut wanted = None;
    for entry in lexicon::entries().iter().filter(|entry| entry.output == output) {
        // That spares a second proof, which may take seconds.
        if pattern.population() == entry.population && has_cells_of(entry, pattern, context)? {
            return Ok(Some(entry.name));
        }
        if wanted.is_none() {
            wanted = Some(signature(emitter, context)?);
        }
        if let Some(known) = emission_of(entry, context)?
            && Some(signature(&known.emitters[0], context)?) == wanted
        {
            return Ok(Some(entry.name));
        }
    }
    Ok(None)
}

/// The name of just these cells, in any orientation.
pub(crate) fn of_cells(pattern: &Snapshot, context: &AnalysisContext) -> Result<Option<&'static str>> {
    if !context.shape.is_life || pattern.rule().is_bounded() {
        return Ok(None);
    }
    let population = pattern.population();
    for entry in lexicon::entries().iter().filter(|entry| population == entry.population) {
        if has_cells_of(entry, pattern, context)? {
            return Ok(Some(entry.name));
        }
    }
    Ok(None)
}
