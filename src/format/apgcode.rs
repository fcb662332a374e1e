//! Catagolue's apgcodes: a kind and a period, then the cells in strips five rows high.

use nom::character::complete::{char, digit1, one_of};
use nom::{IResult, Parser};

use crate::cells::{LiveCell, set_bits};
use crate::error::{Error, Result, excerpt};

const STRIP_HEIGHT: i64 = 5;
/// A column's digit is its five cells as bits, and so is below this.
const COLUMN_RADIX: u32 = 1 << STRIP_HEIGHT;
/// After `y`, one digit counts the empty columns beyond the least.
const GAP_RADIX: u32 = 36;
const LEAST_LONG_GAP: usize = 4;

/// `xs`, `xp` or `xq`, a number and `_`.
pub(super) fn prefix(text: &[u8]) -> IResult<&[u8], ()> {
    (one_of("xX"), one_of("spqSPQ"), digit1, char('_')).map(drop).parse(text)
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

/// Calls `live` with each cell of an apgcode that has nothing around it.
pub(crate) fn decode(code: &str, mut live: impl FnMut(i128, i128) -> Result<()>) -> Result<()> {
    let refusal = || Error::syntax(format!("`{}` is not the apgcode of an object", excerpt(code)));
    let mut rest = prefix(code.as_bytes()).ok().filter(|(cells, ())| !cells.is_empty()).ok_or_else(refusal)?.0;
    let mut strips = Strips::default();
    while !rest.is_empty() {
        rest = &rest[strips.read_symbol(rest, &mut live)?.ok_or_else(refusal)?..];
    }
    Ok(())
}

/// The part after the prefix, for cells whose least coordinates are 0.
pub(crate) fn encode(cells: &[LiveCell]) -> String {
    let symbol = |value: usize| char::from_digit(value as u32, GAP_RADIX).expect("the value is below 36");
    let mut columns = std::collections::BTreeMap::<(i64, i64), usize>::new();
    for cell in cells {
        *columns.entry((cell.y / STRIP_HEIGHT, cell.x)).or_default() |= 1 << (cell.y % STRIP_HEIGHT);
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
