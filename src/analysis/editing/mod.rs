//! Searches and edits that must run a pattern: finding it in any phase, replacing it, and rewinding it.

pub(crate) mod occurrences;
pub(crate) mod rewind;
pub(crate) mod variants;
