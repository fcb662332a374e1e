//! The nodes of a macrocell file, as it is read.
//!
//! Most lines are of nodes below the size of a leaf, and a list of them all is larger than the tree. In our own files
//! such a node is referred to only for a while, so it is then forgotten. That lets a checkpoint open under the cap
//! that stopped its run.

use std::collections::VecDeque;

use super::reader::Cells;
use crate::cells::encode;
use crate::error::{Error, Result};
use crate::format::first_line::SHARED_SMALL;
use crate::limits::Lease;
use crate::store::{Id, Store};
use crate::tree::{LEAF_LEVEL, Tree, check_level};

/// So many of them are remembered. It allows for the 340 of a leaf that was being written at that moment.
const REMEMBERED_SMALL: usize = SHARED_SMALL + 1000;
/// They are forgotten this many at a time.
const FORGOTTEN_AT_ONCE: usize = 8192;
/// A node's number within such a block fits in a byte.
const BLOCK: usize = 256;

/// One line of the file.
#[derive(Clone, Copy)]
struct Entry {
    level: u16,
    is_child: bool,
    number_in_block: u8,
    /// Its id, or below the size of a leaf its place among the [`Words`].
    place: u32,
}

impl Entry {
    fn is_small(&self) -> bool {
        u32::from(self.level) < LEAF_LEVEL
    }
}

/// For each node up to level 3, a word of 8x8 cells for each plane. At level 4, four places in two words.
struct Words {
    kept: VecDeque<u64>,
    /// The place of the first of those. Place 0 is the empty node's, at any level.
    first: usize,
}

impl Words {
    fn end(&self) -> usize {
        self.first + self.kept.len()
    }

    fn has(&self, place: u32) -> bool {
        place == 0 || place as usize >= self.first
    }

    fn get(&self, place: u32, word: usize) -> u64 {
        if place == 0 { 0 } else { self.kept[place as usize - self.first + word] }
    }
}

fn forgotten() -> Error {
    Error::syntax("a node is referred to from further on than macrolife ever writes; delete the text after `[M2]`")
}

/// The nodes read so far. Those below the size of a leaf wait in `words` for their parents.
pub(crate) struct Nodes {
    store: Store,
    /// Those that are not forgotten, in order. Node 0 is empty.
    entries: Vec<Entry>,
    /// Where each block of numbers starts in `entries`, for those that small nodes are forgotten from, and the next.
    blocks: Vec<u32>,
    /// The number of the last node.
    count: usize,
    /// How many of the entries are small.
    small: usize,
    words: Words,
    may_forget: bool,
    lease: Lease,
}

