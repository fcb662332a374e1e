//! A universe goes on in whichever form suits it, through edits, new caps and the edges of grids.

use fastrand::Rng;
use macrolife::{Algorithm, Camera, ErrorKind, Int, Limits, Options, Pattern, Rect, Theme, Universe};

use crate::naive::{Automaton, Cells, Grid, collected, moved};
use crate::{advanced, int, known};

fn dense() -> Limits {
    Limits::new().algorithm(Algorithm::Dense)
}

#[test]
fn an_empty_universe_takes_scattered_cells() {
    let mut random = Rng::with_seed(1);
    let cells: Cells = (0..500).map(|_| ((random.i64(-1 << 40..1 << 40), random.i64(-9999..9999)), 1)).collect();
    let mut life = Universe::new(Pattern::default()).unwrap();
    for &cell in cells.keys() {
        life.set(cell, 1).unwrap();
    }
    assert_eq!(collected(life.cells()), cells);
}

#[test]
fn tiles_give_way_to_a_far_block_and_come_back() {
    let rule = Automaton::life();
    let soup = rule.soup(&mut Rng::with_seed(2), 60);
    let block = known("block").translate((int("2^100"), 0)).unwrap();
    for options in [Options::new(), Options::new().limits(dense())] {
        let mut life = Universe::new(rule.pattern(&soup, &options)).unwrap();
        life.advance(10).unwrap();
        for (state, generation) in [(1, 30), (0, 50)] {
            for (cell, _) in block.cells() {
                life.set(cell, state).unwrap();
            }
            life.advance_to(generation).unwrap();
            let near = rule.pattern(&rule.advance(&soup, 0..generation), &options);
            assert_eq!(life.to_pattern().unwrap(), if state == 1 { near.union(&block).unwrap() } else { near });
        }
    }
}

#[test]
fn tiles_hold_a_compact_pattern_anywhere() {
    let rule = Automaton::life();
    let soup = rule.soup(&mut Rng::with_seed(3), 50);
    let far = (int("2^200") + 17, -int("3^99"));
    let mut life =
        Universe::new(rule.pattern(&soup, &Options::new().limits(dense())).translate(far.clone()).unwrap()).unwrap();
    life.advance(25).unwrap();
    let expected = rule.pattern(&rule.advance(&soup, 0..25), &Options::new().limits(dense())).translate(far).unwrap();
    assert_eq!(life.bounds(), expected.bounds());
    assert!(life.cells().eq(expected.cells()));
}

#[test]
fn a_new_cap_takes_effect_in_tiles() {
    let rule = Automaton::totalistic(&[1], &[1], "", 2);
    let start = Cells::from([((0, 0), 1)]);
    let mut life = Universe::new(rule.pattern(&start, &Options::new().limits(dense()).memory(64 << 10))).unwrap();
    let message = life.advance(300).unwrap_err().to_string();
    assert!(message.contains("64 KiB") && message.contains("--memory"), "{message}");

    life.set_limits(dense().memory(64 << 20));
    life.advance_to(300).unwrap();
    life.set_limits(dense().memory(64 << 10));
    assert_eq!(life.advance(1).unwrap_err().kind(), ErrorKind::Memory);
    life.set_limits(Limits::new().memory(160 << 10));
    life.advance(1).unwrap();
    assert_eq!(collected(life.cells()), rule.advance(&start, 0..301));
}

#[test]
fn questions_and_edits_leave_the_cells_in_tiles() {
    let soup = Pattern::soup(&Rect::new(0, 0, 1024, 1024), 0.5, 1, &Options::new().limits(dense())).unwrap();
    let memory_after_step = |life: &mut Universe| {
        let mut memory = 0;
        life.advance_with(1, |progress| memory = progress.memory).unwrap();
        memory
    };
    let mut life = Universe::new(soup).unwrap();
    life.advance(10).unwrap();
    let before = memory_after_step(&mut life);
    life.set((500, 500), 1 - life.get((500, 500))).unwrap();
    life.to_board(&Rect::new(100, 100, 20, 20)).unwrap();
    // A tree of the new cells would have been added to the store.
    assert_eq!(memory_after_step(&mut life), before);
}

