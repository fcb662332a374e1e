//! Finding every occurrence of one pattern in another.
//!
//! The needle is cut into leaves. Each is matched at all 32x32 offsets of every distinct window of
//! the tree at once, and the places where all of them match are intersected.

use ahash::AHashMap;

use super::algebra::Combine;
use super::quadtree::{LEAF_LEVEL, Tree};
use super::snapshot::{Metadata, Snapshot};
use crate::cells::{occupied, set_bits};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::limits::Limits;
use crate::store::{EMPTY, Id, Store};

/// The most leaves that a needle may cover.
const MAX_PIECES: usize = 1 << 16;
/// The most bits in a side of a needle, so that the places of its leaves fit in a word.
const MAX_SIDE_BITS: u32 = 56;

/// The places at which the cells of `mask` equal those of `piece`, or, for an empty piece, do not.
/// The offset is a whole number of leaves.
fn matches(store: &mut Store, haystack: Tree, offset: &Point, mask: Id, piece: Id) -> Result<Tree> {
    let cells: Vec<_> =
        (0..32).flat_map(|y| set_bits(occupied(store.leaf(mask), y).into()).map(move |x| (x, y))).collect();
    let piece_planes = store.leaf(piece).to_vec();
    store.map_windows(haystack, offset, &|store: &mut Store, leaves: [Id; 4], _, _| {
        let mut places = [u32::MAX; 32];
        for (plane, piece_rows) in piece_planes.iter().enumerate() {
            let block = store.block(leaves, plane);
            for &(x, y) in &cells {
                let wanted = 0u32.wrapping_sub(piece_rows[y] >> x & 1);
                for (row, places) in places.iter_mut().enumerate() {
                    *places &= !((block.row(y + row) >> x) as u32 ^ wanted);
                }
            }
        }
        if piece == EMPTY {
            places = places.map(|row| !row);
        }
        store.make_leaf(|_, plane| if plane == 0 { places } else { [0; 32] })
    })
}

fn corners_of_matches(store: &mut Store, haystack: Tree, needle: Tree, bounds: &Rect) -> Result<Tree> {
    // With its halo, the needle starts at the tree's centre, so its leaves are aligned.
    let needle = store.translate(needle, &(-&bounds.left + 1, -&bounds.top + 2).into())?;
    let mut halo = needle;
    for by in [(1, 0), (-1, 0), (0, 1), (0, -1)] {
        let moved = store.translate(halo, &by.into())?;
        halo = store.combine(Combine::Union, halo, moved)?;
    }
    let pieces: AHashMap<_, _> = store.squares(needle, LEAF_LEVEL).collect();
    let mut masks: Vec<_> = store.squares(halo, LEAF_LEVEL).collect();
    masks.sort_by_key(|(place, _)| !pieces.contains_key(place));

    let mut found: Option<Tree> = None;
    for ((column, row), mask) in masks {
        let piece = pieces.get(&(column, row)).copied().unwrap_or(EMPTY);
        let places = matches(store, haystack, &(-32 * column, -32 * row).into(), mask, piece)?;
        let operation = if piece == EMPTY { Combine::Difference } else { Combine::Intersection };
        let left = match found {
            Some(found) => store.combine(operation, found, places)?,
            None => places,
        };
        if left.is_empty() {
            return Ok(Tree::EMPTY);
        }
        found = Some(left);
    }
    store.translate(found.unwrap_or(Tree::EMPTY), &(1, 1).into())
}

/// A cell at the top left corner of each occurrence of `needle` that no other cell touches.
pub(crate) fn find(haystack: &Snapshot, needle: &Snapshot, limits: &Limits) -> Result<Snapshot> {
    let bounds = needle.bounds().ok_or_else(|| Error::invalid("the pattern to find is empty"))?;
    if bounds.side_bits() > MAX_SIDE_BITS || needle.store.sum(needle.tree, |_| 1) > MAX_PIECES {
        return Err(Error::too_large("the pattern to find is too large"));
    }
    let metadata = Metadata::of_rule(haystack.rule().clone());
    Snapshot::derive([haystack, needle], metadata, limits, |store, [haystack, needle]| {
        corners_of_matches(store, haystack, needle, &bounds)
    })
}
