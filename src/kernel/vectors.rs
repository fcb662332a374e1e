//! The few operations that the circuits are written in, and their portable form.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use fearless_simd::prelude::*;
use fearless_simd::{mask8x32, u8x32, u64x4};

/// A function of three bits. Bit 4a + 2b + c is its value.
pub(super) type TruthTable = i32;

/// Vectors of some width on a CPU that has them. Every method is inlined.
pub(crate) trait Vectors: Copy {
    type Vector: Copy
        + BitAnd<Output = Self::Vector>
        + BitOr<Output = Self::Vector>
        + BitXor<Output = Self::Vector>
        + Not<Output = Self::Vector>;

    /// The words in a vector.
    const WORDS: usize;

    fn splat(self, word: u64) -> Self::Vector;

    /// Reads the first of these words.
    fn load(self, words: &[u64]) -> Self::Vector;

    fn store(self, vector: Self::Vector, words: &mut [u64]);

    /// Any function of three bits, in one instruction where the CPU has that.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn logic<const TABLE: TruthTable>(self, a: Self::Vector, b: Self::Vector, c: Self::Vector) -> Self::Vector {
        let Split { pivot, low, high } = const { Split::cheapest(TABLE) };
        let (pivot, x, y) = [(a, b, c), (b, a, c), (c, a, b)][pivot];
        match (low, high) {
            _ if low == high => pair(self, low, x, y),
            _ if low ^ high == ALWAYS => pivot ^ pair(self, low, x, y),
            (0, _) => pivot & pair(self, high, x, y),
            (_, 0) => !pivot & pair(self, low, x, y),
            (_, ALWAYS) => pivot | pair(self, low, x, y),
            _ => pair(self, low, x, y) ^ (pivot & pair(self, low ^ high, x, y)),
        }
    }
}

/// The widest vectors of a CPU, with what moves the rows of a [`Block`](crate::cells::Block) about.
pub(crate) trait SimdBackend: Vectors {
    type Simd: Simd;
    /// Vectors of 256 bits, for cubes.
    type Narrow: Vectors<Vector = u64x4<Self::Simd>>;

    fn simd(self) -> Self::Simd;

    fn narrow(self) -> Self::Narrow;

    /// Each cell's west neighbour, and its east one, given the rows of the blocks on those sides.
    fn beside(self, west: Self::Vector, rows: Self::Vector, east: Self::Vector) -> [Self::Vector; 2];

    /// The same with nothing on either side.
    fn beside_alone(self, rows: Self::Vector) -> [Self::Vector; 2];

    /// The rows above a block's first vector, from the last vectors of the block above and of itself.
    fn rows_before(self, upper: Self::Vector, last: Self::Vector) -> Self::Vector;

    /// The rows below a block's last vector, from the first vectors of itself and of the block below.
    fn rows_after(self, first: Self::Vector, lower: Self::Vector) -> Self::Vector;

    /// Bit x is set where byte x is not zero.
    fn pack(self, bytes: &[u8; 64]) -> u64;

    /// Byte x is bit x.
    fn unpack(self, bits: u64) -> [u8; 64];
}

/// The function of two bits that is always true. Bit 2x + y of such a table is its value.
const ALWAYS: u8 = 0b1111;

#[cfg_attr(not(unoptimised), inline(always))]
fn pair<V: Vectors>(vectors: V, table: u8, x: V::Vector, y: V::Vector) -> V::Vector {
    let is_inverted = table & 1 == 1;
    let plain = match if is_inverted { table ^ ALWAYS } else { table } {
        0b0000 => vectors.splat(0),
        0b0010 => !x & y,
        0b0100 => x & !y,
        0b0110 => x ^ y,
        0b1000 => x & y,
        0b1010 => y,
        0b1100 => x,
        _ => x | y,
    };
    if is_inverted { !plain } else { plain }
}

/// A function of three bits as two functions of two bits, between which the third chooses.
struct Split {
    pivot: usize,
    low: u8,
    high: u8,
}

impl Split {
    const fn on(table: TruthTable, pivot: usize) -> Self {
        let (mut low, mut high, mut others) = (0, 0, 0);
        let pivot_bit = 4 >> pivot;
        while others < 4 {
            // Makes room for the pivot among the other two bits.
            let row = others + (others & !(pivot_bit - 1));
            low |= ((table >> row & 1) as u8) << others;
            high |= ((table >> (row | pivot_bit) & 1) as u8) << others;
            others += 1;
        }
        Self { pivot, low, high }
    }

    /// Whether one gate joins the pivot to the rest.
    const fn is_simple(&self) -> bool {
        let Self { low, high, .. } = *self;
        low == high || low ^ high == ALWAYS || low == 0 || high == 0 || high == ALWAYS
    }

    const fn cheapest(table: TruthTable) -> Self {
        let mut pivot = 0;
        while pivot < 3 {
            if Self::on(table, pivot).is_simple() {
                return Self::on(table, pivot);
            }
            pivot += 1;
        }
        Self::on(table, 0)
    }
}

/// 256 bits in whatever `fearless_simd` has for a CPU: one register, two, or plain integers.
#[derive(Clone, Copy)]
pub(crate) struct Portable<S>(pub S);

impl<S: Simd> Vectors for Portable<S> {
    type Vector = u64x4<S>;

    const WORDS: usize = 4;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn splat(self, word: u64) -> u64x4<S> {
        u64x4::splat(self.0, word)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn load(self, words: &[u64]) -> u64x4<S> {
        u64x4::load_array(self.0, *words.first_chunk().expect("there is a whole vector"))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn store(self, vector: u64x4<S>, words: &mut [u64]) {
        *words.first_chunk_mut().expect("there is a whole vector") = vector.into();
    }
}

impl<S: Simd> SimdBackend for Portable<S> {
    type Simd = S;
    type Narrow = Self;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn simd(self) -> S {
        self.0
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn narrow(self) -> Self {
        self
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn beside(self, west: u64x4<S>, rows: u64x4<S>, east: u64x4<S>) -> [u64x4<S>; 2] {
        [(rows + rows) | (west >> 63), (rows >> 1) | (east << 63)]
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn beside_alone(self, rows: u64x4<S>) -> [u64x4<S>; 2] {
        [rows + rows, rows >> 1]
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn rows_before(self, upper: u64x4<S>, last: u64x4<S>) -> u64x4<S> {
        upper.slide::<3>(last)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn rows_after(self, first: u64x4<S>, lower: u64x4<S>) -> u64x4<S> {
        first.slide::<1>(lower)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn pack(self, bytes: &[u8; 64]) -> u64 {
        let low = u8x32::from_slice(self.0, &bytes[..32]).simd_eq(0).to_bitmask();
        let high = u8x32::from_slice(self.0, &bytes[32..]).simd_eq(0).to_bitmask();
        !(low | high << 32)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn unpack(self, bits: u64) -> [u8; 64] {
        let mut bytes = [0; 64];
        for at in [0, 32] {
            let set = mask8x32::from_bitmask(self.0, bits >> at & u64::from(u32::MAX));
            set.select(u8x32::splat(self.0, 1), u8x32::splat(self.0, 0)).store_slice(&mut bytes[at..at + 32]);
        }
        bytes
    }
}
