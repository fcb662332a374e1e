//! Pattern files. Readers and writers stream: memory follows the tree, not the text.

pub(crate) mod apgcode;
mod archive;
mod choice;
mod claims;
mod detect;
mod embedded;
mod gzip;
mod header;
mod input;
mod json;
pub(crate) mod lexicon;
mod life105;
mod life106;
mod macrocell;
mod magic;
mod mcell;
mod pbm;
mod plaintext;
mod preamble;
mod reader;
mod rest;
mod rle;
mod rows;
mod runs;
mod short_runs;
mod signs;
mod survey;
mod symbols;
mod table;
mod text;
mod writer;

use std::fmt;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::str::FromStr;

pub(crate) use choice::{RuleOptions, WantedRule};
pub(crate) use input::Input;

use crate::error::{Error, Result, excerpt};
use crate::geometry::Rect;
use crate::platform::files::{OutputFile, has_extension, is_stream};
use crate::rule::Rule;
use crate::tree::View;

/// A format that patterns can be written in. Reading needs none: it goes by the content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Run-length encoding, `.rle`.
    Rle,
    /// Golly's quadtree format, `.mc`. It holds any pattern, in space that follows the tree.
    Macrocell,
    /// A picture of `.` and `O`, `.cells`. It holds two states, and no rule, position or generation.
    Plaintext,
    /// A list of coordinates, `.lif`. It holds two states, and no rule, generation or comments.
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

fn is_gzip(path: &Path) -> bool {
    has_extension(path, "gz")
}

/// Writes the pattern, and returns a note on each thing that the format could not hold. With `whole_grid`,
/// plaintext draws all of a bounded grid.
pub(crate) fn write(view: View<'_>, format: Format, whole_grid: bool, output: &mut dyn Write) -> Result<Vec<String>> {
    if format == Format::Macrocell {
        let mut output = BufWriter::with_capacity(1 << 16, output);
        macrocell::write(view, &mut output)?;
        return Ok(output.flush().map(|()| Vec::new())?);
    }
    if view.metadata.rule.states() > format.states() && view.store.highest_state(view.tree) > 1 {
        return Err(Error::invalid(format!("{format} cannot hold states above 1; use RLE or macrocell")));
    }
    let rule = &view.metadata.rule;
    let mut bounds = view.store.bounds(view.tree).unwrap_or(Rect::EMPTY);
    let draws_grid = whole_grid && format == Format::Plaintext && rule.is_bounded();
    if draws_grid {
        bounds = rule.whole_grid(Some(bounds)).unwrap_or(Rect::EMPTY);
    }
    let mut output = BufWriter::with_capacity(1 << 16, writer::Limited(gzip::Counted { inner: output, bytes: 0 }));
    match format {
        Format::Plaintext => plaintext::check(&bounds).and_then(|()| plaintext::write(view, &bounds, &mut output))?,
        Format::Life106 => life106::check(view, &bounds).and_then(|()| life106::write(view, &bounds, &mut output))?,
        _ => rle::check(view, &bounds).and_then(|()| rle::write(view, &bounds, &mut output))?,
    }
    output.flush()?;

    let bare = format != Format::Rle;
    let losses = [
        (bare && view.metadata.rule != Rule::default(), format!("the rule {}", view.metadata.rule)),
        (bare && *view.generation != 0, "the generation".into()),
        (format == Format::Plaintext && !draws_grid && (bounds.left != 0 || bounds.top != 0), "the position".into()),
        (format == Format::Life106 && !view.metadata.comments.is_empty(), "the comments".into()),
    ];
    Ok(losses.into_iter().filter(|loss| loss.0).map(|(_, what)| format!("{format} does not hold {what}")).collect())
}

pub(crate) fn save(view: View<'_>, path: &Path, format: Format, whole_grid: bool) -> Result<Vec<String>> {
    let mut file = OutputFile::create(path)?;
    let written = if is_gzip(path) {
        let mut encoder = gzip::Encoder::new(&mut file);
        write(view, format, whole_grid, &mut encoder).and_then(|notes| Ok(encoder.finish().map(|()| notes)?))
    } else {
        write(view, format, whole_grid, &mut file)
    };
    let notes = written.map_err(|error| error.in_file(path))?;
    file.commit().map(|()| notes)
}
