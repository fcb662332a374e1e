//! One generation of a 64x64 block or of a cube's 16x16 cells, written once over a portable vector type.
//!
//! Everything here is inlined into a function compiled for one instruction set.

use fearless_simd::prelude::*;
use fearless_simd::u64x4;

use super::synthesis::{CENTRE, COUNT, Operation, Program};
use crate::cells::Block;

/// One bit plane in `N` vectors: 16 for a block, or one for a cube.
pub(super) type Plane<const N: usize> = [[u64; 4]; N];

/// A vector of rows, each with its west and east neighbours moved into its place.
#[derive(Clone, Copy)]
pub(super) struct Rows<S: Simd> {
    pub west: u64x4<S>,
    pub centre: u64x4<S>,
    pub east: u64x4<S>,
}

impl<S: Simd> Rows<S> {
    /// The two bits of west + east, then of all three.
    #[inline(always)]
    fn sums(self) -> Sums<S> {
        let (ones, twos) = (self.west ^ self.east, self.west & self.east);
        Sums { centre: self.centre, sides: [ones, twos], all: [ones ^ self.centre, twos | (ones & self.centre)] }
    }
}

#[derive(Clone, Copy)]
struct Sums<S: Simd> {
    centre: u64x4<S>,
    sides: [u64x4<S>; 2],
    all: [u64x4<S>; 2],
}

#[inline(always)]
pub(super) fn load<S: Simd, const N: usize>(simd: S, plane: &Plane<N>, i: usize) -> u64x4<S> {
    u64x4::load_array_ref(simd, &plane[i])
}

/// The live cells of a plane and what lies around them.
pub(super) trait Source<S: Simd, const N: usize>: Copy {
    /// Vector `i` of the plane.
    fn rows(self, simd: S, i: usize) -> Rows<S>;
    /// The rows above vector 0.
    fn above(self, simd: S) -> Rows<S>;
    /// The rows below the last vector.
    fn below(self, simd: S) -> Rows<S>;
}

/// A block with nothing known around it: each generation spoils one more cell at every edge.
#[derive(Clone, Copy)]
pub(super) struct Alone<'a>(pub &'a Plane<16>);

#[inline(always)]
fn shifted<S: Simd>(centre: u64x4<S>) -> Rows<S> {
    Rows { west: centre + centre, centre, east: centre >> 1 }
}

impl<S: Simd> Source<S, 16> for Alone<'_> {
    #[inline(always)]
    fn rows(self, simd: S, i: usize) -> Rows<S> {
        shifted(load(simd, self.0, i))
    }

    #[inline(always)]
    fn above(self, simd: S) -> Rows<S> {
        shifted(load(simd, self.0, 15).rotate_elements_right::<1>())
    }

    #[inline(always)]
    fn below(self, simd: S) -> Rows<S> {
        shifted(load(simd, self.0, 0).rotate_elements_left::<1>())
    }
}

/// A block amid its eight neighbours, from NW to SE.
#[derive(Clone, Copy)]
pub(super) struct Surrounded<'a>(pub &'a [&'a Block; 9]);

#[inline(always)]
fn carried<S: Simd>(west: u64x4<S>, centre: u64x4<S>, east: u64x4<S>) -> Rows<S> {
    Rows { west: (centre + centre) | (west >> 63), centre, east: (centre >> 1) | (east << 63) }
}

/// The last row of `upper` and then rows 15, 31 and 47 of `block`.
#[inline(always)]
fn before<S: Simd>(simd: S, upper: &Block, block: &Block) -> u64x4<S> {
    load(simd, &upper.0, 15).slide::<3>(load(simd, &block.0, 15))
}

/// Rows 16, 32 and 48 of `block` and then the first row of `lower`.
#[inline(always)]
fn after<S: Simd>(simd: S, block: &Block, lower: &Block) -> u64x4<S> {
    load(simd, &block.0, 0).slide::<1>(load(simd, &lower.0, 0))
}

impl<S: Simd> Source<S, 16> for Surrounded<'_> {
    #[inline(always)]
    fn rows(self, simd: S, i: usize) -> Rows<S> {
        carried(load(simd, &self.0[3].0, i), load(simd, &self.0[4].0, i), load(simd, &self.0[5].0, i))
    }

    #[inline(always)]
    fn above(self, simd: S) -> Rows<S> {
        let [nw, n, ne, w, c, e, ..] = *self.0;
        carried(before(simd, nw, w), before(simd, n, c), before(simd, ne, e))
    }

    #[inline(always)]
    fn below(self, simd: S) -> Rows<S> {
        let [.., w, c, e, sw, s, se] = *self.0;
        carried(after(simd, w, sw), after(simd, c, s), after(simd, e, se))
    }
}

