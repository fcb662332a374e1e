//! Macrocell: a quadtree written bottom up, a node to a line.

use std::io::Write;

use ahash::AHashMap;
use nom::character::complete::{space1, u32 as number};
use nom::sequence::preceded;
use nom::{IResult, Parser};

use super::choice::missing_state;
use super::embedded;
use super::preamble::named_rule;
use super::reader::{Cells, Reader, STATE_NUMBERING};
use super::text::{LINE, after, decode};
use super::writer::hash_comments;
use crate::cells::{LeafPlane, encode, occupied, set_bits, state_at};
use crate::error::{Error, Result};
use crate::limits::Lease;
use crate::platform::stack::deeper;
use crate::store::{EMPTY, Id, Store};
use crate::tree::{LEAF_LEVEL, Memo, Tree, View, check_level};

/// The reader's own memory is checked once in this many nodes.
const NODES_PER_CHECK: usize = 4096;

/// The nodes read so far. Those below the size of a leaf wait in `small` for their parents.
struct Nodes {
    store: Store,
    /// Each node's level, and its id or its place in `small`. Node 0 is empty.
    entries: Vec<(u32, u32)>,
    /// Up to level 3, a word of 8x8 cells for each plane. At level 4, four places in two words.
    small: Vec<u64>,
    lease: Lease,
}

impl Nodes {
    fn new(store: Store) -> Self {
        let lease = store.budget().lease("the file's list of nodes");
        Self { small: vec![0; store.planes().max(2)], store, entries: vec![(0, 0)], lease }
    }

    fn push_small(&mut self, level: u32, words: impl IntoIterator<Item = u64>) {
        self.entries.push((level, self.small.len() as u32));
        self.small.extend(words);
    }

    fn push_planes(&mut self, level: u32, plane: impl Fn(&[u64], usize) -> u64) {
        self.entries.push((level, self.small.len() as u32));
        for index in 0..self.store.planes() {
            self.small.push(plane(&self.small, index));
        }
    }

    fn push_cells(&mut self, states: [u8; 4]) {
        self.push_planes(1, |_, plane| {
            states.iter().zip([0, 1, 8, 9]).map(|(&state, bit)| u64::from(encode(state) >> plane & 1) << bit).sum()
        });
    }

    fn push_inner(&mut self, level: u32, children: [u32; 4]) -> Result<()> {
        check_level(level)?;
        let mut parts = [0; 4];
        for (part, child) in parts.iter_mut().zip(children) {
            *part = match self.entries.get(child as usize) {
                None => return Err(Error::syntax(format!("node {child} is not defined yet"))),
                Some(&(found, _)) if child != 0 && found + 1 != level => {
                    return Err(Error::syntax(format!(
                        "node {child} is of level {found}, so it cannot be a child of level {level}"
                    )));
                }
                Some(entry) => entry.1,
            };
        }
        match level {
            ..=3 => {
                let half = 1 << (level - 1);
                self.push_planes(level, |small, plane| {
                    parts
                        .iter()
                        .zip([0, 1, 8, 9])
                        .map(|(&part, step)| small[part as usize + plane] << (half * step))
                        .sum()
                });
            }
            4 => self.push_small(level, bytemuck::cast::<_, [u64; 2]>(parts)),
            _ => {
                let id =
                    if level == LEAF_LEVEL { self.leaf(parts)? } else { self.store.join(bytemuck::cast(parts))? };
                self.entries.push((level, bytemuck::cast(id)));
            }
        }
        Ok(())
    }

    /// The leaf made of four level 4 nodes.
    fn leaf(&mut self, parts: [u32; 4]) -> Result<Id> {
        let small = &self.small;
        let eighths = parts.map(|part| bytemuck::cast::<_, [u32; 4]>([small[part as usize], small[part as usize + 1]]));
        self.store.make_leaf(|_, plane| {
            let mut rows = [0; 32];
            for (x, y) in (0..16).map(|at| (at % 4, at / 4)) {
                let cells = small[eighths[y / 2 * 2 + x / 2][y % 2 * 2 + x % 2] as usize + plane];
                for (row, byte) in rows[8 * y..].iter_mut().zip(cells.to_le_bytes()) {
                    *row |= u32::from(byte) << (8 * x);
                }
            }
            rows
        })
    }

