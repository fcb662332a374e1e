//! A reduced decision diagram: any function from the states of a few cells to a state.

use std::hash::Hash;

use ahash::AHashMap;

use super::table::{CENTRE, Table, bit};
use crate::cells::Position;
use crate::error::{Error, Result};

/// The most links in a diagram, at four bytes each. The largest among Golly's rules has under a tenth of this.
const MAX_LINKS: usize = 1 << 23;

/// Every walk reads all the inputs in turn, so it needs no branch.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Diagram {
    /// Where each input lies from the cell.
    pub inputs: Vec<Position>,
    /// A node is a link for each state of its input: where the next node starts, or in the end the next state.
    pub links: Vec<u32>,
    pub root: u32,
    /// If it is that of a History rule, which has a faster form.
    pub history: Option<History>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct History {
    pub base: Table,
    /// The cells beside the centre.
    pub neighbours: usize,
}

/// A function that takes its inputs one at a time, and keeps a summary of those so far.
pub(super) trait Function {
    /// The less it holds that no longer matters, the sooner the diagram is built.
    type Summary: Clone + Eq + Hash;

    /// The summaries for each state of the input with this number.
    fn read(&mut self, summary: &Self::Summary, input: usize) -> Result<Vec<Self::Summary>>;

    /// The next state, once every input has been read.
    fn outcome(&self, summary: &Self::Summary) -> u8;
}

struct Builder<F: Function> {
    function: F,
    /// For each input, the nodes of the summaries that have reached it.
    built: Vec<AHashMap<F::Summary, u32>>,
    nodes: AHashMap<Vec<u32>, u32>,
    links: Vec<u32>,
}

impl<F: Function> Builder<F> {
    fn node(&mut self, summary: F::Summary, input: usize) -> Result<u32> {
        let Some(built) = self.built.get(input) else { return Ok(self.function.outcome(&summary).into()) };
        if let Some(&node) = built.get(&summary) {
            return Ok(node);
        }
        let summaries = self.function.read(&summary, input)?;
        let links = summaries.into_iter().map(|next| self.node(next, input + 1)).collect::<Result<Vec<_>>>()?;
        let node = *self.nodes.entry(links).or_insert_with_key(|links| {
            self.links.extend(links);
            (self.links.len() - links.len()) as u32
        });
        if self.links.len() > MAX_LINKS {
            return Err(Error::too_large(format!("the rule's decision diagram has more than {MAX_LINKS} links")));
        }
        self.built[input].insert(summary, node);
        Ok(node)
    }
}

impl Diagram {
    /// Equal functions of the same inputs get equal diagrams.
    pub(super) fn build<F: Function>(inputs: &[Position], function: F, start: F::Summary) -> Result<Self> {
        let built = inputs.iter().map(|_| AHashMap::new()).collect();
        let mut builder = Builder { function, built, nodes: AHashMap::new(), links: Vec::new() };
        let root = builder.node(start, 0)?;
        Ok(Self { inputs: inputs.to_vec(), links: builder.links, root, history: None })
    }

    /// The diagram of a table under which states from 2 on decay.
    pub(super) fn of_table(inputs: &[Position], table: Table, states: u16) -> Self {
        Self::build(inputs, Decaying { inputs, table, states }, (0, 0)).expect("nine bits and an age make few nodes")
    }

    pub fn follow(&self, node: u32, state: u8) -> u32 {
        self.links[node as usize + usize::from(state)]
    }

    /// The next state of a cell, given the state at each offset from it.
    pub(super) fn next_state(&self, state_at: impl Fn(Position) -> u8) -> u8 {
        self.inputs.iter().fold(self.root, |node, &offset| self.follow(node, state_at(offset))) as u8
    }

    /// The table, if this is a two-state or Generations rule in disguise.
    pub(super) fn as_table(&self, states: u16) -> Option<Table> {
        let alone = |state: u16| self.next_state(|offset| if offset == (0, 0) { state as u8 } else { 0 });
        if (2..states).any(|state| u16::from(alone(state)) != (state + 1) % states) {
            return None;
        }
        let table = Table::from_fn(|cells| self.next_state(|offset| u8::from(cells & bit(offset) != 0)) == 1);
        (Self::of_table(&self.inputs, table, states) == *self).then_some(table)
    }
}

struct Decaying<'a> {
    inputs: &'a [Position],
    table: Table,
    states: u16,
}

impl Function for Decaying<'_> {
    /// The cells that are alive, and the centre's state if it is decaying.
    type Summary = (usize, u16);

    fn read(&mut self, &(alive, decaying): &Self::Summary, input: usize) -> Result<Vec<Self::Summary>> {
        let cell = bit(self.inputs[input]);
        let after = |state: u16| match state {
            _ if decaying != 0 => (0, decaying),
            1 => (alive | cell, 0),
            2.. if cell == CENTRE => (0, state),
            _ => (alive, 0),
        };
        Ok((0..self.states).map(after).collect())
    }

    fn outcome(&self, &(alive, decaying): &Self::Summary) -> u8 {
        if decaying == 0 && self.table.get(alive) {
            return 1;
        }
        let state = decaying.max(u16::from(alive & CENTRE != 0));
        if state == 0 { 0 } else { ((state + 1) % self.states) as u8 }
    }
}
