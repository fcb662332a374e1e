//! The working memory of a fold over a tree.

use bytemuck::Pod;
use foldhash::HashMap;

use crate::store::{Id, Store};

/// The hash map gives way to the array when it has an entry for one in this many rows, or [`MOST_SPARSE`].
const ROWS_PER_SPARSE_ENTRY: usize = 64;
const MOST_SPARSE: usize = 100_000;

/// A 32-bit value, not all ones, for some of the ids that a store has when the memo is made. It
/// starts as a hash map, so that a small tree in a large store costs little, and becomes an array.
pub(crate) struct Memo<T> {
    sparse: HashMap<Id, T>,
    /// Each value's bits plus one: the nodes, then the leaves.
    dense: Vec<u32>,
    nodes: usize,
    rows: usize,
}

impl<T: Pod> Memo<T> {
    pub fn new(store: &Store) -> Self {
        let nodes = store.node_count();
        Self { sparse: HashMap::default(), dense: Vec::new(), nodes, rows: nodes + store.leaf_count() }
    }

    #[inline]
    fn place(&self, id: Id) -> usize {
        if id.is_leaf() { self.nodes + id.row() } else { id.row() }
    }

    #[inline]
    pub fn get(&self, id: Id) -> Option<T> {
        if self.dense.is_empty() {
            return self.sparse.get(&id).copied();
        }
        self.dense[self.place(id)].checked_sub(1).map(bytemuck::cast)
    }

    /// Returns the value.
    #[inline]
    pub fn insert(&mut self, id: Id, value: T) -> T {
        if self.dense.is_empty() {
            self.sparse.insert(id, value);
            if self.sparse.len() > (self.rows / ROWS_PER_SPARSE_ENTRY).min(MOST_SPARSE) {
                self.make_dense();
            }
        } else {
            let place = self.place(id);
            self.dense[place] = bytemuck::cast::<T, u32>(value) + 1;
        }
        value
    }

    #[cold]
    fn make_dense(&mut self) {
        self.dense = vec![0; self.rows];
        for (id, value) in std::mem::take(&mut self.sparse) {
            self.insert(id, value);
        }
    }
}
