//! A scheduler runs the same command line again after each pre-emption.

use std::path::Path;
use std::process::Child;

use macrolife::{Int, Pattern};
use serde_json::Value;

use crate::advanced;
use crate::processes::{assert_is_later, chaos, has_advanced, names_in, run_in, signal, stoppable, wait_until};

const TORUS: &str = "B34/S34:T150,170";

/// Starts the command, and waits until it has replaced the file.
fn started(folder: &str, arguments: &str, file: &str) -> Child {
    let contents = || std::fs::read(Path::new(folder).join(file)).ok();
    let before = contents();
    let mut child = stoppable(&format!("{arguments} --checkpoint-every 10ms")).current_dir(folder).spawn().unwrap();
    wait_until(&mut child, || contents() != before);
    child
}

fn kill(mut child: Child) {
    child.kill().and(child.wait()).unwrap();
}

fn assert_is_refused(folder: &str, arguments: &str, file: &str, cause: &str) {
    let before = std::fs::read(Path::new(folder).join(file)).unwrap();
    let (code, _, stderr) = run_in(folder, arguments);
    assert!(code == 1 && stderr.contains(file) && stderr.contains(cause), "{arguments}: {stderr}");
    assert_eq!(std::fs::read(Path::new(folder).join(file)).unwrap(), before, "{arguments}");
}

#[test]
fn the_same_command_ends_where_an_unbroken_run_does() {
    const GENERATIONS: u32 = 400_000;
    for (distance, checkpoint) in [("-g 400000", "ck.mc"), ("--to 400007", "ck.mc.gz"), ("-g 400000", "start.mc")] {
        let (folder, path, soup) = chaos(TORUS);
        let start = advanced(&soup, 7);
        start.save(folder.path().join("start.mc")).unwrap();
        let arguments = format!("run start.mc {distance} -o out.rle --checkpoint {checkpoint}");
        for _ in 0..3 {
            kill(started(&path, &arguments, checkpoint));
        }
        let reached = Pattern::open(folder.path().join(checkpoint)).unwrap().generation().clone();
        let (code, _, stderr) = run_in(&path, &arguments);
        assert!(
            code == 0 && stderr.contains(&format!("resuming from {checkpoint} at generation {reached}")),
            "{stderr}"
        );
        let result = Pattern::open(folder.path().join("out.rle")).unwrap();
        assert_eq!((result.generation(), &result), (&Int::from(GENERATIONS + 7), &advanced(&start, GENERATIONS)));
        assert!(names_in(&path).iter().all(|name| !name.ends_with(".lock")));
    }
}

#[test]
fn a_finished_job_stays_finished_and_a_finished_run_from_the_checkpoint_goes_further() {
    let (folder, path, soup) = chaos(TORUS);
    let generation_after = |arguments: &str| {
        assert_eq!(run_in(&path, arguments).0, 0, "{arguments}");
        assert_is_later(folder.path().join("ck.mc"), &soup).generation().clone()
    };
    // As `mktemp` leaves it.
    std::fs::write(folder.path().join("ck.mc"), "").unwrap();
    for _ in 0..2 {
        assert_eq!(generation_after("run soup.mc -g 50 --checkpoint ck.mc"), 50);
        assert_eq!(generation_after("run ck.mc --to 50 --checkpoint ck.mc"), 50);
    }
    assert_eq!(generation_after("run ck.mc -g 50 --checkpoint ck.mc"), 100);
    assert_eq!(generation_after("run ck.mc -g 50 --checkpoint ./ck.mc"), 150);
}

#[test]
fn a_job_under_a_rule_file_resumes() {
    let folder = tempfile::tempdir().unwrap();
    let clock = Path::new("patterns/wireworld-clock.rle").canonicalize().unwrap();
    for flags in ["", "--rule WireWorld"] {
        let arguments = format!("run {} -g 99 --checkpoint ck.mc {flags}", clock.display());
        assert_eq!(run_in(&folder, &arguments).0, 0);
        let (code, _, stderr) = run_in(&folder, &arguments);
        assert!(code == 0 && stderr.contains("resuming"), "{stderr}");
    }
}

#[test]
fn saved_checkpoints_still_know_their_jobs() {
    let folder = tempfile::tempdir().unwrap();
    for (name, pattern) in [("acorn.mc", "acorn"), ("generations.mc", "'2A$BA3.C!' --rule 345/2/4")] {
        std::fs::copy(format!("tests/data/jobs/{name}"), folder.path().join(name)).unwrap();
        let (code, _, stderr) = run_in(&folder, &format!("run {pattern} -g 20 --checkpoint {name}"));
        assert!(code == 0 && stderr.contains("resuming"), "{stderr}");
    }
}

