//! One generation of a 64x64 block or of a cube's 16x16 cells, written once for vectors of any width.
//!
//! Everything here is inlined into a function compiled for one instruction set.

use super::program::{COLUMNS, COUNT_BITS, Program, REGISTER_WORDS};
use super::sources::{Plane, Rows, Source, vector_of};
use super::vectors::{TruthTable, Vectors};
use crate::cells::Block;

const PARITY: TruthTable = 0b1001_0110;
const MAJORITY: TruthTable = 0b1110_1000;
/// `(a ^ b) & !c`
const EITHER_UNLESS: TruthTable = 0b0001_0100;
/// `a & (b | c)`
const WITH_ANY: TruthTable = 0b1110_0000;
/// `a ^ (b & c)`
const FLIPPED_BY_BOTH: TruthTable = 0b0111_1000;
/// `a | (b ^ c)`
const OR_DIFFERENT: TruthTable = 0b1111_0110;

/// A number from 0 to 3 for each cell.
#[derive(Clone, Copy)]
pub(super) struct Sum<Vector> {
    pub ones: Vector,
    pub twos: Vector,
}

#[cfg_attr(not(unoptimised), inline(always))]
fn add<V: Vectors>(vectors: V, a: V::Vector, b: V::Vector, c: V::Vector) -> Sum<V::Vector> {
    Sum { ones: vectors.logic::<PARITY>(a, b, c), twos: vectors.logic::<MAJORITY>(a, b, c) }
}

#[derive(Clone, Copy)]
pub(super) struct RowSums<Vector> {
    rows: Rows<Vector>,
    /// West and east.
    pub sides: Sum<Vector>,
    pub all: Sum<Vector>,
}

#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn row_sums<V: Vectors>(vectors: V, rows: Rows<V::Vector>) -> RowSums<V::Vector> {
    let Rows { west, centre, east } = rows;
    RowSums { rows, sides: Sum { ones: west ^ east, twos: west & east }, all: add(vectors, centre, west, east) }
}

/// The neighbours of each cell are the first sum and twice the second.
#[cfg_attr(not(unoptimised), inline(always))]
fn neighbours<V: Vectors>(vectors: V, [above, sides, below]: [Sum<V::Vector>; 3]) -> [Sum<V::Vector>; 2] {
    [add(vectors, sides.ones, above.ones, below.ones), add(vectors, sides.twos, above.twos, below.twos)]
}

/// The cells that are next alive under B3/S23, given the sums of the three on one side of each, of the two beside it,
/// and of the three on its other side.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn lives<V: Vectors>(vectors: V, cells: V::Vector, sums: [Sum<V::Vector>; 3]) -> V::Vector {
    let [low, high] = neighbours(vectors, sums);
    let two_or_three = vectors.logic::<EITHER_UNLESS>(low.twos, high.ones, high.twos);
    vectors.logic::<WITH_ANY>(two_or_three, low.ones, cells)
}

/// Receives the next generation of the live plane, and notes which cells it overwrote with change.
pub(super) struct Sink<'a, V: Vectors, const WORDS: usize> {
    vectors: V,
    plane: &'a mut Plane<WORDS>,
    /// The changed cells of vector 0, of the last vector, and of all vectors together.
    pub changed: [V::Vector; 3],
}

impl<'a, V: Vectors, const WORDS: usize> Sink<'a, V, WORDS> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new(vectors: V, plane: &'a mut Plane<WORDS>) -> Self {
        Self { vectors, plane, changed: [vectors.splat(0); 3] }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn put(&mut self, i: usize, cells: V::Vector) {
        let old = vector_of(self.vectors, self.plane, i);
        self.vectors.store(cells, &mut self.plane[Block::word_of_row(i)..]);
        self.changed[2] = self.vectors.logic::<OR_DIFFERENT>(self.changed[2], cells, old);
        if i == 0 {
            self.changed[0] = cells ^ old;
        } else if i == WORDS / V::WORDS - 1 {
            self.changed[1] = cells ^ old;
        }
    }
}

