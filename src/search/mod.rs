//! The census of many numbered soups, as Catagolue numbers them.

mod loading;
mod record;
mod run;
mod soup;
mod totals;

pub(crate) use loading::read;
pub(crate) use record::write;
pub use record::{Remarks, Unsettled};
pub(crate) use run::run;
pub(crate) use soup::{Soups, area_of_soups, check_symmetry, hashsoup};
pub(crate) use totals::{Found, Totals};
