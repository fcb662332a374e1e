//! The dense stepper: 64x64 tiles, one generation at a time, with no hashing of cells.
//!
//! Each tile has two buffers, for the even and the odd generations. A step overwrites the
//! generation before last, so a tile whose surroundings did not change in that overwrite already
//! holds its next state and sleeps. That skips still lifes and period 2. A tile that does not exist
//! is empty in both buffers and asleep.
//!
//! Positions here are those of the tree: (x, y - 1), less [`Dense::offset`].

use std::sync::atomic::{AtomicBool, AtomicU16, Ordering::Relaxed};

use ahash::AHashMap;
use rayon::prelude::*;

use super::edges::Edges;
use super::hashlife::BASE_LEVEL;
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::kernel::{Block, Kernel, Reach, Scratch, decode, encode, reach, set_bits};
use crate::rule::Grid;
use crate::tree::{Store, Tree};

pub(super) type Position = (i64, i64);

/// The highest tree whose positions are safe in 64 bits.
pub(super) const MAX_LEVEL: u32 = 60;
/// The fewest tiles in a task.
const TASK: usize = 32;
const UNCOUNTED: u16 = u16::MAX;

#[derive(Clone, Copy, Default)]
struct Tile {
    place: Position,
    /// The tiles from NW to SE; 0, which stays empty, where there is none.
    around: [u32; 9],
    missing: Reach,
}

/// The state of every tile at the even or the odd generations.
#[derive(Default)]
struct Buffer {
    blocks: Vec<Block>,
    awake: Vec<AtomicBool>,
    populations: Vec<AtomicU16>,
}

pub(super) struct Dense {
    planes: usize,
    tiles: Vec<Tile>,
    index: AHashMap<Position, u32>,
    free: Vec<u32>,
    now: Buffer,
    next: Buffer,
    /// Tiles that must exist, awake, before the next step.
    wanted: Vec<(u32, Reach)>,
    /// Steps that every tile must still take, because its other buffer has no history yet.
    forced: u8,
    /// The number of tiles at which to look for empty ones.
    sweep_at: usize,
    /// How many tiles the last step computed.
    pub active: usize,
    edges: Option<Edges>,
    pub offset: Point,
    /// One for each task.
    scratches: Vec<Scratch>,
    /// The most bytes that the tiles may take, and the cap that this is a part of.
    room: (usize, usize),
}

impl Dense {
    pub fn new(kernel: &Kernel, grid: Option<Grid>, offset: Point, cap: usize) -> Self {
        let mut dense = Self {
            planes: kernel.planes(),
            tiles: Vec::new(),
            index: AHashMap::new(),
            free: Vec::new(),
            now: Buffer::default(),
            next: Buffer::default(),
            wanted: Vec::new(),
            forced: 2,
            sweep_at: 0,
            active: 0,
            edges: grid.map(Edges::new),
            offset,
            scratches: vec![kernel.scratch()],
            room: (Self::share_of(cap), cap),
        };
        dense.push_tile();
        dense
    }

    /// The part of a memory cap that tiles may take. The rest is for a copy of them, as a tree or
    /// to spot a repeat, and for the store.
    pub fn share_of(cap: usize) -> usize {
        cap / 5 * 2
    }

    pub fn tile_bytes(planes: usize) -> usize {
        2 * planes * size_of::<Block>() + 128
    }

    pub fn bytes(&self) -> usize {
        self.tiles.len() * Self::tile_bytes(self.planes) + self.edges.as_ref().map_or(0, Edges::bytes)
    }

    pub fn tile_count(&self) -> usize {
        self.index.len()
    }

    /// Adds the cells of a tree of at most [`MAX_LEVEL`].
    pub fn import(&mut self, store: &Store, tree: Tree) -> Result<()> {
        store.for_each_square(tree, BASE_LEVEL, &mut |place, square| {
            let tile = self.tile(place)?;
            for plane in 0..self.planes {
                self.now.blocks[tile * self.planes + plane] = store.block(store.children(square), plane);
            }
            let live = &self.now.blocks[tile * self.planes];
            let all = live.0.as_flattened().iter().fold(0, |all, row| all | row);
            self.wanted.push((tile as u32, reach(live.row(0), all, live.row(63))));
            Ok(())
        })
    }

    pub fn export(&self, store: &mut Store) -> Result<Tree> {
        let mut squares = Vec::new();
        for (place, planes) in self.occupied() {
            let mut leaves = [0; 4];
            for (quadrant, leaf) in leaves.iter_mut().enumerate() {
                *leaf = store.make_leaf(|_, plane| planes[plane].window(quadrant % 2 * 32, quadrant / 2 * 32))?;
            }
            squares.push((place, store.join(leaves)?));
        }
        let tree = store.assemble(squares, BASE_LEVEL)?;
        store.translate(tree, &self.offset)
    }

