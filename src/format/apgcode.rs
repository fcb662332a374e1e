//! Catagolue's apgcodes: a kind and a period, then the cells in strips five rows high.
//!
//! Under Generations, further layers follow, each after a `_`. The second has the dying cells, and the rest have in binary
//! the generations that those have left after this one.

use std::collections::BTreeMap;

use nom::character::complete::{char, digit1, one_of};
use nom::{IResult, Parser};

use crate::cells::{LiveCell, Position, set_bits};
use crate::error::{Error, Result, excerpt};

const STRIP_HEIGHT: i64 = 5;
/// A column's digit is its five cells as bits, and so is below this.
const COLUMN_RADIX: u32 = 1 << STRIP_HEIGHT;
/// After `y`, one digit counts the empty columns beyond the least.
const GAP_RADIX: u32 = 36;
const LEAST_LONG_GAP: usize = 4;
/// A cell's bit in the first layer and in the second, and the first layer of its generations left.
const LIVE: u16 = 0b01;
const DYING: u16 = 0b10;
const FIRST_COUNTING_LAYER: u32 = 2;
const MOST_LAYERS: usize = FIRST_COUNTING_LAYER as usize + u8::BITS as usize;

/// A bit for each layer that a state is in.
fn layers_of(state: u8, states: u16) -> u16 {
    if state == 1 { LIVE } else { DYING | (states - 1 - u16::from(state)) << FIRST_COUNTING_LAYER }
}

/// `xs`, `xp` or `xq`, a number and `_`.
pub(super) fn prefix(text: &[u8]) -> IResult<&[u8], ()> {
    (one_of("xX"), one_of("spqSPQ"), digit1, char('_')).map(drop).parse(text)
}

/// The code with which a line starts, without what is written after it.
pub(super) fn leading_code(line: &[u8]) -> &[u8] {
    let length = line.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
    &line[..length]
}

/// Where the next column of five cells goes.
#[derive(Default)]
pub(super) struct Strips {
    x: i128,
    y: i128,
}

impl Strips {
    /// Calls `live` with the cells of the first symbol of a text. Returns its length, unless there is none.
    pub fn read_symbol(
        &mut self,
        text: &[u8],
        mut live: impl FnMut(i128, i128) -> Result<()>,
    ) -> Result<Option<usize>> {
        let digit = |at: usize, radix: u32| char::from(*text.get(at)?).to_digit(radix);
        match text.first().map(u8::to_ascii_lowercase) {
            Some(b'w') => self.x += 2,
            Some(b'x') => self.x += 3,
            Some(b'y') => {
                let more = digit(1, GAP_RADIX).ok_or_else(|| Error::syntax("the apgcode ends inside a gap"))?;
                self.x += LEAST_LONG_GAP as i128 + i128::from(more);
                return Ok(Some(2));
            }
            Some(b'z') => {
                self.x = 0;
                self.y += i128::from(STRIP_HEIGHT);
            }
            _ => {
                let Some(column) = digit(0, COLUMN_RADIX) else { return Ok(None) };
                for row in set_bits(column.into()) {
                    live(self.x, self.y + row as i128)?;
                }
                self.x += 1;
            }
        }
        Ok(Some(1))
    }
}

/// Calls `cell` with the place and the state of each cell of an apgcode that has nothing around it.
pub(crate) fn decode(code: &str, states: u16, mut cell: impl FnMut(i128, i128, u8) -> Result<()>) -> Result<()> {
    let refusal = || Error::syntax(format!("`{}` is not the apgcode of an object", excerpt(code)));
    let layers: Vec<_> = prefix(code.as_bytes()).map_err(|_| refusal())?.0.split(|&byte| byte == b'_').collect();
    if layers.len() > MOST_LAYERS || layers.iter().all(|layer| layer.is_empty()) {
        return Err(refusal());
    }
    let mut cells = BTreeMap::<_, u16>::new();
    for (layer, mut rest) in layers.into_iter().enumerate() {
        let mut strips = Strips::default();
        while !rest.is_empty() {
            let add = |x, y| {
                *cells.entry((y, x)).or_default() |= 1 << layer;
                Ok(())
            };
            rest = &rest[strips.read_symbol(rest, add)?.ok_or_else(refusal)?..];
        }
    }
    for ((y, x), layers) in cells {
        let state = (1..=(states - 1) as u8).find(|&state| layers_of(state, states) == layers).ok_or_else(|| {
            Error::syntax(format!(
                "the apgcode's cell at ({x}, {y}) is in no state of a Generations rule with {states}"
            ))
        })?;
        cell(x, y, state)?;
    }
    Ok(())
}

/// The part after the prefix, for cells whose least coordinates are 0.
pub(crate) fn encode(cells: &[LiveCell], states: u16) -> String {
    let used = cells.iter().fold(LIVE, |used, cell| used | layers_of(cell.state, states));
    let layer = |layer: u32| {
        let cells = cells.iter().filter(|cell| layers_of(cell.state, states) >> layer & 1 == 1);
        encode_layer(cells.map(|cell| cell.position()))
    };
    (0..=used.ilog2()).map(layer).collect::<Vec<_>>().join("_")
}

fn encode_layer(cells: impl Iterator<Item = Position>) -> String {
    let symbol = |value: usize| char::from_digit(value as u32, GAP_RADIX).expect("the value is below 36");
    let mut columns = BTreeMap::<(i64, i64), usize>::new();
    for (x, y) in cells {
        *columns.entry((y / STRIP_HEIGHT, x)).or_default() |= 1 << (y % STRIP_HEIGHT);
    }
    if columns.is_empty() {
        return symbol(0).into();
    }
    let (mut code, mut next) = (String::new(), (0, 0));
    for ((strip, x), column) in columns {
        code.extend((next.0..strip).map(|_| 'z'));
        let mut gap = (x - if strip == next.0 { next.1 } else { 0 }) as usize;
        while gap >= LEAST_LONG_GAP {
            let taken = gap.min(LEAST_LONG_GAP + GAP_RADIX as usize - 1);
            code.extend(['y', symbol(taken - LEAST_LONG_GAP)]);
            gap -= taken;
        }
        code.push_str(["", "0", "w", "x"][gap]);
        code.push(symbol(column));
        next = (strip, x + 1);
    }
    code
}
