//! A long write can be stopped, and a failed one says where.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command};

use macrolife::{CancelToken, ErrorKind, Format, Limits, Pattern};
use signal_hook::consts::{SIGINT, SIGKILL, SIGTERM};

use crate::processes::{
    assert_is_later, chaos, in_shell, last_signal, names_in, run_in, signal, stoppable, wait_until,
};
use crate::{advanced, named};

/// Its RLE has about 4 GB.
const GENERATIONS: u64 = 3_000_000_000;
const GUN: &str = "gosper-glider-gun";

fn wait_for_megabytes(child: &mut Child) {
    let counts = format!("/proc/{}/io", child.id());
    let written = || -> Option<u64> {
        std::fs::read_to_string(&counts).ok()?.lines().find_map(|line| line.strip_prefix("wchar: ")?.parse().ok())
    };
    wait_until(child, || written() > Some(2 << 20));
}

#[test]
fn a_write_that_is_stopped_leaves_the_previous_file_and_saves_the_run() {
    let result = advanced(&named(GUN), GENERATIONS);
    let output = "g.rle";
    for (name, number) in [("INT", SIGINT), ("TERM", SIGTERM), ("KILL", SIGKILL)] {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(output), "o!").unwrap();
        let mut child =
            stoppable(&format!("run {GUN} -g {GENERATIONS} -o {output}")).current_dir(&folder).spawn().unwrap();
        wait_for_megabytes(&mut child);
        signal(&child, name);
        assert_eq!(last_signal(&mut child), Some(number));
        assert_eq!(std::fs::read(folder.path().join(output)).unwrap(), b"o!");
        if number != SIGKILL {
            assert_eq!(names_in(&folder), ["g.mc", output]);
            assert_eq!(Pattern::open(folder.path().join("g.mc")).unwrap(), result);
        }
    }
}

