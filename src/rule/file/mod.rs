//! Golly's rule files: `.rule`, and the older `.table` and `.tree`.

mod cases;
mod line;
mod sections;
mod table;
mod tree;

pub(super) use sections::EXTENSIONS;
pub(crate) use sections::{MAX_RULE_BYTES, RuleFile};
