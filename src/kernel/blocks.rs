//! A rule as circuits, and the ways of stepping 64x64 blocks with them.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::circuit::{self, Alone, Plane, Sink, Source, Surrounded};
use super::synthesis::Program;
use crate::cells::{Block, planes_for};
use crate::limits::Work;
use crate::rule::Rule;
use crate::rule::table::Table;

/// The work of one generation of a block under B3/S23.
const LIFE_WORK: Work = 105;
/// Under any other rule: counting the neighbours, each gate, and settling each plane.
const COUNTING_WORK: Work = 130;
const GATE_WORK: Work = 14;
const PLANE_WORK: Work = 45;

#[derive(Clone, Debug)]
enum Circuit {
    Life,
    Program(Program),
}

#[derive(Clone, Debug)]
pub(crate) struct Kernel {
    pub(super) level: Level,
    /// For even and odd generations.
    circuits: [Circuit; 2],
    states: u16,
}

/// A kernel's working memory, one for each thread.
#[derive(Clone, Default)]
pub(crate) struct Scratch {
    registers: Vec<Block>,
    /// Two generations of a square.
    planes: Vec<Block>,
}

impl Scratch {
    /// The planes of the square that [`Kernel::advance_square`] will start from.
    #[inline(always)]
    pub fn square(&mut self) -> &mut [Block] {
        let planes = self.planes.len() / 2;
        &mut self.planes[..planes]
    }

    /// Two sets of planes of one vector each, and registers of one vector.
    #[inline(always)]
    pub(super) fn as_vectors(&mut self, planes: usize) -> ([&mut [Plane<1>]; 2], &mut [Plane<1>]) {
        let (first, rest) = bytemuck::cast_slice_mut(&mut self.planes).split_at_mut(planes);
        ([first, &mut rest[..planes]], bytemuck::cast_slice_mut(&mut self.registers))
    }
}

/// A set of the nine blocks from NW to SE, as bits 0 to 8.
pub(crate) type Reach = u16;

#[inline(always)]
fn planes(blocks: &[Block]) -> &[Plane<16>] {
    bytemuck::cast_slice(blocks)
}

#[inline(always)]
fn planes_mut(blocks: &mut [Block]) -> &mut [Plane<16>] {
    bytemuck::cast_slice_mut(blocks)
}

impl Kernel {
    /// Steps the cells that a universe stores: under B0, those that differ from the background.
    pub fn new(rule: &Rule) -> Self {
        Self::from_tables([rule.stored_table(false), rule.stored_table(true)], rule.states())
    }

    /// Steps true cell states, as an array holds them.
    pub fn for_true_states(rule: &Rule) -> Self {
        Self::from_tables([rule.table; 2], rule.states())
    }

    pub(super) fn from_tables([even, odd]: [Table; 2], states: u16) -> Self {
        let circuit = |table: Table| {
            if states == 2 && table == Table::life() { Circuit::Life } else { Circuit::Program(Program::new(table)) }
        };
        let first = circuit(even);
        let second = if even == odd { first.clone() } else { circuit(odd) };
        Self { level: Level::new(), circuits: [first, second], states }
    }

    pub fn planes(&self) -> usize {
        planes_for(self.states)
    }

    /// Whether every generation is stepped by the circuit for B3/S23.
    pub(super) fn is_life(&self) -> bool {
        matches!(self.circuits, [Circuit::Life, Circuit::Life])
    }

    /// The work of one generation of one block.
    pub fn block_work(&self) -> Work {
        match &self.circuits[0] {
            Circuit::Life => LIFE_WORK,
            Circuit::Program(program) => {
                COUNTING_WORK + GATE_WORK * program.gates.len() as Work + PLANE_WORK * self.planes() as Work
            }
        }
    }

    pub fn scratch(&self) -> Scratch {
        let registers = |circuit: &Circuit| match circuit {
            Circuit::Life => 0,
            Circuit::Program(program) => program.registers,
        };
        let registers = registers(&self.circuits[0]).max(registers(&self.circuits[1]));
        Scratch { registers: vec![Block::EMPTY; registers], planes: vec![Block::EMPTY; 2 * self.planes()] }
    }

    /// Writes the generation after `cells` to `next`, and returns the changes made to `next`.
    #[inline(always)]
    pub(super) fn generation<S: Simd, const N: usize>(
        &self,
        simd: S,
        odd: bool,
        source: impl Source<S, N>,
        cells: &[Plane<N>],
        next: &mut [Plane<N>],
        registers: &mut [Plane<N>],
    ) -> [fearless_simd::u64x4<S>; 3] {
        let (live, ages) = next.split_first_mut().expect("there is a live plane");
        let mut sink = Sink::new(simd, live);
        match &self.circuits[usize::from(odd)] {
            Circuit::Life => circuit::life(simd, source, &mut sink),
            Circuit::Program(program) => {
                circuit::program(simd, program, source, registers);
                circuit::settle(
                    simd,
                    (&registers[program.output], program.inverted),
                    cells,
                    self.states - 2,
                    &mut sink,
                    ages,
                );
            }
        }
        sink.changed
    }

    /// Advances the [square](Scratch::square) in the scratch, and returns its planes. Only the cells
    /// that nothing outside the square can reach in that time are right.
    pub fn advance_square<'s>(&self, generations: u32, odd: bool, scratch: &'s mut Scratch) -> &'s [Block] {
        dispatch!(self.level, simd => self.advance_square_with(simd, generations, odd, scratch))
    }

    #[inline(always)]
    fn advance_square_with<'s, S: Simd>(
        &self,
        simd: S,
        generations: u32,
        odd: bool,
        scratch: &'s mut Scratch,
    ) -> &'s [Block] {
        let (mut cells, mut next) = scratch.planes.split_at_mut(self.planes());
        for generation in 0..generations {
            let odd = odd ^ (generation % 2 == 1);
            let registers = planes_mut(&mut scratch.registers);
            self.generation(simd, odd, Alone(&cells[0].0), planes(cells), planes_mut(next), registers);
            std::mem::swap(&mut cells, &mut next);
        }
        cells
    }

    /// Steps the block in the middle of `around`, whose planes are `cells`, into `next`.
    /// Returns the blocks that the change to `next` can affect.
    pub fn step_block(
        &self,
        around: &[&Block; 9],
        cells: &[Block],
        odd: bool,
        next: &mut [Block],
        scratch: &mut Scratch,
    ) -> Reach {
        dispatch!(self.level, simd => {
            let registers = planes_mut(&mut scratch.registers);
            let source = Surrounded(around);
            let [first, last, all] = self.generation(simd, odd, source, planes(cells), planes_mut(next), registers);
            reach(first[0], all[0] | all[1] | all[2] | all[3], last[3])
        })
    }

    /// The number of cells that are not dead.
    pub fn population(&self, planes: &[Block]) -> u32 {
        dispatch!(self.level, simd => {
            let mut total = fearless_simd::u64x4::splat(simd, 0);
            for i in 0..16 {
                let mut occupied = circuit::load(simd, &planes[0].0, i);
                for plane in &planes[1..] {
                    occupied |= circuit::load(simd, &plane.0, i);
                }
                total += occupied.count_ones();
            }
            total.reduce_sum() as u32
        })
    }
}

/// The blocks next to some cells, given their top row, all their rows together and their bottom row.
#[inline(always)]
pub(crate) fn reach(top: u64, all: u64, bottom: u64) -> Reach {
    let sides = |row: u64| (row & 1) as Reach | Reach::from(row != 0) << 1 | ((row >> 63) as Reach) << 2;
    sides(top) | sides(all) << 3 | sides(bottom) << 6
}
