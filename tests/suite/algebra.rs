//! Pattern algebra against sets of cells.

use fastrand::Rng;
use macrolife::{Int, Limits, Options, Pattern, Point, Rect, Transform};

use crate::naive::{Automaton, Cells, collected, moved};
use crate::{advanced, int, known};

fn samples(seed: u64) -> impl Iterator<Item = (Automaton, Cells, Rng)> {
    let mut random = Rng::with_seed(seed);
    (0..24).map(move |round| {
        let (rule, radius) = (Automaton::totalistic(&[3], &[2, 3], "", [2, 2, 5, 256][round % 4]), random.i64(1..40));
        let cells = moved(&rule.soup(&mut random, radius), (random.i64(-99..99), random.i64(-99..99)));
        (rule, cells, random.fork())
    })
}

fn pattern(rule: &Automaton, cells: &Cells) -> Pattern {
    rule.pattern(cells, &Options::new())
}

#[test]
fn translation_and_symmetries_at_any_offset() {
    for (rule, cells, mut random) in samples(1) {
        let far: Point = ((Int::from(random.i64(-3..3)) << 100) + random.i64(-99..99), random.i64(-4..4) * 32).into();
        let there = pattern(&rule, &cells).translate(far.clone()).unwrap();
        for (at, transform) in Transform::ALL.into_iter().enumerate() {
            let turn = |x: Int, y: Int| -> Point {
                [
                    (x.clone(), y.clone()),
                    (-&y, x.clone()),
                    (-&x, -&y),
                    (y.clone(), -&x),
                    (-&x, y.clone()),
                    (x.clone(), -&y),
                    (y.clone(), x.clone()),
                    (-y, -x),
                ][at]
                    .clone()
                    .into()
            };
            let mut expected: Vec<_> =
                cells.iter().map(|(&(x, y), &state)| (turn(&far.x + x, &far.y + y), state)).collect();
            expected.sort_by_key(|(cell, _)| (cell.y.clone(), cell.x.clone()));
            assert!(there.transform(transform).unwrap().cells().eq(expected), "{transform:?}");
        }
    }
}

#[test]
fn set_operations_and_cropping() {
    for (rule, a, mut random) in samples(2) {
        let b = rule.soup(&mut random, 70);
        let (x, y) = (pattern(&rule, &a), pattern(&rule, &b));
        let keep = |test: fn(u8, u8) -> bool| -> Cells {
            let state = |cells: &Cells, cell| cells.get(cell).copied().unwrap_or(0);
            b.iter()
                .chain(&a)
                .filter(|(cell, _)| test(state(&a, cell), state(&b, cell)))
                .map(|(&cell, &state)| (cell, state))
                .collect()
        };
        let results = [&x | &y, &x & &y, &x - &y, &x ^ &y].map(|result| collected(result.unwrap().cells()));
        let differing = keep(|a, b| a != b);
        assert!(results == [keep(|_, _| true), keep(|a, b| a == b), keep(|a, b| a != 0 && a != b), differing.clone()]);
        let compared = x.compare(&y, usize::MAX).unwrap().cells.unwrap();
        assert_eq!([compared.count, compared.only_in_first], [differing.len(), results[2].len()].map(Int::from));
        assert!(
            collected(compared.listed.into_iter().map(|(cell, first, _)| (cell, first))).keys().eq(differing.keys())
        );
        assert_eq!(Pattern::from_cells_with(x.cells(), &Options::new().rule(x.rule().clone())).unwrap(), x);

        let (left, top, width, height) =
            (random.i64(-80..40), random.i64(-80..40), random.i64(0..130), random.i64(0..130));
        let inside: Cells = b
            .clone()
            .into_iter()
            .filter(|((x, y), _)| (left..left + width).contains(x) && (top..top + height).contains(y))
            .collect();
        let cropped = y.crop(&Rect::new(left, top, width, height)).unwrap();
        assert!(collected(cropped.cells()) == inside && cropped == pattern(&rule, &inside) && cropped != y);
    }
}

#[test]
fn finding_equals_a_search_of_every_place() {
    for (round, (rule, _, mut random)) in samples(3).enumerate() {
        let needle: Cells =
            rule.soup(&mut random, [1, 2, 16, 20][round / 6]).into_iter().chain([((0, 0), 1)]).collect();
        let mut cells: Cells =
            (0..9).flat_map(|_| moved(&needle, (random.i64(-150..150), random.i64(-150..150)))).collect();
        cells.extend((0..60).map(|_| ((random.i64(-150..150), random.i64(-150..150)), 1)));
        let bounds = pattern(&rule, &needle).bounds().unwrap();
        let halo: Vec<_> =
            needle.keys().flat_map(|&(x, y)| (0..9).map(move |at| (x + at % 3 - 1, y + at / 3 - 1))).collect();
        let places = cells
            .keys()
            .filter(|&&(dx, dy)| halo.iter().all(|&(x, y)| needle.get(&(x, y)) == cells.get(&(x + dx, y + dy))));
        let expected = Pattern::from_cells(places.map(|&(x, y)| (&bounds.left + x, &bounds.top + y))).unwrap();
        assert_eq!(pattern(&rule, &cells).find(&pattern(&rule, &needle)).unwrap(), expected, "round {round}");
    }
}

