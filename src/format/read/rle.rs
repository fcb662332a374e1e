//! Run-length encoding, with Golly's `#CXRLE` position and generation.

use super::header::{Header, is_header};
use super::preamble::Preamble;
use super::reader::{Cells, Reader};
use super::rule_choice::RuleText;
use super::runs::{Body, Dialect};
use crate::error::{Error, Result, printable};
use crate::format::container::text::LINE;
use crate::geometry::Point;
use crate::number::Int;
use crate::rule::Rule;

/// Reads the header line, if there is one. Returns its width and height, and its rule.
fn read_header(reader: &mut Reader<'_>) -> Result<([Int; 2], Option<RuleText>)> {
    let line = reader.text.line()?;
    if !is_header(line) {
        return Ok(Default::default());
    }
    let Header { size, rule, generation, unknown_keys, has_ignored_keys, length } =
        Header::parse(line, line.len() < LINE)?;
    let (line, start) = reader.text.place();
    if let Some(generation) = generation {
        reader.set_generation(&generation)?;
    }
    for key in unknown_keys {
        reader.note(format!("the header's key `{}` is unknown, and was ignored", printable(&key)));
    }
    if has_ignored_keys {
        reader.leave_unread("the header's further keys");
    }
    reader.text.consume(length);
    Ok((size, rule.map(|(text, column)| RuleText { text, place: (line, start + column as u64) })))
}

/// Takes the header's rule, or else the one that is named above it.
fn choose_rule(reader: &mut Reader<'_>, in_header: Option<&RuleText>, above: Option<&RuleText>) {
    if let Some(rule) = in_header.or(above) {
        reader.set_rule_from(rule);
    }
    if let (Some(_), Some(RuleText { text, place: (line, _) })) = (in_header, above)
        && !reader.choice.is_fixed()
        && text.parse().is_ok_and(|other: Rule| other.unbounded().base() != reader.metadata.rule.unbounded().base())
    {
        reader.note(format!("line {line} names the rule {}, but the header's own was taken", printable(text)));
    }
}

/// Nothing but a line break shows that the last row of a body without its `!` is whole.
fn check_end(body: &Body, height: &Int, reader: &Reader<'_>) -> Result<()> {
    let sign = if *height > body.rows() {
        format!("ends after {} of its {height} rows", body.rows())
    } else if !reader.text.at_line_start() {
        "no line break after its last row".into()
    } else {
        return Ok(());
    };
    let (line, column) = reader.text.last_place();
    Err(Error::syntax(format!("the file may be cut: it has no closing `!`, and {sign}")).at(line, column))
}

pub(crate) fn read(reader: &mut Reader<'_>, mut preamble: Preamble) -> Result<Cells> {
    let has_header = is_header(reader.text.line()?);
    let (size, rule) = read_header(reader)?;
    while reader.text.next_item()? == Some(b'#') {
        preamble.read_line(reader)?;
    }
    choose_rule(reader, rule.as_ref(), preamble.rule_above_rle());
    if preamble.has_corner {
        reader.leave_unread("the position on its #P or #R line");
    }
    if reader.text.next_item()?.is_none() && size.iter().all(|side| *side > 0) {
        return Err(Error::syntax("no cells follow the header"));
    }
    let origin = preamble.position.unwrap_or_else(|| {
        let Some(grid) = reader.metadata.rule.grid else { return Point::default() };
        let fits = |side: &Int, size: i64| *side > 0 && (size == 0 || *side <= size);
        if fits(&size[0], grid.x.size) && fits(&size[1], grid.y.size) {
            (-(&size[0] / 2), -(&size[1] / 2)).into()
        } else {
            (grid.x.start(), grid.y.start()).into()
        }
    });
    let mut body = Body::new(reader.builder(origin), Dialect::Rle);
    body.read(reader)?;
    let ending = if has_header && !body.is_closed { check_end(&body, &size[1], reader) } else { Ok(()) };
    let cells = body.finish(reader)?;
    ending.map(|()| cells)
}
