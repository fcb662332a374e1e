//! Chooses the rule that a file is read under.
//!
//! The choice is final only after the last line. A rule's text may follow the cells, and a History rule keeps its
//! marks if one of them turns out to be a wall.

use std::path::PathBuf;
use std::sync::Arc;

use super::text::Place;
use crate::error::{Error, Result, printable};
use crate::rule::{Library, MAX_RULE_BYTES, Origin, Reading, Rule, RuleFile, WALL};

/// What a rule file in a pattern's file costs, besides its text.
const RULE_OVERHEAD: usize = 1024;

#[derive(Clone, Debug)]
pub(crate) enum WantedRule {
    Given(Rule),
    Named(String),
}

/// What the caller says about rules.
#[derive(Clone, Debug, Default)]
pub(crate) struct RuleOptions {
    /// It takes the place of a file's own.
    pub wanted: Option<WantedRule>,
    pub files: Vec<Arc<RuleFile>>,
    pub folders: Vec<PathBuf>,
    pub keeps_marks: bool,
}

impl RuleOptions {
    /// `files` came with a pattern.
    fn library(&self, mut files: Vec<RuleFile>) -> Library {
        files.extend(self.files.iter().map(|file| RuleFile::clone(file)));
        Library { files, folders: self.folders.clone() }
    }

    pub fn parse(&self, text: &str) -> Result<Rule> {
        let reading = self.library(Vec::new()).read(text)?;
        Ok(if self.keeps_marks { reading.with_marks() } else { reading.rule })
    }

    /// The rule for cells that come from no file.
    pub fn rule(&self) -> Result<Rule> {
        match &self.wanted {
            Some(WantedRule::Given(rule)) => Ok(rule.clone()),
            Some(WantedRule::Named(text)) => self.parse(text),
            None => Ok(Rule::default()),
        }
    }
}

/// A rule as a file spells it.
#[derive(Clone)]
pub(super) struct RuleText {
    pub text: String,
    pub place: Place,
}

/// The rule in the end.
pub(super) struct Verdict {
    pub rule: Rule,
    /// Whether the odd states become 1, and the even ones 0.
    pub drops_marks: bool,
    pub note: Option<String>,
}

pub(super) struct Choice {
    options: RuleOptions,
    /// Its first files are those in the pattern's own text.
    library: Library,
    embedded_files: usize,
    embedded_bytes: usize,
    pub in_file: Option<RuleText>,
    /// Whether the file says that its marks were kept when it was saved.
    pub was_saved_with_marks: bool,
    /// The rule as far as is known, and the embedded bytes that had been seen when it was looked for.
    reading: Result<Reading>,
    bytes_searched: usize,
    /// The file's own rule, if that has marks.
    marks_in_file: Option<Reading>,
    /// Where each state first stands.
    pub first_places: Vec<(u8, Place)>,
}

pub(super) fn missing_state(state: u32, states: u16) -> Error {
    let letter = if state <= 24 { format!(" ({})", char::from(b'@' + state as u8)) } else { String::new() };
    let rule = if states == 2 { "a two-state rule".into() } else { format!("a rule with {states} states") };
    Error::syntax(format!("state {state}{letter} does not exist under {rule}"))
}

impl Choice {
    /// `files` came with the pattern.
    pub fn new(options: RuleOptions, files: Vec<RuleFile>) -> Self {
        let mut choice = Self {
            library: options.library(files),
            options,
            embedded_files: 0,
            embedded_bytes: 0,
            in_file: None,
            was_saved_with_marks: false,
            reading: Ok(Reading::plain(Rule::default())),
            bytes_searched: 0,
            marks_in_file: None,
            first_places: Vec::new(),
        };
        choice.look_up();
        choice
    }

    /// Whether the caller named the rule, which the file then cannot change.
    pub fn is_fixed(&self) -> bool {
        self.options.wanted.is_some()
    }

    fn look_up(&mut self) {
        self.bytes_searched = self.embedded_bytes;
        self.reading = match (&self.options.wanted, &self.in_file) {
            (Some(WantedRule::Given(rule)), _) => Ok(Reading::plain(rule.clone())),
            (Some(WantedRule::Named(text)), _) => self.library.read(text),
            (None, Some(RuleText { text, place })) => {
                self.library.read(text).map_err(|error| error.at(place.0, place.1))
            }
            (None, None) => Ok(Reading::plain(Rule::default())),
        };
    }

