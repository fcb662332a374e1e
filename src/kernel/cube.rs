//! Steps the smallest cubes of sheared space-time.
//!
//! The cell (x, y) of generation t lies at (x + rt, y + rt), where r is the rule's radius. It then
//! depends only on the square of side 2r + 1 that ends at its own position. A cube of side n takes
//! in its n x n cells (top), and for each of n generations the 2r columns to its west and the 2r
//! rows to its north, with the corner between them. It gives out the same for the next cubes along.

use fearless_simd::prelude::*;
use fearless_simd::{u16x16, u32x8, u64x4};

use super::blocks::{Kernel, Scratch};
use super::circuit::{self, Sink};
use super::instructions::with_backend;
use super::sources::{Plane, Rows, Source};
use super::vectors::{SimdBackend, Vectors};
use crate::cells::{LeafPlane, MAX_PLANES, Parity};
use crate::limits::Work;

/// What the recursion on cubes knows of a rule. Only a kernel knows how cells lie in a face's words,
/// but empty cells are zeros, and the top is laid out like the bottom.
pub(crate) trait CubeKernel: Send + Sync {
    /// The side of the cubes is 2^this. It is at most that of a tree's leaves.
    fn leaf_level(&self) -> u32;

    fn radius(&self) -> u32;

    /// The words in the top, west and north faces.
    fn face_words(&self) -> [usize; 3];

    fn scratch(&self) -> Scratch;

    /// The work of one call of [`step_cube`](Self::step_cube).
    fn cube_work(&self) -> Work;

    /// Replaces the faces that go in, at an even generation, by those that come out.
    /// `tops` is empty, or has room for a top face for each generation, which gets the cells before that is stepped.
    fn step_cube(&self, faces: [&mut [u32]; 3], tops: &mut [u32], scratch: &mut Scratch);

    /// Fills a top face from the cells of a tree's leaf that start at (x, y).
    fn cut_top(&self, leaf: &[LeafPlane], x: usize, y: usize, top: &mut [u32]);

    /// The reverse, into cells that are still empty.
    fn paste_top(&self, top: &[u32], x: usize, y: usize, leaf: &mut [LeafPlane]);
}

/// A plane of 16x16 cells is one vector, with a row in each lane. Larger leaves repeat less often.
const LEVEL: u32 = 4;
pub(super) const SIDE: usize = 1 << LEVEL;
/// The words of one vector.
pub(super) const VECTOR: usize = SIDE / 2;
/// The west face is a vector for column -2 and one for column -1. Bit t of a lane is generation t.
pub(super) const WEST_WORDS: usize = 2 * VECTOR;
/// The north face is rows -2 and -1 in a word for each generation. Then come those two lanes of each column.
pub(super) const NORTH_WORDS: usize = SIDE + 2;
/// A cube takes this many tenths of the work of one generation of a block, which has as many vectors.
const LIFE_TENTHS: Work = 16;
/// A gate that is interpreted for one vector at a time costs more.
const PROGRAM_TENTHS: Work = 25;

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, words: &[u32]) -> u16x16<S> {
    u16x16::from_slice(simd, bytemuck::cast_slice(&words[..VECTOR]))
}

#[inline(always)]
pub(super) fn store<S: Simd>(rows: u16x16<S>, words: &mut [u32]) {
    rows.store_slice(bytemuck::cast_slice_mut(&mut words[..VECTOR]));
}

/// The rows two up, one up, and the rows themselves. `north` is the two rows before the first.
#[inline(always)]
fn with_rows_above<S: Simd>(simd: S, rows: u16x16<S>, north: u32) -> [u16x16<S>; 3] {
    let north: u16x16<S> = u32x8::splat(simd, north).bitcast();
    [north.slide::<{ SIDE - 2 }>(rows), north.slide::<{ SIDE - 1 }>(rows), rows]
}

/// The three rows that each row of one generation is made from, each with its two cells to the west.
#[derive(Clone, Copy)]
pub(super) struct Sheared<S: Simd>(pub [Rows<u64x4<S>>; 3]);

/// The rows of each generation of a cube, with what lies to the north and west.
type History = [[u32; SIDE + 2]; SIDE];

