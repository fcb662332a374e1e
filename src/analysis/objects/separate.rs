//! Splits cells into pieces that evolve independently of each other.
//!
//! The pattern is watched for a window of generations. Cells belong together if they touch, if one
//! descends from the other, or if one piece alone would give a birth that the other prevents. So a
//! pulsar stays whole, and two blocks side by side come apart.

use foldhash::{HashMap, HashSet};

use super::context::AnalysisContext;
use super::groups::{Groups, NONE};
use super::lists::LISTED_CELL_BYTES;
use super::object::Object;
use crate::cells::{LiveCell, Parity, Phase, Position};
use crate::error::Result;
use crate::limits::{Lease, Work};
use crate::number::lcm;
use crate::rule::table::{bit, offsets};

/// The middle of a neighbourhood.
const CENTRE: usize = 4;
/// Entering a cell in nine neighbourhoods, and going through those.
pub(crate) const CELL_WORK: Work = 350;
/// A cell stands in this many lists at once.
const LISTS: usize = 4;
/// While a hash table doubles, it takes up to this many times the size of its entries.
const TABLE_SLACK: usize = 4;
/// The lease is renewed once in this many cells.
const CELLS_PER_RENEWAL: usize = 256;

/// The pieces at the end of a window, at which their clock reads 0.
pub(crate) struct Separation {
    /// Those that were periodic throughout the window.
    pub objects: Vec<Object>,
    pub others: Vec<Vec<LiveCell>>,
    /// Whether there was nothing but the objects throughout.
    pub complete: bool,
}

/// The cells around one position.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Neighbourhood {
    /// From NW to SE.
    groups: [u32; 9],
    /// The cells that the position sees, as an index of the rule's table.
    visible: u16,
    parity: Parity,
}

impl Neighbourhood {
    fn has_several_groups(&self) -> bool {
        let mut groups = self.groups.iter().filter(|&&group| group != NONE);
        groups.next().is_some_and(|first| groups.any(|other| other != first))
    }

    /// What the position would see of just one group.
    fn seen_alone(&self, group: u32) -> usize {
        let members = offsets().zip(self.groups).filter(|&(_, other)| other == group);
        members.map(|(offset, _)| bit(offset)).sum::<usize>() & usize::from(self.visible)
    }
}

/// Follows which cells descend from which.
struct Lineage<'a> {
    context: &'a AnalysisContext,
    groups: Groups,
    cells: Vec<(LiveCell, u32)>,
    around: HashMap<Position, Neighbourhood>,
    /// Dead cells that stay dead while they see more than one group.
    contested: HashSet<Neighbourhood>,
    lease: Lease,
}

impl Lineage<'_> {
    fn renew_lease(&mut self) -> Result<()> {
        let entries = self.around.len() + self.contested.len();
        let tables = TABLE_SLACK * entries * size_of::<(Position, Neighbourhood)>();
        let cells = self.cells.len().max(self.groups.members());
        self.lease.resize(self.lease.bytes().max(tables + LISTS * LISTED_CELL_BYTES * cells))
    }

    /// Passes the groups on to the next generation's cells, from one of this parity.
    fn descend(&mut self, next: Vec<LiveCell>, parity: Parity) -> Result<()> {
        self.around.clear();
        for at in 0..self.cells.len() {
            if at % CELLS_PER_RENEWAL == 0 {
                self.renew_lease()?;
                self.context.limits().check()?;
            }
            let (cell, group) = self.cells[at];
            let is_visible = self.context.shape.is_visible(cell.state);
            for (place, (dx, dy)) in offsets().enumerate() {
                let nothing = Neighbourhood { groups: [NONE; 9], visible: 0, parity };
                let neighbourhood = self.around.entry((cell.x - dx, cell.y - dy)).or_insert(nothing);
                neighbourhood.groups[place] = group;
                neighbourhood.visible |= if is_visible { bit((dx, dy)) as u16 } else { 0 };
            }
        }
        self.context.limits().count(CELL_WORK * self.cells.len() as Work);

        let inherit = |cell: LiveCell| (cell, self.groups.unite(&self.around[&cell.position()].groups));
        self.cells = next.into_iter().map(inherit).collect();
        for neighbourhood in self.around.values() {
            if neighbourhood.groups[CENTRE] != NONE {
                self.groups.unite(&neighbourhood.groups);
            } else if neighbourhood.has_several_groups() {
                let groups = neighbourhood.groups.map(|member| self.groups.root_of(member));
                let neighbourhood = Neighbourhood { groups, ..*neighbourhood };
                if neighbourhood.has_several_groups() {
                    self.contested.insert(neighbourhood);
                }
            }
        }
        Ok(())
    }

    /// Unites groups where one prevents a birth that another alone would give, and returns their cells.
    fn into_pieces(mut self) -> Vec<Vec<LiveCell>> {
        let table = self.context.rule.table().expect("objects are looked for only under rules with a table");
        let tables = Parity::BOTH.map(|parity| table.stored(parity));
        let mut contested: Vec<_> = self.contested.into_iter().collect();
        contested.sort_unstable();
        loop {
            let before = contested.len();
            contested.retain(|neighbourhood| {
                let groups = neighbourhood.groups.map(|member| self.groups.root_of(member));
                let now = Neighbourhood { groups, ..*neighbourhood };
                let gives_birth = |group| group != NONE && tables[now.parity.index()].get(now.seen_alone(group));
                let is_prevented = groups.into_iter().any(gives_birth);
                if is_prevented {
                    self.groups.unite(&groups);
                }
                !is_prevented
            });
            if contested.len() == before {
                break;
            }
        }
        self.groups.gather(self.cells)
    }
}

