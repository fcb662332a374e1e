//! The buckets of a hash index, and the protocol that inserts into them without a lock.
//!
//! A slot is 0, or an id in its low bits under a tag cut from the key's hash. A bucket's slots
//! fill in order and never change again. An insert takes the first empty slot only after it has
//! compared its key with every match before it, so two threads cannot both publish one key: the
//! loser of the compare-and-swap looks again and finds the winner.

#![allow(unsafe_code)]

use std::sync::atomic::{AtomicU32, Ordering};

pub(super) const SLOTS: usize = 8;

/// Eight slots. The trait lets the model checker run [`find_or_insert`] on its own atomics.
pub(super) trait Slots {
    /// An acquiring load.
    fn load(&self, slot: usize) -> u32;

    /// Fills an empty slot with a releasing write, unless another thread got there first.
    fn claim(&self, slot: usize, entry: u32, shared: bool) -> bool;

    /// Bit sets of the slots whose bits under `mask` equal `tag`, and of the empty slots.
    #[inline(always)]
    fn scan(&self, tag: u32, mask: u32) -> (u32, u32) {
        (0..SLOTS).fold((0, 0), |(matches, empty), slot| {
            let entry = self.load(slot);
            (matches | u32::from(entry & mask == tag) << slot, empty | u32::from(entry == 0) << slot)
        })
    }
}

#[repr(C, align(32))]
pub(super) struct Bucket([AtomicU32; SLOTS]);

impl Bucket {
    /// The whole, aligned buckets within some words.
    #[inline(always)]
    pub fn all_in(words: &[AtomicU32]) -> &[Self] {
        // SAFETY: a bucket is nothing but eight of these words, and `align_to` sees to its alignment.
        unsafe { words.align_to().1 }
    }
}

impl Slots for Bucket {
    #[inline(always)]
    fn load(&self, slot: usize) -> u32 {
        self.0[slot % SLOTS].load(Ordering::Acquire)
    }

    #[inline(always)]
    fn claim(&self, slot: usize, entry: u32, shared: bool) -> bool {
        if shared {
            return self.0[slot % SLOTS].compare_exchange(0, entry, Ordering::Release, Ordering::Relaxed).is_ok();
        }
        self.0[slot % SLOTS].store(entry, Ordering::Release);
        true
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn scan(&self, tag: u32, mask: u32) -> (u32, u32) {
        use std::arch::x86_64::*;
        let (low, high): (__m128i, __m128i);
        // SAFETY: the bucket is 32 aligned, readable bytes, and SSE2 is part of x86-64. An aligned
        // vector load does not tear within a 32-bit lane there, so the assembly acts as eight
        // atomic loads, which the compiler will not merge by itself.
        unsafe {
            std::arch::asm!(
                "movdqa {low}, [{bucket}]",
                "movdqa {high}, [{bucket} + 16]",
                bucket = in(reg) self,
                low = out(xmm_reg) low,
                high = out(xmm_reg) high,
                options(nostack, readonly, preserves_flags),
            );
            let (tag, mask, zero) = (_mm_set1_epi32(tag as i32), _mm_set1_epi32(mask as i32), _mm_setzero_si128());
            let matches = _mm_packs_epi32(
                _mm_cmpeq_epi32(_mm_and_si128(low, mask), tag),
                _mm_cmpeq_epi32(_mm_and_si128(high, mask), tag),
            );
            let empty = _mm_packs_epi32(_mm_cmpeq_epi32(low, zero), _mm_cmpeq_epi32(high, zero));
            let bits = _mm_movemask_epi8(_mm_packs_epi16(matches, empty)) as u32;
            (bits & 0xff, bits >> 8)
        }
    }

    #[cfg(all(target_arch = "wasm32", target_feature = "simd128", not(target_feature = "atomics")))]
    #[inline(always)]
    fn scan(&self, tag: u32, mask: u32) -> (u32, u32) {
        use std::arch::wasm32::*;
        // SAFETY: the bucket is 32 aligned, readable bytes, and without atomics there is no other thread.
        let [low, high] = unsafe { std::ptr::from_ref(self).cast::<[v128; 2]>().read() };
        let equal = |mask: u32, value: u32| {
            let lanes = |slots| u32x4_eq(v128_and(slots, u32x4_splat(mask)), u32x4_splat(value));
            i16x8_narrow_i32x4(lanes(low), lanes(high))
        };
        let bits = u32::from(i8x16_bitmask(i8x16_narrow_i16x8(equal(mask, tag), equal(u32::MAX, 0))));
        (bits & 0xff, bits >> 8)
    }
}

/// Finds the id for which `has_key` holds, or publishes the one that `write` returns; `write`
/// must have stored the key by then, and may be called again after a lost race. `None` means
/// that `write` had no room. No key has id 0, and `buckets` leads to an empty slot.
#[inline(always)]
pub(super) fn find_or_insert<'a, B: Slots + 'a>(
    buckets: impl Iterator<Item = &'a B>,
    (tag, mask): (u32, u32),
    shared: bool,
    has_key: impl Fn(u32) -> bool,
    mut write: impl FnMut() -> Option<u32>,
) -> Option<u32> {
    for bucket in buckets {
        loop {
            let (mut matches, empty) = bucket.scan(tag, mask);
            while matches != 0 {
                let id = bucket.load(matches.trailing_zeros() as usize) & !mask;
                if has_key(id) {
                    return Some(id);
                }
                matches &= matches - 1;
            }
            if empty == 0 {
                break;
            }
            let id = write()?;
            if bucket.claim(empty.trailing_zeros() as usize, tag | id, shared) {
                return Some(id);
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use loom::cell::UnsafeCell;
    use loom::sync::Arc;
    use loom::sync::atomic::AtomicU32;

    use super::*;

    impl Slots for [AtomicU32; SLOTS] {
        fn load(&self, slot: usize) -> u32 {
            self[slot].load(Ordering::Acquire)
        }

        fn claim(&self, slot: usize, entry: u32, _: bool) -> bool {
            self[slot].compare_exchange(0, entry, Ordering::Release, Ordering::Relaxed).is_ok()
        }
    }

    struct Model {
        buckets: [[AtomicU32; SLOTS]; 2],
        keys: [UnsafeCell<u32>; 4],
    }

    impl Model {
        fn intern(&self, key: u32, own_id: u32) -> u32 {
            // SAFETY: loom fails the test if these accesses race.
            let has_key = |id: u32| self.keys[id as usize].with(|stored| unsafe { *stored } == key);
            let write = || {
                // SAFETY: as above.
                self.keys[own_id as usize].with_mut(|stored| unsafe { *stored = key });
                Some(own_id)
            };
            find_or_insert(self.buckets.iter(), (0x100, !0xff), true, has_key, write).unwrap()
        }
    }

    /// Two keys with one tag race for the last slot of a bucket, and one of them is inserted twice.
    #[test]
    fn racing_inserts_agree_on_one_id_for_each_key() {
        loom::model(|| {
            let first = std::array::from_fn(|slot| AtomicU32::new(if slot < SLOTS - 1 { 0x200 } else { 0 }));
            let buckets = [first, std::array::from_fn(|_| AtomicU32::new(0))];
            let model = Arc::new(Model { buckets, keys: std::array::from_fn(|_| UnsafeCell::new(0)) });
            let other = Arc::clone(&model);
            let thread = loom::thread::spawn(move || (other.intern(8, 1), other.intern(7, 2)));
            let seven = model.intern(7, 3);
            let (eight, also_seven) = thread.join().unwrap();
            assert_eq!(seven, also_seven);
            assert_ne!(seven, eight);
        });
    }
}
