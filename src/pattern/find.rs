//! Finding every occurrence of one pattern in another.
//!
//! The needle is cut into leaves. Each is matched at all 32x32 offsets of every distinct window of
//! the tree at once, and the places where all of them match are intersected.

use super::{About, Pattern};
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::kernel::set_bits;
use crate::tree::{Combine, EMPTY, Id, LEAF_LEVEL, Store, Tree, occupied};

/// The most leaves that a needle may cover.
const MAX_PIECES: usize = 1 << 16;

/// The places at which the cells of `mask` equal those of `piece`, or, for an empty piece, do not.
/// The offset is a whole number of leaves.
fn matches(store: &mut Store, haystack: Tree, offset: &Point, mask: Id, piece: Id) -> Result<Tree> {
    let cells: Vec<_> =
        (0..32).flat_map(|y| set_bits(occupied(store.rows(mask), y).into()).map(move |x| (x, y))).collect();
    let piece_rows = store.rows(piece).to_vec();
    store.map_windows(haystack, offset, &|store: &mut Store, leaves: [Id; 4], _, _| {
        let mut alike = [u32::MAX; 32];
        for plane in 0..store.planes() {
            let block = store.block(leaves, plane);
            for &(x, y) in &cells {
                let wanted = 0u32.wrapping_sub(piece_rows[32 * plane + y] >> x & 1);
                alike
                    .iter_mut()
                    .enumerate()
                    .for_each(|(row, alike)| *alike &= !((block.row(y + row) >> x) as u32 ^ wanted));
            }
        }
        store.make_leaf(
            |_, plane| if plane > 0 { [0; 32] } else { alike.map(|row| if piece == EMPTY { !row } else { row }) },
        )
    })
}

impl Pattern {
    /// Every place at which `needle` occurs, as a pattern with one live cell for each: the top left
    /// corner of the occurrence's bounding box.
    ///
    /// An occurrence has all of the needle's cells, in their states, and no other cell that touches
    /// them, so a block is not found inside a larger blob.
    ///
    /// ```
    /// use macrolife::Pattern;
    ///
    /// let gun = Pattern::open("patterns/gosper-glider-gun.rle")?;
    /// let blocks = gun.find(&"2o$2o!".parse()?)?;
    /// assert_eq!(blocks, Pattern::from_cells([(0, 4), (34, 2)])?);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn find(&self, needle: &Self) -> Result<Self> {
        let bounds = needle.bounds().ok_or_else(|| Error::invalid("the pattern to find is empty"))?;
        if bounds.width.bits().max(bounds.height.bits()) > 56
            || needle.store.sum(needle.tree, LEAF_LEVEL, |_| 1) > MAX_PIECES
        {
            return Err(Error::too_large("the pattern to find is too large"));
        }
        let about = About { rule: self.rule().clone(), ..About::default() };
        self.derive_as(about, &[needle], |store, trees| {
            // With its halo, the needle starts at the tree's centre, so its leaves are aligned.
            let needle = store.translate(trees[1], &(-&bounds.left + 1, -&bounds.top + 2).into())?;
            let mut halo = needle;
            for by in [(1, 0), (-1, 0), (0, 1), (0, -1)] {
                let moved = store.translate(halo, &by.into())?;
                halo = store.combine(Combine::Union, halo, moved)?;
            }
            let (mut masks, mut live) = (Vec::new(), ahash::AHashMap::new());
            store.for_each_square(halo, LEAF_LEVEL, &mut |place, leaf| {
                masks.push((place, leaf));
                Ok(())
            })?;
            store.for_each_square(needle, LEAF_LEVEL, &mut |place, leaf| {
                live.insert(place, leaf);
                Ok(())
            })?;
            masks.sort_by_key(|(place, _)| !live.contains_key(place));

            let mut found: Option<Tree> = None;
            for (place, mask) in masks {
                let piece = live.get(&place).copied().unwrap_or(EMPTY);
                let places = matches(store, trees[0], &(-32 * place.0, -32 * place.1).into(), mask, piece)?;
                let operation = if piece == EMPTY { Combine::Difference } else { Combine::Intersection };
                found = Some(found.map_or(Ok(places), |found| store.combine(operation, found, places))?);
                if found == Some(Tree::EMPTY) {
                    break;
                }
            }
            store.translate(found.unwrap_or(Tree::EMPTY), &(1, 1).into())
        })
    }
}
