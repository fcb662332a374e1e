//! Zeroed pages of WebAssembly's memory, in place of a mapping.
//!
//! The heap would write zeros to all of a new table, and so make the browser find memory for rows that may never be
//! used. Pages that the memory has just grown by are zero already. They can never be given back, and so are used again.

#![allow(unsafe_code)]

use std::ops::{Deref, DerefMut, Range};
use std::sync::{Mutex, PoisonError};

use crate::error::Result;
use crate::platform::memory::refusal;

const PAGE: usize = 64 << 10;

/// The numbers of pages that are not in use. No two ranges touch.
static FREE: Mutex<Vec<Range<usize>>> = Mutex::new(Vec::new());

/// It owns these pages.
pub(super) struct Pages(Range<usize>);

impl Pages {
    pub fn zeroed(bytes: usize) -> Result<Self> {
        let count = bytes.div_ceil(PAGE);
        if count * PAGE > isize::MAX as usize {
            return Err(refusal("a table would take over 2 GiB"));
        }
        let mut free = FREE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(range) = free.iter_mut().filter(|range| range.len() >= count).min_by_key(|range| range.len()) {
            let mut pages = Self(range.start..range.start + count);
            range.start += count;
            pages.fill(0);
            return Ok(pages);
        }
        match std::arch::wasm32::memory_grow::<0>(count) {
            usize::MAX => Err(refusal("the module's memory cannot grow")),
            first => Ok(Self(first..first + count)),
        }
    }

    fn as_pointer(&self) -> *mut [u8] {
        std::ptr::slice_from_raw_parts_mut(
            std::ptr::with_exposed_provenance_mut(self.0.start * PAGE),
            self.0.len() * PAGE,
        )
    }
}

impl Deref for Pages {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the pages came from `memory_grow`, so they exist, are initialised, and are unknown to the heap.
        // They are in no other `Pages` and not among the free ones.
        unsafe { &*self.as_pointer() }
    }
}

impl DerefMut for Pages {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `deref`, and `&mut self` makes the borrow unique.
        unsafe { &mut *self.as_pointer() }
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        let mut free = FREE.lock().unwrap_or_else(PoisonError::into_inner);
        let mut joined = self.0.clone();
        for touching in free.extract_if(.., |range| range.end == self.0.start || range.start == self.0.end) {
            joined = joined.start.min(touching.start)..joined.end.max(touching.end);
        }
        free.retain(|range| !range.is_empty());
        free.push(joined);
    }
}
