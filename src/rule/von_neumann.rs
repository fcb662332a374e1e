//! John von Neumann's rule of 29 states, and Renato Nobili's and Tim Hutton's of 32.
//!
//! State 0 is ground, and 1 to 8 are under construction. Then come ordinary arrows, special arrows, and
//! confluent cells.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::colours::Colours;
use super::definition::{Behaviour, Label, Origin, Rule};
use super::diagram::{Diagram, Function};
use crate::cells::Position;
use crate::error::Result;

#[derive(Clone, Copy, PartialEq)]
enum Variant {
    Original,
    Nobili,
    Hutton,
}

/// The cell, and its neighbours in each direction.
const INPUTS: [Position; 5] = [(0, 0), (1, 0), (0, -1), (-1, 0), (0, 1)];
const EAST: u8 = 0;
const NORTH: u8 = 1;
const WEST: u8 = 2;
const SOUTH: u8 = 3;

/// An arrow's state is one of the first two, plus its direction, plus the third if it is excited.
const ORDINARY: u8 = 9;
const SPECIAL: u8 = 17;
const EXCITED: u8 = 4;
const UNDER_CONSTRUCTION: RangeInclusive<u8> = 1..=8;
/// A confluent cell at rest. It is 1 higher if it will fire next.
const CONFLUENT: u8 = 25;
const FIRING: u8 = 27;
/// Confluent cells in which signals cross.
const FIRING_ACROSS: u8 = 29;
const FIRING_DOWN: u8 = 30;
const FIRING_BOTH_WAYS: u8 = 31;

const COLOURS: [u32; 32] = [
    0x303030, 0xff0000, 0xff7d00, 0xff9619, 0xffaf32, 0xffc84b, 0xffe164, 0xfffa7d, 0xfbff00, 0x5959ff, 0x6a6aff,
    0x7a7aff, 0x8b8bff, 0x1bb01b, 0x24c824, 0x49ff49, 0x6aff6a, 0xeb2424, 0xff3838, 0xff4949, 0xff5959, 0xb938ff,
    0xbf49ff, 0xc559ff, 0xcb6aff, 0x00ff80, 0xff8040, 0xffff80, 0x21d7d7, 0x1bb0b0, 0x189c9c, 0x158989,
];

/// The rule of this name, which is in lower case.
pub(super) fn named(name: &str) -> Option<Result<Rule>> {
    let (variant, name, states) = match name {
        "jvn29" | "jvn-29" => (Variant::Original, "JvN29", 29),
        "nobili32" | "jvn-32" => (Variant::Nobili, "Nobili32", 32),
        "hutton32" | "modjvn-32" => (Variant::Hutton, "Hutton32", 32),
        _ => return None,
    };
    let colours = Some(Colours::listed(&COLOURS[..usize::from(states)]));
    let label = Label { name: name.into(), colours, origin: Origin::BuiltIn };
    let diagram = Diagram::build(&INPUTS, Transition { variant, states }, Cell::default());
    Some(diagram.map(|diagram| Rule::labelled(Behaviour::Diagram(Arc::new(diagram)), states.into(), label)))
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Arrow {
    is_special: bool,
    is_excited: bool,
    direction: u8,
}

impl Arrow {
    fn of(state: u8) -> Option<Self> {
        let index = (ORDINARY..CONFLUENT).contains(&state).then(|| state - ORDINARY)?;
        Some(Self { is_special: state >= SPECIAL, is_excited: index & EXCITED != 0, direction: index % 4 })
    }
}

fn opposite(direction: u8) -> u8 {
    (direction + 2) % 4
}

fn is_across(direction: u8) -> bool {
    direction == EAST || direction == WEST
}

/// What a neighbour is to a cell.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Neighbour {
    #[default]
    Idle,
    /// An arrow that points at the cell.
    Input(Arrow),
    /// Any other arrow.
    Exit,
    /// A confluent cell that fires at it.
    Firing,
}

impl Neighbour {
    fn of(state: u8, side: u8) -> Self {
        match (Arrow::of(state), state) {
            (Some(arrow), _) if arrow.direction == opposite(side) => Self::Input(arrow),
            (Some(_), _) => Self::Exit,
            (None, FIRING_ACROSS) if is_across(side) => Self::Firing,
            (None, FIRING_DOWN) if !is_across(side) => Self::Firing,
            (None, FIRING_BOTH_WAYS) => Self::Firing,
            _ if state == FIRING || state == FIRING + 1 => Self::Firing,
            _ => Self::Idle,
        }
    }
}