impl<S: Simd> Sheared<S> {
    /// Rows -2 to 15, with column -2 in bit 0.
    #[inline(always)]
    fn with_margin(self) -> [u32; SIDE + 2] {
        let mut whole = [0; SIDE + 2];
        for first in [0, 2] {
            let west: u16x16<S> = self.0[first].west.bitcast();
            let east: u16x16<S> = self.0[first].east.bitcast();
            for lane in 0..SIDE {
                whole[first + lane] = u32::from(west[lane]) | u32::from(east[lane]) << 2;
            }
        }
        whole
    }
}

impl<S: Simd, V: Vectors<Vector = u64x4<S>>> Source<V, 4> for Sheared<S> {
    #[inline(always)]
    fn above(self, _: V) -> Rows<u64x4<S>> {
        self.0[0]
    }

    #[inline(always)]
    fn rows(self, _: V, _: usize) -> Rows<u64x4<S>> {
        self.0[1]
    }

    #[inline(always)]
    fn below(self, _: V) -> Rows<u64x4<S>> {
        self.0[2]
    }
}

/// One plane of the side faces while a cube is stepped: each generation takes its part in and puts its part out.
pub(super) struct Sides<'a, S: Simd> {
    /// Columns -2 and -1, as [`with_rows_above`] gives them. The next generation is in bit 0.
    west: [[u16x16<S>; 3]; 2],
    /// The generations so far are in the top bits.
    east: [u16x16<S>; 2],
    east_words: &'a mut [u32],
    /// From the next generation on it is the north face, and before that the south face.
    north: &'a mut [u32; NORTH_WORDS],
}

impl<'a, S: Simd> Sides<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, west: &'a mut [u32], north: &'a mut [u32]) -> Self {
        let north: &mut [u32; NORTH_WORDS] = north.as_mut_array().expect("the north face has its size");
        let far = with_rows_above(simd, load(simd, west), north[SIDE]);
        let near = with_rows_above(simd, load(simd, &west[VECTOR..]), north[SIDE + 1]);
        // The corner of the south face is the last two rows of the west face.
        north[SIDE] = west[VECTOR - 1];
        north[SIDE + 1] = west[2 * VECTOR - 1];
        Self { west: [far, near], east: [u16x16::splat(simd, 0); 2], east_words: west, north }
    }

    #[inline(always)]
    pub fn pass(&mut self, simd: S, generation: usize, cells: u16x16<S>) -> Sheared<S> {
        const LAST_COLUMN: u16 = 1 << (SIDE - 1);

        self.east[0] = (self.east[0] >> 1) | ((cells + cells) & LAST_COLUMN);
        self.east[1] = (self.east[1] >> 1) | (cells & LAST_COLUMN);
        let last_two_rows = cells.bitcast::<u32x8<S>>()[VECTOR - 1];
        let rows = with_rows_above(simd, cells, std::mem::replace(&mut self.north[generation], last_two_rows));
        Sheared([self.widened(0, rows[0]), self.widened(1, rows[1]), self.widened(2, rows[2])])
    }

    #[inline(always)]
    fn widened(&mut self, which: usize, east: u16x16<S>) -> Rows<u64x4<S>> {
        let [far, near] = &mut self.west;
        let centre = (east + east) | (near[which] & 1);
        let west = (centre + centre) | (far[which] & 1);
        near[which] >>= 1;
        far[which] >>= 1;
        Rows { west: west.bitcast(), centre: centre.bitcast(), east: east.bitcast() }
    }

    #[inline(always)]
    pub fn finish(self) {
        store(self.east[0], self.east_words);
        store(self.east[1], &mut self.east_words[VECTOR..]);
    }
}

#[inline(always)]
fn lanes<S: Simd>(simd: S, plane: &Plane<4>) -> u16x16<S> {
    u64x4::load_array_ref(simd, plane).bitcast()
}

/// B3/S23, with everything in registers.
#[inline(always)]
fn step_life<M: SimdBackend>(
    backend: M,
    [top, west, north]: [&mut [u32]; 3],
    tops: &mut [u32],
    mut history: Option<&mut History>,
) {
    let (simd, vectors) = (backend.simd(), backend.narrow());
    let mut sides = Sides::new(simd, west, north);
    let mut cells = load(simd, top);
    for generation in 0..SIDE {
        if !tops.is_empty() {
            store(cells, &mut tops[generation * VECTOR..]);
        }
        let mut next = [0; 4];
        let rows = sides.pass(simd, generation, cells);
        if let Some(history) = &mut history {
            history[generation] = rows.with_margin();
        }
        circuit::life(vectors, rows, &mut Sink::new(vectors, &mut next));
        cells = lanes(simd, &next);
    }
    store(cells, top);
    sides.finish();
}

