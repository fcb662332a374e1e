//! The names of faces, and what the words of their rows mean.
//!
//! A face's row is one cache line: two memos, two parents, and a key. The key is four children, or
//! the start of a [`Leaf`], which runs on through the next rows. A row whose key is zero is unused.

use std::ops::Range;

use crate::store::collect::Roots;

/// A quadtree over one side of a cube. Unless it is empty, it belongs to one side and one level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub(crate) struct Face(pub(super) u32);

impl Face {
    pub const EMPTY: Self = Self(0);

    /// It is below 2^29, and holds until the faces are renumbered.
    pub fn number(self) -> u32 {
        self.0
    }

    #[inline(always)]
    pub(super) fn row(self) -> usize {
        self.0 as usize
    }
}

impl<T: AsMut<[Face]>> Roots<Face> for T {
    fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Face)) {
        for face in self.as_mut() {
            visit(face);
        }
    }
}

/// The faces that go into a cube (top, west, north), or come out of it (bottom, east, south).
pub(crate) type Cube = [Face; 3];

/// A word that holds an id has three bits to spare.
pub(super) const MAX_ROWS: usize = 1 << 29;
pub(super) const ID_BITS: u32 = MAX_ROWS as u32 - 1;

pub(super) const FACE_WORDS: usize = 16;
/// Where the memos start in a face's row. Each is the middle id of its key, the oldest, and the result.
pub(super) const OWN_MEMOS: [usize; 2] = [0, OWN_MEMO_WORDS];
pub(super) const OWN_MEMO_WORDS: usize = 5;
/// Each is an id under three bits of its key's hash, which save most looks at a wrong parent.
pub(super) const PARENTS: Range<usize> = 10..12;
pub(super) const KEY: usize = 12;

/// In the first word of a key: the face is in the index, and the face is a leaf.
pub(super) const INDEXED: u32 = 1 << 31;
pub(super) const LEAF: u32 = 1 << 30;

/// In the first word of a face's own memo: it can be read, or is being written.
pub(super) const WRITTEN: u32 = 1 << 31;
pub(super) const CLAIMED: u32 = 1 << 30;
/// In that word, or the operation of any other memo: it has been wanted since the last collection.
pub(super) const REUSED: u32 = 1 << 29;

/// Any other memo is a row in a table of its own: four faces, an [`Operation`], and the result.
pub(super) const MEMO_WORDS: usize = 8;
pub(super) const OPERATION: usize = 4;

/// What a memo records. The length of a step is given by a code below 2^26.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Operation {
    Cube,
    /// A cube that is cut short after some length of time.
    Slab(u32),
    /// The window over four top faces that undoes the shear of a step.
    Window(u32),
    /// A cube or a slab in two layers.
    Layered(u32),
    /// The lanes that a cube or a slab touches on one of four axes.
    Lanes {
        axis: u32,
        length: u32,
    },
    /// The history of one of up to four seams that run through a cube or a slab. The length's code is below 2^24.
    Seam {
        seam: u32,
        length: u32,
    },
}

/// An operation's word is its kind above a length.
const KIND_SHIFT: u32 = 26;
const FIRST_KIND_OF_LANES: u32 = 4;

impl Operation {
    /// Never zero.
    #[inline(always)]
    pub(super) fn word(self) -> u32 {
        let (kind, length) = match self {
            Self::Cube => (0, 1),
            // The code of a length is never 0, so this is never the word of a cube.
            Self::Seam { seam, length } => (0, length << 2 | seam),
            Self::Slab(length) => (1, length),
            Self::Window(length) => (2, length),
            Self::Layered(length) => (3, length),
            Self::Lanes { axis, length } => (FIRST_KIND_OF_LANES + axis, length),
        };
        kind << KIND_SHIFT | length
    }
}

/// The ids of a cube from the youngest to the oldest. They still tell which side each face is on.
#[inline(always)]
pub(super) fn by_age([top, west, north]: Cube) -> [u32; 3] {
    let youngest = top.max(west).max(north).0;
    let oldest = top.min(west).min(north).0;
    [youngest, top.0 ^ west.0 ^ north.0 ^ youngest ^ oldest, oldest]
}

/// The words before a leaf's cells: its side and size, and its hash.
pub(super) const LEAF_HEADER: usize = 2;
const SIZE_BITS: u32 = 24;

/// The cells of a leaf, outside the table.
pub(crate) struct Leaf {
    pub(super) groups: Vec<[u32; 4]>,
    words: usize,
}

impl Leaf {
    /// An empty leaf for a side of a cube, counted as in a [`Cube`], whose cells take this many words.
    pub fn new(side: usize, words: usize) -> Self {
        let mut groups = vec![[0; 4]; (LEAF_HEADER + words).div_ceil(4)];
        groups[0][0] = LEAF | (side as u32) << SIZE_BITS | groups.len() as u32;
        Self { groups, words }
    }

    #[inline(always)]
    pub fn cells(&mut self) -> &mut [u32] {
        &mut self.groups.as_flattened_mut()[LEAF_HEADER..][..self.words]
    }
}

/// How many rows the face with this first word in its key takes.
#[inline(always)]
pub(super) fn rows_taken(first_word: u32) -> usize {
    if first_word & LEAF == 0 {
        return 1;
    }
    let groups = (first_word & ((1 << SIZE_BITS) - 1)) as usize;
    (KEY + 4 * groups).div_ceil(FACE_WORDS)
}

/// A leaf keeps 32 bits of its hash. This spreads them over both halves that an index reads.
#[inline(always)]
pub(super) fn leaf_hash(kept: u32) -> u64 {
    const ODD_MULTIPLIER: u32 = 0x9e37_79b9;
    u64::from(kept) << 32 | u64::from(kept.wrapping_mul(ODD_MULTIPLIER))
}

/// The rows at which faces start, as opposed to the further rows of leaves. `first_word` is that of a row's key.
#[inline(always)]
pub(super) fn starts(rows: usize, first_word: impl Fn(usize) -> u32) -> impl Iterator<Item = usize> {
    let mut next = 1;
    std::iter::from_fn(move || {
        let row = Some(next).filter(|&row| row < rows)?;
        next += rows_taken(first_word(row));
        Some(row)
    })
}
