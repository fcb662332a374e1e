//! The store: a table of nodes and a table of leaves on one lease.

use std::sync::atomic::AtomicU8;

use super::allowance::Allowance;
use super::id::{Id, MAX_ROWS, centre};
use super::open_table::{Full, NODE_KEY_WORDS};
use super::room::retry_with_room;
use super::sizing::{Capacity, Rows, Sizing};
use super::table::Table;
use super::writer::{OpenStore, Writer};
use crate::cells::{Block, EMPTY_LEAF, LeafPlane};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::{Budget, JobLimits, Lease};

const PURPOSE: &str = "the pattern";
const DEEP_PURPOSE: &str = "the work on a tree of so many levels";
/// A store that obeys limits checks them after this many additions.
const ADDITIONS_PER_CHECK: u64 = 4096;
/// Building cannot collect, so it grows the tables past their allowance, by one part in this many at a time.
const PARTS_BEYOND_ALLOWANCE: usize = 4;
/// The stack and the buffers that the hungriest recursion, Hashlife on squares, takes for a level of a tree.
const BYTES_PER_LEVEL: usize = 5 << 10;
/// They are leased for this many levels at a time. The first such lot is within the allowance for the process.
const LEVELS_PER_LEASE: u32 = 256;

fn bytes_for_levels(level: u32) -> usize {
    (level - level % LEVELS_PER_LEASE) as usize * BYTES_PER_LEVEL
}

pub(crate) struct Store {
    pub(super) nodes: Table<true>,
    pub(super) leaves: Table<false>,
    planes: usize,
    /// Covers the tables' whole capacities.
    lease: Lease,
    /// It holds back the caches of a step, and nothing that is built.
    pub allowance: Allowance,
    /// Covers one recursion through the deepest tree so far.
    recursion: Lease,
    /// A bit for each node whose result has been reused since the last collection. It is empty
    /// until a collection is near, so that other runs do not pay for it.
    pub(super) reused: Vec<AtomicU8>,
    /// When set, building fails once these say to stop.
    limits: Option<JobLimits>,
    additions: u64,
    pub(super) collections: u64,
}

impl Store {
    pub fn new(planes: usize, budget: &Budget) -> Self {
        let mut store = Self {
            nodes: Table::new(0),
            leaves: Table::new(32 * planes),
            planes,
            lease: budget.lease(PURPOSE),
            allowance: Allowance::default(),
            recursion: budget.lease(DEEP_PURPOSE),
            reused: Vec::new(),
            limits: None,
            additions: 0,
            collections: 0,
        };
        store.note_capacities(false);
        store
    }

    /// A store in which building stops when `limits` say so.
    pub fn obeying(planes: usize, limits: &JobLimits) -> Self {
        Self { limits: Some(limits.clone()), ..Self::new(planes, &limits.budget) }
    }

    /// From now on building stops when these limits say so. The budget stays.
    pub fn obey(&mut self, limits: &JobLimits) {
        self.limits = Some(limits.clone());
    }

    /// From now on the store counts against this budget, even if it does not fit, and obeys no other limit.
    pub fn move_to(&mut self, budget: &Budget) {
        self.limits = None;
        self.lease = budget.lease(PURPOSE);
        self.recursion = budget.lease(DEEP_PURPOSE);
        self.note_capacities(false);
    }

    pub fn budget(&self) -> &Budget {
        self.lease.budget()
    }

    /// Fails unless the budget covers the work on a tree of this level.
    #[inline]
    pub fn lease_levels(&mut self, level: u32) -> Result<()> {
        let bytes = bytes_for_levels(level);
        if bytes > self.recursion.bytes() { self.recursion.resize(bytes) } else { Ok(()) }
    }

    /// Fails if that would leave the cells less than a quarter of the budget, whatever else is freed.
    pub fn check_levels(&self, level: u32) -> Result<()> {
        let leasable = self.budget().leasable();
        if bytes_for_levels(level) > leasable - leasable / 4 { Err(self.recursion.exhausted()) } else { Ok(()) }
    }

    /// What one thread takes to work on the deepest tree so far. It is 0 for all but astronomical ones.
    pub fn recursion_bytes(&self) -> usize {
        self.recursion.bytes()
    }

