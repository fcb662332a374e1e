//! A rule: what it does to cells, the grid that it runs on, and what it is called.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::colours::Colours;
use super::diagram::Diagram;
use super::grid::{Grid, Topology};
use super::range::RangeRule;
use super::shape::Shape;
use super::table::Table;
use super::{counts, map};
use crate::cells::{Parity, planes_for};
use crate::error::{Error, Result};
use crate::geometry::{Rect, Transform};

/// How a cell's next state follows from the cells around it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Behaviour {
    /// Whether a cell that is dead or in state 1 is next alive, given which of nine cells are. Other states decay.
    Bits(Table),
    /// A table without B0, and the seven states of History. `neighbours` are the cells beside the centre.
    History { base: Table, neighbours: usize },
    /// Any function of the states of up to nine cells.
    Diagram(Arc<Diagram>),
    /// Like `Bits`, by a count over a wide neighbourhood.
    Range(Arc<RangeRule>),
}

/// Where a rule comes from.
pub(crate) enum Origin {
    BuiltIn,
    /// A History or Super rule, which marks the cells of the rule with this table.
    Marked(Table),
    /// These lines of a rule file, which a saved pattern takes along.
    File(Vec<String>),
}

/// What is known of a rule that does not follow from its behaviour.
pub(crate) struct Label {
    pub name: String,
    pub colours: Option<Colours>,
    pub origin: Origin,
}

/// Only a rule whose name can be derived from its table has no label. Comparisons pass over it.
#[derive(Clone)]
struct MaybeLabel(Option<Arc<Label>>);

impl PartialEq for MaybeLabel {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for MaybeLabel {}

impl Hash for MaybeLabel {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// A cellular automaton and the grid that it runs on. The default is Life, B3/S23, unbounded.
///
/// Every common spelling is read; one canonical name is written. Rules that behave alike are equal, though
/// a table and a tree of three or more states may not be seen to. A name that is not built in stands for a
/// rule file; see [`Rule::parse_with`].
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
    pub(crate) behaviour: Behaviour,
    states: u16,
    pub(crate) grid: Option<Grid>,
    label: MaybeLabel,
}

impl Rule {
    /// The number of cell states, from 2 to 256. State 0 is dead and state 1 alive.
    pub fn states(&self) -> u16 {
        self.states
    }

    /// What a viewer should show first of cells with these bounds: a bounded grid as a whole, unless the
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

    /// The part of an area that lies on the grid. If none does, a side is not positive.
    pub fn part_on_grid(&self, area: &Rect) -> Rect {
        self.grid.map_or_else(|| area.clone(), |grid| grid.around(area).intersection(area))
    }

    /// For a History or Super rule, the two-state rule that its live cells follow. Any other rule is its own base.
    ///
    /// ```
    /// let rule: macrolife::Rule = "LifeHistory:T8,8".parse()?;
    /// assert_eq!((rule.states(), rule.base().to_string().as_str()), (7, "B3/S23:T8,8"));
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn base(&self) -> Self {
        match self.origin() {
            Origin::Marked(base) => Self::of_table(*base, 2).on(self.grid),
            Origin::BuiltIn | Origin::File(_) => self.clone(),
        }
    }

    /// Whether it is a History or Super rule, under which the odd states are alive and the even ones dead.
    pub fn has_marks(&self) -> bool {
        matches!(self.origin(), Origin::Marked(_))
    }

    /// Whether cells that come from a History or Super rule lose their marks under this one. Any other rule takes
    /// them for states of its own.
    pub(crate) fn drops_marks(&self) -> bool {
        self.states == 2 || self.table().is_some()
    }

    /// Whether the rule names a bounded grid.
    pub fn is_bounded(&self) -> bool {
        self.grid.is_some()
    }

    /// The same rule on the unbounded plane.
    pub fn unbounded(&self) -> Self {
        Self { grid: None, ..self.clone() }
    }

