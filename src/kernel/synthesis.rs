//! Derives a small Boolean circuit from a rule's table.
//!
//! The inputs are the nine cells and the four bits of the neighbour count. Those are far from
//! independent, and the search lives off that: it only ever needs a signal that is right on the
//! neighbourhoods still in question, and takes an existing one, or one gate, wherever it can.

use std::sync::{Arc, Mutex};

use super::fusion::{CENTRE, COUNT, Circuit, row_of};
use super::program::Program;
use crate::rule::table::{MOORE, Table, count};

/// The programs of this many tables are kept for the next kernel that needs them.
const KEPT_PROGRAMS: usize = 64;
/// The order of the branches decides the size, so up to this many are tried.
const MOST_ATTEMPTS: usize = 64;
/// An attempt takes about the square of its gates and this many more.
const EFFORT_BESIDES_GATES: usize = 8;
/// This is a few milliseconds.
const MOST_EFFORT: usize = 60_000;
/// After this many attempts, a circuit that takes so little effort is left as it is.
const LEAST_ATTEMPTS: usize = 8;
const SMALL_EFFORT: usize = 250;

/// A signal, possibly inverted.
#[derive(Clone, Copy)]
struct Literal(usize, bool);

impl std::ops::Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0, !self.1)
    }
}

#[derive(Clone)]
struct Synthesiser {
    circuit: Circuit,
    /// The inputs in the order in which to branch on them.
    order: [usize; 13],
    /// A signal that settles this many 64ths of one side outright is taken out of turn.
    greed: u32,
    random: fastrand::Rng,
}

impl Synthesiser {
    fn value(&self, Literal(signal, inverted): Literal) -> Table {
        if inverted { !self.circuit.signals[signal] } else { self.circuit.signals[signal] }
    }

    fn literals(&self) -> impl Iterator<Item = Literal> + use<> {
        (0..self.circuit.signals.len()).flat_map(|signal| [Literal(signal, false), Literal(signal, true)])
    }

    fn gate(&mut self, value: Table, inputs: &[usize]) -> Literal {
        self.circuit.signals.push(value);
        self.circuit.inputs.push(inputs.to_vec());
        Literal(self.circuit.signals.len() - 1, false)
    }

    fn and(&mut self, a: Literal, b: Literal) -> Literal {
        self.gate(self.value(a) & self.value(b), &[a.0, b.0])
    }

    /// The literals that are true throughout `on`.
    fn covering(&self, on: Table) -> Vec<Literal> {
        self.literals().filter(|&literal| (on & !self.value(literal)).is_empty()).collect()
    }

    /// One new gate that is true on `on` and false on `off`, if there is one.
    fn single_gate(&mut self, on: Table, off: Table) -> Option<Literal> {
        for (on, off, inverted) in [(on, off, false), (off, on, true)] {
            let covers = self.covering(on);
            for (index, &a) in covers.iter().enumerate() {
                let left = off & self.value(a);
                if let Some(&b) = covers[..index].iter().find(|&&b| (left & self.value(b)).is_empty()) {
                    return Some(Literal(self.and(a, b).0, inverted));
                }
            }
        }
        let care = on | off;
        let seen: foldhash::HashMap<Table, Literal> = self.literals().map(|b| (self.value(b) & care, b)).collect();
        let (a, b) = (0..self.circuit.signals.len())
            .find_map(|a| Some((a, *seen.get(&((self.circuit.signals[a] ^ on) & care))?)))?;
        Some(self.gate(self.circuit.signals[a] ^ self.value(b), &[a, b.0]))
    }

    /// The same for any function of three of the circuit's inputs.
    fn triple_gate(&mut self, on: Table, off: Table) -> Option<Literal> {
        // The count comes first, since the neighbours need not be stored unless they are read.
        let triples = (2..self.order.len()).flat_map(|c| (1..c).flat_map(move |b| (0..b).map(move |a| [a, b, c])));
        for triple in triples {
            let inputs = triple.map(|place| self.order[place]);
            let values = inputs.map(|input| self.circuit.signals[input]);
            let rows = (0..8).map(|row| row_of(values, row)).filter(|&row| !(row & on).is_empty());
            if rows.clone().all(|row| (row & off).is_empty()) {
                return Some(self.gate(rows.fold(Table::default(), |value, row| value | row), &inputs));
            }
        }
        None
    }

