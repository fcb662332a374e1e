//! Looks at a region of the tiles in each generation.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::pass::PASS;
use super::query::Places;
use super::tiles::Tiles;
use crate::cells::Position;
use crate::engine::costs;
use crate::engine::record::{Histories, Recorder};
use crate::error::Result;
use crate::limits::Work;
use crate::store::{EMPTY, Id};

/// The cells of one row of one plane of a tile, after its place, its plane and its row.
type Row = (Position, usize, i64, u64);

/// It serves while the tiles keep their origin and the histories are not collected.
struct Lookout {
    /// The region's positions across and down.
    positions: [Range<i64>; 2],
    places: Places,
    /// The places from which a change could reach the region within a pass.
    surroundings: Places,
    /// The region's rows that had cells when it was last looked at, and a spare list.
    seen: [Vec<Row>; 2],
    frame: Id,
    /// The work that it has done.
    work: Work,
}

/// The part of some positions that lies in the tiles at this place along their axis.
fn within_tile(positions: &Range<i64>, place: i64) -> Range<i64> {
    (positions.start - 64 * place).clamp(0, 64)..(positions.end - 64 * place).clamp(0, 64)
}

impl Lookout {
    fn new(tiles: &Tiles, histories: &Histories) -> Self {
        let region = &histories.region;
        Self {
            positions: tiles.positions_of(region),
            places: tiles.places_of(region),
            surroundings: tiles.places_of(&region.grown(&PASS.into())),
            seen: Default::default(),
            frame: EMPTY,
            work: 0,
        }
    }

    /// The region's cells as a history of one generation.
    fn frame(&mut self, tiles: &Tiles, histories: &mut Histories) -> Result<Id> {
        let [before, now] = &mut self.seen;
        now.clear();
        tiles.visit_tiles_at(&self.places, |place, tile| {
            let columns = within_tile(&self.positions[0], place.0);
            let mask = u64::MAX.unbounded_shr(64 - (columns.end - columns.start) as u32) << (columns.start % 64);
            for (plane, block) in tiles.planes_of(tile).iter().enumerate() {
                let rows =
                    within_tile(&self.positions[1], place.1).map(|y| (place, plane, y, block.row(y as usize) & mask));
                now.extend(rows.filter(|&(.., cells)| cells != 0));
            }
            self.work += costs::WATCHED_TILE;
        });
        if now != before {
            let additions = histories.store.additions();
            let tree = tiles.to_tree(&mut histories.store, Some(&histories.region))?;
            self.frame = histories.frame(tree)?;
            self.work += costs::BUILT_NODE * (histories.store.additions() - additions);
            std::mem::swap(before, now);
        }
        Ok(self.frame)
    }

    /// Whether the region is sure not to change in a pass: all around it sleeps, and has period 1.
    fn is_still_for_pass(&self, tiles: &Tiles) -> bool {
        let mut is_still = true;
        tiles.visit_tiles_at(&self.surroundings, |_, tile| {
            let sleeps = !tiles.now.awake[tile].load(Relaxed) && !tiles.next.awake[tile].load(Relaxed);
            is_still &= sleeps && tiles.planes_of(tile) == &tiles.next.blocks[tile * tiles.planes..][..tiles.planes];
        });
        is_still
    }
}

/// Records tiles, if there is a recorder.
pub(in crate::engine) struct TileWatch<'a, 'watch>(Option<(Lookout, &'a mut Recorder<'watch>)>);

impl<'a, 'watch> TileWatch<'a, 'watch> {
    pub fn new(tiles: &Tiles, recorder: Option<&'a mut Recorder<'watch>>) -> Self {
        Self(recorder.map(|recorder| (Lookout::new(tiles, recorder.histories), recorder)))
    }

    pub fn allows_pass(&self, tiles: &Tiles) -> bool {
        self.0.as_ref().is_none_or(|(lookout, _)| lookout.is_still_for_pass(tiles))
    }

    /// The frame to record once the tiles have moved on.
    pub fn look(&mut self, tiles: &Tiles) -> Result<Option<Id>> {
        self.0.as_mut().map(|(lookout, recorder)| lookout.frame(tiles, recorder.histories)).transpose()
    }

    /// Returns the work of looking.
    pub fn record(&mut self, frame: Option<Id>, generations: u64) -> Work {
        let Some(((lookout, recorder), frame)) = self.0.as_mut().zip(frame) else { return 0 };
        recorder.recording.tape.add_still(frame, generations);
        std::mem::take(&mut lookout.work)
    }
}
