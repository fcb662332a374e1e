//! Runs that are paused and taken up again.

use std::time::Duration;

use macrolife::{Algorithm, ErrorKind, Limits, Options, Pattern, Rect, Universe};

use crate::{int, known};

/// Returns the number of slices.
fn run_in_slices(life: &mut Universe, generation: &str) -> usize {
    (1..).find(|_| life.advance_towards(int(generation), Duration::ZERO).unwrap()).unwrap()
}

/// Golly gives Lidka's predecessor 1,623 cells at generation 2^30, and it settles with 1,625 at 29,055.
#[test]
fn the_least_slices_finish_in_every_algorithm_and_under_a_tight_cap() {
    for (algorithm, memory, generation, population) in [
        (Algorithm::Auto, 1 << 30, "2^30", 1623),
        (Algorithm::Hashlife, 1 << 30, "2^30", 1623),
        (Algorithm::Hashlife, 2 << 20, "2^30", 1623),
        (Algorithm::Stream, 1 << 30, "29055", 1625),
        (Algorithm::Dense, 1 << 30, "29055", 1625),
    ] {
        let limits = Limits::new().algorithm(algorithm).memory(memory).threads(2);
        let mut life = Universe::new(known("lidka-predecessor").with_limits(limits)).unwrap();
        assert!(run_in_slices(&mut life, generation) > 5, "{algorithm:?}");
        assert_eq!((life.generation(), life.population()), (&int(generation), population.into()), "{algorithm:?}");
    }
}

#[test]
fn an_edit_in_the_middle_of_a_step_counts() {
    let options = Options::new().algorithm(Algorithm::Hashlife);
    let mut life = Universe::new(Pattern::soup(&Rect::new(0, 0, 600, 600), 0.4, 1, &options).unwrap()).unwrap();
    assert!(!life.advance_towards(512, Duration::ZERO).unwrap());
    assert_eq!(life.generation(), &int("0"));
    life.set_board((0, 0), &[[1; 600]; 300]).unwrap();

    let mut tiles =
        Universe::new(life.to_pattern().unwrap().with_limits(Limits::new().algorithm(Algorithm::Dense))).unwrap();
    tiles.advance(512).unwrap();
    run_in_slices(&mut life, "512");
    assert_eq!(life.to_pattern().unwrap(), tiles.to_pattern().unwrap());
    assert_eq!(life.advance_towards(511, Duration::MAX).unwrap_err().kind(), ErrorKind::Invalid);
}
