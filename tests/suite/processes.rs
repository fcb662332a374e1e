//! Starting, watching and stopping the command.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use macrolife::{Options, Pattern, Rect};

use crate::advanced;

/// A folder with a soup that stays chaotic for ever.
pub fn chaos(rule: &str) -> (tempfile::TempDir, String, Pattern) {
    let folder = tempfile::tempdir().unwrap();
    let soup =
        Pattern::soup(&Rect::new(-50, -50, 100, 100), 0.5, 1, &Options::new().rule(rule.parse().unwrap())).unwrap();
    soup.save(folder.path().join("soup.mc")).unwrap();
    let path = folder.path().to_str().unwrap().to_owned();
    (folder, path, soup)
}

pub fn wait_until(child: &mut Child, ready: impl Fn() -> bool) {
    while !ready() {
        assert!(child.try_wait().unwrap().is_none(), "the run ended early");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn signal(child: &Child, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success());
}

/// The command, started by a shell as `launch`, such as `ulimit -f 1; exec`.
pub fn in_shell(launch: &str, arguments: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{launch} {} {arguments}", env!("CARGO_BIN_EXE_macrolife"))]);
    shell.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    shell
}

/// The command with no signal ignored, even if the tests run under `nohup`.
pub fn stoppable(arguments: &str) -> Command {
    in_shell(if cfg!(target_os = "linux") { "exec env --default-signal" } else { "exec" }, arguments)
}

/// A figure from the status of a process, unless it has ended.
#[cfg(target_os = "linux")]
pub fn kibibytes(process: u32, label: &str) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix(label)?.trim().strip_suffix(" kB")?.parse().ok())
}

pub fn has_advanced(path: impl AsRef<Path>) -> bool {
    Pattern::open(path).is_ok_and(|saved| *saved.generation() > 0)
}

pub fn assert_is_later(path: impl AsRef<Path>, start: &Pattern) -> Pattern {
    let saved = Pattern::open(path).unwrap();
    assert!(*saved.generation() > 0 && saved.rule() == start.rule());
    assert_eq!(saved, advanced(start, saved.generation()));
    saved
}

/// The signal that the process died by.
pub fn last_signal(child: &mut Child) -> Option<i32> {
    child.wait().unwrap().signal()
}

/// The exit code, standard output and standard error of the command, run in a folder.
pub fn run_in(folder: impl AsRef<Path>, arguments: &str) -> (i32, String, String) {
    let output = stoppable(arguments).current_dir(folder).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), stdout, stderr)
}

pub fn names_in(folder: impl AsRef<Path>) -> Vec<String> {
    let entries = folder.as_ref().read_dir().unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}
