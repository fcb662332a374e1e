//! The square of tiles, and how it is filled, stepped, enlarged and cleared.

use std::ops::Range;

use crate::cells::{Block, LiveCell, Position, encode};
use crate::kernel::{AwakeTiles, Kernel, LONGEST_ROUND, SMALL_SIDE, Scratch};
use crate::limits::{Budget, Lease};

pub(super) const SIDE: i64 = SMALL_SIDE as i64;
/// The generations of one advance. News gets no further than the next tile in them, and the commonest periods divide them.
pub(crate) const STRIDE: i64 = 12;
/// The tiles along a side at first, which most soups never leave, and at most.
const FIRST_TILES: i64 = 32;
const MOST_TILES: i64 = 256;
/// The tiles in use keep this far from the edges, which leaves room for one advance and for all that is read beside them.
const BORDER: i64 = 4;
/// The tiles take at most one part in this many of the budget.
const BUDGET_PARTS: usize = 2;

/// The first and the last column and row of some tiles.
#[derive(Clone, Copy)]
pub(super) struct Places {
    pub first: Position,
    pub last: Position,
}

impl Places {
    const MIDDLE: Self = Self { first: (0, 0), last: (0, 0) };

    /// Takes in a tile and its neighbours.
    pub fn with(self, (x, y): Position) -> Self {
        let Self { first, last } = self;
        Self { first: (first.0.min(x - 1), first.1.min(y - 1)), last: (last.0.max(x + 1), last.1.max(y + 1)) }
    }

    pub fn reach(self) -> i64 {
        (-self.first.0).max(-self.first.1).max(self.last.0).max(self.last.1)
    }
}

/// Where each tile's rows are: column by column, so that the rows of a column are contiguous, and plane by plane.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// There are 2^this tiles along a side.
    level: u32,
}

impl Layout {
    const FIRST: Self = Self { level: FIRST_TILES.ilog2() };

    pub fn side(self) -> i64 {
        1 << self.level
    }

    pub fn tiles(self) -> usize {
        1 << (2 * self.level)
    }

    /// The rows in one plane.
    pub fn plane_length(self) -> usize {
        self.tiles() * SMALL_SIDE
    }

    pub fn tile_at(self, (x, y): Position) -> usize {
        (((x + self.side() / 2) << self.level) + y + self.side() / 2) as usize
    }

    pub fn place_of(self, tile: usize) -> Position {
        ((tile as i64 >> self.level) - self.side() / 2, (tile as i64 & (self.side() - 1)) - self.side() / 2)
    }

    /// Where a row of cells is in a plane, given the column of its tile.
    pub fn row_at(self, column: i64, y: i64) -> usize {
        (self.tile_at((column, 0)) as i64 * SIDE + y) as usize
    }

    /// Where the rows of these tiles are in a plane, for each column.
    pub fn rows_of(self, Places { first, last }: Places) -> impl Iterator<Item = (i64, Range<usize>)> {
        (first.0..last.0 + 1).map(move |x| (x, self.row_at(x, first.1 * SIDE)..self.row_at(x, (last.1 + 1) * SIDE)))
    }
}

/// Rows of 16 cells, aligned for vectors.
#[derive(Default)]
pub(super) struct Planes(Vec<Block>);

impl Planes {
    /// Makes room for so many rows. All are empty.
    fn make_room(&mut self, rows: usize) {
        if rows > self.rows().len() {
            self.0 = Vec::new();
            self.0.resize((rows * size_of::<u16>()).div_ceil(size_of::<Block>()), Block::EMPTY);
        }
    }

    pub fn rows(&self) -> &[u16] {
        bytemuck::cast_slice(&self.0)
    }

    pub fn rows_mut(&mut self) -> &mut [u16] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

/// Cells around (0, 0), at an even generation.
pub(crate) struct SmallTiles {
    pub(super) kernel: Kernel,
    pub(super) planes: usize,
    pub(super) layout: Layout,
    /// The cells, and those of an odd generation next to them, which are stored one cell to the south-east.
    pub(super) cells: [Planes; 2],
    pub(super) awake: AwakeTiles,
    /// One plane that is empty between uses.
    pub(super) marks: Planes,
    /// No other tiles have cells, or get any in the next advance.
    pub(super) used: Places,
    scratch: Scratch,
    lease: Lease,
}

fn place_of((x, y): Position) -> Position {
    (x.div_euclid(SIDE), y.div_euclid(SIDE))
}

impl SmallTiles {
    /// The kernel [takes blocks](Kernel::takes_blocks). `None` means that there is no room, here and below.
    pub fn new(kernel: Kernel, budget: &Budget) -> Option<Self> {
        let mut tiles = Self {
            scratch: kernel.scratch(),
            planes: kernel.planes(),
            kernel,
            layout: Layout::FIRST,
            cells: Default::default(),
            awake: AwakeTiles::default(),
            marks: Planes::default(),
            used: Places::MIDDLE,
            lease: budget.lease("the tiles of a soup"),
        };
        tiles.lease_for(Layout::FIRST)?;
        tiles.lay_out(Layout::FIRST);
        Some(tiles)
    }