/// Any rule. The shear moves dying cells across the sides too, so those have every plane.
#[inline(always)]
fn step_any<M: SimdBackend>(
    backend: M,
    kernel: &Kernel,
    [top, west, north]: [&mut [u32]; 3],
    tops: &mut [u32],
    scratch: &mut Scratch,
) {
    let (simd, vectors) = (backend.simd(), backend.narrow());
    let ([live_and_ages, centres], registers) = scratch.as_vectors(kernel.planes());
    let mut all_sides = [const { None }; MAX_PLANES];
    let planes = west.chunks_exact_mut(WEST_WORDS).zip(north.chunks_exact_mut(NORTH_WORDS));
    for (sides, (west, north)) in all_sides.iter_mut().zip(planes) {
        *sides = Some(Sides::new(simd, west, north));
    }
    let all_sides = &mut all_sides[..kernel.planes()];
    bytemuck::cast_slice_mut(live_and_ages).copy_from_slice(top);
    for generation in 0..SIDE {
        if !tops.is_empty() {
            tops[generation * top.len()..][..top.len()].copy_from_slice(bytemuck::cast_slice(live_and_ages));
        }
        let mut live = None;
        for ((sides, plane), centre) in all_sides.iter_mut().flatten().zip(&*live_and_ages).zip(&mut *centres) {
            let rows = sides.pass(simd, generation, lanes(simd, plane));
            vectors.store(rows.rows(vectors, 0).centre, centre);
            live.get_or_insert(rows);
        }
        let live = live.expect("there is a live plane");
        let program = kernel.program(Parity::Even.after(generation as u64)).expect("B3/S23 is stepped apart");
        circuit::inputs(vectors, live, program, registers);
        kernel.run_program::<_, 4, 1>(vectors, program, centres, live_and_ages, registers);
    }
    top.copy_from_slice(bytemuck::cast_slice(live_and_ages));
    for sides in all_sides.iter_mut().filter_map(Option::take) {
        sides.finish();
    }
}

impl Kernel {
    /// The cells of a cube under B3/S23 in each generation, from row -2 and column -2 on.
    pub fn history_of_life(&self, faces: [&mut [u32]; 3]) -> History {
        let mut history = [[0; SIDE + 2]; SIDE];
        with_backend!(self.instructions, backend => step_life(backend, faces, &mut [], Some(&mut history)));
        history
    }
}

impl CubeKernel for Kernel {
    fn leaf_level(&self) -> u32 {
        LEVEL
    }

    fn radius(&self) -> u32 {
        1
    }

    fn face_words(&self) -> [usize; 3] {
        [VECTOR * self.planes(), WEST_WORDS * self.planes(), NORTH_WORDS * self.planes()]
    }

    fn scratch(&self) -> Scratch {
        Self::scratch(self)
    }

    fn cube_work(&self) -> Work {
        self.block_work() * if self.program(Parity::Even).is_none() { LIFE_TENTHS } else { PROGRAM_TENTHS } / 10
    }

    fn step_cube(&self, faces: [&mut [u32]; 3], tops: &mut [u32], scratch: &mut Scratch) {
        if self.program(Parity::Even).is_none() {
            with_backend!(self.instructions, backend => step_life(backend, faces, tops, None));
        } else {
            with_backend!(self.instructions, backend => step_any(backend, self, faces, tops, scratch));
        }
    }

    fn cut_top(&self, leaf: &[LeafPlane], x: usize, y: usize, top: &mut [u32]) {
        let planes = bytemuck::cast_slice_mut::<_, [u16; SIDE]>(top);
        for (rows, plane) in planes.iter_mut().zip(leaf) {
            for (row, whole) in rows.iter_mut().zip(&plane[y..]) {
                *row = (whole >> x) as u16;
            }
        }
    }

    fn paste_top(&self, top: &[u32], x: usize, y: usize, leaf: &mut [LeafPlane]) {
        let planes = bytemuck::cast_slice::<_, [u16; SIDE]>(top);
        for (rows, plane) in planes.iter().zip(leaf) {
            for (&row, whole) in rows.iter().zip(&mut plane[y..]) {
                *whole |= u32::from(row) << x;
            }
        }
    }
}
