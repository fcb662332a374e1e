//! Every command keeps to the memory cap.

use std::path::Path;
use std::time::Duration;

use macrolife::{ErrorKind, Format, Limits, Options, Pattern, Rect};
use serde_json::Value;

use crate::processes::{chaos, in_shell, kibibytes, run_in};
use crate::{advanced, named, saved};

/// What the docs allow the process beyond the cap.
const ALLOWANCE_MIB: u64 = 16;
/// The code of a release build takes up to this much of that. A build with checks takes more, which is not held against it.
const CODE_MIB: u64 = 10;

/// Runs the command in a folder, and returns its exit code and its output.
fn within(mebibytes: u64, folder: impl AsRef<Path>, arguments: &str) -> (i32, String) {
    let line = format!("{arguments} --memory {mebibytes}MiB >stdout.txt 2>stderr.txt");
    let (mut child, mut peak, mut code) = (in_shell("exec", &line).current_dir(&folder).spawn().unwrap(), 0, 0);
    while child.try_wait().unwrap().is_none() {
        peak = peak.max(kibibytes(child.id(), "VmHWM:").unwrap_or(0));
        code = code.max(kibibytes(child.id(), "RssFile:").unwrap_or(0));
        std::thread::sleep(Duration::from_millis(2));
    }
    let peak = peak - code.saturating_sub(CODE_MIB << 10);
    assert!(peak <= (mebibytes + ALLOWANCE_MIB) << 10, "{arguments}: {peak} KiB");
    (child.wait().unwrap().code().unwrap(), std::fs::read_to_string(folder.as_ref().join("stdout.txt")).unwrap())
}

#[test]
fn a_run_with_checkpoints_keeps_to_it() {
    for algorithm in ["hashlife", "auto"] {
        let (folder, ..) = chaos("B2/S");
        let arguments = format!(
            "run soup.mc --to 2^60 --time-limit 3s --algorithm {algorithm} --checkpoint a.mc --checkpoint-every 1s"
        );
        assert_eq!(within(24, &folder, &arguments).0, 3);
    }
}

