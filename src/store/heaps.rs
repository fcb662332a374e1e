//! The number of heaps that the C library keeps for threads.
//!
//! glibc maps 64 MiB of addresses for a new heap at a thread's first allocation. Where addresses are short it keeps
//! them only if they happen to be aligned, and tries again at each allocation, so what it takes cannot be foreseen.

#![allow(unsafe_code)]

/// Makes further threads share a heap once the process has this many. Only the first call counts.
pub(crate) fn limit_heaps(most: usize) {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        static LIMITED: std::sync::Once = std::sync::Once::new();
        LIMITED.call_once(|| {
            // SAFETY: the call takes no pointer and leaves every allocation valid. It stores one number, under the
            // allocator's lock, and a thread that picks its heap meanwhile may go by the old number or the new.
            unsafe { libc::mallopt(libc::M_ARENA_MAX, most.try_into().unwrap_or(libc::c_int::MAX)) };
        });
    }
    let _ = most;
}
