//! A rule's kernel, and the ways of stepping 64x64 blocks with it.

use std::sync::Arc;

use super::cellwise::{ByteScratch, Cellwise, Method};
use super::circuit::{self, Outcome, Sink};
use super::count::Counter;
use super::instructions::{InstructionSet, with_backend};
use super::program::{Program, REGISTER_WORDS};
use super::sources::{Alone, Plane, Source, Surrounded};
use super::synthesis::compile;
use super::vectors::{SimdBackend, Vectors};
use super::walk::Walker;
use crate::cells::{Block, MAX_PLANES, Parity, occupied_in, planes_for};
use crate::limits::Work;
use crate::rule::table::Table;
use crate::rule::{Behaviour, Rule};

/// The work of one generation of a block under B3/S23.
const LIFE_WORK: Work = 52;
/// Under any other rule: counting the neighbours, each load or store of its program, and settling each plane.
const COUNTING_WORK: Work = 70;
const ACCESS_WORK: Work = 3;
const PLANE_WORK: Work = 25;
/// Under History, taking the live cells and the walls out of nine tiles, and marking one.
const MARKING_WORK: Work = 500;
/// A program runs on this many vectors of a block at once, which leaves half of AVX2's registers free.
const VECTORS_AT_ONCE: usize = 8;

#[derive(Clone, Debug)]
pub(crate) struct Kernel {
    pub instructions: InstructionSet,
    /// For even and odd generations. B3/S23 has a circuit of its own instead.
    programs: Option<[Arc<Program>; 2]>,
    /// What steps a rule that has no circuit.
    pub cellwise: Option<Cellwise>,
    pub(super) history: Option<Box<HistoryCircuits>>,
    pub(super) states: u16,
}

#[derive(Clone, Debug)]
pub(super) struct HistoryCircuits {
    pub base: Kernel,
    /// Gives the cells that are beside a live one.
    pub beside: Kernel,
    pub neighbours: usize,
}

/// A kernel's working memory, one for each thread.
#[derive(Clone, Default)]
pub(crate) struct Scratch {
    registers: Vec<Block>,
    /// Two generations of a square.
    planes: Vec<Block>,
    pub bytes: ByteScratch,
}

impl Scratch {
    /// The planes of the square that [`Kernel::advance_square`] will start from.
    #[inline(always)]
    pub fn square(&mut self) -> &mut [Block] {
        let planes = self.planes.len() / 2;
        &mut self.planes[..planes]
    }

    /// Two sets of planes of one vector each, and the registers.
    #[inline(always)]
    pub(super) fn as_vectors(&mut self, planes: usize) -> ([&mut [Plane<4>]; 2], &mut [u64]) {
        let (first, rest) = bytemuck::cast_slice_mut(&mut self.planes).split_at_mut(planes);
        ([first, &mut rest[..planes]], bytemuck::cast_slice_mut(&mut self.registers))
    }
}

/// A set of the nine blocks from NW to SE, as bits 0 to 8.
pub(crate) type Reach = u16;

#[inline(always)]
fn planes(blocks: &[Block]) -> &[Plane<64>] {
    bytemuck::cast_slice(blocks)
}

#[inline(always)]
fn planes_mut(blocks: &mut [Block]) -> &mut [Plane<64>] {
    bytemuck::cast_slice_mut(blocks)
}

impl Kernel {
    /// Steps the cells that a universe stores: under B0, those that differ from the background.
    pub fn new(rule: &Rule) -> Self {
        Self::against(rule, Parity::BOTH.map(|parity| rule.background(parity)))
    }

    /// Steps true cell states, as an array holds them.
    pub fn for_true_states(rule: &Rule) -> Self {
        Self::against(rule, [0; 2])
    }

    /// Steps the cells that differ from these states, at even and at odd generations.
    fn against(rule: &Rule, backgrounds: [u8; 2]) -> Self {
        let states = rule.states();
        let method = match &rule.behaviour {
            &Behaviour::Bits(table) if backgrounds == [0; 2] => return Self::from_tables([table; 2], states),
            Behaviour::Bits(table) => {
                return Self::from_tables([table.stored(Parity::Even), table.stored(Parity::Odd)], states);
            }
            &Behaviour::History { base, neighbours } => return Self::of_history(base, neighbours, states),
            Behaviour::Diagram(diagram) => Method::Walk(Walker::new(diagram, states)),
            Behaviour::Range(range) => Method::Count(Arc::new(Counter::new(range, states, backgrounds))),
        };
        let instructions = InstructionSet::best();
        Self { instructions, programs: None, cellwise: Some(Cellwise { method, instructions }), history: None, states }
    }

