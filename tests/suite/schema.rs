//! Results as the library serialises them, and the names of enums. The figures are LifeWiki's.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use macrolife::{Algorithm, Edges, ErrorKind, Fate, Growth, Kind, Motion, Theme, Transform};
use serde_json::{json, to_value};

use crate::{named, read};

#[test]
fn an_identity_has_the_keys_of_its_kind() {
    let identity = |name| to_value(named(name).identify().unwrap()).unwrap();
    let blinker = json!({
        "kind": "oscillator", "period": "2", "dx": "0", "dy": "0", "speed": null, "apgcode": "xp2_7", "name": "blinker",
        "min_population": "3", "max_population": "3", "heat": 4.0, "volatility": 0.8, "mod": "1",
        "bounding_box": {"width": "3", "height": "3"}, "symmetry": "D4_+1",
    });
    assert_eq!(identity("blinker"), blinker);
    let emits = json!([{"apgcode": "xq4_153", "name": "glider", "count": "1"}]);
    let gun = json!({"kind": "gun", "period": "30", "emits": emits, "leaves": [], "name": "Gosper glider gun"});
    assert_eq!(identity("gosper glider gun"), gun);
    assert_eq!(to_value(read("b!").identify().unwrap()).unwrap(), json!({"kind": "empty"}));
}

#[test]
fn an_object_without_an_apgcode_has_its_cells() {
    let wire = read("x = 2, y = 2, rule = JvN29\nI!");
    let objects = json!([{"apgcode": null, "name": null, "count": "1", "rle": "I!"}]);
    let census = json!({"objects": objects, "generation": "0", "unidentified_cells": "0"});
    assert_eq!(to_value(wire.census().unwrap()).unwrap(), census);
}

fn check_names<T: FromStr<Err = macrolife::Error> + Display + Debug>(names: &[&str]) {
    for name in names {
        assert_eq!(name.to_uppercase().parse::<T>().unwrap().to_string(), *name);
    }
    let message = "other".parse::<T>().unwrap_err().to_string();
    assert!(message.contains(&names.join(", ")) && message.contains("`other`"), "{message}");
}

#[test]
fn enums_are_parsed_from_what_they_display_as() {
    check_names::<Algorithm>(Algorithm::NAMES);
    check_names::<Edges>(Edges::NAMES);
    check_names::<ErrorKind>(ErrorKind::NAMES);
    check_names::<Fate>(Fate::NAMES);
    check_names::<Growth>(Growth::NAMES);
    check_names::<Kind>(Kind::NAMES);
    check_names::<Motion>(Motion::NAMES);
    check_names::<Theme>(Theme::NAMES);
    check_names::<Transform>(Transform::NAMES);
}
