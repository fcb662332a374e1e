//! What the policy is told, and what it answers.

use crate::engine::length::Length;
use crate::kernel::cell_cube;
use crate::limits::Work;
use crate::names::names;
use crate::number::Int;

/// A lattice is stepped by multiples of 2^this ticks, which are the smallest cubes of metacells.
pub(in crate::engine) const LEAST_TICKS_EXPONENT: u32 = cell_cube::LEVEL;

/// How a [`Universe`](crate::Universe) steps. All choices give the same cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Algorithm {
    /// Moves between the others as the pattern changes.
    #[default]
    Auto,
    /// The memoised quadtree, for patterns with structure. On a bounded grid it hands over to the
    /// dense stepper while cells are near an edge that it cannot cross, and so it does under Larger
    /// than Life with a range above 8 or with triangles.
    Hashlife,
    /// Every active tile, every generation: for chaos, bounded grids and single steps. It hands
    /// over to the quadtree while the cells lie more than 2^59 apart.
    Dense,
    /// Hashlife that keeps opposing glider streams apart. B3/S23 only.
    Stream,
    /// Hashlife that runs a lattice of unit cells, such as Life built in Life, as an automaton of
    /// its own. Where that cannot be proved to be exact, it takes ordinary steps.
    Lattice,
}

names!(Algorithm, "the algorithm", {
    Auto => "auto",
    Hashlife => "hashlife",
    Dense => "dense",
    Stream => "stream",
    Lattice => "lattice",
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::engine) enum Form {
    Tree,
    Tiles,
}

/// The sizes and costs that follow from the rule.
#[derive(Clone, Copy, Debug)]
pub(in crate::engine) struct RuleCosts {
    /// The work of one generation of one tile.
    pub tile_work: Work,
    /// The smallest squares take up to 2^this generations at once.
    pub square_exponent: u32,
    /// Cubes take whole leaves of 2^this generations.
    pub cube_exponent: u32,
    /// Whether squares and tiles are so slow under the rule that cubes are worth trying on any step and any pattern.
    pub favours_cubes: bool,
}

/// A request to advance.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::engine) struct Request {
    pub algorithm: Algorithm,
    pub generations: f64,
    /// The generations that the caller has said it will ask for after these.
    pub announced: Option<f64>,
    /// The questions about all the cells, such as their population, since the last request.
    pub queries: u32,
    /// How many tiles the memory cap has room for.
    pub room_for_tiles: f64,
    /// Whether the rule and the grid allow two layers.
    pub may_layer: bool,
    /// Whether there are several threads.
    pub may_share: bool,
    /// Whether the run is watched for an event, after which the rest of a step is wasted.
    pub is_watched: bool,
}

/// How things stand before a step.
#[derive(Clone, Copy, Debug)]
pub(in crate::engine) struct Facts {
    pub form: Form,
    /// The generations left of the request.
    pub remaining: f64,
    /// The longest step that leads there. Its low bits are such a step too.
    pub longest_step: Length,
    /// At least the nodes of the tree.
    pub nodes: usize,
    /// Whether the rule and the grid allow cubes.
    pub may_cube: bool,
    /// Whether they allow a lattice, and the cells are a tree.
    pub may_be_lattice: bool,
    /// Present if a search has found a lattice.
    pub ticks: Option<Ticks>,
    /// Present if the policy [wants it](super::Policy::wants_survey).
    pub survey: Option<Survey>,
    /// The share of recent work that two layers would save, if the policy [wants it](super::Policy::wants_opposed_share).
    pub opposed_share: Option<f64>,
}

/// How the ticks of a lattice lie in what is left of a request.
#[derive(Clone, Copy, Debug)]
pub(in crate::engine) struct Ticks {
    /// The generations of one.
    pub period: u64,
    /// About how many metacells take part in each.
    pub metacells: f64,
    /// The longest ordinary step that leads to the start of the next, unless one starts now.
    pub step_to_next: Option<Length>,
    /// How many whole ones follow.
    pub remaining: f64,
    /// The longest step through those, in ticks, unless they are too few for any.
    pub longest_step: Option<Length>,
}

/// A look at a tree.
#[derive(Clone, Copy, Debug)]
pub(in crate::engine) struct Survey {
    pub work: Work,
    /// `None` if the cells lie too far apart for tiles.
    pub tiling: Option<Tiling>,
}

