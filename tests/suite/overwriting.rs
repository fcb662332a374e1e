//! No command replaces a file that it read with less than that held.

use macrolife::{Pattern, Universe};

use crate::cli::run;

const GLIDER: &str = "x = 3, y = 3\nbo$2bo$3o!\n";

/// Runs a command in which `FILE` has these contents. Returns its exit code and message, and the file afterwards.
fn run_on(arguments: &str, name: &str, contents: &[u8]) -> (i32, String, Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, contents).unwrap();
    let roundabout = folder.path().join(".").join(name);
    let arguments = arguments.replacen("FILE", path.to_str().unwrap(), 1).replace("FILE", roundabout.to_str().unwrap());
    let (code, _, stderr) = run(&arguments);
    (code, stderr, std::fs::read(path).unwrap())
}

fn assert_refused(arguments: &str, name: &str, contents: impl AsRef<[u8]>, lost: &str) {
    let (code, message, after) = run_on(arguments, name, contents.as_ref());
    assert!(code == 1 && message.contains("would lose") && message.contains(lost), "{arguments}: {message}");
    assert_eq!(after, contents.as_ref());
}

#[test]
fn every_command_spares_a_second_pattern() {
    for arguments in [
        "convert FILE FILE",
        "run FILE -g 1e30 -o FILE",
        "run FILE -g 1 --checkpoint FILE",
        "transform FILE --rotate 90 -o FILE",
        "crop FILE --region 0,0,9,9 -o FILE",
        "combine union block FILE -o FILE",
        "rewind FILE -g 4 -o FILE",
        "replace block block FILE -o FILE",
        "metafy block --on FILE -o FILE",
    ] {
        assert_refused(arguments, "a.rle", GLIDER.repeat(2), "second pattern");
    }
}

#[test]
fn whatever_else_a_file_holds_is_spared() {
    let case = |name: &str| std::fs::read(format!("tests/data/cases/{name}")).unwrap();
    let described_rule = format!(
        "x = 1, y = 1, rule = WireWorld\nA!\n{}\n@ICONS\ncircles",
        include_str!("../../patterns/WireWorld.rule")
    );
    assert_refused("convert FILE FILE", "a.mc", case("mc-frames.mc"), "timeline");
    assert_refused("convert FILE FILE --format rle", "a.zip", case("zip-one-pattern.zip"), "archive");
    assert_refused("convert FILE FILE", "a.rle", format!("Dear Ann,\n{GLIDER}"), "text above");
    assert_refused("convert FILE FILE", "a.rle", format!("{GLIDER}Found in 1969."), "text below");
    assert_refused("convert FILE FILE", "a.rle", described_rule, "rule's text");
    assert_refused("convert FILE FILE --rule Life", "a.rle", "x = 2, y = 1, rule = LifeHistory\nAD!", "marks");
    assert_refused("convert FILE FILE", "a.lif", "#Life 1.06\n#D Mine\n0 0", "comments");
    assert_refused("convert FILE FILE --format plaintext", "a.rle", format!("#CXRLE Gen=5\n{GLIDER}"), "generation");
    assert_refused("combine union block FILE -o FILE", "a.rle", format!("#C Mine\n{GLIDER}"), "comments");
    assert_refused("find FILE glider -o FILE", "a.rle", GLIDER, "pattern");
}

#[test]
fn a_file_that_is_read_whole_can_be_replaced() {
    let marked = "#C Labels\nx = 3, y = 1, rule = LifeHistory\nADB!\n";
    assert_eq!(run_on("convert FILE FILE", "a.rle", marked.as_bytes()), (0, String::new(), marked.into()));
    for format in ["rle", "mc"] {
        let wire = run(&format!("convert patterns/wireworld-clock.rle - --format {format}")).1;
        assert_eq!(
            run_on("convert FILE FILE", &format!("a.{format}"), wire.as_bytes()),
            (0, String::new(), wire.into())
        );
    }
    assert_eq!(run_on("run FILE -g 1 -o FILE", "a.cells", b"!Mine\nOOO").2, b"! Mine\nO\nO\nO\n");
    assert_eq!(run_on("combine union block FILE -o FILE", "a.rle", GLIDER.as_bytes()).0, 0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_comes_as_standard_input_is_spared() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.rle");
    for (contents, code) in [(GLIDER.repeat(2), 1), (GLIDER.into(), 0)] {
        std::fs::write(&path, &contents).unwrap();
        let mut convert = crate::cli::command(&format!("convert - {}", path.display()));
        let output = convert.stdin(std::fs::File::open(&path).unwrap()).output().unwrap();
        let is_unchanged = std::fs::read_to_string(&path).unwrap() == contents;
        assert_eq!((output.status.code(), is_unchanged), (Some(code), code == 1));
    }
}

#[test]
fn the_library_spares_it_too() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.rle");
    std::fs::write(&path, GLIDER.repeat(2)).unwrap();
    let mut life = Universe::open(&path).unwrap();
    life.advance(4).unwrap();
    assert!(life.save(&path).unwrap_err().to_string().contains("second pattern"));
    assert!(Pattern::open(&path).unwrap().save(folder.path().join("b.rle")).is_ok());
}
