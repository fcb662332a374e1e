//! Copies of a run's cells, from which any earlier generation is soon reached again.

use crate::engine::{Engine, Observer};
use crate::error::Result;
use crate::limits::{Lease, Work};
use crate::number::Int;
use crate::tree::Snapshot;

/// Copying a node or a leaf.
const COPIED_ROW_WORK: Work = 150;
/// A copy is made after this many times its own work.
const WORK_PER_COPY: Work = 16;
/// Besides the start and the latest, copies may take one part in this many of the budget.
const BUDGET_PARTS: usize = 8;

pub(crate) struct Milestones {
    start: Snapshot,
    /// In order of their generations.
    later: Vec<(Snapshot, Lease)>,
    most: usize,
    /// The work that goes between two, and the count of work at which the next is due.
    spacing: Work,
    next_due: Work,
}

pub(crate) fn work_to_copy(cells: &Snapshot) -> Work {
    COPIED_ROW_WORK * (cells.store.node_count() + cells.store.leaf_count()) as Work
}

impl Milestones {
    /// It keeps the start, and at most so many others.
    pub fn new(start: Snapshot, most: usize) -> Self {
        let spacing = WORK_PER_COPY * work_to_copy(&start);
        Self { start, later: Vec::new(), most, spacing, next_due: spacing }
    }

    /// Copies the engine's cells if that is due. Without room, going back only takes longer.
    pub fn note(&mut self, engine: &Engine) {
        let limits = &engine.settings.limits;
        if limits.work() < self.next_due || engine.generation() <= self.latest().generation() {
            return;
        }
        let copy = engine.snapshot(&limits.budget).and_then(|cells| Ok((cells.keep(&limits.budget)?, cells)));
        if let Ok((lease, cells)) = copy {
            limits.count(work_to_copy(&cells));
            self.spacing = self.spacing.max(WORK_PER_COPY * work_to_copy(&cells));
            self.later.push((cells, lease));
        }
        let bytes: usize = self.later.iter().map(|(_, lease)| lease.bytes()).sum();
        if self.later.len() > self.most || bytes > limits.budget.leasable() / BUDGET_PARTS {
            // Every second one goes, counting back from the latest.
            let mut ages = (0..self.later.len()).rev();
            self.later.retain(|_| ages.next().is_some_and(|age| age % 2 == 0));
            self.spacing *= if self.later.len() > 1 { 2 } else { 1 };
        }
        self.next_due = limits.work() + self.spacing;
    }

    fn latest(&self) -> &Snapshot {
        self.later.last().map_or(&self.start, |(cells, _)| cells)
    }

    /// From the start on.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Snapshot> {
        std::iter::once(&self.start).chain(self.later.iter().map(|(cells, _)| cells))
    }

    /// The last one that is not after this generation.
    pub fn before(&self, generation: &Int) -> &Snapshot {
        self.all().rfind(|cells| cells.generation() <= generation).unwrap_or(&self.start)
    }

    /// Takes an engine that is somewhere on the run to any generation of it.
    pub fn go_to(&self, engine: &mut Engine, generation: &Int, observe: Observer<'_>) -> Result<()> {
        let before = self.before(generation);
        if !(before.generation()..=generation).contains(&engine.generation()) {
            engine.restart(before)?;
        }
        engine.advance_to(generation, observe)
    }
}
