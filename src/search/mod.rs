//! The census of many numbered soups, as Catagolue numbers them.

mod document;
pub(crate) mod record;
mod run;
mod soup;
mod totals;

pub use record::Remarks;
pub(crate) use run::run;
pub(crate) use soup::{Soups, area_of_soups, check_symmetry, hashsoup};
pub(crate) use totals::{Found, Totals};
