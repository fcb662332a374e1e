//! Zeroed memory that is taken from the system as it is touched, and can be given back.

#![allow(unsafe_code)]

use std::ptr::NonNull;

use memmap2::{MmapMut, MmapOptions};

use crate::error::{Error, ErrorKind, Result};

/// From this many bytes on, memory is mapped in huge pages rather than taken from the heap.
const MAPPED: usize = 1 << 20;
const HUGE_PAGE: usize = 2 << 20;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct CacheLine(#[allow(dead_code)] [u32; 16]);

enum Owner {
    Heap(#[allow(dead_code)] Vec<CacheLine>),
    Mapped(MmapMut),
}

/// `len` words that start on a cache line.
pub(crate) struct Region {
    start: NonNull<u32>,
    len: usize,
    owner: Owner,
}

// SAFETY: a region owns its memory. Safe access follows the borrow of the region; whoever writes
// through `as_ptr` answers for the synchronisation.
unsafe impl Send for Region {}
// SAFETY: as above.
unsafe impl Sync for Region {}

impl Region {
    pub fn zeroed(len: usize) -> Result<Self> {
        if len * 4 < MAPPED {
            let mut lines = vec![CacheLine([0; 16]); len.div_ceil(16)];
            let start = NonNull::new(lines.as_mut_ptr().cast()).expect("a vector's pointer is not null");
            return Ok(Self { start, len, owner: Owner::Heap(lines) });
        }
        let mut map = MmapOptions::new()
            .len((len * 4).next_multiple_of(HUGE_PAGE))
            .no_reserve_swap()
            .map_anon()
            .map_err(|cause| Error::new(ErrorKind::Memory, format!("the system refused more memory: {cause}")))?;
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        let start = NonNull::new(map.as_mut_ptr().cast()).expect("a mapping's pointer is not null");
        Ok(Self { start, len, owner: Owner::Mapped(map) })
    }

    /// Makes room for `len` words and keeps the first `used`. A large region reserves addresses
    /// for `most` at once, so that it is never copied again.
    pub fn grow(&mut self, used: usize, len: usize, most: usize) -> Result<()> {
        if len > self.len {
            let reserved = if len * 4 < MAPPED { len } else { most.max(len) };
            let mut larger = Self::zeroed(reserved).or_else(|_| Self::zeroed(len))?;
            // Piece by piece, so that the two copies are never resident together.
            for start in (0..used).step_by(HUGE_PAGE / 4) {
                let piece = start..used.min(start + HUGE_PAGE / 4);
                larger.words_mut()[piece.clone()].copy_from_slice(&self.words_mut()[piece.clone()]);
                self.release(piece);
            }
            *self = larger;
        }
        Ok(())
    }

    /// Zeroes the words, and gives their whole pages back to the system where it can.
    pub fn release(&mut self, words: std::ops::Range<usize>) {
        #[cfg(target_os = "linux")]
        if let Owner::Mapped(map) = &self.owner {
            let (first, end) = ((words.start * 4).next_multiple_of(HUGE_PAGE), words.end * 4 / HUGE_PAGE * HUGE_PAGE);
            let advice = memmap2::UncheckedAdvice::DontNeed;
            // SAFETY: `&mut self` rules out other borrows, and a private anonymous page that is
            // dropped reads as zeros, which is the write that this method promises.
            if first < end && unsafe { map.unchecked_advise_range(advice, first, end - first) }.is_ok() {
                self.words_mut()[words.start..first / 4].fill(0);
                self.words_mut()[end / 4..words.end].fill(0);
                return;
            }
        }
        self.words_mut()[words].fill(0);
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn as_ptr(&self) -> *mut u32 {
        self.start.as_ptr()
    }

    pub fn words_mut(&mut self) -> &mut [u32] {
        // SAFETY: the owner holds `len` initialised words, and `&mut self` makes the borrow unique.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

/// Starts to fetch a cache line.
#[inline(always)]
pub(super) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: as above.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}
