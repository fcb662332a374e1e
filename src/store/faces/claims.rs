//! How threads fill the places in a face's row without a lock.
//!
//! A place is free while its first word is 0. A thread takes it by one compare-and-swap, and publishes what it has
//! written with a releasing write, so a reader that sees the first word also sees the rest.

use std::sync::atomic::{AtomicU32, Ordering, Ordering::*};

use super::layout::{CLAIMED, ID_BITS, REUSED, WRITTEN};

/// The trait lets the model checker run these protocols on its own atomics.
pub(super) trait Word {
    fn load(&self, order: Ordering) -> u32;
    fn store(&self, word: u32, order: Ordering);
    fn compare_exchange(&self, old: u32, new: u32, success: Ordering, failure: Ordering) -> Result<u32, u32>;
}

macro_rules! implement_word {
    ($atomic:ty) => {
        impl Word for $atomic {
            #[inline(always)]
            fn load(&self, order: Ordering) -> u32 {
                <$atomic>::load(self, order)
            }

            #[inline(always)]
            fn store(&self, word: u32, order: Ordering) {
                <$atomic>::store(self, word, order);
            }

            #[inline(always)]
            fn compare_exchange(&self, old: u32, new: u32, success: Ordering, failure: Ordering) -> Result<u32, u32> {
                <$atomic>::compare_exchange(self, old, new, success, failure)
            }
        }
    };
}

implement_word!(AtomicU32);

#[inline(always)]
pub(super) fn store_all(place: &[impl Word], words: &[u32]) {
    for (place, &word) in place.iter().zip(words) {
        place.store(word, Relaxed);
    }
}

/// Fills a place that was free. If another thread was first, returns what that wrote. Unless the tables are `shared`,
/// there is no other.
#[inline(always)]
fn claim(place: &impl Word, word: u32, shared: bool) -> Result<(), u32> {
    if shared {
        return place.compare_exchange(0, word, AcqRel, Acquire).map(drop);
    }
    place.store(word, Release);
    Ok(())
}

/// Writes a memo, unless its place is taken. The key is the middle and the oldest id of a cube.
#[inline(always)]
pub(super) fn write_memo(
    memo: &[impl Word],
    [middle, oldest]: [u32; 2],
    [bottom, east, south]: [u32; 3],
    shared: bool,
) -> bool {
    let is_ours = memo[0].load(Relaxed) == 0 && claim(&memo[0], CLAIMED, shared).is_ok();
    if is_ours {
        store_all(&memo[1..], &[oldest, bottom, east, south]);
        memo[0].store(middle | WRITTEN, Release);
    }
    is_ours
}

/// The first word and the result of a memo, if it is whole and has this key.
#[inline(always)]
pub(super) fn read_memo(memo: &[impl Word], [middle, oldest]: [u32; 2]) -> Option<(u32, [u32; 3])> {
    let first = memo[0].load(Acquire);
    if first & !REUSED != middle | WRITTEN || memo[1].load(Relaxed) != oldest {
        return None;
    }
    Some((first, [memo[2].load(Relaxed), memo[3].load(Relaxed), memo[4].load(Relaxed)]))
}

pub(super) enum Parent {
    Found(u32),
    /// The row that was written has been published.
    Added(u32),
    /// All the places hold other parents.
    NoPlace,
}

/// Looks among a face's places for the parent for which `has_key` holds. At a free place it publishes the row in which
/// `write` has put the key, and if another thread is first it has that row erased.
#[inline(always)]
pub(super) fn find_or_add_parent<Failure>(
    places: &[impl Word],
    tag: u32,
    shared: bool,
    has_key: impl Fn(u32) -> bool,
    mut write: impl FnMut() -> Result<u32, Failure>,
    erase: impl Fn(u32),
) -> Result<Parent, Failure> {
    for place in places {
        let mut parent = place.load(Acquire);
        if parent == 0 {
            let row = write()?;
            let Err(winner) = claim(place, tag | row, shared) else { return Ok(Parent::Added(row)) };
            erase(row);
            parent = winner;
        }
        if parent & !ID_BITS == tag && has_key(parent & ID_BITS) {
            return Ok(Parent::Found(parent & ID_BITS));
        }
    }
    Ok(Parent::NoPlace)
}

#[cfg(test)]
mod tests {
    use loom::sync::Arc;
    use loom::sync::atomic::AtomicU32;

    use super::*;
    use crate::store::faces::layout::OWN_MEMO_WORDS;

    implement_word!(AtomicU32);

    fn zeros<const N: usize>() -> Arc<[AtomicU32; N]> {
        Arc::new(std::array::from_fn(|_| AtomicU32::new(0)))
    }

    #[test]
    fn of_two_racing_memos_one_is_kept_and_no_reader_sees_a_part() {
        const MEMOS: [([u32; 2], [u32; 3]); 2] = [([5, 1], [11, 12, 13]), ([5, 2], [21, 22, 23])];
        loom::model(|| {
            let memo = zeros::<OWN_MEMO_WORDS>();
            let race = |own: usize| {
                let memo = Arc::clone(&memo);
                move || {
                    let (other_key, other_result) = MEMOS[1 - own];
                    let has_written = write_memo(&memo[..], MEMOS[own].0, MEMOS[own].1, true);
                    assert!(read_memo(&memo[..], other_key).is_none_or(|(_, result)| result == other_result));
                    has_written
                }
            };
            let thread = loom::thread::spawn(race(0));
            let second_won = race(1)();
            assert_ne!(thread.join().unwrap(), second_won);
            let (key, result) = MEMOS[usize::from(second_won)];
            assert_eq!(read_memo(&memo[..], key).unwrap().1, result);
        });
    }

    /// Two keys with one tag race for the two places, and one of them is added by both threads.
    #[test]
    fn racing_parents_agree_on_one_id_for_each_key() {
        loom::model(|| {
            let (places, keys) = (zeros::<2>(), zeros::<4>());
            let join = move |key: u32, own_row: u32| {
                let has_key = |row: u32| keys[row as usize].load(Relaxed) == key;
                let write = || {
                    keys[own_row as usize].store(key, Relaxed);
                    Ok::<_, ()>(own_row)
                };
                let erase = |row: u32| keys[row as usize].store(0, Relaxed);
                match find_or_add_parent(&places[..], !ID_BITS, true, has_key, write, erase) {
                    Ok(Parent::Found(row) | Parent::Added(row)) => row,
                    _ => panic!("two places hold two keys"),
                }
            };
            let other = join.clone();
            let thread = loom::thread::spawn(move || (other(8, 1), other(7, 2)));
            let seven = join(7, 3);
            let (eight, also_seven) = thread.join().unwrap();
            assert_eq!(seven, also_seven);
            assert_ne!(seven, eight);
        });
    }
}
