//! Shares soups among threads, a batch at a time.
//!
//! Batches join the totals in order. So whatever stops a search, it has counted all the soups up to one, and no other.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard};

use super::records::Thresholds;
use super::totals::Totals;
use crate::analysis::{SoupCounter, SoupFate};
use crate::cells::LiveCell;
use crate::engine::Settings;
use crate::error::{Error, Result};
use crate::platform::threads::Pool;
use crate::rule::Rule;

/// Enough that joining a batch costs a thousandth of counting it, and few enough to even out the load.
const BATCH: u64 = 64;

/// What a batch found, up to the soup at which it was stopped.
struct Batch {
    totals: Totals,
    end: u64,
    stop: Option<Error>,
}

/// What the threads must know of the totals so far.
#[derive(Clone, Copy)]
pub(crate) struct Standing {
    bytes: usize,
    thresholds: Thresholds,
}

impl Standing {
    pub fn of(totals: &Totals) -> Self {
        Self { bytes: totals.bytes(), thresholds: totals.leaders.thresholds() }
    }
}

/// Adds a batch to the totals, or fails and changes nothing.
type Add<'a> = &'a mut (dyn FnMut(&Totals) -> Result<Standing> + Send);

struct Ledger<'a> {
    add: Add<'a>,
    standing: Standing,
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
                Ok(standing) => (self.standing, self.next, self.stop) = (standing, end, stop),
                Err(error) => (self.waiting.start, self.stop) = (self.waiting.end, Some(error)),
            }
        }
    }
}

/// Soups to count.
pub(crate) struct Job<'a> {
    pub rule: &'a Rule,
    /// Lists the cells of the soup with a number.
    pub soup: &'a (dyn Fn(u64, &mut Vec<LiveCell>) + Sync),
    pub settings: &'a Settings,
}

impl Job<'_> {
    fn count(&self, counter: &mut SoupCounter, numbers: Range<u64>, thresholds: Thresholds) -> Batch {
        let mut batch = Batch { totals: Totals::default(), end: numbers.start, stop: None };
        let (totals, mut cells) = (&mut batch.totals, Vec::new());
        for number in numbers.clone() {
            let own_thresholds = totals.leaders.thresholds();
            let may_be_record = |ending| thresholds.max(own_thresholds).are_met_by(ending);
            cells.clear();
            (self.soup)(number, &mut cells);
            match counter.count(&cells, may_be_record, |species| totals.count(species, number)) {
                Ok(SoupFate::Settled(None)) => {}
                Ok(SoupFate::Settled(Some(ending))) => totals.leaders.enter(number, ending),
                Ok(SoupFate::Unsettled(fate)) => totals.add_unsettled(number, fate),
                Err(error) => {
                    batch.stop = Some(error);
                    break;
                }
            }
            batch.end = number + 1;
        }
        totals.cover(numbers.start..batch.end);
        totals.leaders.soups = totals.soups();
        batch
    }

    /// Adds these soups, which are new, to the totals. `progress` is told how many of them are done, on the calling thread.
    pub fn run(&self, numbers: Range<u64>, add: Add<'_>, progress: &mut dyn FnMut(u64)) -> Result<()> {
        let (settings, standing, first) = (self.settings, add(&Totals::default())?, numbers.start);
        let pool = Pool::of(settings.threads.min(settings.limits.budget.most_threads()));
        let ledger = Ledger { add, standing, waiting: numbers, next: first, early: BTreeMap::new(), stop: None };
        let ledger = Mutex::new(ledger);
        let open = || -> MutexGuard<'_, Ledger<'_>> { ledger.lock().expect("no soup runs under the lock") };
        let work = |progress: &mut dyn FnMut(u64)| {
            let own = Settings { threads: 1, limits: settings.limits.share(pool.threads()), ..settings.clone() };
            let mut counter = SoupCounter::new(&self.rule.base(), &own);
            loop {
                let Some(numbers) = open().take() else { return };
                let Standing { bytes, thresholds } = open().standing;
                let room = settings.limits.budget.cap().saturating_sub(bytes);
                own.limits.budget.set_cap((room / pool.threads()) as u64);
                let batch = self.count(&mut counter, numbers.clone(), thresholds);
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
}
