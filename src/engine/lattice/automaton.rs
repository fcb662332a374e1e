//! The lattice as a kernel for cubes: a table of transitions, which grows as neighbourhoods are met.

use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};

use foldhash::HashMap;

use super::learner::{Learner, MOST_STATES};
use super::pins;
use crate::engine::costs;
use crate::engine::cubes::{MetacellKernel, State};
use crate::engine::meter::{Unwind, Watch};
use crate::engine::policy::Obstacle;
use crate::error::Result;
use crate::kernel::CubeKernel;
use crate::kernel::cell_cube::{SIDE, Surroundings, Top, WIDE, step_generations};
use crate::limits::Work;
use crate::store::{EMPTY, Full, Id, Store};

/// Added to the state of a metacell that is [pinned](pins).
const PINNED: State = MOST_STATES;

/// Three states of one row, from the lowest bits up.
type Triple = u64;
/// The rows of a neighbourhood. Words are far quicker to hash and to compare than nine states are.
type Key = (Triple, Triple, Triple);

/// The triple that starts at each place, without pins.
#[inline(always)]
fn triples(whole: &Surroundings<State>) -> [[Triple; SIDE]; WIDE] {
    let mut triples = [[0; SIDE]; WIDE];
    for (triples, row) in triples.iter_mut().zip(whole) {
        for (triple, states) in triples.iter_mut().zip(row.windows(3)) {
            *triple = states.iter().rfold(0, |later, &state| later << State::BITS | Triple::from(state & !PINNED));
        }
    }
    triples
}

/// All that has been learnt of one lattice. Threads read the table together, and learn one at a time.
pub(super) struct Transitions {
    table: RwLock<HashMap<Key, State>>,
    learner: Mutex<Learner>,
}

impl Transitions {
    pub fn new(learner: Learner) -> Self {
        Self { table: RwLock::default(), learner: learner.into() }
    }

    pub fn learner(&self) -> MutexGuard<'_, Learner> {
        self.learner.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct Automaton<'a> {
    pub transitions: &'a Transitions,
    /// That of the cells.
    pub kernel: &'a dyn CubeKernel,
}

impl Automaton<'_> {
    #[cold]
    fn learn(&self, key: Key, watch: &Watch<'_>) -> Result<State, Unwind> {
        let states = <[Triple; 3]>::from(key).map(|row| [0, 1, 2].map(|x| (row >> (x * State::BITS)) as State));
        let next = self.transitions.learner().learn(self.kernel, &states, watch)?;
        self.transitions.table.write().unwrap_or_else(PoisonError::into_inner).insert(key, next);
        Ok(next)
    }
}

/// The column and the row in a cube of one part of one of its quadrants.
fn place(quadrant: usize, part: usize) -> (usize, usize) {
    (quadrant % 2 * 2 + part % 2, quadrant / 2 * 2 + part / 2)
}

impl MetacellKernel for Automaton<'_> {
    fn cube_work(&self) -> Work {
        costs::TRANSITION * SIDE.pow(3) as Work
    }

    fn step_cube(&self, faces: [&mut [u32]; 3], watch: &Watch<'_>) -> Result<(), Unwind> {
        let read = || self.transitions.table.read().unwrap_or_else(PoisonError::into_inner);
        let mut table = None;
        step_generations::<State, _>(faces, |whole, top| {
            let triples = triples(whole);
            for (y, row) in top.iter_mut().enumerate() {
                for (x, cell) in row.iter_mut().enumerate() {
                    let key = (triples[y][x], triples[y + 1][x], triples[y + 2][x]);
                    let next = if key == (0, 0, 0) {
                        0
                    } else if let Some(&next) = table.get_or_insert_with(read).get(&key) {
                        next
                    } else {
                        table = None;
                        self.learn(key, watch)?
                    };
                    let centre = whole[y + 1][x + 1];
                    let pin = centre & PINNED;
                    if pin != 0 && next | pin != centre {
                        return Err(Unwind::Blocked(Obstacle::RegionChanges));
                    }
                    *cell = next | pin;
                }
            }
            Ok(())
        })
    }

    fn states_of(&self, store: &Store, square: Id) -> Result<Top<State>, Full> {
        let mut learner = self.transitions.learner();
        let mut states = Top::<State>::default();
        for (quadrant, quarter) in store.children(square).into_iter().enumerate() {
            for (part, metacell) in store.children(quarter).into_iter().enumerate() {
                let (metacell, pin) = pins::under_pin(store, metacell).map_or((metacell, 0), |under| (under, PINNED));
                let (x, y) = place(quadrant, part);
                states[y][x] = learner.state_of(self.kernel, store, metacell).map_err(|_| Full)? | pin;
            }
        }
        Ok(states)
    }

    fn square_of(&self, store: &mut Store, states: &Top<State>) -> Result<Id> {
        let mut learner = self.transitions.learner();
        let mut quarters = [EMPTY; 4];
        for (quadrant, quarter) in quarters.iter_mut().enumerate() {
            let mut metacells = [EMPTY; 4];
            for (part, metacell) in metacells.iter_mut().enumerate() {
                let (x, y) = place(quadrant, part);
                let square = learner.square_of(self.kernel, store, states[y][x] & !PINNED)?;
                *metacell = if states[y][x] & PINNED == 0 { square } else { pins::pinned(store, square)? };
            }
            *quarter = store.join(metacells)?;
        }
        store.join(quarters)
    }
}
