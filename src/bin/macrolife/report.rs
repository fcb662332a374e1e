//! Results as a few readable lines.

use std::io::{self, BufWriter, Write};

use macrolife::{Error, ErrorKind, Int, ObjectCount, Rect};

use crate::console::{self, Outcome};

/// The digits in groups of three.
pub fn grouped(number: &Int) -> String {
    let digits = number.abs().to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{}{}", if *number < 0 { "-" } else { "" }, groups.join(","))
}

/// In full while it is short, and otherwise as a power of ten.
pub fn brief(number: &Int) -> String {
    let exponent = number.log2() * 2f64.log10();
    if exponent < 15.0 {
        return grouped(number);
    }
    let whole = (exponent + 1e-9).floor();
    format!("{}{:.3}e{whole}", if *number < 0 { "-" } else { "" }, 10f64.powf(exponent - whole))
}

pub fn bounds_line(bounds: &Rect) -> String {
    format!("{} x {} at ({}, {})", grouped(&bounds.width), grouped(&bounds.height), bounds.left, bounds.top)
}

pub fn named_code(name: Option<&str>, code: &str) -> String {
    name.map_or_else(|| code.into(), |name| format!("{name} ({code})"))
}

/// A line for an object: its count, as wide as the `highest`, its name and code, and any first sample.
pub fn object_line(object: &ObjectCount, highest: &Int) -> Outcome<String> {
    let what = named_code(object.name, &object.code()?);
    let sample = object.samples.first().map(|seed| format!(", first in {}", seed.escape_debug()));
    let width = grouped(highest).len();
    Ok(format!("{:>width$} {what}{}", grouped(&object.count), sample.unwrap_or_default()))
}

/// The value of the key `stopped`.
pub fn reason_for_stop(error: &Error) -> &'static str {
    match error.kind() {
        ErrorKind::Cancelled => "signal",
        ErrorKind::Deadline => "time_limit",
        ErrorKind::Memory => "memory_limit",
        _ => "error",
    }
}

type Lines<'a> = Box<dyn Iterator<Item = Outcome<String>> + 'a>;

/// Lines under labels. They are made as they are printed, so there may be any number of them.
#[derive(Default)]
pub struct Report<'a> {
    sections: Vec<(&'static str, Lines<'a>)>,
}

impl<'a> Report<'a> {
    /// A label without lines is left out.
    pub fn lines(&mut self, label: &'static str, lines: impl IntoIterator<Item = Outcome<String>> + 'a) -> &mut Self {
        self.sections.push((label, Box::new(lines.into_iter())));
        self
    }

    pub fn text(&mut self, label: &'static str, text: Option<impl ToString>) -> &mut Self {
        self.lines(label, text.map(|text| Ok(text.to_string())))
    }

    pub fn number(&mut self, label: &'static str, number: Option<&Int>) -> &mut Self {
        self.text(label, number.map(grouped))
    }

    pub fn objects(&mut self, label: &'static str, objects: &'a [ObjectCount]) -> &mut Self {
        self.lines(label, objects.iter().map(|object| object_line(object, &objects[0].count)))
    }

    fn write(&mut self, output: &mut dyn Write) -> Outcome {
        let mut sections: Vec<_> = self.sections.drain(..).map(|(label, lines)| (label, lines.peekable())).collect();
        sections.retain_mut(|(_, lines)| lines.peek().is_some());
        let width = sections.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
        for (mut label, lines) in sections {
            for line in lines {
                let line = format!("{:width$}  {}", std::mem::take(&mut label), line?);
                writeln!(output, "{}", line.trim_end()).map_err(console::output_failure)?;
            }
        }
        Ok(())
    }

    pub fn print(&mut self) -> Outcome {
        let mut output = BufWriter::new(io::stdout().lock());
        self.write(&mut output).and(output.flush().map_err(console::output_failure))
    }

    /// Writes the lines to standard error.
    pub fn say(&mut self) {
        let _ = self.write(&mut io::stderr());
    }
}