    /// Holds the tables of this reader and the store to the cap together.
    fn check_memory(&mut self) -> Result<()> {
        if self.entries.len().max(self.small.len()) >= 1 << 31 {
            return Err(Error::too_large("the file has more than 2^31 macrocell nodes"));
        }
        self.store.lease_beside(&mut self.lease, size_of_val(&self.entries[..]) + size_of_val(&self.small[..]))
    }

    /// The last node is the root.
    fn finish(mut self) -> Result<Cells> {
        let own_level = self.entries[self.entries.len() - 1].0;
        if own_level == 0 {
            return Ok((self.store, Tree::EMPTY));
        }
        // A small root goes into the top left corner of the smallest tree, and is then centred.
        let level = own_level.max(Tree::EMPTY.level);
        for below in own_level..level {
            self.push_inner(below + 1, [self.entries.len() as u32 - 1, 0, 0, 0])?;
        }
        let (_, root) = self.entries[self.entries.len() - 1];
        let tree = Tree { root: bytemuck::cast(root), level };
        let shift = if own_level < level { 32 - (1 << (own_level - 1)) } else { 0 };
        let tree = self.store.translate(tree, &(shift, shift).into())?;
        Ok((self.store, tree))
    }
}

fn node(line: &[u8]) -> IResult<&[u8], (u32, [u32; 4])> {
    let child = || preceded(space1, number);
    (number, (child(), child(), child(), child()).map(Into::into)).parse(line)
}

/// The cells of an 8x8 leaf, and the bytes that they took.
fn picture(line: &[u8]) -> Result<(u64, usize), (Error, usize)> {
    let (mut cells, mut x, mut y) = (0, 0, 0);
    for (at, &byte) in line.iter().enumerate() {
        match byte {
            b'$' => (x, y) = (0, y + 1),
            b'.' | b'*' if x >= 8 => return Err((Error::syntax("a leaf is wider than 8 cells"), at)),
            b'.' | b'*' if y >= 8 => return Err((Error::syntax("a leaf is taller than 8 cells"), at)),
            b'.' | b'*' => (cells, x) = (cells | u64::from(byte == b'*') << (8 * y + x), x + 1),
            _ => return Ok((cells, at)),
        }
    }
    Ok((cells, line.len()))
}

/// The rule on a line. `#R` must be one, while `#r` and `#Rules` may start a comment.
fn rule_on(line: &[u8], has_rule: bool) -> Option<String> {
    let is_word = line.get(2).is_some_and(u8::is_ascii_lowercase) && line.get(3).is_some_and(u8::is_ascii_alphabetic);
    match line.strip_prefix(b"#R") {
        Some(rule) if !is_word => Some(decode(rule)),
        _ if has_rule => None,
        _ => named_rule(line),
    }
}

/// The generation on a line. `#G` must be one, while `#g` and `#Gliders` may start a comment.
fn generation_on(line: &[u8]) -> Option<&[u8]> {
    let text = after(line, "#G")?;
    let starts_word = match line[1] {
        b'G' => text.first().is_some_and(u8::is_ascii_lowercase),
        _ => text.trim_ascii().first().is_none_or(u8::is_ascii_alphabetic),
    };
    (!starts_word).then_some(text)
}

fn read_directive(reader: &mut Reader<'_>, after_nodes: bool) -> Result<()> {
    let line = reader.text.line()?.to_vec();
    match (rule_on(&line, reader.choice.in_file.is_some() || after_nodes), generation_on(&line)) {
        (None, None) if after(&line, "#FRAME").is_some() => {
            reader.note("the timeline was skipped, and its last node read as the pattern".into());
        }
        (None, None) => return reader.hash_comment(),
        _ if line.len() == LINE => return Err(Error::too_large("the line is too long")),
        (Some(_), _) if after_nodes => return Err(Error::syntax("the rule must come before the nodes")),
        (Some(rule), _) => reader.set_rule(&rule),
        (None, Some(generation)) => reader.set_generation(generation)?,
    }
    reader.text.skip_line()
}

