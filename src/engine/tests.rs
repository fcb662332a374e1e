//! What only a look inside the engine can show.

use super::{Algorithm, Engine, Settings};
use crate::geometry::Rect;
use crate::limits::{Budget, JobLimits, Work};
use crate::rule::Rule;
use crate::store::Allowance;
use crate::tree::soup::soup;

/// Steps the soups of these seeds on squares, in a store that starts with a small allowance.
/// Returns how many times that it ends with, and the work for each soup.
fn growth_and_work(seeds: impl Iterator<Item = u64>, threads: usize) -> (f64, Vec<Work>) {
    const ALLOWANCE: u64 = 2 << 20;

    let limits = JobLimits::new(Budget::new(1 << 30));
    let soup_of = |seed| soup(&Rect::new(0, 0, 300, 300), 0.4, seed, &Rule::default(), &limits).unwrap();
    let engine = |algorithm| Engine::new(soup_of(0), Settings { algorithm, threads, limits: limits.clone() }).unwrap();
    let (mut squares, mut tiles) = (engine(Algorithm::Hashlife), engine(Algorithm::Dense));
    squares.store.allowance = Allowance::of(ALLOWANCE);
    let run = |seed| {
        let [_, work] = [&mut tiles, &mut squares].map(|engine| {
            engine.restart(&soup_of(seed)).unwrap();
            let start = limits.work();
            engine.advance(128).unwrap();
            limits.work() - start
        });
        assert!(tiles.snapshot(&limits.budget).unwrap().has_same_cells(&squares.snapshot(&limits.budget).unwrap()));
        work
    };
    let work = seeds.map(run).collect();
    (squares.store.leased() as f64 / ALLOWANCE as f64, work)
}

#[test]
fn squares_grow_beyond_their_allowance_only_if_old_work_comes_back() {
    const LAP: usize = 25;

    for threads in [1, 2] {
        let (growth, _) = growth_and_work(0..4 * LAP as u64, threads);
        assert!(growth < 1.6, "{growth}");
        let (growth, work) = growth_and_work((0..LAP as u64).cycle().take(5 * LAP), threads);
        let laps: Vec<Work> = work.chunks(LAP).map(|lap| lap.iter().sum()).collect();
        assert!(growth > 2.0 && laps[4] < laps[0] / 10, "{growth}, {laps:?}");
    }
}

#[test]
fn a_fingerprint_is_the_same_in_either_form_and_at_any_place() {
    let limits = JobLimits::new(Budget::unlimited());
    let rule: Rule = "345/2/4".parse().unwrap();
    let fingerprint = |algorithm, left: i64, generations: u32| {
        let cells = soup(&Rect::new(0, 0, 90, 70), 0.4, 1, &rule, &limits).unwrap();
        let cells = cells.map(&limits, |store, tree| store.translate(tree, &(left, -3 * left).into())).unwrap();
        let mut engine = Engine::new(cells, Settings { algorithm, threads: 1, limits: limits.clone() }).unwrap();
        engine.advance(generations).unwrap();
        engine.fingerprint().unwrap()
    };
    let expected = fingerprint(Algorithm::Hashlife, 0, 20);
    assert_eq!(
        [Algorithm::Dense, Algorithm::Hashlife].map(|algorithm| fingerprint(algorithm, 1001, 20)),
        [expected; 2]
    );
    assert_ne!(fingerprint(Algorithm::Dense, 0, 21), expected);
}
