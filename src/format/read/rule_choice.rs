//! Chooses the rule that a file is read under.
//!
//! The choice is final only after the last line, since a rule's text may follow the cells.

use std::path::PathBuf;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::format::container::text::Place;
use crate::format::embedded::{END_ANNOUNCEMENT, END_OF_RULE, text_of};
use crate::rule::{Library, MAX_RULE_BYTES, Reading, Rule, RuleFile};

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
}

impl RuleOptions {
    /// `files` came with a pattern.
    fn library(&self, mut files: Vec<RuleFile>) -> Library {
        files.extend(self.files.iter().map(|file| RuleFile::clone(file)));
        Library { files, folders: self.folders.clone() }
    }

    pub fn parse(&self, text: &str) -> Result<Rule> {
        Ok(self.library(Vec::new()).read(text)?.rule())
    }

    /// As [`Library::file_text`].
    pub fn file_text(&self, text: &str) -> Result<Option<Vec<String>>> {
        self.library(Vec::new()).file_text(text)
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
pub(crate) struct RuleText {
    pub text: String,
    pub place: Place,
}

/// The rule in the end.
pub(crate) struct ChosenRule {
    pub rule: Rule,
    /// Whether the file has marks that the rule lacks. The odd states then become 1, and the even ones 0.
    pub drops_marks: bool,
    /// Whether the file has more rule text than a saved file would, such as icons or a second rule.
    pub drops_rule_text: bool,
}

pub(crate) struct RuleChoice {
    options: RuleOptions,
    /// Its first files are those in the pattern's own text.
    library: Library,
    embedded_files: usize,
    embedded_bytes: usize,
    /// Those that are not white space.
    embedded_symbols: usize,
    /// The line that says that the rule's end is marked, until that mark comes.
    awaits_end: Option<u64>,
    pub in_file: Option<RuleText>,
    /// The rule as far as is known, and the embedded bytes that had been seen when it was looked for.
    reading: Result<Reading>,
    bytes_searched: usize,
    /// The number of states of the file's own rule, if that is a History or Super rule.
    marks_in_file: Option<u16>,
    /// Where each state first stands.
    pub first_places: Vec<(u8, Place)>,
}

pub(crate) fn missing_state(state: u32, states: u16) -> Error {
    let letter = if state <= 24 { format!(" ({})", char::from(b'@' + state as u8)) } else { String::new() };
    let rule = if states == 2 { "a two-state rule".into() } else { format!("a rule with {states} states") };
    Error::syntax(format!("state {state}{letter} does not exist under {rule}"))
}

fn symbols_in(line: &str) -> usize {
    line.split_whitespace().map(str::len).sum()
}

impl RuleChoice {
    /// `files` came with the pattern.
    pub fn new(options: RuleOptions, files: Vec<RuleFile>) -> Self {
        let mut choice = Self {
            library: options.library(files),
            options,
            embedded_files: 0,
            embedded_bytes: 0,
            embedded_symbols: 0,
            awaits_end: None,
            in_file: None,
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
        self.marks_in_file = Reading::marked_states(&rule.text);
        self.in_file = Some(rule);
        if !self.is_fixed() || self.bytes_searched != self.embedded_bytes {
            self.look_up();
        }
    }

    /// Takes a line of rule text from the pattern's file. The first must start a rule.
    pub fn embed(&mut self, number: u64, line: &str) -> Result<()> {
        self.embedded_bytes += line.len() + 1;
        match line.trim() {
            END_ANNOUNCEMENT => self.awaits_end = Some(number),
            END_OF_RULE => self.awaits_end = None,
            _ => self.embedded_symbols += symbols_in(line),
        }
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

    /// The number of states in the file, if those above 1 are marks that the caller's rule drops.
    pub fn dropped_states(&self) -> Option<u16> {
        self.marks_in_file.filter(|_| self.reading.as_ref().is_ok_and(Reading::drops_marks))
    }

    /// The rule to read cells under.
    pub fn provisional(&self) -> Rule {
        match (&self.reading, &self.options.wanted) {
            (Ok(reading), _) => reading.rule(),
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

    pub fn decide(mut self) -> Result<ChosenRule> {
        if let Some(line) = self.awaits_end {
            let cause = format!("the file may be cut: the rule's text lacks its last line, `{END_OF_RULE}`");
            return Err(Error::syntax(cause).at(line, 1));
        }
        if self.bytes_searched != self.embedded_bytes {
            self.look_up();
        }
        let Ok(reading) = &self.reading else { return Err(self.into_failure().expect("the rule has failed")) };
        let (rule, dropped_states) = (reading.rule(), self.dropped_states());
        self.check_states(dropped_states.unwrap_or(rule.states()))?;
        let drops_marks = dropped_states.is_some() && !self.first_places.is_empty();
        let drops_rule_text = self.embedded_symbols > text_of(&rule).iter().map(|line| symbols_in(line)).sum();
        Ok(ChosenRule { rule, drops_marks, drops_rule_text })
    }
}
