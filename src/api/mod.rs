//! The public values. They hold options and hand the work to the modules below, none of which names them.

mod algebra;
#[cfg(feature = "image")]
mod animation;
mod census;
mod checkpoint;
mod comparison;
mod identity;
mod matches;
mod options;
mod pattern;
#[cfg(feature = "image")]
mod picture;
mod queries;
mod search;
mod series;
mod universe;

pub use census::{Census, ObjectCount};
pub use checkpoint::{Checkpoint, Goal};
pub use comparison::{CellDifferences, Comparison};
pub use identity::Identity;
pub use matches::{Match, MatchList, Matches};
pub use options::Options;
pub use pattern::Pattern;
pub use search::{Search, Unsettled};
pub use series::{Sample, Spacing};
pub use universe::{Progress, Universe, step_cells};
