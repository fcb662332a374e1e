//! Reading macrocell.

use nom::character::complete::{space1, u32 as number};
use nom::sequence::preceded;
use nom::{IResult, Parser};

use super::nodes::Nodes;
use super::reader::{Cells, Reader};
use super::rule_choice::missing_state;
use crate::error::{Error, Result};
use crate::format::container::markup::after;
use crate::format::container::text::{LINE, decode};
use crate::format::embedded::named_rule;
use crate::format::first_line::FirstLine;

/// The reader's own memory is checked once in this many nodes.
const NODES_PER_CHECK: usize = 4096;

const TIMELINE: &str = "its timeline";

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

pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    let signature = FirstLine::parse(reader.text.line()?);
    reader.pass_over_signature()?;
    while reader.text.next_item()? == Some(b'#') {
        read_directive(reader, false)?;
    }
    let mut nodes = Nodes::new(reader.store(), signature.is_ours);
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
                nodes.push_picture(cells);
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
        if nodes.count().is_multiple_of(NODES_PER_CHECK) {
            nodes.check_memory()?;
        }
    }
    check_end(&nodes, signature.nodes, reader)?;
    nodes.finish()
}
