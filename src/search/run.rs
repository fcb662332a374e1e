//! Shares soups among threads, a batch at a time.
//!
//! Batches join the totals in order. So whatever stops a search, it has counted all the soups up to one, and no other.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard};

use super::soup::{Soups, hashsoup};
use super::totals::Totals;
use crate::analysis::SoupCounter;
use crate::engine::Settings;
use crate::error::{Error, Result};
use crate::platform::threads::Pool;

/// Enough that joining a batch costs a thousandth of counting it, and few enough to even out the load.
const BATCH: u64 = 64;

/// What a batch found, up to the soup at which it was stopped.
struct Batch {
    totals: Totals,
    end: u64,
    stop: Option<Error>,
}

/// Adds a batch to the totals, or fails and changes nothing. Returns the bytes that they then take.
type Add<'a> = &'a mut (dyn FnMut(&Totals) -> Result<usize> + Send);

struct Ledger<'a> {
    add: Add<'a>,
    bytes: usize,
    /// The soups that no thread has taken.
    waiting: Range<u64>,
    /// The first soup that is not in the totals.
    next: u64,
    /// Batches that are done, by their first soup, and wait for an earlier one.
    early: BTreeMap<u64, Batch>,
    stop: Option<Error>,
}

impl Ledger<'_> {
    fn take(&mut self) -> Option<Range<u64>> {
        let start = self.waiting.start;
        self.waiting.start = start.saturating_add(BATCH).min(self.waiting.end);
        (start < self.waiting.end).then_some(start..self.waiting.start)
    }

    fn enter(&mut self, start: u64, batch: Batch) {
        if batch.stop.is_some() {
            self.waiting.start = self.waiting.end;
        }
        self.early.insert(start, batch);
        while self.stop.is_none()
            && let Some(Batch { totals, end, stop }) = self.early.remove(&self.next)
        {
            match (self.add)(&totals) {
                Ok(bytes) => (self.bytes, self.next, self.stop) = (bytes, end, stop),
                Err(error) => (self.waiting.start, self.stop) = (self.waiting.end, Some(error)),
            }
        }
    }
}

fn count(counter: &SoupCounter, soups: &Soups, numbers: Range<u64>) -> Batch {
    let mut batch = Batch { totals: Totals::default(), end: numbers.start, stop: None };
    for number in numbers.clone() {
        let cells = hashsoup(&soups.seed(number), soups.symmetry);
        match counter.count(&cells, |species| batch.totals.count(species, number)) {
            Ok(fate) => batch.totals.unsettled.extend(fate.map(|fate| (number, fate))),
            Err(error) => {
                batch.stop = Some(error);
                break;
            }
        }
        batch.end = number + 1;
    }
    batch.totals.cover(numbers.start..batch.end);
    batch
}

/// Adds these soups, which are new, to the totals. `progress` is told how many of them are done, on the calling thread.
pub(crate) fn run(
    soups: &Soups,
    numbers: Range<u64>,
    add: Add<'_>,
    settings: &Settings,
    progress: &mut dyn FnMut(u64),
) -> Result<()> {
    let bytes = add(&Totals::default())?;
    let first = numbers.start;
    let pool = Pool::of(settings.threads.min(settings.limits.budget.most_threads()));
    let ledger = Mutex::new(Ledger { add, bytes, waiting: numbers, next: first, early: BTreeMap::new(), stop: None });
    let open = || -> MutexGuard<'_, Ledger<'_>> { ledger.lock().expect("no soup runs under the lock") };
    let work = |progress: &mut dyn FnMut(u64)| {
        let own = Settings { threads: 1, limits: settings.limits.share(pool.threads()), ..settings.clone() };
        let counter = SoupCounter::new(&soups.rule.base(), &own);
        loop {
            let Some(numbers) = open().take() else { return };
            let room = settings.limits.budget.cap().saturating_sub(open().bytes);
            own.limits.budget.set_cap((room / pool.threads()) as u64);
            let batch = count(&counter, soups, numbers.clone());
            open().enter(numbers.start, batch);
            let done = open().next - first;
            progress(done);
        }
    };
    if pool.is_parallel() {
        pool.in_place_scope(|scope| {
            for _ in 1..pool.threads() {
                scope.spawn(|_| work(&mut |_| {}));
            }
            work(progress);
        });
    } else {
        work(progress);
    }
    let Ledger { next, stop, .. } = ledger.into_inner().expect("no soup runs under the lock");
    progress(next - first);
    stop.map_or(Ok(()), Err)
}
