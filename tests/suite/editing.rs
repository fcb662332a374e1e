//! Pasting into a universe, and taking it back to a pattern, against the naive simulator.

use fastrand::Rng;
use macrolife::{Algorithm, Options, Rect, Universe};

use crate::naive::{Automaton, collected};
use crate::{int, named, read};

#[test]
fn a_run_goes_on_from_pasted_cells_and_from_a_restart() {
    let mut random = Rng::with_seed(31);
    for algorithm in [Algorithm::Auto, Algorithm::Hashlife, Algorithm::Dense] {
        let options = Options::new().algorithm(algorithm);
        for rule in [Automaton::life(), Automaton::totalistic(&[2], &[3, 4, 5], "", 4)] {
            let (first, patch) = (rule.soup(&mut random, 40), rule.soup(&mut random, 40));
            let start = rule.pattern(&first, &options);
            let mut life = Universe::new(start.clone()).unwrap();
            life.advance(20).unwrap();
            life.paste(&Rect::new(-70, -9, 75, 30), &rule.pattern(&patch, &options)).unwrap();
            life.advance(20).unwrap();

            let is_inside = |&(x, y): &(i64, i64)| (-70..5).contains(&x) && (-9..21).contains(&y);
            let mut expected = rule.advance(&first, 0..20);
            expected.retain(|cell, _| !is_inside(cell));
            expected.extend(patch.into_iter().filter(|(cell, _)| is_inside(cell)));
            assert_eq!(collected(life.cells()), rule.advance(&expected, 20..40));

            life.restart(&start).unwrap();
            life.advance(33).unwrap();
            assert_eq!((life.generation(), collected(life.cells())), (&33.into(), rule.advance(&first, 0..33)));
        }
    }
}

#[test]
fn a_vast_area_is_cleared_at_once_from_tiles_too() {
    let soup = Automaton::life().soup(&mut Rng::with_seed(1), 50);
    let mut life =
        Universe::new(Automaton::life().pattern(&soup, &Options::new().algorithm(Algorithm::Dense))).unwrap();
    life.advance(1).unwrap();
    life.paste(&Rect::new(0, int("-2^39"), int("2^40"), int("2^40")), &Default::default()).unwrap();
    let mut expected = Automaton::life().step(&soup, 0);
    expected.retain(|&(x, _), _| x < 0);
    assert_eq!(collected(life.cells()), expected);
}

#[test]
fn cells_that_would_mean_something_else_are_not_pasted() {
    let area = Rect::new(0, 0, 9, 9);
    let refusal = |rule: &str, generations: u8, cells: &str| {
        let mut life = Universe::new(read(&format!("x = 1, y = 1, rule = {rule}\no!"))).unwrap();
        life.advance(generations).unwrap();
        let before = life.to_pattern().unwrap();
        let error = life.paste(&area, &read(cells)).unwrap_err();
        assert_eq!(life.to_pattern().unwrap(), before);
        error.to_string()
    };
    assert!(refusal("B36/S23", 0, "o!").contains("under B3/S23 cannot be pasted under B36/S23"));
    assert!(refusal("B3/S23:T4,4", 0, "9o!").contains("outside the 4 by 4 grid"));
    assert!(refusal("B03/S23", 1, "x = 1, y = 1, rule = B03/S23\no!").contains("opposite background"));
}

#[test]
fn a_restart_takes_the_rule_and_the_name() {
    let mut life = Universe::new(named("glider")).unwrap();
    life.restart(&named("block")).unwrap();
    assert_eq!(life.name(), Some("block"));
    life.restart(&read("x = 2, y = 1, rule = B2/S\n2o!")).unwrap();
    life.advance(1).unwrap();
    assert_eq!((life.rule().to_string(), life.population()), ("B2/S".into(), 4.into()));
}
