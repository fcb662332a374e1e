//! The store: a table of nodes and a table of leaves under one memory budget.

use std::sync::atomic::{AtomicU8, AtomicU32, Ordering};

use super::table::{Cursor, Full, Table};
use super::{EMPTY, EMPTY_LEAF, Id, LEAF, Leaf};
use crate::error::{Error, ErrorKind, Result};
use crate::kernel::Block;
use crate::options::Options;

/// The most rows that either table can number.
const MAX_ROWS: usize = 1 << 30;

pub(crate) struct Store {
    pub(super) nodes: Table<true>,
    pub(super) leaves: Table<false>,
    planes: usize,
    /// The most bytes that the tables may take.
    pub budget: usize,
    /// Counts collections and resizes, which void all cursors.
    pub(super) epoch: u64,
    cursors: Cursors,
    /// A bit for each node whose result has been reused since the last collection. It is empty
    /// until a collection is near, so that other runs do not pay for it.
    pub(super) reused: Vec<AtomicU8>,
    /// When set, building fails once these options say to stop.
    pub watch: Option<Options>,
    until_check: u32,
}

/// Where one thread adds rows.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cursors {
    nodes: Cursor,
    leaves: Cursor,
    epoch: u64,
}

/// One thread's right to add to a store that it shares. It cannot make room.
pub(crate) struct Writer<'a> {
    pub store: &'a Store,
    cursors: &'a mut Cursors,
    shared: bool,
}

#[inline(always)]
fn leaf_id(row: u32) -> Id {
    if row == 0 { EMPTY } else { row | LEAF }
}

impl Writer<'_> {
    pub fn node(&mut self, key: [Id; 4]) -> Result<Id, Full> {
        self.store.nodes.intern(&key, &mut self.cursors.nodes, self.shared)
    }

    pub fn leaf(&mut self, words: &[u32]) -> Result<Id, Full> {
        self.store.leaves.intern(words, &mut self.cursors.leaves, self.shared).map(leaf_id)
    }

    pub fn nodes(&mut self, keys: &[[Id; 4]], ids: &mut [Id]) -> Result<(), Full> {
        self.store.nodes.intern_all(keys.as_flattened(), ids, &mut self.cursors.nodes, self.shared)
    }

    /// Interns leaves laid end to end.
    pub fn leaves(&mut self, words: &[u32], ids: &mut [Id]) -> Result<(), Full> {
        self.store.leaves.intern_all(words, ids, &mut self.cursors.leaves, self.shared)?;
        ids.iter_mut().for_each(|id| *id = leaf_id(*id));
        Ok(())
    }
}

impl Store {
    pub fn new(planes: usize, budget: usize) -> Self {
        let (nodes, leaves) = (Table::new(0), Table::new(32 * planes));
        Self {
            nodes,
            leaves,
            planes,
            budget,
            epoch: 0,
            cursors: Cursors::default(),
            reused: Vec::new(),
            watch: None,
            until_check: 0,
        }
    }

    pub fn planes(&self) -> usize {
        self.planes
    }

    /// The bytes that are resident.
    pub fn bytes(&self) -> usize {
        self.nodes.bytes() + self.leaves.bytes()
    }

    /// What the rows in use count for against the budget.
    pub fn cost(&self) -> usize {
        self.nodes.len() * self.nodes.row_cost() + self.leaves.len() * self.leaves.row_cost()
    }

    /// What the tables would count for against the budget if they filled up.
    pub fn committed(&self) -> usize {
        self.nodes.capacity() * self.nodes.row_cost() + self.leaves.capacity() * self.leaves.row_cost()
    }

    /// The part of the budget that the tables may fill. The rest covers the huge page at the end of
    /// each region and the buffers of a step.
    pub(super) fn usable(&self) -> usize {
        self.budget - self.budget / 16 - (self.budget / 6).min(6 << 20)
    }

