//! Small objects as lists of cells: how a pattern is split into them, where they move, and their canonical forms.

pub(crate) mod clusters;
pub(crate) mod context;
pub(crate) mod counted;
mod groups;
pub(crate) mod lineage;
pub(crate) mod lists;
pub(crate) mod object;
pub(crate) mod separate;
pub(crate) mod symmetry;
pub(crate) mod track;
