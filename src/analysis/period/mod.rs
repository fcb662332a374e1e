//! The period of a whole pattern, and what it measures over time.

pub(crate) mod figures;
pub(crate) mod fingerprint;
pub(crate) mod footprint;
pub(crate) mod search;
pub(crate) mod trend;
