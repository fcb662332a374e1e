//! The work that each counted operation stands for, in nanoseconds on one core of a server.
//!
//! They were fitted to timed runs of Golly's pattern collection. Only their ratios steer the
//! policy, and an error of a third costs little: it matters only where two choices are that close.

use crate::limits::Work;

/// A new cube above the leaves: eight lookups and three joins.
pub(super) const CUBE: Work = 260;
/// The bytes of tables that the processor's caches hold most of.
const CACHED_BYTES: usize = 32 << 20;
/// A lookup through an index that is far larger misses the caches twice in a row.
const UNCACHED_LOOKUP: Work = 170;

/// What each lookup through an index adds to a cube, in tables of this many bytes. A cube takes from one to six.
pub(super) fn indexed_lookup(table_bytes: usize) -> Work {
    let cached_share = CACHED_BYTES as f64 / table_bytes.max(CACHED_BYTES) as f64;
    (UNCACHED_LOOKUP as f64 * (1.0 - cached_share)) as Work
}

/// A new cube of leaves, apart from the kernel.
pub(super) const LEAF_CUBE: Work = 200;
/// Looking up a cube in two layers, and the lanes of one layer.
pub(super) const LAYERED_LOOKUP: Work = 150;
pub(super) const LANES_LOOKUP: Work = 100;
/// A new cube in two layers, apart from splitting it.
pub(super) const LAYERED_CUBE: Work = 300;
/// Finding the lanes of a leaf.
pub(super) const TRACED_LEAF: Work = 600;
/// Picking out the ships in one distinct square of 64x64 cells.
pub(super) const FILED_SQUARE: Work = 700;
/// Listing one place in a wavefront, and looking its cube up.
pub(super) const PLACE: Work = 25;
/// Setting a new cube of a wavefront aside for a thread, whose cache does not hold its faces.
pub(super) const PROBLEM: Work = 200;
/// Handing part of a wave to another thread, and waiting for it.
pub(super) const SHARED_WAVE: Work = 2000;
/// Making one face from a node or a window, or one node from a face.
pub(super) const CONVERTED_FACE: Work = 150;

/// Looking up the next state of one metacell.
pub(super) const TRANSITION: Work = 8;
/// Finding the stand-ins of a new neighbourhood, checking its seams, and adding it to the table.
pub(super) const NEW_TRANSITION: Work = 1500;
/// Looking up one layer of the cubes of a neighbourhood of metacells, and the histories of its seams.
pub(super) const PATCH_LAYER: Work = 2500;
/// Finding a seam's history in a new cube, apart from splitting that, and in a new leaf.
pub(super) const SEAM_CUBE: Work = 400;
pub(super) const SEAM_LEAF: Work = 5000;

/// Finding the result of a new square above the base level: about ten lookups.
pub(super) const SQUARE: Work = 380;
/// The same for less than its full step, which takes about eighteen.
pub(super) const SHORT_STEP_SQUARE: Work = 750;
/// Cutting nine leaves out of a square, which such a step needs just above the base level.
pub(super) const CUT_LEAVES: Work = 800;
/// A new square of the base level, apart from its generations in the kernel.
pub(super) const BASE_SQUARE: Work = 250;
/// A generation in the kernel costs this many tenths of one in a tile, as it needs no neighbours.
pub(super) const BASE_GENERATION_TENTHS: Work = 7;
/// A batch of squares, whose first cache misses overlap with nothing.
pub(super) const BATCH: Work = 300;
/// Building one node or leaf outside the recursion. Most are those of a torus, moved to tile the plane.
pub(super) const BUILT_NODE: Work = 150;
/// The fixed part of a step.
pub(super) const STEP: Work = 600;
/// Marking, moving and indexing one row in a collection.
pub(super) const COLLECTED_ROW: Work = 25;
/// Visiting one distinct base square and its leaves in a fold, such as a population.
pub(super) const FOLDED_SQUARE: Work = 200;
/// Counting one distinct base square in a survey, which does not look at its leaves.
pub(super) const SURVEYED_SQUARE: Work = 50;
/// Going down one level of a tree to a sampled tile.
pub(super) const DESCENDED_LEVEL: Work = 40;
/// Going down one level to find a tree's bounds.
pub(super) const BOUNDED_LEVEL: Work = 400;
/// Finding the fingerprint of a tile or a new leaf, and of a new node.
pub(super) const FINGERPRINTED_LEAF: Work = 250;
pub(super) const FINGERPRINTED_NODE: Work = 40;
/// The fixed part of a query or a survey on a tree.
pub(super) const TREE_QUERY: Work = 3000;

/// Looking up the history of a cube or a square, and joining a new one from those of its parts.
pub(super) const HISTORY_LOOKUP: Work = 200;
pub(super) const HISTORY_CUBE: Work = 1000;
/// Masking one generation of the smallest cube or square, and adding it to a history.
pub(super) const HISTORY_FRAME: Work = 150;
/// Comparing a region's part of one tile with what it was.
pub(super) const WATCHED_TILE: Work = 50;

/// Passing over a tile in a generation, whether or not it is awake.
pub(super) const SCANNED_TILE: Work = 2;
/// The fixed part of a generation of tiles.
pub(super) const GENERATION: Work = 60;
/// Copying one tile's part of a bounded grid's edge across it, and clearing what lies outside.
pub(super) const EDGE_TILE: Work = 80;
/// Finding what lies within range of one tile, and replacing its cells, under Larger than Life.
pub(super) const WIDE_TILE: Work = 400;
/// Asking one tile for its population or its extent, which are mostly known already.
pub(super) const QUERIED_TILE: Work = 8;
/// Moving a tile to or from the tree, with the page faults of its new memory.
pub(super) const CONVERTED_TILE: Work = 2000;
/// Listing one cell, or looking one up.
pub(super) const LISTED_CELL: Work = 100;
/// Checking a tile, and one of its cells, against what they are expected to be.
pub(super) const COMPARED_TILE: Work = 50;
pub(super) const COMPARED_CELL: Work = 4;
