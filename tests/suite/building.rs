//! The small operations that scripts build patterns with.

use macrolife::{Fate, Format, Int, Kind, Pattern, Point, Rect, Rule, Spacing, Transform, Universe};

use crate::{advanced, beside, int, known, named, read, saved, unhurried};

#[test]
fn a_canonical_form_is_shared_by_all_places_orientations_and_phases() {
    let ship = named("LWSS");
    for (phase, transform) in (0..8).zip(Transform::ALL) {
        let turned = ship.transform(transform).unwrap().translate((int("1e30"), -7)).unwrap();
        assert_eq!(turned.canonical(false).unwrap(), ship.canonical(false).unwrap());
        assert_eq!(advanced(&turned, phase).canonical(true).unwrap(), ship.canonical(true).unwrap());
    }
    assert_eq!(read("o$o$o!").canonical(false).unwrap(), read("3o!"));
    assert_ne!(advanced(&ship, 1).canonical(false).unwrap(), ship.canonical(false).unwrap());
    assert!(named("acorn").canonical(true).unwrap_err().to_string().contains("does not repeat"));
}

#[test]
fn states_are_selected_and_count_in_subsets() {
    let brain = |cells: &str| read(&format!("x = 0, y = 0, rule = /2/3\n{cells}"));
    let whole = brain("AB$BA!");
    assert_eq!(whole.only_state(2).unwrap(), brain(".B$B!"));
    assert!(brain("A$B!").is_subset(&whole).unwrap() && !brain("A$A!").is_subset(&whole).unwrap());
    assert!(whole.only_state(3).is_err() && whole.only_state(0).is_err());
}

#[test]
fn names_and_comments_are_set_stay_text_and_are_not_inherited() {
    let labelled =
        known("glider").with_name("mine\n#R B1/S1").with_comments(["one\nx = 1, y = 1, rule = B2/S", "@RULE Other"]);
    for format in [Format::Rle, Format::Macrocell] {
        let again = read(&saved(&labelled, format));
        assert!(again == labelled && *again.rule() == Rule::default(), "{format}");
        assert_eq!(again.name(), Some("mine\u{fffd}#R B1/S1"));
        assert_eq!(again.comments().skip(1).collect::<Vec<_>>(), ["one", "x = 1, y = 1, rule = B2/S", "@RULE Other"]);
    }
    assert!(labelled.with_comments(labelled.comments()).comments().eq(labelled.comments()));
    assert_eq!(beside(&labelled, &known("block"), (9, 9)).name(), None);
    assert_eq!(labelled.with_name("").name(), None);
}

#[test]
fn a_universe_answers_as_its_pattern_does() {
    let mut life = Universe::open("Gosper glider gun").unwrap();
    life.advance(300).unwrap();
    let block = life.crop(&Rect::new(0, 4, 2, 2)).unwrap();
    assert_eq!((block.at_origin().unwrap(), block.generation()), (read("2o$2o!"), &300.into()));
    assert_eq!(life.find_any(&named("glider"), true, true, 0).unwrap().count, 10);

    let mut clock = Universe::new(read("x = 0, y = 0, rule = /2/3\n2B$2A!")).unwrap();
    let samples = clock.series_with(3, Spacing::Every(1.into()), Some(Rect::new(0, 2, 2, 1)), true).unwrap();
    let states: Vec<_> = samples.map(|sample| Vec::from_iter(sample.unwrap().states.unwrap())).collect();
    assert_eq!(states, [vec![], vec![(1, 2.into())], vec![(2, 2.into())], vec![]]);
}

#[test]
fn open_and_parse_take_what_the_command_takes() {
    assert_eq!(named("3o!"), read("3o!"));
    assert_eq!(named("xs4_33"), read("2o$2o!"));
    // One name is also a row of cells, which it has always been read as.
    let others: Vec<_> = Pattern::names().filter(|name| name.parse().ok() != Some(named(name))).collect();
    assert_eq!(others, ["101"]);
    assert!("patterns/glider.rle".parse::<Pattern>().is_err());
    for name in ["Snark", "buckaroo", "Fx77"] {
        assert!(named(name).name().is_some_and(|known| known.eq_ignore_ascii_case(name)));
    }
}

#[test]
fn a_float_is_a_count_only_if_it_is_exact() {
    for (float, text) in
        [(1e6, "1000000"), (-2.5e30, "-25e29"), (9_007_199_254_740_991.0, "9007199254740991"), (0.0, "0")]
    {
        assert_eq!(Int::try_from(float).unwrap(), int(text));
    }
    for float in [0.5, f64::NAN, f64::INFINITY, 2f64.powi(70)] {
        assert!(Int::try_from(float).is_err(), "{float}");
    }
}

