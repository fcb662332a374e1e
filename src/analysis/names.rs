//! Recognises the named patterns that have no apgcode: guns, puffers, rakes, methuselahs and the like.

use super::emitter::Emitter;
use super::growth::Emission;
use super::lists::{all_listed, turned};
use super::settle::{Ending, Settling};
use super::study::Study;
use crate::cells::LiveCell;
use crate::error::Result;
use crate::format::lexicon::{self, Entry};
use crate::format::{Input, RuleOptions};
use crate::tree::Snapshot;

fn open(entry: &Entry, study: &Study) -> Result<Snapshot> {
    Input { rules: RuleOptions::default(), limits: study.limits().clone() }.read_entry(entry)
}

/// The same for all orientations and places of some cells.
fn least_form(cells: &[LiveCell], study: &Study) -> Vec<LiveCell> {
    study.shape.symmetries.iter().map(|&matrix| turned(cells, matrix)).min().unwrap_or_default()
}

/// The same for all phases, orientations and ages of an emitter: the least form of its core without any product.
fn signature(emitter: &Emitter, odd: bool, study: &Study) -> Result<Vec<LiveCell>> {
    let mut sandbox = study.sandbox(&emitter.core, odd)?;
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
            let forms = least.into_iter().chain([least_form(&cells, study)]);
            least = forms.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        }
        sandbox.step()?;
    }
    Ok(least.unwrap_or_default())
}

fn emission_of(entry: &Entry, study: &Study) -> Result<Option<Emission>> {
    let pattern = open(entry, study)?;
    let mut settling = Settling::new(study, &pattern)?;
    // The table lists a period only where this has been seen to end.
    loop {
        match settling.step()? {
            Some(Ending::Grows(emission)) => return Ok(Some(emission)),
            Some(Ending::Settled { .. }) => return Ok(None),
            None => {}
        }
    }
}

/// Whether the pattern has just the entry's cells, in any orientation.
fn has_cells_of(entry: &Entry, pattern: &Snapshot, study: &Study) -> Result<bool> {
    let known = all_listed(&open(entry, study)?)?;
    Ok(least_form(&known, study) == least_form(&all_listed(pattern)?, study))
}

/// The name of a gun, a puffer or a rake in any phase and orientation, whatever it has left behind.
pub(super) fn of_emitter(
    pattern: &Snapshot,
    emitter: &Emitter,
    odd: bool,
    study: &Study,
) -> Result<Option<&'static str>> {
    let output = Some((emitter.lap.period, emitter.products.len()));
    if !study.shape.is_life {
        return Ok(None);
    }
    let mut wanted = None;
    for entry in lexicon::entries().iter().filter(|entry| entry.output == output) {
        // That spares a second proof, which may take seconds.
        if pattern.population() == entry.population && has_cells_of(entry, pattern, study)? {
            return Ok(Some(entry.name));
        }
        if wanted.is_none() {
            wanted = Some(signature(emitter, odd, study)?);
        }
        if let Some(known) = emission_of(entry, study)?
            && Some(signature(&known.emitters[0], known.odd, study)?) == wanted
        {
            return Ok(Some(entry.name));
        }
    }
    Ok(None)
}

/// The name of just these cells, in any orientation.
pub(super) fn of_cells(pattern: &Snapshot, study: &Study) -> Result<Option<&'static str>> {
    if !study.shape.is_life || pattern.rule().is_bounded() {
        return Ok(None);
    }
    let population = pattern.population();
    for entry in lexicon::entries().iter().filter(|entry| population == entry.population) {
        if has_cells_of(entry, pattern, study)? {
            return Ok(Some(entry.name));
        }
    }
    Ok(None)
}
