//! What the readers share: the text, and everything learnt about the pattern apart from its cells.

use std::ops::RangeInclusive;

use super::lines::may_hold_cells;
use super::rule_choice::{RuleChoice, RuleText, missing_state};
use super::title::MOST_SIZES;
use crate::cells::{MAX_PLANES, planes_for};
use crate::error::{Error, Result, printable};
use crate::format::container::markup::after;
use crate::format::container::markup::first_line;
use crate::format::container::text::{LINE, Text, decode};
use crate::format::embedded::{MARKS_KEPT, RULE_LINE, STATE_NUMBERING, UNFINISHED_RULE_LINE};
use crate::geometry::Point;
use crate::limits::{Budget, JobLimits};
use crate::number::Int;
use crate::rule::{MAX_RULE_BYTES, RuleFile};
use crate::store::Store;
use crate::tree::{Builder, Comment, Metadata, Subject, Tree, corner_of_board};

/// The most bytes of comments that are kept.
const MAX_COMMENTS: usize = 1 << 20;
/// What keeping a comment costs, besides its text.
const COMMENT_OVERHEAD: usize = 32;
const MOST_NOTES: usize = 16;

pub(crate) type Cells = (Store, Tree);

pub(crate) struct Reader<'a> {
    pub text: Text<'a>,
    limits: &'a JobLimits,
    pub choice: RuleChoice,
    has_lifelib_numbering: bool,
    /// Its rule is the [provisional](RuleChoice::provisional) one.
    pub metadata: Metadata,
    /// Which states have been seen.
    has_state: [bool; 256],
    /// The start of a line of rule text that goes on in the next comment.
    unfinished_rule_line: String,
    comment_bytes: usize,
    /// The first thing in the file that is no part of the pattern.
    pub unread: Option<&'static str>,
    /// Whether the cells are a board, which says nothing of its position.
    pub is_board: bool,
    /// The numbers on the lines above a board, and the first such line.
    stated_size: Option<(Vec<u64>, u64)>,
}

impl<'a> Reader<'a> {
    pub fn new(text: Text<'a>, choice: RuleChoice, limits: &'a JobLimits) -> Self {
        let metadata = Metadata::of_rule(choice.provisional());
        Self {
            text,
            limits,
            choice,
            has_lifelib_numbering: false,
            metadata,
            has_state: [false; 256],
            unfinished_rule_line: String::new(),
            comment_bytes: 0,
            unread: None,
            is_board: false,
            stated_size: None,
        }
    }

    /// Takes the rule that the line ahead names, unless the caller named another.
    pub fn set_rule(&mut self, text: &str) {
        self.set_rule_from(&self.rule_text(text.into()));
    }

    /// A rule that is spelt on the line ahead.
    pub fn rule_text(&self, text: String) -> RuleText {
        RuleText { text, place: self.text.place() }
    }

    pub fn set_rule_from(&mut self, rule: &RuleText) {
        self.choice.name(rule.clone());
        self.metadata.rule = self.choice.provisional();
    }

    /// Takes a rule that may be named among the cells, which have been built for the states of the one before.
    pub fn change_rule(&mut self, text: &str, has_cells: bool) -> Result<()> {
        let states = self.metadata.rule.states();
        self.set_rule(text);
        if has_cells && self.metadata.rule.states() != states {
            return Err(Error::syntax("the rule must come before the cells"));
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
        if !self.metadata.notes.contains(&note) && self.metadata.notes.len() < MOST_NOTES {
            self.metadata.notes.push(note);
        }
    }

    /// Says that the file holds something that a saved pattern would not.
    pub fn leave_unread(&mut self, what: &'static str) {
        self.unread.get_or_insert(what);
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
            self.comment_bytes += length + COMMENT_OVERHEAD;
            if self.comment_bytes <= MAX_COMMENTS {
                let text = printable(decode(&line[..length]).trim_end());
                if str::from_utf8(&line[..length]).is_err() {
                    self.unread.get_or_insert("the letters of its comments that are not UTF-8");
                }
                self.metadata.comments.push(Comment { subject, text });
            } else {
                self.note("comments after the first MiB were not read".into());
                self.leave_unread("the comments after the first MiB");
            }
            self.text.consume(length);
            if whole {
                return self.text.skip_line();
            }
        }
    }

    /// Takes a comment that holds rule text, and returns whether the line ahead is one.
    pub fn rule_comment(&mut self) -> Result<bool> {
        let line = self.text.line()?;
        let is_whole = line.starts_with(RULE_LINE.as_bytes());
        if !is_whole && !line.starts_with(UNFINISHED_RULE_LINE.as_bytes()) {
            return Ok(false);
        }
        let text = decode(&line[RULE_LINE.len()..]);
        if !self.choice.has_embedded_rule() && RuleFile::started_by(&text).is_none() {
            return Ok(false);
        }
        self.unfinished_rule_line += &text;
        if is_whole || self.unfinished_rule_line.len() > MAX_RULE_BYTES {
            self.choice.embed(self.text.place().0, &std::mem::take(&mut self.unfinished_rule_line))?;
        }
        Ok(true)
    }