    pub fn planes(&self) -> usize {
        self.planes
    }

    /// The bytes that are resident.
    pub fn bytes(&self) -> usize {
        self.nodes.bytes() + self.leaves.bytes()
    }

    pub(super) fn lengths(&self) -> Rows {
        [self.nodes.len(), self.leaves.len()]
    }

    fn capacities(&self) -> Rows {
        [self.nodes.capacity(), self.leaves.capacity()]
    }

    pub(super) fn sizing(&self) -> Sizing {
        let room = self.allowance.within(self.room());
        Sizing { row_costs: [self.nodes.row_cost(), self.leaves.row_cost()], most_rows: MAX_ROWS, room }
    }

    /// How often the ids have been renumbered.
    pub fn collections(&self) -> u64 {
        self.collections
    }

    /// What the rows in use count for against the budget.
    pub fn cost(&self) -> usize {
        self.sizing().cost_of(self.lengths())
    }

    /// Resizes the lease of a helper that grows along with the store, outside any step. It first uses
    /// what is idle: the rows that are leased but not yet resident, and the budget's reserve for steps.
    pub fn lease_beside(&self, helper: &mut Lease, bytes: usize) -> Result<()> {
        let idle = self.leased().saturating_sub(self.bytes()) + self.budget().reserve();
        match bytes.checked_sub(idle) {
            Some(rest) => helper.resize(rest),
            None => Ok(()),
        }
    }

    /// What the tables count for against the budget, with their spare rows.
    pub fn leased(&self) -> usize {
        self.lease.bytes()
    }

    /// The most that the rows could cost, given the budget's other leases.
    pub fn room(&self) -> usize {
        self.lease.most()
    }

    /// How many nodes and leaves have been asked for one by one, new or not.
    pub fn additions(&self) -> u64 {
        self.additions
    }

    /// One more than the highest node's row.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// One more than the highest leaf's row.
    pub fn leaf_count(&self) -> usize {
        self.leaves.len()
    }

    #[inline(always)]
    pub fn children(&self, node: Id) -> [Id; 4] {
        let key: &[u32; 4] = self.nodes.row(node.0 as usize).first_chunk().expect("a node's row starts with its key");
        bytemuck::cast(*key)
    }

    /// The four squares in the middle of the square made of these four nodes.
    pub fn centre(&self, quadrants: [Id; 4]) -> [Id; 4] {
        centre(quadrants, |node| self.children(node))
    }

    #[inline(always)]
    pub fn result(&self, node: Id) -> Option<Id> {
        Id(self.nodes.row(node.0 as usize)[NODE_KEY_WORDS]).solved()
    }

    pub fn set_result(&mut self, node: Id, result: Id) {
        self.open(false).set_result(node, result);
    }

    /// A leaf's planes.
    #[inline(always)]
    pub fn leaf(&self, leaf: Id) -> &[LeafPlane] {
        self.leaves.row(leaf.row()).as_chunks().0
    }

    /// One plane of the square made of four leaves.
    #[inline(always)]
    pub fn block(&self, leaves: [Id; 4], plane: usize) -> Block {
        Block::from_quadrants(leaves.map(|leaf| &self.leaf(leaf)[plane]))
    }

    /// Starts to fetch a node or a leaf.
    #[inline(always)]
    pub fn prefetch(&self, id: Id) {
        if id.is_leaf() { self.leaves.prefetch(id.row()) } else { self.nodes.prefetch(id.row()) }
    }

