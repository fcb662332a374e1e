//! Turns a circuit into a program: fuses its gates into functions of three inputs, and chains those.

use super::program::{COLUMNS, Chain, Link, Operand, Program, ZERO_REGISTER, is_normal, swapped};
use crate::rule::table::Table;

/// Signals 0 to 8 are the cells from NW to SE, and the count's bits follow from the lowest up.
pub(super) const CENTRE: usize = 4;
pub(super) const COUNT: usize = 9;
/// After those comes one that is always zero, and then the gates.
pub(super) const INPUTS: usize = 14;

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
        let second = others.next().unwrap_or(first);
        let third = others.next();
        let values =
            [self.signals[first], self.signals[second], third.map_or_else(Table::default, |third| self.signals[third])];
        // A table that ignores a missing operand spares its load.
        let used_bits = if third.is_some() { 0b111 } else { 0b110 };
        let is_set = |row: usize| !(row_of(values, row & used_bits) & self.signals[gate]).is_empty();
        let mut table: u8 = (0..8).map(|row| u8::from(is_set(row)) << row).sum();
        if table & 1 == 1 {
            table = !table;
            self.signals[gate] = !self.signals[gate];
        }
        let third = third.unwrap_or(second);
        if is_normal(table) { (table, [second, third]) } else { (swapped(table), [third, second]) }
    }

    /// The program for a function that is the signal `output` or its inverse.
    pub fn into_program(mut self, output: usize, function: Table) -> Program {
        let gates = self.fuse(output);
        let mut registers = Registers::new(&self, &gates, output);
        let mut chains = Vec::new();
        let mut rest = &gates[..];
        while let [head, ..] = *rest {
            // A chain goes on while only the next gate needs its value.
            let continuing = rest.windows(2).take_while(|pair| registers.last_reader[pair[0]] == pair[1]);
            let (chain, later) = rest.split_at(1 + continuing.count());
            let mut value = self.inputs[head][0];
            let first = registers.operands[value];
            let mut links = Vec::new();
            for &gate in chain {
                let (table, operands) = self.link(gate, value);
                links.push(Link { table, operands: operands.map(|signal| registers.operands[signal]) });
                value = gate;
            }
            chains.push(Chain { first, links, output: registers.assign(value) });
            rest = later;
        }
        Program {
            chains,
            registers: ZERO_REGISTER + 1 + registers.holders.len(),
            output: registers.operands[output],
            is_inverted: self.signals[output] != function,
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
    fn new(circuit: &Circuit, gates: &[usize], output: usize) -> Self {
        let mut last_reader = vec![0; circuit.signals.len()];
        for &gate in gates {
            for &input in &circuit.inputs[gate] {
                last_reader[input] = gate;
            }
        }
        last_reader[output] = usize::MAX;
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
