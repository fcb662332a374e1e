//! A board in JSON: a list of rows of numbers or booleans, by itself or under some key of an object.

use json_event_parser::{JsonEvent, LowLevelJsonParser};

use super::rows::Rows;
use crate::error::{Error, Result, excerpt, printable};
use crate::format::container::markup::after;
use crate::format::container::text::{LINE, Text};
use crate::format::read::reader::{Cells, Reader};
use crate::format::read::signature::start_of_json;
use crate::tree::{Comment, Subject};

/// These only repeat what the rows show.
const SIZE_KEYS: [&str; 6] = ["width", "height", "rows", "columns", "cols", "size"];

enum Token {
    StartList,
    EndList,
    StartObject,
    EndObject,
    Key(String),
    Text(String),
    /// A number or a boolean.
    Cell(f64),
    Null,
}

/// Feeds the parser from the text. It also takes Python's `True`, `False` and a comma at the end of a list.
fn next_token(parser: &mut LowLevelJsonParser, text: &mut Text<'_>) -> Result<Token> {
    loop {
        text.skip_while(|byte| byte.is_ascii_whitespace())?;
        let mut ahead = text.ahead()?;
        let mut is_ending = ahead.len() < LINE;
        if ahead.strip_prefix(b",").is_some_and(|rest| rest.trim_ascii_start().starts_with(b"]")) {
            text.consume(1);
            continue;
        }
        // A separator goes alone, so that a boolean after it is seen here.
        if let Some(word) = ["true", "false", ",", ":"].into_iter().find(|word| after(ahead, word).is_some()) {
            ahead = word.as_bytes();
            is_ending &= word.len() > 1;
        }
        let parsed = parser.parse_next(ahead, is_ending);
        let token = match parsed.event {
            Some(Ok(JsonEvent::StartArray)) => Some(Token::StartList),
            Some(Ok(JsonEvent::EndArray)) => Some(Token::EndList),
            Some(Ok(JsonEvent::StartObject)) => Some(Token::StartObject),
            Some(Ok(JsonEvent::EndObject)) => Some(Token::EndObject),
            Some(Ok(JsonEvent::ObjectKey(key))) => Some(Token::Key(key.into_owned())),
            Some(Ok(JsonEvent::String(text))) => Some(Token::Text(text.into_owned())),
            Some(Ok(JsonEvent::Number(number))) => Some(Token::Cell(number.parse().unwrap_or(f64::NAN))),
            Some(Ok(JsonEvent::Boolean(is_alive))) => Some(Token::Cell(is_alive.into())),
            Some(Ok(JsonEvent::Null)) => Some(Token::Null),
            Some(Err(error)) => return Err(Error::syntax(format!("the JSON is not valid: {}", error.message()))),
            None if parsed.consumed_bytes > 0 => None,
            None => return Err(Error::syntax("the JSON ends early, or has a value of over 32 KiB")),
        };
        let length = parsed.consumed_bytes;
        text.consume(length);
        if let Some(token) = token {
            return Ok(token);
        }
    }
}

/// Reads from within the first row to the end of the list of rows.
fn read_rows(parser: &mut LowLevelJsonParser, text: &mut Text<'_>, mut rows: Rows) -> Result<Rows> {
    let mut is_in_row = true;
    loop {
        match (next_token(parser, text)?, is_in_row) {
            (Token::Cell(number), true) => rows.push(number)?,
            (Token::EndList, true) => {
                rows.end_row()?;
                is_in_row = false;
            }
            (Token::StartList, false) => is_in_row = true,
            (Token::EndList, false) => return Ok(rows),
            (Token::StartList, true) => return Err(Error::syntax("the lists are nested too deeply for one board")),
            (Token::Cell(_), false) => return Err(Error::syntax("a cell stands outside the rows")),
            _ => return Err(Error::syntax("a cell in JSON must be a number, `true` or `false`")),
        }
    }
}

/// Takes a value that is no part of the board.
fn read_member(reader: &mut Reader<'_>, key: &str, value: Token) -> Result<()> {
    /// Every whole number below this is exact as a float.
    const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    match (key.to_lowercase().as_str(), value) {
        (_, Token::Null) => {}
        ("rule", Token::Text(_)) if reader.choice.in_file.is_some() => {
            return Err(Error::syntax("the rule is named twice"));
        }
        ("rule", Token::Text(rule)) => reader.set_rule(&rule),
        ("generation" | "gen", Token::Text(generation)) => reader.set_generation(generation.as_bytes())?,
        ("generation" | "gen", Token::Cell(generation)) if generation.abs() < EXACT => {
            reader.set_generation(generation.to_string().as_bytes())?;
        }
        ("rule" | "generation" | "gen", _) => {
            return Err(Error::syntax(format!("the value of `{key}` must be a string")));
        }
        ("name", Token::Text(name)) if reader.metadata.comments.is_empty() => {
            reader.metadata.comments.push(Comment { subject: Subject::Name, text: printable(&name) });
        }
        (known, Token::Cell(_)) if SIZE_KEYS.contains(&known) => {}
        _ => {
            reader.note(format!("the key `{}` is unknown, and was ignored", printable(&excerpt(key))));
            reader.leave_unread("its further keys");
        }
    }
    Ok(())
}

pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    let start = start_of_json(reader.text.ahead()?).unwrap_or(0);
    reader.text.consume(start);
    let mut parser = LowLevelJsonParser::new();
    let mut board: Option<(String, Rows)> = None;
    let mut key = String::new();
    let mut depth = 0;
    let mut opens_list = false;
    loop {
        let token = next_token(&mut parser, &mut reader.text)?;
        let follows_opening = std::mem::replace(&mut opens_list, matches!(token, Token::StartList));
        match token {
            Token::StartList if follows_opening => {
                if let Some((first, _)) = &board {
                    let [first, second] = [first, &key].map(|key| excerpt(key));
                    return Err(Error::syntax(format!(
                        "the board could be `{first}` or `{second}`; delete one of them"
                    )));
                }
                let rows = Rows::new(reader, true);
                let rows = if depth > 1 { rows.for_any_rule(reader) } else { rows };
                board = Some((key.clone(), read_rows(&mut parser, &mut reader.text, rows)?));
                opens_list = false;
                depth -= 1;
            }
            Token::StartObject if key.eq_ignore_ascii_case("rule") => read_member(reader, &key, token)?,
            Token::StartList | Token::StartObject => depth += 1,
            Token::EndList | Token::EndObject => depth -= 1,
            Token::Key(name) => key = name,
            value => read_member(reader, &key, value)?,
        }
        if depth == 0 {
            let (_, rows) =
                board.ok_or_else(|| Error::syntax("the JSON has no list of rows, such as [[0, 1, 0], [0, 0, 1]]"))?;
            return rows.finish(reader);
        }
    }
}