#[test]
fn the_time_limit_stops_a_write() {
    let folder = tempfile::tempdir().unwrap();
    advanced(&named(GUN), GENERATIONS).save(folder.path().join("gun.mc")).unwrap();
    for arguments in ["convert gun.mc g.rle.gz", "transform gun.mc --rotate 90 -o g.rle", "convert gun.mc - >/dev/null"]
    {
        let (code, _, stderr) = run_in(&folder, &format!("{arguments} --time-limit 0.3s"));
        assert!(code == 3 && stderr.contains("time limit"), "{stderr}");
        assert_eq!(names_in(&folder), ["gun.mc"]);
    }
    let (code, stdout, stderr) = run_in(&folder, "run gun.mc -g 0 -o g.rle --time-limit 2s --json");
    assert!(code == 3 && stderr.contains("saved as g.mc") && stdout.contains(r#""stopped":"time_limit""#), "{stderr}");
    let listing = "find gun.mc glider --any-phase --any-orientation --limit 100000000 --time-limit 1s >/dev/null";
    assert_eq!(run_in(&folder, listing).0, 3);
}

#[test]
fn the_library_saves_stopped_work_unless_it_is_told_to_stop_that_too() {
    let token = CancelToken::new();
    token.cancel();
    let limits = Limits::new().cancel_token(token);
    let gun = advanced(&named(GUN), 3_000_000).with_limits(limits.clone());
    assert!(gun.write(std::io::sink(), Format::Life106).is_ok());
    assert_eq!(gun.write_with(std::io::sink(), Format::Life106, &limits).unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn a_file_that_is_sure_to_be_too_large_is_refused_before_a_byte_is_written() {
    for (generations, format) in [(GENERATIONS, Format::Life106), (10_000_000_000, Format::Rle)] {
        let error = advanced(&named(GUN), generations).write(&mut [][..], format).unwrap_err();
        assert!(error.kind() == ErrorKind::TooLarge && error.to_string().contains("8 GiB"), "{error}");
    }
    // One cell with long coordinates does not make those of a million others long.
    let near = advanced(&named(GUN), 12_000_000);
    let both = near.union(&named("block").translate((crate::int("1e9000"), 0)).unwrap()).unwrap();
    assert_eq!(both.write(&mut [][..], Format::Life106).unwrap_err().kind(), ErrorKind::Io);
}

#[test]
fn a_stopped_render_saves_its_run() {
    let (folder, path, soup) = chaos("B2/S");
    let (code, _, stderr) = run_in(&path, "render soup.mc -g 2^60 -o a.png --memory 300KiB");
    assert!(code == 3 && stderr.contains("a.unfinished.mc"), "{stderr}");
    assert_is_later(folder.path().join("a.unfinished.mc"), &soup);

    let arguments = "render soup.mc -g 9 -o b.gif --frames 9000 --region -300,-300,600,600";
    let mut child = stoppable(arguments).current_dir(&path).spawn().unwrap();
    wait_for_megabytes(&mut child);
    signal(&child, "TERM");
    assert_eq!(last_signal(&mut child), Some(SIGTERM));
    assert_eq!(*assert_is_later(folder.path().join("b.mc"), &soup).generation(), 9);
    assert_eq!(names_in(&path), ["a.unfinished.mc", "b.mc", "soup.mc"]);
}

#[test]
fn ctrl_c_ends_a_shell_loop() {
    let (folder, path, _) = chaos("B34/S34:T150,170");
    let program = env!("CARGO_BIN_EXE_macrolife");
    let run = format!("{program} run soup.mc --to 2^60 --checkpoint $n.mc --checkpoint-every 10ms");
    let script = format!("for n in 1 2; do {run} >/dev/null 2>&1; exit 9; done");
    let mut shell = Command::new("env");
    shell.args(["--default-signal", "bash", "-c", &script]).current_dir(&path).process_group(0);
    let mut shell = shell.spawn().unwrap();
    wait_until(&mut shell, || folder.path().join("1.mc").exists());
    Command::new("bash").args(["-c", &format!("kill -INT -- -{}", shell.id())]).status().unwrap();
    assert_eq!(shell.wait().unwrap().signal(), Some(SIGINT));
}

#[test]
fn a_file_that_is_replaced_keeps_its_owner_its_group_and_its_permissions() {
    let (folder, path, _) = chaos("B3/S23");
    let file = folder.path().join("soup.mc");
    // Only root can set these up, and for anybody else they stay their own.
    let _ = std::os::unix::fs::chown(&file, Some(1234), Some(5678));
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o660)).unwrap();
    let access = || file.metadata().map(|found| (found.uid(), found.gid(), found.mode())).unwrap();
    let before = access();
    assert_eq!(run_in(&path, "convert glider soup.mc").0, 0);
    assert_eq!((access(), Pattern::open(&file).unwrap()), (before, named("glider")));
}

#[test]
fn a_failed_write_names_the_file_and_a_folder_that_is_the_cause() {
    let (_folder, path, _) = chaos("B3/S23");
    for (command, file) in [
        ("convert soup.mc", "a.rle"),
        ("render soup.mc -o", "a.png"),
        ("render glider -o", "a.gif"),
        ("series glider --to 99 --every 1 --plot", "a.svg"),
        ("search --soups 99 --seed a -o", "a.json"),
    ] {
        let full = in_shell("ulimit -f 1; exec", &format!("{command} {file}")).current_dir(&path).output().unwrap();
        let stderr = String::from_utf8(full.stderr).unwrap();
        assert!(full.status.code() == Some(1) && stderr.contains(&format!("{file}: File too large")), "{stderr}");
        for folder in ["/absent", "/proc"] {
            let (code, _, stderr) = run_in(&path, &format!("{command} {folder}/{file}"));
            let cause = format!("{folder}/{file}: no file can be made in the folder {folder}:");
            assert!(code == 1 && stderr.contains(&cause), "{stderr}");
        }
    }
    assert_eq!(names_in(&path), ["soup.mc"]);
}
