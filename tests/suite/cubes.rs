//! Requests that are long enough for cubes, against the naive simulator.

use fastrand::Rng;
use macrolife::{Algorithm, Options, Point, Universe};

use crate::naive::{Automaton, collected, moved};
use crate::{advanced, int, known};

/// Most random rules fill their light cone, which the naive simulator is too slow for.
fn stays_small(rule: &Automaton, start: &crate::naive::Cells) -> bool {
    (1..1000).contains(&rule.advance(start, 0..32).len())
}

#[test]
fn random_rules_far_from_the_origin() {
    let mut random = Rng::with_seed(1);
    let mut with_b0 = 0;
    let mut rounds = 0;
    while rounds < 24 || with_b0 < 3 {
        let rule = Automaton::random(&mut random);
        let start = moved(&rule.soup(&mut random, 7), (random.i64(-70..70), random.i64(-70..70)));
        if (rounds >= 24 && !rule.table[0]) || !stays_small(&rule, &start) {
            continue;
        }
        rounds += 1;
        with_b0 += u32::from(rule.table[0]);
        let threads = random.choice([1, 2, 7]).unwrap();
        let options = Options::new().algorithm(Algorithm::Hashlife).threads(threads).memory(1 << random.u32(20..28));
        let far = Point { x: int("2^100") + random.i64(..), y: -int("3^50") };
        let mut life = Universe::new(rule.pattern(&start, &options).translate(far.clone()).unwrap()).unwrap();
        let generations = random.u64(256..330);
        life.advance(generations).unwrap();
        let back = life.to_pattern().unwrap().translate((-far.x, -far.y)).unwrap();
        assert!(collected(back.cells()) == rule.advance(&start, 0..generations), "{} {generations}", rule.name());
    }
}

/// A glider gun adds five cells in each period of 30.
#[test]
fn a_very_deep_tree_needs_no_deep_stack() {
    let gun = known("gosper-glider-gun");
    let periods = int("1e1500");
    let stepper = std::thread::Builder::new().stack_size(300 << 10);
    let later = std::thread::scope(|scope| {
        stepper.spawn_scoped(scope, || advanced(&gun, &periods * 30)).unwrap().join().unwrap()
    });
    assert_eq!(later.population(), periods * 5 + 36);
}
