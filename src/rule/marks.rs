//! History, Super and Investigator: a two-state rule with further states that mark its cells.

use super::colours::Colours;
use super::diagram::{Diagram, Function};
use super::table::{Table, bit, offsets};
use crate::cells::Position;
use crate::error::Result;

/// The one state of History and Super that changes how the base rule's cells evolve. It kills those beside it.
pub(crate) const WALL: u8 = 6;

/// Under History or Super, the state for a live cell that keeps any lasting mark of this one.
pub(crate) fn as_alive(state: u8) -> u8 {
    match state {
        4 | 8 => state - 1,
        _ if state % 2 == 1 => state,
        _ => 1,
    }
}

/// The same for a dead cell. It gains no trail.
pub(crate) fn as_dead(state: u8) -> u8 {
    match state {
        3 | 5 => 4,
        7 => 8,
        _ if state % 2 == 1 => 0,
        _ => state,
    }
}

const SUPER_COLOURS: [u32; 26] = [
    0x303030, 0x00ff00, 0x0000a0, 0xffd8ff, 0xff0000, 0xffff00, 0x606060, 0xff69b4, 0x800080, 0x00bfff, 0x004080,
    0x40e0d0, 0x008040, 0xffffff, 0xff6347, 0xfa8072, 0xdb7093, 0xffa500, 0xf5deb3, 0x00ffff, 0xc0c0c0, 0xc0ff80,
    0xffb6c1, 0x00ff7f, 0x010101, 0xff007f,
];
const HISTORY_COLOURS: [u32; 7] = [0x303030, 0x00ff00, 0x000080, 0xd8ffd8, 0xff0000, 0xffff00, 0x606060];
const INVESTIGATOR_COLOURS: [u32; 21] = [
    0x000000, 0x00ec5b, 0x00c0fe, 0xfe0000, 0xfefefe, 0x4b4b4b, 0xef29fe, 0x400080, 0xfee600, 0x968000, 0x82c800,
    0x007828, 0xfe8c00, 0x8c4600, 0x0000fe, 0xc0c0c0, 0x808080, 0xfe708c, 0xae00a8, 0x00987f, 0x00493b,
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Marks {
    History,
    Super,
    Investigator,
}

impl Marks {
    pub const ALL: [Self; 3] = [Self::History, Self::Super, Self::Investigator];

    pub fn suffix(self) -> &'static str {
        match self {
            Self::History => "History",
            Self::Super => "Super",
            Self::Investigator => "Investigator",
        }
    }

    fn colour_list(self) -> &'static [u32] {
        match self {
            Self::History => &HISTORY_COLOURS,
            Self::Super => &SUPER_COLOURS,
            Self::Investigator => &INVESTIGATOR_COLOURS,
        }
    }

    pub fn states(self) -> u16 {
        self.colour_list().len() as u16
    }

    pub(super) fn colours(self) -> Colours {
        Colours::listed(self.colour_list())
    }

    /// `neighbours` has a bit for each cell that counts as beside the centre.
    pub(super) fn diagram(self, base: Table, neighbours: usize) -> Result<Diagram> {
        let around = offsets().filter(|&offset| neighbours & bit(offset) != 0);
        let inputs: Vec<Position> = [(0, 0)].into_iter().chain(around).collect();
        let base = Diagram::of_table(&inputs, base, 2);
        let start = Cell { state: 0, verdict: base.root, beside: 0 };
        Diagram::build(&inputs, Marking { marks: self, base }, start)
    }
}

/// States, as bits.
type States = u32;

const fn set_of(states: &[u8]) -> States {
    match states {
        [] => 0,
        [state, rest @ ..] => 1 << *state | set_of(rest),
    }
}

/// Under Super, the odd states are alive.
const ALIVE: States = 0xaaaa_aaaa;
const FROM_13: States = !0 << 13;

/// Under Investigator: what kills a cell, what gives birth to one, and what keeps one from being born.
const KILLERS: States = set_of(&[2, 3, 6, 7, 14, 16]);
const BEARERS: States = set_of(&[8, 9, 12, 13, 14]);
const STIFLERS: States = set_of(&[15, 16]);
/// The states that the base rule takes for alive around a cell in state 0, and around one in state 1.
const SEEN_AS_ALIVE: [States; 2] =
    [set_of(&[1, 2, 4, 6, 8, 10, 12, 15, 16, 17, 19]), set_of(&[1, 2, 4, 6, 8, 10, 12, 15, 16, 18, 20])];

