//! Finding every occurrence of one pattern in another.
//!
//! The needle is cut into leaves. Each is matched at all 32x32 offsets of every distinct window of
//! the tree at once, and the places where all of them match are intersected.

use foldhash::HashMap;

use super::algebra::Combine;
use super::metadata::Metadata;
use super::quadtree::{LEAF_LEVEL, Tree};
use super::seams;
use super::snapshot::Snapshot;
use crate::cells::{Position, occupied, set_bits};
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::limits::JobLimits;
use crate::store::{EMPTY, Id, Store};

/// The most leaves that a needle may cover.
const MAX_PIECES: usize = 1 << 16;
/// The most bits in a side of a needle, so that the places of its leaves fit in a word.
const MAX_SIDE_BITS: u32 = 56;

/// Where the cells that touch a cell lie from it: for squares, and for hexagons.
const AROUND_SQUARE: [Position; 8] = [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];
const AROUND_HEXAGON: [Position; 6] = [(-1, -1), (0, -1), (-1, 0), (1, 0), (0, 1), (1, 1)];

/// The places at which the cells of `mask` equal those of `piece`, or, for an empty piece, do not.
/// The offset is a whole number of leaves.
fn matches(store: &mut Store, haystack: Tree, offset: &Point, mask: Id, piece: Id) -> Result<Tree> {
    let cells: Vec<_> =
        (0..32).flat_map(|y| set_bits(occupied(store.leaf(mask), y).into()).map(move |x| (x, y))).collect();
    let piece_planes = store.leaf(piece).to_vec();
    store.map_windows(haystack, offset, None, &|store: &mut Store, leaves: [Id; 4], _, _| {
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

fn corners_of_matches(store: &mut Store, haystack: Tree, needle: Tree, touching: &[Position]) -> Result<Tree> {
    // With its halo, the needle starts at the tree's centre, so its leaves are aligned.
    let needle = store.translate(needle, &(1, 2).into())?;
    let mut halo = needle;
    for &step in touching {
        let moved = store.translate(needle, &step.into())?;
        halo = store.combine(Combine::Union, halo, moved)?;
    }
    let pieces: HashMap<_, _> = store.squares(needle, LEAF_LEVEL).collect();
    let mut masks: Vec<_> = store.squares(halo, LEAF_LEVEL).collect();
    masks.sort_by_key(|(place, _)| !pieces.contains_key(place));

    let mut found: Option<Tree> = None;
    for ((column, row), mask) in masks {
        let piece = pieces.get(&(column, row)).copied().unwrap_or(EMPTY);
        let places = matches(store, haystack, &(-32 * column, -32 * row).into(), mask, piece)?;
        let operation = if piece == EMPTY { Combine::Outside } else { Combine::Inside };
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

fn check_size(needle: &Snapshot) -> Result<()> {
    let bounds = needle.bounds().ok_or_else(|| Error::invalid("the pattern to find is empty"))?;
    if bounds.side_bits() > MAX_SIDE_BITS || needle.store.sum(needle.tree, |_| 1) > MAX_PIECES {
        return Err(Error::too_large("the pattern to find is too large"));
    }
    Ok(())
}

/// For each needle, a cell at the top left corner of each occurrence that no other cell touches. The needles have
/// their own corners at (0, 0). The cells are on the plane: across a twisted seam, a corner may lie off the grid.
pub(crate) fn find(haystack: &Snapshot, needles: &[&Snapshot], limits: &JobLimits) -> Result<Vec<Snapshot>> {
    let rule = haystack.rule();
    let touching = if rule.is_hexagonal() { &AROUND_HEXAGON[..] } else { &AROUND_SQUARE };
    let (mut found, mut held) = (Vec::new(), Vec::new());
    for &needle in needles {
        check_size(needle)?;
        let metadata = Metadata::of_rule(rule.unbounded());
        let corners = Snapshot::derive([haystack, needle], metadata, limits, |store, [haystack, needle]| {
            corners_of_matches(store, haystack, needle, touching)
        })?;
        held.push(corners.keep(&limits.budget)?);
        found.push(corners);
    }
    if let Some(grid) = rule.grid.filter(|grid| grid.has_seams()) {
        let at_edges = seams::find_at_edges(haystack, needles, grid, touching, limits)?;
        for ((corners, needle), at_edges) in found.iter_mut().zip(needles).zip(&at_edges) {
            let inside = seams::clear_of_edges(corners, needle, grid, limits)?;
            *corners = inside.combine(Combine::Union, at_edges, limits)?;
        }
    }
    Ok(found)
}
