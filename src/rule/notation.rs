//! Reads the rules that are built in, and says why other text is none of them.

use std::sync::{Arc, OnceLock};

use super::definition::{Behaviour, Label, Origin, Rule};
use super::diagram::Diagram;
use super::grid::Grid;
use super::marks::Marks;
use super::table::{CENTRE, Spelt, Table};
use super::{catagolue, counts, map, names, range_text, von_neumann};
use crate::cells::Parity;
use crate::error::{Error, ErrorKind, Result, excerpt};

/// A rule as some text gives it.
#[derive(Clone)]
pub(crate) struct Reading {
    /// The rule without any marks.
    pub(super) base: Rule,
    marking: Option<Marking>,
    /// Whether the text is a name that a rule file may have too.
    pub is_name: bool,
}

/// What the marks add to a base rule.
#[derive(Clone)]
struct Marking {
    marks: Marks,
    name: String,
    /// The cells that they affect.
    neighbours: usize,
    /// A diagram is slow to build, so it is built only when asked for, and once for all the clones.
    diagram: Arc<OnceLock<Arc<Diagram>>>,
}

/// Why text is no rule that is built in.
pub(super) enum Failure {
    /// It is in no notation at all, or in one that is not supported.
    Unknown(Option<&'static str>),
    Malformed(String),
}

impl From<String> for Failure {
    fn from(cause: String) -> Self {
        Self::Malformed(cause)
    }
}

pub(super) fn refusal(text: &str, cause: &str) -> Error {
    Error::new(ErrorKind::Rule, format!("cannot use the rule `{}`: {cause}", excerpt(text.trim())))
}

/// The rule that draws the history of an elementary automaton downwards, if the text is `w` and a number.
fn wolfram(text: &str) -> Option<Result<Rule, String>> {
    let digits = text.strip_prefix('w').filter(|digits| digits.parse::<u128>().is_ok())?;
    let Some(number) = digits.parse::<u8>().ok().filter(|number| number % 2 == 0) else {
        return Some(Err("a Wolfram number must be even, from 0 to 254; an odd one fills empty space".into()));
    };
    let table = Table::from_fn(|cells| cells & CENTRE != 0 || number >> (cells >> 6) & 1 == 1);
    let label = Label { name: format!("W{number}"), colours: None, origin: Origin::BuiltIn };
    Some(Ok(Rule::labelled(Behaviour::Bits(table), 2, label)))
}

/// Reads a name without its marks or grid.
fn spelt(name: &str, has_marks: bool) -> Result<Spelt, Failure> {
    let lower = name.to_ascii_lowercase();
    if lower.starts_with("map") {
        return Ok(map::parse(&name[3..], has_marks)?);
    }
    if names::is_triangular(&lower) {
        return Err(Failure::Unknown(Some("triangular rules are not supported")));
    }
    // One dash may join a name to its suffix, as in `Life-History`.
    let base = if has_marks { lower.strip_suffix(['-', '_']) } else { None };
    let notation = names::notation(base.unwrap_or(&lower)).unwrap_or(&lower);
    Ok(counts::parse(notation).ok_or_else(|| Failure::Unknown(names::refusal(&lower)))??)
}

fn split_marks(name: &str) -> (&str, Option<Marks>) {
    let split = |marks: Marks| {
        let (base, end) = name.split_at_checked(name.len().checked_sub(marks.suffix().len())?)?;
        end.eq_ignore_ascii_case(marks.suffix()).then_some((base, Some(marks)))
    };
    Marks::ALL.into_iter().find_map(split).unwrap_or((name, None))
}

/// What goes before the suffix of the marks. It must keep the neighbourhood, which the canonical name may not.
fn name_of_base(table: Table, neighbours: usize) -> String {
    let canonical = if table == Table::life() { "Life".into() } else { Rule::of_table(table, 2).to_string() };
    let keeps_neighbours = spelt(&canonical, true).is_ok_and(|spelt| spelt.neighbours == neighbours);
    if keeps_neighbours { canonical } else { map::name_for_marks(&table, neighbours) }
}

impl Reading {
    pub fn plain(rule: Rule) -> Self {
        Self { base: rule, marking: None, is_name: false }
    }

