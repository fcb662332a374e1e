//! Turns a table into a decision diagram.
//!
//! A *case* is a line under one binding and one symmetry: a set of states for each input, and an output. The
//! summary of some inputs is the list of what is left of the cases that match them, up to the first that must.

use std::hash::Hash;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use crate::cells::Position;
use crate::error::{Error, Result};
use crate::rule::diagram::{Classes, Diagram, Function};

/// The most cases in a table. The largest that comes with Golly has 3,300.
const MAX_CASES: usize = 1 << 20;
/// The most cases in all the summaries together, and the most comparisons. They stop a table whose diagram
/// explodes after a few seconds and a few hundred MiB. The largest that comes with Golly needs under a tenth of each.
const MAX_LISTED: usize = 1 << 25;
const MAX_STEPS: usize = 1 << 28;
/// What a list, or what is left of a case, counts for besides its items.
const ENTRY_OVERHEAD: usize = 16;

pub(super) type SetId = u32;
type RestId = u32;

/// Numbers distinct values in the order in which they come.
struct Numbered<T> {
    values: Vec<Rc<T>>,
    numbers: HashMap<Rc<T>, u32>,
}

impl<T: Hash + Eq> Numbered<T> {
    fn new() -> Self {
        Self { values: Vec::new(), numbers: HashMap::default() }
    }

    fn number(&mut self, value: T) -> u32 {
        if let Some(&number) = self.numbers.get(&value) {
            return number;
        }
        let (value, number) = (Rc::new(value), self.values.len() as u32);
        self.values.push(Rc::clone(&value));
        self.numbers.insert(value, number);
        number
    }

    fn get(&self, number: u32) -> &T {
        &self.values[number as usize]
    }
}

/// What is left of a case.
#[derive(PartialEq, Eq, Hash)]
struct Rest {
    /// For the inputs that have not been read. Under `permute`, those of the neighbours are sorted.
    sets: Vec<SetId>,
    output: u8,
    /// Under `permute`, the number of the case. What is left of each is sorted, so that the order of the inputs
    /// leaves no trace in a list.
    rank: u32,
}

/// What has been worked out about a [`Rest`].
#[derive(Clone, Default)]
struct Notes {
    /// The sets that the next input may be in, each with what is then left.
    continuations: Vec<(SetId, RestId)>,
    /// Whether it matches whatever comes.
    is_certain: bool,
    /// A copy, which is quicker to reach.
    rank: u32,
    /// The last list that it was put in.
    last_list: usize,
}

/// The states that one input tells apart.
struct Alphabet {
    classes: Classes,
    count: usize,
    /// The classes in each set that the input is compared with.
    members: HashMap<SetId, Vec<u8>>,
}

impl Alphabet {
    fn new(states: u16, sets: &HashMap<SetId, &[u8]>) -> Self {
        let mut memberships = vec![Vec::new(); states.into()];
        for (&id, &set) in sets {
            for &state in set {
                memberships[usize::from(state)].push(id);
            }
        }
        let mut distinct = Numbered::new();
        let classes: Classes = memberships.into_iter().map(|sets| distinct.number(sets) as u8).collect();
        let classes_in = |set: &[u8]| set.iter().map(|&state| classes[usize::from(state)]).collect::<HashSet<_>>();
        let members = sets.iter().map(|(&id, set)| (id, classes_in(set).into_iter().collect())).collect();
        Self { count: distinct.values.len(), classes, members }
    }
}

pub(super) struct Cases {
    states: u16,
    permutes: bool,
    /// Sorted states. The first are the single states, and then comes the set of all.
    sets: Numbered<Vec<u8>>,
    rests: Numbered<Rest>,
    notes: Vec<Notes>,
    lists: Numbered<Vec<RestId>>,
    whole_cases: Vec<RestId>,
    /// One for each input, once all the cases are known.
    alphabets: Vec<Alphabet>,
    reserved: usize,
    listed: usize,
    steps: usize,
}

impl Cases {
    pub fn new(states: u16, permutes: bool) -> Self {
        let all: Vec<u8> = (0..states).map(|state| state as u8).collect();
        let mut sets = Numbered::new();
        for set in all.chunks(1).chain([&all[..]]) {
            sets.number(set.to_vec());
        }
        Self {
            states,
            permutes,
            sets,
            rests: Numbered::new(),
            notes: Vec::new(),
            lists: Numbered::new(),
            whole_cases: Vec::new(),
            alphabets: Vec::new(),
            reserved: 0,
            listed: 0,
            steps: 0,
        }
    }

    pub fn only(state: u8) -> SetId {
        state.into()
    }

    fn any(&self) -> SetId {
        self.states.into()
    }

    /// The set of some distinct states.
    pub fn set(&mut self, states: &[u8]) -> SetId {
        let mut states = states.to_vec();
        states.sort_unstable();
        self.sets.number(states)
    }

    pub fn holds_zero(&self, set: SetId) -> bool {
        self.sets.get(set)[0] == 0
    }

