//! Memory and threads as the system sees them. Each test measures a process of its own.

use std::process::Command;

use macrolife::{Algorithm, Limits, Options, Pattern, Rect, Universe};
use rayon::prelude::*;

use crate::{advanced, known};

/// Runs the calling test again, by itself, and returns whether this is that run.
fn is_alone() -> bool {
    const MARK: &str = "MACROLIFE_TEST_ALONE";
    if std::env::var_os(MARK).is_some() {
        return true;
    }
    let name = std::thread::current().name().unwrap().to_owned();
    let mut command = Command::new(std::env::current_exe().unwrap());
    let output = command.args([&name, "--exact", "--test-threads", "2"]).env(MARK, "1").output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && report.contains("1 passed"), "{report}");
    false
}

/// A figure from the kernel's status of this process. Sizes are in KiB.
fn status(field: &str) -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':')).unwrap();
    line.split_whitespace().next().unwrap().parse().unwrap()
}

fn soup(side: u32, options: &Options) -> Pattern {
    Pattern::soup(&Rect::new(0, 0, side, side), 0.5, 1, options).unwrap()
}

fn threaded(threads: usize) -> Limits {
    Limits::new().threads(threads).algorithm(Algorithm::Hashlife)
}

#[test]
fn small_results_do_not_keep_their_sources() {
    if !is_alone() {
        return;
    }
    let large = soup(3000, &Options::new());
    let dot = soup(8, &Options::new());
    let before = status("RssAnon");
    let mut kept = Vec::new();
    for at in 0..30 {
        kept.push(large.crop(&Rect::new(at, at, 10, 10)).unwrap());
        kept.push(large.intersection(&dot).unwrap());
        kept.push(large.difference(&large).unwrap());
    }
    // Each source takes over 1 MiB.
    assert!(status("RssAnon") - before < 8 << 10, "{} KiB for {} results", status("RssAnon") - before, kept.len());
}

#[test]
fn the_cap_holds_on_any_number_of_threads() {
    const CAP_KIB: u64 = 16 << 10;
    /// Pages of the program that the system takes back after the peak would pass for data.
    const SLACK_KIB: u64 = 1 << 10;
    if !is_alone() {
        return;
    }
    let before = status("VmHWM");
    let mut peak = 0;
    let file_pages = || status("RssFile") + status("RssShmem");
    let files_before = file_pages();
    for threads in [8, 256] {
        let mut life =
            Universe::new(soup(1000, &Options::new().limits(threaded(threads)).memory(CAP_KIB << 10))).unwrap();
        life.advance(600).unwrap();
        peak = status("VmHWM") - before - (file_pages() - files_before);
        assert!(peak <= CAP_KIB + SLACK_KIB, "{peak} KiB on {threads} threads");
    }
    assert!(peak > CAP_KIB / 2, "the run is too small to test the cap");
}

#[test]
fn universes_share_one_pool() {
    if !is_alone() {
        return;
    }
    let before = status("Threads");
    let mut kept = Vec::new();
    for _ in 0..10 {
        let mut life = Universe::new(known("acorn").with_limits(threaded(3))).unwrap();
        life.advance(5206).unwrap();
        assert_eq!(life.population(), 633);
        kept.push(life);
    }
    assert_eq!(status("Threads"), before + 3);
}

#[test]
fn calls_from_a_rayon_pool_use_that_pool() {
    if !is_alone() {
        return;
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let before = status("Threads");
    let settle = |_| advanced(&known("acorn").with_limits(threaded(4)), 5206).population();
    assert!(pool.install(|| (0..8).into_par_iter().map(settle).all(|population| population == 633)));
    assert_eq!(status("Threads"), before);
}
