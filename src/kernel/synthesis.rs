//! Derives a small Boolean circuit from a rule's table.
//!
//! The inputs are the nine cells and the four bits of the neighbour count. Those are far from
//! independent, and the search lives off that: it only ever needs a signal that is right on the
//! neighbourhoods still in question, and takes an existing one, or one gate, wherever it can.

use crate::rule::table::{MOORE, Table, count};

/// Signals 0 to 8 are the cells from NW to SE, and the count's bits follow from the lowest up.
pub(super) const CENTRE: usize = 4;
pub(super) const COUNT: usize = 9;
/// Always zero.
const ZERO: usize = 13;
pub(super) const INPUTS: usize = 14;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operation {
    And,
    /// `a & !b`
    AndNot,
    Or,
    Xor,
    /// `if c { a } else { b }`
    Select,
    /// `if c { a } else { !b }`
    SelectNot,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Gate {
    pub operation: Operation,
    pub inputs: [usize; 3],
    pub output: usize,
}

/// Gates over numbered registers, the first of which hold the inputs.
#[derive(Clone, Debug)]
pub(super) struct Program {
    pub gates: Vec<Gate>,
    pub registers: usize,
    pub output: usize,
    pub inverted: bool,
    /// Whether anything but the count and the centre is read.
    pub reads_neighbours: bool,
}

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
struct Search {
    signals: Vec<Table>,
    gates: Vec<Gate>,
    /// The inputs in the order in which to branch on them.
    order: [usize; 13],
    /// A signal that settles this many 64ths of one side outright is taken out of turn.
    greed: u32,
    random: fastrand::Rng,
}

impl Search {
    fn value(&self, Literal(signal, inverted): Literal) -> Table {
        if inverted { !self.signals[signal] } else { self.signals[signal] }
    }

    fn literals(&self) -> impl Iterator<Item = Literal> + use<> {
        (0..self.signals.len()).flat_map(|signal| [Literal(signal, false), Literal(signal, true)])
    }

    fn gate(&mut self, operation: Operation, inputs: [usize; 3]) -> Literal {
        let [a, b, c] = inputs.map(|signal| self.signals[signal]);
        let output = self.signals.len();
        self.signals.push(match operation {
            Operation::And => a & b,
            Operation::AndNot => a & !b,
            Operation::Or => a | b,
            Operation::Xor => a ^ b,
            Operation::Select => a & c | b & !c,
            Operation::SelectNot => a & c | !b & !c,
        });
        self.gates.push(Gate { operation, inputs, output });
        Literal(output, false)
    }

    fn and(&mut self, a: Literal, b: Literal) -> Literal {
        match (a.1, b.1) {
            (false, false) => self.gate(Operation::And, [a.0, b.0, b.0]),
            (false, true) => self.gate(Operation::AndNot, [a.0, b.0, b.0]),
            (true, false) => self.and(b, a),
            (true, true) => !self.gate(Operation::Or, [a.0, b.0, b.0]),
        }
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
                    return Some(Literal(self.and(a, b).0, (a.1 && b.1) != inverted));
                }
            }
        }
        let care = on | off;
        let seen: ahash::AHashMap<Table, Literal> = self.literals().map(|b| (self.value(b) & care, b)).collect();
        let (a, b) = (0..self.signals.len()).find_map(|a| Some((a, *seen.get(&((self.signals[a] ^ on) & care))?)))?;
        Some(Literal(self.gate(Operation::Xor, [a, b.0, b.0]).0, b.1))
    }

    /// A literal that is true on `on` and false on `off`.
    fn build(&mut self, on: Table, off: Table) -> Literal {
        if let Some(&literal) = self.covering(on).iter().find(|&&literal| (off & self.value(literal)).is_empty()) {
            return literal;
        }
        if let Some(literal) = self.single_gate(on, off) {
            return literal;
        }
        let care = on | off;
        let splits =
            |signal: &usize| !(care & self.signals[*signal]).is_empty() && !(care & !self.signals[*signal]).is_empty();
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
        let side = self.signals[branch];
        let high = self.build(on & side, off & side);
        let low = self.build(on & !side, off & !side);
        let operation = if high.1 == low.1 { Operation::Select } else { Operation::SelectNot };
        Literal(self.gate(operation, [high.0, low.0, branch]).0, high.1)
    }
}

impl Program {
    pub fn new(table: Table) -> Self {
        let cells = (0..9).map(|cell| Table::from_fn(|cells| cells >> (8 - cell) & 1 == 1));
        let counts = (0..4).map(|bit| Table::from_fn(|cells| count(cells & MOORE) >> bit & 1 == 1));
        let signals: Vec<Table> = cells.chain(counts).chain([Table::default()]).collect();
        let mut order = [COUNT + 2, COUNT + 1, COUNT, CENTRE, COUNT + 3, 1, 3, 5, 7, 0, 2, 6, 8];
        let mut random = fastrand::Rng::with_seed(0);
        let mut best: Option<Self> = None;
        let mut effort = 0;
        // The order of the branches decides the size, so try several, for a few milliseconds.
        for attempt in 0..64 {
            let mut search = Search {
                signals: signals.clone(),
                gates: Vec::new(),
                order,
                greed: [64, 32, 16, 8][attempt % 4],
                random: random.fork(),
            };
            let output = search.build(table, !table);
            effort += (search.gates.len() + 8).pow(2);
            let program = Self::allocate(search.gates, output);
            best = best.into_iter().chain([program]).min_by_key(Self::cost);
            if effort > 60_000 || (attempt >= 8 && effort < 250 * attempt) {
                break;
            }
            random.shuffle(&mut order[..4]);
            random.shuffle(&mut order[5..]);
        }
        best.expect("there is at least one attempt")
    }

    /// Roughly the loads and stores for each vector of cells.
    fn cost(&self) -> usize {
        let cost = |gate: &Gate| if matches!(gate.operation, Operation::Select | Operation::SelectNot) { 3 } else { 2 };
        self.gates.iter().map(cost).sum::<usize>() + if self.reads_neighbours { 12 } else { 0 }
    }

    /// Reuses registers as signals die, so that they all stay in the first-level cache.
    fn allocate(mut gates: Vec<Gate>, Literal(output, inverted): Literal) -> Self {
        let mut last_use = vec![0; INPUTS + gates.len()];
        for gate in &gates {
            for signal in gate.inputs {
                last_use[signal] = gate.output;
            }
        }
        last_use[output] = usize::MAX;
        let reads_neighbours = (0..COUNT).any(|cell| cell != CENTRE && last_use[cell] != 0);
        let mut register: Vec<usize> = (0..INPUTS).collect();
        let (mut free, mut registers) = (Vec::new(), INPUTS);
        for gate in &mut gates {
            let signals = gate.inputs;
            gate.inputs = signals.map(|signal| register[signal]);
            for signal in signals {
                if signal > ZERO && last_use[signal] == gate.output && !free.contains(&register[signal]) {
                    free.push(register[signal]);
                }
            }
            gate.output = free.pop().unwrap_or_else(|| {
                registers += 1;
                registers - 1
            });
            register.push(gate.output);
        }
        Self { gates, registers, output: register[output], inverted, reads_neighbours }
    }
}
