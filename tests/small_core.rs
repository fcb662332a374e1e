//! A build without features runs Life, and names the feature that any other file needs.
//!
//! `.ci/small-core` runs this. It is no part of a plain `cargo test`, which has all features.

use macrolife::{Pattern, Universe};

#[test]
fn the_life_formats_are_read_and_run() {
    // Golly's population, from `expected.tsv`.
    for file in ["rle-utf8-bom.rle", "mc-gzip.mc.gz", "life105-blocks.lif", "cells-ragged.cells", "mcell-life.mcl"] {
        let mut life = Universe::open(format!("tests/data/cases/{file}")).unwrap();
        life.advance(333).unwrap();
        assert_eq!(life.population(), 199, "{file}");
    }
}

#[test]
fn a_missing_feature_is_named() {
    for (path, feature) in [
        ("tests/data/cases/zip-one-pattern.zip", "`zip`"),
        ("tests/data/cases/matrix-savetxt.txt", "`boards`"),
        ("tests/data/cases/json-object-rule.json", "`boards`"),
        ("tests/data/cases/image-plain.pbm", "`boards`"),
        ("tests/data/cases/rle-utf16le-bom.rle", "`utf-16`"),
        ("glider", "`lexicon`"),
    ] {
        let message = Pattern::open(path).unwrap_err().to_string();
        assert!(message.contains(feature), "{message}");
    }
}
