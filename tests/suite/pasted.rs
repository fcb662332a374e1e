//! One glider, in the many ways that people draw and keep it, and the slips that must not go unnoticed.

use macrolife::{Options, Pattern};

use crate::read;

fn glider() -> Pattern {
    Pattern::from_cells([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]).unwrap()
}

const BOARDS: &[&str] = &[
    ".#.\n..#\n###\n",
    ".x\n..x\nxxx\n",
    "-X-\n--X\nXXX\n",
    ".o.\n..o\nooo\n",
    "_@_\n__@\n@@@\n",
    "·█·\n··█\n███\n",
    ". O .\n. . O\nO O O\n",
    ". # .\n. . #\n# # #\n",
    "010\n001\n111\n",
    "0 1 0\n0 0 1\n1 1 1\n",
    "0  1  0\n0  0  1\n1  1  1\n",
    "0,1,0\n0,0,1\n1,1,1\n",
    "0, 1, 0,\n0, 0, 1,\n1, 1, 1,\n",
    "0;1;0\n0;0;1\n1;1;1\n",
    "0\t1\t0\n0\t0\t1\n1\t1\t1\n",
    "0,0;1,0;0,0\n0,0;0,0;1,0\n1,0;1,0;1,0\n",
    "\"0\",\"1\",\"0\"\n\"0\",\"0\",\"1\"\n\"1\",\"1\",\"1\"\n",
    "0.0e+00 1.0e+00 0.0e+00\n0.0e+00 0.0e+00 1.0e+00\n1.0e+00 1.0e+00 1.0e+00\n",
    "FALSE,TRUE,FALSE\nFALSE,FALSE,TRUE\nTRUE,TRUE,TRUE\n",
    ",1,\n,,1\n1,1,1\n",
    ",x,\n,,x\nx,x,x\n",
    ",0,1,2\n0,0,1,0\n1,0,0,1\n2,1,1,1\n",
    "0,1,2\n0,1,0\n0,0,1\n1,1,1\n",
    "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",0,1,0\n\"2\",0,0,1\n\"3\",1,1,1\n",
    "[[0 1 0]\n [0 0 1]\n [1 1 1]]\n",
    "[[False  True False]\n [False False  True]\n [ True  True  True]]\n",
    "[[0,1,0],[0,0,1],[1,1,1]]\n",
    "[\n  [\n    0,\n    1,\n    0\n  ],\n  [0.0, 0, 1e0],\n  [true, true, true]\n]\n",
    "board = np.array([[False, True, False], [False, False, True], [True, True, True]])\n",
    "[\n    [0, 1, 0],\n    [0, 0, 1],\n    [1, 1, 1],\n]\n",
    "{\"cells\": [[0,1,0],\n[0,0,1],\n[1,1,1]]}\n",
    "{\n  \"width\": 3,\n  \"life\": {\"grid\": [\n[false, true, false], [0, 0, 1], [1, 1, 1]]}\n}\n",
    "#P 0 0\n *\n  *\n***\n",
    "#R 1 1\n0 -1\n1 0\n#R\n0 2\n#R 1 2\n0 0\n1 0\n",
    "! A glider\n1k1h@!\n.O\n2.O\n3O\n",
    "P1\n# A glider\n3 3\n010\n001\n111\n",
    "3 3\n.*.\n..*\n***\n",
    "3\n3\n0 1 0\n0 0 1\n1 1 1\n",
    "3x3\n010\n001\n111\n",
    "!\n.O\n2.O\n3O\n",
    "!Name: Glider\n010\n001\n111\n",
    "#A\n1 0\n2 1\n0 2\n1 2\n2 2\n",
    "x,y\n1,0\n2,1\n0,2\n1,2\n2,2\n",
    "x = 3, y = 3, color = dark red, alpha = 3\nbo$2bo$3o!\n",
    "y = 3, x = 3\nbo$2bo$3o!\n",
    "x = 3, y = 3, rule = Life, color = (1, 2, 3) bo$2bo$3o!\n",
];

