//! `@TREE`: a decision diagram, written out from the bottom up.

use super::line::Line;
use crate::cells::Position;
use crate::error::{Result, excerpt};
use crate::rule::diagram::{Diagram, Function};

/// NW NE SW SE N W E S C. A tree of four neighbours has the last five.
const INPUTS: [Position; 9] = [(-1, -1), (1, -1), (-1, 1), (1, 1), (0, -1), (-1, 0), (1, 0), (0, 1), (0, 0)];

struct Node {
    depth: u64,
    /// Earlier nodes, or at depth 1 states.
    children: Vec<usize>,
}

impl Function for &[Node] {
    type Summary = usize;

    fn read(&mut self, &node: &usize, _: usize) -> Result<Vec<usize>> {
        Ok(self[node].children.clone())
    }

    fn outcome(&self, &state: &usize) -> u8 {
        state as u8
    }
}

fn number(line: &Line, word: &str) -> Result<u64> {
    word.parse().map_err(|_| line.error(format!("`{}` is not a number", excerpt(word))))
}

fn node(line: &Line, states: u16, earlier: &[Node]) -> Result<Node> {
    let words = line.text.split([' ', ',']).filter(|word| !word.is_empty());
    let numbers = words.map(|word| number(line, word)).collect::<Result<Vec<_>>>()?;
    if numbers.len() != usize::from(states) + 1 {
        return Err(line.error(format!("a node has {} numbers, but needs a depth and {states} more", numbers.len())));
    }
    let depth = numbers[0];
    if !(1..=INPUTS.len() as u64).contains(&depth) {
        return Err(line.error(format!("a node has depth {depth}, but must have 1 to {}", INPUTS.len())));
    }
    let child = |&child: &u64| match usize::try_from(child).ok().and_then(|child| earlier.get(child)) {
        _ if depth == 1 => line.state(child, states).map(usize::from),
        Some(node) if node.depth + 1 == depth => Ok(child as usize),
        Some(_) => Err(line.error(format!("node {child} is not of depth {}", depth - 1))),
        None => Err(line.error(format!("node {child} is not defined yet"))),
    };
    Ok(Node { depth, children: numbers[1..].iter().map(child).collect::<Result<_>>()? })
}

/// The diagram and the number of states.
pub(super) fn compile(heading: &Line, lines: &[Line]) -> Result<(Diagram, u16)> {
    let (settings, lines) = lines.split_at(lines.iter().take_while(|line| line.text.contains(['=', ':'])).count());
    let setting = |key: &str| {
        let found = settings.iter().find_map(|line| {
            let (name, value) = line.text.split_once(['=', ':'])?;
            (name.trim().to_lowercase().replace("bour", "bor") == key).then(|| (line, value.trim()))
        });
        found.ok_or_else(|| heading.error(format!("the tree has no `{key}=` line before its nodes")))
    };
    let states = setting("num_states").and_then(|(line, value)| line.states(value))?;
    let inputs = match setting("num_neighbors")? {
        (_, "4") => &INPUTS[4..],
        (_, "8") => &INPUTS[..],
        (line, _) => return Err(line.error("num_neighbors must be 4 or 8")),
    };
    let mut nodes = Vec::new();
    for line in lines {
        nodes.push(node(line, states, &nodes)?);
    }
    let (line, count) = setting("num_nodes")?;
    if number(line, count)? != nodes.len() as u64 {
        return Err(line.error(format!("num_nodes is {count}, but the tree has {} nodes", nodes.len())));
    }
    if nodes.last().is_none_or(|root| root.depth != inputs.len() as u64) {
        return Err(lines.last().unwrap_or(line).error(format!("the last node must be of depth {}", inputs.len())));
    }
    let root = nodes.len() - 1;
    let amid_empty_space = inputs[1..].iter().fold(root, |node, _| nodes[node].children[0]);
    if nodes[amid_empty_space].children[0] != 0 {
        return Err(lines[amid_empty_space].live_background());
    }
    Ok((Diagram::build(inputs, &nodes[..], root)?, states))
}
