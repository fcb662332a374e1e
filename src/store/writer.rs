//! Reading and adding to a store in the course of a step. Nothing here can make room.

use std::ops::Deref;
use std::sync::atomic::{AtomicU8, Ordering::*};

use super::id::{Id, centre};
use super::open_table::{Cursor, Full, NODE_KEY_WORDS, OpenTable};
use super::region::load_four;
use crate::cells::{Block, LeafPlane};

/// A node counts as reused only once this part of the table has filled since it was made, as
/// nearly every node is wanted again at once.
const YOUNG_PARTS: usize = 16;

/// A store that is borrowed for writing. It cannot grow or be collected while this exists.
#[derive(Clone, Copy)]
pub(crate) struct OpenStore<'a> {
    pub(super) nodes: OpenTable<'a, true>,
    pub(super) leaves: OpenTable<'a, false>,
    pub(super) reused: &'a [AtomicU8],
}

impl<'a> OpenStore<'a> {
    pub fn planes(&self) -> usize {
        self.leaves.layout.leaf_words / 32
    }

    #[inline(always)]
    pub fn children(&self, node: Id) -> [Id; 4] {
        let key = self.nodes.row(node.0 as usize).first_chunk().expect("a node's row starts with its key");
        bytemuck::cast(load_four(key))
    }

    /// The four squares in the middle of the square made of these four nodes.
    #[inline(always)]
    pub fn centre(&self, quadrants: [Id; 4]) -> [Id; 4] {
        centre(quadrants, |node| self.children(node))
    }

    /// An id, or else [`Id::UNSOLVED`] or [`Id::CLAIMED`].
    #[inline(always)]
    pub fn result(&self, node: Id) -> Id {
        Id(self.nodes.row(node.0 as usize)[NODE_KEY_WORDS].load(Acquire))
    }

    #[inline(always)]
    pub fn set_result(&self, node: Id, result: Id) {
        self.nodes.row(node.0 as usize)[NODE_KEY_WORDS].store(result.0, Release);
    }

    #[inline(always)]
    pub fn leaf_plane(&self, leaf: Id, plane: usize) -> LeafPlane {
        let words = self.leaves.row(leaf.row())[32 * plane..][..32].as_chunks().0;
        let mut rows = [0; 32];
        for (rows, words) in rows.as_chunks_mut().0.iter_mut().zip(words) {
            *rows = load_four(words);
        }
        rows
    }

    /// One plane of the square made of four leaves.
    #[inline(always)]
    pub fn block(&self, [nw, ne, sw, se]: [Id; 4], plane: usize) -> Block {
        let rows = |leaf: Id| self.leaf_plane(leaf, plane);
        Block::from_quadrants([&rows(nw), &rows(ne), &rows(sw), &rows(se)])
    }

    #[inline(always)]
    pub fn prefetch_node(&self, node: Id) {
        self.nodes.prefetch(node.0 as usize);
    }

    #[inline(always)]
    pub fn prefetch_leaf(&self, leaf: Id) {
        self.leaves.prefetch(leaf.row());
    }

    /// Tells the collector that these nodes' results were wanted.
    #[inline]
    pub fn note_reuse(&self, nodes: &[Id]) {
        if self.reused.is_empty() {
            return;
        }
        let first_young =
            self.nodes.allocator.len.load(Relaxed).saturating_sub(self.nodes.layout.capacity / YOUNG_PARTS);
        for row in nodes.iter().map(|node| node.row()).filter(|&row| row < first_young) {
            // A lost update only loses a hint.
            let byte = &self.reused[row / 8];
            let bits = byte.load(Relaxed);
            if bits >> (row % 8) & 1 == 0 {
                byte.store(bits | 1 << (row % 8), Relaxed);
            }
        }
    }

    /// A writer for one more thread. It panics unless the store was opened to be shared.
    pub fn another_writer(&self) -> Writer<'a> {
        assert!(self.nodes.shared, "the store was opened for one thread");
        Writer::new(*self)
    }
}

/// One thread's right to add to an open store. Its unused rows go back when it is dropped.
pub(crate) struct Writer<'a> {
    store: OpenStore<'a>,
    node_cursor: Cursor,
    leaf_cursor: Cursor,
}

impl<'a> Writer<'a> {
    #[inline(always)]
    pub(super) fn new(store: OpenStore<'a>) -> Self {
        Self { store, node_cursor: Cursor::default(), leaf_cursor: Cursor::default() }
    }

    #[inline]
    pub fn node(&mut self, key: [Id; 4]) -> Result<Id, Full> {
        self.store.nodes.intern(bytemuck::cast_slice(&key), &mut self.node_cursor).map(Id::node)
    }

    #[inline]
    pub fn leaf(&mut self, planes: &[LeafPlane]) -> Result<Id, Full> {
        self.store.leaves.intern(planes.as_flattened(), &mut self.leaf_cursor).map(Id::leaf)
    }

    pub fn nodes(&mut self, keys: &[[Id; 4]], ids: &mut [Id]) -> Result<(), Full> {
        // A copy stays in registers, where the stores to the table cannot be taken to change it.
        let table = self.store.nodes;
        table.intern_all(bytemuck::cast_slice(keys), bytemuck::cast_slice_mut(ids), &mut self.node_cursor)
    }

    /// Interns leaves whose planes are laid end to end.
    pub fn leaves(&mut self, planes: &[LeafPlane], ids: &mut [Id]) -> Result<(), Full> {
        let table = self.store.leaves;
        table.intern_all(planes.as_flattened(), bytemuck::cast_slice_mut(ids), &mut self.leaf_cursor)?;
        for id in ids {
            *id = Id::leaf(id.row());
        }
        Ok(())
    }
}

impl<'a> Deref for Writer<'a> {
    type Target = OpenStore<'a>;

    #[inline(always)]
    fn deref(&self) -> &OpenStore<'a> {
        &self.store
    }
}

impl Drop for Writer<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.store.nodes.hand_back(std::mem::take(&mut self.node_cursor));
        self.store.leaves.hand_back(std::mem::take(&mut self.leaf_cursor));
    }
}
