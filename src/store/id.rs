//! The names of a store's rows.

/// A node (top bits `00`), a leaf (`10`) or, within keys and results, a plain value (`11`).
///
/// A node with a plain value in its key is not a square but a memo: an operation on the ids in the
/// key, whose answer is the node's result. Memos share the squares' index, cap and collector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub(crate) struct Id(pub(super) u32);

/// The empty square of every level: row 0 of both tables.
pub(crate) const EMPTY: Id = Id(0);

/// The most rows that either table can number.
pub(super) const MAX_ROWS: usize = 1 << 30;
const LEAF: u32 = 0b10 << 30;
const VALUE: u32 = 0b11 << 30;

impl Id {
    /// The result of a node that has none yet. It is above every other id.
    pub const UNSOLVED: Self = Self(u32::MAX);
    /// The result of a node that some thread means to solve. It is only a hint.
    pub const CLAIMED: Self = Self(u32::MAX - 1);

    #[inline(always)]
    pub fn node(row: usize) -> Self {
        Self(row as u32)
    }

    #[inline(always)]
    pub(super) fn leaf(row: usize) -> Self {
        if row == 0 { EMPTY } else { Self(row as u32 | LEAF) }
    }

    /// A number below 2^30, which the collector leaves alone.
    #[inline(always)]
    pub fn value(number: u32) -> Self {
        Self(VALUE | number)
    }

    /// The row of a node or a leaf in its own table.
    #[inline(always)]
    pub fn row(self) -> usize {
        (self.0 & !LEAF) as usize
    }

    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        (LEAF..VALUE).contains(&self.0)
    }

    /// Whether this is a plain value or a missing result, and so names no row.
    #[inline(always)]
    pub fn is_value(self) -> bool {
        self.0 >= VALUE
    }

    /// A node's result, if it has been found.
    #[inline(always)]
    pub fn solved(self) -> Option<Self> {
        (!self.is_value()).then_some(self)
    }
}

/// The operation that a memo records, as the last word of its key.
#[derive(Clone, Copy)]
pub(crate) enum Memoised {
    /// A square advanced by less than its full step.
    Step,
    /// A set operation on two squares.
    Combine,
    /// What a named pass over a tree makes of a window.
    Window,
    /// Operations on histories: joining two halves, taking one, moving in time, and listing the moments with cells.
    Concatenation,
    Half,
    Shift,
    Moments,
    /// The history of a cube or a square within a mask.
    History,
    /// A stretch of a history that repeats.
    Laps,
    /// No operation: it stands in a tree for a metacell that must not change.
    Pinned,
}

impl Memoised {
    #[inline(always)]
    pub fn tag(self) -> Id {
        Id::value(self as u32)
    }
}

/// The four squares in the middle of the square made of these four nodes.
#[inline(always)]
pub(super) fn centre(quadrants: [Id; 4], children: impl Fn(Id) -> [Id; 4]) -> [Id; 4] {
    let [nw, ne, sw, se] = quadrants;
    [children(nw)[3], children(ne)[2], children(sw)[1], children(se)[0]]
}
