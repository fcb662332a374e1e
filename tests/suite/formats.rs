//! Writing, and reading back.

use std::io::{self, Write};

use fastrand::Rng;
use macrolife::{ErrorKind, Format, Options, Pattern};

use crate::naive::{Automaton, Grid, collected, moved};
use crate::{advanced, int, known, read, saved};

#[test]
fn each_format_keeps_all_that_it_can_hold() {
    let (mut random, folder) = (Rng::with_seed(1), tempfile::tempdir().unwrap());
    for round in 0..120 {
        let mut rule = Automaton::random(&mut random);
        rule.grid = (round % 3 == 0).then(|| Grid::random(&mut random));
        let cells = rule.soup(&mut random, round % 50);
        let source = format!(
            "#N A name\n#O Zoë\n#C\n#C   x = 1! [code]\n#C XRLE Pos=1,1\n#CXRLE Gen={}\n{}",
            random.u128(..),
            rule.rle(&cells)
        );
        let mut pattern: Pattern = source.parse().unwrap();
        assert!(collected(pattern.cells()) == cells);
        if rule.grid.is_none() {
            pattern = pattern.translate((random.i128(..) >> random.u32(..128), random.i64(-99..99))).unwrap();
        }
        for name in ["a.rle", "a.mc", "a.RLE.gz", "a.mc.gz", "a.cells", "a.lif"] {
            let path = folder.path().join(name);
            let notes = match pattern.save(&path) {
                Err(error)
                    if cells.values().any(|&state| state > 1)
                        && error.to_string().contains("cannot hold states")
                        && !name.contains("mc") =>
                {
                    continue;
                }
                outcome => outcome.unwrap(),
            };
            let read = Pattern::open(&path).unwrap();
            let noted = |what: &str| notes.iter().any(|note| note.contains(what));
            assert_eq!(read.rule(), pattern.rule(), "{name}");
            assert_eq!(read == pattern, !noted("the position"), "{name}");
            let shape = |pattern: &Pattern| {
                let later = advanced(pattern, 3);
                later.rule().whole_grid(later.bounds()).map(|area| later.to_board(&area).unwrap())
            };
            assert!(shape(&read) == shape(&pattern), "{name} {}", pattern.rule());
            assert_eq!(read.generation() == pattern.generation(), !noted("the generation"));
            assert_eq!(
                read.comments().eq(pattern.comments()) && read.name() == Some("A name"),
                !noted("the comments"),
                "{name}"
            );
        }
    }
}

#[test]
fn rle_is_written_as_golly_writes_it() {
    assert_eq!(saved(&"boo$$$oob1o!".parse().unwrap(), Format::Rle), "x = 4, y = 4, rule = B3/S23\nb2o3$2obo!\n");
    assert_eq!(saved(&Pattern::default(), Format::Rle), "x = 0, y = 0, rule = B3/S23\n!\n");
    let states = "#CXRLE Pos=-1,2 Gen=3\nx = 6, y = 1, rule = /2/256\nA.X2pAyO!\n";
    assert_eq!(saved(&states.parse().unwrap(), Format::Rle), states);
    assert!(saved(&known("204p41"), Format::Rle).lines().all(|line| line.len() <= 70));
}

#[test]
fn cells_survive_the_readers_and_writers_buffers() {
    let mut random = Rng::with_seed(2);
    let wide =
        (0..60_000).map(|_| ((random.i64(0..3_000_000), random.i64(0..3)), 1)).chain((5000..9000).map(|x| ((x, 1), 1)));
    let cells = moved(&wide.collect(), (-77, 30));
    let pattern = Pattern::from_cells(cells.keys().copied()).unwrap();
    assert!(collected(pattern.cells()) == cells);
    for format in [Format::Rle, Format::Macrocell, Format::Life106] {
        assert_eq!(saved(&pattern, format).replace('\n', "\r\n").parse::<Pattern>().unwrap(), pattern);
    }
    let broken = saved(&pattern, Format::Rle).replace('!', "\n  ?");
    let error = broken.parse::<Pattern>().unwrap_err();
    assert_eq!((error.line(), error.column()), (Some(broken.lines().count() as u64), Some(3)));
}

#[test]
fn comments_stay_text() {
    let pattern: Pattern = format!("#C \u{1b}[2J\u{9b}a\u{85}b\n#C {}\n3o!", "é3o$".repeat(30_000)).parse().unwrap();
    let written = saved(&pattern, Format::Rle);
    assert!(written.lines().all(|line| line.len() < 5000 && !line.contains(char::is_control)));
    assert_eq!(written.parse::<Pattern>().unwrap(), known("blinker"));
}

