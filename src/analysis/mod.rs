//! Questions about a pattern's behaviour. Each folder uses only those that are listed before it here: `objects`,
//! `period`, `fate`, `census`, `editing` and `events`.

pub(crate) mod census;
pub(crate) mod editing;
pub(crate) mod events;
pub(crate) mod fate;
pub(crate) mod objects;
pub(crate) mod period;

pub use census::runaway::GrowthClass;
pub(crate) use census::soups::{Ending, MOST_SOUP_CELLS, SoupCounter, SoupFate, UnsettledFate};
pub(crate) use fate::verdict::Verdict;
pub use fate::verdict::{Fate, Kind};
pub(crate) use objects::counted::CountedObject;
pub(crate) use objects::object::Species;
pub use objects::symmetry::Symmetry;
pub use period::figures::Figures;
pub use period::trend::{Estimate, Growth};
