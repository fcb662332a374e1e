//! Where a circuit finds the live cells of a plane, and those around them.

use super::vectors::{SimdBackend, Vectors};
use crate::cells::Block;

/// One bit plane in `WORDS` words: 64 for a block, or 4 for a cube.
pub(super) type Plane<const WORDS: usize> = [u64; WORDS];

/// Vector `i` of a plane. The rows of each vector lie just below those of the one before.
#[inline(always)]
pub(super) fn vector_of<V: Vectors, const WORDS: usize>(vectors: V, plane: &Plane<WORDS>, i: usize) -> V::Vector {
    vectors.load(&plane[Block::word_of_row(i)..])
}

/// A vector of rows, each with its west and east neighbours moved into its place.
#[derive(Clone, Copy)]
pub(super) struct Rows<Vector> {
    pub west: Vector,
    pub centre: Vector,
    pub east: Vector,
}

pub(super) trait Source<V: Vectors, const WORDS: usize>: Copy {
    /// Vector `i` of the plane.
    fn rows(self, vectors: V, i: usize) -> Rows<V::Vector>;
    /// The rows above vector 0.
    fn above(self, vectors: V) -> Rows<V::Vector>;
    /// The rows below the last vector.
    fn below(self, vectors: V) -> Rows<V::Vector>;
}

#[inline(always)]
fn before<M: SimdBackend>(backend: M, upper: &Block, block: &Block) -> M::Vector {
    let last = 64 / M::WORDS - 1;
    backend.rows_before(vector_of(backend, &upper.0, last), vector_of(backend, &block.0, last))
}

#[inline(always)]
fn after<M: SimdBackend>(backend: M, block: &Block, lower: &Block) -> M::Vector {
    backend.rows_after(vector_of(backend, &block.0, 0), vector_of(backend, &lower.0, 0))
}

/// A block with nothing known around it: each generation spoils one more cell at every edge.
#[derive(Clone, Copy)]
pub(super) struct Alone<'a>(pub &'a Block);

#[inline(always)]
fn shifted<M: SimdBackend>(backend: M, centre: M::Vector) -> Rows<M::Vector> {
    let [west, east] = backend.beside_alone(centre);
    Rows { west, centre, east }
}

impl<M: SimdBackend> Source<M, 64> for Alone<'_> {
    #[inline(always)]
    fn rows(self, backend: M, i: usize) -> Rows<M::Vector> {
        shifted(backend, vector_of(backend, &self.0.0, i))
    }

    #[inline(always)]
    fn above(self, backend: M) -> Rows<M::Vector> {
        shifted(backend, before(backend, self.0, self.0))
    }

    #[inline(always)]
    fn below(self, backend: M) -> Rows<M::Vector> {
        shifted(backend, after(backend, self.0, self.0))
    }
}

/// A block amid its eight neighbours, from NW to SE.
#[derive(Clone, Copy)]
pub(super) struct Surrounded<'a>(pub &'a [&'a Block; 9]);

#[inline(always)]
fn carried<M: SimdBackend>(backend: M, west: M::Vector, centre: M::Vector, east: M::Vector) -> Rows<M::Vector> {
    let [west, east] = backend.beside(west, centre, east);
    Rows { west, centre, east }
}

impl<M: SimdBackend> Source<M, 64> for Surrounded<'_> {
    #[inline(always)]
    fn rows(self, backend: M, i: usize) -> Rows<M::Vector> {
        let [_, _, _, w, c, e, ..] = *self.0;
        carried(backend, vector_of(backend, &w.0, i), vector_of(backend, &c.0, i), vector_of(backend, &e.0, i))
    }

    #[inline(always)]
    fn above(self, backend: M) -> Rows<M::Vector> {
        let [nw, n, ne, w, c, e, ..] = *self.0;
        carried(backend, before(backend, nw, w), before(backend, n, c), before(backend, ne, e))
    }

    #[inline(always)]
    fn below(self, backend: M) -> Rows<M::Vector> {
        let [.., w, c, e, sw, s, se] = *self.0;
        carried(backend, after(backend, w, sw), after(backend, c, s), after(backend, e, se))
    }
}
