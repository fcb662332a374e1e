//! Counting the objects that a pattern has or leaves.

pub(crate) mod counting;
mod escapees;
mod quick;
pub(crate) mod runaway;
pub(crate) mod soups;
pub(crate) mod whole;
