//! Patterns as immutable values.

use std::collections::HashMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use super::limits::Limits;
use super::options::Options;
use crate::board::{self, Cell};
use crate::cells::Parity;
use crate::error::{Error, Result};
#[cfg(feature = "lexicon")]
use crate::format::lexicon;
use crate::geometry::{Point, Rect};
use crate::number::Int;
use crate::rule::Rule;
use crate::tree::{Snapshot, soup};

/// Cells on the unbounded plane, with a rule, a generation and comments.
///
/// A pattern never changes, and is cheap to clone and to send between threads. Two patterns are
/// equal if they have the same cells in the same places. Operations work on the compressed tree,
/// so their cost does not depend on the population or on how far out the cells lie.
///
/// ```
/// use macrolife::{Pattern, Transform};
///
/// let glider: Pattern = "bo$2bo$3o!".parse()?;
/// let other = glider.transform(Transform::Rotate180)?.translate((1i128 << 100, 0))?;
/// let both = (&glider | &other)?;
/// assert_eq!(both.population(), 10);
/// assert_eq!((&both - &other)?, glider);
/// # Ok::<(), macrolife::Error>(())
/// ```
#[derive(Clone)]
pub struct Pattern {
    pub(super) snapshot: Snapshot,
    pub(super) limits: Limits,
}

impl Pattern {
    pub(super) fn new(snapshot: Snapshot, limits: &Limits) -> Self {
        Self { snapshot, limits: limits.clone() }
    }

    /// A result of work on this pattern.
    pub(super) fn derived(&self, snapshot: Snapshot) -> Self {
        Self { snapshot, limits: self.limits.without_stops() }
    }

    /// The same cells, for a further step of work on `source`.
    pub(super) fn under_limits_of(self, source: &Self) -> Self {
        self.with_limits(source.limits.clone())
    }

