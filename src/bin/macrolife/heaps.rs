//! The number of heaps that the C library keeps for threads.
//!
//! glibc maps 64 MiB of addresses for a new heap at a thread's first allocation. Where addresses are short it keeps
//! them only if they happen to be aligned, and tries again at each allocation, so what it takes cannot be foreseen.

/// Makes all threads share one heap, if `ulimit -v` or `ulimit -d` limits the process's addresses.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn share_if_addresses_are_limited() {
    use rustix::process::{Resource, getrlimit};

    if [Resource::As, Resource::Data].into_iter().any(|resource| getrlimit(resource).current.is_some()) {
        // SAFETY: the call takes no pointer and leaves every allocation valid. It stores one number.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn share_if_addresses_are_limited() {}