    fn of_history(base: Table, neighbours: usize, states: u16) -> Self {
        let tables = [base, Table::from_fn(|cells| cells & neighbours != 0)];
        let [base, beside] = tables.map(|table| Self::from_tables([table; 2], 2));
        let history = Some(Box::new(HistoryCircuits { base, beside, neighbours }));
        Self { instructions: InstructionSet::best(), programs: None, cellwise: None, history, states }
    }

    pub(super) fn from_tables(tables: [Table; 2], states: u16) -> Self {
        let is_life = states == 2 && tables == [Table::life(); 2];
        let programs = (!is_life).then(|| tables.map(compile));
        Self { instructions: InstructionSet::best(), programs, cellwise: None, history: None, states }
    }

    /// What steps the rule, if it is Larger than Life. That takes patches and squares, but no tiles.
    pub fn wide(&self) -> Option<&Cellwise> {
        self.cellwise.as_ref().filter(|cellwise| matches!(cellwise.method, Method::Count(_)))
    }

    /// Whether a cell sees only which of its eight neighbours are in state 1. Other rules step whole tiles.
    pub fn takes_blocks(&self) -> bool {
        self.cellwise.is_none() && self.history.is_none()
    }

    /// How many planes, from plane 0 up, a cell's neighbours can see.
    pub fn visible_planes(&self) -> usize {
        if self.takes_blocks() { 1 } else { self.planes() }
    }

    pub fn planes(&self) -> usize {
        planes_for(self.states)
    }

    /// The work of one generation of one block.
    #[inline]
    pub fn block_work(&self) -> Work {
        if let Some(cellwise) = &self.cellwise {
            return cellwise.work(64, 64, self.planes());
        }
        if let Some(history) = &self.history {
            return MARKING_WORK + history.base.block_work();
        }
        let Some(program) = self.program(Parity::Even) else { return LIFE_WORK };
        COUNTING_WORK + ACCESS_WORK * program.cost() as Work + PLANE_WORK * self.planes() as Work
    }

    pub fn scratch(&self) -> Scratch {
        let circuits = self.history.iter().flat_map(|history| [&history.base, &history.beside]).chain([self]);
        let programs = circuits.flat_map(|kernel| kernel.programs.iter().flatten());
        let registers = programs.map(|program| program.registers).max().unwrap_or(0);
        let blocks = (registers * REGISTER_WORDS).div_ceil(64);
        let planes = vec![Block::EMPTY; 2 * self.planes()];
        Scratch { registers: vec![Block::EMPTY; blocks], planes, bytes: ByteScratch::default() }
    }

    /// The program for an even or odd generation, unless the rule is B3/S23.
    #[inline(always)]
    pub(super) fn program(&self, parity: Parity) -> Option<&Program> {
        self.programs.as_ref().map(|programs| &*programs[parity.index()])
    }

    /// Runs a program whose inputs are filled, `COUNT` vectors at once, and writes the generation after
    /// `cells` to `next`. Returns the [changes](Sink::changed).
    #[inline(always)]
    pub(super) fn run_program<V: Vectors, const WORDS: usize, const COUNT: usize>(
        &self,
        vectors: V,
        program: &Program,
        cells: &[Plane<WORDS>],
        next: &mut [Plane<WORDS>],
        registers: &mut [u64],
    ) -> [V::Vector; 3] {
        let (live, ages) = next.split_first_mut().expect("there is a live plane");
        let mut sink = Sink::new(vectors, live);
        for part in 0..WORDS / V::WORDS / COUNT {
            let outcome = Outcome {
                lives: program.run::<V, COUNT>(vectors, (part * COUNT, 1), registers),
                first: part * COUNT,
                inversion: if program.is_inverted { u64::MAX } else { 0 },
                cells,
                last_age: self.states - 2,
            };
            circuit::settle(vectors, outcome, &mut sink, ages);
        }
        sink.changed
    }

    /// Writes the generation after `cells` to `next`. Returns the [changes](Sink::changed).
    #[inline(always)]
    fn generation<M: SimdBackend>(
        &self,
        backend: M,
        program: Option<&Program>,
        source: impl Source<M, 64>,
        cells: &[Block],
        next: &mut [Block],
        registers: &mut [Block],
    ) -> [M::Vector; 3] {
        if let Some(program) = program {
            let registers = bytemuck::cast_slice_mut(registers);
            circuit::inputs(backend, source, program, registers);
            return self.run_program::<_, 64, VECTORS_AT_ONCE>(
                backend,
                program,
                planes(cells),
                planes_mut(next),
                registers,
            );
        }
        let mut sink = Sink::new(backend, &mut next[0].0);
        circuit::life(backend, source, &mut sink);
        sink.changed
    }

