//! Runs that are stopped, killed, starved or unable to save lose nothing.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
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

/// The command, started by a shell as `launch`, such as `ulimit -f 1; exec`.
fn in_shell(launch: &str, arguments: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{launch} {} {arguments}", env!("CARGO_BIN_EXE_macrolife"))]);
    shell.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    shell
}

/// The command with no signal ignored, even if the tests run under `nohup`.
fn stoppable(arguments: &str) -> Command {
    in_shell(if cfg!(target_os = "linux") { "exec env --default-signal" } else { "exec" }, arguments)
}

/// A figure from the status of a process, unless it has ended.
#[cfg(target_os = "linux")]
fn kibibytes(process: u32, label: &str) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix(label)?.trim().strip_suffix(" kB")?.parse().ok())
}

/// Whether a thread other than the first is asleep.
#[cfg(target_os = "linux")]
fn has_sleeping_thread(process: u32) -> bool {
    let mut others = std::fs::read_dir(format!("/proc/{process}/task")).unwrap().skip(1);
    others.any(|thread| std::fs::read_to_string(thread.unwrap().path().join("status")).unwrap().contains("(sleeping)"))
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
    for (name, code) in [("INT", 130), ("TERM", 143), ("HUP", 129), ("XCPU", 152)] {
        let (folder, path, soup) = chaos("B2/S");
        let mut child = stoppable(&format!("run {path}/soup.mc --to 2^60 --json -o {path}/out.rle --checkpoint {path}/saved.mc.gz --checkpoint-every 50ms")).spawn().unwrap();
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
#[cfg(target_os = "linux")]
fn the_viewer_ends_when_its_terminal_closes() {
    use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};
    use rustix::termios::{Winsize, tcsetwinsize};

    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let window = openpt(flags).unwrap();
    unlockpt(&window).unwrap();
    tcsetwinsize(&window, Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
    let terminal = || ioctl_tiocgptpeer(&window, flags).unwrap();
    let (_folder, path, _) = chaos("B2/S");
    // In a session of its own, it is sent the hangup by the system.
    let mut child = in_shell("exec env --default-signal setsid --ctty", &format!("view {path}/soup.mc"))
        .stdin(terminal())
        .stdout(terminal())
        .stderr(terminal())
        .spawn()
        .unwrap();
    let mut screen = BufReader::new(std::fs::File::from(window));
    let mut shown = Vec::new();
    while !shown.ends_with(b"B2/") {
        screen.read_until(b'/', &mut shown).unwrap();
    }
    drop(screen);
    // Exit code 1 is for a frame that was being drawn at that moment.
    assert!(matches!(child.wait().unwrap().code(), Some(1 | 129)));
}

#[test]
fn a_hangup_that_was_ignored_stays_ignored() {
    let (folder, path, _) = chaos("B34/S34:T150,170");
    let checkpoint = folder.path().join("saved.mc");
    let arguments = format!("run {path}/soup.mc --to 2^60 --checkpoint {path}/saved.mc --checkpoint-every 50ms");
    let mut child = in_shell("exec nohup", &arguments).spawn().unwrap();
    wait_until(&mut child, || has_advanced(&checkpoint));
    signal(&child, "HUP");
    for _ in 0..3 {
        let before = std::fs::read(&checkpoint).unwrap();
        wait_until(&mut child, || std::fs::read(&checkpoint).unwrap() != before);
    }
    signal(&child, "TERM");
    assert_eq!(child.wait().unwrap().code(), Some(143));
}

#[test]
fn two_interrupts_at_once_are_one() {
    for _ in 0..5 {
        let (folder, path, soup) = chaos("B34/S34:T150,170");
        let arguments =
            format!("run {path}/soup.mc --to 2^60 --json --checkpoint {path}/saved.mc --checkpoint-every 50ms");
        let mut child = command(&arguments).spawn().unwrap();
        wait_until(&mut child, || has_advanced(folder.path().join("saved.mc")));
        let burst = format!("for _ in 1 2 3 4 5 6 7 8; do kill -INT {}; done", child.id());
        Command::new("sh").args(["-c", &burst]).status().unwrap();
        let summary: serde_json::Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
        let saved = assert_is_later(folder.path().join("saved.mc"), &soup);
        assert_eq!(summary["generation"], saved.generation().to_string());
    }
}

#[test]
fn a_later_interrupt_quits_a_save_that_hangs() {
    let (_folder, path, _) = chaos("B34/S34:T150,170");
    // Nobody reads the pipe, so the save never starts.
    assert!(Command::new("mkfifo").arg(format!("{path}/pipe")).status().unwrap().success());
    let arguments = format!("run {path}/soup.mc --to 2^60 --time-limit 200ms --checkpoint {path}/pipe");
    let mut child = command(&arguments).spawn().unwrap();
    BufReader::new(child.stderr.take().unwrap()).read_line(&mut String::new()).unwrap();
    while child.try_wait().unwrap().is_none() {
        signal(&child, "INT");
        std::thread::sleep(Duration::from_millis(100));
    }
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
#[cfg(target_os = "linux")]
fn a_limit_on_addresses_stops_a_run_with_a_checkpoint() {
    // Cells that each grow into a square at the speed of light.
    let cells = (0..2500).map(|at| (at % 50 * 1024, at / 50 * 1024));
    let seed = Pattern::from_cells(cells).unwrap().with_rule("B12/S".parse().unwrap()).unwrap();
    for (limit, flags) in [("-v 90000", ""), ("-v 150000", "--memory 8G"), ("-d 70000", "")] {
        let (folder, path, _) = chaos("B2/S");
        seed.save(folder.path().join("soup.mc")).unwrap();
        let arguments = format!("run {path}/soup.mc --to 2^60 --algorithm dense --checkpoint {path}/saved.mc {flags}");
        let output = in_shell(&format!("ulimit {limit}; exec"), &arguments).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(3) && stderr.contains("ulimit -v"), "{limit} {flags}: {stderr}");
        assert_is_later(folder.path().join("saved.mc"), &seed);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn short_addresses_are_not_spent_on_a_heap_for_an_idle_thread() {
    // glibc keeps such a heap only by chance, but the peak shows every attempt.
    const HEAP_KIB: u64 = 64 << 10;
    let (_folder, path, _) = chaos("B34/S34:T150,170");
    let run = format!("run {path}/soup.mc --to 2^60 --algorithm dense --checkpoint {path}/saved.mc");
    for arguments in [&run, "search --soups 1e12 --seed a"] {
        let mut child = in_shell("ulimit -v 120000; exec", arguments).spawn().unwrap();
        let process = child.id();
        // The thread that waits for signals has started, and sleeps.
        wait_until(&mut child, || has_sleeping_thread(process));
        let peak = kibibytes(process, "VmPeak:");
        child.kill().and(child.wait()).unwrap();
        assert!(peak.unwrap() < HEAP_KIB, "{arguments}: {peak:?} KiB");
    }
}

#[test]
fn a_run_outlives_a_failed_checkpoint() {
    let (folder, path, soup) = chaos("B34/S34:T150,170");
    let (disk, away) = (folder.path().join("disk"), folder.path().join("away"));
    std::fs::create_dir(&disk).unwrap();
    let arguments = format!("run {path}/soup.mc --to 2^60 --checkpoint {path}/disk/a.mc --checkpoint-every 50ms");
    let mut child = command(&arguments).spawn().unwrap();
    let mut stderr = BufReader::new(child.stderr.take().unwrap()).lines();
    wait_until(&mut child, || has_advanced(disk.join("a.mc")));
    std::fs::rename(&disk, &away).unwrap();
    assert!(stderr.next().unwrap().unwrap().starts_with("warning: the checkpoint"));
    let last_good = assert_is_later(away.join("a.mc"), &soup);
    std::fs::rename(&away, &disk).unwrap();
    assert!(stderr.next().unwrap().unwrap().ends_with("was saved"));
    child.kill().and(child.wait()).unwrap();
    assert!(assert_is_later(disk.join("a.mc"), &soup).generation() > last_good.generation());
}

#[test]
#[cfg(target_os = "linux")]
fn a_result_that_cannot_be_written_is_saved_elsewhere() {
    let (folder, path, soup) = chaos("B2/S");
    std::os::unix::fs::symlink("/dev/full", folder.path().join("full.png")).unwrap();
    for (command, output, name) in [("run", "/dev/full", "macrolife.mc"), ("render", "full.png", "macrolife-2.mc")] {
        let arguments = format!("{command} soup.mc -g 30 -o {output}");
        let output = in_shell(&format!("cd {path}; exec"), &arguments).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && stderr.contains(&format!("saved as {name}")), "{stderr}");
        assert_eq!(*assert_is_later(folder.path().join(name), &soup).generation(), 30);
    }
}

#[test]
fn a_stopped_run_whose_folder_is_gone_is_saved_in_the_current_one() {
    let (folder, path, soup) = chaos("B34/S34:T150,170");
    let disk = folder.path().join("disk");
    std::fs::create_dir(&disk).unwrap();
    let arguments = "run soup.mc --to 2^60 --checkpoint disk/a.mc --checkpoint-every 50ms";
    let mut child = command(arguments).current_dir(&path).spawn().unwrap();
    wait_until(&mut child, || has_advanced(disk.join("a.mc")));
    std::fs::rename(&disk, folder.path().join("away")).unwrap();
    signal(&child, "TERM");
    let output = child.wait_with_output().unwrap();
    assert!(output.status.code() == Some(1) && String::from_utf8(output.stderr).unwrap().contains("a.unfinished.mc"));
    assert_is_later(folder.path().join("a.unfinished.mc"), &soup);
}

#[test]
fn months_are_not_taken_for_minutes() {
    let (_folder, path, _) = chaos("B2/S");
    let outcome = |time: &str| run(&format!("run 3o! -g 1 --checkpoint {path}/a.mc --checkpoint-every {time}"));
    assert!(outcome("10M").0 == 2 && outcome("10M").2.contains("`M` stands for months"));
    assert_eq!((outcome("10m").0, outcome("1d").0), (0, 0));
}

#[test]
fn a_series_that_is_stopped_plots_what_it_has() {
    let (folder, path, _) = chaos("B2/S");
    let mut child =
        command(&format!("series {path}/soup.mc --to 2^60 --every 10 --plot {path}/a.svg")).spawn().unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().take(4).count(), 4);
    signal(&child, "TERM");
    assert_eq!(child.wait().unwrap().code(), Some(143));
    let (code, stdout, _) = run(&format!("series {path}/soup.mc --to 2^60 --log --plot {path}/b.svg --time-limit 1s"));
    assert_eq!(code, 3);
    // A machine may be too slow even to read the file in time.
    for name in ["a.svg", "b.svg"].into_iter().take(stdout.lines().count().clamp(1, 2)) {
        assert!(std::fs::read_to_string(folder.path().join(name)).unwrap().contains("<polyline"));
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
    let output =
        in_shell("ulimit -f 1; exec", &format!("run {path}/soup.mc -g 100 -o {path}/soup.mc")).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8(output.stderr).unwrap().contains("could not be saved elsewhere"));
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
            peak = peak.max(kibibytes(child.id(), "VmHWM:").unwrap_or(0));
            std::thread::sleep(Duration::from_millis(5));
        }
        assert!(peak > 0 && peak <= (24 + 16) << 10, "{algorithm}: {peak} KiB");
    }
}

#[test]
#[cfg(target_os = "linux")]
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
