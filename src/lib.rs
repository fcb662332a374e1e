//! A Hashlife engine for huge and infinite Game of Life patterns. It gives an exact answer or a
//! clear error, and needs no tuning.
//!
//! ```
//! use macrolife::Universe;
//!
//! let mut life = Universe::open("patterns/gosper-glider-gun.rle")?;
//! life.advance(1_000_000_000)?;
//! assert_eq!(life.population(), 166_666_713);
//! # Ok::<(), macrolife::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | run a pattern for any number of generations | [`Universe`] |
//! | read, combine, search, identify or save patterns | [`Pattern`] |
//! | count what a million soups leave | [`Search`] |
//! | resume a long run | [`Checkpoint`] |
//! | step a plain 2D array | [`game_of_life`], [`BoardStepper`] |
//! | draw a pattern | [`Pattern::render`], [`Camera`] |
//! | write a viewer | [`Universe::advance_towards`], [`Universe::draw`] |
//! | cap memory, set a deadline or cancel | [`Options`] |
//!
//! x grows to the right and y downwards. Generations, coordinates and populations are [`Int`]s,
//! which have no fixed width. A cell's state is a `u8`: 0 is dead and 1 alive.
//!
//! # Features
//!
//! - `cli` (default): the `macrolife` command. Libraries should turn default features off.
//! - `image`: PNG and GIF encoding, and `Pattern::save_picture`.

#![deny(missing_docs, unsafe_code)]

mod analysis;
mod api;
mod board;
mod cells;
mod engine;
mod error;
mod format;
mod geometry;
mod kernel;
mod limits;
mod number;
mod platform;
mod render;
mod rule;
mod search;
mod store;
mod tree;

pub use analysis::{Estimate, Fate, Figures, Growth, Kind, Symmetry};
pub use api::{
    CellDifferences, Census, Checkpoint, Comparison, Goal, Identity, Match, MatchList, Matches, ObjectCount, Options,
    Pattern, Progress, Sample, Search, Spacing, Universe, Unsettled, step_cells,
};
pub use board::{BoardStepper, Cell, Edges, game_of_life};
pub use engine::Algorithm;
pub use error::{Error, ErrorKind};
pub use format::Format;
pub use geometry::{Point, Rect, Transform};
pub use limits::CancelToken;
pub use number::Int;
pub use platform::lock::FileLock;
pub use platform::output::OutputFile;
pub use render::{Camera, Image, Theme};
#[cfg(feature = "image")]
pub use render::{GifWriter, Motion, Picture};
pub use rule::Rule;
pub use search::Remarks;
