//! Boolean functions of a 3x3 neighbourhood.
//!
//! A neighbourhood is a number whose nine bits, highest first, are NW N NE W C E SW S SE.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use crate::cells::Parity;
use crate::geometry::{Matrix, Transform};

pub(crate) const CENTRE: usize = 1 << 4;
pub(crate) const MOORE: usize = 0b111_101_111;
pub(crate) const HEXAGONAL: usize = 0b110_101_011;
pub(crate) const VON_NEUMANN: usize = 0b010_101_010;

/// One bit for each of the 512 neighbourhoods.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Table([u64; 8]);

/// A table as a notation gives it.
pub(super) struct Spelt {
    pub table: Table,
    /// The digits of the number of states, if there are any.
    pub states: Option<String>,
    /// The cells that the notation counts as neighbours.
    pub neighbours: usize,
}

impl Table {
    pub fn from_fn(f: impl Fn(usize) -> bool) -> Self {
        Self(std::array::from_fn(|word| (0..64).map(|bit| u64::from(f(word * 64 + bit)) << bit).sum()))
    }

    pub fn life() -> Self {
        static LIFE: std::sync::OnceLock<Table> = std::sync::OnceLock::new();
        *LIFE.get_or_init(|| {
            Self::from_fn(|cells| matches!((count(cells & MOORE), cells & CENTRE), (3, _) | (2, CENTRE)))
        })
    }

    pub fn get(&self, cells: usize) -> bool {
        self.0[cells / 64] >> (cells % 64) & 1 == 1
    }

    /// The function that steps the stored cells from an even or odd generation. Under B0 the
    /// stored cells are those that differ from the background.
    pub fn stored(self, parity: Parity) -> Self {
        let flipped = || Self::from_fn(|cells| self.get(511 - cells));
        match (self.get(0), self.get(511), parity == Parity::Odd) {
            (false, ..) => self,
            (true, true, _) => !flipped(),
            (true, false, false) => !self,
            (true, false, true) => flipped(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    pub fn len(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub fn is_invariant(&self, transform: Transform) -> bool {
        (0..512).all(|cells| self.get(cells) == self.get(transformed(cells, transform)))
    }

    /// The cells that ever make a difference.
    pub fn inputs(&self) -> usize {
        let matters = |&cell: &usize| (0..512).any(|cells| self.get(cells) != self.get(cells ^ cell));
        offsets().map(bit).filter(matters).sum()
    }

    /// The rotations and reflections that commute with stepping, on the square grid or else the hexagonal one.
    pub fn symmetries(&self) -> Vec<Matrix> {
        const SEEN: usize = HEXAGONAL | CENTRE;
        let is_hexagonal = (0..512).all(|cells| self.get(cells) == self.get(cells & SEEN));
        if !is_hexagonal || self.is_invariant(Transform::FlipX) {
            let square = Transform::ALL.into_iter().filter(|&transform| self.is_invariant(transform));
            return square.map(Transform::matrix).collect();
        }
        let keeps = |matrix: Matrix| (0..512).all(|cells| self.get(cells) == self.get(mapped(cells & SEEN, matrix)));
        Transform::HEXAGONAL.into_iter().map(Transform::hexagonal_matrix).filter(|&matrix| keeps(matrix)).collect()
    }
}

pub(crate) fn count(cells: usize) -> usize {
    cells.count_ones() as usize
}

/// The bit of the cell at this offset from the centre.
pub(crate) fn bit((dx, dy): (i64, i64)) -> usize {
    1 << (4 - 3 * dy - dx)
}

/// The nine offsets from the centre, from NW to SE.
pub(crate) fn offsets() -> impl Iterator<Item = (i64, i64)> {
    (0..9).map(|index| (index % 3 - 1, index / 3 - 1))
}

pub(crate) fn transformed(cells: usize, transform: Transform) -> usize {
    mapped(cells, transform.matrix())
}

fn mapped(cells: usize, matrix: Matrix) -> usize {
    offsets().filter(|&offset| cells & bit(offset) != 0).map(|offset| bit(matrix.apply(offset))).sum()
}

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Table {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self(std::array::from_fn(|word| self.0[word].$method(other.0[word])))
            }
        }
    )*};
}
operators!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Table {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}