    /// One more than the highest node id.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn leaf_count(&self) -> usize {
        self.leaves.len()
    }

    pub fn is_leaf(id: Id) -> bool {
        id >> 30 == LEAF >> 30
    }

    #[inline(always)]
    pub fn children(&self, node: Id) -> [Id; 4] {
        self.nodes.key(node).try_into().expect("a node has four children")
    }

    #[inline(always)]
    pub fn result(&self, node: Id) -> &AtomicU32 {
        self.nodes.result(node)
    }

    /// A leaf's planes, end to end.
    #[inline(always)]
    pub fn rows(&self, leaf: Id) -> &[u32] {
        self.leaves.key(leaf & !LEAF)
    }

    /// One plane of the square made of four leaves.
    #[inline(always)]
    pub fn block(&self, leaves: [Id; 4], plane: usize) -> Block {
        Block::from_quadrants(leaves.map(|leaf| &self.rows(leaf).as_chunks().0[plane]))
    }

    #[inline(always)]
    pub fn prefetch_node(&self, node: Id) {
        self.nodes.prefetch(node);
    }

    #[inline(always)]
    pub fn prefetch_leaf(&self, leaf: Id) {
        self.leaves.prefetch(leaf & !LEAF);
    }

    /// The four squares in the middle of the square made of these four nodes.
    #[inline(always)]
    pub fn centre(&self, [nw, ne, sw, se]: [Id; 4]) -> [Id; 4] {
        [self.children(nw)[3], self.children(ne)[2], self.children(sw)[1], self.children(se)[0]]
    }

    /// Tells the collector that these nodes' results were wanted. Only nodes that have been
    /// around for a while count, since nearly every node is wanted again just after it is made.
    #[inline]
    pub fn note_reuse(&self, nodes: &[Id]) {
        if self.reused.is_empty() {
            return;
        }
        let old = self.nodes.len().saturating_sub(self.nodes.capacity() / 16);
        for &node in nodes.iter().filter(|&&node| (node as usize) < old) {
            // A lost update only loses a hint.
            let (byte, bit) = (&self.reused[node as usize / 8], 1 << (node % 8));
            let bits = byte.load(Ordering::Relaxed);
            if bits & bit == 0 {
                byte.store(bits | bit, Ordering::Relaxed);
            }
        }
    }

    /// `shared` must be set whenever another writer may be at work, and `cursors` must never
    /// have served another store.
    #[inline(always)]
    pub fn writer<'a>(&'a self, cursors: &'a mut Cursors, shared: bool) -> Writer<'a> {
        if cursors.epoch != self.epoch {
            *cursors = Cursors { epoch: self.epoch, ..Cursors::default() };
        }
        Writer { store: self, cursors, shared }
    }

    /// Runs `add` until it has room, or the budget or the watch says no.
    #[inline]
    fn add(&mut self, add: impl Fn(&mut Writer<'_>) -> Result<Id, Full>) -> Result<Id> {
        self.until_check = self.until_check.wrapping_add(1);
        if self.until_check.is_multiple_of(4096) {
            self.watch.as_ref().map_or(Ok(()), Options::check)?;
        }
        loop {
            let mut cursors = self.cursors;
            let added = add(&mut self.writer(&mut cursors, false));
            self.cursors = cursors;
            match added {
                Ok(id) => return Ok(id),
                Err(Full) if self.grow()? => {}
                Err(Full) => return Err(self.out_of_room()),
            }
        }
    }

    pub fn out_of_room(&self) -> Error {
        match self.nodes.len().max(self.leaves.len()) >= MAX_ROWS / 2 {
            true => Error::new(ErrorKind::Memory, "the pattern needs more nodes than can be numbered"),
            false => Error::memory(self.budget),
        }
    }

    /// The node with these children. Ids stay valid: the store may grow, but is not collected.
    pub fn join(&mut self, children: [Id; 4]) -> Result<Id> {
        self.add(|writer| writer.node(children))
    }

    /// The leaf with these planes, end to end; any beyond the store's are ignored.
    pub fn add_leaf(&mut self, words: &[u32]) -> Result<Id> {
        let words = &words[..32 * self.planes];
        self.add(|writer| writer.leaf(words))
    }

    /// The leaf whose planes `plane` returns.
    pub fn make_leaf(&mut self, plane: impl Fn(&Self, usize) -> [u32; 32]) -> Result<Id> {
        if self.planes == 1 {
            return self.add_leaf(&plane(self, 0));
        }
        let mut leaf: Leaf = EMPTY_LEAF;
        (0..self.planes).for_each(|index| leaf[index] = plane(self, index));
        self.add_leaf(leaf.as_flattened())
    }

    /// Makes room after [`Full`]. Returns false if the budget leaves too little to be worth it.
    pub fn grow(&mut self) -> Result<bool> {
        let wanted = |len: usize, capacity: usize| match len * 8 >= capacity * 7 {
            true => capacity * if capacity < 1 << 20 { 4 } else { 2 },
            false => capacity,
        };
        let nodes = wanted(self.nodes.len(), self.nodes.capacity());
        let leaves = wanted(self.leaves.len(), self.leaves.capacity());
        if nodes.max(leaves) <= MAX_ROWS
            && nodes * self.nodes.row_cost() + leaves * self.leaves.row_cost() <= self.usable()
        {
            self.resize([nodes, leaves], false)?;
            return Ok(true);
        }
        let shares = self.share_budget([self.nodes.len(), self.leaves.len()]);
        let worthwhile = shares[0] > self.nodes.len() + self.nodes.len() / 16
            && shares[1] > self.leaves.len() + self.leaves.len() / 16;
        if worthwhile {
            self.resize(shares, false)?;
        }
        Ok(worthwhile)
    }

    /// The capacities that spend the whole budget, splitting the free part in the ratio of
    /// `demand`, though never so unevenly that one table fills at once.
    pub(super) fn share_budget(&self, demand: [usize; 2]) -> [usize; 2] {
        let free = self.usable().saturating_sub(self.cost()) as f64;
        let costs = [self.nodes.row_cost() as f64, self.leaves.row_cost() as f64];
        let demand = [0, 1].map(|table| demand[table].max(1) as f64 * costs[table]);
        let for_nodes = (demand[0] / (demand[0] + demand[1])).clamp(0.04, 0.96);
        let nodes = self.nodes.len() + (free * for_nodes / costs[0]) as usize;
        let leaves = self.leaves.len() + (free * (1.0 - for_nodes) / costs[1]) as usize;
        [nodes.min(MAX_ROWS), leaves.min(MAX_ROWS)]
    }

    /// Sets the capacities, and rebuilds the index of a table that changes or is `stale`.
    pub(super) fn resize(&mut self, [nodes, leaves]: [usize; 2], stale: bool) -> Result<()> {
        self.epoch += 1;
        let most = |row_cost: usize| (self.budget / row_cost).min(MAX_ROWS);
        let (most_nodes, most_leaves) = (most(self.nodes.row_cost()), most(self.leaves.row_cost()));
        // A table that shrinks goes first, so that the two never pass the budget together.
        let leaves_first = leaves < self.leaves.capacity();
        if leaves_first {
            self.leaves.resize(leaves, most_leaves)?;
        }
        if stale || nodes != self.nodes.capacity() {
            self.nodes.resize(nodes, most_nodes)?;
        }
        if !leaves_first && (stale || leaves != self.leaves.capacity()) {
            self.leaves.resize(leaves, most_leaves)?;
        }
        if stale || self.committed() > self.budget / 2 || !self.reused.is_empty() {
            self.reused.resize_with(nodes.div_ceil(8), AtomicU8::default);
        }
        Ok(())
    }
}
