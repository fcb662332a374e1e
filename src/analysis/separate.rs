//! Splits cells into pieces that evolve independently of each other.
//!
//! The pattern is watched for a window of generations. Cells belong together if they touch, if one
//! descends from the other, or if one piece alone would give a birth that the other prevents. So a
//! pulsar stays whole, and two blocks side by side come apart.

use ahash::{AHashMap, AHashSet};

use super::families::{Families, NONE};
use super::lists::LISTED_CELL_BYTES;
use super::object::Object;
use super::study::Study;
use crate::cells::{LiveCell, Position};
use crate::error::Result;
use crate::limits::{Lease, Work};
use crate::number::lcm;
use crate::rule::table::{bit, offsets};

/// The middle of a neighbourhood.
const CENTRE: usize = 4;
/// Entering a cell in nine neighbourhoods, and going through those.
pub(super) const CELL_WORK: Work = 350;
/// A cell stands in this many lists at once.
const LISTS: usize = 4;
/// While a hash table doubles, it takes up to this many times the size of its entries.
const TABLE_SLACK: usize = 4;
/// The lease is renewed once in this many cells.
const CELLS_PER_RENEWAL: usize = 256;

/// The pieces at the end of a window, at which their clock reads 0.
pub(super) struct Separation {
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
    families: [u32; 9],
    /// The cells that the position sees, as an index of the rule's table.
    visible: u16,
    odd: bool,
}

impl Neighbourhood {
    fn has_several_families(&self) -> bool {
        let mut families = self.families.iter().filter(|&&family| family != NONE);
        families.next().is_some_and(|first| families.any(|other| other != first))
    }

    /// What the position would see of just one family.
    fn seen_alone(&self, family: u32) -> usize {
        let members = offsets().zip(self.families).filter(|&(_, other)| other == family);
        members.map(|(offset, _)| bit(offset)).sum::<usize>() & usize::from(self.visible)
    }
}

/// Follows which cells descend from which.
struct Lineage<'a> {
    study: &'a Study,
    families: Families,
    cells: Vec<(LiveCell, u32)>,
    around: AHashMap<Position, Neighbourhood>,
    /// Dead cells that stay dead while they see more than one family.
    contested: AHashSet<Neighbourhood>,
    lease: Lease,
}

impl Lineage<'_> {
    fn renew_lease(&mut self) -> Result<()> {
        let entries = self.around.len() + self.contested.len();
        let tables = TABLE_SLACK * entries * size_of::<(Position, Neighbourhood)>();
        let cells = self.cells.len().max(self.families.members());
        self.lease.resize(self.lease.bytes().max(tables + LISTS * LISTED_CELL_BYTES * cells))
    }

    /// Passes the families on to the next generation's cells, from one that was `odd` or even.
    fn descend(&mut self, next: Vec<LiveCell>, odd: bool) -> Result<()> {
        self.around.clear();
        for at in 0..self.cells.len() {
            if at % CELLS_PER_RENEWAL == 0 {
                self.renew_lease()?;
                self.study.limits().check()?;
            }
            let (cell, family) = self.cells[at];
            let is_visible = self.study.shape.is_visible(cell.state);
            for (place, (dx, dy)) in offsets().enumerate() {
                let nothing = Neighbourhood { families: [NONE; 9], visible: 0, odd };
                let neighbourhood = self.around.entry((cell.x - dx, cell.y - dy)).or_insert(nothing);
                neighbourhood.families[place] = family;
                neighbourhood.visible |= if is_visible { bit((dx, dy)) as u16 } else { 0 };
            }
        }
        self.study.limits().count(CELL_WORK * self.cells.len() as Work);

        let inherit = |cell: LiveCell| (cell, self.families.unite(&self.around[&cell.position()].families));
        self.cells = next.into_iter().map(inherit).collect();
        for neighbourhood in self.around.values() {
            if neighbourhood.families[CENTRE] != NONE {
                self.families.unite(&neighbourhood.families);
            } else if neighbourhood.has_several_families() {
                let families = neighbourhood.families.map(|member| self.families.head_of(member));
                let neighbourhood = Neighbourhood { families, ..*neighbourhood };
                if neighbourhood.has_several_families() {
                    self.contested.insert(neighbourhood);
                }
            }
        }
        Ok(())
    }

    /// Unites families where one prevents a birth that another alone would give, and returns their cells.
    fn into_pieces(mut self) -> Vec<Vec<LiveCell>> {
        let table = self.study.rule.table().expect("objects are looked for only under rules with a table");
        let tables = [false, true].map(|odd| table.stored(odd));
        let mut contested: Vec<_> = self.contested.into_iter().collect();
        contested.sort_unstable();
        loop {
            let before = contested.len();
            contested.retain(|neighbourhood| {
                let families = neighbourhood.families.map(|member| self.families.head_of(member));
                let now = Neighbourhood { families, ..*neighbourhood };
                let gives_birth = |family| family != NONE && tables[usize::from(now.odd)].get(now.seen_alone(family));
                let is_prevented = families.into_iter().any(gives_birth);
                if is_prevented {
                    self.families.unite(&families);
                }
                !is_prevented
            });
            if contested.len() == before {
                break;
            }
        }
        self.families.gather(self.cells)
    }
}

/// `start` is sorted. Finds periods up to the length of the window.
pub(super) fn separate(study: &Study, start: &[LiveCell], odd: bool, window: i64) -> Result<Separation> {
    let mut sandbox = study.sandbox(start, odd)?;
    let mut lineage = Lineage {
        study,
        families: Families::new(start.len()),
        cells: start.iter().copied().zip(0..).collect(),
        around: AHashMap::new(),
        contested: AHashSet::new(),
        lease: study.limits().budget.lease("separating the objects"),
    };
    for _ in 0..window {
        let was_odd = sandbox.odd;
        sandbox.step()?;
        lineage.descend(sandbox.cells()?, was_odd)?;
    }

    let mut objects = Vec::new();
    let mut others = Vec::new();
    let mut explained = AHashSet::new();
    // A spark that dies at once joins no family, so an object's start is sought among all cells.
    let was_there = |object: &Object| object.cells_at(-window).all(|cell| start.binary_search(&cell).is_ok());
    for piece in lineage.into_pieces() {
        match study.object(&piece, sandbox.odd, window)?.filter(was_there) {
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
pub(super) const PAIR_WORK: Work = 40;

/// If no two objects with different velocities can ever meet, a common period of those that travel
/// near each other.
pub(super) fn common_period(study: &Study, objects: &[Object]) -> Result<Option<u64>> {
    let near = study.shape.interaction();
    let mut placed: Vec<_> = objects.iter().map(|object| (object.track(), object.orbit.period() as u64)).collect();
    // Ships come first and meet everything; the rest meet only what is beside them.
    placed.sort_by_key(|(track, _)| (!track.moves(), track.columns()));
    let mut common = 1;
    for (at, (track, period)) in placed.iter().enumerate() {
        study.limits().check()?;
        let [_, right] = track.columns();
        for (other, other_period) in &placed[at + 1..] {
            let [left, _] = other.columns();
            if !track.moves() && left > right + i128::from(near) {
                break;
            }
            study.limits().count(PAIR_WORK);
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
