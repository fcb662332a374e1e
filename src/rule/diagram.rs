//! A reduced decision diagram: any function from the states of a few cells to a state.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use super::table::{CENTRE, Table, bit};
use crate::cells::Position;
use crate::error::{Error, Result};

/// The most links in a diagram, at four bytes each. The largest rule that comes with Golly has a ninth of this.
const MAX_LINKS: usize = 1 << 23;

/// With no more states than this, a node has a link for each, which spares the kernel from looking classes up.
const MOST_UNCLASSED_STATES: usize = 32;

/// For each state, a number that it shares with those that an input does not tell it from. They count from 0.
pub(crate) type Classes = Vec<u8>;

/// Every walk reads all the inputs in turn, so it needs no branch.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Diagram {
    /// Where each input lies from the cell.
    pub inputs: Vec<Position>,
    /// For each input, the class of each state, unless each is a class of its own.
    pub classes: Vec<Option<Classes>>,
    /// A node is a link for each class of its input: where the next node starts, or in the end the next state.
    pub links: Vec<u32>,
    pub root: u32,
}

/// A function that takes its inputs one at a time, and keeps a summary of those so far.
pub(super) trait Function {
    /// The less it holds that no longer matters, the sooner the diagram is built.
    type Summary: Clone + Eq + Hash;

    /// Those of the input with this number, unless each state is a class of its own.
    fn classes(&self, _input: usize) -> Option<&Classes> {
        None
    }

    /// The summaries for each class of the input with this number.
    fn read(&mut self, summary: &Self::Summary, input: usize) -> Result<Vec<Self::Summary>>;

    /// The next state, once every input has been read.
    fn outcome(&self, summary: &Self::Summary) -> u8;
}

struct Builder<F: Function> {
    function: F,
    /// For each input, the nodes of the summaries that have reached it.
    built: Vec<HashMap<F::Summary, u32>>,
    nodes: HashMap<Vec<u32>, u32>,
    links: Vec<u32>,
}

impl<F: Function> Builder<F> {
    fn node(&mut self, summary: F::Summary, input: usize) -> Result<u32> {
        let Some(built) = self.built.get(input) else { return Ok(self.function.outcome(&summary).into()) };
        if let Some(&node) = built.get(&summary) {
            return Ok(node);
        }
        let mut links = Vec::new();
        for alike in self.function.read(&summary, input)?.chunk_by(|one, other| one == other) {
            links.extend(std::iter::repeat_n(self.node(alike[0].clone(), input + 1)?, alike.len()));
        }
        if let Some(classes) = self.function.classes(input).filter(|classes| classes.len() <= MOST_UNCLASSED_STATES) {
            links = classes.iter().map(|&class| links[usize::from(class)]).collect();
        }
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
        let built = inputs.iter().map(|_| HashMap::default()).collect();
        let mut builder = Builder { function, built, nodes: HashMap::default(), links: Vec::new() };
        let root = builder.node(start, 0)?;
        let classes = (0..inputs.len()).map(|input| builder.function.classes(input));
        let classes =
            classes.map(|classes| classes.filter(|classes| classes.len() > MOST_UNCLASSED_STATES).cloned()).collect();
        Ok(Self { inputs: inputs.to_vec(), classes, links: builder.links, root })
    }

    /// The diagram of a table under which states from 2 on decay.
    pub(super) fn of_table(inputs: &[Position], table: Table, states: u16) -> Self {
        Self::build(inputs, Decaying { inputs, table, states }, (0, 0)).expect("nine bits and an age make few nodes")
    }

    pub(super) fn follow(&self, node: u32, class: u8) -> u32 {
        self.links[node as usize + usize::from(class)]
    }

    fn class(&self, input: usize, state: u8) -> u8 {
        self.classes[input].as_ref().map_or(state, |classes| classes[usize::from(state)])
    }

    /// Whether a dead cell can ever be born.
    pub(super) fn has_births(&self, states: u16) -> bool {
        let mut nodes = HashSet::from_iter([self.root]);
        for (input, &offset) in self.inputs.iter().enumerate() {
            let possible = 0..if offset == (0, 0) { 1 } else { states };
            let classes: HashSet<u8> = possible.map(|state| self.class(input, state as u8)).collect();
            nodes = nodes.iter().flat_map(|&node| classes.iter().map(move |&class| self.follow(node, class))).collect();
        }
        nodes.iter().any(|&state| state != 0)
    }

    /// The cells that ever make a difference, as the bits of a [`Table`]'s index.
    pub(super) fn inputs_that_matter(&self, states: u16) -> usize {
        let mut nodes = HashSet::from_iter([self.root]);
        let mut cells = 0;
        for (input, &offset) in self.inputs.iter().enumerate() {
            let classes: HashSet<u8> = (0..states).map(|state| self.class(input, state as u8)).collect();
            let branches = |&node: &u32| classes.iter().any(|&class| self.follow(node, class) != self.follow(node, 0));
            if nodes.iter().any(branches) {
                cells |= bit(offset);
            }
            nodes = nodes.iter().flat_map(|&node| classes.iter().map(move |&class| self.follow(node, class))).collect();
        }
        cells
    }

    /// The next state of a cell, given the state at each offset from it.
    pub(super) fn next_state(&self, state_at: impl Fn(Position) -> u8) -> u8 {
        let classes = self.inputs.iter().enumerate().map(|(input, &offset)| self.class(input, state_at(offset)));
        classes.fold(self.root, |node, class| self.follow(node, class)) as u8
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
