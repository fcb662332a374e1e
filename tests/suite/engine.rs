//! Every strategy, thread count and memory cap against the naive simulator.

use fastrand::Rng;
use macrolife::{Algorithm, CancelToken, ErrorKind, Int, Limits, Options, Pattern, Rect, Transform, Universe};

use crate::naive::{Automaton, Cells, Grid, collected, moved};
use crate::{advanced, int, known};

const ALGORITHMS: [Algorithm; 5] =
    [Algorithm::Auto, Algorithm::Hashlife, Algorithm::Dense, Algorithm::Lattice, Algorithm::Stream];

fn universe(rule: &Automaton, cells: &Cells, options: Options) -> Universe {
    Universe::new(rule.pattern(cells, &options)).unwrap()
}

/// Advances by odd amounts under each algorithm alone, and under all of them in turn.
fn check_all_algorithms(rule: &Automaton, start: &Cells, steps: &[u64], random: &mut Rng) {
    let usable = &ALGORITHMS[..if rule.states == 2 && rule.table == Automaton::life().table { 5 } else { 4 }];
    let mut universes: Vec<_> = (0..=usable.len()).map(|_| universe(rule, start, Options::new())).collect();
    let (mut expected, mut generation) = (start.clone(), 0);
    for &step in steps {
        expected = rule.advance(&expected, generation..generation + step);
        generation += step;
        for (at, life) in universes.iter_mut().enumerate() {
            let algorithm = *usable.get(at).unwrap_or(&usable[random.usize(..usable.len())]);
            life.set_limits(Limits::new().algorithm(algorithm));
            life.advance(step).unwrap();
            assert_eq!(life.population(), expected.len(), "{} {algorithm:?} at {generation}", rule.name());
            assert!(collected(life.cells()) == expected, "{} {algorithm:?} at {generation}", rule.name());
        }
    }
}

#[test]
fn random_rules_on_the_plane() {
    let mut random = Rng::with_seed(1);
    for _ in 0..60 {
        let rule = Automaton::random(&mut random);
        let start = moved(&rule.soup(&mut random, 6), (random.i64(-70..70), random.i64(-70..70)));
        check_all_algorithms(&rule, &start, &[1, random.u64(..20), random.u64(17..40)], &mut random);
    }
}

#[test]
fn random_rules_on_random_grids() {
    let mut random = Rng::with_seed(2);
    for round in 0..150 {
        let mut rule = Automaton::random(&mut random);
        rule.grid = Some(Grid::random(&mut random));
        let start = rule.soup(&mut random, if round % 2 == 0 { 70 } else { 8 });
        let sparse: Cells = start.into_iter().filter(|_| round % 4 != 0 || random.u8(..16) == 0).collect();
        check_all_algorithms(&rule, &sparse, &[1, 2, random.u64(..20)], &mut random);
    }
}

#[test]
fn long_runs_on_small_grids_find_their_repeats() {
    let mut random = Rng::with_seed(3);
    for _ in 0..60 {
        let mut rule = if random.bool() { Automaton::life() } else { Automaton::random(&mut random) };
        let mut grid = Grid::random(&mut random);
        grid.size = (random.i64(8..13), random.i64(8..13));
        grid.size.1 = if grid.kind == 'S' { grid.size.0 } else { grid.size.1 };
        rule.grid = Some(grid);
        let start = if random.bool() { rule.soup(&mut random, 4) } else { collected(known("glider").cells()) };
        check_all_algorithms(&rule, &start, &[random.u64(700..1500), 300], &mut random);
    }
}

#[test]
fn cells_on_the_edge_of_the_root_move_at_the_speed_of_light() {
    let (mut random, rule) = (Rng::with_seed(4), Automaton::totalistic(&[1], &[], "V", 2));
    for half in [32, 64, 128] {
        let corners = [(-half, 1 - half), (half - 1, 1 - half), (-half, half), (half - 1, half)];
        check_all_algorithms(&rule, &corners.map(|cell| (cell, 1)).into(), &[64, 32], &mut random);
    }
}

/// Ships that pass, graze and hit each other on every axis.
#[test]
fn opposing_streams() {
    let mut random = Rng::with_seed(5);
    for round in 0..48 {
        let (ship, (dx, dy)) = if round % 3 == 0 { (known("lwss"), (-1, 0)) } else { (known("glider"), (-1, -1)) };
        let (ship, gap) = (collected(ship.cells()), random.i64(0..24) + 224 * i64::from(round % 8 == 7));
        let stream: Cells =
            (1..5).flat_map(|n| moved(&ship, (-dx * (45 * n + round), -dy * (45 * n + round)))).collect();
        let turned: Cells =
            Automaton::life().advance(&stream, 0..random.u64(..4)).keys().map(|&(x, y)| ((-x, gap - y), 1)).collect();
        let both = Automaton::life().pattern(&stream.into_iter().chain(turned).collect(), &Options::new());
        let start = collected(both.transform(Transform::ALL[random.usize(..8)]).unwrap().cells());
        check_all_algorithms(&Automaton::life(), &start, &[64, 128, 512], &mut random);
    }
}

#[test]
fn two_advances_equal_one() {
    let mut random = Rng::with_seed(6);
    for name in ["acorn", "gosper-glider-gun", "2-engine-cordership"] {
        let (a, b) = (random.u64(..1 << 40), random.u64(..1 << 40));
        assert_eq!(advanced(&advanced(&known(name), a), b), advanced(&known(name), a + b));
    }
}