/// All that matters about a cell and its neighbours.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Cell {
    state: u8,
    /// By direction.
    neighbours: [Neighbour; 4],
    /// Under Hutton's rule, the state that an arrow points at.
    target: u8,
}

impl Cell {
    fn inputs(&self) -> impl Iterator<Item = Arrow> {
        self.neighbours.into_iter().filter_map(|neighbour| match neighbour {
            Neighbour::Input(arrow) => Some(arrow),
            _ => None,
        })
    }

    fn ordinary_inputs(&self) -> impl Iterator<Item = Arrow> {
        self.inputs().filter(|input| !input.is_special)
    }

    fn exits(&self) -> impl Iterator<Item = u8> {
        (0..4).filter(|&side| self.neighbours[usize::from(side)] == Neighbour::Exit)
    }

    /// Whether an input of this kind is excited. An arrow ignores one of its own kind that it points at.
    fn has_signal(&self, is_special: bool) -> bool {
        let own = Arrow::of(self.state).filter(|own| own.is_special == is_special);
        let is_heard = |input: Arrow| own.is_none_or(|own| own.direction != opposite(input.direction));
        self.inputs().any(|input| input.is_excited && input.is_special == is_special && is_heard(input))
    }

    fn has_ordinary_signal(&self) -> bool {
        self.has_signal(false)
    }

    fn has_special_signal(&self) -> bool {
        self.has_signal(true)
    }

    /// Whether a signal of its own kind, or a confluent cell that it does not point at, excites this arrow.
    fn is_fed(&self, arrow: Arrow) -> bool {
        let fires = |side: u8| side != arrow.direction && self.neighbours[usize::from(side)] == Neighbour::Firing;
        self.has_signal(arrow.is_special) || (0..4).any(fires)
    }

    fn next_of_arrow(&self, arrow: Arrow) -> u8 {
        if self.has_signal(!arrow.is_special) {
            return 0;
        }
        let kind = if arrow.is_special { SPECIAL } else { ORDINARY };
        kind + arrow.direction + if self.is_fed(arrow) { EXCITED } else { 0 }
    }

    fn next_under_construction(&self) -> u8 {
        const WITHOUT_SIGNAL: [u8; 9] = [0, 2, 4, 6, 8, 12, 18, 20, 9];
        const WITH_SIGNAL: [u8; 9] = [1, 3, 5, 7, 11, 17, 19, 25, 10];

        let has_signal = self.has_ordinary_signal() || self.has_special_signal();
        (if has_signal { WITH_SIGNAL } else { WITHOUT_SIGNAL })[usize::from(self.state)]
    }

    fn all_inputs_are_excited(&self) -> bool {
        self.ordinary_inputs().next().is_some() && self.ordinary_inputs().all(|input| input.is_excited)
    }

    /// The next state of a confluent cell that delays its signal by a generation.
    fn delayed(&self, state: u8) -> u8 {
        let fires_next = state == CONFLUENT + 1 || state == FIRING + 1;
        u8::from(self.all_inputs_are_excited()) + if fires_next { FIRING } else { CONFLUENT }
    }

    fn crossing(&self) -> u8 {
        let is_excited =
            |across: bool| self.ordinary_inputs().any(|input| input.is_excited && is_across(input.direction) == across);
        match (is_excited(true), is_excited(false)) {
            (false, false) => CONFLUENT,
            (true, false) => FIRING_ACROSS,
            (false, true) => FIRING_DOWN,
            (true, true) => FIRING_BOTH_WAYS,
        }
    }

    fn next_of_nobili_confluent(&self) -> u8 {
        let passes = |across: bool| {
            self.ordinary_inputs().any(|input| is_across(input.direction) == across)
                && self.exits().any(|side| is_across(side) == across)
        };
        if passes(true) && passes(false) {
            return self.crossing();
        }
        let state = if self.state >= FIRING_ACROSS { CONFLUENT } else { self.state };
        if self.exits().next().is_none() && !self.all_inputs_are_excited() { state } else { self.delayed(state) }
    }

