//! What a pattern becomes: it settles, or grows for ever as a gun, a puffer or a rake.

pub(crate) mod emitter;
pub(crate) mod growth;
pub(crate) mod identify;
pub(crate) mod known_names;
#[cfg(feature = "image")]
pub(crate) mod laps;
pub(crate) mod linear_code;
pub(crate) mod settle;
pub(crate) mod superposition;
pub(crate) mod verdict;
mod youth;
