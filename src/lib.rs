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
//! | find when something happens | [`Pattern::when`], [`Event`] |
//! | count what a million soups leave | [`Search`] |
//! | resume a long run | [`Checkpoint`] |
//! | step a plain 2D array | [`game_of_life`], [`BoardStepper`] |
//! | draw a pattern | [`Pattern::render`], [`Camera`] |
//! | write a viewer | [`Universe::advance_towards`], [`Universe::draw`], [`Universe::paste`] |
//! | choose a rule, or say where rule files are | [`Options`] |
//! | cap memory, set a deadline or cancel | [`Limits`] |
//!
//! x grows to the right and y downwards. Generations, coordinates and populations are [`Int`]s,
//! which have no fixed width. A cell's state is a `u8`: 0 is dead and 1 alive.
//!
//! # Features
//!
//! Without features, the library has the engine, all rules, the Life formats, drawing and the array step. A file that
//! needs a missing feature is refused with that feature's name.
//!
//! | Feature | Adds |
//! |---|---|
//! | `analysis` | `identify`, `when`, `census`, `find`, `canonical`, `replace` and `rewind` |
//! | `search` | `Search` and `Pattern::hashsoup`, with `analysis` and `serde` |
//! | `lexicon` | the names of patterns. Their table is under CC BY-SA 3.0. |
//! | `boards` | reading boards as CSV and other tables, JSON and PBM |
//! | `zip` | reading zip files |
//! | `utf-16` | reading text in UTF-16 |
//! | `checkpoints` | `Checkpoint` |
//! | `image` | PNG, GIF and SVG, and `Pattern::save_picture`, with `analysis` |
//! | `serde` | `Serialize` for results, with the keys of the command's JSON |
//! | `full` | all of those |
//! | `cli` (default) | `full`, and the `macrolife` command |

#![deny(missing_docs, unsafe_code)]
// The lower layers have items that only a feature uses. A build with all features still finds any that nothing uses.
#![cfg_attr(not(feature = "full"), allow(dead_code, unused_imports))]

#[cfg(feature = "analysis")]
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
mod names;
mod number;
mod platform;
mod render;
mod rule;
#[cfg(feature = "search")]
mod search;
mod store;
mod tree;

#[cfg(feature = "analysis")]
pub use analysis::{Estimate, Fate, Figures, Growth, GrowthClass, Kind, Symmetry};
#[cfg(feature = "search")]
pub use api::Search;
pub use api::{
    CellDifferences, Comparison, Limits, Look, Options, Pattern, Progress, Sample, Spacing, Universe, step_cells,
};
#[cfg(feature = "analysis")]
pub use api::{Census, Event, Identity, Match, MatchList, Matches, ObjectCount, Occurrence, Watch};
#[cfg(feature = "checkpoints")]
pub use api::{Checkpoint, Goal};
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
pub use render::{GifWriter, Motion, Picture, PictureFormat};
pub use rule::Rule;
#[cfg(feature = "search")]
pub use search::{Find, GrowthCount, Novelty, RecordSoup, Records, Remarks, Unsettled};

#[cfg(doctest)]
#[doc = include_str!("../tests/data/released/examples/rust.md")]
struct ReleasedExamples;
