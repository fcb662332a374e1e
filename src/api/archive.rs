//! Choosing among the patterns of a zip archive that is no file.

use std::io::Read;
use std::path::Path;

use super::options::Options;
use super::pattern::Pattern;
use crate::error::Result;

impl Pattern {
    /// The names of the patterns in a zip archive, with their folders. A stream of any other kind has none.
    pub fn names_in_archive(mut input: impl Read, options: &Options) -> Result<Vec<String>> {
        options.input().names_in_archive(&mut input)
    }

    /// Reads the pattern of this name from a zip archive, with any rule files that are in that.
    pub fn read_in_archive(mut input: impl Read, name: &str, options: &Options) -> Result<Self> {
        Ok(Self::new(options.input().read_from(&mut input, Path::new(""), Some(Path::new(name)))?, &options.limits))
    }
}
