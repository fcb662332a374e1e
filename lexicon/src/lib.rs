//! Names and cells from Stephen Silver's Life Lexicon.
//!
//! The table is a crate of its own so that its licence, CC BY-SA 3.0, binds only the programs that ask for it.

/// The table as tab-separated text. Two lines of credit and a header come before its rows.
pub const TABLE: &str = include_str!("../lexicon.tsv");