    /// A literal that is true on `on` and false on `off`.
    fn build(&mut self, on: Table, off: Table) -> Literal {
        if let Some(&literal) = self.covering(on).iter().find(|&&literal| (off & self.value(literal)).is_empty()) {
            return literal;
        }
        if let Some(literal) = self.single_gate(on, off).or_else(|| self.triple_gate(on, off)) {
            return literal;
        }
        let care = on | off;
        let splits = |signal: &usize| {
            !(care & self.circuit.signals[*signal]).is_empty() && !(care & !self.circuit.signals[*signal]).is_empty()
        };
        let branch = self.order.into_iter().find(splits).expect("the cells tell any two neighbourhoods apart");

        // A literal that covers one side leaves less of the other to tell apart, for one cheap gate.
        let covers = [(on, off, false), (off, on, true)].into_iter().flat_map(|(on, off, inverted)| {
            self.covering(on).into_iter().map(move |literal| (literal, on, off, inverted))
        });
        let gain =
            |&(literal, _, off, _): &(Literal, Table, Table, bool)| 64 * (off & !self.value(literal)).len() / off.len();
        let mut random = self.random.clone();
        let best = covers
            .filter(|cover| cover.0.0 == branch || gain(cover) >= self.greed)
            .max_by_key(|cover| gain(cover) + random.u32(..12));
        self.random = random;
        if let Some((literal, on, off, inverted)) = best {
            let rest = self.build(on, off & self.value(literal));
            let both = self.and(literal, rest);
            return if inverted { !both } else { both };
        }
        let side = self.circuit.signals[branch];
        let high = self.build(on & side, off & side);
        let low = self.build(on & !side, off & !side);
        self.gate(side & self.value(high) | !side & self.value(low), &[high.0, low.0, branch])
    }
}

fn search(table: Table) -> Program {
    let cells = (0..9).map(|cell| Table::from_fn(|cells| cells >> (8 - cell) & 1 == 1));
    let counts = (0..4).map(|bit| Table::from_fn(|cells| count(cells & MOORE) >> bit & 1 == 1));
    let signals: Vec<Table> = cells.chain(counts).chain([Table::default()]).collect();
    let blank = Circuit { inputs: vec![Vec::new(); signals.len()], signals };
    let mut order = [COUNT + 2, COUNT + 1, COUNT, CENTRE, COUNT + 3, 1, 3, 5, 7, 0, 2, 6, 8];
    let mut random = fastrand::Rng::with_seed(0);
    let mut best: Option<Program> = None;
    let mut effort = 0;
    for attempt in 0..MOST_ATTEMPTS {
        let greed = [64, 32, 16, 8][attempt % 4];
        let mut search = Synthesiser { circuit: blank.clone(), order, greed, random: random.fork() };
        let Literal(output, _) = search.build(table, !table);
        effort += (search.circuit.signals.len() - blank.signals.len() + EFFORT_BESIDES_GATES).pow(2);
        best = best.into_iter().chain([search.circuit.into_program(output, table)]).min_by_key(Program::cost);
        if effort > MOST_EFFORT || (attempt >= LEAST_ATTEMPTS && effort < SMALL_EFFORT * attempt) {
            break;
        }
        random.shuffle(&mut order[..4]);
        random.shuffle(&mut order[5..]);
    }
    best.expect("there is at least one attempt")
}

/// The program for a table. The search takes milliseconds, so a process makes it once for each table.
pub(super) fn compile(table: Table) -> Arc<Program> {
    static KEPT: Mutex<Vec<(Table, Arc<Program>)>> = Mutex::new(Vec::new());

    // Waiting could be for ever: a `fork` may have left the lock with a thread that is gone.
    if let Ok(kept) = KEPT.try_lock()
        && let Some((_, program)) = kept.iter().find(|(known, _)| *known == table)
    {
        return Arc::clone(program);
    }
    let program = Arc::new(search(table));
    if let Ok(mut kept) = KEPT.try_lock() {
        kept.insert(0, (table, Arc::clone(&program)));
        kept.truncate(KEPT_PROGRAMS);
    }
    program
}
