//! Rule files: where they are found, how they are saved with a pattern, and what is refused.

use std::io::{Cursor, Write};
use std::path::Path;

use macrolife::{Camera, ErrorKind, Format, Kind, Options, Pattern, Rect, Rule, Theme};

use crate::{advanced, int, read, saved, table, unhurried};

const CASES: &str = "tests/data/rule-cases";

/// A rule under which every cell that is not dead goes to this state.
fn settling(name: &str, state: u8) -> String {
    format!(
        "@RULE {name}\n@TABLE\nn_states:9\nneighborhood:oneDimensional\nsymmetries:none\nvar a={{1,2,3}}\na,0,0,{state}\n"
    )
}

/// The state that a lone cell goes to.
fn fate(pattern: &Pattern) -> u8 {
    advanced(pattern, 1).cells().next().map_or(0, |cell| cell.1)
}

fn zipped(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in entries {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// What the error for each bad case must mention.
const CAUSES: [(&str, &[&str]); 19] = [
    ("bad-state.rle", &["BadState.rule: line 8,", "state 3", "3 states"]),
    ("bad-short-line.rle", &["BadShort.rule: line 8,", "5 entries", "6 are needed"]),
    ("bad-variable.rle", &["BadVariable.rule: line 9,", "`b` is not defined"]),
    ("bad-unbound-output.rle", &["BadOutput.rule: line 8,", "`a` is not among the inputs"]),
    ("bad-symmetry.rle", &["BadSymmetry.rule: line 6,", "vonNeumann has no rotate8"]),
    ("bad-neighbourhood.rle", &["BadMargolus.rule: line 5,", "Margolus neighbourhood"]),
    ("bad-tree-child.rle", &["BadTree.rule: line 9,", "node 1 is not of depth 3"]),
    ("bad-live-background.rle", &["BadBackground.rule: line 7,", "empty space come alive"]),
    ("bad-missing-rule.rle", &["no NoSuchRule.rule in any of tests/data/rule-cases, "]),
    ("bad-embedded.rle", &["bad-embedded.rle: line 9,", "state 7", "3 states"]),
    ("R0,C0,M0,S1..1,B1..1,NM", &["the range"]),
    ("R501,C2,S1,B1", &["the range"]),
    ("R1,C2,S2-9,B3", &["count 9", "the 8"]),
    ("R2,C2,S9-5,B3", &["reversed"]),
    ("R2,C3,S3-6,B0-4", &["B0", "two states"]),
    ("R2,C2,S2,B3,N@C95A1", &["5 digits", "needs 6"]),
    ("R2,C2,S2,B3,NQ", &["the neighbourhood"]),
    ("W31", &["odd"]),
    ("B03/S23History", &["with B0 also S8"]),
];

#[test]
fn every_case_gives_gollys_cells_and_survives_saving() {
    for row in table("rule-cases/expected.tsv").into_iter().chain(table("rule-cases/rule-strings.tsv")) {
        let options = Options::new();
        let (case, opened) = match row.get("rule") {
            Some(rule) => (rule, Pattern::open_with(format!("{CASES}/soup.rle"), &options.rule_name(rule))),
            None => (&row["file"], Pattern::open_with(format!("{CASES}/{}", row["file"]), &options)),
        };
        if row["verdict"] == "refuse" {
            let message = opened.expect_err(case).to_string();
            let causes = CAUSES.iter().find(|cause| cause.0 == case).unwrap().1;
            assert!(causes.iter().all(|cause| message.contains(cause)), "{message}");
            continue;
        }
        let opened = opened.unwrap_or_else(|error| panic!("{error}"));
        for pattern in [read(&saved(&opened, Format::Rle)), read(&saved(&opened, Format::Macrocell)), opened.clone()] {
            assert_eq!((pattern.rule(), pattern.rule().to_string()), (opened.rule(), opened.rule().to_string()));
            let result = advanced(&pattern, int(&row["generations"]));
            let [left, top, width, height] = ["left", "top", "width", "height"].map(|column| int(&row[column]));
            assert_eq!(result.bounds(), Some(Rect { left, top, width, height }), "{case}");
            let states: Vec<_> =
                result.population_by_state().iter().map(|(state, cells)| format!("{state}:{cells}")).collect();
            assert_eq!(
                (states.join(","), result.population()),
                (row["states"].clone(), int(&row["population"])),
                "{case}"
            );
        }
    }
}

#[test]
fn rules_are_found_in_order_and_only_within_the_folders() {
    let root = tempfile::tempdir().unwrap();
    let write = |path: &str, text: &str| {
        let path = root.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, text).unwrap();
        path
    };
    let cell = |rule: &str| format!("x = 1, y = 1, rule = {rule}\nA!\n");
    let file = write("own/cell.rle", &cell("Mine"));
    write("own/Mine.rule", &settling("Other", 4));
    write("given/Mine.rule", &settling("Mine", 5));
    let given = Options::new().rules(root.path().join("given"));
    assert_eq!(fate(&Pattern::open(&file).unwrap()), 4);
    assert_eq!(fate(&Pattern::open_with(&file, &given).unwrap()), 5);
    assert_eq!(
        fate(&Pattern::open_with(write("own/inside.rle", &(cell("Mine") + &settling("Mine", 6))), &given).unwrap()),
        6
    );
    assert_eq!(Pattern::open(write("own/lower.rle", &cell("mine:t8"))).unwrap().rule().to_string(), "Mine:T8,8");

    // A checkpoint keeps its own rule, whatever has become of the file.
    for name in ["own/saved.mc", "own/saved.rle.gz"] {
        Pattern::open(&file).unwrap().save(root.path().join(name)).unwrap();
        assert_eq!(fate(&Pattern::open_with(root.path().join(name), &given).unwrap()), 4);
    }

    write("own/Maze.rule", &settling("Maze", 7));
    write("own/Life.rule", &settling("Life", 7));
    assert_eq!(fate(&Pattern::open(write("own/maze.rle", &cell("Maze"))).unwrap()), 7);
    assert_eq!(*Pattern::open(write("own/life.rle", &cell("Life"))).unwrap().rule(), Rule::default());

    let outside = root.path().join("given/Mine");
    for name in ["../given/Mine", "..\\given\\Mine", outside.to_str().unwrap()] {
        assert_eq!(Pattern::open(write("own/escape.rle", &cell(name))).unwrap_err().kind(), ErrorKind::Rule, "{name}");
    }
}

#[test]
fn rule_text_is_read_as_people_save_and_paste_it() {
    let (cell, rule) = ("x = 1, y = 1, rule = Mine\nC!", settling("Mine", 8));
    for text in [
        format!("{cell}\n{}{rule}{}", settling("First", 4), settling("Last", 5)),
        format!("{}\n{rule}", cell.trim_end_matches('!')),
        format!("{rule}\n{cell}"),
        format!("Try this:\n[code]{}[/code]\nwith\n[code]{cell}[/code]\nEnjoy!", rule.trim_end()),
        format!("[code]{cell}[/code]\nIt needs\n[code]{}[/code]\nEnjoy!", rule.trim_end()),
        format!("```\n{cell}\n{rule}```\nEnjoy!"),
        format!("{cell}\n{}", rule.to_uppercase().replace("NEIGHBOR", "Neighbour").replace(',', ", ")),
        format!("{cell}\n{}", rule.replace('\n', " \t# so\r\n\r\n").replacen(" \t# so", "", 1)),
        format!("[M2]\n#R Mine\n1 0 0 3 0\n{rule}"),
    ] {
        assert_eq!(fate(&read(&text)), 8, "{text}");
    }
    assert!(read(&format!("{cell}\n{rule}@ICONS\n{cell}")).notes()[0].contains("a second pattern starts on line 11"));
    let board = format!("```\n0,1,9\n0,0,0\n```\n```\n{rule}```");
    assert!(
        Pattern::read(board.as_bytes(), &Options::new().rule_name("Mine")).unwrap_err().to_string().contains("state 9")
    );

    // The cells have more states than the common name allows, long before its own text comes.
    let wide = read(&format!("x = 0, y = 0, rule = Maze\n{}$C!\n{}", "ob".repeat(200_000), settling("Maze", 8)));
    assert_eq!(Vec::from_iter(advanced(&wide, 1).population_by_state()), [(8, 200_001.into())]);

    let long_line = rule.replace("1,2,3", &"1, 2, 3, ".repeat(5000));
    assert_eq!(fate(&read(&saved(&read(&format!("{cell}\n{long_line}")), Format::Macrocell))), 8);

    let folder = tempfile::tempdir().unwrap();
    let utf16: Vec<u8> =
        format!("\u{feff}{rule}").replace('\n', "\r").encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(folder.path().join("Mine.rule"), utf16).unwrap();
    assert_eq!(fate(&Pattern::read(cell.as_bytes(), &Options::new().rules(folder.path())).unwrap()), 8);
}

#[test]
fn a_zip_holds_patterns_with_their_rules() {
    let (rule, cell) = (settling("Mine", 4), "x = 1, y = 1, rule = Mine\nA!");
    let others = [("deep/er/Mine.rule", rule.as_str()), ("run.lua", "g.note()"), ("ReadMe", "Hello")];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.zip");
    let open = |entries: &[(&str, &str)], path_within: &Path| {
        std::fs::write(&path, zipped(&[entries, &others].concat())).unwrap();
        Pattern::open(path_within).map_err(|error| error.to_string())
    };
    assert_eq!(fate(&open(&[("../in/one", cell)], &path).unwrap()), 4);
    let two = [("one.rle", cell), ("in/two.rle", "2o!")];
    assert!(open(&two, &path).unwrap_err().contains("one.rle, in/two.rle"));
    assert_eq!(open(&two, &path.join("in/two.rle")).unwrap().population(), 2);
    assert!(open(&two, &path.join("three.rle")).unwrap_err().contains("no `three.rle`"));
    assert!(open(&[], &path).unwrap_err().contains("no pattern"));
    assert!(open(&[("bad.rle", "x = 1, y = 1\n?!")], &path).unwrap_err().contains("a.zip/bad.rle: line 2,"));
    assert!(open(&[("big.rle", &" ".repeat(40 << 20))], &path).unwrap_err().contains("would unzip to"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);

    let whole = zipped(&[("one.rle", cell), others[0]]);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let mut damaged = whole.clone();
        damaged[random.usize(4..whole.len())] ^= 1 << random.u8(..8);
        if let Ok(pattern) = Pattern::read(&damaged[..], &Options::new()) {
            assert_eq!((fate(&pattern), pattern.population()), (4, 1.into()));
        }
    }
}

#[test]
fn bad_rules_name_the_cause_and_line() {
    let table = "@TABLE\nn_states:256\nneighborhood:Moore\nsymmetries:none\n";
    let all: Vec<_> = (0..256).map(|state| state.to_string()).collect();
    let variables = format!("{table}var a={{{}}}\nvar b={{a}}\nvar c={{a}}\nvar d={{a}}\n", all.join(","));
    // Four pairs that each have to be remembered until the end.
    let intricate = format!("{variables}1,a,b,c,d,a,0,0,0,2\n")
        .replace("var d", "var e={a}\nvar f={a}\nvar g={a}\nvar h={a}\nvar d")
        + "1,a,b,c,d,e,b,f,g,3\n1,a,b,c,d,e,f,c,g,4\n1,a,b,c,d,e,f,g,d,5\n1,a,b,c,d,a,e,f,g,6\n";
    let tree = "@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=5\n1 0 0\n2 0 0\n3 1 1\n4 2 2\n5 3 3\n";
    for (rule, line, cause) in [
        (table.replace("256", "257"), 5, "2 to 256"),
        (table.replace("symmetries:none\n", ""), 4, "no `symmetries:`"),
        (format!("{table}symmetries:permute\n"), 8, "differs from that on line 7"),
        (format!("{table}1,{{0,1}},0,0,0,0,0,0,0,1\n"), 8, "a set cannot stand"),
        (format!("{table}var a={{}}\n"), 8, "expected a variable"),
        (format!("{variables}1,a,a,b,b,c,c,d,d,2\n"), 12, "more than 1048576 cases"),
        (intricate, 4, "decision diagram"),
        (tree.replace("1 0 0", "1 1 0"), 8, "empty space"),
        (tree.replace("1 0 0", "1 0 2"), 8, "state 2"),
        (tree.replace("2 0 0", "2 0"), 9, "2 numbers"),
        (tree.replace("2 0 0", "2 0 1"), 9, "not defined yet"),
        (tree.replace("5 3 3\n", ""), 7, "has 4 nodes"),
        (tree.replace("bors=4", "bors=8"), 12, "depth 9"),
        ("@COLORS\n1 2 3 4\n".into(), 1, "no @TABLE or @TREE"),
    ] {
        let error = format!("x = 1, y = 1, rule = Mine\nA!\n@RULE Mine\n{rule}").parse::<Pattern>().unwrap_err();
        assert!(error.line() == Some(line) && error.to_string().contains(cause), "{error}");
    }
    let error = format!("x = 1, y = 2, rule = Mine\nA$\nJ!\n{}", settling("Mine", 4)).parse::<Pattern>().unwrap_err();
    assert!(error.line() == Some(3) && error.to_string().contains("state 10"), "{error}");
}

#[test]
fn damaged_rules_never_panic() {
    let (mut random, mut refused) = (fastrand::Rng::with_seed(1), 0);
    for name in ["Bound", "Digits", "Tree4", "HexPermute"] {
        let rule = std::fs::read(format!("{CASES}/{name}.rule")).unwrap();
        for _ in 0..300 {
            let mut text = [format!("x = 2, y = 1, rule = {name}\nAB!\n").as_bytes(), &rule].concat();
            let at = random.usize(..text.len());
            text[at] = random.choice(*b"0129,:={}@# \na\xff").unwrap();
            refused +=
                u32::from(Pattern::read(&text[..], &Options::new()).map(|pattern| advanced(&pattern, 4)).is_err());
        }
    }
    assert!(refused > 300, "{refused}");
}

#[test]
fn pictures_are_in_the_rules_colours() {
    let colours = |pattern: &Pattern, side: u32, pixels: u32| {
        let image = pattern.render(&Camera::fit(&Rect::new(0, 0, side, side), pixels, pixels).unwrap(), Theme::Dark);
        image.to_rgb().as_chunks::<3>().0.iter().copied().collect::<std::collections::BTreeSet<_>>()
    };
    let options = Options::new().rules(CASES);
    let digits = Pattern::read(&b"x = 0, y = 0, rule = Digits\nA99.B99.C!"[..], &options).unwrap();
    let expected = [[48, 48, 48], [0, 0, 255], [10, 20, 30], [255, 0, 0]].into();
    for (side, pixels) in [(256, 256), (256, 64), (256, 8)] {
        assert_eq!(colours(&read(&saved(&digits, Format::Macrocell)), side, pixels), expected, "{pixels}");
    }
    let shared =
        format!("x = 0, y = 0, rule = A-B\nB!\n{}@RULE A-shared\n@COLORS\n0 1 2 3\n2 4 5 6", settling("A-B", 1));
    assert_eq!(colours(&read(&shared), 4, 4), [[1, 2, 3], [4, 5, 6]].into());
}

#[test]
fn periods_are_found_and_a_census_is_taken() {
    // The electron's loop has 12 cells, and its copies have filled the wire within two laps.
    let clock = advanced(&crate::known("wireworld-clock"), 24);
    let verdict = unhurried(&clock).identify().unwrap();
    assert_eq!((verdict.kind, verdict.period), (Kind::Oscillator, Some(12.into())));
    assert_eq!(advanced(&clock, int("12e30")), clock);
    let [object] = &clock.census().unwrap().objects[..] else { panic!("its wires are all joined") };
    assert_eq!((&object.apgcode, object.pattern.population()), (&None, clock.population()));
}

#[test]
fn a_pattern_is_chosen_from_a_zip_archive_in_memory() {
    let zip = zipped(&[("README.txt", "words"), ("a/one.rle", "o!"), ("two.cells", "OO\n")]);
    assert_eq!(Pattern::names_in_archive(&zip[..], &Options::new()).unwrap(), ["a/one.rle", "two.cells"]);
    assert_eq!(Pattern::read_in_archive(&zip[..], "two.cells", &Options::new()).unwrap().population(), 2);
    assert!(Pattern::names_in_archive(&b"o!"[..], &Options::new()).unwrap().is_empty());
}
