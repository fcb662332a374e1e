//! The signals by which terminals and schedulers stop a job. While there is nothing to lose they end the
//! process at once. Otherwise they cancel the work, and the process dies by the signal when it has saved that, so
//! that a shell's loop ends too. One that was ignored at the start stays ignored.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Once};
use std::thread;
use std::time::Duration;

use macrolife::CancelToken;
#[cfg(unix)]
use rustix::process::{Resource, Rlimit, setrlimit};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// Shells report a signal as this plus its number.
const SIGNAL_EXIT: c_int = 128;
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// Signals this close together are one request: `timeout` signals both a process and its group.
const ECHO_TIME: Duration = Duration::from_millis(250);
const WATCHER_STACK: usize = 64 << 10;

static NOTHING_TO_LOSE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(true.into()));
static INTERRUPT_QUITS: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
/// The signal received, or 0.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static STOPS: LazyLock<Vec<c_int>> = LazyLock::new(stops);
static TOKEN: LazyLock<CancelToken> = LazyLock::new(CancelToken::new);

/// Those of the keyboard and of `kill`, a closed terminal, a limit on CPU time and the warnings of schedulers. It leaves
/// out any that are ignored, as under `nohup` or in a script's background job.
#[cfg(unix)]
fn stops() -> Vec<c_int> {
    use signal_hook::consts::{SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU};
    use std::io::{IsTerminal, stderr};

    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    // Only Linux lists what is ignored, but `nohup` never leaves standard error on a terminal.
    let is_ignored = |signal: c_int| match mask {
        Some(mask) => mask >> (signal - 1) & 1 == 1,
        None => signal == SIGHUP && !stderr().is_terminal(),
    };
    [SIGINT, SIGTERM, SIGHUP, SIGXCPU, SIGUSR1, SIGUSR2].into_iter().filter(|&signal| !is_ignored(signal)).collect()
}

#[cfg(not(unix))]
fn stops() -> Vec<c_int> {
    vec![SIGINT, SIGTERM]
}

pub fn install() {
    // If a handler cannot be set, the signal keeps its default meaning.
    for &signal in &*STOPS {
        let _ = flag::register_conditional_default(signal, Arc::clone(&NOTHING_TO_LOSE))
            .and_then(|_| flag::register_usize(signal, Arc::clone(&RECEIVED), signal as usize));
    }
    if STOPS.contains(&SIGINT) {
        let _ = flag::register_conditional_default(SIGINT, Arc::clone(&INTERRUPT_QUITS));
    }
    // A file size limit should fail the write, not kill the process.
    #[cfg(unix)]
    let _ = flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}

fn watch() {
    while received().is_none() {
        thread::sleep(POLL_INTERVAL);
    }
    TOKEN.cancel();
    thread::sleep(ECHO_TIME);
    INTERRUPT_QUITS.store(true, SeqCst);
}

/// From now on, a signal only takes note, so that a file in progress is finished.
pub fn defer() {
    static WATCHER: Once = Once::new();
    WATCHER.call_once(|| {
        if thread::Builder::new().stack_size(WATCHER_STACK).spawn(watch).is_err() && STOPS.contains(&SIGINT) {
            // Handlers run in order, so this takes effect from the second SIGINT on.
            let _ = flag::register(SIGINT, Arc::clone(&INTERRUPT_QUITS));
        }
    });
    NOTHING_TO_LOSE.store(false, SeqCst);
}

/// Like [`defer`], and a signal also triggers the token.
pub fn cancel_token() -> CancelToken {
    defer();
    token()
}

/// What a deferred signal triggers.
pub fn token() -> CancelToken {
    TOKEN.clone()
}

/// The exit code for the signal that has arrived, if one has.
pub fn received() -> Option<u8> {
    let signal = RECEIVED.load(SeqCst) as c_int;
    (signal != 0).then_some((SIGNAL_EXIT + signal) as u8)
}

/// Says that all work is saved, so that a signal ends the process at once again.
pub fn stop_deferring() {
    NOTHING_TO_LOSE.store(true, SeqCst);
}

/// Dies by the signal that has arrived, in place of exiting with its code. Only Ctrl-C hides another code in this way.
pub fn die_if_stopped(code: u8) {
    let signal = RECEIVED.load(SeqCst) as c_int;
    if cfg!(unix) && (received() == Some(code) || signal == SIGINT) {
        // SIGXCPU would leave a core dump, of a process that has done all that it should.
        #[cfg(unix)]
        let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
        let _ = low_level::emulate_default_handler(signal);
    }
}

/// Triggers the token if a signal has arrived, for a process that was refused a thread to watch for one.
pub fn poll() {
    if received().is_some() {
        TOKEN.cancel();
    }
}
