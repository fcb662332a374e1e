//! The public values. They hold options and hand the work to the modules below, none of which names them.

mod algebra;
mod census;
mod identity;
mod options;
mod pattern;
mod queries;
mod series;
mod universe;

pub use census::{Census, ObjectCount};
pub use identity::{Identity, Kind};
pub use options::Options;
pub use pattern::Pattern;
pub use series::{Sample, Spacing};
pub use universe::{Progress, Universe, step_cells};
