//! Patterns as immutable values.

mod algebra;
mod find;
mod metafy;
mod view;

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::kernel::planes_for;
use crate::number::Int;
use crate::options::Options;
use crate::rule::Rule;
use crate::tree::{Builder, EMPTY, Store, Tree};
pub(crate) use view::{View, queries};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Subject {
    Name,
    Author,
    Other,
}

/// One line, free of control characters.
#[derive(Clone, Debug)]
pub(crate) struct Comment {
    pub subject: Subject,
    pub text: String,
}

/// Everything about a pattern but its cells.
#[derive(Clone, Debug, Default)]
pub(crate) struct About {
    pub rule: Rule,
    pub generation: Int,
    pub comments: Vec<Comment>,
    pub notes: Vec<String>,
}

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
    /// Has the planes that the rule needs.
    pub(crate) store: Arc<Store>,
    /// Trimmed, and within the rule's grid.
    pub(crate) tree: Tree,
    pub(crate) about: Arc<About>,
    options: Options,
}

impl Pattern {
    pub(crate) fn from_parts(mut store: Store, tree: Tree, about: About, options: Options) -> Result<Self> {
        (store.watch, store.budget) = (None, store.budget.max(options.memory_cap()));
        let tree = store.trim(tree)?;
        about.rule.check_bounds(|| store.bounds(tree))?;
        Ok(Self { store: Arc::new(store), tree, about: Arc::new(about), options })
    }