    fn lease_for(&mut self, layout: Layout) -> Option<()> {
        let tile_bytes = (2 * self.planes + 1) * SMALL_SIDE * size_of::<u16>() + AwakeTiles::BYTES_PER_TILE;
        let bytes = (layout.side() <= MOST_TILES).then(|| layout.tiles() * tile_bytes)?;
        let most = self.lease.budget().leasable() / BUDGET_PARTS;
        (bytes <= self.lease.bytes() || (bytes <= most && self.lease.resize(bytes).is_ok())).then_some(())
    }

    /// There are no cells.
    fn lay_out(&mut self, layout: Layout) {
        for cells in &mut self.cells {
            cells.make_room(self.planes * layout.plane_length());
        }
        self.marks.make_room(layout.plane_length());
        self.awake.reset(layout.side() as u16);
        self.layout = layout;
    }

    /// Visits each column of the tiles in use, in each plane of both generations.
    fn for_each_column(&mut self, mut visit: impl FnMut(&mut [u16])) {
        for cells in &mut self.cells {
            for plane in cells.rows_mut().chunks_exact_mut(self.layout.plane_length()).take(self.planes) {
                for (_, rows) in self.layout.rows_of(self.used) {
                    visit(&mut plane[rows]);
                }
            }
        }
    }

    pub fn clear(&mut self) {
        self.for_each_column(|rows| rows.fill(0));
        self.used = Places::MIDDLE;
        self.lay_out(Layout::FIRST);
    }

    /// Makes these the tiles in use.
    #[inline]
    pub(super) fn spread_to(&mut self, used: Places) -> Option<()> {
        let side = 2 * (used.reach() + BORDER);
        if side > self.layout.side() {
            self.enlarge(Layout { level: (side as u64).next_power_of_two().ilog2() })?;
        }
        self.used = used;
        Some(())
    }

    #[cold]
    fn enlarge(&mut self, layout: Layout) -> Option<()> {
        self.lease_for(layout)?;
        let awake: Vec<_> = self.awake.tiles().map(|tile| layout.tile_at(self.layout.place_of(tile))).collect();
        let mut columns = Vec::new();
        self.for_each_column(|rows| {
            columns.push(rows.to_vec());
            rows.fill(0);
        });
        self.lay_out(layout);
        let mut columns = columns.into_iter();
        self.for_each_column(|rows| rows.copy_from_slice(&columns.next().expect("the same tiles are in use")));
        self.awake.wake(awake.into_iter());
        Some(())
    }

    /// Adds cells, each moved by this much. They lie within the box that has these first and last corners after that.
    pub fn add(&mut self, cells: &[LiveCell], by: Position, corners: [Position; 2]) -> Option<()> {
        self.disturb(corners)?;
        let (layout, plane_length) = (self.layout, self.layout.plane_length());
        for (plane, rows) in self.cells[0].rows_mut().chunks_exact_mut(plane_length).take(self.planes).enumerate() {
            for LiveCell { x, y, state } in cells.iter().map(|cell| cell.moved(by)) {
                rows[layout.row_at(x.div_euclid(SIDE), y)] |= (encode(state) >> plane & 1) << x.rem_euclid(SIDE);
            }
        }
        Some(())
    }

    /// Takes out some cells, which lie within such a box.
    pub fn erase(&mut self, cells: &[LiveCell], corners: [Position; 2]) -> Option<()> {
        self.disturb(corners)?;
        for rows in self.cells[0].rows_mut().chunks_exact_mut(self.layout.plane_length()).take(self.planes) {
            for &LiveCell { x, y, .. } in cells {
                rows[self.layout.row_at(x.div_euclid(SIDE), y)] &= !(1 << x.rem_euclid(SIDE));
            }
        }
        Some(())
    }

    /// Wakes the tiles that changes within a box can reach in a round.
    fn disturb(&mut self, [(left, top), (right, bottom)]: [Position; 2]) -> Option<()> {
        let margin = i64::from(LONGEST_ROUND);
        let (first, last) = (place_of((left - margin, top - margin)), place_of((right + margin, bottom + margin)));
        self.spread_to(self.used.with(first).with(last))?;
        let layout = self.layout;
        let columns = (first.0..last.0 + 1).map(|x| layout.tile_at((x, first.1))..layout.tile_at((x, last.1)) + 1);
        self.awake.wake(columns.flatten());
        Some(())
    }

    pub(super) fn step(&mut self, generations: u32) {
        let cells = self.cells.each_mut().map(Planes::rows_mut);
        self.kernel.step_small_tiles(cells, &mut self.awake, generations, &mut self.scratch);
    }

    /// About how far from (0, 0) there have been cells.
    pub fn reach(&self) -> i64 {
        self.used.reach() * SIDE
    }
}
