//! Memory from the operating system, and how much of it there is.

use std::fmt::Display;
use std::sync::OnceLock;

use memmap2::{MmapMut, MmapOptions};
use sysinfo::{MemoryRefreshKind, Process, ProcessRefreshKind, ProcessesToUpdate, System};

use super::threads::cores;
use crate::error::{Error, ErrorKind, Result};

pub(crate) const HUGE_PAGE: usize = 2 << 20;
/// A multiple of the size of an ordinary page on every system.
#[cfg(target_os = "linux")]
pub(crate) const PAGE: usize = 64 << 10;
/// The memory to assume where the system will not say.
const ASSUMED_MEMORY: u64 = 2 << 30;
/// The addresses that a thread takes: its stack, and the 64 MiB that glibc sets aside for its allocations.
const THREAD_ADDRESSES: u64 = 66 << 20;
/// Threads that do no stepping, such as those that wait for signals and draw progress.
const IDLE_THREADS: u64 = 2;
/// For the buffers of files and the rounding of mappings, which no cap covers.
const UNCAPPED_ADDRESSES: u64 = 8 << 20;
/// Threads that step get one part in this many of limited addresses.
const THREAD_PARTS: u64 = 4;

/// Whether some of a mapping's pages can be handed back. Elsewhere they go with the mapping.
pub(crate) const RELEASES_PAGES: bool = cfg!(target_os = "linux");

/// What fits under a limit on the process's addresses, as `ulimit -v` and `ulimit -d` set.
#[derive(Clone, Copy)]
pub(crate) struct AddressLimit {
    pub bytes: u64,
    /// The largest cap under which no allocation should be refused.
    pub cap: u64,
    pub threads: usize,
}

impl AddressLimit {
    fn new(bytes: u64, used: u64) -> Self {
        let free = bytes.saturating_sub(used + UNCAPPED_ADDRESSES);
        // Idle threads can share a heap, so they give way where addresses are short.
        let for_idle_threads =
            (IDLE_THREADS * THREAD_ADDRESSES).min(free / 2).min(free.saturating_sub(THREAD_ADDRESSES));
        let free = free - for_idle_threads;
        let threads = (free / THREAD_PARTS / THREAD_ADDRESSES).min(cores() as u64);
        // A table that grows has its old and its new addresses at once.
        let cap = (free - threads * THREAD_ADDRESSES) / 2;
        Self { bytes, cap, threads: threads.max(1) as usize }
    }
}

#[cfg(unix)]
fn most_addresses() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};

    // Only Linux counts mappings as data.
    let data = if cfg!(target_os = "linux") { getrlimit(Resource::Data).current } else { None };
    getrlimit(Resource::As).current.into_iter().chain(data).min()
}

#[cfg(not(unix))]
fn most_addresses() -> Option<u64> {
    None
}

/// The limit as it was when it was first asked for, if there is one.
pub(crate) fn address_limit() -> Option<AddressLimit> {
    static LIMIT: OnceLock<Option<AddressLimit>> = OnceLock::new();
    *LIMIT.get_or_init(|| {
        let bytes = most_addresses()?;
        let used = about_this_process(ProcessRefreshKind::nothing().with_memory(), |own| Some(own.virtual_memory()));
        Some(AddressLimit::new(bytes, used.unwrap_or(0)))
    })
}

/// Whether addresses that are never touched cost nothing. Windows charges a whole mapping to its page file.
pub(crate) fn are_addresses_free() -> bool {
    cfg!(all(unix, target_pointer_width = "64")) && address_limit().is_none()
}

/// Addresses for at least this many zero bytes. A page becomes resident when it is touched.
pub(crate) fn map_zeroed(bytes: usize) -> Result<MmapMut> {
    let mapped = MmapOptions::new().len(bytes.next_multiple_of(HUGE_PAGE)).no_reserve_swap().map_anon();
    mapped.map_err(refusal)
}

pub(crate) fn refusal(cause: impl Display) -> Error {
    Error::new(ErrorKind::Memory, format!("the system refused more memory: {cause}"))
}

/// Asks for huge pages within the first `bytes` of a mapping, and for none that reach past them:
/// one touch makes a whole huge page resident. The system may ignore this.
pub(crate) fn prefer_huge_pages(map: &MmapMut, bytes: usize) {
    #[cfg(target_os = "linux")]
    {
        let end = bytes / PAGE * PAGE;
        let _ = map.advise_range(memmap2::Advice::HugePage, 0, end);
        let _ = map.advise_range(memmap2::Advice::NoHugePage, end, map.len() - end);
    }
    let _ = (map, bytes);
}

/// Half of the machine's memory or, on Linux, of what the process's cgroup allows.
pub(crate) fn default_cap() -> u64 {
    static BYTES: OnceLock<u64> = OnceLock::new();
    *BYTES.get_or_init(|| allowed_memory().unwrap_or(ASSUMED_MEMORY) / 2)
}

fn about_this_process<T>(facts: ProcessRefreshKind, ask: impl FnOnce(&Process) -> Option<T>) -> Option<T> {
    let mut system = System::new().ok()?;
    let pid = sysinfo::get_current_pid().ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, facts);
    ask(system.process(pid)?)
}

fn allowed_memory() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let own_group = about_this_process(ProcessRefreshKind::nothing(), Process::cgroup_limits);
    let groups = own_group.into_iter().chain(system.cgroup_limits()).map(|limits| limits.total_memory);
    groups.chain([system.total_memory()]).filter(|&bytes| bytes > 0).min()
}