    /// The tiles that hold cells, with their planes.
    pub fn occupied(&self) -> impl Iterator<Item = (Position, &[Block])> {
        let all = self.tiles.iter().map(|tile| tile.place).zip(self.now.blocks.chunks_exact(self.planes));
        all.filter(|(_, planes)| planes.iter().any(|plane| *plane != Block::EMPTY))
    }

    pub fn planes_at(&self, place: Position) -> &[Block] {
        &self.now.blocks[self.index.get(&place).map_or(0, |&tile| tile as usize) * self.planes..][..self.planes]
    }

    pub fn state(&self, (x, y): Position) -> u8 {
        decode(self.planes_at((x >> 6, y >> 6)).iter().map(|plane| plane.row((y & 63) as usize) >> (x & 63) & 1 == 1))
    }

    /// Gives a dead cell a state. Only before the first step.
    pub fn set(&mut self, (x, y): Position, state: u8) -> Result<()> {
        let tile = self.tile((x >> 6, y >> 6))?;
        for plane in set_bits(encode(state).into()) {
            *self.now.blocks[tile * self.planes + plane].row_mut((y & 63) as usize) |= 1 << (x & 63);
        }
        self.want_around(tile, (x, y));
        Ok(())
    }

    /// Asks for the tiles next to a cell.
    #[inline]
    fn want_around(&mut self, tile: usize, (x, y): Position) {
        let cell = 1 << (x & 63);
        let near = reach(if y & 63 == 0 { cell } else { 0 }, cell, if y & 63 == 63 { cell } else { 0 });
        if near & self.tiles[tile].missing != 0 {
            self.wanted.push((tile as u32, near));
        }
    }

    pub fn population(&self, kernel: &Kernel) -> u64 {
        let count = |(known, planes): (&AtomicU16, &[Block])| {
            if known.load(Relaxed) == UNCOUNTED {
                known.store(kernel.population(planes) as u16, Relaxed);
            }
            u64::from(known.load(Relaxed))
        };
        self.now.populations.iter().zip(self.now.blocks.chunks_exact(self.planes)).map(count).sum()
    }

    fn push_tile(&mut self) -> u32 {
        self.tiles.push(Tile::default());
        for buffer in [&mut self.now, &mut self.next] {
            buffer.blocks.resize(self.tiles.len() * self.planes, Block::EMPTY);
            buffer.awake.push(false.into());
            buffer.populations.push(UNCOUNTED.into());
        }
        self.tiles.len() as u32 - 1
    }

    /// The tile at a place, which is made, and woken, if it does not exist.
    fn tile(&mut self, place: Position) -> Result<usize> {
        if let Some(&tile) = self.index.get(&place) {
            return Ok(tile as usize);
        }
        let tile = match self.free.pop() {
            Some(tile) => tile,
            None if self.bytes() < self.room.0 && self.tiles.len() < 1 << 31 => self.push_tile(),
            None => return Err(Error::memory(self.room.1)),
        };
        self.index.insert(place, tile);
        self.tiles[tile as usize] = Tile { place, around: [0; 9], missing: 0x1ff };
        for side in 0..9 {
            if let Some(&other) = self.index.get(&beside(place, side)) {
                self.link(tile, side, other);
                self.link(other, 8 - side, tile);
            }
        }
        self.now.awake[tile as usize].store(true, Relaxed);
        self.now.populations[tile as usize].store(UNCOUNTED, Relaxed);
        if let Some(edges) = &mut self.edges {
            edges.add(tile as usize, place);
        }
        Ok(tile as usize)
    }

    fn link(&mut self, tile: u32, side: usize, other: u32) {
        let tile = &mut self.tiles[tile as usize];
        tile.around[side] = other;
        tile.missing = tile.missing & !(1 << side) | Reach::from(other == 0) << side;
    }

    /// Frees the tiles that are asleep and empty.
    fn sweep(&mut self) {
        for tile in 1..self.tiles.len() {
            let Tile { place, around, .. } = self.tiles[tile];
            let empty = |buffer: &Buffer| {
                buffer.blocks[tile * self.planes..][..self.planes].iter().all(|plane| *plane == Block::EMPTY)
            };
            if around[4] != 0 && !self.now.awake[tile].load(Relaxed) && empty(&self.now) && empty(&self.next) {
                (0..9).filter(|&side| around[side] != 0).for_each(|side| self.link(around[side], 8 - side, 0));
                self.index.remove(&place);
                self.free.push(tile as u32);
            }
        }
        if let Some(edges) = &mut self.edges {
            edges.retain(|tile| self.tiles[tile].around[4] != 0);
        }
        self.sweep_at = self.index.len() + self.index.len() / 4 + 16;
    }

    fn make_wanted(&mut self) -> Result<()> {
        while let Some(&(tile, sides)) = self.wanted.last() {
            let Tile { place, missing, .. } = self.tiles[tile as usize];
            set_bits((sides & missing).into()).try_for_each(|side| self.tile(beside(place, side)).map(drop))?;
            self.wanted.pop();
        }
        Ok(())
    }

