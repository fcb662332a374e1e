//! A rule's circuit as a chain of three-input gates, and how that is run.
//!
//! The chain keeps one value for many rows in the CPU's registers, and each link combines it with two
//! operands by any function. So a link does the work of several gates, and few results are stored.

use super::vectors::{TruthTable, Vectors};

/// A register holds a block, with a vector before it and one after it.
pub(super) const REGISTER_WORDS: usize = 80;
/// The first registers hold the cells to the west, the cells themselves and those to the east.
pub(super) const COLUMNS: usize = 3;
/// Then come the bits of the count of neighbours, from the lowest up.
pub(super) const COUNT_BITS: usize = 4;
/// Then one that is never written.
pub(super) const ZERO_REGISTER: usize = COLUMNS + COUNT_BITS;

#[derive(Clone, Copy, Debug)]
pub(super) struct Operand {
    first_word: u32,
    /// In a column, 0 is the row above a cell, 1 its own and 2 the row below.
    row: u32,
}

impl Operand {
    pub fn new(register: usize, row: usize) -> Self {
        Self { first_word: (register * REGISTER_WORDS) as u32, row: row as u32 }
    }

    /// Where its vector `i` starts in the registers, if the rows of a column are so many vectors apart.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn start<V: Vectors>(self, i: usize, row_distance: usize) -> usize {
        self.first_word as usize + (self.row as usize * row_distance + i) * V::WORDS
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    /// What replaces the chain's value first, unless the link carries on from the one before.
    pub start: Option<Operand>,
    /// A function of the chain's value and the operands, in [normal form](is_normal).
    pub table: u8,
    pub operands: [Operand; 2],
    /// Where the result goes, if more than the next link needs it.
    pub output: Option<Operand>,
}

#[derive(Debug)]
pub(super) struct Program {
    pub links: Vec<Link>,
    pub registers: usize,
    pub is_inverted: bool,
    /// Whether the count's highest bit is read, which only tells 8 neighbours from none.
    pub reads_eights: bool,
    /// Whether anything but the count and the cell itself is read.
    pub reads_neighbours: bool,
}

/// The same function with its last two inputs exchanged.
pub(super) const fn swapped(table: u8) -> u8 {
    table & 0b1001_1001 | (table & 0b0010_0010) << 1 | (table & 0b0100_0100) >> 1
}

/// Any function has this form once its result is inverted, its operands are exchanged, or both. That
/// leaves 80 of the 256 to compile.
pub(super) const fn is_normal(table: u8) -> bool {
    table & 1 == 0 && table <= swapped(table)
}

#[cfg_attr(not(unoptimised), inline(always))]
fn apply<V: Vectors, const TABLE: TruthTable>(vectors: V, values: &mut [V::Vector], [first, second]: [&[u64]; 2]) {
    for (i, value) in values.iter_mut().enumerate() {
        let at = i * V::WORDS;
        *value = vectors.logic::<TABLE>(*value, vectors.load(&first[at..]), vectors.load(&second[at..]));
    }
}

impl Program {
    /// Roughly the loads and stores for each vector of cells.
    pub fn cost(&self) -> usize {
        const STORING_NEIGHBOURS: usize = 5;

        let cost = |link: &Link| 2 + usize::from(link.start.is_some()) + 2 * usize::from(link.output.is_some());
        let links: usize = self.links.iter().map(cost).sum();
        links + usize::from(self.reads_eights) + if self.reads_neighbours { STORING_NEIGHBOURS } else { 0 }
    }

    /// The chain's last value for `COUNT` vectors, from vector `first` on. In a column, the cells below those of
    /// a vector are `row_distance` vectors later.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn run<V: Vectors, const COUNT: usize>(
        &self,
        vectors: V,
        (first, row_distance): (usize, usize),
        registers: &mut [u64],
    ) -> [V::Vector; COUNT] {
        let words = |operand: Operand| {
            let start = operand.start::<V>(first, row_distance);
            start..start + COUNT * V::WORDS
        };
        let mut values = [vectors.splat(0); COUNT];
        for link in &self.links {
            if let Some(start) = link.start {
                for (value, words) in values.iter_mut().zip(registers[words(start)].chunks_exact(V::WORDS)) {
                    *value = vectors.load(words);
                }
            }
            let operands = [&registers[words(link.operands[0])], &registers[words(link.operands[1])]];
            seq_macro::seq!(TABLE in 0..=255 {
                match link.table {
                    #(TABLE => if const { is_normal(TABLE) } {
                        apply::<V, TABLE>(vectors, &mut values, operands);
                    })*
                }
            });
            if let Some(output) = link.output {
                for (&value, words) in values.iter().zip(registers[words(output)].chunks_exact_mut(V::WORDS)) {
                    vectors.store(value, words);
                }
            }
        }
        values
    }
}
