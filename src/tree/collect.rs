//! Garbage collection: mark in order of usefulness, slide the survivors down, rebuild the index.
//!
//! Losing a result may cost time, never correctness.

use std::sync::atomic::Ordering;

use super::{EMPTY, Id, LEAF, Store, UNSOLVED, VALUE};
use crate::error::Result;
use crate::kernel::set_bits;

/// What a collection keeps besides its roots.
#[derive(Clone, Copy)]
pub(crate) enum Keep<'a> {
    /// Nothing. The tables shrink to suit.
    Roots,
    /// These nodes, which a step has in flight, and then whatever else looks useful.
    Results(&'a [Id]),
}

/// A set of rows that can tell each member's rank.
struct Marks {
    words: Vec<u64>,
    /// The members before each word.
    before: Vec<u32>,
}

impl Marks {
    fn new(len: usize) -> Self {
        let mut words = vec![0; len.div_ceil(64)];
        words[0] = 1;
        Self { words, before: Vec::new() }
    }

    fn contains(&self, row: u32) -> bool {
        self.words[row as usize / 64] >> (row % 64) & 1 == 1
    }

    fn insert(&mut self, row: u32) -> bool {
        let new = !self.contains(row);
        self.words[row as usize / 64] |= 1 << (row % 64);
        new
    }

    fn prepare_ranks(&mut self) {
        let counts = self.words.iter().map(|word| word.count_ones());
        self.before = counts.scan(0, |total, count| Some(std::mem::replace(total, *total + count))).collect();
    }

    fn rank(&self, row: u32) -> u32 {
        self.before[row as usize / 64] + (self.words[row as usize / 64] & ((1 << (row % 64)) - 1)).count_ones()
    }

    /// The members, apart from row 0.
    fn rows(&self) -> impl Iterator<Item = usize> {
        self.words.iter().enumerate().flat_map(|(at, &word)| set_bits(word).map(move |bit| at * 64 + bit)).skip(1)
    }
}

struct Marker<'a> {
    store: &'a Store,
    nodes: Marks,
    leaves: Marks,
    /// What the marked rows count for against the budget.
    cost: usize,
    stack: Vec<Id>,
}

impl<'a> Marker<'a> {
    fn new(store: &'a Store, roots: &[Id]) -> Self {
        let (nodes, leaves) = (Marks::new(store.nodes.len()), Marks::new(store.leaves.len()));
        let mut marker = Self { store, nodes, leaves, cost: 0, stack: Vec::new() };
        roots.iter().for_each(|&root| marker.mark(root));
        marker
    }

    #[inline(always)]
    fn visit(&mut self, id: Id) {
        if id < LEAF {
            if self.nodes.insert(id) {
                self.cost += self.store.nodes.row_cost();
                self.store.prefetch_node(id);
                self.stack.push(id);
            }
        } else if id < VALUE && self.leaves.insert(id & !LEAF) {
            self.cost += self.store.leaves.row_cost();
        }
    }

    /// Marks a node and everything below it.
    fn mark(&mut self, id: Id) {
        self.visit(id);
        while let Some(node) = self.stack.pop() {
            self.store.children(node).into_iter().for_each(|child| self.visit(child));
        }
    }

    /// Marks those of `nodes` that have a result, with it, until `limit` is spent.
    fn mark_solved(&mut self, nodes: impl Iterator<Item = Id>, limit: usize) {
        for node in nodes {
            if self.cost >= limit {
                return;
            }
            let result = self.store.result(node).load(Ordering::Relaxed);
            if result < VALUE {
                self.mark(node);
                self.mark(result);
            }
        }
    }
}

/// The survivors' new ids.
struct Renumbering {
    nodes: Marks,
    leaves: Marks,
}

impl Renumbering {
    #[inline(always)]
    fn survives(&self, id: Id) -> bool {
        if id < LEAF { self.nodes.contains(id) } else { id < VALUE && self.leaves.contains(id & !LEAF) }
    }

    #[inline(always)]
    fn apply(&self, id: Id) -> Id {
        match id {
            EMPTY..LEAF => self.nodes.rank(id),
            LEAF..VALUE => self.leaves.rank(id & !LEAF) | LEAF,
            VALUE.. => id,
        }
    }
}

impl Store {
    /// Frees what `roots` do not need and `keep` does not ask for, and renumbers `roots`. Every
    /// other id is void afterwards. Returns false if the nodes in flight had to go too.
    pub fn collect(&mut self, roots: &mut [Id], keep: Keep<'_>) -> Result<bool> {
        let mut marker = Marker::new(self, roots);
        let mut kept_flight = true;
        if let Keep::Results(in_flight) = keep {
            let (live, room) = (marker.cost, self.usable().min(self.cost()).saturating_sub(marker.cost));
            let (crowded, enough) = (live + room / 8 * 7, live + room / 5 * 2);
            marker.mark_solved(in_flight.iter().copied(), crowded);
            kept_flight = marker.cost < crowded;
            let newest_first = (1..self.nodes.len() as Id).rev();
            let reused = |&node: &Id| {
                self.reused
                    .get(node as usize / 8)
                    .is_some_and(|byte| byte.load(Ordering::Relaxed) >> (node % 8) & 1 == 1)
            };
            marker.mark_solved(newest_first.clone().filter(reused), enough);
            marker.mark_solved(newest_first, enough);
            if marker.cost >= crowded {
                marker = Marker::new(self, roots);
                if kept_flight {
                    marker.mark_solved(in_flight.iter().copied(), crowded);
                }
            }
        }

        let mut ids = Renumbering { nodes: marker.nodes, leaves: marker.leaves };
        ids.nodes.prepare_ranks();
        ids.leaves.prepare_ranks();
        let before = [self.nodes.len(), self.leaves.len()];
        self.leaves.compact(ids.leaves.rows(), |_| ());
        self.nodes.compact(ids.nodes.rows(), |row| {
            row[..4].iter_mut().for_each(|child| *child = ids.apply(*child));
            row[4] = if ids.survives(row[4]) { ids.apply(row[4]) } else { UNSOLVED };
        });
        roots.iter_mut().for_each(|root| *root = ids.apply(*root));
        self.reused.clear();

        let after = [self.nodes.len(), self.leaves.len()];
        let shares = self.share_budget([before[0] - after[0], before[1] - after[1]]);
        let wanted = |table: usize| match keep {
            Keep::Roots => shares[table].min(2 * after[table] + 64),
            Keep::Results(_) => shares[table],
        };
        // If the system refuses more, the old capacities need nothing new.
        let old = [self.nodes.capacity(), self.leaves.capacity()];
        self.resize([wanted(0), wanted(1)], true).or_else(|_| self.resize(old, true))?;
        Ok(kept_flight)
    }
}
