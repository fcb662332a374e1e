//! The generations at which something happens: in a region, or to the whole pattern.

pub(crate) mod region;
pub(crate) mod settling;
pub(crate) mod standard;
mod witness;