    /// A writer for the calling thread. If the store is `shared`, it can make writers for others.
    #[inline(always)]
    pub fn open(&mut self, shared: bool) -> Writer<'_> {
        Writer::new(OpenStore {
            nodes: self.nodes.open(shared),
            leaves: self.leaves.open(shared),
            reused: &self.reused,
        })
    }

    /// Runs `add` until it has room, or the budget or the limits say no.
    #[inline]
    fn add(&mut self, add: impl Fn(&mut Writer<'_>) -> Result<Id, Full>) -> Result<Id> {
        self.additions += 1;
        if self.additions.is_multiple_of(ADDITIONS_PER_CHECK)
            && let Some(limits) = &self.limits
        {
            limits.check()?;
        }
        let grow = |store: &mut Self, Full| {
            let beyond_allowance = store.leased() + store.leased() / PARTS_BEYOND_ALLOWANCE;
            let room = beyond_allowance.max(store.sizing().room).min(store.room());
            if store.grow_within(room, 1)? { Ok(()) } else { Err(store.out_of_room()) }
        };
        retry_with_room(self, |store| add(&mut store.open(false)), grow)
    }

    pub fn out_of_room(&self) -> Error {
        if self.nodes.len().max(self.leaves.len()) >= MAX_ROWS / 2 {
            return Error::new(ErrorKind::Memory, "the pattern needs more nodes than can be numbered");
        }
        self.lease.exhausted()
    }

    /// The node with these children. Ids stay valid: the store may grow, but is not collected.
    pub fn join(&mut self, children: [Id; 4]) -> Result<Id> {
        self.add(|writer| writer.node(children))
    }

    /// The result of the memo with this key, which `find` gives unless it is known.
    #[inline]
    pub fn memoised(&mut self, key: [Id; 4], find: impl FnOnce(&mut Self) -> Result<Id>) -> Result<Id> {
        let memo = self.join(key)?;
        if let Some(known) = self.result(memo) {
            return Ok(known);
        }
        let result = find(self)?;
        self.set_result(memo, result);
        Ok(result)
    }

    /// The leaf with these planes; any beyond the store's are ignored.
    pub fn add_leaf(&mut self, planes: &[LeafPlane]) -> Result<Id> {
        let planes = &planes[..self.planes];
        self.add(|writer| writer.leaf(planes))
    }

    /// The leaf whose planes `plane` returns.
    pub fn make_leaf(&mut self, plane: impl Fn(&Self, usize) -> LeafPlane) -> Result<Id> {
        if self.planes == 1 {
            return self.add_leaf(&[plane(self, 0)]);
        }
        let mut leaf = EMPTY_LEAF;
        for (index, rows) in leaf[..self.planes].iter_mut().enumerate() {
            *rows = plane(self, index);
        }
        self.add_leaf(&leaf)
    }

    /// Makes room after [`Full`], on up to this many threads. Returns false if the budget or the allowance leaves
    /// too little to be worth it.
    pub fn grow(&mut self, threads: usize) -> Result<bool> {
        self.grow_within(self.sizing().room, threads)
    }

    fn grow_within(&mut self, room: usize, threads: usize) -> Result<bool> {
        let sizing = Sizing { room, ..self.sizing() };
        let Some(wanted) = sizing.grown(self.lengths(), self.capacities()) else { return Ok(false) };
        let resized = self.resize(wanted, threads);
        self.note_capacities(false);
        resized.map(|()| true)
    }

    pub(super) fn capacity_for<const NODES: bool>(&self, table: &Table<NODES>, rows: usize) -> Capacity {
        let most = (self.budget().leasable() / table.row_cost()).min(MAX_ROWS);
        Capacity { rows: rows.max(Table::<NODES>::LEAST_CAPACITY), most }
    }

    fn resize(&mut self, [nodes, leaves]: Rows, threads: usize) -> Result<()> {
        // A table that shrinks goes first, so that the two never pass the budget together.
        if leaves < self.leaves.capacity() {
            self.leaves.resize(self.capacity_for(&self.leaves, leaves), threads)?;
        }
        if nodes != self.nodes.capacity() {
            self.nodes.resize(self.capacity_for(&self.nodes, nodes), threads)?;
        }
        if leaves > self.leaves.capacity() {
            self.leaves.resize(self.capacity_for(&self.leaves, leaves), threads)?;
        }
        Ok(())
    }

    /// Brings the lease and the bits of reuse into line with the tables. Those bits are kept from
    /// the time that another collection is `expected`, or half of the room is taken.
    pub(super) fn note_capacities(&mut self, expected: bool) {
        self.lease.set(self.sizing().cost_of(self.capacities()));
        if expected || self.lease.bytes() > self.sizing().room / 2 || !self.reused.is_empty() {
            self.reused.resize_with(self.nodes.capacity().div_ceil(8), AtomicU8::default);
        }
    }
}
