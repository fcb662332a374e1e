//! One writer for each format, and what they check before they start.

mod common;
mod golly;
mod length;
mod life106;
mod losses;
mod macrocell;
mod plaintext;
mod rle;
mod rule_text;

use std::io::{BufWriter, Write};
use std::path::Path;

pub(crate) use common::Limited;
pub(crate) use losses::check_overwrite;

use super::container::gzip;
use super::first_line::Job;
use super::kind::{Format, is_gzip};
use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::limits::JobLimits;
use crate::platform::output::OutputFile;
use crate::tree::View;

/// How to write a pattern.
#[derive(Clone, Copy)]
pub(crate) struct Output<'a> {
    pub format: Format,
    pub limits: &'a JobLimits,
    /// The run that a macrocell file is the checkpoint of.
    pub job: Option<&'a Job>,
}

impl<'a> Output<'a> {
    pub fn new(format: Format, limits: &'a JobLimits) -> Self {
        Self { format, limits, job: None }
    }
}

/// Writes the pattern. Returns a note on each thing that the format could not hold, or that Golly will not read.
pub(crate) fn write(
    view: View<'_>,
    Output { format, limits, job }: Output<'_>,
    output: &mut dyn Write,
) -> Result<Vec<String>> {
    if format == Format::Macrocell {
        let mut output = BufWriter::with_capacity(1 << 16, output);
        macrocell::write(view, job, limits, &mut output)?;
        output.flush()?;
        return Ok(golly::note_on_macrocell(&view.metadata.rule).into_iter().collect());
    }
    if view.metadata.rule.states() > format.states() && view.store.highest_state(view.tree) > 1 {
        return Err(Error::invalid(format!("{format} cannot hold states above 1; use RLE or macrocell")));
    }
    let bounds = view.store.bounds(view.tree).unwrap_or(Rect::EMPTY);
    let mut output = BufWriter::with_capacity(1 << 16, Limited::new(output, limits));
    match format {
        Format::Plaintext => plaintext::write(view, &bounds, &mut output)?,
        Format::Life106 => life106::check(view, &bounds).and_then(|()| life106::write(view, &bounds, &mut output))?,
        _ => rle::check(view, &bounds).and_then(|()| rle::write(view, &bounds, &mut output))?,
    }
    output.flush()?;

    let mut notes: Vec<_> =
        losses::of(view, format).iter().map(|loss| format!("{format} does not hold {loss}")).collect();
    notes.extend(golly::note_on_cells(&view.metadata.rule, &bounds, format));
    Ok(notes)
}

pub(crate) fn save(view: View<'_>, path: &Path, output: Output<'_>) -> Result<Vec<String>> {
    let format = output.format;
    check_overwrite(view, path, format)?;
    let mut file = OutputFile::create(path)?;
    let written = if is_gzip(path) {
        let mut encoder = gzip::Encoder::new(&mut file);
        write(view, output, &mut encoder).and_then(|notes| Ok(encoder.finish().map(|()| notes)?))
    } else {
        write(view, output, &mut file)
    };
    let mut notes = written.map_err(|error| error.in_file(path))?;
    if is_gzip(path) && format == Format::Rle {
        notes.extend(golly::note_on_compressed_rle(&view.metadata.rule));
    }
    file.commit().map(|()| notes)
}

/// The cells alone, as one line of RLE.
pub(crate) fn rle_line(view: View<'_>, limits: &JobLimits) -> Result<String> {
    let mut text = Vec::new();
    write(view, Output::new(Format::Rle, limits), &mut text)?;
    let text = String::from_utf8_lossy(&text);
    let cells: String = text.lines().filter(|line| !line.starts_with(['#', 'x'])).collect();
    Ok(cells.split_inclusive('!').next().unwrap_or_default().to_owned())
}