    /// Reads a file in any supported format, which is told from its content. One of several patterns in a zip
    /// file has the path `ARCHIVE.zip/NAME`.
    ///
    /// Where there is no such file, the path may be an apgcode, a line of RLE, or a pattern's name in any letter case.
    /// Names need the `lexicon` feature.
    ///
    /// ```
    /// assert_eq!(macrolife::Pattern::open("gosper glider gun")?.population(), 36);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &Options::new())
    }

    /// Like [`open`](Self::open), under these options.
    pub fn open_with(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        Ok(Self::new(options.input().open(path.as_ref())?, &options.limits))
    }

    /// The names of some hundreds of well-known patterns in Life, and their synonyms. They and their cells are from
    /// Stephen Silver's Life Lexicon, under the CC BY-SA 3.0 licence.
    #[cfg(feature = "lexicon")]
    pub fn names() -> impl Iterator<Item = &'static str> {
        lexicon::entries().iter().flat_map(lexicon::Entry::names)
    }

    /// A few of the [`names`](Self::names) that are like this one, the closest first.
    ///
    /// ```
    /// assert_eq!(macrolife::Pattern::names_like("pulsr")[0], "pulsar");
    /// ```
    #[cfg(feature = "lexicon")]
    pub fn names_like(name: &str) -> Vec<&'static str> {
        lexicon::names_like(name)
    }

    /// Like [`str::parse`], under these options. It never opens a pattern's file.
    pub fn parse_with(text: &str, options: &Options) -> Result<Self> {
        Ok(Self::new(options.input().parse(text)?, &options.limits))
    }

    /// Reads a stream in any supported format. For text, there is also [`str::parse`].
    pub fn read(mut input: impl Read, options: &Options) -> Result<Self> {
        Ok(Self::new(options.input().read(&mut input)?, &options.limits))
    }

    /// Like [`read`](Self::read), for a stream that may come from the file at `path`, as standard input may. That file
    /// is then [guarded](Self::check_overwrite) like one that was opened.
    pub fn read_from(mut input: impl Read, path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        Ok(Self::new(options.input().read_from(&mut input, path.as_ref(), None)?, &options.limits))
    }

    /// These cells, alive, under B3/S23.
    pub fn from_cells<P: Into<Point>>(cells: impl IntoIterator<Item = P>) -> Result<Self> {
        Self::from_cells_with(cells.into_iter().map(|cell| (cell, 1)), &Options::new())
    }

    /// These cells in these states, under the options' rule. It is the reverse of [`cells`](Self::cells), and fails if
    /// a cell is listed in two states.
    ///
    /// ```
    /// use macrolife::{Options, Pattern};
    ///
    /// let wire = Pattern::open("patterns/wireworld-clock.rle")?;
    /// assert_eq!(Pattern::from_cells_with(wire.cells(), &Options::new().rule(wire.rule().clone()))?, wire);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn from_cells_with<P: Into<Point>>(
        cells: impl IntoIterator<Item = (P, u8)>,
        options: &Options,
    ) -> Result<Self> {
        let rule = options.rules.rule()?;
        let conflict =
            |cell: &Point| Error::invalid(format!("the cell ({}, {}) is listed in two states", cell.x, cell.y));
        // The live cells of a two-state rule are not remembered, as they can be in conflict only with dead ones.
        let mut states = HashMap::new();
        let snapshot = Snapshot::build(&rule, Point::default(), &options.job_limits(), |builder| {
            for (cell, state) in cells {
                let cell = cell.into();
                rule.check_state(state)?;
                let is_remembered = state == 0 || rule.states() > 2;
                if is_remembered && states.insert(cell.clone(), state).is_some_and(|earlier| earlier != state) {
                    return Err(conflict(&cell));
                }
                if state != 0 {
                    builder.cell(&cell, state)?;
                }
            }
            Ok(())
        })?;
        match states.iter().find(|&(cell, &state)| state == 0 && snapshot.store.state(snapshot.tree, cell) != 0) {
            Some((cell, _)) => Err(conflict(cell)),
            None => Ok(Self::new(snapshot, &options.limits)),
        }
    }

    /// The true states in these rows, the first cell at (0, 0), under the options' rule. Under B0,
    /// everything around the board is the background of generation 0. On a bounded grid the board is
    /// centred instead.
    pub fn from_board<T: Cell, R: AsRef<[T]>>(board: &[R], options: &Options) -> Result<Self> {
        let rule = options.rules.rule()?;
        let limits = options.job_limits();
        let cells = board::read_rows(board, Point::default(), &rule.unbounded(), Parity::Even, &limits)?;
        let size = [board.first().map_or(0, |row| row.as_ref().len()) as u64, board.len() as u64];
        Ok(Self::new(cells.placed(size, rule, &limits)?, &options.limits))
    }

    /// A rectangle whose cells are each alive with probability `density`, under the options' rule.
    /// A seed gives the same soup on every machine and in every release.
    pub fn soup(area: &Rect, density: f64, seed: u64, options: &Options) -> Result<Self> {
        let rule = options.rules.rule()?;
        Ok(Self::new(soup::soup(area, density, seed, &rule, &options.job_limits())?, &options.limits))
    }

    /// The number of cells that are not dead.
    pub fn population(&self) -> Int {
        self.snapshot.population()
    }

    /// Whether every cell is dead.
    pub fn is_empty(&self) -> bool {
        self.snapshot.tree.is_empty()
    }

    /// The rule that the pattern is meant for.
    pub fn rule(&self) -> &Rule {
        self.snapshot.rule()
    }

    /// The generation that the pattern is at.
    pub fn generation(&self) -> &Int {
        self.snapshot.generation()
    }

    /// The name that its file gave it.
    pub fn name(&self) -> Option<&str> {
        self.snapshot.metadata.name()
    }

    /// The lines of its file's comments, with the name and author. Control characters are replaced.
    /// If a run or an edit may have made one false, an added line says which generation they describe.
    pub fn comments(&self) -> impl Iterator<Item = &str> {
        self.snapshot.metadata.comments.iter().map(|comment| comment.text.as_str())
    }

    /// What a user should know about how the file was read, such as that it has a second pattern.
    pub fn notes(&self) -> &[String] {
        &self.snapshot.metadata.notes
    }

    /// What a saved picture shows of cells with these bounds.
    #[cfg(feature = "image")]
    pub(super) fn subject(&self, bounds: Option<Rect>) -> Rect {
        let cells = bounds.unwrap_or(Rect::new(0, 0, 1, 1));
        self.rule().whole_grid(Some(cells.clone())).unwrap_or(cells)
    }

    /// Fails unless the cap has room for drawing with this camera, which may zoom out later.
    #[cfg(feature = "image")]
    pub(super) fn lease_picture(
        &self,
        camera: &crate::render::Camera,
        style: crate::render::Style<'_>,
        zooms_out: bool,
    ) -> Result<crate::limits::Lease> {
        /// So much fits in the allowance for the process.
        const FREE_BYTES: usize = 8 << 20;
        let bytes = crate::render::bytes_to_draw(camera, self.rule(), style, zooms_out);
        self.limits.budget().take("the picture", bytes.saturating_sub(FREE_BYTES))
    }

    /// The limits that operations on this pattern obey.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The same pattern under other limits.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// The same cells under another rule, which must have their states and room for them. From a History or Super
    /// rule to a Life-like or Generations one, the live cells are kept and the marks are dropped.
    pub fn with_rule(&self, rule: Rule) -> Result<Self> {
        Ok(self.derived(self.snapshot.with_rule(rule, &self.limits.for_job())?))
    }

    /// What questions about a pattern look at. Under a History or Super rule, that is the live cells under the
    /// [base rule](Rule::base), unless there is a wall (state 6), the one mark that affects them. Otherwise it is the
    /// pattern itself.
    pub fn live_cells(&self) -> Result<Self> {
        Ok(self.derived(self.snapshot.live_cells(&self.limits.for_job())?))
    }
}

impl Default for Pattern {
    /// No cells, under B3/S23.
    fn default() -> Self {
        Self { snapshot: Snapshot::empty(), limits: Limits::new() }
    }
}

impl FromStr for Pattern {
    type Err = Error;

    /// Reads text in any supported format, or else a pattern's name.
    fn from_str(text: &str) -> Result<Self> {
        Self::parse_with(text, &Options::new())
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.snapshot.has_same_cells(&other.snapshot)
    }
}

impl Eq for Pattern {}

/// It goes by the cells, which never change, so Clippy's `mutable_key_type` may be allowed for it.
impl Hash for Pattern {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(self.snapshot.store.digest(self.snapshot.tree));
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Pattern");
        fields.field("rule", self.rule()).field("generation", self.generation());
        fields.field("population", &self.population()).field("bounds", &self.bounds()).finish()
    }
}
