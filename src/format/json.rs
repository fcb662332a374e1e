//! A board in JSON: a list of rows of numbers or booleans.

use json_event_parser::{JsonEvent, LowLevelJsonParser};
use nom::Parser;
use nom::bytes::complete::{is_a, is_not};
use nom::character::complete::{char, digit1, multispace0};

use super::reader::{Cells, Reader};
use super::rows::Rows;
use super::text::{LINE, Text, after};
use crate::error::{Error, Result};

/// How far ahead the list of rows starts. As in source code, `board =` or `np.array(` may come first.
pub(super) fn start_of_rows(ahead: &[u8]) -> Option<usize> {
    let start = ahead.iter().position(|byte| b"[\n".contains(byte))?;
    if !matches!(ahead[..start].trim_ascii().last(), None | Some(b'=' | b'(')) {
        return None;
    }
    let cell = is_not::<_, _, ()>(" \t\n,]");
    // A comma tells it from the way NumPy prints an array.
    let mut rows = (char('['), multispace0, is_a("["), multispace0, cell, multispace0, char(','));
    let mut column = (char::<_, ()>('['), multispace0, char('['), multispace0, digit1, multispace0, char(']'));
    (rows.parse(&ahead[start..]).is_ok() || column.parse(&ahead[start..]).is_ok()).then_some(start)
}

enum Item {
    Open,
    Close,
    Cell(f64),
}

fn next_item(parser: &mut LowLevelJsonParser, text: &mut Text<'_>) -> Result<Item> {
    loop {
        text.skip_while(|byte| byte.is_ascii_whitespace())?;
        let mut ahead = text.ahead()?;
        let is_ending = ahead.len() < LINE;
        // Python may end a list with a comma.
        if ahead.strip_prefix(b",").is_some_and(|rest| rest.trim_ascii_start().starts_with(b"]")) {
            text.consume(1);
            continue;
        }
        // It writes `True` and `False`. A comma goes alone, so that they are seen after it.
        if let Some(word) = ["true", "false", ","].into_iter().find(|word| after(ahead, word).is_some()) {
            ahead = word.as_bytes();
        }
        let parsed = parser.parse_next(ahead, is_ending && ahead != b",");
        let item = match parsed.event {
            Some(Ok(JsonEvent::StartArray)) => Some(Item::Open),
            Some(Ok(JsonEvent::EndArray)) => Some(Item::Close),
            Some(Ok(JsonEvent::Number(number))) => Some(Item::Cell(number.parse().unwrap_or(f64::NAN))),
            Some(Ok(JsonEvent::Boolean(is_alive))) => Some(Item::Cell(is_alive.into())),
            Some(Err(error)) => return Err(Error::syntax(format!("the JSON is not valid: {}", error.message()))),
            None if parsed.consumed_bytes > 0 => None,
            Some(Ok(_)) | None => return Err(Error::syntax("a cell in JSON must be a number, `true` or `false`")),
        };
        let length = parsed.consumed_bytes;
        text.consume(length);
        if let Some(item) = item {
            return Ok(item);
        }
    }
}

pub(super) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    let start = start_of_rows(reader.text.ahead()?).unwrap_or(0);
    reader.text.consume(start);
    let mut parser = LowLevelJsonParser::new();
    let mut rows = Rows::new(reader, true);
    let mut depth = 0;
    loop {
        match (next_item(&mut parser, &mut reader.text)?, depth) {
            (Item::Open, 0 | 1) => depth += 1,
            (Item::Cell(number), 2) => rows.push(number)?,
            (Item::Close, 2) => {
                rows.end_row()?;
                depth = 1;
            }
            (Item::Close, _) => return rows.finish(reader),
            (Item::Open, _) => return Err(Error::syntax("the lists are nested too deeply for one board")),
            (Item::Cell(_), _) => return Err(Error::syntax("a cell stands outside the rows")),
        }
    }
}
