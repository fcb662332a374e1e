//! Garbage collection: mark in order of usefulness, slide the survivors down, rebuild the index.
//!
//! Losing a result may cost time, never correctness.

use std::sync::atomic::Ordering;

use super::id::Id;
use super::marks::{CROWDED_SHARE, KEPT_SHARE, Marks};
use super::open_table::NODE_KEY_WORDS;
use super::room::retry_with_remedies;
use super::tables::Store;
use crate::error::Result;

/// Something that holds ids which must survive a collection, and be renumbered by it.
pub(crate) trait Roots<Name = Id> {
    fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Name));
}

impl Roots for Id {
    fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Id)) {
        visit(self);
    }
}

impl<T: Roots + ?Sized> Roots for &mut T {
    fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Id)) {
        T::visit_roots(self, visit);
    }
}

impl<T: Roots, const N: usize> Roots for [T; N] {
    fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Id)) {
        for part in self {
            part.visit_roots(visit);
        }
    }
}

impl<T: Roots> Roots for Option<T> {
    fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Id)) {
        if let Some(roots) = self {
            roots.visit_roots(visit);
        }
    }
}

impl<A: Roots, B: Roots> Roots for (A, B) {
    fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Id)) {
        self.0.visit_roots(visit);
        self.1.visit_roots(visit);
    }
}

/// What a collection keeps besides its roots.
#[derive(Clone, Copy)]
pub(crate) enum Keep<'a> {
    /// Nothing. The tables shrink to suit.
    Roots,
    /// These nodes, which a step has in flight, and then whatever else looks useful.
    Results(&'a [Id]),
}

/// The rows that a collection keeps.
struct Survivors {
    nodes: Marks,
    leaves: Marks,
}

impl Survivors {
    #[inline(always)]
    fn contains(&self, id: Id) -> bool {
        let table = if id.is_leaf() { &self.leaves } else { &self.nodes };
        !id.is_value() && table.contains(id.row())
    }

    #[inline(always)]
    fn renumbered(&self, id: Id) -> Id {
        if id.is_value() {
            id
        } else if id.is_leaf() {
            Id::leaf(self.leaves.rank(id.row()))
        } else {
            Id::node(self.nodes.rank(id.row()))
        }
    }

    fn renumber_node(&self, row: &mut [u32]) {
        let (key, result) = bytemuck::cast_slice_mut::<_, Id>(row).split_at_mut(NODE_KEY_WORDS);
        for child in key {
            *child = self.renumbered(*child);
        }
        result[0] = if self.contains(result[0]) { self.renumbered(result[0]) } else { Id::UNSOLVED };
    }
}

struct Marker<'a> {
    store: &'a Store,
    marked: Survivors,
    /// What the marked rows count for against the budget.
    cost: usize,
    stack: Vec<Id>,
}

impl<'a> Marker<'a> {
    fn new(store: &'a Store, roots: &mut dyn Roots) -> Self {
        let marked = Survivors { nodes: Marks::new(store.nodes.len()), leaves: Marks::new(store.leaves.len()) };
        let mut marker = Self { store, marked, cost: 0, stack: Vec::new() };
        roots.visit_roots(&mut |root| marker.mark(*root));
        marker
    }

    #[inline(always)]
    fn visit(&mut self, id: Id) {
        if id.is_leaf() {
            if self.marked.leaves.insert(id.row()) {
                self.cost += self.store.leaves.row_cost();
            }
        } else if !id.is_value() && self.marked.nodes.insert(id.row()) {
            self.cost += self.store.nodes.row_cost();
            self.store.nodes.prefetch(id.row());
            self.stack.push(id);
        }
    }

    /// Marks a node and everything below it.
    fn mark(&mut self, id: Id) {
        self.visit(id);
        while let Some(node) = self.stack.pop() {
            for child in self.store.children(node) {
                self.visit(child);
            }
        }
    }

    /// Marks those of `nodes` that have a result, with it, until the cost reaches `limit`.
    fn mark_solved(&mut self, nodes: impl Iterator<Item = Id>, limit: usize) {
        for node in nodes {
            if self.cost >= limit {
                return;
            }
            if let Some(result) = self.store.result(node) {
                self.mark(node);
                self.mark(result);
            }
        }
    }
}