#[test]
fn tiny_caps_many_threads_and_cancellation() {
    let mut random = Rng::with_seed(7);
    for (rule, generations) in [(Automaton::life(), 700), (Automaton::totalistic(&[3], &[2, 3], "", 3), 200)] {
        let start = rule.soup(&mut random, 80);
        let expected = rule.advance(&start, 0..generations);
        for (round, &algorithm) in ALGORITHMS
            .iter()
            .filter(|&&algorithm| algorithm != Algorithm::Stream || rule.states == 2)
            .cycle()
            .take(12)
            .enumerate()
        {
            let kilobytes = if algorithm == Algorithm::Dense { 2000 } else { random.u64(150..600) };
            let options = Options::new().algorithm(algorithm).memory(kilobytes << 10).threads([1, 3, 32][round / 4]);
            let mut life = universe(&rule, &start, options);
            while *life.generation() < generations {
                let (token, mut calls) = (CancelToken::new(), random.u32(2..12));
                life.set_limits(life.limits().clone().cancel_token(token.clone()));
                let outcome = life.advance_with(-life.generation() + generations, |_| {
                    calls = calls.saturating_sub(1);
                    if calls == 0 {
                        token.cancel();
                    }
                });
                assert!(
                    outcome.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::Cancelled),
                    "{algorithm:?} {kilobytes}: {outcome:?}"
                );
            }
            assert!(collected(life.cells()) == expected, "{algorithm:?} in {kilobytes} KiB");
        }
    }
}

/// Published figure: Lidka settles at 29,053 with 1,625 cells.
#[test]
fn threads_share_a_long_run_under_a_cap() {
    for (threads, megabytes) in [(2, 64), (16, 2), (64, 3)] {
        let limits = Limits::new().threads(threads).memory(megabytes << 20).algorithm(Algorithm::Hashlife);
        assert_eq!(advanced(&known("lidka").with_limits(limits), 29053).population(), 1625);
    }
}

#[test]
fn a_pattern_that_outgrows_its_cap_stays_valid_and_can_go_on() {
    let rule = Automaton::totalistic(&[2], &[], "", 2);
    let start = rule.soup(&mut Rng::with_seed(8), 4);
    for algorithm in &ALGORITHMS[..4] {
        let mut life = universe(&rule, &start, Options::new().memory(48 << 10).algorithm(*algorithm));
        assert_eq!(life.advance(1u64 << 60).unwrap_err().kind(), ErrorKind::Memory);
        life.set_limits(Limits::new());
        life.advance(3).unwrap();
        assert!(collected(life.cells()) == rule.advance(&start, 0..life.generation().try_into().unwrap()));
    }
}

#[test]
fn the_gun_far_ahead() {
    assert_eq!(advanced(&known("gosper-glider-gun"), int("1e9")).population(), 166_666_713);
    assert_eq!(advanced(&known("gosper-glider-gun"), int("1e30")).population(), int("166666666666666666666666666713"));
}

#[test]
fn a_glider_laps_large_grids() {
    let far = int("1e18");
    for (grid, width, height) in [
        ("T1000,999", 1000, 999),
        ("T256,384", 256, 384),
        ("T2000000000", 2_000_000_000, 2_000_000_000),
        ("T0,99", 0, 99),
    ] {
        let start = known("glider").with_rule(format!("B3/S23:{grid}").parse().unwrap()).unwrap();
        let wrap = |at: Int, size: i64| if size == 0 { at } else { ((at + size / 2) % size + size) % size - size / 2 };
        let expected = start.cells().map(|(cell, _)| (wrap(cell.x - &far / 4, width), wrap(cell.y - &far / 4, height)));
        assert_eq!(advanced(&start, &far), Pattern::from_cells(expected).unwrap(), "{grid}");
    }
}

#[test]
fn cells_can_be_set_and_read_between_steps() {
    let (mut random, rule) = (Rng::with_seed(9), Automaton::totalistic(&[2], &[3, 4, 5], "", 4));
    let mut expected = Cells::new();
    let mut life = universe(&rule, &expected, Options::new().algorithm(Algorithm::Dense));
    for round in 0..2000 {
        let (cell, state) = ((random.i64(-40..40), random.i64(-3..3)), random.u8(..4));
        life.set(cell, state).unwrap();
        expected.insert(cell, state);
        expected.retain(|_, state| *state != 0);
        assert_eq!(life.get(cell), state);
        if round % 200 == 199 {
            life.advance(1).unwrap();
            expected = rule.step(&expected, 0);
            let within = expected.iter().filter(|((x, y), _)| (-33..2).contains(x) && (-1..2).contains(y));
            assert_eq!(
                collected(life.cells_in(&Rect::new(-33, -1, 35, 3))),
                within.map(|(&cell, &state)| (cell, state)).collect()
            );
        }
    }
    assert_eq!(life.set((0, 0), 4).unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(life.advance(-1).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn values_can_cross_threads() {
    fn shareable<T: Send + Sync>(_: &T) {}
    let pattern = known("glider");
    shareable(&Universe::new(pattern.clone()).unwrap());
    assert_eq!(std::thread::spawn(move || pattern.population()).join().unwrap(), 5);
}
