//! A union-find forest over numbered cells.

use crate::cells::LiveCell;

/// The family of a position that has no cell.
pub(super) const NONE: u32 = u32::MAX;

/// Few objects of ash have more.
const USUAL_CELLS: usize = 8;

pub(super) struct Families {
    parents: Vec<u32>,
}

impl Families {
    /// So many members, each a family of its own.
    pub fn new(members: usize) -> Self {
        Self { parents: (0..members as u32).collect() }
    }

    pub fn members(&self) -> usize {
        self.parents.len()
    }

    pub fn head_of(&mut self, mut member: u32) -> u32 {
        while member != NONE && self.parents[member as usize] != member {
            let grandparent = self.parents[self.parents[member as usize] as usize];
            self.parents[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    pub fn unite(&mut self, members: &[u32]) -> u32 {
        let mut head = NONE;
        for &member in members.iter().filter(|&&member| member != NONE) {
            let other = self.head_of(member);
            if head == NONE {
                head = other;
            }
            self.parents[other as usize] = head;
        }
        head
    }

    /// The cells of each family, in the order of their first cells.
    pub fn gather(&mut self, cells: impl IntoIterator<Item = (LiveCell, u32)>) -> Vec<Vec<LiveCell>> {
        let mut pieces = Vec::with_capacity(self.members() / USUAL_CELLS);
        let mut places = vec![None; self.members()];
        for (cell, member) in cells {
            let place = *places[self.head_of(member) as usize].get_or_insert(pieces.len());
            if place == pieces.len() {
                pieces.push(Vec::with_capacity(USUAL_CELLS));
            }
            pieces[place].push(cell);
        }
        pieces
    }
}
