//! A text that is one apgcode.

use super::reader::{Cells, Reader};
use super::signature::is_apgcode;
use crate::error::{Error, Result};
use crate::format::apgcode::{Strips, prefix};
use crate::geometry::Point;

pub(super) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    let line = reader.text.line()?;
    let (cells, ()) =
        prefix(line).map_err(|_| Error::syntax("this kind of apgcode names a behaviour and does not encode cells"))?;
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