/// The cells are sorted. Finds periods up to the length of the window.
pub(crate) fn separate(context: &AnalysisContext, phase: Phase<'_>, window: i64) -> Result<Separation> {
    let start = phase.cells;
    let mut sandbox = context.sandbox(phase)?;
    let mut lineage = Lineage {
        context,
        groups: Groups::new(start.len()),
        cells: start.iter().copied().zip(0..).collect(),
        around: HashMap::default(),
        contested: HashSet::default(),
        lease: context.limits().budget.lease("separating the objects"),
    };
    for _ in 0..window {
        let earlier = sandbox.parity;
        sandbox.step()?;
        lineage.descend(sandbox.cells()?, earlier)?;
    }

    let mut objects = Vec::new();
    let mut others = Vec::new();
    let mut explained = HashSet::default();
    // A spark that dies at once joins no group, so an object's start is sought among all cells.
    let was_there = |object: &Object| object.cells_at(-window).all(|cell| start.binary_search(&cell).is_ok());
    for piece in lineage.into_pieces() {
        match context.object(sandbox.parity.with(&piece), window)?.filter(was_there) {
            Some(object) => {
                explained.extend(object.cells_at(-window));
                objects.push(object);
            }
            None => others.push(piece),
        }
    }
    let complete = others.is_empty() && explained.len() == start.len();
    Ok(Separation { objects, others, complete })
}

/// The longest common period of neighbouring objects that is checked.
const LONGEST_COMMON_PERIOD: u64 = 1 << 16;
/// Comparing the tracks of two objects.
pub(crate) const PAIR_WORK: Work = 40;

/// If no two objects with different velocities can ever meet, a common period of those that travel
/// near each other.
pub(crate) fn common_period(context: &AnalysisContext, objects: &[Object]) -> Result<Option<u64>> {
    let near = context.shape.interaction();
    let mut placed: Vec<_> = objects.iter().map(|object| (object.track(), object.orbit.period() as u64)).collect();
    // Ships come first and meet everything; the rest meet only what is beside them.
    placed.sort_by_key(|(track, _)| (!track.moves(), track.columns()));
    let mut common = 1;
    for (at, (track, period)) in placed.iter().enumerate() {
        context.limits().check()?;
        let [_, right] = track.columns();
        for (other, other_period) in &placed[at + 1..] {
            let [left, _] = other.columns();
            if !track.moves() && left > right + i128::from(near) {
                break;
            }
            context.limits().count(PAIR_WORK);
            if track.ever_near(other, near) {
                common = lcm(common, lcm(*period, *other_period));
                if !track.keeps_pace_with(other) || common > LONGEST_COMMON_PERIOD {
                    return Ok(None);
                }
            }
        }
    }
    Ok(Some(common))
}
