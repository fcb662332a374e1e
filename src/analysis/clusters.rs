//! Groups of cells that lie too far from each other to interact.

use super::families::Families;
use crate::cells::LiveCell;

/// Parts the sorted `cells` wherever they are more than `near` apart. The sorted cells of `links` also join
/// what they are near, but are not listed.
pub(super) fn clusters(cells: &[LiveCell], links: &[LiveCell], near: i64) -> Vec<Vec<LiveCell>> {
    let mut all: Vec<_> = cells.iter().map(|cell| (*cell, true)).collect();
    all.extend(links.iter().filter(|link| cells.binary_search(link).is_err()).map(|link| (*link, false)));
    // A stable sort merges the two runs.
    all.sort_by_key(|(cell, _)| cell.position());

    let mut families = Families::new(all.len());
    // For each column within reach, the first cell that is not too far up or to the left.
    let mut starts = vec![0; near as usize + 1];
    for (at, (cell, _)) in all.iter().enumerate() {
        for (back, start) in (0..).zip(&mut starts) {
            while all[*start].0.position() < (cell.x - back, cell.y - near) {
                *start += 1;
            }
            let is_near = |&other: &usize| all[other].0.position() <= (cell.x - back, cell.y + near);
            for other in (*start..at).take_while(is_near) {
                families.unite(&[other as u32, at as u32]);
            }
        }
    }
    families.gather(all.into_iter().zip(0..).filter(|((_, is_listed), _)| *is_listed).map(|((cell, _), at)| (cell, at)))
}
