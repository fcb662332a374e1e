//! SIGINT and SIGTERM. While there is nothing to lose they end the process at once. Otherwise the
//! first one cancels the work, and the second ends the process.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use macrolife::CancelToken;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

static EXIT_AT_ONCE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(true.into()));
/// The exit code of the signal received, or 0.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

pub fn install() {
    for signal in [SIGINT, SIGTERM] {
        // If a handler cannot be set, the signal keeps its default meaning.
        let _ = flag::register_conditional_shutdown(signal, 128 + signal, Arc::clone(&EXIT_AT_ONCE))
            .and_then(|_| flag::register_usize(signal, Arc::clone(&RECEIVED), 128 + signal as usize));
    }
    let _ = flag::register(SIGINT, Arc::clone(&EXIT_AT_ONCE));
    // A file size limit should fail the write, not kill the process.
    #[cfg(unix)]
    let _ = flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}

/// From now on, the first signal only takes note, so that a file in progress is finished.
pub fn defer() {
    EXIT_AT_ONCE.store(received() == Some(130), Ordering::SeqCst);
}

/// Like [`defer`], and the first signal also triggers the token.
pub fn cancel_token() -> CancelToken {
    defer();
    let token = CancelToken::new();
    let watched = token.clone();
    let _ = std::thread::Builder::new().spawn(move || {
        while received().is_none() {
            std::thread::sleep(Duration::from_millis(20));
        }
        watched.cancel();
    });
    token
}

/// The exit code for the signal that has arrived, if one has.
pub fn received() -> Option<u8> {
    Some(RECEIVED.load(Ordering::SeqCst) as u8).filter(|&code| code != 0)
}