/// What a tree would be like in tiles.
#[derive(Clone, Copy, Debug)]
pub(in crate::engine) struct Tiling {
    pub tiles: f64,
    pub distinct: f64,
    pub awake_share: f64,
    pub cells_per_tile: f64,
    /// What the edges of a bounded grid would add to each generation.
    pub edge_work: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::engine) enum Plan {
    Step(Attempt),
    Tiles(Slice),
}

impl Plan {
    pub fn form(&self) -> Form {
        match self {
            Self::Step(_) => Form::Tree,
            Self::Tiles(_) => Form::Tiles,
        }
    }
}

/// The ways of stepping a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::engine) enum Recursion {
    /// For any whole number of their leaves.
    Cubes,
    /// For a power of two, or for less than a leaf of cubes.
    Squares,
    /// Cubes in two layers.
    Layers,
    /// Cubes of metacells. The length is in ticks of this many generations.
    Lattice { period: u64 },
    /// No step of the cells, but a search for the pitch and the period of a lattice.
    LatticeSearch,
}

impl Recursion {
    /// Whether it has nothing to do with a lattice.
    pub fn is_ordinary(self) -> bool {
        matches!(self, Self::Cubes | Self::Squares | Self::Layers)
    }
}

/// One step of a tree.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::engine) struct Attempt {
    /// The step may be shortened near the edge of a grid.
    pub length: Length,
    pub recursion: Recursion,
    /// The work after which to give up.
    pub quota: Work,
    /// Whether to have as little as possible in flight at once.
    pub low_memory: bool,
    /// The fewest free cells between the pattern and an edge that make the step worth taking.
    pub least_margin: i64,
}

impl Attempt {
    /// The exponent of a power of two that is no fewer generations.
    pub fn span(&self) -> u32 {
        let period = if let Recursion::Lattice { period } = self.recursion { period } else { 1 };
        self.length.span() + period.next_power_of_two().ilog2()
    }

    /// How far it advances the cells.
    pub fn generations(&self) -> Int {
        match self.recursion {
            Recursion::Cubes | Recursion::Squares | Recursion::Layers => self.length.to_int(),
            Recursion::Lattice { period } => self.length.to_int() * period,
            Recursion::LatticeSearch => Int::ZERO,
        }
    }
}

/// A short run of tiles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::engine) struct Slice {
    /// The work after which to come back.
    pub quota: Work,
    /// The most generations to run.
    pub generations: u64,
    /// Whether to use several threads.
    pub shared: bool,
    /// Whether to take a [`Sample`].
    pub sampled: bool,
}

/// Some tiles that were awake, and how many of them showed cells that had not been seen before.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::engine) struct Sample {
    pub tiles: u64,
    pub new: u64,
}

/// Why a plan was not carried out. Unlike an error, it leaves the policy to try another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::engine) enum Obstacle {
    /// The form, or a step this long, does not fit in memory.
    NoRoom,
    /// The cells lie too far apart for tiles.
    TooFarApart,
    /// The margin is less than the attempt asked for.
    NearEdge,
    /// There is no margin for even one generation.
    AtEdge,
    /// A cell sees too far for the smallest squares.
    TooWide,
    /// The history of a region over a step this long does not fit.
    NoRoomToRecord,
    /// The cells are no lattice, or its metacells may disagree about a seam in the course of the step.
    Unproved,
    /// The same, but the lattice is to be tried with another cut, or with ticks that start at another time.
    WrongGuess,
    /// A lattice cannot record the history of a region, since the metacells around that change.
    RegionChanges,
    OverQuota,
    /// A deadline, a cancellation or the end of a slice came.
    Interrupted,
}

/// What came of a plan. Work includes that of converting the field.
#[derive(Clone, Copy, Debug)]
pub(in crate::engine) enum Outcome {
    Step {
        attempt: Attempt,
        obstacle: Option<Obstacle>,
        work: Work,
        collections: u32,
    },
    /// `stepping` is the part of the work that was not conversion.
    Tiles {
        generations: u64,
        work: Work,
        stepping: Work,
        tiles: usize,
        sample: Sample,
    },
    Refused {
        form: Form,
        obstacle: Obstacle,
        work: Work,
    },
}