/// Receives the next generation of the live plane, and notes which cells it overwrote with change.
pub(super) struct Sink<'a, S: Simd, const N: usize> {
    plane: &'a mut Plane<N>,
    /// The changed cells of vector 0, of the last vector, and of all vectors together.
    pub changed: [u64x4<S>; 3],
}

impl<'a, S: Simd, const N: usize> Sink<'a, S, N> {
    #[inline(always)]
    pub fn new(simd: S, plane: &'a mut Plane<N>) -> Self {
        Self { plane, changed: [u64x4::splat(simd, 0); 3] }
    }

    #[inline(always)]
    fn put(&mut self, simd: S, i: usize, cells: u64x4<S>) {
        let changed = cells ^ load(simd, self.plane, i);
        cells.store_array(&mut self.plane[i]);
        self.changed[2] |= changed;
        if i == 0 {
            self.changed[0] = changed;
        } else if i == N - 1 {
            self.changed[1] = changed;
        }
    }
}

/// Runs the body for each of the `N` vectors, unrolled. With debug assertions it loops, as the unrolled checks take minutes to compile.
macro_rules! unrolled {
    (|$i:ident| $body:block) => {
        #[cfg(debug_assertions)]
        for $i in 0..N $body
        #[cfg(not(debug_assertions))]
        unrolled!(@ $i, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    };
    (@ $i:ident, $body:block, $($n:literal)*) => {{$(
        let $i: usize = $n;
        if $i < N $body
    )*}};
}

/// Runs the body for each vector, with the row sums above it, of it and below it.
macro_rules! for_each_vector {
    ($simd:ident, $source:ident, |$i:ident, $above:ident, $middle:ident, $below:ident| $body:block) => {
        let mut $middle = $source.above($simd).sums();
        let mut $below = $source.rows($simd, 0).sums();
        unrolled!(|$i| {
            let $above = $middle;
            $middle = $below;
            $below = if $i == N - 1 { $source.below($simd) } else { $source.rows($simd, $i + 1) }.sums();
            $body
        });
    };
}

/// The sum of three bits: its ones and its twos.
#[inline(always)]
fn add<S: Simd>(a: u64x4<S>, b: u64x4<S>, c: u64x4<S>) -> (u64x4<S>, u64x4<S>) {
    let partial = a ^ b;
    (partial ^ c, (a & b) | (partial & c))
}

/// B3/S23.
#[inline(always)]
pub(super) fn life<S: Simd, const N: usize>(simd: S, source: impl Source<S, N>, sink: &mut Sink<'_, S, N>) {
    for_each_vector!(simd, source, |i, above, middle, below| {
        let (ones, carry) = add(above.all[0], below.all[0], middle.sides[0]);
        let (a, b, c) = (above.all[1], below.all[1], middle.sides[1]);
        // Two or three neighbours: exactly one of the four bits of weight two is set.
        let two_or_three = ((a ^ b) ^ (c ^ carry)) & ((a | b) ^ (c | carry));
        sink.put(simd, i, two_or_three & (ones | middle.centre));
    });
}

/// Any rule: fills the input registers and runs the gates. The result is left in a register.
#[inline(always)]
pub(super) fn program<S: Simd, const N: usize>(
    simd: S,
    program: &Program,
    source: impl Source<S, N>,
    registers: &mut [Plane<N>],
) {
    let (cells, rest) = registers.split_first_chunk_mut::<COUNT>().expect("registers hold the inputs");
    let count: &mut [Plane<N>; 4] = rest.first_chunk_mut().expect("registers hold the inputs");
    for_each_vector!(simd, source, |i, above, middle, below| {
        let (ones, carry) = add(above.all[0], below.all[0], middle.sides[0]);
        let (twos, fours) = add(above.all[1], below.all[1], middle.sides[1]);
        let overflow = twos & carry;
        middle.centre.store_array(&mut cells[CENTRE][i]);
        ones.store_array(&mut count[0][i]);
        (twos ^ carry).store_array(&mut count[1][i]);
        (fours ^ overflow).store_array(&mut count[2][i]);
        (fours & overflow).store_array(&mut count[3][i]);
    });
    if program.reads_neighbours {
        let (mut above, mut middle) = (source.above(simd), source.rows(simd, 0));
        #[expect(clippy::needless_range_loop, reason = "it counts the vectors of each register, not the registers")]
        for i in 0..N {
            let below = if i == N - 1 { source.below(simd) } else { source.rows(simd, i + 1) };
            for (first, rows) in [(0, above), (3, middle), (6, below)] {
                rows.west.store_array(&mut cells[first][i]);
                rows.centre.store_array(&mut cells[first + 1][i]);
                rows.east.store_array(&mut cells[first + 2][i]);
            }
            above = middle;
            middle = below;
        }
    }
    for gate in &program.gates {
        let [a, b, c] = gate.inputs;
        assert!(a.max(b).max(c).max(gate.output) < registers.len());
        macro_rules! apply {
            (|$a:ident, $b:ident, $c:pat_param| $value:expr) => {
                for i in 0..N {
                    let ($a, $b, $c) =
                        (load(simd, &registers[a], i), load(simd, &registers[b], i), load(simd, &registers[c], i));
                    $value.store_array(&mut registers[gate.output][i]);
                }
            };
        }
        match gate.operation {
            Operation::And => apply!(|a, b, _| a & b),
            Operation::AndNot => apply!(|a, b, _| a & !b),
            Operation::Or => apply!(|a, b, _| a | b),
            Operation::Xor => apply!(|a, b, _| a ^ b),
            Operation::Select => apply!(|a, b, c| ((a ^ b) & c) ^ b),
            Operation::SelectNot => apply!(|a, b, c| (a & c) | !(b | c)),
        }
    }
}

/// Turns a program's result into the next generation. Under Generations, only dead cells are
/// born, cells that fail to survive start to age, and those at `last_age` die.
#[inline(always)]
pub(super) fn settle<S: Simd, const N: usize>(
    simd: S,
    (result, inverted): (&Plane<N>, bool),
    cells: &[Plane<N>],
    last_age: u16,
    sink: &mut Sink<'_, S, N>,
    next_ages: &mut [Plane<N>],
) {
    // A count that the compiler knows keeps the planes in registers.
    match next_ages.len() {
        0 => {
            for i in 0..N {
                sink.put(simd, i, load(simd, result, i) ^ splat(inverted));
            }
        }
        1 => age(simd, (result, inverted), &cells[..2], last_age, sink, &mut next_ages[..1]),
        2 => age(simd, (result, inverted), &cells[..3], last_age, sink, &mut next_ages[..2]),
        _ => age(simd, (result, inverted), cells, last_age, sink, next_ages),
    }
}

#[inline(always)]
fn splat(bit: bool) -> u64 {
    if bit { u64::MAX } else { 0 }
}

#[inline(always)]
fn age<S: Simd, const N: usize>(
    simd: S,
    (result, inverted): (&Plane<N>, bool),
    cells: &[Plane<N>],
    last_age: u16,
    sink: &mut Sink<'_, S, N>,
    next_ages: &mut [Plane<N>],
) {
    let ages = &cells[1..=next_ages.len()];
    for i in 0..N {
        let lives = load(simd, result, i) ^ splat(inverted);
        let (mut dying, mut not_last) = (u64x4::splat(simd, 0), u64x4::splat(simd, 0));
        for (bit, age) in ages.iter().enumerate() {
            dying |= load(simd, age, i);
            not_last |= load(simd, age, i) ^ splat(last_age >> bit & 1 == 1);
        }
        sink.put(simd, i, lives & !dying);
        let mut carry = dying | (load(simd, &cells[0], i) & !lives);
        for (age, next) in ages.iter().zip(next_ages.iter_mut()) {
            let bits = (load(simd, age, i) ^ carry) & not_last;
            carry &= load(simd, age, i);
            sink.changed[2] |= bits ^ load(simd, next, i);
            bits.store_array(&mut next[i]);
        }
    }
}