    /// Takes a line that starts with `#` as a comment, unless it is about the rule or how states are numbered.
    pub fn hash_comment(&mut self) -> Result<()> {
        if self.text.line()?.trim_ascii_end() == MARKS_KEPT.as_bytes() {
            return self.text.skip_line();
        }
        if self.rule_comment()? {
            return self.text.skip_line();
        }
        if let Some(numbering) = after(self.text.line()?, STATE_NUMBERING) {
            self.has_lifelib_numbering = numbering.trim_ascii().eq_ignore_ascii_case(b"lifelib");
            return self.text.skip_line();
        }
        match self.text.line()? {
            [_, b'N', ..] => self.comment(2, Subject::Name),
            [_, b'O', ..] => self.comment(2, Subject::Author),
            [_, b'C' | b'c' | b'D', ..] => self.comment(2, Subject::Other),
            _ => self.comment(1, Subject::Other),
        }
    }

    /// Passes over the line that names the format. It fails if the rest of the file is on it, having lost its line breaks.
    pub fn pass_over_signature(&mut self) -> Result<()> {
        let line = first_line(self.text.line()?);
        // The line ends with a version, or with a program's name in brackets.
        let after_version = match line.iter().position(|&byte| byte == b')') {
            Some(end) => &line[end + 1..],
            None => {
                let version = line.iter().rposition(|byte| *byte == b']').or(line.iter().position(u8::is_ascii_digit));
                let rest = &line[version.unwrap_or(line.len())..];
                &rest[rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len())..]
            }
        };
        if after_version.contains(&b'#') || may_hold_cells(after_version.trim_ascii()) {
            return Err(Error::syntax(
                "the format's first line goes on as if with cells; the file has lost its line breaks",
            ));
        }
        self.text.skip_line()
    }

    pub fn state_size(&mut self, sizes: Vec<u64>) {
        let (stated, _) = self.stated_size.get_or_insert_with(|| (Vec::new(), self.text.place().0));
        stated.extend(sizes);
        stated.truncate(MOST_SIZES);
    }

    /// Fails if there are numbers above a board that are not its size.
    pub fn check_size(&self, width: u64, heights: RangeInclusive<u64>) -> Result<()> {
        let Some((stated, line)) = &self.stated_size else { return Ok(()) };
        let has_height = stated.iter().any(|side| heights.contains(side));
        if has_height && (stated.len() == 1 || stated.iter().any(|&side| side >= width)) {
            return Ok(());
        }
        let height = heights.start();
        Err(Error::syntax(format!(
            "line {line} was taken for the board's size, but it has {height} rows of {width} cells"
        )))
    }

    /// Puts a board of this width and height in its place on a bounded grid.
    pub fn place_board(&mut self, (mut store, tree): Cells, size: [u64; 2]) -> Result<Cells> {
        self.is_board = true;
        let tree = store.translate(tree, &corner_of_board(size, &self.metadata.rule))?;
        Ok((store, tree))
    }

    /// The number of states that the file may use.
    pub fn file_states(&self) -> u16 {
        self.choice.dropped_states().unwrap_or(0).max(self.metadata.rule.states())
    }

    /// Checks a state that stands here, as far as that can be done before the rule is certain.
    #[inline]
    pub fn state(&mut self, state: u32) -> Result<u8> {
        match u8::try_from(state) {
            Ok(state) if state < 2 || self.has_state[usize::from(state)] => Ok(state),
            _ => self.new_state(state),
        }
    }

    #[cold]
    fn new_state(&mut self, state: u32) -> Result<u8> {
        let may_exist = |&state: &u8| u16::from(state) < self.file_states() || self.choice.is_open();
        let state =
            u8::try_from(state).ok().filter(may_exist).ok_or_else(|| missing_state(state, self.file_states()))?;
        if self.has_lifelib_numbering {
            return Err(Error::syntax("the states are numbered in lifelib's own way; have lifelib write RLE instead"));
        }
        self.has_state[usize::from(state)] = true;
        self.choice.first_places.push((state, self.text.place()));
        Ok(state)
    }

    pub fn budget(&self) -> &Budget {
        &self.limits.budget
    }

    pub fn store(&self) -> Store {
        Store::obeying(planes_for(self.file_states()), self.limits)
    }

    /// A store for cells that have more states than the rule was taken to have.
    pub fn store_for_any_state(&self) -> Store {
        Store::obeying(MAX_PLANES, self.limits)
    }

    pub fn builder(&self, origin: Point) -> Builder {
        Builder::new(self.store(), origin)
    }
}

/// Two signed integers, parted by blanks or a comma, and the text after them.
pub(crate) fn integer_pair(text: &[u8]) -> Option<(Result<Point>, &[u8])> {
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

/// The same, for a text that has nothing else.
pub(crate) fn whole_pair(text: &[u8]) -> Option<Result<Point>> {
    integer_pair(text).filter(|(_, rest)| rest.trim_ascii().is_empty()).map(|(pair, _)| pair)
}

/// The number on a line such as `#G 41`, in a format where `#G` may also start a comment.
pub(crate) fn generation_on(line: &[u8]) -> Option<&[u8]> {
    let digits = line.strip_prefix(b"#G ")?.trim_ascii();
    (!digits.is_empty() && digits.iter().all(u8::is_ascii_digit)).then_some(digits)
}
