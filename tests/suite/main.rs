//! The integration tests, in one binary so that they link once.

mod algebra;
mod analysis;
mod board;
mod building;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod cap;
mod cases;
mod cellwise;
#[cfg(feature = "cli")]
mod cli;
mod cubes;
mod cut_files;
mod derived;
mod editing;
mod emitters;
mod engine;
mod events;
mod figures;
mod formats;
mod forms;
mod grids;
mod hunting;
mod layout;
mod limits;
mod marks;
mod model;
mod naive;
mod names;
mod objects;
#[cfg(feature = "cli")]
mod overwriting;
mod passes;
mod pasted;
#[cfg(all(feature = "cli", unix))]
mod processes;
mod released;
mod render;
#[cfg(all(feature = "cli", unix))]
mod reruns;
#[cfg(target_os = "linux")]
mod resources;
mod rewriting;
mod rule_files;
mod rules;
mod schema;
mod seams;
mod search;
mod slices;
#[cfg(all(feature = "cli", unix))]
mod survival;
mod tables;
mod turns;
#[cfg(all(feature = "cli", unix))]
mod when;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod writing;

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
    pattern.advanced(generations).unwrap()
}

fn read(text: &str) -> macrolife::Pattern {
    text.parse().unwrap_or_else(|error| panic!("{text:?}: {error}"))
}

fn saved(pattern: &macrolife::Pattern, format: macrolife::Format) -> String {
    let mut bytes = Vec::new();
    pattern.write(&mut bytes, format).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn known(name: &str) -> macrolife::Pattern {
    macrolife::Pattern::open(format!("patterns/{name}.rle")).unwrap()
}

fn named(name: &str) -> macrolife::Pattern {
    macrolife::Pattern::open(name).unwrap()
}

fn beside(a: &macrolife::Pattern, b: &macrolife::Pattern, offset: (i64, i64)) -> macrolife::Pattern {
    a.union(&b.translate(offset).unwrap()).unwrap()
}

fn at_origin(pattern: &macrolife::Pattern) -> macrolife::Pattern {
    pattern.at_origin().unwrap()
}

/// The same pattern with a deadline that no test reaches, in place of the seconds that `identify` allows itself.
fn unhurried(pattern: &macrolife::Pattern) -> macrolife::Pattern {
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(24 * 3600);
    pattern.clone().with_limits(pattern.limits().clone().deadline(deadline))
}
