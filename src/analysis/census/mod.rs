//! Counting the objects that a pattern has or leaves.

pub(crate) mod counting;
pub(crate) mod escapees;
pub(crate) mod soups;
pub(crate) mod whole;
