//! Follows which cells depend on which, from one generation to the next.
//!
//! Cells belong together if one can see the other, if one descends from the other, or if one piece alone would give a
//! birth that the other prevents. Nothing here knows the rule: what a piece does alone is found by stepping it.

use foldhash::HashSet;

use super::clusters::Ranked;
use super::context::AnalysisContext;
use super::groups::Groups;
use super::lists::LISTED_CELL_BYTES;
use crate::cells::{LiveCell, Parity, Phase};
use crate::error::Result;
use crate::limits::{Lease, Work};

/// Following one cell for one generation, for each unit of the rule's radius.
const CELL_WORK: Work = 150;
/// A cell stands in about this many lists at once.
const LISTS: usize = 6;
/// Encounters whose pieces have become one are dropped once in this many generations.
const GENERATIONS_PER_SWEEP: u32 = 8;

/// The work of following one cell for one generation.
pub(crate) fn cell_work(context: &AnalysisContext) -> Work {
    CELL_WORK * Work::from(context.shape.radius)
}

/// Cells of several groups that have neighbours in common, and nothing else near them.
#[derive(PartialEq, Eq, Hash)]
struct Encounter {
    /// Sorted, each with its group.
    cells: Vec<(LiveCell, u32)>,
    parity: Parity,
}

impl Encounter {
    fn has_several_groups(&self, groups: &mut Groups) -> bool {
        let first = groups.root_of(self.cells[0].1);
        self.cells.iter().any(|&(_, member)| groups.root_of(member) != first)
    }

    fn bytes(&self) -> usize {
        2 * (size_of::<Self>() + size_of_val(&self.cells[..]))
    }

    /// The pairs of groups that are around a birth which one of them alone would give, and all together do not.
    fn preventions(&self, context: &AnalysisContext, groups: &mut Groups) -> Result<Vec<[u32; 2]>> {
        let stepped = |cells: &[LiveCell]| {
            let mut sandbox = context.sandbox(self.parity.with(cells))?;
            sandbox.step().and_then(|()| sandbox.cells())
        };
        let all: Vec<_> = self.cells.iter().map(|&(cell, _)| cell).collect();
        let together = stepped(&all)?;
        let mut prevented = Vec::new();
        for piece in groups.gather(self.cells.iter().copied()) {
            prevented.extend(stepped(&piece)?.into_iter().filter(|cell| together.binary_search(cell).is_err()));
        }
        prevented.sort_unstable();
        let radius = i64::from(context.shape.radius);
        let (mut pairs, mut first_seen) = (Vec::new(), vec![None; prevented.len()]);
        Ranked::of(&prevented).pair_with(&Ranked::of(&all), -radius..=radius, radius, |birth, seen| {
            let member = self.cells[seen].1;
            pairs.push([*first_seen[birth].get_or_insert(member), member]);
        });
        Ok(pairs)
    }
}

pub(super) struct Lineage<'a> {
    context: &'a AnalysisContext,
    /// Its members are the first cells.
    groups: Groups,
    /// Sorted.
    cells: Vec<LiveCell>,
    ranked: Ranked,
    /// For each cell, a member of its group.
    members: Vec<u32>,
    parity: Parity,
    generations: u32,
    encounters: HashSet<Encounter>,
    encounter_bytes: usize,
    lease: Lease,
}

impl<'a> Lineage<'a> {
    /// The cells are sorted.
    pub fn new(context: &'a AnalysisContext, Phase { cells, parity }: Phase<'_>) -> Result<Self> {
        Ok(Self {
            context,
            lease: context.limits().budget.take("separating the objects", LISTS * LISTED_CELL_BYTES * cells.len())?,
            groups: Groups::new(cells.len()),
            cells: cells.to_vec(),
            ranked: Ranked::of(cells),
            members: (0..cells.len() as u32).collect(),
            parity,
            generations: 0,
            encounters: HashSet::default(),
            encounter_bytes: 0,
        })
    }

    /// Passes the groups on to the next generation's cells, which are sorted.
    pub fn descend(&mut self, next: Vec<LiveCell>) -> Result<()> {
        let most_cells = next.len().max(self.cells.len()).max(self.groups.members());
        self.lease.resize(LISTS * LISTED_CELL_BYTES * most_cells + self.encounter_bytes)?;
        self.context.limits().count(cell_work(self.context) * self.cells.len() as Work);
        let radius = i64::from(self.context.shape.radius);
        let (groups, members) = (&mut self.groups, &self.members);
        self.ranked.connect(radius, |one, other| groups.join(members[one], members[other]));

        let (next_ranked, mut parents) = (Ranked::of(&next), vec![None; next.len()]);
        next_ranked.pair_with(&self.ranked, -radius..=radius, radius, |child, parent| {
            groups.join(*parents[child].get_or_insert(members[parent]), members[parent]);
        });
        self.note_encounters();

        let parents = parents.into_iter().map(|parent| parent.expect("nothing is born of empty space"));
        self.members = parents.map(|parent| self.groups.root_of(parent)).collect();
        (self.cells, self.ranked, self.parity) = (next, next_ranked, self.parity.after(1));
        self.generations += 1;
        if self.generations.is_multiple_of(GENERATIONS_PER_SWEEP) {
            self.sweep();
        }
        Ok(())
    }

    fn note_encounters(&mut self) {
        for member in &mut self.members {
            *member = self.groups.root_of(*member);
        }
        if self.members.iter().all(|&member| member == self.members[0]) {
            return;
        }
        let mut clusters = self.ranked.grouped(self.context.shape.interaction());
        let roots: Vec<_> = (0..self.cells.len() as u32).map(|at| clusters.root_of(at)).collect();
        let mut is_mixed = vec![false; roots.len()];
        for (&root, &member) in roots.iter().zip(&self.members) {
            is_mixed[root as usize] |= member != self.members[root as usize];
        }
        let cells = self.cells.iter().copied().zip(self.members.iter().copied()).zip(roots);
        let parity = if self.context.are_in_step(self.parity, Parity::Even) { Parity::Even } else { Parity::Odd };
        for cells in clusters.gather(cells.filter(|&(_, root)| is_mixed[root as usize])) {
            let encounter = Encounter { cells, parity };
            let bytes = encounter.bytes();
            self.encounter_bytes += if self.encounters.insert(encounter) { bytes } else { 0 };
        }
    }

    fn sweep(&mut self) {
        self.encounters.retain(|encounter| encounter.has_several_groups(&mut self.groups));
        self.encounter_bytes = self.encounters.iter().map(Encounter::bytes).sum();
    }

    /// Unites groups where one prevents a birth that another alone would give, and returns their cells.
    pub fn into_pieces(mut self) -> Result<Vec<Vec<LiveCell>>> {
        loop {
            self.sweep();
            // All are judged before any is united, so their order does not matter.
            let mut pairs = Vec::new();
            for encounter in &self.encounters {
                pairs.extend(encounter.preventions(self.context, &mut self.groups)?);
            }
            if pairs.iter().all(|&[one, other]| self.groups.root_of(one) == self.groups.root_of(other)) {
                return Ok(self.groups.gather(self.cells.into_iter().zip(self.members)));
            }
            for [one, other] in pairs {
                self.groups.join(one, other);
            }
        }
    }
}
