//! The tiles, and how they are made, linked, edited and freed.
//!
//! Each tile has two buffers, for the even and the odd generations. A step overwrites the
//! generation before last, so a tile whose surroundings did not change in that overwrite already
//! holds its next state and sleeps. That skips still lifes and period 2. A tile that does not exist
//! is empty in both buffers and asleep.
//!
//! A position here is the cell's, less [`Tiles::origin`]. A place is a position divided by 64.

use std::sync::atomic::{AtomicBool, AtomicU16, Ordering::Relaxed};

use foldhash::HashMap;

use super::edges::Edges;
use crate::cells::{Block, Position, encode, set_bits};
use crate::error::Result;
use crate::geometry::Point;
use crate::kernel::{Kernel, Reach, Scratch, reach};
use crate::limits::{Budget, Lease};
use crate::rule::Grid;

/// The tile that stands in for every missing one, and stays empty.
pub(super) const NO_TILE: u32 = 0;
/// A tile's own side among the nine from NW to SE.
const ITSELF: usize = 4;
const ALL_SIDES: Reach = 0x1ff;
/// The population of a tile that has changed since it was counted.
pub(super) const UNCOUNTED: u16 = u16::MAX;
/// A tile's links, flags and entry in the index.
pub(super) const BOOKKEEPING_BYTES: usize = 128;
/// A tile's nodes in a tree, with the list that they are assembled from.
const NODE_BYTES: usize = 160;
/// A node on the way down to a tile that lies apart from the others.
const PATH_NODE_BYTES: usize = 32;
/// Besides the room that is kept for it, a copy may take this much for tables of the least size.
const LEAST_COPY_BYTES: usize = 1 << 20;
/// What messages about memory call the tiles.
pub(super) const PURPOSE: &str = "the tiled pattern";
const MOST_TILES: usize = 1 << 31;

#[derive(Clone, Copy, Default)]
pub(super) struct Tile {
    pub place: Position,
    /// The tiles from NW to SE.
    pub around: [u32; 9],
    /// The sides that have no tile.
    pub missing: Reach,
}

impl Tile {
    pub fn exists(&self) -> bool {
        self.around[ITSELF] != NO_TILE
    }
}

/// The state of every tile at the even or the odd generations.
#[derive(Default)]
pub(super) struct Buffer {
    pub blocks: Vec<Block>,
    pub awake: Vec<AtomicBool>,
    pub populations: Vec<AtomicU16>,
}

pub(in crate::engine) struct Tiles {
    pub(super) planes: usize,
    /// How many of them a cell's neighbours can see.
    pub(super) visible_planes: usize,
    pub(super) tiles: Vec<Tile>,
    pub(super) index: HashMap<Position, u32>,
    free: Vec<u32>,
    pub(super) now: Buffer,
    pub(super) next: Buffer,
    /// Tiles whose neighbours on these sides must exist before the next step.
    pub(super) wanted: Vec<(u32, Reach)>,
    /// The number of tiles that ran in the last generation.
    pub(super) awake: usize,
    /// The number of tiles at which to look for empty ones.
    sweep_at: usize,
    pub(super) grid: Option<Grid>,
    /// Those of the grid, unless the rule is [wide](Kernel::wide).
    pub(super) edges: Option<Edges>,
    /// The cell at position (0, 0). It lies where a tree's squares start.
    pub origin: Point,
    /// One for each task.
    pub(super) scratches: Vec<Scratch>,
    pub(super) lease: Lease,
    /// Whether the lease also covers a copy of the cells as a tree.
    keeps_room_for_copy: bool,
    /// The nodes that such a copy needs to reach the tiles that were made with no neighbour, and the last of those.
    path_nodes: usize,
    last_apart: Position,
}

fn beside((x, y): Position, side: usize) -> Position {
    (x + side as i64 % 3 - 1, y + side as i64 / 3 - 1)
}

pub(super) fn place_of((x, y): Position) -> Position {
    (x >> 6, y >> 6)
}

pub(super) fn own_bytes(planes: usize) -> usize {
    2 * planes * size_of::<Block>() + BOOKKEEPING_BYTES
}

fn copy_bytes(planes: usize) -> usize {
    planes * size_of::<Block>() + NODE_BYTES
}

impl Tiles {
    pub(super) fn new(kernel: &Kernel, grid: Option<Grid>, origin: Point, budget: &Budget) -> Self {
        let mut tiles = Self {
            planes: kernel.planes(),
            visible_planes: kernel.visible_planes(),
            tiles: Vec::new(),
            index: HashMap::default(),
            free: Vec::new(),
            now: Buffer::default(),
            next: Buffer::default(),
            wanted: Vec::new(),
            awake: 0,
            sweep_at: 0,
            grid,
            edges: grid.filter(|_| kernel.wide().is_none()).map(Edges::new),
            origin,
            scratches: vec![kernel.scratch()],
            lease: budget.lease(PURPOSE),
            keeps_room_for_copy: false,
            path_nodes: 0,
            last_apart: (0, 0),
        };
        tiles.push_tile();
        tiles
    }

