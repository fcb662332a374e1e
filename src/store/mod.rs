//! Hash-consing tables for nodes and leaves, and their collector.
//!
//! Equal keys in one store have equal ids. A store is read through `&Store`, while nothing can
//! change, or through a [`Writer`], which reaches every word atomically. So an id that is stale or
//! belongs to another store gives a panic or a wrong row, and never undefined behaviour.

mod allowance;
mod bucket;
mod collect;
mod early;
pub(crate) mod faces;
mod id;
mod index;
mod marks;
mod open_table;
#[cfg(target_family = "wasm")]
mod pages;
mod plain;
mod region;
mod room;
mod sizing;
mod table;
mod tables;
mod writer;

#[cfg(test)]
pub(crate) use allowance::Allowance;
pub(crate) use collect::{Keep, Roots};
pub(crate) use id::{EMPTY, Id, Memoised};
pub(crate) use open_table::Full;
pub(crate) use room::{retry_with_remedies, retry_with_room};
pub(crate) use tables::Store;
pub(crate) use writer::{OpenStore, Writer};

#[cfg(test)]
mod tests;
