//! A file that has lost its end is refused.

use macrolife::{Format, Pattern};

use crate::{advanced, known, read, saved};

fn refusal(text: &str) -> String {
    text.parse::<Pattern>().expect_err(text).to_string()
}

#[test]
fn our_files_are_whole_or_refused_wherever_they_are_cut() {
    for pattern in [known("gosper-glider-gun"), advanced(&known("acorn"), 900), known("wireworld-clock")] {
        for format in [Format::Rle, Format::Macrocell] {
            let text = saved(&pattern, format);
            let is_misread = |cut: Pattern| cut != pattern || cut.rule() != pattern.rule();
            let misread: Vec<_> = (0..text.len()).filter(|&end| text[..end].parse().is_ok_and(is_misread)).collect();
            assert!(misread.is_empty(), "{misread:?} in {text}");
        }
    }
}

#[test]
fn rle_without_its_end_mark_needs_all_its_rows_and_a_line_break() {
    for end in ["\n", "\r\n", "$\n", "\n  ", "\n```\n"] {
        assert_eq!(read(&format!("x = 3, y = 3\nbo$2bo$3o{end}")), read("bo$2bo$3o!"));
    }
    assert!(refusal("x = 3, y = 3\nbo$2bo$3o").contains("no line break"));
    assert!(refusal("x = 0, y = 0\nbo$2bo$3o").contains("no line break"));
    assert!(refusal("x = 3, y = 4\nbo$2bo$3o$\n").contains("after 3 of its 4 rows"));
    assert_eq!(read("bo$2bo$3o"), read("bo$2bo$3o!"));
}

#[test]
fn macrocell_from_elsewhere_is_judged_by_its_nodes() {
    let ours = saved(&known("gosper-glider-gun"), Format::Macrocell);
    let lines: Vec<_> = ours.lines().collect();
    let shortened = |signature: &str| format!("{signature}\n{}\n", lines[1..lines.len() - 2].join("\n"));
    let nodes = lines.iter().filter(|line| !line.starts_with(['[', '#'])).count();
    assert!(refusal(&shortened(lines[0])).contains(&format!("after {} of its {nodes} nodes", nodes - 2)));
    assert!(refusal(&shortened("[M2] (golly 4.2)")).contains("nothing refers to node"));

    let leaves: String = (0..12).map(|at| format!("{}{}*$\n", "$".repeat(at / 8), ".".repeat(at % 8))).collect();
    assert!(refusal(&format!("[M2]\n{leaves}4 0 0 0 1")).contains("may be cut"));
    assert_eq!(read(&format!("[M2]\n{leaves}4 0 0 0 12")).population(), 1);
}
