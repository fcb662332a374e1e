//! Memory from the operating system, and how much of it there is.

use std::sync::OnceLock;

use memmap2::{MmapMut, MmapOptions};
use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::error::{Error, ErrorKind, Result};

pub(crate) const HUGE_PAGE: usize = 2 << 20;
/// A multiple of the size of an ordinary page on every system.
pub(crate) const PAGE: usize = 64 << 10;
/// The memory to assume where the system will not say.
const ASSUMED_MEMORY: u64 = 2 << 30;

/// Addresses for at least this many zero bytes. A page becomes resident when it is touched.
pub(crate) fn map_zeroed(bytes: usize) -> Result<MmapMut> {
    let mapped = MmapOptions::new().len(bytes.next_multiple_of(HUGE_PAGE)).no_reserve_swap().map_anon();
    mapped.map_err(|cause| Error::new(ErrorKind::Memory, format!("the system refused more memory: {cause}")))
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

/// Half of what the machine or the process's cgroup allows.
pub(crate) fn default_cap() -> u64 {
    static BYTES: OnceLock<u64> = OnceLock::new();
    *BYTES.get_or_init(|| allowed_memory().unwrap_or(ASSUMED_MEMORY) / 2)
}

fn allowed_memory() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let own_group = sysinfo::get_current_pid().ok().and_then(|pid| {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
        system.process(pid)?.cgroup_limits()
    });
    let groups = own_group.into_iter().chain(system.cgroup_limits()).map(|limits| limits.total_memory);
    groups.chain([system.total_memory()]).filter(|&bytes| bytes > 0).min()
}
