//! Numbers the states of metacells, finds their transitions, and checks those against each other.
//!
//! Many states differ only in what a neighbour never sees, and their combinations are far too many to run. So each
//! neighbour is replaced by a *stand-in*: the first metacell that, run alone, had the same histories on its seams. That
//! is a guess like any other. The proof asks only that the runs agree, and not what lay around their centres.

use foldhash::HashMap;

use super::patch::{Neighbourhood, Tick};
use super::runs::{Kept, Runs};
use super::scale::Scale;
use super::seams::{Histories, SEAMS, Seam};
use crate::engine::costs;
use crate::engine::cubes::State;
use crate::engine::meter::{Unwind, Watch};
use crate::engine::policy::Obstacle;
use crate::error::Result;
use crate::kernel::CubeKernel;
use crate::limits::{Budget, Lease, Work};
use crate::store::faces::Spare;
use crate::store::{Id, Store};

/// A state leaves its highest bit free.
pub(super) const MOST_STATES: State = 1 << (State::BITS - 1);
/// While a map doubles, it holds nearly this many times the size of its entries.
const MAP_OVERHEAD: usize = 4;
/// The size of an entry in the caller's table.
const TRANSITION_BYTES: usize = 32;
const NO_ROOM: Unwind = Unwind::Blocked(Obstacle::NoRoom);

/// A seam, and the metacells that all the neighbourhoods of which it is a seam have in common.
#[derive(PartialEq, Eq, Hash)]
struct SeamBetween(Seam, [State; 6]);

impl SeamBetween {
    fn within(states: &Neighbourhood<State>, (seam, (x, y)): (Seam, (usize, usize))) -> Self {
        let columns = if seam == Seam::Horizontal { 0..3 } else { x - 1..x + 1 };
        let rows = if seam == Seam::Vertical { 0..3 } else { y - 1..y + 1 };
        let mut common = [0; 6];
        for (place, &state) in common.iter_mut().zip(states[rows].iter().flat_map(|row| &row[columns.clone()])) {
            *place = state;
        }
        Self(seam, common)
    }
}

/// The first word on a seam.
#[derive(Clone, Copy)]
struct Report {
    history: Kept,
    /// The neighbourhood that gave it, and which of the [`SEAMS`] it is there.
    states: Neighbourhood<State>,
    seam: u8,
}

pub(super) enum StandIns {
    /// For each history of all eight seams, the first metacell that had it.
    Used(HashMap<Histories<Kept>, Kept>),
    /// They have led to a disagreement that the true neighbours do not have. So what has been learnt is a hindrance.
    Misleading,
    Unused,
}

pub(super) struct Learner {
    runs: Runs,
    /// The cells of each state, and the reverse.
    metacells: Vec<Kept>,
    states: HashMap<Kept, State>,
    pub stand_ins: StandIns,
    reports: HashMap<SeamBetween, Report>,
    transitions: usize,
    work: Work,
    /// Covers the maps, and the transitions that the caller keeps.
    lease: Lease,
}

impl StandIns {
    pub fn used() -> Self {
        Self::Used(HashMap::default())
    }
}

impl Learner {
    pub fn new(scale: Scale, stand_ins: StandIns, budget: &Budget) -> Self {
        // Empty space is never run, so its seams are known beforehand.
        let states = Neighbourhood::default();
        let in_empty_space = (0..)
            .zip(SEAMS)
            .map(|(seam, place)| (SeamBetween::within(&states, place), Report { history: Kept::EMPTY, states, seam }));
        Self {
            runs: Runs::new(scale, budget),
            metacells: vec![Kept::EMPTY],
            states: [(Kept::EMPTY, 0)].into_iter().collect(),
            stand_ins,
            reports: in_empty_space.collect(),
            transitions: 0,
            work: 0,
            lease: budget.lease("the pattern"),
        }
    }

    /// The bytes that are resident.
    pub fn bytes(&self) -> usize {
        self.runs.bytes() + self.lease.bytes()
    }

    /// What it counts for against the budget.
    pub fn leased(&self) -> usize {
        self.runs.leased() + self.lease.bytes()
    }

    /// The work that has not been counted yet.
    pub fn take_work(&mut self) -> Work {
        std::mem::take(&mut self.work) + self.runs.take_work()
    }

