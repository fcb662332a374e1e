//! Verdicts, censuses and series beyond the known objects.

use std::time::{Duration, Instant};

use macrolife::{
    Algorithm, Census, ErrorKind, Int, Kind, Limits, Options, Pattern, Rect, Spacing, Transform, Universe,
};

use crate::naive::{Automaton, collected};
use crate::{advanced, beside, int, known, unhurried};

fn names(census: &Census) -> Vec<(&str, Int)> {
    let mut names: Vec<_> = census.objects.iter().map(|object| (object.name.unwrap(), object.count.clone())).collect();
    names.sort();
    names
}

#[test]
fn the_r_pentominos_census() {
    let expected = [("beehive", 4), ("blinker", 4), ("block", 8), ("boat", 1), ("glider", 6), ("loaf", 1), ("ship", 1)]
        .map(|(name, count)| (name, count.into()));
    assert_eq!(names(&known("r-pentomino").census().unwrap()), expected);
    assert_eq!(names(&advanced(&known("r-pentomino"), int("1e30")).census_now().unwrap()), expected);
}

#[test]
fn a_census_counts_on_the_tree() {
    let boats = Pattern::open("tests/data/cases/mc-population-over-64-bits.mc").unwrap();
    assert_eq!(names(&boats.census().unwrap()), [("boat", int("4^37"))]);
    let [early, late] = ["3000", "3e12"]
        .map(|generations| advanced(&known("gosper-glider-gun"), int(generations)).census_now().unwrap());
    assert!((&late.objects[0].count - int("1e11")).abs() <= 3 && (&early.objects[0].count - 100).abs() <= 3);
    assert!(late.unidentified_cells > 0 && late.unidentified_cells < 60);
    assert_eq!(known("gosper-glider-gun").census().unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn neighbours_that_do_not_need_each_other_come_apart() {
    assert_eq!(names(&"2ob2o$2ob2o!".parse::<Pattern>().unwrap().census().unwrap()), [("block", 2.into())]);
}

#[test]
fn a_distant_collision_is_not_taken_for_the_end() {
    let start = beside(&known("block"), &known("glider"), (2000, 2000));
    let verdict = unhurried(&start).identify().unwrap();
    // The naive simulator finds the last generation at which the ash is not yet of period 2.
    let history: Vec<_> =
        std::iter::successors(Some(collected(start.cells())), |cells| Some(Automaton::life().step(cells, 0)))
            .take(8400)
            .collect();
    let lifespan = (0..8398).rfind(|&at| history[at] != history[at + 2]).unwrap() + 1;
    assert!(lifespan < 8300);
    assert_eq!(
        (verdict.lifespan, verdict.final_population),
        (Some(lifespan.into()), Some(history[lifespan].len().into()))
    );

    let briefly = Limits::new().deadline(Instant::now() + Duration::from_millis(300));
    let verdict =
        beside(&known("block"), &known("glider"), (1 << 35, 1 << 35)).with_limits(briefly).identify().unwrap();
    assert_eq!((verdict.kind, verdict.searched.is_some()), (Kind::Undecided, true));
}

#[test]
fn a_gun_whose_gliders_will_hit_something_is_not_called_a_gun() {
    let briefly = Limits::new().deadline(Instant::now() + Duration::from_millis(500));
    let doomed = beside(&known("gosper-glider-gun"), &known("block"), (100_000_014, 100_000_000));
    assert_eq!(doomed.with_limits(briefly).identify().unwrap().kind, Kind::Undecided);
    let twin =
        beside(&known("gosper-glider-gun"), &known("new-gun").transform(Transform::Rotate180).unwrap(), (-300, 0));
    let verdict = unhurried(&twin).identify().unwrap();
    assert_eq!((verdict.period, verdict.emits[0].count.clone()), (Some(690.into()), (23 + 15).into()));
}

#[test]
fn long_periods() {
    let parts = ["cribbage", "204p41", "twin-bees-shuttle", "pentadecathlon"];
    let together =
        (0..).zip(parts).fold(Pattern::default(), |all, (at, name)| beside(&all, &known(name), (at << 45, 0)));
    let period = 19 * 41 * 46 * 15;
    let patient = unhurried(&together);
    assert_eq!(patient.identify().unwrap().period, Some(period.into()));
    assert_eq!(together.check_period(int("1e6") * period).unwrap().unwrap().period, Some(period.into()));
    assert_eq!(known("pulsar").check_period(int("21e25")).unwrap().unwrap().period, Some(3.into()));
    assert!(together.check_period(period + 1).unwrap().is_none());
}

#[test]
fn speeds_and_other_rules() {
    let speeds = ["glider", "lwss", "sir-robin", "weekender"]
        .map(|name| unhurried(&known(name)).identify().unwrap().speed().unwrap());
    assert_eq!(speeds, ["c/4 diagonal", "c/2 orthogonal", "(2,1)c/6 oblique", "2c/7 orthogonal"]);
    let brain: Pattern = "x = 2, y = 2, rule = /2/3\n2A$2B!".parse().unwrap();
    assert_eq!(unhurried(&brain).identify().unwrap().speed().unwrap(), "c orthogonal");
    let lapping = known("glider").with_rule("B3/S23:T20,30".parse().unwrap()).unwrap();
    assert_eq!(unhurried(&lapping).identify().unwrap().period, Some((4 * 60).into()));
    assert_eq!(Pattern::default().identify().unwrap().kind, Kind::Empty);
}

#[test]
fn settled_soups_are_explained_cell_for_cell() {
    for seed in 0..60 {
        let soup = Pattern::soup(&Rect::new(0, 0, 16, 16), 0.5, seed, &Options::new()).unwrap();
        let census = soup.census().unwrap();
        let much_later = advanced(&soup, &census.generation + int("1e12")).census_now().unwrap();
        let codes = |census: &Census| codes_and_counts(&census.objects);
        assert_eq!((codes(&census), 0.into()), (codes(&much_later), much_later.unidentified_cells), "seed {seed}");
    }
}

#[test]
fn a_series_follows_the_naive_simulator() {
    let mut life = Universe::new(known("r-pentomino")).unwrap();
    let samples: Vec<_> = life.series(21, Spacing::Log).unwrap().map(Result::unwrap).collect();
    let generations: Vec<u64> = samples.iter().map(|sample| (&sample.generation).try_into().unwrap()).collect();
    assert_eq!(generations, [0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 21]);
    for (sample, generation) in samples.iter().zip(generations) {
        assert_eq!(
            sample.population,
            Automaton::life().advance(&collected(known("r-pentomino").cells()), 0..generation).len()
        );
    }
}

#[test]
fn a_soup_is_counted_and_identified_under_a_modest_cap() {
    let soup = Pattern::soup(&Rect::new(0, 0, 200, 200), 0.5, 1, &Options::new().memory(32 << 20)).unwrap();
    let census = soup.census().unwrap();
    let verdict = unhurried(&soup).identify().unwrap();
    // Golly gives 2,156 cells at generation 5,074.
    assert_eq!((verdict.lifespan, verdict.final_population), (Some(5074.into()), Some(2156.into())));
    let uncapped = soup.with_limits(Limits::new()).census().unwrap();
    assert_eq!(
        (census.generation, codes_and_counts(&census.objects)),
        (5074.into(), codes_and_counts(&uncapped.objects))
    );
}

fn codes_and_counts(objects: &[macrolife::ObjectCount]) -> Vec<(Option<String>, Int)> {
    objects.iter().map(|object| (object.apgcode.clone(), object.count.clone())).collect()
}

#[test]
fn a_limit_never_turns_a_true_period_into_a_false_one() {
    for (name, period) in [("gosper-glider-gun", 30), ("glider", 4), ("pulsar", 3), ("simkin-glider-gun", 120)] {
        for algorithm in [Algorithm::Auto, Algorithm::Hashlife, Algorithm::Dense] {
            let mut refusals = 0;
            for kibibytes in [1, 4, 8, 16, 32, 64, 100, 200, 400, 4000] {
                let limits = Limits::new().algorithm(algorithm).memory(kibibytes << 10);
                match known(name).with_limits(limits).check_period(period) {
                    Ok(verdict) => assert_eq!(verdict.unwrap().period, Some(period.into()), "{name}"),
                    Err(error) => {
                        assert_eq!(error.kind(), ErrorKind::Memory, "{name}: {error}");
                        assert!(error.to_string().contains(&format!(" {kibibytes} KiB")), "{name}: {error}");
                        refusals += 1;
                    }
                }
            }
            assert!(refusals < 10 && (refusals > 0 || algorithm != Algorithm::Dense), "{name} {algorithm:?}");
        }
        let late = known(name).with_limits(Limits::new().deadline(Instant::now()));
        assert_eq!(late.check_period(period).unwrap_err().kind(), ErrorKind::Deadline);
    }
}

#[test]
fn a_period_that_cannot_be_decided_is_an_error() {
    let doomed = beside(&known("gosper-glider-gun"), &known("block"), (100_000_014, 100_000_000));
    let error = doomed.check_period(30).unwrap_err();
    assert!(error.kind() == ErrorKind::Deadline && error.to_string().contains("limit on work"), "{error}");
    assert!(known("gosper-glider-gun").check_period(31).unwrap().is_none());
    assert!(known("r-pentomino").check_period(2).unwrap().is_none());
}

/// The codes are lifelib's.
#[test]
fn apgcodes_take_hexagonal_symmetries_and_even_phases() {
    for (rule, cells, code) in [
        ("B2/S34H", "2o2$bobo!", "xp2_145"),
        ("B2/S34H", "o$bo!", "xp2_3"),
        ("B2/S34H", "ob2o$2b2obo!", "xp4_md"),
        ("B245/S3H", "3bo$2bo$o2$bo!", "xp2_11xc"),
        ("B245/S3H", "o$2bo3$2bo$2bo!", "xp2_80j"),
        ("B01245/S0125", "obo$bo$bo$obo!", "xp4_969"),
        ("B01367/S012", "2bo$obo$bo!", "xq4_152"),
    ] {
        let pattern: Pattern = format!("x = 0, y = 0, rule = {rule}\n{cells}").parse().unwrap();
        for generations in [0, 1] {
            let verdict = crate::unhurried(&crate::advanced(&pattern, generations)).identify().unwrap();
            assert_eq!(verdict.apgcode.as_deref(), Some(code), "{rule} {cells}");
        }
    }
}