/// Runs the body for each of up to 16 vectors, unrolled. With debug assertions it loops, as the unrolled
/// checks take minutes to compile.
macro_rules! unrolled {
    ($count:expr, |$i:ident| $body:block) => {
        #[cfg(debug_assertions)]
        for $i in 0..$count $body
        #[cfg(not(debug_assertions))]
        unrolled!(@ $count, $i, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    };
    (@ $count:expr, $i:ident, $body:block, $($n:literal)*) => {{$(
        if const { $n < $count } {
            let $i: usize = $n;
            $body
        }
    )*}};
}

/// Runs the body for each vector, with the row sums above it, of it and below it.
macro_rules! for_each_vector {
    ($vectors:ident, $source:ident, |$i:ident, $sums:ident| $body:block) => {
        let mut middle = row_sums($vectors, $source.above($vectors));
        let mut below = row_sums($vectors, $source.rows($vectors, 0));
        unrolled!(WORDS / V::WORDS, |$i| {
            let above = middle;
            middle = below;
            let is_last = $i == WORDS / V::WORDS - 1;
            below = row_sums($vectors, if is_last { $source.below($vectors) } else { $source.rows($vectors, $i + 1) });
            let $sums = [above, middle, below];
            $body
        });
    };
}

/// B3/S23.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn life<V: Vectors, const WORDS: usize>(
    vectors: V,
    source: impl Source<V, WORDS>,
    sink: &mut Sink<'_, V, WORDS>,
) {
    for_each_vector!(vectors, source, |i, sums| {
        sink.put(i, lives(vectors, sums[1].rows.centre, [sums[0].all, sums[1].sides, sums[2].all]));
    });
}

/// The registers that a [`Program`] starts from.
struct Inputs<'a> {
    columns: &'a mut [[u64; REGISTER_WORDS]; COLUMNS],
    count: &'a mut [[u64; REGISTER_WORDS]; COUNT_BITS],
    reads_eights: bool,
}

impl<'a> Inputs<'a> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn of(program: &Program, registers: &'a mut [u64]) -> Self {
        let (columns, rest) = registers.as_chunks_mut::<REGISTER_WORDS>().0.split_at_mut(COLUMNS);
        let columns = columns.as_mut_array().expect("it was split there");
        Self {
            columns,
            count: rest.first_chunk_mut().expect("registers hold the inputs"),
            reads_eights: program.reads_eights,
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn store_count<V: Vectors>(&mut self, vectors: V, [above, middle, below]: [RowSums<V::Vector>; 3], i: usize) {
        let [low, high] = neighbours(vectors, [above.all, middle.sides, below.all]);
        let at = i * V::WORDS;
        vectors.store(low.ones, &mut self.count[0][at..]);
        vectors.store(low.twos ^ high.ones, &mut self.count[1][at..]);
        vectors.store(vectors.logic::<FLIPPED_BY_BOTH>(high.twos, low.twos, high.ones), &mut self.count[2][at..]);
        if self.reads_eights {
            vectors.store(high.twos & low.twos & high.ones, &mut self.count[3][at..]);
        }
    }
}

/// Fills vector `i` of those registers, for vectors that are no neighbours of each other. The rows of a column are then
/// `row_distance` vectors apart.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn separate_inputs<V: Vectors>(
    vectors: V,
    [above, middle, below]: [Rows<V::Vector>; 3],
    program: &Program,
    (i, row_distance): (usize, usize),
    registers: &mut [u64],
) {
    let mut inputs = Inputs::of(program, registers);
    inputs.store_count(vectors, [row_sums(vectors, above), row_sums(vectors, middle), row_sums(vectors, below)], i);
    if program.reads_neighbours {
        store_rows(vectors, above, inputs.columns, i);
        store_rows(vectors, middle, inputs.columns, i + row_distance);
        store_rows(vectors, below, inputs.columns, i + 2 * row_distance);
    } else {
        vectors.store(middle.centre, &mut inputs.columns[1][(i + row_distance) * V::WORDS..]);
    }
}