/// What is known of a cell so far.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Cell {
    state: u8,
    /// A node of the base rule's diagram, and in the end whether that rule says alive.
    verdict: u32,
    /// The states beside it, as far as they matter to it.
    beside: States,
}

/// The state of a cell that is born beside these states.
fn newborn(beside: States) -> u8 {
    let parents = beside & ALIVE;
    let highest = parents.checked_ilog2().unwrap_or(0) as u8;
    let others = parents & !(1 << highest);
    let inherits = match highest {
        9 | 11 => others & !set_of(&[7]) == 0,
        13.. => others & !set_of(&[3]) == 0,
        _ => false,
    };
    if inherits {
        highest
    } else if parents & !(FROM_13 | set_of(&[7])) == 0 {
        13
    } else {
        1
    }
}

/// Fewer live states that give the same [`newborn`] whatever joins them.
fn simplest_parents(parents: States) -> States {
    match newborn(parents) {
        _ if parents.count_ones() < 2 => parents,
        1 => set_of(&[1]),
        13 if parents & set_of(&[3]) == 0 => set_of(&[7, 13]),
        _ => parents,
    }
}

impl Cell {
    fn is_beside(self, states: States) -> bool {
        self.beside & states != 0
    }

    /// Under Super, the states beside it that make a dead cell change.
    fn triggers(self) -> States {
        match self.state {
            16 => ALIVE | set_of(&[14]),
            18 => set_of(&[22]),
            20 => set_of(&[18]),
            22 => set_of(&[20]),
            24 => ALIVE | set_of(&[14, 18]),
            _ => 0,
        }
    }

    fn note_under_super(&mut self, neighbour: u8) {
        let may_inherit = self.state.is_multiple_of(2) && ![4, WALL, 8].contains(&self.state);
        let parents = if may_inherit { ALIVE } else { 0 };
        let beside = (self.beside | 1 << neighbour) & (set_of(&[WALL]) | parents | self.triggers());
        self.beside = beside & !ALIVE | simplest_parents(beside & ALIVE);
    }

    fn next_under_super(self) -> u8 {
        let is_walled = self.is_beside(set_of(&[WALL]));
        let lives = self.verdict == 1 && !(is_walled && self.state % 2 == 1);
        match (self.state, lives) {
            (7 | 8 | 13.., _) if is_walled => 0,
            (WALL, _) => WALL,
            (state, true) if state % 2 == 1 => state,
            (4 | 8, true) => self.state - 1,
            (_, true) => newborn(self.beside),
            (1 | 7 | 9 | 11, false) => self.state + 1,
            (3 | 5, false) => 4,
            (state, false) if state % 2 == 1 || state == 14 => 0,
            (state, false) if !self.is_beside(self.triggers()) => state,
            (16, false) => 14,
            (18, false) => 22,
            (22, false) => 20,
            (_, false) => 18,
        }
    }

    fn note_under_investigator(&mut self, neighbour: u8) {
        let groups: &[States] = match self.state {
            0 => &[BEARERS, STIFLERS, set_of(&[1])],
            1 => &[KILLERS],
            _ => &[],
        };
        self.beside |= groups.iter().find(|&group| group >> neighbour & 1 == 1).unwrap_or(&0);
    }

    fn next_under_investigator(self) -> u8 {
        match self.state {
            0 if self.is_beside(BEARERS) => 1,
            0 if self.is_beside(STIFLERS) && !self.is_beside(set_of(&[1])) => 0,
            1 if self.is_beside(KILLERS) => 0,
            0 | 1 => self.verdict as u8,
            6 | 10 | 12 | 19 => self.state + 1,
            7 | 11 | 13 | 20 => self.state - 1,
            state => state,
        }
    }
}

struct Marking {
    marks: Marks,
    base: Diagram,
}

impl Function for Marking {
    type Summary = Cell;

    fn read(&mut self, cell: &Cell, input: usize) -> Result<Vec<Cell>> {
        let is_investigator = self.marks == Marks::Investigator;
        let after = |state: u8| {
            let mut cell = *cell;
            match input {
                0 => cell.state = state,
                _ if is_investigator => cell.note_under_investigator(state),
                _ => cell.note_under_super(state),
            }
            let alive = if is_investigator { SEEN_AS_ALIVE[usize::from(cell.state == 1)] } else { ALIVE };
            cell.verdict = self.base.follow(cell.verdict, (alive >> state & 1) as u8);
            cell
        };
        Ok((0..self.marks.states() as u8).map(after).collect())
    }

    fn outcome(&self, cell: &Cell) -> u8 {
        if self.marks == Marks::Investigator { cell.next_under_investigator() } else { cell.next_under_super() }
    }
}
