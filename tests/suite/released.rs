//! What version 0.1.0 printed and saved. Its files open whole, and its interfaces keep working.

use macrolife::{Int, Pattern};

use crate::naive::{Automaton, Cells, Grid, collected};

const FOLDER: &str = "tests/data/released";
/// Every saved file holds `seed.rle` after this many generations.
const GENERATIONS: u64 = 41;

fn open(name: &str) -> Pattern {
    Pattern::open(format!("{FOLDER}/{name}")).unwrap()
}

fn expected(rule: &Automaton) -> Cells {
    let cells = rule.advance(&collected(open("seed.rle").cells()), 0..GENERATIONS);
    assert!(!cells.is_empty());
    cells
}

fn assert_whole(name: &str, pattern: &Pattern, rule: &Automaton) {
    assert_eq!(collected(pattern.cells()), expected(rule), "{name}");
    assert_eq!(pattern.rule().to_string(), rule.name(), "{name}");
    assert_eq!(*pattern.generation(), GENERATIONS, "{name}");
    assert_eq!(pattern.name(), Some("Seed"), "{name}");
    let comments: Vec<_> = pattern.comments().collect();
    assert_eq!(comments, ["Seed", "The macrolife developers", "An R-pentomino, a glider and a blinker."], "{name}");
}

#[test]
fn saved_patterns_open_whole() {
    let mut torus = Automaton::life();
    torus.grid = Some(Grid { kind: 'T', size: (20, 17), on_width: true, shift: 0 });
    let rules = [
        ("plane", Automaton::life()),
        ("torus", torus),
        ("b0", Automaton::totalistic(&[0, 2, 6], &[1], "", 2)),
        ("generations", Automaton::totalistic(&[2], &[3, 4, 5], "", 4)),
    ];
    for (stem, rule) in &rules {
        for name in [format!("{stem}.rle"), format!("{stem}.mc")] {
            assert_whole(&name, &open(&name), rule);
        }
    }
    for name in ["plane.rle.gz", "plane.mc.gz", "checkpoint.mc"] {
        assert_whole(name, &open(name), &Automaton::life());
    }
    for name in ["far.rle", "far.mc"] {
        let brought_back = open(name).translate((-(Int::from(1) << 100), Int::from(1) << 90)).unwrap();
        assert_whole(name, &brought_back, &Automaton::life());
    }
}

#[test]
fn saved_lists_and_pictures_keep_their_cells() {
    let cells = expected(&Automaton::life());
    assert_eq!(collected(open("plane.lif").cells()), cells);
    let left = cells.keys().map(|cell| cell.0).min().unwrap();
    let top = cells.keys().map(|cell| cell.1).min().unwrap();
    assert_eq!(collected(open("plane.cells").translate((left, top)).unwrap().cells()), cells);
}

#[test]
fn a_saved_checkpoint_resumes() {
    let life = Automaton::life();
    let resumed = crate::advanced(&open("checkpoint.mc"), 60);
    assert_eq!(collected(resumed.cells()), life.advance(&expected(&life), 0..60));
}

#[test]
#[cfg(feature = "cli")]
fn the_help_is_as_released() {
    trycmd::TestCases::new().case(format!("{FOLDER}/help.md")).run();
}

#[test]
#[cfg(feature = "cli")]
fn json_keys_keep_their_places_and_types() {
    use serde_json::Value;

    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("out.mc");
    for row in crate::table("released/json-keys.tsv") {
        let command = row["command"].replace("OUT", output.to_str().unwrap());
        let (_, stdout, stderr) = crate::cli::run(&format!("{command} --json"));
        let json: Value = serde_json::from_str(&stdout).unwrap_or_else(|_| panic!("{command}: {stderr}"));
        for (pointer, expected) in row["keys"].split(' ').map(|key| key.split_once(':').unwrap()) {
            let found = match json.pointer(pointer) {
                Some(Value::String(_)) => "string",
                Some(Value::Bool(_)) => "boolean",
                Some(Value::Null) => "null",
                _ => "missing",
            };
            assert_eq!(found, expected, "{command}: {pointer}");
        }
    }
}
