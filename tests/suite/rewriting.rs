//! Orientations of matches, replacing, rewinding, padding and the main body.

use macrolife::{Pattern, Rect, Transform};

use crate::naive::{Automaton, collected};
use crate::{advanced, at_origin, beside, int, known};

/// A needle after each number of generations and each transform, 40 cells apart.
fn scattered(needle: &Pattern, phases: u64) -> Pattern {
    let mut all = Pattern::default();
    for phase in 0..phases {
        for (at, transform) in (0..).zip(Transform::ALL) {
            all = beside(&all, &advanced(needle, phase).transform(transform).unwrap(), (40 * at, 40 * phase as i64));
        }
    }
    all
}

#[test]
fn each_match_says_how_the_needle_lies() {
    let glider = known("glider");
    let field = scattered(&glider, 4);
    let matches = field.find_any(&glider, true, true, 100).unwrap();
    assert_eq!(matches.places.len(), 32);
    for ((place, orientation), phase) in matches.places.iter().zip(matches.orientations).zip(matches.phases) {
        let expected = advanced(&glider, phase).transform(orientation).unwrap();
        assert_eq!(at_origin(&field.crop(place).unwrap()), at_origin(&expected));
    }
}

#[test]
fn a_replacement_is_run_turned_and_moved_like_the_needle() {
    let (eater, ship) = (known("eater1"), known("lwss").translate((3, -2)).unwrap());
    let block = known("block").translate((-100, -100)).unwrap();
    let replaced = scattered(&eater, 1).union(&block).unwrap().replace(&eater, &ship, true, false).unwrap();
    assert_eq!(replaced, scattered(&ship, 1).union(&block).unwrap());

    let glider = known("glider");
    assert_eq!(advanced(&glider, 1).replace(&glider, &ship, false, true).unwrap(), advanced(&ship, 1));
    let stream = advanced(&known("gosper-glider-gun"), int("3e15"));
    assert!(stream.replace(&glider, &Pattern::default(), true, true).unwrap().population() < 60);
}

#[test]
fn a_rewound_salvo_comes_back_in_the_naive_simulator() {
    // The gliders fly at each other.
    let salvo = beside(&known("glider"), &known("glider").transform(Transform::Rotate180).unwrap(), (-6, -5));
    for pattern in [beside(&salvo, &known("pulsar"), (60, -80)), known("lwss"), known("schick-engine")] {
        for generations in [0, 1, 50] {
            let earlier = collected(pattern.rewind(generations).unwrap().cells());
            assert_eq!(Automaton::life().advance(&earlier, 0..generations), collected(pattern.cells()));
        }
    }
    assert_eq!(advanced(&salvo.rewind(int("1e30")).unwrap(), int("1e30")), salvo);
    assert_eq!(advanced(&known("lwss"), 100).rewind(30).unwrap().generation(), &int("70"));
}

#[test]
fn what_has_no_such_past_is_not_rewound() {
    let message = |pattern: Pattern, generations: i32| pattern.rewind(generations).unwrap_err().to_string();
    assert!(message(beside(&known("glider"), &known("block"), (20, 20)), 200).contains("collided"));
    assert!(message(known("acorn"), 1).contains("only spaceships"));
    assert!(message(known("glider"), -1).contains("negative"));
}

#[test]
fn padding_is_a_border_of_off_tiles() {
    let [blinker, on, off]: [Pattern; 3] = ["3o!", "2o!", "o!"].map(|text| text.parse().unwrap());
    let tiles = (-2..5).flat_map(|x| (-2..3).map(move |y| (10 * x, 10 * y)));
    let expected = Pattern::from_cells(tiles.chain([(1, 0), (11, 0), (21, 0)])).unwrap();
    assert_eq!(blinker.metafy_padded(&on, &off, Some((10, 10).into()), 2).unwrap(), expected);
    assert!(blinker.metafy_padded(&on, &off, None, -1).is_err());
}

#[test]
fn the_main_body_is_what_stays() {
    let [early, late] = ["6000", "1e20"].map(|generations| advanced(&known("acorn"), int(generations)));
    // What stays has a period of 2, and the gliders are far off by now.
    let body = early.crop(&Rect::new(-150, -150, 300, 300)).unwrap();
    assert_eq!(advanced(&body, 2), body);
    assert_eq!([early.main_body().unwrap(), late.main_body().unwrap()], [body.bounds(), body.bounds()]);
    assert_eq!(known("glider").main_body().unwrap(), known("glider").bounds());
}
