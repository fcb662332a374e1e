//! The census of many numbered soups, as Catagolue numbers them.

mod document;
mod haul;
pub(crate) mod record;
mod run;
mod soup;

pub(crate) use haul::{Found, Haul};
pub use record::Remarks;
pub(crate) use run::run;
pub(crate) use soup::{Soups, area_of_soups, check_symmetry, hashsoup};
