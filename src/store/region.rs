//! Zeroed words that are taken from the system as they are touched, and can be given back.

#![allow(unsafe_code)]

use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::AtomicU32;

use memmap2::MmapMut;

use crate::error::Result;
use crate::platform::memory::{HUGE_PAGE, RELEASES_PAGES, are_addresses_free, map_zeroed, prefer_huge_pages};

const WORD: usize = size_of::<u32>();
/// From this many words on, memory is mapped rather than taken from the heap.
const MAPPED_WORDS: usize = (1 << 20) / WORD;
/// Where a region might grow to this many bytes, the unused part of a huge page is nothing to the cap.
const ROOMY: usize = 128 * HUGE_PAGE;
const LINE_WORDS: usize = 16;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct CacheLine(#[expect(dead_code, reason = "it is reached through the region's pointer")] [u32; LINE_WORDS]);

enum Owner {
    Heap(#[expect(dead_code, reason = "it is reached through the region's pointer")] Vec<CacheLine>),
    Mapped(MmapMut),
    #[cfg(target_family = "wasm")]
    Pages(#[expect(dead_code, reason = "it is reached through the region's pointer")] super::pages::Pages),
}

/// `len` words that start on a cache line. The owner holds at least as many, and the rest are zero.
pub(super) struct Region {
    start: NonNull<u32>,
    len: usize,
    owner: Owner,
}

// SAFETY: a region owns its memory, and every access follows a borrow of the region.
unsafe impl Send for Region {}
// SAFETY: as above; a shared borrow only reads.
unsafe impl Sync for Region {}

#[cfg(test)]
thread_local! {
    /// Makes this thread's allocations fail, as a system that is out of memory does.
    pub(super) static REFUSE: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// The bytes at the start of a region of `len` words that may be in huge pages.
fn huge_bytes(len: usize, most: usize) -> usize {
    if WORD * most >= ROOMY { (WORD * len).next_multiple_of(HUGE_PAGE) } else { WORD * len }
}

impl Region {
    /// For a few words, which the heap always has.
    pub fn small(len: usize) -> Self {
        let mut lines = vec![CacheLine([0; LINE_WORDS]); len.div_ceil(LINE_WORDS)];
        let start = NonNull::from(&mut lines[..]).cast();
        Self { start, len, owner: Owner::Heap(lines) }
    }

    /// A large region reserves addresses for `reserved` words where that is free, so that it can grow without
    /// a copy. `most` is the largest region of its kind that the cap allows.
    pub fn zeroed(len: usize, reserved: usize, most: usize) -> Result<Self> {
        #[cfg(test)]
        if REFUSE.get() {
            return Err(crate::error::Error::memory("the test", 0));
        }
        if len < MAPPED_WORDS {
            return Ok(Self::small(len));
        }
        #[cfg(target_family = "wasm")]
        if !crate::platform::HAS_SYSTEM {
            let mut pages = super::pages::Pages::zeroed(WORD * len)?;
            return Ok(Self { start: NonNull::from(&mut pages[..]).cast(), len, owner: Owner::Pages(pages) });
        }
        let reserved = if are_addresses_free() { reserved.max(len) } else { len };
        let mut map = map_zeroed(WORD * reserved).or_else(|_| map_zeroed(WORD * len))?;
        prefer_huge_pages(&map, huge_bytes(len, most));
        let start = NonNull::from(&mut map[..]).cast();
        Ok(Self { start, len, owner: Owner::Mapped(map) })
    }

    /// Changes the length and keeps the first `used` words, after which all must be zero. On
    /// failure nothing has changed.
    pub fn resize(&mut self, used: usize, len: usize, most: usize) -> Result<()> {
        let may_stay = len >= self.len || (RELEASES_PAGES && are_addresses_free());
        if let Owner::Mapped(map) = &self.owner
            && may_stay
            && (MAPPED_WORDS..=map.len() / WORD).contains(&len)
        {
            prefer_huge_pages(map, huge_bytes(len, most));
            if len < self.len {
                self.release(len..self.len);
            }
            self.len = len;
            return Ok(());
        }
        let mut resized = Self::zeroed(len, most, most)?;
        // Piece by piece, so that the two copies are never resident together.
        for start in (0..used).step_by(HUGE_PAGE / WORD) {
            let piece = start..used.min(start + HUGE_PAGE / WORD);
            resized.words_mut()[piece.clone()].copy_from_slice(&self.words()[piece.clone()]);
            self.release(piece);
        }
        *self = resized;
        Ok(())
    }

    /// Gives the whole pages among these words back to the system, where it can. They then read as zero.
    fn release(&mut self, words: Range<usize>) {
        #[cfg(target_os = "linux")]
        if let Owner::Mapped(map) = &self.owner {
            use crate::platform::memory::PAGE;

            let first = (words.start * WORD).next_multiple_of(PAGE);
            let end = words.end.min(self.len) * WORD / PAGE * PAGE;
            if first < end {
                // SAFETY: the range is within the mapping, `&mut self` rules out other borrows, and
                // dropping a private anonymous page is a write of zeros.
                let _ = unsafe { map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, first, end - first) };
            }
        }
        let _ = words;
    }

    #[inline(always)]
    pub fn words(&self) -> &[u32] {
        // SAFETY: the owner holds `len` initialised words, and all writing needs `&mut self`.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }

    #[inline(always)]
    pub fn words_mut(&mut self) -> &mut [u32] {
        // SAFETY: the owner holds `len` initialised words, and `&mut self` makes the borrow unique.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }

    /// The words, for several threads to read and write.
    #[inline(always)]
    pub fn atomics(&mut self) -> &[AtomicU32] {
        // SAFETY: as in `words_mut`. An `AtomicU32` has the size of a `u32`, and the region is aligned for it.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr().cast(), self.len) }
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

/// Four words, each read by a relaxed atomic load.
#[inline(always)]
pub(super) fn load_four(words: &[AtomicU32; 4]) -> [u32; 4] {
    #[cfg(target_arch = "x86_64")]
    {
        let loaded: std::arch::x86_64::__m128i;
        // SAFETY: the 16 bytes are readable, and SSE2 is part of x86-64. A vector load does not tear
        // within an aligned 32-bit lane there, so it acts as four atomic loads, which the compiler
        // will not merge by itself.
        unsafe {
            std::arch::asm!(
                "movdqu {loaded}, [{words}]",
                words = in(reg) words,
                loaded = out(xmm_reg) loaded,
                options(nostack, readonly, preserves_flags),
            );
        }
        bytemuck::cast(loaded)
    }
    #[cfg(not(target_arch = "x86_64"))]
    words.each_ref().map(|word| word.load(std::sync::atomic::Ordering::Relaxed))
}