    /// What one tile counts for against the budget, with the room for its copy.
    pub fn cost_per_tile(planes: usize) -> usize {
        own_bytes(planes) + copy_bytes(planes)
    }

    /// The bytes that are resident.
    pub fn bytes(&self) -> usize {
        self.tiles.len() * own_bytes(self.planes) + self.edges.as_ref().map_or(0, Edges::bytes)
    }

    pub fn count(&self) -> usize {
        self.index.len()
    }

    fn bytes_to_lease(&self) -> usize {
        self.bytes() + if self.keeps_room_for_copy { self.room_for_copy() } else { 0 }
    }

    fn room_for_copy(&self) -> usize {
        let path_nodes = self.path_nodes.min(self.tiles.len().saturating_mul(i64::BITS as usize));
        self.tiles.len() * copy_bytes(self.planes) + path_nodes * PATH_NODE_BYTES
    }

    /// The budget for a passing copy of the cells as a tree: the room that is kept for it, which holds even under a
    /// cap that has been lowered, and what is idle between steps.
    pub fn budget_for_copy(&self) -> Budget {
        let budget = self.lease.budget();
        let idle = budget.lease(PURPOSE).most() + budget.reserve();
        Budget::of_room(self.room_for_copy() + idle + LEAST_COPY_BYTES, budget)
    }

    /// From now on the lease also covers a copy of the cells as a tree, so that they can always be
    /// saved or converted. Fails if the budget cannot cover that now.
    pub fn keep_room_for_copy(&mut self) -> Result<()> {
        self.keeps_room_for_copy = true;
        self.lease.resize(self.bytes_to_lease())
    }

    /// Gives up the room that is kept for a copy, for the copy to be made. Under a cap that has been
    /// lowered, it gives up all its room, since converting is the way back under the cap.
    pub fn lend_room(&mut self) {
        self.lease.set(if self.lease.budget().is_overdrawn() { 0 } else { self.bytes() });
    }

    pub fn take_room_back(&mut self) {
        self.lease.set(self.bytes_to_lease());
    }

    /// The planes of a tile at the current generation.
    #[inline]
    pub(super) fn planes_of(&self, tile: usize) -> &[Block] {
        &self.now.blocks[tile * self.planes..][..self.planes]
    }

    /// The sides of a tile that `reach` gives for any plane that its neighbours can see.
    pub(super) fn reach_of_cells(&self, tile: usize, reach: impl Fn(&Block) -> Reach) -> Reach {
        self.planes_of(tile)[..self.visible_planes].iter().fold(0, |sides, plane| sides | reach(plane))
    }

    /// The tile at a place, or the one that stands in for it.
    #[inline]
    pub(super) fn tile_or_stand_in(&self, place: Position) -> usize {
        *self.index.get(&place).unwrap_or(&NO_TILE) as usize
    }

    /// The planes of the tile at a place, which are empty if there is none.
    pub(super) fn planes_at(&self, place: Position) -> &[Block] {
        self.planes_of(self.tile_or_stand_in(place))
    }

    /// Makes a tile whose cells are not what a step gave it run twice, to replace both of its
    /// buffers, and makes those of its neighbours that can see the change run once.
    pub(super) fn disturb(&mut self, tile: usize, sides: Reach) {
        let Tile { around, missing, .. } = self.tiles[tile];
        for side in set_bits((sides & !missing).into()) {
            *self.now.awake[around[side] as usize].get_mut() = true;
        }
        *self.next.awake[tile].get_mut() = true;
        *self.now.populations[tile].get_mut() = UNCOUNTED;
        self.want(tile, sides);
    }

    /// Asks for the neighbours on these sides to exist by the next step.
    #[inline]
    pub(super) fn want(&mut self, tile: usize, sides: Reach) {
        if sides & self.tiles[tile].missing != 0 {
            self.wanted.push((tile as u32, sides));
        }
    }

    /// Sets the state of a cell. On failure the cells are as they were.
    pub(super) fn set_at(&mut self, position: Position, state: u8) -> Result<()> {
        let tile = self.tile_at(place_of(position))?;
        self.want(tile, reach_of(position));
        self.make_wanted()?;
        self.set_in(tile, position, state);
        Ok(())
    }

    /// The same, given the cell's tile. The neighbours that it needs are made by the next step.
    #[inline]
    pub(super) fn set_in(&mut self, tile: usize, position: Position, state: u8) {
        let (x, y) = position;
        for (plane, block) in self.now.blocks[tile * self.planes..][..self.planes].iter_mut().enumerate() {
            let row = block.row_mut((y & 63) as usize);
            *row &= !(1 << (x & 63));
            *row |= u64::from(encode(state) >> plane & 1) << (x & 63);
        }
        self.disturb(tile, reach_of(position));
    }