/// The nodes have their planes already, so no later rule text can allow more states.
fn states_of_cells(reader: &mut Reader<'_>, numbers: [u32; 4]) -> Result<[u8; 4]> {
    let states = reader.file_states();
    let [nw, ne, sw, se] = numbers
        .map(|state| if state < states.into() { reader.state(state) } else { Err(missing_state(state, states)) });
    Ok([nw?, ne?, sw?, se?])
}

pub(super) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    reader.pass_over_signature()?;
    while reader.text.next_item()? == Some(b'#') {
        read_directive(reader, false)?;
    }
    let mut nodes = Nodes::new(reader.store());
    while let Some(first) = reader.text.next_item()? {
        let ahead = reader.text.ahead()?;
        let length = match first {
            b'#' => {
                read_directive(reader, true)?;
                continue;
            }
            b'[' if after(ahead, "[M2]").is_some() => break,
            b'@' if after(ahead, "@RULE").is_some() => break,
            b'.' | b'*' | b'$' => {
                let (cells, length) = picture(ahead).map_err(|(error, at)| {
                    reader.text.consume(at);
                    error
                })?;
                nodes.push_planes(3, |_, plane| if plane == 0 { cells } else { 0 });
                length
            }
            b'0'..=b'9' => {
                let (rest, (level, children)) =
                    node(ahead).map_err(|_| Error::syntax("incomplete node: expected a level and four numbers"))?;
                let length = ahead.len() - rest.len();
                match level {
                    0 => return Err(Error::syntax("a node has level 0")),
                    1 => nodes.push_cells(states_of_cells(reader, children)?),
                    _ => nodes.push_inner(level, children)?,
                }
                length
            }
            _ => return Err(reader.text.unexpected("a macrocell file")),
        };
        reader.text.consume(length);
        reader.text.expect_line_end("unexpected text after a node")?;
        if nodes.entries.len().is_multiple_of(NODES_PER_CHECK) {
            nodes.check_memory()?;
        }
    }
    nodes.finish()
}

/// The most nodes below leaf size that are remembered for sharing. Writing one again is harmless.
const SHARED_SMALL: usize = 50_000;

struct Emitter<'a, W> {
    store: &'a Store,
    output: &'a mut W,
    numbers: Memo<u32>,
    small: AHashMap<(u32, [u32; 4]), u32>,
    written: u32,
}

impl<W: Write> Emitter<'_, W> {
    fn next_number(&mut self) -> Result<u32> {
        self.written += 1;
        if self.written < 1 << 31 {
            Ok(self.written)
        } else {
            Err(Error::too_large("the pattern has more than 2^31 macrocell nodes"))
        }
    }

    fn node(&mut self, level: u32, [nw, ne, sw, se]: [u32; 4]) -> Result<u32> {
        writeln!(self.output, "{level} {nw} {ne} {sw} {se}")?;
        self.next_number()
    }

    fn picture(&mut self, rows: [u8; 8]) -> Result<u32> {
        let (mut line, mut length) = ([b'.'; 73], 0);
        for &row in &rows[..8 - u64::from_le_bytes(rows).leading_zeros() as usize / 8] {
            for x in set_bits(row.into()) {
                line[length + x] = b'*';
            }
            length += 9 - row.leading_zeros() as usize;
            line[length - 1] = b'$';
        }
        line[length] = b'\n';
        self.output.write_all(&line[..=length])?;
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

pub(super) fn write(view: View<'_>, output: &mut impl Write) -> Result<()> {
    writeln!(output, "[M2] (macrolife {})", env!("CARGO_PKG_VERSION"))?;
    embedded::write_text_as_comments(&view.metadata.rule, output)?;
    embedded::write_marks(&view.metadata.rule, output)?;
    writeln!(output, "#R {}", view.metadata.rule)?;
    if *view.generation != 0 {
        writeln!(output, "#G {}", view.generation)?;
    }
    if view.metadata.rule.states() > 2 {
        // Without this, lifelib takes the states of a macrocell file for its own numbering.
        writeln!(output, "{STATE_NUMBERING} golly")?;
    }
    hash_comments(view.metadata, output)?;
    let mut emitter =
        Emitter { store: view.store, output, numbers: Memo::new(view.store), small: AHashMap::new(), written: 0 };
    emitter.square(view.tree.root, view.tree.level).map(drop)
}
