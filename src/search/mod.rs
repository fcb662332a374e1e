//! The census of many numbered soups, as Catagolue numbers them.

mod count;
mod finds;
mod loading;
mod records;
mod run;
mod saving;
mod soup;
mod totals;
mod unsettled;

pub(crate) use finds::finds;
pub use finds::{Find, Novelty};
pub(crate) use loading::read;
pub use records::{RecordSoup, Records};
pub(crate) use run::{Job, Standing};
pub use saving::Remarks;
pub(crate) use saving::write;
pub(crate) use soup::{SoupLayout, Soups, area_of_soups, check_symmetry, hashsoup};
pub(crate) use totals::{Found, Totals};
pub(crate) use unsettled::growth;
pub use unsettled::{GrowthCount, Unsettled};
