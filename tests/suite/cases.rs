//! Files as people save and paste them.

use macrolife::{Pattern, Rect};

use crate::{advanced, int, table};

/// What the error for each file that is refused must mention.
const CAUSES: [(&str, &[&str]); 37] = [
    ("bad-empty-file.rle", &["the file is empty"]),
    ("bad-comments-only.rle", &["no pattern found"]),
    ("bad-html-page.rle", &["an HTML page, not a pattern"]),
    ("bad-prose.txt", &["format not recognised"]),
    ("bad-binary-junk.rle", &["binary data", "format not recognised"]),
    ("bad-gzip-truncated.rle.gz", &["gzip data ends early"]),
    ("bad-rle-count-overflow.rle", &["run count too large", "line 2,"]),
    ("bad-rle-ends-in-count.rle", &["the file ends inside a run", "line 2,"]),
    ("bad-rle-cut-short.rle", &["may be cut", "no closing `!`", "3 of its 6 rows"]),
    ("bad-rle-cut-in-last-row.rle", &["may be cut", "no closing `!`", "no line break"]),
    ("bad-mc-cut-between-lines.mc", &["may be cut", "nothing refers to node 3"]),
    ("bad-rle-elided.rle", &["unexpected character `…`", "line 2, column 41"]),
    ("bad-rle-state-out-of-range.rle", &["state 3 (C)", "two-state rule", "line 2,"]),
    ("bad-rle-pos.rle", &["Pos", "line 1,"]),
    ("bad-rule-unknown.rle", &["MyOwnRule"]),
    ("bad-rule-digit-9.rle", &["B39/S23", "count 9"]),
    ("bad-rule-hensel-letter.rle", &["B2z3/S23", "2z is"]),
    ("bad-rule-map-length.rle", &["MAP length"]),
    ("bad-rule-generations-b0.rle", &["B0", "Generations"]),
    ("bad-grid-two-shifts.rle", &["shifts on both axes"]),
    ("bad-grid-topology.rle", &["grid type Q"]),
    ("bad-grid-too-small.rle", &["cells outside the 10 by 10 grid"]),
    ("bad-mc-forward-reference.mc", &["node 3 is not defined yet", "line 4,"]),
    ("bad-mc-leaf-too-wide.mc", &["wider than 8", "line 3,"]),
    ("bad-mc-cut-in-line.mc", &["incomplete node", "line 5,"]),
    ("bad-mc-state-out-of-range.mc", &["state 7", "line 3,"]),
    ("bad-life106-line.lif", &["two integers expected", "line 3,"]),
    ("bad-mcell-game.mcl", &["Cyclic CA"]),
    ("bad-apgcode-no-cells.txt", &["does not encode cells"]),
    ("rule-name-conway-minus.rle", &["Conway--"]),
    ("bad-rule-triangular.rle", &["triangular rules are not supported"]),
    ("bad-rule-deficient.rle", &["part D0 is unknown"]),
    ("bad-zip-source-only.zip", &["holds no pattern"]),
    ("gzip-zero-padded.rle.gz", &["padding"]),
    ("xlife-block-include.life", &["line 2,", "#B and #I"]),
    ("mcell-wrapped-description.mcl", &["line 5,", "lines start with `#`"]),
    ("table-var-bracket.rle", &["Ember.rule", "line 6"]),
];

#[test]
fn every_case_is_read_or_refused_as_expected() {
    for row in table("cases/expected.tsv") {
        let file = &row["file"];
        let opened = Pattern::open(format!("tests/data/cases/{file}"));
        if row["verdict"] == "refuse" || (row["verdict"] == "either" && opened.is_err()) {
            let message = opened.expect_err(file).to_string();
            let causes = CAUSES.iter().find(|cause| cause.0 == file).unwrap().1;
            let names_file = message.contains(file) || message.contains(".rule:");
            assert!(names_file && causes.iter().all(|cause| message.contains(cause)), "{message}");
            continue;
        }
        let opened = opened.unwrap_or_else(|error| panic!("{error}"));
        assert!(
            opened.notes().iter().all(|note| note.contains("second pattern") || note.contains("timeline")),
            "{file}"
        );
        let result = advanced(&opened, int(&row["generations"]));
        let Rect { left, top, width, height } = result.bounds().unwrap_or(Rect::new(0, 0, 0, 0));
        for (column, value) in
            [("population", result.population()), ("width", width), ("height", height), ("left", left), ("top", top)]
        {
            assert!(
                row[column] == "-" || row[column] == value.to_string(),
                "{file}: {column} is {value}, not {}",
                row[column]
            );
        }
    }
}

#[test]
fn ordinary_variants_give_the_samples_result() {
    let samples = [
        "rle-negative-pos.rle",
        "mc-two-state.mc",
        "mc-generations.mc",
        "life105-blocks.lif",
        "life106.lif",
        "life105-leading-spaces.lif",
        "xlife-relative-offset.life",
        "dblife-cursor-line.l",
        "json-object-rule.json",
        "cells-ragged.cells",
        "mcell-generations-torus.mcl",
        "apgcode-spaceship.txt",
    ];
    for sample in samples {
        let text = std::fs::read_to_string(format!("tests/data/cases/{sample}")).unwrap().replace('\r', "");
        let expected: Pattern = text.parse().unwrap();
        let utf16 =
            |to_bytes: fn(u16) -> [u8; 2], text: &str| text.encode_utf16().flat_map(to_bytes).collect::<Vec<u8>>();
        let texts = [
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.replace('\n', " \t\n"),
            text.replace(' ', "\u{a0}"),
            if sample.contains("leading-spaces") { text.clone() } else { text.replace(' ', "  ") },
            text.trim_end().into(),
            text.lines().map(|line| format!("    {line}\n")).collect(),
            text.replace("rule", "RULE")
                .replace("B3/S23", "b3/s23")
                .replace("#Life", "#LIFE")
                .replace("#MCell", "#mcell")
                .replace("[M2]", "[m2]"),
            format!("\u{feff}\n\n{text}"),
            format!("Have a look!\n[code]{}[/code]\nThanks.", text.trim_end()),
            format!("# My find\n\nIt is this one:\n\n```text\n{text}```\nMore words.\n"),
        ];
        let encoded = [utf16(u16::to_le_bytes, &texts[8]), utf16(u16::to_be_bytes, &texts[8])];
        for (at, bytes) in texts.map(String::into_bytes).into_iter().chain(encoded).enumerate() {
            let read = Pattern::read(&bytes[..], &Default::default())
                .unwrap_or_else(|error| panic!("{sample}, variant {at}: {error}"));
            assert_eq!(
                (&read, read.rule(), read.generation()),
                (&expected, expected.rule(), expected.generation()),
                "{sample}, variant {at}"
            );
        }
    }
}

#[test]
fn damaged_files_never_panic() {
    let (mut random, mut refused) = (fastrand::Rng::with_seed(1), 0);
    for row in table("cases/expected.tsv") {
        let original = std::fs::read(format!("tests/data/cases/{}", row["file"])).unwrap();
        for _ in (0..40).filter(|_| !original.is_empty()) {
            let (mut bytes, at) = (original.clone(), random.usize(..original.len()));
            match random.u8(..3) {
                0 => bytes.truncate(at),
                1 => bytes[at] = random.u8(..),
                _ => bytes.insert(at, random.choice(*b"0919$!#\n -pA:*").unwrap()),
            }
            if let Err(error) = Pattern::read(&bytes[..], &Default::default()) {
                assert!(!error.to_string().contains(char::is_control));
                refused += 1;
            }
        }
    }
    assert!(refused > 1000);
}