    pub(super) fn of_table(table: Table, states: u16) -> Self {
        Self { behaviour: Behaviour::Bits(table), states, grid: None, label: MaybeLabel(None) }
    }

    pub(super) fn labelled(behaviour: Behaviour, states: u16, label: Label) -> Self {
        Self { behaviour, states, grid: None, label: MaybeLabel(Some(Arc::new(label))) }
    }

    pub(crate) fn on(self, grid: Option<Grid>) -> Self {
        Self { grid, ..self }
    }

    /// The table of a rule that the bit kernels run.
    pub(crate) fn table(&self) -> Option<Table> {
        match self.behaviour {
            Behaviour::Bits(table) => Some(table),
            Behaviour::History { .. } | Behaviour::Diagram(_) | Behaviour::Range(_) => None,
        }
    }

    pub(crate) fn colours(&self) -> Option<&Colours> {
        self.label.0.as_ref()?.colours.as_ref()
    }

    pub(crate) fn origin(&self) -> &Origin {
        self.label.0.as_ref().map_or(&Origin::BuiltIn, |label| &label.origin)
    }

    pub(crate) fn shape(&self) -> Shape {
        let mut shape = Shape {
            states: self.states,
            radius: 1,
            period: if self.background_flips() { 2 } else { 1 },
            visible_planes: planes_for(self.states),
            symmetries: vec![Transform::Identity.matrix()],
            only_decays: matches!(self.behaviour, Behaviour::Bits(_) | Behaviour::Range(_)),
            is_life: false,
            is_checkered: false,
        };
        match &self.behaviour {
            Behaviour::Bits(table) => {
                shape.visible_planes = 1;
                shape.is_life = self.states == 2 && *table == Table::life();
                shape.symmetries =
                    if shape.is_life { Transform::ALL.map(Transform::matrix).to_vec() } else { table.symmetries() };
            }
            Behaviour::History { .. } | Behaviour::Diagram(_) => {}
            Behaviour::Range(range) => {
                shape.radius = range.radius;
                shape.is_checkered = range.is_checkered;
            }
        }
        shape
    }

    /// Whether cells can never reach past a bounded plane, so that its edges make no difference.
    pub(crate) fn ignores_edges(&self) -> bool {
        let is_plane = self.grid.is_some_and(|grid| grid.topology == Topology::Plane);
        is_plane && matches!(&self.behaviour, Behaviour::Diagram(diagram) if !diagram.has_births(self.states))
    }

    /// The true state of empty space at an even or odd generation.
    pub(crate) fn background(&self, parity: Parity) -> u8 {
        let (is_born, stays) = match &self.behaviour {
            Behaviour::Bits(table) => (table.get(0), table.get(511)),
            Behaviour::History { .. } | Behaviour::Diagram(_) => (false, false),
            Behaviour::Range(range) => (range.empty_space_is_born(), range.full_space_survives()),
        };
        u8::from(is_born && (parity == Parity::Odd || stays))
    }

    /// Whether its name is in that notation. With a range of 1 it may yet run as a table.
    pub(crate) fn is_larger_than_life(&self) -> bool {
        let is_in_notation = |label: &Arc<Label>| matches!(label.origin, Origin::BuiltIn) && label.name.contains(",C");
        self.label.0.as_ref().is_some_and(is_in_notation)
    }

    /// Whether empty space is alive at odd generations only: B0 without S8.
    pub fn background_flips(&self) -> bool {
        self.background(Parity::Even) != self.background(Parity::Odd)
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
        Self::of_table(Table::life(), 2)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(label) = &self.label.0 {
            f.write_str(&label.name)?;
        } else if let Some(table) = &self.table() {
            f.write_str(&counts::name(table, self.states).unwrap_or_else(|| map::name(table, self.states)))?;
        }
        self.grid.map_or(Ok(()), |grid| write!(f, ":{grid}"))
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rule({self})")
    }
}