impl Store {
    /// Frees what `roots` do not need and `keep` does not ask for, on up to this many threads, and
    /// renumbers `roots`. Every other id is void afterwards. Returns false if the nodes in flight
    /// had to go too.
    pub fn collect(&mut self, roots: &mut dyn Roots, keep: Keep<'_>, threads: usize) -> bool {
        let (survivors, kept_flight) = match keep {
            Keep::Roots => (Marker::new(self, roots).marked, true),
            Keep::Results(in_flight) => self.mark_useful(roots, in_flight),
        };
        self.keep_only(survivors, roots, keep, threads);
        kept_flight
    }

    /// Collects if most of the store is garbage, so that its size follows the roots.
    pub fn shed_garbage(&mut self, roots: &mut dyn Roots) {
        let Marker { marked, cost, .. } = Marker::new(self, roots);
        if cost < self.cost() / 2 {
            self.keep_only(marked, roots, Keep::Roots, 1);
        }
    }

    /// Runs `build`, collecting and trying again if memory runs out.
    pub fn with_room<R: Roots, T>(&mut self, roots: &mut R, build: impl Fn(&mut Self, &R) -> Result<T>) -> Result<T> {
        retry_with_remedies(
            &mut (self, roots),
            |(store, roots)| build(store, roots),
            [Keep::Results(&[]), Keep::Roots],
            |(store, roots), keep| {
                store.collect(roots, keep, 1);
                true
            },
        )
    }

    /// Marks the roots, what is in flight, results that were reused, and the newest, in that order.
    fn mark_useful(&self, roots: &mut dyn Roots, in_flight: &[Id]) -> (Survivors, bool) {
        let mut marker = Marker::new(self, roots);
        let room = self.room().min(self.cost()).saturating_sub(marker.cost) as f64;
        let crowded = marker.cost + (room * CROWDED_SHARE) as usize;
        let enough = marker.cost + (room * KEPT_SHARE) as usize;
        marker.mark_solved(in_flight.iter().copied(), crowded);
        let kept_flight = marker.cost < crowded;

        let newest_first = (1..self.nodes.len()).rev().map(Id::node);
        marker.mark_solved(newest_first.clone().filter(|&node| self.was_reused(node)), enough);
        marker.mark_solved(newest_first, enough);
        // One large result can overshoot by any amount.
        if marker.cost >= crowded {
            marker = Marker::new(self, roots);
            if kept_flight {
                marker.mark_solved(in_flight.iter().copied(), crowded);
            }
        }
        (marker.marked, kept_flight)
    }

    fn was_reused(&self, node: Id) -> bool {
        self.reused.get(node.row() / 8).is_some_and(|byte| byte.load(Ordering::Relaxed) >> (node.row() % 8) & 1 == 1)
    }

    fn keep_only(&mut self, mut survivors: Survivors, roots: &mut dyn Roots, keep: Keep<'_>, threads: usize) {
        let kept = [survivors.nodes.prepare_ranks(), survivors.leaves.prepare_ranks()];
        let freed = [0, 1].map(|table| self.lengths()[table] - kept[table]);
        let [nodes, leaves] = match keep {
            Keep::Roots => self.sizing().snug(kept, freed),
            Keep::Results(_) => self.sizing().shared(kept, freed),
        };
        // Only an index is resident beyond the rows in use. That of the leaves is the smaller, so
        // it may grow before that of the nodes has shrunk.
        let capacity = self.capacity_for(&self.leaves, leaves);
        self.leaves.compact(survivors.leaves.rows(), |_| (), capacity, threads);
        let capacity = self.capacity_for(&self.nodes, nodes);
        self.nodes.compact(survivors.nodes.rows(), |row| survivors.renumber_node(row), capacity, threads);
        roots.visit_roots(&mut |root| *root = survivors.renumbered(*root));
        self.collections += 1;
        self.allowance.history.first_new_row = self.node_count();
        self.reused = Vec::new();
        self.note_capacities(matches!(keep, Keep::Results(_)));
    }
}