    /// Fails if this many more cases would be too many.
    pub fn reserve(&mut self, cases: usize) -> Result<()> {
        self.reserved = self.reserved.saturating_add(cases);
        if self.reserved > MAX_CASES {
            let cause = format!("with its bound variables and symmetries, the table has more than {MAX_CASES} cases");
            return Err(Error::too_large(cause));
        }
        Ok(())
    }

    /// Adds a case that gives way to all those before it.
    pub fn add(&mut self, mut sets: Vec<SetId>, output: u8) {
        let mut rank = 0;
        if self.permutes {
            sets[1..].sort_unstable();
            rank = self.whole_cases.len() as u32;
        }
        let case = self.rest(Rest { sets, output, rank });
        self.whole_cases.push(case);
    }

    pub fn diagram(mut self, inputs: &[Position]) -> Result<Diagram> {
        // A cell that no line matches keeps its state.
        for state in (0..self.states).map(|state| state as u8) {
            let mut sets = vec![self.any(); inputs.len()];
            sets[0] = Self::only(state);
            self.add(sets, state);
        }
        self.alphabets = (0..inputs.len()).map(|input| self.alphabet(input, inputs.len())).collect();
        let start = self.lists.number(std::mem::take(&mut self.whole_cases));
        Diagram::build(inputs, self, start)
    }

    fn alphabet(&self, input: usize, inputs: usize) -> Alphabet {
        let places = if self.permutes && input > 0 { 1..inputs } else { input..input + 1 };
        let sets = self.whole_cases.iter().flat_map(|&case| &self.rests.get(case).sets[places.clone()]);
        Alphabet::new(self.states, &sets.map(|&set| (set, &self.sets.get(set)[..])).collect())
    }

    fn rest(&mut self, rest: Rest) -> RestId {
        let is_certain = rest.sets.iter().all(|&set| set == self.any());
        let rank = rest.rank;
        let id = self.rests.number(rest);
        if id as usize == self.notes.len() {
            self.notes.push(Notes { is_certain, rank, ..Notes::default() });
        }
        id
    }

    fn find_continuations(&mut self, id: RestId, is_centre: bool) {
        let Rest { ref sets, output, rank } = *self.rests.get(id);
        let sets = sets.clone();
        let choices = if self.permutes && !is_centre { sets.len() } else { 1 };
        for taken in (0..choices).filter(|&taken| taken == 0 || sets[taken] != sets[taken - 1]) {
            let rest = self.rest(Rest { sets: [&sets[..taken], &sets[taken + 1..]].concat(), output, rank });
            self.notes[id as usize].continuations.push((sets[taken], rest));
            self.listed += ENTRY_OVERHEAD;
        }
    }

    /// Drops the cases of a list that cannot make a difference, and numbers it.
    fn list(&mut self, mut rests: Vec<RestId>) -> u32 {
        self.steps += ENTRY_OVERHEAD + rests.len();
        rests.retain(|&rest| std::mem::replace(&mut self.notes[rest as usize].last_list, self.steps) != self.steps);
        if self.permutes {
            // The ranks are in order already.
            for same_case in rests.chunk_by_mut(|&a, &b| self.notes[a as usize].rank == self.notes[b as usize].rank) {
                same_case.sort_unstable();
            }
        }
        let certain = rests.iter().position(|&rest| self.notes[rest as usize].is_certain);
        let Some(certain) = certain else { unreachable!("every state has a case that keeps it") };
        let output = self.rests.get(rests[certain]).output;
        let differing = rests[..certain].iter().rposition(|&rest| self.rests.get(rest).output != output);
        let sets = self.rests.get(rests[certain]).sets.clone();
        rests.truncate(differing.map_or(0, |last| last + 1));
        rests.push(self.rest(Rest { sets, output, rank: u32::MAX }));
        rests.shrink_to_fit();

        let (length, known) = (rests.len(), self.lists.values.len());
        let list = self.lists.number(rests);
        if list as usize == known {
            self.listed += ENTRY_OVERHEAD + length;
        }
        list
    }
}

impl Function for Cases {
    type Summary = u32;

    fn classes(&self, input: usize) -> Option<&Classes> {
        Some(&self.alphabets[input].classes)
    }

    fn read(&mut self, &list: &u32, input: usize) -> Result<Vec<u32>> {
        let mut matching = vec![Vec::new(); self.alphabets[input].count];
        let mut pending = 0;
        for rest in self.lists.get(list).clone() {
            if self.notes[rest as usize].continuations.is_empty() {
                self.find_continuations(rest, input == 0);
            }
            for &(set, next) in &self.notes[rest as usize].continuations {
                let classes = &self.alphabets[input].members[&set];
                pending += classes.len();
                for &class in classes {
                    matching[usize::from(class)].push(next);
                }
            }
            if self.listed + pending > MAX_LISTED || self.steps > MAX_STEPS {
                return Err(Error::too_large("the table is too intricate to turn into a decision diagram"));
            }
        }
        Ok(matching.into_iter().map(|rests| self.list(rests)).collect())
    }

    fn outcome(&self, &list: &u32) -> u8 {
        self.rests.get(self.lists.get(list)[0]).output
    }
}