    pub fn drop_memos(&mut self) {
        self.runs.collect(Spare::Nothing);
    }

    /// The state of a square that is as large as a metacell.
    pub fn state_of(&mut self, kernel: &dyn CubeKernel, store: &Store, square: Id) -> Result<State, Unwind> {
        let metacell = self.runs.import(kernel, store, square)?;
        self.number(metacell)
    }

    /// The reverse.
    pub fn square_of(&mut self, kernel: &dyn CubeKernel, store: &mut Store, state: State) -> Result<Id> {
        self.runs.export(kernel, store, self.metacells[usize::from(state)])
    }

    /// The next state of a neighbourhood's centre, unless it could disagree with a transition that was accepted before.
    pub fn learn(
        &mut self,
        kernel: &dyn CubeKernel,
        states: &Neighbourhood<State>,
        watch: &Watch<'_>,
    ) -> Result<State, Unwind> {
        self.renew_lease()?;
        self.work += costs::NEW_TRANSITION;
        let mut metacells = self.metacells_of(states);
        for (x, y) in (0..3).flat_map(|y| (0..3).map(move |x| (x, y))).filter(|&place| place != (1, 1)) {
            metacells[y][x] = self.stand_in(kernel, metacells[y][x], watch)?;
        }
        let Tick { centre, histories } = self.runs.tick(kernel, metacells, watch)?;
        for ((seam, place), history) in (0..).zip(SEAMS).zip(histories) {
            let report = Report { history, states: *states, seam };
            let first = *self.reports.entry(SeamBetween::within(states, place)).or_insert(report);
            if first.history != history {
                self.find_fault(kernel, [first, report], watch)?;
                return Err(Unwind::Blocked(Obstacle::Unproved));
            }
        }
        self.transitions += 1;
        self.number(centre)
    }

    fn metacells_of(&self, states: &Neighbourhood<State>) -> Neighbourhood<Kept> {
        states.map(|row| row.map(|state| self.metacells[usize::from(state)]))
    }

    fn stand_in(&mut self, kernel: &dyn CubeKernel, metacell: Kept, watch: &Watch<'_>) -> Result<Kept, Unwind> {
        let StandIns::Used(stand_ins) = &mut self.stand_ins else { return Ok(metacell) };
        if metacell == Kept::EMPTY {
            return Ok(metacell);
        }
        let mut alone = [[Kept::EMPTY; 3]; 3];
        alone[1][1] = metacell;
        let histories = self.runs.tick(kernel, alone, watch)?.histories;
        Ok(*stand_ins.entry(histories).or_insert(metacell))
    }

    /// Finds out whether two reports of one seam differ only for the sake of stand-ins.
    fn find_fault(&mut self, kernel: &dyn CubeKernel, reports: [Report; 2], watch: &Watch<'_>) -> Result<(), Unwind> {
        if !matches!(self.stand_ins, StandIns::Used(_)) {
            return Ok(());
        }
        let [first, second] = reports.map(|Report { states, seam, .. }| {
            let tick = self.runs.tick(kernel, self.metacells_of(&states), watch);
            tick.map(|tick| tick.histories[usize::from(seam)])
        });
        if first? == second? {
            self.stand_ins = StandIns::Misleading;
        }
        Ok(())
    }

    fn number(&mut self, metacell: Kept) -> Result<State, Unwind> {
        if let Some(&state) = self.states.get(&metacell) {
            return Ok(state);
        }
        let state = self.metacells.len() as State;
        if state == MOST_STATES {
            return Err(NO_ROOM);
        }
        self.renew_lease()?;
        self.states.insert(metacell, state);
        self.metacells.push(metacell);
        Ok(state)
    }

    fn renew_lease(&mut self) -> Result<(), Unwind> {
        let entries = self.runs.bytes_of_entries()
            + self.metacells.len() * size_of::<(Kept, (Kept, State), (Histories<Kept>, Kept))>()
            + self.reports.len() * size_of::<(SeamBetween, Report)>()
            + self.transitions * TRANSITION_BYTES;
        self.lease.resize(MAP_OVERHEAD * entries).map_err(|_| NO_ROOM)
    }
}
