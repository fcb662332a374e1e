//! Pattern files. Readers and writers stream: memory follows the tree, not the text.
//!
//! Reading has three stages. `container` unwraps the bytes into text, `read::start` finds the line that says which format
//! this is, and that format's parser takes the rest strictly.

pub(crate) mod apgcode;
mod container;
mod embedded;
mod first_line;
mod kind;
pub(crate) mod lexicon;
mod read;
mod write;

pub(crate) use first_line::Job;
pub use kind::Format;
pub(crate) use read::{Input, PatternStream, RuleOptions, WantedRule};
pub(crate) use write::{Limited, Output, check_overwrite, rle_line, save, write};