#[test]
fn long_lists_are_streamed() {
    const GLIDERS: usize = 60_000;
    let folder = tempfile::tempdir().unwrap();
    let gun = advanced(&named("gosper glider gun"), 30 * GLIDERS);
    gun.save(folder.path().join("gun.mc")).unwrap();
    let (code, json) = within(8, &folder, "find gun.mc glider --any-phase --any-orientation --limit 400000 --json");
    let json: Value = serde_json::from_str(&json).unwrap();
    let tops = json["matches"].as_array().unwrap().iter().map(|found| found["top"].as_str().unwrap().parse().unwrap());
    let tops: Vec<i64> = tops.collect();
    assert!(code == 0 && tops.len() == GLIDERS && tops.is_sorted_by(|above, below| above < below));

    let (code, json) = within(8, &folder, "diff gun.mc b! --limit 100000 --json");
    assert_eq!((code, json.matches(r#""x""#).count()), (4, 100_000));

    let gun = gun.with_limits(Limits::new().memory(2 << 20));
    assert_eq!(gun.find_any(&named("glider"), true, true, GLIDERS).unwrap_err().kind(), ErrorKind::Memory);
    assert_eq!(gun.compare(&Pattern::default(), 100_000).unwrap_err().kind(), ErrorKind::Memory);
}

#[test]
fn a_list_of_many_batches_is_in_reading_order() {
    let (across, down) = (5000, 3);
    let corners: Vec<_> = (0..across * down).map(|at| (at % across * 5, at / across * 5)).collect();
    let is_upright = |&(x, y): &(i64, i64)| (x + y) % 15 == 0;
    let blinker = |corner: &(i64, i64)| {
        let (dx, dy) = if is_upright(corner) { (0, 1) } else { (1, 0) };
        [0, 1, 2].map(|step| (corner.0 + step * dx, corner.1 + step * dy))
    };
    let blinkers = Pattern::from_cells(corners.iter().flat_map(blinker)).unwrap();
    let found = blinkers.find_all(&"3o!".parse().unwrap(), true, false).unwrap();
    let place = |corner: &(i64, i64)| {
        let (width, height) = if is_upright(corner) { (1, 3) } else { (3, 1) };
        Rect::new(corner.0, corner.1, width, height)
    };
    assert!(found.iter().map(|found| found.place).eq(corners.iter().map(place)));
}

#[test]
fn totals_of_many_objects_are_kept_and_merged_within_it() {
    let folder = tempfile::tempdir().unwrap();
    let search = "search --seed a --rule B5678/S45678";
    assert_eq!(within(8, &folder, &format!("{search} --soups 6000 -o a.json")).0, 0);
    let (code, json) = within(8, &folder, "search --merge a.json --json");
    assert_eq!((code, &json), (0, &std::fs::read_to_string(folder.path().join("a.json")).unwrap()));
    assert!(json.matches("apgcode").count() > 2000);

    // Totals that fill their share stop the search, and open again under the same cap.
    assert_eq!(within(2, &folder, &format!("{search} --soups 1e6 --threads 1 -o b.json")).0, 3);
    assert_eq!(within(2, &folder, "search --merge b.json").0, 0);
    assert_eq!(within(1, &folder, "search --merge b.json").0, 3);

    let mut sorted: serde_json::Map<String, Value> = serde_json::from_str(&json).unwrap();
    sorted.sort_keys();
    std::fs::write(folder.path().join("sorted.json"), Value::Object(sorted).to_string()).unwrap();
    assert_eq!(within(32, &folder, "search --merge sorted.json --json"), (0, json));
}

#[test]
fn a_row_may_be_of_any_length() {
    const PAIRS: usize = 600_000;
    let folder = tempfile::tempdir().unwrap();
    for (pair, [open, between, close]) in [
        ("0,1,", ["", "0\n", "0\n"]),
        ("0 1 ", ["", "\n", "\n"]),
        (";1;", ["1;", "\n1;", "\n"]),
        ("01", ["", "\n", "\n"]),
        ("0,1,", ["[[", "0],[", "0]]"]),
    ] {
        let row = pair.repeat(PAIRS);
        std::fs::write(folder.path().join("wide.txt"), [open, &row, between, &row, close].concat()).unwrap();
        let (code, json) = within(2, &folder, "info wide.txt --json");
        let population = 2 * (PAIRS + usize::from(open == "1;"));
        assert!(code == 0 && json.contains(&format!(r#""population":"{population}""#)), "{pair} {open}: {json}");
    }
}

#[test]
fn the_work_on_a_very_deep_tree_is_counted() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(within(32, &folder, "run o! --rule B1/S -g 1e9999 --checkpoint deep.mc").0, 3);
    assert_eq!(within(32, &folder, "info deep.mc").0, 0);
    assert_eq!(within(8, &folder, "run blinker -g 1e9999").0, 3);
    assert_eq!(within(32, &folder, "run glider -g 1e999").0, 0);
    assert_eq!(run_in(&folder, "transform glider --translate 1e9999,1e9999 -o far.mc").0, 0);
    assert_eq!(within(16, &folder, "convert far.mc far.lif").0, 0);
    assert_eq!(within(16, &folder, "run far.mc -g 5 --algorithm hashlife").0, 3);
}

#[test]
fn a_checkpoint_that_the_cap_forced_opens_under_that_cap() {
    for (rule, algorithm) in [("B2/S", "auto"), ("B2/S", "hashlife"), ("345/2/4", "auto")] {
        let (folder, ..) = chaos(rule);
        let arguments = format!("run soup.mc --to 2^60 --algorithm {algorithm} --checkpoint a.mc");
        assert_eq!(within(2, &folder, &arguments).0, 3);
        assert_eq!(within(2, &folder, "info a.mc").0, 0, "{rule} {algorithm}");
        assert_eq!(within(2, &folder, &arguments).0, 3);
        assert!(std::fs::read_to_string(folder.path().join("stderr.txt")).unwrap().contains("resuming"));
    }
}

#[test]
fn our_own_macrocell_opens_in_little_more_than_its_tree() {
    for (rule, side) in [("B3/S23", 3500), ("345/2/4", 1500)] {
        let options = Options::new().rule(rule.parse().unwrap());
        let soup = advanced(&Pattern::soup(&Rect::new(0, 0, side, side), 0.5, 1, &options).unwrap(), 2);
        let text = saved(&soup, Format::Macrocell);
        let small = Options::new().memory(3 << 20);
        assert_eq!(Pattern::read(text.as_bytes(), &small).unwrap(), soup);

        let (signature, rest) = text.split_once('\n').unwrap();
        assert_eq!(Pattern::read(format!("[M2]\n{rest}").as_bytes(), &small).unwrap_err().kind(), ErrorKind::Memory);
        let cut: Vec<_> = rest.lines().collect();
        let cut = format!("[M2] (macrolife 0.1.0)\n{}\n", cut[..cut.len() - 1].join("\n"));
        let [ours, other] =
            [&cut, &cut.replacen("macrolife", "another", 1)].map(|text| text.parse::<Pattern>().unwrap_err());
        assert_eq!(ours.to_string(), other.to_string());
        let far_back = format!("{signature}\n{rest}4 1 0 0 0\n").parse::<Pattern>().unwrap_err();
        assert!(far_back.to_string().contains("delete the text after `[M2]`"), "{far_back}");
    }
}

#[test]
fn the_copy_of_tiles_that_lie_far_apart_is_counted() {
    let mut random = fastrand::Rng::with_seed(1);
    let corners = (0..4000).map(|_| (random.i64(0..1 << 50) * 64 + 30, random.i64(0..1 << 50) * 64 + 30));
    let blinkers = Pattern::from_cells(corners.flat_map(|(x, y)| [(x, y), (x + 1, y), (x + 2, y)])).unwrap();
    let folder = tempfile::tempdir().unwrap();
    blinkers.save(folder.path().join("far.mc")).unwrap();
    let codes = [12, 14, 16, 20, 32].map(|cap| {
        let (code, _) = within(cap, &folder, &format!("run far.mc -g 2 --algorithm dense --checkpoint {cap}.mc"));
        assert_eq!(Pattern::open(folder.path().join(format!("{cap}.mc"))).unwrap(), blinkers);
        code
    });
    assert_eq!((codes[0], codes[4]), (3, 0));
}

#[test]
fn a_small_tree_of_very_many_squares_is_not_listed_beyond_the_cap() {
    // Blocks 64 cells apart, 2^20 on a side.
    let mut text = String::from("[M2]\n#R B3/S23\n**$**$\n");
    for level in 4..=26 {
        let (child, others) = (level - 3, if level > 6 { level - 3 } else { 0 });
        text += &format!("{level} {child} {others} {others} {others}\n");
    }
    let (_folder, path, _) = chaos("B3/S23");
    std::fs::write(format!("{path}/blocks.mc"), text).unwrap();
    let arguments = format!("run {path}/blocks.mc -g 1 --algorithm dense --memory 24MiB --checkpoint {path}/saved.mc");
    // The limit turns memory far beyond the cap into an abort.
    let output = in_shell("ulimit -v 150000; exec", &arguments).output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(3) && stderr.contains("does not fit in the 24 MiB"), "{stderr}");
}

#[test]
fn a_picture_that_does_not_fit_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(within(16, &folder, "render glider --size 16384 -o a.png").0, 3);
    assert_eq!(within(16, &folder, "render acorn -g 1e6 -o b.png").0, 0);
    assert!(!folder.path().join("a.png").exists());
}