#[test]
fn a_failing_writer_gives_an_error() {
    struct Full(usize);
    impl Write for Full {
        fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
            self.0 = self.0.checked_sub(buffer.len()).ok_or(io::ErrorKind::StorageFull)?;
            Ok(buffer.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let soup = Pattern::soup(&macrolife::Rect::new(0, 0, 600, 600), 0.5, 1, &Options::new()).unwrap();
    for format in [Format::Rle, Format::Macrocell, Format::Plaintext, Format::Life106] {
        for room in [0, saved(&soup, format).len() - 1] {
            assert_eq!(soup.write(Full(room), format).unwrap_err().kind(), ErrorKind::Io);
        }
    }
}

#[test]
fn a_refused_save_leaves_the_previous_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("gun.rle");
    known("block").save(&path).unwrap();
    let far_apart = known("block").union(&known("block").translate((int("2^70"), 0)).unwrap()).unwrap();
    for pattern in [crate::advanced(&known("gosper-glider-gun"), int("1e15")), far_apart] {
        assert_eq!(pattern.save(&path).unwrap_err().kind(), ErrorKind::TooLarge);
    }
    assert_eq!((Pattern::open(&path).unwrap(), folder.path().read_dir().unwrap().count()), (known("block"), 1));
}

/// Text that means something to one of the readers.
const LOADED_PHRASES: [&str; 30] = [
    "[code]",
    "[/code]",
    "[code=rle]",
    "```",
    "~~~",
    "x = 3, y = 3",
    "rule = B36/S23",
    "3o$!",
    "!",
    "#",
    "#R 23/36",
    "#P 1 1",
    "#Life 1.06",
    "[M2]",
    "#MCell",
    "Name:",
    "!Name: a",
    "LL state-numbering lifelib",
    "XRLE Pos=1,1",
    "#CLL state-numbering lifelib",
    ".O.",
    "0,1,0",
    "[[0,1]]",
    "P1 1 1 ",
    "xs4_33",
    "<html>",
    "\u{1a}",
    "\u{feff}",
    "\u{a0}",
    "\u{85}",
];

#[test]
fn any_comments_survive_every_format_and_leave_the_cells_alone() {
    let mut random = Rng::with_seed(3);
    for round in 0..400 {
        let mut source = String::new();
        for _ in 0..random.usize(1..5) {
            source += random.choice(["#N ", "#O ", "#C "]).unwrap();
            for _ in 0..random.usize(0..4) {
                match random.u8(..8) {
                    0 => source.push(random.char(' '..)),
                    1 => source.push(' '),
                    // Long enough to be wrapped, or to fill a reader's buffer.
                    2 if round % 10 == 0 => source += &"a".repeat(random.choice([3996, 3999, 200_000]).unwrap()),
                    _ => source += random.choice(LOADED_PHRASES).unwrap(),
                }
            }
            source.push('\n');
        }
        let cells = random.choice(["!", "o!", "3o!", "bo$2bo$3o!", "o3$2o!"]).unwrap();
        let two_states: Pattern = format!("{source}x = 0, y = 0\n{cells}").parse().unwrap();
        let more_states: Pattern = format!("{source}x = 0, y = 0, rule = /2/4\nABC!").parse().unwrap();
        let formats = [Format::Rle, Format::Macrocell, Format::Plaintext, Format::Life106];
        for (pattern, formats) in [(&two_states, &formats[..]), (&more_states, &formats[..2])] {
            for &format in formats {
                let written = saved(pattern, format);
                let read: Pattern = written.parse().unwrap_or_else(|error| panic!("{error} in {written:.300}"));
                assert_eq!((&read, read.rule(), read.notes()), (pattern, pattern.rule(), &[][..]), "{written:.300}");
                let joined =
                    |pattern: &Pattern| pattern.comments().collect::<String>().replace(char::is_whitespace, "");
                assert!(format == Format::Life106 || joined(&read) == joined(pattern), "{written:.300}");
            }
        }
    }
}

#[test]
fn every_comment_is_kept_and_one_line_dates_them() {
    let comments = ["Found in 1971, 5 cells, see the letter", "Generation: 7", "gen=7, pop=5", "Size 3x3", "A classic"];
    let lines: String = comments.iter().map(|comment| format!("#C {comment}\n")).collect();
    let pattern = read(&format!("#CXRLE Gen=7\n{lines}x = 3, y = 3\nb2o$2o$bo!"));
    assert!(advanced(&pattern, 0).comments().eq(comments));

    let later = advanced(&pattern, 10);
    let mut edited = macrolife::Universe::new(pattern.clone()).unwrap();
    edited.set((9, 9), 1).unwrap();
    let dated = comments.into_iter().chain(["The comments above describe the pattern as it was at generation 7."]);
    for changed in [
        read(&saved(&later, Format::Plaintext)),
        advanced(&read(&saved(&later, Format::Rle)), 10),
        edited.to_pattern().unwrap(),
        pattern.crop(&macrolife::Rect::new(0, 0, 2, 2)).unwrap(),
        pattern.union(&known("pulsar")).unwrap(),
    ] {
        assert!(changed.comments().eq(dated.clone()));
    }
    assert!(read("#C Above\n3o!\n#C Below").comments().eq(["Above", "Below"]));
    assert!(read("#C Mine\n3o!\n#C Theirs\nx = 1, y = 1\no!").comments().eq(["Mine"]));
    assert!(advanced(&read("#C Found in 1969\n3o!"), 1).comments().eq(["Found in 1969"]));
}

#[test]
fn pictures_and_lists_reopen_as_the_same_automaton() {
    let wire = std::fs::read_to_string("patterns/WireWorld.rule").unwrap();
    for text in [
        format!("x = 0, y = 0, rule = WireWorld\nA.A$A!\n{wire}"),
        "x = 0, y = 0, rule = LifeHistory\n3A!".into(),
        "#C Rule: HighLife\nx = 0, y = 0, rule = B3/S23\n3o$obo$3o!".into(),
        "#CXRLE Gen=3\nx = 0, y = 0, rule = B026/S1\n3o$o!".into(),
        "#CXRLE Pos=1,0\nx = 0, y = 0, rule = R1,C2,S3-5,B4,NL\n5o$5o$2obo!".into(),
    ] {
        let pattern = read(&text);
        for format in [Format::Plaintext, Format::Life106] {
            let reopened = read(&saved(&pattern, format));
            assert_eq!((reopened.rule(), reopened.generation()), (pattern.rule(), pattern.generation()), "{text:.50}");
            assert_eq!(
                crate::at_origin(&advanced(&reopened, 1)),
                crate::at_origin(&advanced(&pattern, 1)),
                "{text:.50}"
            );
        }
    }
}

#[test]
fn saving_says_what_golly_will_not_read() {
    let folder = tempfile::tempdir().unwrap();
    let notes = |pattern: &Pattern, name: &str| pattern.save(folder.path().join(name)).unwrap().concat();
    let glider = known("glider");
    let under = |rule: &str| glider.with_rule(rule.parse().unwrap()).unwrap();
    let far = glider.translate((0, 1i64 << 31)).unwrap();
    let wide = crate::beside(&glider.translate((-(1i64 << 30), 0)).unwrap(), &glider, (1 << 30, 0));
    for (pattern, noted, unnoted, note) in [
        (far, "a.rle", "a.mc", "2^31"),
        (wide, "a.rle", "a.mc", "2^31"),
        (known("wireworld-clock"), "a.rle.gz", "a.rle", "WireWorld.rule"),
        (under("HighLife"), "a.cells", "a.rle", "as Life"),
        (under("B026/S1"), "a.mc", "a.rle", "B0 without S8"),
        (under("R2,C0,M1,S3..8,B4..5,NM"), "a.mc", "a.rle", "Larger than Life"),
        (under("R1,C0,M0,S2..3,B3..3,NM"), "a.mc", "a.rle", "Larger than Life"),
    ] {
        assert!(notes(&pattern, noted).contains(note), "{note}");
        assert_eq!(notes(&pattern, unnoted), "");
    }
    assert_eq!(notes(&under("B0123478/S01234678"), "a.mc"), "");
}

#[test]
fn a_universe_has_its_files_notes() {
    let life: macrolife::Universe = "3o!\nx = 2, y = 2\n2o$2o!".parse().unwrap();
    assert_eq!(life.notes(), ["a second pattern starts on line 2; only the first was read"]);
}

#[test]
fn states_are_numbered_as_golly_does() {
    let nodes = "#R /2/4\n1 1 2 3 0\n";
    let expected: Pattern = "#CXRLE Pos=-1,0\nx = 2, y = 2, rule = /2/4\nAB$C!".parse().unwrap();
    let (golly, lifelib) = ("#CLL state-numbering golly\n", "#CLL state-numbering lifelib\n");
    for lines in [golly, &format!("{lifelib}{golly}"), "#C LL state-numbering lifelib\n"] {
        assert_eq!(format!("[M2]\n{lines}{nodes}").parse::<Pattern>().unwrap(), expected);
    }
    for foreign in [format!("[M2]\n{lifelib}{nodes}"), format!("{lifelib}x = 2, y = 1, rule = /2/4\nAB!")] {
        assert!(foreign.parse::<Pattern>().unwrap_err().to_string().contains("lifelib's own way"));
    }
    assert!(saved(&expected, Format::Macrocell).contains(golly));
    assert!(!saved(&format!("{lifelib}3o!").parse().unwrap(), Format::Macrocell).contains("numbering"));
}
