//! Sets of parallel lanes, along one of the four axes that the common ships of B3/S23 fly on.

/// A direction and its opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::engine) enum Axis {
    /// From north-west to south-east.
    Falling,
    Rising,
    Across,
    Down,
}

impl Axis {
    pub const ALL: [Self; 4] = [Self::Falling, Self::Rising, Self::Across, Self::Down];

    /// How far a ship that flies forward gets in four generations.
    pub fn forward(self) -> (i32, i32) {
        match self {
            Self::Falling => (1, 1),
            Self::Rising => (-1, 1),
            Self::Across => (2, 0),
            Self::Down => (0, 2),
        }
    }

    /// The lane of a point of sheared space-time.
    pub fn lane(self, x: i32, y: i32, t: i32) -> i32 {
        let (x, y) = (x - t, y - t);
        match self {
            Self::Falling => x - y,
            Self::Rising => x + y,
            Self::Across => y,
            Self::Down => x,
        }
    }
}

/// Lanes are counted modulo 64 times this many, two to a bit. A power of two would confuse the lanes
/// of machines that are built on a regular pitch, and a few hundred those of parallel streams.
pub(super) const LANE_WORDS: usize = 14;
const BITS: i64 = 32 * LANE_WORDS as i64;
/// From 2^this on, the powers of two repeat with this period, modulo [`BITS`].
const FIRST_REPEATING_POWER: u32 = 6;
const PERIOD_OF_POWERS: u32 = 3;
/// The lanes of two cells in one neighbourhood differ by at most twice this.
const HALF_INTERACTION: u32 = 2;
/// The lanes of a leaf, with its side faces and that margin, lie less than this either side of its corner's.
const LEAF_REACH: i32 = 48;

/// The lanes near some cells, counted from a corner. Cells whose sets are disjoint cannot interact.
#[derive(Clone, Copy)]
pub(super) struct Lanes(pub [u32; LANE_WORDS]);

impl Lanes {
    pub const NONE: Self = Self([0; LANE_WORDS]);

    /// The lanes near some rows of a leaf. Each is its y, its generation, and its cells from x = -2 on.
    pub fn of_leaf(axis: Axis, rows: impl Iterator<Item = (i32, i32, u32)>) -> Self {
        let mut exact = 0u128;
        for (y, t, cells) in rows.filter(|&(_, _, cells)| cells != 0) {
            let spread = if axis == Axis::Across { 1 } else { cells };
            exact |= u128::from(spread) << (LEAF_REACH + axis.lane(-2, y, t));
        }
        let near = (1..=HALF_INTERACTION).fold(exact, |near, by| near | exact << by | exact >> by);
        let mut pairs = Self::NONE;
        for pair in 0..LEAF_REACH as usize {
            pairs.0[pair / 32] |= u32::from(near >> (2 * pair) & 3 != 0) << (pair % 32);
        }
        pairs.rotated(-i64::from(LEAF_REACH / 2))
    }

    fn rotated(mut self, bits: i64) -> Self {
        let by = bits.rem_euclid(BITS) as usize;
        self.0.rotate_right(by / 32);
        let mut lower = self.0[LANE_WORDS - 1];
        Self(self.0.map(|word| {
            let both = u64::from(word) << 32 | u64::from(std::mem::replace(&mut lower, word));
            (both << (by % 32) >> 32) as u32
        }))
    }

    /// The lanes after a move by `count` times 2^`level` lanes. The level is at least 1.
    pub fn moved(self, count: i32, level: u32) -> Self {
        let repeating = (level - 1).saturating_sub(FIRST_REPEATING_POWER);
        self.rotated(i64::from(count) << ((level - 1).min(FIRST_REPEATING_POWER) + repeating % PERIOD_OF_POWERS))
    }

    pub fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub fn meets(self, other: Self) -> bool {
        self.0.iter().zip(other.0).any(|(ours, theirs)| ours & theirs != 0)
    }

    /// Whether they are so many that nothing else is likely to keep clear of them.
    pub fn is_crowded(self) -> bool {
        self.0.iter().map(|word| i64::from(word.count_ones())).sum::<i64>() > BITS * 3 / 4
    }
}