    /// Takes the rule that the file names.
    pub fn name(&mut self, rule: RuleText) {
        self.marks_in_file = Reading::of_marks(&rule.text);
        self.in_file = Some(rule);
        if !self.is_fixed() || self.bytes_searched != self.embedded_bytes {
            self.look_up();
        }
    }

    /// Takes a line of rule text from the pattern's file. The first must start a rule.
    pub fn embed(&mut self, number: u64, line: &str) -> Result<()> {
        self.embedded_bytes += line.len() + 1;
        if let Some(file) = RuleFile::started_by(line) {
            self.library.files.insert(self.embedded_files, file);
            self.embedded_files += 1;
            self.embedded_bytes += RULE_OVERHEAD;
        }
        if self.embedded_bytes > MAX_RULE_BYTES {
            return Err(RuleFile::too_large().at(number, 1));
        }
        self.library.files[..self.embedded_files].last_mut().map_or(Ok(()), |file| file.add_line(number, line))
    }

    pub fn has_embedded_rule(&self) -> bool {
        self.embedded_files > 0
    }

    /// Why the rule cannot be used, if that is so as things stand.
    pub fn into_failure(self) -> Option<Error> {
        self.reading.err()
    }

    /// Whether rule text that is still to come may give the rule more states.
    pub fn is_open(&self) -> bool {
        self.reading.as_ref().is_ok_and(|reading| reading.is_name)
    }

    fn is_asked_to_keep_marks(&self) -> bool {
        let has_marks = self.reading.as_ref().is_ok_and(|reading| reading.marked_states().is_some());
        self.options.keeps_marks || (self.was_saved_with_marks && has_marks)
    }

    /// The number of states in the file, if those above 1 are marks. To a rule that is more than a table of
    /// live neighbours, they are states like any others.
    pub fn marked_states(&self) -> Option<u16> {
        let reading = self.reading.as_ref().ok()?;
        let has_own_states = reading.rule.states() > 2 && reading.rule.table().is_none();
        let in_file = self.marks_in_file.as_ref().filter(|_| !has_own_states).and_then(Reading::marked_states);
        in_file.max(reading.marked_states())
    }

    /// The rule with its own marks, or else with those of the file's rule, if it can take them.
    fn with_marks(&self, reading: &Reading) -> Rule {
        self.marks_in_file.iter().fold(reading.clone(), Reading::marked_like).with_marks()
    }

    /// The rule to read cells under.
    pub fn provisional(&self) -> Rule {
        match (&self.reading, &self.options.wanted) {
            (Ok(reading), _) if self.is_asked_to_keep_marks() => self.with_marks(reading),
            (Ok(reading), _) => reading.rule.clone(),
            (Err(_), Some(WantedRule::Named(text))) => Library::stand_in(text),
            (Err(_), _) => Library::stand_in(self.in_file.as_ref().map_or("", |rule| &rule.text)),
        }
    }

    fn check_states(&self, states: u16) -> Result<()> {
        match self.first_places.iter().find(|&&(state, _)| u16::from(state) >= states) {
            Some(&(state, (line, column))) => Err(missing_state(state.into(), states).at(line, column)),
            None => Ok(()),
        }
    }

    pub fn decide(mut self) -> Result<Verdict> {
        if self.bytes_searched != self.embedded_bytes {
            self.look_up();
        }
        let Ok(reading) = &self.reading else { return Err(self.into_failure().expect("the rule has failed")) };
        let Some(marked_states) = self.marked_states().filter(|_| !self.is_asked_to_keep_marks()) else {
            let rule = self.provisional();
            self.check_states(rule.states())?;
            return Ok(Verdict { rule, drops_marks: false, note: None });
        };
        self.check_states(marked_states)?;
        let Some(&(_, (line, column))) = self.first_places.iter().find(|&&(state, _)| state == WALL) else {
            let name = self.in_file.as_ref().filter(|_| self.marks_in_file.is_some()).map(|rule| rule.text.trim());
            let name = name.or(self.first_places.first().map(|_| "the rule")).map(printable);
            let note = name.map(|name| format!("{name} was read as its base rule, and the marks were dropped"));
            return Ok(Verdict { rule: reading.rule.clone(), drops_marks: true, note });
        };
        let rule = self.with_marks(reading);
        if !matches!(rule.origin(), Origin::Marked) {
            let cause = format!("state 6 (F) changes the evolution, so this cannot be read as {rule}");
            return Err(Error::syntax(cause).at(line, column));
        }
        self.check_states(rule.states())?;
        let note = Some(format!("state 6 changes the evolution, so the marks of {rule} were kept"));
        Ok(Verdict { rule, drops_marks: false, note })
    }
}