/// The images of the cell (1, 2), and the rules, are lifelib's.
#[test]
fn other_programs_names_for_turns_and_rules() {
    let cell = Pattern::from_cells([(1, 2)]).unwrap();
    let turns = [("rcw", (-2, 1)), ("rot270", (-2, 1)), ("rccw", (2, -1)), ("rot90", (2, -1)), ("flip", (-1, -2))];
    for (name, image) in
        turns.into_iter().chain([("rot180", (-1, -2)), ("swap_xy", (2, 1)), ("swap_xy_flip", (-2, -1))])
    {
        assert_eq!(cell.transform(name.parse().unwrap()).unwrap(), Pattern::from_cells([image]).unwrap(), "{name}");
    }
    for (catagolue, golly) in [
        ("r5b34t45s34t58", "R5,C0,M1,S34..58,B34..45,NM"),
        ("G4R2B7T8S6T10", "R2,C4,M1,S6..10,B7..8,NM"),
        ("r2b000020s000170z", "R2,C2,S0,5-7,9,B6"),
    ] {
        assert_eq!(catagolue.parse::<Rule>().unwrap().to_string(), golly);
    }
    // The populations are lifelib's, after 1, 2, 3 and 10 generations.
    let soup = "bboboooobboboobo$obbobbbbobobboob$obboobobbobooboo$oobobooboobobboo$oboboobbbbbboooo$obobboboobooooob$\
                oobbbbbobbbbobob$obboobbboboooooo$bboooobobobobbbo$bbboobobbooobobb$bobbooboobbbbobb$\
                obobbobobooobooo$bbboboobobooobbb$bbbbboooooobobob$bobobobbobobbboo$oboobbobbbobbbbo!";
    for (rule, populations) in [("r5b34t45s33t57", [127, 153, 188, 240]), ("r2b000020s000170z", [43, 18, 21, 2])] {
        let soup = read(&format!("x = 16, y = 16, rule = {rule}\n{soup}"));
        for (generations, population) in [1, 2, 3, 10].into_iter().zip(populations) {
            assert_eq!(advanced(&soup, generations).population(), population, "{rule}");
        }
    }
}

#[test]
fn what_settles_into_a_cycle_has_its_period() {
    let verdict = |pattern: &Pattern| unhurried(pattern).identify().unwrap();
    let clock = verdict(&known("wireworld-clock"));
    assert_eq!((clock.kind, clock.period), (Kind::Methuselah, Some(12.into())));
    let lights = verdict(&read("3o$bo!"));
    assert_eq!((lights.fate, lights.period), (Some(Fate::Oscillator), Some(2.into())));
    let ship = verdict(&beside(&read("bo$2bo$3o!"), &read("o!"), (-9, 0)));
    assert_eq!((ship.speed().as_deref(), ship.displacement), (Some("c/4 diagonal"), Some(Point::from((1, 1)))));
}

#[test]
fn ash_that_has_a_past_has_no_lifespan() {
    let ash = unhurried(&advanced(&named("R-pentomino"), 5000)).identify().unwrap();
    assert_eq!((ash.lifespan, ash.settled_by, ash.fate), (None, Some(5000.into()), Some(Fate::Scatters)));
    assert_eq!(unhurried(&advanced(&named("R-pentomino"), 1000)).identify().unwrap().lifespan, Some(1103.into()));
}

#[test]
fn emitters_are_known_at_any_age() {
    for (name, age, kind, period) in [
        ("Gosper glider gun", "1e6", Kind::Gun, 30),
        ("Simkin glider gun", "1000000007", Kind::Gun, 120),
        ("space rake", "1e9", Kind::Rake, 20),
        ("puffer 1", "1e7", Kind::Puffer, 128),
        ("block-laying switch engine", "1e8", Kind::Puffer, 288),
    ] {
        let old = unhurried(&advanced(&named(name), int(age)));
        let verdict = old.identify().unwrap();
        assert_eq!((verdict.kind, verdict.period, verdict.name), (kind, Some(period.into()), Some(name)));
    }
    // Its stream will hit the block, so it is no gun until long after.
    let doomed = beside(&advanced(&named("Gosper glider gun"), 300_000), &named("block"), (90_000, 89_986));
    let hurried = doomed
        .with_limits(macrolife::Limits::new().deadline(std::time::Instant::now() + std::time::Duration::from_secs(2)));
    assert_eq!(hurried.identify().unwrap().kind, Kind::Undecided);
}
