//! Many generations of all the tiles at once, as one [band](super::band) for each thread.
//!
//! A band has copies of the tiles that border it. Those are stepped as if nothing lay beyond them, and
//! the error needs 64 generations to cross a tile. So the threads meet only at the end of the pass.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::band::{Band, DEPTH, Side};
use super::generation::Stepped;
use super::tiles::{Buffer, NO_TILE, Tile, Tiles};
use crate::cells::{Block, Parity};
use crate::error::Result;
use crate::kernel::{Kernel, Reach, reach};
use crate::limits::Work;
use crate::platform::threads::Pool;

/// Setting a pass up costs about one generation. In this many, cells move at most half a tile.
pub(in crate::engine) const PASS: u64 = 4 * DEPTH;
/// Less work than this in a generation fits in the cache as it is, and is not worth sharing.
const LEAST_WORK: Work = 7500;
/// Setting up costs as much for a tile that sleeps, so one in this many must be awake.
const TILES_PER_AWAKE: usize = 6;
/// A tile's links, flags, references and runs in a band.
const BAND_BYTES: usize = 512;

/// The tiles by row and column.
struct Order {
    tiles: Vec<u32>,
    /// The place of each tile in that list.
    ranks: Vec<u32>,
    /// A wide pattern is taken by column and row, so that its bands have short borders.
    is_transposed: bool,
}

/// The ranks that one band steps.
struct Share {
    own: Range<usize>,
    /// Those, and at least all their neighbours.
    all: Range<usize>,
}

impl Share {
    fn copied(&self) -> impl Iterator<Item = usize> + use<> {
        (self.all.start..self.own.start).chain(self.own.end..self.all.end)
    }

    /// The number within the band of the tile of this rank.
    fn number(&self, rank: usize) -> usize {
        if self.all.contains(&rank) { rank - self.all.start + 1 } else { NO_TILE as usize }
    }
}

impl Order {
    fn new(tiles: &[Tile]) -> Self {
        let existing = (0..).zip(tiles).filter(|(_, tile)| tile.exists());
        let mut places: Vec<_> = existing.map(|(number, tile)| (tile.place, number)).collect();
        let joined = |side: usize| tiles.iter().filter(|tile| tile.around[side] != NO_TILE).count();
        // More links to the west than to the north make for longer rows than columns.
        let is_transposed = joined(3) > joined(1);
        places.sort_unstable_by_key(|&((x, y), _)| if is_transposed { (x, y) } else { (y, x) });
        let mut ranks = vec![u32::MAX; tiles.len()];
        for (rank, &(_, tile)) in (0..).zip(&places) {
            ranks[tile as usize] = rank;
        }
        Self { tiles: places.into_iter().map(|(_, tile)| tile).collect(), ranks, is_transposed }
    }

    /// Splits the tiles into shares that have about as many awake.
    fn shares(&self, tiles: &Tiles, count: usize) -> Vec<Share> {
        let is_awake = |&rank: &usize| tiles.now.awake[self.tiles[rank] as usize].load(Relaxed);
        let awake: Vec<usize> = (0..self.tiles.len()).filter(is_awake).collect();
        let later_starts = (1..count).filter_map(|share| awake.get(share * awake.len() / count).copied());
        let mut starts: Vec<usize> = [0].into_iter().chain(later_starts).chain([self.tiles.len()]).collect();
        starts.dedup();
        let share = |own: Range<usize>| {
            let neighbours = self.tiles[own.clone()].iter().flat_map(|&tile| tiles.tiles[tile as usize].around);
            let ranks = neighbours.filter(|&tile| tile != NO_TILE).map(|tile| self.ranks[tile as usize] as usize);
            let all = ranks.fold(own.clone(), |all, rank| all.start.min(rank)..all.end.max(rank + 1));
            Share { own, all }
        };
        starts.windows(2).map(|ends| share(ends[0]..ends[1])).collect()
    }

    /// The tiles of a share, linked by their numbers within the band.
    fn linked(&self, tiles: &[Tile], share: &Share) -> Vec<Tile> {
        let renumbered = |&tile: &u32| {
            let Tile { place: (x, y), around, missing } = tiles[tile as usize];
            let around = around.map(|other| share.number(self.ranks[other as usize] as usize) as u32);
            Tile { place: if self.is_transposed { (y, x) } else { (x, y) }, around, missing }
        };
        [Tile::default()].into_iter().chain(self.tiles[share.all.clone()].iter().map(renumbered)).collect()
    }
}

/// One buffer, dealt out to the bands.
fn deal<'a>(buffer: &'a mut Buffer, copies: &'a mut Vec<Block>, order: &Order, shares: &[Share]) -> Vec<Side<'a>> {
    let planes = buffer.blocks.len() / buffer.awake.len();
    for share in shares {
        for tile in [NO_TILE].into_iter().chain(share.copied().map(|rank| order.tiles[rank])) {
            copies.extend_from_slice(&buffer.blocks[tile as usize * planes..][..planes]);
        }
    }
    let mut copies = copies.chunks_exact_mut(planes);
    let mut originals: Vec<_> = buffer.blocks.chunks_exact_mut(planes).collect();
    let side = |share: &Share| {
        let mut side = Side::default();
        let members = share.all.clone().map(|rank| (order.tiles[rank] as usize, share.own.contains(&rank)));
        for (tile, is_own) in [(NO_TILE as usize, false)].into_iter().chain(members) {
            let planes =
                if is_own { std::mem::take(&mut originals[tile]) } else { copies.next().expect("it was copied") };
            side.planes.push(planes);
            side.awake.push(buffer.awake[tile].load(Relaxed).into());
            side.populations.push(buffer.populations[tile].load(Relaxed).into());
        }
        side
    };
    shares.iter().map(side).collect()
}