#[test]
fn every_way_of_keeping_a_board_gives_the_same_cells() {
    for board in BOARDS {
        for text in [
            board.to_string(),
            board.trim_end_matches('\n').into(),
            format!("\u{feff}\n\n{}\r\n\r\n", board.replace('\n', "\r\n")),
            board.lines().map(|line| format!("  {line} \n")).collect(),
            format!("My glider\n\n{board}"),
            format!("My glider\n---------\n\n{board}").replace("---------\n\n-", "\n-"),
            format!("*********\nMy glider\n\n{board}"),
            format!("# My glider\n{board}"),
            format!("2026-12-29 10:30:00\n{board}"),
            format!("Board 12, 3 x 3\n{board}"),
            format!("Look:\n```\n{board}```\nThanks!\n"),
            format!("Look: [code]{}[/code] Thanks!\n", board.trim_end_matches('\n')),
        ] {
            let pattern = read(&text);
            assert_eq!((&pattern, pattern.notes()), (&glider(), &[][..]), "{text:?}");
        }
    }
}

#[test]
fn a_binary_bitmap_keeps_bytes_that_text_would_lose() {
    let pattern = Pattern::read(&b"P4\n11 2\n\r\xa0\xc2\xa0"[..], &Options::new()).unwrap();
    assert_eq!(pattern, read("4b2ob2obo$2o4bobobo!"));
}

#[test]
fn boards_hold_the_states_of_their_rule() {
    let options = Options::new().rule("/2/3".parse().unwrap());
    for text in ["2,1,0\n0,0,2", "210\n002", "[[2,1,0],[0,0,2]]"] {
        assert_eq!(Pattern::read(text.as_bytes(), &options).unwrap(), read("x = 0, y = 0, rule = /2/3\nBA$2.B!"));
    }
}

