//! Reading macrocell.

use nom::character::complete::{space1, u32 as number};
use nom::sequence::preceded;
use nom::{IResult, Parser};

use crate::cells::encode;
use crate::error::{Error, Result};
use crate::format::choice::missing_state;
use crate::format::preamble::named_rule;
use crate::format::reader::{Cells, Reader};
use crate::format::text::{LINE, after, decode};
use crate::limits::Lease;
use crate::store::{Id, Store};
use crate::tree::{LEAF_LEVEL, Tree, check_level};

/// The reader's own memory is checked once in this many nodes.
const NODES_PER_CHECK: usize = 4096;

const TIMELINE: &str = "its timeline";

/// One line of the file.
#[derive(Clone, Copy)]
struct Entry {
    level: u16,
    is_child: bool,
    /// Its id, or below the size of a leaf its place in `small`.
    place: u32,
}

/// The nodes read so far. Those below the size of a leaf wait in `small` for their parents.
struct Nodes {
    store: Store,
    /// Node 0 is empty.
    entries: Vec<Entry>,
    /// Up to level 3, a word of 8x8 cells for each plane. At level 4, four places in two words.
    small: Vec<u64>,
    lease: Lease,
}

impl Nodes {
    fn new(store: Store) -> Self {
        let lease = store.budget().lease("the file's list of nodes");
        let empty = Entry { level: 0, is_child: true, place: 0 };
        Self { small: vec![0; store.planes().max(2)], store, entries: vec![empty], lease }
    }

    fn push(&mut self, level: u32, place: u32) {
        self.entries.push(Entry {
            level: level.try_into().expect("the level has been checked"),
            is_child: false,
            place,
        });
    }

    /// The number of the last node.
    fn count(&self) -> usize {
        self.entries.len() - 1
    }

    fn push_small(&mut self, level: u32, words: impl IntoIterator<Item = u64>) {
        self.push(level, self.small.len() as u32);
        self.small.extend(words);
    }

    fn push_planes(&mut self, level: u32, plane: impl Fn(&[u64], usize) -> u64) {
        self.push(level, self.small.len() as u32);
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
            *part = match self.entries.get_mut(child as usize) {
                None => return Err(Error::syntax(format!("node {child} is not defined yet"))),
                Some(&mut Entry { level: found, .. }) if child != 0 && u32::from(found) + 1 != level => {
                    return Err(Error::syntax(format!(
                        "node {child} is of level {found}, so it cannot be a child of level {level}"
                    )));
                }
                Some(entry) => {
                    entry.is_child = true;
                    entry.place
                }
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
                self.push(level, bytemuck::cast(id));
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

    /// The format has no end marker, but a file that lacks its end leaves nodes that nothing refers to.
    fn sign_of_cut(&self, ends_in_line_break: bool) -> Option<String> {
        let (last, earlier) = self.entries.split_last()?;
        if let Some(node) = earlier.iter().position(|entry| !entry.is_child && entry.level >= last.level) {
            return Some(format!("nothing refers to node {node}, which is at least as large as the last"));
        }
        let may_lack_digits = !ends_in_line_break && earlier.last().is_some_and(|entry| !entry.is_child);
        may_lack_digits.then(|| format!("nothing refers to node {}, and the last line has no end", self.count() - 1))
    }

    /// The last node is the root.
    fn finish(mut self) -> Result<Cells> {
        let own_level = u32::from(self.entries[self.count()].level);
        if own_level == 0 {
            return Ok((self.store, Tree::EMPTY));
        }
        // A small root goes into the top left corner of the smallest tree, and is then centred.
        let level = own_level.max(Tree::EMPTY.level);
        for below in own_level..level {
            self.push_inner(below + 1, [self.count() as u32, 0, 0, 0])?;
        }
        let root = self.entries[self.count()].place;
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
            reader.unread = Some(TIMELINE);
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

/// The number of nodes that the first line of one of our files gives.
fn stated_count(signature: &[u8]) -> Option<usize> {
    let (_, count) = str::from_utf8(signature).ok()?.trim_end().strip_suffix(" nodes)")?.rsplit_once(' ')?;
    count.parse().ok()
}

fn check_end(nodes: &Nodes, stated_count: Option<usize>, reader: &Reader<'_>) -> Result<()> {
    let sign = match stated_count {
        Some(stated) if nodes.count() < stated => {
            Some(format!("it ends after {} of its {stated} nodes", nodes.count()))
        }
        _ if reader.text.place().0 == 1 => Some("it ends in its first line".into()),
        // Nothing refers to the frames of a timeline.
        _ if reader.unread == Some(TIMELINE) => None,
        _ => nodes.sign_of_cut(reader.text.at_line_start()),
    };
    let (line, column) = reader.text.last_place();
    sign.map_or(Ok(()), |sign| Err(Error::syntax(format!("the file may be cut: {sign}")).at(line, column)))
}

pub(in crate::format) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    let stated_count = stated_count(reader.text.line()?);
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
    check_end(&nodes, stated_count, reader)?;
    nodes.finish()
}
