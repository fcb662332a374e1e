//! How two tables grow, and share the room that a budget leaves them.

/// A table grows fourfold up to this many rows, and then twofold.
const LARGE_TABLE: usize = 1 << 20;
/// Growing by less than one part in this many is not worth rebuilding the index.
const LEAST_GROWTH_PARTS: usize = 16;
/// The least share of the free memory that either table gets, so that it does not fill at once.
const LEAST_SHARE: f64 = 0.04;
/// Tables that hold only roots get one spare row for this many in use.
const ROWS_PER_SPARE: usize = 8;

/// A size for a table.
#[derive(Clone, Copy)]
pub(super) struct Capacity {
    pub rows: usize,
    /// The most rows that it may ever grow to.
    pub most: usize,
}

/// A number of rows for each table.
pub(super) type Rows = [usize; 2];

#[derive(Clone, Copy)]
pub(super) struct Sizing {
    /// The bytes that a row of capacity costs in each table.
    pub row_costs: [usize; 2],
    /// The most rows that either table can number.
    pub most_rows: usize,
    /// The most that both may cost.
    pub room: usize,
}

impl Sizing {
    pub fn cost_of(&self, rows: Rows) -> usize {
        rows[0] * self.row_costs[0] + rows[1] * self.row_costs[1]
    }

    /// The capacities to grow to when a table is full, unless too little room is left to be worth it.
    pub fn grown(&self, used: Rows, capacities: Rows) -> Option<Rows> {
        let wanted = [0, 1].map(|table| {
            let capacity = capacities[table];
            let nearly_full = used[table] >= capacity - capacity / 8;
            let factor = if capacity < LARGE_TABLE { 4 } else { 2 };
            if nearly_full { factor * capacity } else { capacity }
        });
        if wanted[0].max(wanted[1]) <= self.most_rows && self.cost_of(wanted) <= self.room {
            return Some(wanted);
        }
        let shared = self.shared(used, used);
        let is_worthwhile = |table: usize| shared[table] > used[table] + used[table] / LEAST_GROWTH_PARTS;
        (is_worthwhile(0) && is_worthwhile(1)).then_some(shared)
    }

    /// The capacities that use all the room, splitting what `used` leaves in the ratio of `demand`.
    pub fn shared(&self, used: Rows, demand: Rows) -> Rows {
        let free = self.room.saturating_sub(self.cost_of(used)) as f64;
        let demand = [0, 1].map(|table| demand[table].max(1) as f64 * self.row_costs[table] as f64);
        [0, 1].map(|table| {
            let share = (demand[table] / (demand[0] + demand[1])).clamp(LEAST_SHARE, 1.0 - LEAST_SHARE);
            (used[table] + (free * share / self.row_costs[table] as f64) as usize).min(self.most_rows)
        })
    }

    /// The same, but with few rows to spare.
    pub fn snug(&self, used: Rows, demand: Rows) -> Rows {
        let shared = self.shared(used, demand);
        [0, 1].map(|table| shared[table].min(used[table] + used[table] / ROWS_PER_SPARE))
    }
}
