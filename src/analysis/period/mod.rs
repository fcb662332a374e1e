//! The period of a whole pattern, and what it measures over time.

pub(crate) mod figures;
pub(crate) mod footprint;
pub(crate) mod leaps;
pub(crate) mod milestones;
pub(crate) mod search;
pub(crate) mod trend;
