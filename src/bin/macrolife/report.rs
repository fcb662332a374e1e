//! Results, as one JSON object or as a few readable lines.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use macrolife::{Error, ErrorKind, Format, Int, ObjectCount, Pattern, Rect, Rule, Universe};
use serde_json::{Value, json};

use crate::console::{self, Outcome};

/// So many counts of a few digits fit in 80 columns.
const STATES_PER_LINE: usize = 6;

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

pub fn bounds_json(bounds: Option<&Rect>) -> Value {
    bounds.map_or(Value::Null, |bounds| {
        let [left, top, width, height] = [&bounds.left, &bounds.top, &bounds.width, &bounds.height].map(Int::to_string);
        json!({ "left": left, "top": top, "width": width, "height": height })
    })
}

pub fn bounds_line(bounds: &Rect) -> String {
    format!("{} x {} at ({}, {})", grouped(&bounds.width), grouped(&bounds.height), bounds.left, bounds.top)
}

fn states_json(populations: &BTreeMap<u8, Int>) -> Value {
    populations.iter().map(|(state, cells)| (state.to_string(), Value::from(cells.to_string()))).collect()
}

/// A pattern's cells as one line of RLE.
fn rle_line(pattern: &Pattern) -> String {
    let mut text = Vec::new();
    let _ = pattern.write(&mut text, Format::Rle);
    let text = String::from_utf8_lossy(&text);
    text.lines().take_while(|line| !line.starts_with('@')).filter(|line| !line.starts_with(['#', 'x'])).collect()
}

/// A line for an object: its count, as wide as the `highest`, its name and code, and any first sample.
pub fn object_line(object: &ObjectCount, highest: &Int) -> String {
    let code = object.apgcode.clone().unwrap_or_else(|| rle_line(&object.pattern));
    let what = object.name.map_or_else(|| code.clone(), |name| format!("{name} ({code})"));
    let sample = object.samples.first().map(|seed| format!(", first in {}", seed.escape_debug()));
    format!("{:>width$} {what}{}", grouped(&object.count), sample.unwrap_or_default(), width = grouped(highest).len())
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

type Items<'a, T> = Box<dyn Iterator<Item = Outcome<T>> + 'a>;

enum Json<'a> {
    Value(Value),
    List(Items<'a, Value>),
}

struct Field<'a> {
    key: &'a str,
    json: Option<Json<'a>>,
    lines: Items<'a, String>,
}

/// Its lists are made as they are printed, so they may be of any length.
#[derive(Default)]
pub struct Report<'a> {
    fields: Vec<Field<'a>>,
}

/// Stops with the failure of an item, or else returns that of the output.
fn write_each<T>(
    items: impl Iterator<Item = Outcome<T>>,
    mut write: impl FnMut(usize, T) -> io::Result<()>,
) -> Outcome {
    (0..).zip(items).try_for_each(|(number, item)| write(number, item?).map_err(console::output_failure))
}

impl<'a> Report<'a> {
    fn summary(generation: &Int, population: &Int, rule: &Rule, bounds: Option<&Rect>) -> Self {
        let mut report = Self::default();
        report.number("generation", Some(generation)).number("population", Some(population)).text("rule", Some(rule));
        report.field("bounds", bounds_json(bounds), Some(bounds.map_or("empty".into(), bounds_line)));
        report
    }

    pub fn of_pattern(pattern: &Pattern) -> Self {
        let report =
            Self::summary(pattern.generation(), &pattern.population(), pattern.rule(), pattern.bounds().as_ref());
        report.with_states(pattern.rule(), || pattern.population_by_state())
    }

    pub fn of_universe(life: &Universe) -> Self {
        let report = Self::summary(life.generation(), &life.population(), life.rule(), life.bounds().as_ref());
        report.with_states(life.rule(), || life.population_by_state())
    }

    /// Adds the population of each state, if the rule has several besides 0.
    fn with_states(mut self, rule: &Rule, count: impl FnOnce() -> BTreeMap<u8, Int>) -> Self {
        if rule.states() > 2 {
            let populations = count();
            let items: Vec<_> =
                populations.iter().map(|(state, cells)| format!("{state}: {}", grouped(cells))).collect();
            self.field("states", states_json(&populations), items.chunks(STATES_PER_LINE).map(|line| line.join("  ")));
        }
        self
    }

