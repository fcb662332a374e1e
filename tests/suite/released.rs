//! What the releases printed and saved. Their files open whole, and their examples still run.

use macrolife::{Int, Options, Pattern, Search};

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
fn saved_marks_and_rule_tables_open_whole() {
    let seed = open("seed.rle");
    for (stem, rule) in
        [("history", "LifeHistory"), ("super", "B36/S23Super"), ("hexagonal-history", "B2o/S2m34HHistory")]
    {
        let expected = crate::advanced(&seed.with_rule(rule.parse().unwrap()).unwrap(), GENERATIONS);
        for extension in ["rle", "mc"] {
            let pattern = open(&format!("version-2/{stem}.{extension}"));
            assert!(
                pattern.compare(&expected, 0).unwrap().is_same() && pattern.comments().eq(seed.comments()),
                "{stem}"
            );
            assert_eq!((pattern.generation(), pattern.notes()), (expected.generation(), &[][..]));
        }
    }
    let checkpoint = open("version-2/checkpoint.mc");
    assert_eq!(checkpoint, open("version-2/history.rle"));
    assert_eq!(collected(checkpoint.live_cells().unwrap().cells()), expected(&Automaton::life()));
    let wire = crate::advanced(&crate::known("wireworld-clock"), GENERATIONS);
    for name in ["version-2/wireworld.rle", "version-2/wireworld.mc"] {
        assert!(open(name).compare(&wire, 0).unwrap().is_same());
    }
}

fn totals(name: &str, options: &Options) -> Result<Search, macrolife::Error> {
    Search::read(std::fs::File::open(format!("{FOLDER}/version-2/totals-{name}.json")).unwrap(), options)
}

#[test]
fn saved_objects_of_a_generations_rule_get_their_apgcodes_and_merge() {
    let mut old = totals("generations", &Options::new()).unwrap();
    let mut new = Search::new(old.seed(), old.symmetry(), old.options()).unwrap();
    new.run(12..20, |_| {}).unwrap();
    old.merge(&new).unwrap();
    new.run(0..12, |_| {}).unwrap();
    let [old, new] = [old, new].map(|search| serde_json::to_value(search.objects().unwrap()).unwrap());
    assert_eq!(old, new);
}

#[test]
fn a_saved_soup_that_grows_is_known_to_have_no_ash_counted() {
    let old = totals("growing", &Options::new()).unwrap();
    let [soup] = &Search::read(old.to_json().unwrap().as_bytes(), &Options::new()).unwrap().unsettled()[..] else {
        panic!("one of its soups grows")
    };
    assert_eq!((&*soup.seed, soup.grows_for_ever, soup.is_ash_counted), ("k_test8698", true, false));
}

#[test]
fn saved_totals_open_whole_and_go_on_only_where_the_mirror_cannot_matter() {
    let options = Options::new().rules(format!("{FOLDER}/version-2/rules"));
    for (name, is_mirrored) in
        [("life", false), ("rule-file", false), ("life-l-seed", true), ("hexagonal", true), ("hexagonal-d8", false)]
    {
        let mut search = totals(name, &options).unwrap();
        let text = std::fs::read_to_string(format!("{FOLDER}/version-2/totals-{name}.json")).unwrap();
        let rewritten = search.to_json().unwrap();
        assert!(rewritten.starts_with(text.trim_end().trim_end_matches('}')), "{name}");
        assert_eq!(search.records().soups, 0);
        assert_eq!(Search::read(rewritten.as_bytes(), &options).unwrap().is_mirrored(), is_mirrored, "{name}");

        if let Ok(mut new) = Search::new(search.seed(), search.symmetry(), search.options()) {
            new.run(12..20, |_| {}).unwrap();
            assert_eq!(search.clone().merge(&new).is_err(), is_mirrored, "{name}");
            assert_eq!(new.clone().merge(&search).is_err(), is_mirrored, "{name}");
            new.run(0..12, |_| {}).unwrap();
            assert_eq!(search.run(12..20, |_| {}).is_err(), is_mirrored, "{name}");
            let [old_text, new_text] = [&search, &new].map(|search| search.to_json().unwrap());
            assert_eq!(
                old_text.split("\"records\"").next() != new_text.split("\"records\"").next(),
                is_mirrored,
                "{name}"
            );
            assert_eq!(search.records().soups, if is_mirrored { 0 } else { 8 });
        }
    }
    let mine = std::fs::read_to_string(format!("{FOLDER}/version-2/rules/Mine.rule")).unwrap();
    let other = mine.replace("1,a,b", "0,1,1,1,1,1,1,0,0,1\n1,a,b");
    let error = totals("rule-file", &Options::new().rule_file("Mine.rule", other.as_bytes()).unwrap()).unwrap_err();
    assert!(error.to_string().contains("another rule"));
}

#[test]
#[cfg(feature = "cli")]
fn the_released_cookbook_still_runs() {
    trycmd::TestCases::new().case(format!("{FOLDER}/examples/commands.md")).run();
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