    /// Spares the copies that growing to so many tiles would make. Nothing is resident until it is used.
    pub(super) fn reserve(&mut self, tiles: usize) {
        self.tiles.reserve(tiles);
        self.index.reserve(tiles);
        for buffer in [&mut self.now, &mut self.next] {
            buffer.blocks.reserve(tiles * self.planes);
            buffer.awake.reserve(tiles);
            buffer.populations.reserve(tiles);
        }
    }

    fn push_tile(&mut self) -> u32 {
        self.tiles.push(Tile::default());
        for buffer in [&mut self.now, &mut self.next] {
            buffer.blocks.resize(self.tiles.len() * self.planes, Block::EMPTY);
            buffer.awake.push(false.into());
            buffer.populations.push(0.into());
        }
        self.tiles.len() as u32 - 1
    }

    fn unused_tile(&mut self) -> Result<u32> {
        if let Some(tile) = self.free.pop() {
            return Ok(tile);
        }
        if self.tiles.len() >= MOST_TILES {
            return Err(self.lease.exhausted());
        }
        self.lease.resize(self.bytes_to_lease() + Self::cost_per_tile(self.planes))?;
        Ok(self.push_tile())
    }

    /// The tile at a place, which is made, and woken, if it does not exist.
    pub(super) fn tile_at(&mut self, place: Position) -> Result<usize> {
        if let Some(&tile) = self.index.get(&place) {
            return Ok(tile as usize);
        }
        let tile = self.unused_tile()?;
        self.index.insert(place, tile);
        self.tiles[tile as usize] = Tile { place, around: [NO_TILE; 9], missing: ALL_SIDES };
        for side in 0..9 {
            if let Some(&other) = self.index.get(&beside(place, side)) {
                self.link(tile, side, other);
                self.link(other, 8 - side, tile);
            }
        }
        if self.tiles[tile as usize].missing | 1 << ITSELF == ALL_SIDES {
            let (x, y) = std::mem::replace(&mut self.last_apart, place);
            self.path_nodes += (i64::BITS - (x.abs_diff(place.0) | y.abs_diff(place.1)).leading_zeros()) as usize;
        }
        *self.now.awake[tile as usize].get_mut() = true;
        if let Some(edges) = &mut self.edges {
            edges.add(tile as usize, place);
        }
        Ok(tile as usize)
    }

    fn link(&mut self, tile: u32, side: usize, other: u32) {
        let tile = &mut self.tiles[tile as usize];
        tile.around[side] = other;
        tile.missing &= !(1 << side);
        tile.missing |= Reach::from(other == NO_TILE) << side;
    }

    #[inline]
    pub(super) fn make_wanted(&mut self) -> Result<()> {
        while let Some(&(tile, sides)) = self.wanted.last() {
            let Tile { place, missing, .. } = self.tiles[tile as usize];
            for side in set_bits((sides & missing).into()) {
                self.tile_at(beside(place, side))?;
            }
            self.wanted.pop();
        }
        Ok(())
    }

    /// Frees the tiles that are asleep and empty, once there are a quarter more than last time.
    /// Returns whether it was time to.
    #[inline]
    pub(super) fn sweep_if_due(&mut self) -> bool {
        let is_due = self.count() >= self.sweep_at;
        if is_due {
            self.sweep();
        }
        is_due
    }

    fn sweep(&mut self) {
        for tile in 0..self.tiles.len() {
            let is_idle = |buffer: &Buffer| {
                let planes = &buffer.blocks[tile * self.planes..][..self.planes];
                !buffer.awake[tile].load(Relaxed) && planes.iter().all(|plane| *plane == Block::EMPTY)
            };
            if self.tiles[tile].exists() && is_idle(&self.now) && is_idle(&self.next) {
                self.remove(tile);
            }
        }
        if let Some(edges) = &mut self.edges {
            edges.retain(|tile| self.tiles[tile].exists());
        }
        self.put_off_sweep();
    }

    pub(super) fn put_off_sweep(&mut self) {
        const LEAST_GROWTH: usize = 16;

        self.sweep_at = self.count() + self.count() / 4 + LEAST_GROWTH;
    }

    fn remove(&mut self, tile: usize) {
        let Tile { place, around, .. } = self.tiles[tile];
        for (side, other) in around.into_iter().enumerate() {
            if other != NO_TILE {
                self.link(other, 8 - side, NO_TILE);
            }
        }
        self.index.remove(&place);
        self.free.push(tile as u32);
    }
}

/// The sides of a tile from which a cell at this position can be seen.
fn reach_of((x, y): Position) -> Reach {
    let cell = 1 << (x & 63);
    reach(if y & 63 == 0 { cell } else { 0 }, cell, if y & 63 == 63 { cell } else { 0 })
}
