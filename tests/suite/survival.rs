//! Runs that are stopped, killed, starved or unable to save lose nothing.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::time::Duration;

use macrolife::Pattern;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXCPU};

use crate::cli::{GUN, command, run};
#[cfg(target_os = "linux")]
use crate::processes::kibibytes;
use crate::processes::{assert_is_later, chaos, has_advanced, in_shell, last_signal, signal, stoppable, wait_until};

/// Whether a thread other than the first is asleep.
#[cfg(target_os = "linux")]
fn has_sleeping_thread(process: u32) -> bool {
    let mut others = std::fs::read_dir(format!("/proc/{process}/task")).unwrap().skip(1);
    others.any(|thread| std::fs::read_to_string(thread.unwrap().path().join("status")).unwrap().contains("(sleeping)"))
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
    for (name, number) in [("INT", SIGINT), ("TERM", SIGTERM), ("HUP", SIGHUP), ("XCPU", SIGXCPU)] {
        let (folder, path, soup) = chaos("B2/S");
        let mut child = stoppable(&format!("run {path}/soup.mc --to 2^60 --json -o {path}/out.rle --checkpoint {path}/saved.mc.gz --checkpoint-every 50ms")).spawn().unwrap();
        wait_until(&mut child, || has_advanced(folder.path().join("saved.mc.gz")));
        signal(&child, name);
        let output = child.wait_with_output().unwrap();
        let summary: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!((output.status.signal(), folder.path().join("out.rle").exists()), (Some(number), false));
        assert_eq!(
            summary["generation"],
            assert_is_later(folder.path().join("saved.mc.gz"), &soup).generation().to_string()
        );
    }
}

/// What a window of 80 columns is sent, and the terminal that a program sees of it.
#[cfg(target_os = "linux")]
fn window_and_terminal() -> (BufReader<std::fs::File>, std::os::fd::OwnedFd) {
    use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};
    use rustix::termios::{Winsize, tcsetwinsize};

    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let window = openpt(flags).unwrap();
    unlockpt(&window).unwrap();
    tcsetwinsize(&window, Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
    let terminal = ioctl_tiocgptpeer(&window, flags).unwrap();
    (BufReader::new(window.into()), terminal)
}

#[test]
#[cfg(target_os = "linux")]
fn a_long_run_shows_its_rate_the_time_left_and_its_memory() {
    let (mut screen, terminal) = window_and_terminal();
    let (_folder, path, _) = chaos("B34/S34:T150,170");
    let mut child =
        stoppable(&format!("run {path}/soup.mc -g 1e10")).env("TERM", "xterm").stderr(terminal).spawn().unwrap();
    let mut parser = vt100::Parser::new(24, 80, 0);
    while !parser.screen().contents().contains(" left, ") {
        let mut shown = Vec::new();
        screen.read_until(b'B', &mut shown).unwrap();
        parser.process(&shown);
    }
    signal(&child, "TERM");
    child.wait().unwrap();
    let line = parser.screen().contents();
    assert!(line.contains(" generation ") && line.contains("/s, ") && line.ends_with("iB"), "{line}");
}

#[test]
#[cfg(target_os = "linux")]
fn the_viewer_ends_when_its_terminal_closes() {
    let (mut screen, terminal) = window_and_terminal();
    let (_folder, path, _) = chaos("B2/S");
    // In a session of its own, it is sent the hangup by the system.
    let mut child = in_shell("exec env --default-signal setsid --ctty", &format!("view {path}/soup.mc"))
        .stdin(terminal.try_clone().unwrap())
        .stdout(terminal.try_clone().unwrap())
        .stderr(terminal)
        .spawn()
        .unwrap();
    let mut shown = Vec::new();
    while !shown.ends_with(b"B2/") {
        screen.read_until(b'/', &mut shown).unwrap();
    }
    drop(screen);
    // Exit code 1 is for a frame that was being drawn at that moment.
    let status = child.wait().unwrap();
    assert!(status.code() == Some(1) || status.signal() == Some(SIGHUP));
}

#[test]
fn signals_that_were_ignored_stay_ignored() {
    let (folder, path, _) = chaos("B34/S34:T150,170");
    let checkpoint = folder.path().join("saved.mc");
    let arguments = format!("run {path}/soup.mc --to 2^60 --checkpoint {path}/saved.mc --checkpoint-every 50ms");
    let mut child = in_shell("trap '' INT; exec nohup", &arguments).spawn().unwrap();
    wait_until(&mut child, || has_advanced(&checkpoint));
    signal(&child, "HUP");
    signal(&child, "INT");
    for _ in 0..3 {
        let before = std::fs::read(&checkpoint).unwrap();
        wait_until(&mut child, || std::fs::read(&checkpoint).unwrap() != before);
    }
    signal(&child, "TERM");
    assert_eq!(last_signal(&mut child), Some(SIGTERM));
}

#[test]
fn two_interrupts_at_once_are_one() {
    for _ in 0..5 {
        let (folder, path, soup) = chaos("B34/S34:T150,170");
        let arguments =
            format!("run {path}/soup.mc --to 2^60 --json --checkpoint {path}/saved.mc --checkpoint-every 50ms");
        let mut child = stoppable(&arguments).spawn().unwrap();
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
    let mut child = stoppable(&arguments).spawn().unwrap();
    BufReader::new(child.stderr.take().unwrap()).read_line(&mut String::new()).unwrap();
    while child.try_wait().unwrap().is_none() {
        signal(&child, "INT");
        std::thread::sleep(Duration::from_millis(100));
    }
    assert_eq!(last_signal(&mut child), Some(SIGINT));
}

#[test]
#[cfg(target_os = "linux")]
fn a_limit_on_addresses_stops_a_run_with_a_checkpoint() {
    // Cells that each grow into a square at the speed of light, from the middle of a tile.
    let cells = (0..2500).map(|at| (at % 50 * 1024 + 32, at / 50 * 1024 + 32));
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
    let mut child = stoppable(&arguments).spawn().unwrap();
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
    assert_eq!(last_signal(&mut child), Some(SIGTERM));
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
