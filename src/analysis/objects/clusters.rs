//! Groups of cells that lie too far from each other to interact.

use super::groups::Groups;
use crate::cells::LiveCell;

/// Parts the sorted `cells` wherever they are more than `near` apart. The sorted cells of `links` also join
/// what they are near, but are not listed.
pub(crate) fn clusters(cells: &[LiveCell], links: &[LiveCell], near: i64) -> Vec<Vec<LiveCell>> {
    let mut all = Vec::with_capacity(cells.len() + links.len());
    let mut links = links.iter().peekable();
    for cell in cells {
        while let Some(link) = links.next_if(|link| link.position() <= cell.position()) {
            all.extend((link.position() != cell.position()).then_some((*link, false)));
        }
        all.push((*cell, true));
    }
    all.extend(links.map(|link| (*link, false)));

    let mut groups = Groups::new(all.len());
    // For each column within reach, the first cell that is not too far up or to the left.
    let mut starts = vec![0; near as usize + 1];
    // One number compares with fewer branches than two.
    let rank = |x: i64, y: i64| (i128::from(x) << i64::BITS) + i128::from(y);
    let ranks: Vec<_> = all.iter().map(|(cell, _)| rank(cell.x, cell.y)).collect();
    for (at, (cell, _)) in all.iter().enumerate() {
        for (back, start) in (0..).zip(&mut starts) {
            while ranks[*start] < rank(cell.x - back, cell.y - near) {
                *start += 1;
            }
            let is_near = |&other: &usize| ranks[other] <= rank(cell.x - back, cell.y + near);
            for other in (*start..at).take_while(is_near) {
                groups.unite(&[other as u32, at as u32]);
            }
        }
    }
    groups.gather(all.into_iter().zip(0..).filter(|((_, is_listed), _)| *is_listed).map(|((cell, _), at)| (cell, at)))
}
