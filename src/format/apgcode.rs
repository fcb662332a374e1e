//! Catagolue's apgcodes: a kind and a period, then the cells in strips five rows high.

use nom::bytes::complete::tag_no_case;
use nom::character::complete::satisfy;
use nom::sequence::preceded;
use nom::{IResult, Parser};

use super::reader::{Cells, Reader};
use super::signs::{apgcode_prefix, is_apgcode};
use crate::cells::{LiveCell, set_bits};
use crate::error::{Error, Result, excerpt};
use crate::geometry::Point;

fn digit(text: &[u8]) -> IResult<&[u8], u32> {
    satisfy(|c| c.is_ascii_alphanumeric()).map_opt(|c| c.to_digit(36)).parse(text)
}

/// Where the next column of five cells goes.
#[derive(Default)]
struct Strips {
    x: i128,
    y: i128,
}

impl Strips {
    /// Calls `live` with the cells of the first symbol of a text. Returns its length, unless there is none.
    fn read_symbol(&mut self, text: &[u8], mut live: impl FnMut(i128, i128) -> Result<()>) -> Result<Option<usize>> {
        let gap = preceded(tag_no_case("y"), digit).map(|more| (36, more));
        let Ok((rest, symbol)) = gap.or(digit.map(|value| (value, 0))).parse(text) else { return Ok(None) };
        match symbol {
            (32, _) => self.x += 2,
            (33, _) => self.x += 3,
            (34, _) => return Err(Error::syntax("the apgcode ends inside a gap")),
            (35, _) => (self.x, self.y) = (0, self.y + 5),
            (36, more) => self.x += 4 + i128::from(more),
            (column, _) => {
                for row in set_bits(column.into()) {
                    live(self.x, self.y + row as i128)?;
                }
                self.x += 1;
            }
        }
        Ok(Some(text.len() - rest.len()))
    }
}

/// Calls `live` with each cell of an apgcode that has nothing around it.
pub(crate) fn decode(code: &str, mut live: impl FnMut(i128, i128) -> Result<()>) -> Result<()> {
    let refusal = || Error::syntax(format!("`{}` is not the apgcode of an object", excerpt(code)));
    let mut rest = apgcode_prefix(code.as_bytes()).ok().filter(|(cells, ())| !cells.is_empty()).ok_or_else(refusal)?.0;
    let mut strips = Strips::default();
    while !rest.is_empty() {
        rest = &rest[strips.read_symbol(rest, &mut live)?.ok_or_else(refusal)?..];
    }
    Ok(())
}

pub(super) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    let line = reader.text.line()?;
    let (cells, ()) = apgcode_prefix(line)
        .map_err(|_| Error::syntax("this kind of apgcode names a behaviour and does not encode cells"))?;
    let length = line.len() - cells.len();
    reader.text.consume(length);
    let mut builder = reader.builder(Point::default());
    let (mut strips, mut any) = (Strips::default(), false);
    while let Some(length) = strips.read_symbol(reader.text.ahead()?, |x, y| builder.word(x, y, 1, 1))? {
        reader.text.consume(length);
        any = true;
    }
    reader.text.next_item()?;
    let is_second = is_apgcode(reader.text.line()?);
    match reader.text.next_item()? {
        Some(_) if any && is_second => builder.finish(),
        Some(b'_') => Err(Error::syntax("apgcodes with more than two states are not supported")),
        Some(_) => Err(reader.text.unexpected("an apgcode")),
        None if any => builder.finish(),
        None => Err(Error::syntax("the apgcode has no cells")),
    }
}

/// The part after the prefix, for cells whose least coordinates are 0.
pub(crate) fn encode(cells: &[LiveCell]) -> String {
    let symbol = |value: usize| char::from_digit(value as u32, 36).expect("the value is below 36");
    let mut columns = std::collections::BTreeMap::<(i64, i64), usize>::new();
    for cell in cells {
        *columns.entry((cell.y / 5, cell.x)).or_default() |= 1 << (cell.y % 5);
    }
    let (mut code, mut next) = (String::new(), (0, 0));
    for ((strip, x), column) in columns {
        code.extend((next.0..strip).map(|_| 'z'));
        let mut gap = (x - if strip == next.0 { next.1 } else { 0 }) as usize;
        while gap >= 4 {
            let taken = gap.min(39);
            code.extend(['y', symbol(taken - 4)]);
            gap -= taken;
        }
        code.push_str(["", "0", "w", "x"][gap]);
        code.push(symbol(column));
        next = (strip, x + 1);
    }
    code
}
