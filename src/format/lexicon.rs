//! The patterns that are known by name. `tools/lexicon.py` makes their table.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::error::excerpt;

#[cfg(feature = "lexicon")]
const TABLE: &str = macrolife_lexicon::TABLE;
/// Without the feature, no pattern has a name.
#[cfg(not(feature = "lexicon"))]
const TABLE: &str = "";
const CREDIT: &str = "Cells from Stephen Silver's Life Lexicon (CC BY-SA 3.0) and LifeWiki.";
/// A name is suggested if it is at least this alike, on a scale to 1, or holds what was typed.
const LEAST_LIKENESS: f64 = 0.7;
const SHORTEST_PART: usize = 3;
const MOST_SUGGESTIONS: usize = 5;

pub(crate) struct Entry {
    pub name: &'static str,
    /// Other names, between semicolons.
    synonyms: &'static str,
    pub population: usize,
    apgcode: &'static str,
    /// The period of a gun, a puffer or a rake, and the number of objects that it gives off in each.
    pub output: Option<(i64, usize)>,
    cells: &'static str,
}

impl Entry {
    fn parse(row: &'static str) -> Option<Self> {
        let [name, synonyms, population, apgcode, period, objects, cells] =
            row.split('\t').collect::<Vec<_>>().try_into().ok()?;
        let output = period.parse().ok().zip(objects.parse().ok());
        Some(Self { name, synonyms, population: population.parse().ok()?, apgcode, output, cells })
    }

    /// The usual one first.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        std::iter::once(self.name).chain(self.synonyms.split_terminator(';'))
    }

    /// The text of an RLE file.
    pub fn to_rle(&self) -> String {
        format!("#N {}\n#C {CREDIT}\nx = 0, y = 0, rule = B3/S23\n{}\n", self.name, self.cells)
    }
}

/// Where two are the same object, the first has its usual name.
pub(crate) fn entries() -> &'static [Entry] {
    // The credit and the header are no rows.
    static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| TABLE.lines().filter_map(Entry::parse).collect());
    &ENTRIES
}

pub(crate) fn name_of_code(apgcode: &str) -> Option<&'static str> {
    static NAMES: LazyLock<HashMap<&str, &str>> =
        LazyLock::new(|| entries().iter().rev().map(|entry| (entry.apgcode, entry.name)).collect());
    NAMES.get(apgcode).copied()
}

/// Without the things that people write in several ways.
fn plain(name: &str) -> String {
    name.to_lowercase().replace(|symbol: char| symbol.is_whitespace() || "-_'\u{2019}".contains(symbol), "")
}

pub(crate) fn find(name: &str) -> Option<&'static Entry> {
    let wanted = plain(name);
    entries().iter().find(|entry| entry.names().any(|known| plain(known) == wanted))
}

/// A few names like this one, the closest first.
#[cfg(feature = "lexicon")]
pub(crate) fn names_like(name: &str) -> Vec<&'static str> {
    let wanted = plain(&excerpt(name));
    let likeness = |known: &str| strsim::normalized_damerau_levenshtein(&plain(known), &wanted);
    let holds_it = |known: &str| wanted.len() >= SHORTEST_PART && plain(known).contains(&wanted);
    let closest = |entry: &Entry| {
        let alike = entry.names().filter(|known| likeness(known) >= LEAST_LIKENESS || holds_it(known));
        alike.max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
    };
    let mut names: Vec<_> = entries().iter().filter_map(closest).collect();
    names.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
    names.truncate(MOST_SUGGESTIONS);
    names
}

/// The end of a message that suggests names like this one, if there are any.
#[cfg(feature = "lexicon")]
pub(crate) fn suggestion(name: &str) -> Option<String> {
    let quoted: Vec<_> = names_like(name).iter().map(|name| format!("`{name}`")).collect();
    (!quoted.is_empty()).then(|| format!("did you mean the pattern named {}?", quoted.join(" or ")))
}

#[cfg(not(feature = "lexicon"))]
pub(crate) fn suggestion(_: &str) -> Option<String> {
    Some("to open a pattern by its name, macrolife needs its `lexicon` feature".into())
}
