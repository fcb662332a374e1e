//! A torus as a periodic tiling of the plane, which Hashlife can step like any other pattern.

use super::hashlife::BASE_LEVEL;
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::number::Int;
use crate::rule::{Grid, Topology};
use crate::tree::{Combine, Id, Store, Tree};

/// Whether tiling is cheap. Each level holds as many distinct squares as the product of the odd
/// parts of the sides.
pub(super) fn suits(grid: &Grid) -> bool {
    let odd_part = |size: i64| size.max(1) >> size.max(1).trailing_zeros();
    grid.topology == Topology::Torus
        && grid.x.shift == 0
        && grid.y.shift == 0
        && odd_part(grid.x.size) * odd_part(grid.y.size) <= 32
}

/// A square, tiled throughout, whose result after 2^`exponent` generations covers the grid.
pub(super) fn tiled(store: &mut Store, grid: &Grid, mut tree: Tree, exponent: u32) -> Result<([Id; 1], u32)> {
    let longest = Int::from(grid.x.size.max(grid.y.size)).bits();
    let level = tree.level.max(longest).max(exponent + 1).max(BASE_LEVEL) + 2;
    for (size, horizontal) in [(grid.x.size, true), (grid.y.size, false)].into_iter().filter(|axis| axis.0 != 0) {
        // Doubling to each side in turn leaves at least a quarter of the length on either.
        let mut offset = Int::from(size);
        while offset.bits() <= level + 2 {
            let by: Point = if horizontal { (&offset, 0).into() } else { (0, &offset).into() };
            let copy = store.translate(tree, &by)?;
            tree = store.combine(Combine::Union, tree, copy)?;
            offset = offset * -2;
        }
    }
    let tree = store.pad(tree, level)?;
    let quadrants = (level..tree.level).fold(store.children(tree.root), |quadrants, _| store.centre(quadrants));
    Ok(([store.join(quadrants)?], level))
}

/// The one copy that lies on the grid.
pub(super) fn untiled(store: &mut Store, grid: &Grid, tree: Tree) -> Result<Tree> {
    let (corner, side) = (tree.corner(), Int::power_of_two(tree.level));
    store.crop(tree, &grid.around(&Rect::new(corner.x, corner.y, &side, &side)))
}
