//! Cells in groups that grow by being united.

use union_find::{QuickUnionUf, UnionBySize, UnionFind};

/// Few objects of ash have more.
const USUAL_CELLS: usize = 8;

/// A union-find forest over numbered cells.
pub(super) struct Groups(QuickUnionUf<UnionBySize>);

impl Groups {
    /// So many members, each a group of its own.
    pub fn new(members: usize) -> Self {
        Self(QuickUnionUf::new(members))
    }

    pub fn members(&self) -> usize {
        self.0.size()
    }

    pub fn root_of(&mut self, member: u32) -> u32 {
        self.0.find(member as usize) as u32
    }

    pub fn join(&mut self, one: u32, other: u32) {
        if one != other {
            self.0.union(one as usize, other as usize);
        }
    }

    /// The cells of each group, in the order of their first cells.
    pub fn gather<Cell>(&mut self, cells: impl IntoIterator<Item = (Cell, u32)>) -> Vec<Vec<Cell>> {
        let mut pieces = Vec::new();
        let mut places = foldhash::HashMap::default();
        for (cell, member) in cells {
            let place = *places.entry(self.root_of(member)).or_insert(pieces.len());
            if place == pieces.len() {
                pieces.push(Vec::with_capacity(USUAL_CELLS));
            }
            pieces[place].push(cell);
        }
        pieces
    }
}
