//! Random sequences of operations on one universe, checked after each against the naive simulator.

use std::time::Duration;

use fastrand::Rng;
use macrolife::{Algorithm, CancelToken, Error, ErrorKind, Int, Limits, Options, Pattern, Point, Rect, Universe};

use crate::naive::{Automaton, Cells, Grid, collected};

const OPERATIONS: usize = 40;
/// Above this population the naive simulator is slow, so the model crops instead of advancing.
const CROWDED: usize = 2500;
/// So small that most operations fail, and must then leave the universe as it was.
const STARVED: u64 = 20 << 10;
const CAPS: [u64; 5] = [STARVED, 400 << 10, 2 << 20, 64 << 20, 1 << 30];

#[derive(Debug)]
enum Operation {
    Set((i64, i64), u8),
    /// Puts a block at x = 2^100, or takes it away.
    ToggleFarBlock,
    Get((i64, i64)),
    Window(Rect),
    Advance(u64),
    /// Advances, and cancels at the given report of progress; 0 is before the start.
    Cancel(u64, u32),
    /// The least slice towards the last such goal, or if that has been reached, one this far ahead.
    Slice(u64),
    Crop(Rect),
    Cap(u64),
    Algorithm(Algorithm),
    Threads(usize),
}

struct Model {
    rule: Automaton,
    cells: Cells,
    generation: u64,
    goal: u64,
    far_block: bool,
    cap: u64,
    life: Universe,
}

fn far_block() -> [Point; 4] {
    [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| ((Int::from(1) << 100) + x, y).into())
}

fn within(cells: &Cells, area: &Rect) -> Cells {
    let holds = |at: i64, start: &Int, size: &Int| *start <= at && start + size > at;
    let mut inside = cells.clone();
    inside.retain(|&(x, y), _| holds(x, &area.left, &area.width) && holds(y, &area.top, &area.height));
    inside
}

impl Model {
    fn new(random: &mut Rng) -> Self {
        let mut rule = if random.bool() { Automaton::life() } else { Automaton::random(random) };
        if random.u8(..3) == 0 {
            rule.grid = Some(Grid::random(random));
        }
        let cells = if random.bool() { Cells::new() } else { rule.soup(random, 12) };
        let pattern = if cells.is_empty() && rule.name() == "B3/S23" {
            Pattern::default()
        } else {
            rule.pattern(&cells, &Options::new())
        };
        Self {
            rule,
            cells,
            generation: 0,
            goal: 0,
            far_block: false,
            cap: u64::MAX,
            life: Universe::new(pattern).unwrap(),
        }
    }

    /// Near a live cell, near the corner of a tile, or anywhere.
    fn place(&self, random: &mut Rng) -> (i64, i64) {
        let (x, y) = match random.choice(self.cells.keys()) {
            Some(&cell) if random.bool() => cell,
            _ if random.bool() => (64 * random.i64(-1..=1), 64 * random.i64(-1..=1)),
            _ => (random.i64(-3000..3000), random.i64(-3000..3000)),
        };
        (x + random.i64(-2..=2), y + random.i64(-2..=2))
    }

    fn area(&self, random: &mut Rng) -> Rect {
        let (x, y) = self.place(random);
        Rect::new(x - random.i64(0..30), y - random.i64(0..30), random.i64(0..70), random.i64(0..70))
    }

    fn choose(&self, random: &mut Rng) -> Operation {
        let is_life = self.rule.states == 2 && self.rule.table == Automaton::life().table;
        let algorithms =
            [Algorithm::Auto, Algorithm::Hashlife, Algorithm::Dense, Algorithm::Lattice, Algorithm::Stream];
        let longest = if is_life { 150 } else { 12 };
        match random.u8(..23) {
            _ if self.cells.len() > CROWDED && self.cap == STARVED => Operation::Cap(64 << 20),
            _ if self.cells.len() > CROWDED => Operation::Crop(self.area(random)),
            0..=5 => Operation::Set(self.place(random), random.u16(..self.rule.states.max(4)).min(1) as u8),
            6 => Operation::Set(self.place(random), random.u16(..self.rule.states) as u8),
            7 if is_life && self.rule.grid.is_none() && self.cap != STARVED => Operation::ToggleFarBlock,
            7 | 8 => Operation::Get(self.place(random)),
            9 => Operation::Window(self.area(random)),
            10 | 11 => Operation::Advance(random.u64(..4)),
            12 | 13 => Operation::Advance(random.u64(..longest)),
            14 => Operation::Cancel(random.u64(1..longest), random.u32(..3)),
            15 => Operation::Crop(self.area(random)),
            16 => Operation::Cap(random.choice(CAPS).unwrap()),
            17 => Operation::Threads(random.usize(1..5)),
            18..=20 => Operation::Slice(random.u64(..longest)),
            _ => Operation::Algorithm(algorithms[random.usize(..if is_life { 5 } else { 4 })]),
        }
    }

