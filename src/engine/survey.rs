//! What a tree would be like in tiles, found at the cost of its distinct nodes.

use super::costs;
use super::dense::{TILE_LEVEL, is_compact};
use super::policy::{Survey, Tiling};
use crate::cells::{Block, Parity};
use crate::kernel::Kernel;
use crate::limits::Work;
use crate::platform::stack::deeper;
use crate::rule::Grid;
use crate::store::{EMPTY, Id, Store};
use crate::tree::{Memo, Tree};

/// The most tiles that are stepped to see whether they are awake.
const SAMPLES: usize = 64;
/// Tiles sleep through periods of this many generations.
const SLEEP_PERIOD: usize = 2;
/// Finding the bounds of a tree takes about as long as this many descents.
const BOUNDS_DESCENTS: Work = 16;

struct Counter<'a> {
    store: &'a Store,
    /// The occupied tiles within each node.
    tiles: Memo<f32>,
    distinct: usize,
    nodes: usize,
}

impl Counter<'_> {
    fn count(&mut self, node: Id, level: u32) -> f32 {
        if node == EMPTY {
            return 0.0;
        }
        if let Some(known) = self.tiles.get(node) {
            return known;
        }
        self.nodes += 1;
        if level == TILE_LEVEL {
            self.distinct += 1;
            return self.tiles.insert(node, 1.0);
        }
        let children = self.store.children(node);
        let tiles = children.into_iter().map(|child| deeper(level, || self.count(child, level - 1))).sum();
        self.tiles.insert(node, tiles)
    }

    /// The occupied tile that has this many others before it.
    fn nth_tile(&mut self, tree: Tree, mut before: f32) -> Id {
        let mut node = tree.root;
        for level in (TILE_LEVEL..tree.level).rev() {
            for child in self.store.children(node).into_iter().filter(|&child| child != EMPTY) {
                node = child;
                let tiles = self.count(child, level);
                if before < tiles {
                    break;
                }
                before -= tiles;
            }
        }
        node
    }
}

/// Whether any cell differs that nothing outside the block can have reached.
fn has_changed(before: &Block, after: &Block, spoilt: usize) -> bool {
    (spoilt..64 - spoilt).any(|y| (before.row(y) ^ after.row(y)) << spoilt >> (2 * spoilt) != 0)
}

/// The work along a grid's edges in each generation, if the cells were spread evenly over it.
fn edge_work(grid: &Grid, tiles: f64) -> f64 {
    let share_on_edges = |size: i64| if size == 0 { 0.0 } else { 2.0 * 64.0 / size as f64 };
    let share = share_on_edges(grid.x.size) + share_on_edges(grid.y.size);
    tiles * share.min(1.0) * costs::EDGE_TILE as f64
}

pub(super) fn survey(store: &Store, tree: Tree, kernel: &Kernel, radius: u32, grid: Option<&Grid>) -> Survey {
    let descent = costs::DESCENDED_LEVEL * Work::from(tree.level);
    if !is_compact(store, tree) {
        return Survey { work: costs::TREE_QUERY + BOUNDS_DESCENTS * descent, tiling: None };
    }
    let mut counter = Counter { store, tiles: Memo::new(store), distinct: 0, nodes: 0 };
    let tiles = counter.count(tree.root, tree.level);

    let samples = SAMPLES.min(tiles as usize);
    let mut scratch = kernel.scratch();
    let mut awake = 0;
    let mut population = 0;
    for sample in 0..samples {
        let leaves = store.children(counter.nth_tile(tree, (sample as f32 + 0.5) / samples as f32 * tiles));
        let planes: Vec<_> = (0..store.planes()).map(|plane| store.block(leaves, plane)).collect();
        scratch.square().copy_from_slice(&planes);
        let later = kernel.advance_square(SLEEP_PERIOD as u32, Parity::Even, &mut scratch);
        let spoilt = SLEEP_PERIOD * radius as usize;
        let changes = planes.iter().zip(later).any(|(before, after)| has_changed(before, after, spoilt));
        awake += u32::from(changes || kernel.wide().is_some());
        population += kernel.population(&planes);
    }
    let cells_per_tile = f64::from(population) / samples as f64;
    let tiling = Tiling {
        tiles: tiles.into(),
        distinct: counter.distinct as f64,
        awake_share: f64::from(awake) / samples as f64,
        cells_per_tile,
        edge_work: grid.map_or(0.0, |grid| edge_work(grid, tiles.into())),
    };
    let sample_work = descent + SLEEP_PERIOD as Work * kernel.block_work();
    let work = costs::TREE_QUERY + sample_work * samples as Work + costs::SURVEYED_SQUARE * counter.nodes as Work;
    Survey { work, tiling: Some(tiling) }
}
