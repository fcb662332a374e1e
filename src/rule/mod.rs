//! Rules as data: every notation is read into one table, and the name is derived from the table.

mod counts;
mod grid;
mod hensel;
mod map;
mod names;
mod shape;
pub(crate) mod table;

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, ErrorKind, Result, excerpt};
use crate::geometry::{Rect, Transform};
pub(crate) use grid::{Grid, Lap, Topology};
pub(crate) use shape::Shape;
use table::Table;

/// A cellular automaton and the grid that it runs on. The default is Life, B3/S23, unbounded.
///
/// Every common spelling is read; one canonical name is written. Rules that behave alike are equal.
///
/// ```
/// use macrolife::Rule;
///
/// let rule: Rule = "HighLife".parse()?;
/// assert_eq!(rule, "23/36".parse()?);
/// assert_eq!(rule.to_string(), "B36/S23");
/// assert_eq!("B2/S345/C4:t20".parse::<Rule>()?.to_string(), "345/2/4:T20,20");
/// # Ok::<(), macrolife::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Rule {
    /// The next true state of a cell that is dead or in state 1.
    pub(crate) table: Table,
    states: u16,
    pub(crate) grid: Option<Grid>,
}

impl Rule {
    /// The number of cell states, from 2 to 256. State 0 is dead and state 1 alive.
    pub fn states(&self) -> u16 {
        self.states
    }

    /// What a picture of cells with these bounds should show: a bounded grid as a whole, unless the
    /// cells would be lost in it, and otherwise the cells.
    pub fn subject(&self, bounds: Option<Rect>) -> Rect {
        let cells = bounds.unwrap_or(Rect::new(0, 0, 1, 1));
        let visible = |grid: &Rect| *(&grid.width).max(&grid.height) <= (&cells.width + &cells.height) * 16 + 1024;
        self.grid.map(|grid| grid.around(&cells)).filter(visible).unwrap_or(cells)
    }

    /// The whole of a bounded grid, or without one these bounds of the cells. Along a grid's unbounded
    /// axis it follows the cells.
    ///
    /// ```
    /// use macrolife::Pattern;
    ///
    /// let blinker: Pattern = "x = 3, y = 1, rule = B3/S23:T5,3\n3o!".parse()?;
    /// let grid = blinker.rule().whole_grid(blinker.bounds()).unwrap();
    /// assert_eq!(blinker.to_board(&grid)?, [[0, 0, 0, 0, 0], [0, 1, 1, 1, 0], [0, 0, 0, 0, 0]]);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn whole_grid(&self, bounds: Option<Rect>) -> Option<Rect> {
        match self.grid {
            Some(grid) => Some(grid.around(&bounds.unwrap_or(Rect::EMPTY))),
            None => bounds,
        }
    }

    /// Whether the rule names a bounded grid.
    pub fn is_bounded(&self) -> bool {
        self.grid.is_some()
    }

    /// The same rule on the unbounded plane.
    pub fn unbounded(&self) -> Self {
        Self { grid: None, ..self.clone() }
    }

    /// Reads a rule. For a History or Super rule this is the base rule, and the number is how
    /// many states its files may use.
    pub(crate) fn parse_marked(text: &str) -> Result<(Self, Option<u16>)> {
        let compact: String = text.split_whitespace().collect();
        let refuse = |cause: String| {
            Error::new(ErrorKind::Rule, format!("cannot use the rule `{}`: {cause}", excerpt(text.trim())))
        };
        let (name, grid) = compact.split_once(':').unwrap_or((&compact, ""));
        let (name, marks) = [("history", 7), ("super", 26)]
            .into_iter()
            .find_map(|(suffix, marks)| {
                let (base, end) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
                end.eq_ignore_ascii_case(suffix).then_some((base, Some(marks)))
            })
            .unwrap_or((name, None));
        let lower = name.to_ascii_lowercase();
        let parsed = if lower.starts_with("map") {
            map::parse(&name[3..], marks.is_some())
        } else if names::is_triangular(&lower) {
            Err("triangular rules are not supported".into())
        } else {
            // One dash may join a name to its suffix, as in `Life-History`.
            let base = if marks.is_some() { lower.strip_suffix(['-', '_']) } else { None };
            let notation = names::notation(base.unwrap_or(&lower)).unwrap_or(&lower);
            counts::parse(notation).unwrap_or_else(|| Err(names::refusal(&lower).into()))
        };
        let (table, states) = parsed.map_err(refuse)?;
        let states = states.map_or(Some(2), |digits| digits.parse().ok()).filter(|states| (2..=256).contains(states));
        let states = states.ok_or_else(|| refuse("the number of states must be from 2 to 256".into()))?;
        if states > 2 && table.get(0) {
            return Err(refuse("B0 is not supported with Generations".into()));
        }
        if marks.is_some() && (states > 2 || (table.get(0) && !table.get(511))) {
            return Err(refuse("History and Super need a two-state rule, and with B0 also S8".into()));
        }
        Ok((Self { table, states, grid: Grid::parse(grid).map_err(refuse)? }, marks))
    }

    /// The function that steps the stored cells from an even or odd generation. Under B0 the
    /// stored cells are those that differ from the background.
    pub(crate) fn stored_table(&self, odd: bool) -> Table {
        let flipped = || Table::from_fn(|cells| self.table.get(511 - cells));
        match (self.table.get(0), self.table.get(511), odd) {
            (false, ..) => self.table,
            (true, true, _) => !flipped(),
            (true, false, false) => !self.table,
            (true, false, true) => flipped(),
        }
    }

    pub(crate) fn shape(&self) -> Shape {
        let is_life = self.states == 2 && self.table == Table::life();
        let symmetries = if is_life { Transform::ALL.map(Transform::matrix).to_vec() } else { self.table.symmetries() };
        let background_flips = self.background(false) != self.background(true);
        let period = if background_flips { 2 } else { 1 };
        Shape { states: self.states, radius: 1, period, visible_planes: 1, symmetries, is_life }
    }

    /// The true state of empty space at an even or odd generation.
    pub(crate) fn background(&self, odd: bool) -> u8 {
        u8::from(self.table.get(0) && (odd || self.table.get(511)))
    }

    /// Fails if cells within `bounds` would be off the grid.
    pub(crate) fn check_bounds(&self, bounds: impl FnOnce() -> Option<Rect>) -> Result<()> {
        match self.grid {
            Some(grid) if bounds().is_some_and(|bounds| grid.margin(&bounds) < 0) => {
                Err(Error::invalid(format!("there are live cells outside the {} by {} grid", grid.x.size, grid.y.size)))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn check_state(&self, state: u8) -> Result<()> {
        if u16::from(state) < self.states {
            return Ok(());
        }
        Err(Error::invalid(format!("state {state} does not exist under the {}-state rule {self}", self.states)))
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self { table: Table::life(), states: 2, grid: None }
    }
}

impl FromStr for Rule {
    type Err = Error;

    /// A History or Super rule is read as its base rule.
    fn from_str(text: &str) -> Result<Self> {
        Ok(Self::parse_marked(text)?.0)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&counts::name(&self.table, self.states).unwrap_or_else(|| map::name(&self.table, self.states)))?;
        self.grid.map_or(Ok(()), |grid| write!(f, ":{grid}"))
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rule({self})")
    }
}
