//! Catagolue's `yl` codes, which tell guns, puffers and rakes apart by how their populations grow.

use md5::{Digest, Md5};

use super::emitter::Emitter;
use crate::analysis::objects::context::AnalysisContext;
use crate::error::Result;
use crate::number::lcm;

/// An emitter gets no code if its population takes longer than this to repeat its growth.
const LONGEST_PERIOD: u64 = 1 << 16;
/// The two that Life's soups often leave, as Catagolue names them.
const NAMES: [(&str, &str); 2] = [
    ("yl144_1_16_afb5f3db909e60548f086e22ee3353ac", "block-laying switch engine"),
    ("yl384_1_59_7aeb1999980c43b4945fb7fcdb023326", "glider-producing switch engine"),
];

/// The common name in Life.
pub(crate) fn name_of_linear_code(code: &str) -> Option<&'static str> {
    NAMES.into_iter().find(|&(known, _)| known == code).map(|(_, name)| name)
}

/// The population of the core and its products at each of so many generations.
fn populations(context: &AnalysisContext, emitter: &Emitter, generations: usize) -> Result<Vec<i64>> {
    let mut core = context.sandbox(emitter.first_phase())?;
    let mut populations = Vec::with_capacity(generations);
    for time in 0..generations {
        match time.checked_sub(emitter.lap.period as usize) {
            None => {
                populations.push(core.population() as i64);
                core.step()?;
            }
            // All is as it was a lap ago, with one older batch.
            Some(lap_ago) => {
                let oldest: usize = emitter.products.iter().map(|product| product.phase_at(time as i64).len()).sum();
                populations.push(populations[lap_ago] + oldest as i64);
            }
        }
    }
    Ok(populations)
}

fn differences(values: &[i64], lag: usize) -> Vec<i64> {
    values.iter().zip(&values[lag..]).map(|(earlier, later)| later - earlier).collect()
}

fn repeats(values: &[i64], period: usize) -> bool {
    values.iter().zip(&values[period..]).all(|(earlier, later)| earlier == later)
}

/// `yl`, the least period p over which the population grows steadily, the period q of that growth, and then of the
/// changes over q generations in p: their sum, and a hash of the sums of their squares and cubes.
pub(crate) fn linear_code(context: &AnalysisContext, emitter: &Emitter) -> Result<Option<String>> {
    let mut periods = emitter.products.iter().map(|product| product.orbit.period() as u64);
    let with = |common: u64, period: u64| Some(lcm(common, period)).filter(|&common| common <= LONGEST_PERIOD);
    let Some(common) = periods.try_fold(emitter.lap.period as u64, with).map(|common| common as usize) else {
        return Ok(None);
    };
    let populations = populations(context, emitter, 3 * common)?;
    let least = |holds: &dyn Fn(usize) -> bool| (1..common).filter(|part| common % part == 0).find(|&part| holds(part));
    let period = least(&|period| repeats(&differences(&populations, period), period)).unwrap_or(common);
    let growth = differences(&populations, period);
    let growth_period = least(&|period| repeats(&growth, period)).unwrap_or(common);
    let changes = &differences(&populations, growth_period)[..period];
    let [sum, squares, cubes] =
        [1, 2, 3].map(|power| changes.iter().map(|&by| i128::from(by).pow(power)).sum::<i128>());
    let hash = u128::from_be_bytes(Md5::digest(format!("{squares}#{cubes}")).into());
    Ok(Some(format!("yl{period}_{growth_period}_{sum}_{hash:032x}")))
}