#[test]
fn gliders_are_found_in_any_orientation_and_phase() {
    let needles = known("glider").variants(true, true).unwrap();
    let count = |pattern: Pattern| {
        needles.iter().fold(Int::default(), |count, needle| count + pattern.find(needle).unwrap().population())
    };
    assert_eq!((needles.len(), count(advanced(&known("r-pentomino"), int("2^100")))), (16, 6.into()));
    assert_eq!(count(advanced(&known("gosper-glider-gun"), int("3e20"))), int("1e19"));
}

#[test]
fn metafy_lays_a_tile_for_each_cell() {
    for (rule, cells, mut random) in samples(4).take(8) {
        let life = Automaton::life();
        let (on, off, pitch) =
            (life.soup(&mut random, 3), life.soup(&mut random, 1), (random.i64(1..9), random.i64(1..9)));
        let span = |axis: fn(&(i64, i64)) -> i64| {
            cells.keys().map(axis).min().unwrap_or(0)..=cells.keys().map(axis).max().unwrap_or(-1)
        };
        let places = span(|cell| cell.0).flat_map(|x| span(|cell| cell.1).map(move |y| (x, y)));
        let expected: Cells = places
            .flat_map(|(x, y)| moved(if cells.contains_key(&(x, y)) { &on } else { &off }, (x * pitch.0, y * pitch.1)))
            .collect();
        let result =
            pattern(&rule, &cells).metafy(&pattern(&life, &on), &pattern(&life, &off), Some(pitch.into())).unwrap();
        assert!(collected(result.cells()) == expected);
    }
}

#[test]
fn a_soup_follows_its_seed_and_density() {
    let soup = |seed, density| Pattern::soup(&Rect::new(-5, 7, 300, 200), density, seed, &Options::new()).unwrap();
    assert!(soup(1, 0.3) == soup(1, 0.3) && soup(1, 0.3) != soup(2, 0.3));
    assert!((soup(1, 0.3).population() - 18_000).abs() < 600);
    assert_eq!(
        (soup(1, 1.0).population(), soup(1, 1.0).bounds(), soup(1, 0.0).bounds()),
        (60_000.into(), Some(Rect::new(-5, 7, 300, 200)), None)
    );
    // SplitMix64's published first outputs for the seed 0 start with e2, 6e, 06 and f8.
    assert_eq!(Pattern::soup(&Rect::new(0, 0, 4, 1), 0.5, 0, &Options::new()).unwrap(), "b2o!".parse().unwrap());
}

#[test]
#[allow(clippy::mutable_key_type, reason = "a pattern's cells never change")]
fn equal_patterns_are_one_key() {
    let mut keys = std::collections::HashSet::new();
    for (rule, cells, _) in samples(7) {
        let start = pattern(&rule, &cells);
        let there_and_back = start.translate((int("2^70") + 5, 3)).unwrap().translate((-int("2^70") - 5, -3)).unwrap();
        assert!(keys.insert(start));
        assert!(keys.contains(&there_and_back.with_rule("23/3/256".parse().unwrap()).unwrap()));
    }
}

#[test]
fn a_small_crop_needs_no_room_for_a_copy_of_the_rest() {
    let soup = Pattern::soup(&Rect::new(0, 0, 4096, 4096), 0.5, 1, &Options::new()).unwrap();
    let area = Rect::new(1000, 2000, 50, 70);
    let capped = soup.with_limits(Limits::new().memory(4 << 20));
    assert_eq!(capped.translate((0, 0)).unwrap_err().kind(), macrolife::ErrorKind::Memory);
    assert!(capped.crop(&area).unwrap().cells().eq(capped.cells_in(&area)));
}

#[test]
fn cells_that_mean_different_things_differ_and_do_not_combine() {
    let blinker = |header: &str, rule: &str| crate::read(&format!("{header}x = 3, y = 1, rule = {rule}\n3o!"));
    let (life, even, odd) = (blinker("", "Life"), blinker("", "B026/S1"), blinker("#CXRLE Gen=1\n", "B026/S1"));
    for (first, second, cause) in [
        (&life, &blinker("", "HighLife"), "different rules"),
        (&life, &blinker("#CXRLE Pos=0,0\n", "Life:T9,9"), "different rules"),
        (&even, &odd, "opposite backgrounds"),
    ] {
        assert!(first == second && !first.compare(second, 0).unwrap().is_same());
        for result in [first | second, second & first, first - second, first ^ second] {
            assert!(result.unwrap_err().to_string().contains(cause));
        }
    }
    assert!(even.compare(&odd, 0).unwrap().cells.is_none());
    assert!(even.compare(&blinker("#CXRLE Gen=8\n", "1/026"), 0).unwrap().is_same());
    assert_eq!((&Pattern::default() | &even).unwrap().rule(), even.rule());

    let tiled = life.metafy(&odd, &Pattern::default(), None).unwrap();
    assert_eq!(tiled.to_board(&Rect::new(-1, 0, 2, 1)).unwrap(), [[1, 0]]);
}

#[test]
fn a_cell_has_one_state_that_its_rule_has() {
    let options = Options::new().rule_name("/2/3");
    let message =
        |cells: &[((i32, i32), u8)]| Pattern::from_cells_with(cells.to_vec(), &options).unwrap_err().to_string();
    assert!(message(&[((0, 0), 1), ((0, 0), 2)]).contains("two states"));
    let alive_and_dead = Pattern::from_cells_with([((0, 0), 1), ((0, 0), 0)], &Options::new());
    assert!(alive_and_dead.unwrap_err().to_string().contains("two states"));
    assert!(message(&[((0, 0), 3)]).contains("state 3"));
}
