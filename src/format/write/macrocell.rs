//! Writing macrocell.

use std::io::Write;

use foldhash::HashMap;

use super::common::hash_comments;
use super::rule_text;
use crate::cells::{LeafPlane, occupied, set_bits, state_at};
use crate::error::{Error, Result};
use crate::format::embedded::STATE_NUMBERING;
use crate::format::first_line::SHARED_SMALL;
use crate::format::first_line::{FirstLine, Job};
use crate::limits::JobLimits;
use crate::platform::stack::deeper;
use crate::store::{EMPTY, Id, Store};
use crate::tree::{LEAF_LEVEL, Memo, View};

/// The limits are checked once in this many nodes. A smaller file takes a moment, so it is finished whatever the time.
const NODES_PER_CHECK: u32 = 1 << 16;

struct Emitter<'a, W> {
    store: &'a Store,
    limits: &'a JobLimits,
    /// Without one, the nodes are only counted.
    output: Option<&'a mut W>,
    numbers: Memo<u32>,
    small: HashMap<(u32, [u32; 4]), u32>,
    written: u32,
}

impl<W: Write> Emitter<'_, W> {
    fn next_number(&mut self) -> Result<u32> {
        self.written += 1;
        if self.written.is_multiple_of(NODES_PER_CHECK) {
            self.limits.check()?;
        }
        if self.written < 1 << 31 {
            Ok(self.written)
        } else {
            Err(Error::too_large("the pattern has more than 2^31 macrocell nodes"))
        }
    }

    fn node(&mut self, level: u32, [nw, ne, sw, se]: [u32; 4]) -> Result<u32> {
        if let Some(output) = &mut self.output {
            writeln!(output, "{level} {nw} {ne} {sw} {se}")?;
        }
        self.next_number()
    }

    fn picture(&mut self, rows: [u8; 8]) -> Result<u32> {
        let Some(output) = &mut self.output else { return self.next_number() };
        let (mut line, mut length) = ([b'.'; 73], 0);
        for &row in &rows[..8 - u64::from_le_bytes(rows).leading_zeros() as usize / 8] {
            for x in set_bits(row.into()) {
                line[length + x] = b'*';
            }
            length += 9 - row.leading_zeros() as usize;
            line[length - 1] = b'$';
        }
        line[length] = b'\n';
        output.write_all(&line[..=length])?;
        self.next_number()
    }

    /// The number of a square within a leaf; at level 0, the cell's state.
    fn part(&mut self, leaf: &[LeafPlane], level: u32, (x, y): (usize, usize)) -> Result<u32> {
        let side = 1 << level;
        if (y..y + side).all(|row| occupied(leaf, row) >> x << (32 - side) == 0) {
            return Ok(0);
        }
        if level == 0 {
            return Ok(state_at(leaf, x, y).into());
        }
        let rows = (level == 3 && leaf.len() == 1).then(|| std::array::from_fn(|row| (leaf[0][y + row] >> x) as u8));
        let mut key = rows.map_or([0; 4], |rows: [u8; 8]| bytemuck::cast([u64::from_le_bytes(rows), 0]));
        if rows.is_none() {
            for (quadrant, child) in key.iter_mut().enumerate() {
                *child = self.part(leaf, level - 1, (x + quadrant % 2 * side / 2, y + quadrant / 2 * side / 2))?;
            }
        }
        if let Some(&number) = self.small.get(&(level, key)) {
            return Ok(number);
        }
        let number = match rows {
            Some(rows) => self.picture(rows)?,
            None => self.node(level, key)?,
        };
        if self.small.len() == SHARED_SMALL {
            self.small.clear();
        }
        if level < LEAF_LEVEL {
            self.small.insert((level, key), number);
        }
        Ok(number)
    }

    fn square(&mut self, id: Id, level: u32) -> Result<u32> {
        if let Some(number) = if id == EMPTY { Some(0) } else { self.numbers.get(id) } {
            return Ok(number);
        }
        let number = if level == LEAF_LEVEL {
            self.part(self.store.leaf(id), level, (0, 0))?
        } else {
            let mut numbers = [0; 4];
            for (number, child) in numbers.iter_mut().zip(self.store.children(id)) {
                *number = deeper(level, || self.square(child, level - 1))?;
            }
            self.node(level, numbers)?
        };
        Ok(self.numbers.insert(id, number))
    }
}

/// Returns the number of nodes.
fn emit<W: Write>(view: View<'_>, limits: &JobLimits, output: Option<&mut W>) -> Result<u32> {
    let mut emitter = Emitter {
        store: view.store,
        limits,
        output,
        numbers: Memo::new(view.store),
        small: HashMap::default(),
        written: 0,
    };
    emitter.square(view.tree.root, view.tree.level)?;
    Ok(emitter.written)
}

pub(crate) fn write<W: Write>(view: View<'_>, job: Option<&Job>, limits: &JobLimits, output: &mut W) -> Result<()> {
    let nodes = Some(emit::<W>(view, limits, None)? as usize);
    writeln!(output, "{}", FirstLine { is_ours: true, job: job.cloned(), nodes })?;
    rule_text::write_text_as_comments(&view.metadata.rule, "", output)?;
    writeln!(output, "#R {}", view.metadata.rule)?;
    if *view.generation != 0 {
        writeln!(output, "#G {}", view.generation)?;
    }
    if view.metadata.rule.states() > 2 {
        // Without this, lifelib takes the states of a macrocell file for its own numbering.
        writeln!(output, "{STATE_NUMBERING} golly")?;
    }
    hash_comments(view.metadata, output)?;
    emit(view, limits, Some(output)).map(drop)
}
