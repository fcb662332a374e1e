//! What the readers share: the text, and everything learnt about the pattern apart from its cells.

use super::text::{LINE, Text, decode};
use crate::cells::planes_for;
use crate::error::{Error, Result, printable};
use crate::geometry::Point;
use crate::limits::Limits;
use crate::number::Int;
use crate::rule::Rule;
use crate::store::Store;
use crate::tree::{Builder, Comment, Metadata, Subject, Tree};

/// The most bytes of comments that are kept.
const MAX_COMMENTS: usize = 1 << 20;

pub(super) type Cells = (Store, Tree);

pub(super) struct Reader<'a> {
    pub text: Text<'a>,
    limits: &'a Limits,
    /// Whether the caller named the rule, which the file then cannot change.
    pub has_fixed_rule: bool,
    pub metadata: Metadata,
    /// The number of states in the file, if its rule is a History or Super rule.
    marks: Option<u16>,
    comment_bytes: usize,
}

impl<'a> Reader<'a> {
    pub fn new(text: Text<'a>, rule: Option<&Rule>, limits: &'a Limits) -> Self {
        let metadata = Metadata::of_rule(rule.cloned().unwrap_or_default());
        Self { text, limits, has_fixed_rule: rule.is_some(), metadata, marks: None, comment_bytes: 0 }
    }

    /// Takes the rule that the file names, unless the caller named another.
    pub fn set_rule(&mut self, text: &str) -> Result<()> {
        let parsed = Rule::parse_marked(text);
        self.marks = parsed.as_ref().ok().and_then(|parsed| parsed.1);
        if self.marks.is_some() {
            self.note(format!("{} was read as its base rule, and the marks were dropped", printable(text.trim())));
        }
        if !self.has_fixed_rule {
            self.metadata.rule = parsed?.0;
        }
        Ok(())
    }

    pub fn set_generation(&mut self, text: &[u8]) -> Result<()> {
        let generation = decode(text).replace(',', "").parse::<Int>();
        self.metadata.generation =
            generation.map_err(|cause| Error::new(cause.kind(), format!("bad generation: {cause}")))?;
        Ok(())
    }

    pub fn note(&mut self, note: String) {
        if !self.metadata.notes.contains(&note) && self.metadata.notes.len() < 16 {
            self.metadata.notes.push(note);
        }
    }

    /// Takes the rest of the line, after `tag` bytes, as a comment.
    pub fn comment(&mut self, tag: usize, subject: Subject) -> Result<()> {
        self.text.consume(tag);
        let space = usize::from(self.text.line()?.first() == Some(&b' '));
        self.text.consume(space);
        loop {
            let line = self.text.line()?;
            let whole = line.len() < LINE;
            // A long comment is cut into pieces, between characters.
            let length =
                if whole { line.len() } else { (LINE - 4..LINE).rfind(|&at| line[at] & 0xc0 != 0x80).unwrap_or(LINE) };
            self.comment_bytes += length + 32;
            if self.comment_bytes <= MAX_COMMENTS {
                let text = printable(decode(&line[..length]).trim_end());
                self.metadata.comments.push(Comment { subject, text });
            } else {
                self.note("comments after the first MiB were dropped".into());
            }
            self.text.consume(length);
            if whole {
                return self.text.skip_line();
            }
        }
    }

    /// Takes a line that starts with `#` as a comment.
    pub fn hash_comment(&mut self) -> Result<()> {
        match self.text.line()? {
            [_, b'N', ..] => self.comment(2, Subject::Name),
            [_, b'O', ..] => self.comment(2, Subject::Author),
            [_, b'C' | b'c' | b'D', ..] => self.comment(2, Subject::Other),
            _ => self.comment(1, Subject::Other),
        }
    }

    /// The number of states that the file may use.
    pub fn file_states(&self) -> u16 {
        self.marks.unwrap_or(self.metadata.rule.states())
    }

    /// What a state in the file stands for.
    pub fn state(&self, state: u32) -> Result<u8> {
        if state >= self.file_states().into() {
            let letter = if state <= 24 { format!(" ({})", char::from(b'@' + state as u8)) } else { String::new() };
            let rule = if self.file_states() == 2 {
                "a two-state rule".into()
            } else {
                format!("a rule with {} states", self.file_states())
            };
            return Err(Error::syntax(format!("state {state}{letter} does not exist under {rule}")));
        }
        match self.marks {
            Some(_) if state == 6 => {
                Err(Error::syntax("state 6 (F) changes the evolution, so this cannot be read as the base rule"))
            }
            Some(_) => Ok(state as u8 % 2),
            None => Ok(state as u8),
        }
    }

    pub fn store(&self) -> Store {
        Store::obeying(planes_for(self.metadata.rule.states()), self.limits)
    }

    pub fn builder(&self, origin: Point) -> Builder {
        Builder::new(self.store(), origin)
    }
}

/// Two signed integers, parted by blanks or a comma, and the text after them.
pub(super) fn integer_pair(text: &[u8]) -> Option<(Result<Point>, &[u8])> {
    use nom::character::complete::{char, digit1, one_of, space0, space1};
    use nom::combinator::{opt, recognize};
    use nom::{IResult, Parser};

    fn integer(text: &[u8]) -> IResult<&[u8], Result<Int>> {
        let value = |digits: &[u8]| {
            let digits = str::from_utf8(digits).unwrap_or_default();
            digits.parse::<i64>().map(Int::from).or_else(|_| digits.parse())
        };
        recognize((opt(one_of("+-")), digit1)).map(value).parse(text)
    }
    let gap = recognize((space0, char(','), space0)).or(space1);
    let (rest, (_, x, _, y)) = (space0, integer, gap, integer).parse(text).ok()?;
    Some((x.and_then(|x| Ok(Point { x, y: y? })), rest))
}
