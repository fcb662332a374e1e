//! A text that is one apgcode.

use super::reader::{Cells, Reader};
use super::signature::is_apgcode;
use crate::error::{Error, Result};
use crate::format::apgcode::{Strips, decode, leading_code, prefix};
use crate::format::container::text::LINE;
use crate::geometry::Point;
use crate::tree::Builder;

/// Reads a code that has layers for the dying cells of a Generations rule.
fn read_layers(reader: &mut Reader<'_>, code: &str) -> Result<Cells> {
    let rule = &reader.metadata.rule;
    if rule.states() == 2 || !rule.shape().only_decays {
        let cause = format!("this apgcode has layers for the dying cells of a Generations rule, which {rule} is not");
        return Err(Error::syntax(cause).remedy("name its rule"));
    }
    if code.len() >= LINE {
        return Err(Error::too_large(format!("an apgcode with layers must be shorter than {LINE} letters")));
    }
    let mut builder = reader.builder(Point::default());
    decode(code, rule.states(), |x, y, state| builder.word(x, y, 1, state))?;
    reader.text.consume(code.len());
    finish(reader, builder)
}

fn finish(reader: &mut Reader<'_>, builder: Builder) -> Result<Cells> {
    match reader.text.next_item()? {
        Some(_) if !is_apgcode(reader.text.line()?) => Err(reader.text.unexpected("an apgcode")),
        _ => builder.finish(),
    }
}

pub(super) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    let line = reader.text.line()?;
    let (cells, ()) =
        prefix(line).map_err(|_| Error::syntax("this kind of apgcode names a behaviour and does not encode cells"))?;
    let length = line.len() - cells.len();
    let code = leading_code(line);
    if code[length..].contains(&b'_') {
        let code = String::from_utf8_lossy(code).into_owned();
        return read_layers(reader, &code);
    }
    reader.text.consume(length);
    let mut builder = reader.builder(Point::default());
    let (mut strips, mut any) = (Strips::default(), false);
    while let Some(length) = strips.read_symbol(reader.text.ahead()?, |x, y| builder.word(x, y, 1, 1))? {
        reader.text.consume(length);
        any = true;
    }
    match reader.text.next_item()? {
        _ if any => finish(reader, builder),
        Some(_) => Err(reader.text.unexpected("an apgcode")),
        None => Err(Error::syntax("the apgcode has no cells")),
    }
}
