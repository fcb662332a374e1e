//! Runs that are stopped, killed, starved or unable to save lose nothing.

use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

use macrolife::{Options, Pattern, Rect};

use crate::advanced;
use crate::cli::{GUN, command, run};

/// A folder with a soup that stays chaotic for ever.
fn chaos(rule: &str) -> (tempfile::TempDir, String, Pattern) {
    let folder = tempfile::tempdir().unwrap();
    let soup =
        Pattern::soup(&Rect::new(-50, -50, 100, 100), 0.5, 1, &Options::new().rule(rule.parse().unwrap())).unwrap();
    soup.save(folder.path().join("soup.mc")).unwrap();
    let path = folder.path().to_str().unwrap().to_owned();
    (folder, path, soup)
}

fn wait_until(child: &mut Child, ready: impl Fn() -> bool) {
    while !ready() {
        assert!(child.try_wait().unwrap().is_none(), "the run ended early");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn signal(child: &Child, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success());
}

fn has_advanced(path: impl AsRef<Path>) -> bool {
    Pattern::open(path).is_ok_and(|saved| *saved.generation() > 0)
}

fn assert_is_later(path: impl AsRef<Path>, start: &Pattern) -> Pattern {
    let saved = Pattern::open(path).unwrap();
    assert!(*saved.generation() > 0 && saved.rule() == start.rule());
    assert_eq!(saved, advanced(start, saved.generation()));
    saved
}

#[test]
fn a_run_killed_at_random_resumes_to_the_same_cells() {
    let (_folder, path, soup) = chaos("B34/S34:T150,170");
    let (checkpoint, mut random) = (format!("{path}/soup.mc"), fastrand::Rng::with_seed(1));
    for _ in 0..6 {
        let before = std::fs::read(&checkpoint).unwrap();
        let mut child =
            command(&format!("run {checkpoint} --to 2^60 --checkpoint {checkpoint} --checkpoint-every 10ms"))
                .spawn()
                .unwrap();
        wait_until(&mut child, || std::fs::read(&checkpoint).unwrap() != before);
        std::thread::sleep(Duration::from_micros(random.u64(..30_000)));
        child.kill().and(child.wait()).unwrap();
    }
    let goal = Pattern::open(&checkpoint).unwrap().generation() + 1001;
    assert_eq!(run(&format!("run {checkpoint} --to {goal} --checkpoint {checkpoint}")).0, 0);
    assert_eq!(*assert_is_later(&checkpoint, &soup).generation(), goal);
}

#[test]
fn signals_stop_a_run_and_save_it() {
    for (name, code) in [("INT", 130), ("TERM", 143)] {
        let (folder, path, soup) = chaos("B2/S");
        let mut child = command(&format!("run {path}/soup.mc --to 2^60 --json -o {path}/out.rle --checkpoint {path}/saved.mc.gz --checkpoint-every 50ms")).spawn().unwrap();
        wait_until(&mut child, || has_advanced(folder.path().join("saved.mc.gz")));
        signal(&child, name);
        let output = child.wait_with_output().unwrap();
        let summary: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!((output.status.code(), folder.path().join("out.rle").exists()), (Some(code), false));
        assert_eq!(
            summary["generation"],
            assert_is_later(folder.path().join("saved.mc.gz"), &soup).generation().to_string()
        );
    }
}

#[test]
fn limits_save_beside_the_output_under_a_new_name() {
    let (folder, path, soup) = chaos("B2/S");
    let stop_at = |limit: &str| run(&format!("run {path}/soup.mc --to 2^60 -o {path}/out.rle {limit}"));
    let first = folder.path().join("out.unfinished.mc");
    // A slow machine gets as long as it needs to take a step.
    let mut by_time = stop_at("--time-limit 250ms");
    for seconds in (0..16).map(|doublings| 1 << doublings) {
        if by_time.0 != 3 || has_advanced(&first) {
            break;
        }
        let _ = std::fs::remove_file(&first);
        by_time = stop_at(&format!("--time-limit {seconds}s"));
    }
    let by_memory = stop_at("--memory 300KiB");
    for ((code, _, stderr), name) in [(by_time, "out.unfinished.mc"), (by_memory, "out.unfinished-2.mc")] {
        assert!(code == 3 && stderr.contains(name) && !folder.path().join("out.rle").exists(), "{stderr}");
        assert_is_later(folder.path().join(name), &soup);
    }
}

#[test]
fn a_result_too_large_for_its_format_is_kept_as_macrocell() {
    let (folder, path, _) = chaos("B3/S23");
    let (code, _, stderr) = run(&format!("run {GUN} -g 1e30 -o {path}/soup.rle"));
    assert!(code == 1 && stderr.contains("soup-2.mc"), "{stderr}");
    assert_eq!(
        Pattern::open(folder.path().join("soup-2.mc")).unwrap().population(),
        crate::int("166666666666666666666666666713")
    );
}

#[test]
fn a_full_disk_leaves_the_previous_file_whole() {
    let (folder, path, soup) = chaos("B2/S");
    let script =
        format!("ulimit -f 1; exec {} run {path}/soup.mc -g 100 -o {path}/soup.mc", env!("CARGO_BIN_EXE_macrolife"));
    assert_eq!(Command::new("sh").args(["-c", &script]).output().unwrap().status.code(), Some(1));
    assert_eq!(
        (Pattern::open(folder.path().join("soup.mc")).unwrap(), folder.path().read_dir().unwrap().count()),
        (soup, 1)
    );
}

#[test]
fn devices_and_links_work_as_targets() {
    assert!(run("convert 3o! /dev/stdout").1.ends_with("3o!\n"));
    let (folder, path, _) = chaos("B3/S23");
    std::os::unix::fs::symlink("soup.mc", folder.path().join("link.mc")).unwrap();
    assert_eq!(run(&format!("convert 3o! {path}/link.mc")).0, 0);
    assert_eq!(Pattern::open(folder.path().join("soup.mc")).unwrap(), crate::known("blinker"));
}

#[test]
#[cfg(target_os = "linux")]
fn peak_memory_stays_within_the_cap() {
    for algorithm in ["hashlife", "auto"] {
        let (_folder, path, _) = chaos("B2/S");
        let arguments = format!(
            "run {path}/soup.mc --to 2^60 --memory 24MiB --time-limit 3s --algorithm {algorithm} --checkpoint {path}/a.mc --checkpoint-every 1s"
        );
        let (mut child, mut peak) = (command(&arguments).spawn().unwrap(), 0);
        while child.try_wait().unwrap().is_none() {
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            let kilobytes =
                status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse().ok());
            peak = peak.max(kilobytes.unwrap_or(0));
            std::thread::sleep(Duration::from_millis(5));
        }
        assert!(peak > 0 && peak <= (24 + 16) << 10, "{algorithm}: {peak} KiB");
    }
}
