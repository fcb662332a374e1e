//! Catagolue's apgcodes: a kind and a period, then the cells in strips five rows high.

use nom::bytes::complete::tag_no_case;
use nom::character::complete::satisfy;
use nom::sequence::preceded;
use nom::{IResult, Parser};

use super::reader::{Cells, Reader};
use super::signs::{apgcode_prefix, is_apgcode};
use crate::cells::{LiveCell, set_bits};
use crate::error::{Error, Result};
use crate::geometry::Point;

fn digit(text: &[u8]) -> IResult<&[u8], u32> {
    satisfy(|c| c.is_ascii_alphanumeric()).map_opt(|c| c.to_digit(36)).parse(text)
}

pub(super) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    let line = reader.text.line()?;
    let (cells, ()) = apgcode_prefix(line)
        .map_err(|_| Error::syntax("this kind of apgcode names a behaviour and does not encode cells"))?;
    let length = line.len() - cells.len();
    reader.text.consume(length);
    let mut builder = reader.builder(Point::default());
    let (mut x, mut y, mut any) = (0i128, 0i128, false);
    loop {
        let ahead = reader.text.ahead()?;
        let gap = preceded(tag_no_case("y"), digit).map(|more| (36, more));
        let Ok((rest, symbol)) = gap.or(digit.map(|value| (value, 0))).parse(ahead) else { break };
        match symbol {
            (32, _) => x += 2,
            (33, _) => x += 3,
            (34, _) => return Err(Error::syntax("the apgcode ends inside a gap")),
            (35, _) => (x, y) = (0, y + 5),
            (36, more) => x += 4 + i128::from(more),
            (column, _) => {
                for row in set_bits(column.into()) {
                    builder.word(x, y + row as i128, 1, 1)?;
                }
                x += 1;
            }
        }
        let length = ahead.len() - rest.len();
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