/// Fills them for a whole plane.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn inputs<V: Vectors, const WORDS: usize>(
    vectors: V,
    source: impl Source<V, WORDS>,
    program: &Program,
    registers: &mut [u64],
) {
    let (mut inputs, reads_neighbours) = (Inputs::of(program, registers), program.reads_neighbours);
    for_each_vector!(vectors, source, |i, sums| {
        inputs.store_count(vectors, sums, i);
        let columns = &mut *inputs.columns;
        if reads_neighbours {
            if i == 0 {
                store_rows(vectors, sums[0].rows, columns, 0);
                store_rows(vectors, sums[1].rows, columns, 1);
            }
            store_rows(vectors, sums[2].rows, columns, i + 2);
        } else {
            vectors.store(sums[1].rows.centre, &mut columns[1][(i + 1) * V::WORDS..]);
        }
    });
}

#[cfg_attr(not(unoptimised), inline(always))]
fn store_rows<V: Vectors>(vectors: V, rows: Rows<V::Vector>, columns: &mut [[u64; REGISTER_WORDS]; COLUMNS], i: usize) {
    vectors.store(rows.west, &mut columns[0][i * V::WORDS..]);
    vectors.store(rows.centre, &mut columns[1][i * V::WORDS..]);
    vectors.store(rows.east, &mut columns[2][i * V::WORDS..]);
}

/// What some vectors of one generation's planes are made from.
#[derive(Clone, Copy)]
pub(super) struct Outcome<'a, Vector, const WORDS: usize, const COUNT: usize> {
    /// The cells that live by the rule's table, from vector `first` on, and what they must be inverted by.
    pub lives: [Vector; COUNT],
    pub first: usize,
    pub inversion: u64,
    /// The planes before.
    pub cells: &'a [Plane<WORDS>],
    pub last_age: u16,
}

/// Turns a program's result into the next generation. Under Generations, only dead cells are
/// born, cells that fail to survive start to age, and those at the last age die.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn settle<V: Vectors, const WORDS: usize, const COUNT: usize>(
    vectors: V,
    outcome: Outcome<'_, V::Vector, WORDS, COUNT>,
    sink: &mut Sink<'_, V, WORDS>,
    next_ages: &mut [Plane<WORDS>],
) {
    // A count that the compiler knows keeps the planes in registers.
    match next_ages.len() {
        0 => age(vectors, outcome, sink, &mut []),
        1 => age(vectors, outcome, sink, &mut next_ages[..1]),
        2 => age(vectors, outcome, sink, &mut next_ages[..2]),
        _ => age(vectors, outcome, sink, next_ages),
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn age<V: Vectors, const WORDS: usize, const COUNT: usize>(
    vectors: V,
    outcome: Outcome<'_, V::Vector, WORDS, COUNT>,
    sink: &mut Sink<'_, V, WORDS>,
    next_ages: &mut [Plane<WORDS>],
) {
    let (live, ages) = outcome.cells[..=next_ages.len()].split_first().expect("there is a live plane");
    unrolled!(COUNT, |offset| {
        let i = outcome.first + offset;
        let lives = outcome.lives[offset] ^ vectors.splat(outcome.inversion);
        let mut dying = vectors.splat(0);
        let mut not_last = vectors.splat(0);
        for (bit, age) in ages.iter().enumerate() {
            let last = vectors.splat(u64::from(outcome.last_age >> bit & 1).wrapping_neg());
            dying = dying | vector_of(vectors, age, i);
            not_last = not_last | (vector_of(vectors, age, i) ^ last);
        }
        sink.put(i, lives & !dying);
        let mut carry = dying | (vector_of(vectors, live, i) & !lives);
        for (age, next) in ages.iter().zip(next_ages.iter_mut()) {
            let bits = (vector_of(vectors, age, i) ^ carry) & not_last;
            carry = carry & vector_of(vectors, age, i);
            sink.changed[2] = sink.changed[2] | (bits ^ vector_of(vectors, next, i));
            vectors.store(bits, &mut next[Block::word_of_row(i)..]);
        }
    });
}