    fn configure(&mut self, change: impl FnOnce(Limits) -> Limits) {
        self.life.set_limits(change(self.life.limits().clone()));
    }

    /// Runs the naive simulator up to wherever the universe stopped.
    fn catch_up(&mut self, requested: u64, outcome: Result<(), Error>) -> Result<(), Error> {
        let reached = u64::try_from(self.life.generation()).unwrap();
        let target = self.generation + requested;
        assert!(if outcome.is_ok() { reached == target } else { (self.generation..target).contains(&reached) });
        self.cells = self.rule.advance(&self.cells, self.generation..reached);
        self.generation = reached;
        outcome
    }

    fn apply(&mut self, operation: &Operation) -> Result<(), Error> {
        match *operation {
            Operation::Set(cell, state) if state != 0 && self.rule.grid.is_some_and(|grid| !grid.holds(cell)) => {
                assert_eq!(self.life.set(cell, state).unwrap_err().kind(), ErrorKind::Invalid);
            }
            Operation::Set(cell, state) => {
                self.life.set(cell, state)?;
                self.cells.insert(cell, state);
                self.cells.retain(|_, state| *state != 0);
            }
            Operation::ToggleFarBlock => {
                self.far_block = !self.far_block;
                for cell in far_block() {
                    self.life.set(cell, self.far_block.into())?;
                }
            }
            Operation::Get(cell) => assert_eq!(self.life.get(cell), self.cells.get(&cell).copied().unwrap_or(0)),
            Operation::Window(ref area) => assert_eq!(collected(self.life.cells_in(area)), within(&self.cells, area)),
            Operation::Advance(generations) => {
                let outcome = self.life.advance(generations);
                self.catch_up(generations, outcome)?;
            }
            Operation::Cancel(generations, mut reports) => {
                let token = CancelToken::new();
                if reports == 0 {
                    token.cancel();
                }
                self.configure(|limits| limits.cancel_token(token.clone()));
                let outcome = self.life.advance_with(generations, |_| {
                    reports = reports.saturating_sub(1);
                    if reports == 0 {
                        token.cancel();
                    }
                });
                self.configure(|limits| limits.cancel_token(None));
                match self.catch_up(generations, outcome) {
                    Err(error) if error.kind() == ErrorKind::Cancelled => {}
                    outcome => outcome?,
                }
            }
            Operation::Slice(generations) => {
                if self.goal <= self.generation {
                    self.goal = self.generation + generations;
                }
                let outcome = self.life.advance_towards(self.goal, Duration::ZERO);
                let reached = u64::try_from(self.life.generation()).unwrap();
                self.catch_up(reached - self.generation, Ok(()))?;
                assert_eq!(outcome?, reached == self.goal);
            }
            Operation::Crop(ref area) => {
                self.life = Universe::new(self.life.to_pattern()?.crop(area)?)?;
                self.cells = within(&self.cells, area);
                self.far_block = false;
            }
            Operation::Cap(bytes) => {
                self.cap = bytes;
                self.configure(|limits| limits.memory(bytes));
            }
            Operation::Algorithm(algorithm) => self.configure(|limits| limits.algorithm(algorithm)),
            Operation::Threads(threads) => self.configure(|limits| limits.threads(threads)),
        }
        Ok(())
    }

    fn agrees(&self) -> bool {
        let mut expected: Vec<(Point, u8)> = self.cells.iter().map(|(&cell, &state)| (cell.into(), state)).collect();
        if self.far_block {
            expected.extend(far_block().map(|cell| (cell, 1)));
        }
        expected.sort_by(|(a, _), (b, _)| (&a.y, &a.x).cmp(&(&b.y, &b.x)));
        let bounds = expected.iter().map(|(cell, _)| Rect::new(&cell.x, &cell.y, 1, 1)).reduce(|a, b| a.union(&b));
        *self.life.generation() == self.generation
            && self.life.population() == expected.len()
            && self.life.bounds() == bounds
            && self.life.cells().eq(expected)
    }
}

#[test]
fn any_sequence_of_operations_follows_the_naive_simulator() {
    for seed in 0..200 {
        let mut random = Rng::with_seed(seed);
        let mut model = Model::new(&mut random);
        let mut history = Vec::new();
        for _ in 0..OPERATIONS {
            let operation = model.choose(&mut random);
            let outcome = model.apply(&operation);
            history.push(operation);
            let excused = |error: &Error| error.kind() == ErrorKind::Memory && model.cap < 2 << 20;
            assert!(
                outcome.as_ref().err().is_none_or(excused) && model.agrees(),
                "seed {seed}, {}: {outcome:?} after {history:?}",
                model.rule.name()
            );
        }
    }
}
