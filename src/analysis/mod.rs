//! Questions about a pattern's behaviour: its period, its fate and its objects.

pub(crate) mod census;
mod fingerprint;
mod footprint;
mod gun;
pub(crate) mod identify;
mod lists;
mod names;
mod object;
mod period;
mod separate;
mod settle;
mod study;
mod track;
pub(crate) mod variants;

pub(crate) use study::Counted;
