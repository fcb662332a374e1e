//! RLE's header line: `x = 3, y = 3, rule = B3/S23`, and the further keys that some programs add.

use nom::bytes::complete::{is_a, tag_no_case};
use nom::character::complete::{alpha1, char, digit1, one_of, space0};
use nom::combinator::{not, opt, recognize};
use nom::{IResult, Parser};

use crate::error::{Error, Result, excerpt};
use crate::format::container::text::decode;
use crate::number::Int;
use crate::rule::Reading;

/// Keys that say how a pattern is shown, and not what it is.
const DISPLAY_KEYS: [&str; 9] = ["h", "v", "color", "colour", "alpha", "fps", "skip", "zoom", "speed"];
/// A rule that the body follows on one line is looked for among this many words.
const MOST_RULE_WORDS: usize = 8;
const EXPECTED: &str = "expected a header such as `x = 3, y = 3, rule = B3/S23`";

#[derive(Default)]
pub(crate) struct Header {
    /// The width and height, which are often wrong or 0.
    pub size: [Int; 2],
    /// The rule, and how far along the line it starts.
    pub rule: Option<(String, usize)>,
    pub generation: Option<Vec<u8>>,
    pub unknown_keys: Vec<String>,
    /// Whether it has those, or keys for display.
    pub has_ignored_keys: bool,
    /// The bytes that it takes. The body may follow on the same line.
    pub length: usize,
}

/// `name =`, after any separators.
pub(crate) fn key<'t>(name: &'static str) -> impl Parser<&'t [u8], Output = (), Error = nom::error::Error<&'t [u8]>> {
    (opt(is_a(" \t,;")), tag_no_case(name), space0, char('='), space0).map(drop)
}

/// Any key and its `=`, after any separators. The padding of a MAP rule is not one.
fn any_key(text: &[u8]) -> IResult<&[u8], &[u8]> {
    (opt(is_a(" \t,;")), alpha1, space0, char('='), not(char('=')), space0).map(|parts| parts.1).parse(text)
}

/// Where the next key starts, with the separator before it.
fn next_key(text: &[u8]) -> Option<usize> {
    (0..text.len()).find(|&at| b" \t,;".contains(&text[at]) && any_key(&text[at..]).is_ok())
}

pub(crate) fn is_header(line: &[u8]) -> bool {
    let has_x = || next_key(line).is_some() && (0..line.len()).any(|at| key("x").parse(&line[at..]).is_ok());
    key("x").parse(line).is_ok() || (key("y").or(key("rule")).parse(line).is_ok() && has_x())
}

/// How much of the text after `rule =` is the rule, where more keys or the body may follow on the same line.
fn rule_length(text: &[u8], line_is_whole: bool) -> usize {
    let text = &text[..text.iter().position(|byte| b"[`".contains(byte)).unwrap_or(text.len())];
    let next_key = next_key(text);
    let text = &text[..next_key.unwrap_or(text.len())];
    if (line_is_whole || next_key.is_some()) && !text.iter().any(|byte| b"$!".contains(byte)) {
        return text.len();
    }
    let is_word_end = |&at: &usize| text[at].is_ascii_whitespace() && !text[at - 1].is_ascii_whitespace();
    let mut word_ends = (1..text.len()).filter(is_word_end).take(MOST_RULE_WORDS);
    let first = word_ends.clone().next().unwrap_or(text.len());
    let complete = |&end: &usize| {
        let joined = b"/:".contains(&text[end - 1])
            || text[end..].trim_ascii_start().first().is_some_and(|byte| b"/:".contains(byte));
        !joined && Reading::is_built_in(&decode(&text[..end]))
    };
    word_ends.find(complete).unwrap_or(first)
}

fn number(text: &[u8]) -> Result<(&[u8], Int)> {
    let digits: IResult<_, _> = recognize((opt(one_of("+-")), digit1)).parse(text);
    let (rest, digits) = digits.map_err(|_| Error::syntax(EXPECTED))?;
    Ok((rest, decode(digits).parse()?))
}

/// Splits off a value of any words, which ends at the next key or where the body starts.
fn split_value(text: &[u8]) -> (&[u8], &[u8]) {
    let text_end = next_key(text).unwrap_or(text.len());
    let starts_body = |&at: &usize| {
        let word = text[at + 1..].split(u8::is_ascii_whitespace).next().unwrap_or_default();
        let is_runs =
            word.iter().all(|byte| b"0123456789bo".contains(byte)) && word.iter().any(u8::is_ascii_alphabetic);
        text[at].is_ascii_whitespace() && (is_runs || word.contains(&b'$') || word.contains(&b'!'))
    };
    text.split_at((0..text_end).find(starts_body).unwrap_or(text_end))
}

impl Header {
    pub fn parse(line: &[u8], is_whole: bool) -> Result<Self> {
        let mut header = Self::default();
        let [mut x, mut y, mut width, mut height] = [const { None }; 4];
        let mut rest = line;
        while let Ok((text, name)) = any_key(rest) {
            let name = decode(name).to_lowercase();
            let side = match name.as_str() {
                "x" => &mut x,
                "y" => &mut y,
                "width" => &mut width,
                "height" => &mut height,
                _ => {
                    rest = header.read_value(&name, text, line.len() - text.len(), is_whole)?;
                    continue;
                }
            };
            let (more, length) = number(text)?;
            // The header of a second pattern is no part of this one.
            if side.replace(length).is_some() {
                return Err(Error::syntax(format!("the header has `{name}` twice")));
            }
            rest = more;
        }
        let (Some(x), Some(y)) = (x, y) else { return Err(Error::syntax(EXPECTED)) };
        // To GtkLife, x and y are a corner. Golly leaves the body at (0, 0), as for `h` and `v`.
        header.size = [width.unwrap_or(x), height.unwrap_or(y)];
        header.length = line.len() - rest.len() + rest.iter().take_while(|byte| b" \t,;".contains(byte)).count();
        Ok(header)
    }

    /// Reads the value at the start of `text`, and returns the text after it.
    fn read_value<'t>(&mut self, name: &str, text: &'t [u8], column: usize, is_whole: bool) -> Result<&'t [u8]> {
        if name == "rule" {
            let (rule, rest) = text.split_at(rule_length(text, is_whole));
            let rule = decode(rule);
            let rule = rule.trim().trim_end_matches([',', ';']).trim_matches('"');
            self.rule = (!rule.is_empty()).then(|| (rule.into(), column));
            return Ok(rest);
        }
        let (value, rest) = split_value(text);
        if ["gen", "generation"].contains(&name) {
            self.generation = Some(value.to_vec());
        } else if name.starts_with('r') && Reading::is_built_in(&decode(value)) {
            return Err(Error::syntax(format!("the header's key `{}` is unknown; write `rule`", excerpt(name))));
        } else {
            self.has_ignored_keys = true;
            self.unknown_keys.extend((!DISPLAY_KEYS.contains(&name)).then(|| excerpt(name)));
        }
        Ok(rest)
    }
}
