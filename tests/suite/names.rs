//! Patterns by name, and names by pattern.

use macrolife::{Options, Pattern, Transform};

use crate::{advanced, at_origin, known, named, table, unhurried};

#[test]
fn a_name_opens_however_it_is_typed() {
    for typed in ["Gosper glider gun", "GOSPER GLIDER GUN", "gosper-glider-gun", "gosper_gun", " gosperglidergun "] {
        assert_eq!(named(typed), known("gosper-glider-gun"), "{typed}");
    }
    assert_eq!(named("kok\u{2019}s galaxy"), known("koks-galaxy"));
    for row in table("known_objects.tsv") {
        assert_eq!(named(&row["name"]), at_origin(&Pattern::open(format!("patterns/{}", row["file"])).unwrap()));
    }
    let options = Options::new().rule_name("HighLife");
    assert_eq!(Pattern::open_with("glider", &options).unwrap().rule().to_string(), "B36/S23");
}

#[test]
fn a_near_miss_gets_suggestions() {
    let message = |typed| Pattern::open(typed).unwrap_err().to_string();
    assert!(message("pulsr").contains("did you mean the pattern named `pulsar`"));
    assert!(message("simkin").contains("`Simkin gun`"));
    assert!(!message("zzzzzz.rle").contains("did you mean"));
}

/// The table's apgcodes are made by a script, and must stay those that are computed today.
#[test]
fn what_is_periodic_is_recognised_in_another_phase_and_orientation() {
    let mut recognised = 0;
    for name in Pattern::names().filter(|name| !name.contains("gun")) {
        let pattern = named(name);
        let is_periodic = [120, 7 * 9 * 11 * 16].iter().any(|&period| {
            let later = advanced(&pattern, period);
            !later.is_empty() && at_origin(&later) == at_origin(&pattern)
        });
        if is_periodic {
            let verdict = unhurried(&advanced(&pattern, 1).transform(Transform::Rotate90).unwrap()).identify().unwrap();
            let usual = unhurried(&named(verdict.name.expect(name))).identify().unwrap();
            assert_eq!(usual.apgcode, verdict.apgcode, "{name}");
            recognised += 1;
        }
    }
    assert!(recognised > 250, "{recognised}");
}

/// The codes are Catagolue's.
#[test]
fn released_names_are_kept() {
    for (name, code) in [
        ("barge", "xs6_25a4"),
        ("long boat", "xs7_25ac"),
        ("mango", "xs8_69ic"),
        ("long barge", "xs8_25ak8"),
        ("long ship", "xs8_35ac"),
        ("aircraft carrier", "xs6_39c"),
        ("snake", "xs6_bd"),
        ("ship-tie", "xs12_g8o653z11"),
        ("half-bakery", "xs14_g88m952z121"),
        ("boat-tie", "xs10_g8o652z01"),
        ("shillelagh", "xs8_3pm"),
        ("integral sign", "xs9_31ego"),
        ("clock", "xp2_2a54"),
    ] {
        assert_eq!(code.parse::<Pattern>().unwrap().census().unwrap().objects[0].name, Some(name));
    }
}

#[test]
fn a_methuselah_is_named_by_its_cells_and_only_in_life() {
    let acorn = known("acorn").transform(Transform::Transpose).unwrap();
    assert_eq!(unhurried(&acorn).identify().unwrap().name, Some("acorn"));
    let elsewhere = known("block").with_rule("HighLife".parse().unwrap()).unwrap();
    assert_eq!(unhurried(&elsewhere).identify().unwrap().name, None);
}