    /// Copies the live cells on a bounded grid's edges to the positions outside that stand for them.
    fn add_ghosts(&mut self) -> Result<()> {
        let Some(edges) = &self.edges else { return Ok(()) };
        let ghosts = edges.ghosts(|tile| &self.now.blocks[tile * self.planes], |cell| self.state(cell) == 1);
        let mut last = None;
        for (x, y) in ghosts {
            let place = (x >> 6, y >> 6);
            let tile = match last {
                Some((known, tile)) if known == place => tile,
                _ => self.tile(place)?,
            };
            last = Some((place, tile));
            *self.now.blocks[tile * self.planes].row_mut((y & 63) as usize) |= 1 << (x & 63);
            self.want_around(tile, (x, y));
        }
        self.make_wanted()?;
        self.edges.iter().flat_map(Edges::tiles_on_edge).for_each(|tile| self.now.awake[tile].store(true, Relaxed));
        Ok(())
    }

    /// Advances one generation. On failure the cells are as they were.
    pub fn step(&mut self, kernel: &Kernel, odd: bool, threaded: bool) -> Result<()> {
        self.make_wanted()?;
        if self.forced == 0 && self.index.len() >= self.sweep_at {
            self.sweep();
        }
        let ready = self.add_ghosts();
        if ready.is_ok() {
            if self.forced > 0 {
                self.forced -= 1;
                self.index.values().for_each(|&tile| self.now.awake[tile as usize].store(true, Relaxed));
            }
            self.step_tiles(kernel, odd, threaded);
            std::mem::swap(&mut self.now, &mut self.next);
        }
        if let Some(edges) = &self.edges {
            edges.clear_outside(&mut self.now.blocks, self.planes);
        }
        ready
    }

    fn step_tiles(&mut self, kernel: &Kernel, odd: bool, threaded: bool) {
        let Self { planes, ref tiles, ref now, .. } = *self;
        let Buffer { blocks, awake, populations } = &mut self.next;
        let run = |first: usize, blocks: &mut [Block], scratch: &mut Scratch, wanted: &mut Vec<(u32, Reach)>| {
            let (mut active, spare) = (0, AtomicBool::new(false));
            for (tile, next) in (first..).zip(blocks.chunks_exact_mut(planes)) {
                if !now.awake[tile].load(Relaxed) {
                    continue;
                }
                now.awake[tile].store(false, Relaxed);
                active += 1;
                let Tile { around, missing, .. } = &tiles[tile];
                let mut live = [&now.blocks[0]; 9];
                live.iter_mut().zip(around).for_each(|(block, &other)| *block = &now.blocks[other as usize * planes]);
                let changed = kernel.step_block(&live, &now.blocks[tile * planes..][..planes], odd, next, scratch);
                if changed != 0 {
                    populations[tile].store(UNCOUNTED, Relaxed);
                    let present = changed & !missing;
                    for (side, &other) in around.iter().enumerate() {
                        // Any side that is not to be woken sets a flag that nobody reads.
                        std::hint::select_unpredictable(present >> side & 1 == 1, &awake[other as usize], &spare)
                            .store(true, Relaxed);
                    }
                    if changed & missing != 0 {
                        wanted.push((tile as u32, changed));
                    }
                }
            }
            active
        };
        if !threaded {
            self.active = run(0, blocks, &mut self.scratches[0], &mut self.wanted);
            return;
        }
        // Each thread keeps to its own share of the tiles where it can, and so to its own cache.
        let task = TASK.max(tiles.len().div_ceil(8 * rayon::current_num_threads()));
        self.scratches.resize_with(tiles.len().div_ceil(task).max(self.scratches.len()), || kernel.scratch());
        let tasks = blocks.par_chunks_mut(task * planes).zip(&mut self.scratches).enumerate();
        let outcomes = tasks.map(|(number, (blocks, scratch))| {
            let mut wanted = Vec::new();
            (run(number * task, blocks, scratch, &mut wanted), wanted)
        });
        (self.active, self.wanted) = outcomes.reduce(Default::default, |a, mut b| {
            b.1.extend(a.1);
            (a.0 + b.0, b.1)
        });
    }
}

fn beside((x, y): Position, side: usize) -> Position {
    (x + side as i64 % 3 - 1, y + side as i64 / 3 - 1)
}

/// The cells of a tile that are not dead, with their states.
pub(super) fn cells_of((left, top): Position, planes: &[Block]) -> impl Iterator<Item = (Position, u8)> {
    (0..64).flat_map(move |y| {
        set_bits(planes.iter().fold(0, |cells, plane| cells | plane.row(y))).map(move |x| {
            ((64 * left + x as i64, 64 * top + y as i64), decode(planes.iter().map(|plane| plane.row(y) >> x & 1 == 1)))
        })
    })
}
