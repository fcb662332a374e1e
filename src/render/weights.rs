//! How many cells the squares of a store hold, as logarithms. They can be kept from one picture to the next.

use crate::platform::stack::deeper;
use crate::store::{EMPTY, Id, Store};
use crate::tree::LEAF_LEVEL;

/// It serves one store.
#[derive(Default)]
pub(crate) struct Weights {
    /// For each node and each leaf, one more than the logarithm, or 0 if it is not known.
    by_row: [Vec<f32>; 2],
    /// The store's count, as a collection renumbers the rows.
    collections: u64,
}

impl Weights {
    /// Makes room for the store's new rows.
    pub(super) fn follow(&mut self, store: &Store) {
        for (known, rows) in self.by_row.iter_mut().zip([store.node_count(), store.leaf_count()]) {
            if known.is_empty() || self.collections != store.collections() {
                *known = vec![0.0; rows];
            }
            known.resize(rows, 0.0);
        }
        self.collections = store.collections();
    }

    /// The base-2 logarithm of a square's population.
    pub(super) fn of(&mut self, store: &Store, id: Id, level: u32) -> f32 {
        if id == EMPTY {
            return f32::NEG_INFINITY;
        }
        let table = usize::from(id.is_leaf());
        if self.by_row[table][id.row()] == 0.0 {
            let weight = if level == LEAF_LEVEL {
                (store.leaf_population(id) as f32).log2()
            } else {
                let parts = store.children(id).map(|child| deeper(level, || self.of(store, child, level - 1)));
                let most = parts.into_iter().fold(0.0, f32::max);
                most + parts.map(|part| (part - most).exp2()).iter().sum::<f32>().log2()
            };
            self.by_row[table][id.row()] = weight + 1.0;
        }
        self.by_row[table][id.row()] - 1.0
    }
}
