//! One strict parser for each format, and the search for the line that says which one to use.

mod apgcode;
#[cfg(feature = "boards")]
mod boards;
mod header;
mod input;
mod life;
mod lines;
mod macrocell;
mod mcell;
mod nodes;
mod plaintext;
mod preamble;
mod reader;
mod rle;
mod rule_choice;
mod runs;
mod short_runs;
mod signature;
mod start;
mod stream;
mod symbols;
mod title;
mod trailer;

pub(crate) use input::Input;
pub(crate) use rule_choice::{RuleOptions, WantedRule};
pub(crate) use stream::PatternStream;
