//! Boards in the general formats: tables, JSON and PBM images.

mod fields;
pub(super) mod json;
pub(super) mod pbm;
mod rows;
pub(super) mod table;
