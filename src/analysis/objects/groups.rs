//! Cells in groups that grow by being united.

use union_find::{QuickUnionUf, UnionBySize, UnionFind};

use crate::cells::LiveCell;

/// The group of a position that has no cell.
pub(super) const NONE: u32 = u32::MAX;
/// Few objects of ash have more.
const USUAL_CELLS: usize = 8;

/// A union-find forest over numbered cells, which passes over [`NONE`].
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
        if member == NONE { NONE } else { self.0.find(member as usize) as u32 }
    }

    /// Returns the root of the united group.
    pub fn unite(&mut self, members: &[u32]) -> u32 {
        let mut members = members.iter().copied().filter(|&member| member != NONE);
        let Some(first) = members.next() else { return NONE };
        for other in members.filter(|&other| other != first) {
            self.0.union(first as usize, other as usize);
        }
        self.root_of(first)
    }

    /// The cells of each group, in the order of their first cells.
    pub fn gather(&mut self, cells: impl IntoIterator<Item = (LiveCell, u32)>) -> Vec<Vec<LiveCell>> {
        let mut pieces = Vec::with_capacity(self.members() / USUAL_CELLS);
        let mut places = vec![None; self.members()];
        for (cell, member) in cells {
            let place = *places[self.root_of(member) as usize].get_or_insert(pieces.len());
            if place == pieces.len() {
                pieces.push(Vec::with_capacity(USUAL_CELLS));
            }
            pieces[place].push(cell);
        }
        pieces
    }
}