    /// Advances the [square](Scratch::square) in the scratch, and returns its planes. Only the cells
    /// that nothing outside the square can reach in that time are right.
    pub fn advance_square<'s>(&self, generations: u32, parity: Parity, scratch: &'s mut Scratch) -> &'s [Block] {
        if let Some(history) = &self.history {
            for _ in 0..generations {
                let cells: [Block; 4] = *scratch.planes.first_chunk().expect("History has four planes");
                // What lies around the square does not matter.
                let next = with_backend!(self.instructions, _backend => history.step([&cells; 9], scratch));
                scratch.square().copy_from_slice(&next);
            }
            return scratch.square();
        }
        let (mut cells, mut next) = scratch.planes.split_at_mut(self.planes());
        if let Some(cellwise) = &self.cellwise {
            cellwise.advance_square(cells, generations, parity, &mut scratch.bytes);
            return cells;
        }
        let registers = &mut scratch.registers;
        with_backend!(self.instructions, backend => {
            for generation in 0..generations {
                let program = self.program(parity.after(generation.into()));
                self.generation(backend, program, Alone(&cells[0]), cells, next, registers);
                std::mem::swap(&mut cells, &mut next);
            }
        });
        cells
    }

    /// Steps the middle one of nine tiles, each of which starts with its planes, under any rule of radius 1.
    /// Returns the tiles that the change to `next` can affect.
    #[inline(never)]
    pub fn step_tile(&self, around: [&[Block]; 9], parity: Parity, next: &mut [Block], scratch: &mut Scratch) -> Reach {
        with_backend!(self.instructions, _backend => match (&self.history, &self.cellwise) {
            (Some(history), _) => replace(next, &history.step(around, scratch)),
            (_, Some(cellwise)) => {
                let stepped = &mut [Block::EMPTY; MAX_PLANES][..next.len()];
                cellwise.step_tile(around, stepped, &mut scratch.bytes);
                replace(next, stepped)
            }
            (None, None) => self.step_block(&around.map(|planes| &planes[0]), around[4], parity, next, scratch),
        })
    }

    /// Steps the block in the middle of `around`, whose planes are `cells`, into `next`.
    /// Returns the blocks that the change to `next` can affect.
    #[inline(never)]
    pub fn step_block(
        &self,
        around: &[&Block; 9],
        cells: &[Block],
        parity: Parity,
        next: &mut [Block],
        scratch: &mut Scratch,
    ) -> Reach {
        let registers = &mut scratch.registers;
        with_backend!(self.instructions, backend => {
            reach_of_changes(backend, self.generation(backend, self.program(parity), Surrounded(around), cells, next, registers))
        })
    }

    /// The same for a loop that is compiled for the kernel's instructions, and into which B3/S23 is inlined.
    #[inline(always)]
    pub fn step_block_on(
        &self,
        backend: impl SimdBackend,
        around: [&Block; 9],
        cells: &[Block],
        parity: Parity,
        next: &mut [Block],
        scratch: &mut Scratch,
    ) -> Reach {
        if self.programs.is_some() {
            return self.step_block(&{ around }, cells, parity, next, scratch);
        }
        reach_of_changes(backend, self.generation(backend, None, Surrounded(&around), cells, next, &mut []))
    }

    /// The number of cells that are not dead.
    pub fn population(&self, planes: &[Block]) -> u32 {
        with_backend!(self.instructions, _backend => {
            let mut total = 0;
            for cells in occupied_in(planes).0 {
                total += cells.count_ones();
            }
            total
        })
    }
}

/// Overwrites a tile's planes, and returns the tiles that the change can affect.
#[inline(always)]
fn replace(planes: &mut [Block], new: &[Block]) -> Reach {
    let mut changed = Block::EMPTY;
    for (old, new) in planes.iter_mut().zip(new) {
        for ((changed, old), new) in changed.0.iter_mut().zip(&mut old.0).zip(new.0) {
            *changed |= std::mem::replace(old, new) ^ new;
        }
    }
    reach_of_block(&changed)
}

#[inline(always)]
fn reach_of_changes<V: Vectors>(vectors: V, changed: [V::Vector; 3]) -> Reach {
    let [mut first, mut last, mut all] = [[0; 8]; 3];
    vectors.store(changed[0], &mut first);
    vectors.store(changed[1], &mut last);
    vectors.store(changed[2], &mut all);
    reach(first[0], all.into_iter().fold(0, |any, rows| any | rows), last[V::WORDS - 1])
}

/// The blocks next to the cells that are set in one.
#[inline(always)]
pub(crate) fn reach_of_block(cells: &Block) -> Reach {
    reach(cells.row(0), cells.columns(), cells.row(63))
}

/// The blocks next to some cells, given their top row, all their rows together and their bottom row.
#[inline(always)]
pub(crate) fn reach(top: u64, all: u64, bottom: u64) -> Reach {
    let sides = |row: u64| (row & 1) as Reach | Reach::from(row != 0) << 1 | ((row >> 63) as Reach) << 2;
    sides(top) | sides(all) << 3 | sides(bottom) << 6
}
