//! Splits cells into pieces that evolve independently of each other.
//!
//! The pattern is watched for a window of generations. Cells belong together if they touch, if one
//! descends from the other, or if one piece alone would give a birth that the other prevents. So a
//! pulsar stays whole, and two blocks side by side come apart.

use ahash::AHashMap;

use super::object::{Lab, Object, Position};
use crate::engine::Cell;
use crate::error::{Error, Result};
use crate::rule::table::{CENTRE, bit, offsets};

const NONE: u32 = u32::MAX;

/// A union-find forest over the cells that the window starts with.
struct Families(Vec<u32>);

impl Families {
    fn find(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            self.0[member as usize] = self.0[self.0[member as usize] as usize];
            member = self.0[member as usize];
        }
        member
    }

    fn unite(&mut self, members: &[u32; 9]) -> u32 {
        let mut head = NONE;
        for &member in members.iter().filter(|&&member| member != NONE) {
            let other = self.find(member);
            head = if head == NONE { other } else { head };
            self.0[other as usize] = head;
        }
        head
    }
}

/// The pieces at the end of a window, at which their clock reads 0.
pub(super) struct Separation {
    /// Those that were periodic throughout the window.
    pub objects: Vec<Object>,
    pub others: Vec<Vec<Cell>>,
    /// Whether there was nothing but the objects throughout.
    pub complete: bool,
}

/// The families of the cells around one position, from NW to SE, and which of them are alive.
type Neighbourhood = ([u32; 9], usize);

/// `start` is sorted. Finds periods up to the length of the window.
pub(super) fn separate(lab: &Lab, start: &[Cell], odd: bool, window: i64) -> Result<Separation> {
    let mut families = Families((0..start.len() as u32).collect());
    let mut sandbox = lab.sandbox(start, odd)?;
    let mut cells: Vec<(Cell, u32)> = start.iter().copied().zip(0..).collect();
    let mut around = AHashMap::<Position, Neighbourhood>::new();
    // Dead cells that stay dead while they see more than one family.
    let mut contested = ahash::AHashSet::<(Neighbourhood, bool)>::new();
    for _ in 0..window {
        lab.options.check()?;
        if (cells.len() + contested.len() / 8) as u64 > lab.cell_limit() {
            return Err(Error::memory(lab.options.memory_cap()));
        }
        around.clear();
        for &(((x, y), state), family) in &cells {
            for (place, (dx, dy)) in offsets().enumerate() {
                let (members, alive) = around.entry((x - dx, y - dy)).or_insert(([NONE; 9], 0));
                members[place] = family;
                *alive |= if state == 1 { bit((dx, dy)) } else { 0 };
            }
        }
        let was_odd = sandbox.odd;
        sandbox.step()?;
        cells = sandbox.cells().into_iter().map(|cell| (cell, families.unite(&around[&cell.0].0))).collect();
        for &(members, alive) in around.values() {
            if members[4] != NONE {
                families.unite(&members);
            } else if members.iter().filter(|&&member| member != NONE).count() > 1 {
                let members = members.map(|member| if member == NONE { NONE } else { families.find(member) });
                if members.iter().max_by_key(|&&member| member.wrapping_add(1)) != members.iter().min() {
                    contested.insert(((members, alive), was_odd));
                }
            }
        }
    }

    let tables = [lab.rule.stored_table(false), lab.rule.stored_table(true)];
    let mut contested: Vec<_> = contested.into_iter().collect();
    contested.sort_unstable();
    let mut before = usize::MAX;
    while std::mem::replace(&mut before, contested.len()) != contested.len() {
        contested.retain(|&((members, alive), odd)| {
            let heads = members.map(|member| if member == NONE { NONE } else { families.find(member) });
            let alone =
                |head: u32| offsets().zip(heads).filter(|seen| seen.1 == head).map(|seen| bit(seen.0)).sum::<usize>();
            let prevented =
                heads.iter().any(|&head| head != NONE && tables[usize::from(odd)].get(alone(head) & alive & !CENTRE));
            if prevented {
                families.unite(&members);
            }
            !prevented
        });
    }

    let mut pieces = std::collections::BTreeMap::<u32, Vec<Cell>>::new();
    cells.into_iter().for_each(|(cell, family)| pieces.entry(families.find(family)).or_default().push(cell));
    let mut separation = Separation { objects: Vec::new(), others: Vec::new(), complete: true };
    let mut explained = ahash::AHashSet::new();
    for last in pieces.into_values() {
        // A spark that dies at once joins no family, so an object's start is sought among all cells.
        let object = lab.object(&last, sandbox.odd, window)?;
        match object.filter(|object| object.cells_at(-window).all(|cell| start.binary_search(&cell).is_ok())) {
            Some(object) => {
                explained.extend(object.cells_at(-window));
                separation.objects.push(object);
            }
            None => separation.others.push(last),
        }
    }
    separation.complete = separation.others.is_empty() && explained.len() == start.len();
    Ok(separation)
}
