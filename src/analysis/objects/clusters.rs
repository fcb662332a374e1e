//! Groups of cells that lie too far from each other to interact.

use std::ops::RangeInclusive;

use super::groups::Groups;
use crate::cells::LiveCell;

/// Sorted cells, each position as one number, which compares with fewer branches than two.
pub(super) struct Ranked(Vec<i128>);

fn rank(x: i64, y: i64) -> i128 {
    (i128::from(x) << i64::BITS) + i128::from(y)
}

impl Ranked {
    pub fn of(cells: &[LiveCell]) -> Self {
        Self(cells.iter().map(|cell| rank(cell.x, cell.y)).collect())
    }

    /// Pairs each of these cells with the first and the last of the `others` that are up to `near` rows from it, in each
    /// of the columns at these distances. Any between those two is within `near` of one of them.
    pub fn pair_with(
        &self,
        others: &Self,
        columns: RangeInclusive<i64>,
        near: i64,
        mut pair: impl FnMut(usize, usize),
    ) {
        for column in columns {
            let (mut first, mut end) = (0, 0);
            for (at, own) in self.0.iter().enumerate() {
                while others.0.get(first).is_some_and(|&other| other < own + rank(column, -near)) {
                    first += 1;
                }
                end = end.max(first);
                while others.0.get(end).is_some_and(|&other| other <= own + rank(column, near)) {
                    end += 1;
                }
                if end > first {
                    pair(at, first);
                }
                if end > first + 1 {
                    pair(at, end - 1);
                }
            }
        }
    }

    /// Tells enough pairs of cells to connect all that are up to `near` apart on both axes.
    pub fn connect(&self, near: i64, mut pair: impl FnMut(usize, usize)) {
        self.pair_with(self, -near..=0, near, |one, other| {
            if other < one {
                pair(one, other);
            }
        });
    }

    /// The cells, by their places in the list, in groups that are more than `near` apart.
    pub fn grouped(&self, near: i64) -> Groups {
        let mut groups = Groups::new(self.0.len());
        self.connect(near, |one, other| groups.join(one as u32, other as u32));
        groups
    }
}

/// Parts the sorted `cells` wherever they are more than `near` apart.
pub(crate) fn clusters(cells: &[LiveCell], near: i64) -> Vec<Vec<LiveCell>> {
    Ranked::of(cells).grouped(near).gather(cells.iter().copied().zip(0..))
}
