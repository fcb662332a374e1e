//! Turns a circuit into a program: fuses its gates into functions of three inputs, and chains those.

use super::program::{COLUMNS, COUNT_BITS, Link, Operand, Program, ZERO_REGISTER, is_normal, swapped};
use crate::rule::table::Table;

/// Signals 0 to 8 are the cells from NW to SE, and the count's bits follow from the lowest up.
pub(super) const CENTRE: usize = 4;
pub(super) const COUNT: usize = 9;
/// After those comes one that is always zero, and then the gates.
const ZERO: usize = COUNT + COUNT_BITS;
const INPUTS: usize = ZERO + 1;

/// Signals, each of which is some function of earlier ones.
#[derive(Clone)]
pub(super) struct Circuit {
    /// The value of each signal in every neighbourhood.
    pub signals: Vec<Table>,
    /// The signals that each one is made from: up to three, or none for an input.
    pub inputs: Vec<Vec<usize>>,
}

/// The neighbourhoods in which three signals have the values of one row of a truth table.
pub(super) fn row_of([a, b, c]: [Table; 3], row: usize) -> Table {
    let having = |signal: Table, bit: usize| if row & bit == 0 { !signal } else { signal };
    having(a, 4) & having(b, 2) & having(c, 1)
}

impl Circuit {
    /// Removes each gate whose readers can all read its inputs instead. Returns the gates that are left.
    fn fuse(&mut self, output: usize) -> Vec<usize> {
        let mut gates: Vec<usize> = (INPUTS..self.signals.len()).collect();
        for gate in gates.clone() {
            let readers = gates.iter().copied().filter(|&reader| self.inputs[reader].contains(&gate));
            let fused: Vec<_> = readers.map(|reader| (reader, self.inputs_without(reader, gate))).collect();
            if gate != output && fused.iter().all(|(_, inputs)| inputs.len() <= 3) {
                for (reader, inputs) in fused {
                    self.inputs[reader] = inputs;
                }
                gates.retain(|&other| other != gate);
            }
        }
        gates
    }

    fn inputs_without(&self, reader: usize, gate: usize) -> Vec<usize> {
        let mut inputs = [&self.inputs[reader][..], &self.inputs[gate]].concat();
        inputs.retain(|&input| input != gate);
        inputs.sort_unstable();
        inputs.dedup();
        inputs
    }

    /// A gate's table in normal form, and the two operands that go with `first`. This may invert the gate.
    fn link(&mut self, gate: usize, first: usize) -> (u8, [usize; 2]) {
        let mut others = self.inputs[gate].iter().copied().filter(|&input| input != first);
        let [second, third] = [others.next(), others.next()];
        // A table that ignores a missing operand spares its load.
        let used_bits = 0b100 | usize::from(second.is_some()) << 1 | usize::from(third.is_some());
        let [second, third] = [second, third].map(|operand| operand.unwrap_or(ZERO));
        let values = [first, second, third].map(|signal| self.signals[signal]);
        let is_set = |row: usize| !(row_of(values, row & used_bits) & self.signals[gate]).is_empty();
        let mut table: u8 = (0..8).map(|row| u8::from(is_set(row)) << row).sum();
        if table & 1 == 1 {
            table = !table;
            self.signals[gate] = !self.signals[gate];
        }
        if is_normal(table) { (table, [second, third]) } else { (swapped(table), [third, second]) }
    }

    /// The program for a function that is the signal `output` or its inverse.
    pub fn into_program(mut self, output: usize, function: Table) -> Program {
        // The last link must give the result, even if that is an input.
        self.signals.push(self.signals[output]);
        self.inputs.push(vec![output]);
        let output = self.signals.len() - 1;
        let gates = self.fuse(output);
        let mut registers = Registers::new(&self, &gates);
        let mut links = Vec::new();
        for (place, &gate) in gates.iter().enumerate() {
            let carried = gates[..place].last().copied().filter(|before| self.inputs[gate].contains(before));
            let value = carried.unwrap_or(self.inputs[gate][0]);
            let (table, operands) = self.link(gate, value);
            let is_needed_later = gates.get(place + 1).is_some_and(|&next| registers.last_reader[gate] > next);
            links.push(Link {
                start: carried.is_none().then_some(registers.operands[value]),
                table,
                operands: operands.map(|signal| registers.operands[signal]),
                output: is_needed_later.then(|| registers.assign(gate)),
            });
        }
        Program {
            links,
            registers: ZERO_REGISTER + 1 + registers.holders.len(),
            is_inverted: self.signals[output] != function,
            reads_eights: registers.last_reader[COUNT + COUNT_BITS - 1] != 0,
            reads_neighbours: (0..COUNT).any(|cell| cell != CENTRE && registers.last_reader[cell] != 0),
        }
    }
}

/// Reuses registers as signals die, so that they all stay in the first-level cache.
struct Registers {
    /// For each signal, or 0 if it has none.
    last_reader: Vec<usize>,
    operands: Vec<Operand>,
    /// The signal in each register after those of the inputs.
    holders: Vec<usize>,
}

impl Registers {
    fn new(circuit: &Circuit, gates: &[usize]) -> Self {
        let mut last_reader = vec![0; circuit.signals.len()];
        for &gate in gates {
            for &input in &circuit.inputs[gate] {
                last_reader[input] = gate;
            }
        }
        let operand = |signal: usize| match signal {
            ..COUNT => Operand::new(signal % COLUMNS, signal / COLUMNS),
            COUNT..INPUTS => Operand::new(COLUMNS + signal - COUNT, 0),
            _ => Operand::new(ZERO_REGISTER, 0),
        };
        Self { last_reader, operands: (0..circuit.signals.len()).map(operand).collect(), holders: Vec::new() }
    }

    fn assign(&mut self, gate: usize) -> Operand {
        let free = self.holders.iter().position(|&holder| self.last_reader[holder] <= gate);
        let place = free.unwrap_or(self.holders.len());
        self.holders.resize(self.holders.len().max(place + 1), gate);
        self.holders[place] = gate;
        self.operands[gate] = Operand::new(ZERO_REGISTER + 1 + place, 0);
        self.operands[gate]
    }
}
