//! Has an idle thread take the page faults of the tables' new rows.
//!
//! Clearing fresh pages is up to a quarter of a run, and empties the cache of the thread that does it.

use std::sync::{Mutex, PoisonError};

use crate::platform::threads::Pool;
use crate::store::faces::OpenFaces;

/// Runs `work` on the calling thread. It should call its argument now and then, from any thread.
pub(super) fn with_pages_ahead<T>(
    threads: usize,
    faces: OpenFaces<'_>,
    work: impl FnOnce(&(dyn Fn() + Sync)) -> T,
) -> T {
    let pool = Pool::of(if faces.has_huge_pages() { threads } else { 1 });
    let touched = Mutex::new([None; 2]);
    match pool {
        Pool::CallingThread => work(&|| ()),
        _ => pool.in_place_scope(|scope| {
            work(&|| {
                let ahead = faces.rows_ahead();
                if std::mem::replace(&mut *touched.lock().unwrap_or_else(PoisonError::into_inner), ahead) != ahead {
                    scope.spawn(move |_| faces.touch(ahead));
                }
            })
        }),
    }
}
