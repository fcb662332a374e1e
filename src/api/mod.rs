//! The public values. They hold limits and hand the work to the modules below, none of which names them.

mod algebra;
#[cfg(feature = "image")]
mod animation;
#[cfg(feature = "zip")]
mod archive;
mod building;
#[cfg(feature = "analysis")]
mod census;
#[cfg(feature = "checkpoints")]
mod checkpoint;
#[cfg(test)]
mod cliffs;
mod comparison;
#[cfg(feature = "analysis")]
mod events;
mod frames;
#[cfg(feature = "search")]
mod given;
#[cfg(feature = "analysis")]
mod identity;
#[cfg(test)]
mod lattices;
mod limits;
#[cfg(feature = "analysis")]
mod matches;
mod options;
mod pattern;
#[cfg(feature = "image")]
mod picture;
mod queries;
#[cfg(test)]
mod scaling;
#[cfg(all(feature = "analysis", feature = "serde"))]
mod schema;
#[cfg(feature = "search")]
mod search;
mod series;
#[cfg(all(feature = "search", feature = "image"))]
mod sheet;
mod universe;

#[cfg(feature = "analysis")]
pub use census::{Census, ObjectCount};
#[cfg(feature = "checkpoints")]
pub use checkpoint::{Checkpoint, Goal};
pub use comparison::{CellDifferences, Comparison};
#[cfg(feature = "analysis")]
pub use events::{Event, Occurrence, Watch};
pub use frames::Look;
#[cfg(feature = "analysis")]
pub use identity::Identity;
pub use limits::Limits;
#[cfg(feature = "analysis")]
pub use matches::{Match, MatchList, Matches};
pub use options::Options;
pub use pattern::Pattern;
#[cfg(feature = "search")]
pub use search::Search;
pub use series::{Sample, Spacing};
pub use universe::{Progress, Universe, step_cells};