    pub(super) fn of_file(rule: Rule) -> Self {
        Self { base: rule, marking: None, is_name: true }
    }

    pub(super) fn built_in(text: &str) -> Result<Self, Failure> {
        let compact: String = text.split_whitespace().collect();
        let (name, grid) = compact.split_once(':').unwrap_or((&compact, ""));
        let lower = name.to_ascii_lowercase();
        if let Some(rule) = range_text::parse(&catagolue::in_gollys_notation(&lower).unwrap_or(lower.clone()), grid) {
            return Ok(Self::plain(rule?));
        }
        let named = von_neumann::named(&lower).map(|rule| rule.map_err(|error| error.to_string()));
        let mut reading = match named.or_else(|| wolfram(&lower)) {
            Some(rule) => Self::plain(rule?),
            None => Self::of_table(name)?,
        };
        reading.base.grid = Grid::parse(grid)?;
        Ok(reading)
    }

    fn of_table(name: &str) -> Result<Self, Failure> {
        let (base, marks) = split_marks(name);
        let Spelt { table, states, neighbours } = spelt(base, marks.is_some())?;
        let states = states.map_or(Some(2), |digits| digits.parse().ok()).filter(|states| (2..=256).contains(states));
        let states = states.ok_or_else(|| "the number of states must be from 2 to 256".to_owned())?;
        if states > 2 && table.get(0) {
            return Err(Failure::Malformed("B0 is not supported with Generations".into()));
        }
        if marks.is_some() && (states > 2 || (table.get(0) && !table.get(511))) {
            let cause = "History, Super and Investigator need a two-state rule, and with B0 also S8";
            return Err(Failure::Malformed(cause.into()));
        }
        let marking = marks.map(|marks| {
            let name = name_of_base(table, neighbours) + marks.suffix();
            Marking { marks, name, neighbours, diagram: Arc::default() }
        });
        let is_name = names::notation(&name.to_ascii_lowercase()).is_some();
        Ok(Self { base: Rule::of_table(table, states), marking, is_name })
    }

    /// Whether the text is a rule that needs no file.
    pub fn is_built_in(text: &str) -> bool {
        Self::built_in(text).is_ok()
    }

    /// The number of states, if the text is a History or Super rule.
    pub fn marked_states(text: &str) -> Option<u16> {
        let compact: String = text.split_whitespace().collect();
        let name = compact.split(':').next()?;
        let marks = split_marks(name).1.filter(|&marks| marks != Marks::Investigator)?;
        Self::of_table(name).is_ok().then(|| marks.states())
    }

    /// As [`Rule::drops_marks`], without making the rule.
    pub fn drops_marks(&self) -> bool {
        self.marking.is_none() && self.base.drops_marks()
    }

    pub fn rule(&self) -> Rule {
        let (Some(Marking { marks, name, neighbours, diagram }), Some(table)) = (&self.marking, self.base.table())
        else {
            return self.base.clone();
        };
        let (base, neighbours) = (table.stored(Parity::Even), *neighbours);
        let build = || Arc::new(marks.diagram(base, neighbours).expect("marks make a small diagram"));
        let behaviour = match marks {
            Marks::History => Behaviour::History { base, neighbours },
            _ => Behaviour::Diagram(diagram.get_or_init(build).clone()),
        };
        // The states of Investigator are no mere record: nearly all of them change the evolution.
        let origin = if *marks == Marks::Investigator { Origin::BuiltIn } else { Origin::Marked(table) };
        let label = Label { name: name.clone(), colours: Some(marks.colours()), origin };
        Rule::labelled(behaviour, marks.states(), label).on(self.base.grid)
    }
}

impl Rule {
    /// Its name in Catagolue's addresses, where that is known.
    pub(crate) fn catagolue_name(&self) -> Option<String> {
        match &self.behaviour {
            Behaviour::Bits(table) => counts::catagolue_name(table, self.states()),
            Behaviour::Range(range) => {
                let name = catagolue::name_of_ranges(range, self.states())?;
                (range_text::parse(&catagolue::in_gollys_notation(&name)?, "")?.ok()? == *self).then_some(name)
            }
            Behaviour::History { .. } | Behaviour::Diagram(_) => None,
        }
    }
}
