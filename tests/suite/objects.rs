//! The objects in `patterns/` against their published figures.

use macrolife::{Fate, Int, Kind, Pattern, Transform, Universe};

use crate::{advanced, at_origin, beside, int, known, named, table, unhurried};

fn objects() -> impl Iterator<Item = (std::collections::HashMap<String, String>, Pattern)> {
    table("known_objects.tsv").into_iter().map(|row| {
        let pattern = Pattern::open(format!("patterns/{}", row["file"])).unwrap();
        assert_eq!((pattern.population(), pattern.name()), (int(&row["population"]), Some(row["name"].as_str())));
        (row, pattern)
    })
}

#[test]
fn periodic_objects_return_at_their_period_and_no_sooner() {
    for (row, pattern) in objects().filter(|(row, _)| !row["apgcode"].is_empty()) {
        let (period, mut life) = (int(&row["period"]), Universe::new(pattern.clone()).unwrap());
        while life.generation() + 1 < period {
            life.advance(1).unwrap();
            assert_ne!(at_origin(&life.to_pattern().unwrap()), pattern, "{}", row["name"]);
        }
        for laps in [int("1"), int("1e18")] {
            let expected = pattern.translate((int(&row["dx"]) * &laps, int(&row["dy"]) * &laps)).unwrap();
            assert_eq!(advanced(&pattern, &period * laps), expected, "{}", row["name"]);
        }
    }
}

#[test]
fn guns_and_methuselahs_hit_their_figures() {
    for (row, pattern) in objects() {
        if row["kind"] == "methuselah" {
            assert_eq!(
                advanced(&pattern, int(&row["lifespan"])).population(),
                int(&row["final_population"]),
                "{}",
                row["name"]
            );
        } else if row["kind"] == "gun" {
            let [early, late] = ["10", "1e18"].map(|laps| advanced(&pattern, int(&row["period"]) * int(laps)));
            assert_eq!(late.population() - early.population(), (int("1e18") - 10) * 5, "{}", row["name"]);
            assert!((&early - &late).unwrap().is_empty());
        }
    }
}

#[test]
fn every_object_is_identified_in_every_orientation() {
    for ((row, pattern), transform) in
        objects().flat_map(|object| Transform::ALL.map(|transform| (object.clone(), transform)))
    {
        let verdict = unhurried(&pattern.transform(transform).unwrap()).identify().unwrap();
        let figure = |column: &str| Some(&row[column]).filter(|text| !text.is_empty()).map(|text| int(text));
        let context = format!("{} {transform:?}: {verdict:?}", row["name"]);
        assert_eq!(verdict.kind.to_string(), row["kind"], "{context}");
        assert_eq!(
            [&verdict.period, &verdict.lifespan, &verdict.final_population],
            ["period", "lifespan", "final_population"].map(figure).each_ref(),
            "{context}"
        );
        if verdict.kind == Kind::Gun {
            assert_eq!(
                verdict.emits.iter().map(|ships| (ships.name, ships.count.clone())).collect::<Vec<_>>(),
                [(Some("glider"), 1.into())]
            );
        } else if verdict.kind != Kind::Methuselah {
            let by = Pattern::from_cells([(int(&row["dx"]), int(&row["dy"]))]).unwrap().transform(transform).unwrap();
            assert_eq!(verdict.displacement, by.cells().next().map(|cell| cell.0), "{context}");
            assert_eq!((verdict.apgcode.as_ref(), verdict.name), (Some(&row["apgcode"]), Some(row["name"].as_str())));
        }
    }
}

#[test]
fn a_census_keeps_each_object_whole_in_any_phase() {
    for ((row, pattern), phase) in objects()
        .filter(|(row, _)| !row["apgcode"].is_empty())
        .flat_map(|object| [0, 1, 7].map(|phase| (object.clone(), phase)))
    {
        let pattern = advanced(&pattern, phase);
        for census in [pattern.census().unwrap(), pattern.census_now().unwrap()] {
            let found: Vec<_> =
                census.objects.iter().map(|object| (object.apgcode.clone().unwrap(), object.count.clone())).collect();
            assert_eq!(
                (found, census.unidentified_cells),
                (vec![(row["apgcode"].clone(), 1.into())], 0.into()),
                "{} in phase {phase}",
                row["name"]
            );
        }
    }
}

/// The figures are LifeWiki's.
#[test]
fn periodic_objects_have_their_published_figures() {
    for (name, populations, heat, volatility, modulus, size, symmetry) in [
        ("block", [4, 4], "0.00", Some("0.00"), 1, (2, 2), "D8_4"),
        ("blinker", [3, 3], "4.00", Some("0.80"), 1, (3, 3), "D4_+1"),
        ("beacon", [6, 8], "2.00", Some("0.25"), 2, (4, 4), "D4_x4"),
        ("pulsar", [48, 72], "42.67", Some("0.73"), 3, (15, 15), "D8_1"),
        ("pentadecathlon", [12, 40], "22.40", Some("1.00"), 15, (16, 9), "D4_+2"),
        ("glider", [5, 5], "4.00", None, 2, (3, 3), "C1"),
        ("lwss", [9, 12], "11.00", None, 2, (5, 4), "C1"),
    ] {
        for phase in [0, 1] {
            let figures = unhurried(&advanced(&known(name), phase)).identify().unwrap().figures.unwrap();
            let rounded = |ratio: f64| format!("{ratio:.2}");
            assert_eq!([figures.min_population, figures.max_population], populations.map(Int::from), "{name}");
            assert_eq!(
                (&*rounded(figures.heat), figures.volatility.map(rounded).as_deref()),
                (heat, volatility),
                "{name}"
            );
            assert_eq!((figures.modulus, figures.size), (modulus.into(), size.into()), "{name}");
            assert_eq!(figures.symmetry.to_string(), symmetry, "{name}");
        }
    }
}

#[test]
fn a_methuselah_has_a_fate() {
    for (name, fate) in [
        ("diehard", Fate::DiesOut),
        ("pre-block", Fate::StillLife),
        ("T-tetromino", Fate::Oscillator),
        ("R-pentomino", Fate::Scatters),
    ] {
        let verdict = unhurried(&named(name)).identify().unwrap();
        assert_eq!((verdict.kind, verdict.fate), (Kind::Methuselah, Some(fate)), "{name}");
    }
    let with_spark = beside(&known("glider"), &"o!".parse().unwrap(), (20, 20));
    assert_eq!(unhurried(&with_spark).identify().unwrap().fate, Some(Fate::Spaceship));
}

#[test]
fn a_ship_of_a_long_period_is_counted_however_far_and_numerous_the_rest_is() {
    let ship = crate::named("3-engine Cordership");
    let block = crate::named("block").translate((1000, 0)).unwrap();
    let field = Pattern::soup(&macrolife::Rect::new(1000, 1000, 120, 120), 1.0, 0, &Default::default()).unwrap();
    let field = field.metafy(&block, &Pattern::default(), Some((6, 6).into())).unwrap();
    for (rest, blocks) in [(block, 1), (field, 120 * 120)] {
        let census = crate::advanced(&ship.union(&rest).unwrap(), crate::int("1e17")).census_now().unwrap();
        let counts: Vec<_> = census
            .objects
            .iter()
            .map(|object| (object.apgcode.as_ref().unwrap()[..4].to_owned(), object.count.clone()))
            .collect();
        assert!(
            counts.contains(&("xs4_".into(), blocks.into())) && counts.contains(&("xq96".into(), 1.into())),
            "{counts:?}"
        );
        assert_eq!((counts.len(), census.unidentified_cells), (2, 0.into()));
    }
}
