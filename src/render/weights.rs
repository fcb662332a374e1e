//! How many cells the squares of a store hold. That can be kept from one picture to the next, so that only new squares
//! are counted.

use crate::number::Int;
use crate::platform::stack::deeper;
use crate::store::{EMPTY, Id, Store};
use crate::tree::{SMALL_LEVEL, Tree};

const UNKNOWN: u32 = 0;

/// It serves one store.
#[derive(Default)]
pub(crate) struct Weights {
    /// For each node and each leaf, its population. Above [`SMALL_LEVEL`], the bits of one more than its logarithm.
    by_row: [Vec<u32>; 2],
    /// The store's count, as a collection renumbers the rows.
    collections: u64,
}

impl Weights {
    /// Makes room for the store's new rows.
    pub(super) fn follow(&mut self, store: &Store) {
        for (known, rows) in self.by_row.iter_mut().zip([store.node_count(), store.leaf_count()]) {
            if known.is_empty() || self.collections != store.collections() {
                *known = vec![UNKNOWN; rows];
            }
            known.resize(rows, UNKNOWN);
        }
        self.collections = store.collections();
    }

    #[inline]
    fn remembered(&mut self, id: Id, work_out: impl FnOnce(&mut Self) -> u32) -> u32 {
        let table = usize::from(id.is_leaf());
        if self.by_row[table][id.row()] == UNKNOWN {
            self.by_row[table][id.row()] = work_out(self);
        }
        self.by_row[table][id.row()]
    }

    fn small_population(&mut self, store: &Store, id: Id) -> u32 {
        if id == EMPTY {
            return 0;
        }
        self.remembered(id, |weights| {
            if id.is_leaf() {
                return store.leaf_population(id);
            }
            store.children(id).into_iter().map(|child| weights.small_population(store, child)).sum()
        })
    }

    pub fn population(&mut self, store: &Store, tree: Tree) -> Int {
        self.follow(store);
        store.sum_of_small_squares(tree, |square| self.small_population(store, square))
    }

    /// The base-2 logarithm of a square's population.
    pub(super) fn of(&mut self, store: &Store, id: Id, level: u32) -> f32 {
        if level <= SMALL_LEVEL || id == EMPTY {
            return (self.small_population(store, id) as f32).log2();
        }
        let bits = self.remembered(id, |weights| {
            let parts = store.children(id).map(|child| deeper(level, || weights.of(store, child, level - 1)));
            let most = parts.into_iter().fold(0.0, f32::max);
            let logarithm = most + parts.map(|part| (part - most).exp2()).iter().sum::<f32>().log2();
            (logarithm + 1.0).to_bits()
        });
        f32::from_bits(bits) - 1.0
    }
}