#[test]
fn a_rule_below_the_rows_of_a_board_gives_them_their_states() {
    let dying = read(r#"{"cells": [[2,1,0],[0,0,2]], "rule": "/2/3"}"#);
    assert_eq!(dying, read("x = 0, y = 0, rule = /2/3\nBA$2.B!"));
    // Empty space is alive under this rule, so the pattern is the dead cells.
    assert_eq!(read(r#"{"cells": [[1,0,1],[0,1,1]], "rule": "B0123478/S01234678"}"#), read("bo$o!"));
}

#[test]
fn rows_that_start_with_a_hash_are_cells_and_banners_are_not() {
    assert_eq!(read("###\n#..\n.#."), read("3o$o$bo!"));
    assert_eq!(read("#C Two blocks\n##.##\n##.##"), read("2ob2o$2ob2o!"));
    assert_eq!(read("A glider\n###\n#\n.#"), read("3o$o$bo!"));
    assert_eq!(read("##\n##"), read("2o$2o!"));
    for body in ["bo$2bo$3o!", "x = 3, y = 3\nbo$2bo$3o!", ".O\n..O\nOOO", "#P 0 0\n.*\n..*\n***"] {
        assert_eq!(read(&format!("#####\n#\n# Glider\n#-----\n#####\n{body}")), glider());
    }
}

#[test]
fn a_pattern_that_announces_itself_wins_over_what_only_looks_like_a_board() {
    for above in ["2026", "1 2 3", "Wait\n...", "P4 oscillator", "[[ ZOOM 4 ]]", "```\n0 0 0\n```", "-----"] {
        let lines = "Words\n".repeat(20);
        for body in ["x = 3, y = 3\nbo$2bo$3o!", "[code]bo$2bo$3o![/code]", "#Life 1.05\n.*\n..*\n***"] {
            assert_eq!(read(&format!("{above}\n{lines}{body}")), glider());
        }
    }
}

#[test]
fn what_could_be_read_in_two_ways_or_in_none_is_refused_with_the_cause() {
    for (text, causes) in [
        ("1 0\n2 1\n0 2", &["coordinates", "two cells wide"][..]),
        ("[[0,1],[1,0]]", &["coordinates", "two cells wide"]),
        ("oxo\nxxo", &["`x`", "alive like `o`", "another state"]),
        (".O2\nO..", &["state", "repeat count"]),
        ("!\n.1.\n.1.", &["state", "repeat count"]),
        ("# #\n# #", &["dead cells", "part the live ones"]),
        (" #\n  #\n###", &["not indented alike"]),
        ("# Glider\n#\n.#.\n..#\n###", &["line 2,", "row of live cells", "comments"]),
        ("Glider\n******\n.*.\n..*\n***", &["line 2,", "row of live cells", "title"]),
        ("Glider\n.x?\n..x\nxxx", &["line 2, column 3", "`?`"]),
        ("0,1,?\n0,0,1", &["line 1, column 3", "`?`"]),
        ("0,1,0\n0,,1", &["line 2, column 2", "empty"]),
        ("0,1,0\n\n0,1", &["line 3,", "row 2 has 2 cells"]),
        ("0 1 0\n0 0.5 1", &["cell 2 of row 2 is 0.5"]),
        ("0 1 0\n0 nan 1", &["cell 2 of row 2 is NaN"]),
        ("[[0 1 0 ... 1]\n [0 1 0 ... 1]]", &["`...`"]),
        ("4 3\n010\n001", &["line 1 was taken for the board's size"]),
        ("9 9\n.O\n..O\nOOO", &["line 1 was taken for the board's size"]),
        ("#Life 1.05\n.*\n..*\n***\n#P 5 5\n##", &["line 6,", "row of cells or a comment"]),
        ("#MCell\n#GAME Life\n#L AB", &["line 3,", "state 2"]),
        ("#MCell\n#DIV #SYSTEM,act=1\n#L 3A", &["line 2,", "diversities"]),
        ("#MCell\n#GOLLY B3/S23:P4,4\n#L 3A", &["#BOARD 4x4"]),
        ("#R Wibble\nx = 3, y = 1\n3o!", &["Wibble"]),
        ("!Rule: Wibble\nOOO", &["Wibble"]),
        ("[[0,1,0],[0,1", &["JSON is not valid"]),
        ("[[0,1,0],[0,null,1]]", &["must be a number"]),
        ("[[[0,1,0]],[[0,1,0]]]", &["nested too deeply"]),
        ("P1\n3 3\n010\n001", &["PBM"]),
        ("P1\n3 1\n010\n001", &["more pixels"]),
        ("P1\n4000000000 4000000000\n0", &[]),
        ("P2\n1 1\n255\n0", &["only black and white"]),
        ("#DIV/0!,1,0\n0,0,1", &["`#DIV/0!`"]),
        ("0,1,0\n#N/A,0,1", &["line 2,", "`#N/A`"]),
        (",1,0,0\n0,0,1,", &["do not line up"]),
        ("0,one,0\n0,0,1", &["`one`"]),
        ("@RULE Mine\n@TABLE\n0,0,0,0,0,1", &["format not recognised"]),
        ("Glider\nbo$2bo$3o!", &["line 2,", "title", "header"]),
        ("Before:\n.O.\nO.O\nAfter:\nx = 3, y = 1\n3o!", &["line 2,", "could be the pattern", "line 5"]),
        ("0,1,0\n1,1,1\n[code]3o![/code]", &["line 1,", "could be the pattern", "line 3"]),
        ("Row 1: 0 1 0\n0 0 1", &["line 1,", "`Row`"]),
        ("v1.0\n.O.\n..O", &["line 1,", "title and no row"]),
        ("cells: .O.\n..O", &["line 1,"]),
        ("x = 0, y = 0\n!3o", &["second pattern", "belong to the first"]),
        ("#Life 1.06 0 1 1 2", &["lost its line breaks"]),
        ("#P 0 0\n *\n\n***", &["line 3,", "empty row", "no row"]),
        ("#P 0 0\n\t*\n***", &["line 2,", "indentation or dead cells"]),
        ("#P 0 0\n. * .", &["dead cell or a gap"]),
        ("#Life 1.05\n***\n#I other.life 3 3", &["line 3,", "includes"]),
        ("x\0 \0=\0 \x001\0", &["UTF-16 without a byte-order mark"]),
        (r#"{"a": [[0,1,0]], "b": [[1,1,1]]}"#, &["`a` or `b`"]),
        (r#"{"cells": [0,1,0]}"#, &["no list of rows"]),
        (r#"{"cells": [[0,2,0]]}"#, &["state 2"]),
        (r#"{"cells": [[1,1,1]], "rule": "Wibble"}"#, &["Wibble"]),
        (r#"{"cells": [[1,1,1]], "rule": {"birth": [3]}}"#, &["`rule` must be a string"]),
        ("x = 3, y = 1, rules = B36/S23\n3o!", &["`rules`"]),
        ("#P 0 0\n#R Wibble\n***", &["Wibble"]),
        ("x = 3, y = 1, rule = Life_\n3o!", &["Life_"]),
        ("x = 3, y = 1, rule = -Life\n3o!", &["-Life"]),
        ("x = 3, y = 1, rule = Conway--History\n3o!", &["Conway--"]),
    ] {
        let message = text.parse::<Pattern>().expect_err(text).to_string();
        assert!(causes.iter().all(|cause| message.contains(cause)), "{text:?}: {message}");
    }
}

#[test]
fn a_rule_line_is_obeyed_wherever_it_stands() {
    for text in [
        "#R 23/36\n#P 0 0\n***",
        "#R 23/36\n***",
        "#R 23/36\n#Life 1.05\n***",
        "#Life 1.05\n***\n#R 23/36",
        "#Life 1.04\n#R23/36\n***",
        "#P\n#r b36/s23\n***",
        "#Life 1.06\n0 0\n#R 23/36\n1 0\n2 0",
        "#Life 1.06\n#r 23/36\n0 0\n1 0\n2 0",
        "#U 23/36\n#A\n0 0\n1 0\n2 0",
        "Rule: HighLife\n1,1,1",
        "#R 23/36\nxp2_111",
        "[M2]\n#r B36/S23\n$$$....***\n",
        "#R 23/36\nx = 3, y = 1\n3o!",
        "x = 3, y = 1\n#R B36/S23\n3o!",
        "#R 23/36\n3o!",
        "Rule: HighLife\nx = 3, y = 1\n3o!",
        "!Rule: 23/36\nOOO",
        "!Rule: B36/S23 (HighLife)\nOOO",
        "!Name: Blinker\n! rule = HighLife\nOOO",
        "!RULE:HighLife\n1,1,1",
        r#"{"rule": "B36/S23", "cells": [[1,1,1]]}"#,
        r#"{"cells": [[1,1,1]], "Rule": "HighLife"}"#,
        "rule = B36/S23, x = 3, y = 1\n3o!",
    ] {
        let pattern = read(text);
        assert_eq!((&pattern, pattern.rule().to_string().as_str()), (&read("3o!"), "B36/S23"), "{text:?}");
    }
    assert_eq!(read("x = 3, y = 1, rule = Life-History\n3A!"), read("3o!"));
    assert_eq!(*read("x = 3, y = 1, gen = 12\n3o!").generation(), 12);
}

#[test]
fn whatever_is_dropped_or_in_doubt_gets_a_note() {
    let rle = "x = 3, y = 3\nbo$2bo$3o!\n";
    for (text, note) in [
        (format!("{rle}\n#N Another\n{rle}"), "second pattern starts on line 5"),
        (format!("{rle}Or this: \n[code]2o$2o![/code]"), "second pattern starts on line 4"),
        ("!Name: A\n.O\n..O\nOOO\n!Name: B\nOO".into(), "second pattern starts on line 5"),
        ("#Life 1.05\n.*\n..*\n***\n#Life 1.05\n#P 9 9\n*".into(), "second pattern"),
        ("#Life 1.06\n1 0\n2 1\n0 2\n1 2\n2 2\n#Life 1.06\n9 9".into(), "second pattern"),
        ("#MCell\n#L .A$..A$3A\n#MCell\n#GAME Life\n#L A".into(), "second pattern"),
        ("[M2]\n$$$.....*$......*$....***\n[M2]\n*".into(), "second pattern"),
        ("xq4_456\nxs4_33".into(), "second pattern"),
        ("[[0,1,0],[0,0,1],[1,1,1]]\n[[0,1,0]]".into(), "second pattern"),
        (r#"{"cells": [[0,1,0],[0,0,1],[1,1,1]], "wrap": true}"#.into(), "`wrap` is unknown"),
        ("0,1,0\n0,0,1\n\n1,1,1".into(), "line 3 has no cells"),
        ("#R 23/36\nx = 3, y = 3, rule = Life\nbo$2bo$3o!".into(), "line 1 names the rule 23/36"),
        ("x = 3, y = 3, wrap = 1\nbo$2bo$3o!".into(), "`wrap` is unknown"),
    ] {
        let text: String = text;
        let pattern = read(&text);
        assert!(
            pattern == glider() && pattern.notes().iter().any(|said| said.contains(note)),
            "{text:?}: {:?}",
            pattern.notes()
        );
    }
    for whole in ["x = 3, y = 3\nbo$2bo$3o\n", "x = 3, y = 9\nbo$2bo$3o!", "bo$2bo$3o!\nx = 3 is the width!"] {
        assert_eq!(read(whole).notes(), [""; 0]);
    }
}

#[test]
fn cells_never_load_as_empty() {
    let on_one_line = ["#Life 1.06 0 1 1 2", "#Life 1.05 #P 0 0 ***", "[M2] (golly) #R B3/S23 ***$", "#MCell 4 #L 3A"];
    for text in
        on_one_line.into_iter().chain(["#Life 1.05\n###\n...", "#P 0 0\n##\n..", "!\n.11.", "x = 0, y = 0\n!3o"])
    {
        if let Ok(pattern) = text.parse::<Pattern>() {
            assert!(!pattern.is_empty(), "{text:?}");
        }
    }
    for empty in [
        "x = 0, y = 0\n!\nThanks!",
        "Nothing\nx = 0, y = 0\n!",
        "#MCell 4.20\n#GAME Life",
        "My board\n000\n000",
        "#Life 1.06\n#D None\n#R 23/36",
    ] {
        assert!(read(empty).is_empty());
    }
    assert_eq!(read("#MCell\n#LAAA"), read("3o!"));
}

#[test]
fn large_boards_pass_through_the_readers_buffers() {
    let mut random = fastrand::Rng::with_seed(1);
    let board: Vec<Vec<u8>> = (0..3).map(|_| (0..100_000).map(|_| random.u8(..2)).collect()).collect();
    let expected = Pattern::from_board(&board, &Options::new()).unwrap();
    let spelt = |symbols: [&str; 2], gap: &str, line_end: &str| {
        let row = |row: &Vec<u8>| row.iter().map(|&state| symbols[usize::from(state)]).collect::<Vec<_>>().join(gap);
        board.iter().map(row).collect::<Vec<_>>().join(line_end)
    };
    for text in [
        spelt(["0", "1"], "", "\n"),
        spelt(["0.0", "1.0"], ",", "\r\n"),
        spelt(["·", "█"], "", "\n"),
        spelt([".", "#"], "", "\n"),
        format!("[[{}]]", spelt(["False", "1.0"], ", ", "], [")),
    ] {
        assert!(text.parse::<Pattern>().unwrap() == expected, "{text:.50}");
    }
}

#[test]
fn a_comment_that_is_not_utf8_is_read_but_never_saved_over() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.rle");
    std::fs::write(&path, b"#O Ren\xe9\nbo$2bo$3o!").unwrap();
    let pattern = Pattern::open(&path).unwrap();
    assert!(pattern == glider() && pattern.comments().eq(["Ren\u{fffd}"]));
    assert!(pattern.save(&path).unwrap_err().to_string().contains("not UTF-8"));
}
