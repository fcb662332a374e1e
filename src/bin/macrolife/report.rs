//! Results, as one JSON object or as a few readable lines.

use std::collections::BTreeMap;
use std::fmt;

use macrolife::{Error, ErrorKind, Format, Int, ObjectCount, Pattern, Rect, Rule, Universe};
use serde_json::{Map, Value, json};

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

/// A line for each object: its count, its name and code, and any first sample.
pub fn object_lines(objects: &[ObjectCount]) -> impl Iterator<Item = String> {
    let width = objects.iter().map(|object| grouped(&object.count).len()).max().unwrap_or(0);
    objects.iter().map(move |object| {
        let code = object.apgcode.clone().unwrap_or_else(|| rle_line(&object.pattern));
        let what = object.name.map_or_else(|| code.clone(), |name| format!("{name} ({code})"));
        let sample = object.samples.first().map(|seed| format!(", first in {}", seed.escape_debug()));
        format!("{:>width$} {what}{}", grouped(&object.count), sample.unwrap_or_default())
    })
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

#[derive(Default)]
pub struct Report {
    json: Map<String, Value>,
    lines: Vec<(String, String)>,
}

impl Report {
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
    pub fn field(&mut self, key: &str, value: Value, readable: impl IntoIterator<Item = String>) -> &mut Self {
        self.json.insert(key.into(), value);
        self.lines(key, readable)
    }

    /// Adds lines that JSON does not have.
    pub fn lines(&mut self, key: &str, readable: impl IntoIterator<Item = String>) -> &mut Self {
        let labels = std::iter::once(key.replace('_', " ")).chain(std::iter::repeat(String::new()));
        self.lines.extend(labels.zip(readable));
        self
    }

    pub fn number(&mut self, key: &str, number: Option<&Int>) -> &mut Self {
        self.field(key, number.map(Int::to_string).into(), number.map(grouped))
    }

    pub fn text(&mut self, key: &str, text: Option<impl ToString>) -> &mut Self {
        let text = text.map(|text| text.to_string());
        self.field(key, text.clone().into(), text)
    }

    pub fn objects(&mut self, key: &str, objects: &[ObjectCount]) -> &mut Self {
        let entry = |object: &ObjectCount| {
            let mut entry =
                json!({ "apgcode": object.apgcode, "name": object.name, "count": object.count.to_string() });
            if object.apgcode.is_none() {
                entry["rle"] = rle_line(&object.pattern).into();
            }
            entry
        };
        self.field(key, objects.iter().map(entry).collect(), object_lines(objects))
    }

    pub fn print(&self, json: bool) -> Outcome {
        if json { console::print(Value::Object(self.json.clone())) } else { console::print(self) }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.lines.iter().map(|line| line.0.len()).max().unwrap_or(0);
        let lines: Vec<_> =
            self.lines.iter().map(|(label, text)| format!("{label:width$}  {text}").trim_end().to_owned()).collect();
        f.write_str(&lines.join("\n"))
    }
}