/// The sides of a tile that its cells can reach within half a tile.
fn within_reach(live: &Block) -> Reach {
    let [top, bottom] = [0..32, 32..64].map(|rows| rows.fold(0, |cells, y| cells | live.row(y)));
    let at_edges = |cells: u64| u64::from(cells as u32 != 0) | u64::from(cells >> 32 != 0) << 63;
    reach(at_edges(top), at_edges(top | bottom), at_edges(bottom))
}

impl Tiles {
    /// Advances by [`PASS`] generations and returns the work, unless they are better done one at a
    /// time, or there is no memory for it. Then the cells are as they were.
    pub fn pass(&mut self, kernel: &Kernel, parity: Parity, pool: &Pool) -> Option<Work> {
        let is_busy = kernel.block_work() * self.awake as Work >= LEAST_WORK;
        let is_possible = self.grid.is_none() && kernel.wide().is_none();
        let suits = is_possible && is_busy && self.awake * TILES_PER_AWAKE >= self.count();
        (suits && self.advance_bands(kernel, parity, pool).is_ok()).then(|| PASS * self.generation_work(kernel))
    }

    /// Makes every tile that cells can get to in a pass, unless those would leave the rest too little room.
    fn make_room_to_spread(&mut self) -> Result<()> {
        let budget = self.lease.budget().clone();
        drop(budget.take("a pass", self.count() * BAND_BYTES + self.bytes())?);
        self.make_wanted()?;
        let was_swept = self.sweep_if_due();
        for tile in 0..self.tiles.len() {
            if self.tiles[tile].missing != 0 && self.tiles[tile].exists() {
                self.want(tile, self.reach_of_cells(tile, within_reach));
            }
        }
        let most_new: u32 =
            self.wanted.iter().map(|&(tile, sides)| (sides & self.tiles[tile as usize].missing).count_ones()).sum();
        if let Err(error) = budget.take("a pass", 2 * most_new as usize * Self::cost_per_tile(self.planes)) {
            self.wanted.clear();
            return Err(error);
        }
        self.make_wanted()?;
        if was_swept {
            self.put_off_sweep();
        }
        Ok(())
    }

    /// On failure the cells are as they were.
    fn advance_bands(&mut self, kernel: &Kernel, parity: Parity, pool: &Pool) -> Result<()> {
        self.make_room_to_spread()?;
        let order = Order::new(&self.tiles);
        let shares = order.shares(self, pool.threads());
        let members: usize = shares.iter().map(|share| share.all.len() + 1).sum();
        let copied_blocks = (members - order.tiles.len()) * self.planes;
        let _lease =
            self.lease.budget().take("a pass", members * BAND_BYTES + 2 * copied_blocks * size_of::<Block>())?;
        self.scratches.resize_with(shares.len().max(self.scratches.len()), || kernel.scratch());

        let [now_copies, next_copies] = &mut [(); 2].map(|()| Vec::with_capacity(copied_blocks));
        let now = deal(&mut self.now, now_copies, &order, &shares);
        let next = deal(&mut self.next, next_copies, &order, &shares);
        let tasks: Vec<_> = shares.iter().zip(now.into_iter().zip(next)).zip(&mut self.scratches).collect();
        let advance = |((share, sides), scratch): ((&Share, (Side<'_>, Side<'_>)), &mut _)| {
            let mut band = Band { tiles: order.linked(&self.tiles, share), sides: sides.into() };
            let stepped = band.advance(kernel, parity, PASS, scratch);
            (stepped, band.sides.map(|side| (side.awake, side.populations)))
        };
        let outcomes = pool.map_in_loop(tasks, advance);

        let mut own_steps = 0;
        for (share, (Stepped { tiles: steps, wanted }, flags)) in shares.iter().zip(outcomes) {
            own_steps += steps * share.own.len() / share.all.len();
            for (buffer, (awake, populations)) in [&self.now, &self.next].into_iter().zip(flags) {
                for rank in share.own.clone() {
                    let (tile, number) = (order.tiles[rank] as usize, share.number(rank));
                    buffer.awake[tile].store(awake[number].load(Relaxed), Relaxed);
                    buffer.populations[tile].store(populations[number].load(Relaxed), Relaxed);
                }
            }
            let ranked = wanted.into_iter().map(|(number, sides)| (share.all.start + number as usize - 1, sides));
            self.wanted.extend(
                ranked.filter(|(rank, _)| share.own.contains(rank)).map(|(rank, sides)| (order.tiles[rank], sides)),
            );
        }
        self.awake = own_steps / PASS as usize;
        Ok(())
    }
}