#[test]
fn a_file_of_another_job_or_of_none_is_left_alone() {
    let (folder, path, _) = chaos(TORUS);
    std::fs::write(folder.path().join("notes.txt"), "my notes\n").unwrap();
    std::fs::copy("tests/data/released/checkpoint.mc", folder.path().join("old.mc")).unwrap();
    assert_eq!(run_in(&path, "run acorn -g 100 --checkpoint ck.mc").0, 0);
    for (arguments, file, cause) in [
        ("run acorn -g 100", "notes.txt", "no checkpoint"),
        ("run acorn -g 100", "soup.mc", "no checkpoint"),
        ("run acorn -g 100", "old.mc", "run it as the pattern"),
        ("run rabbits -g 100", "ck.mc", "another pattern"),
        ("run acorn -g 100 --rule B36/S23", "ck.mc", "another pattern or rule"),
        ("run acorn -g 99", "ck.mc", "another generation"),
        ("run acorn --to 101", "ck.mc", "another generation"),
    ] {
        assert_is_refused(&path, &format!("{arguments} --checkpoint {file}"), file, cause);
    }
    let old = Pattern::open(folder.path().join("old.mc")).unwrap();
    assert_eq!(run_in(&path, "run old.mc -g 60 --checkpoint old.mc").0, 0);
    assert_eq!(Pattern::open(folder.path().join("old.mc")).unwrap(), advanced(&old, 60));
}

#[test]
fn a_second_process_is_refused() {
    let (folder, path, _) = chaos(TORUS);
    std::os::unix::fs::symlink("ck.mc", folder.path().join("link.mc")).unwrap();
    for (first, file, others) in [
        ("run soup.mc --to 2^60 --checkpoint ck.mc", "ck.mc", "run ck.mc -g 1 --checkpoint link.mc"),
        ("search --soups 1e12 --seed a -o t.json", "t.json", "search --merge t.json -o t.json"),
    ] {
        let mut child = started(&path, first, file);
        for arguments in [first, others] {
            let (code, _, stderr) = run_in(&path, arguments);
            assert!(code == 1 && stderr.contains("another process"), "{stderr}");
        }
        signal(&child, "TERM");
        child.wait().unwrap();
    }
    assert!(has_advanced(folder.path().join("ck.mc")));
    assert_eq!(names_in(&path), ["ck.mc", "link.mc", "soup.mc", "t.json"]);
}

fn totals(folder: &str, file: &str) -> Value {
    serde_json::from_slice(&std::fs::read(Path::new(folder).join(file)).unwrap()).unwrap()
}

#[test]
fn a_search_that_is_killed_and_rerun_has_the_totals_of_an_unbroken_one() {
    let (_folder, path, _) = chaos(TORUS);
    assert_eq!(run_in(&path, "search --soups 20000 --seed k -o whole.json").0, 0);
    assert_eq!(run_in(&path, "search --soups 100 --seed k -o first.json").0, 0);
    std::fs::copy(format!("{path}/first.json"), format!("{path}/c.json")).unwrap();
    for (stopped, resumed, file) in [
        ("--soups 20000 --seed k", None, "a.json"),
        ("--soups 19900 --merge first.json", None, "b.json"),
        ("--soups 19900 --merge c.json", None, "c.json"),
        ("--soups 20000 --seed k", Some("--soups 20000 --merge d.json"), "d.json"),
    ] {
        for _ in 0..2 {
            kill(started(&path, &format!("search {stopped} -o {file}"), file));
        }
        let (code, _, stderr) = run_in(&path, &format!("search {} -o {file}", resumed.unwrap_or(stopped)));
        assert!(code == 0 && stderr.contains(&format!("resuming from {file}")), "{stderr}");
        assert_eq!(totals(&path, file), totals(&path, "whole.json"), "{stopped}");
    }
}

#[test]
fn totals_are_replaced_only_by_totals_that_include_them() {
    let (folder, path, _) = chaos(TORUS);
    std::fs::write(folder.path().join("notes.txt"), "my notes\n").unwrap();
    assert_eq!(run_in(&path, "search --soups 50 --seed k -o t.json").0, 0);
    assert_eq!(run_in(&path, "search --soups 50 --seed k --start 50 -o u.json").0, 0);
    assert_is_refused(&path, "search --soups 50 --seed k -o notes.txt", "notes.txt", "not the JSON of a search");
    for other in [
        "--soups 50 --seed j",
        "--soups 49 --seed k",
        "--soups 50 --seed k --start 50",
        "--soups 50 --seed k --symmetry C2_4",
        "--soups 50 --seed k --rule B36/S23",
        "--merge u.json",
    ] {
        assert_is_refused(&path, &format!("search {other} -o t.json"), "t.json", "another search");
    }
    for (arguments, soups) in [
        ("--soups 50 --seed k", "50"),
        ("--merge u.json t.json", "100"),
        ("--merge u.json t.json", "100"),
        ("--soups 120 --seed k", "120"),
        ("--soups 30 --merge t.json", "150"),
        ("--soups 30 --merge t.json", "180"),
    ] {
        assert_eq!(run_in(&path, &format!("search {arguments} -o t.json")).0, 0, "{arguments}");
        assert_eq!(totals(&path, "t.json")["soups"], soups, "{arguments}");
    }
}