#[test]
fn a_picture_of_tiles_equals_that_of_their_tree() {
    let mut random = Rng::with_seed(4);
    let mut life = Universe::new(
        Pattern::soup(&Rect::new(-700, -500, 1500, 900), 0.3, 1, &Options::new().limits(dense())).unwrap(),
    )
    .unwrap();
    life.advance(3).unwrap();
    let tree = life.to_pattern().unwrap();
    for _ in 0..200 {
        let area = Rect::new(random.i64(-900..900), random.i64(-600..600), random.i64(1..900), random.i64(1..900));
        let camera = Camera::fit(&area, random.u32(1..60), random.u32(1..60)).unwrap();
        assert_eq!(life.render(&camera, Theme::Dark), tree.render(&camera, Theme::Dark), "{camera:?}");
    }
}

#[test]
fn a_torus_whose_tiles_do_not_fit_runs_as_a_tree() {
    let start = Pattern::from_cells([(0, 0)]).unwrap().with_rule("B1/S1:T4096,4096".parse().unwrap()).unwrap();
    for generations in [1023, 2047, 2049] {
        let capped = advanced(&start.clone().with_limits(Limits::new().memory(2 << 20)), generations);
        assert_eq!(capped, advanced(&start.clone().with_limits(dense()), generations));
    }
}

/// None of these runs could finish without skipping laps.
#[test]
fn every_algorithm_skips_the_laps_of_a_bounded_grid() {
    for algorithm in [Algorithm::Auto, Algorithm::Hashlife, Algorithm::Dense] {
        let limits = Limits::new().algorithm(algorithm);
        for grid in ["T1000,999", "P300,5000", "K2000000000*,777", "S1001", "C999,1000", "T0,999", "T80,80"] {
            for (name, period) in [("pulsar", 3), ("twin-bees-shuttle", 46), ("block", 1)] {
                let start = known(name).with_rule(format!("B3/S23:{grid}").parse().unwrap()).unwrap();
                for generations in [int("1e18"), int("1e400") + 1] {
                    let phase = u64::try_from(&generations % period).unwrap();
                    let later = advanced(&start.clone().with_limits(limits.clone()), generations);
                    let expected = Automaton::life().advance(&collected(start.cells()), 0..phase);
                    assert_eq!(collected(later.cells()), expected, "{name} {grid} {algorithm:?}");
                }
            }
        }
    }
}

#[test]
fn ships_lap_shifted_and_tiled_tori() {
    let mut random = Rng::with_seed(5);
    for round in 0..60 {
        let size = if round % 2 == 0 { (80, 80) } else { (random.i64(30..200), random.i64(30..200)) };
        let shift = if round % 4 < 2 { 0 } else { random.i64(-29..30) };
        let mut rule = Automaton::life();
        rule.grid = Some(Grid { kind: 'T', size, on_width: random.bool(), shift });
        let (name, period) = [("glider", 4), ("lwss", 4), ("loafer", 7)][round % 3];
        let ship = collected(known(name).cells());
        let start: Cells = moved(&ship, (-13, -13)).into_iter().chain(moved(&ship, (3, 2))).collect();
        // So many moves bring any cell of a torus back, whatever its shift.
        let lap = Int::from(period * size.0 * size.1);
        let rest = random.u64(..900);
        let algorithm = random.choice([Algorithm::Auto, Algorithm::Hashlife, Algorithm::Dense]).unwrap();
        let later = advanced(&rule.pattern(&start, &Options::new().algorithm(algorithm)), lap * int("1e25") + rest);
        assert_eq!(collected(later.cells()), rule.advance(&start, 0..rest), "{name} {} {algorithm:?}", rule.name());
    }
}

#[test]
fn a_run_on_one_thread_repeats_exactly() {
    let path = || {
        let mut life = Universe::new(known("lidka").with_limits(Limits::new().threads(1).memory(4 << 20))).unwrap();
        let mut reports = Vec::new();
        life.advance_with(1_000_000, |progress| reports.push((progress.generation.clone(), progress.memory))).unwrap();
        reports
    };
    let first = path();
    assert!(first.len() > 10);
    assert_eq!(first, path());
}
