//! Questions about a pattern's behaviour: its period, its fate and its objects.

pub(crate) mod census;
mod clusters;
mod counted;
mod counting;
mod emitter;
mod escapees;
mod families;
mod figures;
mod fingerprint;
mod footprint;
mod growth;
pub(crate) mod identify;
#[cfg(feature = "image")]
pub(crate) mod laps;
pub(crate) mod lists;
mod names;
mod object;
pub(crate) mod occurrences;
mod period;
pub(crate) mod rewind;
mod separate;
mod settle;
mod soups;
mod study;
mod superposition;
mod symmetry;
mod track;
mod trend;
pub(crate) mod variants;
mod verdict;

pub(crate) use counted::Counted;
pub use figures::Figures;
pub(crate) use object::Species;
pub(crate) use soups::{SoupCounter, Unrest};
pub use symmetry::Symmetry;
pub use trend::{Estimate, Growth};
pub(crate) use verdict::Verdict;
pub use verdict::{Fate, Kind};