    /// Reads a file in any supported format, which is told from its content.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &Options::new())
    }

    /// Like [`open`](Self::open), under these options.
    pub fn open_with(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let file = File::open(&path).map_err(Error::from);
        file.and_then(|file| Self::read(file, options)).map_err(|error| error.in_file(path.as_ref()))
    }

    /// Reads a stream in any supported format. For text, there is also [`str::parse`].
    pub fn read(mut input: impl Read, options: &Options) -> Result<Self> {
        crate::format::read(&mut input, options)
    }

    /// These cells, alive, under B3/S23.
    pub fn from_cells<P: Into<Point>>(cells: impl IntoIterator<Item = P>) -> Result<Self> {
        Self::build(Point::default(), &Options::new(), |builder, _| {
            cells.into_iter().try_for_each(|cell| builder.cell(&cell.into(), 1))
        })
    }

    /// Makes a pattern, under the options' rule, of the cells that `fill` adds.
    pub(crate) fn build(
        origin: Point,
        options: &Options,
        fill: impl FnOnce(&mut Builder, &Rule) -> Result<()>,
    ) -> Result<Self> {
        let about = About { rule: options.rule.clone().unwrap_or_default(), ..About::default() };
        let mut store = Store::new(planes_for(about.rule.states()), options.memory_cap());
        store.watch = Some(options.clone());
        let mut builder = Builder::new(store, origin);
        fill(&mut builder, &about.rule)?;
        let (store, tree) = builder.finish()?;
        Self::from_parts(store, tree, about, options.clone())
    }

    /// A rectangle whose cells are each alive with probability `density`, under the options' rule.
    /// A seed gives the same soup on every machine and in every release.
    pub fn soup(area: &Rect, density: f64, seed: u64, options: &Options) -> Result<Self> {
        if !(0.0..=1.0).contains(&density) {
            return Err(Error::invalid(format!("the density {density} is not between 0 and 1")));
        }
        let (width, height) =
            (i128::from(area.width.clamped(0, i64::MAX)), i128::from(area.height.clamped(0, i64::MAX)));
        if width * height > 1 << 40 {
            return Err(Error::too_large("a soup has at most 2^40 cells"));
        }
        // SplitMix64, spelt out because a library's generator may change between its versions.
        let mut state = seed;
        let mut random = move || {
            state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
            let mixed = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
            mixed ^ mixed >> 31
        };
        let threshold = (density * f64::from(u32::MAX) + density) as u64;
        Self::build((&area.left, &area.top).into(), options, |builder, _| {
            for (y, x) in (0..height.min(width * height)).flat_map(|y| (0..width).step_by(32).map(move |x| (y, x))) {
                let cells = (0..(width - x).min(32)).map(|bit| u32::from(random() >> 32 < threshold) << bit).sum();
                builder.word(x, y, cells, 1)?;
                if (x / 32 + y) % 1024 == 0 {
                    options.check()?;
                }
            }
            Ok(())
        })
    }

    pub(crate) fn view(&self) -> View<'_> {
        View { store: &self.store, tree: self.tree, about: &self.about, generation: &self.about.generation }
    }

    /// The number of cells that are not dead.
    pub fn population(&self) -> Int {
        self.store.population(self.tree)
    }

    /// Whether every cell is dead.
    pub fn is_empty(&self) -> bool {
        self.tree.root == EMPTY
    }

    /// The rule that the pattern is meant for.
    pub fn rule(&self) -> &Rule {
        &self.about.rule
    }

    /// The generation that the pattern is at.
    pub fn generation(&self) -> &Int {
        &self.about.generation
    }

    /// The name that its file gave it.
    pub fn name(&self) -> Option<&str> {
        self.about.comments.iter().find(|comment| comment.subject == Subject::Name).map(|comment| comment.text.as_str())
    }

    /// The lines of its file's comments, with the name and author. Control characters are replaced.
    pub fn comments(&self) -> impl Iterator<Item = &str> {
        self.about.comments.iter().map(|comment| comment.text.as_str())
    }

    /// What a user should know about how the file was read, such as that History marks were dropped.
    pub fn notes(&self) -> &[String] {
        &self.about.notes
    }

    /// The limits that operations on this pattern obey.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The same pattern under other limits.
    pub fn with_options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// The same cells under another rule, which must have their states and room for them.
    pub fn with_rule(&self, rule: Rule) -> Result<Self> {
        self.derive_as(About { rule, ..About::clone(&self.about) }, &[], |_, trees| Ok(trees[0]))
    }

    /// Makes a pattern from copies of this one and `others` in a new store.
    pub(crate) fn derive(
        &self,
        others: &[&Self],
        make: impl FnOnce(&mut Store, &[Tree]) -> Result<Tree>,
    ) -> Result<Self> {
        self.derive_as(About::clone(&self.about), others, make)
    }

    pub(crate) fn derive_as(
        &self,
        about: About,
        others: &[&Self],
        make: impl FnOnce(&mut Store, &[Tree]) -> Result<Tree>,
    ) -> Result<Self> {
        let sources: Vec<&Self> = [self].into_iter().chain(others.iter().copied()).collect();
        let held: usize = sources.iter().map(|source| source.store.cost()).sum();
        let mut store = Store::new(planes_for(about.rule.states()), self.options.memory_cap().saturating_sub(held));
        store.watch = Some(self.options.clone());
        let import = |source: &&Self| {
            if source.rule().states() > about.rule.states() {
                about.rule.check_state(source.store.highest_state(source.tree))?;
            }
            store.import(&source.store, source.tree)
        };
        let trees = sources.iter().map(import).collect::<Result<Vec<_>>>()?;
        let tree = make(&mut store, &trees)?;
        Self::from_parts(store, tree, about, self.options.clone())
    }
}

queries!(Pattern);

impl Default for Pattern {
    /// No cells, under B3/S23.
    fn default() -> Self {
        Self { store: Arc::new(Store::new(1, 0)), tree: Tree::EMPTY, about: Arc::default(), options: Options::new() }
    }
}

impl FromStr for Pattern {
    type Err = Error;

    /// Reads text in any supported format.
    fn from_str(text: &str) -> Result<Self> {
        Self::read(text.as_bytes(), &Options::new())
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.store.same_cells(self.tree, &other.store, other.tree)
    }
}

impl Eq for Pattern {}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Pattern");
        fields.field("rule", self.rule()).field("generation", self.generation());
        fields.field("population", &self.population()).field("bounds", &self.bounds()).finish()
    }
}
