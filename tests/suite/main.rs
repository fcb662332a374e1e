//! The integration tests, in one binary so that they link once.

mod algebra;
mod analysis;
mod board;
mod cases;
#[cfg(feature = "cli")]
mod cli;
mod engine;
mod formats;
mod golly;
mod limits;
mod naive;
mod objects;
mod released;
mod render;
mod rules;
#[cfg(all(feature = "cli", unix))]
mod survival;

use std::collections::HashMap;

/// The rows of a tab-separated file under `tests/data`, keyed by its first line.
fn table(name: &str) -> Vec<HashMap<String, String>> {
    let text = std::fs::read_to_string(format!("tests/data/{name}")).unwrap();
    let mut rows = text.lines().map(|line| line.split('\t').map(String::from));
    let header: Vec<_> = rows.next().unwrap().collect();
    rows.map(|row| header.iter().cloned().zip(row).collect()).collect()
}

fn int(text: &str) -> macrolife::Int {
    text.parse().unwrap()
}

/// The pattern this many generations later.
fn advanced(pattern: &macrolife::Pattern, generations: impl Into<macrolife::Int>) -> macrolife::Pattern {
    let mut life = macrolife::Universe::new(pattern.clone()).unwrap();
    life.advance(generations).unwrap();
    life.to_pattern().unwrap()
}

fn known(name: &str) -> macrolife::Pattern {
    macrolife::Pattern::open(format!("patterns/{name}.rle")).unwrap()
}
