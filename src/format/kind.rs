//! The formats that are written, by name and by extension.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use crate::error::{Error, Result, excerpt};
use crate::platform::files::{has_extension, is_stream};

/// A format that patterns can be written in. Reading needs none: it goes by the content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Run-length encoding, `.rle`.
    Rle,
    /// Golly's quadtree format, `.mc`. It holds any pattern, in space that follows the tree.
    Macrocell,
    /// A picture of `.` and `O`, `.cells`. It holds two states, the rule and comments.
    Plaintext,
    /// A list of coordinates, `.lif`. It holds two states, the rule and the position.
    Life106,
}

impl Format {
    /// The format that a path's extension names, before any `.gz`. A device or pipe without one is RLE.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let plain = if is_gzip(path) { path.with_extension("") } else { path.into() };
        let named = plain.extension().and_then(|extension| extension.to_str()?.parse().ok());
        let unknown =
            || Error::invalid("the extension must be .rle, .mc, .cells or .lif, with or without .gz").in_file(path);
        named.or_else(|| is_stream(path).then_some(Self::Rle)).ok_or_else(unknown)
    }

    /// The most cell states that the format can tell apart.
    pub fn states(self) -> u16 {
        match self {
            Self::Rle | Self::Macrocell => 256,
            Self::Plaintext | Self::Life106 => 2,
        }
    }
}

impl FromStr for Format {
    type Err = Error;

    /// Takes a format's name or its extension.
    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "rle" => Ok(Self::Rle),
            "mc" | "macrocell" => Ok(Self::Macrocell),
            "cells" | "plaintext" => Ok(Self::Plaintext),
            "lif" | "life" | "life106" => Ok(Self::Life106),
            _ => {
                Err(Error::invalid(format!("`{}` is not one of rle, macrocell, plaintext and life106", excerpt(name))))
            }
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Rle => "rle",
            Self::Macrocell => "macrocell",
            Self::Plaintext => "plaintext",
            Self::Life106 => "life106",
        })
    }
}

pub(crate) fn is_gzip(path: &Path) -> bool {
    has_extension(path, "gz")
}
