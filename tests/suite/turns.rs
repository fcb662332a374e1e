//! Rotations and reflections under rules whose neighbourhood is no square.

use fastrand::Rng;
use macrolife::{Int, Options, Pattern, Point, Rule, Transform};

use crate::naive::{Automaton, collected};
use crate::{advanced, beside, read, unhurried};

fn hexagonal() -> Automaton {
    Automaton::totalistic(&[2], &[3, 4], "H", 2)
}

#[test]
fn hexagons_turn_as_documented_at_any_offset() {
    let mut random = Rng::with_seed(1);
    let rule = Automaton::totalistic(&[2], &[3, 4], "H", 5);
    for far in [Int::from(0), Int::from(-77), (Int::from(1) << 100) + 5] {
        let soup = rule.pattern(&rule.soup(&mut random, 40), &Options::new()).translate((&far, -&far * 3)).unwrap();
        for (at, transform) in Transform::HEXAGONAL.into_iter().enumerate() {
            let turn = |Point { x, y }: Point| -> Point {
                let (difference, reverse) = (&x - &y, &y - &x);
                let (left, up) = (-&x, -&y);
                let images = [
                    (&x, &y),
                    (&difference, &x),
                    (&up, &difference),
                    (&left, &up),
                    (&reverse, &left),
                    (&y, &reverse),
                    (&reverse, &y),
                    (&difference, &up),
                    (&y, &x),
                    (&up, &left),
                    (&x, &difference),
                    (&left, &reverse),
                ];
                images[at].into()
            };
            let mut expected: Vec<_> = soup.cells().map(|(cell, state)| (turn(cell), state)).collect();
            expected.sort_by_key(|(cell, _)| (cell.y.clone(), cell.x.clone()));
            assert!(soup.transform(transform).unwrap().cells().eq(expected), "{transform}");
        }
    }
}

#[test]
fn turning_hexagons_commutes_with_the_naive_simulator() {
    let rule = hexagonal();
    let cells = rule.soup(&mut Rng::with_seed(2), 10);
    let [now, later] = [&cells, &rule.advance(&cells, 0..9)].map(|cells| rule.pattern(cells, &Options::new()));
    for transform in Transform::HEXAGONAL {
        let [now, later] = [&now, &later].map(|pattern| collected(pattern.transform(transform).unwrap().cells()));
        assert_eq!(rule.advance(&now, 0..9), later, "{transform}");
    }
}

#[test]
fn every_turn_that_is_allowed_commutes_with_running() {
    for (rule, turns) in [
        ("B2o/S2m34H", 12),
        ("B2/S34HHistory", 12),
        ("B2/S34HSuper", 12),
        ("R2,C2,S4-7,B5-6,NH", 12),
        ("R3,C2,S2-4,B3,N3", 6),
        ("R1,C2,S3-5,B4,NL", 2),
        ("R1,C2,S3-5,B4,NL:T20,20", 1),
        ("B2/S34H:T20,16", 4),
        ("B13/S012V", 8),
        ("W22", 2),
    ] {
        let options = Options::new().rule_name(rule);
        let soup = Pattern::soup(&macrolife::Rect::new(-7, -7, 14, 14), 0.4, 1, &options).unwrap();
        assert_eq!(soup.rule().transforms().len(), turns, "{rule}");
        for transform in soup.rule().transforms() {
            let turned_first = advanced(&soup.transform(transform).unwrap(), 4);
            assert_eq!(turned_first, advanced(&soup, 4).transform(transform).unwrap(), "{rule} {transform}");
        }
    }
}

#[test]
fn a_turn_that_the_neighbourhood_lacks_is_refused() {
    for (rule, transform) in
        [("B2/S34H", Transform::Rotate90), ("Life", Transform::Rotate60), ("W30", Transform::FlipY)]
    {
        let pattern = read("3o!").with_rule(rule.parse().unwrap()).unwrap();
        let message = pattern.transform(transform).unwrap_err().to_string();
        assert!(message.contains("neighbourhood") && message.contains(&format!("no {transform}")), "{message}");
    }
    let table = "@RULE Hex\n@TABLE\nn_states:3\nneighborhood:hexagonal\nsymmetries:rotate6\n0,1,2,0,0,0,0,1";
    let options = Options::new().rule_file("Hex.rule", table.as_bytes()).unwrap();
    assert_eq!(Rule::parse_with("Hex", &options).unwrap().transforms(), Transform::HEXAGONAL);
}

#[test]
fn hexagonal_objects_are_found_and_measured_among_hexagons() {
    let needle = read("x = 0, y = 0, rule = B2/S34H\n4o$o!");
    let mut field = Pattern::default();
    for (at, transform) in (0..).zip(Transform::HEXAGONAL) {
        field = beside(&field, &needle.transform(transform).unwrap(), (20 * at, 0));
    }
    assert_eq!(field.find_any(&needle, true, false, 0).unwrap().count, 12);
    // A cell to the north-east does not touch, and one to the north-west does.
    let dots = |cells: &str| read(&format!("x = 0, y = 0, rule = B2/S34H\n{cells}")).find(&read("o!")).unwrap();
    assert_eq!([dots("bo$o!").population(), dots("o$bo!").population()], [2, 0]);

    // Two cells in a row become two that are no neighbours, and so back. Left and right change places only on squares.
    let figures = unhurried(&read("x = 0, y = 0, rule = B2/S34H\n2o!")).identify().unwrap().figures.unwrap();
    assert_eq!((figures.modulus, figures.symmetry.to_string()), (2.into(), "C2_2".into()));
}