    fn next_of_hutton_confluent(&self) -> u8 {
        let is_crossing = self.state == CONFLUENT && self.inputs().count() == 2 && self.exits().count() == 2;
        if is_crossing || self.state >= FIRING_ACROSS { self.crossing() } else { self.delayed(self.state) }
    }

    /// Hutton's arrows are built in directions that count from that of the signal.
    fn next_under_hutton_construction(&self) -> u8 {
        const WITHOUT_SIGNAL: [u8; 9] = [0, 2, 4, 6, 8, 7, 17, 15, 8];

        let excited = |direction: u8| self.inputs().find(|input| input.is_excited && input.direction == direction);
        let Some(signal) = [EAST, NORTH, WEST, SOUTH].into_iter().find_map(excited) else {
            return WITHOUT_SIGNAL[usize::from(self.state)];
        };
        let ordinary = |turns: u8| ORDINARY + (signal.direction + turns) % 4;
        let special = |turns: u8| SPECIAL + (signal.direction + turns) % 4;
        let next = if self.has_ordinary_signal() {
            let straight_on = special(0) + if signal.is_special { 8 } else { 0 };
            [1, 3, 5, 7, ordinary(2), straight_on, special(2), CONFLUENT, ordinary(1)]
        } else {
            [ordinary(0), 2, 4, 6, 8, ordinary(3), special(1), special(3), ordinary(0)]
        };
        next[usize::from(self.state)]
    }

    fn next_of_hutton_ordinary_arrow(&self, arrow: Arrow) -> u8 {
        if self.has_special_signal() {
            return 0;
        }
        match (self.is_fed(arrow), arrow.is_excited, self.target) {
            (true, _, 8 | 17..=20) | (true, true, 4) | (true, false, 5) | (false, true, 7) => 0,
            (true, true, 7) => 1,
            (false, true, 0..=3) => SPECIAL + EXCITED + arrow.direction,
            _ => self.next_of_arrow(arrow),
        }
    }

    fn next_of_hutton_special_arrow(&self, arrow: Arrow) -> u8 {
        let is_building = UNDER_CONSTRUCTION.contains(&self.target) && self.ordinary_inputs().next().is_some();
        if arrow.is_excited && is_building {
            return match (self.target, self.has_ordinary_signal()) {
                (..=4, true) => ORDINARY + EXCITED + arrow.direction,
                (..=4, false) => self.state,
                (_, true) => 0,
                (_, false) => ORDINARY + arrow.direction,
            };
        }
        if arrow.is_excited && self.target == 0 {
            return if self.has_special_signal() { self.state } else { SPECIAL + arrow.direction };
        }
        self.next_of_arrow(arrow)
    }
}

struct Transition {
    variant: Variant,
    states: u8,
}

impl Function for Transition {
    type Summary = Cell;

    fn read(&mut self, cell: &Cell, input: usize) -> Result<Vec<Cell>> {
        let after = |state: u8| {
            let Some(side) = (input as u8).checked_sub(1) else { return Cell { state, ..*cell } };
            let mut cell = *cell;
            cell.neighbours[usize::from(side)] = Neighbour::of(state, side);
            if self.variant == Variant::Hutton && Arrow::of(cell.state).is_some_and(|arrow| arrow.direction == side) {
                cell.target = state;
            }
            cell
        };
        Ok((0..self.states).map(after).collect())
    }

    fn outcome(&self, cell: &Cell) -> u8 {
        match (self.variant, Arrow::of(cell.state)) {
            (Variant::Hutton, Some(arrow)) if arrow.is_special => cell.next_of_hutton_special_arrow(arrow),
            (Variant::Hutton, Some(arrow)) => cell.next_of_hutton_ordinary_arrow(arrow),
            (_, Some(arrow)) => cell.next_of_arrow(arrow),
            (Variant::Hutton, None) if cell.state < ORDINARY => cell.next_under_hutton_construction(),
            (_, None) if cell.state < ORDINARY => cell.next_under_construction(),
            (_, None) if cell.has_special_signal() => 0,
            (Variant::Original, None) => cell.delayed(cell.state),
            (Variant::Nobili, None) => cell.next_of_nobili_confluent(),
            (Variant::Hutton, None) => cell.next_of_hutton_confluent(),
        }
    }
}