    /// Adds a key, and a line for each readable text.
    pub fn field(&mut self, key: &'a str, value: Value, readable: impl IntoIterator<Item = String>) -> &mut Self {
        let lines: Vec<_> = readable.into_iter().map(Ok).collect();
        self.fields.push(Field { key, json: Some(Json::Value(value)), lines: Box::new(lines.into_iter()) });
        self
    }

    /// Adds lines that JSON does not have.
    pub fn lines(&mut self, key: &'a str, readable: impl IntoIterator<Item = Outcome<String>> + 'a) -> &mut Self {
        self.fields.push(Field { key, json: None, lines: Box::new(readable.into_iter()) });
        self
    }

    /// Adds a list, with a value or a line for each of its items.
    pub fn list<T, I: Iterator<Item = Outcome<T>> + 'a>(
        &mut self,
        key: &'a str,
        items: impl Fn() -> I,
        value: impl Fn(T) -> Value + 'a,
        line: impl Fn(T) -> String + 'a,
    ) -> &mut Self {
        let json = Some(Json::List(Box::new(items().map(move |item| item.map(&value)))));
        self.fields.push(Field { key, json, lines: Box::new(items().map(move |item| item.map(&line))) });
        self
    }

    pub fn number(&mut self, key: &'a str, number: Option<&Int>) -> &mut Self {
        self.field(key, number.map(Int::to_string).into(), number.map(grouped))
    }

    pub fn text(&mut self, key: &'a str, text: Option<impl ToString>) -> &mut Self {
        let text = text.map(|text| text.to_string());
        self.field(key, text.clone().into(), text)
    }

    pub fn objects(&mut self, key: &'a str, objects: &'a [ObjectCount]) -> &mut Self {
        let entry = |object: &ObjectCount| {
            let mut entry =
                json!({ "apgcode": object.apgcode, "name": object.name, "count": object.count.to_string() });
            if object.apgcode.is_none() {
                entry["rle"] = rle_line(&object.pattern).into();
            }
            entry
        };
        self.list(key, || objects.iter().map(Ok), entry, |object| object_line(object, &objects[0].count))
    }

    fn write_json(&mut self, output: &mut impl Write) -> Outcome {
        let members = self.fields.drain(..).filter_map(|field| Some((field.key, field.json?)));
        let separator = |number: usize| if number == 0 { "" } else { "," };
        write!(output, "{{").map_err(console::output_failure)?;
        for (number, (key, json)) in members.enumerate() {
            write!(output, "{}\"{key}\":", separator(number)).map_err(console::output_failure)?;
            match json {
                Json::Value(value) => write!(output, "{value}"),
                Json::List(items) => {
                    write!(output, "[").map_err(console::output_failure)?;
                    write_each(items, |number, item| write!(output, "{}{item}", separator(number)))?;
                    write!(output, "]")
                }
            }
            .map_err(console::output_failure)?;
        }
        writeln!(output, "}}").map_err(console::output_failure)
    }

    fn write_text(&mut self, output: &mut impl Write) -> Outcome {
        let mut fields: Vec<_> = self.fields.drain(..).map(|field| (field.key, field.lines.peekable())).collect();
        fields.retain_mut(|(_, lines)| lines.peek().is_some());
        let width = fields.iter().map(|(key, _)| key.len()).max().unwrap_or(0);
        fields.into_iter().try_for_each(|(key, lines)| {
            write_each(lines, |number, text| {
                let label = if number == 0 { key.replace('_', " ") } else { String::new() };
                writeln!(output, "{}", format!("{label:width$}  {text}").trim_end())
            })
        })
    }

    pub fn print(&mut self, json: bool) -> Outcome {
        let mut output = BufWriter::new(io::stdout().lock());
        let written = if json { self.write_json(&mut output) } else { self.write_text(&mut output) };
        written.and(output.flush().map_err(console::output_failure))
    }

    /// Writes the lines to standard error.
    pub fn say(&mut self) {
        let _ = self.write_text(&mut io::stderr());
    }
}
