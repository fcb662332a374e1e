//! Cubes under a History rule. Their faces have the three planes of [`Marks`].

use fearless_simd::prelude::*;
use fearless_simd::u64x4;

use super::blocks::{HistoryCircuits, Kernel, Scratch};
use super::circuit::{self, Sink};
use super::cube::{CubeKernel, NORTH_WORDS, SIDE, Sheared, Sides, VECTOR, WEST_WORDS, load, store};
use super::history::Marks;
use super::instructions::with_backend;
use super::sources::Rows;
use super::vectors::SimdBackend;
use crate::cells::{LeafPlane, Parity};
use crate::limits::Work;
use crate::rule::table::bit;

const PLANES: usize = 3;

pub(super) struct HistoryKernel {
    base: Kernel,
    /// For each row and column of a neighbourhood, all ones if a wall there is beside the centre.
    is_beside: [[u64; 3]; 3],
}

#[inline(always)]
fn columns<T: Copy>(rows: Rows<T>) -> [T; 3] {
    [rows.west, rows.centre, rows.east]
}

impl HistoryKernel {
    pub fn new(circuits: &HistoryCircuits) -> Self {
        let neighbours = circuits.neighbours;
        let is_beside =
            [-1, 0, 1].map(|y| [-1, 0, 1].map(|x| if neighbours & bit((x, y)) == 0 { 0 } else { u64::MAX }));
        Self { base: circuits.base.clone(), is_beside }
    }

    /// The cells that the base rule says are alive next.
    #[inline(always)]
    fn verdicts<M: SimdBackend>(&self, backend: M, alive: Sheared<M::Simd>, registers: &mut [u64]) -> u64x4<M::Simd> {
        let vectors = backend.narrow();
        let mut next = [[0; 4]];
        if let Some(program) = self.base.program(Parity::Even) {
            circuit::inputs(vectors, alive, program, registers);
            self.base.run_program::<_, 4, 1>(vectors, program, &[alive.0[1].centre.into()], &mut next, registers);
        } else {
            circuit::life(vectors, alive, &mut Sink::new(vectors, &mut next[0]));
        }
        u64x4::load_array(backend.simd(), next[0])
    }

    #[inline(always)]
    fn step<M: SimdBackend>(
        &self,
        backend: M,
        [top, west, north]: [&mut [u32]; 3],
        tops: &mut [u32],
        scratch: &mut Scratch,
    ) {
        let simd = backend.simd();
        let (_, registers) = scratch.as_vectors(1);
        let faces = "the faces have their size";
        let [first_west, second_west, third_west] = west.as_chunks_mut::<WEST_WORDS>().0.as_mut_array().expect(faces);
        let [first_north, second_north, third_north] =
            north.as_chunks_mut::<NORTH_WORDS>().0.as_mut_array().expect(faces);
        let mut sides = [
            Sides::new(simd, first_west, first_north),
            Sides::new(simd, second_west, second_north),
            Sides::new(simd, third_west, third_north),
        ];
        let mut planes = [load(simd, top), load(simd, &top[VECTOR..]), load(simd, &top[2 * VECTOR..])];
        for generation in 0..SIDE {
            if !tops.is_empty() {
                for (plane, words) in planes.into_iter().zip(tops[generation * top.len()..].chunks_exact_mut(VECTOR)) {
                    store(plane, words);
                }
            }
            let alive = sides[0].pass(simd, generation, planes[0]);
            let marked = sides[1].pass(simd, generation, planes[1]);
            let flagged = sides[2].pass(simd, generation, planes[2]);
            let marks_at = |x: usize, y: usize| {
                let [alive, marked, flagged] = [alive.0[y], marked.0[y], flagged.0[y]];
                Marks { alive: columns(alive)[x], marked: columns(marked)[x], flagged: columns(flagged)[x] }
            };
            let mut is_walled = u64x4::splat(simd, 0);
            for y in 0..3 {
                for x in 0..3 {
                    is_walled |= marks_at(x, y).walls() & self.is_beside[y][x];
                }
            }
            let next = marks_at(1, 1).next(self.verdicts(backend, alive, registers), is_walled);
            planes = [next.alive.bitcast(), next.marked.bitcast(), next.flagged.bitcast()];
        }
        for ((plane, sides), words) in planes.into_iter().zip(sides).zip(top.chunks_exact_mut(VECTOR)) {
            store(plane, words);
            sides.finish();
        }
    }
}

impl CubeKernel for HistoryKernel {
    fn leaf_level(&self) -> u32 {
        self.base.leaf_level()
    }

    fn radius(&self) -> u32 {
        1
    }

    fn face_words(&self) -> [usize; 3] {
        self.base.face_words().map(|words| PLANES * words)
    }

    fn scratch(&self) -> Scratch {
        self.base.scratch()
    }

    fn cube_work(&self) -> Work {
        PLANES as Work * self.base.cube_work()
    }

    fn step_cube(&self, faces: [&mut [u32]; 3], tops: &mut [u32], scratch: &mut Scratch) {
        with_backend!(self.base.instructions, backend => self.step(backend, faces, tops, scratch));
    }

    fn cut_top(&self, leaf: &[LeafPlane], x: usize, y: usize, top: &mut [u32]) {
        let planes = bytemuck::cast_slice_mut::<_, [u16; SIDE]>(top);
        for row in 0..SIDE {
            let marks = Marks::of_planes(std::array::from_fn(|plane| (leaf[plane][y + row] >> x) as u16));
            for (plane, cells) in planes.iter_mut().zip([marks.alive, marks.marked, marks.flagged]) {
                plane[row] = cells;
            }
        }
    }

    fn paste_top(&self, top: &[u32], x: usize, y: usize, leaf: &mut [LeafPlane]) {
        let planes = bytemuck::cast_slice::<_, [u16; SIDE]>(top);
        for row in 0..SIDE {
            let marks = Marks { alive: planes[0][row], marked: planes[1][row], flagged: planes[2][row] };
            for (plane, cells) in leaf.iter_mut().zip(marks.planes()) {
                plane[y + row] |= u32::from(cells) << x;
            }
        }
    }
}
