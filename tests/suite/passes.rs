//! Fields that are busy enough for tiles to go in passes, against the naive simulator.

use fastrand::Rng;
use macrolife::{Algorithm, Options, Universe};

use crate::naive::{Automaton, Cells, collected, moved};

/// Two passes and some single generations.
const GENERATIONS: u64 = 70;
/// No cell crosses half of this in [`GENERATIONS`]. It is odd, so that copies meet the tiles' edges in every way.
const PITCH: i64 = 173;
/// An emulator keeps books on all the address space that is reserved, which follows the cap.
const CAP: u64 = 256 << 20;

/// Copies of a small soup that never meet, so the naive simulator has only one to run.
fn copies(cells: &Cells, columns: i64, rows: i64) -> Cells {
    (0..columns * rows).flat_map(|copy| moved(cells, (copy % columns * PITCH, copy / columns * PITCH))).collect()
}

#[test]
fn passes_equal_the_naive_simulator() {
    let mut random = Rng::with_seed(1);
    for round in 0..18 {
        let rule = match round {
            0..3 => Automaton::totalistic(&[3, 4], &[3, 4], "", 2),
            3..6 => Automaton::totalistic(&[0, 2], &[1, 3], "", 2),
            _ => Automaton::random(&mut random),
        };
        let (columns, rows) = [(6, 5), (30, 1), (2, 15)][round % 3];
        let soup = rule.soup(&mut random, 12);
        let expected = copies(&rule.advance(&soup, 0..GENERATIONS), columns, rows);
        for threads in [1, 2, 5] {
            let options = Options::new().algorithm(Algorithm::Dense).threads(threads).memory(CAP);
            let mut life = Universe::new(rule.pattern(&copies(&soup, columns, rows), &options)).unwrap();
            // A pass may start at an odd generation.
            life.advance(threads).and_then(|()| life.advance_to(GENERATIONS)).unwrap();
            assert_eq!(life.population(), expected.len(), "{} on {threads} threads", rule.name());
            assert!(
                collected(life.into_pattern().unwrap().cells()) == expected,
                "{} on {threads} threads",
                rule.name()
            );
        }
    }
}