impl Nodes {
    pub fn new(store: Store, may_forget: bool) -> Self {
        let lease = store.budget().lease("the file's list of nodes");
        let entries = vec![Entry { level: 0, is_child: true, number_in_block: 0, place: 0 }];
        let words = Words { kept: VecDeque::new(), first: 1 };
        Self { store, entries, blocks: vec![0], count: 0, small: 1, words, may_forget, lease }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    fn push(&mut self, level: u32, place: u32) {
        self.count += 1;
        let level = level.try_into().expect("the level has been checked");
        let entry = Entry { level, is_child: false, number_in_block: (self.count % BLOCK) as u8, place };
        self.small += usize::from(entry.is_small());
        self.entries.push(entry);
    }

    /// Where a node is in `entries`, unless it is forgotten.
    fn index_of(&self, number: usize) -> Option<usize> {
        let Some(&[start, end]) = self.blocks.get(number / BLOCK..).and_then(<[u32]>::first_chunk) else {
            return Some(self.entries.len() - 1 - (self.count - number));
        };
        let block = &self.entries[start as usize..end as usize];
        let found = block.binary_search_by_key(&(number % BLOCK), |entry| entry.number_in_block.into());
        found.ok().map(|index| start as usize + index)
    }

    fn number_at(&self, index: usize) -> usize {
        let block = self.blocks.partition_point(|&start| start as usize <= index) - 1;
        if block + 1 == self.blocks.len() {
            return self.count - (self.entries.len() - 1 - index);
        }
        block * BLOCK + usize::from(self.entries[index].number_in_block)
    }

    /// Drops the oldest small nodes, a block of numbers at a time.
    fn forget(&mut self) {
        let start = self.blocks[self.blocks.len() - 1] as usize;
        let (mut read, mut kept) = (start, start);
        while self.small >= REMEMBERED_SMALL + BLOCK {
            for index in read..read + BLOCK {
                let entry = self.entries[index];
                if entry.is_small() {
                    self.small -= 1;
                } else {
                    self.entries[kept] = entry;
                    kept += 1;
                }
            }
            read += BLOCK;
            self.blocks.push(kept as u32);
        }
        self.entries.drain(kept..read);
        let oldest = self.entries[kept..].iter().find(|entry| entry.is_small()).expect("many are remembered");
        self.words.kept.drain(..oldest.place as usize - self.words.first);
        self.words.first = oldest.place as usize;
    }

    /// The place of a child of a node of this level.
    fn adopt(&mut self, child: u32, level: u32) -> Result<u32> {
        if child == 0 {
            return Ok(0);
        }
        if child as usize > self.count {
            return Err(Error::syntax(format!("node {child} is not defined yet")));
        }
        let index = self.index_of(child as usize).ok_or_else(forgotten)?;
        let entry = &mut self.entries[index];
        if u32::from(entry.level) + 1 != level {
            let cause = format!("node {child} is of level {}, so it cannot be a child of level {level}", entry.level);
            return Err(Error::syntax(cause));
        }
        entry.is_child = true;
        Ok(entry.place)
    }

    fn push_planes(&mut self, level: u32, plane: impl Fn(&Words, usize) -> u64) {
        self.push(level, self.words.end() as u32);
        for index in 0..self.store.planes() {
            self.words.kept.push_back(plane(&self.words, index));
        }
    }

    /// Adds 8x8 cells in state 1.
    pub fn push_picture(&mut self, cells: u64) {
        self.push_planes(3, |_, plane| if plane == 0 { cells } else { 0 });
    }

    pub fn push_cells(&mut self, states: [u8; 4]) {
        self.push_planes(1, |_, plane| {
            states.iter().zip([0, 1, 8, 9]).map(|(&state, bit)| u64::from(encode(state) >> plane & 1) << bit).sum()
        });
    }

    pub fn push_inner(&mut self, level: u32, children: [u32; 4]) -> Result<()> {
        check_level(level)?;
        let mut parts = [0; 4];
        for (part, child) in parts.iter_mut().zip(children) {
            *part = self.adopt(child, level)?;
        }
        match level {
            ..=3 => {
                let half = 1 << (level - 1);
                self.push_planes(level, |words, plane| {
                    parts.iter().zip([0, 1, 8, 9]).map(|(&part, step)| words.get(part, plane) << (half * step)).sum()
                });
            }
            4 => {
                self.push(level, self.words.end() as u32);
                self.words.kept.extend(bytemuck::cast::<_, [u64; 2]>(parts));
            }
            _ => {
                let id =
                    if level == LEAF_LEVEL { self.leaf(parts)? } else { self.store.join(bytemuck::cast(parts))? };
                self.push(level, bytemuck::cast(id));
            }
        }
        Ok(())
    }

    /// The leaf made of four level 4 nodes.
    fn leaf(&mut self, parts: [u32; 4]) -> Result<Id> {
        let words = &self.words;
        let eighths = parts.map(|part| bytemuck::cast::<_, [u32; 4]>([words.get(part, 0), words.get(part, 1)]));
        if !eighths.as_flattened().iter().all(|&place| words.has(place)) {
            return Err(forgotten());
        }
        self.store.make_leaf(|_, plane| {
            let mut rows = [0; 32];
            for (x, y) in (0..16).map(|at| (at % 4, at / 4)) {
                let cells = words.get(eighths[y / 2 * 2 + x / 2][y % 2 * 2 + x % 2], plane);
                for (row, byte) in rows[8 * y..].iter_mut().zip(cells.to_le_bytes()) {
                    *row |= u32::from(byte) << (8 * x);
                }
            }
            rows
        })
    }

    /// Holds the tables of this reader and the store to the cap together.
    pub fn check_memory(&mut self) -> Result<()> {
        if self.count.max(self.words.end()) >= 1 << 31 {
            return Err(Error::too_large("the file has more than 2^31 macrocell nodes"));
        }
        if self.may_forget && self.small >= REMEMBERED_SMALL + FORGOTTEN_AT_ONCE {
            self.forget();
        }
        let large = (self.entries.len() - self.small) * size_of::<Entry>() + size_of_val(&self.blocks[..]);
        let small = self.small * size_of::<Entry>() + self.words.kept.len() * size_of::<u64>();
        // The few that are remembered are among the buffers for files, which the cap does not count.
        self.store.lease_beside(&mut self.lease, if self.may_forget { large } else { large + small })
    }

    /// The format has no end marker, but a file that lacks its end leaves nodes that nothing refers to.
    pub fn sign_of_cut(&self, ends_in_line_break: bool) -> Option<String> {
        let (last, earlier) = self.entries.split_last()?;
        if let Some(index) = earlier.iter().position(|entry| !entry.is_child && entry.level >= last.level) {
            let node = self.number_at(index);
            return Some(format!("nothing refers to node {node}, which is at least as large as the last"));
        }
        let may_lack_digits = !ends_in_line_break && earlier.last().is_some_and(|entry| !entry.is_child);
        may_lack_digits.then(|| format!("nothing refers to node {}, and the last line has no end", self.count() - 1))
    }

    /// The last node is the root.
    pub fn finish(mut self) -> Result<Cells> {
        let own_level = u32::from(self.entries[self.entries.len() - 1].level);
        if own_level == 0 {
            return Ok((self.store, Tree::EMPTY));
        }
        // A small root goes into the top left corner of the smallest tree, and is then centred.
        let level = own_level.max(Tree::EMPTY.level);
        for below in own_level..level {
            self.push_inner(below + 1, [self.count() as u32, 0, 0, 0])?;
        }
        let root = self.entries[self.entries.len() - 1].place;
        let tree = Tree { root: bytemuck::cast(root), level };
        let shift = if own_level < level { 32 - (1 << (own_level - 1)) } else { 0 };
        let tree = self.store.translate(tree, &(shift, shift).into())?;
        Ok((self.store, tree))
    }
}
